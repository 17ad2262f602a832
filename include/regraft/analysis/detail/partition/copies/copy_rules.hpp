// Which ops a group may recompute, and the chains that they form.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/reverse.hpp>

#include <regraft/analysis/legality.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// The rules that hold for any target. The planner and the check of a plan both ask here.
template <navigable_ir Ir>
class copy_rules {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

 public:
  explicit copy_rules(Ir& ir) : ir_(ir) {}

  /// Why a use in `place`, at any depth, may not take a copy of the op that stands in `place` too. The copy
  /// runs after all that the original waits for, so a trap is no concern.
  std::optional<refusal_kind> why_not(op o, block place) {
    if (const auto kind = regraft::why_not_copy(ir_, o)) return kind;
    if (!is_effect_free(regraft::own_effects(ir_, o))) return refusal_kind::tied_by_effects;
    if (ir_.parent_block(o) == place) return std::nullopt;
    if constexpr (movable_ir<Ir>) {
      if (!ir_.can_place(o, place)) return refusal_kind::cannot_place;
    }
    if (ir_traits<Ir>::is_constant(ir_, o)) return std::nullopt;
    if (closed_around(regraft::region_of_op(ir_, o)) != closed_around(ir_.parent_region(place)))
      return refusal_kind::closed_region;
    // Only code that never runs can leave a block and come back to it like this.
    bool comes_back = false;
    regraft::for_each_operand(ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) {
      comes_back = comes_back || ir_.defining_block(v) == place;
    });
    return comes_back ? std::optional{refusal_kind::cycle} : std::nullopt;
  }

 private:
  /// The innermost region, from `start` outwards, whose border no op may pass. Each region is climbed once.
  region closed_around(region start) {
    std::vector<region> path;
    region at = start;
    while (!closed_.contains(at)) {
      path.push_back(at);
      const auto parent = ir_.parent_op(at);
      if (parent && regraft::is_open_region(ir_, *parent, ir_traits<Ir>::region_info(ir_, at))) {
        at = regraft::region_of_op(ir_, *parent);
      } else {
        closed_[at] = at;
      }
    }
    const region found = *closed_.find(at);
    for (const region each : path) closed_[each] = found;
    return found;
  }

  Ir& ir_;
  map_of<Ir, region, region> closed_;
};

/// Lists copies together with the copies that they need, once each and producers first.
template <navigable_ir Ir>
class copy_chains {
  using op = op_t<Ir>;

 public:
  explicit copy_chains(Ir& ir) : ir_(ir) {}

  void clear() {
    is_listed_.clear();
    ops_.clear();
    on_cycle_.reset();
  }

  /// Lists `root`, after each op that `is_copy` picks among its producers, and theirs. Gives the new entries.
  template <op_predicate<Ir> IsCopy>
  std::span<const op> add(op root, IsCopy&& is_copy) {
    const std::size_t before = ops_.size();
    stack_.push_back({root, false});
    while (!stack_.empty()) {
      const auto [o, is_ready] = stack_.back();
      stack_.pop_back();
      if (is_ready) {
        is_listed_[o] = true;
        ops_.push_back(o);
      } else if (const bool* listed = is_listed_.find(o)) {
        if (!*listed) on_cycle_ = o;
      } else {
        open(o, is_copy);
      }
    }
    return ops().subspan(before);
  }

  [[nodiscard]] std::span<const op> ops() const { return ops_; }
  [[nodiscard]] bool contains(op o) const { return is_listed_.contains(o); }
  /// How many ops have been met, with those that still wait for their producers.
  [[nodiscard]] std::size_t met() const { return is_listed_.size(); }
  /// An op that needs itself, as one in an unordered region or in unreachable code may.
  [[nodiscard]] std::optional<op> on_cycle() const { return on_cycle_; }

 private:
  struct visit {
    op at;
    bool is_ready;  // Its producers have been listed by the time that this is taken up.
  };

  template <op_predicate<Ir> IsCopy>
  void open(op o, IsCopy& is_copy) {
    is_listed_[o] = false;
    stack_.push_back({o, true});
    producers_.clear();
    regraft::for_each_operand(ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) {
      const auto producer = ir_.defining_op(v);
      if (producer && is_copy(*producer)) producers_.push_back(*producer);
    });
    for (const op producer : producers_ | ranges::views::reverse) stack_.push_back({producer, false});
  }

  Ir& ir_;
  map_of<Ir, op, bool> is_listed_;
  std::vector<op> ops_;
  std::vector<visit> stack_;
  std::vector<op> producers_;
  std::optional<op> on_cycle_;
};

}  // namespace regraft::detail
