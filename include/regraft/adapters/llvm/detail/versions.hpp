// What differs between LLVM 20, 21 and 22. No other header of the LLVM adapter looks at the version.
#pragma once

#include <concepts>

#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#if LLVM_VERSION_MAJOR < 20
#error "regraft's LLVM adapter needs LLVM 20 or later"
#endif

namespace regraft::detail::llvm_ir {

/// Before LLVM 22 a lifetime marker may reach its `alloca` through a cast, a `getelementptr` or a phi.
inline constexpr bool allows_indirect_markers = LLVM_VERSION_MAJOR < 22;

/// Before LLVM 22 a size comes first.
inline llvm::Value* marked_pointer(const llvm::Instruction& lifetime_marker) {
  return lifetime_marker.getOperand(LLVM_VERSION_MAJOR < 22 ? 1 : 0);
}

/// Before LLVM 22 the values of a `switch`'s cases are operands too.
inline bool is_case_value(const llvm::Use& operand) {
  return LLVM_VERSION_MAJOR < 22 && llvm::isa<llvm::SwitchInst>(operand.getUser()) &&
         operand.getOperandNo() != 0 && llvm::isa<llvm::ConstantInt>(operand);
}

#if LLVM_VERSION_MAJOR >= 22

inline constexpr unsigned ptrtoaddr_opcode = llvm::Instruction::PtrToAddr;

inline bool is_token_like(const llvm::Type& type) { return type.isTokenLikeTy(); }

inline llvm::SmallVector<llvm::DbgVariableRecord*> debug_records_of(llvm::Value& named) {
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
  llvm::findDbgUsers(&named, records);
  return records;
}

#else

inline constexpr unsigned ptrtoaddr_opcode = 0;  // No instruction has it.

inline bool is_token_like(const llvm::Type& type) { return type.isTokenTy(); }

inline llvm::SmallVector<llvm::DbgVariableRecord*> debug_records_of(llvm::Value& named) {
  llvm::SmallVector<llvm::DbgVariableIntrinsic*> intrinsics;
  llvm::SmallVector<llvm::DbgVariableRecord*> records;
  llvm::findDbgUsers(intrinsics, &named, &records);
  return records;
}

#endif

#if LLVM_VERSION_MAJOR >= 21

inline void add_capture_attributes(llvm::AttributeMask& mask) {
  mask.addAttribute(llvm::Attribute::Captures);
}

inline const llvm::Triple& target_of(const llvm::Module& module) { return module.getTargetTriple(); }

inline llvm::MemoryEffects without_errno(llvm::MemoryEffects effects) {
  return effects.getWithoutLoc(llvm::IRMemLocation::ErrnoMem);
}

inline bool may_have_escaped(llvm::CaptureAnalysis& escapes, const llvm::Value& object,
                             const llvm::Instruction& at) {
  return llvm::capturesAnything(escapes.getCapturesBefore(&object, &at, true));
}

/// `DISubprogram::getDistinct`, given all its arguments up to the name of the target function.
template <std::copyable... Fields>
llvm::DISubprogram* make_subprogram(const llvm::DISubprogram& caller, Fields... fields) {
  return llvm::DISubprogram::getDistinct(caller.getContext(), fields..., caller.getKeyInstructionsEnabled());
}

#else

inline void add_capture_attributes(llvm::AttributeMask& mask) {
  mask.addAttribute(llvm::Attribute::Captures).addAttribute(llvm::Attribute::NoCapture);
}

inline llvm::Triple target_of(const llvm::Module& module) { return llvm::Triple{module.getTargetTriple()}; }

inline llvm::MemoryEffects without_errno(llvm::MemoryEffects effects) { return effects; }

inline bool may_have_escaped(llvm::CaptureAnalysis& escapes, const llvm::Value& object,
                             const llvm::Instruction& at) {
  return !escapes.isNotCapturedBefore(&object, &at, true);
}

template <std::copyable... Fields>
llvm::DISubprogram* make_subprogram(const llvm::DISubprogram& caller, Fields... fields) {
  return llvm::DISubprogram::getDistinct(caller.getContext(), fields...);
}

#endif

}  // namespace regraft::detail::llvm_ir
