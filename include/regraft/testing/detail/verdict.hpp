// Turns a broken law into a message, and collects the report.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <regraft/ir/traits.hpp>
#include <regraft/testing/laws.hpp>

namespace regraft::testing::detail {

using namespace regraft::detail;

constexpr std::string_view statement(law kept) {
  using enum law;
  switch (kept) {
    case one_parent:
      return "each op, block and region is reached once from the roots";
    case one_definition:
      return "each value is defined once, or is ambient";
    case operands_in_scope:
      return "a used value is defined in a region around its use";
    case successors_in_region:
      return "a successor is a block of the same region, and not its first";
    case facts_hold:
      return "what the adapter says of an op or region is true of its contents";
    case stable_handles:
      return "handles stay valid until their thing is erased";
    case indexed_agrees:
      return "the indexed view gives the adapter's own answers";
    case parents_agree:
      return "parents agree with contents";
    case definitions_agree:
      return "definitions agree with results and arguments";
    case uses_agree:
      return "uses agree with operands and outputs";
    case cursor_agrees:
      return "the cursor agrees with the list of ops";
    case move_moves:
      return "a move puts the op where it was asked to, and changes nothing else";
    case set_use_sets:
      return "setting a use changes that use alone";
    case clone_is_deep:
      return "a clone is deep, and uses the same values from outside";
    case erase_erases:
      return "erasing removes the op, and nothing else";
    case function_fits:
      return "a new function and its call fit their boundary";
    case wrapper_fits:
      return "a new wrapper fits its boundary";
    case inputs_are_added:
      return "an added input becomes an operand, and an argument of each region";
    case links_fit:
      return "a link leads from a use of its op or block to a value that it feeds";
    case calls_fit:
      return "a call passes its operands to a function, which returns";
    case sameness_holds:
      return "an op is the same as its copy, and not as an op of another kind";
    case lists_follow_slots:
      return "an edited list is what its slots say";
    case functions_merge:
      return "a call can be redirected to a twin, and a function erased";
    case loops_carry:
      return "a carried value enters its loop, goes round it and leaves it";
    case storage_fits:
      return "a value's storage agrees with its definition";
    case accesses_fit:
      return "an op's accesses agree with its effects";
    case conflicts_agree:
      return "two ops conflict in both orders or in neither";
    case order_holds:
      return "a must-follow edge leads forward in one block, and both ends report it";
    case sizes_are_known:
      return "a size is known or empty, and never a guess";
    case claims_hold:
      return "a claim of purity frees the ops that it takes, no others, and only while it lasts";
  }
  return "unknown law";
}

/// Collects a report.
template <readable_ir Ir>
class verdict {
 public:
  explicit verdict(Ir& ir) : ir_(&ir) {}

  /// Whether every law has held so far, this time included. `seen` says what is wrong if it has not.
  bool expect(bool holds, law kept, std::string_view member, std::optional<op_t<Ir>> op,
              std::string_view seen) {
    if (!clean()) return false;
    if (!report.has_checked(kept)) report.checked.push_back(kept);
    if (holds) return true;
    std::string message = std::string{"`"}.append(member).append("` breaks the law that ");
    message.append(statement(kept)).append(": ").append(seen);
    const std::string_view name = op ? ir_traits<Ir>::op_name(*ir_, *op) : std::string_view{};
    if (!name.empty()) message.append(", at '").append(name).append("'");
    if (!last_edit.empty() && last_edit != member) message.append(", after `").append(last_edit).append("`");
    report.violation = {kept, member, op, message};
    return false;
  }

  [[nodiscard]] bool clean() const { return !report.violation; }

  conformance_report<Ir> report;
  std::string_view last_edit;

 private:
  Ir* ir_;
};

}  // namespace regraft::testing::detail
