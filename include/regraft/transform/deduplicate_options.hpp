// The options and the report of `deduplicate`. *Twins* are structurally equal functions, and *near twins*
// differ only in constants or callees.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// The cost model for merging near twins, in ops. Erasing a function saves its ops plus `function_cost`.
struct deduplicate_costs {
  double function_cost = 1;
  double argument_cost = 1;   ///< For each new parameter, at each call.
  double parameter_cost = 0;  ///< For each new parameter, once.
  double use_cost = 0;        ///< For each constant or callee that a parameter replaces.
};

template <handle Value>
struct deduplicate_options {
  /// Also merge near twins, where that makes the program smaller. In an IR whose functions declare no types,
  /// such as ONNX, also merge functions that are called with different element types.
  bool similar = false;
  deduplicate_costs costs{};
  /// For an IR whose functions declare no types: if set, it replaces the adapter's `element_type_of`.
  std::function<std::optional<std::string>(Value)> element_type_of{};
};

template <names_handles Ir>
using deduplicate_options_t = deduplicate_options<value_t<Ir>>;

template <names_handles Ir>
struct deduplicate_report {
  struct survivor {
    region_t<Ir> function;
    std::size_t twins = 0;  ///< How many were erased in its favour.
  };

  /// The functions that replaced others: those of exact twins in program order, then those of near twins.
  std::vector<survivor> survivors;
  /// Twins that could not be erased, such as one that is referred to other than by a call, or that defines a
  /// value which is used outside it.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
