// The objects that LLVM's pointers are based on, and which of them an instruction touches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::detail::llvm_ir {

/// Null if it is not found in a few steps. Unreachable code may compute an address from itself.
inline llvm::Value* underlying_object(llvm::Value& pointer) {
  constexpr std::size_t most_steps = 32;
  llvm::Value* at = &pointer;
  for (std::size_t step = 0; step < most_steps; ++step) {
    // LLVM looks at the function of some calls, and behind a view a new one has none.
    const auto* call = llvm::dyn_cast<llvm::CallBase>(at);
    if (call != nullptr && call->getParent() == nullptr) return at;
    llvm::Value* const base = llvm::getUnderlyingObject(at, 1);
    if (base == at) return at;
    at = base;
  }
  return nullptr;
}

/// A pointer is a view of the whole object that it is based on, since its offset may be negative.
///
/// A `noalias` result is an allocation by definition. A `noalias` parameter is not: it is the caller's
/// memory, and two may be equal while nothing writes them. Alias analysis speaks for those in `conflicts`.
inline value_storage<llvm::Value*> storage_of(llvm::Value& value) {
  llvm::Value* const object = value.getType()->isPointerTy() ? underlying_object(value) : nullptr;
  if (object == nullptr) return {};
  if (object != &value) return {.kind = storage_kind::view, .base = object};
  if (llvm::isa<llvm::AllocaInst>(value) || llvm::isNoAliasCall(&value))
    return {.kind = storage_kind::allocation};
  if (llvm::isa<llvm::Argument, llvm::GlobalValue>(value)) return {.kind = storage_kind::external};
  return {};
}

using access_list = std::vector<storage_access<llvm::Value*>>;

/// Lists nothing unless the call touches only what its arguments point to, and orders nothing else.
inline void list_call_accesses(llvm::CallBase& call, access_list& accesses) {
  if (!call.onlyAccessesArgMemory() || may_synchronise(call) || call.hasByValArgument()) return;
  const op_effects effects = effects_of(call);
  if ((effects.reads | effects.writes) != memory) return;
  const std::size_t known = accesses.size();
  for (const llvm::Use& argument : call.args()) {
    const unsigned index = call.getArgOperandNo(&argument);
    if (!argument->getType()->isPtrOrPtrVectorTy() || call.doesNotAccessMemory(index)) continue;
    const bool writes = effects.writes != 0 && !call.onlyReadsMemory(index);
    if (writes || effects.reads != 0) accesses.push_back({argument.get(), writes});
  }
  // It says that it writes, but through none of its arguments.
  if (effects.writes != 0 &&
      std::ranges::none_of(std::span{accesses}.subspan(known), &access_list::value_type::writes))
    accesses.resize(known);
}

inline void list_accesses(llvm::Instruction& op, access_list& accesses) {
  if (is_ordered(op)) return;
  if (llvm::Value* const pointer = llvm::getLoadStorePointerOperand(&op)) {
    accesses.push_back({pointer, llvm::isa<llvm::StoreInst>(op)});
  } else if (auto* const call = llvm::dyn_cast<llvm::CallBase>(&op)) {
    list_call_accesses(*call, accesses);
  }
}

}  // namespace regraft::detail::llvm_ir
