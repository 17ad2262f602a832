// A block's dependences with every edge pointing forwards, even if the block is unordered or has cycles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/detail/stable_order.hpp>

namespace regraft::detail {

/// Vertex `i` is `ops[i]`. The ops of a dependence cycle stand together as a chain, which others enter at its
/// head and leave at its tail, so every path between two other ops is kept.
template <handle Op>
struct sorted_block {
  std::vector<Op> ops;
  digraph graph;
  std::vector<bool> cyclic;  ///< Empty if the block was sorted already.

  [[nodiscard]] bool was_sorted() const { return cyclic.empty(); }
  [[nodiscard]] bool is_cyclic(digraph::vertex v) const { return !cyclic.empty() && cyclic[v]; }
};

template <handle Op>
sorted_block<Op> sort_unordered_block(const dependence_graph<Op>& source) {
  using vertex = digraph::vertex;
  const vertex size = source.size();
  const auto components = detail::components_of(source);

  // A component ends after all that it needs, so its last vertex gives its place.
  auto order = stable_order(source).order;
  std::vector<vertex> tails(size);
  for (vertex i = 0; i < size; ++i) tails[components[order[i]]] = i;
  detail::sort_by_number(order, [&](vertex v) { return tails[components[v]]; });
  std::vector<vertex> heads(size, digraph::null_vertex());
  for (vertex i = 0; i < size; ++i) {
    heads[components[order[i]]] = std::min(heads[components[order[i]]], i);
    tails[components[order[i]]] = i;
  }

  sorted_block<Op> block;
  block.cyclic.resize(size);
  std::vector<digraph::edge> edges;
  for (vertex i = 0; i < size; ++i) {
    const vertex own = components[order[i]];
    block.ops.push_back(source.op(order[i]));
    if (i != heads[own]) edges.push_back({i - 1, i});
    for (const vertex from : source.predecessors(order[i])) {
      if (components[from] == own) {
        block.cyclic[i] = true;
      } else {
        edges.push_back({tails[components[from]], heads[own]});
      }
    }
  }
  block.graph = digraph{size, edges};
  return block;
}

template <handle Op>
sorted_block<Op> sort_block(dependence_graph<Op> source) {
  if (!source.is_sorted()) return detail::sort_unordered_block(source);
  sorted_block<Op> block;
  block.ops.assign(source.ops().begin(), source.ops().end());
  block.graph = std::move(static_cast<digraph&>(source));
  return block;
}

}  // namespace regraft::detail
