// When two LLVM instructions, or the headers of two functions, mean the same.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>
#include <regraft/adapters/llvm/detail/opcodes.hpp>

namespace regraft::detail::llvm_ir {

/// A loop's node is unique to it, and lists itself and its source range beside the properties that count.
inline auto loop_properties(const llvm::MDNode& loop) {
  return llvm::make_filter_range(loop.operands(), [&loop](const llvm::MDOperand& each) {
    return each.get() != &loop && !llvm::isa_and_present<llvm::DILocation>(each.get());
  });
}

/// All but debug information. Much metadata is a promise, which the other side may not keep.
template <std::derived_from<llvm::Value> Holder>
llvm::SmallVector<attachment> attachments_that_count(const Holder& holder) {
  llvm::SmallVector<attachment> all;
  holder.getAllMetadata(all);
  llvm::erase_if(all, [](const attachment& each) {
    return each.first == llvm::LLVMContext::MD_dbg || each.first == llvm::LLVMContext::MD_DIAssignID;
  });
  return all;
}

template <std::derived_from<llvm::Value> Holder>
bool same_attachments(const Holder& first, const Holder& second) {
  return llvm::equal(attachments_that_count(first), attachments_that_count(second),
                     [](const attachment& x, const attachment& y) {
                       return x == y || (x.first == y.first && x.first == llvm::LLVMContext::MD_loop &&
                                         llvm::equal(loop_properties(*x.second), loop_properties(*y.second)));
                     });
}

template <std::derived_from<llvm::Value> Holder>
llvm::hash_code hash_of_attachments(const Holder& holder) {
  llvm::hash_code hash{0};
  for (const auto& [kind, node] : attachments_that_count(holder)) {
    if (kind != llvm::LLVMContext::MD_loop) {
      hash = llvm::hash_combine(hash, kind, node);
      continue;
    }
    for (const llvm::MDOperand& each : loop_properties(*node)) hash = llvm::hash_combine(hash, each.get());
  }
  return hash;
}

/// What `isSameOperationAs` leaves out, for two instructions that it accepts.
inline bool same_remaining_state(const llvm::Instruction& a, const llvm::Instruction& b) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&a)) {
    const auto& other = llvm::cast<llvm::CallBase>(b);
    const auto* plain = llvm::dyn_cast<llvm::CallInst>(call);
    if (plain != nullptr && plain->getTailCallKind() != llvm::cast<llvm::CallInst>(other).getTailCallKind())
      return false;
    // A call that says `nomerge` must keep an address of its own.
    return call->getFunctionType() == other.getFunctionType() && (&a == &b || !call->cannotMerge());
  }
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&a)) {
    return update->getAlign() == llvm::cast<llvm::AtomicRMWInst>(b).getAlign();
  }
  if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&a)) {
    return exchange->getAlign() == llvm::cast<llvm::AtomicCmpXchgInst>(b).getAlign();
  }
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&a)) {
    return llvm::equal(choice->cases(), llvm::cast<llvm::SwitchInst>(b).cases(),
                       [](const auto& x, const auto& y) { return x.getCaseValue() == y.getCaseValue(); });
  }
  if (const auto* pad = llvm::dyn_cast<llvm::LandingPadInst>(&a)) {
    return pad->isCleanup() == llvm::cast<llvm::LandingPadInst>(b).isCleanup();
  }
  if (const auto* dispatch = llvm::dyn_cast<llvm::CatchSwitchInst>(&a)) {
    return dispatch->hasUnwindDest() == llvm::cast<llvm::CatchSwitchInst>(b).hasUnwindDest();
  }
  if (const auto* cell = llvm::dyn_cast<llvm::AllocaInst>(&a)) {
    const auto& other = llvm::cast<llvm::AllocaInst>(b);
    return cell->isSwiftError() == other.isSwiftError() &&
           cell->isUsedWithInAlloca() == other.isUsedWithInAlloca();
  }
  return &a == &b || role_of_opcode(a.getOpcode()) != opcode_role::unknown;
}

