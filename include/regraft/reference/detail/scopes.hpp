// Resolves symbol references by scope, as MLIR does.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <regraft/reference/detail/row_cache.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

/// The name that an op defines, or nothing.
inline std::string_view symbol_name(const module& program, const op& subject) {
  return unquote(attribute_text(program, subject, "sym_name"));
}

inline bool is_private(const module& program, const op& symbol) {
  return attribute_text(program, symbol, "sym_visibility") == "\"private\"";
}

/// Facts about the ops that enclose a region.
struct surroundings {
  /// The nearest op that is a symbol table, or is unknown and holds symbols.
  op* table = nullptr;
  /// It is in a described function of a described table, and in no op that may be a function or a kernel.
  bool in_function = false;
  /// An unknown op lies on the way to the table, or is it.
  bool under_unknown_op = false;
  /// The nearest described function. Code that has been outlined may still name the one that it came from,
  /// whose settings the new one shares.
  op* function = nullptr;
  /// An `affine` op lies around it, or did before it moved.
  bool under_affine_op = false;

  /// Whether a move from one to the other can leave what is remembered about inner regions as it is.
  [[nodiscard]] bool is_like(const surroundings& other) const {
    return table == other.table && in_function == other.in_function &&
           under_unknown_op == other.under_unknown_op;
  }
};

/// Remembers each region's surroundings and each table's symbols, so that no query walks a nest twice.
class scope_cache {
 public:
  surroundings around(const module& program, row_cache& rows, const region* start) {
    std::vector<const region*> path;
    surroundings found;
    for (const region* at = start; at != nullptr;) {
      if (const auto known = regions_.find(at); known != regions_.end()) {
        found = known->second;
        break;
      }
      path.push_back(at);
      at = region_of(*at->parent);
    }
    for (; !path.empty(); path.pop_back()) {
      found = enter(program, rows(*path.back()->parent), path.back()->parent, found);
      regions_[path.back()] = found;
    }
    return found;
  }

  surroundings around(const module& program, row_cache& rows, const op& subject) {
    return around(program, rows, region_of(subject));
  }

  /// The op that `path` names as seen from `user`, or null. Nothing outside a described table is visible in
  /// it.
  op* resolve(const module& program, row_cache& rows, const op& user,
              std::span<const std::string_view> path) {
    op* table = around(program, rows, user).table;
    while (table != nullptr && find(program, table, path.front()) == nullptr &&
           rows(*table).shape != op_shape::symbol_table) {
      table = around(program, rows, *table).table;
    }
    for (const std::string_view name : path) {
      if (table != nullptr) table = find(program, table, name);
    }
    return table;
  }

  /// The op that the attribute names, if the whole of it is one reference.
  op* resolve_attribute(const module& program, row_cache& rows, const op& user, std::string_view name) {
    const std::string_view text = attribute_text(program, user, name);
    return text.starts_with('@') ? resolve(program, rows, user, read_symbol_reference(text, 0).path)
                                 : nullptr;
  }

  /// The first symbol of this name directly in `table`, or null.
  op* find(const module& program, op* table, std::string_view name) {
    const auto& symbols = symbols_of(program, table).by_name;
    const auto found = symbols.find(name);
    const bool current =
        found != symbols.end() && !found->second->erased && symbol_name(program, *found->second) == name;
    return current ? found->second : nullptr;
  }

  /// The first of `wish`, `wish_0`, `wish_1`, ... that is free in `table`.
  std::string unused_name(const module& program, op* table, const std::string& wish) {
    std::string name = wish;
    std::size_t& suffix = symbols_of(program, table).next_suffix[wish];
    while (find(program, table, name) != nullptr) name = wish + '_' + std::to_string(suffix++);
    return name;
  }

  /// Call once `symbol` stands in a table under a new name. Erased and renamed symbols drop out by
  /// themselves.
  void add_symbol(const module& program, op* symbol) {
    const std::string_view name = symbol_name(program, *symbol);
    op* const table = parent_op(*symbol);
    if (name.empty() || table == nullptr || find(program, table, name) != nullptr) return;
    tables_[table].by_name[name] = symbol;
  }

  /// Until it is placed, a new op counts as standing where `model` does. A view may place it much later.
  void note_origin(const op& created, const op& model) {
    if (created.id >= origins_.size()) origins_.resize(2 * std::size_t{created.id});
    origins_[created.id] = region_of(model);
  }

  void forget_surroundings() {
    if (!regions_.empty()) regions_ = decltype(regions_){};
  }

 private:
  struct symbols {
    std::unordered_map<std::string_view, op*> by_name;
    std::unordered_map<std::string, std::size_t> next_suffix;
  };

  const region* region_of(const op& subject) const {
    if (subject.parent != nullptr) return subject.parent->parent;
    return subject.id < origins_.size() ? origins_[subject.id] : nullptr;
  }

  surroundings enter(const module& program, const op_row& row, op* owner, const surroundings& outer) {
    if (row.shape == op_shape::symbol_table) return {.table = owner};
    if (row.shape == op_shape::unknown) {
      if (!symbols_of(program, owner).by_name.empty()) return {.table = owner, .under_unknown_op = true};
      const bool transparent = !row.fixed_operands && symbol_name(program, *owner).empty();
      return {.table = outer.table,
              .in_function = outer.in_function && transparent,
              .under_unknown_op = true,
              .function = outer.function,
              .under_affine_op = outer.under_affine_op || owner->name.starts_with("affine.")};
    }
    surroundings inner = outer;
    if (description_of(row) != nullptr) {
      inner.in_function = outer.in_function && !description_of(row)->forbids_calls;
      inner.under_affine_op = outer.under_affine_op || owner->name.starts_with("affine.");
      // Stock MLIR does not know StableHLO, and takes such an op for a symbol table.
      inner.under_unknown_op = outer.under_unknown_op || (is_hlo(row) && owner->regions.size() == 1);
    }
    if (row.shape == op_shape::function) {
      inner.in_function =
          outer.table != nullptr && parent_op(*owner) == outer.table && !outer.under_unknown_op;
      inner.function = owner;
    }
    return inner;
  }

  symbols& symbols_of(const module& program, op* table) {
    const auto [entry, is_new] = tables_.try_emplace(table);
    if (!is_new) return entry->second;
    for (const region* const body : table->regions) {
      for (const block* const each : body->blocks) {
        for (op* member = each->first; member != nullptr; member = member->next) {
          const std::string_view name = symbol_name(program, *member);
          if (!name.empty()) entry->second.by_name.emplace(name, member);
        }
      }
    }
    return entry->second;
  }

  std::unordered_map<const region*, surroundings> regions_;
  std::unordered_map<const op*, symbols> tables_;
  std::vector<const region*> origins_;
};

}  // namespace regraft::reference::detail
