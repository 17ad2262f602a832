// Loop-invariant code motion (LICM): moves invariant ops out of loops.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/transform/detail/hoist/constant_arguments.hpp>
#include <regraft/transform/detail/hoist/loop_survey.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

namespace detail {

/// Visits ops in control-flow order, so an op's producers are in their final places before it is looked at. A
/// *nest* is an op with everything in its regions; loop_survey.hpp explains *targets*.
template <movable_ir Ir, motion_policy<Ir> Policy>
class hoister {
  using view = view_t<Ir>;
  using op = op_t<view>;
  using survey = loop_survey<view>;
  using id = typename survey::id;
  using entry = typename survey::entry;
  using node = typename block_tree<view>::node;
  static constexpr id none = survey::none;
  static constexpr bool materializes = has_materialize<view>;

 public:
  hoister(program_model<Ir>& model, Policy& policy)
      : model_(model),
        ir_(model.ir()),
        tree_(model.positions().blocks()),
        dependences_(model.dependences()),
        policy_(policy),
        survey_(model.ir(), model.positions()) {}

  motion_report<Ir> run(scope_t<Ir> scope) {
    auto pending = regraft::regions_of(ir_, scope);
    for (std::ranges::reverse(pending); !pending.empty();) {
      const region_t<view> next = pending.back();
      pending.pop_back();
      model_.focus(next);
      const auto isolated = survey_.run(next, [&](std::span<const entry> entries) {
        captures_.resize(survey_.nest_count() + 1);
        for (const entry& each : entries) visit(each);
      });
      pending.insert(pending.end(), isolated.rbegin(), isolated.rend());
    }
    model_.ops_changed();
    return std::move(report_);
  }

 private:
  /// The depths of the blocks whose values a nest uses, deepest first.
  using depth_heap = std::priority_queue<std::uint32_t>;

  /// An op's block. A value is available before a loop if its block is no deeper, in the dominator tree, than
  /// the block before the loop.
  struct home_block {
    block_t<view> self;
    std::uint32_t depth;
    id nest;
  };

  void visit(const entry& at) {
    const home_block home{tree_.block(at.home), tree_.depth(at.home), survey_.block_at(at.home).nest};
    if (!at.self) {
      for (const value_t<view> v : ir_traits<view>::outputs(ir_, home.self))
        capture(home.nest, depth_of(v, home));
      if constexpr (materializes) constants_.leave_in(home.nest);
      return;
    }
    if constexpr (materializes) constants_.enter_op(at.nest, home.depth);
    // Ignore the values that the nest defines itself. The deepest of the rest limits how far it can move.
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
    const node now = ready < home.depth ? hoist(at, ready) : at.home;
    const id nest = survey_.block_at(now).nest;
    for (const auto depth : depths_) capture(nest, depth);
    if (!inner.empty()) hand_over(inner, nest);
    if constexpr (materializes) constants_.leave_in(nest);
  }

