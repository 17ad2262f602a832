// The rows for outlining, sinking constants and isolating.

#include <string>
#include <vector>

#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/SCF/Utils/Utils.h>
#include <mlir/Transforms/RegionUtils.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/transform/isolate.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "shapes.hpp"

namespace regraft::bench {
namespace {

bool is_scope(mlir::Operation* op) { return llvm::isa<mlir::scf::ExecuteRegionOp>(op); }

/// MLIR's outliner keeps the region's op, so regraft is asked to as well.
void outline_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  outline_regions_if(ir, &module.getBodyRegion(), is_scope, {.keep_op = true});
}

void outline_peer(mlir::ModuleOp module) {
  std::vector<mlir::scf::ExecuteRegionOp> scopes;
  module.walk([&](mlir::scf::ExecuteRegionOp scope) { scopes.push_back(scope); });
  mlir::IRRewriter rewriter{module.getContext()};
  std::string name = "outlined";
  for (int count = 0; mlir::scf::ExecuteRegionOp scope : scopes) {
    mlir::func::CallOp call;
    if (mlir::failed(
            mlir::outlineSingleBlockRegion(rewriter, scope.getLoc(), scope.getRegion(), name, &call)))
      return;
    name = "outlined_" + std::to_string(count++);
  }
}

void sink_constants_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  sink_constants(ir, &module.getBodyRegion());
}

/// MLIR has no such pass. This is the way that its utilities suggest, and the one that TensorFlow takes.
void sink_constants_peer(mlir::ModuleOp module) {
  module.walk([](mlir::Region* region) {
    if (region->empty() || region->getParentOp()->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) return;
    auto builder = mlir::OpBuilder::atBlockBegin(&region->front());
    llvm::SmallDenseMap<mlir::Operation*, mlir::Operation*> copies;
    mlir::visitUsedValuesDefinedAbove(*region, *region, [&](mlir::OpOperand* use) {
      mlir::Operation* const constant = use->get().getDefiningOp();
      if (constant == nullptr || !constant->hasTrait<mlir::OpTrait::ConstantLike>()) return;
      mlir::Operation*& copy = copies[constant];
      if (copy == nullptr) copy = builder.clone(*constant);
      use->set(copy->getResult(0));
      if (constant->use_empty()) constant->erase();
    });
  });
}

void isolate_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  const mlir::OperationName cluster{"bench.cluster", module.getContext()};
  isolate_if(
      ir, &module.getBodyRegion(), [&](mlir::Operation* op) { return op->getName() == cluster; },
      [](mlir::Operation*) { return false; });
}

void isolate_peer(mlir::ModuleOp module) {
  mlir::IRRewriter rewriter{module.getContext()};
  const mlir::OperationName cluster{"bench.cluster", module.getContext()};
  module.walk([&](mlir::Operation* op) {
    if (op->getName() == cluster)
      op->setOperands(mlir::makeRegionIsolatedFromAbove(rewriter, op->getRegion(0)));
  });
}

}  // namespace

void add_boundary_rows(row_list& rows) {
  const comparison outlining{rows, "outline", outline_ours, "outlineSingleBlockRegion", outline_peer};
  outlining.add_typical(2.5, small_regions(holder::scope, 100'000));
  outlining.add("one region, many captures", 1.2, many_captures(holder::scope, 100'000));
  outlining.add("shared constant", 20, shared_constant(holder::scope, 10'000));
  outlining.add("constant used twice a region", 0, lightly_shared_constant(holder::scope, 10'000));
  outlining.add("depth 100", 10, deep_nest(holder::scope, 40'000, 100));
  outlining.plot("ops, in small regions", {1000, 10'000, 100'000, 1'000'000},
                 [](int ops) { return small_regions(holder::scope, ops); });
  outlining.plot("ops that share a constant", {1000, 3000, 10'000, 30'000},
                 [](int ops) { return shared_constant(holder::scope, ops); });
  outlining.plot("depth of 40,000 ops", {1, 3, 10, 30, 100, 300},
                 [](int depth) { return deep_nest(holder::scope, 40'000, depth); });

  const comparison sinking{rows, "sink constants", sink_constants_ours, "visitUsedValuesDefinedAbove",
                           sink_constants_peer};
  sinking.add_typical(2.2, small_regions(holder::scope, 100'000));
  sinking.add("depth 1,000", 100, deep_nest(holder::scope, 40'000, 1000));

  const comparison isolating{rows, "isolate", isolate_ours, "makeRegionIsolatedFromAbove", isolate_peer};
  isolating.add_typical(1.2, small_regions(holder::cluster, 100'000));
  isolating.add("shared constant", 10, shared_constant(holder::cluster, 10'000));
  isolating.add("constant used twice a region", 0, lightly_shared_constant(holder::cluster, 10'000));
}

}  // namespace regraft::bench
