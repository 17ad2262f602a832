// Reads a model into the ONNX adapter's tables, resolving each name in its scope.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/forwarding.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/rare_types.hpp>
#include <regraft/adapters/onnx/detail/sharding.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

/// It changes nothing in the model.
class reader {
 public:
  reader(tables& into, std::string_view function_domain)
      : tables_(into), model_(*into.model), function_domain_(function_domain) {}

  /// Gives the first fault, if the model's names do not resolve.
  std::optional<std::string> read() {
    if (!model_.has_graph()) return "the model has no graph";
    tables_.roots.push_back(&tables_.graphs.emplace_back(graph{.proto = model_.mutable_graph()}));
    for (pb::FunctionProto& function : *model_.mutable_functions()) declare(function);
    for (graph* root : tables_.roots) {
      root_ = root;
      for_each_graph(*root, [&](graph& body) { enter(body); }, [&](graph& body) { leave(body); });
    }
    if (fault_) return fault_;
    close_off_what_is_unclear();
    find_callers_of_overloads();
    survey_types(tables_);
    rarity_survey{tables_}.run();
    return std::nullopt;
  }

 private:
  void fail(const std::string& what) {
    if (fault_) return;
    fault_ = root_->function != nullptr ? "in function '" + root_->function->name() + "': " + what : what;
  }

  void declare(pb::FunctionProto& function) {
    // The adapter does not see the calls in training graphs, so they make every function public.
    graph& body = tables_.graphs.emplace_back(graph{.function = &function,
                                                    .rank = tables_.graphs.size(),
                                                    .is_public = model_.training_info_size() > 0,
                                                    .is_outlined = function.domain() == function_domain_});
    tables_.roots.push_back(&body);
    tables_.operator_names.keep(qualified(function.domain(), function.name()));
    functions_.declare(body);
  }

  /// A field with no rule may name any value or function, as those that ONNX has added so far do.
  void close_off_what_is_unclear() {
    tables_.unknown_field = unknown_field_finder{}.find(model_);
    for (graph* root : tables_.roots) {
      if (tables_.unknown_field) root->frozen = root->is_public = true;
      if (!root->frozen) continue;
      for (graph* callee : root->callees) callee->is_public = true;
    }
  }

  void find_callers_of_overloads() {
    std::vector<graph*> open;
    std::unordered_map<const graph*, std::vector<graph*>> callers;
    for (graph* root : std::span{tables_.roots}.subspan(1)) {
      if (root->reaches_overload) open.push_back(root);
      for (const graph* callee : root->callees) callers[callee].push_back(root);
    }
    for (std::size_t next = 0; next < open.size(); ++next) {
      for (graph* caller : callers[open[next]]) {
        if (!std::exchange(caller->reaches_overload, true)) open.push_back(caller);
      }
    }
  }

  /// A graph in a default attribute is substituted into the function's nodes, where it can refer to the
  /// function's values.
  void read_default_graphs(graph& body) {
    std::vector<pb::AttributeProto> defaults = default_attributes(*body.function);
    std::vector<pb::GraphProto*> graphs;
    for (pb::AttributeProto& each : defaults) add_subgraphs(each, graphs);
    for_each_proto(std::move(graphs), [&](const pb::GraphProto& inner) {
      body.frozen = true;
      for (const pb::NodeProto& proto : inner.node()) {
        tables_.operator_names.keep(qualified(proto.domain(), proto.op_type()));
        if (graph* callee = functions_.find(proto).body) body.callees.push_back(callee);
      }
    });
  }

  void enter(graph& body) {
    scopes_.open();
    if (body.holder != nullptr) reached_[body.holder->parent] = positions_[body.holder];
    if (body.proto != nullptr) {
      read_arguments(body, *body.proto);
    } else {
      for (const std::string& name : body.function->input()) add_argument(body, name)->parameter_of = &body;
      body.input_count = body.arguments.size();
      read_default_graphs(body);
    }
    // All names first: runtimes accept nodes in any order.
    for (pb::NodeProto& proto : node_list(body)) define_node(body, proto);
    for (node* op : body.nodes) {
      reached_[&body] = positions_[op];
      for (const std::string& name : op->proto->input()) {
        op->operands.push_back(name.empty() ? nullptr : use(name));
      }
      resolve_call(*op);
      read_sharding(*op);
      // Only in the main graph are the names in its attributes followed.
      if (op->name == gradient && &body != tables_.roots.front()) root_->frozen = true;
    }
    reached_[&body] = body.nodes.size();
    read_outputs(body);
    if (&body == tables_.roots.front()) keep_referenced_names(body);
    if (body.proto != nullptr) {
      for (const pb::ValueInfoProto& info : body.proto->value_info()) describe(info);
      read_annotations(body);
    } else {
      for (const auto& info : messages_of<pb::ValueInfoProto>(*body.function, function_value_info))
        describe(info);
    }
  }

