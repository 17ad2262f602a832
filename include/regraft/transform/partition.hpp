// Outlines or wraps groups of ops: those of a plan, or any one set.
//
// A group's ops move and keep their handles, and outside uses of their results take the call's results
// instead. Other ops move only where that is needed to put the call after its inputs and before its users.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/partition.hpp>
#include <regraft/transform/detail/partition/group_extractor.hpp>
#include <regraft/transform/outline.hpp>

namespace regraft {

namespace detail {

template <extractable_ir Ir>
bool check_scopes(view_t<Ir>& ir, const partition_plan_t<Ir>& plan, group_extractor<Ir>& extractor) {
  const auto check = [&](block_t<Ir> block, dependence_graph_t<Ir>& graph) {
    extractor.check_block(block, graph);
  };
  for (const region_t<Ir> scope : plan.scopes) regraft::for_each_dependence_graph(ir, scope, check);
  return extractor.finish_check();
}

template <navigable_ir Ir>
void read_boundary_with_copies(plan_copies<Ir>& copies, const boundary_rules<Ir>& rules, std::size_t number,
                               op_group_t<Ir>& group) {
  group.copies = copies.body_of(number)->copies;
  group.inputs = copies.inputs_of(number, rules).passed;
  group.outputs.clear();
  copies.for_each_outside_use(number, group.ops,
                              [&](op_result<op_t<Ir>> result, value_t<Ir> /*v*/, use_t<Ir> /*site*/) {
                                if (group.outputs.empty() || group.outputs.back() != result)
                                  group.outputs.push_back(result);
                              });
}

struct apply_function {
  template <extractable_ir Ir>
  partition_report<Ir> operator()(Ir& ir, const partition_plan_t<Ir>& plan) const {
    scoped_view<Ir> view{ir};
    group_extractor<Ir> extractor{*view, plan.groups, plan.target};
    if (detail::check_scopes<Ir>(*view, plan, extractor)) extractor.extract();
    return extractor.take_report();
  }
};

/// The fast path for adjacent ops in a sorted block, where nothing must be reordered. Empty if anything is
/// refused.
template <extractable_ir Ir>
std::optional<partition_report<Ir>> extract_run(view_t<Ir>& ir, const op_group_t<Ir>& run,
                                                const group_target& target) {
  boundary_maker<view_t<Ir>> maker{ir, target};
  if (maker.check(run.ops, [](op_t<Ir> /*op*/) { return false; })) return std::nullopt;
  const auto made = maker.make({ir.parent_block(run.ops.back()), ir.next_op(run.ops.back())}, run.name);
  partition_report<Ir> report;
  report.groups.push_back({0, made.body, made.call});
  maker.finish(report.refusals);
  return report;
}

template <extractable_ir Ir>
partition_report<Ir> extract_one(Ir& ir, const op_group_t<Ir>& group, const group_target& target) {
  if (group.ops.empty()) return {};
  scoped_view<Ir> view{ir};
  const block_t<Ir> home = (*view).parent_block(group.ops.front());
  for (const op_t<Ir> op : group.ops) {
    if ((*view).parent_block(op) != home)
      return {{}, {{refusal_kind::different_blocks, group.ops.front(), op}}, {}};
  }
  // Neighbours in a sorted block pass no other op, so their effects need not be compared.
  const auto apart = [&](op_t<Ir> a, op_t<Ir> b) { return (*view).next_op(a) != b; };
  const bool is_run = std::ranges::adjacent_find(group.ops, apart) == group.ops.end();
  auto graph = is_run ? dependence_builder<view_t<Ir>>{*view}.build(home) : dependence_graph_t<Ir>{};
  if (!is_run || !graph.is_sorted()) {
    graph = regraft::dependences(*view, home);
  } else if (auto report = detail::extract_run<Ir>(*view, group, target)) {
    return std::move(*report);
  }
  group_extractor<Ir> extractor{*view, {&group, 1}, target};
  extractor.check_block(home, graph);
  if (extractor.finish_check()) extractor.extract();
  return extractor.take_report();
}

}  // namespace detail

/// `apply(ir, plan)` turns each group into a function and a call, or into a wrapper.
///
/// The plan may have been edited, or the IR changed since, so the whole plan is checked first; if anything is
/// refused, nothing is edited. Only legality is checked, not the budgets. If a refusal has no
/// op, its `index` is the group's number. The ops in each group's `copies` are cloned for it. Originals
/// and constants that this leaves unused are erased, so read the plan's own refusals first: they may name
/// those ops. Linear in the plan, and in the ops and operands under its scopes, unless the plan was edited to
/// nest one group in another.
///
/// It is an object so that argument-dependent lookup never finds `std::apply` instead.
inline constexpr detail::apply_function apply{};

/// Returns what `apply` would refuse. If that is nothing, it also updates the plan: it sorts each group's
/// ops, recomputes its inputs and outputs, and drops the copies that it does not use. A group whose inputs
/// changed loses its constraints.
template <rewritable_ir Ir>
  requires outlinable_ir<Ir> || wrappable_ir<Ir>
[[nodiscard]] std::vector<refusal_t<Ir>> recheck(Ir& ir, partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  detail::group_extractor<Ir> extractor{*view, plan.groups, plan.target};
  if (!detail::check_scopes<Ir>(*view, plan, extractor)) return extractor.take_report().refusals;
  const boundary_rules<view_t<Ir>> rules{*view, plan.target};
  const partition_options_t<Ir> options;
  detail::cluster_reader<view_t<Ir>> reader{*view, options, rules};
  for (auto [i, group] : ranges::views::enumerate(plan.groups)) {
    const auto old_inputs = group.inputs;
    group.ops = extractor.members(i);
    if (extractor.checked_plan().body_of(i) != nullptr) {
      detail::read_boundary_with_copies(extractor.checked_plan().copies(), rules, i, group);
    } else {
      group.copies.clear();
      reader.read_boundary(group);
    }
    if (group.inputs != old_inputs) group.constraints.clear();
  }
  return {};
}

/// Moves any ops of one block, in any order and adjacent or not, into one function.
///
/// The set must be convex: if a dependence path leaves it and comes back, it is refused, and the report has
/// that path. Linear in the ops and operands under the block, so for many sets use a plan.
template <outlinable_ir Ir>
partition_report<Ir> outline_group(Ir& ir, std::vector<op_t<Ir>> ops, const outline_options& options = {}) {
  return detail::extract_one(ir, {.ops = std::move(ops), .name = options.name},
                             {.clone_constants = options.clone_constants});
}

/// The same, but moves the ops into a new region op of this kind, such as `tf_device.cluster`. That op yields
/// each result that is used outside, once.
template <wrappable_ir Ir>
partition_report<Ir> wrap_group(Ir& ir, std::vector<op_t<Ir>> ops, std::string_view kind) {
  if (kind.empty() && !ops.empty()) return {{}, {{refusal_kind::cannot_outline, ops.front()}}, {}};
  return detail::extract_one(ir, {.ops = std::move(ops)}, {.wrap_in = std::string{kind}});
}

}  // namespace regraft
