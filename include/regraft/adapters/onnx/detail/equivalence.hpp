// What makes two ONNX nodes, arguments or functions the same. Names, notes and the order of attributes never
// count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/sharding.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

inline void keep_only_meaning(pb::TensorProto& tensor) {
  tensor.clear_name();
  clear_notes(tensor);
}

inline void keep_only_meaning(pb::SparseTensorProto& sparse) {
  keep_only_meaning(*sparse.mutable_values());
  keep_only_meaning(*sparse.mutable_indices());
}

/// For an attribute that holds no subgraph.
inline pb::AttributeProto meaning_of(pb::AttributeProto attribute) {
  clear_notes(attribute);
  if (attribute.has_t()) keep_only_meaning(*attribute.mutable_t());
  if (attribute.has_sparse_tensor()) keep_only_meaning(*attribute.mutable_sparse_tensor());
  for (auto& tensor : *attribute.mutable_tensors()) keep_only_meaning(tensor);
  for (auto& sparse : *attribute.mutable_sparse_tensors()) keep_only_meaning(sparse);
  return attribute;
}

/// A byte string, which equals another exactly if the same parts were added to both.
class fingerprint {
 public:
  void add(std::string_view part) { bytes_.append(std::to_string(part.size())).append(":").append(part); }
  void add(const std::optional<pb::ValueInfoProto>& known) {
    add(known ? known->type().SerializeAsString() : "");
  }

  void add(pb::TensorProto tensor) {
    keep_only_meaning(tensor);
    add(tensor.SerializeAsString());
  }

  void add_in_any_order(std::vector<std::string> parts) {
    std::ranges::sort(parts);
    add(std::to_string(parts.size()));
    for (const std::string& part : parts) add(part);
  }

  /// What a graph says apart from its arguments, its nodes and their wiring.
  void add_declarations(const graph& body) {
    for (const port& place : body.ports) {
      add(place.declared.type().SerializeAsString());
      if (!body.is_outlined) add(place.forwarder_info);
    }
    if (body.proto == nullptr) return;
    for (const pb::TensorAnnotation& annotation : body.proto->quantization_annotation()) {
      add("annotation");
      for (const auto& parameter : annotation.quant_parameter_tensor_names()) add(parameter.key());
    }
    std::size_t next = body.ports.size();
    for (const std::string* name : annotated_names(*body.proto)) {
      if (body.outputs[next++] == nullptr) add(*name);
    }
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] std::size_t hash() const { return std::hash<std::string>{}(bytes_); }
  friend bool operator==(const fingerprint&, const fingerprint&) = default;

 private:
  std::string bytes_;
};

/// The node's subgraphs, by the names of their attributes.
inline std::vector<graph*> regions_by_name(const node& op) {
  if (op.regions.size() < 2) return op.regions;
  std::multimap<std::string_view, graph*> named;
  auto next = op.regions.begin();
  for (const pb::AttributeProto& attribute : op.proto->attribute()) {
    for (int i = attribute.has_g() ? -1 : 0; i < attribute.graphs_size(); ++i)
      named.emplace(attribute.name(), *next++);
  }
  std::vector<graph*> sorted;
  sorted.reserve(named.size());
  for (const auto& [name, region] : named) sorted.push_back(region);
  return sorted;
}

/// A fingerprint of the node, without its operator's name and without the declared types of its results.
inline fingerprint computation_of(const node& op) {
  fingerprint print;
  std::vector<std::string> attributes;
  for (const pb::AttributeProto& attribute : op.proto->attribute()) {
    fingerprint part;
    if (holds_graphs(attribute)) {
      part.add(attribute.name());
      part.add(attribute.ref_attr_name());
      part.add(std::to_string(attribute.graphs_size()));
    } else {
      part.add(meaning_of(attribute).SerializeAsString());
    }
    attributes.push_back(part.bytes());
  }
  print.add_in_any_order(std::move(attributes));
  if (op.callee == nullptr) print.add(text_of(*op.proto, node_overload));
  print.add_in_any_order(devices_by_position(op));
  for (const value* result : op.results) print.add(result->name.empty() ? "absent" : "present");
  for (const graph* inner : regions_by_name(op)) print.add_declarations(*inner);
  return print;
}

/// Declared types count, because runtimes hold a subgraph to them. Those of an outlined function do not: it
/// widens them when it takes over the calls of a twin.
inline fingerprint with_declared_results(const node& op, fingerprint print) {
  if (op.origin->is_outlined && (op.parent == nullptr || op.parent == op.origin)) return print;
  for (const value* result : op.results) print.add(result->info);
  return print;
}

/// A fingerprint of the node, without its operator's name.
inline fingerprint fingerprint_of(const node& op) { return with_declared_results(op, computation_of(op)); }

/// Skips what `operation_hash` already covers for any node but a call, since that may include a large tensor.
inline std::size_t exact_hash(const node& op) {
  return (op.callee != nullptr ? fingerprint_of(op) : with_declared_results(op, {})).hash();
}

/// The name alone does not tell overloads apart.
inline bool same_operator(const node& a, const node& b) { return a.name == b.name && a.callee == b.callee; }

inline fingerprint fingerprint_of(const value& argument) {
  fingerprint print;
  print.add(argument.declared);
  if (argument.parameter_of == nullptr || !argument.parameter_of->is_outlined) print.add(argument.info);
  // A function for common types may lack the Identity nodes that rare ones need.
  if (const type_rarity& rarity = argument.rarity; rarity.opset != 0 && argument.parameter_of != nullptr)
    print.add(std::to_string(rarity.opset).append(rarity.may_be_absent ? " or absent" : ""));
  if (argument.initializer != nullptr) print.add(*argument.initializer);
  if (argument.sparse != nullptr) print.add(argument.sparse->indices());
  return print;
}

inline fingerprint header_of(const graph& body) {
  const pb::FunctionProto& function = *body.function;
  fingerprint print;
  print.add(function.domain());
  // A call of an overloaded function cannot stand everywhere that another call can.
  print.add(text_of(function, function_overload).empty() ? "plain" : "overloaded");
  print.add(std::to_string(body.arguments.size()) + ">" + std::to_string(body.outputs.size()));
  print.add_in_any_order({function.attribute().begin(), function.attribute().end()});
  std::vector<std::string> defaults;
  for (pb::AttributeProto& each : default_attributes(function))
    defaults.push_back(meaning_of(std::move(each)).SerializeAsString());
  print.add_in_any_order(std::move(defaults));
  print.add_declarations(body);
  return print;
}

inline bool can_have_twin(const graph& body) {
  return body.function != nullptr && !body.is_public && !body.frozen && !body.shares_name;
}

inline std::size_t header_hash(const graph& body) {
  return can_have_twin(body) ? header_of(body).hash() : std::hash<const graph*>{}(&body);
}

/// Their ops must mean the same, so the versions of the opsets that both import must agree.
inline bool same_header(const graph& a, const graph& b) {
  if (&a == &b) return true;
  if (!can_have_twin(a) || !can_have_twin(b)) return false;
  const opset_list& opsets = a.function->opset_import();
  return header_of(a) == header_of(b) && std::ranges::all_of(opsets, [&](const auto& opset) {
           return version_of(b.function->opset_import(), opset.domain()).value_or(opset.version()) ==
                  opset.version();
         });
}

}  // namespace regraft::detail::onnx_ir
