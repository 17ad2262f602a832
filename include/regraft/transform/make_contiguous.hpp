// Reorders blocks so that each group of a plan stands in one piece, with no function or wrapper round it.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/plan_steps.hpp>
#include <regraft/transform/detail/line_up.hpp>

namespace regraft {

/// No handle is invalidated, and the plan stays valid.
template <detail::names_handles Ir>
struct contiguity_report {
  std::vector<block_t<Ir>> reordered;
  std::vector<refusal_t<Ir>> refusals;
  /// For the first `path_between` among the refusals, as `blocking_path` would give it.
  std::vector<op_t<Ir>> path;
};

namespace detail {

template <movable_ir Ir>
contiguity_report<Ir> line_up_steps(view_t<Ir>& ir, const partition_plan_t<Ir>& plan) {
  using view = view_t<Ir>;
  auto found = step_finder<view>{ir, plan}.find();
  contiguity_report<Ir> report{{}, std::move(found.refusals), std::move(found.path)};
  set_of<Ir, region_t<Ir>> scopes;
  for (const region_t<Ir> scope : plan.scopes) scopes.insert(scope);

  std::vector<op_t<Ir>> order;
  const auto apart = [&](op_t<Ir> a, op_t<Ir> b) { return ir.next_op(a) != b; };
  for (const auto& each : found.blocks) {
    if (std::ranges::none_of(each.steps, [](const auto& step) { return step.group.has_value(); })) continue;
    order.clear();
    for (const auto& step : each.steps) order.insert(order.end(), step.ops.begin(), step.ops.end());
    if (std::ranges::adjacent_find(order, apart) == order.end()) continue;
    // As for `schedule`: an op that limits what its region holds may also read a meaning into the order.
    const region_t<Ir> region = ir.parent_region(each.block);
    if (scopes.contains(region) || ir_traits<view>::region_info(ir, region).takes_ops) {
      detail::line_up<view>(ir, order, regraft::block_end(ir, each.block));
      report.reordered.push_back(each.block);
    } else {
      report.refusals.push_back({refusal_kind::region_takes_no_ops, ir.parent_op(region)});
    }
  }
  return report;
}

}  // namespace detail

/// Puts each block that holds a group into the order of its `plan_steps`, which are the same afterwards.
///
/// If `plan_steps` refuses the plan, nothing is edited. Otherwise the one refusal is `region_takes_no_ops`,
/// for a block of a nested region that would have to change and takes no ops; that block alone stays as it
/// is. It costs what `plan_steps` does.
template <movable_ir Ir>
contiguity_report<Ir> make_contiguous(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  return detail::line_up_steps<Ir>(*view, plan);
}

}  // namespace regraft
