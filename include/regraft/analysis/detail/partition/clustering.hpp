// Grows groups in the dependence graph of one block. It works on numbers, and knows no IR.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/graph_search.hpp>
#include <regraft/analysis/detail/partition/barriers.hpp>
#include <regraft/analysis/detail/partition/budgets.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/contraction.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// The policy's say in a merge, with whatever it keeps for each group. After `try_merge` has agreed, either
/// `undo` or `merge` follows.
template <class Checker>
concept merge_checker =
    requires(Checker& checker, contraction& groups, digraph::vertex a, digraph::vertex b) {
      checker.reset();
      { checker.try_merge(groups, a, b) } -> std::convertible_to<bool>;
      checker.undo();
      checker.merge(a, b);
    };

/// Merges until no permitted merge along a def-use edge is left.
///
/// Whether two groups may merge depends on nothing but the two and the paths between them, and a path can
/// vanish only into one of its ends. So a refused merge is tried again exactly when either group has grown.
///
/// Leaving an op out splits its group, which merging cannot undo. So that starts a new round, which first
/// repeats what it can of the last one's merges.
template <handle Op, merge_checker Checker>
class clustering {
  using vertex = digraph::vertex;
  using refused_pair = cluster_solution::refused_pair;

 public:
  clustering(const partition_options<Op>& options, const call_limits& limits, Checker& checker)
      : options_(options), checker_(checker), budgets_(options, limits) {}

  /// Takes the key from each vertex that it leaves out.
  cluster_solution solve(const digraph& graph, cluster_problem& problem) {
    graph_ = &graph;
    problem_ = &problem;
    solution_ = {};
    history_.clear();
    for (std::size_t round = 0;; ++round) {
      const bool may_retry = round < max_retries;
      drop_ops_without_partner(may_retry);
      merge_all();
      if (!drop_ops_apart_from_partner() && !drop_unfit_groups(may_retry)) break;
    }
    std::vector<vertex> names(graph.size());
    for (vertex v = 0; v < names.size(); ++v)
      names[v] = problem.keys[v] != no_index ? groups_.find(v) : no_index;
    groups_ = {};  // The largest table makes room: there may be a refusal for every use.
    std::erase_if(solution_.refused,
                  [&](const refused_pair& r) { return !is_candidate(r.first) || !is_candidate(r.second); });
    keep_distinct(solution_.refused, [&](vertex v) { return names[v]; });
    list_members(names);
    return std::move(solution_);
  }

 private:
  /// Each round is linear, so their number is bounded: after these, whatever is in doubt is left out.
  static constexpr std::size_t max_retries = 8;
  /// Two groups above this size are tried once a pass, and not for each edge between them.
  static constexpr std::uint32_t small_group = 16;

  struct group_state {
    std::uint32_t size = 1;
    std::uint32_t grown = 0;  // The time of its last merge.
  };

  [[nodiscard]] bool is_candidate(vertex v) const { return v != no_index && problem_->keys[v] != no_index; }

  void list_members(const std::vector<vertex>& names) {
    auto& starts = solution_.starts;
    std::vector<std::uint32_t> places(names.size(), no_index);  // Of each group's next member.
    solution_.members.resize(names.size());
    for (vertex v = 0; v < names.size(); ++v) {
      if (names[v] == no_index) continue;
      auto& place = places[names[v]];
      if (place == no_index) {
        place = starts.back();
        starts.push_back(place + states_[names[v]].size);
      }
      solution_.members[place++] = v;
    }
  }

  // Leaving ops out

  void give_up(std::uint32_t requirement) {
    problem_->keys[problem_->required[requirement].op] = no_index;
    solution_.unmet.push_back(requirement);
  }

  /// Leaves out each op whose required partner is left out, and so on. With no retries left, it leaves out
  /// every op that requires a merge.
  void drop_ops_without_partner(bool may_retry) {
    const auto& required = problem_->required;
    if (required.empty()) return;
    // Each requirement is a vertex too, after the ops, on the way from its partner to its op.
    const vertex op_count = graph_->size();
    std::vector<digraph::edge> edges;
    std::vector<vertex> left_out;
    for (const auto [i, each] : ranges::views::enumerate(required)) {
      if (!is_candidate(each.op)) continue;
      const auto index = static_cast<std::uint32_t>(i);
      if (may_retry && is_candidate(each.partner)) {
        edges.insert(edges.end(), {{each.partner, op_count + index}, {op_count + index, each.op}});
      } else {
        give_up(index);
        left_out.push_back(each.op);
      }
    }
    detail::for_each_tree_edge(digraph{op_count + required.size(), edges}, left_out, [&](digraph::edge step) {
      if (step.from >= op_count) give_up(step.from - op_count);
    });
  }

  /// True if some op has not ended up with its required partner.
  bool drop_ops_apart_from_partner() {
    const auto before = solution_.unmet.size();
    for (const auto [i, each] : ranges::views::enumerate(problem_->required)) {
      if (is_candidate(each.op) && groups_.find(each.op) != groups_.find(each.partner))
        give_up(static_cast<std::uint32_t>(i));
    }
    return solution_.unmet.size() > before;
  }

