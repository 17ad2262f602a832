// Dominance in a flow graph of any shape and size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/detail/search_tree.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft {

namespace detail {

/// The Lengauer-Tarjan algorithm, in its simple form with path compression only. It works in preorder
/// numbers.
///
/// Boost's version compresses paths by recursion, and overflows the stack past 100,000 vertices.
class dominator_search {
  using vertex = digraph::vertex;
  static constexpr vertex none = digraph::null_vertex();

 public:
  dominator_search(const digraph& graph, const search_tree& tree)
      : semi_(tree.size()), ancestor_(tree.size(), none), dominator_(tree.size(), none) {
    std::iota(semi_.begin(), semi_.end(), vertex{0});
    best_ = semi_;
    std::vector<vertex> bucket(tree.size(), none);  // Lists of the vertices with that semidominator.
    std::vector<vertex> next(tree.size(), none);
    for (vertex w = tree.size(); w-- > 1;) {
      for (const vertex from : graph.predecessors(tree.vertex_at[w])) {
        const vertex v = tree.number_of[from];
        if (v != search_tree::unreached) semi_[w] = std::min(semi_[w], semi_[least_above(v)]);
      }
      next[w] = std::exchange(bucket[semi_[w]], w);
      const vertex up = ancestor_[w] = tree.parent[w];
      for (vertex v = std::exchange(bucket[up], none); v != none; v = next[v]) {
        const vertex least = least_above(v);
        dominator_[v] = semi_[least] < semi_[v] ? least : up;
      }
    }
    for (vertex w = 1; w < tree.size(); ++w) {
      if (dominator_[w] != semi_[w]) dominator_[w] = dominator_[dominator_[w]];
    }
  }

  [[nodiscard]] vertex dominator(vertex number) const { return dominator_[number]; }

 private:
  /// The vertex of least semidominator on the linked path above `v`.
  vertex least_above(vertex v) {
    for (vertex at = v; ancestor_[at] != none && ancestor_[ancestor_[at]] != none; at = ancestor_[at]) {
      path_.push_back(at);
    }
    for (; !path_.empty(); path_.pop_back()) {
      const vertex at = path_.back();
      const vertex up = ancestor_[at];
      if (semi_[best_[up]] < semi_[best_[at]]) best_[at] = best_[up];
      ancestor_[at] = ancestor_[up];
    }
    return best_[v];
  }

  std::vector<vertex> semi_;
  std::vector<vertex> ancestor_;
  std::vector<vertex> dominator_;
  std::vector<vertex> best_;
  std::vector<vertex> path_;
};

}  // namespace detail

/// `a` dominates `b` if every path from vertex 0 to `b` passes `a`. A vertex that no path reaches is not in
/// the tree: it dominates nothing, and nothing dominates it.
class dominator_tree {
 public:
  using vertex = digraph::vertex;

  /// O(edges log vertices).
  explicit dominator_tree(const digraph& graph) : search_(graph), node_of_(graph.size(), tree::none) {
    const detail::dominator_search found{graph, search_};
    std::vector<digraph::edge> edges;
    edges.reserve(search_.size());
    tree_.reserve(search_.size());
    vertex_at_.reserve(std::size_t{search_.size()} + 1);
    for (vertex number = 0; number < search_.size(); ++number) {
      const vertex v = search_.vertex_at[number];
      node_of_[v] = tree_.add(number == 0 ? tree::none : found.dominator(number) + 1);
      vertex_at_.push_back(v);
      if (number != 0) edges.push_back({immediate_dominator(v), v});
    }
    children_ = digraph{graph.size(), edges};
    number_subtrees();
  }

  [[nodiscard]] bool is_reachable(vertex v) const { return node_of_[v] != tree::none; }

  /// `null_vertex()` for the entry, and for an unreachable vertex.
  [[nodiscard]] vertex immediate_dominator(vertex v) const { return vertex_at_[tree_.parent(node_of_[v])]; }

  /// The vertices whose immediate dominator this is.
  [[nodiscard]] std::span<const vertex> children(vertex v) const { return children_.successors(v); }

  /// The number of the vertex's dominators, itself included.
  [[nodiscard]] std::uint32_t depth(vertex v) const { return tree_.depth(node_of_[v]); }

  /// A reachable vertex dominates itself. Constant time.
  [[nodiscard]] bool dominates(vertex a, vertex b) const {
    const subtree& outer = subtrees_[node_of_[a]];
    const auto inner = subtrees_[node_of_[b]].first;
    return outer.first <= inner && inner < outer.first + outer.size;
  }

  /// `null_vertex()` if either is unreachable. Logarithmic.
  [[nodiscard]] vertex nearest_common_dominator(vertex a, vertex b) const {
    return vertex_at_[tree_.common_ancestor(node_of_[a], node_of_[b])];
  }

 private:
  friend class loop_forest;
  using tree = detail::jump_tree<>;

  struct subtree {
    std::uint32_t first = 0;
    std::uint32_t size = 1;
  };

  void number_subtrees() {
    subtrees_.resize(vertex_at_.size());
    for (auto v = tree_.last(); v != tree::none; --v) subtrees_[tree_.parent(v)].size += subtrees_[v].size;
    subtrees_[tree::none].size = 0;
    std::vector<std::uint32_t> next_free(subtrees_.size(), 1);
    for (tree::node v = 1; v <= tree_.last(); ++v) {
      subtrees_[v].first = next_free[tree_.parent(v)];
      next_free[tree_.parent(v)] += subtrees_[v].size;
      next_free[v] = subtrees_[v].first + 1;
    }
  }

  detail::search_tree search_;  // Kept so that `loop_forest` needs no second search.
  tree tree_;
  std::vector<tree::node> node_of_;
  detail::roomy_vector<vertex> vertex_at_{digraph::null_vertex()};  // By node.
  std::vector<subtree> subtrees_;                                   // By node.
  digraph children_;
};

}  // namespace regraft
