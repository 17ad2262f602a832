// Checks the copies that a plan lists, and finds the originals that they leave unused.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/copies/group_body.hpp>
#include <regraft/analysis/detail/partition/group_index.hpp>

namespace regraft::detail {

/// `add` each group that lists copies, inner ones first, and then call `finish`.
///
/// A listed op counts only if the group's uses lead to it. So a list that an edit has made too long, or that
/// names an op which is gone, does no harm.
template <navigable_ir Ir>
class plan_copies {
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  plan_copies(Ir& ir, const group_index<Ir>& index)
      : ir_(ir), index_(index), rules_(ir), reader_(ir), finder_(ir) {}

  /// `members` are in order, and stand in one block.
  std::optional<refusal_t<Ir>> add(std::uint32_t group, std::span<const op> members) {
    group_body<Ir> body = reader_.read(members, [&](op o) { return index_.lists_copy(group, o); });
    if (body.copies.empty()) return std::nullopt;
    if (body.on_cycle) return refusal_t<Ir>{refusal_kind::cycle, body.on_cycle};
    for (const op original : body.copies) {
      if (index_.of(original) != no_index) return refusal_t<Ir>{refusal_kind::listed_twice, original};
      if (const auto kind = rules_.why_not(original, ir_.parent_block(members.front())))
        return refusal_t<Ir>{*kind, original};
    }
    if (const auto inner = member_with_copies_inside(members))
      return refusal_t<Ir>{refusal_kind::cannot_clone, body.copies.front(), inner};
    count_uses(group, body);
    bodies_[group] = std::move(body);
    return std::nullopt;
  }

  void finish() {
    for (const op o : originals_.keys().keys()) {
      std::size_t uses = 0;
      for (const value result : ir_.results(o)) uses += detail::count(ir_.uses(result));
      original& facts = *originals_.find(o);
      facts.other_uses = uses - facts.redirected;
      note_if_unused(o, facts);
    }
    for (std::uint32_t next = 0; next < unused_.size(); ++next) {
      for_each_original_under(unused_[next], [&](op producer, original& facts) {
        --facts.other_uses;
        note_if_unused(producer, facts);
      });
    }
  }

  /// The numbers of the groups that have copies.
  [[nodiscard]] std::span<const std::uint32_t> groups() const { return bodies_.keys().keys(); }
  /// Null for a group that has none.
  [[nodiscard]] const group_body<Ir>* body_of(std::size_t group) const {
    return bodies_.find(static_cast<std::uint32_t>(group));
  }
  /// The originals that will have no use left and may be erased, users first.
  [[nodiscard]] const set_of<Ir, op>& unused() const { return unused_; }

  body_inputs<Ir> inputs_of(std::size_t group, const boundary_rules<Ir>& rules) {
    return reader_.inputs_of(*body_of(group), rules);
  }

  /// Calls `visit(result, value, use)` for each use of a member's result that will lie outside the group once
  /// all groups have their copies. The results come in order. An original stands for its copies elsewhere.
  template <std::invocable<op_result<op>, value, use_t<Ir>> Visit>
  void for_each_outside_use(std::size_t group, std::span<const op> members, Visit visit) {
    finder_.scan_ops(members, [](op /*op*/) { return true; });
    const auto moves_in = [&](op user) {
      return unused_.contains(user) && originals_.find(user)->sole_group == group;
    };
    for (const op member : members) {
      std::size_t index = 0;
      for (const value result : ir_.results(member)) {
        for (const use_t<Ir> site : ir_.uses(result)) {
          if (!finder_.is_inside(site) && !(site.op && moves_in(*site.op)))
            visit({member, index}, result, site);
        }
        ++index;
      }
    }
  }

 private:
  struct original {
    std::uint32_t sole_group = no_index;  // The one that copies it, unless there are several.
    std::size_t redirected = 0;           // Its uses in members that go to a copy.
    std::size_t other_uses = 0;
  };

  /// Two groups would then claim the same uses. Only an edit can put one group inside another.
  std::optional<op> member_with_copies_inside(std::span<const op> members) {
    std::optional<op> found;
    if (std::ranges::none_of(members, [&](op o) { return regraft::has_regions(ir_, o); })) return found;
    finder_.scan_ops(members, [&](op inner) {
      if (!found && bodies_.contains(index_.of(inner))) found = inner;
      return !found;
    });
    return found;
  }

  void count_uses(std::uint32_t group, const group_body<Ir>& body) {
    for (const op o : body.copies) {
      const bool is_new = !originals_.contains(o);
      originals_[o].sole_group = is_new ? group : no_index;
      regraft::for_each_operand(ir_, o, [&](value v, const use_t<Ir>& /*site*/) {
        const auto producer = ir_.defining_op(v);
        if (producer && index_.is_listed_as_copy(*producer) && !index_.lists_copy(group, *producer))
          feeding_.insert(*producer);
      });
    }
    for (const auto& each : body.redirected) ++originals_[*ir_.defining_op(each.value)].redirected;
  }

  void note_if_unused(op o, const original& facts) {
    if (facts.other_uses == 0 && !feeding_.contains(o) &&
        !regraft::why_not_erase(ir_, o, regraft::own_effects(ir_, o)))
      unused_.insert(o);
  }

  /// Once for each operand that an original defines.
  template <std::invocable<op, original&> Visit>
  void for_each_original_under(op user, Visit visit) {
    regraft::for_each_operand(ir_, user, [&](value v, const use_t<Ir>& /*site*/) {
      const auto producer = ir_.defining_op(v);
      if (original* facts = producer ? originals_.find(*producer) : nullptr) visit(*producer, *facts);
    });
  }

  Ir& ir_;
  const group_index<Ir>& index_;
  copy_rules<Ir> rules_;
  body_reader<Ir> reader_;
  capture_finder<Ir> finder_;
  handle_map<std::uint32_t, std::hash<std::uint32_t>, group_body<Ir>> bodies_;
  map_of<Ir, op, original> originals_;
  set_of<Ir, op> feeding_;  // Each is used by a copy in a group that does not copy it too.
  set_of<Ir, op> unused_;
};

}  // namespace regraft::detail
