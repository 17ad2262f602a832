// The depth-first tree of a flow graph, which both dominance and loops are found from.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// Covers what vertex 0 reaches. A vertex's number is its place in preorder.
///
/// `boost::depth_first_visit` would do, but its header alone costs each user a second of compile time.
struct search_tree {
  using vertex = digraph::vertex;
  static constexpr vertex unreached = digraph::null_vertex();

  std::vector<vertex> number_of;  ///< By vertex.
  std::vector<vertex> vertex_at;  ///< By number, as are the rest.
  std::vector<vertex> parent;
  std::vector<vertex> subtree_end;
  std::vector<vertex> postorder;

  explicit search_tree(const digraph& graph) : number_of(graph.size(), unreached) {
    std::vector<std::pair<vertex, std::uint32_t>> path;  // A number, and its next successor.
    // Most graphs are small, and would spend more on growing these than on the search.
    path.reserve(graph.size());
    vertex_at.reserve(graph.size());
    parent.reserve(graph.size());
    subtree_end.reserve(graph.size());
    postorder.reserve(graph.size());
    const auto open = [&](vertex v, vertex from) {
      number_of[v] = size();
      path.emplace_back(size(), 0);
      vertex_at.push_back(v);
      parent.push_back(from);
      subtree_end.push_back(0);
    };
    if (graph.size() != 0) open(0, unreached);
    while (!path.empty()) {
      auto& [at, next] = path.back();
      const auto successors = graph.successors(vertex_at[at]);
      if (next == successors.size()) {
        subtree_end[at] = size();
        postorder.push_back(at);
        path.pop_back();
      } else if (const vertex v = successors[next++]; number_of[v] == unreached) {
        open(v, at);
      }
    }
  }

  [[nodiscard]] vertex size() const { return static_cast<vertex>(vertex_at.size()); }
  [[nodiscard]] bool is_ancestor(vertex a, vertex b) const { return a <= b && b < subtree_end[a]; }
};

}  // namespace regraft::detail
