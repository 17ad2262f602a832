// A block's dependences as they are once groups have their own copies of some producers.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// `owner_of(v)` numbers the group of a vertex, or is `no_index`. No edge runs to a group from a vertex that
/// it `has_copy` of. Instead, the first member that needed that vertex waits for what the vertex waits for.
///
/// The originals keep their other edges. Linear in the graph, and in the edges into each group's copies.
template <std::invocable<digraph::vertex> OwnerOf, std::predicate<std::uint32_t, digraph::vertex> HasCopy>
digraph bypass_copies(const digraph& graph, OwnerOf owner_of, HasCopy has_copy) {
  using vertex = digraph::vertex;
  std::vector<digraph::edge> edges;
  edges.reserve(graph.edge_count());
  std::vector<vertex> last_user(graph.size(), no_index);  // Keeps edges distinct.
  pair_set passed;
  std::vector<vertex> open;
  for (vertex v = 0; v < graph.size(); ++v) {
    const std::uint32_t owner = owner_of(v);
    for (open.push_back(v); !open.empty();) {
      const vertex at = open.back();
      open.pop_back();
      for (const vertex from : graph.predecessors(at)) {
        if (owner != no_index && has_copy(owner, from)) {
          if (passed.insert(owner, from)) open.push_back(from);
        } else if (std::exchange(last_user[from], v) != v) {
          edges.push_back({from, v});
        }
      }
    }
  }
  return {graph.size(), edges};
}

}  // namespace regraft::detail
