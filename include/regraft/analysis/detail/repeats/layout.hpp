// The one signature that serves every copy of a family.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/repeats/repeat_graph.hpp>
#include <regraft/analysis/repeat_plan.hpp>

namespace regraft::detail {

struct family_layout {
  enum class origin : std::uint8_t { member, parameter, constant };

  /// Where the function gets a value. Parameters and constants are numbered by their first use.
  struct source {
    origin from = origin::member;
    std::uint32_t number = 0;
  };

  struct output {
    std::uint32_t column = 0;
    std::uint32_t result = 0;
  };

  std::vector<source> sources;  ///< For each slot of each column.
  std::vector<output> outputs;  ///< Each result that is used outside any copy.
  repeat_summary summary;
  /// The first reason why there can be no such function.
  std::optional<refusal<digraph::vertex>> fault;
  /// The columns that are not involved in a fault. If the fault concerns the table as a whole, that is all of
  /// them.
  std::vector<std::uint32_t> sound_columns;
};

/// Two slots share a parameter only if they have the same value in every copy. It compares labels and wiring
/// exactly, so nothing rests on the hashes by which a table was found.
class layout_maker {
  using vertex = digraph::vertex;
  using slot = repeat_graph::slot;
  using origin = family_layout::origin;

 public:
  explicit layout_maker(const repeat_graph& graph) : graph_(graph), inner_uses_(graph.values.size()) {}

  /// `index` is that of the table.
  family_layout lay_out(const family_table& table, const table_index& index) {
    table_ = &table;
    made_ = {};
    made_.summary = {.copies = table.copies, .ops = table.ops_per_copy(graph_)};
    is_faulty_.assign(table.columns(), false);
    first_uses_.clear();
    parameters_.clear();
    if (has_equal_labels()) {
      for (std::uint32_t c = 0; c < table.columns(); ++c) add_sources(c, index);
      for (std::uint32_t c = 0; c < table.columns(); ++c) add_outputs(c);
      check_repeated_inputs();
      check_limits();
    }
    for (std::uint32_t c = 0; c < table.columns(); ++c) {
      if (!is_faulty_[c]) made_.sound_columns.push_back(c);
    }
    for (const std::uint32_t value : std::exchange(counted_, {})) inner_uses_[value] = 0;
    return std::move(made_);
  }

 private:
  struct slot_place {
    std::uint32_t column;
    std::uint32_t index;
  };

  struct first_use {
    slot_place place;
    family_layout::source source;
  };

  [[nodiscard]] const slot& slot_at(const slot_place& place, std::uint32_t copy) const {
    return graph_.slots_of(table_->at(place.column, copy))[place.index];
  }

  void blame(refusal_kind kind, std::uint32_t c, std::uint32_t copy) {
    is_faulty_[c] = true;
    if (!made_.fault) made_.fault = {kind, table_->at(0, copy), table_->at(c, copy)};
  }

  bool has_equal_labels() {
    for (std::uint32_t c = 0; c < table_->columns(); ++c) {
      for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
        const std::uint32_t label = graph_.ops[table_->at(c, copy)].label;
        if (label == no_index) blame(refusal_kind::cannot_outline, c, copy);
        if (label != graph_.ops[table_->at(c, 0)].label) blame(refusal_kind::copies_differ, c, copy);
      }
    }
    return !made_.fault;
  }

