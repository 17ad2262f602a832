// The rows for inlining, and for outlining repeats.

#include <mlir/Dialect/Func/Extensions/InlinerExtension.h>

#include <regraft/adapters/mlir/adapter.hpp>
#include <regraft/transform/inline.hpp>
#include <regraft/transform/outline_repeats.hpp>

#include "shapes.hpp"

namespace regraft::bench {
namespace {

void inline_ours(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  inline_calls(ir);
}

/// The stock inliner knows `func.call` only through an extension.
shape with_stock_inliner(const shape& input) {
  return [input](mlir::OpBuilder& builder) {
    mlir::DialectRegistry registry;
    mlir::func::registerInlinerExtension(registry);
    builder.getContext()->appendDialectRegistry(registry);
    input(builder);
  };
}

constexpr int layer_count = 1000;

void outline_layers(mlir::ModuleOp module) {
  mlir_adapter ir{module};
  const auto report = outline_repeats(ir);
  if (report.functions.empty() || report.functions.front().copies != layer_count)
    llvm::reportFatalUsageError("the layers did not all become calls of one function");
}

}  // namespace

void add_call_rows(row_list& rows) {
  const comparison inlining{rows, "inline", inline_ours, "inline", stock_pass("inline{default-pipeline=}")};
  inlining.add("many small functions", 3, with_stock_inliner(called_functions(100'000, 1000, false)));

  const shape network = equal_layers(layer_count, 1000);
  rows.push_back({"outline repeats", "1,000 layers of 1,000 ops", "a bare walk", 1.0 / 400,
                  editing(network, outline_layers), bare_walk(network), 3});
}

}  // namespace regraft::bench
