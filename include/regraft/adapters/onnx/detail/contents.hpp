// The values of attributes, weights, and the note that gives a function to a back end.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/attribute_contents.hpp>

namespace regraft::detail::onnx_ir {

/// Empty for a tensor, a graph or a type, and for an attribute that the function's caller gives.
inline std::optional<attribute_contents> contents_of(const pb::AttributeProto& attribute) {
  if (!attribute.ref_attr_name().empty()) return std::nullopt;
  switch (attribute.type()) {
    case pb::AttributeProto::INT:
      return attribute_contents{{attribute.i()}};
    case pb::AttributeProto::FLOAT:
      return attribute_contents{{attribute.f()}};
    case pb::AttributeProto::STRING:
      return attribute_contents{{attribute.s()}};
    case pb::AttributeProto::INTS:
      return attribute_contents{{attribute.ints().begin(), attribute.ints().end()}, true};
    case pb::AttributeProto::FLOATS:
      return attribute_contents{{attribute.floats().begin(), attribute.floats().end()}, true};
    case pb::AttributeProto::STRINGS:
      return attribute_contents{{attribute.strings().begin(), attribute.strings().end()}, true};
    default:
      return std::nullopt;
  }
}

/// A sparse initializer that is not also an input.
inline bool is_sparse_weight(const value& v) {
  if (v.sparse == nullptr || v.home == nullptr) return false;
  return std::ranges::count(std::span{v.home->arguments}.first(v.home->input_count), &v) == 0;
}

// An ONNX that is older than a function's `metadata_props` keeps them as raw bytes.
inline constexpr field function_metadata = metadata(14);
inline constexpr std::string_view backend_key = "regraft.backend";

inline std::optional<std::string> backend_of(const pb::FunctionProto& function) {
  for (const auto& entry : messages_of<pb::StringStringEntryProto>(function, function_metadata)) {
    if (entry.key() == backend_key) return entry.value();
  }
  return std::nullopt;
}

inline void set_backend(pb::FunctionProto& function, std::string_view name) {
  std::vector<std::string> entries;
  for (const auto& entry : messages_of<pb::StringStringEntryProto>(function, function_metadata)) {
    if (entry.key() != backend_key) entries.push_back(entry.SerializeAsString());
  }
  pb::StringStringEntryProto mark;
  mark.set_key(std::string{backend_key});
  mark.set_value(std::string{name});
  entries.push_back(mark.SerializeAsString());
  set_entries(function, function_metadata, entries);
}

}  // namespace regraft::detail::onnx_ir
