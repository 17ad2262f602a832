// The files of the program that loaded a plugin. Only the plugins include this, since it needs LLVM.
#pragma once

#include <string>

#include <llvm/Support/CommandLine.h>

#include "driver/files.hpp"

namespace regraft::driver {

/// A pass is told nothing of files, but `opt`, `mlir-opt` and their like declare theirs to `llvm::cl`: the
/// input as a positional option, and the output as `-o`.
inline tool_files& plugin_files() {
  struct declared_files : tool_files {
    declared_files() {
      using path_option = llvm::cl::opt<std::string>;
      const llvm::cl::SubCommand& command = llvm::cl::SubCommand::getTopLevel();
      for (const llvm::cl::Option* each : command.PositionalOpts) {
        if (const auto* input = dynamic_cast<const path_option*>(each)) add_input(input->getValue());
      }
      if (const auto* output = dynamic_cast<const path_option*>(command.OptionsMap.lookup("o")))
        add_output(output->empty() ? "-" : output->getValue());
    }
  };
  static declared_files files;
  return files;
}

}  // namespace regraft::driver
