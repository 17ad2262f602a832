// The calls that must stay last in their function.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/detail/llvm_rules.hpp>

namespace regraft::detail::llvm_ir {

/// A call that the verifier wants just before a return of its own type, or the cast between the two.
inline bool is_tied_to_return(const llvm::Instruction& op) {
  const auto* call =
      llvm::dyn_cast<llvm::CallInst>(llvm::isa<llvm::BitCastInst>(op) ? op.getOperand(0) : &op);
  return call != nullptr &&
         (call->isMustTailCall() || call->getIntrinsicID() == llvm::Intrinsic::experimental_deoptimize);
}

/// A call that is sure to reuse its caller's frame if it comes last. A program may loop through it for ever.
inline bool is_guaranteed_tail_call(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&op);
  return call != nullptr && call->isTailCall() && llvm_rules::guarantees_tail_calls(call->getCallingConv()) &&
         call->getParent() != nullptr && call->getCallingConv() == call->getFunction()->getCallingConv();
}

/// Whether the code generator looks past the instruction for the return that makes a call a tail call.
inline bool emits_no_code(const llvm::Instruction& op) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op)) {
    return llvm::is_contained({llvm::Intrinsic::lifetime_end, llvm::Intrinsic::assume,
                               llvm::Intrinsic::fake_use, llvm::Intrinsic::experimental_noalias_scope_decl},
                              call->getIntrinsicID());
  }
  return llvm::isa<llvm::BitCastInst, llvm::TruncInst, llvm::PtrToIntInst, llvm::IntToPtrInst,
                   llvm::ExtractValueInst, llvm::InsertValueInst>(op);
}

/// Bounds the search from each instruction. LLVM's guarantee is only for a call that a return follows at
/// once.
inline constexpr int longest_tail = 32;

/// Whether nothing but a return follows, in this block or in the one that it branches to.
inline bool comes_last(const llvm::Instruction& call) {
  const llvm::Instruction* next = call.getNextNode();
  for (int steps = 0; next != nullptr && steps < longest_tail; ++steps) {
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(next); branch && branch->isUnconditional()) {
      next = branch->getSuccessor(0)->empty() ? nullptr : &branch->getSuccessor(0)->front();
    } else if (llvm::isa<llvm::PHINode>(next) || emits_no_code(*next)) {
      next = next->getNextNode();
    } else {
      return llvm::isa<llvm::ReturnInst>(next);
    }
  }
  return false;
}

/// Whether the instruction is a call that must come last, or follows one in its block.
inline bool is_in_tail(const llvm::Instruction& op) {
  if (!llvm::isa<llvm::CallInst, llvm::CastInst, llvm::ExtractValueInst, llvm::InsertValueInst>(op))
    return false;
  if (is_tied_to_return(op)) return true;
  if (op.getParent() == nullptr || !llvm_rules::guarantees_tail_calls(op.getFunction()->getCallingConv()))
    return false;
  const llvm::Instruction* call = &op;
  for (int steps = 0; call != nullptr && steps < longest_tail && emits_no_code(*call); ++steps)
    call = call->getPrevNode();
  return call != nullptr && is_guaranteed_tail_call(*call) && comes_last(*call);
}

/// Also true of a call that later passes may bring to the end. Optimised code is full of `tail call fastcc`
/// that nobody relies on, so such a call counts only once it is there.
inline bool needs_callers_frame(const llvm::CallBase& call) {
  return is_guaranteed_tail_call(call) && call.getCallingConv() != llvm::CallingConv::Fast;
}

}  // namespace regraft::detail::llvm_ir
