// A plan as steps that run in order, with no functions.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/partition.hpp>
#include <regraft/analysis/plan_steps.hpp>
#include <regraft/transform/make_contiguous.hpp>
#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::plan_steps_tests {
namespace {

using enum refusal_kind;
using steps_of_block = block_steps<reference::op*, reference::block*>;

std::string short_name(const reference::op* op) {
  return std::string{op->name.substr(op->name.find('.') + 1)};
}

/// `(addi) 0(muli muli) | 0>1 addi#0`: each step with its group's number, then each edge with its values.
std::string steps_text(const steps_of_block& block) {
  std::string text;
  for (const auto& step : block.steps) {
    text.append(text.empty() ? "" : " ").append(step.group ? std::to_string(*step.group) : "").append("(");
    for (const auto* op : step.ops) text.append(short_name(op)).append(op == step.ops.back() ? ")" : " ");
  }
  for (const auto& edge : block.edges) {
    text.append(" | ").append(std::to_string(edge.from)).append(">").append(std::to_string(edge.to));
    for (const auto& [op, index] : edge.values)
      text.append(" ").append(short_name(op)).append("#").append(std::to_string(index));
  }
  return text;
}

/// A group for each name, of all the ops that have it.
reference_plan plan_of(const reference::module& program, const std::vector<std::string>& names) {
  reference_plan plan{.scopes = {body_of(program, "main")}};
  for (const auto& name : names) plan.groups.push_back({.ops = ops_named(program, name)});
  return plan;
}

/// Checks the steps of each block, before `make_contiguous` and after, and gives the program that it leaves.
std::string check_steps(const std::string& text, const std::vector<std::string>& names,
                        const std::vector<std::string>& expected, bool in_place = false) {
  return check_behaviour(text, both_ways([&](auto& ir, reference::module& program) {
                           auto plan = plan_of(program, names);
                           plan.target.in_place = in_place;
                           for (const bool again : {false, true}) {
                             std::vector<std::string> found;
                             for (const auto& block : plan_steps(ir, plan).blocks)
                               found.push_back(steps_text(block));
                             CHECK(found == expected);
                             const auto report = make_contiguous(ir, plan);
                             CHECK(report.refusals.empty());
                             if (again) CHECK(report.reordered.empty());
                           }
                         }));
}

TEST_CASE("a group stands in one piece, after its late input and before its early user") {
  CHECK(check_steps(main_of(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %early = "arith.subi"(%a, %a) : (i32, i32) -> i32
    %late = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %late) : (i32, i32) -> i32
    %r = "arith.xori"(%b, %early) : (i32, i32) -> i32)"),
                    {"arith.muli"}, {"(addi) 0(muli muli) (subi xori) | 0>1 addi#0 | 1>2 muli#0 muli#0"}) ==
        normalized(main_of(R"(
    %late = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %late) : (i32, i32) -> i32
    %early = "arith.subi"(%a, %a) : (i32, i32) -> i32
    %r = "arith.xori"(%b, %early) : (i32, i32) -> i32)")));
}

TEST_CASE("left-out ops are batched, and the terminator makes no step") {
  check_steps(main_of(R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %a) : (i32, i32) -> i32
    %c = "arith.subi"(%x, %y) : (i32, i32) -> i32
    %r = "arith.xori"(%b, %c) : (i32, i32) -> i32)"),
              {"arith.muli", "arith.xori"},
              {"(addi subi) 0(muli) 1(xori) | 0>1 addi#0 | 0>2 subi#0 | 1>2 muli#0"});
}

TEST_CASE("a left-out op that needs nothing stays near its user, and an order with the fewest steps stays") {
  const std::string start = R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %a) : (i32, i32) -> i32
    %c = "arith.subi"(%b, %y) : (i32, i32) -> i32)";
  const std::string group = "\n%d = \"arith.ori\"(%c, %x) : (i32, i32) -> i32";
  const std::string needs_nothing = "\n%e = \"arith.andi\"(%x, %y) : (i32, i32) -> i32";
  const std::string end = "\n%r = \"arith.xori\"(%d, %e) : (i32, i32) -> i32";
  const std::string best = main_of(start + needs_nothing + group + end);
  const std::string worse = main_of(start + group + needs_nothing + end);
  for (const auto& text : {worse, best}) {
    CHECK(check_steps(text, {"arith.muli", "arith.ori", "arith.xori"},
                      {"(addi) 0(muli) (subi andi) 1(ori) 2(xori) | 0>1 addi#0 | 1>2 muli#0 | 2>3 subi#0"
                       " | 2>4 andi#0 | 3>4 ori#0"}) == normalized(best));
  }
}

