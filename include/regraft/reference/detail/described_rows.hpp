// The rows of StableHLO, CHLO, TOSA, linalg and tensor, made from the lists that the MLIR adapter uses too,
// and of the ops that a model's hand-written kernels add to those.
//
// They are many, so all tables share them, and they are made when an op of those dialects is first met.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/forms.hpp>
#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/adapters/detail/mlir_rules/stablehlo.hpp>
#include <regraft/reference/detail/standard_rows.hpp>
#include <regraft/reference/op_row.hpp>

namespace regraft::reference::detail {

/// What a row has no field for. The op at hand then has a say in its effects.
struct op_description {
  rules::op_form form = rules::op_form::plain;
  /// Set for StableHLO and CHLO, and `traps` for the others.
  const rules::hlo_ops* hlo = nullptr;
  rules::trap_rule traps = rules::trap_rule::declared;
  bool needs_constants = false;
  bool needs_parent = false;
  bool forbids_calls = false;
  /// Its regions may capture, but its specification does not allow them to start.
  bool is_sealed = false;
  /// Those of the standard row.
  op_effects effects = {};
};

struct row_origins {
  static const op_description* read(const op_row& row) { return row.origin.description_; }
  static void write(op_row& row, const op_description* description) { row.origin.description_ = description; }
};

/// Null for a row that does not come from `described_rows`.
inline const op_description* description_of(const op_row& row) { return row_origins::read(row); }

/// For a row that has a description: false if a user has given it other effects, which then apply as they
/// stand.
inline bool has_standard_effects(const op_row& row) { return description_of(row)->effects == row.effects; }

inline rules::op_form form_of(const op_row& row) {
  return description_of(row) != nullptr ? description_of(row)->form : rules::op_form::plain;
}

inline bool is_hlo(const op_row& row) {
  return description_of(row) != nullptr && description_of(row)->hlo != nullptr;
}

class described_rows {
 public:
  /// Null for an op that is not listed.
  static const op_row* find(std::string_view name) {
    constexpr std::string_view dialects = "affine bufferization chlo linalg stablehlo tensor tosa vector";
    if (!rules::has_word(dialects, rules::dialect_of(name))) return nullptr;
    static const described_rows all;
    const auto found = all.entries_.find(name);
    return found != all.entries_.end() ? &found->second.row : nullptr;
  }

 private:
  struct entry {
    op_description description;
    op_row row;
  };

  described_rows() {
    for (const rules::hlo_ops& ops : rules::hlo_op_rows) {
      for (const std::string_view word : rules::words_of(ops.names))
        add_hlo_op(full_name(ops.dialect, word), ops);
    }
    for (const rules::known_ops& ops : rules::known_op_rows) {
      const bool is_on_vectors = ops.dialect == "vector" && ops.traps == rules::trap_rule::never;
      if (!is_on_vectors && !rules::has_word("linalg tensor tosa", ops.dialect)) continue;
      for (const std::string_view word : rules::words_of(ops.names))
        add_upstream_op(full_name(ops.dialect, word), ops);
    }
    // They give a result of the op around them, and no flow is known there.
    entries_.erase("tensor.parallel_insert_slice");
    entries_.erase("vector.yield");
    add_kernel_ops();
    for (const char* const name :
         {"tosa.variable_read", "tosa.variable_write", "tosa.variable.read", "tosa.variable.write"})
      add(name, {.needs_constants = true}, unknown_effects);
    add("tosa.custom", {.needs_constants = true}, unknown_effects).shape = op_shape::unknown;
  }

  static std::string full_name(std::string_view dialect, std::string_view word) {
    return std::string(dialect).append(".").append(word);
  }

  void add_hlo_op(const std::string& name, const rules::hlo_ops& ops) {
    add(name,
        {.form = ops.form,
         .hlo = &ops,
         .needs_constants = ops.needs_constants,
         .forbids_calls = ops.form == rules::op_form::closed_body},
        worst_effects(ops.effects));
  }

  void add_upstream_op(const std::string& name, const rules::known_ops& ops) {
    const rules::op_form form = rules::upstream_form(name);
    const bool is_total = ops.traps == rules::trap_rule::never;
    const bool takes_memory = ops.dialect == "linalg" && !is_total;
    const resource_set touched = takes_memory ? memory_resource : 0;
    op_row& row = add(name,
                      {.form = form,
                       .traps = ops.traps,
                       .needs_constants = ops.needs_constants,
                       .needs_parent = name == "linalg.index",
                       .forbids_calls = !rules::has_word(rules::tensor_ops_that_hold_calls, name),
                       .is_sealed = rules::passes_values(form)},
                      {.reads = touched, .writes = touched, .may_trap = !is_total});
    if (takes_memory) row.memory = memory_role::access;
  }

  void add_kernel_ops() {
    const op_description traps{.traps = rules::trap_rule::always};
    for (const char* const name : {"bufferization.to_buffer", "bufferization.to_memref"})
      add(name, traps, {.reads = all_resources, .may_trap = true, .allocates = true});
    add("bufferization.to_tensor", traps, {.reads = memory_resource, .may_trap = true});
    add("vector.load", traps, {.reads = memory_resource, .may_trap = true}).memory = memory_role::access;
    add("vector.store", traps, {.writes = memory_resource, .may_trap = true}).memory = memory_role::access;
    // Its body may be edited, but nothing moves in or out.
    add("affine.for", traps, {.may_trap = true}).regions = code_region(frequency::unknown);
    add("affine.yield", {.traps = rules::trap_rule::never}, {}).shape = op_shape::exit;
  }

  static op_effects worst_effects(rules::hlo_effects rule) {
    if (rule == rules::hlo_effects::unique) return {.allocates = true};
    return rule > rules::hlo_effects::unique ? unknown_effects
                                             : op_effects{.may_trap = rule != rules::hlo_effects::pure};
  }

  op_row& add(const std::string& name, const op_description& description, const op_effects& effects) {
    using enum rules::op_form;
    auto& [key, added] = *entries_.try_emplace(name).first;
    const rules::op_form form = description.form;
    added.description = description;
    added.description.effects = effects;
    added.row = {.name = key, .shape = op_shape::plain, .effects = effects};
    row_origins::write(added.row, &added.description);
    if (form == constant || form == yield) {
      added.row.shape = form == constant ? op_shape::constant : op_shape::yield;
    } else if (form != plain) {
      added.row.regions = rules::region_facts_of(form);
    }
    if (rules::passes_values(form)) added.row.shape = form == loop ? op_shape::while_loop : op_shape::scope;
    if (form == conditional) added.row.control_operands = 1;
    return added.row;
  }

  std::map<std::string, entry, std::less<>> entries_;
};

}  // namespace regraft::reference::detail
