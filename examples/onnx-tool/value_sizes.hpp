// The bytes that each value of a model takes, by ONNX's shape inference.
#pragma once

#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>

namespace regraft::onnx_tool {

using size_table = std::unordered_map<onnx_adapter::value, std::size_t>;

inline std::size_t element_size(int type) {
  using tensor = onnx::TensorProto;
  switch (type) {
    case tensor::COMPLEX128:
      return 16;
    case tensor::INT64:
    case tensor::UINT64:
    case tensor::DOUBLE:
    case tensor::COMPLEX64:
      return 8;
    case tensor::FLOAT:
    case tensor::INT32:
    case tensor::UINT32:
      return 4;
    case tensor::FLOAT16:
    case tensor::BFLOAT16:
    case tensor::INT16:
    case tensor::UINT16:
      return 2;
    default:
      return 1;
  }
}

/// An unknown dimension counts as 1, and a value of unknown rank as one element.
inline std::size_t byte_size(const onnx::TypeProto* type) {
  constexpr double limit = 0x1p44;  // Keeps the sum of a million sizes from overflowing.
  if (type == nullptr) return 1;
  auto bytes = static_cast<double>(element_size(type->tensor_type().elem_type()));
  for (const auto& dimension : type->tensor_type().shape().dim()) {
    if (!dimension.has_dim_value() || dimension.dim_value() < 0) continue;
    bytes = std::min(bytes * static_cast<double>(dimension.dim_value()), limit);
  }
  return static_cast<std::size_t>(bytes);
}

/// `ir` adapts the model that `copy` was made from. Inference runs on the copy, so none of it is saved.
inline size_table infer_sizes(const onnx_adapter& ir, onnx::ModelProto copy,
                              std::vector<std::string>& remarks) {
  try {
    onnx::shape_inference::InferShapes(copy);
  } catch (const std::exception& failure) {
    remarks.push_back(std::string{"shape inference stopped early: "} + failure.what());
  }
  const onnx_adapter typed{copy};
  size_table sizes;
  const auto note = [&](std::span<const onnx_adapter::value> ours,
                        std::span<const onnx_adapter::value> theirs) {
    for (std::size_t i = 0; i < ours.size(); ++i) {
      sizes[ours[i]] =
          onnx_adapter::name_of(ours[i]).empty() ? 0 : byte_size(onnx_adapter::type_of(theirs[i]));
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
