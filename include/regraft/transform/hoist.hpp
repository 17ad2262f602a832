// Moves invariant ops out of loops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/hoist/constant_arguments.hpp>
#include <regraft/transform/detail/hoist/loop_survey.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

namespace detail {

/// Takes ops with the flow, so an op's producers have all reached their last place before it is looked at.
template <movable_ir Ir, motion_policy<Ir> Policy>
class hoister {
  using view = view_t<Ir>;
  using op = op_t<view>;
  using survey = loop_survey<view>;
  using id = typename survey::id;
  using entry = typename survey::entry;
  static constexpr id none = survey::none;
  static constexpr bool materializes = has_materialize<view>;

 public:
  hoister(view& ir, Policy& policy, motion_report<Ir>& report)
      : ir_(ir), policy_(policy), survey_(ir), effects_(ir), report_(report) {}

  void run(region_t<view> scope) {
    survey_.run(scope, [&](std::span<const entry> entries) {
      captures_.resize(survey_.nest_count() + 1);
      for (const entry& each : entries) visit(each);
    });
  }

 private:
  /// The depths of the blocks whose values a nest uses, deepest first.
  using depth_heap = std::priority_queue<std::uint32_t>;

  void visit(const entry& at) {
    const auto& home = survey_.block_at(at.home);
    if (!at.self) {
      for (const value_t<view> v : ir_traits<view>::outputs(ir_, home.self))
        capture(home.nest, depth_of(v, home));
      if constexpr (materializes) constants_.leave_in(home.nest);
      return;
    }
    if constexpr (materializes) constants_.enter_op(at.nest, home.depth);
    // A nest drops its own values; the deepest of the rest binds it.
    depth_heap& inner = captures_[at.nest];
    while (!inner.empty() && inner.top() > home.depth) inner.pop();
    std::uint32_t ready = inner.empty() ? 0 : inner.top();
    depths_.clear();
    for (const value_t<view> v : ir_.operands(*at.self)) {
      const auto depth = depth_of(v, home);
      ready = std::max(ready, depth);
      if (home.nest != none) {
        depths_.push_back(depth);
      } else if (ready >= home.depth) {
        break;
      }
    }
    const id now = ready < home.depth ? hoist(at, ready) : at.home;
    const id nest = survey_.block_at(now).nest;
    for (const auto depth : depths_) capture(nest, depth);
    if (!inner.empty()) hand_over(inner, nest);
    if constexpr (materializes) constants_.leave_in(nest);
  }

  std::uint32_t depth_of(value_t<view> v, const typename survey::block_facts& user) {
    if (ir_traits<view>::is_ambient(ir_, v)) return 0;
    const block_t<view> owner = ir_.defining_block(v);
    const std::uint32_t depth = owner == user.self ? user.depth : survey_.depth_of(owner);
    if constexpr (materializes) {
      if (depth != 0 && ir_.can_materialize(v)) {
        constants_.note(v, depth);
        return 0;
      }
    }
    return depth;
  }

  void capture(id nest, std::uint32_t depth) {
    depth_heap& heap = captures_[nest];
    if (nest != none && depth != 0 && (heap.empty() || heap.top() != depth)) heap.push(depth);
  }

  /// The smaller heap goes into the larger, so a deep nest does not copy its captures at every level.
  void hand_over(depth_heap& inner, id nest) {
    depth_heap rest = std::exchange(inner, {});
    if (nest == none) return;
    if (rest.size() > captures_[nest].size()) rest.swap(captures_[nest]);
    for (; !rest.empty(); rest.pop()) capture(nest, rest.top());
  }

  [[nodiscard]] std::uint32_t depth_before(id loop) const {
    return survey_.block_at(survey_.loop_at(loop).home).depth;
  }

  /// Gives the op's new block. All that it uses is `ready` at that depth.
  id hoist(const entry& at, std::uint32_t ready) {
    const op o = *at.self;
    const auto& home = survey_.block_at(at.home);
    const auto is_invariant = [&](id loop) { return depth_before(loop) >= ready; };
    const bool invariant = home.loop != none && is_invariant(home.loop);
    const bool blocked = home.blocked_depth != 0 && home.blocked_depth >= ready;
    if ((!invariant && !blocked) || regraft::is_pinned(ir_, o)) return at.home;
    const op_effects effects = effects_.of(o);
    std::optional<refusal_t<view>> stopped;
    id target = none;
    if (!may_leave_block(effects) || at.may_stall) {
      stopped = {refusal_kind::tied_by_effects, o};
    } else if (invariant) {
      const id safe =
          outermost_safe(at, effects, survey_.loop_tree().highest(home.loop, is_invariant), stopped);
      target = outermost_accepted(o, home.loop, safe, stopped);
    } else {
      stopped = {home.obstacle, o};
    }
    if (stopped) report_.refusals.push_back(*stopped);
    return target == none ? at.home : put_before(at, target);
  }

