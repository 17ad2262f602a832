// What an LLVM instruction may do.
#pragma once

#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/ModRef.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>
#include <regraft/adapters/llvm/detail/opcodes.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::llvm_ir {

/// All that a pointer can reach.
inline constexpr resource_set memory = 1U << 0U;
/// What none can: devices, the floating-point environment, other threads, the unwinder.
inline constexpr resource_set environment = 1U << 1U;
/// The extent of the stack frame.
inline constexpr resource_set stack = 1U << 2U;

/// A promise about a value that may rest on an earlier check, and is undefined behaviour where it is false.
inline bool makes_promise(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return has_promising_metadata(op) || (call != nullptr && has_promising_attribute(*call));
}

inline bool may_trap(const llvm::Instruction& op) {
  // What another instruction says of its result holds only where that one stands, and it may move too.
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&op);
  if (load != nullptr && !llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::Constant>(
                             load->getPointerOperand()->stripInBoundsConstantOffsets())) {
    return true;
  }
  return !llvm::isSafeToSpeculativelyExecute(&op) || makes_promise(op);
}

/// Volatile, or atomic with an order: it keeps its place among all accesses, whatever their addresses.
inline bool is_ordered(const llvm::Instruction& op) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&op)) return !load->isUnordered();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&op)) return !store->isUnordered();
  return op.isVolatile() || op.isAtomic();
}

/// A fence, or an atomic access that acquires or releases.
inline bool is_synchronising_access(const llvm::Instruction& op) {
  if (!op.isAtomic()) return false;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&op))
    return isStrongerThanMonotonic(load->getOrdering());
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&op))
    return isStrongerThanMonotonic(store->getOrdering());
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&op))
    return isStrongerThanMonotonic(update->getOrdering());
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&op);
  return exchange == nullptr || isStrongerThanMonotonic(exchange->getMergedOrdering());
}

/// Whether the call may hand memory to another thread, or take it over. Its attributes say only what it
/// touches itself.
inline bool may_synchronise(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  if (call == nullptr || call->hasFnAttr(llvm::Attribute::NoSync)) return false;
  if (const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(call)) return bytes->isVolatile();
  // An allocator orders only the uses of the block that it hands on.
  if (call->hasFnAttr(llvm::Attribute::AllocKind)) return false;
  // Even an acquiring load counts as a write, and no other thread sees `errno`.
  return call->isConvergent() || !without_errno(call->getMemoryEffects()).onlyReadsMemory();
}

inline void add_access(op_effects& effects, llvm::ModRefInfo access, resource_set resources) {
  if (llvm::isRefSet(access)) effects.reads |= resources;
  if (llvm::isModSet(access)) effects.writes |= resources;
}

/// It moves the stack pointer in a way that nothing may be reordered with.
inline bool reshapes_stack(const llvm::Instruction& op) {
  if (const auto* cell = llvm::dyn_cast<llvm::AllocaInst>(&op)) return cell->isUsedWithInAlloca();
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  if (call == nullptr) return false;
  constexpr std::array intrinsics{llvm::Intrinsic::stacksave, llvm::Intrinsic::stackrestore,
                                  llvm::Intrinsic::call_preallocated_setup,
                                  llvm::Intrinsic::call_preallocated_teardown};
  return llvm::is_contained(intrinsics, call->getIntrinsicID()) || call->hasInAllocaArgument() ||
         call->getOperandBundle(llvm::LLVMContext::OB_preallocated).has_value();
}

inline void add_call_effects(op_effects& effects, const llvm::CallBase& call) {
  const llvm::MemoryEffects declared = call.getMemoryEffects();
  add_access(effects, declared.getWithoutLoc(llvm::IRMemLocation::InaccessibleMem).getModRef(), memory);
  add_access(effects, declared.getModRef(llvm::IRMemLocation::InaccessibleMem), environment);
  // The copy is the caller's work, so the callee's attributes leave it out.
  if (call.hasByValArgument()) effects.reads |= memory;
  if (may_synchronise(call)) add_access(effects, llvm::ModRefInfo::ModRef, memory);
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  if (call.isConvergent() || call.isStrictFP() || (assembly != nullptr && assembly->hasSideEffects())) {
    add_access(effects, llvm::ModRefInfo::ModRef, environment);
  }
  effects.allocates = call.hasRetAttr(llvm::Attribute::NoAlias);  // At the call, or on its callee.
  effects.convergent = call.isConvergent();
}

/// To prove that a load cannot trap takes longer than all the rest.
enum class traps : bool { checked, assumed };

inline op_effects effects_of(const llvm::Instruction& op, traps how = traps::checked) {
  const bool is_assumed = how == traps::assumed;
  const opcode_role role = role_of_opcode(op.getOpcode());
  if (role == opcode_role::arithmetic) return {.may_trap = is_assumed || has_promising_metadata(op)};
  if (role == opcode_role::unknown) return unknown_effects;
  if (llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::ReturnInst>(op)) return {};
  if (llvm::isa<llvm::LoadInst>(op) && !is_ordered(op))
    return {.reads = memory, .may_trap = is_assumed || may_trap(op)};
  if (llvm::isa<llvm::StoreInst>(op) && !is_ordered(op)) return {.writes = memory, .may_trap = true};
  if (reshapes_stack(op)) return unknown_effects;
  if (llvm::isa<llvm::AllocaInst>(op)) return {.reads = stack, .allocates = true};
  op_effects effects{.may_trap = is_assumed || may_trap(op), .may_exit = op.mayThrow() || !op.willReturn()};
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&op)) {
    add_call_effects(effects, *call);
  } else {
    if (op.mayReadFromMemory()) effects.reads |= memory;
    if (op.mayWriteToMemory()) effects.writes |= memory;
  }
  if (op.isEHPad()) add_access(effects, llvm::ModRefInfo::ModRef, environment);
  if (is_ordered(op)) add_access(effects, llvm::ModRefInfo::ModRef, memory | environment);
  return effects;
}

}  // namespace regraft::detail::llvm_ir
