// The value of an attribute in a form that is the same for every IR.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace regraft {

/// A number, a string, or a flat list of those. A truth value is the number 0 or 1.
struct attribute_contents {
  /// A `float` stands for every number that rounds to it.
  using item = std::variant<std::int64_t, float, double, std::string>;

  /// Exactly one, unless it is a list.
  std::vector<item> items{};
  bool is_list = false;
};

namespace detail {

/// Empty unless the attribute is there, and is one whole number.
inline std::optional<std::int64_t> integer_in(const std::optional<attribute_contents>& contents) {
  if (!contents || contents->is_list || contents->items.empty()) return std::nullopt;
  const auto* const number = std::get_if<std::int64_t>(&contents->items.front());
  return number != nullptr ? std::optional{*number} : std::nullopt;
}

}  // namespace detail
}  // namespace regraft
