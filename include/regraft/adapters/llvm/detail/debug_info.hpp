// Keeps debug information valid while instructions leave for new functions.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instruction.h>

#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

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
  function.setSubprogram(
      make_subprogram(*caller, caller->getFile(), function.getName(), function.getName(), caller->getFile(),
                      line, type, line, nullptr, 0, 0, llvm::DINode::FlagArtificial,
                      llvm::DISubprogram::toSPFlags(true, true, caller->isOptimized()), caller->getUnit(),
                      nullptr, nullptr, llvm::MDTuple::get(context, {}), nullptr, nullptr, ""));
}

/// The anchor's location, or else line 0: a call between two described functions must have one.
inline llvm::DebugLoc call_location(const llvm::Instruction& anchor) {
  llvm::DISubprogram* caller = anchor.getFunction()->getSubprogram();
  if (anchor.getDebugLoc() || caller == nullptr) return anchor.getDebugLoc();
  return llvm::DILocation::get(anchor.getContext(), 0, 0, caller);
}

/// Makes the debug records that name `old` name `replacement`.
inline void redirect_records(llvm::Value& old, llvm::Value& replacement) {
  for (llvm::DbgVariableRecord* record : debug_records_of(old))
    record->replaceVariableLocationOp(&old, &replacement);
}

using value_map = llvm::DenseMap<const llvm::Value*, llvm::Value*>;

/// Makes a record of `function` name what the map says. What it cannot name reads as optimised out.
inline void rebind_record(llvm::DbgVariableRecord& record, const llvm::Function& function,
                          const value_map& values) {
  for (unsigned i = 0; i < record.getNumVariableLocationOps(); ++i) {
    llvm::Value* named = record.getVariableLocationOp(i);
    if (named == nullptr) continue;
    llvm::Value* now = values.contains(named) ? values.lookup(named) : named;
    if (const llvm::Function* owner = function_of(*now);
        owner != nullptr ? owner != &function : !is_portable_operand(now))
      now = llvm::PoisonValue::get(now->getType());
    if (now != named) record.replaceVariableLocationOp(i, now);
  }
}

/// The instruction's own location, and those of the loop that it closes.
inline void rewrite_locations(llvm::Instruction& op,
                              llvm::function_ref<llvm::DILocation*(llvm::DILocation&)> rewrite) {
  if (op.getDebugLoc()) op.setDebugLoc(rewrite(*op.getDebugLoc()));
  llvm::updateLoopMetadataDebugLocations(op, [&](llvm::Metadata* part) -> llvm::Metadata* {
    auto* location = llvm::dyn_cast_if_present<llvm::DILocation>(part);
    return location != nullptr ? rewrite(*location) : part;
  });
}

/// Rebuilds the scopes of moved instructions under their new function's subprogram, each scope once.
class scope_copies {
 public:
  /// For an instruction that has just entered another function. The variables stay behind, and one that was
  /// held in its result reads as optimised out.
  void rehome(llvm::Instruction& op) {
    if (op.isUsedByMetadata()) redirect_records(op, *llvm::PoisonValue::get(op.getType()));
    if (!op.getDebugLoc()) return;
    enter(*op.getFunction());
    op.setDebugLoc(home_ == nullptr ? nullptr : rehomed(*op.getDebugLoc()));
  }

  /// What a described function that has just been made calls the values that its call passes and gives.
  void note_boundary(llvm::Function& function, std::span<llvm::Value* const> inputs,
                     std::span<llvm::Value* const> results, std::span<llvm::Value* const> outputs) {
    inner_values_.clear();
    for (llvm::Argument& parameter : function.args())
      inner_values_[inputs[parameter.getArgNo()]] = &parameter;
    for (std::size_t i = 0; i < results.size(); ++i) inner_values_[results[i]] = outputs[i];
  }

  /// For that function, once whole blocks have entered it. Their variables go along.
  void rehome(llvm::Function& function) {
    enter(function);
    for (llvm::Instruction& op : llvm::instructions(function)) {
      rewrite_locations(op, [&](llvm::DILocation& old) { return rehomed(old); });
      for (llvm::DbgRecord& each : llvm::make_early_inc_range(op.getDbgRecordRange())) {
        auto* record = llvm::dyn_cast<llvm::DbgVariableRecord>(&each);
        record == nullptr || record->isDbgAssign() ? each.eraseFromParent() : rehome(*record, function);
      }
    }
    for (llvm::Instruction& op : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord* record : debug_records_of(op)) {
        if (record->getFunction() != &function)
          record->replaceVariableLocationOp(&op, llvm::PoisonValue::get(op.getType()));
      }
    }
  }

 private:
  void enter(const llvm::Function& function) {
    if (std::exchange(home_, function.getSubprogram()) != function.getSubprogram()) copies_.clear();
  }

  llvm::DILocation* rehomed(llvm::DILocation& old) {
    return llvm::DebugLoc::replaceInlinedAtSubprogram(&old, *home_, old.getContext(), copies_);
  }

  /// The variable of a function that was inlined earlier keeps its scope.
  void rehome(llvm::DbgVariableRecord& record, const llvm::Function& function) {
    rebind_record(record, function, inner_values_);
    if (record.getDebugLoc().getInlinedAt() == nullptr) {
      llvm::DILocalVariable* old = record.getVariable();
      llvm::DILocalScope* scope =
          llvm::DILocalScope::cloneScopeForSubprogram(*old->getScope(), *home_, old->getContext(), copies_);
      record.setVariable(llvm::DILocalVariable::get(old->getContext(), scope, old->getName(), old->getFile(),
                                                    old->getLine(), old->getType(), 0, old->getFlags(),
                                                    old->getAlignInBits(), old->getAnnotations()));
    }
    record.setDebugLoc(rehomed(*record.getDebugLoc()));
  }

  value_map inner_values_;
  llvm::DISubprogram* home_ = nullptr;
  llvm::DenseMap<const llvm::MDNode*, llvm::MDNode*> copies_;
};

}  // namespace regraft::detail::llvm_ir
