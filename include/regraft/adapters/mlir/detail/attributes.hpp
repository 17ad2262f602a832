// The layer of the MLIR adapter that reads, edits and compares attributes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/ADT/Hashing.h>

#include <regraft/adapters/detail/mlir_rules/contents.hpp>
#include <regraft/adapters/mlir/detail/outlining.hpp>
#include <regraft/ir/hashing.hpp>

namespace regraft::detail {

class mlir_attributes : public mlir_outlining {
 public:
  using mlir_outlining::mlir_outlining;

  static std::optional<std::string> attribute_text(op o, std::string_view name) {
    return text_of(o->getAttr(name));
  }

  static std::optional<std::string> printed_attribute(op o, std::string_view name) {
    const mlir::Attribute attribute = o->getAttr(name);
    if (!attribute) return std::nullopt;
    std::string text;
    llvm::raw_string_ostream out{text};
    attribute.print(out);
    // Printed alone, each distinct attribute is number 0; and a flag of the driver's may elide elements.
    const bool is_ambiguous =
        out.str().find("distinct[") != std::string::npos || out.str().find("__elided__") != std::string::npos;
    return is_ambiguous ? std::nullopt : std::optional{text};
  }

  static std::optional<attribute_contents> attribute_value(op o, std::string_view name) {
    if (auto text = attribute_text(o, name)) return attribute_contents{{std::move(*text)}};
    const auto printed = printed_attribute(o, name);
    return printed ? std::optional{mlir_rules::contents_in(*printed)} : std::nullopt;
  }

  static std::optional<std::string> backend_of(region body) {
    return text_of(body->getParentOp()->getDiscardableAttr(mlir_rules::backend_attribute));
  }

  void set_backend(region body, std::string_view name) {
    const op owner = body->getParentOp();
    if (const auto noted = notes_.find(owner); noted != notes_.end()) noted->second.inherited = nullptr;
    modify(owner, [&] {
      owner->setAttr(mlir_rules::backend_attribute, mlir::StringAttr::get(owner->getContext(), name));
    });
  }

  static std::optional<std::string> result_attribute_text(region body, std::size_t index,
                                                          std::string_view name) {
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(body->getParentOp());
    if (!function || index >= function.getNumResults()) return std::nullopt;
    return text_of(function.getResultAttr(static_cast<unsigned>(index), name));
  }

  std::optional<region> function_named(op o, std::string_view attribute) {
    return body_of(resolve(o, o->getAttrOfType<mlir::SymbolRefAttr>(attribute)));
  }

  /// In alphabetical order.
  std::vector<std::string> attribute_names(op o) {
    std::vector<std::string> names;
    for (const mlir::NamedAttribute each :
         kind_of(o).is_registered ? o->getAttrDictionary() : inherited_attributes(o)) {
      names.push_back(each.getName().str());
    }
    return names;
  }

  static bool declares_attribute(op o, std::string_view name) {
    return llvm::any_of(o->getName().getAttributeNames(), [&](mlir::StringAttr declared) {
      return declared.getValue() == llvm::StringRef{name};
    });
  }

  void copy_attribute(op source, op target, std::string_view name) {
    modify(target, [&] { target->setAttr(name, source->getAttr(name)); });
  }

  void set_integer_attribute(op o, std::string_view name, std::int64_t number) {
    modify(o, [&] {
      o->setAttr(name, mlir::IntegerAttr::get(mlir::IntegerType::get(o->getContext(), 64), number));
    });
  }

  void remove_attribute(op o, std::string_view name) {
    modify(o, [&] {
      o->removeDiscardableAttr(name);
      // `removeAttr` would leave a null entry among the properties of an unregistered op.
      const auto properties = kind_of(o).is_registered ? nullptr : o->getPropertiesAsAttribute();
      if (const auto dictionary = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(properties)) {
        mlir::NamedAttrList rest{dictionary};
        rest.erase(name);
        *o->getPropertiesStorage().as<mlir::Attribute*>() =
            rest.empty() ? nullptr : rest.getDictionary(o->getContext());
      }
    });
  }

