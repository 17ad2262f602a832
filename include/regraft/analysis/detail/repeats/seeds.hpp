// Where the search for repeats starts: sets of equal ops that are computed in the same way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/repeats/repeat_graph.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

namespace regraft::detail {

/// For each op, a hash of its label and those of its producers, up to `depth` steps back.
inline std::vector<std::uint64_t> producer_hashes(const repeat_graph& graph, int depth) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(graph.ops.size());
  for (const repeat_graph::op_node& op : graph.ops) hashes.push_back(summand_hash(op.label));
  for (; depth > 0; --depth) {
    // Backwards, so that an op's producers still have their hashes of the last step.
    for (digraph::vertex v = graph.dependences.size(); v-- > 0;) {
      for (const repeat_graph::slot& used : graph.slots_of(v)) {
        const digraph::vertex from = graph.producer(used);
        const bool counts =
            from < v && graph.ops[from].label != no_index && graph.ops[from].block == graph.ops[v].block;
        hashes[v] = mix_hash(hashes[v], counts ? hashes[from] : 0);
      }
    }
  }
  return hashes;
}

/// For each op, a hash of its label and those of the ops that wait for it, up to `depth` steps on.
inline std::vector<std::uint64_t> user_hashes(const repeat_graph& graph, int depth) {
  std::vector<std::uint64_t> hashes = detail::producer_hashes(graph, 0);
  for (; depth > 0; --depth) {
    for (digraph::vertex v = 0; v < graph.dependences.size(); ++v) {
      std::uint64_t sum = 0;
      for (const digraph::vertex user : graph.dependences.successors(v)) sum += summand_hash(hashes[user]);
      hashes[v] = mix_hash(hashes[v], sum);
    }
  }
  return hashes;
}

/// Each set of two or more ops whose producers agree up to `depth`, as a table of one column.
///
/// The sets are ordered by how many ops are in sets of the same size, since a program of 32 layers has many
/// sets of 32.
inline std::vector<family_table> seeds_of(const repeat_graph& graph, int depth) {
  const std::vector<std::uint64_t> hashes = detail::producer_hashes(graph, depth);
  handle_map<std::uint64_t, std::hash<std::uint64_t>, std::vector<digraph::vertex>> sets;
  for (digraph::vertex v = 0; v < graph.dependences.size(); ++v) {
    if (graph.ops[v].label != no_index) sets[hashes[v]].push_back(v);
  }
  std::vector<family_table> seeds;
  std::vector<std::uint32_t> ops_by_size(graph.ops.size() + 1);
  for (std::uint32_t i = 0; i < sets.size(); ++i) {
    const auto size = static_cast<std::uint32_t>(sets.at_index(i).size());
    ops_by_size[size] += size;
    if (size > 1) seeds.push_back({size, std::move(sets.at_index(i))});
  }
  detail::sort_by_number(seeds, [&](const family_table& seed) { return ~ops_by_size[seed.copies]; });
  return seeds;
}

}  // namespace regraft::detail
