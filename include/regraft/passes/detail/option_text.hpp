// Reads the values of options: numbers, and bindings of dimensions.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include <regraft/ir/sizes.hpp>

namespace regraft::passes::detail {

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Takes the first item off a list with commas.
inline std::string_view take_item(std::string_view& text) {
  const std::string_view item = text.substr(0, text.find(','));
  text.remove_prefix(std::min(item.size() + 1, text.size()));
  return trimmed(item);
}

inline std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && stop == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// Reads `512`, `8GB` or `64KiB`. Empty if the text is none of those, or the result does not fit.
inline std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  std::uint64_t unit = 1;
  if (text.ends_with('B')) {
    const bool is_binary = text.ends_with("iB");
    text.remove_suffix(is_binary ? 2 : 1);
    const std::size_t power = text.empty() ? 0 : std::string_view{"KMGT"}.find(text.back()) + 1;
    if (power == 0) return std::nullopt;
    text.remove_suffix(1);
    for (std::size_t i = 0; i < power; ++i) unit *= is_binary ? 1024 : 1000;
  }
  const auto count = parse_number(text);
  return count && *count <= UINT64_MAX / unit ? std::optional{*count * unit} : std::nullopt;
}

/// Reads `seq=64,batch=2,8`. Gives what is wrong with the text, in words that follow the option's name.
inline std::optional<std::string> read_dimensions(std::string_view text, dimension_values& into) {
  while (!text.empty()) {
    const std::string_view item = take_item(text);
    if (item.empty()) continue;

    const std::size_t equals = item.rfind('=');
    const bool has_name = equals != std::string_view::npos;
    std::string_view name = has_name ? trimmed(item.substr(0, equals)) : "?";
    const auto extent = parse_number(has_name ? trimmed(item.substr(equals + 1)) : item);
    if (name.empty() || !extent)
      return std::string{"takes NAME=N or N, with a whole number N, not '"}.append(item).append("'");
    if (name == "?" || name == "*") name = {};

    const auto earlier = into.bindings().find(name);
    if (earlier != into.bindings().end() && earlier->second != *extent) {
      return "binds " + (name.empty() ? "the other dimensions" : std::string{"'"}.append(name).append("'")) +
             " to both " + std::to_string(earlier->second) + " and " + std::to_string(*extent);
    }
    into.bind(name, *extent);
  }
  return std::nullopt;
}

}  // namespace regraft::passes::detail
