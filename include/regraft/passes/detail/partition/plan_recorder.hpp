// Copies a plan and its steps into plain data, for the option `json`.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/analysis/detail/printing/plan_survey.hpp>
#include <regraft/analysis/plan_steps.hpp>
#include <regraft/passes/detail/partition/traffic_meter.hpp>

namespace regraft::passes::detail {

/// The library has no JSON of its own, so the tools lend it theirs.
template <class Host>
concept writes_json = requires(Host& tool, const plan_record& record) {
  { tool.plan_as_json(record) } -> std::convertible_to<std::string>;
};

template <host Host>
class plan_recorder {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;
  using numbers = plan_record::numbers;

  static constexpr bool names_values = requires(Host& tool, value v) {
    { tool.value_name(v) } -> std::convertible_to<std::string_view>;
  };

 public:
  plan_recorder(Host& tool, const partition_plan_t<ir_type>& plan, const plan_context<Host>& context)
      : tool_(tool),
        ir_(tool.ir()),
        plan_(plan),
        ops_(regraft::detail::numbered_ops(ir_, plan)),
        meter_(ir_, context),
        boundary_(ir_) {}

  /// For a plan that has passed `recheck`.
  plan_record record(const plan_summary& summary) {
    record_.summary = summary;
    for (const op o : ops_.ops()) add_op(o);
    for (const auto& group : plan_.groups) add_group(group);
    for (const auto& block : regraft::plan_steps(ir_, plan_).blocks) add_block(block);
    for (const auto& refused : plan_.refusals) {
      if (!refused.op || refused.kind == refusal_kind::pinned) continue;
      const auto witness = refused.witness != refused.op ? number_of(refused.witness) : std::nullopt;
      record_.left_out.push_back({refused.kind, ops_.find(*refused.op), witness});
    }
    for (const auto& refused : plan_.refused_merges)
      record_.kept_apart.push_back({refused.kind, ops_.find(refused.first), ops_.find(refused.second)});
    return std::move(record_);
  }

 private:
  /// Empty too for an op above the plan's scopes.
  [[nodiscard]] std::optional<std::size_t> number_of(std::optional<op> o) const {
    if (!o || !ops_.contains(*o)) return std::nullopt;
    return ops_.find(*o);
  }

  [[nodiscard]] numbers numbers_of(std::span<const op> ops) const {
    numbers all;
    all.reserve(ops.size());
    for (const op o : ops) all.push_back(ops_.find(o));
    return all;
  }

  std::string name_of([[maybe_unused]] value v) {
    if constexpr (names_values) {
      return std::string{tool_.value_name(v)};
    } else {
      return {};
    }
  }

  std::size_t add_value(value v) {
    const auto [number, is_new] = values_.insert(v);
    if (is_new)
      record_.values.push_back(
          {name_of(v), number_of(ir_.defining_op(v)), meter_.size_of(v), meter_.is_weight(v)});
    return number;
  }

  void add_op(op o) {
    auto& entry = record_.ops.emplace_back();
    entry.name = ir_traits<ir_type>::op_name(ir_, o);
    if constexpr (names_values) {
      for (const value result : ir_.results(o)) entry.results.push_back(name_of(result));
    }
  }

  void add_group(const op_group_t<ir_type>& group) {
    plan_record::group entry{group.key, numbers_of(group.ops), numbers_of(group.copies)};
    for (const auto& site : group.inputs) entry.inputs.push_back(add_value(boundary_.of(site)));
    for (const auto& result : group.outputs) entry.outputs.push_back(add_value(boundary_.of(result)));
    meter_.add(group, entry.moved);
    record_.groups.push_back(std::move(entry));
  }

  void add_block(const block_steps<op, block_t<ir_type>>& block) {
    plan_record::block entry{number_of(ir_.parent_op(ir_.parent_region(block.block)))};
    for (const plan_step<op>& step : block.steps) entry.steps.push_back({step.group, numbers_of(step.ops)});
    for (const step_edge<op>& edge : block.edges) {
      plan_record::edge link{edge.from, edge.to};
      for (const op_result<op>& result : edge.values) {
        link.values.push_back(add_value(boundary_.of(result)));
        link.carried.add(record_.values[link.values.back()].bytes);
      }
      entry.edges.push_back(std::move(link));
    }
    record_.blocks.push_back(std::move(entry));
  }

  Host& tool_;
  ir_type& ir_;
  const partition_plan_t<ir_type>& plan_;
  op_order<ir_type> ops_;
  set_of<ir_type, value> values_;
  traffic_meter<Host> meter_;
  regraft::detail::boundary_values<ir_type> boundary_;
  plan_record record_;
};

}  // namespace regraft::passes::detail
