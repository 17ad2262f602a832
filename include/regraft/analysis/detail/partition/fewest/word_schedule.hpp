// Assigns each task to one of a word's groups, so that few bytes cross. shortest_word.hpp says what a word
// is.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/fewest/crossing_bytes.hpp>
#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>
#include <regraft/analysis/detail/partition/vertex_sets.hpp>

namespace regraft::detail {

/// Each task has a *time*. Letter `i` is time `2i + 1`, and left-out tasks run at the even times between. A
/// schedule is valid if no edge goes back in time.
///
/// A task has *slack* if its earliest and latest times differ. Sweeps over the graph move one such task at a
/// time to its cheapest group. Single moves cannot get a chain past a large value in its middle, so the
/// sweeps start once from the earliest schedule and once from the latest. At the end each task tries a move
/// that pushes a few others along.
class word_schedule {
  using task = task_graph::task;
  using time = std::uint32_t;

 public:
  /// The word must run every task.
  word_schedule(const task_graph& tasks, const cluster_problem& problem, std::span<const std::uint32_t> word)
      : tasks_(tasks),
        problem_(problem),
        word_(word),
        letters_(detail::sets_by_number(word, tasks.key_count())),
        times_(tasks.size()),
        has_slack_(tasks.size()) {}

  /// The tasks of each time.
  vertex_sets steps() {
    for (task t = tasks_.size(); t-- > 0;) times_[t] = limit(t, way::later);
    bool any_slack = false;
    for (task t = 0; t < tasks_.size(); ++t) {
      const time last = std::exchange(times_[t], limit(t, way::earlier));
      if (tasks_.key(t) != no_index && last != times_[t]) has_slack_[t] = any_slack = true;
    }
    if (any_slack) use_slack();
    return detail::sets_by_number(times_, end() + 1);
  }

 private:
  /// How many groups one task tries in one sweep.
  static constexpr std::size_t most_trials = 4;
  /// How many edges one push follows.
  static constexpr std::size_t longest_push = 16;
  /// How many ops and operands a task may have that another pushes. Each of its neighbours may try to.
  static constexpr std::size_t largest_pushed = 64;

  enum class way : bool { earlier, later };

  struct step {
    task moved;
    time from;
    time to;
  };

  [[nodiscard]] time end() const { return static_cast<time>(2 * word_.size()); }

  /// The neighbours that limit how far the task can move in that direction.
  [[nodiscard]] std::span<const task> ahead(task t, way to) const {
    return to == way::later ? tasks_.graph().successors(t) : tasks_.graph().predecessors(t);
  }

  /// The first time at which the task can run, going that way from `bound`. None if there is none.
  [[nodiscard]] time nearest(task t, time bound, way to) const {
    const auto key = tasks_.key(t);
    if (key == no_index) return to == way::later ? bound + (bound % 2) : bound - (bound % 2);
    if (bound == (to == way::later ? end() : 0)) return no_index;
    const std::uint32_t letter = (to == way::later ? bound : bound - 1) / 2;
    if (word_[letter] == key) return (2 * letter) + 1;
    const auto own = letters_[key];
    const auto after = std::ranges::upper_bound(own, letter);
    if (after == (to == way::later ? own.end() : own.begin())) return no_index;
    return (2 * *(to == way::later ? after : std::prev(after))) + 1;
  }

  /// How far the task can go, with all others where they are now.
  [[nodiscard]] time limit(task t, way to) const {
    time bound = to == way::later ? end() : 0;
    for (const task other : ahead(t, to))
      bound = to == way::later ? std::min(bound, times_[other]) : std::max(bound, times_[other]);
    return nearest(t, bound, to == way::later ? way::earlier : way::later);
  }

  void use_slack() {
    bytes_.emplace(tasks_, problem_, has_slack_, times_, word_.size());
    const auto descend = [&](const std::vector<bool>& sent_late) {
      sweep(way::later,
            [&](task t) { sent_late[t] ? move(t, limit(t, way::later)) : settle(t, way::later); });
      sweep(way::earlier, [&](task t) { settle(t, way::earlier); });
    };
    descend(unanchored_tasks());
    const auto first_times = times_;
    const double first_cost = cost_;
    descend(has_slack_);
    if (first_cost <= cost_) {
      for (task t = 0; t < tasks_.size(); ++t) move(t, first_times[t]);
    }
    can_be_pushed_.resize(tasks_.size());
    for (task t = 0; t < tasks_.size(); ++t) {
      can_be_pushed_[t] = tasks_.key(t) == no_index ||
                          (has_slack_[t] && tasks_.touch_cost(t, problem_.values) <= largest_pushed);
    }
    for (const way to : {way::later, way::earlier}) {
      sweep(to, [&](task t) {
        settle(t, to);
        push(t, to);
      });
    }
    bytes_.reset();
  }

