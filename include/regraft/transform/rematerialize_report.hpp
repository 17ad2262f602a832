// What `rematerialize` is asked, and what it answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <regraft/analysis/effort.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// `cost_of(op)`: what it takes to run the op once more, with its regions, in any one unit.
template <class CostOf, class Ir>
concept op_measure = std::is_invocable_r_v<std::uint64_t, CostOf&, op_t<Ir>>;

struct rematerialize_options {
  /// The highest peak that a function may have, in the unit of `size_of`.
  std::size_t budget = 0;
  /// Where the budget is out of reach, edit all the same, for the lowest peak that was found.
  bool accepts_best = false;
  /// The steps of the search for each function. A step takes about ten nanoseconds. If it is empty, it grows
  /// with the function, to a few seconds' worth at 300 ops. Where a nest needs it, blocks are searched twice.
  std::optional<std::uint64_t> effort = std::nullopt;
  progress_observer progress = {};
};

/// No handle is invalidated.
template <detail::names_handles Ir>
struct rematerialize_report {
  struct function_result {
    region_t<Ir> body{};
    std::size_t peak_before = 0;
    /// Of the best plan. If that was not applied, it is an upper bound.
    std::size_t peak = 0;
    /// Of that plan's copies.
    std::uint64_t extra_cost = 0;
    /// If the peak is over the budget, the values that make it, largest first, but for those that other
    /// blocks keep alive. A copy is named by its original.
    std::vector<value_t<Ir>> at_peak;
  };

  struct copied_op {
    op_t<Ir> original{};
    op_t<Ir> copy{};
  };

  bool fits = true;
  std::vector<function_result> functions;
  std::vector<copied_op> copies;
  /// The blocks that were edited.
  std::vector<block_t<Ir>> reordered;
  /// For each function that does not fit: an `over_budget`, with the op that runs at the peak, and then what
  /// keeps the makers of the values there from being recomputed.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
