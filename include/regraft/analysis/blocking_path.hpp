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
#include <regraft/analysis/partition_plan.hpp>

namespace regraft {

namespace detail {

/// The number of the group that first lists each op.
template <names_handles Ir>
class group_index {
 public:
  explicit group_index(std::span<const op_group_t<Ir>> groups) {
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      for (const op_t<Ir> op : groups[i].ops) {
        if (ops_.insert(op).second) groups_.push_back(i);
      }
    }
  }

  [[nodiscard]] std::uint32_t of(op_t<Ir> op) const {
    const auto at = ops_.find(op);
    return at == no_index ? no_index : groups_[at];
  }

 private:
  set_of<Ir, op_t<Ir>> ops_;
  std::vector<std::uint32_t> groups_;
};

/// Searches one block breadth first. To reach one member of a group is to reach them all.
template <names_handles Ir>
class path_finder {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  path_finder(const dependence_graph_t<Ir>& graph, const group_index<Ir>& groups)
      : graph_(graph), heads_(graph.size()), ring_(graph.size()), parents_(graph.size(), no_index) {
    handle_map<std::uint32_t, std::hash<std::uint32_t>, std::optional<vertex>> firsts;
    for (vertex v = 0; v < graph.size(); ++v) {
      ops_.insert(graph.op(v));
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
  std::vector<op> search(vertex from, vertex to) {
    for (const vertex v : queue_) parents_[v] = no_index;
    queue_.clear();
    reach(from, from);
    for (std::size_t next = 0; next < queue_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      const vertex v = queue_[next];
      for (const vertex user : graph_.successors(v)) {
        if (heads_[user] != to) {
          if (parents_[user] == no_index) reach(user, v);
        } else if (heads_[v] != from) {
          return path_to(user, v, from);
        }
      }
    }
    return {};
  }

  void reach(vertex entry, vertex parent) {
    parents_[entry] = parent;
    queue_.push_back(entry);
    for (vertex v = ring_[entry]; v != entry; v = ring_[v]) {
      parents_[v] = entry;
      queue_.push_back(v);
    }
  }

  [[nodiscard]] std::vector<op> path_to(vertex end, vertex v, vertex from) const {
    std::vector<op> path{graph_.op(end), graph_.op(v)};
    while (heads_[v] != from) {
      v = parents_[v];
      path.push_back(graph_.op(v));
    }
    std::reverse(path.begin(), path.end());
    return path;
  }

  const dependence_graph_t<Ir>& graph_;
  set_of<Ir, op> ops_;
  std::vector<vertex> heads_;  // The first member of each op's group; an op in none stands for itself.
  std::vector<vertex> ring_;   // The next member.
  std::vector<vertex> parents_;
  std::vector<vertex> queue_;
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
