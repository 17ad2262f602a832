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
#include <regraft/adapters/onnx/protos.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/passes/all.hpp>

#include "driver/backends_file.hpp"
#include "driver/files.hpp"
#include "driver/json_writer.hpp"
#include "driver/progress_line.hpp"
#include "onnx-tool/attribute_defaults.hpp"
#include "onnx-tool/commands.hpp"
#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {

class onnx_host : public driver::json_writer, public driver::progress_line {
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
  std::optional<std::string> read_backends(const std::string& path, passes::backend_set& into) {
    return driver::read_backends(path, files_, into);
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

  // What the rules of back ends ask. Few models declare all their types, so the first question infers them.

  std::optional<std::string> element_type_of(ir_type::value value) {
    const shapes::facts* known = facts_of(value);
    const auto name = onnx_element_name(known != nullptr ? known->type : 0);
    return name ? std::string{*name} : onnx_adapter::element_type_of(value);
  }

  static bool is_element_type(std::string_view name) {
    for (int type = 1; onnx_element_name(type); ++type) {
      if (onnx_element_name(type) == name) return true;
    }
    return false;
  }

  bool has_static_shape(ir_type::value value) {
    const shapes::facts* known = facts_of(value);
    return onnx_adapter::name_of(value).empty() || (known != nullptr && shapes::has_whole_shape(*known));
  }

  std::optional<attribute_contents> attribute_value(ir_type::op op, std::string_view name) {
    const onnx::NodeProto& node = onnx_adapter::node_of(op);
    for (const onnx::AttributeProto& each : node.attribute()) {
      if (each.name() == name) return onnx_attribute_contents(each);
    }
    // A function's opsets may differ from the model's only where its operators are the same in both.
    const std::optional<std::int64_t> opset = onnx_opset_version(model_, node.domain());
    if (!opset || onnx_adapter::call_of(op)) return std::nullopt;
    const auto operands = onnx_adapter::operands(op);
    const shapes::facts* first = operands.empty() ? nullptr : facts_of(operands.front());
    return default_attribute(
        node, *opset, name,
        first != nullptr && first->shape ? std::optional{first->shape->size()} : std::nullopt);
  }

  static bool quantizes(ir_type::op op) { return is_named(op, "QuantizeLinear"); }
  static bool dequantizes(ir_type::op op) { return is_named(op, "DequantizeLinear"); }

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
  /// onnxruntime has operators of the same names for types that ONNX took up later.
  static bool is_named(ir_type::op op, std::string_view name) {
    return onnx_adapter::node_of(op).op_type() == name &&
           (onnx_adapter::op_name(op) == name || onnx_adapter::node_of(op).domain() == "com.microsoft");
  }

  const shapes::facts* facts_of(ir_type::value value) {
    if (!facts_) facts_ = infer_facts(view_.base(), model_, {});
    const auto found = facts_->find(value);
    return found != facts_->end() ? &found->second : nullptr;
  }

  ir_type view_;
  const onnx::ModelProto& model_;
  std::optional<fact_table> facts_;
  size_table sizes_;
  std::optional<dimension_values> sized_under_;
  driver::tool_files& files_;
  outcome& result_;
};

}  // namespace regraft::onnx_tool
