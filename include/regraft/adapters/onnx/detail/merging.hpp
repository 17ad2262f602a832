// When CSE may replace an ONNX node by an equal one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include <range/v3/view/zip.hpp>

#include <regraft/adapters/onnx/detail/contents.hpp>
#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/merging.hpp>

namespace regraft::detail::onnx_ir {

/// Before opset 7 only the second operand was broadcast. A sharding names operands by their positions.
inline bool is_commutative(const tables& in, const node& op) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Add", "And", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Equal", "Mul", "Or", "Xor"});
  if (op.operands.size() != 2 || !std::ranges::binary_search(names, op.name) || !is_known_operator(op))
    return false;
  const std::int64_t opset = default_opset(in, op);
  return opset >= 7 && opset <= newest_opset && entries_of(*op.proto, node_devices).empty();
}

/// A gradient is taken with respect to a named value, so it tells two equal values apart.
inline bool is_trained(const tables& in) {
  const graph& main = *in.roots.front();
  return std::ssize(main.ports) > in.model->graph().output_size();
}

inline bool can_merge(const tables& in, const node& kept, const node& duplicate) {
  if (is_trained(in) || has_annotated_result(kept) || has_annotated_result(duplicate)) return false;
  if (noted_number(kept, copy_attribute_name) || noted_number(duplicate, copy_attribute_name)) return false;
  // Runtimes fuse a quantized operator only with a DequantizeLinear that has no other user.
  if (duplicate.proto->op_type() == "DequantizeLinear") return false;
  // A graph that outputs one value twice needs an Identity node, so merging that away gains nothing.
  return duplicate.name != "Identity" ||
         std::ranges::find(yields_of(*duplicate.parent), duplicate.results.front()) ==
             yields_of(*duplicate.parent).end();
}

/// A result with no `value_info` takes its duplicate's, unless that may have rested on a guard.
inline void merge(node& kept, const node& duplicate) {
  if (kept.parent != duplicate.parent) return;
  for (const auto [now, old] : ranges::views::zip(kept.results, duplicate.results)) {
    if (!now->info && !now->declared) now->info = old->info;
  }
}

}  // namespace regraft::detail::onnx_ir
