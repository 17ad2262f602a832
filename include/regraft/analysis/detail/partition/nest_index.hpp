// Summarizes what each op of a nest captures, so that planning level after level does not read the nest
// again.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// The captures of all levels together may be quadratic in the depth. But clustering needs to know a capture
/// only if the op's own region defines it, another op there uses it, or it cannot be passed. Those are
/// *shown*, and the rest only counted.
///
/// Uses are numbered in the order of `capture_finder`, so the uses under each op with regions (a *nest*) are
/// an interval. Two ops of one region share a value only if two successive uses of it lie one in each, so a
/// use shows its value in at most two nests.
template <navigable_ir Ir>
class nest_index {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using number_list = std::vector<std::uint32_t>;

 public:
  nest_index(Ir& ir, const boundary_rules<Ir>& rules) : ir_(ir), rules_(rules) {}

  /// Picks values to show in every nest that captures them, which costs a step for each such nest.
  void always_show(std::function<bool(value)> picks) { always_shows_ = std::move(picks); }

  [[nodiscard]] bool contains(op o) const { return order_.contains(o); }

  /// Takes in an op with regions, and every such op inside it.
  void add(op top) {
    visitor steps{*this};
    walker<Ir>{ir_}.walk_op(top, steps);
  }

  /// Calls `visit(value, use)` for the uses that stand for the nest's shown captures, in order. Gives the
  /// number of its other inputs.
  template <std::invocable<value, use_t<Ir>> Visit>
  std::uint32_t summarize(op o, Visit visit) {
    nest& own = nests_[order_.find(o)];
    std::ranges::sort(own.shown);
    own.shown.erase(std::ranges::unique(own.shown).begin(), own.shown.end());
    auto hidden = own.inputs;
    number_list chosen;
    for (const auto number : own.shown) {
      const history& past = values_.at_index(number);
      const auto first = std::ranges::lower_bound(past.uses, own.begin);
      const bool is_local = past.depth == own.depth;  // Then its uses are counted, so all are needed.
      chosen.insert(chosen.end(), first, is_local ? std::ranges::lower_bound(past.uses, own.end) : first + 1);
      const auto unpassed = std::ranges::lower_bound(past.unpassed, own.begin);
      const bool is_passed = unpassed == past.unpassed.end() || *unpassed >= own.end;
      if (!is_passed) chosen.push_back(*unpassed);
      if (is_passed || !past.can_copy) --hidden;
    }
    std::ranges::sort(chosen);
    chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
    for (const auto at : chosen) visit(values_.keys()[uses_[at].number], uses_[at].site);
    return hidden;
  }

 private:
  struct nest {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t depth = 0;              // How many nests are around it.
    std::uint32_t inputs = 0;             // Until it is closed, without those of the open one inside it.
    std::uint32_t unpassable = no_index;  // The outermost value that it can neither be passed nor copy.
    number_list shown{};
  };

  struct history {
    std::uint32_t depth = 0;  // How many nests are around its definition.
    bool can_copy = false;
    bool is_always_shown = false;
    number_list uses;
    number_list unpassed;  // Those that get a copy, or else keep their nests out of every group.
  };

  struct visitor {
    nest_index& self;

    bool enter_op(op o) {
      if (regraft::has_regions(self.ir_, o)) self.open(o);
      return true;
    }
    bool enter_region(region_t<Ir> region) {
      self.depths_[region] = static_cast<std::uint32_t>(self.open_.size());
      return true;
    }
    void leave_block(block_t<Ir> b) {
      regraft::for_each_output(self.ir_, b, [&](value v, const use_t<Ir>& site) { self.note(v, site); });
    }
    void leave_op(op o) {
      regraft::for_each_operand(self.ir_, o, [&](value v, const use_t<Ir>& site) { self.note(v, site); });
      if (regraft::has_regions(self.ir_, o)) self.close();
    }
  };

