// The summary of a plan, and the names of refusals, as JSON values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/passes/detail/json_builder.hpp>
#include <regraft/passes/detail/partition/plan_summary.hpp>

namespace regraft::passes::detail::json {

/// Unlike the text of `reason`, these names stay the same in later releases.
inline std::string_view name_of(refusal_kind kind) {
  using enum refusal_kind;
  constexpr auto names = std::to_array<std::pair<refusal_kind, std::string_view>>({
      {barred_value, "barred_value"},
      {cannot_call, "cannot_call"},
      {cannot_clone, "cannot_clone"},
      {cannot_outline, "cannot_outline"},
      {cannot_pass_in, "cannot_pass_in"},
      {cannot_pass_out, "cannot_pass_out"},
      {constraint_blocked, "constraint_blocked"},
      {copied_instead, "copied_instead"},
      {cycle, "cycle"},
      {declined, "declined"},
      {different_blocks, "different_blocks"},
      {different_keys, "different_keys"},
      {explicit_order, "explicit_order"},
      {frame_bound, "frame_bound"},
      {only_constants, "only_constants"},
      {path_between, "path_between"},
      {region_takes_no_ops, "region_takes_no_ops"},
      {too_few_ops, "too_few_ops"},
      {too_heavy, "too_heavy"},
      {too_many_copies, "too_many_copies"},
      {too_many_inputs, "too_many_inputs"},
      {too_many_ops, "too_many_ops"},
      {too_many_outputs, "too_many_outputs"},
      {unit_incomplete, "unit_incomplete"},
      {unprofitable, "unprofitable"},
  });
  for (const auto& [each, name] : names) {
    if (each == kind) return name;
  }
  return "other";
}

inline json_value of(const byte_tally& tally) {
  return object{}
      .with("values", number(tally.values))
      .with("bytes", number(tally.bytes))
      .with("unsized", number(tally.unsized));
}

inline json_value of(const traffic& moved) {
  return object{}.with("in", of(moved.in)).with("out", of(moved.out)).with("weights", of(moved.weights));
}

inline json_value of(const backend_totals& row) {
  return object{}
      .with("name", text_or_null(row.name))
      .with("groups", number(row.groups))
      .with("ops", number(row.ops))
      .with("traffic", of(row.moved));
}

inline json_value of(const saving& found) {
  return object{}
      .with("op_names", list(found.op_names, text))
      .with("backend", text_or_null(found.backend))
      .with("ops", number(found.ops))
      .with("groups_saved", number(found.groups_saved));
}

inline json_value of(const plan_summary& summary) {
  const auto entry = [](const auto& item) { return of(item); };
  return object{}
      .with("groups", number(summary.groups))
      .with("lower_bound", number(summary.lower_bound))
      .with("groups_if_unrelated", number(summary.groups_if_unrelated))
      .with("grouped_ops", number(summary.grouped_ops))
      .with("left_out_ops", number(summary.left_out_ops))
      .with("backends", list(summary.backends, entry))
      .with("unsized_values", number(summary.unsized_values))
      .with("savings", list(summary.savings, entry))
      .with("untried", number(summary.untried));
}

}  // namespace regraft::passes::detail::json
