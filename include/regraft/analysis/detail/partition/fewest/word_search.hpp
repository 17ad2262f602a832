// Searches for a shorter word of keys, with bounded effort. shortest_word.hpp says what a word is.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>

namespace regraft::detail {

struct key_word {
  std::vector<std::uint32_t> keys;
  std::size_t lower_bound = 0;  ///< No word that runs every task is shorter.
};

/// A breadth-first search over the sets of tasks that a word can have run.
///
/// Of two words of one length, one that has run every task that the other has *dominates* it, and only that
/// one is extended. In a real network few words survive, since nearly all paths meet at each layer's end. If
/// too many do, only the most promising are extended, as in a beam search, and the rest count only for the
/// lower bound.
class word_search {
  using task = task_graph::task;

 public:
  word_search(const task_graph& tasks, std::span<const std::uint32_t> runs)
      : tasks_(tasks),
        runs_(runs),
        words_((tasks.size() + 63) / 64),
        width_(std::max(least_states, most_words / words_) / tasks.key_count()),
        effort_(std::min(most_extra_steps, 4096 * tasks.extent()) + (16 * tasks.extent())),
        waits_(tasks.size()) {}

  /// Shortens the word and raises its bound, as far as it can.
  void improve(key_word& best) {
    std::size_t given_up = best.keys.size();  // No word that was not followed can end sooner.
    std::vector<state> level{first_state()};
    for (std::size_t length = 0; !level.empty(); ++length) {
      std::ranges::sort(level, {}, &state::rank);
      if (level.front().ahead == 0) {
        best.keys = spell(level.front());
        break;
      }
      std::erase_if(level, [&](const state& each) { return length + each.ahead >= best.keys.size(); });
      if (level.empty()) break;
      const std::size_t share = (effort_ - std::min(effort_, steps_)) / (best.keys.size() - length);
      const auto unfollowed = advance(level, steps_ + share);
      if (unfollowed != no_index) given_up = std::min(given_up, length + unfollowed);
    }
    best.lower_bound = std::max(best.lower_bound, std::min(given_up, best.keys.size()));
  }

 private:
  /// The memory of one level, in states and in machine words for each set; the larger holds.
  static constexpr std::size_t least_states = 128;
  static constexpr std::size_t most_words = 4096;
  /// What a small block may take beyond its linear share.
  static constexpr std::size_t most_extra_steps = std::size_t{1} << 22U;

  struct task_set {
    std::vector<std::uint64_t> bits;

    [[nodiscard]] bool contains(task t) const { return ((bits[t / 64] >> (t % 64)) & 1U) != 0; }
    void flip(task t) { bits[t / 64] ^= std::uint64_t{1} << (t % 64); }
    [[nodiscard]] bool includes(const task_set& other) const {
      return std::ranges::equal(bits, other.bits, [](auto own, auto theirs) { return (theirs & ~own) == 0; });
    }
    void list(std::vector<task>& tasks) const {
      tasks.clear();
      for (task word = 0; word < bits.size(); ++word) {
        for (auto rest = bits[word]; rest != 0; rest &= rest - 1)
          tasks.push_back((64 * word) + static_cast<task>(std::countr_zero(rest)));
      }
    }
  };

  struct state {
    task_set done;
    task_set ready;
    std::uint32_t ahead = 0;     // At least so many more letters are needed.
    std::uint64_t progress = 0;  // The tasks that are done, each weighted by the runs ahead of it.
    std::uint32_t letter = no_index;

    /// The most promising first, which puts a state before those that it dominates.
    [[nodiscard]] std::tuple<std::uint32_t, std::uint64_t, std::uint32_t> rank() const {
      return {ahead, ~progress, letter};
    }
  };

  struct letter {
    std::uint32_t key;
    std::uint32_t previous;
  };

  /// How many of a task's edges come from tasks that are not done, in the state that is being made.
  struct wait {
    std::uint32_t letter = no_index;
    std::uint32_t edges = 0;
  };

