// What an adapter allows at the boundary of a group.
#pragma once

#include <optional>

#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/editable.hpp>

namespace regraft::detail {

/// The vetoes of the target in hand. An IR that cannot make that target has none, so it can still be planned.
template <navigable_ir Ir>
class boundary_rules {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  boundary_rules(Ir& ir, const group_target& target)
      : ir_(ir),
        target_(target),
        calls_(outlinable_ir<Ir> && target.wrap_in.empty()),
        wraps_(wrappable_ir<Ir> && !target.wrap_in.empty()),
        has_results_(calls_ || wraps_) {}

  std::optional<refusal_kind> check_block(block_t<Ir> block) {
    const region_facts facts = traits::region_info(ir_, ir_.parent_region(block));
    const bool must_take_ops = has_results_ || facts.runs != frequency::undescribed;
    if (must_take_ops && !facts.takes_ops) return refusal_kind::region_takes_no_ops;
    if (calls_ && !traits::can_call_from(ir_, block)) return refusal_kind::cannot_call;
    return std::nullopt;
  }

  call_limits limits_in(block_t<Ir> block) {
    return calls_ ? traits::call_limits_in(ir_, block) : call_limits{};
  }

  bool can_be_member(op o) {
    if constexpr (wrappable_ir<Ir>) {
      if (wraps_) return ir_.can_wrap(o, target_.wrap_in);
    }
    if constexpr (outlinable_ir<Ir>) {
      if (calls_) return ir_.can_outline(o);
    }
    return true;
  }

  bool is_frame_bound(op o) { return calls_ && traits::is_frame_bound(ir_, o); }

  /// Whether the value may cross the boundary. A wrapper captures, so nothing crosses into one.
  bool can_pass(value v, crossing way) {
    if constexpr (outlinable_ir<Ir> || wrappable_ir<Ir>) {
      if (has_crossings(way)) return ir_.can_pass(v, way) || (wraps_ && traits::can_yield(ir_, v));
    }
    return true;
  }

  bool accepts_passed(const use_t<Ir>& site, crossing way) {
    return !has_crossings(way) || !site.op || traits::accepts_passed(ir_, *site.op, site.index, way);
  }

  bool passes(value v, const use_t<Ir>& site, crossing way) {
    return can_pass(v, way) && accepts_passed(site, way);
  }

  [[nodiscard]] bool copies_constants() const { return target_.clone_constants; }

  bool can_copy(value v) {
    const auto producer = ir_.defining_op(v);
    return producer && is_copyable(*producer);
  }

  /// A constant that some group may copy must stay where it is, or it would be a call's result by then.
  bool is_kept_for_copying(op o) { return traits::is_constant(ir_, o) && is_copyable(o) && may_be_copied(o); }

 private:
  bool may_be_copied(op o) {
    if (target_.clone_constants) return true;
    for (const value result : ir_.results(o)) {
      for (const use_t<Ir> site : ir_.uses(result)) {
        if (!passes(result, site, crossing::in) || !passes(result, site, crossing::out)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool has_crossings(crossing way) const { return way == crossing::in ? calls_ : has_results_; }

  bool is_copyable(op o) {
    return target_.wrap_in.empty() && traits::is_constant(ir_, o) && traits::can_clone(ir_, o) &&
           can_be_member(o);
  }

  Ir& ir_;
  const group_target& target_;
  bool calls_;
  bool wraps_;
  bool has_results_;
};

}  // namespace regraft::detail
