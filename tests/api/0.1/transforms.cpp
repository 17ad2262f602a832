// Calls each transform with each of its arguments, and reads each field of its report.
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include <doctest/doctest.h>

#include "minimal_adapter.hpp"

namespace api_0_1::transform_tests {
namespace {

using namespace regraft;

auto named(adapter& ir, std::string_view name) {
  return [&ir, name](int op) { return ir.op_name(op) == name; };
}

TEST_CASE_FIXTURE(fixture, "0.1: outlining") {
  const outline_options options{.name = "part", .clone_constants = true, .keep_op = false};
  const auto namer = [](int) { return "part"; };
  static_assert(function_namer<decltype(namer), adapter> && op_predicate<decltype(named(ir, "")), adapter>);
  outline_report<adapter> report;
  SUBCASE("an op") { report = outline_op(ir, loop, options); }
  SUBCASE("a region") { report = outline_region(ir, inside, options); }
  SUBCASE("ops") { report = outline_ops_if(ir, main, named(ir, "repeat")); }
  SUBCASE("named ops") { report = outline_ops_if(ir, whole_program, named(ir, "if"), options, namer); }
  SUBCASE("regions") { report = outline_regions_if(ir, main, named(ir, "scope")); }
  SUBCASE("named regions") { report = outline_regions_if(ir, main, named(ir, "scope"), options, namer); }
  REQUIRE(report.functions.size() == 1);
  const outlined_function<int, int> made = outlined_function_t<adapter>{report.functions.front()};
  CHECK(nodes[made.call].immediate == made.body);
  CHECK(report.refusals.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: isolating") {
  const isolate_report<adapter> report = isolate_if(ir, main, named(ir, "scope"));
  CHECK(report.isolated == ids{scope});
  CHECK(isolate_if(ir, whole_program, named(ir, "scope"), named(ir, "const")).isolated.empty());
  CHECK(isolate(ir, loop).refusals.at(0).kind == refusal_kind::cannot_isolate);
  CHECK(isolate(ir, scope, named(ir, "const")).refusals.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: sinking constants") {
  const sink_constants_report<adapter> report = sink_constants(ir, main);
  CHECK(report.copies.size() == 2);
  CHECK(report.erased + report.refusals.size() == 0);
  CHECK(sink_constants(ir).copies.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: deferring") {
  const auto no_branches = [](int) { return std::array<std::string_view, 0>{}; };
  static_assert(branch_attributes<decltype(no_branches), adapter>);
  const defer_report<adapter> report = defer(ir, main, named(ir, "check"));
  CHECK(report.moved == ids{check});
  CHECK(report.refusals.at(0).witness == call);
  CHECK(defer_asserts(ir, main, named(ir, "check")).moved.empty());
  const defer_options options{.cross_effects = true};
  CHECK(defer_asserts(ir, whole_program, named(ir, "check"), options, no_branches).moved == ids{check});
  CHECK(defer(ir, main, named(ir, "check"), options).moved.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: sinking and hoisting") {
  static_assert(motion_policy<always_profitable, adapter>);
  const auto never = [](int, int) { return false; };
  CHECK(sink(ir, main, sink_options{.clone = true, .max_copies = 2}, never).moved.empty());
  CHECK(hoist(ir, main, never).refusals.at(0).kind == refusal_kind::declined);
  const motion_report<adapter> report = hoist(ir);
  const motion_report<adapter>::moved_op expected{.op = invariant, .from = turn, .to = main};
  CHECK(report.moved.at(0) == expected);
  CHECK(report.copies.empty());
  sink(ir);
  CHECK(bodies[yes].nodes.front() == square);
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: moving one op") {
  CHECK(move_before(ir, dead, square).moved == ids{dead});
  const move_report<adapter> report = move_before(ir, loop, choice, always_profitable{});
  CHECK(report.refusals.at(0).kind == refusal_kind::value_dependence);
  CHECK(report.path == ids{choice, loop});
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: scheduling") {
  const auto agrees = [](int, std::span<const int>) { return true; };
  static_assert(schedule_policy<decltype(agrees), adapter> && block_order<topological_order, adapter>);
  CHECK(schedule(ir).reordered.empty());
  const priority_order checks_first{.priority = named(ir, "check")};
  const schedule_report<adapter> report = schedule_block(ir, main, checks_first, agrees);
  CHECK(report.reordered == ids{main});
  CHECK(report.cycles.size() + report.refusals.size() == 0);
  schedule(ir, main, random_order{.seed = 1}, agrees);
  schedule(ir, main, low_memory_order{.size_of = [](int) { return std::size_t{8}; }});
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: planning and applying a partition") {
  static_assert(partition_policy<decltype(named(ir, "")), adapter>);
  const partition_options<int> options = partition_options_t<adapter>{
      .min_ops = 1,
      .max_ops = unlimited,
      .max_inputs = 8,
      .max_outputs = 8,
      .max_weight = 100,
      .weight = [](int) { return 1U; },
      .key = [&](int op) { return std::string{op == call ? "apart" : ""}; },
      .admit =
          [](const group_summary& g) { return g.ops + g.inputs + g.outputs + g.weight > g.key.size() / 8; },
      .merge_shared_inputs = true,
      .merge_unrelated = false,
      .target = group_target{.wrap_in = "", .clone_constants = false}};
  partition_plan<int, int, int> plan = plan_partition(ir, main, named(ir, "call"), options);
  static_assert(std::same_as<decltype(plan), partition_plan_t<adapter>>);
  CHECK(plan.scopes == ids{main});
  CHECK(plan.target.wrap_in.empty());
  CHECK_FALSE(plan.refusals.empty());

  const op_group<int, int> group = op_group_t<adapter>{plan.groups.at(0)};
  CHECK(group.ops == ids{call});
  CHECK(group.name + group.key == "apart");
  CHECK(group.inputs.size() + group.constraints.size() == 2);
  CHECK(group.outputs.at(0) == op_result<int>{.op = call, .index = 0});

  const refused_merge<int> refused = refused_merge_t<adapter>{plan.refused_merges.at(0)};
  CHECK(refused.kind == refusal_kind::different_keys);
  CHECK(describe(ir, refused).starts_with("'call'"));
  CHECK(blocking_path(ir, plan, refused.first, refused.second).empty());
  CHECK(to_text(ir, plan) != to_dot(ir, plan));
  CHECK(recheck(ir, plan).empty());

  const partition_report<adapter> report = apply(ir, plan);
  const partition_report<adapter>::extracted_group made = report.groups.at(1);
  CHECK(made.group == 1);
  CHECK(nodes[made.call].immediate == made.body);
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: outlining and wrapping one group") {
  const partition_report<adapter> report = outline_group(ir, {choice, scope});
  CHECK(report.refusals.at(0).kind == refusal_kind::path_between);
  CHECK(report.path == ids{choice, loop, scope});
  CHECK(outline_group(ir, {square, choice}, {.name = "part"}).groups.size() == 1);
  CHECK(wrap_group(ir, {call, last_call}, "scope").groups.size() == 1);
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: pruning and deduplicating") {
  const deduplicate_report<adapter> merged = deduplicate(ir);
  const deduplicate_report<adapter>::survivor kept = merged.survivors.at(0);
  CHECK(kept.function == first);
  CHECK(kept.twins + merged.refusals.size() == 1);
  const prune_report<adapter> report = prune(ir);
  const prune_counts expected{.ops = 1,
                              .op_results = 0,
                              .block_arguments = 0,
                              .parameters = 1,
                              .function_results = 0,
                              .bypassed_uses = 0};
  CHECK(report.erased == expected);
  CHECK(prune(ir, main).refusals.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: editing lists and loops") {
  const edit_report<adapter> carried = add_carried(ir, loop, x);
  CHECK(carried.op == loop);
  CHECK(is_faithful());
  CHECK(erase_carried(ir, loop, carried.added.at(1)).refusals.empty());
  CHECK(add_result(ir, square, x).added.size() == 1);
  CHECK(erase_result(ir, square, 1).refusals.empty());
  CHECK(add_argument(ir, inside, x).added.size() == 1);
  CHECK(erase_argument(ir, inside, 0).refusals.empty());
  CHECK(erase_operands_by_mask(ir, check, {true}).refusals.empty());
  CHECK(erase_operands(ir, check, std::array<std::size_t, 1>{0}).refusals.at(0).index == 0);
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: editing signatures") {
  const std::array<std::size_t, 2> swapped{1, 0};
  const int parameter = bodies[first].arguments[0];
  CHECK(permute_parameters(ir, first, swapped).function == first);
  CHECK(erase_parameters(ir, first, std::span{swapped}.last(1)).refusals.empty());
  CHECK(add_parameter(ir, first, x, [&](int) { return p; }).added.size() == 1);
  CHECK(add_function_result(ir, first, x, [&](int) { return parameter; }).added.size() == 1);
  CHECK(permute_function_results(ir, first, swapped).refusals.empty());
  CHECK(is_faithful());
  CHECK(erase_function_results(ir, first, std::span{swapped}.last(1)).refusals.empty());
  CHECK(is_faithful());
}

TEST_CASE_FIXTURE(fixture, "0.1: editing attributes") {
  nodes[square].attributes = {{"_kept", "1"}, {"other", "2"}};
  const attribute_report<adapter> report = forward_attributes(ir, square, dead);
  CHECK(report.changed.size() == 2);
  CHECK(forward_attributes(ir, square, dead, on_conflict::refuse).refusals.size() == 1);
  CHECK(forward_attributes(ir, square, dead, on_conflict::keep_target).conflicts.size() == 2);
  CHECK(forward_attributes(ir, square, dead, on_conflict::overwrite).changed.size() == 2);
  CHECK(strip_attributes(ir, square).changed.at(0) == "other");
  CHECK(strip_attributes(ir, square, [](std::string_view) { return false; }).changed.at(0) == "_kept");
}

}  // namespace
}  // namespace api_0_1::transform_tests
