// The pass regraft-inline.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include <regraft/passes/detail/reporting.hpp>
#include <regraft/transform/dissolve.hpp>
#include <regraft/transform/inline.hpp>

namespace regraft::passes::detail {

template <host Host>
  requires inlinable_ir<ir_t<Host>>
void inline_listed_calls(Host& tool, const settings& options) {
  using ir_type = ir_t<Host>;
  const name_list callees = options.list("callees");
  const auto max_ops = options.number("max-ops");
  inline_options_t<ir_type> wishes{.max_growth = options.number("max-growth")};
  if (!callees.empty() || max_ops) {
    wishes.pick = [&](const auto& candidate) {
      return (!max_ops || candidate.callee_ops <= *max_ops) &&
             (callees.empty() ||
              callees.matches(ir_traits<ir_type>::function_name(tool.ir(), candidate.callee)));
    };
  }
  const auto report = regraft::inline_calls(tool.ir(), wishes);
  const auto is_over_budget = [](const auto& refused) {
    return refused.kind == refusal_kind::too_much_growth;
  };
  if (const auto first = std::ranges::find_if(report.refusals, is_over_budget);
      first != report.refusals.end() && !options.given("max-growth"))
    detail::warn(tool, first->op,
                 "some calls stay, to limit the growth of the program; see option 'max-growth'");
  if (options.is_reporting()) {
    tool.remark(std::nullopt, "calls inlined: " + std::to_string(report.inlined) +
                                  ", functions erased: " + std::to_string(report.erased_functions));
  }
  detail::explain(tool, options, "not inlined", report.refusals);
}

template <host Host>
  requires inlinable_ir<ir_t<Host>>
void run_inline(Host& tool, const settings& options) {
  const name_list wrappers = options.list("wrappers");
  if (!wrappers.empty()) {
    if constexpr (supplies::can_dissolve<ir_t<Host>>) {
      const auto report = regraft::dissolve_if(tool.ir(), whole_program, detail::named_in(tool, wrappers));
      if (options.is_reporting())
        tool.remark(std::nullopt, "wrappers dissolved: " + std::to_string(report.inlined));
      detail::explain(tool, options, "not dissolved", report.refusals);
    } else {
      return tool.error(std::nullopt, "option 'wrappers' does not apply to this IR");
    }
  }
  if (wrappers.empty() || options.given("callees") || options.given("max-ops"))
    detail::inline_listed_calls(tool, options);
}

template <host Host>
void add_inline_pass(pass_list<Host>& passes) {
  using enum option_kind;
  if constexpr (inlinable_ir<ir_t<Host>>) {
    passes.push_back(
        {"regraft-inline",
         "Put the bodies of functions in the place of their calls",
         {{.name = "callees",
           .kind = list,
           .fallback = "",
           .help = "The functions to inline; all by default",
           .subject = option_subject::functions},
          {"max-ops", number, "", "The most ops in a function that is inlined"},
          {"max-growth", number, "", "The most ops by which the program may grow"},
          {"wrappers", list, "", "Ops that give way to their one region. Alone, it inlines no call"}},
         run_inline<Host>});
  }
}

}  // namespace regraft::passes::detail
