// Makes a model of one step.
#pragma once

#include <onnx/onnx_pb.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "onnx-tool/export/steps.hpp"
#include "onnx-tool/model_file.hpp"

namespace regraft::onnx_tool {

/// Names the first value between steps that has no type. ONNX's checker wants the rank of a tensor too, and
/// runtimes do not.
[[nodiscard]] failure check_boundary_types(const split_model& split, bool needs_ranks);

class step_models {
 public:
  step_models(const onnx::ModelProto& whole, const split_model& split);

  /// It has only the functions and opsets that the step needs. External data is still where the whole model
  /// has it. Every boundary must have a type.
  [[nodiscard]] onnx::ModelProto make(const step& part, const std::string& graph_name) const;

 private:
  void fill_graph(const step& part, onnx::GraphProto& graph) const;
  /// Gives the domains of all nodes, the functions' too.
  std::set<std::string> add_functions(onnx::ModelProto& model) const;

  const onnx::ModelProto& whole_;
  const split_model& split_;
  /// The positions of the overloads of each.
  std::map<function_name, std::vector<int>> functions_;
};

}  // namespace regraft::onnx_tool
