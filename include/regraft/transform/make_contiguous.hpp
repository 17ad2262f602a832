// Reorders blocks so that the ops of each group of a plan are adjacent, without outlining or wrapping them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/plan_steps.hpp>
#include <regraft/transform/detail/line_up.hpp>
#include <regraft/transform/detail/partition/make_copies.hpp>

namespace regraft {

/// Unless the plan has copies, no handle is invalidated and the plan stays valid.
template <names_handles Ir>
struct contiguity_report {
  std::vector<block_t<Ir>> reordered;
  std::vector<refusal_t<Ir>> refusals;
  /// The dependence path behind the first `path_between` refusal, as `blocking_path` would return it.
  std::vector<op_t<Ir>> path;
  /// The ops of each group of the plan, in order, including the copies that were made for it. The whole list
  /// is empty if no copy was made.
  std::vector<std::vector<op_t<Ir>>> groups;
};

namespace detail {

template <movable_ir Ir>
class step_aligner {
  using view = view_t<Ir>;
  using op = op_t<Ir>;

 public:
  step_aligner(view& ir, const partition_plan_t<Ir>& plan) : ir_(ir), plan_(plan), finder_(ir, plan) {
    for (const region_t<Ir> scope : plan.scopes) scopes_.insert(scope);
  }

  contiguity_report<Ir> run() {
    auto found = finder_.find();
    report_.refusals = std::move(found.refusals);
    report_.path = std::move(found.path);
    if (report_.refusals.empty() && give_copies()) {
      for (const auto& each : found.blocks) align(each);
    }
    return std::move(report_);
  }

 private:
  /// As in `schedule`: an op that restricts the contents of its region may also depend on their order.
  std::optional<refusal_t<Ir>> why_not_edit(block_t<Ir> b) const {
    const region_t<Ir> region = ir_.parent_region(b);
    if (scopes_.contains(region) || ir_traits<view>::region_info(ir_, region).takes_ops) return std::nullopt;
    return refusal_t<Ir>{refusal_kind::region_takes_no_ops, ir_.parent_op(region)};
  }

  /// Makes all the copies or none, since one original may serve several blocks. False if they were refused.
  bool give_copies() {
    plan_check<view>& check = finder_.checked_plan();
    if (!check.has_copies() || check.copies().groups().empty()) return true;
    for (const std::uint32_t group : check.copies().groups()) {
      if constexpr (!rewritable_ir<view>) {
        report_.refusals.push_back({refusal_kind::cannot_clone, check.body_of(group)->copies.front()});
      } else if (const auto refused = why_not_edit(ir_.parent_block(check.members(group).front()))) {
        report_.refusals.push_back(*refused);
      }
    }
    if (!report_.refusals.empty()) return false;
    if constexpr (rewritable_ir<view>) detail::make_copies(ir_, check);
    for (std::size_t i = 0; i < plan_.groups.size(); ++i) report_.groups.push_back(check.members(i));
    return true;
  }

  void align(const block_steps<op, block_t<Ir>>& each) {
    if (std::ranges::none_of(each.steps, [](const auto& step) { return step.group.has_value(); })) return;
    order_.clear();
    for (const auto& step : each.steps) {
      const std::vector<op>& ops = step.group ? finder_.checked_plan().members(*step.group) : step.ops;
      order_.insert(order_.end(), ops.begin(), ops.end());
    }
    const auto apart = [&](op a, op b) { return ir_.next_op(a) != b; };
    if (std::ranges::adjacent_find(order_, apart) == order_.end()) return;
    if (const auto refused = why_not_edit(each.block)) return report_.refusals.push_back(*refused);
    detail::line_up<view>(ir_, order_, regraft::block_end(ir_, each.block));
    report_.reordered.push_back(each.block);
  }

  view& ir_;
  const partition_plan_t<Ir>& plan_;
  step_finder<view> finder_;
  set_of<Ir, region_t<Ir>> scopes_;
  std::vector<op> order_;
  contiguity_report<Ir> report_;
};

}  // namespace detail

/// Reorders each block that holds a group into the order that `plan_steps` gives. The steps are the same
/// afterwards.
///
/// If `plan_steps` refuses the plan, nothing is edited. Otherwise the only possible refusal is
/// `region_takes_no_ops`, for a block that would have to change in a nested region that accepts no ops. Only
/// that block is then left unchanged. The cost is that of `plan_steps`.
///
/// The ops in each group's `copies` are cloned for it, and originals that this leaves unused are erased. If
/// that is impossible for some group, because the IR cannot clone or the region accepts no ops, nothing is
/// edited.
template <movable_ir Ir>
contiguity_report<Ir> make_contiguous(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  return detail::step_aligner<Ir>{*view, plan}.run();
}

}  // namespace regraft
