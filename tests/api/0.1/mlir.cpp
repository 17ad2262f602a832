// The MLIR adapter: its constructors, its hook and its facts.
#include <doctest/doctest.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Parser/Parser.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/regraft.hpp>

namespace api_0_1::mlir_tests {
namespace {

using regraft::mlir_adapter;

static_assert(regraft::navigable_ir<mlir_adapter> && regraft::outlinable_ir<mlir_adapter> &&
              regraft::wrappable_ir<mlir_adapter> && regraft::isolatable_ir<mlir_adapter> &&
              regraft::flow_ir<mlir_adapter> && regraft::signature_ir<mlir_adapter> &&
              regraft::mergeable_ir<mlir_adapter> && regraft::attribute_ir<mlir_adapter>);

void describe(mlir::OperationName name, regraft::mlir_op_facts& facts) {
  if (name.getStringRef() == "func.func") {
    facts.outlines_to = regraft::mlir_function_ops{.function = "func.func",
                                                   .return_op = "func.return",
                                                   .call = "my.launch",
                                                   .callee_attribute = "kernel"};
  }
  if (name.getStringRef() != "my.scale") return;
  facts.effects = regraft::op_effects{};
  facts.regions = {};
  facts.callee_attribute = facts.yield_op = "";
  facts.is_terminator = facts.is_yield = facts.is_constant = facts.yields_results = facts.forwards_operands =
      false;
  facts.needs_parent = facts.needs_ancestor = facts.needs_constants = facts.forbids_calls = false;
}

TEST_CASE("0.1: the MLIR adapter") {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  context.loadDialect<mlir::func::FuncDialect>();
  context.allowUnregisteredDialects();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(
      R"(func.func @f(%x: i32) -> i32 {
           %y = "my.scale"(%x) : (i32) -> i32
           return %y : i32
         })",
      &context);
  mlir::Operation* const scale = &module->getBody()->front().getRegion(0).front().front();
  mlir_adapter plain{*module};
  CHECK(plain.effects(scale) == regraft::unknown_effects);

  mlir::IRRewriter rewriter{&context};
  mlir_adapter ir{*module, rewriter, regraft::mlir_op_hook{describe}};
  CHECK(ir.op_name(regraft::outline_op(ir, scale).functions.at(0).call) == "my.launch");
  CHECK(mlir::succeeded(mlir::verify(*module)));
  plain.refresh();
  CHECK(mlir_adapter{*module, describe}.effects(scale) == regraft::op_effects{});
}

}  // namespace
}  // namespace api_0_1::mlir_tests
