// Reads the tool's input, and finds its parts.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "driver/files.hpp"

namespace regraft::opt {

/// `-` is standard input. Stops soon after `limit` bytes, so that endless input is an error and not a lack of
/// memory.
inline std::error_code read_file(const std::string& path, std::size_t limit, std::string& text) {
  std::FILE* const file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return driver::last_error();
  std::array<char, 1U << 16U> chunk{};
  while (text.size() <= limit && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  }
  const std::error_code error = std::ferror(file) != 0 ? driver::last_error() : std::error_code{};
  if (file != stdin) std::fclose(file);  // Side outputs are compared with standard input later.
  return error;
}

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
