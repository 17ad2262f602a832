// For a tool that builds or renames protos itself. It gives access to the places that hold names, and to
// fields for which the linked ONNX library may be too old to have accessors.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/names.hpp>
#include <regraft/adapters/onnx/detail/sharding.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft {

/// Makes unique names.
class onnx_name_pool {
 public:
  /// Marks a name as taken.
  void keep(const std::string& name) { names_.keep(name); }
  /// Takes and returns the first of `name`, `name_0`, `name_1`, ... that is free.
  std::string fresh(const std::string& name) { return names_.fresh(name); }

 private:
  detail::onnx_ir::name_pool names_;
};

/// The subgraphs in the node's own attributes, in order. Subgraphs nested in those are not listed.
inline std::vector<::ONNX_NAMESPACE::GraphProto*> onnx_subgraphs(::ONNX_NAMESPACE::NodeProto& node) {
  return detail::onnx_ir::subgraphs(node);
}

/// The names of tensors, scales and zero points in the graph's quantization annotations.
inline std::vector<std::string*> onnx_annotated_names(::ONNX_NAMESPACE::GraphProto& graph) {
  return detail::onnx_ir::annotated_names(graph);
}

/// Copies of a function's `value_info`.
inline std::vector<::ONNX_NAMESPACE::ValueInfoProto> onnx_value_info(
    const ::ONNX_NAMESPACE::FunctionProto& function) {
  return detail::onnx_ir::messages_of<::ONNX_NAMESPACE::ValueInfoProto>(function,
                                                                        detail::onnx_ir::function_value_info);
}

/// Replaces a function's default attributes, which `onnx_default_attributes` reads.
inline void onnx_set_default_attributes(::ONNX_NAMESPACE::FunctionProto& function,
                                        std::span<const ::ONNX_NAMESPACE::AttributeProto> attributes) {
  std::vector<std::string> entries;
  for (const auto& each : attributes) entries.push_back(each.SerializeAsString());
  detail::onnx_ir::set_entries(function, detail::onnx_ir::function_defaults, entries);
}

/// Whether the node has a device configuration.
inline bool onnx_has_devices(const ::ONNX_NAMESPACE::NodeProto& node) {
  return !detail::onnx_ir::entries_of(node, detail::onnx_ir::node_devices).empty();
}

/// Replaces the device configurations of `to` by those of `from`.
inline void onnx_copy_devices(const ::ONNX_NAMESPACE::ModelProto& from, ::ONNX_NAMESPACE::ModelProto& to) {
  using detail::onnx_ir::model_devices;
  detail::onnx_ir::set_entries(to, model_devices, detail::onnx_ir::entries_of(from, model_devices));
}

/// Replaces the tensor name in each of the node's sharding specs by `rename(name)`.
template <std::invocable<const std::string&> Rename>
void onnx_rename_sharded(::ONNX_NAMESPACE::NodeProto& node, Rename rename) {
  const auto keep_all = [&](const std::string& name) { return std::optional<std::string>{rename(name)}; };
  detail::onnx_ir::set_entries(node, detail::onnx_ir::node_devices,
                               detail::onnx_ir::renamed_devices(node, keep_all));
}

}  // namespace regraft
