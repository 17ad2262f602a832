// The strong components of a graph.
#pragma once

#include <concepts>
#include <vector>

#include <regraft/analysis/digraph.hpp>

// After the graph, which includes Boost's headers in the order that they need.
#include <boost/graph/strong_components.hpp>

namespace regraft::detail {

/// The number of each vertex's strong component. A component's number is above those of all that it reaches.
///
/// It is a template so that only the files that call it compile Boost's search.
template <std::derived_from<digraph> Graph>
std::vector<digraph::vertex> components_of(const Graph& graph) {
  // Boost's own maps are shared arrays, which do not link without exceptions.
  std::vector<digraph::vertex> components(graph.size());
  std::vector<digraph::vertex> roots(graph.size());
  std::vector<digraph::vertex> times(graph.size());
  std::vector<boost::default_color_type> colours(graph.size());
  boost::strong_components(
      graph, components.data(),
      boost::root_map(roots.data()).discover_time_map(times.data()).color_map(colours.data()));
  return components;
}

}  // namespace regraft::detail
