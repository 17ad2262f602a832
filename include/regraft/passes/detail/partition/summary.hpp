// Sums a plan up: how many groups there are, what crosses their boundaries, and why there are not fewer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/passes/detail/partition/savings.hpp>
#include <regraft/passes/detail/partition/traffic_meter.hpp>

namespace regraft::passes::detail {

template <host Host>
std::size_t count_all_ops(Host& tool) {
  std::size_t count = 0;
  regraft::walk(tool.ir(), whole_program, [&](op_t<ir_t<Host>> /*op*/) { ++count; });
  return count;
}

/// The back ends come in their own order, used or not, and other keys in that of their first groups.
template <host Host>
void sum_up_groups(Host& tool, const partition_plan_t<ir_t<Host>>& plan, const plan_context<Host>& context,
                   plan_summary& summary) {
  std::map<std::string_view, std::size_t> rows;
  const auto row_of = [&](const std::string& key) -> backend_totals& {
    const auto [row, is_new] = rows.try_emplace(key, rows.size());
    if (is_new) summary.backends.push_back({key});
    return summary.backends[row->second];
  };
  for (const std::string& name : context.backends) row_of(name);
  traffic_meter<Host> meter{tool.ir(), context};
  for (const auto& group : plan.groups) {
    backend_totals& row = row_of(group.key);
    ++row.groups;
    row.ops += group.ops.size();
    summary.grouped_ops += group.ops.size();
    meter.add(group, row.moved);
  }
  summary.groups = plan.groups.size();
  summary.unsized_values = meter.unsized().size();
  if (summary.unsized_values > 0) summary.doubt = context.sizes().doubt(meter.unsized());
}

/// Terminators and the like are not counted, since no plan could take them.
template <host Host>
void sum_up_refusals(Host& tool, const partition_plan_t<ir_t<Host>>& plan, plan_summary& summary) {
  std::map<refusal_kind, std::pair<std::size_t, regraft::detail::name_tally>> by_kind;
  for (const auto& refused : plan.refusals) {
    if (!refused.op || refused.kind == refusal_kind::pinned) continue;
    auto& [count, names] = by_kind[refused.kind];
    ++count;
    ++summary.left_out_ops;
    if (const std::string_view name = ir_traits<ir_t<Host>>::op_name(tool.ir(), *refused.op); !name.empty())
      names.add(name);
  }
  for (const auto& [kind, ops] : by_kind)
    summary.left_out.push_back({kind, ops.first, ops.second.commonest_first()});
  std::ranges::sort(summary.left_out, std::greater{},
                    [](const left_out_totals& each) { return std::pair{each.ops, each.kind}; });
}

/// Plans again with `unrelated`, since only such a plan comes with a lower bound. The bound holds for `plan`
/// too, unless the new plan groups further ops, as it may under `min-ops`.
template <host Host>
void try_unrelated(Host& tool, const partition_plan_t<ir_t<Host>>& plan, const plan_context<Host>& context,
                   plan_summary& summary) {
  const auto merged = context.plan_with({.merge_unrelated = true});
  summary.groups_if_unrelated = merged.groups.size();
  set_of<ir_t<Host>, op_t<ir_t<Host>>> members;
  for (const auto& group : plan.groups) {
    for (const auto member : group.ops) members.insert(member);
  }
  const auto has_only_members = [&](const auto& group) {
    return std::ranges::all_of(group.ops, [&](op_t<ir_t<Host>> op) {
      return members.contains(op) || ir_traits<ir_t<Host>>::is_constant(tool.ir(), op);
    });
  };
  if (std::ranges::all_of(merged.groups, has_only_members) && merged.lower_bound <= plan.groups.size())
    summary.lower_bound = merged.lower_bound;
}

/// How many plans a search may make. Without the option `summary`, the summary only introduces other remarks,
/// so the time that it adds must not grow with the program.
inline std::size_t plans_allowed(std::size_t program_size, bool is_asked_for) {
  constexpr std::size_t most_plans = 128;
  const std::size_t fewest_plans = is_asked_for ? 4 : 0;
  const std::size_t most_planned_ops = is_asked_for ? 500'000 : 100'000;
  return std::clamp(most_planned_ops / std::max<std::size_t>(program_size, 1), fewest_plans, most_plans);
}

template <host Host>
plan_summary sum_up(Host& tool, const settings& options, const partition_plan_t<ir_t<Host>>& plan,
                    const plan_context<Host>& context) {
  plan_summary summary;
  detail::sum_up_groups(tool, plan, context, summary);
  detail::sum_up_refusals(tool, plan, summary);
  summary.lower_bound = plan.lower_bound;
  const std::size_t size = detail::count_all_ops(tool);
  const std::size_t plans = plans_allowed(size, options.flag("summary") || !options.text("json").empty());
  summary.could_try_more = plans < plans_allowed(size, true);
  if (plans > 0 && !options.flag("unrelated")) detail::try_unrelated(tool, plan, context, summary);
  saving_search<Host>{tool.ir(), plan, context}.run(plans, summary);
  return summary;
}

}  // namespace regraft::passes::detail
