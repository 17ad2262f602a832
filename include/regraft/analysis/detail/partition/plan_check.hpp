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
#include <regraft/analysis/detail/partition/copies/plan_copies.hpp>
#include <regraft/analysis/detail/partition/group_order.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>

namespace regraft::detail {

/// A block in which each group can be made contiguous.
template <handle Op>
struct grouped_block {
  sorted_block<Op> sorted;               ///< With the groups' copies bypassed.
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
      : ir_(ir), groups_(groups), index_(groups), states_(groups.size()), in_place_(in_place) {
    if (index_.has_copies()) copies_.emplace(ir, index_);
  }
  plan_check(const plan_check&) = delete;
  plan_check& operator=(const plan_check&) = delete;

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
    if (copies_ && refusals_.size() == refusals_before) check_copies(sorted, numbers);
    if (refusals_.size() > refusals_before) return std::nullopt;

    std::vector<vertex> leaders(graph.size());
    for (vertex v = 0; v < graph.size(); ++v) leaders[v] = grouped[v] ? states_[numbers[v]].last : v;
    // An original may be erased, so it cannot serve as an insertion point.
    for (vertex v = 0; copies_ && v < graph.size(); ++v)
      grouped[v] = grouped[v] || index_.is_listed_as_copy(sorted.ops[v]);
    group_order order{sorted.graph, leaders, grouped};
    if (order.cycle().empty())
      return grouped_block<op>{std::move(sorted), std::move(numbers), std::move(leaders), std::move(order)};
    const auto on_cycle =
        std::ranges::find_if(order.cycle(), [&](vertex v) { return numbers[v] != no_index; });
    refuse_cycle(copies_ ? path_finder<Ir>{sorted.graph, sorted.ops, index_} : path_finder<Ir>{graph, index_},
                 states_[numbers[*on_cycle]].members.front());
    return std::nullopt;
  }

  /// Hands over the refusals, and the path for the first `path_between`. True if there are none.
  bool finish(std::vector<refusal_t<Ir>>& refusals, std::vector<op>& path) {
    for (const auto [i, group] : ranges::views::enumerate(groups_)) {
      if (states_[i].members.size() != group.ops.size() || group.ops.empty()) refuse_list(i);
    }
    if (copies_ && refusals_.empty()) copies_->finish();
    refusals = std::move(refusals_);
    path = std::move(path_);
    return refusals.empty();
  }

  [[nodiscard]] bool is_member(op o) const { return index_.of(o) != no_index; }
  [[nodiscard]] bool lists_copy(std::uint32_t group, op o) const { return index_.lists_copy(group, o); }
  /// In a valid order, once the group's block is checked.
  [[nodiscard]] const std::vector<op>& members(std::size_t group) const { return states_[group].members; }
  void set_members(std::size_t group, std::vector<op> members) {
    states_[group].members = std::move(members);
  }

  /// Whether any group lists a copy. If none does, `copies` may not be called.
  [[nodiscard]] bool has_copies() const { return copies_.has_value(); }
  [[nodiscard]] plan_copies<Ir>& copies() { return *copies_; }
  /// Null unless the group uses a copy that it lists.
  [[nodiscard]] const group_body<Ir>* body_of(std::size_t group) const {
    return copies_ ? copies_->body_of(group) : nullptr;
  }
  /// After `finish`: whether the op is an original that the copies leave unused.
  [[nodiscard]] bool is_superseded(op o) const { return copies_ && copies_->unused().contains(o); }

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

  void check_copies(sorted_block<op>& sorted, std::span<const std::uint32_t> numbers) {
    const op_order<Ir> order{sorted.ops};
    pair_set copied;
    for (vertex v = 0; v < numbers.size(); ++v) {
      const std::uint32_t group = numbers[v];
      if (group == no_index || states_[group].last != v || groups_[group].copies.empty()) continue;
      if (const auto refused = copies_->add(group, states_[group].members)) refusals_.push_back(*refused);
      if (body_of(group) == nullptr) continue;
      for (const op original : body_of(group)->copies) {
        const vertex at = order.find(original);
        if (at == no_index) continue;
        if (sorted.is_cyclic(at)) refusals_.push_back({refusal_kind::cycle, original});
        copied.insert(group, at);
      }
    }
    if (copied.empty()) return;
    sorted.graph = detail::bypass_copies(
        sorted.graph, [&](vertex v) { return numbers[v]; },
        [&](std::uint32_t group, vertex v) { return copied.contains(group, v); });
  }

  void refuse_cycle(path_finder<Ir> finder, op member) {
    auto path = finder.between(member, member);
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
  std::optional<plan_copies<Ir>> copies_;
  set_of<Ir, op> found_;  // Filled only to explain a refusal.
  std::vector<refusal_t<Ir>> refusals_;
  std::vector<op> path_;
};

}  // namespace regraft::detail
