// A stable sort by a 32-bit key.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

namespace regraft::detail {

/// With libstdc++ 12, both of the standard stable sorts draw a deprecation warning from clang 22.
template <std::movable Item, std::invocable<const Item&> NumberOf>
void sort_by_number(std::vector<Item>& items, NumberOf number_of) {
  std::vector<std::uint64_t> keys;  // The number, then the old place.
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back((std::uint64_t{number_of(item)} << 32U) | keys.size());
  std::ranges::sort(keys);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::uint64_t key : keys) sorted.push_back(std::move(items[static_cast<std::uint32_t>(key)]));
  items = std::move(sorted);
}

}  // namespace regraft::detail
