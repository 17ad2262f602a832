// The shared passes as commands on an ONNX model in memory.
#pragma once

#include <onnx/onnx_pb.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/passes/settings.hpp>

#include "driver/files.hpp"

namespace regraft::onnx_tool {

struct command {
  std::string_view name;
  std::string_view summary;
  std::vector<passes::option> options;
  /// Otherwise it takes no `-o`, and its answer is the `output` of its outcome.
  bool writes_model = true;
  /// Otherwise `-o` is optional, and gets the model as it was.
  bool edits_model = true;
};

struct outcome {
  std::vector<std::string> remarks;
  std::optional<std::string> error;
  std::vector<std::string> warnings{};
  /// For standard output, from a command that writes no model.
  std::string output{};
};

std::vector<command> commands();

std::optional<command> find_command(std::string_view name);

/// False for an option of a shared pass that means nothing for ONNX.
bool applies_to_onnx(std::string_view option);

/// Puts the nodes of every graph in topological order. Gives the cause if there is none, or if a name does
/// not resolve.
std::optional<std::string> sort_nodes(onnx::ModelProto& model, bool& was_sorted);

/// `options` holds the options of `which`. Under `dry-run` the model is edited all the same.
outcome run(const command& which, const passes::settings& options, onnx::ModelProto& model,
            driver::tool_files& files);

}  // namespace regraft::onnx_tool
