// Checks groups of ops against their blocks' dependences, and then makes a call or a wrapper of each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/blocking_path.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>
#include <regraft/transform/detail/outline/extract.hpp>
#include <regraft/transform/detail/partition/group_order.hpp>

namespace regraft::detail {

template <class Ir>
concept extractable_ir = outlinable_ir<Ir> || wrappable_ir<Ir>;

/// Outlines or wraps one list of ops at a time, as the target says.
template <extractable_ir Ir>
  requires navigable_ir<Ir>
class boundary_maker {
  using op = op_t<Ir>;

 public:
  boundary_maker(Ir& ir, const group_target& target) : ir_(ir), target_(target) {}

  /// `is_member` knows the ops of all groups.
  template <op_predicate<Ir> IsMember>
  std::optional<refusal_t<Ir>> check(std::span<const op> members, IsMember is_member) {
    if constexpr (wrappable_ir<Ir>) {
      if (!target_.wrap_in.empty()) return wrapper_.check(members);
    }
    if constexpr (outlinable_ir<Ir>) {
      if (target_.wrap_in.empty()) {
        const auto refused = outliner_.check(members);
        return refused ? refused : check_copies(is_member);
      }
    }
    return refusal_t<Ir>{refusal_kind::cannot_outline, members.front()};
  }

  /// For the list just checked. Gives the body and the call.
  outlined_function_t<Ir> make(const position_t<Ir>& where, std::string_view name) {
    if constexpr (!wrappable_ir<Ir>) {
      return outliner_.outline(where, name);
    } else {
      if constexpr (outlinable_ir<Ir>) {
        if (target_.wrap_in.empty()) return outliner_.outline(where, name);
      }
      const op made = wrapper_.wrap(where);
      return {detail::element_at<region_t<Ir>>(ir_.regions(made), 0), made};
    }
  }

  void finish(std::vector<refusal_t<Ir>>& refusals) {
    if constexpr (outlinable_ir<Ir>) outliner_.finish(refusals);
  }

 private:
  static auto make_outliner(Ir& ir, const group_target& target) {
    if constexpr (outlinable_ir<Ir>) {
      return op_outliner<Ir>{ir, target.clone_constants};
    } else {
      return std::monostate{};
    }
  }

  static auto make_wrapper(Ir& ir, const group_target& target) {
    if constexpr (wrappable_ir<Ir>) {
      return op_wrapper<Ir>{ir, target};
    } else {
      return std::monostate{};
    }
  }

  /// A constant that has gone into another group can no longer be copied.
  template <op_predicate<Ir> IsMember>
  std::optional<refusal_t<Ir>> check_copies(IsMember& is_member) {
    auto passed = outliner_.inputs();
    for (const value_t<Ir> captured : outliner_.shared_inputs().finder().values()) {
      if (!passed.empty() && passed.front() == captured) {
        passed = passed.subspan(1);
      } else if (const op constant = *ir_.defining_op(captured); is_member(constant)) {
        return refusal_t<Ir>{refusal_kind::copied_instead, constant};
      }
    }
    return std::nullopt;
  }

  Ir& ir_;
  const group_target& target_;
  decltype(make_outliner(ir_, target_)) outliner_ = make_outliner(ir_, target_);
  decltype(make_wrapper(ir_, target_)) wrapper_ = make_wrapper(ir_, target_);
};

/// Give `check_block` every block that may hold a group, inner ones first. If `finish_check` then agrees,
/// `extract` may follow.
///
/// An op is handed to the adapter only after a block has been seen to hold it, so a stale handle does no
/// harm.
template <extractable_ir Ir>
class group_extractor {
  using view = view_t<Ir>;
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  group_extractor(view& ir, std::span<const op_group_t<Ir>> groups, const group_target& target)
      : ir_(ir), groups_(groups), index_(groups), maker_(ir, target), states_(groups.size()) {}

  void check_block(block b, const dependence_graph_t<Ir>& graph) {
    const auto is_new_member = [&](op o) {
      return index_.of(o) != no_index && states_[index_.of(o)].home != b;
    };
    if (std::ranges::none_of(graph.ops(), is_new_member)) return;
    const sorted_block<op> sorted = detail::sort_block(graph);
    const bool is_dead_code =
        !sorted.was_sorted() && ir_traits<view>::region_info(ir_, ir_.parent_region(b)).ordered;

    std::vector<std::uint32_t> numbers(graph.size());
    std::vector<bool> is_member(graph.size());
    const auto refusals_before = report_.refusals.size();
    for (vertex v = 0; v < graph.size(); ++v) {
      numbers[v] = index_.of(sorted.ops[v]);
      is_member[v] = numbers[v] != no_index;
      if (!is_member[v]) continue;
      add_member(states_[numbers[v]], b, sorted.ops[v], v);
      if (is_dead_code || sorted.is_cyclic(v))
        report_.refusals.push_back({refusal_kind::cycle, sorted.ops[v]});
    }
    if (report_.refusals.size() > refusals_before) return;

    std::vector<vertex> leaders(graph.size());
    for (vertex v = 0; v < graph.size(); ++v) leaders[v] = is_member[v] ? states_[numbers[v]].last : v;
    const group_order order{sorted.graph, leaders, is_member};
    if (order.cycle().empty()) return schedule(b, sorted, order, numbers);
    const auto on_cycle = std::ranges::find_if(order.cycle(), [&](vertex v) { return is_member[v]; });
    refuse_cycle(graph, states_[numbers[*on_cycle]].members.front());
  }

