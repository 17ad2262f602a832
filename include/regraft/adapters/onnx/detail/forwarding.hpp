// Which types the Identity and Constant nodes that the adapter adds can hold. Both accept more types with
// each opset.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>

#include <regraft/adapters/onnx/detail/effects.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

inline constexpr std::int64_t no_opset = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t first_opset_with_sequence_identity = 14;
inline constexpr std::int64_t first_opset_with_optional_identity = 16;

/// By number, since ONNX 1.12 has no names for the types after bfloat16.
inline std::int64_t first_opset_with(int element_type) {
  if (element_type <= pb::TensorProto::COMPLEX128) return 1;
  if (element_type == pb::TensorProto::BFLOAT16) return 13;
  if (element_type <= 20) return 19;          // Four floats of 8 bits.
  if (element_type <= 22) return 21;          // Integers of 4 bits.
  if (element_type == 23) return 23;          // FLOAT4E2M1.
  if (element_type == 24) return 24;          // FLOAT8E8M0.
  return element_type <= 26 ? 25 : no_opset;  // Integers of 2 bits.
}

/// The first opset whose Identity takes the type. None takes a map, a sparse tensor or a sequence of
/// bfloat16.
inline std::int64_t identity_opset(const pb::TypeProto& type) {
  if (type.has_tensor_type()) return first_opset_with(type.tensor_type().elem_type());
  const pb::TypeProto* inner = type.has_optional_type() ? &type.optional_type().elem_type() : &type;
  if (inner->has_sequence_type()) inner = &inner->sequence_type().elem_type();
  if (!inner->has_tensor_type() || first_opset_with(inner->tensor_type().elem_type()) > 1) return no_opset;
  return type.has_optional_type() ? first_opset_with_optional_identity : first_opset_with_sequence_identity;
}

/// Empty if neither a declaration nor the producer tells.
inline std::optional<std::int64_t> identity_opset(const value& v) {
  if (const pb::TypeProto* type = declared_type(v); type != nullptr && type->value_case() != 0)
    return identity_opset(*type);
  const node* op = v.producer;
  if (op == nullptr || op->proto == nullptr || op->name == "Identity") return std::nullopt;
  if (op->name == "ai.onnx.ml.ZipMap") return no_opset;
  if (op->name == "Optional") return first_opset_with_optional_identity;
  for (const char* name : {"OptionalGetElement", "SequenceConstruct", "SequenceEmpty", "SequenceErase",
                           "SequenceInsert", "SequenceMap", "SplitToSequence"}) {
    if (op->name == name) return first_opset_with_sequence_identity;
  }
  return is_known_operator(*op) && !is_control_flow(*op) ? std::optional<std::int64_t>{1} : std::nullopt;
}

/// The opset that a new node would have in the root, given the opsets that changed its operator. It is 0 if a
/// function and the model would disagree on the operator, which ONNX forbids.
inline std::int64_t opset_for_new_node(const tables& in, const graph& root,
                                       std::initializer_list<std::int64_t> changes) {
  const auto in_model = version_of(in.model->opset_import(), "");
  const std::int64_t fallback = in.model->ir_version() < 3 ? 1 : first_opset_with_optional_identity;
  const std::int64_t own = version_of(opsets_of(in, root), "").value_or(in_model.value_or(fallback));
  const auto divides = [&](std::int64_t change) {
    return (own < change) != (in_model.value_or(own) < change);
  };
  return std::ranges::any_of(changes, divides) ? 0 : own;
}

inline std::int64_t opset_for_identity(const tables& in, const graph& root) {
  return opset_for_new_node(in, root, {13, 14, 16, 19, 21, 23, 24, 25});
}

/// A value of unknown type has the type of some value whose type is known, or comes from an unknown operator.
inline void survey_types(tables& in) {
  for (const value& each : in.values) {
    const node* op = each.producer;
    const bool is_foreign =
        op != nullptr && op->proto != nullptr && op->callee == nullptr && !listed_effects(in, *op);
    const std::int64_t needed = identity_opset(each).value_or(is_foreign ? no_opset : 1);
    in.opset_for_any_value = std::max(in.opset_for_any_value, needed);
  }
  in.oldest_identity = no_opset;
  for (const graph* root : in.roots)
    in.oldest_identity = std::min(in.oldest_identity, opset_for_identity(in, *root));
}

/// Whether the node can leave its graph: any result that the graph outputs would then need an Identity node.
inline bool can_be_forwarded(const tables& in, const node& op) {
  if (op.parent == nullptr) return true;
  const std::int64_t opset = opset_for_identity(in, *op.origin);
  const auto yields = yields_of(*op.parent);
  return std::ranges::all_of(op.results, [&](const value* result) {
    return identity_opset(*result).value_or(std::max(in.opset_for_any_value, result->rarity.opset)) <=
               opset ||
           std::ranges::find(yields, result) == yields.end();
  });
}

/// For two values that are equal at run time: whether an Identity can make one from the other in any root.
inline bool can_stand_in(const tables& in, const value& a, const value& b) {
  const std::int64_t unknown = std::max(in.opset_for_any_value, a.rarity.opset);
  return identity_opset(a).value_or(identity_opset(b).value_or(unknown)) <= in.oldest_identity;
}

/// A subgraph's own dense initializer, of a type that Constant has there.
inline bool can_become_constant(const tables& in, const value& stored) {
  if (!stored.is_constant || stored.is_annotated || stored.home->holder == nullptr) return false;
  const graph& root = *origin_of(*stored.home);
  const int type = stored.initializer->data_type();
  const std::int64_t needed = std::max<std::int64_t>(first_opset_with(type), is_classic_float(type) ? 1 : 9);
  return !root.frozen && needed <= opset_for_new_node(in, root, {9, 11, 12, 13, 19, 21, 23, 24, 25}) &&
         needed <= opset_for_identity(in, root);
}

}  // namespace regraft::detail::onnx_ir
