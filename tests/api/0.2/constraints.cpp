// Rules for constraints by op name, the tables that ship, and the partition that they drive.
#include <concepts>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/partition.hpp>
#include <regraft/analysis/propagate_constraints.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/rules/mlir.hpp>
#include <regraft/rules/onnx.hpp>
#include <regraft/rules/stablehlo.hpp>
#include <regraft/rules/tosa.hpp>

namespace api_0_2::constraints_tests {
namespace {

using namespace regraft;

constexpr const char* text = R"(
  !t = tensor<?xf32>
  "func.func"() <{sym_name = "f", function_type = (!t, !t, !t) -> !t}> ({
  ^bb0(%x: !t, %size: !t, %unused: !t):
    %b = "my.other"(%size) : (!t) -> !t
    %a = "my.softmax"(%x, %unused) : (!t, !t) -> !t
    %y = "my.reshape"(%a, %b) : (!t, !t) -> !t
    "func.return"(%y) : (!t) -> ()
  }) : () -> ())";

TEST_CASE("0.2: a table of rules gives constraints, reasons and groups") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  auto* const body = program.root->regions[0]->blocks[0]->first->regions[0]->blocks[0];
  auto* const input = body->arguments[1];

  constraint_table rules;
  add_stablehlo_rules(rules);
  rules.add("my.", "softmax layer_norm", common_rules::like_first);
  rules.add("my.", "reshape", {.rank = "-s", .shape = "sv", .folds = true});

  constraint_map_t<reference::adapter> known;
  constrain_entry_points(ir, constraint::shape, known);
  const auto report = propagate_constraints(ir, rules, known, {.keep_causes = true});
  const constraint level = known.at(input);
  const auto chain = report.why(input);

  CHECK(level == constraint::value);
  CHECK(chain.size() == 3);
  CHECK(known.at(body->arguments[0]) == constraint::shape);
  CHECK(known.at(body->arguments[2]) == constraint::none);
  REQUIRE(report.assumptions.size() == 1);
  const constraint_report<reference::adapter>::assumption made = report.assumptions[0];
  CHECK(made.gap == rule_gap::no_rule);
  CHECK(describe(made.gap, made.op->name).find("'my.other'") != std::string::npos);
  CHECK(describe(rule_gap::not_from_operands, "my.other") != describe(made.gap, "my.other"));

  static_assert(
      std::same_as<constraint_options_t<reference::adapter>, constraint_options<reference::value*>>);
  const constraint_options_t<reference::adapter> strict{
      .assume_values = false, .resolve = true, .is_scalar = {}, .trust_types = false};
  CHECK(propagate_constraints(ir, rules, known, strict).error);

  const auto plan = plan_partition(ir, whole_program, static_shape_policy(ir, rules));
  REQUIRE(plan.groups.size() == 1);
  CHECK(plan.groups[0].constraints == std::vector{constraint::shape, constraint::shape, constraint::value});
}

TEST_CASE("0.2: the rules that ship") {
  constraint_table rules;
  CHECK(rules.find("Relu") == nullptr);
  for (const auto add : {add_onnx_rules, add_stablehlo_rules, add_tosa_rules, add_mlir_rules,
                         add_mlir_control_flow_rules, add_tensorflow_rules})
    add(rules);
  const auto form_of = [&](const char* name) { return rules.find(name)->form; };
  CHECK(form_of("Conv") == rule_form::plain);
  CHECK(form_of("tf.Add") == rule_form::broadcast);
  CHECK(form_of("stablehlo.optimization_barrier") == rule_form::pairwise);
  CHECK(form_of("linalg.matmul") == rule_form::destination);
  CHECK(form_of("tosa.cond_if") == rule_form::choice);
  CHECK(form_of("scf.for") == rule_form::loop);
  CHECK(form_of("Loop") == rule_form::stacking_loop);
  CHECK(form_of("Scan") == rule_form::slicing_loop);
  CHECK(form_of("arith.select") == rule_form::selection);
  CHECK(rules.find("NonZero")->data_dependent);
  CHECK(rules.find("Dropout")->may_read_state);
  CHECK(rules.find("stablehlo.rng")->value.empty());
  CHECK(rules.find("stablehlo.custom_call") == nullptr);

  const auto is_like = [&](const char* name, const constraint_rule& kind) {
    return rules.find(name)->shape == kind.shape && rules.find(name)->folds == kind.folds;
  };
  CHECK(is_like("tosa.add", common_rules::elementwise));
  CHECK(is_like("Transpose", common_rules::rearranging));
  CHECK(is_like("stablehlo.dot_general", common_rules::from_shapes));
  CHECK(is_like("Slice", common_rules::resizing));
  CHECK(is_like("tosa.const", common_rules::fixed_shape));
  CHECK(is_like("Shape", common_rules::shape_query));
  CHECK(is_like("tensor.dim", common_rules::size_query));
}

}  // namespace
}  // namespace api_0_2::constraints_tests
