// Legal orders of an acyclic graph: by priority, at random, and for little memory.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/memory/block_memory.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/effort.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

using vertex_list = std::vector<digraph::vertex>;

/// Holds the vertices whose predecessors have all been taken, and chooses the next.
template <class Ready>
concept ready_list = requires(Ready& ready, digraph::vertex v) {
  ready.push(v);
  { ready.take() } -> std::same_as<digraph::vertex>;
};

/// Orders an acyclic graph. Vertices outside [`first`, `end`) keep their places, which its edges must allow.
template <ready_list Ready>
vertex_list list_order(const digraph& graph, digraph::vertex first, digraph::vertex end, Ready ready) {
  std::vector<std::uint32_t> waiting(graph.size());
  for (digraph::vertex v = first; v < end; ++v) {
    waiting[v] = static_cast<std::uint32_t>(graph.predecessors(v).size());
    if (waiting[v] == 0) ready.push(v);
  }
  vertex_list order;
  order.reserve(graph.size());
  for (digraph::vertex slot = 0; slot < graph.size(); ++slot) {
    order.push_back(first <= slot && slot < end ? ready.take() : slot);
    for (const auto next : graph.successors(order.back())) {
      if (first <= next && next < end && --waiting[next] == 0) ready.push(next);
    }
  }
  return order;
}

/// The highest priority first, and among equals the first vertex.
template <std::totally_ordered Priority>
class by_priority {
  using vertex = digraph::vertex;

 public:
  explicit by_priority(const std::vector<Priority>& priorities) : heap_(later{&priorities}) {}

  void push(vertex v) { heap_.push(v); }
  vertex take() {
    const vertex next = heap_.top();
    heap_.pop();
    return next;
  }

 private:
  struct later {
    const std::vector<Priority>* priorities;
    bool operator()(vertex a, vertex b) const {
      const auto& of = *priorities;
      return of[a] < of[b] || (!(of[b] < of[a]) && a > b);
    }
  };

  std::priority_queue<vertex, vertex_list, later> heap_;
};

class at_random {
 public:
  explicit at_random(std::uint64_t& state) : state_(&state) {}

  void push(digraph::vertex v) { ready_.push_back(v); }
  digraph::vertex take() {
    std::swap(ready_[next_random(*state_) % ready_.size()], ready_.back());
    const auto next = ready_.back();
    ready_.pop_back();
    return next;
  }

 private:
  std::uint64_t* state_;
  roomy_vector<digraph::vertex> ready_;
};

/// Follows a given order. If `eager`, an op that frees at least as many bytes as its results keep live goes
/// as soon as it is ready.
class freeing_first {
  using vertex = digraph::vertex;

 public:
  freeing_first(const block_memory& values, std::span<const vertex> guide, bool eager)
      : values_(&values),
        guide_(guide),
        eager_(eager),
        ops_(values.op_count()),
        left_(values.buffer_count()) {
    for (vertex rank = 0; rank < guide.size(); ++rank) ops_[guide[rank]].rank = rank;
    for (vertex value = 0; value < values.buffer_count(); ++value) {
      left_[value] = static_cast<std::uint32_t>(values.users(value).size()) + (values[value].stays ? 2 : 0);
      if (left_[value] == 1) credit_last_user(value);
    }
  }

  void push(vertex v) {
    ops_[v].ready = true;
    heap_.emplace(!(eager_ && frees(v)), ops_[v].rank);
  }

  vertex take() {
    while (ops_[guide_[heap_.top().second]].taken) heap_.pop();  // An op is listed again once it frees.
    const vertex next = guide_[heap_.top().second];
    ops_[next].taken = true;
    for (const vertex value : values_->inputs(next)) {
      if (--left_[value] == 1) credit_last_user(value);
    }
    return next;
  }

 private:
  struct op_state {
    std::size_t freed = 0;
    vertex rank = 0;
    bool ready = false;
    bool taken = false;
  };
  using key = std::pair<bool, vertex>;

  /// An op that neither frees nor keeps, such as a constant of no size, gains nothing from going early.
  [[nodiscard]] bool frees(vertex v) const { return ops_[v].freed != 0 && ops_[v].freed >= values_->kept(v); }

  void credit_last_user(vertex value) {
    for (const vertex user : values_->users(value)) {
      if (ops_[user].taken) continue;
      ops_[user].freed = saturating_add(ops_[user].freed, (*values_)[value].size);
      if (ops_[user].ready) push(user);
    }
  }

  const block_memory* values_;
  std::span<const vertex> guide_;
  bool eager_;
  std::vector<op_state> ops_;
  std::vector<std::uint32_t> left_;  // Users yet to run. Never below two for a buffer that stays.
  std::priority_queue<key, std::vector<key>, std::greater<>> heap_;
};

/// Schedules each op just before its first user. Of an op's inputs, the first to be computed is the one whose
/// peak exceeds the size of its result by the most. That is Sethi-Ullman ordering, with sizes. `legal` is any
/// legal order.
template <std::derived_from<digraph> Graph>
vertex_list demand_order(const Graph& graph, const block_memory& values, const vertex_list& legal) {
  using vertex = digraph::vertex;
  std::vector<std::size_t> need(graph.size());
  std::vector<vertex> rank(graph.size());
  // Numbers are shifted by one: vertex 0 uses every op that nothing else uses.
  std::vector<digraph::edge> edges;
  vertex_list inputs;
  for (vertex i = 0; i < legal.size(); ++i) {
    const vertex v = legal[i];
    rank[v] = i;
    inputs.assign(graph.predecessors(v).begin(), graph.predecessors(v).end());
    std::ranges::sort(inputs, [&](vertex a, vertex b) {
      return std::pair{need[a] - values.kept(a), rank[b]} > std::pair{need[b] - values.kept(b), rank[a]};
    });
    std::size_t held = 0;
    for (const vertex input : inputs) {
      need[v] = std::max(need[v], saturating_add(held, need[input]));
      held = saturating_add(held, values.kept(input));
      edges.push_back({input + 1, v + 1});
    }
    need[v] = std::max(need[v], saturating_add(held, values.made(v)));
    if (graph.successors(v).empty()) edges.push_back({v + 1, 0});
  }
  vertex_list order = stable_order(digraph{graph.size() + std::size_t{1}, edges}).order;
  order.pop_back();
  for (vertex& v : order) --v;
  return order;
}

/// The best order is NP-hard to find. This tries three heuristics, and repeats them after each improvement.
/// It keeps `best` unless `bytes_of` says that an order is strictly better, so running it on its own result
/// changes nothing.
template <std::derived_from<digraph> Graph, std::invocable<const vertex_list&> Measure>
vertex_list order_for_memory(const Graph& graph, digraph::vertex first, digraph::vertex end,
                             const block_memory& values, vertex_list best, Measure bytes_of) {
  constexpr int most_rounds = 32;
  std::size_t lowest = bytes_of(best);
  for (int round = 0; round < most_rounds; ++round) {
    const std::size_t before = lowest;
    const vertex_list given = best;
    const vertex_list demanded = demand_order(graph, values, given);
    for (const auto& [guide, eager] : {std::pair{&given, true}, {&demanded, true}, {&demanded, false}}) {
      vertex_list order = list_order(graph, first, end, freeing_first{values, *guide, eager});
      if (values.peak(order) >= lowest) continue;  // No arena is smaller than the peak.
      if (const std::size_t peak = bytes_of(order); peak < lowest) {
        lowest = peak;
        best = std::move(order);
      }
    }
    if (lowest == before) break;
  }
  return best;
}

}  // namespace regraft::detail
