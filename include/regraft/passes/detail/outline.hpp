// The passes that remove a region's captures: regraft-outline, regraft-isolate and regraft-sink-constants.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/transform/isolate.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/outline_blocks.hpp>
#include <regraft/transform/sink_constants.hpp>

namespace regraft::passes::detail {

/// Applies `call-op` and `callee-attr`. False, after an error, if the host cannot.
template <host Host>
bool choose_call_op(Host& tool, const settings& options) {
  const std::string& name = options.text("call-op");
  const std::string& attribute = options.text("callee-attr");
  if (name.empty() && attribute.empty()) return true;
  std::optional<std::string> cause =
      "this IR has only one kind of call, so call-op and callee-attr do not apply";
  if constexpr (requires { tool.use_call_op(name, attribute); }) cause = tool.use_call_op(name, attribute);
  if (cause) tool.error(std::nullopt, *cause);
  detail::claim_purity(tool.ir(), options);  // The host may have made a new adapter.
  return !cause;
}

/// The back end of each op that `pick` accepts, if it has one: the innermost mark on a region around the op
/// or, with `counts_own`, on the op's own.
template <readable_ir Ir, op_predicate<Ir> Pick>
map_of<Ir, op_t<Ir>, std::string> backends_of_picked(Ir& ir, const Pick& pick, bool counts_own) {
  struct {
    Ir& ir;
    const Pick& pick;
    bool counts_own;
    map_of<Ir, op_t<Ir>, std::string> found{};
    std::vector<std::pair<region_t<Ir>, std::string>> marks{};  // Of the open regions.
    std::vector<op_t<Ir>> owners{};

    bool enter_op(op_t<Ir> op) {
      if (!marks.empty() && pick(op)) found[op] = marks.back().second;
      owners.push_back(op);
      return true;
    }
    void leave_op(op_t<Ir> /*op*/) { owners.pop_back(); }
    bool enter_region(region_t<Ir> body) {
      if (auto name = ir_traits<Ir>::backend_of(ir, body)) {
        if (counts_own && !owners.empty() && pick(owners.back())) found[owners.back()] = *name;
        marks.emplace_back(body, std::move(*name));
      }
      return true;
    }
    void leave_region(region_t<Ir> body) {
      if (!marks.empty() && marks.back().first == body) marks.pop_back();
    }
  } visitor{ir, pick, counts_own};
  if constexpr (supplies::backend_of<Ir>) walker<Ir>{ir}.walk_scope(whole_program, visitor);
  return std::move(visitor.found);
}

template <host Host>
void report_outlining(Host& tool, const settings& options, const outline_report<ir_t<Host>>& report) {
  if (options.is_reporting()) {
    for (const auto& function : report.functions) tool.remark(function.call, "outlined into a function");
  }
  detail::explain(tool, options, "not outlined", report.refusals);
}

template <host Host>
void outline_block_sets(Host& tool, const settings& options, [[maybe_unused]] const outline_options& how) {
  const std::string& kind = options.text("blocks");
  if (options.given("ops") || options.given("regions-of"))
    return tool.error(std::nullopt, "option 'blocks' excludes 'ops' and 'regions-of'");
  if (kind != "loops" && kind != "cold" && kind != "random")
    return tool.error(std::nullopt, "option 'blocks' takes loops, cold or random, not '" + kind + "'");
  if constexpr (block_outlinable_ir<ir_t<Host>>) {
    outline_report<ir_t<Host>> report;
    if (kind == "loops") report = regraft::outline_loops(tool.ir(), whole_program, how);
    if (kind == "cold") report = regraft::outline_cold_paths(tool.ir(), whole_program, how);
    if (kind == "random")
      report = regraft::outline_random_blocks(tool.ir(), whole_program, *options.number("seed"), how);
    detail::report_outlining(tool, options, report);
  } else {
    tool.error(std::nullopt, "option 'blocks' does not apply to this IR");
  }
}

template <host Host>
  requires outlinable_ir<ir_t<Host>>
void run_outline(Host& tool, const settings& options) {
  const bool whole_ops = !options.list("ops").empty();
  if (whole_ops && options.given("regions-of")) {
    tool.error(std::nullopt, "options 'ops' and 'regions-of' exclude each other");
    return;
  }
  if (options.text("name").empty()) {
    tool.error(std::nullopt, "option 'name' must not be empty");
    return;
  }
  if (!detail::choose_call_op(tool, options)) return;
  const outline_options how{.name = options.text("name"),
                            .clone_constants = options.flag("clone-constants"),
                            .keep_op = options.flag("keep-op")};
  if (!options.text("blocks").empty()) return detail::outline_block_sets(tool, options, how);
  const auto pick = detail::named_in(tool, options.list(whole_ops ? "ops" : "regions-of"));
  // A function is named just before it is made, while the op that it comes from still stands.
  const auto backends = detail::backends_of_picked(tool.ir(), pick, !whole_ops);
  std::vector<const std::string*> marks;
  const auto namer = [&](op_t<ir_t<Host>> source) -> std::string_view {
    marks.push_back(backends.find(source));
    return how.name;
  };
  const auto report = whole_ops ? regraft::outline_ops_if(tool.ir(), whole_program, pick, how, namer)
                                : regraft::outline_regions_if(tool.ir(), whole_program, pick, how, namer);
  for (const auto [function, mark] : ranges::views::zip(report.functions, marks)) {
    using traits = ir_traits<ir_t<Host>>;
    if (mark != nullptr && traits::backend_of(tool.ir(), function.body) != *mark)
      traits::set_backend(tool.ir(), function.body, *mark);
  }
  detail::report_outlining(tool, options, report);
}

template <host Host>
  requires isolatable_ir<ir_t<Host>>
void run_isolate(Host& tool, const settings& options) {
  const auto is_listed = detail::named_in(tool, options.list("clone-ops"));
  const auto clone = [&, constants = options.flag("clone-constants")](op_t<ir_t<Host>> op) {
    return (constants && ir_traits<ir_t<Host>>::is_constant(tool.ir(), op)) || is_listed(op);
  };
  const auto report =
      regraft::isolate_if(tool.ir(), whole_program, detail::named_in(tool, options.list("ops")), clone);
  detail::remark_each(tool, options, "isolated", report.isolated);
  detail::explain(tool, options, "not isolated", report.refusals);
}

template <host Host>
  requires rewritable_ir<ir_t<Host>>
void run_sink_constants(Host& tool, const settings& options) {
  if (const name_list into = options.list("into"); !into.empty()) {
    if constexpr (requires { tool.open_regions_of(into); }) {
      tool.open_regions_of(into);
      detail::claim_purity(tool.ir(), options);  // The host may have made a new adapter.
    } else {
      tool.error(std::nullopt, "option 'into' does not apply to this IR");
      return;
    }
  }
  const auto report = regraft::sink_constants(tool.ir());
  detail::remark_each(tool, options, "constant copied into a region", report.copies);
  detail::explain(tool, options, "constant not copied", report.refusals);
}

template <host Host>
void add_outline_passes(pass_list<Host>& passes) {
  using enum option_kind;
  if constexpr (outlinable_ir<ir_t<Host>>) {
    passes.push_back(
        {"regraft-outline",
         "Turn regions, whole ops or sets of blocks into private functions",
         {{"regions-of", list, "scf.execute_region", "The ops whose regions become functions"},
          {"ops", list, "", "The ops that move into a function whole, instead"},
          {"blocks", text, "", "The sets of blocks that become functions, instead: loops, cold or random"},
          {"seed", number, "0", "For the random sets"},
          {"call-op", text, "", "The op that calls each function"},
          {"callee-attr", text, "", "The attribute by which that op names the function"},
          {"name", text, "outlined", "The name of the first function; later ones get a number"},
          {"clone-constants", flag, "false", "Copy constants in, rather than pass them"},
          {"keep-op", flag, "false", "Put the call inside the region, and never replace its op"}},
         run_outline<Host>});
  }
  if constexpr (isolatable_ir<ir_t<Host>>) {
    passes.push_back({"regraft-isolate",
                      "Pass what regions capture as operands and arguments",
                      {{"ops", list, "tf_device.cluster,tf_device.launch", "The ops to isolate"},
                       {"clone-constants", flag, "true", "Copy constants in, rather than pass them"},
                       {"clone-ops", list, "", "Further producers to copy in"}},
                      run_isolate<Host>});
  }
  if constexpr (rewritable_ir<ir_t<Host>>) {
    passes.push_back({"regraft-sink-constants",
                      "Give each region its own copy of the constants that it uses",
                      {{"into", list, "", "Further ops whose regions take constants"}},
                      run_sink_constants<Host>});
  }
}

}  // namespace regraft::passes::detail
