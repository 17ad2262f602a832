// Sets of blocks with one entry, as `outline_blocks` takes them: cold paths, and random ones for testing.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <regraft/analysis/post_dominance.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/hashing.hpp>

namespace regraft::detail {

/// Vertices of a region's control-flow graph. The first is the entry.
using block_set = std::vector<digraph::vertex>;

/// The blocks that run only on the way to, or after, one that `is_marked`.
template <readable_ir Ir, std::predicate<digraph::vertex> Marked>
std::vector<bool> cold_blocks(const region_flow<Ir>& flow, Marked is_marked) {
  using vertex = digraph::vertex;
  const auto order = flow.loops.order();
  std::vector<bool> cold(flow.graph.size());
  for (const vertex v : order) cold[v] = is_marked(v);
  if (std::ranges::none_of(order, [&](vertex v) -> bool { return cold[v]; })) return cold;

  const auto is_cold = [&](vertex v) { return v != digraph::null_vertex() && cold[v]; };
  const post_dominator_tree after{flow.graph};
  for (std::size_t place = order.size(); place-- > 0;) {
    const vertex v = order[place];
    const auto next = flow.graph.successors(v);
    const bool only_leads_there = !next.empty() && std::ranges::all_of(next, is_cold);
    cold[v] = cold[v] || only_leads_there || is_cold(after.immediate_post_dominator(v));
  }
  for (const vertex v : order) cold[v] = cold[v] || is_cold(flow.dominators.immediate_dominator(v));
  return cold;
}

/// Divides the reachable blocks that are `wanted` into the largest sets with one entry. The region's entry
/// block is in none. The header of a loop is in one only together with its whole loop.
template <readable_ir Ir>
std::vector<block_set> single_entry_sets(const region_flow<Ir>& flow, const std::vector<bool>& wanted) {
  using vertex = digraph::vertex;
  const auto order = flow.loops.order();
  // A loop is one stretch of the order, so these counts tell whether all of it is wanted.
  std::vector<std::size_t> unwanted_before(order.size() + 1);
  for (std::size_t place = 0; place < order.size(); ++place)
    unwanted_before[place + 1] = unwanted_before[place] + (wanted[order[place]] ? 0 : 1);
  const auto is_whole = [&](vertex loop) {
    const std::size_t first = flow.loops.position(loop);
    return flow.loops.is_natural(loop) &&
           unwanted_before[first] == unwanted_before[first + flow.loops.members(loop).size()];
  };

  std::vector<block_set> sets;
  std::vector<std::uint32_t> set_of_block(flow.graph.size(), no_index);
  for (const vertex v : order.subspan(1)) {
    if (!wanted[v] || (flow.loops.is_header(v) && !is_whole(v))) continue;
    const std::uint32_t above = set_of_block[flow.dominators.immediate_dominator(v)];
    const bool joins =
        above != no_index && std::ranges::all_of(flow.graph.predecessors(v), [&](vertex from) {
          return flow.loops.position(from) >= flow.loops.position(v) || set_of_block[from] == above;
        });
    set_of_block[v] = joins ? above : static_cast<std::uint32_t>(sets.size());
    (joins ? sets[above] : sets.emplace_back()).push_back(v);
  }
  return sets;
}

/// Small sets that share no block, of any shape: parts of loops and of conditionals too.
template <readable_ir Ir>
std::vector<block_set> random_sets(const region_flow<Ir>& flow, std::uint64_t& state) {
  using vertex = digraph::vertex;
  constexpr std::uint64_t largest = 8;
  const auto below = [&](std::uint64_t bound) { return ((state = mix_hash(state, bound)) >> 32U) % bound; };
  std::vector<block_set> sets;
  std::vector<bool> taken(flow.graph.size());
  for (const vertex entry : flow.loops.order().subspan(1)) {
    if (taken[entry] || below(2) == 0) continue;
    block_set members{entry};
    const auto is_member = [&](vertex v) { return std::ranges::find(members, v) != members.end(); };
    const std::uint64_t size = 1 + below(largest);
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const vertex v : flow.graph.successors(members[next])) {
        if (members.size() < size && !taken[v] && !is_member(v) && flow.dominators.dominates(entry, v))
          members.push_back(v);
      }
    }
    const auto has_side_entry = [&](vertex v) {
      return v != entry && std::ranges::any_of(flow.graph.predecessors(v), [&](vertex from) {
               return flow.dominators.is_reachable(from) && !is_member(from);
             });
    };
    for (auto stray = std::ranges::find_if(members, has_side_entry); stray != members.end();
         stray = std::ranges::find_if(members, has_side_entry))
      members.erase(stray);
    for (const vertex v : members) taken[v] = true;
    sets.push_back(std::move(members));
  }
  return sets;
}

}  // namespace regraft::detail
