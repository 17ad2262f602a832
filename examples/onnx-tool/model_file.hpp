// Reads, checks and writes model files, with their external data. Each function gives the cause if it fails.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace regraft::onnx_tool {

using failure = std::optional<std::string>;

/// `-` is standard input.
[[nodiscard]] failure read_model(const std::filesystem::path& file, onnx::ModelProto& model);

/// The files of external data that the model refers to, relative to its folder.
std::set<std::filesystem::path> data_files(const onnx::ModelProto& model);

/// The folders in which a reader of `file` looks for its data: its own, and its target's if it is a link.
/// None for standard output, a pipe or a device.
std::vector<std::filesystem::path> data_folders(const std::filesystem::path& source,
                                                const std::filesystem::path& file);

/// Whether the model has its opsets, the functions that regraft made, and its external data beside `file`.
[[nodiscard]] failure check_complete(const onnx::ModelProto& model, const std::filesystem::path& file);

/// Runs ONNX's checker, unless the model is too new for it. External data is looked for beside `file`.
[[nodiscard]] failure run_checker(const onnx::ModelProto& model, const std::filesystem::path& file);

/// Replaces `file` whole or not at all. If `source`, where the model came from, is in another folder, its
/// external data is copied to the same relative places. `-` is standard output.
[[nodiscard]] failure write_model(const onnx::ModelProto& model, const std::filesystem::path& source,
                                  const std::filesystem::path& file);

}  // namespace regraft::onnx_tool
