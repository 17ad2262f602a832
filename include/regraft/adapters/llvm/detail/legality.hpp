// LLVM's own rules on where an instruction may stand, and on which values may cross a call.
#pragma once

#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/ir/handles.hpp>

namespace regraft::detail::llvm_ir {

/// Whether the intrinsic means the same in any function. Many read or mark their frame, and no attribute says
/// which, so one that is not known to be portable is taken not to be.
inline bool is_portable(const llvm::IntrinsicInst& call) {
  const llvm::Function& callee = *call.getCalledFunction();
  // Answered at compile time, from what the function shows of the object.
  if (call.getIntrinsicID() == llvm::Intrinsic::objectsize) return false;
  if (!callee.isTargetIntrinsic() && callee.isSpeculatable() && callee.doesNotAccessMemory()) return true;
  constexpr std::array families{"llvm.memcpy.",       "llvm.memmove.",  "llvm.memset.",
                                "llvm.masked.",       "llvm.vector.",   "llvm.vp.",
                                "llvm.expect.",       "llvm.prefetch.", "llvm.experimental.constrained.",
                                "llvm.aarch64.neon.", "llvm.arm.neon.", "llvm.x86.sse",
                                "llvm.x86.ssse3.",    "llvm.x86.avx"};
  return llvm::any_of(families, [&](const char* prefix) { return callee.getName().starts_with(prefix); });
}

/// A call that only a return may follow, or the cast between the two.
inline bool is_tied_to_return(const llvm::Instruction& op) {
  const auto* call =
      llvm::dyn_cast<llvm::CallInst>(llvm::isa<llvm::BitCastInst>(op) ? op.getOperand(0) : &op);
  return call != nullptr &&
         (call->isMustTailCall() || call->getIntrinsicID() == llvm::Intrinsic::experimental_deoptimize);
}

inline bool is_swift_error(const llvm::Value* v) {
  return llvm::isa<llvm::Argument, llvm::AllocaInst>(v) && v->getType()->isPointerTy() && v->isSwiftError();
}

inline bool is_frame_bound(const llvm::Instruction& op) {
  if (llvm::isa<llvm::AllocaInst, llvm::VAArgInst>(op) || op.isEHPad() || is_tied_to_return(op)) return true;
  if (llvm::any_of(op.operand_values(), is_swift_error)) return true;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  if (call == nullptr) return false;
  if (call->isInlineAsm() || call->hasOperandBundles() || call->hasInAllocaArgument() ||
      call->hasFnAttr(llvm::Attribute::ReturnsTwice)) {
    return true;
  }
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(call);
  return intrinsic != nullptr && !is_portable(*intrinsic);
}

/// A call whose number of copies, or whose set of threads, matters. A wrapper around it would hide that.
inline bool is_unique_call(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return call != nullptr && (call->isConvergent() || call->cannotDuplicate() || call->cannotMerge());
}

inline bool can_leave_block(const llvm::Instruction& op) {
  return !op.isTerminator() && !op.getType()->isTokenLikeTy() && !is_frame_bound(op) && !is_unique_call(op);
}

/// Each call in a funclet must name it, and only a colouring of the whole function tells which blocks are in
/// one.
inline bool may_be_in_funclet(const llvm::BasicBlock& block) {
  const llvm::Function& function = *block.getParent();
  return !block.isEntryBlock() && function.hasPersonalityFn() &&
         llvm::isScopedEHPersonality(llvm::classifyEHPersonality(function.getPersonalityFn()));
}

inline bool can_place(const llvm::Instruction& op, const llvm::BasicBlock& block) {
  if (!can_leave_block(op)) return false;
  const llvm::Instruction* last = block.getTerminator();
  // A catchswitch stands alone in its block, and an invoke's result exists only past its block's end.
  if (last != nullptr && (last->isEHPad() || llvm::is_contained(op.operand_values(), last))) return false;
  return !llvm::isa<llvm::CallBase>(op) || !may_be_in_funclet(block);
}

inline bool can_clone(const llvm::Instruction& op) {
  // Two freezes of one poison, or two atomic reads of one cell, may disagree.
  return can_leave_block(op) && !llvm::isa<llvm::FreezeInst>(op) && !op.isAtomic();
}

inline bool can_outline(const llvm::Instruction& op) {
  // The linker may drop a comdat, so nothing outside may name its local symbols.
  const auto is_local_to_comdat = [](const llvm::Value* v) {
    if (!v->getType()->isPointerTy()) return false;
    const auto* global = llvm::dyn_cast<llvm::GlobalValue>(v->stripInBoundsConstantOffsets());
    return global != nullptr && global->hasLocalLinkage() && global->hasComdat();
  };
  return can_leave_block(op) && llvm::none_of(op.operand_values(), is_local_to_comdat);
}

inline bool can_pass(const llvm::Value& v, crossing way) {
  const llvm::Type& type = *v.getType();
  if (is_swift_error(&v) || type.isTokenLikeTy() || type.isX86_AMXTy()) return false;
  // Results that do not fit in registers go through memory, which needs a size.
  return way == crossing::in || (type.isSized() && !type.isScalableTy() && !type.isTargetExtTy());
}

inline bool can_call_from(const llvm::BasicBlock& block) {
  const llvm::Function& function = *block.getParent();
  // A collector needs a safepoint at each call, and the SME attributes ask for mode changes around it.
  const auto is_sme = [](llvm::Attribute each) {
    return each.isStringAttribute() && each.getKindAsString().starts_with("aarch64_");
  };
  const llvm::Instruction* last = block.getTerminator();
  return !function.hasGC() && !function.isPresplitCoroutine() &&
         !function.hasFnAttribute(llvm::Attribute::Naked) &&
         llvm::none_of(function.getAttributes().getFnAttrs(), is_sme) && !may_be_in_funclet(block) &&
         (last == nullptr || !last->isEHPad());
}

}  // namespace regraft::detail::llvm_ir
