// Reads MLIR's generic syntax into the reference IR.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <regraft/reference/detail/parser.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference {

struct parse_limits {
  std::size_t max_bytes = std::size_t{1} << 30U;
  std::size_t max_depth = 1'000'000;          ///< Of regions inside regions.
  std::size_t max_bracket_depth = 1'000'000;  ///< Inside one type, attribute or location.
};

struct parse_result {
  std::optional<module> program;
  diagnostic error;  ///< The first fault, if there is no program.
};

namespace detail {

/// Why `text` is not worth scanning, or nothing.
inline std::string unreadable_input(std::string_view text, const parse_limits& limits) {
  if (text.size() > limits.max_bytes) {
    return "the input is larger than the limit of " + std::to_string(limits.max_bytes) + " bytes";
  }
  if (text.starts_with("ML\xEFR"))
    return "this is MLIR bytecode; convert it with `mlir-opt --mlir-print-op-generic`";
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return "this is UTF-16 text; save it as UTF-8";
  return {};
}

}  // namespace detail

/// Reads a program in MLIR's generic syntax. `file` names it in messages.
///
/// Unless the text is one `builtin.module`, its ops are put into a new one. Only syntax and names are
/// checked: call `verify` for the rest. Linear in the text, at any depth.
inline parse_result parse(std::string_view text, std::string_view file = "<input>",
                          const parse_limits& limits = {}) {
  if (std::string cause = detail::unreadable_input(text, limits); !cause.empty()) {
    return {std::nullopt, {std::string(file), {1, 1}, std::move(cause)}};
  }
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  module program;
  program.file = file;
  if (auto error = detail::parser(text, program, limits.max_depth, limits.max_bracket_depth).run())
    return {std::nullopt, std::move(*error)};
  return {std::move(program), {}};
}

}  // namespace regraft::reference
