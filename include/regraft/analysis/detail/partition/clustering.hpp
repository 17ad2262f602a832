// Grows groups in the dependence graph of one block. It works on numbers, and knows no IR.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/barriers.hpp>
#include <regraft/analysis/detail/partition/boundary_counts.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/contraction.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// State that travels with the groups, and may object to a merge. After `try_merge` has agreed, either
/// `undo` or `merge` follows.
template <class Rider>
concept merge_rider = requires(Rider& rider, contraction& groups, digraph::vertex a, digraph::vertex b) {
  rider.reset();
  { rider.try_merge(groups, a, b) } -> std::convertible_to<bool>;
  rider.undo();
  rider.merge(a, b);
};

/// Merges until no permitted merge along a def-use edge is left.
///
/// Whether two groups may merge depends on nothing but the two and the paths between them, and a path can
/// vanish only into one of its ends. So a refused merge is tried again exactly when either group has grown.
///
/// Leaving an op out splits its group, which merging cannot undo. So that starts a new round, which first
/// repeats what it can of the last one's merges.
template <handle Op, merge_rider Rider>
class clustering {
  using vertex = digraph::vertex;
  using refused_pair = cluster_solution::refused_pair;

 public:
  clustering(const partition_options<Op>& options, const call_limits& limits, Rider& rider)
      : options_(options),
        rider_(rider),
        limits_{std::min(options.max_inputs, limits.max_inputs),
                std::min(options.max_outputs, limits.max_outputs)},
        counts_matter_(limits_ != call_limits{} || options.admit),
        has_budgets_(counts_matter_ || options.max_ops != unlimited || options.max_weight != unlimited) {}

  /// Takes the key from each vertex that it leaves out.
  cluster_solution solve(const digraph& graph, cluster_problem& problem) {
    graph_ = &graph;
    problem_ = &problem;
    solution_ = {};
    history_.clear();
    for (std::size_t round = 0;; ++round) {
      const bool patient = round < patient_rounds;
      drop_hopeless_ties(patient);
      merge_all();
      if (!drop_broken_ties() && !drop_misfits(patient)) break;
    }
    std::vector<vertex> names(graph.size());
    for (vertex v = 0; v < names.size(); ++v)
      names[v] = problem.keys[v] != no_index ? groups_.find(v) : no_index;
    groups_ = {};  // The largest table makes room: there may be a refusal for every use.
    std::erase_if(solution_.refused,
                  [&](const refused_pair& r) { return !is_open(r.first) || !is_open(r.second); });
    keep_distinct(solution_.refused, [&](vertex v) { return names[v]; });
    list_members(names);
    return std::move(solution_);
  }

 private:
  /// Each round is linear, so their number is bounded: after these, whatever is in doubt is left out.
  static constexpr std::size_t patient_rounds = 8;
  /// Two groups above this size are tried once a pass, and not for each edge between them.
  static constexpr std::uint32_t small_group = 16;

  struct group_state {
    std::uint32_t size = 1;
    std::uint32_t grown = 0;  // The time of its last merge.
  };

  [[nodiscard]] bool is_open(vertex v) const { return v != no_index && problem_->keys[v] != no_index; }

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

  void break_tie(std::uint32_t index) {
    problem_->keys[problem_->ties[index].victim] = no_index;
    solution_.broken_ties.push_back(index);
  }

  /// Leaves out each op that is tied to one that is left out, and so on.
  void drop_hopeless_ties(bool patient) {
    const auto& ties = problem_->ties;
    if (ties.empty()) return;
    std::vector<digraph::edge> edges;
    auto next = solution_.broken_ties.size();
    for (std::uint32_t i = 0; i < ties.size(); ++i) {
      if (!is_open(ties[i].victim)) continue;
      if (patient && is_open(ties[i].partner)) {
        edges.push_back({ties[i].partner, i});
      } else {
        break_tie(i);
      }
    }
    const digraph ties_of{std::max<std::size_t>(graph_->size(), ties.size()), edges};
    for (; next < solution_.broken_ties.size(); ++next) {
      for (const std::uint32_t i : ties_of.successors(ties[solution_.broken_ties[next]].victim)) {
        if (is_open(ties[i].victim)) break_tie(i);
      }
    }
  }

