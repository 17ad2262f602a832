// Reads the tool's input, and writes its output whole or not at all. `-` names the standard stream.
#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

namespace regraft::opt {

inline std::error_code last_error() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

/// Stops soon after `limit` bytes, so that endless input is an error of the parser's and not a lack of
/// memory.
inline std::error_code read_file(const std::string& path, std::size_t limit, std::string& text) {
  std::FILE* const file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return last_error();
  std::array<char, 1U << 16U> chunk{};
  while (text.size() <= limit && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  }
  const std::error_code error = std::ferror(file) != 0 ? last_error() : std::error_code{};
  std::fclose(file);
  return error;
}

inline std::error_code write_and_close(std::FILE* file, std::string_view text) {
  if (file == nullptr) return last_error();
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && written ? std::error_code{} : last_error();
}

/// A regular file is replaced by renaming a finished one over it, so a full disk cannot leave half of it.
inline std::error_code write_file(const std::string& path, std::string_view text) {
  namespace fs = std::filesystem;
  if (path == "-") return write_and_close(stdout, text);
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old))
    return write_and_close(std::fopen(path.c_str(), "wb"), text);

  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error;
  const std::string draft = target.string() + '.' + std::to_string(std::random_device{}());
  error = write_and_close(std::fopen(draft.c_str(), "wb"), text);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  return error;
}

}  // namespace regraft::opt
