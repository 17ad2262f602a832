// A topological order that disturbs the given order as little as it can.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

struct vertex_order {
  /// Every vertex. Only edges that close a cycle point backwards.
  std::vector<digraph::vertex> order;
  /// The first cycle met, each vertex followed by one of its successors; empty if there is none.
  std::vector<digraph::vertex> cycle;
};

/// Takes the vertices in turn, and moves up before each the predecessors that are not yet placed. So an order
/// that is already valid does not change.
///
/// Linear. `boost::topological_sort` throws on a cycle, and cannot say which. `boost::depth_first_visit`
/// keeps a far larger record for each step of its path: on a reversed chain of 10,000 it took 64 ns a vertex
/// against 14, where the benchmark's whole sort takes 95.
inline vertex_order stable_order(const digraph& graph) {
  enum class state : std::uint8_t { waiting, open, done };
  std::vector<state> states(graph.size(), state::waiting);
  roomy_vector<std::pair<digraph::vertex, std::uint32_t>> path;  // A vertex, and its next predecessor.
  vertex_order result;
  result.order.reserve(graph.size());
  const auto open = [&](digraph::vertex v) {
    states[v] = state::open;
    path.emplace_back(v, 0);
  };
  for (digraph::vertex root = 0; root < graph.size(); ++root) {
    if (states[root] == state::waiting) open(root);
    while (!path.empty()) {
      auto& [v, next] = path.back();
      const auto needs = graph.predecessors(v);
      if (next == needs.size()) {
        states[v] = state::done;
        result.order.push_back(v);
        path.pop_back();
      } else if (const auto need = needs[next++]; states[need] == state::waiting) {
        open(need);
      } else if (states[need] == state::open && result.cycle.empty()) {
        result.cycle.push_back(need);
        for (auto at = path.rbegin(); at->first != need; ++at) result.cycle.push_back(at->first);
      }
    }
  }
  return result;
}

}  // namespace regraft::detail
