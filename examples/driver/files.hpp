// Writes a tool's outputs whole or not at all, and keeps side outputs off its other files.
#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace regraft::driver {

namespace fs = std::filesystem;

inline std::error_code last_error() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

/// `-` is standard input. Stops soon after `limit` bytes, so that endless input is an error and not a lack of
/// memory.
inline std::error_code read_file(const std::string& path, std::size_t limit, std::string& text) {
  std::FILE* const file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) return last_error();
  std::array<char, 1U << 16U> chunk{};
  while (text.size() <= limit && std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file));
  }
  const std::error_code error = std::ferror(file) != 0 ? last_error() : std::error_code{};
  if (file != stdin) std::fclose(file);  // Side outputs are compared with standard input later.
  return error;
}

inline std::error_code write_stream(std::FILE* stream, std::string_view bytes) {
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  return written && std::fflush(stream) == 0 ? std::error_code{} : last_error();
}

inline std::error_code write_and_close(std::FILE* file, std::string_view bytes) {
  if (file == nullptr) return last_error();
  const std::error_code error = write_stream(file, bytes);
  return std::fclose(file) == 0 || error ? error : last_error();
}

/// Where a write to `path` lands. `weakly_canonical` alone stops at a link whose target is yet to be made.
inline fs::path follow_links(const fs::path& path, std::error_code& error) {
  fs::path at = fs::absolute(path, error);
  std::error_code missing;
  // A loop of links ends this too: `weakly_canonical` reports it.
  while (!error && fs::is_symlink(at = fs::weakly_canonical(at, error), missing))
    at = at.parent_path() / fs::read_symlink(at, error);
  return at;
}

inline bool is_standard_output(std::string_view path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

/// Whether writing one would destroy the other. So false for a device or a pipe, which any number may share.
inline bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  const fs::path target = follow_links(a, error);
  return !error && target == follow_links(b, error);
}

/// `-` is standard output, and a symbolic link is followed. A regular file is replaced by renaming a finished
/// one over it, so neither a full disk nor a second writer can leave half of it.
inline std::error_code write_file(const std::string& path, std::string_view bytes) {
  if (is_standard_output(path)) return write_stream(stdout, bytes);
  if (path == "/dev/stderr") return write_stream(stderr, bytes);
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  if (fs::exists(old) && !fs::is_regular_file(old))
    return write_and_close(std::fopen(path.c_str(), "wb"), bytes);

  std::error_code error;
  const fs::path target = follow_links(path, error);
  if (error) return error;
  const fs::path draft = target.parent_path() / (".regraft-" + std::to_string(std::random_device{}()));
  error = write_and_close(std::fopen(draft.c_str(), "wbx"), bytes);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  return error;
}

/// The files of one run of a tool. A side output, such as the picture of `dot=`, may replace none of the
/// others, under any spelling or link.
class tool_files {
 public:
  struct file {
    std::string path;
    std::string role;
  };

  /// `-` is standard input. `role` completes "it is ...".
  void add_input(const std::string& path, std::string role = "the input") {
    taken_.push_back({path == "-" ? "/dev/stdin" : path, std::move(role)});
  }

  /// `-` is standard output.
  void add_output(const std::string& path) { taken_.push_back({path, "the output"}); }

  /// What a write to `path` would destroy, such as "the input". Not for use beside other threads.
  [[nodiscard]] std::optional<std::string> role_of(const std::string& path) const {
    for (const file& each : taken_) {
      if ((is_standard_output(path) && is_standard_output(each.path)) ||
          is_same_file(on_disk(path), on_disk(each.path)))
        return each.role;
    }
    return std::nullopt;
  }

  /// For a caller with too many paths to ask `role_of` for each. Not for use beside other threads.
  [[nodiscard]] std::vector<file> list() const {
    std::vector<file> all = taken_;
    for (file& each : all) each.path = on_disk(each.path);
    return all;
  }

  /// Gives the cause if nothing was written. Several threads may call this at once.
  [[nodiscard]] std::optional<std::string> write_side_output(const std::string& path,
                                                             std::string_view bytes) {
    const std::scoped_lock lock{mutex_};
    const std::string failure = "cannot write '" + path + "': ";
    if (const auto role = role_of(path)) return failure + "it is " + *role;
    if (const std::error_code error = write_file(path, bytes)) return failure + error.message();
    taken_.push_back({path, "already written, for another pass or another part of the input"});
    return std::nullopt;
  }

  /// Reads a file that an option names, which from now on is an input. It is read once, since it may be a
  /// pipe. Gives the cause if it cannot be. Several threads may call this at once.
  [[nodiscard]] std::optional<std::string> read_side_input(const std::string& path, const std::string& role,
                                                           std::size_t limit, std::string& text) {
    const std::scoped_lock lock{mutex_};
    if (!side_inputs_.contains(path)) {
      const std::string failure = "cannot read '" + path + "': ";
      if (const auto other = role_of(path == "-" ? "/dev/stdin" : path); other && *other != role)
        return failure + "it is " + *other;
      std::string bytes;
      if (const std::error_code error = read_file(path, limit, bytes)) return failure + error.message();
      if (bytes.size() > limit) return failure + "it is larger than " + std::to_string(limit) + " bytes";
      add_input(path, role);
      side_inputs_[path] = std::move(bytes);
    }
    text = side_inputs_[path];
    return std::nullopt;
  }

 private:
  /// The shell may have sent standard output to a file.
  static std::string on_disk(const std::string& output) { return output == "-" ? "/dev/stdout" : output; }

  std::mutex mutex_;
  std::vector<file> taken_;
  std::map<std::string, std::string> side_inputs_;
};

}  // namespace regraft::driver
