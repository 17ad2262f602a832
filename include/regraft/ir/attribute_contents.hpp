// The value of an attribute in a form that is the same for every IR.
#pragma once

#include <cstdint>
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

}  // namespace regraft
