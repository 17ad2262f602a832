// Element types, and the parts of an instruction that other IRs would call its attributes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <llvm/IR/Instructions.h>
#include <llvm/Support/raw_ostream.h>

#include <regraft/ir/attribute_contents.hpp>

namespace regraft::detail::llvm_ir {

/// Without the arrays and vectors around it. A named struct is spelt by its name.
inline std::string element_type_name(llvm::Type* type) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  std::string text;
  llvm::raw_string_ostream out{text};
  type->getScalarType()->print(out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

inline std::optional<attribute_contents> named_part(const llvm::Instruction& op, std::string_view name) {
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&op);
      comparison != nullptr && name == "predicate")
    return attribute_contents{{llvm::CmpInst::getPredicateName(comparison->getPredicate()).str()}};
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&op); call != nullptr && name == "callee") {
    if (const llvm::Function* callee = call->getCalledFunction())
      return attribute_contents{{callee->getName().str()}};
  }
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(op) && name == "align")
    return attribute_contents{{static_cast<std::int64_t>(llvm::getLoadStoreAlignment(&op).value())}};
  return std::nullopt;
}

}  // namespace regraft::detail::llvm_ir
