// Finds a cheap assignment: exactly for two back ends, and by a bounded local search for more.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/placement/fusion.hpp>
#include <regraft/analysis/detail/placement/problem.hpp>

namespace regraft::detail {

/// Moves one unit at a time, by its exact cost. That finds gains which a fusion move misses by overestimating
/// their cost.
class single_moves {
  using unit = placement_problem::unit;
  using backend = placement_problem::backend;

 public:
  single_moves(const placement_problem& problem, assignment start)
      : problem_(problem),
        at_(std::move(start)),
        is_parent_(problem.units()),
        user_counts_(std::size_t{problem.flow.size() - problem.units()} * problem.backends) {
    for (unit u = 0; u < problem.units(); ++u) {
      is_parent_[problem.parents[u]] = true;
      for (const auto transfer : problem.flow.predecessors(u)) ++user_count(transfer, at_[u]);
    }
  }

  /// Forwards and then backwards, since a gain may make another on either side.
  assignment sweep() && {
    for (unit u = 0; u < problem_.units(); ++u) improve(u);
    for (unit u = problem_.units(); u > 0; --u) improve(u - 1);
    return std::move(at_);
  }

 private:
  std::uint32_t& user_count(digraph::vertex transfer, backend at) {
    return user_counts_[((std::size_t{transfer} - problem_.units()) * problem_.backends) + at];
  }

  void improve(unit u) {
    if (is_parent_[u]) return;  // It cannot move alone.
    for (const auto transfer : problem_.flow.predecessors(u)) --user_count(transfer, at_[u]);
    wide_cost least = added_cost(u, at_[u]);
    for (backend other = 0; other < problem_.backends; ++other) {
      if (const wide_cost cost = added_cost(u, other); cost < least) {
        least = cost;
        at_[u] = other;
      }
    }
    for (const auto transfer : problem_.flow.predecessors(u)) ++user_count(transfer, at_[u]);
  }

  /// The unit's own uses are not among the counts.
  wide_cost added_cost(unit u, backend at) {
    wide_cost cost = problem_.run_cost(u, at, at_[problem_.parents[u]]);
    for (const auto transfer : problem_.flow.predecessors(u)) {
      if (user_count(transfer, at) == 0)
        cost += problem_.move_cost(transfer, at_[problem_.producer(transfer)], at);
    }
    for (const auto transfer : problem_.flow.successors(u)) {
      for (backend to = 0; to < problem_.backends; ++to) {
        if (user_count(transfer, to) > 0) cost += problem_.move_cost(transfer, at, to);
      }
    }
    return cost;
  }

  const placement_problem& problem_;
  assignment at_;
  std::vector<bool> is_parent_;
  std::vector<std::uint32_t> user_counts_;  // By transfer, then back end.
};

/// An assignment that only ever gets cheaper.
class descent {
  using backend = placement_problem::backend;

 public:
  descent(const placement_problem& problem, assignment start)
      : problem_(problem), at_(std::move(start)), cost_(problem.total_cost(at_)) {}

  /// Rounds of expansion moves, each of which lets any set of units go to one of the `targets`.
  void expand_to(const std::vector<backend>& targets, int rounds = 6) {
    for (int round = 0; round < rounds; ++round) {
      const wide_cost before = cost_;
      for (const backend target : targets)
        offer(fusion{problem_, at_, assignment(at_.size(), target)}.solve());
      offer(single_moves{problem_, at_}.sweep());
      if (cost_ == before) return;
    }
  }

  /// Gives each back end in turn whatever it can take from later ones at no extra cost.
  void prefer_earlier() {
    for (backend target = 0; target + 1 < problem_.backends; ++target) {
      assignment earlier = at_;
      for (backend& each : earlier) each = std::min(each, target);
      offer(fusion{problem_, std::move(earlier), at_}.solve());
    }
  }

  [[nodiscard]] const assignment& result() const { return at_; }
  [[nodiscard]] wide_cost cost() const { return cost_; }

 private:
  void offer(assignment other) {
    if (const wide_cost cost = problem_.total_cost(other); cost <= cost_) {
      cost_ = cost;
      at_ = std::move(other);
    }
  }

  const placement_problem& problem_;
  assignment at_;
  wide_cost cost_;
};

/// Each unit where it runs most cheaply, as if moves were free. With `prefers_host`, on the host if it can
/// be.
inline assignment greedy_assignment(const placement_problem& problem, bool prefers_host) {
  assignment at(problem.units(), problem.host);
  for (placement_problem::unit u = 1; u < problem.units(); ++u) {
    const auto cost = [&](std::uint32_t where) { return problem.run_cost(u, where, at[problem.parents[u]]); };
    if (prefers_host && cost(problem.host) != placement_problem::forbidden) continue;
    for (std::uint32_t other = 0; other < problem.backends; ++other) {
      if (cost(other) < cost(at[u])) at[u] = other;
    }
  }
  return at;
}

inline assignment cheapest_assignment(const placement_problem& problem) {
  if (problem.backends <= 2) {
    return fusion{problem, assignment(problem.units(), 0), assignment(problem.units(), problem.backends - 1)}
        .solve();
  }
  std::vector<std::uint32_t> targets;
  for (std::uint32_t each = 0; each < problem.backends; ++each) {
    if (each != problem.host) targets.push_back(each);
  }
  targets.push_back(problem.host);

  // In a large problem every round gains a little somewhere, but nearly all is won in the first two.
  constexpr digraph::vertex large = 1U << 14U;
  descent from_host{problem, detail::greedy_assignment(problem, true)};
  if (problem.flow.size() > large) {
    from_host.expand_to(targets, 2);
    from_host.prefer_earlier();
    return from_host.result();
  }

  // A descent can get stuck in a local minimum, so a second one starts from the cheapest back ends, in
  // reverse order.
  from_host.expand_to(targets);
  std::reverse(targets.begin(), targets.end() - 1);
  descent from_cheapest{problem, detail::greedy_assignment(problem, false)};
  from_cheapest.expand_to(targets);
  descent& better = from_cheapest.cost() < from_host.cost() ? from_cheapest : from_host;
  better.prefer_earlier();
  return better.result();
}

}  // namespace regraft::detail
