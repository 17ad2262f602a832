// What an edit of a list of values did.
#pragma once

#include <optional>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// What an edit of operands, results, arguments or a signature did.
///
/// A host may have to replace an op, or a function, to edit it. Then the handles of that op, of its results
/// and of its regions, and those of the function, its parameters, its calls and its returns, are invalid.
template <detail::names_handles Ir>
struct edit_report {
  /// The edited op or function as it is now, whichever was asked for.
  std::optional<op_t<Ir>> op;
  std::optional<region_t<Ir>> function;
  /// The new values, as each edit describes them.
  std::vector<value_t<Ir>> added;
  /// At most one, and then the IR is untouched.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