  bool drop_broken_ties() {
    const auto before = solution_.broken_ties.size();
    for (std::uint32_t i = 0; i < problem_->ties.size(); ++i) {
      const auto [victim, partner] = problem_->ties[i];
      if (is_open(victim) && groups_.find(victim) != groups_.find(partner)) break_tie(i);
    }
    return solution_.broken_ties.size() > before;
  }

  /// True if a group of several ops was given up. It may have stood between two others, so there is another
  /// round, and lone ops wait for that.
  bool drop_misfits(bool patient) {
    bool dissolved = false;
    for (vertex v = 0; v < graph_->size() && options_.min_ops > 2; ++v) {
      const auto size = states_[groups_.find(v)].size;
      if (!is_open(v) || size == 1 || size >= options_.min_ops) continue;
      drop(v, refusal_kind::too_few_ops);
      dissolved = true;
    }
    if (dissolved && patient) return true;
    for (const vertex v : fringe_) {
      if (!is_open(v) || states_[groups_.find(v)].size > 1) continue;
      if (const auto kind = judge_lone_op(v)) drop(v, *kind);
    }
    return dissolved;
  }

  void drop(vertex v, refusal_kind kind) {
    problem_->keys[v] = no_index;
    solution_.misfits.push_back({v, kind});
  }

  std::optional<refusal_kind> judge_lone_op(vertex v) {
    group_summary summary{.ops = 1, .weight = weight_of(v), .key = problem_->key_names[problem_->keys[v]]};
    if (const auto kind = check_size(summary)) return kind;
    if (counts_matter_) {
      if (const auto kind = check_boundary(summary, counts_.of(v))) return kind;
    }
    if (options_.min_ops > 1) return refusal_kind::too_few_ops;
    if (options_.admit && !options_.admit(summary)) return refusal_kind::declined;
    return std::nullopt;
  }

  // The passes of one round

  void merge_all() {
    const auto earlier_merges = std::exchange(history_, {});
    start_round();
    for (const auto& [a, b] : earlier_merges) {
      if (!is_open(a) || !is_open(b) || groups_.find(a) == groups_.find(b)) continue;
      refused_pair pair{a, b, 0, {}};
      try_merge(pair, groups_.find(a), groups_.find(b));
    }
    for (const auto& [victim, partner] : problem_->ties) {
      if (is_open(victim)) offer(std::min(victim, partner), std::max(victim, partner));
    }
    merge_producers();
    settle();
    // The first entry for two groups is kept, so those that name a use stay ahead of the others.
    const auto along_uses = static_cast<std::ptrdiff_t>(solution_.refused.size());
    if (options_.merge_shared_inputs || options_.merge_unrelated) merge_neighbours();
    solution_.refused.insert(solution_.refused.begin() + along_uses, waiting_.begin(), waiting_.end());
  }

  void start_round() {
    barriers_.reset(*graph_, problem_->keys);
    groups_.reset(*graph_);
    now_ = 0;
    keeps_history_ = !problem_->ties.empty() || options_.min_ops > 2;
    fringe_.clear();
    states_.assign(graph_->size(), {});
    weights_ = problem_->weights;
    if (counts_matter_) counts_.reset(problem_->values);
    rider_.reset();
    solution_.refused.clear();
    waiting_.clear();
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
        if (!is_open(producer)) {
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
      fringe_.push_back(v);
    }
  }

