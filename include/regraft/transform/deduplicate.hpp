// Function merging: keeps one of each set of structurally equal private functions, which are called *twins*.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <regraft/analysis/legality.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/deduplicate_options.hpp>
#include <regraft/transform/detail/deduplicate/near_twins.hpp>
#include <regraft/transform/detail/deduplicate/twins.hpp>

namespace regraft {

namespace detail {

/// Finds a value that is defined in a function and used outside it. Only an invalid program has one, and
/// erasing the function would leave the use dangling.
template <navigable_ir Ir>
class leak_finder {
 public:
  explicit leak_finder(Ir& ir) : ir_(ir), walker_(ir) {}

  bool leaks(region_t<Ir> function) {
    inside_.clear();
    reached_.clear();
    walker_.walk_region(function, *this);
    return !std::ranges::all_of(reached_, [&](block_t<Ir> user) { return inside_.contains(user); });
  }

  void enter_block(block_t<Ir> block) {
    inside_.insert(block);
    for (const value_t<Ir> argument : ir_.arguments(block)) note_uses(argument, block);
  }

  bool enter_op(op_t<Ir> op) {
    for (const value_t<Ir> result : ir_.results(op)) note_uses(result, ir_.parent_block(op));
    return true;
  }

 private:
  void note_uses(value_t<Ir> defined, block_t<Ir> home) {
    if (ir_traits<Ir>::is_ambient(ir_, defined)) return;
    for (const use_t<Ir> site : ir_.uses(defined)) {
      if (const block_t<Ir> user = regraft::block_of_use(ir_, site); !(user == home))
        reached_.push_back(user);
    }
  }

  Ir& ir_;
  walker<Ir> walker_;
  set_of<Ir, block_t<Ir>> inside_;
  std::vector<block_t<Ir>> reached_;
};

template <mergeable_ir Ir>
deduplicate_report<Ir> merge_twins(view_t<Ir>& view, const deduplicate_options_t<Ir>& options) {
  using vertex = digraph::vertex;
  const call_graph<view_t<Ir>> graph{view};
  twin_finder<view_t<Ir>> twins{
      view, graph, options.similar ? call_types{} : call_types{view, graph, options.element_type_of}};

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
  leak_finder<view_t<Ir>> outside_uses{view};
  for (vertex f = 0; f < graph.size(); ++f) {
    const vertex choice = kept[twins.leader(f)];
    if (choice == f) continue;
    if (graph.has_unknown_callers(f)) {
      report.refusals.push_back({refusal_kind::unknown_callers, view.parent_op(graph.function(f)),
                                 view.parent_op(graph.function(choice))});
      continue;
    }
    if (const auto definition = view.parent_op(graph.function(f));
        definition && regraft::has_order_edges(view, *definition)) {
      report.refusals.push_back({refusal_kind::explicit_order, definition});
      continue;
    }
    if (outside_uses.leaks(graph.function(f))) {
      report.refusals.push_back({refusal_kind::still_in_use, view.parent_op(graph.function(f))});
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

template <near_twin_ir Ir>
void merge_near_twins(view_t<Ir>& view, const deduplicate_costs& costs, deduplicate_report<Ir>& report) {
  leak_finder<view_t<Ir>> outside_uses{view};
  const auto groups = near_twin_merger<view_t<Ir>>{view, costs}.run([&](region_t<Ir> function) {
    const auto definition = view.parent_op(function);
    return !(definition && regraft::has_order_edges(view, *definition)) && !outside_uses.leaks(function);
  });
  if (groups.empty()) return;
  map_of<Ir, region_t<Ir>, std::size_t> earlier;  // How many twins each had.
  for (const auto& [function, twins] : report.survivors) earlier[function] = twins;
  set_of<Ir, region_t<Ir>> gone;
  std::vector<region_t<Ir>> erased;
  std::vector<typename deduplicate_report<Ir>::survivor> survivors;
  for (const auto& group : groups) {
    survivors.push_back({group.after, earlier[group.before]});
    gone.insert(group.before);
    for (const region_t<Ir> twin : group.erased) {
      survivors.back().twins += earlier[twin] + 1;
      gone.insert(erased.emplace_back(twin));
    }
  }
  std::erase_if(report.survivors, [&](const auto& each) { return gone.contains(each.function); });
  report.survivors.insert(report.survivors.end(), survivors.begin(), survivors.end());
  for (refusal_t<Ir>& refused : report.refusals) refused.witness.reset();  // It may be among the erased.
  view.erase_functions(std::span<const region_t<Ir>>{erased});
}

}  // namespace detail

/// Erases each private function that equals another in data flow, types, attributes, regions and must-follow
/// edges, and redirects its calls to that one. Callers that differ only in which twin they call are twins
/// too, even if they are recursive.
///
/// The first twin in program order is kept, unless a later one has unknown callers and so must stay anyway.
/// Declarations and public functions are never twins. Nor are untyped functions that are called with
/// different element types. Linear in the program, as long as the adapter's hashes cover all that it
/// compares. Invalidates every handle inside an erased function.
template <mergeable_ir Ir>
deduplicate_report<Ir> deduplicate(Ir& ir) {
  scoped_view<Ir> view{ir};
  return detail::merge_twins<Ir>(*view, {});
}

/// The same. With `options.similar` it also merges functions that differ only in constants or callees, by
/// turning those into at most eight new parameters. That needs an IR that is also a `signature_ir` and an
/// `outlinable_ir`.
///
/// That also invalidates the function that stays, its parameters and its calls, as `add_parameter` does.
template <mergeable_ir Ir>
deduplicate_report<Ir> deduplicate(Ir& ir, const deduplicate_options_t<Ir>& options) {
  scoped_view<Ir> view{ir};
  deduplicate_report<Ir> report = detail::merge_twins<Ir>(*view, options);
  if constexpr (detail::near_twin_ir<Ir>) {
    if (options.similar) detail::merge_near_twins<Ir>(*view, options.costs, report);
  }
  return report;
}

}  // namespace regraft
