// The random edits that the search for recomputation tries.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/transform/detail/rematerialize/timetable.hpp>

namespace regraft::detail {

/// Recomputing or moving one op often only trades its result for its operand, and gains nothing until its
/// neighbours follow. So each move may take a chain of them along.
class move_maker {
  using vertex = digraph::vertex;
  using slot = timetable::slot;
  static constexpr vertex none = digraph::null_vertex();

 public:
  move_maker(const recompute_problem& problem, timetable& table, std::uint64_t& random, step_counter& counter)
      : problem_(problem), memory_(problem.memory), table_(table), random_(random), counter_(counter) {}

  // Each of these makes tentative edits, or none.

  /// Out of eight moves, on average three move a run, two add copies, one drops copies, and two both add and
  /// drop.
  void try_any() {
    const std::uint32_t kind = below(8);
    if (kind < 3) return try_slide();
    if (kind >= 5) drop(some_copy());
    if (kind < 7) recompute(some_idle_use());
  }

  void try_slide() { slide(some_run()); }

  /// Keeps a value instead of making it again, and drops the copies that served only this run.
  void drop(slot place) {
    open_.clear();
    remove_and_list_producers(place);
    drop_unread();
  }

 private:
  std::uint32_t below(std::uint64_t count) { return random_below(random_, count); }

  /// How many more ops a move may take along: mostly a few, at most 63.
  std::uint32_t some_reach() { return below(2U << below(6)); }

  slot some_run() {
    counter_.spend(4);
    const vertex op = problem_.first_movable + below(memory_.op_count() - problem_.first_movable);
    return table_.runs(op)[below(table_.runs(op).size())];
  }

  slot some_copy() {
    slot place = some_run();
    for (int tries = 0; tries < 8 && table_.runs(table_[place]).size() == 1; ++tries) place = some_run();
    return place;
  }

  struct idle_use {
    vertex buffer = none;
    slot since = 0;
    slot user = 0;
  };

  /// Samples a few uses, and returns the one whose buffer has been idle longest.
  idle_use some_idle_use() {
    idle_use best;
    for (std::uint32_t tries = 1 + below(8); tries > 0; --tries) {
      const slot user = some_run();
      const auto inputs = memory_.inputs(table_[user]);
      if (inputs.empty()) continue;
      const vertex input = inputs[below(inputs.size())];
      const slot since = table_.last_touch(input, user);
      if (user - since > best.user - best.since) best = {input, since, user};
    }
    return best;
  }

  /// The nearest empty slot strictly between the two, starting from the first.
  std::optional<slot> empty_slot(slot from, slot towards) {
    constexpr slot most_passed = 64;
    const slot first = std::max(std::min(from, towards) + 1, table_.begin());
    const slot end = std::min(std::max(from, towards), table_.end());
    for (slot passed = 0; passed < most_passed && first + passed < end; ++passed) {
      counter_.spend(1);
      const slot place = from < towards ? first + passed : end - 1 - passed;
      if (table_[place] == none) return place;
    }
    return std::nullopt;
  }

  /// Makes the buffer anew for that use, and perhaps the operands of its op too.
  void recompute(const idle_use& use) {
    const auto [wanted, idle_from, user] = use;
    if (wanted == none || table_.run_count() >= table_.most_runs()) return;
    open_.clear();
    copy_before(wanted, below(8) == 0 ? user - below(user - idle_from) : user);
    const std::uint32_t reach = some_reach();
    const bool takes_all = below(2) == 0;
    for (std::size_t next = 0; next < open_.size();) {
      const slot copy = open_[next++];
      for (const vertex input : memory_.inputs(table_[copy])) {
        if (open_.size() <= reach && !table_.is_held_across(input, copy) && (takes_all || below(4) != 0))
          copy_before(input, copy);
      }
    }
    // An earlier run may have lost its last reader, and then the op has only moved.
    for (slot& copy : open_) copy = table_.run_before(table_[copy], copy);
    std::ranges::reverse(open_);
    drop_unread();
  }

  void copy_before(vertex buffer, slot user) {
    const vertex producer = memory_[buffer].producer;
    if (!problem_.may_copy[producer]) return;
    const std::optional<slot> place = empty_slot(user, table_.last_touch(buffer, user));
    if (place && table_.add(producer, *place)) open_.push_back(*place);
  }

  void remove_and_list_producers(slot place) {
    const vertex op = table_[place];
    if (!table_.remove(place)) return;
    for (const vertex input : memory_.inputs(op)) {
      const vertex producer = memory_[input].producer;
      if (table_.runs(producer).size() > 1) open_.push_back(table_.run_before(producer, place));
    }
  }

  void drop_unread() {
    while (!open_.empty()) {
      const slot place = open_.back();
      open_.pop_back();
      if (table_[place] != none && !table_.is_read(place)) remove_and_list_producers(place);
    }
  }

  /// Moves a run within the range that its producers and users allow. If it moves earlier its users may
  /// follow, and if later its producers.
  void slide(slot place) {
    const bool goes_early = below(2) == 0;
    slot limit = goes_early ? earliest(place) : latest(place);
    if (below(3) == 0) limit = goes_early ? limit + below(place - limit) : limit - below(limit - place);
    open_.clear();
    move(place, limit);
    const std::uint32_t reach = some_reach();
    for (std::size_t next = 0; next < open_.size() && open_.size() <= reach; ++next)
      pull_neighbours(open_[next], goes_early);
  }

  /// After a run has moved, pulls along a few of the neighbours that only it was holding back.
  void pull_neighbours(slot moved, bool went_early) {
    constexpr std::size_t most_tried = 4;
    const vertex op = table_[moved];
    if (op == none) return;
    const auto neighbours =
        went_early ? problem_.dependences.successors(op) : problem_.dependences.predecessors(op);
    const std::size_t first = below(neighbours.size());
    for (std::size_t i = 0; i < std::min(neighbours.size(), most_tried); ++i) {
      const vertex other = neighbours[(first + i) % neighbours.size()];
      const slot from = went_early ? table_.run_after(other, moved) : table_.run_before(other, moved);
      if (from != none && from != 0 && (went_early ? earliest(from) : latest(from)) == moved)
        move(from, moved);
    }
  }

  /// The run must stay after this slot.
  slot earliest(slot place) {
    slot limit = 0;
    for (const vertex other : problem_.dependences.predecessors(table_[place]))
      limit = std::max(limit, table_.run_before(other, place));
    counter_.spend(2 * problem_.dependences.predecessors(table_[place]).size());
    return limit;
  }

  /// The run must stay before this slot.
  slot latest(slot place) {
    slot limit = std::max(table_.end(), place + 1);
    for (const vertex other : problem_.dependences.successors(table_[place]))
      limit = std::min(limit, table_.run_after(other, place));
    counter_.spend(2 * problem_.dependences.successors(table_[place]).size());
    return limit;
  }

  /// As near to `limit` as there is room.
  void move(slot place, slot limit) {
    if (place < table_.begin() || place >= table_.end()) return;
    const std::optional<slot> target = empty_slot(limit, place);
    if (!target || !table_.add(table_[place], *target)) return;
    table_.remove(place);
    open_.push_back(*target);
  }

  const recompute_problem& problem_;
  const block_memory& memory_;
  timetable& table_;
  std::uint64_t& random_;
  step_counter& counter_;
  std::vector<slot> open_;
};

}  // namespace regraft::detail
