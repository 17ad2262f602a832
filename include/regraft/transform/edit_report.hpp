// The report of the edits in edit_lists.hpp, edit_loops.hpp and edit_signatures.hpp.
#pragma once

#include <optional>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// What an edit of operands, results, arguments or a signature did.
///
/// An adapter may have to replace an op or a function to edit it. Replacing an op invalidates the handles of
/// the op, its results and its regions. Replacing a function invalidates those of the function, its
/// parameters, its calls and its returns.
template <names_handles Ir>
struct edit_report {
  /// The current handle of the op or function that was edited.
  std::optional<op_t<Ir>> op;
  std::optional<region_t<Ir>> function;
  /// The new values. Each edit's comment says which they are.
  std::vector<value_t<Ir>> added;
  /// At most one. If there is one, the IR is untouched.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
