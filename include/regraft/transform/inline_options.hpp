// The options and the report of inlining.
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
  /// The callee's size in ops, at any depth, after the calls that were picked inside it are inlined.
  std::size_t callee_ops = 0;
  /// The callee will be erased once this call is inlined, so the program does not grow.
  bool is_last_use = false;
};

template <handle Op, handle Region>
struct inline_options {
  /// Picks the calls to inline; all if empty. It is asked bottom-up, so about the calls inside a function
  /// before the calls to it, and before any edit.
  std::function<bool(const inline_candidate<Op, Region>&)> pick{};
  /// The most ops by which the program may grow. An inlined call still counts as one op. The default is
  /// 100,000 plus ten times the program's size.
  std::optional<std::size_t> max_growth{};
  /// Erase each private function whose calls were all inlined, if the IR is a `mergeable_ir`.
  bool erase_callees = true;
};

template <names_handles Ir>
using inline_options_t = inline_options<op_t<Ir>, region_t<Ir>>;

template <names_handles Ir>
struct inline_report {
  /// How many calls or wrapper ops were replaced by their bodies. Each copy of a call counts.
  std::size_t inlined = 0;
  std::size_t erased_functions = 0;
  /// Leaves out the calls that `pick` declined, and calls in functions that were erased.
  std::vector<refusal_t<Ir>> refusals{};
};

}  // namespace regraft
