// What the bounded searches share: a step counter, progress reports, and seeded random numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace regraft {

struct search_progress {
  std::uint64_t steps = 0;   ///< Taken so far.
  std::uint64_t effort = 0;  ///< The search ends at about this many, or sooner.
  std::uint64_t bytes = 0;   ///< The peak, or the size of the arena, of its best result so far.
};

/// A search calls this every few million steps. It cannot affect the result.
using progress_observer = std::function<void(const search_progress&)>;

namespace detail {

/// Effort is counted and never timed, so that one input gives one result on every machine.
class step_counter {
 public:
  step_counter(std::uint64_t effort, const progress_observer& observer)
      : effort_(effort), observer_(&observer) {}

  void spend(std::uint64_t steps) { steps_ += steps; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::uint64_t left() const { return effort_ - std::min(effort_, steps_); }

  void report(std::uint64_t bytes) {
    if (!*observer_ || steps_ - reported_ < steps_between_reports) return;
    reported_ = steps_;
    (*observer_)({std::min(steps_, effort_), effort_, bytes});
  }

 private:
  static constexpr std::uint64_t steps_between_reports = std::uint64_t{1} << 22U;

  std::uint64_t effort_;
  const progress_observer* observer_;
  std::uint64_t steps_ = 0;
  std::uint64_t reported_ = 0;
};

/// Draws with SplitMix64, since the standard's distributions differ between libraries.
constexpr std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

/// `count` is at most 2^32.
constexpr std::uint32_t random_below(std::uint64_t& state, std::uint64_t count) {
  return static_cast<std::uint32_t>(((next_random(state) >> 32U) * count) >> 32U);
}

}  // namespace detail
}  // namespace regraft
