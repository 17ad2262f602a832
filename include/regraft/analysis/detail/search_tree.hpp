// The depth-first tree of a flow graph, which both dominance and loops are found from.
#pragma once

#include <vector>

#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// Covers what vertex 0 reaches. A vertex's number is its place in preorder.
struct search_tree {
  using vertex = digraph::vertex;
  static constexpr vertex unreached = digraph::null_vertex();

  std::vector<vertex> number_of;  ///< By vertex.
  std::vector<vertex> vertex_at;  ///< By number, as are the rest.
  std::vector<vertex> parent;
  std::vector<vertex> subtree_end;
  std::vector<vertex> postorder;

  explicit search_tree(const digraph& graph) : number_of(graph.size(), unreached) {
    if (graph.size() == 0) return;
    // Most graphs are small, and would spend more on growing these than on the search.
    for (auto* list : {&vertex_at, &parent, &subtree_end, &postorder}) list->reserve(graph.size());
    add(0, unreached);
    vertex_colours colours(graph.size());
    boost::depth_first_visit(graph, 0, recorder{{}, this}, detail::as_map(colours));
  }

  [[nodiscard]] vertex size() const { return static_cast<vertex>(vertex_at.size()); }
  [[nodiscard]] bool is_ancestor(vertex a, vertex b) const { return a <= b && b < subtree_end[a]; }

 private:
  struct recorder : boost::default_dfs_visitor {
    search_tree* tree;

    void tree_edge(digraph::edge edge, const digraph& /*graph*/) const {
      tree->add(edge.to, tree->number_of[edge.from]);
    }
    void finish_vertex(vertex v, const digraph& /*graph*/) const {
      tree->subtree_end[tree->number_of[v]] = tree->size();
      tree->postorder.push_back(tree->number_of[v]);
    }
  };

  void add(vertex v, vertex parent_number) {
    number_of[v] = size();
    vertex_at.push_back(v);
    parent.push_back(parent_number);
    subtree_end.push_back(0);
  }
};

}  // namespace regraft::detail
