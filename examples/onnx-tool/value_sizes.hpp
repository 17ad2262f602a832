// The types and sizes of the values of a model, worked out from the shapes of the model's inputs.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <optional>
#include <unordered_map>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/sizes.hpp>

#include "onnx-tool/shapes/facts.hpp"

namespace regraft::onnx_tool {

/// A size is empty or left out unless the value is sure to have it each time that it is made.
using size_table = std::unordered_map<onnx_adapter::value, std::optional<std::uint64_t>>;

/// `ir` adapts the model, has no edits to flush, and has its nodes in topological order. The work is linear
/// in the model: where calls and loops would take more, their sizes stay unknown.
size_table infer_sizes(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound);

/// The element type and the shape that a value has each time that it is made, as far as they are known.
using fact_table = std::unordered_map<onnx_adapter::value, shapes::facts>;

/// Like `infer_sizes`.
fact_table infer_facts(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound);

using type_table = std::unordered_map<onnx_adapter::value, onnx::TypeProto>;

/// For the inputs, initializers and results of the main graph; one whose type is not known is left out, and a
/// tensor may lack a shape. A dimension that follows one of the inputs' has its name. Like `infer_sizes`, but
/// with named dimensions it goes through the model five times.
type_table infer_types(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound);

}  // namespace regraft::onnx_tool
