// The runs of a block's ops in numbered slots, edited a few at a time, with the memory that they need.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <regraft/transform/detail/rematerialize/load_profile.hpp>
#include <regraft/transform/detail/rematerialize/recompute_problem.hpp>

namespace regraft::detail {

/// Most slots are empty, so that a run can be added or moved without renumbering others. Edits are tentative:
/// they reach the load profile on `commit`, and `undo` takes them back. Every edit leaves a legal order.
///
/// Block arguments are not counted as buffers. Nor does it model a result that reuses an operand's memory, so
/// it may overestimate.
class timetable {
 public:
  using vertex = digraph::vertex;
  using slot = std::uint32_t;
  static constexpr vertex none = digraph::null_vertex();

  timetable(const recompute_problem& problem, step_counter& counter)
      : problem_(problem),
        memory_(problem.memory),
        counter_(counter),
        runs_(memory_.op_count()),
        uses_(memory_.buffer_count()),
        profile_(counter) {
    std::size_t total = 0;
    for (vertex op = 0; op < memory_.op_count(); ++op) total = std::max(total, memory_.scratch(op));
    for (vertex number = 0; number < memory_.buffer_count(); ++number)
      total = saturating_add(total, memory_[number].size);
    const std::size_t most_slots = std::size_t{most_runs()} * slots_for_a_run;
    unit_ += total / (std::numeric_limits<std::int64_t>::max() / 4 / most_slots);
  }

  /// The unit of loads, in bytes. It is one, unless their sum over all slots might overflow.
  [[nodiscard]] std::size_t unit() const { return unit_; }
  /// Bounds the growth of a block.
  [[nodiscard]] vertex most_runs() const { return (8 * memory_.op_count()) + 8; }

  /// Spreads the runs out evenly.
  void assign(std::span<const vertex> order) {
    at_.assign((order.size() * slots_for_a_run) + 1, none);
    for (auto& list : runs_) list.clear();
    for (auto& list : uses_) list.clear();
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto place = static_cast<slot>((i * slots_for_a_run) + (slots_for_a_run / 2));
      at_[place] = order[i];
      runs_[order[i]].push_back(place);
      for (const vertex input : memory_.inputs(order[i])) uses_[input].push_back(place);
    }
    run_count_ = static_cast<vertex>(order.size());
    begin_ = problem_.first_movable * slots_for_a_run;
    end_ = (run_count_ - (memory_.op_count() - problem_.end_movable)) * slots_for_a_run;
    count_loads();
    counter_.spend(4 * at_.size());
  }

  [[nodiscard]] std::vector<vertex> order() const {
    std::vector<vertex> listed;
    std::ranges::remove_copy(at_, std::back_inserter(listed), none);
    counter_.spend(at_.size() / 2);
    return listed;
  }

  /// The movable runs lie in the slots [`begin`, `end`).
  [[nodiscard]] slot begin() const { return begin_; }
  [[nodiscard]] slot end() const { return end_; }
  [[nodiscard]] vertex run_count() const { return run_count_; }
  [[nodiscard]] vertex operator[](slot place) const { return at_[place]; }
  [[nodiscard]] std::span<const slot> runs(vertex op) const { return runs_[op]; }
  [[nodiscard]] const load_profile& profile() const { return profile_; }

  /// The op's last run before the slot, or 0, and its first after it, or `none`.
  [[nodiscard]] slot run_before(vertex op, slot place) const { return last_before(runs_[op], place); }
  [[nodiscard]] slot run_after(vertex op, slot place) const { return first_after(runs_[op], place); }

  /// The last slot, before this one, in which the buffer is made or used.
  [[nodiscard]] slot last_touch(vertex number, slot place) const {
    return std::max(last_before(births(number), place), last_before(uses_[number], place));
  }

  /// Whether the buffer is alive in the slot, whatever runs there.
  [[nodiscard]] bool is_held_across(vertex number, slot place) const {
    return first_after(uses_[number], place) < first_after(births(number), place);
  }

  /// Whether anything reads a buffer that this run makes.
  [[nodiscard]] bool is_read(slot place) const {
    for (vertex made = memory_.first_buffer(at_[place]); made < memory_.end_buffer(at_[place]); ++made) {
      if (is_held_across(made, place)) return true;
    }
    return false;
  }

  /// The slot is empty. False if the op may not run there.
  bool add(vertex op, slot place) {
    const auto starts_earlier = [&](vertex other) { return runs_[other].front() < place; };
    const auto ends_earlier = [&](vertex other) { return runs_[other].back() < place; };
    counter_.spend(problem_.dependences.predecessors(op).size());
    if (!std::ranges::all_of(problem_.dependences.predecessors(op), starts_earlier) ||
        !std::ranges::all_of(problem_.fences.predecessors(op), ends_earlier) ||
        std::ranges::any_of(problem_.fences.successors(op), starts_earlier))
      return false;
    edit(op, place, +1);
    return true;
  }

  /// False if that is the op's only run, or another op waits for it.
  bool remove(slot place) {
    const vertex op = at_[place];
    if (runs_[op].size() == 1) return false;
    if (runs_[op].front() == place) {
      const auto waits = [&](vertex other) { return runs_[other].front() < runs_[op][1]; };
      counter_.spend(problem_.dependences.successors(op).size());
      if (std::ranges::any_of(problem_.dependences.successors(op), waits)) return false;
    }
    edit(op, place, -1);
    return true;
  }

  /// The runs that the tentative edits add, with a sign of +1, and remove, with -1.
  struct tentative_edit {
    vertex op;
    slot place;
    int sign;
  };
  [[nodiscard]] std::span<const tentative_edit> edits() const { return edits_; }

