// Proves that there is a path between two vertices that lie far apart, without following it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// The forest of longest paths: each vertex hangs from its deepest predecessor. Numbered in preorder, a
/// vertex's descendants are an interval, and it reaches them all.
class long_paths {
  using vertex = digraph::vertex;

 public:
  /// Every edge must point forwards.
  explicit long_paths(const digraph& graph) : intervals_(graph.size()) {
    std::vector<vertex> parents(graph.size(), no_index);
    std::vector<std::uint32_t> counts(graph.size(), 1);  // First the depths, then the sizes of the subtrees.
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) {
        if (counts[from] < counts[v]) continue;
        counts[v] = counts[from] + 1;
        parents[v] = from;
      }
    }
    std::ranges::fill(counts, 1);
    for (vertex v = graph.size(); v-- > 0;) {
      if (parents[v] != no_index) counts[parents[v]] += counts[v];
    }
    // Each interval starts as its vertex alone, and grows by one subtree for each child.
    for (std::uint32_t v = 0, roots_end = 0; v < graph.size(); ++v) {
      std::uint32_t& end = parents[v] != no_index ? intervals_[parents[v]].end : roots_end;
      intervals_[v] = {end, end + 1};
      end += counts[v];
    }
  }

  /// True if one of the `sources` is or reaches one of the `targets`. False proves nothing. Reorders the
  /// targets.
  [[nodiscard]] bool connect(std::span<const vertex> sources, std::span<vertex> targets) const {
    const auto number = [&](vertex v) { return intervals_[v].first; };
    std::ranges::sort(targets, {}, number);
    return std::ranges::any_of(sources, [&](vertex source) {
      const auto next = std::ranges::lower_bound(targets, number(source), {}, number);
      return next != targets.end() && number(*next) < intervals_[source].end;
    });
  }

 private:
  struct interval {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
  };

  std::vector<interval> intervals_;
};

}  // namespace regraft::detail
