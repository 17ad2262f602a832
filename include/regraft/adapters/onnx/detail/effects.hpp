// The effects of nodes, which ONNX's schemas do not record. They come from lists of operators, and from the
// user's claim of purity.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/onnx/detail/operator_names.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/runtime_operator_names.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/handle_map.hpp>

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

/// The node's effects, without those of its subgraphs. Empty for a call, and for an operator that no list
/// names.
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

/// A node of a frozen root counts as described, since a claim of purity would not let it move.
inline bool is_described(const tables& in, const node& op) {
  return op.definition != nullptr || is_frozen(op) || listed_effects(in, op);
}

inline bool is_claimed(const tables& in, const node& op) {
  return in.claim && !is_frozen(op) && in.claim(op.name, is_described(in, op));
}

inline bool has_effects_of_callee(const tables& in, const node& op) {
  return op.callee != nullptr && op.regions.empty() && !is_frozen(op) && !is_claimed(in, op);
}

/// The effects of any node except a call that takes its effects from its callee.
inline op_effects operator_effects(const tables& in, const node& op) {
  if (is_frozen(op)) return unknown_effects;
  return is_claimed(in, op) ? op_effects{} : listed_effects(in, op).value_or(unknown_effects);
}

/// The effects of the function's own nodes. A call that takes its effects from its callee is passed to
/// `note_callee` instead.
template <std::invocable<graph*> NoteCallee>
op_effects own_function_effects(const tables& in, graph& function, NoteCallee note_callee) {
  if (function.summary) return *function.summary;
  if (function.frozen) return unknown_effects;
  // Its declared shapes may hold only for the calls that the model makes, so a speculated call could fail. An
  // outlined function can drop them instead.
  op_effects sum{.may_trap = !function.is_outlined && declares_shapes(function)};
  for_each_graph(function, [&](const graph& body) {
    for (const node* op : body.nodes) {
      if (has_effects_of_callee(in, *op)) {
        note_callee(op->callee);
      } else {
        sum |= operator_effects(in, *op);
      }
    }
  });
  return sum;
}

/// The effects of every node that a call of the function can reach. The sum is cached for each function on
/// the way, so none is read twice.
inline op_effects function_effects(const tables& in, graph& function) {
  using vertex = digraph::vertex;
  if (function.summary) return *function.summary;
  handle_map<graph*, std::hash<graph*>, op_effects> reached;
  std::vector<digraph::edge> calls;
  for (vertex f = reached.intern(&function); f < reached.size(); ++f) {
    graph& next = *reached.keys()[f];
    if (next.awaits_nodes) return unknown_effects;  // Nothing is kept, since that will change.
    const op_effects own =
        own_function_effects(in, next, [&](graph* callee) { calls.push_back({f, reached.intern(callee)}); });
    reached.at_index(f) = own;
  }
  const std::vector<vertex> components = detail::components_of(digraph{reached.size(), calls});
  std::vector<op_effects> sums(reached.size());  // Of each component.
  for (vertex f = 0; f < reached.size(); ++f) sums[components[f]] |= reached.at_index(f);
  std::ranges::sort(calls, {}, [&](digraph::edge call) { return components[call.from]; });
  for (const auto [from, to] : calls) sums[components[from]] |= sums[components[to]];
  for (vertex f = 0; f < reached.size(); ++f) reached.keys()[f]->summary = sums[components[f]];
  return sums[components.front()];
}

inline op_effects effects_of(const tables& in, const node& op) {
  return has_effects_of_callee(in, op) ? function_effects(in, *op.callee) : operator_effects(in, op);
}

}  // namespace regraft::detail::onnx_ir
