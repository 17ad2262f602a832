// Writes a partition plan as JSON.
#pragma once

#include <string>

#include <regraft/passes/detail/partition/plan_record.hpp>

namespace regraft::driver {

/// A base of each tool's host, which gives it the option `json`.
struct plan_writer {
  /// docs/reading-a-plan.md has the format. Bytes of a name that are not UTF-8 become U+FFFD.
  static std::string plan_as_json(const passes::detail::plan_record& plan);
};

}  // namespace regraft::driver
