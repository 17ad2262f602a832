// What may cross the boundary of a new function, a wrapper op, or the regions of an op that is isolated.
//
// Planning, outlining, wrapping and isolating all use these rules, so they agree on what is legal. The rules
// combine those of legality.hpp with what the adapter forbids. They do not cover dependences between ops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/editable.hpp>

namespace regraft {

/// What a group turns into.
struct group_target {
  /// The kind of region op that takes each group. If empty, each becomes a function and a call.
  std::string wrap_in{};
  /// Give each function its own copy of the constants that it uses. One that cannot be passed is copied
  /// anyway.
  bool clone_constants = false;
  /// The groups stay in their blocks, as `make_contiguous` leaves them, so the IR's rules for calls and
  /// wrappers do not apply.
  bool in_place = false;
};

/// The rules for one kind of boundary. Each `why_not_` function returns nothing if the edit is allowed.
///
/// It caches nothing, so it stays valid across edits. If the adapter cannot make the target (a function or a
/// wrapper), nothing is forbidden on that account, so that a read-only IR can still be planned.
template <navigable_ir Ir>
class boundary_rules {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  explicit boundary_rules(Ir& ir, group_target target = {})
      : ir_(ir), target_(std::move(target)), kind_(kind_of(target_)) {}

  /// For regions that get their captures as arguments. Values only cross inwards.
  static boundary_rules for_isolation(Ir& ir)
    requires isolatable_ir<Ir>
  {
    boundary_rules rules{ir};
    rules.kind_ = kind::arguments;
    return rules;
  }

  [[nodiscard]] const group_target& target() const { return target_; }

  // Places

  /// Why the call, the wrapper, or the copies that isolating makes may not be inserted in the block. Set
  /// `is_named` if the user named its region explicitly: it then takes ops even if the adapter does not
  /// describe it.
  std::optional<refusal_kind> why_not_insert(block place, bool is_named = false) const {
    const region_facts facts = traits::region_info(ir_, ir_.parent_region(place));
    const bool is_trusted = facts.runs == frequency::undescribed && (is_named || kind_ == kind::plan_only);
    if (!facts.takes_ops && !is_trusted) return refusal_kind::region_takes_no_ops;
    if (kind_ == kind::call && !traits::can_call_from(ir_, place)) return refusal_kind::cannot_call;
    return std::nullopt;
  }

  /// The most values that may cross a boundary in this block.
  call_limits limits_in(block place) const {
    return kind_ == kind::call ? traits::call_limits_in(ir_, place) : call_limits{};
  }

  /// Why this many inputs and outputs may not cross a boundary in this block.
  std::optional<refusal_kind> why_too_wide(block place, std::size_t inputs, std::size_t outputs) const {
    const call_limits limits = limits_in(place);
    if (inputs > limits.max_inputs) return refusal_kind::too_many_inputs;
    if (outputs > limits.max_outputs) return refusal_kind::too_many_outputs;
    return std::nullopt;
  }

  // Ops

  /// Whether the op may stand directly in the new body. That is enough if its whole block moves with it,
  /// since both ends of each must-follow edge then do.
  REGRAFT_ALWAYS_INLINE bool can_hold(op o) const {
    if constexpr (wrappable_ir<Ir>) {
      if (kind_ == kind::wrapper) return ir_.can_wrap(o, target_.wrap_in);
    }
    if constexpr (outlinable_ir<Ir>) {
      if (kind_ == kind::call) return ir_.can_outline(o);
    }
    return true;
  }

  /// Why the op may not leave its block for the new body. Ask `is_frame_bound` too.
  std::optional<refusal_kind> why_not_member(op o) const {
    if (const auto tied = regraft::why_tied_to_block(ir_, o)) return tied;
    if (!can_hold(o)) return refusal_kind::cannot_outline;
    return std::nullopt;
  }

  /// Whether the op depends on its function's stack frame, so that neither it nor any op around it may be
  /// outlined.
  bool is_frame_bound(op o) const { return kind_ == kind::call && traits::is_frame_bound(ir_, o); }

  /// Why the op may not be replaced by a call of its outlined region. The call has all of the op's effects.
  std::optional<refusal_kind> why_not_become_call(op o) const {
    if (!traits::can_become_call(ir_, o)) return refusal_kind::attribute_clash;
    return regraft::why_not_erase(ir_, o, op_effects{});
  }

  // Values

  /// Whether the value may cross, regardless of its users. A wrapper captures its inputs, so they do not
  /// count as crossing.
  bool can_pass(value v, crossing way) const {
    if constexpr (outlinable_ir<Ir> || wrappable_ir<Ir> || isolatable_ir<Ir>) {
      if (crosses(way)) return ir_.can_pass(v, way) || (kind_ == kind::wrapper && traits::can_yield(ir_, v));
    }
    return true;
  }

  /// Whether this use may be given a parameter or a call's result, regardless of the value.
  REGRAFT_ALWAYS_INLINE bool accepts_passed(const use_t<Ir>& site, crossing way) const {
    return !crosses(way) || !site.op || traits::accepts_passed(ir_, *site.op, site.index, way);
  }

  /// Whether the value may cross, and this use accepts it afterwards.
  bool can_pass(value v, const use_t<Ir>& site, crossing way) const {
    return can_pass(v, way) && accepts_passed(site, way);
  }

  /// Whether the value is a constant of which a new function may get its own copy. The copy of one that
  /// stands in a prologue belongs in a prologue too.
  bool can_copy_constant(value v) const {
    const auto producer = ir_.defining_op(v);
    return producer && target_.wrap_in.empty() && traits::is_constant(ir_, *producer) &&
           !detail::why_not_copy_constant(ir_, *producer) && can_hold(*producer) &&
           (!regraft::has_regions(ir_, *producer) || is_self_contained(*producer));
  }

  /// Whether a copy of the op at the start of `entry`, a block that the op dominates, gives the same results.
  /// The original has run on the same operands by then, so a trap is no concern.
  bool can_copy_into(op o, block entry) const
    requires movable_ir<Ir>
  {
    return !regraft::why_not_copy(ir_, o) && is_effect_free(regraft::own_effects(ir_, o)) &&
           ir_.can_place(o, entry);
  }

 private:
  enum class kind : std::uint8_t { plan_only, call, wrapper, arguments };

  static kind kind_of(const group_target& target) {
    if (target.in_place) return kind::plan_only;
    if (target.wrap_in.empty()) return outlinable_ir<Ir> ? kind::call : kind::plan_only;
    return wrappable_ir<Ir> ? kind::wrapper : kind::plan_only;
  }

  /// Whether the op's regions need nothing of the function that it is in.
  REGRAFT_NOINLINE bool is_self_contained(op o) const {
    bool is_bound = false;
    detail::capture_finder<Ir> finder{ir_};
    finder.scan_ops({&o, 1}, [&](op inner) {
      is_bound = is_bound || is_frame_bound(inner);
      return !is_bound;
    });
    return !is_bound && finder.values().empty();
  }

  [[nodiscard]] bool crosses(crossing way) const {
    return kind_ == kind::call || kind_ == (way == crossing::in ? kind::arguments : kind::wrapper);
  }

  Ir& ir_;
  group_target target_;
  kind kind_;
};

}  // namespace regraft
