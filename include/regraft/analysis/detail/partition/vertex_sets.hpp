// A list of disjoint sets of vertices, in two arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

struct vertex_sets {
  using vertex = digraph::vertex;

  std::vector<vertex> members;           ///< Set by set.
  std::vector<std::uint32_t> starts{0};  ///< Of each set's members, and then their end.

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(starts.size() - 1); }

  [[nodiscard]] std::span<const vertex> operator[](std::size_t set) const {
    return std::span{members}.subspan(starts[set], starts[set + 1] - starts[set]);
  }

  /// Makes a set of the members that are in none yet, if there are any.
  void close_set() {
    if (members.size() > starts.back()) starts.push_back(static_cast<std::uint32_t>(members.size()));
  }
};

/// Set `i` holds the vertices whose number is `i`, in order. Each number is below `count`, or `no_index`.
inline vertex_sets sets_by_number(std::span<const std::uint32_t> numbers, std::size_t count) {
  vertex_sets sets;
  sets.starts.resize(count + 1);
  for (const auto number : numbers) {
    if (number != no_index) ++sets.starts[number];
  }
  // Each set's end, which filling backwards turns into its start.
  std::partial_sum(sets.starts.begin(), sets.starts.end(), sets.starts.begin());
  sets.members.resize(sets.starts.back());
  for (auto v = static_cast<digraph::vertex>(numbers.size()); v-- > 0;) {
    if (numbers[v] != no_index) sets.members[--sets.starts[numbers[v]]] = v;
  }
  return sets;
}

}  // namespace regraft::detail