  /// Whether those edits raise the excess over the budget by at most `limit`, which may be negative.
  bool adds_at_most(std::int64_t budget, std::int64_t limit) {
    sum_up_changes();
    // With the savings known first, counting can stop as soon as the limit is passed.
    for (const load_profile::change& each : changes_) {
      if (each.bytes < 0) limit -= profile_.excess_added(each, budget, 0);
    }
    for (const load_profile::change& each : changes_) {
      if (each.bytes > 0 && limit >= 0) limit -= profile_.excess_added(each, budget, limit);
    }
    return limit >= 0;
  }

  /// After `adds_at_most`.
  void commit() {
    for (const load_profile::change& each : changes_) profile_.apply(each);
    edits_.clear();
    steps_.clear();
  }

  void undo() {
    for (; !edits_.empty(); edits_.pop_back())
      relist(edits_.back().op, edits_.back().place, -edits_.back().sign);
    steps_.clear();
  }

 private:
  static constexpr slot slots_for_a_run = 4;

  static slot last_before(std::span<const slot> list, slot place) {
    const auto next = std::ranges::lower_bound(list, place);
    return next != list.begin() ? *(next - 1) : 0;
  }
  static slot first_after(std::span<const slot> list, slot place) {
    const auto next = std::ranges::upper_bound(list, place);
    return next != list.end() ? *next : none;
  }

  [[nodiscard]] std::span<const slot> births(vertex number) const { return runs(memory_[number].producer); }

  [[nodiscard]] std::int64_t in_units(std::size_t bytes) const {
    return static_cast<std::int64_t>(unit_ == 1 ? bytes : (bytes / unit_) + 1);
  }

  void count_loads() {
    const auto last = static_cast<slot>(at_.size() - 1);
    for (vertex number = 0; number < memory_.buffer_count(); ++number) {
      if (memory_[number].stays) uses_[number].push_back(last);
      for (const slot birth : births(number))
        hold(birth, last_touch(number, first_after(births(number), birth)) + 1,
             in_units(memory_[number].size));
    }
    for (vertex op = 0; op < memory_.op_count(); ++op) {
      if (memory_.scratch(op) == 0) continue;
      for (const slot place : runs_[op]) hold(place, place + 1, in_units(memory_.scratch(op)));
    }
    std::vector<std::int64_t> loads(at_.size() + 1);
    for (const auto& [place, bytes] : std::exchange(steps_, {})) loads[place] += bytes;
    std::partial_sum(loads.begin(), loads.end(), loads.begin());
    profile_.assign(loads);
  }

  void hold(slot begin, slot end, std::int64_t bytes) {
    if (begin >= end) return;
    steps_.emplace_back(begin, bytes);
    steps_.emplace_back(end, -bytes);
  }

  /// A new run keeps each operand alive up to itself, unless a later use does so anyway. If its results have
  /// readers, their earlier copies are dropped sooner. Removing the run does the reverse.
  void edit(vertex op, slot place, int sign) {
    for (const vertex input : memory_.inputs(op)) {
      if (!is_held_across(input, place))
        hold(last_touch(input, place) + 1, place + 1, sign * in_units(memory_[input].size));
    }
    for (vertex made = memory_.first_buffer(op); made < memory_.end_buffer(op); ++made) {
      const std::int64_t bytes = sign * in_units(memory_[made].size);
      if (is_held_across(made, place)) {
        hold(last_touch(made, place) + 1, place, -bytes);
      } else {
        hold(place, place + 1, bytes);
      }
    }
    if (memory_.scratch(op) != 0) hold(place, place + 1, sign * in_units(memory_.scratch(op)));
    relist(op, place, sign);
    edits_.push_back({op, place, sign});
  }

  void relist(vertex op, slot place, int sign) {
    const auto update = [&](std::vector<slot>& list) {
      const auto at = std::ranges::lower_bound(list, place);
      counter_.spend(8 + (static_cast<std::size_t>(list.end() - at) / 16));
      if (sign > 0) {
        list.insert(at, place);
      } else {
        list.erase(at);
      }
    };
    at_[place] = sign > 0 ? op : none;
    run_count_ = sign > 0 ? run_count_ + 1 : run_count_ - 1;
    update(runs_[op]);
    for (const vertex input : memory_.inputs(op)) update(uses_[input]);
  }

  /// Turns the steps into changes that do not overlap.
  void sum_up_changes() {
    std::ranges::sort(steps_, {}, &std::pair<slot, std::int64_t>::first);
    counter_.spend(4 * steps_.size());
    changes_.clear();
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i + 1 < steps_.size(); ++i) {
      bytes += steps_[i].second;
      if (bytes != 0 && steps_[i].first != steps_[i + 1].first)
        changes_.push_back({steps_[i].first, steps_[i + 1].first, bytes});
    }
  }

  const recompute_problem& problem_;
  const block_memory& memory_;
  step_counter& counter_;
  std::size_t unit_ = 1;
  std::vector<vertex> at_;
  std::vector<std::vector<slot>> runs_;  // By op, sorted.
  std::vector<std::vector<slot>> uses_;  // By buffer, sorted.
  vertex run_count_ = 0;
  slot begin_ = 0;
  slot end_ = 0;
  load_profile profile_;
  std::vector<tentative_edit> edits_;
  std::vector<std::pair<slot, std::int64_t>> steps_;  // From each slot on, the load differs by so much more.
  std::vector<load_profile::change> changes_;
};

}  // namespace regraft::detail