  state first_state() {
    const task_set none{std::vector<std::uint64_t>(words_)};
    state first{.done = none, .ready = none, .letter = 0};
    letters_.push_back({no_index, no_index});
    for (task t = 0; t < tasks_.size(); ++t) {
      if (tasks_.graph().predecessors(t).empty()) arrive(first, t, no_index);
    }
    run(first, no_index);
    return first;
  }

  /// Replaces a level by the next. Gives the least `ahead` of the states that it had no room or time for.
  std::uint32_t advance(std::vector<state>& level, std::size_t deadline) {
    std::vector<state> next;
    std::vector<const state*> followed;
    std::uint32_t unfollowed = no_index;
    for (const state& each : level) {
      steps_ += followed.size() * words_;
      if (std::ranges::any_of(followed, [&](const state* other) { return other->done.includes(each.done); }))
        continue;
      if (followed.size() == width_ || (!followed.empty() && steps_ > deadline) || !follow(each, next)) {
        unfollowed = each.ahead;
        break;
      }
      followed.push_back(&each);
    }
    level = std::move(next);
    return unfollowed;
  }

  /// Adds a state for each key that has a ready task. False if the steps ran out.
  bool follow(const state& from, std::vector<state>& next) {
    from.ready.list(ready_);
    std::ranges::sort(ready_, {}, [&](task t) { return tasks_.key(t); });
    for (auto at = ready_.begin(); at != ready_.end();) {
      if (steps_ > effort_) return false;
      steps_ += (2 * words_) + ready_.size();
      const auto key = tasks_.key(*at);
      state& made = next.emplace_back(from);
      made.letter = static_cast<std::uint32_t>(letters_.size());
      letters_.push_back({key, from.letter});
      made.ahead = 0;
      for (const task t : ready_) {
        if (tasks_.key(t) != key) made.ahead = std::max(made.ahead, runs_[t]);
      }
      for (; at != ready_.end() && tasks_.key(*at) == key; ++at) {
        made.ready.flip(*at);
        members_.push_back(*at);
      }
      run(made, key);
    }
    return true;
  }

  /// Runs the group, and then the tasks that are left out.
  void run(state& now, std::uint32_t key) {
    drain(now, members_, key);
    drain(now, left_out_, no_index);
  }

  void drain(state& now, std::vector<task>& open, std::uint32_t key) {
    const digraph& graph = tasks_.graph();
    while (!open.empty()) {
      const task t = open.back();
      open.pop_back();
      steps_ += 1 + graph.successors(t).size();
      for (const task next : graph.successors(t)) {
        wait& waiting = waits_[next];
        if (waiting.letter != now.letter) {
          const auto before = graph.predecessors(next);
          const auto edges =
              std::ranges::count_if(before, [&](task from) { return !now.done.contains(from); });
          waiting = {now.letter, static_cast<std::uint32_t>(edges)};
          steps_ += before.size();
        }
        if (--waiting.edges == 0) arrive(now, next, key);
      }
      now.done.flip(t);
      now.progress += runs_[t];
    }
  }

  void arrive(state& now, task t, std::uint32_t running_key) {
    if (tasks_.key(t) == no_index) {
      left_out_.push_back(t);
    } else if (tasks_.key(t) == running_key) {
      members_.push_back(t);
    } else {
      now.ready.flip(t);
      now.ahead = std::max(now.ahead, runs_[t]);
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> spell(const state& last) const {
    std::vector<std::uint32_t> keys;
    for (auto at = last.letter; at != 0; at = letters_[at].previous) keys.push_back(letters_[at].key);
    std::ranges::reverse(keys);
    return keys;
  }

  const task_graph& tasks_;
  std::span<const std::uint32_t> runs_;
  std::size_t words_;
  std::size_t width_;
  std::size_t effort_;
  std::size_t steps_ = 0;
  std::vector<letter> letters_;  // Every word so far, as a tree. The first is the empty word.
  std::vector<wait> waits_;
  std::vector<task> ready_;
  std::vector<task> members_;
  std::vector<task> left_out_;
};

}  // namespace regraft::detail
