// Finds the path that keeps two groups apart, or that keeps one from standing in one place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/detail/partition/group_index.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft {

namespace detail {

/// Searches one block breadth first. To reach one member of a group is to reach them all.
template <names_handles Ir>
class path_finder {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  path_finder(const dependence_graph_t<Ir>& graph, const group_index<Ir>& groups)
      : path_finder(graph, graph.ops(), groups) {
    if (!groups.has_copies()) return;
    bypassed_ = detail::bypass_copies(
        graph, [&](vertex v) { return groups.of(ops_[v]); },
        [&](std::uint32_t group, vertex v) { return groups.lists_copy(group, ops_[v]); });
  }

  /// For a graph in which the groups' copies are bypassed already.
  path_finder(const digraph& graph, std::span<const op> ops, const group_index<Ir>& groups)
      : graph_(graph),
        ops_(ops),
        heads_(graph.size()),
        ring_(graph.size()),
        parents_(graph.size()),
        colours_(graph.size()) {
    handle_map<std::uint32_t, std::hash<std::uint32_t>, std::optional<vertex>> firsts;
    for (vertex v = 0; v < graph.size(); ++v) {
      heads_[v] = ring_[v] = v;
      const auto group = groups.of(ops[v]);
      if (group == no_index) continue;
      auto& first = firsts[group];
      if (!first) first = v;
      heads_[v] = *first;
      std::swap(ring_[v], ring_[*first]);
    }
  }

  /// From the group of one op to that of the other, either way round.
  std::vector<op> between(op a, op b) {
    if (!ops_.contains(a) || !ops_.contains(b)) return {};
    const vertex first = heads_[ops_.find(a)];
    const vertex second = heads_[ops_.find(b)];
    auto path = search(first, second);
    return path.empty() && first != second ? search(second, first) : path;
  }

 private:
  /// The queue of one search. It takes in a whole group with any member, leaves out the group that is sought,
  /// and runs dry once a path is known, which is how a search of Boost's ends early without an exception.
  struct group_queue {
    path_finder& finder;
    vertex from;
    vertex to;
    std::size_t next = 0;
    // Not an optional, of which g++ 12 wrongly warns that it may be read unset.
    digraph::edge last_step{no_index, no_index};

    [[nodiscard]] bool has_path() const { return last_step.to != no_index; }

    void push(vertex entry) {
      if (entry != from && finder.heads_[entry] == to) {
        finder.colours_[entry] = boost::white_color;
        return;
      }
      finder.reached_.push_back(entry);
      for (vertex v = finder.ring_[entry]; v != entry; v = finder.ring_[v]) {
        finder.colours_[v] = boost::gray_color;
        finder.parents_[v] = entry;
        finder.reached_.push_back(v);
      }
    }
    [[nodiscard]] bool empty() const { return has_path() || next == finder.reached_.size(); }
    [[nodiscard]] vertex top() const { return finder.reached_[next]; }
    void pop() { ++next; }
  };

  struct visitor : boost::default_bfs_visitor {
    group_queue* queue;

    void examine_edge(digraph::edge step, const digraph& /*graph*/) const {
      const std::vector<vertex>& heads = queue->finder.heads_;
      if (!queue->has_path() && heads[step.to] == queue->to && heads[step.from] != queue->from)
        queue->last_step = step;
    }
    void tree_edge(digraph::edge step, const digraph& /*graph*/) const {
      queue->finder.parents_[step.to] = step.from;
    }
  };

  std::vector<op> search(vertex from, vertex to) {
    for (const vertex v : reached_) colours_[v] = boost::white_color;
    reached_.clear();
    group_queue queue{*this, from, to};
    boost::breadth_first_visit(bypassed_ ? *bypassed_ : graph_, from, queue, visitor{{}, &queue},
                               detail::as_map(colours_));
    if (!queue.has_path()) return {};

    std::vector<op> path{ops_[queue.last_step.to]};
    for (vertex v = queue.last_step.from;; v = parents_[v]) {
      path.push_back(ops_[v]);
      if (heads_[v] == from) break;
    }
    std::ranges::reverse(path);
    return path;
  }

  const digraph& graph_;
  std::optional<digraph> bypassed_;  // Serves instead, if there is one.
  op_order<Ir> ops_;
  std::vector<vertex> heads_;  // The first member of each op's group; an op in none stands for itself.
  std::vector<vertex> ring_;   // The next member.
  std::vector<vertex> parents_;
  vertex_colours colours_;
  std::vector<vertex> reached_;  // By the last search, in order.
};

}  // namespace detail

/// The witness of `path_between`: ops that lead from the group of `first` to that of `second`, or the other
/// way, through ops of neither. Give one op twice for a path that leaves its group and comes back.
///
/// Each op depends on the one before it, perhaps through its group's copies, or is in the same group as that.
/// Empty if there is no such path.
/// Linear in the plan and the block; ask before `apply`.
template <readable_ir Ir>
[[nodiscard]] std::vector<op_t<Ir>> blocking_path(Ir& ir, const partition_plan_t<Ir>& plan, op_t<Ir> first,
                                                  op_t<Ir> second) {
  scoped_view<Ir> view{ir};
  const auto graph = regraft::dependences(*view, (*view).parent_block(first));
  return detail::path_finder<Ir>{graph, detail::group_index<Ir>{plan.groups}}.between(first, second);
}

}  // namespace regraft
