// The passes that sink, hoist and schedule.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/value_sizes.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

namespace regraft::passes::detail {

template <host Host>
std::string quoted_name(Host& tool, op_t<ir_t<Host>> op) {
  return std::string{"'"}.append(ir_traits<ir_t<Host>>::op_name(tool.ir(), op)).append("'");
}

template <host Host>
void report_motion(Host& tool, const settings& options, const std::string& verb,
                   const motion_report<ir_t<Host>>& report) {
  if (!options.is_reporting()) return;
  for (const auto& each : report.moved) tool.remark(each.op, verb + " " + detail::quoted_name(tool, each.op));
  for (const auto& each : report.copies)
    tool.remark(each.op, verb + " a copy of " + detail::quoted_name(tool, each.op));
  detail::explain(tool, options, "not " + verb + " further", report.refusals);
}

template <host Host>
void run_sink(Host& tool, const settings& options) {
  const sink_options wanted{.clone = options.flag("clone"),
                            .max_copies = static_cast<std::size_t>(options.number("max-copies").value_or(0))};
  detail::report_motion(tool, options, "sunk", regraft::sink(tool.ir(), whole_program, wanted));
}

template <host Host>
void run_hoist(Host& tool, const settings& options) {
  detail::report_motion(tool, options, "hoisted", regraft::hoist(tool.ir()));
}

template <host Host, block_order<ir_t<Host>> Order>
void schedule_by(Host& tool, const settings& options, const Order& order) {
  const auto report = regraft::schedule(tool.ir(), whole_program, order);
  if (!options.is_reporting()) return;
  for (const auto block : report.reordered) tool.remark(tool.ir().first_op(block), "reordered this block");
  for (const auto& cycle : report.cycles) {
    std::string text = "dependence cycle: ";
    for (const auto member : cycle) text.append(detail::quoted_name(tool, member)).append(" -> ");
    tool.remark(cycle.front(), text + detail::quoted_name(tool, cycle.front()));
  }
  detail::explain(tool, options, "not reordered", report.refusals);
}

template <host Host>
void run_schedule(Host& tool, const settings& options) {
  const std::string& order = options.text("order");
  if (order == "topological") {
    detail::schedule_by(tool, options, topological_order{});
  } else if (order == "random") {
    detail::schedule_by(tool, options, random_order{options.number("seed").value_or(0)});
  } else if (order != "memory") {
    tool.error(std::nullopt, "option 'order' takes topological, memory or random, not '" + order + "'");
  } else if constexpr (has_sizes<Host>) {
    const dimension_values bound = options.dimensions("dim");
    const auto size_of = [&](value_t<ir_t<Host>> value) -> std::size_t {
      if (const auto size = detail::known_size(tool, value, bound)) return *size;
      if constexpr (host_guesses_sizes<Host>) return tool.size_of(value);
      return 0;
    };
    detail::schedule_by(tool, options, low_memory_order{size_of});
  } else {
    tool.error(std::nullopt, "the memory order needs the sizes of values, which this tool does not know");
  }
}

template <host Host>
void add_motion_passes(pass_list<Host>& list) {
  if constexpr (movable_ir<ir_t<Host>>) {
    list.push_back(
        {"regraft-sink",
         "Move ops down to the conditions that guard their uses",
         {{"clone", option_kind::flag, "false", "Copy an op into each arm that uses it"},
          {"max-copies", option_kind::number, "8", "The most places that one op may be copied to"}},
         run_sink<Host>});
    list.push_back({"regraft-hoist", "Move invariant ops out of loops", {}, run_hoist<Host>});
    list.push_back({"regraft-schedule",
                    "Reorder the ops of each block",
                    {{"order", option_kind::text, "topological", "topological, memory or random"},
                     {"seed", option_kind::number, "0", "For the random order"},
                     dim_option},
                    run_schedule<Host>});
  }
}

}  // namespace regraft::passes::detail
