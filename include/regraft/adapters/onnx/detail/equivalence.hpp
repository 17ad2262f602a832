// What makes two ONNX nodes, arguments or functions the same. Names and doc strings never count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

/// Bytes that are equal just if the parts added are.
class fingerprint {
 public:
  void add(std::string_view part) { bytes_.append(std::to_string(part.size())).append(":").append(part); }
  void add(const std::optional<pb::ValueInfoProto>& known) {
    add(known ? known->type().SerializeAsString() : "");
  }

  /// What a newer ONNX wrote, and this one cannot read.
  void add(const google::protobuf::UnknownFieldSet& fields) {
    std::string bytes;
    fields.SerializeToString(&bytes);
    add(bytes);
  }

  void add(pb::TensorProto tensor) {
    tensor.clear_name();
    tensor.clear_doc_string();
    add(tensor.SerializeAsString());
  }

  /// Of a subgraph, only that it is there.
  void add(const pb::AttributeProto& attribute) {
    add(attribute.name());
    add(attribute.ref_attr_name());
    if (attribute.has_g() || attribute.graphs_size() > 0) {
      add(std::to_string(attribute.graphs_size()));
    } else if (attribute.has_t()) {
      add(attribute.t());
    } else {
      pb::AttributeProto plain = attribute;
      plain.clear_doc_string();
      add(plain.SerializeAsString());
    }
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  friend bool operator==(const fingerprint&, const fingerprint&) = default;

 private:
  std::string bytes_;
};

/// All but the operator's name. Declared types count, because runtimes hold a subgraph to them.
inline fingerprint fingerprint_of(const node& op) {
  fingerprint print;
  for (const pb::AttributeProto& attribute : op.proto->attribute()) print.add(attribute);
  if (op.callee == nullptr && !is_standard_domain(op.proto->domain())) print.add(op.proto->unknown_fields());
  for (const value* result : op.results) {
    print.add(result->name.empty() ? "absent" : "present");
    print.add(result->info);
  }
  for (const graph* inner : op.regions) {
    for (const port& place : inner->ports) print.add(place.declared.type().SerializeAsString());
  }
  return print;
}

inline fingerprint fingerprint_of(const value& argument) {
  fingerprint print;
  print.add(argument.declared);
  print.add(argument.info);
  if (argument.initializer != nullptr) print.add(*argument.initializer);
  if (argument.sparse != nullptr) print.add(argument.sparse->indices());
  return print;
}

/// Their ops must mean the same, so the versions of the opsets that both import must agree.
inline bool same_header(const graph& a, const graph& b) {
  if (&a == &b) return true;
  if (a.function == nullptr || b.function == nullptr || a.is_public || b.is_public) return false;
  const auto header = [](const graph& body) {
    fingerprint print;
    print.add(body.function->domain());
    print.add(std::to_string(body.arguments.size()) + ">" + std::to_string(body.outputs.size()));
    for (const std::string& attribute : body.function->attribute()) print.add(attribute);
    print.add(body.function->unknown_fields());
    return print;
  };
  const opset_list& opsets = a.function->opset_import();
  return header(a) == header(b) && std::all_of(opsets.begin(), opsets.end(), [&](const auto& opset) {
           return version_of(b.function->opset_import(), opset.domain()).value_or(opset.version()) ==
                  opset.version();
         });
}

}  // namespace regraft::detail::onnx_ir
