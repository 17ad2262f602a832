// Spells the JSON files that the passes make.
#pragma once

#include <string>

#include <regraft/passes/json_value.hpp>

namespace regraft::driver {

/// A base of each tool's host, which gives it the option `json`.
struct json_writer {
  /// Bytes of a name that are not UTF-8 become U+FFFD.
  static std::string json_text(const passes::json_value& document);
  /// The same for a name in a picture.
  static std::string as_utf8(const std::string& bytes);
};

}  // namespace regraft::driver
