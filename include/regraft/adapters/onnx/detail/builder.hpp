// Makes nodes and functions in the ONNX adapter's tables: copies, new functions, and calls of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/function_types.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

/// Copies one node with all inside it. The copy's names clash with the original's until it is written.
class node_copier {
 public:
  explicit node_copier(tables& in) : tables_(in) {}

  node* copy(node& original) {
    node* top = copy_node(original);
    while (!open_.empty()) {
      const auto [from, to] = open_.back();
      open_.pop_back();
      for (node* op : from->nodes) to->nodes.emplace_back(copy_node(*op))->parent = to;
      for (value*& output : to->outputs) uses_.push_back(&output);
    }
    for (value** use : uses_) *use = counterpart(*use);
    return top;
  }

 private:
  value* counterpart(value* original) const {
    const auto found = values_.find(original);
    return found != values_.end() ? found->second : original;
  }

  node* copy_node(node& original) {
    // With their lists empty, the subgraphs are copied without their nodes.
    for (graph* inner : original.regions) tables_.unlink(*inner);
    pb::NodeProto* proto = tables_.new_proto();
    *proto = *original.proto;
    node& made = tables_.add_node(proto, original.origin);
    made.callee = original.callee;
    made.definition = original.definition;
    made.sharded = original.sharded;
    for (value*& named : made.sharded) uses_.push_back(&named);
    made.operands = original.operands;
    for (value*& operand : made.operands) uses_.push_back(&operand);
    for (value* result : original.results) {
      made.results.push_back(values_[result] = tables_.add_value_like(*result, &made));
    }
    for (pb::GraphProto* inner : subgraphs(*proto)) {
      made.regions.push_back(copy_header(*original.regions[made.regions.size()], *inner, made));
    }
    return &made;
  }

  graph* copy_header(graph& from, pb::GraphProto& proto, node& holder) {
    graph& to = tables_.graphs.emplace_back(graph{.proto = &proto,
                                                  .holder = &holder,
                                                  .input_count = from.input_count,
                                                  .outputs = from.outputs,
                                                  .ports = from.ports,
                                                  .linked = false,
                                                  .sorted = from.sorted});
    std::unordered_map<const pb::TensorProto*, value*> stored;
    for (value* argument : from.arguments) {
      value* made = values_[argument] = tables_.add_value_like(*argument, nullptr);
      made->is_constant = argument->is_constant;
      made->home = &to;
      to.arguments.push_back(stored[argument->initializer] = made);
    }
    for (int i = 0; i < proto.initializer_size(); ++i) {
      stored[&from.proto->initializer(i)]->initializer = proto.mutable_initializer(i);
    }
    for (int i = 0; i < proto.sparse_initializer_size(); ++i) {
      value* made = stored[&from.proto->sparse_initializer(i).values()];
      made->sparse = &proto.sparse_initializer(i);
      made->initializer = proto.mutable_sparse_initializer(i)->mutable_values();
    }
    for (value* input : from.nominal_inputs) to.nominal_inputs.push_back(values_[input]);
    for (port& place : to.ports) place.direct = counterpart(place.direct);
    open_.emplace_back(&from, &to);
    return &to;
  }

  tables& tables_;
  std::unordered_map<const value*, value*> values_;
  std::vector<value**> uses_;
  std::vector<std::pair<graph*, graph*>> open_;
};

inline pb::TensorProto& make_constant(pb::NodeProto& proto) {
  proto.set_op_type("Constant");
  pb::AttributeProto& contents = *proto.add_attribute();
  contents.set_name("value");
  contents.set_type(pb::AttributeProto::TENSOR);
  return *contents.mutable_t();
}

/// Takes an initializer out of its graph, and gives a Constant node whose result it is from now on. Unlike an
/// initializer, that can stand in a function, and in a model of IR version 3 without becoming an input.
inline node* turn_into_constant(tables& in, value& stored) {
  graph& body = *std::exchange(stored.home, nullptr);
  pb::TensorProto* old = std::exchange(stored.initializer, nullptr);
  pb::NodeProto* proto = in.new_proto();
  pb::TensorProto& tensor = make_constant(*proto);
  tensor.Swap(old);
  tensor.clear_name();
  auto& tensors = *body.proto->mutable_initializer();
  in.initializer_positions.move_to_back(
      std::span{&*tensors.pointer_begin(), static_cast<std::size_t>(tensors.size())}, old);
  tensors.DeleteSubrange(tensors.size() - 1, 1);
  in.argument_positions.move_to_back(std::span{body.arguments}, &stored);
  body.arguments.pop_back();
  std::erase(body.nominal_inputs, &stored);
  in.touch(&body);

  node& constant = in.add_node(proto, origin_of(body));
  constant.results = {&stored};
  stored.producer = &constant;
  stored.is_constant = false;
  return &constant;
}

