// Chooses how the groups of one block are found.
#pragma once

#include <regraft/analysis/detail/partition/clustering.hpp>
#include <regraft/analysis/detail/partition/fewest/fewest_groups.hpp>

namespace regraft::detail {

/// Finds the groups of one block. It clears the key of each vertex that it leaves out.
template <handle Op, merge_checker Checker>
cluster_solution solve_block(const digraph& graph, cluster_problem& problem,
                             const partition_options<Op>& options, const call_limits& limits,
                             Checker& checker) {
  if (options.merge_unrelated) return fewest_groups{graph, problem, options, limits, checker}.solve();
  return clustering{options, limits, checker}.solve(graph, problem);
}

}  // namespace regraft::detail
