// The reports of outlining and partitioning.
#pragma once

#include <cstddef>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// A function that outlining made, and its one call. The call's operands match the parameters.
template <handle Op, handle Region>
struct outlined_function {
  Region body;
  Op call;
};

template <names_handles Ir>
using outlined_function_t = outlined_function<op_t<Ir>, region_t<Ir>>;

template <names_handles Ir>
struct outline_report {
  /// In the order in which they were created.
  std::vector<outlined_function_t<Ir>> functions;
  std::vector<refusal_t<Ir>> refusals;
};

template <names_handles Ir>
struct partition_report {
  struct extracted_group {
    std::size_t group;  ///< Its index in the plan.
    region_t<Ir> body;  ///< The body of the new function, or of the wrapper op.
    op_t<Ir> call;      ///< The call, or the wrapper op.
  };

  /// In the plan's order.
  std::vector<extracted_group> groups;
  std::vector<refusal_t<Ir>> refusals;
  /// The dependence path behind the first `path_between` refusal, as `blocking_path` would return it.
  std::vector<op_t<Ir>> path;
};

}  // namespace regraft
