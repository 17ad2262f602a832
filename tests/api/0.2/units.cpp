// Units, copies, barred values and free inputs in a partition.
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/make_contiguous.hpp>
#include <regraft/transform/partition.hpp>

namespace api_0_2::units_tests {
namespace {

namespace reference = regraft::reference;
using op = reference::op*;
using value = reference::value*;

// The shifts stand for DequantizeLinear and QuantizeLinear.
constexpr const char* text = R"(
  "func.func"() <{function_type = (i32, i32) -> i32, sym_name = "f"}> ({
  ^bb0(%x: i32, %weight: i32):
    %wide = "arith.shli"(%x, %x) : (i32, i32) -> i32
    %product = "arith.muli"(%wide, %weight) : (i32, i32) -> i32
    %narrow = "arith.shrsi"(%product, %x) : (i32, i32) -> i32
    "func.return"(%narrow) : (i32) -> ()
  }) : () -> ())";

struct quantised {
  reference::module program = *reference::parse(text).program;
  reference::adapter ir{program};
  reference::region* body = program.root->regions[0]->blocks[0]->first->regions[0];
  std::vector<op> ops = regraft::to_vector<op>(ir.ops(body->blocks[0]));

  static bool is_supported(op /*o*/) { return true; }
  static bool is_dequantize(op o) { return o->name == "arith.shli"; }
  static bool is_quantize(op o) { return o->name == "arith.shrsi"; }
  [[nodiscard]] bool is_weight(value v) const { return v == body->blocks[0]->arguments[1]; }
  [[nodiscard]] bool is_float(value v) const { return v->producer == ops[0] || v->producer == ops[1]; }
};

TEST_CASE_FIXTURE(quantised, "0.2: a partition takes units, copies, bars and free inputs") {
  regraft::partition_options_t<reference::adapter> options{.max_inputs = 1};
  options.copy = is_dequantize;
  options.tied_ops = [&](op o, std::vector<op>& tied) {
    if (is_quantize(o)) tied.push_back(*ir.defining_op(ir.operands(o)[0]));
  };
  regraft::boundary_options_t<reference::adapter> values;
  values.is_barred = [&](value v) { return is_float(v); };
  values.is_free_input = [&](value v) { return is_weight(v); };
  auto plan = regraft::plan_partition(ir, body, is_supported, options, values);

  REQUIRE(plan.groups.size() == 1);
  CHECK(plan.groups[0].ops == std::vector{ops[1], ops[2]});
  CHECK(plan.groups[0].copies == std::vector{ops[0]});
  CHECK(regraft::make_contiguous(ir, plan).groups.at(0).size() == 3);
}

TEST_CASE_FIXTURE(quantised, "0.2: a refusal says that a unit or a bar is the cause") {
  const auto is_product = [&](op o) { return o == ops[1]; };
  const regraft::partition_options<op> tied{.tied_ops = [&](op o, std::vector<op>& out) {
    if (is_product(o)) out.push_back(ops[2]);
  }};
  CHECK(regraft::plan_partition(ir, body, is_product, tied).refusals.at(1).kind ==
        regraft::refusal_kind::unit_incomplete);
  const regraft::boundary_options<value> barred{.is_barred = [&](value v) { return is_float(v); }};
  CHECK(regraft::plan_partition(ir, body, is_product, {}, barred).refusals.at(1).kind ==
        regraft::refusal_kind::barred_value);
}

}  // namespace
}  // namespace api_0_2::units_tests
