// The bytes that are alive in each slot of a timetable, and how far they exceed a budget.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/effort.hpp>

namespace regraft::detail {

/// A segment tree. Its members recurse over its levels, of which there are at most 32.
class load_profile {
 public:
  /// `bytes` more in each of the slots [`begin`, `end`).
  struct change {
    std::uint32_t begin;
    std::uint32_t end;
    std::int64_t bytes;
  };

  explicit load_profile(step_counter& counter) : counter_(&counter) {}

  void assign(std::span<const std::int64_t> loads) {
    leaves_ = static_cast<std::uint32_t>(std::bit_ceil(loads.size()));
    nodes_.assign(std::size_t{2} * leaves_, {});
    for (std::size_t i = 0; i < loads.size(); ++i) nodes_[leaves_ + i] = {loads[i], loads[i], loads[i]};
    for (std::size_t at = leaves_ - 1; at > 0; --at) refresh(at);
    counter_->spend(leaves_);
  }

  [[nodiscard]] std::int64_t peak() const { return nodes_[1].most; }

  void apply(const change& made) {
    std::size_t left = leaves_ + made.begin;
    std::size_t right = std::size_t{leaves_} + made.end;
    for (std::size_t first = left / 2, last = (right - 1) / 2; left < right || first > 0;
         first /= 2, last /= 2) {
      if (left < right && left % 2 != 0) raise(left++, made.bytes);
      if (left < right && right % 2 != 0) raise(--right, made.bytes);
      left /= 2;
      right /= 2;
      if (first > 0) refresh(first);
      if (last != first) refresh(last);
      counter_->spend(2);
    }
  }

  /// By how much the change would raise the *excess*: the sum over all slots of the bytes above `budget`. It
  /// stops counting once that is more than `limit`.
  [[nodiscard]] std::int64_t excess_added(const change& made, std::int64_t budget, std::int64_t limit) const {
    query asked{made, limit};
    add_excess(asked, 1, {0, leaves_, -budget});
    counter_->spend(asked.steps);
    return asked.sum;
  }

 private:
  /// `least` and `most` are over the node's slots, with what was added to it and below it, but not above it.
  struct node {
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::int64_t added = 0;
  };

  struct query {
    change made;
    std::int64_t limit;
    std::int64_t sum = 0;
    std::uint64_t steps = 0;
  };

  void raise(std::size_t at, std::int64_t bytes) {
    nodes_[at] = {nodes_[at].least + bytes, nodes_[at].most + bytes, nodes_[at].added + bytes};
  }

  void refresh(std::size_t at) {
    nodes_[at].least = nodes_[at].added + std::min(nodes_[2 * at].least, nodes_[(2 * at) + 1].least);
    nodes_[at].most = nodes_[at].added + std::max(nodes_[2 * at].most, nodes_[(2 * at) + 1].most);
  }

  /// `here` holds the node's range of slots, and the offset that turns its loads into bytes above the budget.
  void add_excess(query& asked, std::size_t at, change here) const {
    ++asked.steps;
    const std::int64_t bytes = asked.made.bytes;
    const std::int64_t most = nodes_[at].most + here.bytes;
    const std::int64_t least = nodes_[at].least + here.bytes;
    if (std::max(most, most + bytes) <= 0 || asked.sum > asked.limit) return;
    if (least == most || std::min(least, least + bytes) >= 0) {
      const std::int64_t slots = std::min(here.end, asked.made.end) - std::max(here.begin, asked.made.begin);
      asked.sum += slots * (std::max<std::int64_t>(most + bytes, 0) - std::max<std::int64_t>(most, 0));
      return;
    }
    const std::uint32_t middle = here.begin + ((here.end - here.begin) / 2);
    const std::int64_t below = here.bytes + nodes_[at].added;
    if (asked.made.begin < middle) add_excess(asked, 2 * at, {here.begin, middle, below});
    if (asked.made.end > middle) add_excess(asked, (2 * at) + 1, {middle, here.end, below});
  }

  step_counter* counter_;
  std::uint32_t leaves_ = 1;
  std::vector<node> nodes_;
};

}  // namespace regraft::detail
