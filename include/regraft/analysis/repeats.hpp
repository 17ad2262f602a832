// Finds subgraphs that a program has several times, such as the layers of an unrolled network.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/repeats/graph_reader.hpp>
#include <regraft/analysis/detail/repeats/search.hpp>
#include <regraft/analysis/repeat_plan.hpp>

namespace regraft {

namespace detail {

template <navigable_ir Ir>
refusal_t<Ir> with_handles(const repeat_graph_reader<Ir>& reader, const refusal<digraph::vertex>& cause) {
  const auto handle_of = [&](std::optional<digraph::vertex> v) {
    return v ? std::optional<op_t<Ir>>{reader.op_at(*v)} : std::nullopt;
  };
  return {cause.kind, handle_of(cause.op), handle_of(cause.witness)};
}

/// `reader` has read the `scopes`.
template <navigable_ir Ir>
repeat_plan_t<Ir> plan_repeats_in(const repeat_graph_reader<Ir>& reader, std::vector<region_t<Ir>> scopes,
                                  const repeat_options_t<Ir>& options,
                                  std::size_t fixed_steps = step_budget::for_any_program) {
  const repeat_search::outcome found =
      repeat_search{reader.graph(), options.min_ops, options.benefit, fixed_steps}.run();
  repeat_plan_t<Ir> plan{.scopes = std::move(scopes), .is_complete = found.is_complete};
  for (const auto& [table, summary, benefit] : found.families) {
    std::vector<std::vector<op_t<Ir>>> copies(table.copies);
    for (std::size_t i = 0; i < table.cells.size(); ++i)
      copies[i % table.copies].push_back(reader.op_at(table.cells[i]));
    plan.families.push_back({std::move(copies), options.name, summary, benefit});
  }
  for (const auto& [cause, copies, ops] : found.passed_over)
    plan.passed_over.push_back({detail::with_handles(reader, cause), copies, ops});
  return plan;
}

}  // namespace detail

/// Finds families of subgraphs under `scope` that are equal in ops, attributes, types and wiring, and that
/// one function could replace. It edits nothing: give the plan to `outline_repeats`.
///
/// Only the dependence graph counts. A copy lies in one block, but its ops need not be adjacent, nor in the
/// order of another copy's. The search is a heuristic, with an effort that is linear in the ops and operands
/// under `scope`; its sorting adds a logarithm.
template <readable_ir Ir>
[[nodiscard]] repeat_plan_t<Ir> plan_repeats(Ir& ir, scope_t<Ir> scope = whole_program,
                                             const repeat_options_t<Ir>& options = {}) {
  scoped_view<Ir> view{ir};
  const std::vector<region_t<Ir>> scopes = regraft::regions_of(*view, scope);
  return detail::plan_repeats_in(detail::repeat_graph_reader<view_t<Ir>>{*view, scopes, options.pick}, scopes,
                                 options);
}

}  // namespace regraft
