// Calls each analysis, and reads each part of what it gives.
#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <doctest/doctest.h>
#include <boost/graph/graph_concepts.hpp>

#include "minimal_adapter.hpp"

namespace api_0_1::analysis_tests {
namespace {

using namespace regraft;

TEST_CASE_FIXTURE(fixture, "0.1: walks, captures and effects") {
  ids before;
  ids after;
  ids regions;
  walk(ir, scope_t<adapter>{main}, [&](int op) { before.push_back(op); });
  walk_post_order(ir, main, [&](int op) { after.push_back(op); });
  walk_regions(ir, whole_program, [&](int region) { regions.push_back(region); });
  CHECK(std::is_permutation(before.begin(), before.end(), after.begin(), after.end()));
  CHECK(regions == ids{main, yes, no, turn, inside, first, second});
  CHECK(captures(ir, inside) == ids{result(loop), x});
  CHECK(nest_effects<adapter>{ir}.of(loop) == op_effects{});
  const auto size_of = [&](int v) -> std::size_t { return v == result(square) ? 8 : 0; };
  static_assert(value_measure<decltype(size_of), adapter>);
  CHECK(peak_memory(ir, main, size_of) == 8);
}

TEST_CASE_FIXTURE(fixture, "0.1: the graphs of an IR") {
  const dependence_graph<int> graph = dependence_graph_t<adapter>{dependences(ir, main)};
  CHECK(graph.op(graph.producers(3)[0]) == two);
  CHECK(graph.end_movable() - graph.first_movable() == graph.ops().size());
  CHECK(graph.is_sorted());
  int blocks = 0;
  for_each_dependence_graph(ir, main, [&](int, dependence_graph<int>&) { ++blocks; });
  CHECK(blocks == 5);

  const control_flow_graph<int, std::hash<int>> flow = control_flow_graph_t<adapter>{control_flow(ir, main)};
  CHECK(flow.block(flow.vertex_of(main)) == flow.blocks().front());

  const call_graph<adapter> calls{ir};
  const digraph::vertex callee = *calls.vertex_of(first);
  CHECK(calls.function(callee) == first);
  CHECK(calls.calls_to(callee).front() == call);
  CHECK_FALSE(calls.has_unknown_callers(callee));
}

TEST_CASE("0.1: a digraph, its dominators and its loops") {
  const std::vector<digraph::edge> edges{{.from = 0, .to = 1}, {1, 2}, {2, 1}, {2, 3}};
  const digraph graph{5, edges};
  CHECK(graph.size() + graph.edge_count() == 9);
  CHECK(graph.successors(2).size() == graph.predecessors(1).size());

  const dominator_tree tree{graph};
  CHECK((tree.dominates(1, 3) && !tree.is_reachable(4)));
  CHECK(tree.immediate_dominator(3) == tree.nearest_common_dominator(2, 3));
  CHECK(tree.depth(tree.children(1)[0]) == 3);

  const loop_forest loops{graph, tree};
  CHECK((loops.is_header(1) && loops.is_natural(1) && loops.contains(loops.loop_of(2), 2)));
  CHECK(loops.parent(1) == digraph::null_vertex());
  CHECK(loops.order()[loops.position(loops.preheader(1))] == 0);
  CHECK(loops.members(1).size() == 2);
}

TEST_CASE("0.1: a digraph is a graph of Boost's") {
  BOOST_CONCEPT_ASSERT((boost::BidirectionalGraphConcept<digraph>));
  const std::vector<digraph::edge_descriptor> edges{{0, 1}};
  const digraph graph{2, edges};
  const digraph::vertex_iterator first = vertices(graph).first;
  const digraph::vertex_descriptor v = *first;
  const digraph::adjacency_iterator next = adjacent_vertices(v, graph).first;
  const digraph::out_edge_iterator out = out_edges(v, graph).first;
  const digraph::in_edge_iterator in = in_edges(*next, graph).first;
  CHECK(source(*in, graph) + 1 == target(*out, graph));
  CHECK(digraph::degree_size_type{degree(v, graph)} == in_degree(v, graph) + out_degree(v, graph));
  CHECK(digraph::vertices_size_type{num_vertices(graph)} == digraph::edges_size_type{2});
  CHECK(get(get(boost::vertex_index, graph), v) == get(boost::vertex_index, graph, v));
  static_assert(std::derived_from<digraph::traversal_category, boost::adjacency_graph_tag>);
  static_assert(std::same_as<digraph::directed_category, boost::bidirectional_tag>);
  static_assert(std::same_as<digraph::edge_parallel_category, boost::allow_parallel_edge_tag>);
}

TEST_CASE_FIXTURE(fixture, "0.1: device names") {
  const device_name name{.job = "a", .replica = 1, .task = 2, .type = "GPU", .id = 3};
  CHECK(parse_device_name(to_string(name)) == name);
  nodes[square].attributes = {{"device", "/device:GPU:3"}};
  CHECK(device_of(ir, square)->id == 3);
  CHECK_FALSE(device_of(ir, square, "other"));
  CHECK((has_device(ir, square, "GPU") && !has_device(ir, square, "GPU", "other")));
}

/// How many steps away an input is, up to 9.
struct distance {
  using fact = int;
  static int join(int a, int b) { return std::max(a, b); }
  static int top() { return 9; }
  static int widen(int, int) { return 9; }
  static int resolve(int, int known) { return known; }
  static int of_ambient(int) { return 0; }
};

bool one_step(int, std::span<const int> known, std::span<int> derived) {
  for (const int steps : known) {
    for (int& each : derived) each = std::max(each, steps == 0 ? 0 : std::min(steps + 1, 9));
  }
  return true;
}

TEST_CASE_FIXTURE(fixture, "0.1: propagating a lattice of one's own") {
  static_assert(lattice<distance> && bounded_lattice<distance> && flow_policy<decltype(&one_step), int, int>);
  fact_map<int, std::hash<int>, int> facts = fact_map_t<adapter, fact_t<distance>>{};
  facts.reserve(4);
  facts.set(x, 1);
  const propagation_options options{.widen_after = 3, .max_rises = 100, .keep_causes = true};
  const propagation_report<adapter, int> report =
      propagate_forward(ir, whole_program, distance{}, &one_step, facts, options);
  CHECK(facts.values().front() == x);
  const propagation_report<adapter, int>::step last = report.why(result(square)).at(0);
  CHECK(last.fact == facts.at(last.value));
  CHECK(last.through == square);

  fact_map_t<adapter, int> wanted;
  wanted.set(result(square), 1);
  const auto nothing_more = [](int) { return false; };
  CHECK_FALSE(propagate_from(ir, std::span{&square, 1}, nothing_more, distance{}, &one_step, wanted).error);
  CHECK(wanted.at(x) == 2);
  CHECK((live_values(ir).at(result(square)) && !live_values(ir, main).at(result(dead))));
}

struct constrained_adapter : adapter {
  static std::optional<std::string> result_attribute_text(int, std::size_t, std::string_view name) {
    return std::string{name};
  }
};

TEST_CASE_FIXTURE(fixture, "0.1: propagating constraints") {
  CHECK(parse_constraint(to_string(constraint::rank)) == constraint::rank);
  CHECK(constraint_lattice::join(constraint::none, constraint::value) == constraint::value);
  CHECK(resolving_constraint_lattice{ir}.resolve(x, constraint::shape) == constraint::shape);

  constrained_adapter constrained{ir};
  constraint_map_t<adapter> known;
  const unknown_constraint unknown = *constrain_returns(constrained, first, "colour", known);
  CHECK(unknown.text.substr(unknown.result) == "colour");
  CHECK_FALSE(constrain_returns(constrained, first, "shape", known));

  const auto same = [](int, std::span<const constraint> results, std::span<constraint> operands) {
    for (constraint& each : operands) each = results[0];
    return true;
  };
  policy_set<int, constraint> policies;
  using report = propagation_report<adapter, constraint>;
  const report::failure failed = *propagate_backward(ir, first, constraint_lattice{}, policies, known).error;
  const report::culprit asked = failed.values.at(0);
  CHECK((failed.fault == propagation_fault::no_policy && failed.fault != propagation_fault::unsettled));
  CHECK((asked.value == result(failed.op) && asked.fact == constraint::shape));

  policies.add(first_of(only_for([&](int op) { return ir.op_name(op) == "mul"; }, same)));
  CHECK(accepts(ir, failed.op, policies, known));
  CHECK_FALSE(propagate_backward(ir, first, constraint_lattice{}, policies, known).error);
  CHECK(plan_partition(ir, first, policies).groups.size() == 1);
}

}  // namespace
}  // namespace api_0_1::analysis_tests
