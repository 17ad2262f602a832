// An integer that holds any sum of a caller's 64-bit costs, so that no flow overflows and no cost is rounded.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

namespace regraft::detail {

/// Signed, of 128 bits, with only what a maximum flow needs. MSVC and 32-bit targets have no such type, and
/// Boost.Multiprecision would add seconds to each file that includes the passes.
class wide_cost {
 public:
  constexpr wide_cost() = default;
  /// Implicit, since Boost's max-flow assigns and compares with a plain 0.
  template <std::integral Integer>
  constexpr wide_cost(Integer n) : high_(std::cmp_less(n, 0) ? -1 : 0), low_(static_cast<std::uint64_t>(n)) {}
  /// `high` times 2^64, plus `low`.
  constexpr wide_cost(std::int64_t high, std::uint64_t low) : high_(high), low_(low) {}

  /// The nearest number that 64 unsigned bits hold.
  [[nodiscard]] constexpr std::uint64_t clamped() const {
    if (high_ == 0) return low_;
    return high_ < 0 ? 0 : std::numeric_limits<std::uint64_t>::max();
  }

  friend constexpr wide_cost operator+(wide_cost a, wide_cost b) {
    const std::uint64_t low = a.low_ + b.low_;
    return {a.high_ + b.high_ + (low < a.low_ ? 1 : 0), low};
  }
  friend constexpr wide_cost operator-(wide_cost a, wide_cost b) {
    return {a.high_ - b.high_ - (a.low_ < b.low_ ? 1 : 0), a.low_ - b.low_};
  }
  friend constexpr wide_cost operator-(wide_cost a) { return wide_cost{} - a; }
  constexpr wide_cost& operator+=(wide_cost other) { return *this = *this + other; }
  constexpr wide_cost& operator-=(wide_cost other) { return *this = *this - other; }

  friend constexpr std::strong_ordering operator<=>(const wide_cost&, const wide_cost&) = default;

 private:
  std::int64_t high_ = 0;  // First, since the members are compared in order.
  std::uint64_t low_ = 0;
};

}  // namespace regraft::detail

/// Boost's max-flow asks for the largest flow.
template <>
struct std::numeric_limits<regraft::detail::wide_cost> {
  static constexpr bool is_specialized = true;
  static constexpr regraft::detail::wide_cost max() {
    return {std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::uint64_t>::max()};
  }
};
