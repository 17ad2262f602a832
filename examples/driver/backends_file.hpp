// Reads the file of the option `backends`.
#pragma once

namespace regraft::driver {

/// A base of each tool's host.
struct backends_reader {};

}  // namespace regraft::driver
