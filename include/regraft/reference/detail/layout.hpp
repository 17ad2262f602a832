// Where the elements of a memref lie in its cell, and how each of MLIR's views changes that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <range/v3/view/reverse.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

/// Positions wrap around, so a view may say anything; each access checks that it is in the cell.
struct layout {
  struct axis {
    std::int64_t size = 0;
    std::uint64_t stride = 0;
  };

  std::uint64_t offset = 0;
  std::vector<axis> axes{};

  /// Adds axes in row-major order, the last with this stride.
  void append(std::span<const std::int64_t> sizes, std::uint64_t stride) {
    axes.resize(axes.size() + sizes.size());
    auto next = axes.rbegin();
    for (auto size = sizes.rbegin(); size != sizes.rend(); ++size, ++next) {
      *next = {*size, stride};
      stride *= static_cast<std::uint64_t>(*size);
    }
  }

  /// It stops growing at 2^62.
  [[nodiscard]] std::size_t element_count() const {
    constexpr std::size_t most = std::size_t{1} << 31U;
    std::size_t count = 1;
    for (const axis& each : axes)
      count = std::min(count, most) * std::min(static_cast<std::size_t>(each.size), most);
    return count;
  }

  /// The position in the cell of the element that has this index in row-major order.
  [[nodiscard]] std::uint64_t position(std::size_t element) const {
    std::uint64_t found = offset;
    for (const axis& each : ranges::views::reverse(axes)) {
      found += element % static_cast<std::size_t>(each.size) * each.stride;
      element /= static_cast<std::size_t>(each.size);
    }
    return found;
  }
};

/// Reads one view op. Each function gives nothing if the op is malformed.
class view_reader {
  using numbers = std::vector<std::int64_t>;

 public:
  /// `dynamic` holds the op's operands after the first.
  view_reader(const module& program, const op& view, const layout& source,
              std::span<const std::int64_t> dynamic)
      : program_(&program), view_(&view), source_(&source), dynamic_(dynamic) {}

  std::optional<layout> subview() {
    const auto offsets = mixed_list("static_offsets");
    const auto sizes = mixed_list("static_sizes");
    const auto steps = mixed_list("static_strides");
    const std::size_t rank = source_->axes.size();
    if (!offsets || !sizes || !steps || offsets->size() != rank || sizes->size() != rank ||
        steps->size() != rank)
      return std::nullopt;
    // A result of a lower rank drops axes of size 1. It does not matter which, since their index is 0.
    std::string_view extents = program_->resolve(view_->results[0]->type);
    extents.remove_prefix(extents.find('<') + 1);
    layout part{source_->offset};
    const numbers declared = integer_array(text("static_sizes")).value_or(numbers{});
    for (std::size_t i = 0; i < rank; ++i) {
      const std::uint64_t stride = source_->axes[i].stride;
      part.offset += static_cast<std::uint64_t>((*offsets)[i]) * stride;
      if (declared[i] == 1 && !extents.starts_with("1x")) continue;
      extents.remove_prefix(extents.find('x') + 1);
      part.axes.push_back({(*sizes)[i], static_cast<std::uint64_t>((*steps)[i]) * stride});
    }
    return part;
  }

  /// Its offset counts from the start of the cell.
  std::optional<layout> reinterpret() {
    const auto offsets = mixed_list("static_offsets");
    const auto sizes = mixed_list("static_sizes");
    const auto strides = mixed_list("static_strides");
    if (!offsets || !sizes || !strides || offsets->size() != 1 || sizes->size() != strides->size())
      return std::nullopt;
    layout made{static_cast<std::uint64_t>(offsets->front())};
    for (const auto [size, stride] : ranges::views::zip(*sizes, *strides))
      made.axes.push_back({size, static_cast<std::uint64_t>(stride)});
    return made;
  }

  std::optional<layout> expand() {
    const auto sizes = mixed_list("static_output_shape");
    const auto groups = group_sizes(sizes ? sizes->size() : 0);
    if (!sizes || !groups || groups->size() != source_->axes.size()) return std::nullopt;
    layout made{source_->offset};
    if (groups->empty()) made.append(*sizes, 1);
    for (const auto [count, whole] : ranges::views::zip(*groups, source_->axes))
      made.append(std::span{*sizes}.subspan(made.axes.size(), count), whole.stride);
    return made;
  }

  std::optional<layout> collapse() {
    const auto groups = group_sizes(source_->axes.size());
    if (!groups) return std::nullopt;
    layout made{source_->offset};
    std::span<const layout::axis> rest = source_->axes;
    for (const std::size_t count : *groups) {
      std::uint64_t size = 1;
      std::uint64_t stride = 0;
      for (const layout::axis& part : rest.first(count)) {
        size *= static_cast<std::uint64_t>(part.size);
        if (part.size != 1) stride = part.stride;
      }
      made.axes.push_back({static_cast<std::int64_t>(size), stride});
      rest = rest.subspan(count);
    }
    return made;
  }

  /// The map is printed as `affine_map<(d0, d1) -> (d1, d0)>`.
  std::optional<layout> transpose() {
    std::string_view printed = text("permutation");
    printed.remove_prefix(std::min(printed.find('<'), printed.size()));
    const auto map = split_function_type(between(printed, '<', '>').value_or(""));
    if (!map || map->inputs.size() != source_->axes.size()) return std::nullopt;
    layout made{source_->offset};
    for (const std::string_view name : map->results) {
      const auto found = std::ranges::find(map->inputs, name);
      if (found == map->inputs.end()) return std::nullopt;
      made.axes.push_back(source_->axes[static_cast<std::size_t>(found - map->inputs.begin())]);
    }
    return made;
  }

 private:
  [[nodiscard]] std::string_view text(std::string_view name) const {
    return attribute_text(*program_, *view_, name);
  }

  /// Reads a list of static and dynamic entries. `INT64_MIN` marks a dynamic one, which is the next operand.
  std::optional<numbers> mixed_list(std::string_view name) {
    auto list = integer_array(text(name));
    if (!list) return std::nullopt;
    for (std::int64_t& number : *list) {
      if (number != INT64_MIN) continue;
      if (dynamic_.empty()) return std::nullopt;
      number = dynamic_.front();
      dynamic_ = dynamic_.subspan(1);
    }
    return list;
  }

  /// How many axes each group of the reassociation has. There are none for a rank of 0, or else `rank` in
  /// all.
  [[nodiscard]] std::optional<std::vector<std::size_t>> group_sizes(std::size_t rank) const {
    const auto groups = array_items(text("reassociation"));
    if (!groups) return std::nullopt;
    std::vector<std::size_t> counts;
    std::size_t total = 0;
    for (const std::string_view group : *groups)
      total += counts.emplace_back(split_list(between(group, '[', ']').value_or("")).size());
    return counts.empty() || total == rank ? std::optional{counts} : std::nullopt;
  }

  const module* program_;
  const op* view_;
  const layout* source_;
  std::span<const std::int64_t> dynamic_;
};

}  // namespace regraft::reference::detail
