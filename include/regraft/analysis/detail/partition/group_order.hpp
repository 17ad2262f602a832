// An order for a block in which each group is contiguous, and few other ops have to move.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// The edges of the graph after each vertex is replaced by its leader. Some may repeat.
inline std::vector<digraph::edge> edges_between_leaders(const digraph& graph,
                                                        std::span<const digraph::vertex> leaders) {
  std::vector<digraph::edge> edges;
  for (digraph::vertex v = 0; v < graph.size(); ++v) {
    for (const digraph::vertex to : graph.successors(v)) {
      if (leaders[v] != leaders[to]) edges.push_back({leaders[v], leaders[to]});
    }
  }
  return edges;
}

/// A group is named by its last member, its leader, and `leaders` gives that for each vertex. An ungrouped op
/// is its own leader. Every edge of the graph must point forwards.
///
/// When an ungrouped op needs a group that needs a later ungrouped op, either the later one is pulled up with
/// its producers, or the earlier one is pushed down with its users. Both orders are made, and in each stretch
/// where they differ the one that moves fewer is taken. Nothing moves if nothing has to. Linear.
class group_order {
  using vertex = digraph::vertex;

 public:
  struct step {
    vertex leader;
    bool stays;  ///< An ungrouped op that keeps its place; all else is put around those.
  };

  group_order(const digraph& graph, std::span<const vertex> leaders, const std::vector<bool>& is_member) {
    std::vector<digraph::edge> edges = edges_between_leaders(graph, leaders);
    vertex_order pulled = stable_order(digraph{graph.size(), edges});
    cycle_ = std::move(pulled.cycle);
    if (!cycle_.empty()) return;
    choose(pulled.order, pushed_order(graph.size(), edges), is_member);
    std::erase_if(steps_, [&](const step& each) { return leaders[each.leader] != each.leader; });
  }

  /// Leaders that depend on each other in a ring, each followed by one that needs it. There is no order then.
  [[nodiscard]] std::span<const vertex> cycle() const { return cycle_; }
  [[nodiscard]] std::span<const step> steps() const { return steps_; }

 private:
  /// Moves users down: the same steps as moving producers up, on the reversed graph.
  static std::vector<vertex> pushed_order(vertex size, std::vector<digraph::edge>& edges) {
    const auto reversed = [&](vertex v) { return size - 1 - v; };
    std::ranges::reverse(edges);
    for (auto& edge : edges) edge = {reversed(edge.to), reversed(edge.from)};
    auto order = stable_order(digraph{size, edges}).order;
    std::ranges::reverse(order);
    for (vertex& v : order) v = reversed(v);
    return order;
  }

  void choose(std::span<const vertex> pulled, std::span<const vertex> pushed,
              const std::vector<bool>& is_member) {
    vertex start = 0;
    vertex highest = 0;
    for (vertex i = 0; i < pulled.size(); ++i) {
      highest = std::max({highest, pulled[i], pushed[i]});
      if (highest != i) continue;  // Otherwise both orders have now placed exactly the vertices up to i.
      const auto length = i + 1 - start;
      const auto kept_by_pulling = mark_unmoved(pulled.subspan(start, length), true, is_member, pulling_);
      const auto kept_by_pushing = mark_unmoved(pushed.subspan(start, length), false, is_member, pushing_);
      const auto& better = kept_by_pushing > kept_by_pulling ? pushing_ : pulling_;
      steps_.insert(steps_.end(), better.begin(), better.end());
      start = i + 1;
    }
  }

  /// An ungrouped op that was pulled stands before a lower one, and a pushed one after a higher. Counts the
  /// others.
  static std::size_t mark_unmoved(std::span<const vertex> stretch, bool pulled,
                                  const std::vector<bool>& is_member, std::vector<step>& out) {
    out.resize(stretch.size());
    std::size_t kept = 0;
    vertex bound = 0;
    for (std::size_t n = 0; n < stretch.size(); ++n) {
      const std::size_t i = pulled ? stretch.size() - 1 - n : n;
      const vertex v = stretch[i];
      out[i] = {v, !is_member[v] && (kept == 0 || (pulled ? v < bound : v > bound))};
      if (out[i].stays) {
        bound = v;
        ++kept;
      }
    }
    return kept;
  }

  std::vector<vertex> cycle_;
  roomy_vector<step> steps_;
  roomy_vector<step> pulling_;
  roomy_vector<step> pushing_;
};

}  // namespace regraft::detail
