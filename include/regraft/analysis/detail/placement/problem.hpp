// A placement as numbers: units that each take one back end, and the transfers between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/placement/wide_cost.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// A back end for each unit.
using assignment = std::vector<std::uint32_t>;

/// Unit 0 is the host itself, which has the scope's arguments, captures and outputs.
struct placement_problem {
  using unit = digraph::vertex;
  using backend = std::uint32_t;

  /// 2^94: above any sum of a caller's costs, and small enough that a sum of these fits too.
  static constexpr wide_cost forbidden{1U << 30U, 0};

  backend backends = 0;
  backend host = 0;
  /// The unit of the op around each unit's block. It has a lower number.
  std::vector<unit> parents;
  /// By unit, then back end. Each unit has some back end that is not forbidden.
  std::vector<wide_cost> run_costs;
  /// By transfer, then the producer's back end, then a user's. The diagonal is paid too.
  std::vector<std::uint64_t> move_costs;
  /// The units, then a vertex for each transfer, between its one producer and its other, distinct users.
  digraph flow;

  [[nodiscard]] unit units() const { return static_cast<unit>(parents.size()); }
  [[nodiscard]] unit producer(digraph::vertex transfer) const { return flow.predecessors(transfer).front(); }

  wide_cost& own_cost(unit u, backend at) { return run_costs[(std::size_t{u} * backends) + at]; }
  [[nodiscard]] wide_cost own_cost(unit u, backend at) const {
    return run_costs[(std::size_t{u} * backends) + at];
  }

  /// Inside an op that has left the host, a unit must go along, and that op's cost covers it.
  [[nodiscard]] wide_cost run_cost(unit u, backend at, backend parent_at) const {
    if (parent_at == host) return own_cost(u, at);
    return at == parent_at ? 0 : forbidden;
  }

  [[nodiscard]] wide_cost move_cost(digraph::vertex transfer, backend from, backend to) const {
    return move_costs[((((std::size_t{transfer} - units()) * backends) + from) * backends) + to];
  }

  [[nodiscard]] wide_cost total_cost(const assignment& at) const {
    wide_cost total = 0;
    for (unit u = 0; u < units(); ++u) total += run_cost(u, at[u], at[parents[u]]);
    std::vector<digraph::vertex> last_paid(backends);
    for (digraph::vertex transfer = units(); transfer < flow.size(); ++transfer) {
      for (const unit user : flow.successors(transfer)) {
        if (std::exchange(last_paid[at[user]], transfer) != transfer)
          total += move_cost(transfer, at[producer(transfer)], at[user]);
      }
    }
    return total;
  }
};

}  // namespace regraft::detail
