// Code sinking: moves ops into the branches that use them, so that they run only when needed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/transform/detail/motion_queries.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

struct sink_options {
  /// If an op is used only inside arms of conditionals, give each arm its own copy. Needs a `rewritable_ir`.
  bool clone = false;
  /// An op that would end up in more places than this is not copied. Nor is an op with regions, and no copy
  /// is copied again, so the IR grows by this factor at most.
  std::size_t max_copies = 8;
};

namespace detail {

/// Visits ops in reverse control-flow order, so an op's users are in their final places before it is looked
/// at.
template <movable_ir Ir, motion_policy<Ir> Policy>
class sinker {
  using view = view_t<Ir>;
  using op = op_t<view>;
  using value = value_t<view>;
  using queries = motion_queries<view>;
  using place = typename block_tree<view>::node;  // The start of that block.
  static constexpr place none = block_tree<view>::none;

 public:
  sinker(program_model<Ir>& model, Policy& policy, const sink_options& options)
      : model_(model),
        ir_(model.ir()),
        places_(model.positions().blocks()),
        policy_(policy),
        options_(options) {}

  motion_report<Ir> run(scope_t<Ir> scope) {
    scopes_ = regraft::regions_of(ir_, scope);
    for (std::ranges::reverse(scopes_); !scopes_.empty();) {
      const region_t<view> next = scopes_.back();
      scopes_.pop_back();
      sink_within(next);
    }
    model_.ops_changed();
    return std::move(report_);
  }

 private:
  struct cursor {
    place home;
    op next;
  };
  struct mover {
    op self;
    place home;
    resource_set reads;
  };
  struct placed_use {
    use_t<view> site;
    value result;
    place at;
    place branch = none;  // While its share is being split.
  };
  /// Some uses of an op, and the place of the copy that serves them.
  struct share {
    std::span<placed_use> uses;
    place at;
  };

  void sink_within(region_t<view> scope) {
    model_.focus(scope);
    passed_.clear();
    prologue_regions_.clear();
    open(scope, std::nullopt, none);
    while (!pending_.empty()) {
      const cursor next = pending_.back();
      pending_.pop_back();
      resume(next);
    }
  }

  void open(region_t<view> region, std::optional<op> parent, place home) {
    const region_facts facts = ir_traits<view>::region_info(ir_, region);
    // No op moves in or out of an isolated region. Handling it separately keeps the tables small enough for
    // the cache.
    if (parent && facts.isolated) return scopes_.push_back(region);
    const place entry = queries::add_region(model_.positions(), region, facts, parent, home);
    if (entry == none) return;
    for (place v = entry; v <= places_.last(); ++v) {
      ir_traits<view>::prefetch_ops(ir_, places_.block(v));
      if (const auto last = ir_.last_op(places_.block(v))) pending_.push_back({v, *last});
    }
    const bool is_prologue = parent && ir_traits<view>::is_prologue(ir_, *parent);
    if (!is_prologue && prologue_regions_.empty()) return;
    prologue_regions_.resize(entry);
    prologue_regions_.resize(places_.last() + 1, is_prologue ? entry : place{prologue_regions_[home]});
  }

  /// Goes up the block until an op has regions.
  void resume(const cursor& from) {
    const block_t<view> block = places_.block(from.home);
    const bool reachable = places_[from.home].reachable;
    const bool ordered = places_[from.home].region.ordered;
    for (std::optional<op> next = from.next; next;) {
      const op o = *next;
      next = ir_.previous_op(o);
      const place deepest = reachable ? place_of_uses(o, block, from.home) : from.home;
      const place now = deepest == from.home ? from.home : sink(o, from.home, deepest);
      if (!ordered && !detail::is_empty(ir_.results(o))) passed_.insert(o);
      if (!regraft::has_regions(ir_, o)) continue;
      if (next) pending_.push_back({from.home, *next});
      for (const region_t<view> region : ir_.regions(o)) open(region, o, now);
      return;
    }
  }

  /// The place where the used value must be available. For a use in a prologue op, or inside one, that is
  /// before the op's block starts. `none` for a use that comes before its definition, as it may in an
  /// unordered region.
  REGRAFT_ALWAYS_INLINE place place_of(const use_t<view>& site, block_t<view> user_block, place home) {
    place at = places_.find(user_block);
    if (site.op && ir_traits<view>::is_prologue(ir_, *site.op)) at = places_.parent(at);
    while (!prologue_regions_.empty() && places_.depth(prologue_regions_[at]) > places_.depth(home))
      at = places_.parent(places_.parent(prologue_regions_[at]));
    return at;
  }

