// Reads the attributes of functions and calls that mean something to LLVM, by the rules of LLVM IR's adapter.
#pragma once

#include <concepts>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

#include <regraft/adapters/detail/llvm_rules.hpp>
#include <regraft/adapters/detail/mlir_rules/functions.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>

namespace regraft::detail {

/// An entry of `passthrough` is a name, or a name and a value.
inline llvm::StringRef passthrough_name(mlir::Attribute entry) {
  if (const auto pair = llvm::dyn_cast<mlir::ArrayAttr>(entry); pair && !pair.empty()) entry = pair[0];
  const auto name = llvm::dyn_cast<mlir::StringAttr>(entry);
  return name ? name.getValue() : "";
}

inline llvm::ArrayRef<mlir::Attribute> passthrough_of(mlir::Operation* function) {
  const auto list = function->getAttrOfType<mlir::ArrayAttr>(mlir_rules::passthrough);
  return list ? list.getValue() : llvm::ArrayRef<mlir::Attribute>{};
}

template <std::predicate<llvm::StringRef> Test>
bool any_passthrough(mlir::Operation* function, Test test) {
  return llvm::any_of(passthrough_of(function),
                      [&](mlir::Attribute entry) { return test(passthrough_name(entry)); });
}

/// Null if no entry is kept.
template <std::predicate<llvm::StringRef> Keep>
mlir::ArrayAttr filtered_passthrough(mlir::Operation* function, Keep keep) {
  const auto kept = llvm::filter_to_vector(
      passthrough_of(function), [&](mlir::Attribute entry) { return keep(passthrough_name(entry)); });
  return kept.empty() ? nullptr : mlir::ArrayAttr::get(function->getContext(), kept);
}

/// Of a function or a call.
inline llvm::CallingConv::ID calling_convention(mlir::Operation* op) {
  const auto named = op->getAttrOfType<mlir::LLVM::CConvAttr>("CConv");
  return static_cast<llvm::CallingConv::ID>(named ? named.getCallingConv() : mlir::LLVM::CConv::C);
}

inline bool has_local_linkage(mlir::Operation* symbol) {
  const auto linkage = symbol->getAttrOfType<mlir::LLVM::LinkageAttr>("linkage");
  return linkage && (linkage.getLinkage() == mlir::LLVM::Linkage::Internal ||
                     linkage.getLinkage() == mlir::LLVM::Linkage::Private);
}

/// Whether this `llvm.call` is sure to reuse its caller's frame if it comes last.
inline bool is_guaranteed_tail_call(mlir::Operation* call) {
  using enum mlir::LLVM::tailcallkind::TailCallKind;
  const auto marker = call->getAttrOfType<mlir::LLVM::TailCallKindAttr>("TailCallKind");
  if (!marker || marker.getTailCallKind() != Tail) return marker && marker.getTailCallKind() == MustTail;
  const llvm::CallingConv::ID convention = calling_convention(call);
  return llvm_rules::guarantees_tail_calls(convention) && call->getParentOp() != nullptr &&
         convention == calling_convention(call->getParentOp());
}

/// Whether an access acquires or releases. The atomic ops of `memref` name no ordering, and do both.
inline bool synchronises(mlir::Operation* access) {
  const llvm::StringRef dialect = access->getName().getDialectNamespace();
  if (dialect == "memref") return true;
  // The `ptr` dialect keeps its ordering as a plain property, and numbers the weak ones as LLVM does.
  const auto properties =
      dialect == "ptr" ? llvm::dyn_cast_if_present<mlir::DictionaryAttr>(access->getPropertiesAsAttribute())
                       : nullptr;
  const auto is_strong = [&](llvm::StringRef name) {
    const auto order = llvm::dyn_cast_if_present<mlir::IntegerAttr>(properties ? properties.get(name)
                                                                               : access->getAttr(name));
    return order && order.getValue().ugt(static_cast<unsigned>(mlir::LLVM::AtomicOrdering::monotonic));
  };
  return is_strong("ordering") || is_strong("success_ordering") || is_strong("failure_ordering");
}

/// An index or a pointer counts as 64.
inline unsigned lane_bits(mlir::VectorType lanes) {
  return lanes.getElementType().isIntOrFloat() ? lanes.getElementTypeBitWidth() : 64;
}

inline bool is_compilation_setting(llvm::StringRef name) {
  return mlir_rules::has_word(mlir_rules::inherited_attributes, name) || is_former_setting(name);
}

/// For an attribute that `llvm.func` declares.
inline bool is_known_function_attribute(llvm::StringRef name) {
  using namespace mlir_rules;
  return name == llvm::StringRef{passthrough} || is_compilation_setting(name) ||
         has_word(code_keeping_attributes, name) || has_word(identity_attributes, name) ||
         has_word(whole_function_attributes, name);
}

/// Whether some attribute of the function asks that its code stay in it, or may.
inline bool keeps_its_code(mlir::Operation* function) {
  const bool is_llvm = function->getName().getStringRef() == "llvm.func";
  const auto forbids = [&](mlir::NamedAttribute each) {
    return mlir_rules::has_word(mlir_rules::code_keeping_attributes, each.getName().getValue()) ||
           (is_llvm && llvm::is_contained(function->getName().getAttributeNames(), each.getName()) &&
            !is_known_function_attribute(each.getName()));
  };
  // A body that is only there to be inlined is never emitted, so what it names need not exist.
  const auto linkage = function->getAttrOfType<mlir::LLVM::LinkageAttr>("linkage");
  if (linkage && linkage.getLinkage() == mlir::LLVM::Linkage::AvailableExternally) return true;
  return llvm::any_of(function->getAttrDictionary(), forbids) ||
         any_passthrough(function, llvm_rules::forbids_outlining) ||
         !llvm_rules::can_call_under(calling_convention(function));
}

inline bool must_stay_distinct(mlir::Operation* function) {
  return any_passthrough(function, llvm_rules::forbids_merging) ||
         llvm::any_of(function->getAttrDictionary(), [](mlir::NamedAttribute each) {
           return mlir_rules::has_word(mlir_rules::identity_attributes, each.getName().getValue());
         });
}

/// The attributes that a new function takes from its caller.
inline mlir::DictionaryAttr compilation_settings(mlir::Operation* caller) {
  mlir::MLIRContext* const context = caller->getContext();
  mlir::NamedAttrList settings;
  for (const mlir::NamedAttribute each : caller->getAttrDictionary()) {
    if (is_compilation_setting(each.getName().getValue())) settings.push_back(each);
  }
  if (const auto kept = filtered_passthrough(caller, llvm_rules::is_inherited))
    settings.set(mlir_rules::passthrough, kept);
  if (settings.get("optimize_none") || any_passthrough(caller, [](auto name) { return name == "optnone"; }))
    settings.set("no_inline", mlir::UnitAttr::get(context));
  // A `func.call` has no convention, so a new `func.func` must keep the default one.
  if (const auto convention = llvm_rules::callee_convention(calling_convention(caller));
      convention != llvm::CallingConv::C && caller->getName().getStringRef() == "llvm.func") {
    settings.set("CConv", mlir::LLVM::CConvAttr::get(context, static_cast<mlir::LLVM::CConv>(convention)));
  }
  return settings.getDictionary(context);
}

}  // namespace regraft::detail
