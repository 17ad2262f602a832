// Keeps both ends of a call agreed on the registers that a vector travels in. Each end decides that from the
// attributes of its own function, and inlining may change those at one end alone.
#pragma once

#include <algorithm>
#include <cstdint>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/detail/llvm_rules.hpp>

namespace regraft::detail::llvm_ir {

/// In bits, at any depth of the types. Zero if they hold no vector.
inline std::uint64_t widest_vector(llvm::ArrayRef<llvm::Type*> types) {
  const auto is_scalar = [](const llvm::Type* type) {
    return !type->isVectorTy() && !type->isAggregateType();
  };
  if (llvm::all_of(types, is_scalar)) return 0;
  std::uint64_t widest = 0;
  llvm::SmallVector<const llvm::Type*> open{types};
  llvm::SmallPtrSet<const llvm::Type*, 8> seen;
  while (!open.empty()) {
    const llvm::Type* next = open.pop_back_val();
    if (next->isVectorTy()) {
      // A vector of pointers has no size of its own.
      const std::uint64_t lanes = llvm::cast<llvm::VectorType>(next)->getElementCount().getKnownMinValue();
      widest = std::max(widest, lanes * (next->isPtrOrPtrVectorTy() ? 64 : next->getScalarSizeInBits()));
    }
    if (next->isAggregateType() && seen.insert(next).second) llvm::append_range(open, next->subtypes());
  }
  return widest;
}

/// Whether a change of the function's `min-legal-vector-width` could set it at odds with a caller or a
/// callee.
inline bool exchanges_wide_vectors(const llvm::Function& function) {
  const auto is_wide = [](const llvm::FunctionType* type) {
    return widest_vector(type->subtypes()) > llvm_rules::widest_unsplit_vector;
  };
  return is_wide(function.getFunctionType()) ||
         llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& op) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
           return call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call) &&
                  is_wide(call->getFunctionType());
         });
}

/// Whether the function may be inlined into one with other target features, whatever calls it holds.
inline bool has_forced_inlining(const llvm::Function& function) {
  return function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
         llvm::any_of(function.users(), [](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
           return call != nullptr && call->hasFnAttr(llvm::Attribute::AlwaysInline);
         });
}

/// Whether a call between two existing functions can be given a vector to pass.
inline bool agree_on_vectors(const llvm::Function& caller, const llvm::Function& callee) {
  const auto is_shared = [&](llvm::StringRef name) {
    return caller.getFnAttribute(name) == callee.getFnAttribute(name);
  };
  return is_shared("target-cpu") && is_shared("target-features") && is_shared("prefer-vector-width") &&
         is_shared("min-legal-vector-width") && !has_forced_inlining(caller);
}

}  // namespace regraft::detail::llvm_ir
