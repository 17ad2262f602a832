// Which bytes of an arena are taken, and when.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/detail/arena/packing_problem.hpp>

namespace regraft::detail {

/// A segment tree over the sections, whose nodes hold sets of byte ranges. Ranges that touch are merged, so a
/// tight stack of buffers is passed in one step however many it has.
class occupancy {
  using item = packing_problem::item;

 public:
  occupancy(std::size_t sections, step_counter& counter)
      : leaves_(std::bit_ceil(sections)), throughout_(2 * leaves_), sometime_(leaves_), counter_(&counter) {
    counter.spend(steps_for_a_set * leaves_);
  }

  /// The lowest aligned offset, from `offset` on, at which the buffer overlaps no other.
  std::uint64_t first_fit(const item& buffer, std::uint64_t offset = 0) {
    gather(buffer);
    offset = align_up(offset, buffer.alignment);
    for (std::size_t at = 0, passed = 0; passed < met_.size(); at = at + 1 < met_.size() ? at + 1 : 0) {
      // The offset only rises, so each set is cut down to the ranges that end above it.
      std::span<const range>& rest = met_[at];
      ++passed;
      if (!rest.empty() && rest.front().end <= offset)
        rest = {std::ranges::upper_bound(rest, offset, {}, &range::end), rest.end()};
      for (; !rest.empty() && rest.front().begin < offset + buffer.size; rest = rest.subspan(1), passed = 1) {
        offset = std::max(offset, align_up(rest.front().end, buffer.alignment));
        counter_->spend(2);
      }
      counter_->spend(steps_for_a_set);
    }
    return offset;
  }

  /// The lowest aligned offset above every buffer that is alive with this one. Logarithmic, however
  /// fragmented the arena is.
  std::uint64_t top_fit(const item& buffer) {
    gather(buffer);
    std::uint64_t top = 0;
    for (const std::span<const range> set : met_) top = std::max(top, set.back().end);
    return align_up(top, buffer.alignment);
  }

  void take(const item& buffer, std::uint64_t offset) {
    list_nodes(buffer);
    const range bytes{offset, offset + buffer.size};
    for (const std::size_t node : covered_) {
      add(throughout_[node], bytes);
      if (node < leaves_) add(sometime_[node], bytes);
    }
    for (const std::size_t node : crossed_) add(sometime_[node], bytes);
  }

 private:
  static constexpr std::uint64_t steps_for_a_set = 16;

  struct range {
    std::uint64_t begin;
    std::uint64_t end;
  };
  using range_set = std::vector<range>;  // Sorted and apart.

  void add(range_set& set, range bytes) {
    const auto first = std::ranges::lower_bound(set, bytes.begin, {}, &range::end);
    auto last = first;
    for (; last != set.end() && last->begin <= bytes.end; ++last)
      bytes = {std::min(bytes.begin, last->begin), std::max(bytes.end, last->end)};
    counter_->spend(2 * steps_for_a_set);
    if (first == last) {
      set.insert(first, bytes);
    } else {
      *first = bytes;
      set.erase(first + 1, last);
    }
  }

  /// The nodes that make up the buffer's sections, and those above them.
  void list_nodes(const item& buffer) {
    covered_.clear();
    crossed_.clear();
    const std::size_t first = leaves_ + buffer.begin;
    const std::size_t end = leaves_ + buffer.end;
    for (std::size_t left = first, right = end; left < right; left /= 2, right /= 2) {
      if (left % 2 != 0) covered_.push_back(left++);
      if (right % 2 != 0) covered_.push_back(--right);
    }
    for (unsigned level = 1; (first >> level) != 0; ++level) {
      const bool cuts_left = (first >> level << level) != first;
      const bool cuts_right = (end >> level << level) != end;
      if (cuts_left) crossed_.push_back(first >> level);
      if (cuts_right && (!cuts_left || (end >> level) != (first >> level))) crossed_.push_back(end >> level);
    }
  }

  void gather(const item& buffer) {
    list_nodes(buffer);
    met_.clear();
    for (const std::size_t node : covered_)
      met_.emplace_back((node < leaves_ ? sometime_ : throughout_)[node]);
    for (const std::size_t node : crossed_) met_.emplace_back(throughout_[node]);
    std::erase_if(met_, [](std::span<const range> set) { return set.empty(); });
  }

  std::size_t leaves_;
  std::vector<range_set> throughout_;  // By node: the buffers that cover it and not its parent.
  std::vector<range_set> sometime_;    // By inner node: those, and the ones of all nodes below.
  step_counter* counter_;
  std::vector<std::size_t> covered_;
  std::vector<std::size_t> crossed_;
  std::vector<std::span<const range>> met_;
};

}  // namespace regraft::detail
