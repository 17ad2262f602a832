// The host side of the shared passes for ONNX.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/analysis/peak_memory.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/all.hpp>

#include "driver/files.hpp"
#include "onnx-tool/commands.hpp"
#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {

class onnx_host {
 public:
  using ir_type = indexed<onnx_adapter>;
  static constexpr bool offers_dry_run = true;

  onnx_host(onnx_adapter& adapter, const onnx::ModelProto& model, driver::tool_files& files, outcome& result)
      : view_(adapter), model_(model), files_(files), result_(result) {}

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

  static std::string value_name(ir_type::value value) { return std::string{onnx_adapter::name_of(value)}; }

  void find_sizes() { sizes_ = infer_sizes(view_.base(), model_, result_.remarks); }
  [[nodiscard]] bool has_failed() const { return result_.error.has_value(); }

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
  const onnx::ModelProto& model_;
  size_table sizes_;
  driver::tool_files& files_;
  outcome& result_;
};

/// Runs the pass, with the sizes of values if it needs them.
inline void run_pass(onnx_host& host, const passes::pass<onnx_host>& pass, const passes::settings& options) {
  const bool schedules = pass.name == "regraft-schedule";
  const bool reports_peak = schedules && options.is_reporting();
  const bool orders_by_size = schedules && options.text("order") == "memory";
  if (reports_peak || orders_by_size) host.find_sizes();
  if (const auto doubt = orders_by_size ? host.doubt_sizes(host.roots()) : std::nullopt)
    host.warning(std::nullopt, "the memory order rests on guesses: " + *doubt);
  const std::size_t before = reports_peak ? host.peak() : 0;
  pass.run(host, options);
  if (!reports_peak || host.has_failed()) return;
  const auto doubt = host.doubt_sizes({host.ir().base().main_graph()});
  host.remark(std::nullopt, "peak memory of the main graph: " + std::to_string(before) + " bytes before, " +
                                std::to_string(host.peak()) + " after" +
                                (doubt ? "; these are guesses: " + *doubt : ""));
}

}  // namespace regraft::onnx_tool
