// What every printed form of a plan needs: numbers for the ops, and the blocking paths.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/partition/shared_paths.hpp>
#include <regraft/analysis/detail/printing/wording.hpp>
#include <regraft/analysis/op_order.hpp>

namespace regraft::detail {

/// `3 ops, 2 inputs, 1 output, key "gpu"`.
template <handle Op, handle Block>
std::string summary_of(const op_group<Op, Block>& group) {
  std::string text = counted(group.ops.size(), "op");
  if (!group.copies.empty()) text.append(", ").append(std::to_string(group.copies.size())).append(" copied");
  text.append(", ").append(counted(group.inputs.size(), "input"));
  text.append(", ").append(counted(group.outputs.size(), "output"));
  return group.key.empty() ? text : text.append(", key \"").append(group.key).append("\"");
}

/// The ops under the plan's scopes in source order, which gives each the number that it is printed with.
template <readable_ir Ir>
op_order<Ir> numbered_ops(Ir& ir, const partition_plan_t<Ir>& plan) {
  op_order<Ir> numbers;
  for (const auto scope : plan.scopes) {
    regraft::walk(ir, scope, [&](op_t<Ir> o) {
      if (!numbers.contains(o)) numbers.add(o);  // The scopes of an edited plan may overlap.
    });
  }
  return numbers;
}

/// The label of each op, and the path behind each refused merge. An op that a stale plan names is never
/// handed to the adapter.
template <navigable_ir Ir>
class plan_survey {
  using op = op_t<Ir>;

 public:
  plan_survey(Ir& ir, const partition_plan_t<Ir>& plan)
      : ir_(ir),
        plan_(plan),
        groups_(plan.groups),
        numbers_(detail::numbered_ops(ir, plan)),
        paths_(plan.refused_merges.size()) {
    for (const auto [i, refused] : ranges::views::enumerate(plan.refused_merges)) {
      if (numbers_.contains(refused.first))
        merges_[ir.parent_block(refused.first)].push_back(static_cast<std::uint32_t>(i));
    }
  }

  /// Calls `visit(graph, merges)` for each block, once the paths of its refused merges are known.
  template <std::invocable<const dependence_graph_t<Ir>&, std::span<const std::uint32_t>> Visit>
  void for_each_block(Visit visit) {
    for (const auto scope : plan_.scopes) {
      regraft::for_each_dependence_graph(ir_, scope, [&](block_t<Ir> b, const dependence_graph_t<Ir>& graph) {
        const std::vector<std::uint32_t>& merges = merges_[b];
        const auto has_path = [&](std::uint32_t i) {
          return plan_.refused_merges[i].kind == refusal_kind::path_between;
        };
        if (std::ranges::any_of(merges, has_path))
          searches_.emplace(graph, groups_).find(plan_.refused_merges, merges, paths_);
        visit(graph, merges);
        searches_.reset();
      });
    }
  }

  /// For two vertices of the block that is being visited.
  [[nodiscard]] bool is_on_path(digraph::vertex from, digraph::vertex to) const {
    return searches_ && searches_->has_step(from, to);
  }

  [[nodiscard]] const abridged_path<op>& path(std::size_t merge) const { return paths_[merge]; }
  [[nodiscard]] std::uint32_t group_of(op o) const { return groups_.of(o); }
  [[nodiscard]] std::string number(op o) const { return std::to_string(numbers_.find(o)); }

  /// `#4 arith.addi`.
  [[nodiscard]] std::string label(op o) const {
    if (!numbers_.contains(o)) return "an op that is gone";
    const std::string_view name = ir_traits<Ir>::op_name(ir_, o);
    return std::string{"#"}.append(number(o)).append(name.empty() ? "" : " ").append(name);
  }

 private:
  Ir& ir_;
  const partition_plan_t<Ir>& plan_;
  group_index<Ir> groups_;
  op_order<Ir> numbers_;
  map_of<Ir, block_t<Ir>, std::vector<std::uint32_t>> merges_;
  std::vector<abridged_path<op>> paths_;
  std::optional<shared_paths<Ir>> searches_;
};

}  // namespace regraft::detail
