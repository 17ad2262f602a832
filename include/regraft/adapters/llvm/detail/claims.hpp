// The calls that a user may claim to be pure, by the name of their callee, and what they do then.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::llvm_ir {

/// Null for any other instruction, for an indirect call, and for an intrinsic, whose meaning LLVM defines.
inline const llvm::Function* claimable_callee(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isIntrinsic() ? callee : nullptr;
}

/// Never an opcode, or a claim for a function that is called `load` would take every load.
inline std::string_view purity_name(const llvm::Instruction& op) {
  const llvm::Function* callee = claimable_callee(op);
  return callee != nullptr ? llvm::GlobalValue::dropLLVMManglingEscape(callee->getName()) : llvm::StringRef{};
}

/// The call has an effect that comes from how it is made, or that its author has spelt out.
inline bool overrules_claims(const llvm::CallBase& call) {
  const llvm::AttributeList attributes = call.getAttributes();
  return attributes.hasAttrSomewhere(llvm::Attribute::StructRet) || call.hasStructRetAttr() ||
         attributes.hasAttrSomewhere(llvm::Attribute::SwiftError) || reshapes_stack(call) ||
         call.hasOperandBundles() || call.isConvergent() || call.isStrictFP() || call.doesNotReturn();
}

/// Each call gives memory of its own, whether or not its result is marked `noalias`.
inline bool is_allocator(const llvm::CallBase& call) {
  return call.hasFnAttr(llvm::Attribute::AllocKind) || call.hasFnAttr(llvm::Attribute::AllocSize);
}

/// An attribute says that the callee is given this argument in order to write through it.
inline bool has_output_argument(const llvm::CallBase& call) {
  using kind = llvm::Attribute;
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    for (const auto mark : {kind::WriteOnly, kind::Initializes, kind::Writable, kind::DeadOnUnwind}) {
      if (call.paramHasAttr(index, mark)) return true;
    }
  }
  return false;
}

inline bool holds_pointer(const llvm::Type* outermost) {
  llvm::SmallVector<const llvm::Type*> open{outermost};
  while (!open.empty()) {
    const llvm::Type* type = open.pop_back_val();
    if (type->isPointerTy()) return true;
    llvm::append_range(open, type->subtypes());
  }
  return false;
}

class call_claims {
 public:
  void set(purity_claim claim) { claim_ = std::move(claim); }

  /// False for a call of a bare declaration that gives a value. One that gives none is there for its effects,
  /// and LLVM knows the functions of the C library, so no pattern takes `fwrite`.
  bool is_described(const llvm::Instruction& op) {
    const llvm::Function* callee = claimable_callee(op);
    if (callee == nullptr || !callee->isDeclaration() || op.getType()->isVoidTy()) return true;
    const auto& call = llvm::cast<llvm::CallBase>(op);
    return call.getMemoryEffects() != llvm::MemoryEffects::unknown() ||
           call.hasRetAttr(llvm::Attribute::NoAlias) || is_allocator(call) || has_output_argument(call) ||
           overrules_claims(call) || is_in_library(*callee);
  }

  /// Empty unless the claim takes the op. A claimed call writes nothing and returns. What a pointer argument
  /// leads to is part of its input, so it reads memory if it has one, or if it says that it only reads.
  std::optional<op_effects> effects(const llvm::Instruction& op) {
    return claim_ ? effects_under_claim(op) : std::nullopt;
  }

 private:
  REGRAFT_NOINLINE std::optional<op_effects> effects_under_claim(const llvm::Instruction& op) {
    const std::string_view name = purity_name(op);
    if (name.empty() || !claim_(name, is_described(op))) return std::nullopt;
    const auto& call = llvm::cast<llvm::CallBase>(op);
    if (overrules_claims(call)) return std::nullopt;
    const op_effects declared = effects_of(op);
    const bool reads = call.onlyReadsMemory() || llvm::any_of(call.args(), [](const llvm::Use& each) {
                         return holds_pointer(each->getType());
                       });
    return op_effects{.reads = reads ? declared.reads : 0,
                      .may_trap = declared.may_trap,
                      .allocates = declared.allocates || is_allocator(call)};
  }

  bool is_in_library(const llvm::Function& callee) {
    if (!library_) library_.emplace(target_of(*callee.getParent()));
    llvm::LibFunc which{};
    return library_->getLibFunc(callee.getName(), which);
  }

  purity_claim claim_;
  std::optional<llvm::TargetLibraryInfoImpl> library_;
};

}  // namespace regraft::detail::llvm_ir
