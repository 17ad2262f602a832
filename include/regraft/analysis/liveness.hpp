// Which values a program needs, as a backward propagation.
#pragma once

#include <algorithm>
#include <span>

#include <regraft/analysis/nest_effects.hpp>
#include <regraft/analysis/propagate.hpp>

namespace regraft {

namespace detail {

struct liveness_lattice {
  using fact = bool;
  static bool join(bool a, bool b) { return a || b; }
  static bool top() { return true; }
};

}  // namespace detail

/// True for each value that an effect, a branch or unknown code may depend on, across loops and calls.
/// Linear.
template <readable_ir Ir>
fact_map_t<Ir, bool> live_values(Ir& ir, scope_t<Ir> scope = whole_program) {
  nest_effects<Ir> effects{ir};
  const auto needs_operands = [&](op_t<Ir> op, std::span<const bool> made, std::span<bool> operands) {
    if (operands.empty()) return true;
    const bool needed = std::ranges::find(made, true) != made.end() || ir_traits<Ir>::is_terminator(ir, op) ||
                        !is_skippable(effects.of(op));
    std::ranges::fill(operands, needed);
    return true;
  };
  fact_map_t<Ir, bool> live;
  // A fact rises once and the lattice has a top, so there is no error to report.
  static_cast<void>(regraft::propagate_backward(ir, scope, detail::liveness_lattice{}, needs_operands, live));
  return live;
}

}  // namespace regraft
