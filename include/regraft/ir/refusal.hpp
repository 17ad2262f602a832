// Why a transform left something alone, as a value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <regraft/ir/traits.hpp>

namespace regraft {

/// Why a transform refused. `reason` turns each kind into a phrase.
enum class refusal_kind : std::uint8_t {
  // Places
  pinned,
  region_takes_no_ops,
  cannot_place,
  cannot_clone,
  closed_region,
  enters_loop,
  no_preheader,
  different_blocks,
  // Dependences
  cycle,
  value_dependence,
  effect_dependence,
  tied_by_effects,
  not_sure_to_run,
  // Boundaries
  cannot_outline,
  frame_bound,
  cannot_call,
  cannot_pass_in,
  cannot_pass_out,
  attribute_clash,
  signature_mismatch,
  unsupported_region,
  cannot_isolate,
  // Lists and signatures
  index_out_of_range,
  wrong_length,
  repeated_index,
  still_in_use,
  not_visible,
  not_a_loop,
  not_carried,
  unknown_callers,
  cannot_edit,
  // Groups
  path_between,
  different_keys,
  too_few_ops,
  too_many_ops,
  too_many_inputs,
  too_many_outputs,
  too_heavy,
  constraint_blocked,
  copied_instead,
  listed_twice,
  stale_plan,
  // Policies
  declined,
  too_many_copies,
  // Added since release 0.1
  explicit_order,
  cannot_erase,
  cannot_merge,
  only_constants,
  unit_incomplete,
  barred_value,
  unprofitable,
  saves_nothing,
  overlaps_better,
  copies_differ,
  side_entry,
  cannot_branch,
  not_a_call,
  cannot_inline,
  recursive,
  too_much_growth,
  over_budget,
  several_alive,
  leaves_block,
};

constexpr std::string_view reason(refusal_kind kind) {
  using enum refusal_kind;
  switch (kind) {
    case pinned:
      return "it must stay at the start or end of its block";
    case region_takes_no_ops:
      return "the region takes no new ops";
    case cannot_place:
      return "the IR does not allow it in that block";
    case cannot_clone:
      return "it cannot be copied";
    case closed_region:
      return "too little is known of how or in what order a region runs";
    case enters_loop:
      return "it would run more often, in a loop";
    case no_preheader:
      return "its loop has no block that leads to it alone";
    case different_blocks:
      return "the two ops are not in one block";
    case tied_by_effects:
      return "its effects tie it to the conditions under which it runs";
    case not_sure_to_run:
      return "it may trap, and is not sure to run";
    case too_many_copies:
      return "it would need more copies than the budget allows";
    case explicit_order:
      return "a must-follow edge ties it to another op";
    case cannot_erase:
      return "the IR does not allow it to be erased";
    case cannot_merge:
      return "the IR does not allow an equal op to serve in its place";
    case cycle:
      return "it is part of a dependence cycle";
    case value_dependence:
      return "a value links it to an op in the way";
    case effect_dependence:
      return "its effects conflict with an op in the way";
    case cannot_outline:
      return "an op is legal only where it stands";
    case frame_bound:
      return "an op is tied to its function";
    case cannot_call:
      return "no call can be made from its block";
    case cannot_pass_in:
      return "an operand cannot be passed in";
    case cannot_pass_out:
      return "a value cannot be passed out";
    case attribute_clash:
      return "an attribute of that name is there already";
    case signature_mismatch:
      return "the values passed do not match the values received";
    case unsupported_region:
      return "the region's blocks or exits have a shape that this IR cannot rebuild";
    case cannot_isolate:
      return "it cannot pass further operands to its regions";
    case index_out_of_range:
      return "there is no entry with that index";
    case wrong_length:
      return "the mask or order is not as long as the list";
    case repeated_index:
      return "the order names an entry twice";
    case still_in_use:
      return "the value is still in use";
    case not_visible:
      return "the value is not visible where it would be used";
    case not_a_loop:
      return "it is not a loop that carries values";
    case not_carried:
      return "the value is not one that the op passes along";
    case unknown_callers:
      return "it is not a private function whose callers are all known";
    case cannot_edit:
      return "the IR does not allow that change to its operands, results or arguments";
    case path_between:
      return "a path leaves the group and comes back";
    case different_keys:
      return "the keys differ";
    case too_few_ops:
      return "the group would have too few ops";
    case too_many_ops:
      return "the group would have too many ops";
    case too_many_inputs:
      return "the group would have too many inputs";
    case too_many_outputs:
      return "the group would have too many outputs";
    case too_heavy:
      return "the group would weigh too much";
    case constraint_blocked:
      return "a constraint could not be pushed through the group";
    case copied_instead:
      return "groups get their own copies of it";
    case only_constants:
      return "the group would hold only constants";
    case unit_incomplete:
      return "another op of its unit cannot be in its group";
    case barred_value:
      return "a value that is barred from boundaries would cross one";
    case unprofitable:
      return "the group would not pay for its transfers";
    case saves_nothing:
      return "one function for the copies would save nothing";
    case overlaps_better:
      return "it shares ops with a repeat that saves more";
    case copies_differ:
      return "the copies are not equal";
    case side_entry:
      return "the blocks are not entered through the first of them alone";
    case cannot_branch:
      return "the IR does not allow a new block or a changed branch there";
    case not_a_call:
      return "it is not known to run one body, once, on its operands";
    case cannot_inline:
      return "the IR is not known to allow that body in its place";
    case recursive:
      return "its callee is recursive";
    case too_much_growth:
      return "the program would grow by more than the budget allows";
    case over_budget:
      return "no order or copies were found that fit the budget";
    case several_alive:
      return "it may run again while its last buffer is alive";
    case leaves_block:
      return "its result is needed beyond its block";
    case listed_twice:
      return "it is listed twice";
    case stale_plan:
      return "a group names an op that is not under the plan's scope";
    case declined:
      return "the caller's policy declined it";
  }
  return "unknown reason";
}

/// One unit of work that was left undone, with the IR untouched by it.
///
/// It names ops and indices and never values, since later steps of the same transform may replace those.
template <handle Op>
struct refusal {
  refusal_kind kind{};
  /// The op that was to be transformed. Empty where the unit is a root region.
  std::optional<Op> op = std::nullopt;
  /// The op at fault or in the way, if that is another one.
  std::optional<Op> witness = std::nullopt;
  /// The operand, result or argument at fault: of the witness if there is one, else of `op`.
  std::optional<std::size_t> index = std::nullopt;

  friend bool operator==(const refusal&, const refusal&) = default;
};

template <names_handles Ir>
using refusal_t = refusal<op_t<Ir>>;

/// One line for a person: `'scf.if': an op is tied to its function ('memref.alloca')`.
template <readable_ir Ir>
std::string describe(Ir& ir, const refusal_t<Ir>& refused) {
  const auto quoted = [&](op_t<Ir> op) {
    const std::string_view name = ir_traits<Ir>::op_name(ir, op);
    return name.empty() ? std::string{"an op"} : std::string{"'"}.append(name).append("'");
  };
  std::string text = refused.op ? quoted(*refused.op).append(": ") : std::string{};
  text += reason(refused.kind);
  std::string culprit =
      refused.witness && refused.witness != refused.op ? quoted(*refused.witness) : std::string{};
  if (refused.index) culprit.append(culprit.empty() ? "#" : " #").append(std::to_string(*refused.index));
  if (!culprit.empty()) text.append(" (").append(culprit).append(")");
  return text;
}

}  // namespace regraft