  /// Leaves out the groups that are too small, and the lone ops that are over a budget.
  ///
  /// True if a group of several ops was given up. It may have stood between two others, so there is another
  /// round, and lone ops wait for that.
  bool drop_unfit_groups(bool may_retry) {
    bool dissolved = false;
    for (vertex v = 0; v < graph_->size() && options_.min_ops > 2; ++v) {
      const auto size = states_[groups_.find(v)].size;
      if (!is_candidate(v) || size == 1 || size >= options_.min_ops) continue;
      drop(v, refusal_kind::too_few_ops);
      dissolved = true;
    }
    if (dissolved && may_retry) return true;
    for (const vertex v : border_ops_) {
      if (!is_candidate(v) || states_[groups_.find(v)].size > 1) continue;
      if (const auto kind = budgets_.check_alone(v)) drop(v, *kind);
    }
    return dissolved;
  }

  void drop(vertex v, refusal_kind kind) {
    problem_->keys[v] = no_index;
    solution_.dropped.push_back({v, kind});
  }

  // The passes of one round

  void merge_all() {
    const auto earlier_merges = std::exchange(history_, {});
    start_round();
    repeat(earlier_merges);
    merge_required();
    merge_producers();
    retry_until_stable();
    // The first entry for two groups is kept, so those that name a use stay ahead of the others.
    const auto along_uses = static_cast<std::ptrdiff_t>(solution_.refused.size());
    if (options_.merge_shared_inputs || options_.merge_unrelated) merge_neighbours();
    solution_.refused.insert(solution_.refused.begin() + along_uses, waiting_.begin(), waiting_.end());
  }

  void start_round() {
    barriers_.reset(*graph_, problem_->keys);
    groups_.reset(*graph_);
    now_ = 0;
    keeps_history_ = !problem_->required.empty() || options_.min_ops > 2;
    border_ops_.clear();
    states_.assign(graph_->size(), {});
    budgets_.reset(*problem_);
    checker_.reset();
    solution_.refused.clear();
    waiting_.clear();
  }

  void repeat(const std::vector<digraph::edge>& merges) {
    for (const auto& [a, b] : merges) {
      if (!is_candidate(a) || !is_candidate(b) || groups_.find(a) == groups_.find(b)) continue;
      refused_pair pair{a, b, 0, {}};
      try_merge(pair, groups_.find(a), groups_.find(b));
    }
  }

  void merge_required() {
    for (const auto& [v, partner] : problem_->required) {
      if (is_candidate(v)) offer(std::min(v, partner), std::max(v, partner));
    }
  }

  /// Each op is offered to its producers' groups, the latest first: an earlier one may reach it through that.
  void merge_producers() {
    const value_table& table = problem_->values;
    for (vertex v = 0, size = graph_->size(); v < size; ++v) {
      if (problem_->keys[v] == no_index) continue;
      vertex first = no_index;
      vertex group = no_index;
      bool has_other_inputs = false;
      producers_.clear();  // Stays empty while there is only one group.
      for (const auto& touch : table.touches_of(v)) {
        const vertex producer = table.values[touch.value].producer;
        if (producer == v) continue;
        if (!is_candidate(producer)) {
          has_other_inputs = true;
        } else if (const vertex last = std::exchange(group, groups_.find(producer)); last == no_index) {
          first = producer;
        } else if (group != last) {
          producers_.emplace_back(groups_.rank(group), producer);
        }
      }
      if (!producers_.empty()) {
        producers_.emplace_back(groups_.rank(groups_.find(first)), first);
        offer_latest_first(v);
      } else if (first != no_index && offer(first, v, group, groups_.find(v)) && !has_other_inputs) {
        continue;
      }
      border_ops_.push_back(v);
    }
  }

  void offer_latest_first(vertex user) {
    std::ranges::sort(producers_, std::ranges::greater{});
    for (std::size_t i = 0; i < producers_.size(); ++i) {
      if (i == 0 || producers_[i].first != producers_[i - 1].first) offer(producers_[i].second, user);
    }
  }

  /// Offers each op to the last one with its key that shares an input with it, and then to the last of all.
  void merge_neighbours() {
    const auto follow = [&](vertex& last, vertex v) {
      if (last != no_index && problem_->keys[last] == problem_->keys[v]) offer(last, v);
      last = v;
    };
    if (options_.merge_shared_inputs) {
      std::vector<vertex> last_users(problem_->values.values.size(), no_index);
      for (const vertex v : by_key(border_ops_)) {
        for (const auto& touch : problem_->values.touches_of(v)) {
          if (is_input(touch, v)) follow(last_users[touch.value], v);
        }
      }
      retry_until_stable();
    }
    if (options_.merge_unrelated) {
      vertex last = no_index;
      std::vector<vertex> candidates;
      for (vertex v = 0; v < graph_->size(); ++v) {
        if (is_candidate(v)) candidates.push_back(v);
      }
      for (const vertex v : by_key(std::move(candidates))) follow(last, v);
      retry_until_stable();
    }
  }

