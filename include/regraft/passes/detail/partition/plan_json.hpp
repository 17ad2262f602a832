// The file of the option `json`. docs/reading-a-plan.md has its format.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/analysis/detail/printing/plan_survey.hpp>
#include <regraft/analysis/plan_steps.hpp>
#include <regraft/passes/detail/partition/json_parts.hpp>
#include <regraft/passes/detail/partition/traffic_meter.hpp>

namespace regraft::passes::detail {

template <host Host>
class plan_json_builder {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;

  /// It rises when a field goes or changes its meaning, and not when one is added.
  static constexpr std::uint64_t version = 1;

  static constexpr bool names_values = requires(Host& tool, value v) {
    { tool.value_name(v) } -> std::convertible_to<std::string_view>;
  };

 public:
  plan_json_builder(Host& tool, const partition_plan_t<ir_type>& plan, const plan_context<Host>& context)
      : tool_(tool),
        ir_(tool.ir()),
        plan_(plan),
        ops_(regraft::detail::numbered_ops(ir_, plan)),
        meter_(ir_, context),
        boundary_(ir_) {}

  /// For a plan that has passed `recheck`.
  json_value build(const plan_summary& summary) {
    // These two give the values their numbers.
    json_value groups = json::list(plan_.groups, [&](const auto& group) { return group_entry(group); });
    const auto steps = regraft::plan_steps(ir_, plan_);
    json_value blocks = json::list(steps.blocks, [&](const auto& block) { return block_entry(block); });
    const auto merge_entry = [&](const refused_merge_t<ir_type>& refused) {
      return refusal_entry(refused.kind, refused.first, refused.second);
    };
    return json::object{}
        .with("version", json::number(version))
        .with("summary", json::of(summary))
        .with("ops", json::list(ops_.ops(), [&](op o) { return op_entry(o); }))
        .with("values", json::list(values_.keys(), [&](value v) { return value_entry(v); }))
        .with("groups", std::move(groups))
        .with("blocks", std::move(blocks))
        .with("left_out", left_out())
        .with("kept_apart", json::list(plan_.refused_merges, merge_entry));
  }

 private:
  /// Null too for an op above the plan's scopes.
  [[nodiscard]] json_value op_number(std::optional<op> o) const {
    return o && ops_.contains(*o) ? json::number(ops_.find(*o)) : json_value{};
  }

  [[nodiscard]] json_value op_numbers(std::span<const op> ops) const {
    return json::list(ops, [&](op o) { return op_number(o); });
  }

  /// Of use sites or results.
  template <std::ranges::input_range Places>
  json_value value_numbers(const Places& places) {
    return json::list(places, [&](const auto& place) {
      const auto [number, is_new] = values_.insert(boundary_.of(place));
      return json::number(number);
    });
  }

  std::string name_of([[maybe_unused]] value v) {
    if constexpr (names_values) {
      return std::string{tool_.value_name(v)};
    } else {
      return {};
    }
  }

  json_value op_entry(op o) {
    json_value::object fields;
    fields.push_back({"name", json::text(ir_traits<ir_type>::op_name(ir_, o))});
    if constexpr (names_values) {
      json_value::list results;
      for (const value result : ir_.results(o)) results.push_back(json::text(name_of(result)));
      if (!results.empty()) fields.push_back({"results", json_value{std::move(results)}});
    }
    return {std::move(fields)};
  }

  json_value value_entry(value v) {
    return json::object{}
        .with("name", json::text_or_null(name_of(v)))
        .with("op", op_number(ir_.defining_op(v)))
        .with("bytes", json::number(meter_.size_of(v)))
        .with("weight", {meter_.is_weight(v)});
  }

  json_value group_entry(const op_group_t<ir_type>& group) {
    traffic moved;
    meter_.add(group, moved);
    return json::object{}
        .with("backend", json::text_or_null(group.key))
        .with("ops", op_numbers(group.ops))
        .with("copies", op_numbers(group.copies))
        .with("inputs", value_numbers(group.inputs))
        .with("outputs", value_numbers(group.outputs))
        .with("traffic", json::of(moved));
  }

  json_value block_entry(const block_steps<op, block_t<ir_type>>& block) {
    const auto step_entry = [&](const plan_step<op>& step) -> json_value {
      return json::object{}.with("group", json::number(step.group)).with("ops", op_numbers(step.ops));
    };
    return json::object{}
        .with("parent_op", op_number(ir_.parent_op(ir_.parent_region(block.block))))
        .with("steps", json::list(block.steps, step_entry))
        .with("edges", json::list(block.edges, [&](const step_edge<op>& edge) { return edge_entry(edge); }));
  }

  json_value edge_entry(const step_edge<op>& edge) {
    byte_tally carried;
    for (const op_result<op>& result : edge.values) carried.add(meter_.size_of(boundary_.of(result)));
    return json::object{}
        .with("from", json::number(edge.from))
        .with("to", json::number(edge.to))
        .with("values", value_numbers(edge.values))
        .with("bytes", json::number(carried.bytes))
        .with("unsized", json::number(carried.unsized));
  }

  [[nodiscard]] json_value left_out() const {
    json_value::list all;
    for (const auto& refused : plan_.refusals) {
      if (!refused.op || refused.kind == refusal_kind::pinned) continue;
      all.push_back(refusal_entry(refused.kind, *refused.op, refused.witness));
    }
    return {std::move(all)};
  }

  [[nodiscard]] json_value refusal_entry(refusal_kind kind, op refused, std::optional<op> other) const {
    return json::object{}
        .with("op", op_number(refused))
        .with("other", other != refused ? op_number(other) : json_value{})
        .with("kind", json::text(json::name_of(kind)))
        .with("reason", json::text(reason(kind)));
  }

  Host& tool_;
  ir_type& ir_;
  const partition_plan_t<ir_type>& plan_;
  op_order<ir_type> ops_;
  set_of<ir_type, value> values_;
  traffic_meter<Host> meter_;
  regraft::detail::boundary_values<ir_type> boundary_;
};

}  // namespace regraft::passes::detail
