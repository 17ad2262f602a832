// Finds the parts of the tool's input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace regraft::opt {

inline constexpr std::string_view default_divider = "// -----";

struct input_part {
  std::string_view text;
  std::size_t lines_before = 0;
};

/// The texts between dividers. A divider ends its line, so one inside a string is none.
inline std::vector<input_part> split_input(std::string_view text, std::string_view divider) {
  std::vector<input_part> parts;
  std::size_t start = 0;
  std::size_t lines = 0;
  for (std::size_t at = text.find(divider); at != std::string_view::npos; at = text.find(divider, at)) {
    const std::string_view before = text.substr(start, at - start);
    at = std::min(text.find_first_not_of(" \t\r", at + divider.size()), text.size());
    if (at < text.size() && text[at] != '\n') continue;
    parts.push_back({before, lines});
    lines += static_cast<std::size_t>(std::ranges::count(before, '\n'));
    start = at;
  }
  parts.push_back({text.substr(start), lines});
  return parts;
}

}  // namespace regraft::opt
