// Which types and constants may go to another function, and where a call of one may stand.
#pragma once

#include <optional>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/EHPersonalities.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft::detail::llvm_ir {

/// Whether all that the constant names can be named from a new function.
inline bool is_portable_constant(const llvm::Constant& constant) {
  llvm::SmallVector<const llvm::Value*> open{&constant};
  llvm::SmallPtrSet<const llvm::Value*, 8> seen;
  while (!open.empty()) {
    const llvm::Value* next = open.pop_back_val();
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(next)) {
      // The linker may drop a comdat, so nothing outside may name its local symbols.
      if (global->hasLocalLinkage() && global->hasComdat()) return false;
    } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate, llvm::ConstantPtrAuth,
                         llvm::DSOLocalEquivalent, llvm::NoCFIValue>(next)) {
      if (seen.insert(next).second) llvm::append_range(open, llvm::cast<llvm::User>(next)->operand_values());
    } else if (!llvm::isa<llvm::ConstantData>(next)) {
      // Such as the address of a block, which is a local symbol of its function.
      return false;
    }
  }
  return true;
}

/// An instruction or a parameter is passed. Any other operand goes along as it is.
inline bool is_portable_operand(const llvm::Value* operand) {
  if (llvm::isa<llvm::Instruction, llvm::Argument, llvm::ConstantData>(operand)) return true;
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) return is_portable_constant(*constant);
  // A rounding mode, say. Other metadata may name a value or a scope of the function.
  const auto* wrapped = llvm::dyn_cast<llvm::MetadataAsValue>(operand);
  return wrapped != nullptr && llvm::isa<llvm::MDString>(wrapped->getMetadata());
}

inline bool is_swift_error(const llvm::Value* v) {
  return llvm::isa<llvm::Argument, llvm::AllocaInst>(v) && v->getType()->isPointerTy() && v->isSwiftError();
}

/// Empty for a type that cannot be stored, as results that do not fit in registers are.
inline std::optional<llvm_rules::type_shape> shape_of(const llvm::Type& type) {
  using shape = llvm_rules::type_shape;
  if (type.isIntegerTy()) return shape{.kind = shape::integer, .bits = type.getScalarSizeInBits()};
  if (type.isFloatingPointTy()) return shape{.kind = shape::floating, .bits = type.getScalarSizeInBits()};
  if (type.isPointerTy())
    return shape{.kind = shape::pointer, .address_space = type.getPointerAddressSpace()};
  if (llvm::isa<llvm::FixedVectorType>(type))
    return shape{.kind = shape::vector, .bits = type.getScalarSizeInBits()};
  if (type.isAggregateType() && type.isSized()) return shape{.kind = shape::aggregate};
  return std::nullopt;
}

/// Types that a target passes in registers of their own, and that cannot join other results in a struct.
inline bool is_parameter_only(const llvm::Type& type) {
  const auto* special = llvm::dyn_cast<llvm::TargetExtType>(&type);
  if (special == nullptr) return llvm::isa<llvm::ScalableVectorType>(type);
  return !is_token_like(type) &&
         llvm_rules::is_any(special->getName(), {"aarch64.svcount", "riscv.vector.tuple", "spirv.*"});
}

/// For a value of `function`, which has the target and the features of any function that is made from it.
inline bool can_pass_type(const llvm::Type& type, crossing way, const llvm::Function& function) {
  if (is_parameter_only(type)) return way == crossing::in;
  const llvm::Triple& target = target_of(*function.getParent());
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  llvm::SmallVector<const llvm::Type*> open{&type};
  llvm::SmallPtrSet<const llvm::Type*, 8> seen;
  while (!open.empty()) {
    const llvm::Type* next = open.pop_back_val();
    const auto shape = shape_of(*next);
    if (!shape || !llvm_rules::can_pass_on(target, *shape, features)) return false;
    if (next->getNumContainedTypes() != 0 && seen.insert(next).second)
      llvm::append_range(open, next->subtypes());
  }
  return true;
}

/// Null for a constant, and for an instruction that is in no block.
inline const llvm::Function* function_of(const llvm::Value& v) {
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&v)) return parameter->getParent();
  const auto* op = llvm::dyn_cast<llvm::Instruction>(&v);
  return op != nullptr && op->getParent() != nullptr ? op->getFunction() : nullptr;
}

inline bool can_pass(const llvm::Value& v, crossing way) {
  const llvm::Type& type = *v.getType();
  // Most values are of these, which every target takes.
  if (type.isIntegerTy() && type.getIntegerBitWidth() <= 64) return true;
  if (type.isPointerTy() && type.getPointerAddressSpace() == 0) return !is_swift_error(&v);
  const llvm::Function* function = function_of(v);
  if (function == nullptr) return shape_of(type).has_value();
  return !is_swift_error(&v) && can_pass_type(type, way, *function);
}

inline bool has_funclets(const llvm::Function& function) {
  return function.hasPersonalityFn() &&
         llvm::isScopedEHPersonality(llvm::classifyEHPersonality(function.getPersonalityFn()));
}

/// Each call in a funclet must name it, and only a colouring of the whole function tells which blocks are in
/// one.
inline bool may_be_in_funclet(const llvm::BasicBlock& block) {
  return !block.isEntryBlock() && has_funclets(*block.getParent());
}

inline llvm_rules::target_calls calls_from(const llvm::Function& function) {
  return llvm_rules::calls_on(target_of(*function.getParent()));
}

inline bool can_call_from(const llvm::BasicBlock& block) {
  const llvm::Function& function = *block.getParent();
  const llvm::Instruction* last = block.getTerminator();
  // A collector needs a safepoint at each call. A body that is only there to be inlined is never emitted, so
  // what it names need not exist.
  return !function.hasGC() && !function.hasAvailableExternallyLinkage() && calls_from(function).has_calls &&
         llvm_rules::can_call_under(function.getCallingConv()) &&
         !has_function_attribute(function.getAttributes(), llvm_rules::forbids_outlining) &&
         !may_be_in_funclet(block) && (last == nullptr || !last->isEHPad());
}

}  // namespace regraft::detail::llvm_ir
