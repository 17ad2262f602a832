#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/program_model.hpp>

#include <boost/graph/graph_concepts.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/graph/topological_sort.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::dependences_tests {
namespace {

using graph = dependence_graph<reference::op*>;

BOOST_CONCEPT_ASSERT((boost::VertexListGraphConcept<graph>));
BOOST_CONCEPT_ASSERT((boost::BidirectionalGraphConcept<graph>));
BOOST_CONCEPT_ASSERT((boost::AdjacencyGraphConcept<graph>));

/// `0-2` for a value's edge, `1~2` for an effect's.
std::string edges_of(const graph& dependences) {
  std::string text;
  for (digraph::vertex v = 0; v < dependences.size(); ++v) {
    std::size_t index = 0;
    for (const auto from : dependences.predecessors(v)) {
      text += std::to_string(from) + (index++ < dependences.producers(v).size() ? "-" : "~") +
              std::to_string(v) + " ";
    }
  }
  return text;
}

graph graph_around(reference::module& program, std::string_view name) {
  reference::adapter ir{program};
  return dependences(ir, op_named(program, name)->parent);
}

TEST_CASE("a use at any depth is a use by the enclosing op, and a nest has its body's effects") {
  auto program = parsed(function("f", "(i32, memref<i32>) -> ()", R"(
      ^bb0(%a: i32, %cell: memref<i32>):
        %first = "memref.load"(%cell) : (memref<i32>) -> i32
        %second = "memref.load"(%cell) : (memref<i32>) -> i32
        %sum = "arith.addi"(%a, %a) : (i32, i32) -> i32
        "scf.execute_region"() ({
          "scf.execute_region"() ({
            "memref.store"(%sum, %cell) : (i32, memref<i32>) -> ()
            "scf.yield"() : () -> ()
          }) : () -> ()
          "scf.yield"() : () -> ()
        }) : () -> ()
        %third = "memref.load"(%cell) : (memref<i32>) -> i32
        "func.return"() : () -> ())"));
  const graph found = graph_around(program, "arith.addi");
  CHECK(edges_of(found) == "2-3 0~3 1~3 3~4 ");
  CHECK(found.end_movable() == 5);
  CHECK(found.is_sorted());

  std::vector<digraph::vertex> order;
  boost::topological_sort(found, std::back_inserter(order));
  CHECK(std::find(order.begin(), order.end(), 4) < std::find(order.begin(), order.end(), 2));
}

TEST_CASE("the graph stays linear when every op has unknown effects") {
  std::string body;
  for (int i = 0; i < 1000; ++i) body += "\"t.effect\"() : () -> ()\n";
  auto program = parsed(function("f", "() -> ()", body + R"("func.return"() : () -> ())"));
  CHECK(graph_around(program, "t.effect").edge_count() == 999);
}

TEST_CASE("in an unordered region only values make a cycle") {
  const auto components = [](const std::string& operand) {
    auto program = parsed(R"("t.graph"() ({
        ^bb0(%in: i32):
          %a = "t.a"(%b) : (i32) -> i32
          %b = "t.b"()" + operand +
                          R"() : (i32) -> i32
          "t.end"() : () -> ()
        }) : () -> ())");
    const graph found = graph_around(program, "t.a");
    CHECK_FALSE(found.is_sorted());
    std::vector<int> component(found.size());
    return boost::strong_components(found, component.data());
  };
  CHECK(components("%in") == 3);
  CHECK(components("%a") == 2);
}

/// The op and all under it.
std::vector<reference::op*> nest_of(reference::adapter& ir, reference::op* holder) {
  std::vector<reference::op*> all{holder};
  for (reference::region* const region : holder->regions)
    walk(ir, region, [&](reference::op* op) { all.push_back(op); });
  return all;
}

/// Compares a graph with what a look at each pair of ops gives.
void check_pairwise(reference::adapter& ir, const graph& found) {
  program_model model{ir};
  const auto size = found.size();
  std::vector<std::vector<bool>> reaches(size, std::vector<bool>(size));
  std::vector<op_effects> effects(size);
  for (digraph::vertex v = 0; v < size; ++v) {
    std::vector<bool> feeds(size);
    for (reference::op* const inner : nest_of(ir, found.op(v))) {
      effects[v] |= ir.effects(inner);
      for (reference::value* const operand : ir.operands(inner)) {
        for (digraph::vertex u = 0; u < v; ++u) feeds[u] = feeds[u] || ir.defining_op(operand) == found.op(u);
      }
    }
    CHECK(found.producers(v).size() ==
          static_cast<std::size_t>(std::count(feeds.begin(), feeds.end(), true)));
    for (const auto from : found.predecessors(v)) {
      CHECK((feeds[from] || interfere(effects[from], effects[v]) || has_order_edges(ir, found.op(v))));
      reaches[v][from] = true;
      for (digraph::vertex u = 0; u < from; ++u) reaches[v][u] = reaches[v][u] || reaches[from][u];
    }
    for (digraph::vertex u = 0; u < v; ++u) {
      if (feeds[u] || model.dependences().must_keep_order(found.op(u), found.op(v))) CHECK(reaches[v][u]);
    }
  }
}

TEST_CASE("on generated programs, paths are there exactly where pairs of ops need them") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    auto program = parsed(generate_program(seed));
    reference::adapter ir{program};
    bare_adapter bare{program};
    indexed view{bare};
    for_each_dependence_graph(ir, body_of(program, "main"), [&](reference::block* block, const graph& found) {
      check_pairwise(ir, found);
      CHECK(edges_of(found) == edges_of(dependences(view, block)));
    });
  }
}

TEST_CASE("captures come once each, nested uses before an op's own, and leave out a later block's values") {
  check_untouched(
      function("f", "(i1, i32, i32) -> ()", R"(
                  ^bb0(%c: i1, %a: i32, %b: i32):
                    "scf.execute_region"() ({
                      "cf.br"()[^define] : () -> ()
                    ^use:
                      "scf.if"(%c) ({
                        "test.effect"(%b, %own, %b) : (i32, i32, i32) -> ()
                        "scf.yield"() : () -> ()
                      }, {}) : (i1) -> ()
                      "scf.yield"() : () -> ()
                    ^define:
                      %own = "arith.addi"(%a, %b) : (i32, i32) -> i32
                      "cf.br"()[^use] : () -> ()
                    }) : () -> ()
                    "func.return"() : () -> ())"),
      [](auto& ir, reference::module& program) {
        auto* const holder = op_named(program, "scf.execute_region");
        const auto& arguments = holder->parent->arguments;
        CHECK(captures(ir, holder->regions[0]) == std::vector{arguments[2], arguments[0], arguments[1]});
      });
}

}  // namespace
}  // namespace regraft::test::dependences_tests
