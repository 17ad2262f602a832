// The best mix of two assignments, by one minimum cut: a fusion move.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/placement/min_cut.hpp>
#include <regraft/analysis/detail/placement/problem.hpp>

namespace regraft::detail {

/// Each unit takes its back end from one of two assignments, and from the first in a tie. Among the units on
/// which the two differ, no back end may occur in both.
///
/// The answer is exact for two back ends, and for more if every move of a value costs the same. Otherwise a
/// few mixes are overcharged, so the caller checks that the answer is a gain.
class fusion {
  using unit = placement_problem::unit;
  using backend = placement_problem::backend;
  using choice = binary_choices::choice;
  using side = binary_choices::side;

 public:
  fusion(const placement_problem& problem, assignment first, assignment second)
      : problem_(problem),
        offers_{std::move(first), std::move(second)},
        choice_of_(problem.units(), binary_choices::fixed_at(0)),
        demands_(problem.backends) {}

  assignment solve() && {
    for (unit u = 0; u < problem_.units(); ++u) add_unit(u);
    for (digraph::vertex transfer = problem_.units(); transfer < problem_.flow.size(); ++transfer)
      add_transfer(transfer);
    const std::vector<bool> sides = std::move(choices_).solve();
    for (unit u = 0; u < problem_.units(); ++u) {
      if (sides[choice_of_[u]]) offers_[0][u] = offers_[1][u];
    }
    return std::move(offers_[0]);
  }

 private:
  /// The users that may need the current transfer on one back end.
  struct demand {
    bool is_certain = false;
    side when = 0;  // The side on which they do.
    std::vector<choice> users;
  };

  [[nodiscard]] bool is_open(unit u) const { return offers_[0][u] != offers_[1][u]; }

  /// `cost(back end of a, back end of b)` for each pair of sides.
  template <std::invocable<backend, backend> Cost>
  void charge_pair(unit a, unit b, Cost cost) {
    binary_choices::cost_table table{};
    for (const side x : {0U, 1U}) {
      for (const side y : {0U, 1U}) table[x][y] = cost(offers_[x][a], offers_[y][b]);
    }
    choices_.charge_pair(choice_of_[a], choice_of_[b], table);
  }

  void add_unit(unit u) {
    const unit parent = problem_.parents[u];
    const auto cost = [&](backend parent_at, backend at) { return problem_.run_cost(u, at, parent_at); };
    if (u == 0) offers_[0][u] = offers_[1][u] = problem_.host;
    // A unit with only one real offer stays out of the network.
    for (const side s : {1U, 0U}) {
      if (!is_open(parent) && cost(offers_[0][parent], offers_[s][u]) == placement_problem::forbidden)
        offers_[s][u] = offers_[1 - s][u];
    }
    if (is_open(u)) choice_of_[u] = choices_.add();
    charge_pair(parent, u, cost);
  }

  void add_transfer(digraph::vertex transfer) {
    const auto users = problem_.flow.successors(transfer);
    if (users.size() == 1) {
      return charge_pair(problem_.producer(transfer), users.front(),
                         [&](backend from, backend to) { return problem_.move_cost(transfer, from, to); });
    }
    for (const unit user : users) {
      if (!is_open(user)) {
        demands_[offers_[0][user]].is_certain = true;
        continue;
      }
      for (const side s : {0U, 1U}) {
        demands_[offers_[s][user]].when = s;
        demands_[offers_[s][user]].users.push_back(choice_of_[user]);
      }
    }
    for (backend to = 0; to < problem_.backends; ++to) {
      add_demand(transfer, to, demands_[to]);
      demands_[to].is_certain = false;
      demands_[to].users.clear();
    }
  }

  /// The move is paid once, however many users need it.
  void add_demand(digraph::vertex transfer, backend to, const demand& needs) {
    const unit producer = problem_.producer(transfer);
    const side s = needs.when;
    // With the producer on the side that brings the users here, and with it on the other.
    const wide_cost along = problem_.move_cost(transfer, offers_[s][producer], to);
    const wide_cost apart = problem_.move_cost(transfer, offers_[1 - s][producer], to);
    if (needs.is_certain) return choices_.charge(choice_of_[producer], s, along - apart);
    if (needs.users.empty() || (along == 0 && apart == 0)) return;

    const choice any = needs.users.size() == 1 ? needs.users.front() : choices_.add();
    for (const choice user : needs.users) choices_.charge_split(user, s, any, apart);
    choices_.charge(any, s, std::min(along, apart));
    choices_.charge_split(any, s, choice_of_[producer], apart - along);
    // No cut can charge this only while a user needs the value, so it is charged regardless.
    if (along > apart) choices_.charge(choice_of_[producer], s, along - apart);
  }

  const placement_problem& problem_;
  std::array<assignment, 2> offers_;
  std::vector<choice> choice_of_;
  std::vector<demand> demands_;
  binary_choices choices_;
};

}  // namespace regraft::detail
