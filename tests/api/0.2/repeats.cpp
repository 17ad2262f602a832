// Finding repeated subgraphs, reading the plan, and outlining them.
#include <string>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/outline_repeats.hpp>

namespace api_0_2::repeats_tests {
namespace {

namespace reference = regraft::reference;

constexpr const char* text = R"(
  "func.func"() <{function_type = (i32, i32) -> (i32, i32), sym_name = "f"}> ({
  ^bb0(%x: i32, %y: i32):
    %c = "arith.constant"() <{value = 3 : i32}> : () -> i32
    %a = "arith.muli"(%x, %c) : (i32, i32) -> i32
    %b = "arith.subi"(%a, %x) : (i32, i32) -> i32
    %d = "arith.muli"(%y, %c) : (i32, i32) -> i32
    %e = "arith.subi"(%d, %y) : (i32, i32) -> i32
    "func.return"(%b, %e) : (i32, i32) -> ()
  }) : () -> ())";

TEST_CASE("0.2: a plan of repeats can be read, and then applied") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  const regraft::repeat_options_t<reference::adapter> options{
      .min_ops = 2,
      .benefit =
          regraft::saved_ops{.function_cost = 0, .call_cost = 0, .input_cost = 0.25, .output_cost = 0.25},
      .pick = [](reference::op* /*op*/) { return true; },
      .name = "step"};
  const regraft::repeat_plan_t<reference::adapter> plan =
      regraft::plan_repeats(ir, regraft::whole_program, options);
  CHECK(plan.is_complete);
  CHECK(plan.scopes.size() == 1);
  const regraft::repeat_family<reference::op*>& family = plan.families.at(0);
  CHECK(family.copies.size() == 2);
  CHECK(family.benefit == 1);
  const regraft::repeat_summary& summary = family.summary;
  CHECK(summary.ops == 2);
  CHECK(summary.inputs + summary.outputs == 2);
  CHECK(summary.constants + summary.freed_constants == 2);

  const regraft::outline_repeats_report<reference::adapter> report = regraft::outline_repeats(ir, plan);
  const regraft::outline_repeats_report<reference::adapter>::shared_function& made = report.functions.at(0);
  CHECK(made.copies == 2);
  CHECK(ir.attribute_text(*ir.parent_op(made.body), "sym_name") == "step");
}

TEST_CASE("0.2: a repeat that is passed over says why") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  const regraft::repeat_options<reference::op*> options{.min_ops = 2};
  const regraft::repeat_plan<reference::op*, reference::region*> plan =
      regraft::plan_repeats(ir, {}, options);
  const regraft::passed_over_repeat<reference::op*>& left = plan.passed_over.at(0);
  CHECK(left.cause.kind == regraft::refusal_kind::saves_nothing);
  CHECK(regraft::describe(ir, left).starts_with("2 copies of 2 ops, from 'arith.muli'"));
  CHECK(regraft::outline_repeats(ir, regraft::whole_program, options).passed_over.size() == 1);
  CHECK(regraft::reason(regraft::refusal_kind::overlaps_better) !=
        regraft::reason(regraft::refusal_kind::copies_differ));
}

TEST_CASE("0.2: two ops can be compared but for the values that they use") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  const auto copies = regraft::plan_repeats(ir, {}, {.min_ops = 2, .benefit = regraft::saved_ops{0, 0}})
                          .families.at(0)
                          .copies;
  regraft::structure_reader<reference::adapter> reader{ir};
  regraft::code_structure<reference::adapter> first;
  regraft::code_structure<reference::adapter> second;
  reader.read_op(copies[0][0], first);
  reader.read_op(copies[1][0], second);
  CHECK(first.hash_but_for_captures() == second.hash_but_for_captures());
  CHECK(first.matches_but_for_captures(ir, second));
  CHECK_FALSE(first.matches(ir, second));
}

}  // namespace
}  // namespace api_0_2::repeats_tests
