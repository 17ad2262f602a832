// Runs a function of the reference IR and records its effects. It shares no code with the analyses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <regraft/reference/detail/interpreter.hpp>
#include <regraft/reference/execution.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference {

/// Runs the `func.func` of this name, given without `@`, on integer arguments.
///
/// It stops after `max_steps` steps. Running an op, copying an element and allocating 1,024 elements each
/// count as one.
///
/// It knows integer `arith`, `scf`, `cf`, `func` and `memref`, and TensorFlow's asserts, conditionals and
/// clusters. A call to a declaration, and an op of another dialect that has no regions, is recorded as an
/// effect and yields made-up numbers, the same in every run. It never edits the program, which need not
/// verify.
inline execution interpret(const module& program, std::string_view function,
                           std::span<const std::int64_t> arguments = {}, std::size_t max_steps = 1'000'000) {
  return detail::interpreter{program, max_steps}.run(function, arguments);
}

}  // namespace regraft::reference
