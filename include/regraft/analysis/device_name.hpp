// Device names such as `/job:a/replica:1/task:2/device:GPU:3`, and the question which device an op is on.
#pragma once

#include <charconv>
#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <regraft/ir/traits.hpp>

namespace regraft {

/// A parsed TensorFlow device name. An empty field is unset. Two spellings of one device compare equal, so
/// this can serve as a partition key.
struct device_name {
  std::optional<std::string> job;
  std::optional<int> replica;
  std::optional<int> task;
  std::optional<std::string> type;
  std::optional<int> id;

  friend auto operator<=>(const device_name&, const device_name&) = default;
};

namespace detail {

/// Each member consumes what it reads, and returns false if that is not there.
struct device_scanner {
  std::string_view rest;

  static constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_letter(char c) { return letters.find(c) != std::string_view::npos; }

  bool literal(std::string_view text) {
    if (!rest.starts_with(text)) return false;
    rest.remove_prefix(text.size());
    return true;
  }

  bool identifier(std::optional<std::string>& field) {
    field.reset();
    if (literal("*")) return true;
    if (rest.empty() || !is_letter(rest.front())) return false;
    std::size_t size = 1;
    while (size < rest.size() && (is_letter(rest[size]) || is_digit(rest[size]) || rest[size] == '_')) ++size;
    field = rest.substr(0, size);
    return literal(*field);
  }

  bool number(std::optional<int>& field) {
    field.reset();
    if (literal("*")) return true;
    if (rest.empty() || !is_digit(rest.front())) return false;
    const char* const first = rest.data();
    const auto [stop, error] = std::from_chars(first, first + rest.size(), field.emplace());
    rest.remove_prefix(static_cast<std::size_t>(stop - first));
    return error == std::errc{};
  }

  bool part(device_name& name) {
    if (literal("/job:")) return identifier(name.job);
    if (literal("/replica:")) return number(name.replica);
    if (literal("/task:")) return number(name.task);
    if (literal("/device:")) {
      name.id.reset();
      return identifier(name.type) && (!literal(":") || number(name.id));
    }
    if (literal("/cpu:") || literal("/CPU:")) {
      name.type = "CPU";
    } else if (literal("/gpu:") || literal("/GPU:")) {
      name.type = "GPU";
    } else {
      return false;
    }
    return number(name.id);
  }
};

}  // namespace detail

/// Parses a device name. Parts may come in any order, the last of a kind wins, and `*` unsets a field.
/// Returns nothing if the text is not a device name, or a number in it does not fit an `int`.
inline std::optional<device_name> parse_device_name(std::string_view text) {
  device_name name;
  detail::device_scanner scanner{text == "/" ? std::string_view{} : text};
  while (!scanner.rest.empty()) {
    if (!scanner.part(name)) return std::nullopt;
  }
  return name;
}

/// The canonical spelling of the name: its set fields, in the usual order.
inline std::string to_string(const device_name& name) {
  std::string text;
  if (name.job) text.append("/job:").append(*name.job);
  if (name.replica) text.append("/replica:").append(std::to_string(*name.replica));
  if (name.task) text.append("/task:").append(std::to_string(*name.task));
  if (name.type || name.id) {
    text.append("/device:").append(name.type.value_or("*"));
    text.append(":").append(name.id ? std::to_string(*name.id) : "*");
  }
  return text;
}

/// The device that the op's attribute names. Empty if the op has no such attribute, or its text does not
/// parse.
template <readable_ir Ir>
std::optional<device_name> device_of(Ir& ir, op_t<Ir> op, std::string_view attribute = "device") {
  const auto text = ir_traits<Ir>::attribute_text(ir, op, attribute);
  return text ? parse_device_name(*text) : std::nullopt;
}

/// Whether the op's device has both a type and an id, and `TYPE:id` starts with `query`. The test is
/// case-sensitive.
template <readable_ir Ir>
bool has_device(Ir& ir, op_t<Ir> op, std::string_view query, std::string_view attribute = "device") {
  const auto name = regraft::device_of(ir, op, attribute);
  return name && name->type && name->id && (*name->type + ":" + std::to_string(*name->id)).starts_with(query);
}

}  // namespace regraft
