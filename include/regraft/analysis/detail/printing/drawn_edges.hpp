// Which edges of a graph Graphviz can draw in good time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// `dot` puts a hidden node on an edge for each row that it passes, and its time grows steeply with those: a
/// few dozen edges down a deep network cost minutes. So the rows are estimated here, and the shortest edges
/// are drawn, up to a budget. A small graph loses none.
class drawn_edges {
  using vertex = digraph::vertex;

 public:
  explicit drawn_edges(const digraph& graph) : rows_(graph.size()) {
    assign_rows(graph);
    std::vector<std::size_t> edges_of_length(graph.size() + 1);
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) ++edges_of_length[length(from, v)];
    }
    for (std::size_t hidden = 0; longest_ + 1 < edges_of_length.size(); ++longest_) {
      hidden += longest_ * edges_of_length[longest_ + 1];
      if (hidden > most_hidden_nodes) break;
    }
  }

  [[nodiscard]] bool contains(vertex from, vertex to) const { return length(from, to) <= longest_; }

 private:
  static constexpr std::size_t most_hidden_nodes = 1000;

  /// Each vertex goes as low as it can, just above its first user. Edges that point backwards do not count.
  void assign_rows(const digraph& graph) {
    constexpr auto unused = std::numeric_limits<std::uint32_t>::max();
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) {
        if (from < v) rows_[v] = std::max(rows_[v], rows_[from] + 1);
      }
    }
    for (vertex v = graph.size(); v-- > 0;) {
      std::uint32_t first_user = unused;
      for (const vertex to : graph.successors(v)) {
        if (to > v) first_user = std::min(first_user, rows_[to]);
      }
      if (first_user != unused) rows_[v] = first_user - 1;
    }
  }

  [[nodiscard]] std::size_t length(vertex from, vertex to) const {
    return std::max(rows_[from], rows_[to]) - std::min(rows_[from], rows_[to]);
  }

  std::vector<std::uint32_t> rows_;
  std::size_t longest_ = 1;
};

}  // namespace regraft::detail
