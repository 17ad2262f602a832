// Makes blocks and branches in LLVM IR, and keeps the phis in step.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/phi_index.hpp>
#include <regraft/adapters/llvm/detail/tail_calls.hpp>

namespace regraft::detail::llvm_ir {

/// A tail call may rely on a branch that leads straight to a return.
inline bool can_retarget(const llvm::BasicBlock& from, const llvm::BasicBlock& to) {
  const llvm::Instruction* last = from.getTerminator();
  return !to.isEHPad() && llvm::isa_and_present<llvm::BranchInst, llvm::SwitchInst, llvm::InvokeInst>(last) &&
         (last->getPrevNode() == nullptr || !is_in_tail(*last->getPrevNode()));
}

/// Anywhere else, a stack cell of fixed size would be made at run time.
inline bool must_stay_in_entry(const llvm::Instruction& op) {
  if (const auto* cell = llvm::dyn_cast<llvm::AllocaInst>(&op)) return cell->isStaticAlloca();
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
  return call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::localescape ||
                             call->getIntrinsicID() == llvm::Intrinsic::experimental_convergence_entry);
}

inline llvm::BasicBlock* create_block(llvm::BasicBlock& near, std::span<llvm::Value* const> like) {
  auto* made = llvm::BasicBlock::Create(near.getContext(), "", near.getParent(), near.getNextNode());
  for (const llvm::Value* each : like) llvm::PHINode::Create(each->getType(), 2, "", made);
  return made;
}

inline llvm::BasicBlock* split_block(llvm::BasicBlock& head, llvm::BasicBlock::iterator first,
                                     std::span<llvm::Value* const> like) {
  llvm::SmallVector<llvm::Instruction*> staying;
  for (auto at = first; head.isEntryBlock() && at != head.end(); ++at) {
    if (must_stay_in_entry(*at)) staying.push_back(&*at);
  }
  llvm::BasicBlock* tail = create_block(head, like);
  first.setHeadBit(true);  // The debug records before it go along.
  tail->splice(tail->end(), &head, first, head.end());
  tail->replaceSuccessorsPhiUsesWith(&head, tail);
  for (llvm::Instruction* op : staying) op->moveBefore(head, head.end());
  return tail;
}

inline void add_jump(llvm::BasicBlock& from, llvm::BasicBlock& to, std::span<llvm::Value* const> values,
                     phi_index& index) {
  llvm::BranchInst::Create(&to, &from);
  index.forget_outputs_of(from);
  auto next = values.begin();
  for (llvm::Instruction& op : to) {
    if (next == values.end()) break;
    index.add_entry(llvm::cast<llvm::PHINode>(op), **next++, from);
  }
}

inline llvm::ConstantInt* selector(llvm::LLVMContext& context, std::size_t number) {
  return llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), number);
}

inline void add_dispatch(llvm::BasicBlock& from, llvm::Value& chosen,
                         std::span<llvm::BasicBlock* const> targets) {
  auto* dispatch =
      llvm::SwitchInst::Create(&chosen, targets.back(), static_cast<unsigned>(targets.size()), &from);
  for (std::size_t i = 0; i + 1 < targets.size(); ++i)
    dispatch->addCase(selector(from.getContext(), i), targets[i]);
}

/// A phi has an entry for each edge, and the block an output for each phi.
inline void retarget(llvm::BasicBlock& from, std::span<llvm::BasicBlock* const> targets,
                     std::span<llvm::Value* const> outputs) {
  llvm::Instruction& branch = *from.getTerminator();
  llvm::SmallDenseMap<llvm::BasicBlock*, unsigned> edges;
  for (llvm::BasicBlock* target : targets) ++edges[target];
  llvm::SmallPtrSet<llvm::BasicBlock*, 4> left;
  for (unsigned i = 0; i < targets.size(); ++i) {
    llvm::BasicBlock* old = branch.getSuccessor(i);
    branch.setSuccessor(i, targets[i]);
    if (edges.contains(old) || old->getParent() != from.getParent() || !left.insert(old).second) continue;
    for (llvm::PHINode* phi : phis_of(*old))
      phi->removeIncomingValueIf([&](unsigned entry) { return phi->getIncomingBlock(entry) == &from; },
                                 false);
  }
  auto next = outputs.begin();
  for (llvm::BasicBlock* target : targets) {
    const unsigned count = std::exchange(edges[target], 0);
    if (count == 0) continue;
    for (llvm::PHINode* phi : phis_of(*target)) {
      if (phi->getBasicBlockIndex(&from) >= 0) {
        phi->setIncomingValueForBlock(&from, *next);
      } else {
        for (unsigned edge = 0; edge < count; ++edge) phi->addIncoming(*next, &from);
      }
      ++next;
    }
  }
}

/// Reads the shorter of two lists: the branch's operands, or the uses of `old`.
inline void redirect_edges(llvm::BasicBlock& from, llvm::BasicBlock& old, llvm::BasicBlock& now,
                           phi_index& index) {
  llvm::Instruction& branch = *from.getTerminator();
  const auto redirect = [&](llvm::Use& edge) {
    if (edge.getUser() == &branch && edge.get() == &old) edge.set(&now);
  };
  if (old.hasNUsesOrMore(branch.getNumOperands())) {
    llvm::for_each(branch.operands(), redirect);
  } else {
    llvm::for_each(llvm::make_early_inc_range(old.uses()), redirect);
  }
  for (const auto [old_phi, new_phi] : llvm::zip_equal(phis_of(old), phis_of(now)))
    index.move_entries(from, *old_phi, *new_phi);
}

}  // namespace regraft::detail::llvm_ir
