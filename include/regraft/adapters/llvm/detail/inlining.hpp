// Which LLVM calls may give way to their callee's body, and what the copies must then say.
#pragma once

#include <cstddef>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>

#include <regraft/adapters/llvm/detail/debug_info.hpp>
#include <regraft/adapters/llvm/detail/whole_blocks.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft::detail::llvm_ir {

using inlined = inlined_call<llvm::Instruction*, llvm::Value*, llvm::Function*>;

inline bool is_fixed_cell(const llvm::Instruction& op) {
  const auto* cell = llvm::dyn_cast<llvm::AllocaInst>(&op);
  return cell != nullptr && cell->isStaticAlloca() && !cell->isSwiftError();
}

/// A cell that is made at run time would last until the caller returns, and so pile up in a loop.
inline bool can_be_inlined(const llvm::Instruction& op) {
  if (can_leave_block(op)) return has_portable_operands(op);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
  const bool leaves_or_asks = llvm::isa<llvm::ReturnInst, llvm::ResumeInst, llvm::PHINode>(op) ||
                              (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::eh_typeid_for);
  return leaves_or_asks ? has_portable_operands(op) : is_fixed_cell(op) || can_move_with_block(op);
}

/// What depends on the callee alone.
inline bool can_be_inlined(const llvm::Function& callee) {
  const auto can_be_copied = [](const llvm::BasicBlock& block) {
    return !block.hasAddressTaken() &&
           llvm::all_of(block, [](const llvm::Instruction& op) { return can_be_inlined(op); });
  };
  return !has_function_attribute(callee.getAttributes(), llvm_rules::forbids_inlining) &&
         !has_value_attribute(callee.getAttributes(),
                              {value_attribute_role::frame, value_attribute_role::unknown}) &&
         !callee.hasPrefixData() && !callee.hasPrologueData() &&
         llvm_rules::has_free_signature(callee.getCallingConv()) && llvm::all_of(callee, can_be_copied);
}

/// Whether the callee's code means the same, and is compiled as well, under the caller's header.
inline bool are_compiled_alike(const llvm::Function& caller, const llvm::Function& callee) {
  const auto is_shared_with = [](const llvm::Function& other) {
    return [theirs = other.getAttributes().getFnAttrs()](llvm::Attribute each) {
      return !llvm_rules::must_agree_for_inlining(name_of(each)) || llvm::is_contained(theirs, each);
    };
  };
  const llvm::AttributeSet own = caller.getAttributes().getFnAttrs();
  const llvm::AttributeSet taken = callee.getAttributes().getFnAttrs();
  return (own == taken ||
          (!has_function_attribute(caller.getAttributes(), llvm_rules::forbids_outlining) &&
           llvm::all_of(own, is_shared_with(callee)) && llvm::all_of(taken, is_shared_with(caller)))) &&
         (!callee.hasSection() || callee.getSection() == caller.getSection()) &&
         callee.getPartition() == caller.getPartition() &&
         (!callee.hasPersonalityFn() || !caller.hasPersonalityFn() ||
          callee.getPersonalityFn() == caller.getPersonalityFn());
}

/// At an `invoke`, each call in the body would have to become one too.
inline bool can_give_way(const llvm::Instruction& site) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&site);
  return call != nullptr && can_leave_block(*call) && !call->isNoInline() &&
         !has_metadata(site, {metadata_role::unknown});
}

/// Marks each location as inlined at the call, and copies what the callee says of its variables.
class inlined_locations {
 public:
  explicit inlined_locations(const inlined& done) : done_(done) {
    const llvm::DILocation* site = done.call->getDebugLoc();
    if (site == nullptr || done.callee->getSubprogram() == nullptr ||
        done.call->getFunction()->getSubprogram() == nullptr)
      return;
    site_ = llvm::DILocation::getDistinct(site->getContext(), site->getLine(), site->getColumn(),
                                          site->getScope(), site->getInlinedAt());
    for (std::size_t i = 0; i < done.old_values.size(); ++i) values_[done.old_values[i]] = done.new_values[i];
  }

  void apply(llvm::Instruction& original, llvm::Instruction& copy) {
    if (site_ == nullptr) {
      if (done_.callee->getSubprogram() != nullptr) copy.setMetadata(llvm::LLVMContext::MD_loop, nullptr);
      return copy.setDebugLoc(is_fixed_cell(original) ? llvm::DebugLoc{} : call_location(*done_.call));
    }
    rewrite_locations(copy, [&](llvm::DILocation& old) { return inlined_location(old); });
    if (is_fixed_cell(original)) return;  // It has gone ahead of the values that its records may name.
    for (const llvm::DbgVariableRecord& record : llvm::filterDbgVars(original.getDbgRecordRange())) {
      if (record.isDbgAssign()) continue;
      llvm::DbgVariableRecord* made = record.clone();
      made->setDebugLoc(inlined_location(*record.getDebugLoc()));
      rebind_record(*made, *copy.getFunction(), values_);
      copy.getParent()->insertDbgRecordBefore(made, copy.getIterator());
    }
  }

 private:
  llvm::DILocation* inlined_location(llvm::DILocation& old) {
    return llvm::DILocation::get(old.getContext(), old.getLine(), old.getColumn(), old.getScope(),
                                 llvm::DebugLoc::appendInlinedAt(&old, site_, old.getContext(), chains_),
                                 old.isImplicitCode());
  }

  const inlined& done_;
  llvm::DILocation* site_ = nullptr;
  value_map values_;
  llvm::DenseMap<const llvm::MDNode*, llvm::MDNode*> chains_;
};

inline void adapt_inlined(const inlined& done) {
  llvm::Function& caller = *done.call->getFunction();
  if (caller.getAttributes().getFnAttrs() != done.callee->getAttributes().getFnAttrs())
    llvm::AttributeFuncs::mergeAttributesForInlining(caller, *done.callee);
  if (done.callee->hasPersonalityFn()) caller.setPersonalityFn(done.callee->getPersonalityFn());
  const bool is_tail_site = llvm::cast<llvm::CallInst>(done.call)->isTailCall();
  inlined_locations locations{done};
  for (std::size_t i = 0; i < done.copies.size(); ++i) {
    llvm::Instruction& copy = *done.copies[i];
    drop_metadata_of_old_function(copy);
    locations.apply(*done.originals[i], copy);
    // `tail` promises that no argument points into the frame, which is now the caller's too.
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&copy);
        call != nullptr && call->isTailCall() && !is_tail_site)
      call->setTailCall(false);
  }
  if (!done.results.empty()) redirect_records(*done.call, *done.results.front());
}

}  // namespace regraft::detail::llvm_ir