/// Local functions need IR version 8. The main graph's initializers stay among its inputs, where version 3
/// put them, since those are the model's interface. A subgraph's are removed from its inputs.
inline void allow_functions(tables& in) {
  constexpr std::int64_t first_version_with_functions = 8;
  pb::ModelProto& model = *in.model;
  if (model.ir_version() >= first_version_with_functions) return;
  if (model.ir_version() < 3) add_opset(*model.mutable_opset_import(), "", 1);
  model.set_ir_version(first_version_with_functions);
  in.touch(in.roots.front());
}

/// An empty function with the opsets of `anchor`.
inline graph* add_function(tables& in, const std::string& domain, std::string_view wish, const node& anchor,
                           std::span<value* const> inputs) {
  allow_functions(in);
  add_opset(*in.model->mutable_opset_import(), domain, 1);
  const std::string prefix = qualified(domain, "");
  pb::FunctionProto& function = *in.model->add_functions();
  function.set_domain(domain);
  const std::string wanted = prefix + std::string{wish};
  if (may_have_kernel(domain, wish)) in.operator_names.keep(wanted);  // So the function gets a suffix.
  function.set_name(in.operator_names.fresh(wanted).substr(prefix.size()));
  *function.mutable_opset_import() = opsets_of(in, *anchor.origin);

  graph& body = in.graphs.emplace_back(graph{.function = &function,
                                             .input_count = inputs.size(),
                                             .rank = in.graphs.size(),
                                             .awaits_nodes = true,
                                             .is_new = true,
                                             .is_outlined = true});
  for (const value* input : inputs) {
    value& parameter = *body.arguments.emplace_back(in.add_value(input->name, nullptr));
    parameter.info = entry_in_new_function(in, *input);
    parameter.parameter_of = &body;
    parameter.rarity = input->rarity;
  }
  in.roots.push_back(&body);
  in.touch(&body);
  return &body;
}

/// Runtimes refuse a node with no output, so a function that has nothing to return returns this.
inline constexpr const char* placeholder_name = "unused";

/// Gives the node that makes the placeholder, if one is needed.
inline std::vector<node*> set_function_outputs(tables& in, graph& body, std::span<value* const> outputs) {
  std::vector<node*> made;
  body.outputs.assign(outputs.begin(), outputs.end());
  if (outputs.empty()) {
    pb::NodeProto* proto = in.new_proto();
    pb::TensorProto& zero = make_constant(*proto);
    zero.set_data_type(pb::TensorProto::FLOAT);
    zero.add_float_data(0);
    node& constant = *made.emplace_back(&in.add_node(proto, &body));
    body.outputs = constant.results = {in.add_value(in.value_names.fresh(placeholder_name), &constant)};
  }
  body.ports.clear();
  for (value* output : body.outputs) body.ports.emplace_back().declared.set_name(mark_yielded(output)->name);
  in.touch(&body);
  return made;
}

inline void set_callee(tables& in, node& call, graph& function) {
  if (call.callee != nullptr) widen_types(function, *call.callee);
  call.callee = call.definition = &function;
  const std::string overload = text_of(*function.function, function_overload);
  set_entries(*call.proto, node_overload,
              overload.empty() ? std::vector<std::string>{} : std::vector{overload});
  call.proto->set_domain(function.function->domain());
  call.proto->set_op_type(function.function->name());
  call.name = in.operator_names.keep(qualified(call.proto->domain(), call.proto->op_type()));
  in.touch(call.parent);
  // Writing the function drops each `value_info` that was not compared, and so may not hold for this call.
  in.touch(&function);
}

/// Its results take the names of `outputs`, so the caller's graph reads as before.
inline node* add_call(tables& in, graph& function, const node& anchor, std::span<value* const> inputs,
                      std::span<value* const> outputs) {
  node& call = in.add_node(in.new_proto(), anchor.origin);
  set_callee(in, call, function);
  call.proto->set_name(in.node_names.fresh(function.function->name()));
  call.operands.assign(inputs.begin(), inputs.end());
  for (const value* output : outputs) call.results.push_back(in.add_value_like(*output, &call));
  if (outputs.empty()) call.results.push_back(in.add_value(in.value_names.fresh(placeholder_name), &call));
  return &call;
}

}  // namespace regraft::detail::onnx_ir
