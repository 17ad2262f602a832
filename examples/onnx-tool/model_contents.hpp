// Every node and every tensor of a model, wherever ONNX lets one stand.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <deque>
#include <vector>

#include <regraft/adapters/onnx/protos.hpp>

namespace regraft::onnx_tool {

class model_contents {
 public:
  std::vector<const onnx::NodeProto*> nodes;
  std::vector<const onnx::TensorProto*> tensors;

  explicit model_contents(const onnx::ModelProto& model) {
    add(model.graph());
    for (const auto& training : model.training_info()) {
      add(training.initialization());
      add(training.algorithm());
    }
    for (const auto& function : model.functions()) add(function);
    add_nested();
  }

  explicit model_contents(const onnx::FunctionProto& function) {
    add(function);
    add_nested();
  }

  /// The default attributes of each function. They are copies, since an older ONNX library holds them only as
  /// bytes.
  [[nodiscard]] const std::deque<std::vector<onnx::AttributeProto>>& defaults() const { return defaults_; }

 private:
  void add_nested() {
    for (std::size_t next = 0; next < nodes.size();) {
      for (const auto& attribute : nodes[next++]->attribute()) add(attribute);
    }
  }

  void add(const onnx::FunctionProto& function) {
    for (const auto& node : function.node()) nodes.push_back(&node);
    for (const auto& attribute : defaults_.emplace_back(onnx_default_attributes(function))) add(attribute);
  }

  void add(const onnx::SparseTensorProto& sparse) {
    tensors.insert(tensors.end(), {&sparse.values(), &sparse.indices()});
  }

  void add(const onnx::GraphProto& graph) {
    for (const auto& node : graph.node()) nodes.push_back(&node);
    for (const auto& tensor : graph.initializer()) tensors.push_back(&tensor);
    for (const auto& sparse : graph.sparse_initializer()) add(sparse);
  }

  void add(const onnx::AttributeProto& attribute) {
    if (attribute.has_t()) tensors.push_back(&attribute.t());
    if (attribute.has_sparse_tensor()) add(attribute.sparse_tensor());
    add(attribute.g());
    for (const auto& tensor : attribute.tensors()) tensors.push_back(&tensor);
    for (const auto& sparse : attribute.sparse_tensors()) add(sparse);
    for (const auto& graph : attribute.graphs()) add(graph);
  }

  std::deque<std::vector<onnx::AttributeProto>> defaults_;
};

}  // namespace regraft::onnx_tool
