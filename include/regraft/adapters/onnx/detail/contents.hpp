// The values of attributes, weights, and the notes that regraft keeps in metadata.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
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

// An ONNX that is older than these `metadata_props` keeps them as raw bytes.
inline constexpr field function_metadata = metadata(14);
inline constexpr field node_metadata = metadata(9);
inline constexpr std::string_view backend_key = "regraft.backend";

inline std::optional<std::string> note_of(const any_message& holder, const field& notes,
                                          std::string_view key) {
  for (const auto& entry : messages_of<pb::StringStringEntryProto>(holder, notes)) {
    if (entry.key() == key) return entry.value();
  }
  return std::nullopt;
}

inline void set_note(any_message& holder, const field& notes, std::string_view key, std::string_view text) {
  std::vector<std::string> entries;
  for (const auto& entry : messages_of<pb::StringStringEntryProto>(holder, notes)) {
    if (entry.key() != key) entries.push_back(entry.SerializeAsString());
  }
  pb::StringStringEntryProto note;
  note.set_key(std::string{key});
  note.set_value(std::string{text});
  entries.push_back(note.SerializeAsString());
  set_entries(holder, notes, entries);
}

inline std::optional<std::string> backend_of(const pb::FunctionProto& function) {
  return note_of(function, function_metadata, backend_key);
}

inline void set_backend(pb::FunctionProto& function, std::string_view name) {
  set_note(function, function_metadata, backend_key, name);
}

/// A node may only have the attributes that its operator defines, so a user's number is stored in its
/// metadata. An entry that is not a decimal number is returned as text.
inline std::optional<attribute_contents> noted_number(const node& op, std::string_view key) {
  const std::optional<std::string> note = note_of(*op.proto, node_metadata, key);
  if (!note) return std::nullopt;
  const std::string& text = *note;
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return attribute_contents{{text}};
  return attribute_contents{{number}};
}

}  // namespace regraft::detail::onnx_ir
