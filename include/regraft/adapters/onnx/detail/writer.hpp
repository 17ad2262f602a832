// Writes the ONNX adapter's tables back to the protobuf: names, node lists, signatures and opsets.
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
#include <regraft/adapters/onnx/detail/flow.hpp>
#include <regraft/adapters/onnx/detail/forwarding.hpp>
#include <regraft/adapters/onnx/detail/function_types.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/rare_types.hpp>
#include <regraft/adapters/onnx/detail/sharding.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

/// Writes one root. A name is kept unless its own graph or one around it has it already.
class root_writer {
 public:
  root_writer(tables& from, graph& root) : tables_(from), root_(root) {}

  void write() {
    if (!root_.frozen) root_.callees.clear();  // A frozen root calls from its default attributes too.
    scopes_.open();
    if (root_.function == nullptr) {
      for (const std::string& name : tables_.training_names) scopes_.bind(name, nullptr);
    }
    for_each_graph(root_, [&](graph& body) { enter(body); }, [&](graph&) { scopes_.close(); });
    root_.is_new = false;
  }

 private:
  /// A graph names all its values before any subgraph does, so the result holds in every order of its nodes.
  void enter(graph& body) {
    scopes_.open();
    tables_.unlink(body);
    if (has_named_interface(body)) keep_input_names(body);
    for (value* argument : body.arguments) claim(*argument);
    const bool is_main = &body == tables_.roots.front();
    const bool keeps_output_names = is_main || (has_named_interface(body) && has_free_output_names(body));
    std::vector<bool> forwarded = keeps_output_names ? name_interface(body) : std::vector<bool>{};
    for (node* op : body.nodes) {
      for (value* result : op->results) claim(*result);
    }
    if (!keeps_output_names) forwarded = name_outputs(body);

    node_names_.clear();
    if (body.function != nullptr) forward_parameters(body);
    for (node* op : body.nodes) write_node(body, *op);
    for (std::size_t i = 0; i < forwarded.size(); ++i) {
      if (forwarded[i]) write_forwarder(body, body.outputs[i], body.ports[i]);
    }
    body.linked = true;

    if (body.function != nullptr) {
      write_function_signature(body);
    } else {
      if (!is_main) write_subgraph_signature(body);
      write_annotations(body);
    }
    write_value_info(body, forwarded);
  }

  void claim(value& named) {
    if (named.name.empty() || scopes_.find_local(named.name) == &named) return;
    if (scopes_.contains(named.name)) named.name = tables_.value_names.fresh(named.name);
    scopes_.bind(named.name, &named);
  }

  /// An input may shadow an outer value, if the subgraph does not use that value.
  void keep_input_names(graph& body) {
    for (value* input : std::span{body.arguments}.first(body.input_count)) {
      const value* hidden = scopes_.find(input->name);
      if (hidden == nullptr || !is_used_in(body, hidden)) scopes_.bind(input->name, input);
    }
  }

  static bool is_used_in(graph& top, const value* wanted) {
    bool found = false;
    for_each_graph(top, [&](const graph& body) {
      const auto uses_it = [&](const node* op) { return std::ranges::count(op->operands, wanted) > 0; };
      found =
          found || std::ranges::count(body.outputs, wanted) > 0 || std::ranges::any_of(body.nodes, uses_it);
    });
    return found;
  }

  [[nodiscard]] bool has_free_output_names(const graph& body) const {
    for (std::size_t i = 0; i < body.ports.size(); ++i) {
      const std::string& name = body.ports[i].declared.name();
      if (body.outputs[i] == nullptr ||
          (scopes_.contains(name) && scopes_.find_local(name) != body.outputs[i]))
        return false;
    }
    return true;
  }

  /// Values take the names of outputs that are fixed, as the model's are. Gives the outputs that need an
  /// Identity node.
  std::vector<bool> name_interface(graph& body) {
    std::vector<bool> forwarded(body.ports.size());
    for (std::size_t i = 0; i < body.ports.size(); ++i) {
      const std::string& name = body.ports[i].declared.name();
      if (body.outputs[i]->name == name && !scopes_.contains(name)) scopes_.bind(name, body.outputs[i]);
    }
    for (std::size_t i = 0; i < body.ports.size(); ++i) {
      const std::string& name = body.ports[i].declared.name();
      if (scopes_.contains(name)) continue;
      value* output = body.outputs[i];
      forwarded[i] = scopes_.find(output->name) == output;
      if (!forwarded[i]) output->name = name;
      scopes_.bind(name, forwarded[i] ? nullptr : output);
    }
    return forwarded;
  }

