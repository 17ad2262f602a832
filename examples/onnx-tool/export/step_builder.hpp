// Collects nodes into steps, by name, and gives each step its own constants and weights.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/proto_edits.hpp>

#include "onnx-tool/export/steps.hpp"

namespace regraft::onnx_tool {

/// Give `add` the nodes in an order that runs, with the nodes of a step together, and then call `finish`.
class step_builder {
 public:
  /// Before IR version 4 every initializer was listed as an input, and no caller could override it.
  step_builder(const onnx::GraphProto& graph, bool lists_weights_as_inputs, split_model& split)
      : graph_(graph), split_(split) {
    for (const auto& each : graph.initializer()) constants_[each.name()].dense = &each;
    for (const auto& each : graph.sparse_initializer()) constants_[each.values().name()].sparse = &each;
    for (const onnx::ValueInfoProto& input : graph.input()) {
      const bool has_default = constants_.contains(input.name());
      if (has_default && lists_weights_as_inputs) continue;
      split.inputs.push_back(input.name());
      if (has_default) split.optional_inputs.insert(input.name());
    }
    for (const onnx::NodeProto& node : graph.node()) note_constant(node);
    for (const onnx::ValueInfoProto& output : graph.output()) split.outputs.push_back(output.name());
    for (const auto& each : graph.quantization_annotation())
      annotations_[each.tensor_name()].push_back(&each);
  }

  /// For a node of the main graph: whether it runs in no step, since each user gets the constant itself.
  [[nodiscard]] bool makes_constant(const onnx::NodeProto& node) const {
    return node.output_size() == 1 && constants_.contains(node.output(0));
  }

  /// The next nodes belong to this back end. There is a step only once one of them is no constant.
  void start(std::string backend, const onnx::FunctionProto* body) {
    next_ = {std::move(backend), body};
    is_open_ = body == nullptr && !split_.steps.empty() && split_.steps.back().body == nullptr;
  }

  /// `uses` has its operands, and what its subgraphs capture.
  void add(const onnx::NodeProto& node, std::span<const std::string> uses) {
    if (note_constant(node)) return;
    if (!std::exchange(is_open_, true)) open(next_);
    const std::size_t at = split_.steps.size() - 1;
    for (const std::string& name : uses) provide(at, name);
    split_.steps[at].nodes.push_back(&node);
    for (const std::string& result : node.output()) {
      if (!result.empty()) introduce(at, result);
    }
  }

  void finish(onnx_name_pool& names) {
    crossing_.insert(split_.outputs.begin(), split_.outputs.end());
    for (step& each : split_.steps) list_outputs(each);
    add_constant_outputs();
    for (std::size_t at = 0; at < split_.steps.size(); ++at) {
      add_annotations(at);
      if (split_.steps[at].outputs.empty()) add_placeholder(split_.steps[at], names.fresh("unused"));
    }
  }

 private:
  /// One of the three.
  struct constant {
    const onnx::NodeProto* node = nullptr;
    const onnx::TensorProto* dense = nullptr;
    const onnx::SparseTensorProto* sparse = nullptr;
  };

  /// Exporters store equal weights once, and give each its name with an Identity.
  bool note_constant(const onnx::NodeProto& node) {
    if (!name_of_function(node.domain(), {}).first.empty() || node.output_size() != 1 ||
        node.output(0).empty())
      return false;
    if (node.op_type() == "Constant") {
      constants_[node.output(0)] = {.node = &node};
      return true;
    }
    if (node.op_type() != "Identity" || node.input_size() != 1) return false;
    const auto source = constants_.find(node.input(0));
    if (source == constants_.end() || split_.optional_inputs.contains(node.input(0))) return false;
    constants_.insert_or_assign(node.output(0), constant{source->second});
    return true;
  }

  const onnx::NodeProto* with_result(const onnx::NodeProto* node, const std::string& name) {
    if (node->output(0) == name) return node;
    onnx::NodeProto& copy = split_.made_nodes.emplace_back(*node);
    copy.set_output(0, name);
    return &copy;
  }

  void open(step added) {
    split_.steps.push_back(std::move(added));
    in_sight_.emplace_back();
  }

  /// False if the step has the value already.
  bool introduce(std::size_t at, const std::string& name) {
    if (!in_sight_[at].insert(name).second) return false;
    if (const auto found = annotations_.find(name); found != annotations_.end()) {
      auto& own = split_.steps[at].annotations;
      own.insert(own.end(), found->second.begin(), found->second.end());
    }
    return true;
  }

  void provide(std::size_t at, const std::string& name) {
    if (!introduce(at, name)) return;
    step& user = split_.steps[at];
    const auto found = constants_.find(name);
    if (found == constants_.end() || split_.optional_inputs.contains(name)) user.inputs.push_back(name);
    if (found == constants_.end()) {
      crossing_.insert(name);
    } else if (found->second.node != nullptr) {
      user.nodes.push_back(with_result(found->second.node, name));
    } else {
      user.weights.push_back({name, found->second.dense, found->second.sparse});
    }
  }

  void list_outputs(step& maker) const {
    for (const onnx::NodeProto* node : maker.nodes) {
      for (const std::string& result : node->output()) {
        if (crossing_.contains(result) && !constants_.contains(result)) maker.outputs.push_back(result);
      }
    }
  }

  /// An output of the model that is a constant comes from the last step on the host, if there is one.
  void add_constant_outputs() {
    std::size_t at = split_.steps.empty() ? 0 : split_.steps.size() - 1;
    for (std::size_t i = 0; i < split_.steps.size(); ++i) {
      if (split_.steps[i].body == nullptr) at = i;
    }
    std::unordered_set<std::string> listed;
    for (const onnx::ValueInfoProto& output : graph_.output()) {
      if (!constants_.contains(output.name()) || !listed.insert(output.name()).second) continue;
      if (split_.steps.empty()) open({std::string{host_backend}});
      provide(at, output.name());
      split_.steps[at].outputs.push_back(output.name());
    }
  }

  /// Brings the scales and zero points that the step's annotations name. Those may have annotations too.
  void add_annotations(std::size_t at) {
    const auto& own = split_.steps[at].annotations;
    for (std::size_t next = 0; next < own.size();) {
      for (const auto& parameter : own[next++]->quant_parameter_tensor_names()) {
        if (constants_.contains(parameter.value())) provide(at, parameter.value());
      }
    }
  }

  /// Runtimes refuse a graph with no output, and the step's nodes may have effects.
  void add_placeholder(step& silent, const std::string& name) {
    onnx::NodeProto& node = split_.made_nodes.emplace_back();
    node.set_op_type("Constant");
    onnx::AttributeProto& contents = *node.add_attribute();
    contents.set_name("value");
    contents.set_type(onnx::AttributeProto::TENSOR);
    onnx::TensorProto& zero = *contents.mutable_t();
    zero.set_data_type(onnx::TensorProto::FLOAT);
    zero.add_float_data(0);
    node.add_output(name);
    silent.nodes.push_back(&node);
    silent.outputs.push_back(name);
    auto& type = *split_.types[name].mutable_tensor_type();
    type.set_elem_type(onnx::TensorProto::FLOAT);
    type.mutable_shape();
  }

  const onnx::GraphProto& graph_;
  split_model& split_;
  std::unordered_map<std::string, constant> constants_;
  std::unordered_map<std::string, std::vector<const onnx::TensorAnnotation*>> annotations_;
  std::vector<std::unordered_set<std::string>> in_sight_;  // Of each step.
  std::unordered_set<std::string> crossing_;
  step next_;
  bool is_open_ = false;  // The last step takes the next node.
};

}  // namespace regraft::onnx_tool
