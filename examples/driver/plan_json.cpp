// Writes a partition plan as JSON.
#include "driver/plan_json.hpp"

#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

namespace regraft::driver {
namespace plan_format {
namespace {

using json = nlohmann::ordered_json;
using record = passes::detail::plan_record;

/// It rises when a field goes or changes its meaning, and not when one is added.
constexpr int version = 1;

/// Unlike the words of `reason`, these are kept.
std::string_view name_of(refusal_kind kind) {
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

template <std::integral Number>
json or_null(const std::optional<Number>& number) {
  return number ? json(*number) : json();
}

json or_null(const std::string& name) { return name.empty() ? json() : json(name); }

json entry(const passes::detail::byte_tally& tally) {
  return {{"values", tally.values}, {"bytes", tally.bytes}, {"unsized", tally.unsized}};
}

json entry(const passes::detail::traffic& moved) {
  return {{"in", entry(moved.in)}, {"out", entry(moved.out)}, {"weights", entry(moved.weights)}};
}

json entry(const passes::detail::backend_totals& row) {
  return {
      {"name", or_null(row.name)}, {"groups", row.groups}, {"ops", row.ops}, {"traffic", entry(row.moved)}};
}

json entry(const passes::detail::saving& found) {
  return {{"op_names", found.op_names},
          {"backend", or_null(found.backend)},
          {"ops", found.ops},
          {"groups_saved", found.groups_saved}};
}

json entry(const record::op& op) {
  json fields{{"name", op.name}};
  if (!op.results.empty()) fields["results"] = op.results;
  return fields;
}

json entry(const record::value& value) {
  return {{"name", or_null(value.name)},
          {"op", or_null(value.op)},
          {"bytes", or_null(value.bytes)},
          {"weight", value.is_weight}};
}

json entry(const record::group& group) {
  return {{"backend", or_null(group.backend)},
          {"ops", group.ops},
          {"copies", group.copies},
          {"inputs", group.inputs},
          {"outputs", group.outputs},
          {"traffic", entry(group.moved)}};
}

json entry(const record::step& step) { return {{"group", or_null(step.group)}, {"ops", step.ops}}; }

json entry(const record::edge& edge) {
  return {{"from", edge.from},
          {"to", edge.to},
          {"values", edge.values},
          {"bytes", edge.carried.bytes},
          {"unsized", edge.carried.unsized}};
}

json entry(const record::refused& refused) {
  return {{"op", refused.op},
          {"other", or_null(refused.other)},
          {"kind", name_of(refused.kind)},
          {"reason", reason(refused.kind)}};
}

json entry(const record::block& block);

template <std::copyable Item>
json entries(const std::vector<Item>& items) {
  json list = json::array();
  for (const Item& item : items) list.push_back(entry(item));
  return list;
}

json entry(const record::block& block) {
  return {{"parent_op", or_null(block.parent_op)},
          {"steps", entries(block.steps)},
          {"edges", entries(block.edges)}};
}

json entry(const passes::detail::plan_summary& summary) {
  return {{"groups", summary.groups},
          {"lower_bound", or_null(summary.lower_bound)},
          {"groups_if_unrelated", or_null(summary.groups_if_unrelated)},
          {"grouped_ops", summary.grouped_ops},
          {"left_out_ops", summary.left_out_ops},
          {"backends", entries(summary.backends)},
          {"unsized_values", summary.unsized_values},
          {"savings", entries(summary.savings)},
          {"untried", summary.untried}};
}

json entry(const record& plan) {
  return {{"version", version},
          {"summary", entry(plan.summary)},
          {"ops", entries(plan.ops)},
          {"values", entries(plan.values)},
          {"groups", entries(plan.groups)},
          {"blocks", entries(plan.blocks)},
          {"left_out", entries(plan.left_out)},
          {"kept_apart", entries(plan.kept_apart)}};
}

}  // namespace
}  // namespace plan_format

std::string plan_writer::plan_as_json(const passes::detail::plan_record& plan) {
  return plan_format::entry(plan).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace regraft::driver
