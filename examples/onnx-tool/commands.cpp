// The host side of the shared passes for ONNX.
#include "onnx-tool/commands.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/analysis/peak_memory.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/all.hpp>

#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {
namespace {

class onnx_host {
 public:
  using ir_type = indexed<onnx_adapter>;
  static constexpr bool offers_dry_run = true;

  onnx_host(onnx_adapter& adapter, size_table sizes, driver::tool_files& files, outcome& result)
      : view_(adapter), sizes_(std::move(sizes)), files_(files), result_(result) {}

  ir_type& ir() { return view_; }
  std::vector<region_t<onnx_adapter>> roots() { return to_vector<region_t<onnx_adapter>>(ir().roots()); }
  std::optional<std::string> write_file(const std::string& path, std::string_view bytes) {
    return files_.write_side_output(path, bytes);
  }

  void remark(std::optional<ir_type::op> at, const std::string& text) {
    result_.remarks.push_back(locate(at) + text);
  }

  void warning(std::optional<ir_type::op> at, const std::string& text) {
    result_.warnings.push_back(locate(at) + text);
  }

  void error(std::optional<ir_type::op> at, const std::string& text) {
    if (!result_.error) result_.error = locate(at) + text;
  }

  [[nodiscard]] std::size_t size_of(ir_type::value value) const {
    const auto found = sizes_.find(value);
    return found != sizes_.end() ? found->second.bytes : 0;
  }

  std::size_t peak() {
    return peak_memory(view_, view_.base().main_graph(),
                       [&](ir_type::value value) { return size_of(value); });
  }

  /// Says which results, of the nodes in these graphs or inside them, have sizes that are only guessed.
  std::optional<std::string> doubt_sizes(const std::vector<ir_type::block>& graphs) {
    std::size_t count = 0;
    std::string first;
    for (const ir_type::block graph : graphs) {
      walk(view_, graph, [&](ir_type::op node) {
        for (const ir_type::value result : onnx_adapter::results(node)) {
          if (!sizes_[result].is_known && count++ == 0) first = onnx_adapter::name_of(result);
        }
      });
    }
    if (count == 0) return std::nullopt;
    const std::string others = count > 1 ? " and of " + std::to_string(count - 1) + " more" : "";
    return "the size of '" + first + "'" + others + " is unknown";
  }

  /// What `prune` leaves behind when it erases their last users.
  std::size_t erase_unused_initializers() {
    const auto is_unused = [&](ir_type::value value) {
      return view_.uses(value).begin() == view_.uses(value).end();
    };
    std::size_t count = 0;
    for (auto open = roots(); !open.empty();) {
      const ir_type::block graph = open.back();
      open.pop_back();
      count += view_.base().erase_initializers(graph, is_unused);
      for (const ir_type::op node : view_.ops(graph)) {
        for (const ir_type::block inner : view_.regions(node)) open.push_back(inner);
      }
    }
    return count;
  }

  /// By its first result, since nodes need have no names.
  static std::string locate(std::optional<ir_type::op> at) {
    if (!at) return {};
    std::string place;
    for (const ir_type::value result : onnx_adapter::results(*at)) {
      if (place.empty()) place = onnx_adapter::name_of(result);
    }
    return place.append(place.empty() ? "" : " = ").append(onnx_adapter::op_name(*at)).append(": ");
  }

 private:
  ir_type view_;
  size_table sizes_;
  driver::tool_files& files_;
  outcome& result_;
};

constexpr std::string_view pass_prefix = "regraft-";

/// The passes that have work to do on ONNX, and those of their options that have none.
constexpr auto offered = std::to_array<std::string_view>(
    {"partition", "sink-constants", "sink", "hoist", "schedule", "prune", "deduplicate", "cse"});
constexpr auto foreign_options =
    std::to_array<std::string_view>({"wrap-in", "into", "call-op", "callee-attr", "constraints"});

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
    if (each.name != "partition") continue;
    each.summary = "Group ops, and turn each group into a local function";
    for (passes::option& option : each.options) {
      if (option.name == "key")
        option.help = "An attribute, such as strides, whose value a group's ops must share";
    }
  }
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
  if (adapter.unknown_field()) {
    result.warnings.push_back("nothing is changed, because " + *adapter.unknown_field() +
                              " is unknown to regraft, and may refer to any value or function");
  }
  const bool schedules = which.name == "schedule";
  const bool reports_peak = schedules && options.is_reporting();
  const bool orders_by_size = schedules && options.text("order") == "memory";
  onnx_host tool{adapter,
                 reports_peak || orders_by_size ? infer_sizes(adapter, model, result.remarks) : size_table{},
                 files, result};
  if (const auto doubt = orders_by_size ? tool.doubt_sizes(tool.roots()) : std::nullopt)
    tool.warning(std::nullopt, "the memory order rests on guesses: " + *doubt);
  const std::size_t before = reports_peak ? tool.peak() : 0;
  find_pass(which.name)->run(tool, options);
  if (which.name == "prune") {
    const std::size_t count = tool.erase_unused_initializers();
    if (options.is_reporting()) tool.remark(std::nullopt, "pruned initializers: " + std::to_string(count));
  }
  if (reports_peak && !result.error) {
    const auto doubt = tool.doubt_sizes({adapter.main_graph()});
    tool.remark(std::nullopt, "peak memory of the main graph: " + std::to_string(before) + " bytes before, " +
                                  std::to_string(tool.peak()) + " after" +
                                  (doubt ? "; these are guesses: " + *doubt : ""));
  }
  return result;
}

}  // namespace regraft::onnx_tool
