// Which LLVM calls pass their values unchanged to a known body, and which functions have only such calls.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace regraft::detail::llvm_ir {

/// Null unless the user is a call or invoke that runs exactly this module's body, on its own arguments.
inline llvm::Function* plain_callee(const llvm::User& user) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&user);
  // Null too where the call's type is not the function's.
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  if (callee == nullptr || !callee->hasExactDefinition() || callee->isVarArg() ||
      callee->isPresplitCoroutine() || callee->hasFnAttribute(llvm::Attribute::Naked) ||
      callee->getCallingConv() != call->getCallingConv()) {
    return nullptr;
  }
  for (unsigned i = 0; i < call->arg_size(); ++i) {
    if (call->isPassPointeeByValueArgument(i)) return nullptr;
  }
  return callee;
}

inline bool is_private(const llvm::Function& function) {
  const auto is_plain_call = [&](const llvm::Use& mention) {
    return plain_callee(*mention.getUser()) == &function &&
           llvm::cast<llvm::CallBase>(mention.getUser())->isCallee(&mention);
  };
  // The calls in a body that is not yet read from bitcode are in no use list.
  return function.getParent()->isMaterialized() && function.hasLocalLinkage() && !function.hasComdat() &&
         !function.isUsedByMetadata() && llvm::all_of(function.uses(), is_plain_call) &&
         llvm::none_of(function, [](const llvm::BasicBlock& block) { return block.hasAddressTaken(); });
}

}  // namespace regraft::detail::llvm_ir
