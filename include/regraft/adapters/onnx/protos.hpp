// Reads a model's protos as the adapter does, for a tool that needs more than the adapter's handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/adapters/onnx/detail/contents.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft {

/// The version that the model imports for a domain. The default domain has two spellings, and either will do.
inline std::optional<std::int64_t> onnx_opset_version(const ::ONNX_NAMESPACE::ModelProto& model,
                                                      std::string_view domain) {
  return detail::onnx_ir::version_of(model.opset_import(), domain);
}

/// Copies of a function's default attributes, even if the linked ONNX library is too old to know that field.
inline std::vector<::ONNX_NAMESPACE::AttributeProto> onnx_default_attributes(
    const ::ONNX_NAMESPACE::FunctionProto& function) {
  return detail::onnx_ir::default_attributes(function);
}

/// Empty unless the attribute holds a number, a string or a list of those.
inline std::optional<attribute_contents> onnx_attribute_contents(
    const ::ONNX_NAMESPACE::AttributeProto& attribute) {
  return detail::onnx_ir::contents_of(attribute);
}

/// The nodes of the main graph and of each function, with those of their subgraphs at any depth.
inline std::vector<::ONNX_NAMESPACE::NodeProto*> onnx_nodes(::ONNX_NAMESPACE::ModelProto& model) {
  std::vector<::ONNX_NAMESPACE::NodeProto*> nodes;
  const auto add = [&](auto& body) {
    for (auto& node : *body.mutable_node()) nodes.push_back(&node);
  };
  add(*model.mutable_graph());
  for (auto& function : *model.mutable_functions()) add(function);
  for (std::size_t next = 0; next < nodes.size();) {
    for (auto* const graph : detail::onnx_ir::subgraphs(*nodes[next++])) add(*graph);
  }
  return nodes;
}

}  // namespace regraft