  /// Any other graph's outputs take their values' names. It can yield only its own results, each once.
  std::vector<bool> name_outputs(graph& body) {
    std::vector<bool> forwarded(body.ports.size(), true);
    std::unordered_set<const value*> yielded;
    for (const bool may_rename : {false, true}) {
      for (std::size_t i = 0; i < body.ports.size(); ++i) {
        const value* output = body.outputs[i];
        port& place = body.ports[i];
        if (output == nullptr || scopes_.find_local(output->name) != output) continue;
        if (!may_rename && output->name != place.declared.name()) continue;
        if (body.function != nullptr && is_call_result(*output) && takes_identity(tables_, body, *output))
          continue;
        const bool is_own = output->producer != nullptr || output == place.direct;
        if (!(is_own && yielded.insert(output).second) && can_forward(*output, place)) continue;
        place.declared.set_name(output->name);
        forwarded[i] = false;
      }
    }
    for (std::size_t i = 0; i < body.ports.size(); ++i) {
      if (!forwarded[i]) continue;
      pb::ValueInfoProto& declared = body.ports[i].declared;
      if (scopes_.contains(declared.name())) declared.set_name(tables_.value_names.fresh(declared.name()));
      scopes_.bind(declared.name(), nullptr);
    }
    return forwarded;
  }

  /// Where Identity does not take the type, yielding the value itself is the only way left.
  [[nodiscard]] bool can_forward(const value& output, const port& place) const {
    return place.forwarder || identity_opset(output).value_or(1) <= opset_for_identity(tables_, root_);
  }

  static void spell(google::protobuf::RepeatedPtrField<std::string>& names,
                    const std::vector<value*>& values) {
    names.Clear();
    for (const value* each : values) *names.Add() = each != nullptr ? each->name : std::string{};
  }

  void write_node(graph& body, node& op) {
    spell(*op.proto->mutable_input(), op.operands);
    spell(*op.proto->mutable_output(), op.results);
    write_sharding(op);
    if (op.definition != nullptr) root_.callees.push_back(op.definition);
    if (op.callee != nullptr) {
      import_opset(op.proto->domain(), 1);
      // Absent outputs stay spelled out: onnxruntime 1.24 crashes on a call that has fewer than its function.
      auto& inputs = *op.proto->mutable_input();
      while (!inputs.empty() && inputs.rbegin()->empty()) inputs.RemoveLast();
    }
    if (root_.function != nullptr && op.origin != &root_) {
      spell_out_defaults(tables_, op);
      for (graph* inner : op.regions) forward_arguments(*inner);
    }
    // A function that has calls already may be given other types than the node had where it came from.
    if (body.function != nullptr && op.origin != &root_) {
      for (value* result : op.results) {
        result->info = body.is_new ? entry_in_new_function(tables_, *result) : std::nullopt;
        result->declared = std::nullopt;
      }
    }
    if (needs_declared_results(op)) declare_results(body, op);
    op.origin = &root_;
    op.inlined_into = nullptr;
    op.adopted = true;
    append(body, op.proto);
  }

  /// For results whose types stood among the outputs of a graph that they have left.
  static void declare_results(const graph& body, const node& op) {
    for (value* result : op.results) {
      if (!result->info && result->declared && std::ranges::count(yields_of(body), result) == 0)
        result->info = declaration_like(result);
    }
  }

  /// ONNX 1.22's inliner garbles a subgraph that yields its own argument, so in a function it gets an
  /// Identity.
  static void forward_arguments(graph& body) {
    for (port& place : body.ports) {
      if (place.direct != nullptr && identity_opset(*place.direct)) place.direct = nullptr;
    }
  }

  /// The signature gets a new name for the parameter, and an Identity node gives the old one its value.
  void forward_parameters(graph& body) {
    for (const value* parameter : parameters_to_forward(tables_, body)) {
      const std::string& name = signature_names_[parameter] = tables_.value_names.fresh(parameter->name);
      write_identity(body, name, parameter->name, std::nullopt);
    }
  }

  void write_forwarder(graph& body, const value* source, const port& place) {
    write_identity(body, source != nullptr ? source->name : std::string{}, place.declared.name(),
                   place.forwarder);
  }

  void write_identity(graph& body, const std::string& input, const std::string& output,
                      const std::optional<pb::NodeProto>& original) {
    pb::NodeProto* identity = body.forwarders.emplace_back(tables_.new_proto());
    if (original) *identity = *original;
    identity->set_op_type("Identity");
    identity->clear_input();
    identity->clear_output();
    identity->add_input(input);
    identity->add_output(output);
    import_opset("", first_opset_with_optional_identity);
    append(body, identity);
  }