inline bool same_but_for_callee(const llvm::Instruction& a, const llvm::Instruction& b) {
  return a.isSameOperationAs(&b) && a.hasSameSubclassOptionalData(&b) && same_remaining_state(a, b) &&
         same_attachments(a, b);
}

/// Null for anything but a direct call.
inline const llvm::Function* named_callee(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return call != nullptr ? llvm::dyn_cast<llvm::Function>(call->getCalledOperand()) : nullptr;
}

inline bool same_operation(const llvm::Instruction& a, const llvm::Instruction& b) {
  return named_callee(a) == named_callee(b) && same_but_for_callee(a, b);
}

/// What an instruction holds beside its operands.
inline llvm::hash_code hash_of_immediates(const llvm::Instruction& op) {
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&op))
    return llvm::hash_value(comparison->getPredicate());
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&op))
    return llvm::hash_value(address->getSourceElementType());
  if (const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&op))
    return llvm::hash_value(part->getIndices());
  if (const auto* part = llvm::dyn_cast<llvm::InsertValueInst>(&op))
    return llvm::hash_value(part->getIndices());
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&op))
    return llvm::hash_value(shuffle->getShuffleMask());
  if (const auto* cell = llvm::dyn_cast<llvm::AllocaInst>(&op))
    return llvm::hash_value(cell->getAllocatedType());
  return llvm::hash_value(named_callee(op));
}

/// It leaves out the flags, which do not count when two instructions are merged.
inline std::size_t operation_hash(const llvm::Instruction& op) {
  return llvm::hash_combine(op.getOpcode(), op.getType(), hash_of_immediates(op));
}

/// What `same_but_for_callee` compares. It leaves out alignments and orderings, which have few values.
inline std::size_t exact_hash(const llvm::Instruction& op) {
  if (role_of_opcode(op.getOpcode()) == opcode_role::unknown) return llvm::hash_value(&op);
  llvm::hash_code hash = llvm::hash_combine(op.getRawSubclassOptionalData(), hash_of_attachments(op));
  for (const llvm::Value* operand : op.operands()) hash = llvm::hash_combine(hash, operand->getType());
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&op)) {
    if (call->cannotMerge()) return llvm::hash_value(&op);
    hash = llvm::hash_combine(hash, call->getFunctionType(), call->getAttributes().getRawPointer());
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&op)) {
    for (const auto& each : choice->cases()) hash = llvm::hash_combine(hash, each.getCaseValue());
  }
  return hash;
}

inline auto header_of(const llvm::Function& f) {
  return std::tuple{f.getType(), f.getFunctionType(), f.getAttributes().getRawPointer(), f.getCallingConv(),
                    f.getLinkage(), f.getComdat(), f.getSection(), f.getPartition(),
                    llvm::encode(f.getAlign()), f.hasGC() ? llvm::StringRef{f.getGC()} : llvm::StringRef{},
                    f.hasPersonalityFn() ? f.getPersonalityFn() : nullptr,
                    f.hasPrefixData() ? f.getPrefixData() : nullptr,
                    f.hasPrologueData() ? f.getPrologueData() : nullptr,
                    // A call of a described function needs a location, which a call of another may lack.
                    f.getSubprogram() != nullptr};
}

inline bool is_distinct(const llvm::Function& f) {
  return has_function_attribute(f.getAttributes(), llvm_rules::forbids_merging);
}

inline bool same_header(const llvm::Function& a, const llvm::Function& b) {
  return header_of(a) == header_of(b) && same_attachments(a, b) && (&a == &b || !is_distinct(a));
}

inline std::size_t header_hash(const llvm::Function& f) {
  return is_distinct(f) ? llvm::hash_value(&f) : llvm::hash_combine(header_of(f), hash_of_attachments(f));
}

}  // namespace regraft::detail::llvm_ir
