// Changes the lists of LLVM's functions, calls, returns and phis. All but the last are rebuilt to do so.
#pragma once

#include <cstddef>
#include <span>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/calls.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>
#include <regraft/adapters/llvm/detail/tail_calls.hpp>
#include <regraft/adapters/llvm/detail/vector_calls.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft::detail::llvm_ir {

using slots = std::span<const slot<llvm::Value*>>;

/// The list as it is.
inline llvm::SmallVector<slot<llvm::Value*>> unchanged(std::size_t size) {
  llvm::SmallVector<slot<llvm::Value*>> list;
  for (std::size_t i = 0; i < size; ++i) list.push_back(slot<llvm::Value*>::kept(i));
  return list;
}

inline std::size_t result_count(const llvm::FunctionType& type) {
  return type.getReturnType()->isVoidTy() ? 0 : 1;
}

inline llvm::SmallBitVector dropped(slots list, std::size_t old_size) {
  llvm::SmallBitVector gone(old_size, true);
  for (const auto& each : list) {
    if (each.old) gone.reset(*each.old);
  }
  return gone;
}

inline bool keeps_result(slots results) { return !results.empty() && results.front().old.has_value(); }

/// Debug records may still name a value that has no uses.
inline void retire(llvm::Value& v) {
  if (!v.getType()->isVoidTy()) v.replaceAllUsesWith(llvm::PoisonValue::get(v.getType()));
}

inline llvm::FunctionType* edited_type(llvm::FunctionType& old, slots parameters, slots results) {
  llvm::SmallVector<llvm::Type*> types;
  for (const auto& each : parameters)
    types.push_back(each.old ? old.getParamType(*each.old) : each.value->getType());
  llvm::Type* result = llvm::Type::getVoidTy(old.getContext());
  if (!results.empty())
    result = keeps_result(results) ? old.getReturnType() : results.front().value->getType();
  return llvm::FunctionType::get(result, types, false);
}

inline bool gains_entry(slots list) {
  return llvm::any_of(list, [](const auto& each) { return !each.old; });
}

inline bool gains_vector(slots list) {
  return llvm::any_of(
      list, [](const auto& each) { return !each.old && widest_vector(each.value->getType()) != 0; });
}

inline llvm::AttributeList edited_attributes(llvm::LLVMContext& context, llvm::AttributeList old,
                                             slots parameters, slots results) {
  const bool same_result = keeps_result(results);
  llvm::AttributeMask stale;
  if (!same_result) stale.addAttribute(llvm::Attribute::Returned);
  // A new result may be any parameter, and a new parameter may point where an old one does.
  if (gains_entry(results)) add_capture_attributes(stale);
  if (gains_entry(parameters)) stale.addAttribute(llvm::Attribute::NoAlias);
  llvm::SmallVector<llvm::AttributeSet> sets;
  for (const auto& each : parameters)
    sets.push_back(each.old ? old.getParamAttrs(*each.old).removeAttributes(context, stale)
                            : llvm::AttributeSet{});
  llvm::AttributeSet own = old.getFnAttrs();
  // What was reached through a global may now be reached through an argument.
  if (gains_entry(parameters)) own = own.removeAttribute(context, llvm::Attribute::Memory);
  return llvm::AttributeList::get(context, own, same_result ? old.getRetAttrs() : llvm::AttributeSet{}, sets);
}

/// Whether the attributes of a function or a call survive the edit.
inline bool attributes_allow(llvm::AttributeList old, slots parameters, slots results) {
  if (has_function_attribute(old, llvm_rules::fixes_signature) ||
      has_value_attribute(old, {value_attribute_role::frame, value_attribute_role::unknown})) {
    return false;
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto& from = parameters[i].old;
    if (from && old.hasParamAttr(*from, llvm::Attribute::StructRet) && (i > 1 || !results.empty()))
      return false;
  }
  return true;
}

inline bool can_edit_signature(const llvm::Function& function, slots parameters, slots results) {
  const auto can_add = [&](slots list, crossing way) {
    return llvm::all_of(list, [&](const auto& each) {
      return each.old ||
             (!is_swift_error(each.value) && can_pass_type(*each.value->getType(), way, function));
    });
  };
  const auto has_tied_return = [](const llvm::BasicBlock& block) {
    return block.getTerminatingMustTailCall() != nullptr || block.getTerminatingDeoptimizeCall() != nullptr;
  };
  return llvm_rules::has_free_signature(function.getCallingConv()) && !function.isVarArg() &&
         results.size() <= 1 &&
         (!gains_entry(parameters) || parameters.size() <= calls_from(function).max_parameters) &&
         !has_metadata(function, {metadata_role::signature, metadata_role::unknown}) &&
         can_add(parameters, crossing::in) && can_add(results, crossing::out) &&
         attributes_allow(function.getAttributes(), parameters, results) &&
         llvm::none_of(function, has_tied_return);
}

