// A depth-first search for a packing within a given height, from the bottom of the arena up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/arena/occupancy.hpp>

namespace regraft::detail {

/// Any packing can be lowered until each buffer rests on another or on the floor, so only those are tried.
/// The search takes a buffer that could lie lowest of all. Either it lies there, or it *waits* until another
/// has been put under it.
///
/// A branch ends once some section cannot hold what is left of it. Such a section gains weight, and heavy or
/// tight sections are filled first. Many short attempts in different orders do better than one long one.
class skyline_search {
  using item = packing_problem::item;

 public:
  enum class verdict : std::uint8_t { found, impossible, gave_up };
  /// How far to backtrack from a dead end: to the last choice that could affect it, or to the last that is
  /// close to it in time. The second is much faster, but may miss a packing.
  enum class retreat : std::uint8_t { complete, nearby };

  /// `obstacles` holds the fixed buffers.
  skyline_search(const packing_problem& problem, occupancy& obstacles, step_counter& counter)
      : problem_(problem),
        items_(problem.free),
        obstacles_(obstacles),
        counter_(counter),
        weights_(problem.sections),
        stacked_(problem.sections) {}

  verdict attempt(std::uint64_t height, retreat way, std::uint64_t most_dead_ends) {
    start(height);
    for (std::uint64_t dead_ends = 0; counter_.left() > 0 && dead_ends <= most_dead_ends;) {
      if (!open_next_part()) return verdict::found;
      if (const std::optional<stretch> conflict = find_conflict()) {
        ++dead_ends;
        if (!backtrack(*conflict, way))
          return way == retreat::complete ? verdict::impossible : verdict::gave_up;
      } else {
        place(choose());
      }
    }
    return verdict::gave_up;
  }

  /// After `found`.
  [[nodiscard]] offset_list offsets() const {
    offset_list all;
    for (const state& each : states_) all.push_back(each.lowest);
    return all;
  }

 private:
  static constexpr std::uint64_t beyond = std::numeric_limits<std::uint64_t>::max() / 2;
  static constexpr std::uint64_t weight_of_conflict = 16;

  struct state {
    std::uint64_t lowest = 0;  // Its offset, if it were placed now.
    std::uint64_t bound = 0;   // It will lie no lower than this, which is above `lowest` while it waits.
    bool is_placed = false;

    [[nodiscard]] bool waits() const { return bound > lowest; }
  };

  /// A range of sections.
  struct stretch {
    std::uint32_t begin = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t end = 0;

    [[nodiscard]] bool meets(stretch other) const { return begin < other.end && other.begin < end; }
    void cover(stretch other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
  };

  struct choice {
    std::uint32_t buffer;
    stretch part;
    std::size_t trail_size;
    std::optional<stretch> failed_in = std::nullopt;  // Once the buffer has been made to wait instead.
  };

  [[nodiscard]] stretch stretch_of(std::uint32_t i) const { return {items_[i].begin, items_[i].end}; }

  void start(std::uint64_t height) {
    height_ = height;
    choices_.clear();
    trail_.clear();
    states_.clear();
    ranks_.clear();
    for (std::uint64_t& weight : weights_) weight -= weight / 128;
    const std::uint32_t style = random_below(random_, 4);
    for (const item& each : items_) {
      const std::uint64_t lowest = settle(each, 0);
      states_.push_back({lowest, lowest});
      ranks_.push_back(rank_of(each, style) * (100 + random_below(random_, 50)));
    }
  }

  /// Of the buffers that could go next, the one of highest rank does.
  double rank_of(const item& each, std::uint32_t style) {
    const auto size = static_cast<double>(each.size);
    const auto length = static_cast<double>(each.end - each.begin);
    if (style == 0) return size;
    if (style == 1) return size * length;
    if (style == 2) return size * length * length * length;
    std::uint64_t weight = 0;
    for (auto s = each.begin; s < each.end; ++s) weight += weights_[s] + 1;
    counter_.spend(each.end - each.begin);
    return static_cast<double>(weight);
  }

  std::uint64_t settle(const item& each, std::uint64_t floor) {
    return problem_.fixed.empty() ? align_up(floor, each.alignment) : obstacles_.first_fit(each, floor);
  }

  /// Lists the first few unplaced buffers that share no section with the rest. False if all are placed.
  bool open_next_part() {
    open_.clear();
    part_ = {};
    level_ = beyond;
    std::uint32_t i = 0;
    for (; i < items_.size() && (open_.empty() || items_[i].begin < part_.end); ++i) {
      if (states_[i].is_placed) continue;
      open_.push_back(i);
      part_.cover(stretch_of(i));
      if (!states_[i].waits()) level_ = std::min(level_, states_[i].lowest);
    }
    counter_.spend(i);
    return !open_.empty();
  }

