// The options and the report of `rematerialize`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <regraft/analysis/effort.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// `cost_of(op)` is the cost of running the op once more, including its regions. Any consistent unit will do.
template <class CostOf, class Ir>
concept op_measure = std::is_invocable_r_v<std::uint64_t, CostOf&, op_t<Ir>>;

struct rematerialize_options {
  /// The highest peak that a function may have, in the unit of `size_of`.
  std::size_t budget = 0;
  /// If the budget cannot be met, apply the plan with the lowest peak that was found.
  bool accept_best = false;
  /// The number of search steps for each function. A step takes about ten nanoseconds. The default grows with
  /// the function, to a few seconds' worth at 300 ops. If nested regions must be searched too, blocks are
  /// searched twice.
  std::optional<std::uint64_t> effort = std::nullopt;
  progress_observer progress = {};
};

/// What `rematerialize` found and did. No handle is invalidated.
template <names_handles Ir>
struct rematerialize_report {
  struct function_result {
    region_t<Ir> body{};
    std::size_t peak_before = 0;
    /// The peak under the best plan. If that plan was not applied, this is an upper bound.
    std::size_t peak = 0;
    /// The total cost of that plan's copies.
    std::uint64_t extra_cost = 0;
    /// If the peak is over the budget, the values that are live at it, largest first. Values that only other
    /// blocks keep alive are left out. A copy is listed as its original.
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
  /// For each function that does not fit: an `over_budget` refusal with the op that runs at the peak,
  /// followed by the reasons why the values that are live there cannot be recomputed.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
