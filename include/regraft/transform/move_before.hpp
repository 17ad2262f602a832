// Moves one op up its block, with all that it needs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

/// No handle is invalidated.
template <detail::names_handles Ir>
struct move_report {
  std::vector<op_t<Ir>> moved;  ///< In their order. Empty after a refusal, and if the op came first already.
  std::vector<refusal_t<Ir>> refusals;  ///< At most one.
  /// After a refusal for a dependence: the ops from the anchor to the op, each needed by the next.
  std::vector<op_t<Ir>> path;
};

namespace detail {

/// Goes up from the op to the anchor, and takes along each op that one already taken depends on.
template <movable_ir Ir>
class up_mover {
  using view = view_t<Ir>;
  using op = op_t<view>;

 public:
  up_mover(view& ir, op subject, op anchor)
      : ir_(ir), subject_(subject), anchor_(anchor), effects_(ir), walker_(ir) {}

  template <op_predicate<view> Policy>
  move_report<Ir> run(Policy& policy) {
    const block_t<view> block = ir_.parent_block(subject_);
    if (block != ir_.parent_block(anchor_)) return refused(refusal_kind::different_blocks, anchor_);
    if (!follows_anchor()) return {};
    if (regraft::is_pinned(ir_, subject_)) return refused(refusal_kind::pinned, subject_);
    if (regraft::is_pinned(ir_, anchor_)) return refused(refusal_kind::pinned, anchor_);

    take(subject_, no_index);
    for (op o = *ir_.previous_op(subject_); o != anchor_; o = *ir_.previous_op(o)) {
      if (const auto need = need_for(o)) take(o, need->taken);
    }
    if (const auto need = need_for(anchor_)) return refused_with_path(*need);
    for (const member& each : taken_) {
      if (!policy(each.self)) return refused(refusal_kind::declined, each.self);
    }
    move_report<Ir> report;
    for (; !taken_.empty(); taken_.pop_back()) {
      ir_.move(taken_.back().self, position_t<view>{block, anchor_});
      report.moved.push_back(taken_.back().self);
    }
    return report;
  }

  // The walker's hooks: a use at any depth is a need of the op taken last.
  bool enter_op(op inner) {
    regraft::for_each_operand(ir_, inner, [&](value_t<view> v, const use_t<view>& /*site*/) { note_use(v); });
    return true;
  }
  void leave_block(block_t<view> inner) {
    regraft::for_each_output(ir_, inner, [&](value_t<view> v, const use_t<view>& /*site*/) { note_use(v); });
  }

 private:
  /// The adapter is asked about this many members for one op. To ask about all would be quadratic.
  static constexpr std::size_t most_asked = 64;

  struct member {
    op self;
    op_effects effects;
    std::uint32_t needed_by;
  };
  struct dependent {
    std::uint32_t taken;
    refusal_kind kind;
  };

  /// Looks both ways at once, so that the cost is the distance and not the block.
  bool follows_anchor() {
    std::optional<op> up = subject_;
    for (std::optional<op> down = subject_; up && down != anchor_;) {
      up = ir_.previous_op(*up);
      if (up == anchor_) return true;
      if (down) down = ir_.next_op(*down);
    }
    return false;
  }

  void take(op o, std::uint32_t needed_by) {
    const op_effects effects = effects_.of(o);
    if (!is_speculatable(effects)) note_effects(static_cast<std::uint32_t>(taken_.size()));
    taken_.push_back({o, effects, needed_by});
    all_effects_ |= effects;
    walker_.walk_op(o, *this);
  }

  /// Of the members that drop out of the nearest, only those that bring a new effect need be kept.
  void note_effects(std::uint32_t index) {
    with_effects_.push_back(index);
    if (with_effects_.size() <= most_asked) return;
    const std::uint32_t dropped = with_effects_[with_effects_.size() - most_asked - 1];
    const op_effects before = far_effects_;
    far_effects_ |= taken_[dropped].effects;
    if (!(far_effects_ == before)) far_.push_back(dropped);
  }

  void note_use(value_t<view> v) {
    if (const auto producer = ir_.defining_op(v))
      user_of_[*producer] = static_cast<std::uint32_t>(taken_.size() - 1);
  }

  std::optional<dependent> need_for(op o) {
    if (const auto* user = user_of_.find(o)) return {{*user, refusal_kind::value_dependence}};
    if (with_effects_.empty()) return std::nullopt;
    const op_effects effects = effects_.of(o);
    if (!interfere(effects, all_effects_)) return std::nullopt;
    // The nearest first, which most often settles it.
    for (auto i = with_effects_.size(); i > 0 && with_effects_.size() - i < most_asked; --i) {
      const std::uint32_t index = with_effects_[i - 1];
      const member& later = taken_[index];
      const auto clash = footprint{effects}.clash(footprint{later.effects});
      // The adapter can tell cells apart, but an exit guards whatever follows it.
      if ((clash & footprint::running) != 0 ||
          (clash != 0 && ir_traits<view>::conflicts(ir_, o, later.self))) {
        return {{index, refusal_kind::effect_dependence}};
      }
    }
    for (const std::uint32_t index : far_) {
      if (interfere(effects, taken_[index].effects)) return {{index, refusal_kind::effect_dependence}};
    }
    return std::nullopt;
  }

  move_report<Ir> refused(refusal_kind kind, op witness) {
    move_report<Ir> report;
    report.refusals.push_back({kind, subject_, witness});
    return report;
  }

  move_report<Ir> refused_with_path(const dependent& first) {
    move_report<Ir> report = refused(first.kind, anchor_);
    report.path.push_back(anchor_);
    for (auto at = first.taken; at != no_index; at = taken_[at].needed_by)
      report.path.push_back(taken_[at].self);
    return report;
  }

  view& ir_;
  op subject_;
  op anchor_;
  nest_effects<view> effects_;
  walker<view> walker_;
  std::vector<member> taken_;  // Last op first.
  std::vector<std::uint32_t> with_effects_;
  std::vector<std::uint32_t> far_;
  op_effects far_effects_;
  op_effects all_effects_;
  map_of<view, op, std::uint32_t> user_of_;
};

}  // namespace detail

/// Makes `op` come before `anchor`, an op of the same block. The ops between them that it depends on, by
/// value or by effect, go along. All move or none does, and `policy` is asked about each.
///
/// The adapter's `conflicts` is asked about the 64 nearest moving ops that have effects; for the others,
/// resource classes alone decide. Linear in the ops and operands from the anchor to the op.
template <movable_ir Ir, op_predicate<Ir> Policy = always_profitable>
move_report<Ir> move_before(Ir& ir, op_t<Ir> op, op_t<Ir> anchor, Policy policy = {}) {
  scoped_view<Ir> view{ir};
  return detail::up_mover<Ir>{*view, op, anchor}.run(policy);
}

}  // namespace regraft
