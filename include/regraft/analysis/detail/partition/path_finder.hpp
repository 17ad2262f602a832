// Searches a block for paths from one group to others.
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

namespace regraft::detail {

/// Breadth first. To reach one member of a group is to reach them all. A group is named by its first member,
/// and an op in none stands for itself.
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
        sizes_(graph.size()),
        parents_(graph.size()),
        colours_(graph.size()),
        goals_(graph.size()) {
    handle_map<std::uint32_t, std::hash<std::uint32_t>, std::optional<vertex>> firsts;
    for (vertex v = 0; v < graph.size(); ++v) {
      heads_[v] = ring_[v] = v;
      if (const auto group = groups.of(ops[v]); group != no_index) {
        auto& first = firsts[group];
        if (!first) first = v;
        heads_[v] = *first;
        std::swap(ring_[v], ring_[*first]);
      }
      ++sizes_[heads_[v]];
    }
  }

  /// From the group of one op to that of the other, either way round.
  std::vector<op> between(op a, op b) {
    const vertex first = group_of(a);
    const vertex second = group_of(b);
    if (first == no_index || second == no_index) return {};
    auto path = whole_path(first, second);
    return path.empty() && first != second ? whole_path(second, first) : path;
  }

  /// Gives each group a level, above those of all that it reaches. Searches then pass no group that lies
  /// below all their targets.
  void set_levels(std::vector<vertex> levels) { levels_ = std::move(levels); }
  [[nodiscard]] vertex level(vertex group) const { return levels_.empty() ? 0 : levels_[group]; }

  /// Searches until it has a path to each of the `targets`, or has used up `steps`. Returns the steps that
  /// are left. A step is a vertex or an edge.
  std::size_t search(vertex from, std::span<const vertex> targets, std::size_t steps) {
    for (const vertex v : reached_) colours_[v] = boost::white_color;
    for (const vertex group : sought_) goals_[group] = {};
    reached_.clear();
    sought_.clear();
    vertex lowest = no_index;
    for (const vertex group : targets) {
      lowest = std::min(lowest, level(group));
      if (!std::exchange(goals_[group].is_sought, true)) sought_.push_back(group);
    }
    group_queue queue{*this, from, lowest, sought_.size(), steps};
    boost::breadth_first_visit(graph(), from, queue, visitor{{}, &queue}, detail::as_map(colours_));
    return queue.steps;
  }

  // What the last search found

  /// The edge by which a path enters the target, from a third group.
  [[nodiscard]] std::optional<digraph::edge> last_step(vertex target) const {
    const digraph::edge step = goals_[target].last_step;
    return step.to != no_index ? std::optional{step} : std::nullopt;
  }
  /// Each comes after its parent.
  [[nodiscard]] std::span<const vertex> reached() const { return reached_; }
  /// For a vertex that was reached, outside the first group.
  [[nodiscard]] vertex parent(vertex v) const { return parents_[v]; }

  [[nodiscard]] const digraph& graph() const { return bypassed_ ? *bypassed_ : graph_; }
  [[nodiscard]] op op_at(vertex v) const { return ops_[v]; }
  /// The group of each vertex.
  [[nodiscard]] std::span<const vertex> groups() const { return heads_; }
  /// `no_index` for an op of another block.
  [[nodiscard]] vertex group_of(op o) const { return ops_.contains(o) ? heads_[ops_.find(o)] : no_index; }

 private:
  struct goal {
    bool is_sought = false;
    // Not an optional, of which g++ 12 wrongly warns that it may be read unset.
    digraph::edge last_step{no_index, no_index};
  };

  /// The queue of one search. It takes in a whole group with any member, and runs dry when the search is
  /// over, which is how a search of Boost's ends early without an exception.
  struct group_queue {
    path_finder& finder;
    vertex from;
    vertex lowest_level;
    std::size_t missing;  // Targets.
    std::size_t steps;
    std::size_t next = 0;

    /// The way to one target may lead through another, but never through the target itself.
    void push(vertex entry) {
      const vertex group = finder.heads_[entry];
      const bool is_only_target =
          entry != from && finder.sought_.size() == 1 && group == finder.sought_.front();
      if (is_only_target || finder.level(group) < lowest_level || finder.sizes_[group] > steps) {
        finder.colours_[entry] = boost::white_color;
        return;
      }
      steps -= finder.sizes_[group];
      finder.reached_.push_back(entry);
      for (vertex v = finder.ring_[entry]; v != entry; v = finder.ring_[v]) {
        finder.colours_[v] = boost::gray_color;
        finder.parents_[v] = entry;
        finder.reached_.push_back(v);
      }
    }
    [[nodiscard]] bool empty() const {
      return missing == 0 || next == finder.reached_.size() || cost_of_top() > steps;
    }
    [[nodiscard]] vertex top() const { return finder.reached_[next]; }
    [[nodiscard]] std::size_t cost_of_top() const { return finder.graph().successors(top()).size(); }
    void pop() {
      steps -= cost_of_top();
      ++next;
    }
  };

  struct visitor : boost::default_bfs_visitor {
    group_queue* queue;

    void examine_edge(digraph::edge step, const digraph& /*graph*/) const {
      const vertex before = queue->finder.heads_[step.from];
      const vertex after = queue->finder.heads_[step.to];
      goal& target = queue->finder.goals_[after];
      if (!target.is_sought || target.last_step.to != no_index || before == queue->from || before == after)
        return;
      target.last_step = step;
      --queue->missing;
    }
    void tree_edge(digraph::edge step, const digraph& /*graph*/) const {
      queue->finder.parents_[step.to] = step.from;
    }
  };

  std::vector<op> whole_path(vertex from, vertex to) {
    search(from, std::span{&to, 1}, unlimited);
    const auto step = last_step(to);
    if (!step) return {};
    std::vector<op> path{ops_[step->to]};
    for (vertex v = step->from;; v = parents_[v]) {
      path.push_back(ops_[v]);
      if (heads_[v] == from) break;
    }
    std::ranges::reverse(path);
    return path;
  }

  const digraph& graph_;
  std::optional<digraph> bypassed_;  // Serves instead, if there is one.
  op_order<Ir> ops_;
  std::vector<vertex> heads_;         // The group of each vertex.
  std::vector<vertex> ring_;          // The next member.
  std::vector<std::uint32_t> sizes_;  // Of each group.
  std::vector<vertex> levels_;        // Of each group, or empty.
  std::vector<vertex> parents_;
  vertex_colours colours_;
  std::vector<goal> goals_;      // For each group.
  std::vector<vertex> sought_;   // By the last search.
  std::vector<vertex> reached_;  // By the last search, in order.
};

}  // namespace regraft::detail
