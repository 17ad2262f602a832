// Reads, checks and writes model files, with their external data. Each function gives the cause if it fails.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <optional>
#include <string>

namespace regraft::onnx_tool {

using failure = std::optional<std::string>;

[[nodiscard]] failure read_model(const std::filesystem::path& file, onnx::ModelProto& model);

/// Runs ONNX's checker, unless the model is too new for it. External data is looked for beside `file`.
[[nodiscard]] failure check_model(const onnx::ModelProto& model, const std::filesystem::path& file);

/// Replaces `file` whole or not at all. If `source`, where the model came from, is in another folder, its
/// external data is copied to the same relative places.
[[nodiscard]] failure write_model(const onnx::ModelProto& model, const std::filesystem::path& source,
                                  const std::filesystem::path& file);

}  // namespace regraft::onnx_tool
