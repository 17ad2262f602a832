#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/dependence/joins.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/analysis/loops.hpp>
#include <regraft/analysis/post_dominance.hpp>

#include <algorithm>
#include <boost/graph/graph_concepts.hpp>
#include <random>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>

#include "support/programs.hpp"
#include "support/shorthand.hpp"
#include "support/small_stack.hpp"

namespace regraft::test::dominance_tests {
namespace {

using vertex = digraph::vertex;
using vertex_set = std::uint32_t;
constexpr vertex null = digraph::null_vertex();

constexpr vertex_set only(vertex v) { return vertex_set{1} << v; }
constexpr bool has(vertex_set set, vertex v) { return (set & only(v)) != 0; }

/// Half of the graphs are sparse enough to have unreachable parts. None has an edge to its entry.
digraph random_graph(std::uint32_t seed) {
  std::mt19937 bits{seed};
  const auto below = [&](vertex limit) { return static_cast<vertex>(bits() % limit); };
  const vertex size = 2 + below(14);
  std::vector<digraph::edge> edges;
  for (vertex v = 1; v < size && seed % 2 == 0; ++v) edges.push_back({v - 1 - below(std::min(v, 2U)), v});
  for (vertex count = below(2 * size); count > 0; --count)
    edges.push_back({below(size), 1 + below(size - 1)});
  return {size, edges};
}

/// What paths of at least one edge reach from `from`, entering only `allowed` vertices.
vertex_set reached(const digraph& graph, vertex from, vertex_set allowed) {
  vertex_set found = 0;
  for (std::vector<vertex> pending{from}; !pending.empty();) {
    const vertex at = pending.back();
    pending.pop_back();
    for (const vertex next : graph.successors(at)) {
      if (!has(allowed & ~found, next)) continue;
      found |= only(next);
      pending.push_back(next);
    }
  }
  return found;
}

vertex_set reachable(const digraph& graph) { return reached(graph, 0, ~0U) | only(0); }

bool dominates_by_definition(const digraph& graph, vertex a, vertex b) {
  if (!has(reachable(graph), b)) return false;
  return a == 0 || !has(reached(graph, 0, ~only(a)) | only(0), b);
}

vertex_set members_of(const loop_forest& loops, vertex loop) {
  vertex_set members = 0;
  for (const vertex v : loops.members(loop)) members |= only(v);
  return members;
}

TEST_CASE("dominance agrees with its definition on random graphs") {
  for (std::uint32_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const digraph graph = random_graph(seed);
    const dominator_tree tree{graph};
    std::vector<vertex_set> dominators(graph.size());
    for (vertex b = 0; b < graph.size(); ++b) {
      for (vertex a = 0; a < graph.size(); ++a) {
        REQUIRE(tree.dominates(a, b) == dominates_by_definition(graph, a, b));
        if (tree.dominates(a, b)) dominators[b] |= only(a);
      }
    }
    const auto dominators_of = [&](vertex v) { return v == null ? 0 : dominators[v]; };
    for (vertex b = 0; b < graph.size(); ++b) {
      REQUIRE(tree.is_reachable(b) == has(reachable(graph), b));
      REQUIRE(dominators_of(tree.immediate_dominator(b)) == (dominators[b] & ~only(b)));
      for (vertex a = 0; a < b; ++a) {
        REQUIRE(dominators_of(tree.nearest_common_dominator(a, b)) == (dominators[a] & dominators[b]));
      }
    }
  }
}

/// Whether a path from `from` ends in a vertex without successors, and has only `allowed` vertices.
bool can_end(const digraph& graph, vertex from, vertex_set allowed) {
  const vertex_set found = has(allowed, from) ? reached(graph, from, allowed) | only(from) : 0;
  for (vertex v = 0; v < graph.size(); ++v) {
    if (has(found, v) && graph.successors(v).empty()) return true;
  }
  return false;
}

TEST_CASE("post-dominance agrees with its definition on random graphs") {
  for (std::uint32_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const digraph graph = random_graph(seed);
    const post_dominator_tree tree{graph};
    std::vector<vertex_set> later(graph.size());
    const auto later_than = [&](vertex v) { return v == null ? 0 : later[v]; };
    for (vertex b = 0; b < graph.size(); ++b) {
      REQUIRE(tree.reaches_exit(b) == can_end(graph, b, ~0U));
      for (vertex a = 0; a < graph.size(); ++a) {
        REQUIRE(tree.post_dominates(a, b) == (can_end(graph, b, ~0U) && !can_end(graph, b, ~only(a))));
        if (tree.post_dominates(a, b)) later[b] |= only(a);
      }
    }
    for (vertex b = 0; b < graph.size(); ++b) {
      REQUIRE(later_than(tree.immediate_post_dominator(b)) == (later[b] & ~only(b)));
      for (vertex a = 0; a < b; ++a)
        REQUIRE(later_than(tree.nearest_common_post_dominator(a, b)) == (later[a] & later[b]));
    }
  }
}

TEST_CASE("loops agree with their definition on random graphs") {
  int natural = 0;
  int irreducible = 0;
  for (std::uint32_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const digraph graph = random_graph(seed);
    const dominator_tree tree{graph};
    const loop_forest loops{graph, tree};
    for (const vertex v : loops.order()) {
      const vertex outer = loops.is_header(v) ? loops.parent(v) : loops.loop_of(v);
      const vertex_set room = outer == null ? reachable(graph) : members_of(loops, outer) & ~only(outer);
      vertex_set cycle = 0;
      bool dominates_all = true;
      for (vertex other = 0; other < graph.size(); ++other) {
        if (!has(reached(graph, v, room), other) || !has(reached(graph, other, room), v)) continue;
        cycle |= only(other);
        dominates_all = dominates_all && tree.dominates(v, other);
      }
      REQUIRE(has(room, v));
      REQUIRE(cycle == (loops.is_header(v) ? members_of(loops, v) : 0));
      if (v != 0) REQUIRE(loops.position(tree.immediate_dominator(v)) < loops.position(v));
      for (const vertex next : graph.successors(v)) {
        if (loops.position(next) <= loops.position(v))
          REQUIRE((loops.is_header(next) && loops.contains(next, v)));
      }
      if (!loops.is_header(v)) continue;
      REQUIRE(loops.is_natural(v) == dominates_all);
      ++(dominates_all ? natural : irreducible);
    }
  }
  CHECK(natural > 100);
  CHECK(irreducible > 100);
}

TEST_CASE("the writes at a join are those on the paths from its dominator") {
  for (std::uint32_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    const digraph graph = random_graph(seed);
    const dominator_tree tree{graph};
    std::vector<resource_set> writes(graph.size());
    for (vertex v = 0; v < graph.size(); ++v) writes[v] = only(v % 9);
    const auto joins = detail::writes_at_joins(graph, tree, writes);
    for (vertex join = 1; join < graph.size(); ++join) {
      if (!tree.is_reachable(join)) continue;
      const vertex above = tree.immediate_dominator(join);
      resource_set expected = 0;
      for (vertex v = 0; v < graph.size(); ++v) {
        if (has(reached(graph, above, ~only(above)), v) && has(reached(graph, v, ~only(above)), join))
          expected |= writes[v];
      }
      REQUIRE(joins[join] == expected);
    }
  }
}

TEST_CASE("a preheader is the only way into its loop, and leads nowhere else") {
  const auto preheader_of_3 = [](const std::vector<digraph::edge>& edges) {
    const digraph graph{5, edges};
    return loop_forest{graph, dominator_tree{graph}}.preheader(3);
  };
  CHECK(preheader_of_3({{0, 1}, {1, 3}, {3, 3}, {2, 3}}) == 1);
  CHECK(preheader_of_3({{0, 1}, {1, 3}, {3, 3}, {1, 4}}) == null);
  CHECK(preheader_of_3({{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 3}}) == null);
}

TEST_CASE("Boost.Graph's algorithms run on the control-flow graph of a region") {
  reference::module program =
      parsed(expand("br ^head; ^head: cond_br %p ^body ^end; ^body: br ^head; ^end:"));
  reference::adapter ir{program};
  const auto graph = control_flow(ir, body_of(program, "f"));
  boost::function_requires<boost::BidirectionalGraphConcept<control_flow_graph_t<reference::adapter>>>();
  std::vector<int> component(graph.size());
  CHECK(boost::strong_components(graph, component.data()) == 3);
  CHECK(component[1] == component[2]);
  CHECK(graph.vertex_of(body_of(program, "f")->blocks[2]) == 2);
  CHECK(graph.vertex_of(top_of(program)->blocks[0]) == null);
}

TEST_CASE("a graph with no vertices has no dominators and no loops") {
  const digraph empty{0, {}};
  CHECK(loop_forest{empty, dominator_tree{empty}}.order().empty());
}

TEST_CASE("200,000 nested loops, each with a side entry, need no deep stack") {
  constexpr vertex depth = 200'000;
  std::vector<digraph::edge> edges;
  edges.reserve(std::size_t{3} * depth);
  for (vertex v = 0; v < depth; ++v) edges.push_back({v, v + 1});
  for (vertex v = 1; v <= depth; ++v) edges.insert(edges.end(), {{depth, v}, {0, v}});
  const digraph graph{depth + 1, edges};
  on_small_stack([&] {
    const dominator_tree tree{graph};
    const loop_forest loops{graph, tree};
    CHECK(tree.immediate_dominator(depth) == 0);
    CHECK(loops.members(1).size() == depth);
    CHECK(loops.parent(depth) == depth - 1);
    CHECK(!loops.is_natural(1));
  });
}

std::vector<vertex_set> reached_from_each(const digraph& graph) {
  std::vector<vertex_set> reached(graph.size());
  for (vertex round = 0; round < graph.size(); ++round) {
    for (vertex v = 0; v < graph.size(); ++v) {
      reached[v] |= only(v);
      for (const vertex next : graph.successors(v)) reached[v] |= reached[next];
    }
  }
  return reached;
}

TEST_CASE("a strong component is the vertices that reach each other, and no edge leads to a higher one") {
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    const digraph graph = random_graph(seed);
    const auto components = detail::components_of(graph);
    const auto reached = reached_from_each(graph);
    for (vertex a = 0; a < graph.size(); ++a) {
      for (vertex b = 0; b < graph.size(); ++b) {
        REQUIRE((components[a] == components[b]) == (has(reached[a], b) && has(reached[b], a)));
      }
      for (const vertex b : graph.successors(a)) REQUIRE(components[a] >= components[b]);
    }
  }
}

TEST_CASE("a stable order names a real cycle exactly if an edge points backwards") {
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    const digraph graph = random_graph(seed);
    const auto [order, cycle] = detail::stable_order(graph);
    vertex_set listed = 0;
    bool points_backwards = false;
    for (const vertex v : order) {
      for (const vertex from : graph.predecessors(v)) points_backwards |= !has(listed, from);
      listed |= only(v);
    }
    REQUIRE(listed == only(graph.size()) - 1);
    REQUIRE(points_backwards == !cycle.empty());
    for (std::size_t i = 0; i < cycle.size(); ++i) {
      REQUIRE(std::ranges::count(graph.successors(cycle[i]), cycle[(i + 1) % cycle.size()]) > 0);
    }
  }
}

}  // namespace
}  // namespace regraft::test::dominance_tests
