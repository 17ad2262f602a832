// The graph on which the fewest groups are sought: a block with each hull of required merges as one vertex.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/required_merges.hpp>
#include <regraft/analysis/detail/partition/vertex_sets.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// A *task* is one op, or ops that must share a group. Every edge points forwards, and some may be repeated.
///
/// A constant that depends on nothing and is tied to nothing has no key here, so that it never costs a group.
/// Clustering adds it to a user's group afterwards.
class task_graph {
 public:
  using vertex = digraph::vertex;
  using task = digraph::vertex;

  /// All the required merges between candidates must be possible together.
  task_graph(const digraph& graph, const cluster_problem& problem)
      : block_(&graph),
        keys_(problem.keys),
        key_count_(static_cast<std::uint32_t>(problem.key_names.size())) {
    for (const vertex v : problem.constants) {
      if (graph.predecessors(v).empty()) keys_[v] = no_index;
    }
    if (!problem.required.empty()) contract_hulls(problem);
  }

  [[nodiscard]] const digraph& graph() const { return own_graph_ ? *own_graph_ : *block_; }
  [[nodiscard]] task size() const { return graph().size(); }
  /// What one pass over the graph costs.
  [[nodiscard]] std::size_t extent() const { return size() + graph().edge_count(); }
  /// None for a task that is left out.
  [[nodiscard]] std::uint32_t key(task t) const { return keys_[t]; }
  [[nodiscard]] std::uint32_t key_count() const { return key_count_; }

  template <std::invocable<vertex> Visit>
  void for_each_op(task t, Visit visit) const {
    if (is_reversed_) t = size() - 1 - t;
    if (hulls_.size() == 0) {
      visit(t);
    } else {
      for (const vertex v : hulls_[t]) visit(v);
    }
  }

  /// What it costs to visit the values of a task's ops. That may be far more than it has edges.
  [[nodiscard]] std::size_t touch_cost(task t, const value_table& values) const {
    std::size_t cost = 0;
    for_each_op(t, [&](vertex v) { cost += 1 + values.touches_of(v).size(); });
    return cost;
  }

  /// The same tasks from last to first, with every edge turned round.
  [[nodiscard]] task_graph reversed() const {
    task_graph other = *this;
    std::ranges::reverse(other.keys_);
    other.is_reversed_ = !is_reversed_;
    other.own_graph_ = renumbered(graph(), size(), [&](task from, task to) {
      return digraph::edge{size() - 1 - to, size() - 1 - from};
    });
    return other;
  }

  /// Turns sets of tasks, in an order that can run, into what clustering starts from: sets of ops, in which
  /// each op of a task without a key stands alone.
  [[nodiscard]] vertex_sets ops_of(const vertex_sets& steps) const {
    const auto at = [&](std::size_t i, std::size_t count) { return is_reversed_ ? count - 1 - i : i; };
    vertex_sets sets;
    sets.members.reserve(block_->size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto step = steps[at(i, steps.size())];
      for (std::size_t j = 0; j < step.size(); ++j) {
        const task t = step[at(j, step.size())];
        for_each_op(t, [&](vertex v) { sets.members.push_back(v); });
        if (keys_[t] == no_index) sets.close_set();
      }
      sets.close_set();
    }
    return sets;
  }

  /// A *run* is an unbroken stretch of tasks with one key on a path. For each task, this gives the most runs
  /// on a path that starts there, which is a lower bound on the groups from that task on. With `only`, it
  /// counts the runs of that key.
  [[nodiscard]] std::vector<std::uint32_t> runs_ahead(std::optional<std::uint32_t> only = {}) const {
    const digraph& edges = graph();
    std::vector<std::uint32_t> runs(size());
    for (task t = size(); t-- > 0;) {
      const std::uint32_t own = (only ? keys_[t] == *only : keys_[t] != no_index) ? 1 : 0;
      std::uint32_t most = own;
      for (const task next : edges.successors(t))
        most = std::max(most, runs[next] + (keys_[next] == keys_[t] ? 0 : own));
      runs[t] = most;
    }
    return runs;
  }

 private:
  /// Drops the edges that become loops.
  template <std::invocable<vertex, vertex> Map>
  static digraph renumbered(const digraph& graph, std::size_t size, Map map) {
    std::vector<digraph::edge> edges;
    edges.reserve(graph.edge_count());
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const vertex from : graph.predecessors(v)) {
        if (const digraph::edge edge = map(from, v); edge.from != edge.to) edges.push_back(edge);
      }
    }
    return digraph{size, edges};
  }

  void contract_hulls(const cluster_problem& problem) {
    hulls_ = detail::hulls_of(*block_, problem);
    std::vector<task> tasks(block_->size());
    std::vector<std::uint32_t> keys(hulls_.size(), no_index);
    for (task t = 0; t < hulls_.size(); ++t) {
      for (const vertex v : hulls_[t]) tasks[v] = t;
      keys[t] = (hulls_[t].size() > 1 ? problem.keys : keys_)[hulls_[t].front()];
    }
    keys_ = std::move(keys);
    own_graph_ = renumbered(*block_, hulls_.size(),
                            [&](vertex from, vertex to) { return digraph::edge{tasks[from], tasks[to]}; });
  }

  const digraph* block_;
  std::optional<digraph> own_graph_;  // Unless the block's will do.
  vertex_sets hulls_;                 // None if each task is one op.
  std::vector<std::uint32_t> keys_;
  std::uint32_t key_count_;
  bool is_reversed_ = false;
};

}  // namespace regraft::detail
