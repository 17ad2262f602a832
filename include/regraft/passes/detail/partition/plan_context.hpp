// What the report on a plan may ask of the run that made it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/partition_plan.hpp>
#include <regraft/passes/detail/value_sizes.hpp>

namespace regraft::passes::detail {

/// How a plan that is made only to be counted differs from the pass's own.
struct plan_change {
  /// The back end takes every op of these names too, whatever its conditions.
  std::span<const std::string> op_names{};
  std::string_view backend{};    ///< Empty without `backends`.
  bool merge_unrelated = false;  ///< As if the option `unrelated` were given.
};

/// What the report needs of the run beside its plan.
template <host Host>
struct plan_context {
  /// Their names, the preferred one first. A group's key names its back end. Empty without `backends`.
  std::vector<std::string> backends{};
  std::function<partition_plan_t<ir_t<Host>>(const plan_change&)> plan_with{};
  /// The sizes of results and arguments. They are read at most once, so a misspelt `dim` gets one warning.
  std::function<const value_sizes<Host>&()> sizes{};
  /// Picks the values that a back end can keep from run to run, beside the results of constants. May be
  /// empty.
  std::function<bool(value_t<ir_t<Host>>)> is_weight{};
};

}  // namespace regraft::passes::detail