  [[nodiscard]] std::vector<vertex> by_key(std::vector<vertex> ops) const {
    const auto& keys = problem_->keys;
    if (problem_->key_names.size() > 1) detail::sort_by_number(ops, [&](vertex v) { return keys[v]; });
    return ops;
  }

  bool is_input(const value_table::touch& touch, vertex user) {
    const vertex producer = problem_->values.values[touch.value].producer;
    return touch.uses < value_table::defines &&
           (producer == no_index || groups_.find(producer) != groups_.find(user));
  }

  /// Tries the waiting merges again until none succeeds. The passes alternate in direction, so a run of
  /// merges that each enable the next takes few of them, whichever way it goes.
  void retry_until_stable() {
    for (bool again = true; again;) {
      const auto start = now_;
      keep_distinct(waiting_, [&](vertex v) { return groups_.find(v); });
      retry_waiting();
      std::ranges::reverse(waiting_);
      retry_waiting();
      std::ranges::reverse(waiting_);
      again = now_ != start;
    }
  }

  void retry_waiting() {
    for (refused_pair& pair : waiting_) {
      const vertex a = groups_.find(pair.first);
      const vertex b = groups_.find(pair.second);
      if (a == b || std::max(states_[a].grown, states_[b].grown) <= pair.time) continue;
      try_merge(pair, a, b);
    }
  }

  /// Keeps the first entry for each pair of groups that are still apart.
  template <std::invocable<vertex> GroupOf>
  static void keep_distinct(std::vector<refused_pair>& pairs, GroupOf group_of) {
    handle_set<std::uint64_t, std::hash<std::uint64_t>> seen;
    std::erase_if(pairs, [&](const refused_pair& pair) {
      const std::uint64_t a = group_of(pair.first);
      const std::uint64_t b = group_of(pair.second);
      return a == b || !seen.insert((std::min(a, b) << 32U) | std::max(a, b)).second;
    });
  }

  // One merge

  /// True if the two are now in one group.
  bool offer(vertex first, vertex second) {
    return offer(first, second, groups_.find(first), groups_.find(second));
  }

  [[gnu::always_inline]] bool offer(vertex first, vertex second, vertex a, vertex b) {
    if (a == b) return true;
    const bool are_large = states_[b].size > small_group && states_[a].size > small_group;
    refused_pair pair{first, second, 0, {}};
    if (!are_large && try_merge(pair, a, b)) return true;
    note_refusal(pair, a, b);
    return false;
  }

  [[gnu::noinline]] void note_refusal(const refused_pair& pair, vertex a, vertex b) {
    auto& list = pair.time == no_index ? solution_.refused : waiting_;
    const bool repeats =
        !list.empty() && groups_.find(list.back().first) == a && groups_.find(list.back().second) == b;
    if (!repeats) list.push_back(pair);
  }

  static bool refuse(refused_pair& pair, refusal_kind kind, std::uint32_t time) {
    pair.kind = kind;
    pair.time = time;
    return false;
  }

  /// Merges the pair's groups, `a` and `b`, or notes in it why not. The cheap questions come first.
  bool try_merge(refused_pair& pair, vertex a, vertex b) {
    if (problem_->keys[a] != problem_->keys[b]) return refuse(pair, refusal_kind::different_keys, no_index);
    if (barriers_.separate(a, b)) return refuse(pair, refusal_kind::path_between, no_index);
    if (budgets_.limit_merges()) {
      const auto kind = budgets_.check_merge(a, b, states_[a].size + states_[b].size);
      if (kind) return refuse(pair, *kind, budgets<Op>::is_final(*kind) ? no_index : now_);
    }
    if (!groups_.can_merge(a, b)) return refuse(pair, refusal_kind::path_between, now_);
    if (!checker_.try_merge(groups_, a, b)) return refuse(pair, refusal_kind::constraint_blocked, now_);
    if (budgets_.limit_merges() && !budgets_.is_admitted()) {
      checker_.undo();
      return refuse(pair, refusal_kind::declined, now_);
    }
    if (keeps_history_) history_.push_back({pair.first, pair.second});
    const vertex group = groups_.merge();
    const vertex absorbed = group == a ? b : a;
    states_[group] = {states_[a].size + states_[b].size, ++now_};
    barriers_.merge(group, absorbed);
    checker_.merge(group, absorbed);
    if (budgets_.limit_merges()) budgets_.merge(group, absorbed);
    return true;
  }

  const partition_options<Op>& options_;
  Checker& checker_;
  budgets<Op> budgets_;
  const digraph* graph_ = nullptr;
  cluster_problem* problem_ = nullptr;
  cluster_solution solution_;

  contraction groups_;
  barriers barriers_;

  std::vector<group_state> states_;

  std::uint32_t now_ = 0;               // How many merges this round has made.
  bool keeps_history_ = false;          // Only if another round may follow.
  std::vector<digraph::edge> history_;  // This round's merges.
  std::vector<vertex> border_ops_;      // Each op that may be alone, or use a value from outside its group.
  std::vector<refused_pair> waiting_;   // Refused, but not for good.
  std::vector<std::pair<std::uint64_t, vertex>> producers_;
};

}  // namespace regraft::detail
