// The `value_info` of outlined functions, which must hold for every call that they come to serve.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

using value_entry = std::optional<pb::ValueInfoProto>;

/// No model is raised to that version for the sake of types alone, since older runtimes would refuse it.
inline bool functions_take_value_info(const pb::ModelProto& model) {
  constexpr std::int64_t first_version = 10;
  return model.ir_version() >= first_version;
}

/// What a new function says about a value that it takes or makes. The writer gives the entry its name.
inline value_entry entry_in_new_function(const tables& in, const value& v) {
  const pb::TypeProto* type = declared_type(v);
  if (type == nullptr || !functions_take_value_info(*in.model)) return std::nullopt;
  value_entry entry = v.info.value_or(pb::ValueInfoProto{});
  *entry->mutable_type() = *type;
  return entry;
}

/// One for each parameter, result and output of the function, in that order. Not those of its subgraphs.
inline std::vector<value_entry*> value_entries(graph& function) {
  std::vector<value_entry*> entries;
  entries.reserve(function.arguments.size() + function.nodes.size() + function.ports.size());
  for (value* argument : function.arguments) entries.push_back(&argument->info);
  for (const node* op : function.nodes) {
    for (value* result : op->results) entries.push_back(&result->info);
  }
  for (port& place : function.ports) entries.push_back(&place.forwarder_info);
  return entries;
}

/// Leaves in `kept` what is true of both: the dimensions, the rank or the element type that they share.
inline void widen(value_entry& kept, const value_entry& other) {
  if (!kept || (other && kept->type().SerializeAsString() == other->type().SerializeAsString())) return;
  if (!other || !kept->type().has_tensor_type() ||
      kept->type().tensor_type().elem_type() != other->type().tensor_type().elem_type())
    return kept.reset();
  auto& ours = *kept->mutable_type()->mutable_tensor_type();
  const auto& theirs = other->type().tensor_type();
  if (!ours.has_shape() || !theirs.has_shape() || ours.shape().dim_size() != theirs.shape().dim_size())
    return ours.clear_shape();
  for (int axis = 0; axis < ours.shape().dim_size(); ++axis) {
    auto& dimension = *ours.mutable_shape()->mutable_dim(axis);
    if (dimension.SerializeAsString() != theirs.shape().dim(axis).SerializeAsString()) dimension.Clear();
  }
}

/// `function` takes over a call of `twin`, whose nodes are the same and in the same order.
inline void widen_types(graph& function, graph& twin) {
  if (!function.is_outlined || std::exchange(twin.widened, &function) == &function) return;
  const std::vector<value_entry*> ours = value_entries(function);
  const std::vector<value_entry*> theirs = value_entries(twin);
  for (std::size_t i = 0; i < ours.size(); ++i)
    widen(*ours[i], ours.size() == theirs.size() ? *theirs[i] : std::nullopt);
}

/// For a speculated call: drops the `value_info` of each outlined function that it can reach.
inline void forget_types(graph& function) {
  for (std::vector<graph*> open{&function}; !open.empty();) {
    graph& next = *open.back();
    open.pop_back();
    if (next.function == nullptr || std::exchange(next.is_speculated, true)) continue;
    open.insert(open.end(), next.callees.begin(), next.callees.end());
    if (!next.is_outlined) continue;
    for (value_entry* entry : value_entries(next)) entry->reset();
    set_entries(*next.function, function_value_info, {});
  }
}

}  // namespace regraft::detail::onnx_ir
