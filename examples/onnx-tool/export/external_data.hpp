// Gives a model a file of external data that holds its own tensors and nothing else.
#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>

#include "onnx-tool/model_file.hpp"

namespace regraft::onnx_tool {

/// Copies the bytes of each external tensor to the new `file`, a piece at a time, and points the tensor
/// there. The model is to lie beside `file`. Its locations are relative to `source_folder` until then.
[[nodiscard]] failure gather_external_data(onnx::ModelProto& model,
                                           const std::filesystem::path& source_folder,
                                           const std::filesystem::path& file);

}  // namespace regraft::onnx_tool
