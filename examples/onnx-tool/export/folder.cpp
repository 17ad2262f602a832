// A new folder is built beside its place and renamed. One that exists holds its own draft, and stays the
// folder that it is: it may be a mount point or someone's working directory, or have other files.
#include "onnx-tool/export/folder.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <system_error>
#include <utility>
#include <vector>

namespace regraft::onnx_tool {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGTERM};

}  // namespace

draft_folder::draft_folder(fs::path target) : target_(std::move(target)) {
  sigset_t held;
  sigemptyset(&held);
  for (const int number : ending_signals) {
    // One that is ignored, as under nohup, would look pending if it were held back.
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) sigaddset(&held, number);
  }
  sigprocmask(SIG_BLOCK, &held, &old_mask_);
}

draft_folder::~draft_folder() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove_all(draft_, ignored);
  sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
}

std::optional<std::string> draft_folder::create() {
  std::error_code error;
  target_exists_ = fs::exists(target_, error);
  const fs::path home = target_exists_ ? target_ : target_.parent_path();
  while (!error) {
    const fs::path wish = home / (".regraft-" + std::to_string(std::random_device{}()));
    if (!fs::create_directory(wish, error)) continue;
    draft_ = wish;
    return std::nullopt;
  }
  return "cannot write in '" + home.string() + "': " + error.message();
}

std::optional<std::string> draft_folder::publish(std::span<const std::string> outdated,
                                                 std::span<const std::string> written) {
  std::vector<std::pair<fs::path, fs::path>> moves;
  if (target_exists_) {
    for (const std::string& name : outdated) moves.emplace_back(target_ / name, draft_ / ("old-" + name));
    for (const std::string& name : written) moves.emplace_back(draft_ / name, target_ / name);
  } else {
    moves.emplace_back(draft_, target_);
  }
  std::error_code error;
  std::size_t done = 0;
  for (; done < moves.size(); ++done) {
    fs::rename(moves[done].first, moves[done].second, error);
    if (error) break;
  }
  if (!error) return std::nullopt;

  std::string cause = "cannot move '" + moves[done].first.string() + "' to '" + moves[done].second.string() +
                      "': " + error.message();
  while (done-- > 0) {
    fs::rename(moves[done].second, moves[done].first, error);
    if (error)
      return cause.append("; the earlier files are kept in '" + std::exchange(draft_, {}).string() + "'");
  }
  return cause;
}

std::optional<std::string> check_interruption() {
  sigset_t pending;
  sigpending(&pending);
  const auto is_pending = [&](int number) { return sigismember(&pending, number) == 1; };
  return std::ranges::any_of(ending_signals, is_pending) ? std::optional<std::string>{"interrupted"}
                                                         : std::nullopt;
}

}  // namespace regraft::onnx_tool
