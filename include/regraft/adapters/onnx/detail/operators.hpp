// What the adapter knows about ONNX's operators apart from their effects: opsets, attributes, subgraphs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <range/v3/view/reverse.hpp>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/operator_names.hpp>
#include <regraft/adapters/onnx/detail/runtime_operator_names.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft::detail::onnx_ir {

using opset_list = google::protobuf::RepeatedPtrField<pb::OperatorSetIdProto>;

inline constexpr std::string_view gradient = "ai.onnx.preview.training.Gradient";
inline constexpr std::string_view flex_attention = "ai.onnx.preview.FlexAttention";

inline bool is_standard_domain(std::string_view domain) {
  return is_default_domain(domain) || domain == "ai.onnx.ml" || domain == "ai.onnx.preview" ||
         domain == "ai.onnx.preview.training";
}

/// Whether any name in the domain may be that of a built-in operator.
inline bool is_reserved_domain(std::string_view domain) {
  return is_standard_domain(domain) || domain == microsoft_domain;
}

/// Whether a runtime may run a kernel of its own in place of a function of this name.
inline bool may_have_kernel(std::string_view domain, std::string_view name) {
  return is_reserved_domain(domain) || is_plain_runtime_operator(domain, name);
}

inline std::optional<std::int64_t> version_of(const opset_list& opsets, std::string_view domain) {
  for (const pb::OperatorSetIdProto& opset : opsets) {
    if (opset.domain() == domain || (is_default_domain(domain) && is_default_domain(opset.domain()))) {
      return opset.version();
    }
  }
  return std::nullopt;
}

inline void add_opset(opset_list& opsets, const std::string& domain, std::int64_t version) {
  if (version_of(opsets, domain)) return;
  pb::OperatorSetIdProto& opset = *opsets.Add();
  opset.set_domain(domain);
  opset.set_version(version);
}

inline const opset_list& opsets_of(const tables& in, const graph& root) {
  return root.function != nullptr ? root.function->opset_import() : in.model->opset_import();
}

inline std::int64_t default_opset(const tables& in, const node& op) {
  return version_of(opsets_of(in, *op.origin), "").value_or(1);
}

inline const pb::AttributeProto* find_attribute(const node& op, std::string_view name) {
  const auto& all = op.proto->attribute();
  const auto found = std::ranges::find_if(all, [&](const auto& each) { return each.name() == name; });
  return found != all.end() ? &*found : nullptr;
}

/// Whether an attribute of the node takes its value from the enclosing function's caller.
inline bool refers_to_caller(const node& op) {
  const auto& all = op.proto->attribute();
  return std::ranges::any_of(all, [](const auto& each) { return !each.ref_attr_name().empty(); });
}

/// Whether the call names an overload. Inside a function, onnxruntime 1.26 infers no types for the results of
/// such a call.
inline bool names_overload(const node& op) { return !text_of(*op.proto, node_overload).empty(); }

/// Whether the callee reaches a call with an overload. onnxruntime then loads this call only if its graph
/// declares the results, and it ignores the `value_info` of functions.
inline bool needs_declared_results(const node& op) {
  return op.definition != nullptr && op.definition->reaches_overload;
}

inline const value* operand_at(const node& op, std::size_t index) {
  return index < op.operands.size() ? op.operands[index] : nullptr;
}

inline bool has_annotated_result(const node& op) {
  return std::ranges::any_of(op.results, [](const value* each) { return each->is_annotated; });
}

inline bool is_classic_float(int type) {
  return type == pb::TensorProto::FLOAT || type == pb::TensorProto::FLOAT16 ||
         type == pb::TensorProto::DOUBLE;
}

/// Before opset 9 a Constant may only hold floats. Exporters broke that rule, and runtimes forgive it
/// anywhere but in a function.
inline bool is_forgiven_constant(const tables& in, const node& op) {
  if (op.name != "Constant" || default_opset(in, op) >= 9) return false;
  const auto* dense = find_attribute(op, "value");
  return dense == nullptr || !is_classic_float(dense->t().data_type());
}

inline void spell_out_float(node& op, const std::string& type_attribute) {
  if (find_attribute(op, type_attribute) != nullptr) return;
  pb::AttributeProto& added = *op.proto->add_attribute();
  added.set_name(type_attribute);
  added.set_type(pb::AttributeProto::INT);
  added.set_i(pb::TensorProto::FLOAT);
}

/// In a function, inference sees no default attributes. These operators then fail, or crash onnxruntime.
inline void spell_out_defaults(const tables& in, node& op) {
  // Until opset 17 that LayerNormalization is onnxruntime's own.
  if (op.name == "SimplifiedLayerNormalization" ||
      (op.name == "LayerNormalization" && default_opset(in, op) < 17))
    spell_out_float(op, "stash_type");
  if (op.name == "com.microsoft.DequantizeBFP") spell_out_float(op, "dtype");
  if (op.name != "MeanVarianceNormalization" || default_opset(in, op) < 9) return;
  if (find_attribute(op, "axes") != nullptr) return;
  pb::AttributeProto& axes = *op.proto->add_attribute();
  axes.set_name("axes");
  axes.set_type(pb::AttributeProto::INTS);
  for (const int axis : {0, 2, 3}) axes.add_ints(axis);
}

