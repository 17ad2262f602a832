// A program that links regraft::mlir and nothing else. It outlines one op.
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/transform/outline.hpp>

int main() {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  context.loadDialect<mlir::func::FuncDialect>();
  context.allowUnregisteredDialects();
  mlir::OpBuilder builder{&context};
  const mlir::Location nowhere = builder.getUnknownLoc();
  const mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(nowhere);
  auto function = mlir::func::FuncOp::create(nowhere, "main", builder.getFunctionType({}, {}));
  module.get().push_back(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  mlir::Operation* const work = builder.create(mlir::OperationState{nowhere, "my.work"});
  builder.create(mlir::OperationState{nowhere, "func.return"});

  regraft::mlir_adapter ir{*module};
  regraft::outline_op(ir, work);
  return module.get().getBody()->getOperations().size() == 2 ? 0 : 1;
}
