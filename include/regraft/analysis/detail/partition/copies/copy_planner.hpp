// Decides which producers are copied into groups, and shows the planner each block with those bypassed.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <range/v3/view/reverse.hpp>

#include <regraft/analysis/detail/partition/copies/bypass.hpp>
#include <regraft/analysis/detail/partition/copies/group_body.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// An IR that moves ops but cannot clone them could do nothing with copies in place.
template <readable_ir Ir>
bool can_plan_copies(const group_target& target) {
  return rewritable_ir<Ir> || !movable_ir<Ir> || !target.in_place;
}

/// `start` a block. Then, op by op, either `add` the op as a copy, or `expand` its uses if it is a candidate.
///
/// An op that was added joins no group. A candidate that uses it counts as a user of its operands. That holds
/// in the blocks that are planned later too, wherever its whole chain may stand.
template <navigable_ir Ir>
class copy_planner {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  /// The limits on the chain of copies that one use may need. They keep the plan, and the edited program,
  /// linear in the input.
  static constexpr std::size_t max_chain_ops = 16;
  static constexpr std::size_t max_chain_operands = 64;

  copy_planner(Ir& ir, const boundary_rules<Ir>& rules, const std::function<bool(value)>& is_barred)
      : ir_(ir), rules_(rules), is_barred_(is_barred), copy_rules_(ir), own_(ir), foreign_(ir), bodies_(ir) {}

  void start(block b) {
    block_ = b;
    local_.clear();
    reached_ = {};
    user_ = no_index;
    is_used_ = false;
  }

  /// Such a constant is copied whatever the caller's policy says, as one that the IR cannot pass is.
  bool is_barred_constant(op o) const {
    if (!is_barred_ || !ir_traits<Ir>::is_constant(ir_, o)) return false;
    auto&& results = ir_.results(o);
    return detail::has_one_element(results) && is_barred_(*std::begin(results));
  }

  /// False if the op cannot be a copy. `can_enter(value, use)` is asked about its operands from no copy.
  template <std::predicate<value, use_t<Ir>> CanEnter>
  bool add(op o, vertex v, CanEnter can_enter) {
    if (regraft::is_unused(ir_, o) || !may_stand_here(o)) return false;
    bool has_operands = true;
    regraft::for_each_operand(ir_, o, [&](value operand, const use_t<Ir>& site) {
      has_operands = has_operands && (is_from_copy(operand) || can_enter(operand, site));
    });
    if (!has_operands) return false;
    user_ = no_index;
    own_.clear();
    own_.add(o, [&](op producer) { return own_.met() <= max_chain_ops && is_copy(producer); });
    if (!is_within_bounds(own_)) return false;

    std::size_t uses = 0;
    for (const value result : ir_.results(o)) uses += detail::count(ir_.uses(result));
    local_[o] = {v, uses};
    verdicts_[o] = {block_, true};
    return true;
  }

  bool is_from_copy(value v) {
    const auto producer = ir_.defining_op(v);
    return producer && is_copy(*producer);
  }

  /// For a use under the candidate `user` of a value that `is_from_copy`. Calls `visit(value, use)` for what
  /// the chain takes from other ops, but not twice for one user.
  template <std::invocable<value, use_t<Ir>> Visit>
  void expand(value v, vertex user, Visit visit) {
    is_used_ = true;
    if (std::exchange(user_, user) != user) own_.clear();
    const op root = *ir_.defining_op(v);
    if (local_copy* local = local_.find(root)) --local->other_uses;
    for (const op o : own_.add(root, [&](op producer) { return is_copy(producer); })) {
      if (const local_copy* local = local_.find(o)) reached_.insert(user, local->at);
      regraft::for_each_operand(ir_, o, [&](value operand, const use_t<Ir>& site) {
        if (!is_from_copy(operand)) visit(operand, site);
      });
    }
  }

  /// Call this once, after the block's last op. It calls `visit(value)` for the operands of each original
  /// that only candidates need, except operands that come from another copied op.
  template <std::invocable<value> Visit>
  void for_each_lapsed_use(Visit visit) {
    const auto originals = local_.keys().keys();
    for (const op o : originals | ranges::views::reverse) {
      if (local_.find(o)->other_uses > 0 || regraft::why_not_erase(ir_, o, regraft::own_effects(ir_, o)))
        continue;
      regraft::for_each_operand(ir_, o, [&](value operand, const use_t<Ir>& /*site*/) {
        const auto producer = ir_.defining_op(operand);
        if (local_copy* local = producer ? local_.find(*producer) : nullptr) {
          --local->other_uses;
        } else {
          visit(operand);
        }
      });
    }
  }

  /// A candidate that is left out after all uses the originals. They can run just before it, so this graph is
  /// right for it too.
  void bypass(digraph& graph) const {
    if (reached_.empty()) return;
    graph = detail::bypass_copies(
        graph, [](vertex v) { return v; },
        [&](vertex user, vertex from) { return reached_.contains(user, from); });
  }

  /// Lists the copies of a group of this block, and its inputs with them. False if it has none.
  bool complete(op_group_t<Ir>& group) {
    if (!is_used_) return false;
    group_body<Ir> body = bodies_.read(group.ops, [&](op o) { return is_copy(o); });
    if (body.copies.empty()) return false;
    group.inputs = bodies_.inputs_of(body, rules_).passed;
    group.copies = std::move(body.copies);
    return true;
  }

 private:
  struct local_copy {
    vertex at = 0;
    std::size_t other_uses = 0;  // Those not known to go to a copy.
  };

  /// The last answer of `is_copy`.
  struct verdict {
    std::optional<block> place;
    bool is_copy = false;
  };

  /// Whether the groups of this block get copies of the op.
  bool is_copy(op o) {
    const verdict* known = verdicts_.find(o);
    if (known != nullptr && known->place == block_) return known->is_copy;
    // A constant's block may lie outside the scope, or come later.
    if (ir_.parent_block(o) == block_ || (known == nullptr && !is_barred_constant(o))) return false;
    foreign_.clear();
    foreign_.add(
        o, [&](op producer) { return foreign_.met() <= max_chain_ops && verdicts_.contains(producer); });
    const bool is_legal = is_within_bounds(foreign_) &&
                          std::ranges::all_of(foreign_.ops(), [&](op each) { return may_stand_here(each); });
    verdicts_[o] = {block_, is_legal};
    return is_legal;
  }

  bool may_stand_here(op o) {
    return !copy_rules_.why_not(o, block_) && rules_.can_hold(o) && !rules_.is_frame_bound(o);
  }

  bool is_within_bounds(const copy_chains<Ir>& chain) const {
    std::size_t operands = 0;
    for (const op o : chain.ops()) operands += detail::count(ir_.operands(o));
    return !chain.on_cycle() && chain.met() <= max_chain_ops && operands <= max_chain_operands;
  }

  Ir& ir_;
  const boundary_rules<Ir>& rules_;
  const std::function<bool(value)>& is_barred_;
  copy_rules<Ir> copy_rules_;
  map_of<Ir, op, verdict> verdicts_;  // Has every op that any block so far may copy.
  copy_chains<Ir> own_;               // Of the current op.
  copy_chains<Ir> foreign_;           // Of an op of another block.
  body_reader<Ir> bodies_;

  block block_{};
  map_of<Ir, op, local_copy> local_;  // The copies that stand in this block, in order.
  pair_set reached_;                  // Each candidate, with each of those that it needs.
  vertex user_ = no_index;
  bool is_used_ = false;
};

}  // namespace regraft::detail
