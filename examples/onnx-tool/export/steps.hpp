// Cuts the main graph of a partitioned model into steps, and finds what each step needs.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "onnx-tool/model_file.hpp"

namespace regraft::onnx_tool {

inline constexpr std::string_view host_backend = "host";

/// A domain and a name. The overloads of a function share one.
using function_name = std::pair<std::string, std::string>;

inline function_name name_of_function(const std::string& domain, const std::string& name) {
  return {domain == "ai.onnx" ? std::string{} : domain, name};
}

using types_by_name = std::unordered_map<std::string, onnx::TypeProto>;

/// What must be read before a model is partitioned.
struct model_origin {
  std::int64_t ir_version = 0;
  std::set<function_name> functions{};
  /// Of the main graph's values, as far as they are known. A call's results keep these names, and inference
  /// finds less behind a call.
  types_by_name types{};
};

/// The model's nodes must be in topological order. It is not changed.
model_origin read_origin(onnx::ModelProto& model);

/// One of the two is set. The tensor itself may have another name.
struct step_weight {
  std::string name;
  const onnx::TensorProto* dense = nullptr;
  const onnx::SparseTensorProto* sparse = nullptr;
};

struct step {
  std::string backend;
  /// Whose body the nodes are. Null on the host.
  const onnx::FunctionProto* body = nullptr;
  /// In an order that runs, with the Constant nodes that they use.
  std::vector<const onnx::NodeProto*> nodes{};
  /// An initializer that a caller may override is among these too.
  std::vector<std::string> inputs{};
  /// Never empty.
  std::vector<std::string> outputs{};
  std::vector<step_weight> weights{};
  std::vector<const onnx::TensorAnnotation*> annotations{};
};

/// It points into the model. A name means the same value in every step.
struct split_model {
  std::vector<step> steps;
  /// Enough for a step that has no functions, which partitioning raises the model's version for.
  std::int64_t plain_ir_version = 0;
  /// Those of the whole model.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// The inputs that have an initializer.
  std::set<std::string> optional_inputs;
  types_by_name types;
  /// What the main graph and the inlined functions declare.
  std::unordered_map<std::string, onnx::ValueInfoProto> value_info;
  /// The functions that have a back end.
  std::set<function_name> assigned;
  /// The nodes that are not the main graph's own.
  std::deque<onnx::NodeProto> made_nodes;
};

/// Each call in the main graph of a function that has a back end is a step, and all else goes to the host. A
/// function that `origin` lacks and that is not marked has `default_backend`. The model is not changed.
[[nodiscard]] failure split_into_steps(onnx::ModelProto& model, const model_origin& origin,
                                       const std::string& default_backend, split_model& split);

}  // namespace regraft::onnx_tool
