// The plan of an export, and the names of the files that it lists.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace regraft::onnx_tool {

inline constexpr const char* plan_file_name = "plan.json";

struct listed_step {
  std::string backend;
  std::string model;
  /// Empty without external data.
  std::string data;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

struct export_plan {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::set<std::string> optional_inputs;
  std::vector<listed_step> steps{};
};

/// Such as `007-npu`: distinct for each step, in their order when sorted, and safe whatever the back end is
/// called.
std::string step_file_stem(std::size_t index, std::size_t count, std::string_view backend);

[[nodiscard]] std::optional<std::string> write_plan(const export_plan& plan,
                                                    const std::filesystem::path& file);

/// The models and data files that a plan lists. Empty unless the file is one that `write_plan` could have
/// made.
std::optional<std::set<std::string>> files_of_plan(const std::filesystem::path& file);

}  // namespace regraft::onnx_tool
