// Chooses a back end for each op by the caller's costs, and removes unprofitable groups from a plan.
//
// docs/placement.md explains the cost model.
#pragma once

#include <regraft/analysis/detail/placement/group_weigher.hpp>
#include <regraft/analysis/detail/placement/op_placer.hpp>
#include <regraft/analysis/partition_plan.hpp>
#include <regraft/analysis/placement_report.hpp>
#include <regraft/ir/view.hpp>

namespace regraft {

/// Gives each op under `scope` the back end that makes running all ops and moving all values cheapest. It
/// edits nothing: the report has the policy and the key for `plan_partition`.
///
/// The scope's arguments, captures and outputs are on the host, and so is an op that could join no group. An
/// op that leaves the host takes the ops in its regions along; if it stays, they are placed individually.
/// Ties go to the earlier back end, but a constant goes to the back end of a user.
///
/// With two back ends the cost is the minimum, found by one maximum flow. With more, it comes from a local
/// search that takes at most 13 maximum flows for each back end, and 3 in a large program.
template <readable_ir Ir>
[[nodiscard]] placement_report_t<Ir> place_ops(Ir& ir, scope_t<Ir> scope,
                                               const placement_options_t<Ir>& options) {
  if (const auto bad = detail::find_bad_backend<Ir>(options))
    return detail::refused_placement<Ir>(options, *bad);
  scoped_view<Ir> view{ir};
  return detail::op_placer<view_t<Ir>>{*view, scope, options}.place();
}

/// Removes the groups without which the program is cheaper, launches included, and refuses their ops as
/// `unprofitable`. A group's key names its back end. The report is for the plan that is left.
///
/// All groups are judged together, since one may be profitable only while its neighbour stays. With one back
/// end besides the host the choice is optimal, and a group that breaks even stays. A bad key or a stale plan
/// is refused, with the plan untouched. It takes at most six maximum flows, on a graph of groups.
template <readable_ir Ir>
placement_report_t<Ir> give_up_unprofitable(Ir& ir, partition_plan_t<Ir>& plan,
                                            const placement_options_t<Ir>& options) {
  if (const auto bad = detail::find_bad_backend<Ir>(options))
    return detail::refused_placement<Ir>(options, *bad);
  scoped_view<Ir> view{ir};
  return detail::group_weigher<view_t<Ir>>{*view, plan, options}.give_up();
}

}  // namespace regraft
