// The buffers of one memory space, with time reduced to the moments that matter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include <regraft/analysis/arena_plan.hpp>

namespace regraft::detail {

using offset_list = std::vector<std::uint64_t>;

/// `alignment` is a power of two.
constexpr std::uint64_t align_up(std::uint64_t bytes, std::uint64_t alignment) {
  return (bytes + alignment - 1) & ~(alignment - 1);
}

/// A *section* is a moment at which a buffer has just begun and the next event is an end. The buffers that
/// are alive at any other moment are all alive in some section too.
struct packing_problem {
  struct item {
    std::uint32_t begin = 0;  // Sections [`begin`, `end`).
    std::uint32_t end = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    std::uint64_t offset = 0;  // Of a fixed one.
    std::size_t source = 0;    // In the caller's list.

    [[nodiscard]] bool meets(const item& other) const { return begin < other.end && other.begin < end; }
  };

  std::vector<item> free;  // By `begin`, as are the fixed ones.
  std::vector<item> fixed;
  std::vector<std::uint64_t> loads;  // By section.
  std::uint64_t lower_bound = 0;

  /// The `members` of the list take some time and some bytes.
  packing_problem(std::span<const buffer_interval> buffers, std::span<const std::size_t> members,
                  std::uint64_t alignment) {
    std::vector<item> items;
    std::vector<std::tuple<std::uint64_t, bool, std::size_t>> events;  // At one time, ends come first.
    for (const std::size_t source : members) {
      const buffer_interval& given = buffers[source];
      events.emplace_back(given.begin, true, items.size());
      events.emplace_back(given.end, false, items.size());
      items.push_back({.size = align_up(given.size, alignment),
                       .alignment = std::max(given.alignment, alignment),
                       .offset = given.offset.value_or(0),
                       .source = source});
    }
    std::ranges::sort(events);
    std::uint64_t load = 0;
    bool is_rising = false;
    for (const auto& [time, begins, index] : events) {
      if (is_rising && !begins) loads.push_back(load);
      is_rising = begins;
      load = begins ? load + items[index].size : load - items[index].size;
      (begins ? items[index].begin : items[index].end) = static_cast<std::uint32_t>(loads.size());
      lower_bound = std::max(lower_bound, load);
    }
    for (const auto& [time, begins, index] : events) {
      if (begins) (buffers[items[index].source].offset ? fixed : free).push_back(items[index]);
    }
    for (const item& each : fixed) lower_bound = std::max(lower_bound, each.offset + each.size);
  }

  /// The size of the arena, given an offset for each free buffer.
  [[nodiscard]] std::uint64_t height(const offset_list& offsets) const {
    std::uint64_t top = lower_bound;
    for (std::size_t i = 0; i < free.size(); ++i) top = std::max(top, offsets[i] + free[i].size);
    return top;
  }
};

}  // namespace regraft::detail
