// What the MLIR adapter offers beside the members that the concepts name.
#include <doctest/doctest.h>
#include <mlir/IR/BuiltinOps.h>

#include <regraft/adapters/mlir/adapter.hpp>

namespace api_0_2::mlir_tests {
namespace {

TEST_CASE("0.2: a tool can ask whether an op may wrap a group, before it plans") {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  context.allowUnregisteredDialects();
  const mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  regraft::mlir_adapter ir{*module};
  CHECK(ir.is_wrapper("my.launch"));
  CHECK_FALSE(ir.is_wrapper("builtin.module"));
}

}  // namespace
}  // namespace api_0_2::mlir_tests
