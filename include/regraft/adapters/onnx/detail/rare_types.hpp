// Finds the values that may have a *rare* type: one that onnxruntime lets into or out of a function only
// through an operator.
//
// onnxruntime derives a function's signature from the schemas of the nodes that use the parameters and make
// the outputs. A call has no schema, and is allowed only the types of IR version 4: no float8, int4, optional
// or map. So an Identity must stand between a call and the enclosing function's parameters or outputs.
// Functions need not declare their types, so rare types are propagated from where they arise.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/adapters/onnx/detail/forwarding.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

inline type_rarity rarity_of_element(std::int64_t type) {
  constexpr std::int64_t last_float8 = 20;  // onnxruntime 1.26 has no Identity for the types after it.
  if (type <= pb::TensorProto::BFLOAT16 || !std::in_range<int>(type)) return {};
  return {.opset = first_opset_with(static_cast<int>(type)), .lacks_identity = type > last_float8};
}

inline type_rarity rarity_of(const pb::TypeProto& type) {
  if (type.has_tensor_type()) return rarity_of_element(type.tensor_type().elem_type());
  const std::int64_t opset = identity_opset(type);
  return {.opset = opset == first_opset_with_sequence_identity ? 0 : opset};
}

/// Of the tensor that the attribute holds, or of the element type that it names.
inline type_rarity rarity_of(const pb::AttributeProto& attribute) {
  if (attribute.has_sparse_tensor()) return rarity_of_element(attribute.sparse_tensor().values().data_type());
  return rarity_of_element(attribute.has_t() ? attribute.t().data_type() : attribute.i());
}

/// Gives each value its `rarity`. Linear in the model.
class rarity_survey {
 public:
  explicit rarity_survey(tables& in) : tables_(in) {}

  void run() {
    for (value& each : tables_.values) {
      if (is_typed(each)) raise(each.rarity, rarity_of(*declared_type(each)));
    }
    for (graph* root : tables_.roots) {
      if (root->function != nullptr) {
        for (const pb::AttributeProto& each : default_attributes(*root->function))
          read_attribute(each, attributes_[each.name()]);
      }
      for_each_graph(*root, [&](const graph& body) {
        for (const node* op : body.nodes) read_node(*op);
      });
    }
    if (!open_.empty()) spread();
  }

 private:
  struct edge {
    type_rarity* from;
    type_rarity* to;
    /// It leads from a call's operand to a parameter, which is then absent if the operand is.
    bool binds = false;
  };

  static bool is_typed(const value& v) {
    return declared_type(v) != nullptr && declared_type(v)->value_case() != 0;
  }

  /// The type of its results is common, or is named by an attribute.
  static bool ignores_operand_types(const node& op) {
    static constexpr auto names = std::to_array<std::string_view>(
        {"BitCast", "Cast", "DequantizeLinear", "IsInf", "IsNaN", "OptionalGetElement", "OptionalHasElement",
         "Shape", "Size", "ai.onnx.ml.CastMap", "ai.onnx.ml.DictVectorizer", "com.microsoft.DequantizeLinear",
         "com.microsoft.GatherBlockQuantized", "com.microsoft.GemmFloat8",
         "com.microsoft.SparseToDenseMatMul"});
    static_assert(std::ranges::is_sorted(names));
    return std::ranges::binary_search(names, op.name);
  }

  static bool gives_result_type(std::string_view attribute) {
    return attribute == "to" || attribute == "dtype" || attribute == "output_dtype" || attribute == "value" ||
           attribute == "sparse_value";
  }

  void raise(type_rarity& known, const type_rarity& found) {
    const type_rarity joined{std::max(known.opset, found.opset), known.lacks_identity || found.lacks_identity,
                             known.may_be_absent || found.may_be_absent};
    if (std::exchange(known, joined) != joined) open_.push_back(&known);
  }

  void link(value* from, value* to) {
    if (from != nullptr && !is_typed(*to)) edges_.push_back({&from->rarity, &to->rarity});
  }

  void read_attribute(const pb::AttributeProto& attribute, type_rarity& into) {
    if (attribute.ref_attr_name().empty()) return raise(into, rarity_of(attribute));
    edges_.push_back({&attributes_[attribute.ref_attr_name()], &into});
  }

  void read_node(const node& op) {
    if (op.definition != nullptr) return read_call(op, *op.definition);
    for (const graph* inner : op.regions) {
      const auto inputs = std::span{inner->arguments}.first(inner->input_count);
      for (std::size_t i = 1; i <= std::min(inputs.size(), op.operands.size()); ++i)
        link(op.operands[op.operands.size() - i], inputs[inputs.size() - i]);
      const auto yields = yields_of(*inner);
      for (std::size_t i = 1; i <= std::min(yields.size(), op.results.size()); ++i)
        link(yields[yields.size() - i], op.results[op.results.size() - i]);
    }
    for (value* result : op.results) {
      if (op.regions.empty() && !is_typed(*result)) read_operator(op, result);
    }
  }

