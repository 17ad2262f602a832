// Grows groups in the dependence graph of one block. It works on numbers, and knows no IR.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/partition/barriers.hpp>
#include <regraft/analysis/detail/partition/budgets.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/contraction.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/detail/partition/required_merges.hpp>
#include <regraft/analysis/detail/partition/solution_lists.hpp>
#include <regraft/analysis/detail/partition/vertex_sets.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

/// Lets the policy refuse a merge, and holds its state for each group. After `try_merge` has agreed, either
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

  /// Clears the key of each vertex that it leaves out. Call it only once.
  cluster_solution solve(const digraph& graph, cluster_problem& problem) {
    graph_ = &graph;
    problem_ = &problem;
    keeps_history_ = !problem.required.empty() || options_.min_ops > 2;
    for (std::size_t round = 0;; ++round) {
      const bool may_retry = round < max_retries;
      detail::drop_ops_without_partner(problem, solution_, may_retry);
      const auto earlier_merges = std::exchange(history_, {});
      start_round();
      merge_hulls();
      repeat(earlier_merges);
      finish_round();
      if (!drop_ops_apart_from_partner() && !drop_unfit_groups(may_retry)) break;
    }
    return finish();
  }

  /// The same in a single round, which first merges each set of the proposal as far as it may. The proposal
  /// lists every vertex, in a topological order. Returns nothing if a required merge fails, or if the policy
  /// splits a set and leaves a group over a budget.
  std::optional<cluster_solution> solve_from(const digraph& graph, cluster_problem& problem,
                                             const vertex_sets& proposal) {
    graph_ = &graph;
    problem_ = &problem;
    order_ = proposal.members;
    start_round();
    for (std::uint32_t i = 0; i < proposal.size(); ++i) {
      if (!merge_proposed(proposal[i])) return std::nullopt;
    }
    finish_round();
    if (drop_ops_apart_from_partner()) return std::nullopt;
    drop_unfit_groups(false);
    return finish();
  }

 private:
  /// Each round takes linear time, so their number is bounded. After the last, any op that could cause
  /// another round is left out.
  static constexpr std::size_t max_retries = 8;
  /// Two groups with more ops or values than these are tried once a pass, and not for each edge between them.
  static constexpr std::uint32_t small_group = 16;
  static constexpr std::size_t few_values = 256;
  /// Unrelated groups may lie far apart, and with many keys each search between two may cross much of the
  /// block. So they are offered only until the searches have taken this many steps, plus a fixed number of
  /// passes over the block.
  static constexpr std::size_t least_unrelated_steps = std::size_t{1} << 20U;
  static constexpr std::size_t unrelated_passes = 16;

  struct group_state {
    std::uint32_t size = 1;
    std::uint32_t grown = 0;  // The time of its last merge.
  };

  [[nodiscard]] bool is_candidate(vertex v) const { return problem_->is_candidate(v); }

  cluster_solution finish() {
    std::vector<vertex> names(graph_->size());
    drop_groups_of_constants(names);
    for (vertex v = 0; v < names.size(); ++v)
      names[v] = problem_->keys[v] != no_index ? groups_.find(v) : no_index;
    groups_ = {};  // Frees the largest table: there may be a refusal for every use.
    detail::fill_lists(solution_, names, [&](vertex group) { return states_[group].size; });
    return std::move(solution_);
  }

  // Leaving ops out

  /// True if some op has not ended up with its required partner.
  bool drop_ops_apart_from_partner() {
    const auto before = solution_.unmet.size();
    for (const auto [i, each] : ranges::views::enumerate(problem_->required)) {
      if (is_candidate(each.op) && groups_.find(each.op) != groups_.find(each.partner))
        detail::give_up(static_cast<std::uint32_t>(i), *problem_, solution_);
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

  /// `counts` has a zero for each vertex.
  void drop_groups_of_constants(std::vector<std::uint32_t>& counts) {
    for (const vertex v : problem_->constants) ++counts[groups_.find(v)];
    for (const vertex v : problem_->constants) {
      const vertex group = groups_.find(v);
      if (is_candidate(v) && counts[group] == states_[group].size) drop(v, refusal_kind::only_constants);
    }
  }

  void drop(vertex v, refusal_kind kind) {
    problem_->keys[v] = no_index;
    solution_.dropped.push_back({v, kind});
  }

  // The passes of one round

  void finish_round() {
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
    groups_.reset(*graph_, order_);
    now_ = 0;
    border_ops_.clear();
    states_.assign(graph_->size(), {});
    budgets_.reset(*problem_);
    checker_.reset();
    solution_.refused.clear();
    waiting_.clear();
  }

  /// A hull is judged as a whole, since a part of it may have more inputs or outputs. If it is then merged
  /// only in part, one of its required merges has failed, and there will be another round.
  void merge_hulls() {
    if (problem_->required.empty()) return;
    detail::offer_hulls(*graph_, *problem_, [&](std::span<const vertex> hull) {
      const auto key = problem_->keys[hull.front()];
      const auto is_free = [&](vertex v) {
        return problem_->keys[v] == key && states_[groups_.find(v)].size == 1;
      };
      return key != no_index && std::ranges::all_of(hull, is_free) && fits(hull) &&
             merge_whole(hull) == hull.size();
    });
  }

  /// Merges a proposed set, and splits it into consecutive parts where it cannot be one group. False if that
  /// leaves a group over a budget.
  bool merge_proposed(std::span<const vertex> set) {
    if (set.size() == 1) return true;
    const std::size_t merged = fits(set) ? merge_whole(set) : 1;
    if (merged > 1 && merged < set.size() && !fits(set.first(merged))) return false;
    for (std::size_t i = merged; i < set.size(); ++i) {
      refused_pair pair{set[i - 1], set[i], 0, {}};
      try_merge(pair, groups_.find(set[i - 1]), set[i]);
    }
    return true;
  }

  /// Merges lone ops, in a topological order, whatever the budgets say. Gives how many are in the first one's
  /// group.
  std::size_t merge_whole(std::span<const vertex> ops) {
    for (std::size_t i = 1; i < ops.size(); ++i) {
      refused_pair pair{ops[i - 1], ops[i], 0, {}};
      if (!try_merge<false>(pair, groups_.find(ops[i - 1]), ops[i])) return i;
    }
    return ops.size();
  }

  bool fits(std::span<const vertex> ops) {
    if (!budgets_.limit_merges()) return true;
    if (!tally_) tally_.emplace(*problem_);
    tally_->assign(ops);
    return !budgets_.check_whole(*tally_);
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

  /// Tries to merge each op with the last op of its key that shares an input with it, and then with the last
  /// op of its key. A constant joins only its users.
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
      for (vertex i = 0; i < graph_->size(); ++i) {
        const vertex v = order_.empty() ? i : order_[i];
        if (!is_candidate(v) || (!candidates.empty() && groups_.find(candidates.back()) == groups_.find(v)))
          continue;
        if (!std::ranges::binary_search(problem_->constants, v)) candidates.push_back(v);
      }
      const std::size_t deadline = groups_.steps() + least_unrelated_steps +
                                   (unrelated_passes * (graph_->size() + graph_->edge_count()));
      for (const vertex v : by_key(std::move(candidates))) {
        if (groups_.steps() > deadline) break;
        follow(last, v);
      }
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
  ///
  /// A run may also zigzag along the block. So a list that does not settle is sorted by where the smaller
  /// group of each pair lies, and a pass then steps back after each merge, twice as far in each round.
  void retry_until_stable() {
    constexpr int plain_rounds = 4;
    std::size_t step_back = 0;
    bool again = true;
    for (int round = 0; again; ++round) {
      const auto start = now_;
      detail::keep_distinct(waiting_, [&](vertex v) { return groups_.find(v); });
      if (round >= plain_rounds) {
        detail::sort_by_number(waiting_, [&](const refused_pair& pair) { return in_smaller_group(pair); });
        step_back = std::min((2 * step_back) + 2, waiting_.size());
      }
      retry_waiting(step_back);
      std::ranges::reverse(waiting_);
      retry_waiting(step_back);
      std::ranges::reverse(waiting_);
      again = now_ != start;
    }
  }

  vertex in_smaller_group(const refused_pair& pair) {
    const auto size_at = [&](vertex v) { return states_[groups_.find(v)].size; };
    return size_at(pair.first) < size_at(pair.second) ? pair.first : pair.second;
  }

  /// Merges may leave many pairs with the same two groups. If both have many values, only one pair is tried.
  void retry_waiting(std::size_t step_back) {
    pair_set costly;
    for (std::size_t next = 0; next < waiting_.size();) {
      refused_pair& pair = waiting_[next++];
      const vertex a = groups_.find(pair.first);
      const vertex b = groups_.find(pair.second);
      if (a == b || std::max(states_[a].grown, states_[b].grown) <= pair.time) continue;
      const bool is_costly = std::min(budgets_.values_to_check(a), budgets_.values_to_check(b)) > few_values;
      if (is_costly && !costly.insert(std::min(a, b), std::max(a, b))) continue;
      if (try_merge(pair, a, b)) next -= std::min(next, step_back);
    }
  }

  // One merge

  /// True if the two are now in one group.
  bool offer(vertex first, vertex second) {
    return offer(first, second, groups_.find(first), groups_.find(second));
  }

  [[nodiscard]] bool is_large(vertex group) const {
    return states_[group].size > small_group || budgets_.values_to_check(group) > few_values;
  }

  REGRAFT_ALWAYS_INLINE bool offer(vertex first, vertex second, vertex a, vertex b) {
    if (a == b) return true;
    // A pair that waits is tried only if one of the two has grown.
    const bool are_large = is_large(b) && is_large(a) && states_[a].size + states_[b].size > 2;
    refused_pair pair{first, second, 0, {}};
    if (!are_large && try_merge(pair, a, b)) return true;
    note_refusal(pair, a, b);
    return false;
  }

  REGRAFT_NOINLINE void note_refusal(const refused_pair& pair, vertex a, vertex b) {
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
  template <bool WithinBudgets = true>
  bool try_merge(refused_pair& pair, vertex a, vertex b) {
    if (problem_->keys[a] != problem_->keys[b]) return refuse(pair, refusal_kind::different_keys, no_index);
    if (barriers_.separate(a, b)) return refuse(pair, refusal_kind::path_between, no_index);
    if (budgets_.limit_merges()) {
      const auto kind = budgets_.check_merge(a, b, states_[a].size + states_[b].size);
      if (WithinBudgets && kind) return refuse(pair, *kind, budgets<Op>::is_final(*kind) ? no_index : now_);
    }
    if (!groups_.can_merge(a, b)) return refuse(pair, refusal_kind::path_between, now_);
    if (!checker_.try_merge(groups_, a, b)) return refuse(pair, refusal_kind::constraint_blocked, now_);
    if (WithinBudgets && budgets_.limit_merges() && !budgets_.is_admitted()) {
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
  std::span<const vertex> order_;  // Of a proposal.
  std::optional<group_tally> tally_;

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
