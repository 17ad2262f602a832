// Boost.Graph's searches, and the property maps to call them with.
//
// Always pass a colour map. The one that Boost would make is a `shared_array`, which needs
// `boost::throw_exception` where exceptions are off.
#pragma once

#include <regraft/analysis/digraph.hpp>

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/property_map/property_map.hpp>
#include <concepts>
#include <span>
#include <vector>

namespace regraft::detail {

/// A vector as a property map. With a bare pointer, Boost 1.74's templates compile only if their headers were
/// included in a certain order.
template <std::copyable Value>
using array_map = boost::iterator_property_map<Value*, boost::identity_property_map, Value, Value&>;

template <std::copyable Value>
array_map<Value> as_map(std::vector<Value>& values) {
  return array_map<Value>{values.data()};
}

/// How far a search has got with each vertex. A new entry is white: not yet seen.
using vertex_colours = std::vector<boost::default_color_type>;
static_assert(boost::default_color_type{} == boost::white_color);

/// Calls `visit(edge)` for each edge that first reaches a vertex from the `sources`, breadth first.
template <std::invocable<digraph::edge> Visit>
void for_each_tree_edge(const digraph& graph, std::span<const digraph::vertex> sources, Visit visit) {
  struct visitor : boost::default_bfs_visitor {
    Visit* visit;
    void tree_edge(digraph::edge edge, const digraph& /*graph*/) const { (*visit)(edge); }
  };
  vertex_colours colours(graph.size());
  boost::queue<digraph::vertex> queue;
  boost::breadth_first_visit(graph, sources.begin(), sources.end(), queue, visitor{{}, &visit},
                             detail::as_map(colours));
}

}  // namespace regraft::detail