  /// The tasks that are in their group only since nothing holds them back, such as a transpose of a weight:
  /// they depend on no member that has to be there.
  [[nodiscard]] std::vector<bool> unanchored_tasks() const {
    std::vector<bool> unanchored(tasks_.size());
    for (task t = 0; t < tasks_.size(); ++t) {
      unanchored[t] = has_slack_[t] && std::ranges::all_of(tasks_.graph().predecessors(t), [&](task from) {
                        return times_[from] != times_[t] || unanchored[from];
                      });
    }
    return unanchored;
  }

  /// Visits the tasks with slack, each after those that are ahead of it. Left-out tasks make room.
  template <std::invocable<task> Visit>
  void sweep(way to, Visit visit) {
    for (task i = 0; i < tasks_.size(); ++i) {
      const task t = to == way::later ? tasks_.size() - 1 - i : i;
      if (tasks_.key(t) == no_index) {
        times_[t] = limit(t, to);
      } else if (has_slack_[t]) {
        visit(t);
      }
    }
  }

  /// Tries the limit, and the groups on the way that share a value with the task. A move that costs nothing
  /// is made, since it gives the next task room.
  void settle(task t, way to) {
    const time farthest = limit(t, to);
    if (farthest == times_[t]) return;
    const time low = std::min(times_[t], farthest);
    const time high = std::max(times_[t], farthest);
    trials_.clear();
    bytes_->for_each_related_group(t, [&](time other) {
      if (low < other && other < high && word_[other / 2] == tasks_.key(t) &&
          trials_.size() + 1 < most_trials && std::ranges::count(trials_, other) == 0)
        trials_.push_back(other);
    });
    trials_.push_back(farthest);
    time best = times_[t];
    double least = cost_;
    for (const time trial : trials_) {
      move(t, trial);
      if (cost_ > least) continue;
      best = trial;
      least = cost_;
    }
    move(t, best);
  }

  /// Moves the task to the next group of its key, and all that is in its way as far as needed, if that pays.
  void push(task first, way to) {
    // Most pushes meet a task that cannot move, so the times are tried before any byte is counted.
    pushed_.clear();
    const auto displace = [&](task t, time bound) {
      const time place = t == first || can_be_pushed_[t] ? nearest(t, bound, to) : no_index;
      if (place != no_index) pushed_.push_back({t, std::exchange(times_[t], place), place});
      return place != no_index;
    };
    bool is_valid = displace(first, to == way::later ? times_[first] + 1 : times_[first] - 1);
    for (std::size_t i = 0, edges = 0; is_valid && i < pushed_.size(); ++i) {
      const task t = pushed_[i].moved;
      edges += ahead(t, to).size();
      is_valid = edges <= longest_push && std::ranges::all_of(ahead(t, to), [&](task other) {
                   const bool is_clear =
                       to == way::later ? times_[t] <= times_[other] : times_[other] <= times_[t];
                   return is_clear || displace(other, times_[t]);
                 });
    }
    for (const step& each : std::views::reverse(pushed_)) times_[each.moved] = each.from;
    if (!is_valid) return;
    const double before = cost_;
    for (const step& each : pushed_) move(each.moved, each.to);
    if (cost_ < before) return;
    for (const step& each : std::views::reverse(pushed_)) move(each.moved, each.from);
  }

  void move(task t, time to) {
    const time from = std::exchange(times_[t], to);
    if (from != to && tasks_.key(t) != no_index) cost_ += bytes_->move(t, from, to);
  }

  const task_graph& tasks_;
  const cluster_problem& problem_;
  std::span<const std::uint32_t> word_;
  vertex_sets letters_;  // Where each key stands in the word.
  std::vector<time> times_;
  std::vector<bool> has_slack_;
  std::vector<bool> can_be_pushed_;
  std::optional<crossing_bytes> bytes_;
  double cost_ = 0;  // The bytes that cross, less those of the earliest schedule.
  std::vector<time> trials_;
  std::vector<step> pushed_;
};

}  // namespace regraft::detail
