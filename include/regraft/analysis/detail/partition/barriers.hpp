// A constant-time proof that two distant groups can never merge.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// A barrier is an edge whose ends can never share a group. A group holds every path between its members, so
/// two groups with a barrier on a path between them stay apart for good.
///
/// This numbers the barriers along the one path that has the most. In a long program nearly every op reaches
/// that path soon, and is soon reached from it, so a use of a value from far back needs no search.
class barriers {
  using vertex = digraph::vertex;

 public:
  /// Every edge must point forwards. Two vertices may share a group only if they have one key, and that is
  /// not `no_index`.
  void reset(const digraph& graph, const std::vector<std::uint32_t>& keys) {
    spans_.assign(graph.size(), {});
    std::vector<digraph::edge> edges(graph.edge_count());  // By their ends. One flat loop is the faster.
    if (edges.empty() || !number_longest_path(graph, keys.data(), edges.data())) return;
    for (const auto [from, to] : edges) spans_[to].behind = std::max(spans_[to].behind, spans_[from].behind);
    for (auto i = edges.size(); i-- > 0;) {
      const auto [from, to] = edges[i];
      spans_[from].ahead = std::min(spans_[from].ahead, spans_[to].ahead);
    }
  }

  /// True if a barrier lies between the two groups. False means unknown.
  [[nodiscard]] bool separate(vertex a, vertex b) const {
    return spans_[a].ahead <= spans_[b].behind || spans_[b].ahead <= spans_[a].behind;
  }

  void merge(vertex group, vertex absorbed) {
    spans_[group].behind = std::max(spans_[group].behind, spans_[absorbed].behind);
    spans_[group].ahead = std::min(spans_[group].ahead, spans_[absorbed].ahead);
  }

 private:
  struct span {
    std::uint32_t behind = 0;        // The last numbered barrier that reaches the group. They count from 1.
    std::uint32_t ahead = no_index;  // The first that the group reaches.
  };

  /// Also lists the edges. False if there is no barrier.
  bool number_longest_path(const digraph& graph, const std::uint32_t* keys, digraph::edge* edges) {
    std::vector<std::uint32_t> depths(graph.size());
    const auto depth_by = [&](vertex from, vertex to) {
      const auto shared_key = std::min(keys[to], no_index - 1);  // That of no vertex, if `to` has none.
      return depths[from] + (keys[from] != shared_key ? 1U : 0U);
    };
    vertex deepest = 0;
    for (vertex v = 0, size = graph.size(); v < size; ++v) {
      std::uint32_t depth = 0;
      for (const vertex from : graph.predecessors(v)) {
        depth = std::max(depth, depth_by(from, v));
        *edges++ = {from, v};
      }
      depths[v] = depth;
      if (depth > depths[deepest]) deepest = v;
    }
    for (vertex v = deepest; depths[v] > 0;) {
      const vertex* from = graph.predecessors(v).data();
      while (depth_by(*from, v) != depths[v]) ++from;
      if (depths[*from] < depths[v]) spans_[*from].ahead = spans_[v].behind = depths[v];
      v = *from;
    }
    return depths[deepest] > 0;
  }

  std::vector<span> spans_;
};

}  // namespace regraft::detail
