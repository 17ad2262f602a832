// The host side of the shared passes for ONNX.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/passes/all.hpp>

#include "driver/backends_file.hpp"
#include "driver/files.hpp"
#include "driver/plan_json.hpp"
#include "onnx-tool/commands.hpp"
#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {

class onnx_host : public driver::backends_reader, public driver::plan_writer {
 public:
  using ir_type = indexed<onnx_adapter>;
  static constexpr bool offers_dry_run = true;

  onnx_host(onnx_adapter& adapter, const onnx::ModelProto& model, driver::tool_files& files, outcome& result)
      : view_(adapter), model_(model), files_(files), result_(result) {}

  ir_type& ir() { return view_; }
  std::vector<region_t<onnx_adapter>> roots() { return to_vector<region_t<onnx_adapter>>(ir().roots()); }
  ir_type::block main_graph() { return view_.base().main_graph(); }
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

  /// The first question under each binding goes through the whole model.
  std::optional<std::uint64_t> size_in_bytes(ir_type::value value, const dimension_values& bound) {
    if (sized_under_ != bound) {
      sizes_ = infer_sizes(view_.base(), model_, bound);
      sized_under_ = bound;
    }
    const auto found = sizes_.find(value);
    return found != sizes_.end() ? found->second : std::nullopt;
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
  std::optional<dimension_values> sized_under_;
  driver::tool_files& files_;
  outcome& result_;
};

}  // namespace regraft::onnx_tool