  void add_sources(std::uint32_t c, const table_index& index) {
    for (slot_place place{c, 0}; place.index < graph_.ops[table_->at(c, 0)].slot_count; ++place.index) {
      const slot& first = slot_at(place, 0);
      const std::uint32_t from = index.column_in(0, graph_.producer(first));
      for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
        const slot& used = slot_at(place, copy);
        if (index.column_in(copy, graph_.producer(used)) != from ||
            (from != no_index && graph_.result_index(used) != graph_.result_index(first))) {
          blame(refusal_kind::copies_differ, c, copy);
        } else if (from != no_index) {
          count_inner_uses(used);
        } else if (!used.can_enter) {
          blame(refusal_kind::cannot_pass_in, c, copy);
        }
      }
      made_.sources.push_back(from != no_index ? family_layout::source{} : outer_source(place));
    }
  }

  family_layout::source outer_source(const slot_place& place) {
    const std::uint32_t constant = graph_.values[slot_at(place, 0).value].constant;
    bool stays_inside = constant != no_index;
    std::uint64_t hash = 0;
    for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
      const std::uint32_t value = slot_at(place, copy).value;
      stays_inside = stays_inside && graph_.values[value].constant == constant;
      hash = mix_hash(hash, value);
    }
    for (std::uint32_t copy = 0; stays_inside && copy < table_->copies; ++copy) {
      if (count_inner_uses(slot_at(place, copy))) ++made_.summary.freed_constants;
    }
    if (const first_use* known = first_uses_.find(hash);
        known != nullptr && has_same_values(known->place, place))
      return known->source;
    if (!stays_inside) parameters_.push_back(place);
    std::size_t& count = stays_inside ? made_.summary.constants : made_.summary.inputs;
    first_uses_[hash] = {
        place, {stays_inside ? origin::constant : origin::parameter, static_cast<std::uint32_t>(count++)}};
    return first_uses_[hash].source;
  }

  [[nodiscard]] bool has_same_values(const slot_place& a, const slot_place& b) const {
    for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
      if (slot_at(a, copy).value != slot_at(b, copy).value) return false;
    }
    return true;
  }

  /// True if the value then has no other use.
  bool count_inner_uses(const slot& used) {
    counted_.push_back(used.value);
    return (inner_uses_[used.value] += used.uses) == graph_.values[used.value].uses;
  }

  void add_outputs(std::uint32_t c) {
    for (std::uint32_t result = 0; result < graph_.ops[table_->at(c, 0)].result_count; ++result) {
      bool leaves = false;
      std::uint32_t held_in = no_index;
      for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
        const std::uint32_t value = graph_.ops[table_->at(c, copy)].first_result + result;
        leaves = leaves || inner_uses_[value] != graph_.values[value].uses;
        if (!graph_.values[value].can_leave) held_in = copy;
      }
      if (!leaves) continue;
      if (held_in != no_index) blame(refusal_kind::cannot_pass_out, c, held_in);
      made_.outputs.push_back({c, result});
    }
    made_.summary.outputs = made_.outputs.size();
  }

  /// Where one copy has two values, another may have the same one twice.
  void check_repeated_inputs() {
    for (std::uint32_t copy = 0; copy < table_->copies; ++copy) {
      passed_.clear();
      for (const slot_place& place : parameters_) {
        const slot& used = slot_at(place, copy);
        if (!used.can_enter_twice && !passed_.insert(used.value).second)
          blame(refusal_kind::cannot_pass_in, place.column, copy);
      }
    }
  }

  void check_limits() {
    for (const vertex first : table_->column(0)) {
      if (made_.fault) return;
      const call_limits& limits = graph_.blocks[graph_.ops[first].block].limits;
      if (made_.summary.outputs > limits.max_outputs) made_.fault = {refusal_kind::too_many_outputs, first};
      if (made_.summary.inputs > limits.max_inputs) made_.fault = {refusal_kind::too_many_inputs, first};
    }
  }

  const repeat_graph& graph_;
  const family_table* table_ = nullptr;
  family_layout made_;
  std::vector<bool> is_faulty_;  // By column.
  handle_map<std::uint64_t, std::hash<std::uint64_t>, first_use> first_uses_;
  std::vector<slot_place> parameters_;  // The first use of each.
  handle_set<std::uint32_t, std::hash<std::uint32_t>> passed_;
  std::vector<std::uint32_t> inner_uses_;  // By value. Zero between calls.
  std::vector<std::uint32_t> counted_;
};

/// The first member of the copy that stands before one that it must follow, if any. For a convex copy.
inline std::optional<digraph::vertex> early_member(const repeat_graph& graph, const family_table& table,
                                                   const table_index& index, std::uint32_t copy) {
  for (std::uint32_t c = 0; c < table.columns(); ++c) {
    for (const digraph::vertex needed : graph.dependences.predecessors(table.at(c, copy))) {
      const std::uint32_t from = index.column_in(copy, needed);
      if (from != no_index && from > c) return table.at(c, copy);
    }
  }
  return std::nullopt;
}

}  // namespace regraft::detail
