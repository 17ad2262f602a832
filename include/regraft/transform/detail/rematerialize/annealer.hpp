// Simulated annealing over the order of a block's ops and the copies among them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/transform/detail/rematerialize/moves.hpp>

namespace regraft::detail {

/// A move is scored by its cost, plus a *price* times the memory excess over a target that it adds. The price
/// rises while the schedule is over the target and falls while it is within. So the search stays near the
/// limit, where the cheapest solutions are.
///
/// No expression here has the form a * b + c on floats: a compiler might fuse it, and the result would then
/// depend on the compiler.
class annealer {
  using vertex = digraph::vertex;

 public:
  annealer(const recompute_problem& problem, std::size_t budget, step_counter& counter)
      : problem_(problem),
        counter_(counter),
        table_(problem, counter),
        moves_(problem, table_, random_, counter),
        goal_(in_units(std::max(budget, least_possible_peak(problem.memory)))) {
    scale_costs();
  }

  /// `order` is legal, and has each op once. If the budget is out of reach, this gives the lowest peak found.
  ///
  /// On a small block the search soon reaches a local minimum, so the effort is spread over several restarts.
  recompute_plan run(const std::vector<vertex>& order) {
    const std::uint64_t ops = order.size();
    const std::uint64_t starts = std::clamp<std::uint64_t>(counter_.left() / ops / ops / 2'500, 1, 8);
    const std::uint64_t steps_for_a_round = counter_.left() / ((starts * rounds) + polishing_rounds);
    std::optional<std::pair<score, std::vector<vertex>>> winner;
    for (std::uint64_t start = 0; start < starts && !(winner && is_perfect()); ++start) {
      cool_down(order, steps_for_a_round);
      if (!winner || best_ < winner->first) winner.emplace(best_, std::move(best_order_));
    }
    restore(winner->second);
    polish(winner->first.peak, steps_for_a_round * polishing_rounds);
    return {problem_.memory, table_.order()};
  }

 private:
  static constexpr std::uint32_t rounds = 400;
  static constexpr std::uint32_t polishing_rounds = 12;
  static constexpr double cooling = 0.9933;  // The temperature falls to a fifteenth over all rounds.

  /// Smaller is better. Any peak within the goal is as good as another.
  struct score {
    std::int64_t peak = 0;
    std::int64_t cost = 0;
    vertex runs = 0;
    friend auto operator<=>(const score&, const score&) = default;
  };

  /// A lower bound: an op needs its operands and results at once, and the end of the block needs everything
  /// that outlives it.
  static std::size_t least_possible_peak(const block_memory& memory) {
    std::size_t least = 0;
    for (vertex number = 0; number < memory.buffer_count(); ++number)
      least = saturating_add(least, memory[number].stays ? memory[number].size : 0);
    for (vertex op = 0; op < memory.op_count(); ++op) {
      std::size_t needed = memory.made(op);
      for (const vertex input : memory.inputs(op)) needed = saturating_add(needed, memory[input].size);
      least = std::max(least, needed);
    }
    return least;
  }

  [[nodiscard]] std::int64_t in_units(std::size_t bytes) const {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(bytes / table_.unit(), std::numeric_limits<std::int64_t>::max() / 4));
  }

  /// Scales the costs so that the most expensive op that may be copied takes 31 bits, whatever the caller's
  /// unit.
  void scale_costs() {
    std::uint64_t dearest = 1;
    for (vertex op = 0; op < problem_.costs.size(); ++op)
      dearest = std::max(dearest, problem_.may_copy[op] ? problem_.costs[op] : 0);
    std::int64_t total = 0;
    for (vertex op = 0; op < problem_.costs.size(); ++op) {
      const std::uint64_t cost = problem_.may_copy[op] ? problem_.costs[op] : 0;
      total += costs_.emplace_back(static_cast<std::int64_t>((cost << std::countl_zero(dearest)) >> 33U));
    }
    mean_cost_ = std::max<std::int64_t>(total / std::ssize(costs_), least_scale);
    std::size_t bytes = 1;
    for (vertex number = 0; number < problem_.memory.buffer_count(); ++number)
      bytes = saturating_add(bytes, problem_.memory[number].size / table_.unit());
    first_price_ = 0.3 * static_cast<double>(mean_cost_) / static_cast<double>(bytes);
  }

  void cool_down(const std::vector<vertex>& order, std::uint64_t steps_for_a_round) {
    restore(order);
    best_order_ = order;
    best_ = standing();
    temperature_ = 0.15;
    price_ = first_price_;
    const std::uint64_t start = counter_.steps();
    for (std::uint32_t round = 0; round < rounds && !is_perfect(); ++round) {
      anneal(target_in(round), start + (steps_for_a_round * (round + 1)));
      temperature_ *= cooling;
    }
  }

  void restore(const std::vector<vertex>& order) {
    table_.assign(order);
    spread_at_ = counter_.steps();
    cost_ = 0;
    for (const vertex op : order) cost_ += costs_[op];
    for (const std::int64_t cost : costs_) cost_ -= cost;
  }

