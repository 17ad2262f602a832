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

#include "passes/files.hpp"

namespace regraft::opt {

/// `-` is standard input. Stops soon after `limit` bytes, so that endless input is an error and not a lack of
/// memory.
inline std::error_code read_file(const std::string& path, std::size_t limit, std::string& text) {
  std::FILE* const file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return passes::detail::last_error();
  std::array<char, 1U << 16U> chunk{};
  while (text.size() <= limit && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  }
  const std::error_code error = std::ferror(file) != 0 ? passes::detail::last_error() : std::error_code{};
  if (file != stdin) std::fclose(file);  // Side outputs are compared with standard input later.
  return error;
}

}  // namespace regraft::opt