  [[nodiscard]] std::uint32_t now() const { return static_cast<std::uint32_t>(uses_.size()); }
  nest& at_depth(std::size_t depth) { return nests_[open_[depth]]; }

  void open(op o) {
    nests_.push_back({.begin = now(), .depth = static_cast<std::uint32_t>(open_.size())});
    open_.push_back(order_.add(o));
  }

  void close() {
    const auto number = open_.back();
    open_.pop_back();
    while (!closed_.empty() && closed_.back() > number) closed_.pop_back();
    closed_.push_back(number);
    nest& own = nests_[number];
    own.end = now();
    if (!open_.empty()) at_depth(own.depth - 1).inputs += own.inputs;
    if (own.unpassable == no_index || values_.at_index(own.unpassable).depth >= own.depth) return;
    own.shown.push_back(own.unpassable);
    note_unpassable(own.unpassable);
  }

  void note(value v, const use_t<Ir>& site) {
    const auto number = values_.intern(v);
    history& past = values_.at_index(number);
    if (past.uses.empty()) {
      const auto* depth = depths_.find(ir_.parent_region(ir_.defining_block(v)));
      past.depth = depth != nullptr ? *depth : 0;
      past.can_copy = rules_.can_copy_constant(v);
      past.is_always_shown = always_shows_ && always_shows_(v);
    } else if (nest* earlier = closed_around(past.uses.back());
               earlier != nullptr && past.depth <= earlier->depth) {
      earlier->shown.push_back(number);
    }
    const auto depth = count_use(past.uses, past.depth, 1);
    const auto end = past.is_always_shown ? open_.size() : std::min(depth + 1, open_.size());
    for (auto at = depth; at < end; ++at) at_depth(at).shown.push_back(number);
    if ((past.can_copy && rules_.target().clone_constants) || !rules_.can_pass(v, site, crossing::in)) {
      count_use(past.unpassed, past.depth, past.can_copy ? -1 : 0);
      if (!past.can_copy) note_unpassable(number);
    }
    uses_.push_back({site, number});
  }

  /// Appends the present use to the list. Adds `change` to the inputs of each open nest that captures the
  /// value and holds no earlier use in the list, and gives the depth of the outermost.
  std::size_t count_use(number_list& list, std::size_t defined_at, int change) {
    const auto first = std::ranges::partition_point(open_, [&](std::uint32_t number) {
      const nest& around = nests_[number];
      return around.depth < defined_at || (!list.empty() && around.begin <= list.back());
    });
    const auto depth = static_cast<std::size_t>(first - open_.begin());
    at_depth(open_.size() - 1).inputs += static_cast<std::uint32_t>(change);
    if (depth > 0) at_depth(depth - 1).inputs -= static_cast<std::uint32_t>(change);
    list.push_back(now());
    return depth;
  }

  /// The outermost closed nest that holds the use, if there is one.
  nest* closed_around(std::uint32_t use) {
    const auto found = std::ranges::partition_point(
        closed_, [&](std::uint32_t number) { return nests_[number].end <= use; });
    return found != closed_.end() && nests_[*found].begin <= use ? &nests_[*found] : nullptr;
  }

  void note_unpassable(std::uint32_t number) {
    auto& known = at_depth(open_.size() - 1).unpassable;
    if (known == no_index || values_.at_index(number).depth < values_.at_index(known).depth) known = number;
  }

  Ir& ir_;
  const boundary_rules<Ir>& rules_;
  std::function<bool(value)> always_shows_;
  op_order<Ir> order_;        // Of the ops with regions, outer ones first.
  roomy_vector<nest> nests_;  // By that number.
  map_of<Ir, value, history> values_;
  map_of<Ir, region_t<Ir>, std::uint32_t> depths_;
  roomy_vector<numbered_use<Ir>> uses_;
  number_list open_;
  number_list closed_;  // Those that are in no other closed one.
};

}  // namespace regraft::detail