  void leave(graph& body) {
    if (&body != tables_.roots.front() && !fault_) fold_forwarders(body);
    std::ranges::for_each(body.outputs, mark_yielded);
    scopes_.close();
  }

  void define(value* defined) {
    if (defined->name.empty()) return;
    if (scopes_.find_local(defined->name) != nullptr) fail("'" + defined->name + "' is defined twice");
    tables_.value_names.keep(defined->name);
    scopes_.bind(defined->name, defined);
  }

  value* use(const std::string& name) {
    value* used = scopes_.find(name);
    if (used == nullptr) {
      fail("'" + name + "' is used but never defined");
    } else if (used->producer != nullptr) {
      if (is_defined_later(*used)) used->producer->parent->sorted = false;
      ++use_counts_[used];
    }
    return used;
  }

  bool is_defined_later(const value& used) {
    return used.producer != nullptr && positions_[used.producer] >= reached_[used.producer->parent];
  }

  value* add_argument(graph& body, const std::string& name) {
    value* added = body.arguments.emplace_back(tables_.add_value(name, nullptr));
    define(added);
    return added;
  }

  void read_arguments(graph& body, pb::GraphProto& proto) {
    for (const pb::ValueInfoProto& input : proto.input()) add_argument(body, input.name())->declared = input;
    body.input_count = body.arguments.size();
    if (has_named_interface(body)) {
      for (const value* input : body.arguments) tables_.fixed_input_names.insert(input->name);
    }
    for (pb::TensorProto& tensor : *proto.mutable_initializer()) {
      const bool is_trained = body.holder == nullptr && model_.training_info_size() > 0;
      const bool overridable = scopes_.find_local(tensor.name()) != nullptr || is_trained;
      add_initializer(body, tensor, tensor.dims())->is_constant = !overridable;
    }
    for (pb::SparseTensorProto& sparse : *proto.mutable_sparse_initializer()) {
      if (sparse.has_values()) {
        add_initializer(body, *sparse.mutable_values(), sparse.dims())->sparse = &sparse;
      } else {
        fail("a sparse initializer has no values, and so no name");
      }
    }
    if (body.holder != nullptr && model_.ir_version() < 4) set_nominal_inputs_apart(body);
  }

  static void set_nominal_inputs_apart(graph& body) {
    std::vector<value*> passed;
    for (value* input : std::span{body.arguments}.first(body.input_count)) {
      (input->initializer != nullptr ? body.nominal_inputs : passed).push_back(input);
    }
    for (value* input : body.nominal_inputs) input->is_constant = input->sparse == nullptr;
    body.input_count = passed.size();
    const auto rest = std::ranges::copy(passed, body.arguments.begin()).out;
    std::ranges::copy(body.nominal_inputs, rest);
  }

  value* add_initializer(graph& body, pb::TensorProto& tensor,
                         const google::protobuf::RepeatedField<std::int64_t>& dimensions) {
    value* stored = scopes_.find_local(tensor.name());
    if (stored == nullptr || stored->initializer != nullptr) {
      stored = add_argument(body, tensor.name());
      auto& type = *stored->declared.emplace().mutable_type()->mutable_tensor_type();
      type.set_elem_type(tensor.data_type());
      pb::TensorShapeProto& shape = *type.mutable_shape();
      for (const std::int64_t extent : dimensions) shape.add_dim()->set_dim_value(extent);
    }
    stored->initializer = &tensor;
    stored->home = &body;
    return stored;
  }

  void define_node(graph& body, pb::NodeProto& proto) {
    node& op = tables_.add_node(&proto, root_);
    op.parent = &body;
    op.adopted = true;
    positions_[&op] = body.nodes.size();
    body.nodes.push_back(&op);
    tables_.node_names.keep(proto.name());
    for (const std::string& name : proto.output())
      define(op.results.emplace_back(tables_.add_value(name, &op)));
    for (pb::GraphProto* inner : subgraphs(proto)) {
      op.regions.push_back(&tables_.graphs.emplace_back(graph{.proto = inner, .holder = &op}));
    }
  }

  /// A call may leave out trailing operands and results. Here it has all, so that positions always match.
  void resolve_call(node& op) {
    const function_table::entry found = functions_.find(*op.proto);
    op.definition = found.body;
    if (root_->function != nullptr && names_overload(op)) root_->reaches_overload = true;
    if (found.body != nullptr) root_->callees.push_back(found.body);
    if (!found.is_exact) return;
    op.callee = found.body;
    const pb::FunctionProto& function = *op.callee->function;
    if (op.proto->input_size() > function.input_size() || op.proto->output_size() > function.output_size()) {
      fail("a call has more inputs or outputs than function '" + function.name() + "'");
    }
    op.operands.resize(static_cast<std::size_t>(function.input_size()), nullptr);
    while (std::ssize(op.results) < function.output_size()) op.results.push_back(tables_.add_value({}, &op));
  }

