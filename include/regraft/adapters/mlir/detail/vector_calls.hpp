// What decides the registers that a vector travels in. Each end of a call goes by the attributes of its own
// function, and inlining may change those at one end alone.
#pragma once

#include <algorithm>
#include <cstdint>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Builders.h>

#include <regraft/adapters/mlir/detail/structure.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>

namespace regraft::detail {

/// In bits, at any depth of the types. Zero if they hold no vector.
inline std::uint64_t widest_vector(mlir::TypeRange types) {
  std::uint64_t widest = 0;
  for (mlir::Type type : types) {
    if (type.isIntOrIndexOrFloat()) continue;
    type.walk([&](mlir::Type part) {
      const auto lanes = llvm::dyn_cast<mlir::VectorType>(part);
      widest = std::max<std::uint64_t>(
          widest, lanes ? lane_bits(lanes) * lanes.getNumElements() : 64 * lanes_of_llvm_vector(part));
    });
  }
  return widest;
}

/// Whether a change of the function's `min-legal-vector-width` could set it at odds with a caller or a
/// callee.
inline bool exchanges_wide_vectors(mlir::Operation* function) {
  const auto is_wide = [](mlir::TypeRange types) {
    return widest_vector(types) > llvm_rules::widest_unsplit_vector;
  };
  const auto type = function->getAttrOfType<mlir::TypeAttr>("function_type");
  return !type || is_wide(type.getValue()) || any_in_nest(function, [&](mlir::Operation* op) {
    return llvm::isa<mlir::CallOpInterface>(op) &&
           (is_wide(op->getOperandTypes()) || is_wide(op->getResultTypes()));
  });
}

/// The function's `passthrough` list with `min-legal-vector-width` raised to `bits`. Null if it need not be.
inline mlir::ArrayAttr with_vector_width(mlir::Operation* function, std::uint64_t bits) {
  auto entries = llvm::to_vector(passthrough_of(function));
  for (mlir::Attribute& entry : entries) {
    const auto pair = llvm::dyn_cast<mlir::ArrayAttr>(entry);
    if (passthrough_name(entry) != "min-legal-vector-width" || !pair || pair.size() != 2) continue;
    const auto text = llvm::dyn_cast<mlir::StringAttr>(pair[1]);
    if (std::uint64_t old = 0; text && llvm::to_integer(text.getValue(), old) && old >= bits) break;
    mlir::Builder builder{function->getContext()};
    entry = builder.getArrayAttr({pair[0], builder.getStringAttr(llvm::Twine{bits})});
    return builder.getArrayAttr(entries);
  }
  return nullptr;
}

/// The names that calls under `scope` ask to have inlined, whatever the target features of the two ends.
inline llvm::DenseSet<mlir::StringAttr> callees_with_forced_inlining(mlir::Operation* scope) {
  llvm::DenseSet<mlir::StringAttr> names;
  any_in_nest(scope, [&](mlir::Operation* op) {
    const bool asks = llvm::isa<mlir::CallOpInterface>(op) && op->getAttr("always_inline");
    if (const auto callee = asks ? op->getAttrOfType<mlir::FlatSymbolRefAttr>("callee") : nullptr)
      names.insert(callee.getAttr());
    return false;
  });
  return names;
}

}  // namespace regraft::detail