  void read_operator(const node& op, value* result) {
    if (op.name == "Optional") raise(result->rarity, {.opset = first_opset_with_optional_identity});
    if (op.name == "ai.onnx.ml.ZipMap") raise(result->rarity, {.opset = no_opset});
    for (const pb::AttributeProto& attribute : op.proto->attribute()) {
      if (gives_result_type(attribute.name())) read_attribute(attribute, result->rarity);
    }
    if (ignores_operand_types(op)) return;
    for (std::size_t i = op.name == "CastLike" ? 1 : 0; i < op.operands.size(); ++i)
      link(op.operands[i], result);
  }

  void read_call(const node& call, const graph& function) {
    for (std::size_t i = 0; i < function.arguments.size(); ++i) {
      type_rarity& parameter = function.arguments[i]->rarity;
      if (i < call.operands.size() && call.operands[i] != nullptr) {
        edges_.push_back({&call.operands[i]->rarity, &parameter, true});
      } else {
        raise(parameter, {.may_be_absent = true});
      }
    }
    for (const auto [output, result] : ranges::views::zip(function.outputs, call.results))
      link(output, result);
    for (const pb::AttributeProto& each : call.proto->attribute())
      read_attribute(each, attributes_[each.name()]);
  }

  void spread() {
    std::unordered_map<const type_rarity*, std::vector<const edge*>> leaving;
    for (const edge& each : edges_) leaving[each.from].push_back(&each);
    while (!open_.empty()) {
      const type_rarity* next = open_.back();
      open_.pop_back();
      for (const edge* each : leaving[next])
        raise(*each->to, {next->opset, next->lacks_identity, next->may_be_absent && each->binds});
    }
    for (value& each : tables_.values) {
      if (each.rarity.opset > tables_.oldest_identity) each.rarity.lacks_identity = true;
    }
  }

  tables& tables_;
  /// What any function may be given as an attribute of each name.
  std::map<std::string, type_rarity> attributes_;
  std::vector<edge> edges_;
  std::vector<const type_rarity*> open_;
};

inline bool is_call_result(const value& v) {
  return v.producer != nullptr && v.producer->definition != nullptr;
}

/// It may have a rare type, and an Identity in this root is valid for it.
inline bool takes_identity(const tables& in, const graph& root, const value& v) {
  return v.rarity.opset != 0 && !v.rarity.may_be_absent && v.rarity.opset <= opset_for_identity(in, root);
}

/// It may have a rare type that no Identity is sure to carry. So no edit may leave it as both a function's
/// parameter and a call's operand, or as both a call's result and a function's output.
inline bool must_not_skip_level(const value* v) {
  return v != nullptr && v->rarity.opset != 0 && (v->rarity.lacks_identity || v->rarity.may_be_absent);
}

inline bool can_enter_function(const value* v) {
  return !must_not_skip_level(v) || v->parameter_of == nullptr;
}

inline bool can_leave_function(const value* v) {
  if (!must_not_skip_level(v) || v->producer == nullptr) return true;
  const graph& root = *v->producer->origin;
  return !is_call_result(*v) && (root.function == nullptr || std::ranges::count(root.outputs, v) == 0);
}

/// Whether the value can take over any use of another.
inline bool can_serve_any_use(const value& v) {
  return !must_not_skip_level(&v) ||
         (v.parameter_of == nullptr && (!is_call_result(v) || v.producer->origin->function == nullptr));
}

/// The function's parameters that need an Identity, because a call uses them or nothing does.
inline std::vector<const value*> parameters_to_forward(const tables& in, graph& function) {
  std::vector<const value*> found;
  for (const value* parameter : function.arguments) {
    if (takes_identity(in, function, *parameter)) found.push_back(parameter);
  }
  if (found.empty()) return found;
  std::unordered_map<const value*, bool> has_call_as_user;
  for_each_graph(function, [&](const graph& body) {
    for (const value* output : body.outputs) has_call_as_user.try_emplace(output);
    for (const node* op : body.nodes) {
      for (const value* operand : op->operands) {
        bool& known = has_call_as_user[operand];
        known = known || op->definition != nullptr;
      }
    }
  });
  std::erase_if(found, [&](const value* parameter) {
    const auto use = has_call_as_user.find(parameter);
    return use != has_call_as_user.end() && !use->second;
  });
  return found;
}

}  // namespace regraft::detail::onnx_ir
