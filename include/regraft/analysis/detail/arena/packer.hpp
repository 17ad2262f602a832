// Packs the buffers of one memory space: greedily in a few orders, and then by two searches in turn.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/arena/skyline_search.hpp>

namespace regraft::detail {

class packer {
  using item = packing_problem::item;
  using item_order = std::vector<std::uint32_t>;

 public:
  /// No two fixed buffers overlap.
  packer(const packing_problem& problem, std::optional<std::uint64_t> capacity, step_counter& counter)
      : problem_(problem),
        counter_(counter),
        greedy_steps_(16 * std::clamp<std::uint64_t>(counter.left(), 3'000'000, 37'500'000)),
        goal_(std::max(problem.lower_bound, capacity.value_or(0))),
        // The last thousandth is not worth the seconds that it takes.
        enough_(capacity ? goal_ : goal_ + (goal_ / 1024)) {}

  /// An offset for each free buffer.
  offset_list run() {
    pack_greedily();
    if (!is_done()) search();
    return std::move(best_);
  }

 private:
  enum class sort_key : std::uint8_t { size, area, length, begin };

  [[nodiscard]] bool is_done() const { return height_ <= enough_ || counter_.left() == 0; }

  void pack_greedily() {
    for (const sort_key key : {sort_key::size, sort_key::area, sort_key::length, sort_key::begin}) {
      item_order order = sorted_by(key);
      if (offer(first_fit(order))) order_ = std::move(order);
      if (is_done()) return;
    }
  }

  [[nodiscard]] item_order sorted_by(sort_key key) const {
    item_order order(problem_.free.size());
    std::iota(order.begin(), order.end(), 0);
    if (key == sort_key::begin) return order;
    std::ranges::sort(order, {}, [&](std::uint32_t i) {
      const auto size = static_cast<double>(problem_.free[i].size);
      const auto length = static_cast<double>(problem_.free[i].end - problem_.free[i].begin);
      if (key == sort_key::length) return std::tuple{-length, -size, i};
      return std::tuple{key == sort_key::area ? -size * length : -size, -length, i};
    });
    return order;
  }

  occupancy with_fixed_buffers() {
    occupancy taken{problem_.sections, counter_};
    for (const item& each : problem_.fixed) taken.take(each, each.offset);
    return taken;
  }

  /// Packs the buffers in this order, each into the lowest gap. That can be quadratic, so once it has used
  /// its share of the effort, the remaining buffers go on top.
  offset_list first_fit(const item_order& order) {
    const std::uint64_t steps_for_a_buffer = 4'000 + (greedy_steps_ / (order.size() + 1));
    occupancy taken = with_fixed_buffers();
    offset_list offsets(order.size());
    std::uint64_t allowed = counter_.steps();
    for (const std::uint32_t i : order) {
      const item& each = problem_.free[i];
      allowed += steps_for_a_buffer;
      offsets[i] = counter_.steps() <= allowed ? taken.first_fit(each) : taken.top_fit(each);
      taken.take(each, offsets[i]);
      if (!best_.empty()) counter_.report(height_);
    }
    return offsets;
  }

  /// True if the packing is the best so far.
  bool offer(offset_list offsets) {
    const std::uint64_t height = problem_.height(offsets);
    if (!best_.empty() && height >= height_) return false;
    height_ = height;
    best_ = std::move(offsets);
    return true;
  }

  /// The skyline search gets most of the effort, unless one pass of it through the buffers would use that up.
  void search() {
    std::uint64_t steps_for_a_buffer = 0;
    for (const item& each : problem_.free) steps_for_a_buffer += each.end - each.begin;
    const bool can_dive = steps_for_a_buffer <= counter_.left() / problem_.free.size();
    occupancy obstacles = with_fixed_buffers();
    skyline_search skyline{problem_, obstacles, counter_};
    last_offsets_ = best_;
    std::uint64_t reordering = 0;
    for (std::uint64_t attempts = 0; !is_done(); counter_.report(height_)) {
      const std::uint64_t before = counter_.steps();
      if (can_dive && 4 * reordering > before) {
        dive(skyline, ++attempts);
      } else {
        reorder();
        reordering += counter_.steps() - before;
      }
    }
  }

  /// Packs greedily again, with the buffers that ended up too high moved earlier in the order. A worse order
  /// is dropped.
  void reorder() {
    const std::uint64_t line = height_ - 1 - ((height_ - 1 - goal_) >> random_below(random_, 8));
    std::vector<std::pair<std::uint32_t, std::uint32_t>> places;
    for (const std::uint32_t i : order_) {
      const auto place = static_cast<std::uint32_t>(places.size());
      const bool moves = last_offsets_[i] + problem_.free[i].size > line && random_below(random_, 2) == 0;
      places.emplace_back(moves ? random_below(random_, place + 1) : place, i);
    }
    std::ranges::sort(places);
    item_order order;
    for (const auto& [place, i] : places) order.push_back(i);
    offset_list offsets = first_fit(order);
    if (problem_.height(offsets) > problem_.height(last_offsets_)) return;
    order_ = std::move(order);
    last_offsets_ = offsets;
    offer(std::move(offsets));
  }

  /// Makes one attempt of the skyline search. The tightest height is often the easiest, since it prunes the
  /// most. Only a complete search for the smallest improvement can prove that the best packing has been
  /// found.
  void dive(skyline_search& skyline, std::uint64_t attempt) {
    using enum skyline_search::retreat;
    constexpr auto sixteenths = std::to_array<std::uint64_t>({16, 0, 8, 12, 4, 0, 14});
    const std::uint64_t share = sixteenths[attempt % sixteenths.size()];
    const std::uint64_t gap = height_ - 1 - goal_;
    const std::uint64_t height = goal_ + (gap / 16 * share) + (gap % 16 * share / 16);
    // Half of the attempts get 100 dead ends, a quarter 200, and so on.
    const std::uint64_t dead_ends = 100 * (attempt & (~attempt + 1));
    const auto verdict = skyline.attempt(height, share == 16 ? complete : nearby, dead_ends);
    if (verdict == skyline_search::verdict::found) offer(skyline.offsets());
    if (verdict == skyline_search::verdict::impossible) enough_ = height_;
  }

  const packing_problem& problem_;
  step_counter& counter_;
  std::uint64_t greedy_steps_;  // For one greedy packing, which is needed even with no effort.
  std::uint64_t goal_;
  std::uint64_t enough_;
  offset_list best_;
  std::uint64_t height_ = 0;
  item_order order_;          // The best for greedy packing.
  offset_list last_offsets_;  // What that gave.
  std::uint64_t random_ = 0;
};

}  // namespace regraft::detail
