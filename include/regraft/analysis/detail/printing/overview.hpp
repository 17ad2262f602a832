// Draws the steps of a plan as boxes in columns. It knows no IR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/printing/dot_style.hpp>
#include <regraft/analysis/detail/printing/wording.hpp>

namespace regraft::detail {

/// An edge from an earlier box of the same block. With no values it is for effects alone.
struct overview_edge {
  std::size_t from = 0;
  byte_tally carried{};
};

/// A group, or a run of ops that are left out.
struct overview_box {
  std::optional<std::size_t> group{};
  std::string key{};
  std::size_t ops = 0;
  std::size_t copies = 0;
  std::vector<name_count> kinds{};  ///< The commonest first.
  std::vector<overview_edge> incoming{};
};

/// The steps of a network form one long chain, which Graphviz would draw as a strip many screens high. So the
/// chain is cut into columns. No edge joins two of them, which also lets Graphviz lay out each by itself, in
/// time that is linear in their number.
class overview_writer {
 public:
  /// `boxes` are in execution order.
  void add_block(const std::string& heading, std::span<const overview_box> boxes) {
    const std::size_t height = column_height(boxes);
    const std::size_t first = names_.size();
    for (const auto [i, box] : ranges::views::enumerate(boxes)) {
      names_.push_back(box.group ? "group " + std::to_string(*box.group) : "run " + std::to_string(runs_++));
      const std::size_t row = i % height;
      if (row == 0) ++columns_;
      if (row == 0 && !heading.empty()) write_heading(i == 0 ? heading : "still " + heading, first + i);
      write_box(box, first, i, row);
    }
  }

  /// The picture, under a caption that starts with `note`.
  [[nodiscard]] std::string finish(const std::string& note) const {
    std::string caption = note;
    if (!names_.empty()) {
      caption.append(counted(names_.size() - runs_, "group"))
          .append(" in colour and ")
          .append(counted(runs_, "run"));
      caption.append(" of left-out ops in grey. Read down each column.\n");
      caption.append("An edge that is not drawn is in brackets. \"2 values\" means two of unknown size.\n");
      caption.append("Constants are counted in a box, but not named.\n ");
    } else if (note.empty()) {
      caption = "no groups";
    }
    std::string text{dot_opening};
    text.append(
        "  graph [labelloc=t, fontsize=14, ranksep=0.42, nodesep=0.15, pad=0.2, pack=24, "
        "packmode=\"array_it");
    text.append(std::to_string(std::clamp<std::size_t>(columns_, 1, most_columns_abreast)));
    text.append("\", label=").append(dot_quoted(caption)).append("];\n");
    text.append(
        "  node [width=2.3, height=0.3, margin=\"0.08,0.04\"];\n  edge [fontsize=10, arrowsize=0.7, "
        "labelangle=-70];\n");
    return text.append(body_).append("}\n");
  }

 private:
  static constexpr std::size_t fewest_rows = 12;
  static constexpr std::size_t most_rows = 36;
  static constexpr std::size_t most_columns_abreast = 12;
  static constexpr std::size_t longest_edge = 4;  // In rows.
  static constexpr std::size_t line_width = 32;
  static constexpr std::size_t most_lines_of_kinds = 2;
  static constexpr std::size_t most_notes = 3;

  /// The number of boxes in a column. Where layers repeat it is a whole number of layers, so that they stand
  /// side by side and differences show.
  static std::size_t column_height(std::span<const overview_box> boxes) {
    // A box is about three times as wide as it is high.
    std::size_t square = fewest_rows;
    while (square < most_rows && square * square < 2 * boxes.size()) ++square;
    const auto is_alike = [](const overview_box& a, const overview_box& b) {
      return a.key == b.key && std::ranges::equal(a.kinds, b.kinds, {}, &name_count::name, &name_count::name);
    };
    std::size_t best = square;
    std::size_t most_alike = boxes.size() / 3;
    for (std::size_t height = std::max(fewest_rows, square * 2 / 3); height <= most_rows; ++height) {
      std::size_t alike = 0;
      for (std::size_t i = height; i < boxes.size(); ++i)
        alike += is_alike(boxes[i - height], boxes[i]) ? 1 : 0;
      if (alike <= most_alike) continue;
      most_alike = alike;
      best = height;
    }
    return best;
  }

  static std::string node(std::size_t number) { return std::string{"s"}.append(std::to_string(number)); }

