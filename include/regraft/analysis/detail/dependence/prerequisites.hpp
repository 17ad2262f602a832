// What one op depends on, found by scanning its block backwards. That costs only the distance scanned,
// whereas a dependence graph costs the whole block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/dependence_graph.hpp>
#include <regraft/analysis/detail/dependence/effect_model.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

namespace detail {

/// Takes each op that one already taken depends on.
template <navigable_ir Ir>
class prerequisite_search {
  using op = op_t<Ir>;
  using described_op = typename effect_model<Ir>::described_op;

 public:
  prerequisite_search(Ir& ir, effect_model<Ir>& effects) : ir_(ir), effects_(effects), walker_(ir) {}

  std::vector<prerequisite<op>> run(op subject, op earliest) {
    take({subject});
    for (op o = subject; o != earliest;) {
      o = *ir_.previous_op(o);
      if (const auto need = need_for(o)) take(*need);
    }
    return std::move(taken_);
  }

  // The walker's hooks: a use at any depth is a need of the op taken last.
  bool enter_op(op inner) {
    regraft::for_each_operand(ir_, inner, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note_use(v); });
    return true;
  }
  void leave_block(block_t<Ir> inner) {
    regraft::for_each_output(ir_, inner, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note_use(v); });
  }

 private:
  static constexpr std::size_t most_compared = conflict_questions;

  struct effectful_member {
    described_op self;
    std::uint32_t index;
  };

  [[nodiscard]] std::uint32_t latest() const { return static_cast<std::uint32_t>(taken_.size() - 1); }

  void take(const prerequisite<op>& member) {
    taken_.push_back(member);
    if (const op_effects effects = effects_.effects(member.op); !is_speculatable(effects))
      note_effects(effects_.describe(member.op, effects));
    edges_.clear();
    ir_traits<Ir>::order_edges(ir_, member.op, edges_);
    for (const auto& [first, then] : edges_) {
      if (then == member.op) needed_[first] = {first, latest(), refusal_kind::explicit_order};
    }
    walker_.walk_op(member.op, *this);
  }

  /// Only the nearest members are compared in detail. Of the older ones, only those that add a new effect
  /// need be kept.
  void note_effects(const described_op& member) {
    all_effects_ |= member.effects;
    with_effects_.push_back({member, latest()});
    if (with_effects_.size() <= most_compared) return;
    const effectful_member& dropped = with_effects_[with_effects_.size() - most_compared - 1];
    const op_effects before = far_effects_;
    far_effects_ |= dropped.self.effects;
    if (far_effects_ != before) far_.push_back(dropped);
    if (with_effects_.size() == 2 * most_compared)
      with_effects_.erase(with_effects_.begin(), with_effects_.begin() + most_compared);
  }

  void note_use(value_t<Ir> v) {
    if (const auto producer = ir_.defining_op(v))
      needed_[*producer] = {*producer, latest(), refusal_kind::value_dependence};
  }

  std::optional<prerequisite<op>> need_for(op o) {
    if (const auto* known = needed_.find(o)) return *known;
    if (with_effects_.empty()) return std::nullopt;
    const op_effects effects = effects_.effects(o);
    if (!interfere(effects, all_effects_)) return std::nullopt;
    const described_op earlier = effects_.describe(o, effects);
    // The nearest first, which most often settles it.
    for (auto i = with_effects_.size(); i > 0 && with_effects_.size() - i < most_compared; --i) {
      const auto& [later, index] = with_effects_[i - 1];
      if (effects_.must_keep_order(earlier, later)) return {{o, index, refusal_kind::effect_dependence}};
    }
    for (const auto& [later, index] : far_) {
      if (interfere(effects, later.effects)) return {{o, index, refusal_kind::effect_dependence}};
    }
    return std::nullopt;
  }

  Ir& ir_;
  effect_model<Ir>& effects_;
  walker<Ir> walker_;
  std::vector<prerequisite<op>> taken_;
  map_of<Ir, op, prerequisite<op>> needed_;  // By a value or an explicit edge.
  std::vector<effectful_member> with_effects_;
  std::vector<effectful_member> far_;
  op_effects far_effects_;
  op_effects all_effects_;
  std::vector<order_edge<op>> edges_;
};

}  // namespace detail

}  // namespace regraft
