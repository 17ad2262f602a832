// What an adapter says about a region.
#pragma once

#include <cstdint>

namespace regraft {

/// How often a region runs each time its op does. All but the first two also promise that it runs
/// synchronously, before the op ends.
enum class frequency : std::uint8_t {
  undescribed,    ///< The adapter does not know the op. A caller who names the region is trusted.
  unknown,        ///< The op is known, and none of the below fits: a kernel launch, a function.
  at_most_once,   ///< An arm of a conditional.
  exactly_once,   ///< A plain scope.
  repeatedly,     ///< The body of a loop that may not run at all.
  at_least_once,  ///< The body of a loop that is sure to run.
};

constexpr bool runs_at_most_once(frequency runs) {
  return runs == frequency::at_most_once || runs == frequency::exactly_once;
}

constexpr bool is_loop(frequency runs) {
  return runs == frequency::repeatedly || runs == frequency::at_least_once;
}

/// The default value is the safe answer for a region that nobody described.
struct region_facts {
  frequency runs = frequency::undescribed;
  /// Definitions come before their uses. False for a graph region, which may even hold cycles.
  bool ordered = false;
  /// Ordinary ops may be added to it.
  bool takes_ops = false;
  /// It uses no value from above, and must not start to.
  bool isolated = false;
  /// It is the body of a function. The library names a function by this region.
  bool is_function = false;
  /// No other region of its op can run before it first does: true of every arm of a conditional. An op's
  /// only region need not say so.
  bool runs_first = false;

  friend constexpr bool operator==(const region_facts&, const region_facts&) = default;
};

}  // namespace regraft