  /// The deepest place that dominates every use: `home` if the op must stay for them, and `none` if only
  /// copies could go further.
  REGRAFT_ALWAYS_INLINE place place_of_uses(op o, block_t<view> block, place home) {
    place common = home;
    for (const value result : ir_.results(o)) {
      for (const use_t<view> site : ir_.uses(result)) {
        const auto user_block = regraft::block_of_use(ir_, site);
        if (user_block == block) return home;
        const place at = place_of(site, user_block, home);
        if (!places_.is_below(home, at)) return home;
        common = common == home ? at : places_.common_ancestor(common, at);
        if (common != home && common != none) continue;
        if (!options_.clone) return home;
        common = none;
      }
    }
    return common;
  }

  /// Gives the op's new place.
  place sink(op o, place home, place deepest) {
    const op_effects effects = model_.dependences().effects(o);
    if (const auto stays = regraft::why_not_move(ir_, o, effects))
      return stays == refusal_kind::pinned ? home : refuse({*stays, o}, home);
    if (!places_[home].region.ordered && (effects.reads != 0 || uses_later_op(o, places_.block(home)))) {
      return refuse({refusal_kind::closed_region, o}, home);
    }
    const mover moving{o, home, effects.reads};
    std::optional<refusal_t<view>> stopped;
    place target = deepest == none ? home : destination(moving, deepest, stopped);
    if (options_.clone) target = clone_into_arms(moving, target, stopped);
    if (stopped) report_.refusals.push_back(*stopped);
    if (target != home) report_.moved.push_back(put(o, home, target));
    return target;
  }

  place refuse(const refusal_t<view>& why, place home) {
    report_.refusals.push_back(why);
    return home;
  }

  /// The ops of a chain arrive last first, so putting each at the start of the block keeps them in order.
  typename motion_report<Ir>::moved_op put(op o, place home, place target) {
    ir_.move(o, regraft::block_start(ir_, places_.block(target)));
    return {o, places_.block(home), places_.block(target)};
  }

  /// The deepest place, from `deepest` up, that is legal and that the policy accepts.
  place destination(const mover& moving, place deepest, std::optional<refusal_t<view>>& stopped) {
    place at = queries::deepest_as_rare(places_, deepest, moving.home);
    if (at != deepest) stopped = {queries::obstacle(places_, deepest, moving.home), moving.self};
    if (at != moving.home && moving.reads != 0) {
      if (const auto write = queries::first_clobber(model_.dependences(), moving.self, at)) {
        at = queries::deepest_as_rare(places_, write->limit, moving.home);
        stopped = {refusal_kind::effect_dependence, moving.self, write->writer};
      }
    }
    for (int offers = 0; at != moving.home && offers < places_offered; ++offers) {
      const bool legal = ir_.can_place(moving.self, places_.block(at));
      if (legal && policy_(moving.self, places_.block(at))) return at;
      stopped = {legal ? refusal_kind::declined : refusal_kind::cannot_place, moving.self};
      at = queries::deepest_as_rare(places_, places_.parent(at), moving.home);
    }
    return moving.home;
  }

  /// In an unordered block, an op that uses a later op stays, and so does that later op. So no op can sink
  /// into an op that it depends on.
  bool uses_later_op(op o, block_t<view> block) {
    struct {
      sinker& self;
      block_t<view> home;
      bool found = false;

      void operator()(value used, const use_t<view>& /*site*/) {
        const auto producer = self.ir_.defining_op(used);
        if (producer && self.ir_.parent_block(*producer) == home && self.passed_.contains(*producer))
          found = true;
      }
      bool enter_op(op inner) {
        regraft::for_each_operand(self.ir_, inner, *this);
        return true;
      }
      void leave_block(block_t<view> inner) { regraft::for_each_output(self.ir_, inner, *this); }
    } search{*this, block};
    walker<view>{ir_}.walk_op(o, search);
    return search.found;
  }

