// Finds the families of a `repeat_graph`, and chooses those to take. docs/repeats.md describes the method.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/repeats/growth.hpp>
#include <regraft/analysis/detail/repeats/trimming.hpp>

namespace regraft::detail {

/// The ops that some family has taken, and those around them.
class taken_ops {
  using vertex = digraph::vertex;

 public:
  explicit taken_ops(const repeat_graph& graph) : graph_(graph), states_(graph.ops.size(), state::free) {}

  /// Whether the op is taken, holds one that is, or lies in one.
  [[nodiscard]] bool overlaps(vertex v) const {
    if (states_[v] != state::free) return true;
    for (std::uint32_t level = 0; level < repeat_graph::deepest_member; ++level) {
      v = graph_.parent(v);
      if (v == no_index || states_[v] != state::free) return v != no_index && states_[v] == state::taken;
    }
    return false;
  }

  void take(vertex v) {
    states_[v] = state::taken;
    while ((v = graph_.parent(v)) != no_index && states_[v] == state::free) states_[v] = state::holds_taken;
  }

 private:
  enum class state : std::uint8_t { free, taken, holds_taken };

  const repeat_graph& graph_;
  std::vector<state> states_;
};

class repeat_search {
  using vertex = digraph::vertex;

 public:
  struct candidate {
    family_table table;
    repeat_summary summary;
    double benefit = 0;
  };

  struct outcome {
    std::vector<candidate> families;
    std::vector<passed_over_repeat<vertex>> passed_over;
    bool is_complete = true;
  };

  repeat_search(const repeat_graph& graph, std::size_t min_ops,
                const std::function<double(const repeat_summary&)>& benefit, std::size_t fixed_steps)
      : graph_(graph),
        benefit_(benefit),
        budget_(graph, fixed_steps),
        grower_(graph, budget_),
        trimmer_(graph, min_ops, budget_) {}

  outcome run() {
    for (const int depth : {4, 2, 1, 0}) {
      for (family_table& seed : detail::seeds_of(graph_, depth)) follow(std::move(seed));
    }
    take_best();
    found_.is_complete = !is_spent();
    break_cycles();
    return std::move(found_);
  }

 private:
  static constexpr int most_narrowings = 16;

  [[nodiscard]] bool is_spent() const { return budget_.is_spent() || trimmer_.is_spent(); }

  static std::uint64_t hash_of(std::span<const vertex> column) {
    std::uint64_t sum = 0;
    for (const vertex v : column) sum += summand_hash(v);
    return sum;
  }

  /// Grows the seed, and then again with fewer and fewer copies. A column of a table that has been grown
  /// would only give that table again.
  void follow(family_table table) {
    for (int i = 0; i <= most_narrowings && !is_spent() && !grown_.contains(hash_of(table.column(0))); ++i) {
      const family_table& whole = grower_.grow(std::move(table));
      for (std::uint32_t c = 0; c < whole.columns(); ++c) grown_.insert(hash_of(whole.column(c)));
      weigh(whole);
      const std::vector<std::uint32_t> fewer = grower_.copies_that_could_go_on();
      if (fewer.empty()) return;
      table = whole.with_copies(fewer);
    }
  }

  void weigh(const family_table& whole) {
    auto [pieces, cause] = trimmer_.trim(whole);
    if (cause) found_.passed_over.push_back({*cause, whole.copies, whole.ops_per_copy(graph_)});
    for (family_trimmer::piece& each : pieces) {
      candidate made{std::move(each.table), each.summary, benefit_(each.summary)};
      if (made.benefit > 0) {
        ranking_.emplace(made.benefit, ~candidates_.size());
        candidates_.push_back(std::move(made));
      } else {
        pass_over(made, refusal_kind::saves_nothing);
      }
    }
  }

  void pass_over(const candidate& family, refusal_kind why) {
    found_.passed_over.push_back({{why, family.table.at(0, 0)}, family.summary.copies, family.summary.ops});
  }

  /// A family often takes in a few ops that are equal by chance, so one that overlaps a better one at its
  /// edge is weighed again without those. One that overlaps more waits for the next round, which also sees
  /// its copies inside the new function.
  void take_best() {
    taken_ops taken{graph_};
    while (!ranking_.empty()) {
      candidate next = std::move(candidates_[~ranking_.top().second]);
      ranking_.pop();
      std::vector<std::uint32_t> free;
      for (std::uint32_t c = 0; c < next.table.columns(); ++c) {
        if (std::ranges::none_of(next.table.column(c), [&](vertex v) { return taken.overlaps(v); }))
          free.push_back(c);
      }
      if (free.size() == next.table.columns()) {
        for (const vertex v : next.table.cells) taken.take(v);
        found_.families.push_back(std::move(next));
        continue;
      }
      pass_over(next, refusal_kind::overlaps_better);
      if (2 * free.size() > next.table.columns()) weigh(next.table.with_columns(free));
    }
  }

  /// Each copy is convex, but two calls may still wait for each other. Of the copies on common cycles only
  /// the first is kept.
  void break_cycles() {
    if (found_.families.empty()) return;
    const std::vector<vertex> components = detail::components_of(with_copies_contracted());
    std::vector<bool> has_copy(components.size());
    table_index index{graph_};
    layout_maker layouts{graph_};
    for (candidate& family : std::exchange(found_.families, {})) {
      std::vector<std::uint32_t> kept;
      for (std::uint32_t copy = 0; copy < family.table.copies; ++copy) {
        const vertex component = components[family.table.at(0, copy)];
        if (!has_copy[component]) kept.push_back(copy);
        has_copy[component] = true;
      }
      if (kept.size() < family.table.copies) {
        pass_over(family, refusal_kind::cycle);
        if (kept.size() < 2) continue;
        family.table = family.table.with_copies(kept);
        index.assign(family.table);
        family.summary = layouts.lay_out(family.table, index).summary;
        family.benefit = benefit_(family.summary);
      }
      if (family.benefit > 0) found_.families.push_back(std::move(family));
    }
  }

  [[nodiscard]] digraph with_copies_contracted() const {
    std::vector<vertex> leaders(graph_.ops.size());
    std::iota(leaders.begin(), leaders.end(), vertex{0});
    for (const candidate& family : found_.families) {
      const std::vector<vertex>& cells = family.table.cells;
      for (std::size_t i = 0; i < cells.size(); ++i) leaders[cells[i]] = cells[i % family.table.copies];
    }
    std::vector<digraph::edge> edges;
    for (vertex v = 0; v < graph_.dependences.size(); ++v) {
      for (const vertex next : graph_.dependences.successors(v)) {
        if (leaders[v] != leaders[next]) edges.push_back({leaders[v], leaders[next]});
      }
    }
    return digraph{leaders.size(), edges};
  }

  const repeat_graph& graph_;
  const std::function<double(const repeat_summary&)>& benefit_;
  step_budget budget_;
  family_grower grower_;
  family_trimmer trimmer_;
  handle_set<std::uint64_t, std::hash<std::uint64_t>> grown_;
  std::vector<candidate> candidates_;
  // A benefit, and the complement of a candidate's index, so that of equal ones the first is on top.
  std::priority_queue<std::pair<double, std::size_t>> ranking_;
  outcome found_;
};

}  // namespace regraft::detail
