// Writes a partition plan as JSON.
#pragma once

namespace regraft::driver {

/// A base of each tool's host.
struct plan_writer {};

}  // namespace regraft::driver
