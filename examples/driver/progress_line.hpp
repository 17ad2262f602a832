// One line on a terminal that says how far a long search has come.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <optional>
#include <string>

namespace regraft::driver {

/// A base of a tool's host. It writes nothing unless standard error is a terminal, and the search takes a
/// while.
class progress_line {
 public:
  /// Empty text removes the line.
  void show_progress(const std::string& text) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (!due_) due_ = now + 300ms;
    if (text.empty()) due_.reset();
    if (text.empty() ? !is_shown_ : now < *due_ || isatty(STDERR_FILENO) == 0) return;
    std::fputs(("\r" + text + "\033[K").c_str(), stderr);
    is_shown_ = !text.empty();
    if (is_shown_) due_ = now + 100ms;
  }

 private:
  std::optional<std::chrono::steady_clock::time_point> due_;
  bool is_shown_ = false;
};

}  // namespace regraft::driver
