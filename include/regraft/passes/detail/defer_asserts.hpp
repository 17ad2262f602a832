// The pass regraft-defer-asserts.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/undescribed.hpp>
#include <regraft/transform/defer_asserts.hpp>

namespace regraft::passes::detail {

template <host Host>
  requires movable_ir<ir_t<Host>>
void run_defer_asserts(Host& tool, const settings& options) {
  static constexpr std::array<std::string_view, 2> attributes{"then_branch", "else_branch"};
  const auto branches = [&](op_t<ir_t<Host>> op) {
    const bool is_conditional = ir_traits<ir_t<Host>>::op_name(tool.ir(), op) == "tf.If";
    return std::span{attributes}.first(is_conditional ? attributes.size() : 0);
  };
  const auto is_assert = detail::named_in(tool, options.list("ops"));
  const auto report = regraft::defer_asserts(tool.ir(), whole_program, is_assert,
                                             {.cross_effects = !options.flag("keep-effect-order")}, branches);
  detail::remark_each(tool, options, "deferred", report.moved);
  // An assert that nothing describes is not pure, so it must never be suggested for `pure`.
  std::vector<refusal_t<ir_t<Host>>> stops;
  for (const auto& stop : report.refusals) {
    if (stop.kind == refusal_kind::effect_dependence && stop.op && stop.witness &&
        ir_traits<ir_t<Host>>::is_described(tool.ir(), *stop.op)) {
      stops.push_back(stop);
    }
  }
  detail::explain_with_held_ops(tool, options, "not deferred to the end", report.refusals, [&] {
    program_model model{tool.ir()};
    op_list<Host> freed;
    for (const auto& stop : stops) {
      if (stop.op && stop.witness && !model.dependences().must_keep_order(*stop.op, *stop.witness))
        freed.push_back(*stop.op);
    }
    return freed;
  });
}

template <host Host>
void add_defer_passes(pass_list<Host>& list) {
  if constexpr (movable_ir<ir_t<Host>>) {
    list.push_back(
        {"regraft-defer-asserts",
         "Move asserts to the end of each function's entry block",
         {{"ops", option_kind::list, "tf.Assert,cf.assert", "The ops that are asserts"},
          {"keep-effect-order", option_kind::flag, "false", "Stop at other effects and possible traps"}},
         run_defer_asserts<Host>});
  }
}

}  // namespace regraft::passes::detail
