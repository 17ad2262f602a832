// What running a node may do, which no schema says: from the lists of operators, and from a user's claim.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <regraft/adapters/onnx/detail/operator_names.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/runtime_operator_names.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::onnx_ir {

// Each kind of state is a resource of its own.
inline constexpr op_effects may_fail{.may_trap = true};
inline constexpr op_effects draws_numbers{.reads = 1, .writes = 1, .may_trap = true};
inline constexpr op_effects updates_cache{.reads = 2, .writes = 2, .may_trap = true};
inline constexpr op_effects communicates{.reads = 4, .writes = 4, .may_trap = true, .convergent = true};

/// Defined for every operand of the right type. Any other operator can fail on a shape or an index.
inline bool is_total(const node& op) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Abs",   "Acos",        "Acosh",     "Asin",     "Asinh",      "Atan",  "Atanh",     "Ceil",
       "Celu",  "Constant",    "Cos",       "Cosh",     "Elu",        "Erf",   "Exp",       "Floor",
       "Gelu",  "HardSigmoid", "HardSwish", "Identity", "IsInf",      "IsNaN", "LeakyRelu", "Log",
       "Mish",  "Neg",         "NonZero",   "Not",      "Reciprocal", "Relu",  "Round",     "Selu",
       "Shape", "Sigmoid",     "Sign",      "Sin",      "Sinh",       "Size",  "Softplus",  "Softsign",
       "Sqrt",  "Tan",         "Tanh"});
  return std::ranges::binary_search(names, op.name);
}

/// A dropout only copies its operand if its training mode is absent, or constant and false.
inline op_effects dropout_effects(const value* training_mode) {
  return training_mode == nullptr || constant_scalar(*training_mode) == 0 ? may_fail : draws_numbers;
}

inline op_effects standard_effects(const tables& in, const node& op) {
  // The mode is an operand since opset 12, and was an attribute until 7.
  if (op.name == "Dropout")
    return default_opset(in, op) < 7 ? draws_numbers : dropout_effects(operand_at(op, 2));
  if (is_random_operator(op.name)) return draws_numbers;
  return {.may_trap = !is_total(op) || default_opset(in, op) > newest_opset};
}

/// Whether an attention of `com.microsoft` may write its present keys and values into the buffer of the past
/// ones. Empty for an operator that never does.
inline std::optional<bool> shares_past_buffer(const node& op) {
  const std::string& name = op.proto->op_type();
  if (name == "PagedAttention" || name == "SparseAttention") return true;
  // That depends on how the caller binds the buffers, which the model does not say.
  if (name == "GroupQueryAttention") return operand_at(op, 3) != nullptr || operand_at(op, 4) != nullptr;
  if (name == "MultiHeadAttention") return operand_at(op, 8) != nullptr;  // The length of the past.
  if (name != "Attention" && name != "QAttention" && name != "DecoderMaskedMultiHeadAttention" &&
      name != "DecoderMaskedSelfAttention")
    return std::nullopt;
  const pb::AttributeProto* shares = find_attribute(op, "past_present_share_buffer");
  return shares != nullptr && (shares->i() != 0 || !shares->ref_attr_name().empty());
}

/// For an operator of `com.microsoft` that has no subgraph.
inline std::optional<op_effects> microsoft_effects(const node& op) {
  const std::string& name = op.proto->op_type();
  if (name == "Gelu" || name == "QuickGelu") return op_effects{};
  if (is_plain_runtime_operator(microsoft_domain, name)) return may_fail;
  if (name == "BiasDropout" || name == "BitmaskBiasDropout") return dropout_effects(operand_at(op, 4));
  if (name == "BitmaskDropout") return dropout_effects(operand_at(op, 2));
  if (const std::optional<bool> shares = shares_past_buffer(op)) return *shares ? updates_cache : may_fail;
  return is_collective_operator(name) ? std::optional{communicates} : std::nullopt;
}

/// Without those of its subgraphs. Empty for a call, and for an operator that no list names.
inline std::optional<op_effects> listed_effects(const tables& in, const node& op) {
  if (is_known_operator(op)) return standard_effects(in, op);
  if (op.definition != nullptr || names_overload(op)) return std::nullopt;
  if (op.name == gradient) return unknown_effects;  // It depends on nodes that it names in attributes.
  const std::string& domain = op.proto->domain();
  // The other domains have had one version so far, and a later one may mean something else.
  if (!is_default_domain(domain) && version_of(opsets_of(in, *op.origin), domain) != 1) return std::nullopt;
  if (op.name == flex_attention) return may_fail;
  if (generates_sequence(op)) return op.proto->op_type() == "Sampling" ? draws_numbers : may_fail;
  if (!op.regions.empty()) return std::nullopt;
  if (domain == microsoft_domain) return microsoft_effects(op);
  return is_plain_runtime_operator(domain, op.proto->op_type()) ? std::optional{may_fail} : std::nullopt;
}

/// A description would not free a node of a frozen root.
inline bool is_described(const tables& in, const node& op) {
  return op.definition != nullptr || is_frozen(op) || listed_effects(in, op);
}

inline bool is_claimed(const tables& in, const node& op) {
  return in.claim && !is_frozen(op) && in.claim(op.name, is_described(in, op));
}

inline bool has_effects_of_callee(const tables& in, const node& op) {
  return op.callee != nullptr && op.regions.empty() && !is_frozen(op) && !is_claimed(in, op);
}

/// Of any node but a call that has the effects of its callee.
inline op_effects operator_effects(const tables& in, const node& op) {
  if (is_frozen(op)) return unknown_effects;
  return is_claimed(in, op) ? op_effects{} : listed_effects(in, op).value_or(unknown_effects);
}

/// Of every node that a call of the function can reach.
inline op_effects function_effects(const tables& in, graph& function) {
  if (function.summary) return *function.summary;
  op_effects sum;
  std::vector<graph*> open{&function};
  std::unordered_set<const graph*> seen{&function};
  while (!open.empty()) {
    graph& next = *open.back();
    open.pop_back();
    if (next.awaits_nodes || next.frozen) return unknown_effects;
    if (next.summary) {
      sum |= *next.summary;
      continue;
    }
    // Its shapes may hold only for the calls that the model makes. An outlined function can give them up.
    sum.may_trap = sum.may_trap || (!next.is_outlined && declares_shapes(next));
    for_each_graph(next, [&](const graph& body) {
      for (const node* op : body.nodes) {
        if (!has_effects_of_callee(in, *op)) {
          sum |= operator_effects(in, *op);
        } else if (seen.insert(op->callee).second) {
          open.push_back(op->callee);
        }
      }
    });
  }
  return function.summary.emplace(sum);
}

inline op_effects effects_of(const tables& in, const node& op) {
  return has_effects_of_callee(in, op) ? function_effects(in, *op.callee) : operator_effects(in, op);
}

}  // namespace regraft::detail::onnx_ir
