// When one LLVM instruction may serve for another, and what it may still promise afterwards.
#pragma once

#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/equivalence.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>

namespace regraft::detail::llvm_ir {

/// Whether the first two operands may swap. LLVM leaves open which payload the sum of two NaNs has. `maxnum`
/// and its like are not listed: given two zeros, a target returns the first or the second.
inline bool is_commutative(const llvm::Instruction& op) {
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&op)) return comparison->isCommutative();
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op)) {
    namespace id = llvm::Intrinsic;
    // clang-format off
    constexpr std::array listed{id::smax, id::smin, id::umax, id::umin, id::sadd_sat, id::uadd_sat, id::fma,
                                id::fmuladd, id::sadd_with_overflow, id::uadd_with_overflow,
                                id::smul_with_overflow, id::umul_with_overflow};
    // clang-format on
    return llvm::is_contained(listed, call->getIntrinsicID()) &&
           call->getAttributes().getParamAttrs(0) == call->getAttributes().getParamAttrs(1);
  }
  using code = llvm::Instruction;
  constexpr std::array listed{code::Add, code::Mul, code::And, code::Or, code::Xor, code::FAdd, code::FMul};
  return llvm::is_contained(listed, op.getOpcode());
}

/// The metadata that an instruction must keep, since it is not known to be a mere promise.
inline llvm::SmallVector<attachment> lasting_metadata(const llvm::Instruction& op) {
  using enum metadata_role;
  llvm::SmallVector<attachment> attached;
  op.getAllMetadataOtherThanDebugLoc(attached);
  llvm::erase_if(attached, [&](const attachment& each) {
    return llvm::is_contained({result_fact, promise, access_type, anchored},
                              role_of_metadata(op.getContext(), each.first));
  });
  return attached;
}

/// Flags such as `nsw` and `nnan`, promises in metadata, and the alignment of a load do not count.
inline bool same_when_merged(const llvm::Instruction& a, const llvm::Instruction& b) {
  const unsigned leniency = llvm::isa<llvm::LoadInst>(a) ? llvm::Instruction::CompareIgnoringAlignment : 0;
  return named_callee(a) == named_callee(b) && a.isSameOperationAs(&b, leniency) &&
         same_remaining_state(a, b) && lasting_metadata(a) == lasting_metadata(b);
}

/// A promise that only `kept` makes could hand poison to the users of `duplicate`.
inline void merge(llvm::Instruction& kept, llvm::Instruction& duplicate) {
  kept.andIRFlags(&duplicate);
  llvm::SmallVector<attachment> attached;
  kept.getAllMetadataOtherThanDebugLoc(attached);
  for (const auto& [kind, node] : attached) {
    if (duplicate.getMetadata(kind) != node) kept.setMetadata(kind, nullptr);
  }
  // Debug records are no uses, and would lose their value with the duplicate.
  if (duplicate.isUsedByMetadata()) llvm::ValueAsMetadata::handleRAUW(&duplicate, &kept);
}

}  // namespace regraft::detail::llvm_ir