  [[nodiscard]] score standing() const {
    return {std::max(table_.profile().peak(), goal_), cost_, table_.run_count()};
  }
  [[nodiscard]] bool is_perfect() const { return best_ == score{goal_, 0, problem_.memory.op_count()}; }

  /// The excess over a goal that is far out of reach says little about the peak. So if the goal has not been
  /// met early on, the search aims just below its best peak, and spends its last rounds lowering the cost at
  /// that peak.
  std::int64_t target_in(std::uint32_t round) {
    constexpr std::uint32_t hopeful_rounds = 100;
    constexpr std::uint32_t lowering_rounds = 300;
    if (best_.peak == goal_ || round < hopeful_rounds) return goal_;
    if (round < lowering_rounds) return std::max(goal_, best_.peak - 1 - (best_.peak >> (3 + (round % 6))));
    if (round == lowering_rounds) restore(best_order_);
    return best_.peak;
  }

  void anneal(std::int64_t target, std::uint64_t until) {
    // Where the copies are far cheaper than most ops, the choice among them needs a finer scale.
    const std::int64_t copies = table_.run_count() - problem_.memory.op_count();
    const std::int64_t scale =
        copies == 0 ? mean_cost_ : std::clamp(8 * cost_ / copies, least_scale, mean_cost_);
    const double heat = temperature_ * static_cast<double>(scale);
    bool has_fitted = table_.profile().peak() <= target;
    while (counter_.steps() < until) {
      moves_.try_any();
      if (table_.edits().empty() || !accept(target, heat)) continue;
      has_fitted = has_fitted || table_.profile().peak() <= target;
      // Saving is linear in the block, so it must not come after every move.
      if (counter_.steps() - saved_at_ >= table_.end()) save_if_best();
    }
    save_if_best();
    price_ = has_fitted ? price_ / 1.1 : price_ * (best_.peak > target ? 1.2 : 1.1);
    if (counter_.steps() - spread_at_ >= std::uint64_t{32} * table_.end()) restore(table_.order());
    counter_.report(static_cast<std::uint64_t>(best_.peak) * table_.unit());
  }

  /// Each copy also pays a penalty of one and a half times the temperature. There are so many ways to add a
  /// cheap copy that they would otherwise pile up.
  bool accept(std::int64_t target, double heat) {
    constexpr std::int64_t one = 1 << 16;
    const std::uint64_t bits = next_random(random_);
    // The noise is nearly exponentially distributed, with a mean of one.
    std::int64_t noise = ((std::countl_zero(bits) * one) + static_cast<std::int64_t>(bits % one)) * 2 / 3;
    std::int64_t added = 0;
    for (const auto& each : table_.edits()) {
      added += each.sign * costs_[each.op];
      noise -= each.sign * (3 * one / 2);
    }
    const std::int64_t spare = static_cast<std::int64_t>(heat * static_cast<double>(noise) / one) - added;
    const double excess = std::clamp(std::floor(static_cast<double>(spare) / price_), -0x1p61, 0x1p61);
    if (!settle(table_.adds_at_most(target, static_cast<std::int64_t>(excess)))) return false;
    cost_ += added;
    return true;
  }

  bool settle(bool keeps_edits) {
    if (keeps_edits) {
      table_.commit();
    } else {
      table_.undo();
    }
    return keeps_edits;
  }

  void save_if_best() {
    if (!(standing() < best_)) return;
    best_ = standing();
    best_order_ = table_.order();
    saved_at_ = counter_.steps();
  }

  /// Drops each copy that is not needed. Then it shortens lifetimes where that is free, since annealing lets
  /// the load drift up to the budget everywhere, and such a profile packs badly into an arena.
  void polish(std::int64_t most, std::uint64_t steps) {
    const auto drop_needless_copies = [&] {
      for (timetable::slot place = table_.end(); place-- > table_.begin();) {
        if (table_[place] == timetable::none) continue;
        moves_.drop(place);
        settle(table_.adds_at_most(most, 0));
      }
    };
    drop_needless_copies();
    // Each part first rebuilds the table, which is in vain if it then has less than a step for each op.
    for (int part = 0; part < 8 && steps / 8 >= costs_.size(); ++part) {
      restore(table_.order());
      for (const std::uint64_t until = counter_.steps() + (steps / 8); counter_.steps() < until;) {
        moves_.try_slide();
        settle(table_.adds_at_most(0, 0) && table_.adds_at_most(most, 0));
      }
    }
    drop_needless_copies();
  }

  static constexpr std::int64_t least_scale = 256;

  const recompute_problem& problem_;
  step_counter& counter_;
  std::uint64_t random_ = 0;
  timetable table_;
  move_maker moves_;
  std::int64_t goal_;
  std::vector<std::int64_t> costs_;
  std::int64_t mean_cost_ = 0;
  double first_price_ = 0;
  double temperature_ = 0;  // As a share of a typical cost.
  double price_ = 0;
  std::int64_t cost_ = 0;  // Of the copies in the timetable.
  score best_;
  std::vector<vertex> best_order_;
  std::uint64_t saved_at_ = 0;
  std::uint64_t spread_at_ = 0;
};

}  // namespace regraft::detail
