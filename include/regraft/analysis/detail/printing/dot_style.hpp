// What the pictures of a plan share: fonts, colours and quoting.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace regraft::detail {

inline constexpr std::string_view dot_opening = R"(digraph plan {
  graph [fontname="Helvetica", fontsize=11, labeljust=l];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor=white];
  edge [fontname="Helvetica", fontsize=9, color="#555555"];
)";

inline constexpr std::string_view dot_left_out_style = R"(fillcolor="#eeeeee", color="#999999")";

inline std::string_view dot_colour(std::size_t number) {
  constexpr std::array<std::string_view, 6> colours{"#cfe3f7", "#d5ecd0", "#fbe7b8",
                                                    "#e4d7f2", "#c9ecea", "#f3dcc8"};
  return colours[number % colours.size()];
}

inline std::string dot_quoted(std::string_view text) {
  constexpr std::size_t longest_line = 8000;  // Graphviz 2.43 reads no token of more than 16 KiB.
  constexpr std::string_view hex_digits = "0123456789ABCDEF";
  std::string result = "\"";
  std::size_t line_start = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues_character = (byte & 0xC0U) == 0x80U;
    if (result.size() - line_start > longest_line && !continues_character)
      line_start = result.append("\\\n").size();
    if (c == '&') {  // Graphviz reads entities even in a plain label.
      result += "&amp;";
    } else if (c == '\n') {
      result += "\\n";
    } else if (byte < ' ' && c != '\t' && c != '\r') {  // A zero would end the string, and SVG allows none.
      result.append("\\\\x").append(1, hex_digits[byte / 16]).append(1, hex_digits[byte % 16]);
    } else {
      if (c == '"' || c == '\\') result += '\\';
      result += c;
    }
  }
  return result.append("\"");
}

}  // namespace regraft::detail
