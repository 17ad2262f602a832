// Which constants and callees of an LLVM function may become parameters.
#pragma once

#include <iterator>

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/legality.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

/// The address of a thread's own variable is not the same wherever it is named.
inline bool can_be_argument(const llvm::Value& v, const llvm::Function& function) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(&v);
  return constant != nullptr && can_pass_type(*v.getType(), crossing::in, function) &&
         is_portable_constant(*constant) && !constant->isThreadDependent();
}

/// No operand of an intrinsic: many must be constants, and the size of a copy decides how it is done.
inline bool can_vary(const llvm::Use& operand) {
  const auto& user = *llvm::cast<llvm::Instruction>(operand.getUser());
  if (!can_be_argument(*operand, *user.getFunction())) return false;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&user)) {
    return call->isArgOperand(&operand) && !llvm::isa<llvm::IntrinsicInst>(call) && is_portable_call(*call) &&
           !call->isMustTailCall() &&
           !call->paramHasAttr(call->getArgOperandNo(&operand), llvm::Attribute::ImmArg);
  }
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&user)) {
    return operand.getOperandNo() == 0 ||
           !std::next(llvm::gep_type_begin(address), operand.getOperandNo() - 1).isStruct();
  }
  const opcode_role role = role_of_opcode(user.getOpcode());
  return role == opcode_role::arithmetic || role == opcode_role::division ||
         llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::ReturnInst>(user);
}

/// Through a pointer, only the attributes of the call itself say how it is made.
inline bool spells_out_passing(const llvm::CallBase& call, const llvm::Function& callee) {
  using kind = llvm::Attribute;
  const llvm::AttributeList declared = callee.getAttributes();
  for (const unsigned index : declared.indexes()) {
    if (index == llvm::AttributeList::FunctionIndex) continue;
    for (const llvm::Attribute each : declared.getAttributes(index)) {
      const value_attribute_role role = role_of_value_attribute(each);
      const bool is_only_a_claim =
          role == value_attribute_role::fact ||
          (role == value_attribute_role::promise && !each.hasAttribute(kind::ByVal) &&
           !each.hasAttribute(kind::ByRef) && !each.hasAttribute(kind::StructRet));
      if (!is_only_a_claim && !llvm::is_contained(call.getAttributes().getAttributes(index), each))
        return false;
    }
  }
  return true;
}

/// Under control-flow integrity or pointer authentication, the front end guards each indirect call.
inline bool guards_indirect_calls(const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  return function.hasFnAttribute("ptrauth-calls") || module.getModuleFlag("kcfi") != nullptr ||
         module.getFunction("llvm.type.test") != nullptr ||
         module.getFunction("llvm.type.checked.load") != nullptr;
}

inline bool can_vary_callee(const llvm::Instruction& op) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isIntrinsic() && callee->getAddressSpace() == 0 &&
         llvm_rules::has_cheap_indirect_calls(target_of(*op.getModule())) && is_portable_call(*call) &&
         !is_unique_call(op) && !call->isMustTailCall() && is_portable_constant(*callee) &&
         !has_function_attribute(callee->getAttributes(), llvm_rules::needs_direct_calls) &&
         spells_out_passing(*call, *callee) && !guards_indirect_calls(*op.getFunction());
}

}  // namespace regraft::detail::llvm_ir
