// What may go to another function as a part of a whole block, though it may not go alone.
#pragma once

#include <span>
#include <vector>

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/legality.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

inline bool has_portable_operands(const llvm::Instruction& op) {
  return llvm::all_of(op.operand_values(), [](const llvm::Value* operand) {
    return llvm::isa<llvm::BasicBlock>(operand) || is_portable_operand(operand);
  });
}

/// A landing pad also needs its function's table of types: see `function_facts::compares_type_ids`.
inline bool can_move_with_block(const llvm::Instruction& op) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op)) {
    using namespace llvm::Intrinsic;
    if (call->getIntrinsicID() == experimental_noalias_scope_decl) return true;
    return llvm::is_contained({lifetime_start, lifetime_end, assume, trap, debugtrap, ubsantrap, sideeffect},
                              call->getIntrinsicID()) &&
           !is_in_tail(op) && has_portable_operands(op);
  }
  if (const auto* call = llvm::dyn_cast<llvm::InvokeInst>(&op))
    return is_portable_call(*call) && !is_unique_call(op) && has_portable_operands(op);
  return llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::UnreachableInst, llvm::LandingPadInst>(op) &&
         has_portable_operands(op);
}

/// A marker must name its stack cell itself. With some of them gone the cell would seem dead where it is not,
/// and with all gone it lives as long as its function.
inline void list_markers_to_drop(llvm::Instruction& op, std::vector<llvm::Instruction*>& markers) {
  auto* cell = op.isLifetimeStartOrEnd() ? llvm::dyn_cast<llvm::AllocaInst>(marked_pointer(op)) : nullptr;
  if (cell == nullptr) return;
  for (llvm::User* user : cell->users()) {
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) markers.push_back(marker);
  }
}

inline bool is_cold(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return call != nullptr ? call->hasFnAttr(llvm::Attribute::Cold) : llvm::isa<llvm::UnreachableInst>(op);
}

/// For an instruction that has entered another function with its block. What a latch says of its loop stays.
inline void drop_metadata_of_old_function(llvm::Instruction& op) {
  if (!op.hasMetadataOtherThanDebugLoc()) return;
  llvm::MDNode* loop = op.getMetadata(llvm::LLVMContext::MD_loop);
  drop_anchored_metadata(op);
  if (loop != nullptr) op.setMetadata(llvm::LLVMContext::MD_loop, loop);
}

/// Gives whether the declaration of an alias scope was among them.
inline bool move_blocks(std::span<llvm::BasicBlock* const> blocks, llvm::Function& function) {
  bool declares_scope = false;
  for (llvm::BasicBlock* block : blocks) {
    if (llvm::any_of(*block, llvm::IsaPred<llvm::LandingPadInst>))
      function.setPersonalityFn(block->getParent()->getPersonalityFn());
    block->moveAfter(&function.back());
    for (llvm::Instruction& op : *block) {
      drop_metadata_of_old_function(op);
      declares_scope = declares_scope || llvm::isa<llvm::NoAliasScopeDeclInst>(op);
    }
  }
  return declares_scope;
}

}  // namespace regraft::detail::llvm_ir
