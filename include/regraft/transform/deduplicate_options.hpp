// What a caller asks of deduplication, and what it did.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// What merging near twins saves and costs, in ops. Each function that goes saves its own ops too.
struct twin_costs {
  double function_cost = 1;
  double argument_cost = 1;   ///< For each new parameter, at each call.
  double parameter_cost = 0;  ///< For each new parameter, once.
  double use_cost = 0;        ///< For each constant or callee that gives way to one.
};

template <handle Value>
struct deduplicate_options {
  /// Also merge near twins, which differ only in constants or callees, where that makes the program smaller.
  /// In an IR whose functions have no types, also merge those that are called with different ones.
  bool similar = false;
  twin_costs costs{};
  /// For such an IR, in place of the adapter's `element_type_of`.
  std::function<std::optional<std::string>(Value)> element_type_of{};
};

template <detail::names_handles Ir>
using deduplicate_options_t = deduplicate_options<value_t<Ir>>;

template <detail::names_handles Ir>
struct deduplicate_report {
  struct survivor {
    region_t<Ir> function;
    std::size_t twins = 0;  ///< How many were erased in its favour.
  };

  /// In program order, and then those that stand for near twins.
  std::vector<survivor> survivors;
  /// Twins that stay because something other than a call mentions them, or uses a value of theirs.
  std::vector<refusal_t<Ir>> refusals;
};

}  // namespace regraft
