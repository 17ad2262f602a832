// Fills a folder with files all at once, or not at all.
#pragma once

#include <csignal>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace regraft::onnx_tool {

/// A hidden folder in which files are written before anyone can see them. Unless they are published, they go
/// when the draft does. Until then the signals that would end the tool are held back.
class draft_folder {
 public:
  /// `target` is absolute, and has no links. It need not exist, but its parent must.
  explicit draft_folder(std::filesystem::path target);
  draft_folder(const draft_folder&) = delete;
  draft_folder& operator=(const draft_folder&) = delete;
  ~draft_folder();

  [[nodiscard]] std::optional<std::string> create();
  [[nodiscard]] const std::filesystem::path& path() const { return draft_; }

  /// Takes the files `outdated` out of the target, first to last, and then puts `written` in, first to last.
  /// If one of them cannot move, those that did go back.
  [[nodiscard]] std::optional<std::string> publish(std::span<const std::string> outdated,
                                                   std::span<const std::string> written);

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;  // Empty while there is nothing to remove.
  bool target_exists_ = false;
  sigset_t old_mask_{};
};

/// A failure if a draft holds back a signal. Long work asks now and then, and returns, so that the draft goes
/// before the signal arrives.
[[nodiscard]] std::optional<std::string> check_interruption();

}  // namespace regraft::onnx_tool
