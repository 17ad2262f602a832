// Which of the shared passes the tool offers, and how one is run.
#include "onnx-tool/commands.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/passes/all.hpp>

#include "onnx-tool/host.hpp"
#include "onnx-tool/input_constraints.hpp"

namespace regraft::onnx_tool {
namespace {

constexpr std::string_view pass_prefix = "regraft-";

/// The passes that have work to do on ONNX, and those of their options that have none.
constexpr auto offered = std::to_array<std::string_view>(
    {"partition", "sink-constants", "sink", "hoist", "schedule", "prune", "deduplicate", "cse",
     "outline-repeats", "inline", "rematerialize", "plan-buffers"});
constexpr auto foreign_options =
    std::to_array<std::string_view>({"wrap-in", "into", "call-op", "callee-attr", "preheaders", "wrappers"});

std::optional<passes::pass<onnx_host>> find_pass(std::string_view name) {
  for (const auto& pass : passes::all_passes<onnx_host>()) {
    if (pass.name.substr(pass_prefix.size()) == name) return pass;
  }
  return std::nullopt;
}

}  // namespace

std::vector<command> commands() {
  std::vector<command> list;
  for (const std::string_view name : offered) {
    if (const auto pass = find_pass(name)) list.push_back({name, pass->summary, pass->options});
  }
  // The shared texts promise region ops and calls that take attributes, and ONNX has neither.
  for (command& each : list) {
    each.edits_model = each.name != "plan-buffers";
    if (each.name != "partition") continue;
    each.summary = "Group ops, and turn each group into a local function";
    for (passes::option& option : each.options) {
      if (option.name == "key")
        option.help = "An attribute, such as strides, whose value a group's ops must share";
    }
    each.options.push_back({"export", passes::option_kind::text, "",
                            "A folder for a stand-alone model of each step, and the plan that runs them"});
  }
  const auto constraints = constraints_pass();
  list.push_back({constraints.name, constraints.summary, constraints.options, false});
  return list;
}

std::optional<command> find_command(std::string_view name) {
  for (const command& each : commands()) {
    if (each.name == name) return each;
  }
  return std::nullopt;
}

bool applies_to_onnx(std::string_view option) {
  return std::find(foreign_options.begin(), foreign_options.end(), option) == foreign_options.end();
}

std::optional<std::string> sort_nodes(onnx::ModelProto& model, bool& was_sorted) {
  onnx_adapter adapter{model};
  if (adapter.error()) return adapter.error();
  indexed<onnx_adapter> view{adapter};
  was_sorted = true;
  for (const onnx_adapter::block root : adapter.roots()) {
    const auto report = schedule(view, root, topological_order{});
    was_sorted = was_sorted && report.reordered.empty();
    if (!report.cycles.empty())
      return onnx_host::locate(report.cycles.front().front()) + "it is part of a dependence cycle";
  }
  return std::nullopt;
}

outcome run(const command& which, const passes::settings& options, onnx::ModelProto& model,
            driver::tool_files& files) {
  outcome result;
  onnx_adapter adapter{model};
  if (adapter.error()) return {{}, "invalid model: " + *adapter.error()};
  if (which.name == "constraints") {
    constraint_host host{adapter, model, files, result};
    constraints_pass().run(host, options);
    return result;
  }
  if (adapter.unknown_field()) {
    result.warnings.push_back("nothing is changed, because " + *adapter.unknown_field() +
                              " is unknown to regraft, and may refer to any value or function");
  }
  onnx_host tool{adapter, model, files, result};
  find_pass(which.name)->run(tool, options);
  if (which.name == "prune") {
    const std::size_t count = tool.erase_unused_initializers();
    if (options.is_reporting()) tool.remark(std::nullopt, "pruned initializers: " + std::to_string(count));
  }
  return result;
}

}  // namespace regraft::onnx_tool
