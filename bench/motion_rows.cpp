// The rows for sinking, hoisting and sorting.

#include <mlir/Analysis/TopologicalSortUtils.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

#include "shapes.hpp"

namespace regraft::bench {
namespace {

void sink_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  sink(ir, &module.getBodyRegion());
}

void hoist_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  hoist(ir, &module.getBodyRegion());
}

void sort_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  schedule(ir, &module.getBodyRegion());
}

void sort_peer(mlir::ModuleOp module) { mlir::sortTopologically(module.getBody()); }

}  // namespace

void add_motion_rows(row_list& rows) {
  const comparison sinking{rows, "sink", sink_ours, "control-flow-sink", stock_pass("control-flow-sink")};
  sinking.add_typical(1.2, small_regions(holder::conditional, 100'000));
  sinking.add("depth 1,000", 30, deep_nest(holder::conditional, 40'000, 1000));
  sinking.add("depth 1,000, every op captures", 30, nest_of_captures(holder::conditional, 40'000, 1000));

  const comparison hoisting{rows, "hoist", hoist_ours, "loop-invariant-code-motion",
                            stock_pass("loop-invariant-code-motion")};
  hoisting.add_typical(1.5, small_regions(holder::loop, 100'000));
  hoisting.add("depth 1,000", 50, deep_nest(holder::loop, 40'000, 1000));
  hoisting.plot("ops, in small regions", {1000, 10'000, 100'000, 1'000'000},
                [](int ops) { return small_regions(holder::loop, ops); });
  hoisting.plot("depth of 40,000 ops", {1, 3, 10, 30, 100, 300, 1000},
                [](int depth) { return deep_nest(holder::loop, 40'000, depth); });

  const comparison sorting{rows, "topological order", sort_ours, "sortTopologically", sort_peer};
  sorting.add("sorted", 1.2, flat_chain(100'000, false), false);
  sorting.add("reversed", 300, flat_chain(10'000, true));
  sorting.plot("ops, reversed", {300, 1000, 3000, 10'000}, [](int ops) { return flat_chain(ops, true); });
}

}  // namespace regraft::bench
