// Makes the function, the return and the call that outlining needs. Several results travel in a struct.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/debug_info.hpp>
#include <regraft/adapters/llvm/detail/function_facts.hpp>
#include <regraft/adapters/llvm/detail/vector_calls.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft::detail::llvm_ir {

using function_boundary = boundary<llvm::Instruction*, llvm::Value*>;

/// Hands out `f`, `f_0`, `f_1`, without trying any name twice.
class function_names {
 public:
  std::string take(const llvm::Module& module, std::string_view wish) {
    std::string stem{wish.empty() ? "outlined" : wish};
    // The prefix is reserved for intrinsics.
    if (stem.starts_with("llvm.")) stem.insert(0, "outlined.");
    std::string name = stem;
    while (module.getNamedValue(name) != nullptr) name = stem + "_" + std::to_string(next_suffix_[stem]++);
    return name;
  }

 private:
  llvm::StringMap<unsigned> next_suffix_;
};

/// Filters each set of attributes once. Sets are interned, and a module has few.
class inherited_attributes {
 public:
  llvm::AttributeList from(const llvm::Function& caller) {
    const llvm::AttributeSet own = caller.getAttributes().getFnAttrs();
    const auto [known, added] = filtered_.try_emplace(own);
    if (!added) return known->second;
    llvm::AttrBuilder kept{caller.getContext()};
    for (const llvm::Attribute each : own) {
      if (llvm_rules::is_inherited(name_of(each))) kept.addAttribute(each);
    }
    if (caller.hasOptNone()) kept.addAttribute(llvm::Attribute::NoInline);
    return known->second =
               llvm::AttributeList::get(caller.getContext(), llvm::AttributeList::FunctionIndex, kept);
  }

 private:
  llvm::DenseMap<llvm::AttributeSet, llvm::AttributeList> filtered_;
};

inline void inherit_settings(llvm::Function& function, const llvm::Function& caller,
                             inherited_attributes& attributes) {
  function.setAttributes(attributes.from(caller));
  if (caller.hasSection()) function.setSection(caller.getSection());
  if (caller.hasPartition()) function.setPartition(caller.getPartition());
  function.setCallingConv(llvm_rules::callee_convention(caller.getCallingConv()));
}

/// Of what `inherit_settings` hands on, and of whether the new function is described for a debugger.
inline std::uint64_t hash_of_settings(const llvm::Function& caller, inherited_attributes& attributes) {
  return llvm::hash_combine(attributes.from(caller).getRawPointer(), caller.getSection(),
                            caller.getPartition(), llvm_rules::callee_convention(caller.getCallingConv()),
                            caller.getAddressSpace(), caller.getSubprogram() != nullptr);
}

/// Sees that a new function and its caller still pass vectors alike after the inliners have run.
inline void match_vector_passing(llvm::Function& function, llvm::Function& caller, function_facts& facts) {
  const std::uint64_t widest = widest_vector(function.getFunctionType()->subtypes());
  if (widest == 0) return;
  if (widest > llvm_rules::widest_unsplit_vector && !facts.has_fixed_vector_width(caller)) {
    llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(caller, widest);
    llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(function, widest);
  }
  // The call may end up in a function with wider registers, so the body must go there too.
  if (facts.is_always_inlined(caller)) {
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

inline llvm::SmallVector<llvm::Type*> types_of(std::span<llvm::Value* const> values) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* each : values) types.push_back(each->getType());
  return types;
}

inline llvm::Type* packed_type(llvm::LLVMContext& context, std::span<llvm::Value* const> results) {
  if (results.empty()) return llvm::Type::getVoidTy(context);
  return results.size() == 1 ? results.front()->getType() : llvm::StructType::get(context, types_of(results));
}

inline llvm::Function* create_function(const function_boundary& edge, const std::string& name,
                                       inherited_attributes& attributes, function_facts& facts) {
  llvm::Function& caller = *edge.anchor->getFunction();
  llvm::LLVMContext& context = caller.getContext();
  auto* type = llvm::FunctionType::get(packed_type(context, edge.outputs), types_of(edge.inputs), false);
  auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, caller.getAddressSpace(),
                                          name, caller.getParent());
  function->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  inherit_settings(*function, caller, attributes);
  match_vector_passing(*function, caller, facts);
  describe_function(*function, *edge.anchor);
  for (llvm::Argument& parameter : function->args()) {
    parameter.setName(edge.inputs[parameter.getArgNo()]->getName());
  }
  llvm::BasicBlock::Create(context, "", function);
  return function;
}

inline std::vector<llvm::Instruction*> create_return(llvm::Function& function,
                                                     std::span<llvm::Value* const> results) {
  std::vector<llvm::Instruction*> ops;
  llvm::Value* packed = results.size() == 1 ? results.front() : nullptr;
  if (results.size() > 1) {
    packed = llvm::PoisonValue::get(function.getReturnType());
    for (unsigned i = 0; i < results.size(); ++i) {
      packed = ops.emplace_back(llvm::InsertValueInst::Create(packed, results[i], i));
    }
  }
  ops.push_back(llvm::ReturnInst::Create(function.getContext(), packed));
  return ops;
}

inline new_call<llvm::Instruction*, llvm::Value*> create_call(llvm::Function& function,
                                                              const function_boundary& edge) {
  auto* call = llvm::CallInst::Create(&function, llvm::ArrayRef{edge.inputs.data(), edge.inputs.size()});
  call->setCallingConv(function.getCallingConv());
  if (function.hasFnAttribute(llvm::Attribute::StrictFP)) call->addFnAttr(llvm::Attribute::StrictFP);
  new_call<llvm::Instruction*, llvm::Value*> made{.ops = {call}, .results = {}};
  for (unsigned i = 0; i < edge.outputs.size(); ++i) {
    llvm::Instruction* result = call;
    if (edge.outputs.size() > 1) result = made.ops.emplace_back(llvm::ExtractValueInst::Create(call, i));
    // The users keep the name that they know.
    result->takeName(edge.outputs[i]);
    if (result->hasName()) edge.outputs[i]->setName(result->getName() + ".out");
    if (!llvm::isa<llvm::Constant>(edge.outputs[i])) redirect_records(*edge.outputs[i], *result);
    made.results.push_back(result);
  }
  const llvm::DebugLoc location = call_location(*edge.anchor);
  for (llvm::Instruction* op : made.ops) op->setDebugLoc(location);
  return made;
}

}  // namespace regraft::detail::llvm_ir
