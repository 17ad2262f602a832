// The pass regraft-outline-repeats.
#pragma once

#include <optional>
#include <string>

#include <regraft/passes/detail/partition/marked_code.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/transform/outline_repeats.hpp>

namespace regraft::passes::detail {

template <host Host>
void report_repeats(Host& tool, const settings& options, const outline_repeats_report<ir_t<Host>>& report) {
  for (const auto& [body, copies] : report.functions)
    tool.remark(tool.ir().parent_op(body), "copies replaced by one function: " + std::to_string(copies));
  for (const auto& family : report.passed_over)
    tool.remark(family.cause.op, "not outlined: " + regraft::describe(tool.ir(), family));
  detail::explain(tool, options, "not outlined", report.refusals);
  if (!report.is_complete) tool.remark(std::nullopt, "the search ended early, so more may repeat");
}

template <host Host>
  requires regraft::detail::foldable_ir<ir_t<Host>>
void run_outline_repeats(Host& tool, const settings& options) {
  const marked_code<ir_t<Host>> marked{tool.ir()};
  repeat_options_t<ir_t<Host>> wishes{.min_ops = *options.number("min-ops"), .name = options.text("name")};
  // No op that must stay is ever erased, so the set holds from round to round.
  if (!marked.empty()) wishes.pick = [&](op_t<ir_t<Host>> op) { return !marked.must_stay(op); };
  if constexpr (requires { tool.repeat_costs(); }) wishes.benefit = saved_ops{tool.repeat_costs()};
  const auto report = regraft::outline_repeats(tool.ir(), whole_program, wishes);
  if (options.is_reporting()) detail::report_repeats(tool, options, report);
}

template <host Host>
void add_repeats_pass(pass_list<Host>& list) {
  if constexpr (regraft::detail::foldable_ir<ir_t<Host>>) {
    list.push_back({"regraft-outline-repeats",
                    "Turn equal subgraphs, such as unrolled layers, into one function each",
                    {{"min-ops", option_kind::number, "4", "The fewest ops in a subgraph"},
                     {"name", option_kind::text, "repeat", "The new functions' name, which is made unique"}},
                    run_outline_repeats<Host>});
  }
}

}  // namespace regraft::passes::detail
