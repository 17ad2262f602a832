// A compact, read-only directed graph that models Boost.Graph's concepts.
#pragma once

// Must precede the other graph headers, in Boost 1.74.
#include <boost/pending/disjoint_sets.hpp>

#include <boost/graph/graph_traits.hpp>
#include <boost/graph/properties.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/property_map.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace regraft {

/// The base of the library's graphs. Vertices are 0, 1, 2, ...; an edge costs eight bytes.
///
/// It models VertexListGraph, BidirectionalGraph and AdjacencyGraph, with a `vertex_index` map, and so does
/// every class derived from it. `boost::compressed_sparse_row_graph` would not pass those on to a derived
/// class, and allocates more than a small block's whole analysis costs.
class digraph {
  struct edge_from;
  struct edge_to;

 public:
  using vertex = std::uint32_t;

  struct edge {
    vertex from = 0;
    vertex to = 0;
    friend bool operator==(const edge&, const edge&) = default;
  };

  digraph() = default;

  /// Each vertex keeps its edges in the order given.
  digraph(std::size_t vertex_count, std::span<const edge> edges)
      : size_(static_cast<vertex>(vertex_count)), data_((2 * (vertex_count + 1)) + (2 * edges.size())) {
    const auto out = data_.begin();
    const auto in = out + size_ + 1;
    const auto lists = in + size_ + 1;
    *out = static_cast<vertex>(lists - out);
    for (const edge& e : edges) {
      ++out[e.from];
      ++in[e.to];
    }
    std::partial_sum(out, lists, out);  // Each list's end, which filling backwards turns into its start.
    for (auto i = edges.size(); i > 0; --i) {
      const auto [from, to] = edges[i - 1];
      data_[--out[from]] = to;
      data_[--in[to]] = from;
    }
  }

  [[nodiscard]] vertex size() const { return size_; }
  [[nodiscard]] std::size_t edge_count() const { return size_ == 0 ? 0 : (data_.size() / 2) - size_ - 1; }
  [[nodiscard]] std::span<const vertex> successors(vertex v) const { return list(v); }
  [[nodiscard]] std::span<const vertex> predecessors(vertex v) const { return list(size_ + 1 + v); }

  // Boost.Graph's interface.

  struct traversal_category : boost::bidirectional_graph_tag,
                              boost::adjacency_graph_tag,
                              boost::vertex_list_graph_tag {};

  using vertex_descriptor = vertex;
  using edge_descriptor = edge;
  using directed_category = boost::bidirectional_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  using vertices_size_type = vertex;
  using edges_size_type = std::size_t;
  using degree_size_type = std::size_t;
  using vertex_iterator = boost::counting_iterator<vertex>;
  using adjacency_iterator = const vertex*;
  using out_edge_iterator = boost::transform_iterator<edge_from, const vertex*>;
  using in_edge_iterator = boost::transform_iterator<edge_to, const vertex*>;

  static constexpr vertex null_vertex() { return ~vertex{0}; }

  friend vertex num_vertices(const digraph& g) { return g.size(); }
  friend std::pair<vertex_iterator, vertex_iterator> vertices(const digraph& g) {
    return {vertex_iterator{0}, vertex_iterator{g.size()}};
  }
  friend std::pair<adjacency_iterator, adjacency_iterator> adjacent_vertices(vertex v, const digraph& g) {
    const auto list = g.successors(v);
    return {list.data(), list.data() + list.size()};
  }
  friend std::pair<out_edge_iterator, out_edge_iterator> out_edges(vertex v, const digraph& g) {
    const auto list = g.successors(v);
    return {{list.data(), edge_from{v}}, {list.data() + list.size(), edge_from{v}}};
  }
  friend std::pair<in_edge_iterator, in_edge_iterator> in_edges(vertex v, const digraph& g) {
    const auto list = g.predecessors(v);
    return {{list.data(), edge_to{v}}, {list.data() + list.size(), edge_to{v}}};
  }
  friend std::size_t out_degree(vertex v, const digraph& g) { return g.successors(v).size(); }
  friend std::size_t in_degree(vertex v, const digraph& g) { return g.predecessors(v).size(); }
  friend std::size_t degree(vertex v, const digraph& g) { return out_degree(v, g) + in_degree(v, g); }
  friend vertex source(edge e, const digraph& /*graph*/) { return e.from; }
  friend vertex target(edge e, const digraph& /*graph*/) { return e.to; }
  friend boost::typed_identity_property_map<vertex> get(boost::vertex_index_t /*tag*/,
                                                        const digraph& /*graph*/) {
    return {};
  }
  friend vertex get(boost::vertex_index_t /*tag*/, const digraph& /*graph*/, vertex v) { return v; }

 private:
  struct edge_from {
    vertex from = 0;
    edge operator()(vertex to) const { return {from, to}; }
  };
  struct edge_to {
    vertex to = 0;
    edge operator()(vertex from) const { return {from, to}; }
  };
  [[nodiscard]] std::span<const vertex> list(vertex slot) const {
    return {data_.data() + data_[slot], data_.data() + data_[slot + 1]};
  }

  vertex size_ = 0;
  // One allocation: where each successor list starts, where each predecessor list does, then the lists.
  std::vector<vertex> data_;
};

}  // namespace regraft

template <std::derived_from<regraft::digraph> Graph>
struct boost::property_map<Graph, boost::vertex_index_t> {
  using type = boost::typed_identity_property_map<regraft::digraph::vertex>;
  using const_type = type;
};
