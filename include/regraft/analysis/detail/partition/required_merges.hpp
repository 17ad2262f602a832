// What follows from the required merges of a block: which ops go together, and which are left out together.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/vertex_sets.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

namespace regraft::detail {

/// Leaves out the op of a required merge.
inline void give_up(std::uint32_t requirement, cluster_problem& problem, cluster_solution& solution) {
  problem.keys[problem.required[requirement].op] = no_index;
  solution.unmet.push_back(requirement);
}

/// Leaves out each op whose required partner is left out, and so on. With no retries left, it leaves out
/// every op that requires a merge.
inline void drop_ops_without_partner(cluster_problem& problem, cluster_solution& solution, bool may_retry) {
  using vertex = digraph::vertex;
  if (problem.required.empty()) return;
  // Each requirement is a vertex too, after the ops, on the way from its partner to its op.
  const auto op_count = static_cast<vertex>(problem.keys.size());
  std::vector<digraph::edge> edges;
  std::vector<vertex> left_out;
  for (const auto [i, each] : ranges::views::enumerate(problem.required)) {
    if (!problem.is_candidate(each.op)) continue;
    const auto index = static_cast<std::uint32_t>(i);
    if (may_retry && problem.is_candidate(each.partner)) {
      edges.insert(edges.end(), {{each.partner, op_count + index}, {op_count + index, each.op}});
    } else {
      detail::give_up(index, problem, solution);
      left_out.push_back(each.op);
    }
  }
  const digraph consequences{op_count + problem.required.size(), edges};
  detail::for_each_tree_edge(consequences, left_out, [&](digraph::edge step) {
    if (step.from >= op_count) detail::give_up(step.from - op_count, problem, solution);
  });
}

/// From op to partner, where both are still candidates.
inline std::vector<digraph::edge> requirement_edges(const cluster_problem& problem) {
  std::vector<digraph::edge> edges;
  for (const auto& [v, partner] : problem.required) {
    if (problem.is_candidate(v) && problem.is_candidate(partner)) edges.push_back({v, partner});
  }
  return edges;
}

/// In a topological order.
inline vertex_sets strong_sets(std::size_t size, std::vector<digraph::edge> edges) {
  const digraph graph{size, edges};
  edges = std::vector<digraph::edge>{};
  auto numbers = detail::components_of(graph);
  const auto last = std::ranges::max(numbers);
  for (auto& number : numbers) number = last - number;
  return detail::sets_by_number(numbers, last + 1);
}

/// The smallest sets that meet every required merge and are acyclic together: each *hull* has the ops that
/// must be merged, and all that lies on a path between them. Every vertex is in one, most of them alone, and
/// they are in a topological order.
inline vertex_sets hulls_of(const digraph& graph, const cluster_problem& problem) {
  auto edges = detail::requirement_edges(problem);
  edges.reserve((2 * edges.size()) + graph.edge_count());
  for (std::size_t i = 0, count = edges.size(); i < count; ++i) edges.push_back({edges[i].to, edges[i].from});
  for (digraph::vertex v = 0; v < graph.size(); ++v) {
    for (const auto from : graph.predecessors(v)) edges.push_back({from, v});
  }
  return detail::strong_sets(graph.size(), std::move(edges));
}

/// Finds the hull of one set alone, by a search from each end of the stretch that it spans.
class hull_finder {
  using vertex = digraph::vertex;

 public:
  explicit hull_finder(const digraph& graph)
      : graph_(graph), marks_(graph.size()), steps_left_(effort * (graph.size() + graph.edge_count())) {}

  /// The members are in order, and so is the answer. It is empty once the searches have used up their steps.
  std::span<const vertex> hull_of(std::span<const vertex> members) {
    found_.clear();
    if (steps_left_ == 0) return found_;
    const auto reached = ++clock_;
    search(members, &digraph::successors,
           [&](vertex v) { return v < members.back() && marks_[v] != reached; });
    ++clock_;
    search(members, &digraph::predecessors, [&](vertex v) { return marks_[v] == reached; });
    std::ranges::sort(found_);
    return found_;
  }

 private:
  static constexpr std::size_t effort = 16;

  /// Boost's search would clear a colour for every vertex of the block each time.
  template <std::predicate<vertex> Enters>
  void search(std::span<const vertex> members, std::span<const vertex> (digraph::*neighbours)(vertex) const,
              Enters enters) {
    found_.assign(members.begin(), members.end());
    for (const vertex v : members) marks_[v] = clock_;
    for (std::size_t next = 0; next < found_.size(); ++next) {
      const auto list = (graph_.*neighbours)(found_[next]);
      steps_left_ -= std::min(steps_left_, 1 + list.size());
      for (const vertex v : list) {
        if (!enters(v)) continue;
        marks_[v] = clock_;
        found_.push_back(v);
      }
    }
  }

  const digraph& graph_;
  std::vector<std::uint32_t> marks_;  // The last search that reached each vertex.
  std::vector<vertex> found_;
  std::uint32_t clock_ = 0;
  std::size_t steps_left_;
};

/// Offers each hull of several ops to `take`, which says whether it could be a group.
///
/// One tie between distant ops has a hull that swallows all the units between them. So where a hull is not
/// taken, each ring of required merges in it is offered with its own hull, the narrowest first.
template <std::predicate<std::span<const digraph::vertex>> Take>
void offer_hulls(const digraph& graph, const cluster_problem& problem, Take take) {
  std::vector<bool> is_open(graph.size());
  bool any_open = false;
  const vertex_sets hulls = detail::hulls_of(graph, problem);
  for (std::uint32_t i = 0; i < hulls.size(); ++i) {
    if (hulls[i].size() == 1 || take(hulls[i])) continue;
    for (const auto v : hulls[i]) is_open[v] = true;
    any_open = true;
  }
  if (!any_open) return;

  const vertex_sets rings = detail::strong_sets(graph.size(), detail::requirement_edges(problem));
  std::vector<std::uint32_t> open;
  for (std::uint32_t i = 0; i < rings.size(); ++i) {
    if (rings[i].size() > 1 && is_open[rings[i].front()]) open.push_back(i);
  }
  detail::sort_by_number(open, [&](std::uint32_t i) { return rings[i].back() - rings[i].front(); });
  hull_finder finder{graph};
  for (const auto i : open) {
    if (const auto hull = finder.hull_of(rings[i]); !hull.empty()) take(hull);
  }
}

}  // namespace regraft::detail
