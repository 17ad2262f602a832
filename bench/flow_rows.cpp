// The rows for liveness, pruning, deduplicating and CSE.

#include <memory>
#include <string>

#include <mlir/Analysis/DataFlow/LivenessAnalysis.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/analysis/liveness.hpp>
#include <regraft/transform/cse.hpp>
#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/prune.hpp>

#include "shapes.hpp"

namespace regraft::bench {
namespace {

/// Stands for the set of results that are live.
template <std::predicate<mlir::Value> IsLive>
std::string digest_of(mlir::ModuleOp module, IsLive is_live) {
  std::size_t count = 0;
  llvm::hash_code hash{0};
  module.walk([&](mlir::Operation* op) {
    for (const mlir::Value result : op->getResults()) {
      count += is_live(result) ? 1 : 0;
      hash = llvm::hash_combine(hash, is_live(result));
    }
  });
  return std::to_string(count) + " live, " + std::to_string(hash);
}

digest_maker liveness_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  return [module, live = live_values(ir)] {
    return digest_of(module, [&](mlir::Value v) { return live.at(v); });
  };
}

digest_maker liveness_peer(mlir::ModuleOp module) {
  return [module, analysis = std::make_shared<mlir::dataflow::RunLivenessAnalysis>(module)] {
    return digest_of(module, [&](mlir::Value v) {
      const auto* const liveness = analysis->getLiveness(v);
      return liveness != nullptr && liveness->isLive;
    });
  };
}

void prune_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  prune(ir);
}

void deduplicate_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  deduplicate(ir);
}

void cse_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  cse(ir);
}

}  // namespace

void add_flow_rows(row_list& rows) {
  const shape typical = with_dead_values(100'000);
  rows.push_back({"liveness", "typical", "LivenessAnalysis", 15, analysing(typical, liveness_ours),
                  analysing(typical, liveness_peer)});
  repeat_in_fragmented_heap(rows);

  const comparison pruning{rows, "prune", prune_ours, "remove-dead-values", stock_pass("remove-dead-values")};
  pruning.add_typical(15, typical, 0);
  pruning.add("many called functions", 300, called_functions(10'000, 10'000, true));

  const comparison merging{rows, "deduplicate", deduplicate_ours, "duplicate-function-elimination",
                           stock_pass("duplicate-function-elimination")};
  merging.add("many small functions", 2, called_functions(100'000, 1000, false));

  const comparison sharing{rows, "cse", cse_ours, "cse", stock_pass("cse")};
  sharing.add("typical", 2, with_duplicates(100'000));
}

}  // namespace regraft::bench
