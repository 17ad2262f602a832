// Fills one group after another up to the budgets, by list scheduling.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/budgets.hpp>
#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>
#include <regraft/analysis/detail/partition/group_tally.hpp>
#include <regraft/analysis/detail/partition/vertex_sets.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

namespace regraft::detail {

/// In which order a group is offered the ready tasks.
struct task_priority {
  /// The tasks that the group has just made ready come first, which keeps boundaries small.
  bool depth_first = false;
  /// Among tasks with equally many runs ahead, the longest path comes first. Any other seed than 0 shuffles
  /// them.
  std::uint32_t seed = 0;
};

/// A group starts from the most urgent task, and takes ready tasks of that key. Its inputs and outputs may
/// shrink as it grows, so it goes a few tasks past a budget on those before it backtracks.
template <handle Op>
class list_scheduler {
  using task = task_graph::task;

 public:
  list_scheduler(const task_graph& tasks, const cluster_problem& problem, budgets<Op>& limits,
                 task_priority order)
      : tasks_(tasks),
        values_(problem.values),
        budgets_(limits),
        order_(order),
        tally_(problem),
        states_(tasks.size()),
        ready_by_key_(tasks.key_count()) {}

  /// The groups and the left-out tasks, in a valid execution order, or nothing if that took too many steps.
  /// Call it only once.
  ///
  /// A task that fits no group stands alone, though it is over a budget.
  std::optional<vertex_sets> steps() {
    rank_tasks();
    steps_.members.reserve(tasks_.size());
    for (task t = 0; t < tasks_.size(); ++t) {
      states_[t].waits = static_cast<std::uint32_t>(tasks_.graph().predecessors(t).size());
      if (states_[t].waits == 0) arrive(t);
    }
    const std::size_t one_pass = tasks_.extent() + values_.starts.size() + values_.touches.size();
    for (; effort_ <= most_passes * one_pass; ++group_count_) {
      run_left_out();
      while (!ready_.empty() && !is_ready(task_of(ready_.top()))) ready_.pop();
      if (ready_.empty()) return std::move(steps_);
      fill_group(task_of(ready_.top()));
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t group_count() const { return group_count_; }

 private:
  static constexpr std::size_t most_passes = 64;
  /// How many tasks a group turns down before it is closed.
  static constexpr std::size_t most_misses = 4;
  /// How far a group goes past a budget, beyond its own size.
  static constexpr std::size_t lookahead = 6;

  /// Each entry has a priority in its high bits and a task in its low ones. It may be stale, or repeated.
  using queue = std::priority_queue<std::uint64_t>;
  static std::uint64_t entry(std::size_t priority, task t) { return (std::uint64_t{priority} << 32U) | t; }
  static task task_of(std::uint64_t entry) { return static_cast<task>(entry); }

  struct task_state {
    std::uint32_t rank = 0;   // Higher is more urgent.
    std::uint32_t waits = 0;  // How many of its predecessors have not run.
    bool is_done = false;
    bool is_turned_down = false;  // By the open group.
  };

  void rank_tasks() {
    std::vector<std::uint32_t> heights(tasks_.size());
    if (order_.seed == 0) {
      for (task t = tasks_.size(); t-- > 0;) {
        for (const task next : tasks_.graph().successors(t))
          heights[t] = std::max(heights[t], heights[next] + 1);
      }
    } else {
      std::minstd_rand random{order_.seed};
      for (auto& height : heights) height = static_cast<std::uint32_t>(random());
    }
    const auto runs = tasks_.runs_ahead();
    std::vector<task> sorted(tasks_.size());
    std::iota(sorted.rbegin(), sorted.rend(), task{0});
    detail::sort_by_number(sorted, [&](task t) { return heights[t]; });
    detail::sort_by_number(sorted, [&](task t) { return runs[t]; });
    for (std::uint32_t rank = 0; rank < sorted.size(); ++rank) states_[sorted[rank]].rank = rank;
  }

  [[nodiscard]] bool is_ready(task t) const { return states_[t].waits == 0 && !states_[t].is_done; }

  void arrive(task t) {
    if (tasks_.key(t) == no_index) {
      left_out_.push_back(t);
      return;
    }
    ready_.push(entry(states_[t].rank, t));
    if (order_.depth_first && tasks_.key(t) == open_key_) {
      ready_by_key_[open_key_].push(entry(tasks_.size() + steps_.members.size(), t));
    } else {
      enqueue(t);
    }
  }

  void enqueue(task t) { ready_by_key_[tasks_.key(t)].push(entry(states_[t].rank, t)); }

  void run(task t) {
    states_[t].is_done = true;
    steps_.members.push_back(t);
    effort_ += 1 + tasks_.graph().successors(t).size() + tasks_.graph().predecessors(t).size();
    for (const task next : tasks_.graph().successors(t)) {
      if (--states_[next].waits == 0) arrive(next);
    }
  }

  void run_left_out() {
    while (!left_out_.empty()) {
      const task t = left_out_.back();
      left_out_.pop_back();
      if (is_ready(t)) run(t);
    }
    steps_.close_set();
  }

  void take(task t) {
    effort_ += tasks_.touch_cost(t, values_);
    tasks_.for_each_op(t, [&](digraph::vertex v) { tally_.push(v); });
    run(t);
  }

  /// Undoes `take` until so many tasks have run.
  void go_back_to(std::size_t count) {
    for (; steps_.members.size() > count; steps_.members.pop_back()) {
      const task t = steps_.members.back();
      tasks_.for_each_op(t, [&](digraph::vertex /*v*/) { tally_.pop(); });
      states_[t].is_done = false;
      for (const task next : tasks_.graph().successors(t)) ++states_[next].waits;
      enqueue(t);
    }
  }

  /// Undoes `take` back to the task at this place, which the group will not be offered again.
  void turn_down(std::size_t place) {
    turned_down_.push_back(steps_.members[place]);
    states_[steps_.members[place]].is_turned_down = true;
    go_back_to(place);
  }

  std::optional<task> next_offer() {
    for (queue& ready = ready_by_key_[open_key_]; !ready.empty();) {
      const task t = task_of(ready.top());
      ready.pop();
      if (is_ready(t) && !states_[t].is_turned_down) return t;
    }
    return std::nullopt;
  }

  void fill_group(task first) {
    open_key_ = tasks_.key(first);
    const std::size_t start = steps_.members.size();
    std::size_t fitting = start;  // The group was within its budgets when so many tasks had run.
    ready_by_key_[open_key_].push(entry(no_index, first));
    while (turned_down_.size() < most_misses) {
      const std::size_t place = steps_.members.size();
      const auto offer = next_offer();
      if (!offer) {
        if (place == fitting) break;
        turn_down(fitting);
        continue;
      }
      take(*offer);
      const auto objection = budgets_.check_whole(tally_);
      if (!objection) {
        fitting = place + 1;
      } else if (budgets<Op>::is_final(*objection)) {
        turn_down(place);
      } else if (place - fitting >= lookahead + (fitting - start)) {
        turn_down(fitting);
      }
    }
    go_back_to(fitting);
    if (fitting == start) take(first);
    close_group();
  }

  void close_group() {
    for (const task t : turned_down_) {
      states_[t].is_turned_down = false;
      enqueue(t);
    }
    turned_down_.clear();
    tally_.assign({});
    steps_.close_set();
    open_key_ = no_index;
  }

  const task_graph& tasks_;
  const value_table& values_;
  budgets<Op>& budgets_;
  task_priority order_;
  group_tally tally_;  // Of the open group.
  std::uint32_t open_key_ = no_index;
  std::vector<task_state> states_;
  queue ready_;
  std::vector<queue> ready_by_key_;
  std::vector<task> left_out_;
  std::vector<task> turned_down_;
  vertex_sets steps_;
  std::size_t group_count_ = 0;
  std::size_t effort_ = 0;
};

}  // namespace regraft::detail