  void read_outputs(graph& body) {
    if (body.function != nullptr) {
      for (const std::string& name : body.function->output()) {
        body.outputs.push_back(use(name));
        body.ports.emplace_back().declared.set_name(name);
      }
      return;
    }
    for (const pb::ValueInfoProto& output : body.proto->output()) {
      value* yielded = body.outputs.emplace_back(use(output.name()));
      const bool own = yielded != nullptr && yielded == scopes_.find_local(output.name());
      body.ports.push_back(
          {.declared = output, .direct = own && yielded->producer == nullptr ? yielded : nullptr});
      if (own && !yielded->declared) yielded->declared = output;
    }
  }

  /// A write drops the entries that describe none of the graph's own values.
  void describe(const pb::ValueInfoProto& info) {
    if (value* described = scopes_.find_local(info.name())) described->info = info;
  }

  /// ONNX allows an annotation to name a value that is not in scope. That name is kept, and no new value
  /// takes it.
  void read_annotations(graph& body) {
    for (const std::string* name : annotated_names(*body.proto)) {
      tables_.value_names.keep(*name);
      const value* named = scopes_.find(*name);
      value* used =
          body.outputs.emplace_back(named != nullptr && !is_defined_later(*named) ? use(*name) : nullptr);
      if (used != nullptr) used->is_annotated = true;
    }
  }

  /// Hides each Identity node that the writer would add again, so that transforms see the value itself.
  void fold_forwarders(graph& body) {
    const std::unordered_set<value*> yielded{yields_of(body).begin(), yields_of(body).end()};
    const auto is_own_result = [&](value* v) {
      return v->producer != nullptr && v->producer->parent == &body;
    };
    for (std::size_t i = 0; i < body.ports.size(); ++i) {
      value* output = body.outputs[i];
      if (!is_own_result(output) || use_counts_[output] != 1) continue;
      node& op = *output->producer;
      if (op.name != "Identity" || op.operands.size() != 1 || op.results.size() != 1) continue;
      // A node that is placed on devices does work of its own.
      if (!is_known_operator(op) || !entries_of(*op.proto, node_devices).empty()) continue;
      value* source = op.operands.front();
      if (source == nullptr || (is_own_result(source) && !yielded.contains(source))) continue;
      body.outputs[i] = source;
      body.ports[i].forwarder = *op.proto;
      body.ports[i].forwarder_info = output->info;
      body.forwarders.push_back(std::exchange(op.proto, nullptr));
    }
    std::erase_if(body.nodes, [](const node* op) { return op->proto == nullptr; });
  }

  /// Training graphs and Gradient nodes refer to values by name. As outputs, these keep both name and place.
  void keep_referenced_names(graph& main) {
    const auto keep = [&](const std::string& name) {
      tables_.value_names.keep(name);
      value* named = scopes_.find(name);
      if (named == nullptr) return;
      main.outputs.push_back(named);
      main.ports.emplace_back().declared.set_name(name);
    };
    const auto keep_attributes = [&](const pb::NodeProto& proto) {
      if (qualified(proto.domain(), proto.op_type()) != gradient) return;
      for (const pb::AttributeProto& attribute : proto.attribute()) {
        keep(attribute.s());
        for (const std::string& name : attribute.strings()) keep(name);
      }
    };
    for (const node* op : main.nodes) keep_attributes(*op->proto);
    std::vector<pb::GraphProto*> open;
    for (pb::TrainingInfoProto& training : *model_.mutable_training_info()) {
      if (training.has_algorithm()) open.push_back(training.mutable_algorithm());
    }
    const auto reserve = [&](const std::string& name) {
      tables_.value_names.keep(name);
      if (!scopes_.contains(name)) tables_.training_names.push_back(name);
    };
    for_each_proto(std::move(open), [&](pb::GraphProto& algorithm) {
      for (const std::string* name : annotated_names(algorithm)) keep(*name);
      for (const pb::ValueInfoProto& input : algorithm.input()) reserve(input.name());
      for (const pb::TensorProto& stored : algorithm.initializer()) reserve(stored.name());
      for (const auto& sparse : algorithm.sparse_initializer()) reserve(sparse.values().name());
      for (const pb::ValueInfoProto& output : algorithm.output()) keep(output.name());
      for (const pb::NodeProto& proto : algorithm.node()) {
        for (const std::string& name : proto.input()) keep(name);
        for (const std::string& name : proto.output()) reserve(name);
        keep_attributes(proto);
      }
    });
  }

  tables& tables_;
  pb::ModelProto& model_;
  std::string_view function_domain_;
  graph* root_ = nullptr;
  scope_stack scopes_;
  function_table functions_;
  std::unordered_map<const node*, std::size_t> positions_;
  /// For each open graph, the position of the node that is being read.
  std::unordered_map<const graph*, std::size_t> reached_;
  std::unordered_map<const value*, std::size_t> use_counts_;
  std::optional<std::string> fault_;
};

}  // namespace regraft::detail::onnx_ir