/// Whether the node is an If, Loop, Scan or SequenceMap with the expected number of subgraphs.
inline bool is_control_flow(const node& op) {
  if (op.name == "If") return op.regions.size() == 2;
  return (op.name == "Loop" || op.name == "Scan" || op.name == "SequenceMap") && op.regions.size() == 1;
}

inline bool generates_sequence(const node& op) {
  return op.definition == nullptr && op.proto->domain() == microsoft_domain &&
         is_generating_operator(op.proto->op_type());
}

/// Whether inference finds the value's rank inside a function too, where it reads no `value_info`.
inline bool has_evident_rank(const value* v) {
  if (v == nullptr || (v->producer != nullptr && v->producer->name != "Constant")) return false;
  const pb::TypeProto* type = declared_type(*v);
  return type != nullptr && type->tensor_type().has_shape();
}

/// onnxruntime 1.26 cannot load these inside a function. There it renames the inputs of subgraphs, which
/// BeamSearch and the like look up by name, and it no longer tolerates errors in its own type inference.
inline bool fails_in_function(const node& op) {
  if (op.definition != nullptr || op.proto->domain() != microsoft_domain) return false;
  const std::string& name = op.proto->op_type();
  // Its rule gets the output's type right only from a bias that has a shape.
  if (name == "QAttention") return op.results.size() > 1 || !has_evident_rank(operand_at(op, 2));
  return is_generating_operator(name) || name == "QEmbedLayerNormalization" || name == "QLinearConcat" ||
         name == "RemovePadding" || name == "UnfoldTensor";
}

/// Any operator but the standard ones may know its subgraph's inputs and outputs by name, as BeamSearch does.
inline bool has_named_interface(const graph& body) {
  return body.holder != nullptr && !is_control_flow(*body.holder) && body.holder->name != flex_attention;
}

/// A standard operator of which the adapter knows all that it does.
inline bool is_known_operator(const node& op) {
  if (op.definition != nullptr || names_overload(op)) return false;
  if (!op.regions.empty()) return is_control_flow(op);
  return is_plain_operator(op.proto->domain(), op.proto->op_type()) || is_random_operator(op.name) ||
         op.name == "Dropout";
}

inline bool declares_shapes(const graph& function) {
  return !entries_of(*function.function, function_value_info).empty();
}

/// The value of an `int64` or `bool` of one element that no caller can change.
inline std::optional<std::int64_t> constant_scalar(const value& v) {
  const pb::TensorProto* tensor = v.is_constant ? v.initializer : nullptr;
  if (v.producer != nullptr && v.producer->name == "Constant" && !refers_to_caller(*v.producer)) {
    if (const auto* number = find_attribute(*v.producer, "value_int")) return number->i();
    if (const auto* dense = find_attribute(*v.producer, "value")) tensor = &dense->t();
  }
  if (tensor == nullptr) return std::nullopt;
  const bool is_bool = tensor->data_type() == pb::TensorProto::BOOL;
  if (!is_bool && tensor->data_type() != pb::TensorProto::INT64) return std::nullopt;
  if (is_bool && tensor->int32_data_size() == 1) return tensor->int32_data(0);
  if (!is_bool && tensor->int64_data_size() == 1) return tensor->int64_data(0);
  const std::string& bytes = tensor->raw_data();
  if (bytes.size() != (is_bool ? 1 : sizeof(std::int64_t))) return std::nullopt;
  std::uint64_t bits = 0;
  for (const char byte : ranges::views::reverse(bytes)) bits = bits << 8U | static_cast<std::uint8_t>(byte);
  return static_cast<std::int64_t>(bits);
}

/// The trip count and the first condition are each absent, or constant and positive.
inline bool is_sure_to_run(const node& loop) {
  const auto allows = [](const value* bound) {
    return bound == nullptr || constant_scalar(*bound).value_or(0) > 0;
  };
  return loop.name == "Loop" && loop.operands.size() >= 2 && allows(loop.operands[0]) &&
         allows(loop.operands[1]);
}

inline region_facts facts_of(const graph& body) {
  if (body.holder == nullptr) {
    return {.runs = frequency::unknown,
            .ordered = body.sorted,
            .takes_ops = true,
            .isolated = true,
            .is_function = true};
  }
  const node& holder = *body.holder;
  if (generates_sequence(holder) || holder.name == flex_attention)
    return {.runs = frequency::unknown, .ordered = body.sorted, .takes_ops = !is_frozen(holder)};
  if (!is_control_flow(holder)) return {.ordered = body.sorted};
  frequency runs = is_sure_to_run(holder) ? frequency::at_least_once : frequency::repeatedly;
  if (holder.name == "If") runs = frequency::at_most_once;
  return {.runs = runs, .ordered = body.sorted, .takes_ops = true, .runs_first = true};
}

}  // namespace regraft::detail::onnx_ir
