// What the attributes of parameters and results mean for a call that moves or changes. Those of functions are
// in the rules that MLIR's llvm dialect shares.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Attributes.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

#include <regraft/adapters/detail/llvm_rules.hpp>

namespace regraft::detail::llvm_ir {

inline llvm::StringRef name_of(llvm::Attribute attribute) {
  return attribute.isStringAttribute() ? attribute.getKindAsString()
                                       : llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
}

/// Whether one of the shared rules holds for any function attribute in the list.
template <std::predicate<llvm::StringRef> Rule>
bool has_function_attribute(llvm::AttributeList list, Rule rule) {
  return llvm::any_of(list.getFnAttrs(), [&](llvm::Attribute each) { return rule(name_of(each)); });
}

enum class value_attribute_role : std::uint8_t {
  unknown,
  /// How the value is passed.
  passing,
  /// Makes the value poison where it is false.
  fact,
  /// Makes the program undefined where it is false.
  promise,
  /// The value is a part of the caller's frame that the code generator must see made.
  frame,
};

inline value_attribute_role role_of_value_attribute(llvm::Attribute attribute) {
  if (attribute.isStringAttribute()) return value_attribute_role::unknown;
  using enum llvm::Attribute::AttrKind;
  // clang-format off
  switch (attribute.getKindAsEnum()) {
    case ZExt: case SExt: case NoExt: case InReg: case Nest: case SwiftSelf: case StackAlignment:
    case ElementType: case ImmArg:
      return value_attribute_role::passing;
    case NonNull: case Alignment: case Range: case NoFPClass:
      return value_attribute_role::fact;
    case NoUndef: case Dereferenceable: case DereferenceableOrNull: case NoAlias: case Captures: case NoFree:
    case ReadNone: case ReadOnly: case WriteOnly: case Writable: case Initializes: case DeadOnUnwind:
    case Returned: case AllocAlign: case AllocatedPointer:
    // These say how a pointer is passed, and also that it is valid.
    case ByVal: case ByRef: case StructRet:
      return value_attribute_role::promise;
    case InAlloca: case Preallocated: case SwiftError: case SwiftAsync:
      return value_attribute_role::frame;
    default:
      break;
  }
  // clang-format on
  // Only some versions of LLVM have these.
  return llvm_rules::is_any(name_of(attribute), {"dead_on_return", "nocapture"})
             ? value_attribute_role::promise
             : value_attribute_role::unknown;
}

/// Whether a parameter or the result has an attribute in one of these roles.
inline bool has_value_attribute(llvm::AttributeList list, std::initializer_list<value_attribute_role> roles) {
  const auto has_role = [&](llvm::Attribute each) {
    return llvm::is_contained(roles, role_of_value_attribute(each));
  };
  for (const unsigned index : list.indexes()) {
    if (index != llvm::AttributeList::FunctionIndex && llvm::any_of(list.getAttributes(index), has_role))
      return true;
  }
  return false;
}

/// Whether something that is written on the call may be true only under its guard. What its callee says is
/// true of every call.
inline bool has_promising_attribute(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const auto is_own_promise = [&](llvm::Attribute each) {
    if (callee != nullptr && llvm::is_contained(callee->getAttributes().getFnAttrs(), each)) return false;
    return !llvm_rules::is_inherited(name_of(each));
  };
  return llvm::any_of(call.getAttributes().getFnAttrs(), is_own_promise) ||
         has_value_attribute(call.getAttributes(),
                             {value_attribute_role::promise, value_attribute_role::unknown});
}

/// The code generator reports such a call, so the program relies on the optimiser to find it dead.
inline bool must_be_folded_away(const llvm::CallBase& call) {
  return call.hasFnAttr("dontcall-error") || call.hasFnAttr("dontcall-warn");
}

/// Whether something that is written on the call keeps it in its function.
inline bool has_binding_attribute(const llvm::CallBase& call) {
  return has_function_attribute(call.getAttributes(), llvm_rules::binds_call_to_frame) ||
         has_value_attribute(call.getAttributes(),
                             {value_attribute_role::frame, value_attribute_role::unknown});
}

/// For a function that now also does the work of its twins, or for a call of it.
template <std::derived_from<llvm::Value> Holder>
void drop_attributes_lost_in_merging(Holder& holder) {
  const llvm::AttributeList old = holder.getAttributes();
  llvm::AttributeMask lost;
  for (const llvm::Attribute each : old.getFnAttrs()) {
    if (llvm_rules::is_lost_in_merging(name_of(each))) lost.addAttribute(each);
  }
  holder.removeFnAttrs(lost);
}

}  // namespace regraft::detail::llvm_ir
