// Lifetimes, arenas and rematerialisation.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/plan_buffers.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/rematerialize.hpp>
#include <regraft/transform/schedule.hpp>

namespace api_0_2::memory_tests {
namespace {

namespace reference = regraft::reference;
namespace supplies = regraft::supplies;
using ir_type = reference::adapter;
using regraft::storage_use;

static_assert(supplies::storage_use_of<ir_type> && supplies::buffer_info<ir_type> &&
              supplies::is_sequential_loop<ir_type> && supplies::can_recompute<ir_type> &&
              supplies::set_integer_attribute<ir_type>);
static_assert(storage_use::unknown != storage_use::access && storage_use::reusable != storage_use::release);
static_assert(regraft::buffer_policy<regraft::no_buffer_requirements, ir_type>);
static_assert(regraft::refusal_kind::over_budget != regraft::refusal_kind::several_alive);
static_assert(!regraft::reason(regraft::refusal_kind::leaves_block).empty());

struct two_tensors {
  reference::module program = *reference::parse(R"(
    "func.func"() <{function_type = (tensor<8xf32>) -> (), sym_name = "main"}> ({
    ^entry(%x: tensor<8xf32>):
      %a = "arith.addf"(%x, %x) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      "some.show"(%a) : (tensor<8xf32>) -> ()
      %b = "arith.mulf"(%x, %x) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
      "some.show"(%b) : (tensor<8xf32>) -> ()
      "some.show"(%a) : (tensor<8xf32>) -> ()
      "func.return"() : () -> ()
    }) : () -> ())")
                                   .program;
  ir_type ir{program};
  reference::region* body = ir.roots()[0]->blocks.front()->first->regions.front();
};

TEST_CASE("api: a list of intervals gets offsets") {
  const std::vector<regraft::buffer_interval> buffers{{.begin = 0, .end = 2, .size = 100},
                                                      {.begin = 1, .end = 3, .size = 60},
                                                      {.begin = 2, .end = 4, .size = 100}};
  const regraft::arena_plan plan = regraft::plan_buffers(buffers, {.alignment = 16});
  CHECK(plan.offsets == std::vector<std::uint64_t>{0, 112, 0});
  CHECK(plan.arenas == std::vector{regraft::arena{
                           .space = 0, .size = 176, .lower_bound = 176, .fits = true, .alignment = 16}});
  CHECK(plan.effort_spent > 0);

  const regraft::progress_observer observer = [](const regraft::search_progress& now) {
    CHECK((now.steps <= now.effort && now.bytes > 0));
  };
  const regraft::arena_options tight{.capacities = {{0, 100}}, .effort = 1000, .progress = observer};
  CHECK(!regraft::plan_buffers(buffers, tight).arenas.front().fits);

  const std::vector<regraft::buffer_interval> fixed{{.begin = 0, .end = 1, .size = 8, .offset = 32}};
  CHECK(regraft::plan_buffers(fixed).offsets.front() == 32);

  using enum regraft::arena_fault;
  CHECK(regraft::plan_buffers(buffers, {.alignment = 3}).error ==
        regraft::arena_error{.fault = bad_alignment, .buffer = {}});
  for (const auto fault : {ends_before_it_begins, misaligned, overlap, too_large})
    CHECK(!regraft::reason(fault).empty());
}

TEST_CASE("api: a function's buffers get lifetimes and offsets") {
  two_tensors given;
  ir_type& ir = given.ir;
  reference::region* const body = given.body;
  const auto size_of = [&](reference::value* v) { return ir.size_in_bytes(v, {}).value_or(0); };
  const regraft::storage_lifetimes<ir_type> all = regraft::lifetimes(ir, body, size_of);
  CHECK(all.live_bytes == std::vector<std::size_t>{32, 32, 64, 64, 32, 0});
  const regraft::buffer_lifetime<reference::value*> first{.owner = all.steps[0]->results[0],
                                                          .size = 32,
                                                          .first = 0,
                                                          .last = 4,
                                                          .inherits = {},
                                                          .escapes = false,
                                                          .several_alive = false};
  CHECK(all.buffers.front() == first);

  const regraft::buffer_plan_options options{.arena = {},
                                             .lifetimes = regraft::lifetime_options{.count_arguments = true}};
  const regraft::buffer_plan<ir_type> plan =
      regraft::plan_buffers(ir, body, size_of, options,
                            [](reference::value*) { return regraft::buffer_requirements{.alignment = 64}; });
  CHECK(plan.lifetimes.peak == 96);
  CHECK(plan.arenas.front().size == 160);

  const regraft::memory_goal goal{.min_gain = 8, .arena = regraft::arena_options{}, .count_arguments = false};
  CHECK(regraft::schedule(ir, body, regraft::low_memory_order{.size_of = size_of, .goal = goal})
            .reordered.empty());
  CHECK(regraft::buffer_facts{.alignment = 1, .memory_space = "", .is_placeable = true} ==
        regraft::buffer_facts{});
}

TEST_CASE("api: a function is made to fit a budget") {
  two_tensors given;
  ir_type& ir = given.ir;
  const auto size_of = [&](reference::value* v) { return ir.size_in_bytes(v, {}).value_or(0); };
  const auto cost_of = [](reference::op*) { return 5; };
  static_assert(regraft::op_measure<decltype(cost_of), ir_type>);
  CHECK(!regraft::why_not_recompute(ir, given.body->blocks.front()->first, {}));
  const regraft::rematerialize_options options{.budget = 32, .accept_best = false, .effort = 50'000};
  const auto report = regraft::rematerialize(ir, regraft::whole_program, size_of, cost_of, options);
  if (report.fits) regraft::mark_copies(ir, report);

  const regraft::rematerialize_report<ir_type>::function_result& result = report.functions.front();
  CHECK((result.body == given.body && result.peak_before == 64 && result.peak == 32));
  CHECK((result.extra_cost == 5 && result.at_peak.empty()));
  REQUIRE(report.copies.size() == 1);
  const regraft::rematerialize_report<ir_type>::copied_op made = report.copies.front();
  CHECK(!ir.attribute_value(made.original, regraft::copy_attribute_name));
  CHECK(ir.attribute_value(made.copy, regraft::copy_attribute_name));
}

}  // namespace
}  // namespace api_0_2::memory_tests
