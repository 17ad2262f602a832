// The two kinds of policy that choose the ops of a partition: a predicate, and a rule for constraints.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/detail/partition/contraction.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// A predicate has nothing to say about merges.
template <navigable_ir Ir, op_predicate<Ir> Policy>
class predicate_checker {
 public:
  predicate_checker(Ir& /*ir*/, Policy& policy) : policy_(policy) {}

  bool accepts(op_t<Ir> op) { return policy_(op); }
  void start(std::span<const op_t<Ir>> /*ops*/, std::span<const std::uint32_t> /*keys*/) {}
  void reset() {}
  bool try_merge(contraction& /*groups*/, digraph::vertex /*a*/, digraph::vertex /*b*/) { return true; }
  void undo() {}
  void merge(digraph::vertex /*group*/, digraph::vertex /*absorbed*/) {}
  void annotate(op_group_t<Ir>& /*group*/) {}

 private:
  Policy& policy_;
};

/// Pushes what a group's members need of their operands back through the members that define those.
///
/// Only a user in the same group constrains a result. So a merge starts from the uses between the two groups,
/// found by reading the cheaper group, and visits only the ops whose results become more constrained.
template <navigable_ir Ir, flow_policy<op_t<Ir>, constraint> Policy>
class constraint_checker {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using vertex = digraph::vertex;

 public:
  constraint_checker(Ir& ir, Policy& policy) : ir_(ir), policy_(policy) {}

  bool accepts(op o) { return ask(o, {}); }

  /// `keys` has none for the ops that are left out, now or later.
  void start(std::span<const op> ops, std::span<const std::uint32_t> keys) {
    keys_ = keys;
    ops_ = op_order<Ir>{ops};
    starts_.assign(1, 0);
    own_costs_.clear();
    for (const op o : ops) {
      starts_.push_back(starts_.back() + detail::count(ir_.operands(o)));
      starts_.push_back(starts_.back() + detail::count(ir_.results(o)));
      std::size_t cost = 1 + detail::count(ir_.operands(o));
      for (const value result : ir_.results(o)) cost += detail::count(ir_.uses(result));
      own_costs_.push_back(cost);
    }
  }

  void reset() {
    levels_.assign(starts_.back(), constraint::none);
    costs_ = own_costs_;
    ring_.resize(ops_.size());
    std::iota(ring_.begin(), ring_.end(), vertex{0});
    for (vertex v = 0; v < ops_.size(); ++v) {
      if (keys_[v] != no_index && ask(ops_[v], {})) std::ranges::copy(derived_, demands(v).begin());
    }
  }

  bool try_merge(contraction& groups, vertex a, vertex b) {
    if (costs_[b] < costs_[a]) std::swap(a, b);
    const auto is_member = [&](vertex v) {
      return v != no_index && (groups.find(v) == a || groups.find(v) == b);
    };
    undo_log_.clear();
    for (vertex v = ring_[a];; v = ring_[v]) {
      push_demands(v, is_member);
      pull_demands(v, is_member);
      if (v == a) break;
    }
    while (!raised_.empty()) {  // Latest first, so each op is asked once, with all that its users need.
      const vertex v = raised_.top();
      while (!raised_.empty() && raised_.top() == v) raised_.pop();
      if (!ask(ops_[v], needs(v))) {
        raised_ = {};
        undo();
        return false;
      }
      for (auto [level, wanted] : ranges::views::zip(demands(v), derived_)) raise(level, wanted);
      push_demands(v, is_member);
    }
    return true;
  }

  void undo() {
    for (; !undo_log_.empty(); undo_log_.pop_back()) *undo_log_.back().first = undo_log_.back().second;
  }

  void merge(vertex group, vertex absorbed) {
    std::swap(ring_[group], ring_[absorbed]);
    costs_[group] += costs_[absorbed];
  }

