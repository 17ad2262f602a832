// Fills the lists of a `cluster_solution` from the group of each op.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// Keeps the first entry for each pair of groups that are still apart.
template <std::invocable<digraph::vertex> GroupOf>
void keep_distinct(std::vector<cluster_solution::refused_pair>& pairs, GroupOf group_of) {
  pair_set seen;
  std::erase_if(pairs, [&](const cluster_solution::refused_pair& pair) {
    const digraph::vertex a = group_of(pair.first);
    const digraph::vertex b = group_of(pair.second);
    return a == b || !seen.insert(std::min(a, b), std::max(a, b));
  });
}

/// Lists the members, and keeps one refusal for each pair of groups. `names` has a vertex that stands for the
/// group of each op, or none; `size_of` takes such a name.
template <std::invocable<digraph::vertex> SizeOf>
void fill_lists(cluster_solution& solution, const std::vector<digraph::vertex>& names, SizeOf size_of) {
  std::erase_if(solution.refused, [&](const cluster_solution::refused_pair& pair) {
    return names[pair.first] == no_index || names[pair.second] == no_index;
  });
  detail::keep_distinct(solution.refused, [&](digraph::vertex v) { return names[v]; });

  std::vector<std::uint32_t> places(names.size(), no_index);  // Of each group's next member.
  solution.members.resize(names.size());
  for (digraph::vertex v = 0; v < names.size(); ++v) {
    if (names[v] == no_index) continue;
    auto& place = places[names[v]];
    if (place == no_index) {
      place = solution.starts.back();
      solution.starts.push_back(place + size_of(names[v]));
    }
    solution.members[place++] = v;
  }
}

}  // namespace regraft::detail