  static bool same_operation(op a, op b) {
    return a->getName() == b->getName() && a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
           a->getResultTypes() == b->getResultTypes() &&
           (a->getPropertiesStorageSize() == 0 ||
            a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage()));
  }

  static std::size_t operation_hash(op o) {
    std::uint64_t hash = mix_address(hash_of_results(o), o->getName().getAsOpaquePointer());
    hash = mix_address(hash, o->getRawDictionaryAttrs().getAsOpaquePointer());
    return o->getPropertiesStorageSize() != 0 ? mix_hash(hash, o->hashProperties()) : hash;
  }

  /// Zero for any op but a call, since `operation_hash` already covers all of that.
  std::size_t exact_hash(op o) {
    const llvm::StringRef callee = kind_of(o).callee_attribute;
    return callee.empty() ? 0 : mix_hash(hash_but_for(o, callee), hash_of_results(o));
  }

  // Not static, so that a derived adapter with a comparison of its own does not get it.
  [[nodiscard]] std::size_t argument_hash(value v) const {
    return mix_address(0, v.getType().getAsOpaquePointer());
  }

  std::size_t header_hash(region body) {
    const op function = body->getParentOp();
    if (function->getNumRegions() != 1 || is_distinct(function)) return mix_address(0, function);
    std::uint64_t hash = hash_but_for(function, mlir::SymbolTable::getSymbolAttrName());
    for (const value operand : function->getOperands())
      hash = mix_address(hash, operand.getAsOpaquePointer());
    return mix_address(hash, function->getBlock());
  }

  bool same_call(op a, op b) {
    return same_but_for(a, b, kind_of(a).callee_attribute) && a->getResultTypes() == b->getResultTypes();
  }

  bool same_header(region a, region b) {
    const op first = a->getParentOp();
    const op second = b->getParentOp();
    return first->getBlock() == second->getBlock() && first->getNumRegions() == 1 &&
           first->getOperands() == second->getOperands() &&
           same_but_for(first, second, mlir::SymbolTable::getSymbolAttrName()) &&
           (a == b || !is_distinct(first));
  }

 protected:
  /// Declared attributes first. Unlike `getAttrDictionary`, this interns nothing.
  mlir::NamedAttrList all_attributes(op o) {
    if (!kind_of(o).is_registered) return mlir::NamedAttrList{inherited_attributes(o)};
    mlir::NamedAttrList all;
    if (o->getPropertiesStorageSize() != 0) o->getName().populateInherentAttrs(o, all);
    all.append(o->getRawDictionaryAttrs().getValue());
    return all;
  }

 private:
  static std::optional<std::string> text_of(mlir::Attribute attribute) {
    const auto text = llvm::dyn_cast_if_present<mlir::StringAttr>(attribute);
    return text ? std::optional{text.str()} : std::nullopt;
  }

  bool is_distinct(op function) { return !has_no_settings(function) && must_stay_distinct(function); }

  /// Types and attributes are interned, so an address stands for the whole of one.
  static std::uint64_t mix_address(std::uint64_t hash, const void* address) {
    return mix_hash(hash, std::hash<const void*>{}(address));
  }

  static std::uint64_t hash_of_results(op o) {
    std::uint64_t hash = 0;
    for (const value result : results(o)) hash = mix_address(hash, result.getType().getAsOpaquePointer());
    return hash;
  }

  std::uint64_t hash_but_for(op o, llvm::StringRef name) {
    std::uint64_t hash = mix_address(0, o->getName().getAsOpaquePointer());
    for (const mlir::NamedAttribute each : all_attributes(o)) {
      hash = mix_address(hash, each.getName().getAsOpaquePointer());
      if (each.getName() != name) hash = mix_address(hash, each.getValue().getAsOpaquePointer());
    }
    return hash;
  }

  bool same_but_for(op a, op b, llvm::StringRef name) {
    if (a->getName() != b->getName()) return false;
    const mlir::NamedAttrList first = all_attributes(a);
    const mlir::NamedAttrList second = all_attributes(b);
    return std::ranges::equal(first, second, [&](mlir::NamedAttribute x, mlir::NamedAttribute y) {
      return x.getName() == y.getName() && (x.getValue() == y.getValue() || x.getName() == name);
    });
  }
};

}  // namespace regraft::detail
