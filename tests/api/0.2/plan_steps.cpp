// The steps of a plan, and putting a block into their order.
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/plan_steps.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/make_contiguous.hpp>

namespace api_0_2::plan_steps_tests {
namespace {

namespace reference = regraft::reference;
using op = reference::op*;

constexpr const char* text = R"(
  %a = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %b = "arith.addi"(%a, %a) : (i32, i32) -> i32
  %c = "arith.muli"(%a, %a) : (i32, i32) -> i32)";

TEST_CASE("0.2: a plan gives steps and edges, and its groups can be made contiguous") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  reference::region* const top = program.root->regions[0];
  const auto ops = regraft::to_vector<op>(ir.ops(top->blocks[0]));
  regraft::partition_plan_t<reference::adapter> plan{.scopes = {top}, .target = {.in_place = true}};
  plan.groups = {{.ops = {ops[0], ops[2]}}};

  const regraft::steps_report<reference::adapter> found = regraft::plan_steps(ir, plan);
  CHECK(found.refusals.empty());
  CHECK(found.path.empty());
  const regraft::block_steps<op, reference::block*>& only = found.blocks.at(0);
  CHECK(only.block == top->blocks[0]);
  CHECK(only.steps ==
        std::vector<regraft::plan_step<op>>{{.group = 0, .ops = {ops[0], ops[2]}}, {.ops = {ops[1]}}});
  CHECK(only.edges == std::vector<regraft::step_edge<op>>{{.from = 0, .to = 1, .values = {{ops[0], 0}}}});

  const regraft::contiguity_report<reference::adapter> report = regraft::make_contiguous(ir, plan);
  CHECK(report.refusals.empty());
  CHECK(report.path.empty());
  CHECK(report.reordered == std::vector{only.block});
  CHECK(regraft::to_vector<op>(ir.ops(only.block)) == std::vector{ops[0], ops[2], ops[1]});
}

}  // namespace
}  // namespace api_0_2::plan_steps_tests
