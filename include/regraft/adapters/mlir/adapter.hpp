// The adapter for MLIR. Its members are in a chain of base classes in detail/, which starts at structure.hpp
// and ends at inlining.hpp.
#pragma once

#include <utility>

#include <mlir/IR/Operation.h>
#include <mlir/IR/PatternMatch.h>

#include <regraft/adapters/mlir/detail/inlining.hpp>
#include <regraft/adapters/mlir/op_facts.hpp>

namespace regraft {

/// Models every concept. Its handles are `Operation*`, `Value`, `Block*` and `Region*`.
///
///     regraft::mlir_adapter ir{module};
///     regraft::sink_constants(ir, &module.getBodyRegion());
///
/// The adapter sees the regions of `scope` as the whole program. No symbol outside `scope` is read or
/// created, so adapters on different functions may run in parallel, and outlining needs a scope that includes
/// the symbol table.
///
/// Construction does not walk the IR. The adapter caches what it learns on demand, and keeps that up to date
/// through its own edits. After editing the IR by other means, call `refresh`.
class mlir_adapter : public detail::mlir_inlining {
 public:
  explicit mlir_adapter(mlir::Operation* scope, mlir_op_hook hook = {})
      : mlir_inlining(scope, nullptr, std::move(hook)) {}

  /// Makes every edit through `rewriter`, so that the adapter can be used inside a rewrite pattern.
  mlir_adapter(mlir::Operation* scope, mlir::RewriterBase& rewriter, mlir_op_hook hook = {})
      : mlir_inlining(scope, &rewriter, std::move(hook)) {}

  /// Drops everything that was cached about the IR. The `mlir_op_facts` of each op name are kept.
  void refresh() {
    ancestry_.clear();
    symbols_.clear();
    notes_.clear();
    gives_memref_.clear();
    inlined_callees_.reset();
    has_unseen_aliases_.reset();
    tensor_users_.reset();
    has_write_in_unseen_loop_.reset();
    has_destinations_.reset();
    new_body_ = nullptr;
    plain_type_ = nullptr;
    may_bridge_tensors_ = has_dialect_of_bridges();
    may_have_affine_ops_ = has_dialect("affine");
    may_have_sealed_regions_ = has_dialect("tosa");
    read_target();
  }
};

}  // namespace regraft
