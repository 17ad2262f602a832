// Makes many choices between two sides at the least total cost, by a minimum cut.
#pragma once

#include <regraft/analysis/detail/graph_search.hpp>

#include <algorithm>
#include <array>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/placement/wide_cost.hpp>

namespace regraft::detail {

/// What Boost's max-flow needs of a graph and `digraph` lacks: an edge is a number, and knows its reverse.
class flow_network {
 public:
  using number = std::uint32_t;

  struct arc {
    number from;
    number to;
    wide_cost capacity;
  };

  flow_network(number vertex_count, const std::vector<arc>& arcs)
      : starts_(std::size_t{vertex_count} + 1),
        targets_(2 * arcs.size()),
        reverses_(2 * arcs.size()),
        capacities_(2 * arcs.size()) {
    for (const arc& each : arcs) {
      ++starts_[each.from];
      ++starts_[each.to];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const arc& each : arcs) {
      const number forth = --starts_[each.from];
      const number back = --starts_[each.to];
      targets_[forth] = each.to;
      targets_[back] = each.from;
      reverses_[forth] = back;
      reverses_[back] = forth;
      capacities_[forth] = each.capacity;
    }
  }

  /// The smallest side that the sink has in any minimum cut: the vertices that could still send it flow.
  ///
  /// Push-relabel does not recurse, and carries the flow of a whole chain along it at once. Augmenting paths,
  /// as in Boykov and Kolmogorov's method, would walk the chain once for each op on it.
  std::vector<bool> sink_side(number from, number sink) {
    std::vector<wide_cost> residuals(capacities_.size());
    boost::push_relabel_max_flow(*this, from, sink, detail::as_map(capacities_), detail::as_map(residuals),
                                 detail::as_map(reverses_), boost::typed_identity_property_map<number>{});
    std::vector<digraph::edge> backwards;
    for (number e = 0; e < residuals.size(); ++e) {
      if (residuals[e] > 0) backwards.push_back({target(e, *this), source(e, *this)});
    }
    std::vector<bool> side(num_vertices(*this));
    side[sink] = true;
    detail::for_each_tree_edge(digraph{side.size(), backwards}, {&sink, 1},
                               [&](digraph::edge step) { side[step.to] = true; });
    return side;
  }

  // Boost.Graph's interface.

  struct traversal_category : boost::incidence_graph_tag, boost::vertex_list_graph_tag {};

  using vertex_descriptor = number;
  using edge_descriptor = number;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  using vertices_size_type = std::size_t;
  using edges_size_type = std::size_t;
  using degree_size_type = std::size_t;
  using vertex_iterator = boost::counting_iterator<number>;

  /// Starts at 0 by default, or g++ warns that Boost's max-flow may read one that was never set.
  struct out_edge_iterator : boost::counting_iterator<number> {
    out_edge_iterator() : out_edge_iterator(0) {}
    explicit out_edge_iterator(number e) : counting_iterator(e) {}
  };

  friend std::size_t num_vertices(const flow_network& g) { return g.starts_.size() - 1; }
  friend std::size_t num_edges(const flow_network& g) { return g.targets_.size(); }
  friend std::pair<vertex_iterator, vertex_iterator> vertices(const flow_network& g) {
    return {vertex_iterator{0}, vertex_iterator{static_cast<number>(g.starts_.size() - 1)}};
  }
  friend std::pair<out_edge_iterator, out_edge_iterator> out_edges(number v, const flow_network& g) {
    return {out_edge_iterator{g.starts_[v]}, out_edge_iterator{g.starts_[v + 1]}};
  }
  friend number source(number e, const flow_network& g) { return g.targets_[g.reverses_[e]]; }
  friend number target(number e, const flow_network& g) { return g.targets_[e]; }

 private:
  std::vector<number> starts_;
  std::vector<number> targets_;
  std::vector<number> reverses_;
  std::vector<wide_cost> capacities_;
};

/// A sum of costs, each of which depends on the sides, 0 or 1, that one or two choices take.
class binary_choices {
 public:
  using choice = flow_network::number;
  using side = unsigned;
  using cost_table = std::array<std::array<wide_cost, 2>, 2>;

  /// A choice that is already made.
  static constexpr choice fixed_at(side taken) { return taken; }

  choice add() {
    preferences_.push_back(0);
    return static_cast<choice>(preferences_.size() - 1);
  }

  /// Paid if `a` takes the side. It may be negative.
  void charge(choice a, side taken, wide_cost cost) { preferences_[a] += taken == 1 ? cost : -cost; }

  /// Paid if `a` takes the side and `b` does not. A negative cost, which no cut can express, counts as none.
  void charge_split(choice a, side taken, choice b, wide_cost cost) {
    if (taken == 1) std::swap(a, b);
    if (cost <= 0 || a == b || a == fixed_at(1) || b == fixed_at(0)) return;
    if (a == fixed_at(0)) {
      charge(b, 1, cost);
    } else if (b == fixed_at(1)) {
      charge(a, 0, cost);
    } else {
      arcs_.push_back({a, b, cost});
    }
  }

  /// `costs[side of a][side of b]`. It is exact if the table is submodular: agreeing costs no more in all
  /// than disagreeing. Otherwise one way of disagreeing is overcharged.
  void charge_pair(choice a, choice b, const cost_table& costs) {
    if (a <= fixed_at(1)) return charge(b, 1, costs[a][1] - costs[a][0]);
    if (b <= fixed_at(1)) return charge(a, 1, costs[1][b] - costs[0][b]);
    const wide_cost up = costs[0][1] - costs[0][0];
    const wide_cost down = costs[1][0] - costs[1][1];
    // Moves just enough from the arcs to the two choices that neither arc is negative.
    const wide_cost shift = up < 0 ? up : std::max<wide_cost>(-down, 0);
    charge(a, 1, costs[1][1] - costs[0][0] - shift);
    charge(b, 1, shift);
    charge_split(a, 0, b, up - shift);
    charge_split(a, 1, b, down + shift);
  }

  /// The side of each choice. Of the cheapest answers, it is the one with every choice on side 0 that can be.
  std::vector<bool> solve() && {
    const auto count = static_cast<choice>(preferences_.size());
    for (choice a = fixed_at(1) + 1; a < count; ++a) {
      if (preferences_[a] > 0) arcs_.push_back({fixed_at(0), a, preferences_[a]});
      if (preferences_[a] < 0) arcs_.push_back({a, fixed_at(1), -preferences_[a]});
    }
    flow_network network{count, std::exchange(arcs_, {})};
    return network.sink_side(fixed_at(0), fixed_at(1));
  }

 private:
  std::vector<wide_cost> preferences_ = std::vector<wide_cost>(2);  // What side 1 costs more than side 0.
  std::vector<flow_network::arc> arcs_;
};

}  // namespace regraft::detail
