// A step's graph, with the functions, opsets and header that make it a model.
#include "onnx-tool/export/step_model.hpp"

#include <unordered_set>

#include <regraft/adapters/onnx/proto_edits.hpp>
#include <regraft/adapters/onnx/protos.hpp>

#include "onnx-tool/model_contents.hpp"

namespace regraft::onnx_tool {
namespace {

failure check_boundary_type(const split_model& split, const std::string& name, bool needs_ranks) {
  const auto found = split.types.find(name);
  const onnx::TypeProto& type =
      found != split.types.end() ? found->second : onnx::TypeProto::default_instance();
  const std::string unknown = " of '" + name + "' is not known, and it is an input or output of a step";
  const bool is_tensor = type.has_tensor_type() || type.value_case() == onnx::TypeProto::VALUE_NOT_SET;
  if (is_tensor && type.tensor_type().elem_type() == 0)
    return "the type" + unknown + "; declare it in the model's value_info";
  if (is_tensor && needs_ranks && !type.tensor_type().has_shape()) {
    return "the rank" + unknown +
           "; declare it in the model's value_info, or pass --no-check to write the step without it";
  }
  return std::nullopt;
}

void copy_model_header(const onnx::ModelProto& from, onnx::ModelProto& to) {
  to.set_ir_version(from.ir_version());
  if (from.has_producer_name()) to.set_producer_name(from.producer_name());
  if (from.has_producer_version()) to.set_producer_version(from.producer_version());
  if (from.has_domain()) to.set_domain(from.domain());
  if (from.has_model_version()) to.set_model_version(from.model_version());
  if (from.has_doc_string()) to.set_doc_string(from.doc_string());
  *to.mutable_metadata_props() = from.metadata_props();
  onnx_copy_devices(from, to);
}

}  // namespace

failure check_boundary_types(const split_model& split, bool needs_ranks) {
  for (const step& each : split.steps) {
    for (const auto* names : {&each.inputs, &each.outputs}) {
      for (const std::string& name : *names) {
        if (failure fault = check_boundary_type(split, name, needs_ranks)) return fault;
      }
    }
  }
  return std::nullopt;
}

step_models::step_models(const onnx::ModelProto& whole, const split_model& split)
    : whole_(whole), split_(split) {
  for (int i = 0; i < whole.functions_size(); ++i)
    functions_[name_of_function(whole.functions(i).domain(), whole.functions(i).name())].push_back(i);
}

onnx::ModelProto step_models::make(const step& part, const std::string& graph_name) const {
  onnx::ModelProto model;
  copy_model_header(whole_, model);
  model.mutable_graph()->set_name(graph_name);
  fill_graph(part, *model.mutable_graph());
  const std::set<std::string> domains = add_functions(model);
  if (model.functions().empty()) model.set_ir_version(split_.plain_ir_version);
  const auto import_from = [&](const auto& source) {
    for (const onnx::OperatorSetIdProto& opset : source.opset_import()) {
      if (domains.contains(name_of_function(opset.domain(), {}).first) &&
          !onnx_opset_version(model, opset.domain()))
        *model.add_opset_import() = opset;
    }
  };
  // The first version of a domain stays, and a body means what its function's opsets say.
  if (part.body != nullptr) import_from(*part.body);
  import_from(whole_);
  for (const onnx::FunctionProto& function : model.functions()) import_from(function);
  return model;
}

void step_models::fill_graph(const step& part, onnx::GraphProto& graph) const {
  const auto describe = [&](const std::string& name, onnx::ValueInfoProto& entry) {
    if (const auto found = split_.value_info.find(name); found != split_.value_info.end())
      entry = found->second;
    entry.set_name(name);
    *entry.mutable_type() = split_.types.at(name);
  };
  for (const std::string& name : part.inputs) describe(name, *graph.add_input());
  for (const std::string& name : part.outputs) describe(name, *graph.add_output());
  for (const auto& [name, dense, sparse] : part.weights) {
    if (dense != nullptr) (*graph.add_initializer() = *dense).set_name(name);
    if (sparse != nullptr) (*graph.add_sparse_initializer() = *sparse).mutable_values()->set_name(name);
  }
  for (const auto* annotation : part.annotations) *graph.add_quantization_annotation() = *annotation;

  const std::unordered_set<std::string> outputs{part.outputs.begin(), part.outputs.end()};
  onnx_name_pool node_names;  // A constant from another graph may have the name of a node here.
  for (const onnx::NodeProto* node : part.nodes) {
    onnx::NodeProto& copy = *graph.add_node() = *node;
    if (!copy.name().empty()) copy.set_name(node_names.fresh(copy.name()));
    for (const std::string& result : node->output()) {
      const auto found = split_.value_info.find(result);
      if (found != split_.value_info.end() && !result.empty() && !outputs.contains(result))
        *graph.add_value_info() = found->second;
    }
  }
}

std::set<std::string> step_models::add_functions(onnx::ModelProto& model) const {
  std::set<std::string> domains{""};
  std::set<int> reached;
  std::vector<int> open;
  const auto visit = [&](const model_contents& contents) {
    for (const onnx::NodeProto* node : contents.nodes) {
      const function_name name = name_of_function(node->domain(), node->op_type());
      domains.insert(name.first);
      const auto found = functions_.find(name);
      if (found == functions_.end()) continue;
      for (const int position : found->second) {
        if (reached.insert(position).second) open.push_back(position);
      }
    }
  };
  visit(model_contents{model});
  for (std::size_t next = 0; next < open.size();) visit(model_contents{whole_.functions(open[next++])});
  for (const int position : reached) *model.add_functions() = whole_.functions(position);
  return domains;
}

}  // namespace regraft::onnx_tool
