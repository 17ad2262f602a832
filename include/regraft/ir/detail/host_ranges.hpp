// Reads the ranges that an adapter returns. They need only work in a range-for, so range algorithms reject
// them.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <vector>

#include <regraft/ir/handles.hpp>

namespace regraft::detail {

template <class Range>
concept iterable = requires(Range& range) { std::begin(range) != std::end(range); };

template <iterable Range>
bool is_empty(Range&& range) {
  return !(std::begin(range) != std::end(range));
}

/// For a range that is not empty.
template <iterable Range>
bool has_one_element(Range&& range) {
  auto at = std::begin(range);
  ++at;
  return !(at != std::end(range));
}

template <iterable Range>
std::size_t count(Range&& range) {
  std::size_t total = 0;
  for ([[maybe_unused]] auto&& element : range) ++total;
  return total;
}

/// Replaces the contents of `out`. A copy is what lets a caller edit while it iterates.
template <std::copyable Element, range_of<Element> Range>
void assign(std::vector<Element>& out, Range&& range) {
  out.clear();
  for (const Element element : range) out.push_back(element);
}

template <std::copyable Element, range_of<Element> Range>
std::optional<Element> first_of(Range&& range) {
  if (detail::is_empty(range)) return std::nullopt;
  return Element{*std::begin(range)};
}

/// The element at `index`, which must exist. Linear.
template <std::regular Element, range_of<Element> Range>
Element element_at(Range&& range, std::size_t index) {
  auto at = std::begin(range);
  for (; index > 0; --index) ++at;
  return *at;
}

/// Where `wanted` first stands; the range's length if nowhere.
template <std::regular Element, range_of<Element> Range>
std::size_t index_of(Range&& range, Element wanted) {
  std::size_t index = 0;
  for (const Element element : range) {
    if (element == wanted) break;
    ++index;
  }
  return index;
}

}  // namespace regraft::detail