  void annotate(op_group_t<Ir>& group) {
    map_of<Ir, value, constraint> wanted;
    for (const op member : group.ops) {
      const auto own = demands(ops_.find(member));
      regraft::for_each_operand(ir_, member, [&](value v, const use_t<Ir>& site) {
        if (own[site.index] != constraint::none) wanted[v] = std::max(wanted[v], own[site.index]);
      });
    }
    std::optional<op> user;
    std::vector<value> used;
    for (const use_t<Ir>& site : group.inputs) {
      if (!site.op) {
        detail::assign(used, ir_traits<Ir>::outputs(ir_, site.block));
      } else if (site.op != user) {
        detail::assign(used, ir_.operands(*site.op));
      }
      user = site.op;
      const constraint* level = wanted.find(used[site.index]);
      group.constraints.push_back(level != nullptr ? *level : constraint::none);
    }
  }

 private:
  std::span<constraint> row(std::size_t index) {
    return std::span{levels_}.subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }
  std::span<constraint> demands(vertex v) { return row(2 * std::size_t{v}); }      // On its operands.
  std::span<constraint> needs(vertex v) { return row((2 * std::size_t{v}) + 1); }  // On its results.

  /// Leaves the operands' constraints in `derived_`.
  bool ask(op o, std::span<const constraint> on_results) {
    std::size_t known = detail::count(ir_.results(o));
    for (const region_t<Ir> region : ir_.regions(o)) {
      const auto entry = regraft::entry_block(ir_, region);
      if (entry && !ir_traits<Ir>::region_info(ir_, region).is_function)
        known += detail::count(ir_.arguments(*entry));
    }
    known_.assign(on_results.begin(), on_results.end());
    known_.resize(known);
    derived_.assign(detail::count(ir_.operands(o)), constraint::none);
    return policy_(o, std::span<const constraint>{known_}, std::span{derived_});
  }

  bool raise(constraint& level, constraint wanted) {
    if (wanted <= level) return false;
    undo_log_.emplace_back(&level, std::exchange(level, wanted));
    return true;
  }

  template <std::predicate<vertex> IsMember>
  void push_demands(vertex user, const IsMember& is_member) {
    regraft::for_each_operand(ir_, ops_[user], [&](value v, const use_t<Ir>& site) {
      const constraint wanted = demands(user)[site.index];
      const auto producer = wanted != constraint::none ? ir_.defining_op(v) : std::nullopt;
      const vertex from = producer ? ops_.find(*producer, user) : no_index;
      if (is_member(from) && raise(needs(from)[detail::index_of(ir_.results(*producer), v)], wanted)) {
        raised_.push(from);
      }
    });
  }

  template <std::predicate<vertex> IsMember>
  void pull_demands(vertex producer, const IsMember& is_member) {
    auto level = needs(producer).begin();
    for (const value result : ir_.results(ops_[producer])) {
      for (const use_t<Ir> site : ir_.uses(result)) {
        const vertex user = site.op ? ops_.find(*site.op) : no_index;
        if (is_member(user) && raise(*level, demands(user)[site.index])) raised_.push(producer);
      }
      ++level;
    }
  }

  Ir& ir_;
  Policy& policy_;
  op_order<Ir> ops_;
  std::span<const std::uint32_t> keys_;
  std::vector<std::size_t> starts_;  // Of two rows in `levels_` for each op.
  std::vector<constraint> levels_;
  std::vector<vertex> ring_;            // The next member of the same group.
  std::vector<std::size_t> own_costs_;  // Of reading an op's operands and users.
  std::vector<std::size_t> costs_;      // The same for each group.
  std::priority_queue<vertex> raised_;
  std::vector<std::pair<constraint*, constraint>> undo_log_;  // What the current merge has overwritten.
  std::vector<constraint> known_;
  std::vector<constraint> derived_;
};

template <navigable_ir Ir, partition_policy<Ir> Policy>
auto checker_for(Ir& ir, Policy& policy) {
  if constexpr (op_predicate<Policy, Ir>) {
    return predicate_checker<Ir, Policy>{ir, policy};
  } else {
    return constraint_checker<Ir, Policy>{ir, policy};
  }
}

}  // namespace regraft::detail
