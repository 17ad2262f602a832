// What may be written on the side paths into each block of a control-flow graph.
#pragma once

#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

#include <regraft/analysis/dominance.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail {

/// For each vertex, the classes written on some path to it from the end of its immediate dominator.
///
/// Those are the classes for which it is in the iterated dominance frontier of a writer. Taking writers from
/// the deepest up lets each class visit a vertex once.
inline std::vector<resource_set> writes_at_joins(const digraph& graph, const dominator_tree& dominators,
                                                 const std::vector<resource_set>& writes) {
  using vertex = digraph::vertex;
  std::vector<resource_set> joins(graph.size());
  std::vector<resource_set> seen(graph.size());
  std::priority_queue<std::pair<std::uint32_t, vertex>> sources;
  for (vertex v = 0; v < graph.size(); ++v) {
    if (writes[v] != 0 && dominators.is_reachable(v)) sources.emplace(dominators.depth(v), v);
  }
  std::vector<std::pair<vertex, resource_set>> pending;
  while (!sources.empty()) {
    const auto [depth, source] = sources.top();
    sources.pop();
    pending.emplace_back(source, writes[source] | joins[source]);
    while (!pending.empty()) {
      const vertex v = pending.back().first;
      const resource_set fresh = pending.back().second & ~seen[v];
      pending.pop_back();
      if (fresh == 0) continue;
      seen[v] |= fresh;
      for (const vertex next : graph.successors(v)) {
        if (dominators.depth(next) > depth || (fresh & ~joins[next]) == 0) continue;
        joins[next] |= fresh;
        sources.emplace(dominators.depth(next), next);
      }
      for (const vertex child : dominators.children(v)) pending.emplace_back(child, fresh);
    }
  }
  return joins;
}

}  // namespace regraft::detail
