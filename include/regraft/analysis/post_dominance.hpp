// Post-dominance in a flow graph with any number of exits.
#pragma once

#include <cstddef>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/dominance.hpp>

namespace regraft {

/// `a` post-dominates `b` if every path from `b` to a vertex without successors passes `a`.
///
/// A vertex from which no such path starts, as in an endless loop, is not in the tree. A path that never ends
/// does not count, so `a` is not sure to run after `b` if there is a cycle on the way.
class post_dominator_tree {
 public:
  using vertex = digraph::vertex;

  /// O(edges log vertices).
  explicit post_dominator_tree(const digraph& graph) : tree_(reversed(graph)) {}

  [[nodiscard]] bool reaches_exit(vertex v) const { return tree_.is_reachable(v + 1); }

  /// `null_vertex()` if the paths from `v` end in different exits, or `v` is one, or reaches none.
  [[nodiscard]] vertex immediate_post_dominator(vertex v) const {
    return original(tree_.immediate_dominator(v + 1));
  }

  /// A vertex that reaches an exit post-dominates itself. Constant time.
  [[nodiscard]] bool post_dominates(vertex a, vertex b) const { return tree_.dominates(a + 1, b + 1); }

  /// `null_vertex()` if there is none. Logarithmic.
  [[nodiscard]] vertex nearest_common_post_dominator(vertex a, vertex b) const {
    return original(tree_.nearest_common_dominator(a + 1, b + 1));
  }

 private:
  /// Each vertex gets the next number, and vertex 0 leads to every exit.
  static digraph reversed(const digraph& graph) {
    std::vector<digraph::edge> edges;
    edges.reserve(graph.edge_count() + 1);
    for (vertex v = 0; v < graph.size(); ++v) {
      if (graph.successors(v).empty()) edges.push_back({0, v + 1});
      for (const vertex next : graph.successors(v)) edges.push_back({next + 1, v + 1});
    }
    return {graph.size() + std::size_t{1}, edges};
  }

  static vertex original(vertex v) {
    return v == 0 || v == digraph::null_vertex() ? digraph::null_vertex() : v - 1;
  }

  dominator_tree tree_;
};

}  // namespace regraft
