// Outlining a set of ops, and applying, editing and printing a plan.
#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include <regraft/analysis/plan_printing.hpp>
#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"

namespace regraft::test::partition_tests {
namespace {

using enum refusal_kind;

/// Outlines the ops of one name as a set, given backwards.
auto outline_all(const std::string& name, const std::vector<refusal_kind>& refusals = {},
                 const outline_options& options = {}) {
  return [=](auto& ir, reference::module& program) {
    auto set = ops_named(program, name);
    std::reverse(set.begin(), set.end());
    CHECK(kinds_of(outline_group(ir, set, options).refusals) == refusals);
  };
}

TEST_CASE("a set that is not adjacent becomes one call, after its late input and before its early user") {
  check_edit(main_of(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %late = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %early = "arith.subi"(%a, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %late) : (i32, i32) -> i32
    %r = "arith.xori"(%early, %b) : (i32, i32) -> i32)"),
             main_of(R"(
    %late = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %c:2 = "func.call"(%x, %late) <{callee = @outlined}> : (i32, i32) -> (i32, i32)
    %early = "arith.subi"(%c#0, %y) : (i32, i32) -> i32
    %r = "arith.xori"(%early, %c#1) : (i32, i32) -> i32)") +
                 private_function("outlined", "(i32, i32) -> (i32, i32)", R"(
  ^bb0(%p: i32, %q: i32):
    %a = "arith.muli"(%p, %p) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %q) : (i32, i32) -> i32
    "func.return"(%a, %b) : (i32, i32) -> ())"),
             outline_all("arith.muli"));
}

/// The names of `@main`'s ops, once its two products are outlined together.
std::string order_after_outlining(const std::string& body) {
  auto program = parsed(check_behaviour(main_of(body), both_ways(outline_all("arith.muli"))));
  std::string names;
  for (auto* op = body_of(program, "main")->blocks[0]->first; op->next != nullptr; op = op->next) {
    names.append(names.empty() ? "" : " ").append(op->name.substr(op->name.find('.') + 1));
  }
  return names;
}

TEST_CASE("when users and producers stand the wrong way round, the fewer of them move past a third op") {
  CHECK(order_after_outlining(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %user = "arith.subi"(%a, %y) : (i32, i32) -> i32
    %third = "arith.ori"(%x, %y) : (i32, i32) -> i32
    %p = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %q = "arith.addi"(%p, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%q, %q) : (i32, i32) -> i32)") == "ori addi addi call subi");
  CHECK(order_after_outlining(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %u = "arith.subi"(%a, %y) : (i32, i32) -> i32
    %v = "arith.subi"(%u, %y) : (i32, i32) -> i32
    %third = "arith.ori"(%x, %y) : (i32, i32) -> i32
    %producer = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%producer, %x) : (i32, i32) -> i32)") == "addi call subi subi ori");
}

std::string nested_use() {
  return main_of(R"(
    %go = "arith.cmpi"(%x, %y) <{predicate = 2 : i64}> : (i32, i32) -> i1
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %b = "scf.if"(%go) ({ "scf.yield"(%a) : (i32) -> () }, { "scf.yield"(%x) : (i32) -> () }) : (i1) -> i32
    %r = "arith.muli"(%a, %b) : (i32, i32) -> i32)");
}

TEST_CASE("a set with a path through a body that only yields is refused, with that path") {
  check_untouched(nested_use(), [](auto& ir, reference::module& program) {
    const auto set = ops_named(program, "arith.muli");
    const auto report = outline_group(ir, set);
    REQUIRE(report.refusals.size() == 1);
    CHECK(describe(ir, report.refusals[0]) ==
          "'arith.muli': a path leaves the group and comes back ('scf.if')");
    CHECK(report.path == std::vector{set[0], op_named(program, "scf.if"), set[1]});
  });
}

std::string stores_and_loads() {
  return main_of(R"(
    %cell = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%x, %cell) : (i32, memref<i32>) -> ()
    %old = "memref.load"(%cell) : (memref<i32>) -> i32
    "memref.store"(%y, %cell) : (i32, memref<i32>) -> ()
    %new = "memref.load"(%cell) : (memref<i32>) -> i32
    %r = "arith.subi"(%new, %old) : (i32, i32) -> i32)");
}

TEST_CASE("a set is refused for an effect between its members, a terminator, two blocks or a stack cell") {
  check_untouched(stores_and_loads(), outline_all("memref.load", {path_between}));
  check_untouched(stores_and_loads(), outline_all("func.return", {pinned}));
  check_untouched(stores_and_loads(), outline_all("memref.alloca", {cannot_pass_out}));
  check_untouched(nested_use(), outline_all("scf.yield", {different_blocks}));
  check_untouched(nested_use(), outline_all("no.such_op"));
}

TEST_CASE("a group with effects and no results is still called, and may copy its constants") {
  check_edit(main_of(R"(
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    "test.effect"(%c) : (i32) -> ()
    %r = "arith.addi"(%x, %y) : (i32, i32) -> i32
    "test.effect"(%x) : (i32) -> ())"),
             main_of(R"(
    %r = "arith.addi"(%x, %y) : (i32, i32) -> i32
    "func.call"(%x) <{callee = @effects}> : (i32) -> ())") +
                 private_function("effects", "(i32) -> ()", R"(
  ^bb0(%p: i32):
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    "test.effect"(%c) : (i32) -> ()
    "test.effect"(%p) : (i32) -> ()
    "func.return"() : () -> ())"),
             outline_all("test.effect", {}, {.name = "effects", .clone_constants = true}));
}

TEST_CASE("a wrapper captures what its ops use, and yields each escaping result once") {
  check_edit(
      main_of(R"(
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %s = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%a, %s) : (i32, i32) -> i32
    %r = "arith.xori"(%b, %b) : (i32, i32) -> i32)"),
      main_of(R"(
    %s = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %w = "tf_device.cluster"() ({
      %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
      %b = "arith.muli"(%a, %s) : (i32, i32) -> i32
      "tf_device.return"(%b) : (i32) -> ()
    }) : () -> i32
    %r = "arith.xori"(%w, %w) : (i32, i32) -> i32)"),
      [](auto& ir, reference::module& program) {
        CHECK(wrap_group(ir, ops_named(program, "arith.muli"), "tf_device.cluster").groups.size() == 1);
      });
}

// Editing a plan

/// Plans for the ops of these names, lets `edit` change the plan or the program, and expects refusals.
void check_refused(const std::string& text, const std::string& names,
                   const std::function<void(reference_plan&, reference::module&)>& edit,
                   const std::vector<refusal_kind>& expected) {
  const auto attempt = [&](auto& ir, reference::module& program) {
    auto plan = plan_partition(ir, top_of(program), named(names), {.merge_shared_inputs = false});
    edit(plan, program);
    const std::string before = text_of(program);
    CHECK(kinds_of(recheck(ir, plan)) == expected);
    const auto report = regraft::apply(ir, plan);
    CHECK(kinds_of(report.refusals) == expected);
    CHECK(report.groups.empty());
    CHECK(text_of(program) == before);
    CHECK(!describe(ir, report.refusals.at(0)).empty());
    CHECK(!to_text(ir, plan).empty());
  };
  for (const auto& way : both_ways(attempt)) {
    auto program = parsed(text);
    way(program);
  }
}

std::string two_chains() {
  return main_of(R"(
    %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
    %c = "arith.muli"(%y, %y) : (i32, i32) -> i32
    %b = "arith.subi"(%a, %x) : (i32, i32) -> i32
    %r = "arith.xori"(%c, %y) : (i32, i32) -> i32)");
}

TEST_CASE("groups that are each fine alone, but need each other, are refused") {
  const auto cross = [](reference_plan& plan, auto& /*program*/) {
    std::swap(plan.groups[0].ops[1], plan.groups[1].ops[1]);
  };
  check_refused(two_chains(), "arith.*", cross, {path_between});
}

TEST_CASE("an edited plan with one bad group is refused whole") {
  const auto add = [](const char* name) {
    return [=](reference_plan& plan, auto& program) {
      plan.groups.back().ops.push_back(op_named(program, name));
    };
  };
  check_refused(two_chains(), "arith.*", add("arith.addi"), {listed_twice});
  check_refused(two_chains(), "arith.*", add("arith.muli"), {listed_twice});
  check_refused(two_chains(), "arith.*", add("func.return"), {pinned});
  check_refused(stores_and_loads(), "memref.load",
                [](reference_plan& plan, auto& program) {
                  plan.groups.push_back({.ops = ops_named(program, "memref.alloca")});
                },
                {cannot_pass_out});
  check_refused(two_chains(), "arith.*",
                [](reference_plan& plan, auto& /*program*/) { plan.groups.emplace_back(); }, {too_few_ops});
  check_refused(nested_use(), "arith.muli", add("scf.yield"), {pinned, different_blocks});
}

TEST_CASE("a plan is refused once one of its ops is gone, or a new use has closed a cycle") {
  check_refused(
      two_chains(), "arith.*",
      [](auto& /*plan*/, reference::module& program) { program.erase(op_named(program, "arith.subi")); },
      {stale_plan});
  check_refused(two_chains(), "arith.addi,arith.xori,arith.subi",
                [](auto& /*plan*/, reference::module& program) {
                  auto* const between = op_named(program, "arith.muli");
                  reference::module::set_operand(between, 0, op_named(program, "arith.addi")->results[0]);
                  reference::module::set_operand(op_named(program, "arith.subi"), 1, between->results[0]);
                },
                {path_between});
}

TEST_CASE("a constant cannot be both copied into one group and moved into another") {
  check_refused(main_of(R"(
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    %r = "arith.addi"(%c, %x) : (i32, i32) -> i32)"),
                "arith.addi",
                [](reference_plan& plan, auto& program) {
                  plan.target.clone_constants = true;
                  plan.groups.insert(plan.groups.begin(), {.ops = ops_named(program, "arith.constant")});
                },
                {copied_instead});
}

TEST_CASE("a constant that is moved into the group of its only user is neither copied nor an output") {
  check_untouched(main_of(R"(
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    %r = "arith.addi"(%c, %x) : (i32, i32) -> i32)"),
                  [](auto& ir, reference::module& program) {
                    auto plan = plan_partition(ir, top_of(program), named("arith.*"),
                                               {.target = {.clone_constants = true}});
                    plan.groups.at(0).ops.push_back(op_named(program, "arith.constant"));
                    CHECK(recheck(ir, plan).empty());
                    CHECK(plan.groups[0].inputs.size() == 1);
                    CHECK(plan.groups[0].outputs.size() == 1);
                  });
}

TEST_CASE("a legal edit is applied, and checking it again brings its boundary up to date") {
  check_edit(two_chains(),
             main_of(R"(
    %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
    %r = "func.call"(%y, %a, %x) <{callee = @kernel}> : (i32, i32, i32) -> i32)") +
                 private_function("kernel", "(i32, i32, i32) -> i32", R"(
  ^bb0(%y: i32, %a: i32, %x: i32):
    %c = "arith.muli"(%y, %y) : (i32, i32) -> i32
    %b = "arith.subi"(%a, %x) : (i32, i32) -> i32
    %r = "arith.xori"(%c, %y) : (i32, i32) -> i32
    "func.return"(%r) : (i32) -> ())"),
             [](auto& ir, reference::module& program) {
               auto plan = plan_partition(ir, top_of(program), named("arith.muli,arith.xori"));
               plan.groups[0].ops.push_back(op_named(program, "arith.subi"));
               plan.groups[0].name = "kernel";
               CHECK(recheck(ir, plan).empty());
               CHECK(plan.groups[0].inputs.size() == 3);
               CHECK(apply(ir, plan).refusals.empty());  // Unqualified, with <tuple> in sight.
             });
}

// Printing a plan

TEST_CASE("a plan prints as text, with the effect that keeps two loads apart") {
  check_untouched(stores_and_loads(), [](auto& ir, reference::module& program) {
    const auto plan = plan_partition(ir, body_of(program, "main"), named("memref.load,arith.subi"));
    CHECK("\n" + to_text(ir, plan) == R"(
group 0: 1 op, 1 input, 1 output
  #2 memref.load
  input: operand 0 of #2 memref.load
  output: result 0 of #2 memref.load
group 1: 2 ops, 2 inputs, 1 output
  #4 memref.load
  #5 arith.subi
  input: operand 0 of #4 memref.load
  input: operand 1 of #5 arith.subi
  output: result 0 of #5 arith.subi
left out #0 memref.alloca: the caller's policy declined it
left out #1 memref.store: the caller's policy declined it
left out #3 memref.store: the caller's policy declined it
left out #6 func.return: it must stay at the start or end of its block
kept apart #2 memref.load and #5 arith.subi: a path leaves the group and comes back: #2 -> #3 -> #4
)");
  });
}

TEST_CASE("a plan prints as DOT, with a box for each group, the blocking path in red, and keys escaped") {
  check_untouched(stores_and_loads(), [](auto& ir, reference::module& program) {
    const auto plan = plan_partition(ir, body_of(program, "main"), named("memref.load,arith.subi"),
                                     {.key = [](reference::op* /*op*/) { return "a\\b"; }});
    const std::string dot = to_dot(ir, plan);
    for (const char* part : {"subgraph cluster_group_0", "subgraph cluster_group_1",
                             R"(1 output, key \"a\\b\"";)", R"(n2 -> n3 [style=dashed, color="#d62728")",
                             R"(n3 -> n4 [style=dashed, color="#d62728")", "n2 -> n5 [style=solid];"}) {
      CHECK_MESSAGE(dot.find(part) != std::string::npos, dot);
    }
  });
}

}  // namespace
}  // namespace regraft::test::partition_tests
