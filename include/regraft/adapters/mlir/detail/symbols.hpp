// The names in each symbol table, read on first use, and the symbols that an attribute mentions.
#pragma once

#include <array>
#include <charconv>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>
#include <mlir/IR/SymbolTable.h>

#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

inline mlir::StringAttr symbol_name(mlir::Operation* op) {
  return op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
}

class mlir_symbols {
 public:
  /// Null if the table, or a table on the way, has no such name.
  mlir::Operation* find(mlir::Operation* table, mlir::SymbolRefAttr path) {
    mlir::Operation* found = names_in(table).symbols.lookup(path.getRootReference());
    for (const mlir::FlatSymbolRefAttr step : path.getNestedReferences()) {
      if (found == nullptr || found->getNumRegions() != 1) return nullptr;
      found = names_in(found).symbols.lookup(step.getAttr());
    }
    return found;
  }

  /// Takes the first free name of `wish`, `wish_0`, `wish_1`, ...; counting goes on from the last one given.
  /// The caller stores its symbol in the entry, before any other call.
  std::pair<mlir::StringAttr, mlir::Operation*>& claim_name(mlir::Operation* table, std::string_view wish) {
    names& known = names_in(table);
    if (known.latest == nullptr || known.latest->getKey() != llvm::StringRef{wish})
      known.latest = &*known.tried.try_emplace(wish).first;
    unsigned& tried = known.latest->getValue();
    for (llvm::SmallString<64> text{wish};; text.truncate(wish.size())) {
      if (tried > 0) {
        std::array<char, std::numeric_limits<unsigned>::digits10 + 2> suffix{'_'};
        text.append(suffix.data(), std::to_chars(&suffix[1], suffix.data() + suffix.size(), tried - 1).ptr);
      }
      ++tried;
      const auto name = mlir::StringAttr::get(table->getContext(), text.str());
      if (const auto [entry, is_new] = known.symbols.try_emplace(name); is_new) return *entry;
    }
  }

  void add(mlir::Operation* table, mlir::StringAttr name, mlir::Operation* symbol) {
    names_in(table).symbols[name] = symbol;
  }

  /// The op is about to go. Any table may be inside it.
  void forget(mlir::Operation* symbol) {
    tables_.erase(symbol);
    if (const auto found = tables_.find(symbol->getParentOp()); found != tables_.end()) {
      if (const auto name = symbol_name(symbol)) found->second.symbols.erase(name);
    }
  }

  void clear() { tables_.clear(); }

  /// The symbols at any depth of the attribute. Valid until the next call.
  const std::vector<mlir::SymbolRefAttr>& mentioned_by(mlir::Attribute attribute) {
    const auto [entry, is_new] = mentions_.try_emplace(attribute);
    std::vector<mlir::SymbolRefAttr>& found = entry->second;
    if (is_new) {
      mlir::MLIRContext* const context = attribute.getContext();
      attribute.walk<mlir::WalkOrder::PreOrder>(
          [&](mlir::SymbolRefAttr symbol) {
            found.push_back(symbol);
            return mlir::WalkResult::skip();
          },
          [&](mlir::OpaqueAttr text) { read_symbols(context, text.getAttrData(), found); },
          [&](mlir::OpaqueType text) { read_symbols(context, text.getTypeData(), found); });
    }
    return found;
  }

 private:
  struct names {
    llvm::DenseMap<mlir::StringAttr, mlir::Operation*> symbols;
    llvm::StringMap<unsigned> tried;
    llvm::StringMapEntry<unsigned>* latest = nullptr;  // Wishes come in runs.
  };

  names& names_in(mlir::Operation* table) {
    const auto found = tables_.find(table);
    return found != tables_.end() ? found->second : read_names(table);
  }

  REGRAFT_NOINLINE names& read_names(mlir::Operation* table) {
    names& known = tables_[table];
    for (mlir::Operation& op : table->getRegion(0).getOps()) {
      if (const auto name = symbol_name(&op)) known.symbols.try_emplace(name, &op);
    }
    return known;
  }

  /// An unknown dialect's attribute is only text. Whatever follows an `@` in it may be a symbol.
  static void read_symbols(mlir::MLIRContext* context, llvm::StringRef text,
                           std::vector<mlir::SymbolRefAttr>& found) {
    const auto is_part = [](char c) {
      return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.' || c == '-';
    };
    while (!(text = text.split('@').second).empty()) {
      const auto name = text.starts_with('"') ? text.drop_front().split('"').first : text.take_while(is_part);
      found.push_back(mlir::FlatSymbolRefAttr::get(context, name));
    }
  }

  llvm::DenseMap<mlir::Operation*, names> tables_;
  llvm::DenseMap<mlir::Attribute, std::vector<mlir::SymbolRefAttr>> mentions_;
};

}  // namespace regraft::detail