inline llvm::Function* edit_signature(llvm::Function& old, slots parameters, slots results) {
  auto* function = llvm::Function::Create(edited_type(*old.getFunctionType(), parameters, results),
                                          old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->setAttributes(edited_attributes(old.getContext(), old.getAttributes(), parameters, results));
  function->copyMetadata(&old, 0);
  function->eraseMetadataIf([&](unsigned kind, llvm::MDNode* /*node*/) {
    return role_of_metadata(old.getContext(), kind) == metadata_role::symbol_type;
  });
  function->takeName(&old);
  function->splice(function->end(), &old);
  for (llvm::Argument& parameter : function->args()) {
    const auto& from = parameters[parameter.getArgNo()].old;
    if (!from) continue;
    parameter.takeName(old.getArg(*from));
    old.getArg(*from)->replaceAllUsesWith(&parameter);
  }
  for (llvm::Argument& parameter : old.args()) retire(parameter);
  // The source-level type no longer tells a debugger how to call it.
  if (llvm::DISubprogram* described = function->getSubprogram(); described && described->getType()) {
    described->replaceType(
        llvm::MDNode::replaceWithPermanent(described->getType()->cloneWithCC(llvm::dwarf::DW_CC_nocall)));
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return function;
}

inline bool can_edit_call(const llvm::Instruction& op, slots arguments, slots results) {
  const llvm::Function* callee = plain_callee(op);
  if (callee == nullptr) return false;
  if ((gains_vector(arguments) || gains_vector(results)) && !agree_on_vectors(*op.getFunction(), *callee))
    return false;
  const auto& call = llvm::cast<llvm::CallBase>(op);
  // A call that gains an argument is no longer marked `tail`.
  return results.size() <= 1 && !call.isMustTailCall() && !call.hasOperandBundles() &&
         !(gains_entry(arguments) && is_in_tail(call)) &&
         attributes_allow(call.getAttributes(), arguments, results);
}

inline void swap_in(llvm::Instruction& old, llvm::Instruction& made) {
  made.insertInto(old.getParent(), old.getIterator());
  made.setDebugLoc(old.getDebugLoc());
  retire(old);
  old.eraseFromParent();
}

inline llvm::Instruction* edit_call(llvm::CallBase& old, slots arguments, slots results) {
  llvm::SmallVector<llvm::Value*> values;
  for (const auto& each : arguments) values.push_back(each.old ? old.getArgOperand(*each.old) : each.value);
  const llvm::FunctionCallee callee{edited_type(*old.getFunctionType(), arguments, results),
                                    old.getCalledOperand()};
  llvm::CallBase* call = nullptr;
  if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&old)) {
    call = llvm::InvokeInst::Create(callee, invoke->getNormalDest(), invoke->getUnwindDest(), values);
  } else {
    auto* plain = llvm::CallInst::Create(callee, values);
    // `tail` promises that no argument points into the caller's frame.
    if (!gains_entry(arguments) || !old.isTailCall())
      plain->setTailCallKind(llvm::cast<llvm::CallInst>(old).getTailCallKind());
    call = plain;
  }
  call->setCallingConv(old.getCallingConv());
  call->setAttributes(edited_attributes(old.getContext(), old.getAttributes(), arguments, results));
  if (keeps_result(results)) {
    call->copyMetadata(old);
    drop_anchored_metadata(*call);
    call->copyIRFlags(&old);
    call->takeName(&old);
    old.replaceAllUsesWith(call);
  } else {
    call->copyMetadata(old);
    keep_metadata(*call, {metadata_role::hint});
    // The one hint that is about the result.
    call->setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
  }
  swap_in(old, *call);
  return call;
}

inline bool can_edit_operands(const llvm::Instruction& op, slots operands) {
  if (llvm::isa<llvm::ReturnInst>(op)) {
    return operands.size() <= 1 && (op.getPrevNode() == nullptr || !is_tied_to_return(*op.getPrevNode()));
  }
  return can_edit_call(op, operands, unchanged(op.getType()->isVoidTy() ? 0 : 1));
}

inline llvm::Instruction* edit_operands(llvm::Instruction& op, slots operands) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&op)) {
    return edit_call(*call, operands, unchanged(result_count(*call->getFunctionType())));
  }
  if (keeps_result(operands)) return &op;
  auto* made = llvm::ReturnInst::Create(op.getContext(), operands.empty() ? nullptr : operands.front().value);
  swap_in(op, *made);
  return made;
}

inline bool can_edit_results(const llvm::Instruction& op, slots results) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
  return call != nullptr && can_edit_call(op, unchanged(call->arg_size()), results);
}

inline llvm::Instruction* edit_results(llvm::Instruction& op, slots results) {
  auto& call = llvm::cast<llvm::CallBase>(op);
  return edit_call(call, unchanged(call.arg_size()), results);
}

/// A phi holds its own inputs, so it can go, but cannot come or move apart from them.
inline bool only_drops(slots list) {
  return llvm::all_of(list, [](const auto& each) { return each.old.has_value(); }) &&
         llvm::is_sorted(list, [](const auto& a, const auto& b) { return a.old < b.old; });
}

inline void drop_phis(llvm::BasicBlock& block, slots kept) {
  const auto phis = llvm::to_vector(llvm::map_range(block.phis(), [](llvm::PHINode& phi) { return &phi; }));
  const llvm::SmallBitVector gone = dropped(kept, phis.size());
  for (const unsigned index : gone.set_bits()) {
    retire(*phis[index]);
    phis[index]->eraseFromParent();
  }
}

}  // namespace regraft::detail::llvm_ir
