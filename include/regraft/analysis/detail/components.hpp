// The strong components of a graph.
#pragma once

#include <regraft/analysis/detail/graph_search.hpp>

#include <algorithm>
#include <boost/graph/strong_components.hpp>
#include <vector>

// In Boost 1.74 this header, which the one above includes too, declares a `get` that hides the one for bare
// pointers from all that follows. With both in view, a user may still pass a pointer as a property map.
#include <boost/graph/reverse_graph.hpp>

namespace boost::detail {
using boost::get;  // NOLINT(misc-unused-using-decls)
}  // namespace boost::detail

namespace regraft::detail {

/// The number of each vertex's strong component. A component's number is above those of all that it reaches.
inline std::vector<digraph::vertex> components_of(const digraph& graph) {
  std::vector<digraph::vertex> components(graph.size());
  std::vector<digraph::vertex> roots(graph.size());
  std::vector<digraph::vertex> times(graph.size());
  vertex_colours colours(graph.size());
  // Searching backwards meets the components as `stable_order` would.
  const digraph::vertex count =
      boost::strong_components(boost::make_reverse_graph(graph), detail::as_map(components),
                               boost::root_map(detail::as_map(roots))
                                   .discover_time_map(detail::as_map(times))
                                   .color_map(detail::as_map(colours)));
  for (digraph::vertex& component : components) component = count - 1 - component;
  return components;
}

inline bool lies_on_cycle(const digraph& graph, const std::vector<digraph::vertex>& components,
                          digraph::vertex v) {
  return std::ranges::any_of(graph.successors(v),
                             [&](digraph::vertex next) { return components[next] == components[v]; });
}

}  // namespace regraft::detail