TEST_CASE("an edge for effects alone has no values") {
  check_steps(main_of(R"(
    %cell = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%x, %cell) : (i32, memref<i32>) -> ()
    %r = "memref.load"(%cell) : (memref<i32>) -> i32)"),
              {"memref.store"}, {"(alloca) 0(store) (load) | 0>1 alloca#0 | 0>2 alloca#0 | 1>2"});
}

std::string nested() {
  return main_of(R"(
    %go = "arith.cmpi"(%x, %y) <{predicate = 2 : i64}> : (i32, i32) -> i1
    %a:2 = "scf.execute_region"() ({ "scf.yield"(%x, %y) : (i32, i32) -> () }) : () -> (i32, i32)
    %r = "scf.if"(%go) ({ "scf.yield"(%a#1) : (i32) -> () }, {
      %b = "arith.addi"(%a#1, %a#0) : (i32, i32) -> i32
      %c = "arith.muli"(%b, %b) : (i32, i32) -> i32
      "scf.yield"(%c) : (i32) -> ()
    }) : (i1) -> i32)");
}

TEST_CASE("a use at any depth crosses once, and the scope's block comes first even with no group") {
  check_steps(
      nested(), {"arith.muli", "scf.execute_region"},
      {"1(execute_region) (cmpi if) | 0>1 execute_region#0 execute_region#1", "(addi) 0(muli) | 0>1 addi#0"});
  check_steps(nested(), {"arith.muli"}, {"(cmpi execute_region if)", "(addi) 0(muli) | 0>1 addi#0"});
  check_steps(nested(), {}, {"(cmpi execute_region if)"});
}

/// Both functions must refuse the edited plan alike, with no steps and no edit.
template <class Edit>
void check_refused(const std::string& text, const std::vector<std::string>& names, refusal_kind kind,
                   Edit edit) {
  check_untouched(text, [&](auto& ir, reference::module& program) {
    auto plan = plan_of(program, names);
    edit(plan, program);
    const auto found = plan_steps(ir, plan);
    CHECK(kinds_of(found.refusals) == std::vector{kind});
    CHECK(found.blocks.empty());
    CHECK(found.path.empty() == (kind != path_between));
    const auto report = make_contiguous(ir, plan);
    CHECK(report.refusals == found.refusals);
    CHECK(report.path == found.path);
  });
}

TEST_CASE("a plan that is stale or wrongly edited is refused whole") {
  const auto adding = [](const char* name) {
    return [name](reference_plan& plan, const reference::module& program) {
      plan.groups.back().ops.push_back(op_named(program, name));
    };
  };
  // The first group alone would reorder its block.
  const std::vector<std::string> names{"scf.execute_region", "arith.cmpi"};
  check_refused(nested(), names, listed_twice, adding("scf.execute_region"));
  check_refused(nested(), names, different_blocks, adding("arith.addi"));
  check_refused(nested(), names, pinned, adding("func.return"));
  check_refused(nested(), names, stale_plan, adding("func.func"));
  check_refused(nested(), {"scf.execute_region", "no.such_op"}, too_few_ops, [](auto&...) {});
  check_refused(main_of(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %b = "arith.addi"(%a, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%b, %b) : (i32, i32) -> i32)"),
                {"arith.muli"}, path_between, [](auto&...) {});
}

TEST_CASE("an op with a must-follow edge may be a member only of a group that stays in place") {
  const std::string text = main_of(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %b = "arith.addi"(%x, %y) {regraft.label = "b"} : (i32, i32) -> i32
    %r = "arith.muli"(%a, %y) {regraft.after = ["b"]} : (i32, i32) -> i32)");
  check_steps(text, {"arith.muli"}, {"(addi) 0(muli muli) | 0>1"}, true);
  check_refused(text, {"arith.muli"}, explicit_order, [](auto&...) {});
}

TEST_CASE("a plan that was made in place is held to the IR's vetoes if it is applied") {
  const std::string text = main_of(R"(
    %cell = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    %a = "memref.load"(%cell) {regraft.label = "a"} : (memref<i32>) -> i32
    %r = "arith.muli"(%x, %y) {regraft.after = ["a"]} : (i32, i32) -> i32)");
  auto program = parsed(text);
  reference::adapter ir{program};
  for (const char* wrapper : {"", "no.such_wrapper"}) {
    for (const char* name : {"memref.alloca", "arith.muli"}) {
      auto plan = plan_of(program, {name});
      plan.target = {.wrap_in = wrapper};
      const auto refusals = apply(ir, plan).refusals;
      REQUIRE(refusals.size() == 1);
      plan.target.in_place = true;
      CHECK(plan_steps(ir, plan).refusals.empty());
      CHECK(apply(ir, plan).refusals == refusals);
    }
  }
  check_program(program, text);
}

TEST_CASE("scopes that overlap give each block and each value once") {
  check_untouched(nested(), [](auto& ir, reference::module& program) {
    auto plan = plan_of(program, {"arith.muli"});
    plan.scopes = {plan.scopes[0], op_named(program, "scf.if")->regions[1], plan.scopes[0]};
    const auto found = plan_steps(ir, plan);
    REQUIRE(found.blocks.size() == 2);
    CHECK(steps_text(found.blocks[1]) == "(addi) 0(muli) | 0>1 addi#0");
  });
}

TEST_CASE("a region that takes no ops is reordered only if it is the plan's scope") {
  auto program = parsed(expand(R"(
    my.region { %a = muli %x %x; %b = subi %x %y; %c = muli %a %a }
    %d = ori %x %x; %e = subi %x %y; %f = ori %d %d)"));
  reference::adapter ir{program};
  reference::region* const inner = op_named(program, "my.region")->regions[0];
  reference_plan plan{.scopes = {body_of(program, "f")}};
  plan.groups = {{.ops = ops_named(program, "arith.muli")}, {.ops = ops_named(program, "arith.ori")}};
  const auto report = make_contiguous(ir, plan);
  CHECK(kinds_of(report.refusals) == std::vector{region_takes_no_ops});
  CHECK(report.reordered == std::vector{plan.scopes[0]->blocks[0]});
  CHECK(plan.groups[0].ops[0]->next->name == "arith.subi");
  plan.scopes.push_back(inner);
  CHECK(make_contiguous(ir, plan).reordered == std::vector{inner->blocks[0]});
  CHECK(plan.groups[0].ops[0]->next == plan.groups[0].ops[1]);
}

TEST_CASE("an unordered block is sorted, and a cycle of left-out ops stays in one step") {
  auto program = parsed(R"(
    "my.graph"() ({
      %c = "arith.ori"(%b, %b) : (i32, i32) -> i32
      %a = "arith.addi"(%b, %m) : (i32, i32) -> i32
      %m = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %b = "arith.subi"(%a, %a) : (i32, i32) -> i32
    }) : () -> ())");
  reference::adapter ir{program};
  reference_plan plan{.scopes = {op_named(program, "my.graph")->regions[0]}};
  plan.groups = {{.ops = ops_named(program, "arith.ori")}, {.ops = ops_named(program, "arith.constant")}};
  const std::string text = steps_text(plan_steps(ir, plan).blocks.at(0));
  CHECK(text.starts_with("1(constant) ("));
  CHECK(text.ends_with(") 0(ori) | 0>1 constant#0 | 1>2 subi#0"));
}

using step_pair = std::pair<std::size_t, std::size_t>;
using step_numbers = std::map<reference::op*, std::size_t>;

/// The values that cross, found op by op.
std::map<step_pair, std::set<std::pair<reference::op*, std::size_t>>> crossings_of(
    reference::adapter& ir, const step_numbers& step_of) {
  std::map<step_pair, std::set<std::pair<reference::op*, std::size_t>>> found;
  for (const auto& [user, to] : step_of) {
    auto used = to_vector<value_t<reference::adapter>>(ir.operands(user));
    for (auto* region : ir.regions(user)) std::ranges::copy(captures(ir, region), std::back_inserter(used));
    for (const auto value : used) {
      const auto from = step_of.find(ir.defining_op(value).value_or(nullptr));
      if (from == step_of.end() || from->second == to) continue;
      const auto results = to_vector<value_t<reference::adapter>>(ir.results(from->first));
      found[{from->second, to}].emplace(from->first, std::ranges::find(results, value) - results.begin());
    }
  }
  return found;
}

/// Every dependence is kept and has its edge, with the right values, and no edge is there without one. Some
/// path through the groups meets as many runs of left-out ops as there are steps of them.
void check_against_dependences(reference::adapter& ir, const steps_of_block& block) {
  const auto graph = dependences(ir, block.block);
  if (!graph.is_sorted()) return;
  step_numbers step_of;
  std::vector<reference::op*> order;
  for (std::size_t i = 0; i < block.steps.size(); ++i) {
    for (auto* op : block.steps[i].ops) step_of[order.emplace_back(op)] = i;
  }
  REQUIRE(std::ranges::is_permutation(order,
                                      graph.ops().first(graph.end_movable()).subspan(graph.first_movable())));

  const op_order<reference::adapter> source{graph.ops()};
  auto expected = crossings_of(ir, step_of);
  std::map<reference::op*, std::size_t> runs;  // The most on a path to each op met so far, or to its group.
  std::size_t most_runs = 0;
  for (std::size_t to = 0; to < block.steps.size(); ++to) {
    const auto& step = block.steps[to];
    std::size_t of_step = 0;
    for (auto* op : step.ops) {
      std::size_t own = step.group ? 0 : 1;
      for (const auto v : graph.predecessors(source.find(op))) {
        if (v < graph.first_movable()) continue;
        REQUIRE(runs.contains(graph.op(v)));
        const std::size_t from = step_of.at(graph.op(v));
        if (from != to) expected[{from, to}];
        own = std::max(own, runs[graph.op(v)] + (block.steps[from].group && !step.group ? 1 : 0));
      }
      of_step = std::max(of_step, runs[op] = own);
    }
    for (auto* op : step.ops) runs[op] = step.group ? of_step : runs[op];
    most_runs = std::max(most_runs, of_step);
  }
  CHECK(
      std::cmp_equal(most_runs, std::ranges::count_if(block.steps, [](auto& step) { return !step.group; })));

  decltype(expected) found;
  for (const auto& edge : block.edges) {
    auto& values = found[{edge.from, edge.to}];
    for (const auto& [op, index] : edge.values) CHECK(values.emplace(op, index).second);
  }
  CHECK(found.size() == block.edges.size());
  CHECK((found == expected));
}

void line_up_random_groups(auto& ir, reference::module& program) {
  const auto number = [](const reference::op* op) { return digest_of(op->name, 7) >> 20U; };
  reference::adapter native{program};
  const auto plan = plan_partition(
      native, whole_program, [&](reference::op* op) { return number(op) % 3 != 0 && op->regions.empty(); },
      {.max_ops = 6,
       .key = [&](reference::op* op) { return std::to_string(number(op) % 2); },
       .target = {.in_place = true}});
  const auto before = plan_steps(ir, plan);
  REQUIRE(before.refusals.empty());
  for (const auto& block : before.blocks) check_against_dependences(native, block);
  CHECK(make_contiguous(ir, plan).refusals.empty());

  const auto after = plan_steps(ir, plan);
  REQUIRE(after.blocks.size() == before.blocks.size());
  for (std::size_t i = 0; i < after.blocks.size(); ++i) {
    CHECK((after.blocks[i].steps == before.blocks[i].steps));
    for (const auto& step : after.blocks[i].steps) {
      const auto apart = [](reference::op* a, reference::op* b) { return a->next != b; };
      if (step.group) CHECK(std::ranges::adjacent_find(step.ops, apart) == step.ops.end());
    }
  }
}

TEST_CASE("generated programs get the fewest steps and exact edges, and behave as before in that order") {
  const auto edit = [](auto& ir, reference::module& program) { line_up_random_groups(ir, program); };
  CHECK(check_generated({.programs = 30, .shape = {.views = true, .dead_cycles = true, .buffers = true}},
                        edit) > 0.8);
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    check_behaviour(with_order_edges(generate_program(seed), seed), both_ways(edit));
}

}  // namespace
}  // namespace regraft::test::plan_steps_tests