  std::uint32_t depth_of(value_t<view> v, const home_block& user) {
    if (ir_traits<view>::is_ambient(ir_, v)) return 0;
    const block_t<view> owner = ir_.defining_block(v);
    const std::uint32_t depth = owner == user.self ? user.depth : tree_.depth(tree_.find(owner));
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

  [[nodiscard]] node block_before(id target) const { return tree_.parent(survey_.loop_of(target)); }
  [[nodiscard]] std::uint32_t depth_before(id target) const {
    return tree_.depth(survey_.loop_of(target)) - 1;
  }

  /// Returns the op's new block. Everything that the op uses is available at depth `ready`.
  node hoist(const entry& at, std::uint32_t ready) {
    const op o = *at.self;
    const auto& home = survey_.block_at(at.home);
    const auto is_invariant = [&](id target) { return depth_before(target) >= ready; };
    const bool invariant = home.target != none && is_invariant(home.target);
    const bool blocked = home.blocked_depth != 0 && home.blocked_depth >= ready;
    if (!invariant && !blocked) return at.home;
    // The effects of a nest are computed only now, after its invariant ops have left.
    const op_effects effects = dependences_.effects(o);
    std::optional<refusal_t<view>> stopped;
    id target = none;
    if (const auto stays = regraft::why_not_move(ir_, o, effects)) {
      if (stays != refusal_kind::pinned) stopped = {*stays, o};
    } else if (at.nest != none && dependences_.may_not_return(o)) {
      stopped = {refusal_kind::tied_by_effects, o};
    } else if (invariant) {
      const id safe =
          outermost_safe(at, effects, survey_.targets().highest(home.target, is_invariant), stopped);
      target = outermost_accepted(o, home.target, safe, stopped);
    } else {
      stopped = {home.obstacle, o};
    }
    if (stopped) report_.refusals.push_back(*stopped);
    return target == none ? at.home : put_before(at, target);
  }

  /// The outermost target, up to `limit`, whose writes and exits let the op pass.
  id outermost_safe(const entry& at, const op_effects& effects, id limit,
                    std::optional<refusal_t<view>>& stopped) {
    const auto objection = [&](id target) -> std::optional<refusal_t<view>> {
      if (effects.may_trap && !is_sure_to_run(at, target)) return {{refusal_kind::not_sure_to_run, at.self}};
      if (effects.reads == 0) return std::nullopt;
      const auto writer = dependences_.clobber_in_loop(*at.self, survey_.loop_of(target));
      if (writer) return {{refusal_kind::effect_dependence, at.self, writer}};
      return std::nullopt;
    };
    stopped = objection(limit);
    if (!stopped) return limit;
    const id innermost = survey_.block_at(at.home).target;
    if (innermost != limit) stopped = objection(innermost);
    if (stopped) return none;
    const id safe = survey_.targets().highest(innermost, [&](id target) {
      return depth_before(target) > depth_before(limit) && !objection(target);
    });
    stopped = objection(survey_.targets().parent(safe));
    return safe;
  }

  bool is_sure_to_run(const entry& at, id target) {
    return tree_.is_sure_to_follow(at.home, block_before(target)) &&
           !dependences_.may_exit_before(*at.self, survey_.loop_of(target));
  }

  /// The first target from `target` inwards that the adapter and the policy let the op stand before.
  id outermost_accepted(op o, id innermost, id target, std::optional<refusal_t<view>>& stopped) {
    const auto& targets = survey_.targets();
    for (int offers = 0; target != none && offers < places_offered; ++offers) {
      const block_t<view> block = tree_.block(block_before(target));
      const bool legal = ir_.can_place(o, block);
      if (legal && policy_(o, block)) return target;
      stopped = {legal ? refusal_kind::declined : refusal_kind::cannot_place, o};
      target = target == innermost ? none : targets.ancestor_at(innermost, targets.depth(target) + 1);
    }
    return none;
  }

  /// Before the loop's op, or at the end of its preheader.
  position_t<view> position_before(id target) {
    const block_t<view> block = tree_.block(block_before(target));
    const auto loop_op = tree_[survey_.loop_of(target)].parent_op;
    return loop_op ? position_t<view>{block, loop_op} : regraft::block_end(ir_, block);
  }

  /// Materializes each constant block argument that would no longer dominate the op. The new op goes before
  /// the outermost loop, where later users can share it.
  void take_constants_along(id target)
    requires materializes
  {
    while (const auto constant = constants_.take_deeper_than(depth_before(target))) {
      if (!ir_.can_materialize(*constant)) continue;  // It has gone already.
      const block_t<view> from = ir_.defining_block(*constant);
      const op made = ir_.materialize(*constant);
      const auto where =
          position_before(survey_.targets().highest(target, [](id each) { return each != none; }));
      ir_.move(made, where);
      report_.moved.push_back({made, from, where.block});
    }
  }

  node put_before(const entry& at, id target) {
    const bool is_speculated = !is_sure_to_run(at, target);
    if constexpr (materializes) take_constants_along(target);
    const position_t<view> where = position_before(target);
    ir_.move(*at.self, where);
    if (is_speculated) ir_traits<view>::speculate(ir_, *at.self);
    report_.moved.push_back({*at.self, tree_.block(at.home), where.block});
    return block_before(target);
  }

  program_model<Ir>& model_;
  view& ir_;
  const block_tree<view>& tree_;
  dependence_analysis<view>& dependences_;
  Policy& policy_;
  survey survey_;
  std::vector<depth_heap> captures_;
  roomy_vector<std::uint32_t> depths_;
  constant_arguments<value_t<view>> constants_;
  motion_report<Ir> report_;
};

}  // namespace detail

/// Moves each invariant op under `scope`, in one step, out of as many loops as it can leave, and out of the
/// conditionals on the way. It lands before a structured loop, or at the end of a natural loop's preheader.
///
/// A read does not leave a loop that has a conflicting write. An op that may trap moves only if it was sure
/// to run, with no possible exit before it. Writes, exits, allocations and convergent ops stay. If the
/// adapter `can_materialize` a block argument, the argument becomes an op and is hoisted with its user.
/// O((ops + operands + edges) log blocks), at any depth.
template <movable_ir Ir, motion_policy<Ir> Policy = always_profitable>
motion_report<Ir> hoist(Ir& ir, scope_t<Ir> scope = whole_program, Policy policy = {}) {
  program_model<Ir> model{ir};
  model.drop_flows_on_focus();
  return detail::hoister<Ir, Policy>{model, policy}.run(scope);
}

/// The same, reusing the analyses of `model`. Its control-flow analyses stay valid.
template <movable_ir Ir, motion_policy<Ir> Policy = always_profitable>
motion_report<Ir> hoist(program_model<Ir>& model, scope_t<Ir> scope = whole_program, Policy policy = {}) {
  return detail::hoister<Ir, Policy>{model, policy}.run(scope);
}

}  // namespace regraft
