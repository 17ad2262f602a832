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
  std::string result = "\"";
  for (const char c : text) {
    if (c == '&') {  // Graphviz reads entities even in a plain label.
      result += "&amp;";
      continue;
    }
    if (c == '"' || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result.append("\"");
}

}  // namespace regraft::detail
