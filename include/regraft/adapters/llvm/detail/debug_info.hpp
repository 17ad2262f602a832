// Keeps debug information valid while instructions leave for new functions.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

namespace regraft::detail::llvm_ir {

/// Gives a new function an artificial subprogram at the anchor's line, if the anchor's function has one.
inline void describe_function(llvm::Function& function, const llvm::Instruction& anchor) {
  const llvm::DISubprogram* caller = anchor.getFunction()->getSubprogram();
  if (caller == nullptr) return;
  llvm::LLVMContext& context = function.getContext();
  const llvm::DILocation* at = anchor.getDebugLoc();
  while (at != nullptr && at->getInlinedAt() != nullptr) at = at->getInlinedAt();
  const unsigned line = at != nullptr ? at->getLine() : caller->getLine();
  auto* type =
      llvm::DISubroutineType::get(context, llvm::DINode::FlagZero, 0, llvm::MDTuple::get(context, {}));
  function.setSubprogram(llvm::DISubprogram::getDistinct(
      context, caller->getFile(), function.getName(), function.getName(), caller->getFile(), line, type, line,
      nullptr, 0, 0, llvm::DINode::FlagArtificial,
      llvm::DISubprogram::toSPFlags(true, true, caller->isOptimized()), caller->getUnit(), nullptr, nullptr,
      llvm::MDTuple::get(context, {}), nullptr, nullptr, "", caller->getKeyInstructionsEnabled()));
}

/// The anchor's location, or else line 0: a call between two described functions must have one.
inline llvm::DebugLoc call_location(const llvm::Instruction& anchor) {
  llvm::DISubprogram* caller = anchor.getFunction()->getSubprogram();
  if (anchor.getDebugLoc() || caller == nullptr) return anchor.getDebugLoc();
  return llvm::DILocation::get(anchor.getContext(), 0, 0, caller);
}

/// Makes the debug records that name `old` name `replacement`.
inline void redirect_records(llvm::Value& old, llvm::Value& replacement) {
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
  llvm::findDbgUsers(&old, records);
  for (llvm::DbgVariableRecord* record : records) record->replaceVariableLocationOp(&old, &replacement);
}

/// Rebuilds the scopes of moved instructions under their new function's subprogram, each scope once.
class scope_copies {
 public:
  /// For an instruction that has just entered another function. The variables stay behind, and one that was
  /// held in its result reads as optimised out.
  void rehome(llvm::Instruction& op) {
    if (op.isUsedByMetadata()) redirect_records(op, *llvm::PoisonValue::get(op.getType()));
    if (!op.getDebugLoc()) return;
    llvm::DISubprogram* home = op.getFunction()->getSubprogram();
    if (home != home_) copies_.clear();
    home_ = home;
    op.setDebugLoc(home == nullptr ? llvm::DebugLoc{}
                                   : llvm::DebugLoc::replaceInlinedAtSubprogram(op.getDebugLoc(), *home,
                                                                                op.getContext(), copies_));
  }

 private:
  llvm::DISubprogram* home_ = nullptr;
  llvm::DenseMap<const llvm::MDNode*, llvm::MDNode*> copies_;
};

}  // namespace regraft::detail::llvm_ir
