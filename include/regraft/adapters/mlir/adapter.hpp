// The adapter for MLIR. It is built in layers, a header to each in detail/, from structure.hpp to
// inlining.hpp.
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
/// The roots are the regions of `scope`. No symbol outside `scope` is read or made, so adapters on different
/// functions may work at once, and outlining needs a scope that includes the symbol table.
///
/// Making one costs nothing that depends on the IR. It notes what it learns about the places where it is
/// asked, and keeps that current through its own edits; after edits by other means, call `refresh`.
class mlir_adapter : public detail::mlir_inlining {
 public:
  explicit mlir_adapter(mlir::Operation* scope, mlir_op_hook hook = {})
      : mlir_inlining(scope, nullptr, std::move(hook)) {}

  /// Makes every edit through `rewriter`, so that it can serve inside a pattern.
  mlir_adapter(mlir::Operation* scope, mlir::RewriterBase& rewriter, mlir_op_hook hook = {})
      : mlir_inlining(scope, &rewriter, std::move(hook)) {}

  /// Drops all that was noted about the IR. The facts about kinds of op stay.
  void refresh() {
    ancestry_.clear();
    symbols_.clear();
    notes_.clear();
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
