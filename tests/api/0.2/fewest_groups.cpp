// The fewest groups, and the lower bound that comes with them.
#include <doctest/doctest.h>

#include <regraft/analysis/partition.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::fewest_groups_tests {
namespace {

TEST_CASE("0.2: a plan with the fewest groups has a lower bound, and no group of constants") {
  auto program = *regraft::reference::parse(R"(
    "func.func"() <{sym_name = "f", function_type = (i32, i32) -> ()}> ({
    ^bb0(%x: i32, %y: i32):
      %c = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
      %b = "arith.addi"(%y, %y) : (i32, i32) -> i32
      "func.return"() : () -> ()
    }) : () -> ())")
                      .program;
  regraft::reference::adapter ir{program};
  const regraft::boundary_options_t<regraft::reference::adapter> values{
      .size_of = [](auto /*value*/) { return 4U; }};
  const auto plan = regraft::plan_partition(
      ir, program.root->regions[0], [](auto* op) { return op->regions.empty(); }, {.merge_unrelated = true},
      values);
  CHECK(plan.groups.size() == 1);
  CHECK(plan.lower_bound == 1);
  CHECK(plan.refusals.at(0).kind == regraft::refusal_kind::only_constants);
}

}  // namespace
}  // namespace api_0_2::fewest_groups_tests
