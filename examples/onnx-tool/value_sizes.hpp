// The bytes that each value of a model takes, worked out from the shapes of the model's inputs.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <optional>
#include <unordered_map>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft::onnx_tool {

/// A size is empty or left out unless the value is sure to have it each time that it is made.
using size_table = std::unordered_map<onnx_adapter::value, std::optional<std::uint64_t>>;

/// `ir` adapts the model, has no edits to flush, and has its nodes in topological order. The work is linear
/// in the model: where calls and loops would take more, their sizes stay unknown.
size_table infer_sizes(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound);

}  // namespace regraft::onnx_tool
