// What a caller asks of inlining, and what it did.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// A call that could be inlined.
template <handle Op, handle Region>
struct inline_candidate {
  Op call{};
  Region callee{};
  /// With those in its regions, once the calls that were picked in it have been inlined.
  std::size_t callee_ops = 0;
  /// Nothing else will need the callee, so the program does not grow.
  bool is_last_use = false;
};

template <handle Op, handle Region>
struct inline_options {
  /// Picks the calls to inline; all if empty. It is asked about a function's own calls before the calls of
  /// that function, and before any edit.
  std::function<bool(const inline_candidate<Op, Region>&)> pick{};
  /// The most ops by which the program may grow, with each inlined call counted as one. By default 100,000
  /// and ten times the program's own.
  std::optional<std::size_t> max_growth{};
  /// Erase each private function whose calls were all inlined, if the IR is a `mergeable_ir`.
  bool erase_callees = true;
};

template <detail::names_handles Ir>
using inline_options_t = inline_options<op_t<Ir>, region_t<Ir>>;

template <detail::names_handles Ir>
struct inline_report {
  /// How many calls, or wrappers, gave way to their bodies. A call counts once for each copy of it.
  std::size_t inlined = 0;
  std::size_t erased_functions = 0;
  /// Not the calls that `pick` declined. One in a function that was erased is left out too.
  std::vector<refusal_t<Ir>> refusals{};
};

}  // namespace regraft
