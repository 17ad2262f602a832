// Reorders blocks so that each group of a plan stands in one piece, with no function or wrapper round it.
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
template <detail::names_handles Ir>
struct contiguity_report {
  std::vector<block_t<Ir>> reordered;
  std::vector<refusal_t<Ir>> refusals;
  /// For the first `path_between` among the refusals, as `blocking_path` would give it.
  std::vector<op_t<Ir>> path;
  /// The ops of each group of the plan, in order, with the copies that were made for it. Empty if none was.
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
  /// As for `schedule`: an op that limits what its region holds may also read a meaning into the order.
  std::optional<refusal_t<Ir>> why_not_edit(block_t<Ir> b) const {
    const region_t<Ir> region = ir_.parent_region(b);
    if (scopes_.contains(region) || ir_traits<view>::region_info(ir_, region).takes_ops) return std::nullopt;
    return refusal_t<Ir>{refusal_kind::region_takes_no_ops, ir_.parent_op(region)};
  }

  /// All or none, since an original may serve several blocks. False if it is none.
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

/// Puts each block that holds a group into the order of its `plan_steps`, which are the same afterwards.
///
/// If `plan_steps` refuses the plan, nothing is edited. Otherwise the one refusal is `region_takes_no_ops`,
/// for a block of a nested region that would have to change and takes no ops; that block alone stays as it
/// is. It costs what `plan_steps` does.
///
/// Groups get their `copies`, and the originals that this leaves unused are erased. If some group cannot, in
/// an IR that does not clone or a region that takes no ops, nothing is edited.
template <movable_ir Ir>
contiguity_report<Ir> make_contiguous(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  return detail::step_aligner<Ir>{*view, plan}.run();
}

}  // namespace regraft
