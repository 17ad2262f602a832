// Takes groups out of a plan, and keeps the rest of what the plan says true.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/partition/fewest/shortest_word.hpp>
#include <regraft/analysis/detail/partition/shared_paths.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>
#include <regraft/analysis/detail/placement/reader.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// The boundaries of the other groups do not change: they do not depend on who is on the other side.
template <navigable_ir Ir>
class group_removal {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  /// Every op of the plan's groups is in `nest`.
  group_removal(Ir& ir, const flat_nest<Ir>& nest, partition_plan_t<Ir>& plan,
                const std::vector<bool>& is_removed)
      : ir_(ir), nest_(nest), plan_(plan), is_removed_(is_removed) {}

  void remove() {
    take_out_groups();
    const group_index<Ir> groups{plan_.groups};
    add_refusals(groups);
    std::erase_if(plan_.refused_merges, [&](const refused_merge_t<Ir>& refused) {
      return groups.of(refused.first) == no_index || groups.of(refused.second) == no_index;
    });
    list_doubtful_paths();
    if (plan_.lower_bound) plan_.lower_bound = 0;
    if (!plan_.lower_bound && doubts_.empty()) return;

    is_disproved_.resize(plan_.refused_merges.size());
    for (const region_t<Ir> scope : plan_.scopes) {
      regraft::for_each_dependence_graph(ir_, scope, [&](block b, dependence_graph_t<Ir>& graph) {
        if (const auto* doubts = doubts_.find(b)) check_paths(graph, groups, *doubts);
        if (plan_.lower_bound)
          *plan_.lower_bound += groups_needed(detail::sort_block(std::move(graph)), groups);
      });
    }
    drop_marked(plan_.refused_merges, is_disproved_);
  }

 private:
  template <std::movable Item>
  static void drop_marked(std::vector<Item>& items, const std::vector<bool>& marks) {
    std::vector<Item> kept;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!marks[i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
  }

  void take_out_groups() {
    for (std::size_t g = 0; g < plan_.groups.size(); ++g) {
      const auto& group = plan_.groups[g];
      for (const op copied : group.copies) {
        bool& is_still_copied = originals_[copied];
        is_still_copied = is_still_copied || !is_removed_[g];
      }
      if (!is_removed_[g]) continue;
      for (const op member : group.ops) freed_.insert(member);
      if (group.ops.size() > 1) split_blocks_.insert(ir_.parent_block(group.ops.front()));
    }
    drop_marked(plan_.groups, is_removed_);
  }

  /// The ops inside a former member no longer travel, so each needs a refusal too.
  void add_refusals(const group_index<Ir>& groups) {
    for (auto& refused : plan_.refusals) {
      if (refused.kind != refusal_kind::copied_instead || !refused.op) continue;
      const bool* is_still_copied = originals_.find(*refused.op);
      if (is_still_copied != nullptr && !*is_still_copied) refused.kind = refusal_kind::unprofitable;
    }
    std::vector<bool> is_freed(nest_.ops.size());
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      const op o = nest_.ops[number];
      const std::uint32_t parent = nest_.parents[number];
      is_freed[number] =
          freed_.contains(o) || (parent != no_index && is_freed[parent] && groups.of(o) == no_index);
      if (!is_freed[number] || detail::defines_function(ir_, o)) continue;
      plan_.refusals.push_back(
          {regraft::is_pinned(ir_, o) ? refusal_kind::pinned : refusal_kind::unprofitable, o});
    }
  }

  /// A blocking path may have entered a removed group at one member and left it at another.
  void list_doubtful_paths() {
    for (std::uint32_t i = 0; i < plan_.refused_merges.size(); ++i) {
      const auto& refused = plan_.refused_merges[i];
      const block home = ir_.parent_block(refused.first);
      if (refused.kind != refusal_kind::path_between || !split_blocks_.contains(home)) continue;
      doubts_[home].push_back(i);
      ++doubt_count_;
    }
  }

  /// The searches are bounded, and the blocks share one allowance. A reason that is not confirmed is dropped.
  void check_paths(const dependence_graph_t<Ir>& graph, const group_index<Ir>& groups,
                   const std::vector<std::uint32_t>& doubts) {
    paths_.resize(plan_.refused_merges.size());
    constexpr std::size_t steps_for_a_plan = std::size_t{1} << 27U;
    shared_paths<Ir>{graph, groups, steps_for_a_plan / doubt_count_ * doubts.size()}.find(
        plan_.refused_merges, doubts, paths_);
    for (const std::uint32_t i : doubts) is_disproved_[i] = paths_[i].ops.empty();
  }

  /// The planner's bound was for other members. Its bound without budgets, which a plan does not record,
  /// holds under any.
  std::size_t groups_needed(sorted_block<op> sorted, const group_index<Ir>& groups) const {
    const auto group_of = [&](vertex v) { return groups.of(sorted.ops[v]); };
    cluster_problem problem;
    problem.keys.resize(sorted.ops.size(), no_index);
    handle_set<std::string_view, std::hash<std::string_view>> names;
    for (vertex v = 0; v < sorted.ops.size(); ++v) {
      const std::uint32_t group = group_of(v);
      if (group == no_index) continue;
      const auto [key, is_new] = names.insert(plan_.groups[group].key);
      if (is_new) problem.key_names.push_back(plan_.groups[group].key);
      problem.keys[v] = key;
      if (ir_traits<Ir>::is_constant(ir_, sorted.ops[v])) problem.constants.push_back(v);
    }
    if (names.empty()) return 0;
    if (groups.has_copies()) {
      sorted.graph = detail::bypass_copies(sorted.graph, group_of, [&](std::uint32_t group, vertex v) {
        return groups.lists_copy(group, sorted.ops[v]);
      });
    }
    return detail::shortest_word(task_graph{sorted.graph, problem}).lower_bound;
  }

  Ir& ir_;
  const flat_nest<Ir>& nest_;
  partition_plan_t<Ir>& plan_;
  const std::vector<bool>& is_removed_;
  set_of<Ir, op> freed_;
  set_of<Ir, block> split_blocks_;                        // Those that lost a group of several ops.
  map_of<Ir, op, bool> originals_;                        // Whether a remaining group copies each.
  map_of<Ir, block, std::vector<std::uint32_t>> doubts_;  // Indices of refused merges.
  std::size_t doubt_count_ = 0;
  std::vector<abridged_path<op>> paths_;
  std::vector<bool> is_disproved_;
};

}  // namespace regraft::detail