  /// Where it lays columns out apart, Graphviz 2.43 loses the `label` of an edge between neighbours. A
  /// `headlabel` stays, but is centred on its point, so a longer one must stand further off.
  static std::string edge_style(const byte_tally& carried, std::size_t length) {
    if (carried.values == 0) return "style=dashed";
    const std::string text = carried.text();
    if (length > 1) return "label=" + dot_quoted(' ' + text);
    return "headlabel=" +
           dot_quoted(text).append(", labeldistance=").append(std::to_string(1 + (text.size() / 3)));
  }

  void write_heading(const std::string& heading, std::size_t top) {
    const std::string name = "above_" + node(top);
    body_.append("  ")
        .append(name)
        .append(" [shape=plaintext, label=")
        .append(dot_quoted(heading))
        .append("];\n");
    body_.append("  ").append(name).append(" -> ").append(node(top)).append(" [style=invis];\n");
  }

  /// The box is number `index` of a block that starts at number `first` of the picture.
  void write_box(const overview_box& box, std::size_t first, std::size_t index, std::size_t row) {
    const std::size_t number = first + index;
    std::string edges;
    std::vector<overview_edge> undrawn;
    bool follows_by_edge = false;
    for (const overview_edge& edge : box.incoming) {
      const std::size_t length = index - edge.from;
      if (length > std::min(row, longest_edge)) {
        undrawn.push_back({first + edge.from, edge.carried});
        continue;
      }
      follows_by_edge = follows_by_edge || length == 1;
      edges.append("  ").append(node(first + edge.from)).append(" -> ").append(node(number)).append(" [");
      edges.append(edge_style(edge.carried, length));
      edges.append(length == 1 ? ", weight=100];\n" : "];\n");
    }
    if (row > 0 && !follows_by_edge) {
      edges.append("  ").append(node(number - 1)).append(" -> ").append(node(number));
      edges.append(" [style=invis, weight=100];\n");
    }
    const std::string label = title(box, number) + kinds(box) + notes(std::move(undrawn));
    body_.append("  ").append(node(number)).append(" [").append(style(box));
    body_.append(", label=").append(dot_quoted(label)).append("];\n").append(edges);
  }

  std::string style(const overview_box& box) {
    if (!box.group) return std::string{dot_left_out_style};
    return "fillcolor=" +
           dot_quoted(dot_colour(colours_.try_emplace(box.key, colours_.size()).first->second));
  }

  /// `group 3 on npu: 12 ops`, or `run 2: 1 op left out`.
  [[nodiscard]] std::string title(const overview_box& box, std::size_t number) const {
    std::string text = names_[number];
    if (!box.key.empty()) text.append(" on ").append(box.key);
    text.append(": ").append(counted(box.ops, "op"));
    if (box.copies > 0) text.append(", ").append(std::to_string(box.copies)).append(" copied");
    return box.group ? text : text.append(" left out");
  }

  /// `4 Mul, 2 Add, Neg`, on as many lines as it may have.
  static std::string kinds(const overview_box& box) {
    std::string text;
    std::size_t lines = 0;
    std::size_t room = 0;
    for (const auto& [name, count] : box.kinds) {
      const std::string item = (count > 1 ? std::to_string(count) + ' ' : std::string{}) + name;
      if (item.size() + 2 <= room) {
        text.append(", ");
        room -= 2;
      } else if (lines++ < most_lines_of_kinds) {
        text.append(text.empty() ? "\n" : ",\n");
        room = line_width;
      } else {
        return text.append(", ...");
      }
      text.append(item);
      room -= std::min(room, item.size());
    }
    return text;
  }

  /// A line for each edge that is not drawn, the heaviest first. The last may stand for several.
  [[nodiscard]] std::string notes(std::vector<overview_edge> edges) const {
    std::ranges::sort(edges, std::greater{}, [](const overview_edge& edge) {
      return std::tuple{edge.carried.bytes, edge.carried.values, edge.from};
    });
    const std::size_t shown = edges.size() <= most_notes ? edges.size() : most_notes - 1;
    std::string text;
    for (const auto& [from, carried] : std::span{edges}.first(shown))
      text.append("\n(")
          .append(carried.values == 0 ? "after " : carried.text() + " from ")
          .append(names_[from])
          .append(")");
    if (shown == edges.size()) return text;
    byte_tally rest;
    for (const overview_edge& edge : std::span{edges}.subspan(shown)) rest.add(edge.carried);
    text.append("\n(").append(rest.values == 0 ? "after " : rest.text() + " from ");
    return text.append(std::to_string(edges.size() - shown)).append(" more)");
  }

  std::string body_;
  std::vector<std::string> names_;              // Of all boxes so far.
  std::map<std::string, std::size_t> colours_;  // By key.
  std::size_t runs_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace regraft::detail
