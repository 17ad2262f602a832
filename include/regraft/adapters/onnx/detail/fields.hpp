// Reads and writes fields by number, whether the linked ONNX library knows them or keeps them as raw bytes.
#pragma once

#include <google/protobuf/message.h>
#include <google/protobuf/unknown_field_set.h>

#include <concepts>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/schema.hpp>

namespace regraft::detail::onnx_ir {

using any_message = google::protobuf::Message;
using raw_fields = google::protobuf::UnknownFieldSet;

inline bool holds_bytes(const google::protobuf::UnknownField& raw) {
  return raw.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED;
}

inline std::string bytes_of(const raw_fields& message) {
  std::string bytes;
  return message.SerializeToString(&bytes) ? bytes : std::string{};
}

/// The entries of a field of strings or messages.
inline std::vector<std::string> entries_of(const raw_fields& message, const field& which) {
  std::vector<std::string> entries;
  for (int i = 0; i < message.field_count(); ++i) {
    const auto& raw = message.field(i);
    if (raw.number() == which.number && holds_bytes(raw)) entries.emplace_back(raw.length_delimited());
  }
  return entries;
}

/// Of a single string, or of a list of messages.
inline std::vector<std::string> entries_of(const any_message& message, const field& which) {
  const auto& access = *message.GetReflection();
  const auto* known = message.GetDescriptor()->FindFieldByNumber(which.number);
  if (known == nullptr) return entries_of(access.GetUnknownFields(message), which);
  if (!known->is_repeated()) return {access.GetString(message, known)};
  std::vector<std::string> entries;
  entries.reserve(static_cast<std::size_t>(access.FieldSize(message, known)));
  for (int i = 0; i < access.FieldSize(message, known); ++i)
    entries.push_back(access.GetRepeatedMessage(message, known, i).SerializeAsString());
  return entries;
}

inline void set_entries(raw_fields& message, const field& which, const std::vector<std::string>& entries) {
  message.DeleteByNumber(which.number);
  for (const std::string& entry : entries) message.AddLengthDelimited(which.number, entry);
}

/// With no entries, it clears a field of any type.
inline void set_entries(any_message& message, const field& which, const std::vector<std::string>& entries) {
  const auto& access = *message.GetReflection();
  const auto* known = message.GetDescriptor()->FindFieldByNumber(which.number);
  if (known == nullptr) return set_entries(*access.MutableUnknownFields(&message), which, entries);
  access.ClearField(&message, known);
  for (const std::string& entry : entries) {
    if (!known->is_repeated()) {
      access.SetString(&message, known, entry);
    } else if (!access.AddMessage(&message, known)->ParseFromString(entry)) {
      access.RemoveLast(&message, known);
    }
  }
}

/// Empty if the field is absent. The last entry counts, as in protobuf's own parser.
template <class Message>
  requires std::derived_from<Message, any_message> || std::same_as<Message, raw_fields>
std::string text_of(const Message& message, const field& which) {
  std::vector<std::string> entries = entries_of(message, which);
  return entries.empty() ? std::string{} : std::move(entries.back());
}

/// Leaves out an entry that does not parse; `unknown_field_finder` reports those.
template <std::derived_from<any_message> Entry>
std::vector<Entry> messages_of(const any_message& message, const field& which) {
  std::vector<Entry> parsed;
  for (const std::string& entry : entries_of(message, which)) {
    if (!parsed.emplace_back().ParseFromString(entry)) parsed.pop_back();
  }
  return parsed;
}

/// Clears the message's documentation and metadata, but not those of the messages inside it.
inline void clear_notes(any_message& message) {
  for (const field& each : fields_of(message.GetDescriptor()->name())) {
    if (each.is_note) set_entries(message, each, {});
  }
}

/// Looks through a message, at any depth, for a field that schema.hpp does not list.
class unknown_field_finder {
 public:
  /// Such as "field 27 of ModelProto".
  std::optional<std::string> find(const any_message& top) {
    for (open_ = {&top}; !open_.empty() && !found_;) {
      const any_message& next = *open_.back();
      open_.pop_back();
      visit(next);
    }
    return found_;
  }

 private:
  /// Protobuf's parser goes no deeper, and each level of raw bytes is copied once more.
  static constexpr int deepest = 100;

  struct raw_message {
    std::string_view type;
    std::string bytes;
    int depth;
  };

  void report(std::string_view type, int number) {
    found_ = std::string{"field "}.append(std::to_string(number)).append(" of ").append(type);
  }

  void visit(const any_message& message) {
    const auto& access = *message.GetReflection();
    const std::string_view type = message.GetDescriptor()->name();
    const std::vector<field>& listed = fields_of(type);
    present_.clear();
    access.ListFields(message, &present_);
    for (const auto* known : present_) {
      if (find_field(listed, known->number()) == nullptr) return report(type, known->number());
      if (known->message_type() == nullptr) continue;
      if (!known->is_repeated()) open_.push_back(&access.GetMessage(message, known));
      for (int i = 0; known->is_repeated() && i < access.FieldSize(message, known); ++i)
        open_.push_back(&access.GetRepeatedMessage(message, known, i));
    }
    const raw_fields& rest = access.GetUnknownFields(message);
    for (int i = 0; i < rest.field_count(); ++i) {
      // The library knows the field but not its contents: a new value of an enum, say.
      const int number = rest.field(i).number();
      if (message.GetDescriptor()->FindFieldByNumber(number) != nullptr) return report(type, number);
    }
    visit(rest, type, 0);
    for (; !raw_.empty() && !found_; raw_.pop_front()) {
      raw_fields inner;
      if (raw_.front().depth > deepest || !inner.ParseFromString(raw_.front().bytes))
        found_ = std::string{"the contents of a "}.append(raw_.front().type);
      if (!found_) visit(inner, raw_.front().type, raw_.front().depth);
    }
  }

  void visit(const raw_fields& message, std::string_view type, int depth) {
    for (int i = 0; i < message.field_count(); ++i) {
      const auto& raw = message.field(i);
      const field* listed = find_field(fields_of(type), raw.number());
      if (listed == nullptr || (!listed->holds.empty() && !holds_bytes(raw)))
        return report(type, raw.number());
      if (!listed->holds.empty())
        raw_.push_back({listed->holds, std::string{raw.length_delimited()}, depth + 1});
    }
  }

  std::vector<const any_message*> open_;
  std::deque<raw_message> raw_;
  std::vector<const google::protobuf::FieldDescriptor*> present_;
  std::optional<std::string> found_;
};

}  // namespace regraft::detail::onnx_ir