  /// Gives the place for the original: `target` if no copy is made.
  place clone_into_arms(const mover& moving, place target, std::optional<refusal_t<view>>& stopped) {
    uses_.clear();
    for (const value result : ir_.results(moving.self)) {
      for (const use_t<view> site : ir_.uses(result)) {
        uses_.push_back({site, result, place_of(site, regraft::block_of_use(ir_, site), moving.home)});
      }
    }
    shares_.assign(1, {uses_, target});
    for (std::size_t i = 0; i < shares_.size() && shares_.size() <= options_.max_copies;) {
      if (!split(moving, i)) ++i;
    }
    if (shares_.size() == 1) return target;
    stopped = {refusal_kind::cannot_clone, moving.self};
    if constexpr (rewritable_ir<view>) {
      if (regraft::why_not_copy(ir_, moving.self)) return target;
      stopped = {refusal_kind::too_many_copies, moving.self};
      if (shares_.size() > options_.max_copies) return target;
      stopped.reset();
      for (const share& each : std::span{shares_}.subspan(1)) {
        const op copy = ir_.clone(moving.self);
        for (const placed_use& use : each.uses) {
          regraft::set_use(ir_, use.site, regraft::matching_result(ir_, moving.self, use.result, copy));
        }
        report_.copies.push_back(put(copy, moving.home, each.at));
      }
      return shares_.front().at;
    } else {
      return target;
    }
  }

  /// Splits a group of uses at the place where they diverge, into one group for each branch. It does so only
  /// if every new group ends up under a further condition.
  bool split(const mover& moving, std::size_t index) {
    const auto uses = shares_[index].uses;
    const place fork = common_place(uses);
    for (placed_use& use : uses) use.branch = places_.child_towards(fork, use.at);
    std::ranges::sort(uses, {}, &placed_use::branch);
    std::vector<share> parts;
    for (auto first = uses.begin(); first != uses.end();) {
      auto end = first;
      while (end != uses.end() && end->branch == first->branch) ++end;
      std::optional<refusal_t<view>> ignored;
      const place at = first->at == fork ? fork : destination(moving, common_place({first, end}), ignored);
      if (places_[at].conditions <= places_[fork].conditions) return false;
      parts.push_back({{first, end}, at});
      first = end;
    }
    shares_[index] = parts.front();
    shares_.insert(shares_.end(), parts.begin() + 1, parts.end());
    return true;
  }

  [[nodiscard]] place common_place(std::span<const placed_use> uses) const {
    place common = uses.front().at;
    for (const placed_use& use : uses) common = places_.common_ancestor(common, use.at);
    return common;
  }

  program_model<Ir>& model_;
  view& ir_;
  const block_tree<view>& places_;
  Policy& policy_;
  sink_options options_;
  // By place: the entry of the innermost region of a prologue that holds it. Empty while there is none.
  std::vector<place> prologue_regions_;
  std::vector<region_t<view>> scopes_;
  roomy_vector<cursor> pending_;
  set_of<view, op> passed_;  // The producers of unordered blocks that the walk has left behind.
  std::vector<placed_use> uses_;
  std::vector<share> shares_;
  motion_report<Ir> report_;
};

}  // namespace detail

/// Moves each op under `scope` to the start of the deepest block that dominates its uses and runs no more
/// often than its present block. Ops move into nested regions and across branches, but never into a loop. The
/// ops that feed a moved op follow it.
///
/// A read stops before the first conflicting write on any path. Writes, exits, allocations, convergent ops
/// and unused ops stay. O((ops + uses + edges) log blocks), at any depth.
template <movable_ir Ir, motion_policy<Ir> Policy = always_profitable>
motion_report<Ir> sink(Ir& ir, scope_t<Ir> scope = whole_program, const sink_options& options = {},
                       Policy policy = {}) {
  program_model<Ir> model{ir};
  model.drop_flows_on_focus();
  return detail::sinker<Ir, Policy>{model, policy, options}.run(scope);
}

/// The same, reusing the analyses of `model`. Its control-flow analyses stay valid.
template <movable_ir Ir, motion_policy<Ir> Policy = always_profitable>
motion_report<Ir> sink(program_model<Ir>& model, scope_t<Ir> scope = whole_program,
                       const sink_options& options = {}, Policy policy = {}) {
  return detail::sinker<Ir, Policy>{model, policy, options}.run(scope);
}

}  // namespace regraft