  /// Stacks the open buffers from the top down. All that lie above a bound must fit between it and the top.
  /// A conflict that lies in no section gives an empty stretch.
  std::optional<stretch> find_conflict() {
    by_bound_.clear();
    for (const std::uint32_t i : open_) {
      // Its gap stays empty, so nothing was gained by waiting.
      if (states_[i].waits() && states_[i].lowest + items_[i].size <= level_) return stretch{};
      by_bound_.emplace_back(std::max(states_[i].bound, level_), i);
    }
    const auto at_level = std::ranges::partition(by_bound_, [&](auto each) { return each.first > level_; });
    std::sort(by_bound_.begin(), at_level.begin(), std::greater{});
    std::fill(stacked_.begin() + part_.begin, stacked_.begin() + part_.end, 0);
    counter_.spend((20 * open_.size()) + part_.end - part_.begin);
    std::uint32_t overfull = part_.end;
    for (const auto& [bound, i] : by_bound_) {
      const item each = items_[i];
      const std::uint64_t room = height_ - std::min(height_, bound);
      for (auto s = each.begin; s < each.end; ++s) {
        stacked_[s] += each.size;
        if (stacked_[s] > room) overfull = std::min(overfull, s);
      }
    }
    for (const std::uint32_t i : open_) counter_.spend(items_[i].end - items_[i].begin);
    if (overfull == part_.end) return std::nullopt;
    weights_[overfull] += weight_of_conflict;
    return stretch{overfull, overfull + 1};
  }

  /// Picks the next buffer, from the most urgent section. Call it only after `find_conflict` has found
  /// nothing.
  std::uint32_t choose() {
    std::pair best{0.0, 0.0};
    std::uint32_t chosen = 0;
    for (const std::uint32_t i : open_) {
      if (states_[i].waits() || states_[i].lowest != level_) continue;
      std::pair claim{0.0, ranks_[i]};
      for (auto s = items_[i].begin; s < items_[i].end; ++s) {
        const std::uint64_t slack = height_ - level_ - stacked_[s];
        const std::uint64_t padded = slack + (height_ / 32) + 1;
        claim.first = std::max(
            claim.first, static_cast<double>(weights_[s] + weight_of_conflict) / static_cast<double>(padded));
      }
      counter_.spend(std::uint64_t{2} * (items_[i].end - items_[i].begin));
      if (claim <= best) continue;
      best = claim;
      chosen = i;
    }
    return chosen;
  }

  void change(std::uint32_t i, const state& now) { trail_.emplace_back(i, std::exchange(states_[i], now)); }

  void place(std::uint32_t chosen) {
    choices_.push_back({chosen, part_, trail_.size()});
    const std::uint64_t top = level_ + items_[chosen].size;
    change(chosen, {level_, level_, true});
    for (const std::uint32_t i : open_) {
      if (i == chosen || !stretch_of(i).meets(stretch_of(chosen)) || states_[i].lowest >= top) continue;
      const std::uint64_t lowest = settle(items_[i], top);
      change(i, {lowest, lowest});
    }
  }

  /// Makes an earlier choice go the other way. False if none is left that could help.
  bool backtrack(stretch conflict, retreat way) {
    for (bool is_latest = true; !choices_.empty(); choices_.pop_back()) {
      choice& last = choices_.back();
      if (!last.part.meets(part_)) continue;
      if (std::exchange(is_latest, false)) conflict.cover(stretch_of(last.buffer));
      if (way == retreat::nearby && !conflict.meets(stretch_of(last.buffer))) continue;
      if (last.failed_in) {
        conflict.cover(*last.failed_in);
        part_ = last.part;
        continue;
      }
      for (; trail_.size() > last.trail_size; trail_.pop_back())
        states_[trail_.back().first] = trail_.back().second;
      last.failed_in = conflict;
      make_wait(last.buffer);
      return true;
    }
    return false;
  }

  void make_wait(std::uint32_t waiting) {
    std::uint64_t bound = beyond;
    for (std::uint32_t i = 0; i < items_.size() && items_[i].begin < items_[waiting].end; ++i) {
      if (i != waiting && !states_[i].is_placed && items_[i].end > items_[waiting].begin)
        bound = std::min(bound, states_[i].bound + items_[i].size);
      counter_.spend(1);
    }
    const std::uint64_t lowest = states_[waiting].lowest;
    change(waiting, {lowest, std::max(bound, lowest + 1)});
  }

  const packing_problem& problem_;
  const std::vector<item>& items_;
  occupancy& obstacles_;
  step_counter& counter_;
  std::uint64_t random_ = 0;
  std::vector<std::uint64_t> weights_;  // By section. They last from one attempt to the next.

  // Of one attempt.
  std::uint64_t height_ = 0;
  std::vector<double> ranks_;
  std::vector<state> states_;
  std::vector<std::pair<std::uint32_t, state>> trail_;  // The states that changes replaced.
  std::vector<choice> choices_;

  // Of the open part.
  std::vector<std::uint32_t> open_;
  stretch part_;
  std::uint64_t level_ = 0;             // The lowest offset that a buffer could get now.
  std::vector<std::uint64_t> stacked_;  // By section: the bytes that are still to be placed.
  std::vector<std::pair<std::uint64_t, std::uint32_t>> by_bound_;
};

}  // namespace regraft::detail
