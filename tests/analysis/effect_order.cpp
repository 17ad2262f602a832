#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <regraft/analysis/partition.hpp>
#include <regraft/analysis/program_model.hpp>
#include <regraft/transform/schedule.hpp>

#include "transform/motion_fixture.hpp"

namespace regraft::test::effect_order_tests {
namespace {

using vertex = digraph::vertex;
using detail::touched_objects;

std::vector<std::vector<bool>> ancestors_in(const digraph& graph) {
  std::vector<std::vector<bool>> ancestors(graph.size(), std::vector<bool>(graph.size()));
  for (vertex v = 0; v < graph.size(); ++v) {
    for (const vertex from : graph.predecessors(v)) {
      if (ancestors[v][from]) continue;
      ancestors[v][from] = true;
      for (vertex u = 0; u < from; ++u) ancestors[v][u] = ancestors[v][u] || ancestors[from][u];
    }
  }
  return ancestors;
}

struct made_up_op {
  op_effects effects;
  touched_objects objects;
};

/// In phases, so that long runs of one kind of op fill the histories.
std::vector<made_up_op> made_up_ops(std::mt19937& random, std::size_t count) {
  std::vector<made_up_op> ops;
  while (ops.size() < count) {
    const auto writing = random() % 3 * 50;
    const auto confined = random() % 3 * 50;
    const auto objects = 1 + (random() % 3 * 40);
    for (auto left = std::min<std::size_t>(1 + (random() % 100), count - ops.size()); left > 0; --left) {
      const bool writes = random() % 100 < writing;
      const auto classes = static_cast<resource_set>(1 + (random() % 3));
      made_up_op next{{.reads = classes, .writes = writes ? classes : 0, .may_exit = random() % 300 == 0},
                      {}};
      next.objects.add({static_cast<std::uint32_t>(random() % objects), writes});
      if (random() % 4 == 0) next.objects.add({static_cast<std::uint32_t>(random() % objects), false});
      if (random() % 100 >= confined) next.objects = touched_objects::everything();
      ops.push_back(next);
    }
  }
  return ops;
}

TEST_CASE("effect edges give a path to every pair that conflicts, and to no other while the ops are few") {
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    const bool few = seed % 2 == 0;
    const auto ops = made_up_ops(random, few ? 60 : 300);
    const auto size = static_cast<vertex>(ops.size());
    const auto conflicts = [seed](vertex a, vertex b) { return ((a * 7) + (b * 13) + seed) % 5 < seed % 6; };
    const auto must_keep_order = [&](vertex a, vertex b) {
      const auto clash = detail::footprint{ops[a].effects}.clash(detail::footprint{ops[b].effects});
      return (clash & detail::footprint::running) != 0 ||
             (clash != 0 && ops[a].objects.clashes_with(ops[b].objects) && conflicts(a, b));
    };
    std::vector<digraph::edge> edges;
    detail::effect_edges lanes;
    lanes.start(size, edges);
    for (vertex v = 0; v < size; ++v) lanes.add(v, ops[v].effects, ops[v].objects, conflicts);

    const auto ancestors = ancestors_in(digraph{size, edges});
    int missing = 0;
    for (vertex b = 0; b < size; ++b) {
      for (vertex a = 0; a < b; ++a) missing += must_keep_order(a, b) && !ancestors[b][a] ? 1 : 0;
    }
    REQUIRE(missing == 0);
    std::set<std::pair<vertex, vertex>> distinct;
    for (const auto [from, to] : edges) distinct.emplace(from, to);
    CHECK((lanes.may_repeat() || distinct.size() == edges.size()));
    CHECK(std::ranges::all_of(edges, [&](digraph::edge e) {
      const bool exits = ops[e.from].effects.may_exit || ops[e.to].effects.may_exit;
      return e.from < e.to && (!few || exits || must_keep_order(e.from, e.to));
    }));
  }
}

reference::module in_a_scope(const std::string& text) { return parsed(expand("scope {" + text + "}")); }

dependence_graph<reference::op*> graph_of(reference::module& program) {
  reference::adapter ir{program};
  describe_test_ops(ir);
  return dependences(ir, op_named(program, "memref.alloc")->parent);
}

std::size_t effect_edges_into(const dependence_graph<reference::op*>& graph, std::string_view name) {
  std::size_t edges = 0;
  for (vertex v = 0; v < graph.size(); ++v) {
    if (graph.op(v)->name == name) edges += graph.predecessors(v).size() - graph.producers(v).size();
  }
  return edges;
}

TEST_CASE("stores to a thousand allocations are independent, in a graph of linear size") {
  const std::string stores = repeated(1000, "%m# = alloc;") + repeated(1000, "store %x %m#;");
  SUBCASE("on their own") {
    auto program = in_a_scope(stores);
    CHECK(effect_edges_into(graph_of(program), "memref.store") == 0);
  }
  SUBCASE("each in a loop") {
    auto program = in_a_scope(repeated(1000, "%m# = alloc; for %i# { store %x %m# };"));
    CHECK(effect_edges_into(graph_of(program), "scf.for") == 0);
  }
  SUBCASE("a load waits for its own cell alone") {
    auto program = in_a_scope(stores + repeated(1000, "%v# = load %m#;"));
    CHECK(effect_edges_into(graph_of(program), "memref.load") == 1000);
  }
  SUBCASE("a thousand reads of any cell need no edge for each pair") {
    auto program =
        in_a_scope(stores + repeated(1000, "%v# = memref.peek;") + repeated(1000, "store %y %m#;"));
    const auto graph = graph_of(program);
    CHECK(effect_edges_into(graph, "memref.peek") == 1000);
    CHECK(effect_edges_into(graph, "memref.store") <= 4000);
  }
}

struct denying_adapter : reference::adapter {
  explicit denying_adapter(reference::module& program) : adapter(program) { describe_test_ops(*this); }
  static bool conflicts(op /*a*/, op /*b*/) { return false; }
};

TEST_CASE("where conflicts always denies, schedule reverses three writers") {
  const std::string text = expand("scope { t.log %x; t.log %y; t.log %k }");
  const auto later_first = priority_order{[](reference::op* op) { return op->id; }};
  auto program = parsed(text);
  reference::adapter plain{program};
  describe_test_ops(plain);
  CHECK(schedule_block(plain, op_named(program, "t.log")->parent, later_first).reordered.empty());
  denying_adapter ir{program};
  schedule_block(ir, op_named(program, "t.log")->parent, later_first);
  check_program(program, expand("scope { t.log %k; t.log %y; t.log %x }"));
}

TEST_CASE("where conflicts always denies, the planner groups the first writer with the third") {
  auto program = parsed(expand("%a = t.log %x; t.log %y; t.log %a"));
  const auto writers = ops_named(program, "t.log");
  const auto ends = [&](reference::op* op) { return op == writers[0] || op == writers[2]; };
  reference::adapter plain{program};
  describe_test_ops(plain);
  CHECK(plan_partition(plain, whole_program, ends).groups.size() == 2);
  denying_adapter ir{program};
  const auto plan = plan_partition(ir, whole_program, ends);
  REQUIRE(plan.groups.size() == 1);
  CHECK(plan.groups[0].ops == std::vector{writers[0], writers[2]});
}

TEST_CASE("no denial lets a write pass an exit") {
  auto program = in_a_scope("assert %p; t.log %x");
  denying_adapter ir{program};
  program_model model{ir};
  CHECK(model.dependences().must_keep_order(op_named(program, "cf.assert"), op_named(program, "t.log")));
  CHECK(effect_edges_into(model.dependences().graph(op_named(program, "t.log")->parent), "t.log") == 1);
}

/// Each `t.view` is a view of its operand, and any other result is an allocation.
struct viewing_adapter : reference::adapter {
  using adapter::adapter;
  int questions = 0;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  value_storage<value> storage_of(value v) {
    ++questions;
    if (v->producer == nullptr) return {storage_kind::external, {}};
    if (v->producer->name == "t.view") return {storage_kind::view, v->producer->operands[0]};
    return {storage_kind::allocation, {}};
  }
};

TEST_CASE("a chain of views is followed to its object once, and a cycle of views to nothing") {
  auto program =
      parsed_unverified(expand("%m0 = alloc; %mother = alloc;" + repeated(1000, "%m+ = t.view %m#;") +
                               "%ma = t.view %mb; %mb = t.view %ma"));
  viewing_adapter ir{program};
  storage_analysis storage{ir};
  const auto views = ops_named(program, "t.view");
  reference::value* const cell = op_named(program, "memref.alloc")->results[0];
  for (std::size_t i = 1000; i-- > 0;) REQUIRE(storage.origin_of(views[i]->results[0]).base == cell);
  CHECK(ir.questions <= 5000);
  reference::value* const last = views[999]->results[0];
  const auto& parameters = views[0]->parent->arguments;
  CHECK(storage.may_alias(last, cell));
  CHECK_FALSE(storage.may_alias(last, op_named(program, "memref.alloc", 1)->results[0]));
  CHECK_FALSE(storage.may_alias(last, parameters[0]));
  CHECK(storage.may_alias(parameters[1], parameters[0]));
  CHECK(storage.origin_of(views.back()->results[0]).kind == storage_kind::unknown);
  CHECK(storage.may_alias(views.back()->results[0], cell));
}

}  // namespace
}  // namespace regraft::test::effect_order_tests