  /// The outermost loop, up to `limit`, whose writes and exits let the op pass.
  id outermost_safe(const entry& at, const op_effects& effects, id limit,
                    std::optional<refusal_t<view>>& stopped) {
    const auto objection = [&](id loop) -> std::optional<refusal_t<view>> {
      if (effects.may_trap && !is_sure_to_run(at, loop)) return {{refusal_kind::not_sure_to_run, at.self}};
      const auto writer =
          effects.reads == 0 ? std::nullopt : conflicting_writer(*at.self, effects.reads, loop);
      if (writer) return {{refusal_kind::effect_dependence, at.self, writer}};
      return std::nullopt;
    };
    if (!objection(limit)) return limit;
    const id innermost = survey_.block_at(at.home).loop;
    stopped = objection(innermost);
    if (stopped) return none;
    const id safe = survey_.loop_tree().highest(
        innermost, [&](id loop) { return depth_before(loop) > depth_before(limit) && !objection(loop); });
    stopped = objection(survey_.loop_tree().parent(safe));
    return safe;
  }

  [[nodiscard]] bool is_sure_to_run(const entry& at, id loop) const {
    return survey_.block_at(at.home).sure_from <= depth_before(loop) &&
           at.exits_before == survey_.loop_at(loop).exits_before;
  }

  std::optional<op> conflicting_writer(op reader, resource_set reads, id loop) {
    const auto& facts = survey_.loop_at(loop);
    int questions_left = conflict_questions;
    for (id write = survey_.last_write_to(reads, facts.last_write); write > facts.writes_before;
         write = survey_.last_write_to(reads, write - 1)) {
      const op writer = survey_.writer(write);
      if (questions_left-- == 0 || ir_traits<view>::conflicts(ir_, reader, writer)) return writer;
    }
    return std::nullopt;
  }

  /// The first loop from `loop` inwards that the adapter and the policy let the op stand before.
  id outermost_accepted(op o, id innermost, id loop, std::optional<refusal_t<view>>& stopped) {
    const auto& tree = survey_.loop_tree();
    for (int offers = 0; loop != none && offers < places_offered; ++offers) {
      const block_t<view> block = survey_.block_at(survey_.loop_at(loop).home).self;
      const bool legal = ir_.can_place(o, block);
      if (legal && policy_(o, block)) return loop;
      stopped = {legal ? refusal_kind::declined : refusal_kind::cannot_place, o};
      loop = loop == innermost ? none : tree.ancestor_at(innermost, tree.depth(loop) + 1);
    }
    return none;
  }

  position_t<view> position_before(id loop) {
    const auto& facts = survey_.loop_at(loop);
    const block_t<view> block = survey_.block_at(facts.home).self;
    return facts.holder ? position_t<view>{block, facts.holder} : regraft::block_end(ir_, block);
  }

  /// Each constant argument that the op would leave behind becomes an op. That goes before the outermost
  /// loop, where it serves every later user too.
  void take_constants_along(id loop)
    requires materializes
  {
    while (const auto constant = constants_.take_deeper_than(depth_before(loop))) {
      if (!ir_.can_materialize(*constant)) continue;  // It has gone already.
      const block_t<view> from = ir_.defining_block(*constant);
      const op made = ir_.materialize(*constant);
      const auto where =
          position_before(survey_.loop_tree().highest(loop, [](id each) { return each != none; }));
      ir_.move(made, where);
      report_.moved.push_back({made, from, where.block});
    }
  }

  id put_before(const entry& at, id loop) {
    if constexpr (materializes) take_constants_along(loop);
    const auto& facts = survey_.loop_at(loop);
    const block_t<view> block = survey_.block_at(facts.home).self;
    ir_.move(*at.self, position_before(loop));
    if (!is_sure_to_run(at, loop)) ir_traits<view>::speculate(ir_, *at.self);
    report_.moved.push_back({*at.self, survey_.block_at(at.home).self, block});
    return facts.home;
  }

  view& ir_;
  Policy& policy_;
  survey survey_;
  nest_effects<view> effects_;  // Asked about a nest only once its invariant ops have left.
  std::vector<depth_heap> captures_;
  std::vector<std::uint32_t> depths_;
  constant_arguments<value_t<view>> constants_;
  motion_report<Ir>& report_;
};

}  // namespace detail

/// Moves each invariant op under `scope`, in one step, before the outermost loop that it can leave: before a
/// structured loop, or to the end of a natural loop's preheader. Ops leave conditionals on the way.
///
/// A read does not leave a loop that has a conflicting write. An op that may trap moves only if it was sure
/// to run, with no possible exit before it. Writes, exits, allocations and convergent ops stay.
/// A block argument that the adapter `can_materialize` holds no op back: it becomes an op, and goes along.
/// O((ops + operands + edges) log blocks), at any depth.
template <movable_ir Ir, motion_policy<Ir> Policy = always_profitable>
motion_report<Ir> hoist(Ir& ir, scope_t<Ir> scope = whole_program, Policy policy = {}) {
  scoped_view<Ir> view{ir};
  motion_report<Ir> report;
  for (const region_t<Ir> region : regraft::regions_of(ir, scope)) {
    detail::hoister<Ir, Policy>{*view, policy, report}.run(region);
  }
  return report;
}

}  // namespace regraft
