// Builds JSON values of numbers, names, lists and the summary of a plan.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/passes/detail/partition/plan_summary.hpp>
#include <regraft/passes/json_value.hpp>

namespace regraft::passes::detail::json {

inline json_value number(std::optional<std::uint64_t> count) {
  return count ? json_value{*count} : json_value{};
}

inline json_value text(std::string_view bytes) { return {std::string{bytes}}; }

inline json_value text_or_null(std::string_view bytes) { return bytes.empty() ? json_value{} : text(bytes); }

template <std::ranges::input_range Items, std::invocable<std::ranges::range_reference_t<Items>> Entry>
json_value list(Items&& items, Entry entry) {
  json_value::list all;
  for (auto&& item : items) all.push_back(entry(item));
  return {std::move(all)};
}

/// A braced list of fields would copy each of them, and some hold the whole program.
class object {
 public:
  object&& with(std::string_view key, json_value field) && {
    fields_.push_back({key, std::move(field)});
    return std::move(*this);
  }
  explicit(false) operator json_value() && { return {std::move(fields_)}; }

 private:
  json_value::object fields_;
};

/// Unlike the words of `reason`, these are kept.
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
