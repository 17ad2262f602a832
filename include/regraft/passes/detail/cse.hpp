// The pass regraft-cse.
#pragma once

#include <optional>
#include <string>

#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/undescribed.hpp>
#include <regraft/transform/cse.hpp>

namespace regraft::passes::detail {

template <host Host>
  requires rewritable_ir<ir_t<Host>>
void run_cse(Host& tool, const settings& options) {
  const auto report = regraft::cse(tool.ir());
  if (options.is_reporting()) {
    tool.remark(std::nullopt, "merged ops: " + std::to_string(report.merged_ops) +
                                  ", reads among them: " + std::to_string(report.merged_reads));
  }
  detail::explain_with_held_ops(tool, options, "not merged", report.refusals,
                                [&] { return regraft::detail::find_duplicates(tool.ir()); });
}

template <host Host>
void add_cse_pass(pass_list<Host>& list) {
  if constexpr (rewritable_ir<ir_t<Host>>) {
    list.push_back({"regraft-cse", "Merge each op into an equal one that dominates it", {}, run_cse<Host>});
  }
}

}  // namespace regraft::passes::detail
