// Where an LLVM instruction may stand.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/adapters/llvm/detail/opcodes.hpp>
#include <regraft/adapters/llvm/detail/tail_calls.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

/// No operand bundle is known to mean the same in another function, and assembly may name its own frame.
inline bool is_portable_call(const llvm::CallBase& call) {
  if (call.isInlineAsm() || call.hasOperandBundles() || call.hasFnAttr(llvm::Attribute::ReturnsTwice) ||
      needs_callers_frame(call) || has_binding_attribute(call) || must_be_folded_away(call)) {
    return false;
  }
  const llvm::Function* callee = call.getCalledFunction();
  return callee == nullptr || !callee->isIntrinsic() || llvm_rules::is_portable_intrinsic(callee->getName());
}

inline bool is_frame_bound(const llvm::Instruction& op) {
  switch (role_of_opcode(op.getOpcode())) {
    case opcode_role::arithmetic:
    case opcode_role::division:
      return is_in_tail(op);
    case opcode_role::access:
      return llvm::any_of(op.operand_values(), is_swift_error);
    case opcode_role::call:
      return is_in_tail(op) || !is_portable_call(llvm::cast<llvm::CallBase>(op));
    case opcode_role::control: {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
      return op.isEHPad() || (call != nullptr && !is_portable_call(*call));
    }
    default:
      return true;
  }
}

/// A call whose number of copies, or whose set of threads, matters. A wrapper around it would hide that.
inline bool is_unique_call(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return call != nullptr && (call->isConvergent() || call->cannotDuplicate() || call->cannotMerge());
}

inline bool can_leave_block(const llvm::Instruction& op) {
  return !op.isTerminator() && !is_token_like(*op.getType()) && !is_frame_bound(op) && !is_unique_call(op);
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
  // LLVM's optimiser sees that an acquire or a release orders all memory only while it stands in the
  // function. A call of one is taken to touch just the cell that it names.
  return can_leave_block(op) && !is_synchronising_access(op) &&
         llvm::all_of(op.operand_values(), is_portable_operand);
}

}  // namespace regraft::detail::llvm_ir
