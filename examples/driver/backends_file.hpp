// Reads the file of the option `backends`.
#pragma once

#include <optional>
#include <string>

#include <regraft/passes/backends.hpp>

#include "driver/files.hpp"

namespace regraft::driver {

/// Gives the place and the cause if the file is not as docs/backends.md describes. From now on it is an input
/// among `files`.
std::optional<std::string> read_backends(const std::string& path, tool_files& files,
                                         passes::backend_set& into);

}  // namespace regraft::driver
