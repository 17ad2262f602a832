// The merges that a ring of required merges needs, though nobody named them.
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
/// The solver would find them out, but at one round for each ring that fails through another, and it has few
/// rounds. Once they are required too, a chain of any length falls in one. The searches are bounded in steps.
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
