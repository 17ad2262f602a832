// Draws memory over time, and packed arenas, as SVG.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace regraft::passes::detail {

/// Such as `512 B` or `1.5 MiB`.
inline std::string in_short(std::uint64_t bytes) {
  constexpr std::array units{" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
  std::size_t unit = 0;
  std::uint64_t tenths = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); bytes /= 1024, ++unit) tenths = bytes % 1024 * 10 / 1024;
  return std::to_string(bytes) + (tenths != 0 && bytes < 100 ? "." + std::to_string(tenths) : "") +
         units[unit];
}

/// One panel of a picture, with steps from left to right and bytes upwards.
struct memory_chart {
  struct box {
    std::string label;
    std::uint32_t first;
    std::uint32_t last;
    std::uint64_t offset;
    std::uint64_t size;
  };

  std::string title;
  std::size_t steps = 0;
  std::uint64_t height = 0;             // The top of the axis is at least this.
  std::vector<std::size_t> loads = {};  // By step, or none.
  std::vector<box> boxes = {};
  std::optional<std::uint64_t> line = std::nullopt;
  std::string_view line_name = {};
};

/// All coordinates are whole tenths of a pixel, so the text depends on no locale and no rounding.
class picture_writer {
 public:
  /// Titles and labels are UTF-8.
  std::string write(std::vector<memory_chart> charts) {
    const std::string size = std::to_string(std::max<std::size_t>(charts.size(), 1) * panel_height / 10);
    text_ = R"(<svg xmlns="http://www.w3.org/2000/svg" width="900" height=")" + size +
            R"(" viewBox="0 0 9000 )" + size +
            R"(0" font-family="Helvetica, Arial, sans-serif" font-size="120">)" + "\n" +
            R"(<rect width="100%" height="100%" fill="white"/>)" + "\n";
    if (charts.empty()) label(left, 300, "start", "The program has no buffers.");
    for (memory_chart& chart : charts) {
      draw(chart);
      base_ += panel_height;
    }
    return text_ + "</svg>\n";
  }

 private:
  static constexpr std::int64_t panel_height = 3100;
  static constexpr std::int64_t left = 800;
  static constexpr std::int64_t width = 8000;
  static constexpr std::int64_t plot_height = 2200;
  static constexpr std::size_t most_boxes = 5000;

  void draw(memory_chart& chart) {
    steps_ = std::max<std::size_t>(chart.steps, 1);
    top_ = std::max({chart.height, chart.line.value_or(0), std::uint64_t{1}});
    if (chart.boxes.size() > most_boxes)
      chart.title += "; the " + std::to_string(most_boxes) + " largest are drawn";
    label(left, base_ - plot_height - 220, "start", chart.title, R"( font-size="140" font-weight="bold")");
    draw_axes();
    if (!chart.loads.empty()) draw_loads(chart.loads);
    draw_boxes(chart.boxes);
    if (!chart.line) return;
    rule(y_of(*chart.line), R"(stroke="#b3261e" stroke-width="14" stroke-dasharray="70 40")");
    label(left + width, y_of(*chart.line) - 50, "end",
          std::string{chart.line_name} + " " + in_short(*chart.line), R"( fill="#b3261e")");
  }

  void draw_axes() {
    std::uint64_t stride = 1;
    while (top_ / stride > 5) stride *= 2;
    for (std::uint64_t tick = 0; tick <= top_ / stride; ++tick) {
      rule(y_of(tick * stride), R"(stroke="#d9d9d9" stroke-width="8")");
      label(left - 60, y_of(tick * stride) + 40, "end", in_short(tick * stride));
    }
    label(left, base_ + 170, "start", "0");
    label(left + (width / 2), base_ + 170, "middle", "ops, in the order in which they run");
    label(left + width, base_ + 170, "end", std::to_string(steps_));
  }

  /// Where steps share a pixel, the highest load among them shows.
  void draw_loads(const std::vector<std::size_t>& loads) {
    const std::size_t stride = (loads.size() / (width / 10)) + 1;
    text_ += R"(<path fill="#a9cdf0" stroke="#2f6fb0" stroke-width="10" d="M)" + std::to_string(left) + " " +
             std::to_string(base_);
    for (std::size_t first = 0; first < loads.size(); first += stride) {
      const std::size_t end = std::min(first + stride, loads.size());
      const std::size_t load = std::ranges::max(std::span{loads}.subspan(first, end - first));
      text_.append("V").append(std::to_string(y_of(load))).append("H").append(std::to_string(x_of(end)));
    }
    text_ += "V" + std::to_string(base_) + "Z\"/>\n";
  }

  void draw_boxes(std::vector<memory_chart::box>& boxes) {
    constexpr std::array colours{"#7fb2e5", "#8fcf86", "#f3c562", "#b79be0", "#6fcbc5", "#eba274", "#e596b6"};
    std::ranges::sort(boxes, std::greater{}, [](const memory_chart::box& each) {
      return std::tie(each.size, each.first, each.offset, each.label);
    });
    for (std::size_t i = 0; i < std::min(boxes.size(), most_boxes); ++i) {
      const auto& [name, first, last, offset, size] = boxes[i];
      const std::int64_t y = y_of(offset + size);
      text_ += "<rect" + number("x", x_of(first)) + number("y", y) +
               number("width", std::max<std::int64_t>(x_of(last + std::size_t{1}) - x_of(first), 1)) +
               number("height", std::max<std::int64_t>(y_of(offset) - y, 1)) + R"( fill=")" +
               colours[i % colours.size()] + R"(" stroke="#404040" stroke-width="3"><title>)" +
               escaped(name) + ": " + std::to_string(size) + " bytes at " + std::to_string(offset) +
               "</title></rect>\n";
    }
  }

  [[nodiscard]] std::int64_t x_of(std::size_t step) const {
    return left + static_cast<std::int64_t>(std::uint64_t{step} * width / steps_);
  }
  [[nodiscard]] std::int64_t y_of(std::uint64_t bytes) const {
    return base_ -
           static_cast<std::int64_t>(static_cast<double>(bytes) / static_cast<double>(top_) * plot_height);
  }

  static std::string number(std::string_view name, std::int64_t amount) {
    return std::string{" "}.append(name).append("=\"").append(std::to_string(amount)).append("\"");
  }

  void rule(std::int64_t y, std::string_view style) {
    text_.append("<line" + number("x1", left) + number("x2", left + width) + number("y1", y) +
                 number("y2", y) + " ");
    text_.append(style).append("/>\n");
  }

  void label(std::int64_t x, std::int64_t y, std::string_view anchor, std::string_view words,
             std::string_view style = {}) {
    text_.append("<text" + number("x", x) + number("y", y) + " text-anchor=\"").append(anchor).append("\"");
    text_.append(style).append(">" + escaped(words) + "</text>\n");
  }

  /// XML has no way to spell most control characters, so each becomes U+FFFD.
  static std::string escaped(std::string_view words) {
    std::string result;
    for (const char c : words) {
      if (c == '&' || c == '<' || c == '>') {
        result.append("&#").append(std::to_string(c)).append(";");
      } else if (static_cast<unsigned char>(c) < ' ') {
        result += "&#xFFFD;";
      } else {
        result += c;
      }
    }
    return result;
  }

  std::string text_;
  std::int64_t base_ = plot_height + 500;  // Where the present panel has its zero.
  std::size_t steps_ = 1;
  std::uint64_t top_ = 1;
};

}  // namespace regraft::passes::detail