  /// True if nothing is refused.
  bool finish_check() {
    for (const auto [i, group] : ranges::views::enumerate(groups_)) {
      if (states_[i].members.size() != group.ops.size() || group.ops.empty()) refuse_list(i);
    }
    if (!report_.refusals.empty()) return false;
    for (const group_state& group : states_) {
      const auto refused = maker_.check(group.members, [&](op o) { return index_.of(o) != no_index; });
      if (refused) report_.refusals.push_back(*refused);
    }
    return report_.refusals.empty();
  }

  void extract() {
    for (const step& each : steps_) {
      if (each.group == no_index) {
        ir_.move(each.ungrouped, each.where);
      } else {
        extract_group(each.group, each.where);
      }
    }
    maker_.finish(report_.refusals);
    std::ranges::sort(report_.groups, {}, &partition_report<Ir>::extracted_group::group);
  }

  /// In a valid order, once checked.
  [[nodiscard]] const std::vector<op>& members(std::size_t group) const { return states_[group].members; }
  [[nodiscard]] partition_report<Ir> take_report() { return std::move(report_); }

 private:
  struct group_state {
    std::optional<block> home;
    std::vector<op> members;  // Those found so far.
    vertex last = 0;
  };

  /// Puts a group, or else one ungrouped op, before an op that never moves.
  struct step {
    std::uint32_t group;
    op ungrouped;
    position_t<Ir> where;
  };

  void add_member(group_state& group, block b, op member, vertex v) {
    if (group.home && group.home != b) {
      report_.refusals.push_back({refusal_kind::different_blocks, group.members.front(), member});
    }
    group.home = b;
    group.members.push_back(member);
    group.last = v;
    if (const auto tied = regraft::why_tied_to_block(ir_, member))
      report_.refusals.push_back({*tied, member});
  }

  void refuse_cycle(const dependence_graph_t<Ir>& graph, op member) {
    auto path = path_finder<Ir>{graph, index_}.between(member, member);
    report_.refusals.push_back({refusal_kind::path_between, path[0], path[1]});
    if (report_.path.empty()) report_.path = std::move(path);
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
    report_.refusals.push_back(refused);
  }

  /// A block that was not sorted is sorted whole, since its effects followed its values and not its order.
  void schedule(block b, const sorted_block<op>& sorted, const group_order& order,
                std::span<const std::uint32_t> numbers) {
    auto placed = steps_.size();
    const auto place_before = [&](const position_t<Ir>& where) {
      for (; placed < steps_.size(); ++placed) steps_[placed].where = where;
    };
    for (const auto& [v, stays] : order.steps()) {
      if (stays && sorted.was_sorted()) {
        place_before({b, sorted.ops[v]});
      } else if (!regraft::is_pinned(ir_, sorted.ops[v])) {
        steps_.push_back({numbers[v], sorted.ops[v], {}});
      }
    }
    place_before(regraft::block_end(ir_, b));
  }

  /// The boundary is read again, since earlier groups have replaced values. An adapter that objects only now
  /// leaves the members together where the call would have been.
  void extract_group(std::uint32_t number, const position_t<Ir>& where) {
    const std::vector<op>& members = states_[number].members;
    if (const auto refused = maker_.check(members, [](op /*op*/) { return false; })) {
      report_.refusals.push_back(*refused);
      detail::move_all<view>(ir_, members, where);
      return;
    }
    const std::string_view name = groups_[number].name;
    const auto made = maker_.make(where, name.empty() ? "outlined" : name);
    report_.groups.push_back({number, made.body, made.call});
  }

  view& ir_;
  std::span<const op_group_t<Ir>> groups_;
  group_index<Ir> index_;
  boundary_maker<view> maker_;
  std::vector<group_state> states_;
  set_of<Ir, op> found_;  // Filled only to explain a refusal.
  std::vector<step> steps_;
  partition_report<Ir> report_;
};

}  // namespace regraft::detail
