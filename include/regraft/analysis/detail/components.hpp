// The strong components of a graph.
#pragma once

#include <vector>

#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// The number of each vertex's strong component. A component's number is above those of all that it reaches.
///
/// `stable_order` is the first half of Kosaraju's method, and this is the second. Including
/// `boost::strong_components` for it made a file with four transforms a tenth slower to compile.
inline std::vector<digraph::vertex> components_of(const digraph& graph) {
  constexpr digraph::vertex unset = digraph::null_vertex();
  const auto order = stable_order(graph).order;
  std::vector<digraph::vertex> components(graph.size(), unset);
  std::vector<digraph::vertex> open;
  digraph::vertex count = 0;
  for (auto i = order.size(); i-- > 0;) {
    if (components[order[i]] != unset) continue;
    for (open.push_back(order[i]); !open.empty();) {
      const digraph::vertex v = open.back();
      open.pop_back();
      if (components[v] != unset) continue;
      components[v] = count;
      for (const digraph::vertex next : graph.successors(v)) open.push_back(next);
    }
    ++count;
  }
  return components;
}

}  // namespace regraft::detail
