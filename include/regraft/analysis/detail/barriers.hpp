// A constant-time proof that two distant groups can never merge.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/handle_map.hpp>

namespace regraft::detail {

/// A barrier is an edge whose ends can never share a group. A group holds every path between its members, so
/// two groups with a barrier on a path between them stay apart for good.
///
/// This numbers the barriers along the one path that has the most. In a long program nearly every op reaches
/// that path soon, and is soon reached from it, so a use of a value from far back needs no search.
class barriers {
  using vertex = digraph::vertex;

 public:
  /// Every edge must point forwards.
  template <std::predicate<vertex, vertex> IsBarrier>
  void reset(const digraph& graph, IsBarrier is_barrier) {
    spans_.assign(graph.size(), {});
    if (graph.size() == 0) return;
    number_longest_path(graph, is_barrier);
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) {
        spans_[v].behind = std::max(spans_[v].behind, spans_[from].behind);
      }
    }
    for (vertex v = graph.size(); v-- > 0;) {
      for (const vertex to : graph.successors(v))
        spans_[v].ahead = std::min(spans_[v].ahead, spans_[to].ahead);
    }
  }

  /// False proves nothing.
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

  template <std::predicate<vertex, vertex> IsBarrier>
  void number_longest_path(const digraph& graph, IsBarrier& is_barrier) {
    std::vector<std::uint32_t> depths(graph.size());
    const auto depth_by = [&](vertex from, vertex to) {
      return depths[from] + (is_barrier(from, to) ? 1U : 0U);
    };
    vertex deepest = 0;
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) depths[v] = std::max(depths[v], depth_by(from, v));
      if (depths[v] > depths[deepest]) deepest = v;
    }
    for (vertex v = deepest; depths[v] > 0;) {
      const auto before = graph.predecessors(v);
      const vertex from =
          *std::find_if(before.begin(), before.end(), [&](vertex p) { return depth_by(p, v) == depths[v]; });
      if (depths[from] < depths[v]) spans_[from].ahead = spans_[v].behind = depths[v];
      v = from;
    }
  }

  std::vector<span> spans_;
};

}  // namespace regraft::detail