  void offer_latest_first(vertex user) {
    std::sort(producers_.begin(), producers_.end(), std::greater{});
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
      for (const vertex v : by_key(fringe_)) {
        for (const auto& touch : problem_->values.touches_of(v)) {
          if (is_input(touch, v)) follow(last_users[touch.value], v);
        }
      }
      settle();
    }
    if (options_.merge_unrelated) {
      vertex last = no_index;
      std::vector<vertex> open;
      for (vertex v = 0; v < graph_->size(); ++v) {
        if (is_open(v)) open.push_back(v);
      }
      for (const vertex v : by_key(std::move(open))) follow(last, v);
      settle();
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
  void settle() {
    for (bool again = true; again;) {
      const auto start = now_;
      keep_distinct(waiting_, [&](vertex v) { return groups_.find(v); });
      retry_waiting();
      std::reverse(waiting_.begin(), waiting_.end());
      retry_waiting();
      std::reverse(waiting_.begin(), waiting_.end());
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
    if (has_budgets_ && !fits(pair, a, b)) return false;
    if (!groups_.can_merge(a, b)) return refuse(pair, refusal_kind::path_between, now_);
    if (!rider_.try_merge(groups_, a, b)) return refuse(pair, refusal_kind::constraint_blocked, now_);
    if (has_budgets_ && options_.admit && !options_.admit(summary_)) {
      rider_.undo();
      return refuse(pair, refusal_kind::declined, now_);
    }
    if (keeps_history_) history_.push_back({pair.first, pair.second});
    const vertex group = groups_.merge();
    const vertex absorbed = group == a ? b : a;
    states_[group] = {states_[a].size + states_[b].size, ++now_};
    barriers_.merge(group, absorbed);
    rider_.merge(group, absorbed);
    if (has_budgets_) merge_budgets(group, absorbed);
    return true;
  }

  /// Leaves the would-be group in `summary_`.
  bool fits(refused_pair& pair, vertex a, vertex b) {
    const auto room = std::numeric_limits<std::uint64_t>::max() - weight_of(a);
    summary_ = {.ops = states_[a].size + states_[b].size,
                .weight = weight_of(a) + std::min(weight_of(b), room),
                .key = problem_->key_names[problem_->keys[a]]};
    if (const auto kind = check_size(summary_)) return refuse(pair, *kind, no_index);
    const auto kind = counts_matter_ ? check_boundary(summary_, counts_.of_union(a, b)) : std::nullopt;
    return !kind || refuse(pair, *kind, now_);
  }

  void merge_budgets(vertex group, vertex absorbed) {
    if (!weights_.empty()) weights_[group] = summary_.weight;
    if (counts_matter_) counts_.merge(group, absorbed);
  }

  [[nodiscard]] std::uint64_t weight_of(vertex group) const {
    return weights_.empty() ? states_[group].size : weights_[group];
  }

  [[nodiscard]] std::optional<refusal_kind> check_size(const group_summary& summary) const {
    if (summary.ops > options_.max_ops) return refusal_kind::too_many_ops;
    if (summary.weight > options_.max_weight) return refusal_kind::too_heavy;
    return std::nullopt;
  }

  /// Also completes the summary.
  std::optional<refusal_kind> check_boundary(group_summary& summary, boundary_counts::totals totals) const {
    summary.inputs = totals.inputs;
    summary.outputs = totals.outputs;
    if (summary.inputs > limits_.max_inputs) return refusal_kind::too_many_inputs;
    if (summary.outputs > limits_.max_outputs) return refusal_kind::too_many_outputs;
    return std::nullopt;
  }

  const partition_options<Op>& options_;
  Rider& rider_;
  call_limits limits_;  // The caller's or the IR's, whichever are tighter.
  bool counts_matter_;
  bool has_budgets_;
  const digraph* graph_ = nullptr;
  cluster_problem* problem_ = nullptr;
  cluster_solution solution_;

  contraction groups_;
  barriers barriers_;
  boundary_counts counts_;
  std::vector<group_state> states_;
  std::vector<std::uint64_t> weights_;
  group_summary summary_;
  std::uint32_t now_ = 0;               // How many merges this round has made.
  bool keeps_history_ = false;          // Only if another round may follow.
  std::vector<digraph::edge> history_;  // This round's merges.
  std::vector<vertex> fringe_;          // Each op that may be alone, or use a value from outside its group.
  std::vector<refused_pair> waiting_;   // Refused, but not for good.
  std::vector<std::pair<std::uint64_t, vertex>> producers_;
};

}  // namespace regraft::detail
