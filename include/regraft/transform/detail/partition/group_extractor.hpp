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

#include <regraft/analysis/detail/partition/plan_check.hpp>
#include <regraft/transform/detail/outline/extract.hpp>
#include <regraft/transform/detail/partition/make_copies.hpp>

namespace regraft::detail {

template <class Ir>
concept extractable_ir = outlinable_ir<Ir> || wrappable_ir<Ir>;

/// Outlines or wraps one list of ops at a time, as the target says.
template <extractable_ir Ir>
  requires navigable_ir<Ir>
class boundary_maker {
  using op = op_t<Ir>;

 public:
  /// Here the ops really leave their block, so the adapter's rules apply even to a plan that was made without
  /// them.
  boundary_maker(Ir& ir, const group_target& target)
      : ir_(ir), target_{.wrap_in = target.wrap_in, .clone_constants = target.clone_constants} {}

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

  /// For a group whose copies are still to be made.
  std::optional<refusal_t<Ir>> check_with_copies(plan_check<Ir>& plan, std::size_t group) {
    if (!(target_.wrap_in.empty() ? outlinable_ir<Ir> : wrappable_ir<Ir>))
      return refusal_t<Ir>{refusal_kind::cannot_outline, plan.members(group).front()};
    const boundary_rules<Ir> rules{ir_, target_};
    if (auto refused = detail::check_members(rules, plan.body_of(group)->ops)) return refused;
    return detail::check_boundary_with_copies(ir_, rules, plan, group);
  }

  /// For the list just checked. Gives the body and the call.
  outlined_function_t<Ir> make(const position_t<Ir>& where, std::string_view name) {
    if (name.empty()) name = "outlined";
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
  group_target target_;
  decltype(make_outliner(ir_, target_)) outliner_ = make_outliner(ir_, target_);
  decltype(make_wrapper(ir_, target_)) wrapper_ = make_wrapper(ir_, target_);
};

/// Give `check_block` every block that may hold a group, inner ones first. If `finish_check` then agrees,
/// `extract` may follow.
template <extractable_ir Ir>
class group_extractor {
  using view = view_t<Ir>;
  using op = op_t<Ir>;
  using block = block_t<Ir>;

 public:
  group_extractor(view& ir, std::span<const op_group_t<Ir>> groups, const group_target& target)
      : ir_(ir), groups_(groups), check_(ir, groups, false), maker_(ir, target) {}

  void check_block(block b, const dependence_graph_t<Ir>& graph) {
    if (!check_.has_new_member(b, graph)) return;
    if (const auto checked = check_.check_block(b, graph)) schedule(b, *checked);
  }

  /// True if nothing is refused.
  bool finish_check() {
    if (!check_.finish(report_.refusals, report_.path)) return false;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const auto refused = check_.body_of(i) != nullptr
                               ? maker_.check_with_copies(check_, i)
                               : maker_.check(members(i), [&](op o) { return check_.is_member(o); });
      if (refused) report_.refusals.push_back(*refused);
    }
    return report_.refusals.empty();
  }

  void extract() {
    if (check_.has_copies()) {
      std::erase_if(steps_, [&](const step& each) { return check_.is_superseded(each.ungrouped); });
      detail::make_copies(ir_, check_);
    }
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
  [[nodiscard]] const std::vector<op>& members(std::size_t group) const { return check_.members(group); }
  [[nodiscard]] plan_check<view>& checked_plan() { return check_; }
  [[nodiscard]] partition_report<Ir> take_report() { return std::move(report_); }

 private:
  /// Puts a group, or else one ungrouped op, before an op that never moves.
  struct step {
    std::uint32_t group;
    op ungrouped;
    position_t<Ir> where;
  };

  /// A block whose order was invalid is sorted completely, since its effects were ordered by data flow and
  /// not by position.
  void schedule(block b, const grouped_block<op>& checked) {
    const sorted_block<op>& sorted = checked.sorted;
    auto placed = steps_.size();
    const auto place_before = [&](const position_t<Ir>& where) {
      for (; placed < steps_.size(); ++placed) steps_[placed].where = where;
    };
    for (const auto& [v, stays] : checked.order.steps()) {
      if (stays && sorted.was_sorted()) {
        place_before({b, sorted.ops[v]});
      } else if (!regraft::is_pinned(ir_, sorted.ops[v])) {
        steps_.push_back({checked.groups[v], sorted.ops[v], {}});
      }
    }
    place_before(regraft::block_end(ir_, b));
  }

  /// The inputs and outputs are computed again, since earlier groups have replaced values. If the adapter
  /// refuses only now, the members are left adjacent where the call would have been.
  void extract_group(std::uint32_t number, const position_t<Ir>& where) {
    const std::vector<op>& members = check_.members(number);
    if (const auto refused = maker_.check(members, [](op /*op*/) { return false; })) {
      report_.refusals.push_back(*refused);
      detail::move_all<view>(ir_, members, where);
      return;
    }
    const auto made = maker_.make(where, groups_[number].name);
    report_.groups.push_back({number, made.body, made.call});
  }

  view& ir_;
  std::span<const op_group_t<Ir>> groups_;
  plan_check<view> check_;
  boundary_maker<view> maker_;
  std::vector<step> steps_;
  partition_report<Ir> report_;
};

}  // namespace regraft::detail