  /// Runtimes want the names of a graph's nodes to differ too.
  void append(graph& body, pb::NodeProto* proto) {
    if (!proto->name().empty() && !node_names_.insert(proto->name()).second) {
      proto->set_name(tables_.node_names.fresh(proto->name()));
    }
    node_list(body).UnsafeArenaAddAllocated(proto);
  }

  /// Makes sure that the root and the model import the domain, and agree on its version.
  void import_opset(const std::string& domain, std::int64_t fallback) {
    pb::ModelProto& model = *tables_.model;
    if (model.ir_version() < 3) return;  // Such a model has no list, and means the first opset.
    opset_list& own =
        root_.function != nullptr ? *root_.function->mutable_opset_import() : *model.mutable_opset_import();
    const std::int64_t version =
        version_of(own, domain).value_or(version_of(model.opset_import(), domain).value_or(fallback));
    add_opset(own, domain, version);
    add_opset(*model.mutable_opset_import(), domain, version);
  }

  [[nodiscard]] const std::string& signature_name(const value& argument) const {
    const auto found = signature_names_.find(&argument);
    return found != signature_names_.end() ? found->second : argument.name;
  }

  void write_function_signature(graph& body) const {
    body.function->clear_input();
    for (const value* parameter : body.arguments) body.function->add_input(signature_name(*parameter));
    body.function->clear_output();
    for (const port& place : body.ports) body.function->add_output(place.declared.name());
  }

  void write_subgraph_signature(graph& body) const {
    const auto list = [&](const value* input) {
      pb::ValueInfoProto& entry = *body.proto->add_input();
      if (input->declared) entry = *input->declared;
      entry.set_name(input->name);
    };
    body.proto->clear_input();
    for (std::size_t i = 0; i < body.input_count; ++i) list(body.arguments[i]);
    if (tables_.model->ir_version() < 4) std::ranges::for_each(body.nominal_inputs, list);
    for (const value* argument : body.arguments) {
      if (argument->initializer != nullptr) argument->initializer->set_name(argument->name);
    }
    body.proto->clear_output();
    for (const port& place : body.ports) *body.proto->add_output() = place.declared;
  }

  static void write_annotations(graph& body) {
    std::size_t next = body.ports.size();
    for (std::string* name : annotated_names(*body.proto)) {
      if (const value* named = body.outputs[next++]) *name = named->name;
    }
  }

  void write_value_info(graph& body, const std::vector<bool>& forwarded) const {
    if (body.function != nullptr && !functions_take_value_info(*tables_.model) && !declares_shapes(body))
      return;
    std::vector<std::string> of_function;
    if (body.proto != nullptr) body.proto->clear_value_info();
    const auto list = [&](std::optional<pb::ValueInfoProto>& info, const std::string& name) {
      if (!info) return;
      info->set_name(name);
      if (body.proto != nullptr) {
        *body.proto->add_value_info() = *info;
      } else {
        of_function.push_back(info->SerializeAsString());
      }
    };
    for (value* argument : body.arguments) list(argument->info, signature_name(*argument));
    for (const node* op : body.nodes) {
      for (value* result : op->results) list(result->info, result->name);
    }
    for (std::size_t i = 0; i < forwarded.size(); ++i) {
      if (forwarded[i]) list(body.ports[i].forwarder_info, body.ports[i].declared.name());
    }
    if (body.function != nullptr) set_entries(*body.function, function_value_info, of_function);
  }

  tables& tables_;
  graph& root_;
  scope_stack scopes_;
  std::unordered_set<std::string_view> node_names_;
  std::unordered_map<const value*, std::string> signature_names_;
};

inline void remove_dropped_functions(tables& from) {
  if (from.dropped.empty()) return;
  std::unordered_set<const pb::FunctionProto*> gone;
  for (graph* body : std::exchange(from.dropped, {})) gone.insert(std::exchange(body->function, nullptr));
  erase_messages(*from.model->mutable_functions(),
                 [&](const auto& function) { return gone.contains(&function); });
}

/// Writes each root that was edited. Edits inside a node that is in no graph are written once it is in one.
inline void write_changes(tables& from) {
  remove_dropped_functions(from);
  std::unordered_set<const graph*> climbed;
  std::vector<graph*> roots;
  for (graph* body : from.changed) {
    for (; body != nullptr && climbed.insert(body).second; body = parent_of(*body)) {
      if (body->holder == nullptr && (body->proto != nullptr || body->function != nullptr))
        roots.push_back(body);
    }
  }
  for (graph* root : roots) root_writer{from, *root}.write();
  if (std::ranges::any_of(roots, precedes_a_callee)) list_callees_first(from);
  for (graph* body : std::exchange(from.changed, {})) body->changed = false;
}

}  // namespace regraft::detail::onnx_ir
