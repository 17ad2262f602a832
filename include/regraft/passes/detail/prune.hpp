// The passes regraft-prune and regraft-deduplicate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <regraft/passes/detail/partition/op_facts.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/undescribed.hpp>
#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/prune.hpp>

namespace regraft::passes::detail {

/// The ops that `prune` would erase even if the adapter refused every edit of a list.
template <navigable_ir Ir>
std::vector<op_t<Ir>> surely_dead_ops(Ir& ir) {
  using namespace regraft::detail;
  const flow_graph<Ir> graph = regraft::detail::read_flow(ir, whole_program, link_meaning::erased_together);
  passed_on<Ir> origins{ir, graph};
  const function_uses functions;
  needs<Ir> needed{ir, graph, origins, functions};
  for (id v = 0; v < graph.value_count(); ++v) {
    if (graph.value(v).received) needed.insist_on_value(v);
  }
  std::vector<op_t<Ir>> dead;
  for (id s = 0; s < graph.site_count(); ++s) {
    if (const auto op = graph.op_at(s); op && !needed.is_live(s)) dead.push_back(*op);
  }
  return dead;
}

template <host Host>
  requires rewritable_ir<ir_t<Host>>
void run_prune(Host& tool, const settings& options) {
  const bool functions = options.flag("functions");
  prune_report<ir_t<Host>> report;
  if constexpr (mergeable_ir<ir_t<Host>>) {
    report = regraft::prune(tool.ir(), whole_program, {.functions = functions});
  } else {
    if (functions) return tool.error(std::nullopt, "option 'functions' does not apply to this IR");
    report = regraft::prune(tool.ir());
  }
  if (options.is_reporting()) {
    const prune_counts& erased = report.erased;
    tool.remark(std::nullopt, "pruned ops: " + std::to_string(erased.ops) +
                                  ", op results: " + std::to_string(erased.op_results) +
                                  ", block arguments: " + std::to_string(erased.block_arguments) +
                                  ", parameters: " + std::to_string(erased.parameters) +
                                  ", function results: " + std::to_string(erased.function_results) +
                                  ", uses of values passed on: " + std::to_string(erased.bypassed_uses) +
                                  (functions ? ", functions: " + std::to_string(erased.functions) : ""));
  }
  detail::explain_with_held_ops(tool, options, "not pruned", report.refusals,
                                [&] { return detail::surely_dead_ops(tool.ir()); });
}

template <host Host>
  requires mergeable_ir<ir_t<Host>>
void run_deduplicate(Host& tool, const settings& options) {
  deduplicate_options_t<ir_t<Host>> wishes{.similar = options.flag("similar")};
  if constexpr (requires { tool.similar_costs(); }) wishes.costs = tool.similar_costs();
  if constexpr (host_knows_types<Host>)
    wishes.element_type_of = [&](value_t<ir_t<Host>> v) { return tool.element_type_of(v); };
  const auto report = regraft::deduplicate(tool.ir(), wishes);
  if (options.is_reporting()) {
    for (const auto& [function, twins] : report.survivors) {
      tool.remark(tool.ir().parent_op(function),
                  "twins merged into one function: " + std::to_string(twins + 1));
    }
  }
  detail::explain(tool, options, "not merged", report.refusals);
}

template <host Host>
void add_prune_passes(pass_list<Host>& list) {
  if constexpr (rewritable_ir<ir_t<Host>>) {
    list.push_back(
        {"regraft-prune",
         "Erase dead ops, arguments, results and loop-carried values",
         {{"functions", option_kind::flag, "false", "Also erase private functions that nothing uses"}},
         run_prune<Host>});
  }
  if constexpr (mergeable_ir<ir_t<Host>>) {
    list.push_back({"regraft-deduplicate",
                    "Merge structurally equal private functions",
                    {{"similar", option_kind::flag, "false",
                      "Also merge those that differ only in constants, callees or the types of their calls"}},
                    run_deduplicate<Host>});
  }
}

}  // namespace regraft::passes::detail
