// Finds the dependence path that keeps two groups from merging, or one group from being contiguous.
#pragma once

#include <vector>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/partition/group_index.hpp>
#include <regraft/analysis/detail/partition/path_finder.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft {

/// Explains a `path_between` refusal. Returns ops that lead from the group of `first` to that of `second`, or
/// the other way, through ops of neither group. Pass one op twice for a path that leaves its group and comes
/// back.
///
/// Each op depends on the one before it, perhaps through its group's copies, or is in the same group as that
/// one. The list is empty if there is no such path. Linear in the plan and the block. Call it before `apply`.
template <readable_ir Ir>
[[nodiscard]] std::vector<op_t<Ir>> blocking_path(Ir& ir, const partition_plan_t<Ir>& plan, op_t<Ir> first,
                                                  op_t<Ir> second) {
  scoped_view<Ir> view{ir};
  const auto graph = regraft::dependences(*view, (*view).parent_block(first));
  return detail::path_finder<Ir>{graph, detail::group_index<Ir>{plan.groups}}.between(first, second);
}

}  // namespace regraft
