// What an adapter allows at the boundary of a group, and what then crosses it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/partition_plan.hpp>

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
        finder_(ir) {}

  std::optional<refusal_kind> check_block(block_t<Ir> block) {
    const region_facts facts = traits::region_info(ir_, ir_.parent_region(block));
    const bool must_take_ops = calls_ || wraps_ || facts.runs != frequency::undescribed;
    if (must_take_ops && !facts.takes_ops) return refusal_kind::region_takes_no_ops;
    if (calls_ && !traits::can_call_from(ir_, block)) return refusal_kind::cannot_call;
    return std::nullopt;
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

  /// Whether the use may get its value across the boundary. A wrapper captures, so nothing crosses into one.
  bool passes(value v, const use_t<Ir>& site, crossing way) {
    if constexpr (outlinable_ir<Ir> || wrappable_ir<Ir>) {
      if (calls_ || (wraps_ && way == crossing::out)) {
        return ir_.can_pass(v, way) && (!site.op || traits::accepts_passed(ir_, *site.op, site.index, way));
      }
    }
    return true;
  }

  /// Whether a group with this use has its own copy of the value, if it does not define it.
  bool copies(value v, const use_t<Ir>& site) {
    if (!target_.clone_constants && passes(v, site, crossing::in)) return false;
    const auto producer = ir_.defining_op(v);
    return producer && can_copy(*producer);
  }

  /// A constant that some group may copy must stay where it is, or it would be a call's result by then.
  bool is_kept_for_copying(op o) {
    if (!can_copy(o)) return false;
    if (target_.clone_constants) return true;
    for (const value result : ir_.results(o)) {
      for (const use_t<Ir> site : ir_.uses(result)) {
        if (!passes(result, site, crossing::in) || !passes(result, site, crossing::out)) return true;
      }
    }
    return false;
  }

  /// Sets the inputs and outputs of a group that is not empty, and whose ops are in order. Gives the values
  /// that come in.
  std::span<const value> read_boundary(op_group_t<Ir>& group) {
    finder_.scan_ops(group.ops, [](op /*op*/) { return true; });
    skipped_.assign(finder_.values().size(), false);
    for (const auto& [site, number] : finder_.sites()) {
      if (!skipped_[number]) skipped_[number] = copies(finder_.values()[number], site);
    }
    inputs_.clear();
    group.inputs.clear();
    group.inputs.reserve(skipped_.size());
    for (const auto& [site, number] : finder_.sites()) {
      if (skipped_[number]) continue;
      group.inputs.push_back(site);
      inputs_.push_back(finder_.values()[number]);
      skipped_[number] = true;
    }
    group.outputs.clear();
    for (const op member : group.ops) {
      std::size_t index = 0;
      for (const value result : ir_.results(member)) {
        if (escapes(result)) group.outputs.push_back({member, index});
        ++index;
      }
    }
    return inputs_;
  }

 private:
  bool can_copy(op o) {
    return target_.wrap_in.empty() && traits::is_constant(ir_, o) && traits::can_clone(ir_, o) &&
           can_be_member(o);
  }

  bool escapes(value result) {
    for (const use_t<Ir> site : ir_.uses(result)) {
      if (!finder_.is_inside(site)) return true;
    }
    return false;
  }

  Ir& ir_;
  const group_target& target_;
  bool calls_;
  bool wraps_;
  capture_finder<Ir> finder_;
  std::vector<bool> skipped_;
  std::vector<value> inputs_;
};

}  // namespace regraft::detail
