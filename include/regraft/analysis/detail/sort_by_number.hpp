// A stable sort by a 32-bit key.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

namespace regraft::detail {

/// `std::stable_sort` in libstdc++ 12 draws a deprecation warning from clang 22, and range-v3's is slow to
/// compile.
template <std::movable Item, std::invocable<const Item&> NumberOf>
void sort_by_number(std::vector<Item>& items, NumberOf number_of) {
  std::vector<std::uint64_t> keys;  // The number, then the old place.
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back((std::uint64_t{number_of(item)} << 32U) | keys.size());
  std::sort(keys.begin(), keys.end());
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::uint64_t key : keys) sorted.push_back(std::move(items[static_cast<std::uint32_t>(key)]));
  items = std::move(sorted);
}

}  // namespace regraft::detail
