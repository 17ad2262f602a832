// The buffers of one memory space, with time reduced to the moments that matter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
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
  };

  std::vector<item> free;   // By `begin`.
  std::vector<item> fixed;  // By `offset`, in which order a set of byte ranges grows at its end.
  std::uint32_t sections = 0;
  std::uint64_t lower_bound = 0;
  std::uint64_t alignment;  // The largest.

  /// The `members` of the list take some time and some bytes.
  packing_problem(std::span<const buffer_interval> buffers, std::span<const std::size_t> members,
                  std::uint64_t common_alignment)
      : alignment(common_alignment) {
    std::vector<item> items;
    std::vector<std::tuple<std::uint64_t, bool, std::size_t>> events;  // At one time, ends come first.
    for (const std::size_t source : members) {
      const buffer_interval& given = buffers[source];
      events.emplace_back(given.begin, true, items.size());
      events.emplace_back(given.end, false, items.size());
      items.push_back({.size = align_up(given.size, common_alignment),
                       .alignment = std::max(given.alignment, common_alignment),
                       .offset = given.offset.value_or(0),
                       .source = source});
    }
    std::ranges::sort(events);
    std::uint64_t load = 0;
    bool is_rising = false;
    for (const auto& [time, begins, index] : events) {
      if (is_rising && !begins) ++sections;
      is_rising = begins;
      load = begins ? load + items[index].size : load - items[index].size;
      (begins ? items[index].begin : items[index].end) = sections;
      lower_bound = std::max(lower_bound, load);
    }
    for (const auto& [time, begins, index] : events) {
      if (begins) (buffers[items[index].source].offset ? fixed : free).push_back(items[index]);
    }
    for (const item& each : fixed) lower_bound = std::max(lower_bound, each.offset + each.size);
    std::ranges::sort(fixed, {}, [](const item& each) { return std::pair{each.offset, each.source}; });
    for (const item& each : items) alignment = std::max(alignment, each.alignment);
    if (!items.empty()) count_padding(items);
  }

  /// Where every buffer is aligned, all but the highest leave a gap up to the next aligned offset.
  void count_padding(std::span<const item> items) {
    const std::uint64_t least = std::ranges::min(items, {}, &item::alignment).alignment;
    std::vector<std::uint64_t> changes(sections + std::size_t{1});
    std::uint64_t widest_gap = 0;
    for (const item& each : items) {
      const std::uint64_t padded = align_up(each.size, least);
      changes[each.begin] += padded;
      changes[each.end] -= padded;
      widest_gap = std::max(widest_gap, padded - each.size);
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    lower_bound = std::max(lower_bound, std::ranges::max(changes) - widest_gap);
  }

  /// The size of the arena, given an offset for each free buffer.
  [[nodiscard]] std::uint64_t height(const offset_list& offsets) const {
    std::uint64_t top = lower_bound;
    for (std::size_t i = 0; i < free.size(); ++i) top = std::max(top, offsets[i] + free[i].size);
    return top;
  }
};

}  // namespace regraft::detail
