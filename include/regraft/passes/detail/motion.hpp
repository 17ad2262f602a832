// The passes that sink, hoist and schedule.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <regraft/passes/detail/peak_report.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/undescribed.hpp>
#include <regraft/passes/detail/value_sizes.hpp>
#include <regraft/transform/edit_blocks.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

namespace regraft::passes::detail {

/// The policy of a real run, or, given a list, of a probe: that declines each move and lists its ops.
template <host Host>
struct motion_offers {
  using op = op_t<ir_t<Host>>;
  using block = block_t<ir_t<Host>>;

  op_list<Host>* listed = nullptr;

  bool operator()(op o, block /*target*/) const {
    if (listed != nullptr && (listed->empty() || !(listed->back() == o))) listed->push_back(o);
    return listed == nullptr;
  }
  bool operator()(block /*home*/, std::span<const op> order) const {
    if (listed != nullptr) listed->insert(listed->end(), order.begin(), order.end());
    return listed == nullptr;
  }
};

template <host Host, std::invocable<motion_offers<Host>> Transform>
pass_probe<Host> probe_of(Host& tool, Transform transform) {
  return [&tool, transform] {
    op_list<Host> offered;
    transform(motion_offers<Host>{&offered});
    std::erase_if(offered, [&](op_t<ir_t<Host>> op) { return regraft::is_pinned(tool.ir(), op); });
    return offered;
  };
}

template <host Host>
std::string quoted_name(Host& tool, op_t<ir_t<Host>> op) {
  return detail::in_quotes(ir_traits<ir_t<Host>>::op_name(tool.ir(), op));
}

template <host Host, std::invocable<motion_offers<Host>> Transform>
void move_and_report(Host& tool, const settings& options, const std::string& verb, Transform transform) {
  const motion_report<ir_t<Host>> report = transform(motion_offers<Host>{});
  if (!options.is_reporting()) return;
  for (const auto& each : report.moved) tool.remark(each.op, verb + " " + detail::quoted_name(tool, each.op));
  for (const auto& each : report.copies)
    tool.remark(each.op, verb + " a copy of " + detail::quoted_name(tool, each.op));
  detail::explain_with_held_ops(tool, options, "not " + verb + " further", report.refusals,
                                detail::probe_of(tool, transform));
}

template <host Host>
void run_sink(Host& tool, const settings& options) {
  const sink_options wanted{.clone = options.flag("clone"),
                            .max_copies = static_cast<std::size_t>(options.number("max-copies").value_or(0))};
  detail::move_and_report(tool, options, "sunk", [&](motion_offers<Host> policy) {
    return regraft::sink(tool.ir(), whole_program, wanted, policy);
  });
}

template <host Host>
void run_hoist(Host& tool, const settings& options) {
  if (options.flag("preheaders")) {
    if constexpr (cfg_ir<ir_t<Host>>) {
      const auto made = regraft::make_preheaders(tool.ir());
      if (options.is_reporting())
        tool.remark(std::nullopt, "preheaders made: " + std::to_string(made.blocks.size()));
      detail::explain(tool, options, "no preheader made", made.refusals);
      if constexpr (requires { tool.control_flow_changed(); }) {
        tool.control_flow_changed();
      }
    } else {
      return tool.error(std::nullopt, "option 'preheaders' does not apply to this IR");
    }
  }
  detail::move_and_report(tool, options, "hoisted", [&](motion_offers<Host> policy) {
    return regraft::hoist(tool.ir(), whole_program, policy);
  });
}

/// Gives the blocks that it has reordered.
template <host Host, block_order<ir_t<Host>> Order>
std::vector<block_t<ir_t<Host>>> schedule_by(Host& tool, const settings& options, const Order& order) {
  const auto transform = [&](motion_offers<Host> policy) {
    return regraft::schedule(tool.ir(), whole_program, order, policy);
  };
  const auto report = transform(motion_offers<Host>{});
  if (!options.is_reporting()) return report.reordered;
  for (const auto block : report.reordered) tool.remark(tool.ir().first_op(block), "reordered this block");
  for (const auto& cycle : report.cycles) {
    std::string text = "dependence cycle: ";
    for (const auto member : cycle) text.append(detail::quoted_name(tool, member)).append(" -> ");
    tool.remark(cycle.front(), text + detail::quoted_name(tool, cycle.front()));
  }
  detail::explain(tool, options, "not reordered", report.refusals);
  detail::explain_with_held_ops(tool, options, "not reordered further", {},
                                detail::probe_of(tool, transform));
  return report.reordered;
}

template <host Host>
void run_schedule(Host& tool, const settings& options) {
  const std::string& order = options.text("order");
  if (order != "topological" && order != "memory" && order != "random")
    return tool.error(std::nullopt,
                      "option 'order' takes topological, memory or random, not '" + order + "'");
  if (order == "memory" && !has_sizes<Host>)
    return tool.error(std::nullopt,
                      "the memory order needs the sizes of values, which this tool does not know");

  if (order != "memory" && (options.flag("arena") || options.given("min-gain")))
    return tool.error(std::nullopt, "the options 'arena' and 'min-gain' are for order=memory");
  const std::optional<std::uint64_t> alignment = detail::checked_alignment(tool, options);
  if (!alignment) return;
  memory_goal goal{.min_gain = detail::bytes_of(options, "min-gain")};
  if (options.flag("arena")) goal.arena = arena_options{.alignment = *alignment};

  const bool reports_peaks = has_sizes<Host> && options.is_reporting();
  std::optional<value_sizes<Host>> sizes;
  std::optional<peak_report<Host>> peaks;
  if (reports_peaks || options.given(dim_option.name)) sizes.emplace(tool, options);
  if (sizes && reports_peaks) peaks.emplace(tool, *sizes);

  std::vector<block_t<ir_t<Host>>> reordered;
  if (order == "topological") {
    reordered = detail::schedule_by(tool, options, topological_order{});
  } else if (order == "random") {
    reordered = detail::schedule_by(tool, options, random_order{options.number("seed").value_or(0)});
  } else if constexpr (has_sizes<Host>) {
    if (!sizes) sizes.emplace(tool, options);
    if (!sizes->guessed().empty())
      detail::warn(tool, std::nullopt,
                   "the memory order rests on guesses: " + sizes->doubt(sizes->guessed()));
    reordered = detail::schedule_by(tool, options, low_memory_order{std::cref(*sizes), goal});
  }
  if (peaks) peaks->finish(reordered);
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
    list.push_back(
        {"regraft-hoist",
         "Move invariant ops out of loops",
         {{"preheaders", option_kind::flag, "false", "First give each loop of blocks a preheader"}},
         run_hoist<Host>});
    list.push_back(
        {"regraft-schedule",
         "Reorder the ops of each block",
         {{"order", option_kind::text, "topological", "topological, memory or random"},
          {"seed", option_kind::number, "0", "For the random order"},
          {"min-gain", option_kind::number, "0", "The memory order changes no block for fewer bytes",
           option_subject::bytes},
          {"arena", option_kind::flag, "false", "Judge the memory order by its packed arena, not its peak"},
          alignment_option,
          dim_option},
         run_schedule<Host>});
  }
}

}  // namespace regraft::passes::detail
