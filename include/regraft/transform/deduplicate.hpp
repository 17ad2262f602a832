// Keeps one of each set of structurally equal private functions.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <regraft/analysis/detail/twins.hpp>
#include <regraft/ir/detail/view.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

template <detail::names_handles Ir>
struct deduplicate_report {
  struct survivor {
    region_t<Ir> function;
    std::size_t twins = 0;  ///< How many were erased in its favour.
  };

  /// In program order.
  std::vector<survivor> survivors;
  /// Twins that stay because something other than a call mentions them.
  std::vector<refusal_t<Ir>> refusals;
};

/// Erases each private function that equals another in wiring, types, attributes and regions, and makes its
/// calls name that one. Callers that differ only in which twin they call are twins too, recursive or not.
///
/// The first twin in program order stays, unless a later one must anyway. Declarations and public functions
/// are never twins. Linear in the program, as long as `operation_hash` tells different ops apart.
/// Invalidates every handle inside an erased function.
template <mergeable_ir Ir>
deduplicate_report<Ir> deduplicate(Ir& ir) {
  using vertex = digraph::vertex;
  detail::scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  const call_graph<detail::view_t<Ir>> graph{view};
  detail::twin_finder<detail::view_t<Ir>> twins{view, graph};

  std::vector<vertex> kept(graph.size(), digraph::null_vertex());  // For each leader.
  for (vertex f = 0; f < graph.size(); ++f) {
    vertex& choice = kept[twins.leader(f)];
    if (choice == digraph::null_vertex() ||
        (graph.has_unknown_callers(f) && !graph.has_unknown_callers(choice))) {
      choice = f;
    }
  }

  deduplicate_report<Ir> report;
  std::vector<std::size_t> absorbed(graph.size());
  std::vector<region_t<Ir>> erased;
  for (vertex f = 0; f < graph.size(); ++f) {
    const vertex choice = kept[twins.leader(f)];
    if (choice == f) continue;
    if (graph.has_unknown_callers(f)) {
      report.refusals.push_back({refusal_kind::unknown_callers, view.parent_op(graph.function(f)),
                                 view.parent_op(graph.function(choice))});
      continue;
    }
    for (const op_t<Ir> call : graph.calls_to(f)) view.set_callee(call, graph.function(choice));
    erased.push_back(graph.function(f));
    ++absorbed[choice];
  }
  for (vertex f = 0; f < graph.size(); ++f) {
    if (absorbed[f] > 0) report.survivors.push_back({graph.function(f), absorbed[f]});
  }
  if (!erased.empty()) view.erase_functions(std::span<const region_t<Ir>>{erased});
  return report;
}

}  // namespace regraft
