// Finds the fewest groups where there are no budgets.
//
// The groups of a valid plan can run one after another. The sequence of their keys is a *word*, and each key
// in it a *letter*. It never hurts to let a group take every task of its key that is ready, or to run a
// left-out task as soon as it is ready. So the word alone decides the plan, and the fewest groups are the
// shortest word that runs every task.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>
#include <regraft/analysis/detail/partition/fewest/word_search.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

namespace regraft::detail {

/// Spells one word in one pass. Its next letter is always the key of the task with the most runs ahead.
class greedy_word {
  using task = task_graph::task;

 public:
  greedy_word(const task_graph& tasks, std::span<const std::uint32_t> runs)
      : tasks_(tasks),
        runs_(runs),
        waits_(tasks.size()),
        heads_(tasks.key_count() + 1, no_index),
        urgencies_(tasks.key_count()) {
    for (task t = 0; t < tasks.size(); ++t) {
      waits_[t] = static_cast<std::uint32_t>(tasks.graph().predecessors(t).size());
      if (waits_[t] == 0) arrive(t);
    }
    drain(heads_.back());
  }

  /// The keys that have a ready task, the most urgent first.
  [[nodiscard]] std::vector<std::uint32_t> ready_keys() const {
    std::vector<std::uint32_t> keys;
    for (std::uint32_t key = 0; key < urgencies_.size(); ++key) {
      if (urgencies_[key] > 0) keys.push_back(key);
    }
    detail::sort_by_number(keys, [&](std::uint32_t key) { return ~urgencies_[key]; });
    return keys;
  }

  /// Builds the word that starts with `first`, a key that has a ready task. Call it only once.
  std::vector<std::uint32_t> spell_from(std::uint32_t first) {
    std::vector<std::uint32_t> word;
    for (std::uint32_t key = first;; key = queue_.top().second) {
      word.push_back(key);
      drain(heads_[key]);
      urgencies_[key] = 0;
      --ready_count_;
      drain(heads_.back());
      if (ready_count_ == 0) return word;
      had_choice_ = had_choice_ || ready_count_ > 1;
      while (queue_.top().first != urgencies_[queue_.top().second]) queue_.pop();
    }
  }

  /// Whether any letter but the first could have been another.
  [[nodiscard]] bool had_choice() const { return had_choice_; }

 private:
  void arrive(task t) {
    const auto key = tasks_.key(t);
    waits_[t] = std::exchange(key == no_index ? heads_.back() : heads_[key], t);
    if (key == no_index || runs_[t] <= urgencies_[key]) return;
    if (urgencies_[key] == 0) ++ready_count_;
    urgencies_[key] = runs_[t];
    queue_.emplace(runs_[t], key);
  }

  void drain(task& head) {
    while (head != no_index) {
      for (const task next : tasks_.graph().successors(std::exchange(head, waits_[head]))) {
        if (--waits_[next] == 0) arrive(next);
      }
    }
  }

  const task_graph& tasks_;
  std::span<const std::uint32_t> runs_;
  std::vector<std::uint32_t> waits_;      // How many edges a task waits for; once none, the next in its list.
  std::vector<task> heads_;               // Of the ready tasks of each key, and then of those without.
  std::vector<std::uint32_t> urgencies_;  // The most runs ahead of a ready task of each key; 0 if none.
  std::priority_queue<std::pair<std::uint32_t, std::uint32_t>> queue_;  // Urgency and key; some are stale.
  std::uint32_t ready_count_ = 0;                                       // Of keys.
  bool had_choice_ = false;
};

/// For each key, a number of groups that it needs in any plan.
inline std::vector<std::uint32_t> groups_needed_by_key(const task_graph& tasks) {
  constexpr std::uint32_t most_passes = 8;
  std::vector<std::uint32_t> needed(tasks.key_count());
  for (task_graph::task t = 0; t < tasks.size(); ++t) {
    if (tasks.key(t) != no_index) needed[tasks.key(t)] = 1;
  }
  for (std::uint32_t key = 0; key < std::min(tasks.key_count(), most_passes); ++key)
    needed[key] = std::ranges::max(tasks.runs_ahead(key));
  return needed;
}

/// With one key, the minimum is the most runs on any path. With two, only the first letter is a choice,
/// unless a left-out task can stand between two groups of one key. Beyond that the problem contains shortest
/// common supersequence, which is NP-hard, so a bounded search takes over.
inline key_word shortest_word(const task_graph& tasks) {
  constexpr std::size_t most_first_letters = 4;
  const auto runs = tasks.runs_ahead();
  const std::size_t longest = std::ranges::max(runs);
  if (tasks.key_count() == 1 || longest == 0) return {std::vector<std::uint32_t>(longest), longest};

  key_word best{.keys = {}, .lower_bound = longest};
  const greedy_word start{tasks, runs};
  const auto firsts = start.ready_keys();
  bool tried_all = firsts.size() <= most_first_letters;
  for (const auto first : std::span{firsts}.first(std::min(firsts.size(), most_first_letters))) {
    greedy_word walk = start;
    auto word = walk.spell_from(first);
    if (best.keys.empty() || word.size() < best.keys.size()) best.keys = std::move(word);
    if (best.keys.size() == longest) return best;
    tried_all = tried_all && !walk.had_choice();
  }
  if (tried_all) {
    best.lower_bound = best.keys.size();
    return best;
  }
  const auto needed = detail::groups_needed_by_key(tasks);
  best.lower_bound = std::max(longest, std::accumulate(needed.begin(), needed.end(), std::size_t{0}));
  if (best.lower_bound < best.keys.size()) word_search{tasks, runs}.improve(best);
  return best;
}

}  // namespace regraft::detail
