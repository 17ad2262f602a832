// What a pass hands to its host to be written as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace regraft::passes {

/// The library decides the fields of a file, and the host's `json_text` only serialises them, with whichever
/// JSON library it has. The depth depends on the format alone, so a host may recurse.
struct json_value {
  struct field;
  using list = std::vector<json_value>;
  using object = std::vector<field>;  ///< In the order in which to write them.

  /// `std::monostate` is null. A string has the bytes of a name in the program, which need not be UTF-8.
  std::variant<std::monostate, bool, std::uint64_t, std::string, list, object> content;
};

struct json_value::field {
  std::string_view key;  ///< A string literal, unique within its object.
  json_value value;
};

}  // namespace regraft::passes
