// The values of the attributes that a node leaves out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <onnx/onnx_pb.h>

#include <regraft/ir/attribute_contents.hpp>

namespace regraft::onnx_tool {

/// Empty if the operator has no default for it, or is not a standard one. Some defaults need the `rank` of
/// the first operand.
std::optional<attribute_contents> default_attribute(const onnx::NodeProto& node, std::int64_t opset,
                                                    std::string_view name, std::optional<std::size_t> rank);

}  // namespace regraft::onnx_tool
