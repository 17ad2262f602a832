// The further merges that a cycle (a *ring*) of required merges implies.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <regraft/analysis/detail/partition/required_merges.hpp>

namespace regraft::detail {

/// The op of this required merge can be in a group only with `partner` too.
struct implied_merge {
  std::uint32_t requirement;
  digraph::vertex partner;
};

/// A ring can be whole only with every op that lies on a path between its members. This lists those among
/// them that are left out, or may be for a required merge of their own.
///
/// The solver would discover these itself, but it would need a round for each ring that fails because another
/// did, and its rounds are limited. With these merges required too, a chain of such failures of any length
/// takes one round. The searches here are bounded in steps.
inline std::vector<implied_merge> implied_merges(const digraph& graph, const cluster_problem& problem) {
  std::vector<implied_merge> found;
  if (problem.required.empty()) return found;
  std::vector<std::uint32_t> requirement_of(graph.size(), no_index);
  for (std::uint32_t i = 0; i < problem.required.size(); ++i) requirement_of[problem.required[i].op] = i;

  const vertex_sets rings = detail::strong_sets(graph.size(), detail::requirement_edges(problem));
  hull_finder finder{graph};
  for (std::uint32_t i = 0; i < rings.size(); ++i) {
    const auto ring = rings[i];
    if (ring.size() == 1) continue;
    for (const digraph::vertex v : finder.hull_of(ring)) {
      const bool is_left_out = !problem.is_candidate(v);
      if (is_left_out || (requirement_of[v] != no_index && !std::ranges::binary_search(ring, v)))
        found.push_back({requirement_of[ring.front()], v});
      if (is_left_out) break;
    }
  }
  return found;
}

}  // namespace regraft::detail
