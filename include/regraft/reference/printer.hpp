// Writes the reference IR in MLIR's generic syntax.
#pragma once

#include <string>

#include <regraft/reference/detail/printer.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference {

/// The program in MLIR's generic syntax, with its aliases, locations and resources.
///
/// Values and blocks are numbered in the order of the text, so programs that differ only in names print
/// alike. Linear in the output, at any depth.
inline std::string print(const module& program) { return detail::printer(program).run(); }

}  // namespace regraft::reference
