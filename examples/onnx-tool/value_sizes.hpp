// The bytes that each value of a model takes, by ONNX's shape inference.
#pragma once

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/adapters/onnx/protos.hpp>

#include "onnx-tool/guarded_schemas.hpp"

namespace regraft::onnx_tool {

struct value_size {
  std::size_t bytes = 0;
  /// Otherwise `bytes` takes each unknown dimension as 1, and an unknown type as one byte.
  bool is_known = true;
};

using size_table = std::unordered_map<onnx_adapter::value, value_size>;

/// Empty for strings, and for types that are newer than this list.
inline std::optional<int> element_bits(int type) {
  // clang-format off
  static constexpr auto bits = std::to_array({
      0, 32, 8, 8, 16, 16, 32, 64,   // None, float, uint8, int8, uint16, int16, int32, int64.
      0, 8, 16, 64, 32, 64,          // String, bool, float16, double, uint32, uint64.
      64, 128, 16, 8, 8, 8, 8,       // Two complex types, bfloat16, four floats of 8 bits.
      4, 4, 4, 8, 2, 2});            // Uint4, int4, float4e2m1, float8e8m0, uint2, int2.
  // clang-format on
  const auto index = static_cast<std::size_t>(type);
  return index < bits.size() && bits[index] != 0 ? std::optional{bits[index]} : std::nullopt;
}

inline value_size size_of_value(onnx_adapter::value value) {
  constexpr double limit = 0x1p44;  // Keeps the sum of a million sizes from overflowing.
  const onnx::TypeProto* type = onnx_adapter::type_of(value);
  if (type == nullptr) return {1, false};
  const std::optional<int> bits = element_bits(type->tensor_type().elem_type());
  double bytes = bits.value_or(8) / 8.0;
  for (const auto& dimension : type->tensor_type().shape().dim()) {
    if (!dimension.has_dim_value() || dimension.dim_value() < 0) continue;
    bytes = std::min(bytes * static_cast<double>(dimension.dim_value()), limit);
  }
  return {static_cast<std::size_t>(std::ceil(bytes)),
          bits && bytes < limit && onnx_adapter::has_static_shape(value)};
}

/// Whether the node has inputs or attributes that its operator gained after the linked ONNX was released.
inline bool outgrows_schema(const onnx::NodeProto& node, const onnx::ModelProto& model) {
  const auto version = onnx_opset_version(model, node.domain());
  const auto* schema =
      onnx::OpSchemaRegistry::Schema(node.op_type(), static_cast<int>(version.value_or(1)), node.domain());
  const auto is_new = [&](const auto& attribute) { return !schema->attributes().contains(attribute.name()); };
  return schema != nullptr && (node.input_size() > schema->max_input() ||
                               std::any_of(node.attribute().begin(), node.attribute().end(), is_new));
}

/// Nodes that would be given wrong shapes lose their operators while inference runs.
inline void infer_shapes(onnx::ModelProto& model, std::vector<std::string>& remarks) {
  std::vector<std::pair<onnx::NodeProto*, std::string>> hidden;
  for (onnx::NodeProto* const node : onnx_nodes(model)) {
    if (outgrows_schema(*node, model)) hidden.emplace_back(node, std::exchange(*node->mutable_op_type(), {}));
  }
  try {
    const guarded_schemas schemas{model};
    onnx::shape_inference::InferShapes(model, &schemas);
  } catch (const std::exception& failure) {
    remarks.push_back(std::string{"shape inference stopped early: "} + failure.what());
  }
  for (auto& [node, name] : hidden) node->set_op_type(name);
}

/// `ir` adapts the model that `copy` was made from. Inference runs on the copy, so none of it is saved.
inline size_table infer_sizes(const onnx_adapter& ir, onnx::ModelProto copy,
                              std::vector<std::string>& remarks) {
  infer_shapes(copy, remarks);
  const onnx_adapter typed{copy};
  size_table sizes;
  const auto note = [&](std::span<const onnx_adapter::value> ours,
                        std::span<const onnx_adapter::value> theirs) {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      sizes[ours[i]] = onnx_adapter::name_of(ours[i]).empty() ? value_size{} : size_of_value(theirs[i]);
    }
  };
  std::vector<std::pair<onnx_adapter::block, onnx_adapter::block>> open;
  const auto pair_up = [&](std::span<const onnx_adapter::block> ours,
                           std::span<const onnx_adapter::block> theirs) {
    for (std::size_t i = 0; i < theirs.size(); ++i) open.emplace_back(ours[i], theirs[i]);
  };
  pair_up(ir.roots(), typed.roots());
  while (!open.empty()) {
    const auto [ours, theirs] = open.back();
    open.pop_back();
    note(onnx_adapter::arguments(ours), onnx_adapter::arguments(theirs));
    for (std::size_t i = 0; i < onnx_adapter::ops(ours).size(); ++i) {
      const onnx_adapter::op op = onnx_adapter::ops(ours)[i];
      const onnx_adapter::op twin = onnx_adapter::ops(theirs)[i];
      note(onnx_adapter::results(op), onnx_adapter::results(twin));
      pair_up(onnx_adapter::regions(op), onnx_adapter::regions(twin));
    }
  }
  return sizes;
}

}  // namespace regraft::onnx_tool
