// Copies the body of a call into the names of the main graph.
#pragma once

#include <onnx/onnx_pb.h>

#include <string>
#include <vector>

#include <regraft/adapters/onnx/proto_edits.hpp>

namespace regraft::onnx_tool {

struct inlined_node {
  onnx::NodeProto proto;
  /// What it uses at any depth, but for the values of its own subgraphs. A name may repeat.
  std::vector<std::string> uses{};
};

struct inlined_body {
  std::vector<inlined_node> nodes;
  std::vector<onnx::ValueInfoProto> value_info;
};

/// False if the call says more than its operands do, so that the body alone would mean something else.
bool can_inline(const onnx::NodeProto& call, const onnx::FunctionProto& function);

/// Parameters and outputs take the names that the call gives them. Every other result gets a name that
/// `names` did not have, which is its own where that is free. `names` must have those of the main graph.
inlined_body inline_call(const onnx::NodeProto& call, const onnx::FunctionProto& function,
                         onnx_name_pool& names);

}  // namespace regraft::onnx_tool
