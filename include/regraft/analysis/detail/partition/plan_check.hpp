// Checks a plan's groups against the blocks as they are now, whatever is to be made of the groups.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/blocking_path.hpp>
#include <regraft/analysis/detail/partition/group_order.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>

namespace regraft::detail {

/// A block in which each group can stand in one place.
template <handle Op>
struct grouped_block {
  sorted_block<Op> sorted;
  std::vector<std::uint32_t> groups;     ///< Of each vertex, or `no_index`.
  std::vector<digraph::vertex> leaders;  ///< As for `group_order`.
  group_order order;
};

/// Give `check_block` every block that may hold a group, and then call `finish`. Boundaries are not checked.
///
/// An op is handed to the adapter only after a block has been seen to hold it, so a stale handle does no
/// harm.
template <navigable_ir Ir>
class plan_check {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  /// With `in_place` no member leaves its block, so a must-follow edge is a dependence like any other.
  plan_check(Ir& ir, std::span<const op_group_t<Ir>> groups, bool in_place)
      : ir_(ir), groups_(groups), index_(groups), states_(groups.size()), in_place_(in_place) {}

  /// False for a block that has been checked before, as it is where scopes overlap.
  [[nodiscard]] bool has_new_member(block b, const dependence_graph_t<Ir>& graph) const {
    return std::ranges::any_of(graph.ops(),
                               [&](op o) { return is_member(o) && states_[index_.of(o)].home != b; });
  }

  /// Empty if anything in the block is refused.
  std::optional<grouped_block<op>> check_block(block b, const dependence_graph_t<Ir>& graph) {
    sorted_block<op> sorted = detail::sort_block(graph);
    const bool is_dead_code =
        !sorted.was_sorted() && ir_traits<Ir>::region_info(ir_, ir_.parent_region(b)).ordered;

    std::vector<std::uint32_t> numbers(graph.size());
    std::vector<bool> grouped(graph.size());
    const auto refusals_before = refusals_.size();
    for (vertex v = 0; v < graph.size(); ++v) {
      numbers[v] = index_.of(sorted.ops[v]);
      grouped[v] = numbers[v] != no_index;
      if (!grouped[v]) continue;
      add_member(states_[numbers[v]], b, sorted.ops[v], v);
      if (is_dead_code || sorted.is_cyclic(v)) refusals_.push_back({refusal_kind::cycle, sorted.ops[v]});
    }
    if (refusals_.size() > refusals_before) return std::nullopt;

    std::vector<vertex> leaders(graph.size());
    for (vertex v = 0; v < graph.size(); ++v) leaders[v] = grouped[v] ? states_[numbers[v]].last : v;
    group_order order{sorted.graph, leaders, grouped};
    if (order.cycle().empty())
      return grouped_block<op>{std::move(sorted), std::move(numbers), std::move(leaders), std::move(order)};
    const auto on_cycle = std::ranges::find_if(order.cycle(), [&](vertex v) { return grouped[v]; });
    refuse_cycle(graph, states_[numbers[*on_cycle]].members.front());
    return std::nullopt;
  }

  /// Hands over the refusals, and the path for the first `path_between`. True if there are none.
  bool finish(std::vector<refusal_t<Ir>>& refusals, std::vector<op>& path) {
    for (const auto [i, group] : ranges::views::enumerate(groups_)) {
      if (states_[i].members.size() != group.ops.size() || group.ops.empty()) refuse_list(i);
    }
    refusals = std::move(refusals_);
    path = std::move(path_);
    return refusals.empty();
  }

  [[nodiscard]] bool is_member(op o) const { return index_.of(o) != no_index; }
  /// In a valid order, once the group's block is checked.
  [[nodiscard]] const std::vector<op>& members(std::size_t group) const { return states_[group].members; }

 private:
  struct group_state {
    std::optional<block> home;
    std::vector<op> members;  // Those found so far.
    vertex last = 0;
  };

  void add_member(group_state& group, block b, op member, vertex v) {
    if (group.home && group.home != b)
      refusals_.push_back({refusal_kind::different_blocks, group.members.front(), member});
    group.home = b;
    group.members.push_back(member);
    group.last = v;
    const auto tied = regraft::why_tied_to_block(ir_, member);
    if (tied && !(in_place_ && tied == refusal_kind::explicit_order)) refusals_.push_back({*tied, member});
  }

  void refuse_cycle(const dependence_graph_t<Ir>& graph, op member) {
    auto path = path_finder<Ir>{graph, index_}.between(member, member);
    refusals_.push_back({refusal_kind::path_between, path[0], path[1]});
    if (path_.empty()) path_ = std::move(path);
  }

  /// Says why a group's list is longer than what the blocks hold of it.
  void refuse_list(std::size_t number) {
    if (found_.empty()) {
      for (const group_state& group : states_) {
        for (const op member : group.members) found_.insert(member);
      }
    }
    refusal_t<Ir> refused{refusal_kind::too_few_ops, std::nullopt, std::nullopt, number};
    set_of<Ir, op> listed;
    for (const op o : groups_[number].ops) {
      if (!found_.contains(o)) {
        refused.kind = refusal_kind::stale_plan;
        break;
      }
      if (index_.of(o) != number || !listed.insert(o).second) {
        refused = {refusal_kind::listed_twice, o};
        break;
      }
    }
    refusals_.push_back(refused);
  }

  Ir& ir_;
  std::span<const op_group_t<Ir>> groups_;
  group_index<Ir> index_;
  std::vector<group_state> states_;
  bool in_place_;
  set_of<Ir, op> found_;  // Filled only to explain a refusal.
  std::vector<refusal_t<Ir>> refusals_;
  std::vector<op> path_;
};

}  // namespace regraft::detail
