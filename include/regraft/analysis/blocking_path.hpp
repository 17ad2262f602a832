// Finds the path that keeps two groups apart, or that keeps one from standing in one place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft {

namespace detail {

/// The number of the group that first lists each op.
template <names_handles Ir>
class group_index {
 public:
  explicit group_index(std::span<const op_group_t<Ir>> groups) {
    for (const auto [number, group] : ranges::views::enumerate(groups)) {
      for (const op_t<Ir> op : group.ops) {
        if (!groups_.contains(op)) groups_[op] = static_cast<std::uint32_t>(number);
      }
    }
  }

  [[nodiscard]] std::uint32_t of(op_t<Ir> op) const {
    const std::uint32_t* group = groups_.find(op);
    return group != nullptr ? *group : no_index;
  }

 private:
  map_of<Ir, op_t<Ir>, std::uint32_t> groups_;
};

/// Searches one block breadth first. To reach one member of a group is to reach them all.
template <names_handles Ir>
class path_finder {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  path_finder(const dependence_graph_t<Ir>& graph, const group_index<Ir>& groups)
      : graph_(graph),
        ops_(graph.ops()),
        heads_(graph.size()),
        ring_(graph.size()),
        parents_(graph.size()),
        colours_(graph.size()) {
    handle_map<std::uint32_t, std::hash<std::uint32_t>, std::optional<vertex>> firsts;
    for (vertex v = 0; v < graph.size(); ++v) {
      heads_[v] = ring_[v] = v;
      const auto group = groups.of(graph.op(v));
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
    std::optional<digraph::edge> last_step{};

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
    [[nodiscard]] bool empty() const { return last_step || next == finder.reached_.size(); }
    [[nodiscard]] vertex top() const { return finder.reached_[next]; }
    void pop() { ++next; }
  };

  struct visitor : boost::default_bfs_visitor {
    group_queue* queue;

    void examine_edge(digraph::edge step, const digraph& /*graph*/) const {
      const std::vector<vertex>& heads = queue->finder.heads_;
      if (!queue->last_step && heads[step.to] == queue->to && heads[step.from] != queue->from)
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
    boost::breadth_first_visit(static_cast<const digraph&>(graph_), from, queue, visitor{{}, &queue},
                               detail::as_map(colours_));
    if (!queue.last_step) return {};

    std::vector<op> path{ops_[queue.last_step->to]};
    for (vertex v = queue.last_step->from;; v = parents_[v]) {
      path.push_back(ops_[v]);
      if (heads_[v] == from) break;
    }
    std::ranges::reverse(path);
    return path;
  }

  const dependence_graph_t<Ir>& graph_;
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
/// Each op depends on the one before it, or is in the same group as that. Empty if there is no such path.
/// Linear in the plan and the block; ask before `apply`.
template <readable_ir Ir>
[[nodiscard]] std::vector<op_t<Ir>> blocking_path(Ir& ir, const partition_plan_t<Ir>& plan, op_t<Ir> first,
                                                  op_t<Ir> second) {
  scoped_view<Ir> view{ir};
  const auto graph = regraft::dependences(*view, (*view).parent_block(first));
  return detail::path_finder<Ir>{graph, detail::group_index<Ir>{plan.groups}}.between(first, second);
}

}  // namespace regraft
