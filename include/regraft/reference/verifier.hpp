// Checks that a program of the reference IR is well formed.
#pragma once

#include <vector>

#include <regraft/reference/detail/verifier.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference {

/// Every fault of the program; none if it is well formed.
///
/// Checks use lists, dominance, isolation and must-follow edges everywhere, and for the ops that `table`
/// describes, terminators, counts, types, segment sizes, attribute lists and symbols. No recursion, and one
/// walk for a whole nest.
inline std::vector<diagnostic> verify(const module& program, const op_table& table = {}) {
  if (program.root == nullptr) return {{program.file, {}, "the module has no root op"}};
  return detail::verifier(program, table).run();
}

}  // namespace regraft::reference
