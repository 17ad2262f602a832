// Plans one block with as few groups as can be found, and says how few there could be.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/clustering.hpp>
#include <regraft/analysis/detail/partition/fewest/list_scheduler.hpp>
#include <regraft/analysis/detail/partition/fewest/shortest_word.hpp>
#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>
#include <regraft/analysis/detail/partition/fewest/word_schedule.hpp>

namespace regraft::detail {

/// Several methods each make a *proposal*: sets of ops in a valid execution order. `clustering` starts from
/// it, checks every merge against the policy, and records why merges are refused. The plan with the fewest
/// groups wins. The greedy plan competes too, unless another has met the lower bound.
///
/// All the plans have the same members, constants apart. Where an op may have to be left out, the greedy plan
/// decides that.
template <handle Op, merge_checker Checker>
class fewest_groups {
  using vertex = digraph::vertex;

 public:
  fewest_groups(const digraph& graph, cluster_problem& problem, const partition_options<Op>& options,
                const call_limits& limits, Checker& checker)
      : graph_(graph),
        problem_(problem),
        options_(options),
        limits_(limits),
        checker_(checker),
        budgets_(options, limits),
        candidates_(problem.keys),
        is_loose_(graph.size()) {
    for (const vertex v : problem.constants) is_loose_[v] = graph.predecessors(v).empty();
    for (const auto& each : problem.required) is_loose_[each.op] = false;
  }

  /// Clears the key of each vertex that it leaves out. Call it only once.
  cluster_solution solve() {
    const bool starts_greedy = may_leave_ops_out();
    if (starts_greedy) choose_members();
    if (best_count_ == 0) return std::move(*latest_);

    const task_graph tasks{graph_, problem_};
    const key_word word = detail::shortest_word(tasks);
    const std::size_t bound =
        budgets_.limit_merges() ? std::max(word.lower_bound, bound_by_budgets(tasks)) : word.lower_bound;

    // In a tie, prefer this proposal if none of its groups was split, since it also minimises the bytes that
    // cross.
    vertex_sets proposal = tasks.ops_of(word_schedule{tasks, problem_, word.keys}.steps());
    try_proposal(std::move(proposal), word.keys.size());
    if (!starts_greedy && best_count_ > bound) try_greedy();
    if (budgets_.limit_merges()) try_list_schedules(tasks, bound);

    // The checker must end with the state of the plan that is given back.
    if (!latest_ && best_) latest_ = follow(*best_);
    if (!latest_) latest_ = greedy();  // Also if `admit` or the policy has changed its answer.
    latest_->lower_bound = bound;
    return std::move(*latest_);
  }

 private:
  /// A small block gets more list schedules than a large one, within these numbers of them and of steps.
  static constexpr std::size_t least_schedules = 2;
  static constexpr std::size_t most_schedules = 16;
  static constexpr std::size_t schedule_steps = std::size_t{1} << 17U;

  static std::size_t count_of(const cluster_solution& solution) { return solution.starts.size() - 1; }

  [[nodiscard]] bool may_leave_ops_out() const {
    return !problem_.required.empty() || budgets_.limit_merges() || options_.min_ops > 1 ||
           std::ranges::any_of(problem_.constants, [&](vertex v) { return !is_loose_[v]; });
  }

  cluster_solution greedy() {
    std::ranges::copy(candidates_, problem_.keys.begin());  // In place: the checker has a view of them.
    return clustering{options_, limits_, checker_}.solve(graph_, problem_);
  }

  void try_greedy() {
    latest_.reset();
    auto solution = greedy();
    if (count_of(solution) >= best_count_) return;
    best_count_ = count_of(solution);
    best_.reset();
    latest_ = std::move(solution);
  }

  /// What the greedy plan leaves out stays out, but for the constants that another plan may find room for.
  void choose_members() {
    try_greedy();
    left_out_.unmet = latest_->unmet;
    for (const auto& each : latest_->dropped) {
      if (!is_loose_[each.op]) left_out_.dropped.push_back(each);
    }
  }

  void restore_members() {
    std::ranges::copy(candidates_, problem_.keys.begin());
    for (const auto requirement : left_out_.unmet)
      problem_.keys[problem_.required[requirement].op] = no_index;
    for (const auto& each : left_out_.dropped) problem_.keys[each.op] = no_index;
  }

  /// None if the plan would leave out more than constants.
  std::optional<cluster_solution> follow(const vertex_sets& proposal) {
    restore_members();
    auto solution = clustering{options_, limits_, checker_}.solve_from(graph_, problem_, proposal);
    if (!solution ||
        !std::ranges::all_of(solution->dropped, [&](const auto& each) { return is_loose_[each.op]; }))
      return std::nullopt;
    solution->unmet = left_out_.unmet;
    solution->dropped.insert(solution->dropped.end(), left_out_.dropped.begin(), left_out_.dropped.end());
    return solution;
  }

  /// A tie at `preferred_count` groups goes to this proposal.
  void try_proposal(vertex_sets proposal, std::optional<std::size_t> preferred_count = {}) {
    latest_.reset();
    auto solution = follow(proposal);
    if (!solution) {
      restore_members();
      return;
    }
    const std::size_t count = count_of(*solution);
    if (count > best_count_ || (count == best_count_ && count != preferred_count)) return;
    best_count_ = count;
    best_ = std::move(proposal);
    latest_ = std::move(solution);
  }

  /// Forwards and backwards in turn: a group finds its inputs in one direction as it does its outputs in the
  /// other.
  void try_list_schedules(const task_graph& tasks, std::size_t bound) {
    const auto count = std::clamp(schedule_steps / tasks.extent(), least_schedules, most_schedules);
    for (std::uint32_t i = 0; i < count && best_count_ > bound; ++i) {
      const task_priority order{.depth_first = (i / 2 % 2 == 0) == budgets_.limit_boundaries(),
                                .seed = i / 4};
      auto proposal = i % 2 == 0 ? list_schedule(tasks, order) : list_schedule(tasks.reversed(), order);
      if (proposal) try_proposal(std::move(*proposal));
    }
  }

  /// Returns nothing if the schedule has more groups than the best plan. A tie is kept, since clustering may
  /// still save a group.
  std::optional<vertex_sets> list_schedule(const task_graph& tasks, task_priority order) {
    list_scheduler<Op> scheduler{tasks, problem_, budgets_, order};
    const auto steps = scheduler.steps();
    if (!steps || scheduler.group_count() > best_count_) return std::nullopt;
    return tasks.ops_of(*steps);
  }

  /// A lower bound: each key needs a group for each of its runs on a path, and enough groups for each budget.
  /// The bound holds whichever optional constants a plan includes, so it never cuts off the search for a plan
  /// with fewer of them.
  [[nodiscard]] std::size_t bound_by_budgets(const task_graph& tasks) const {
    const auto needed = detail::groups_needed_by_key(tasks);
    auto keys = problem_.keys;
    for (const vertex v : problem_.constants) {
      if (is_loose_[v]) keys[v] = candidates_[v];
    }
    const vertex_sets members = detail::sets_by_number(keys, needed.size());
    group_tally tally{problem_};
    std::size_t sum = 0;
    for (std::uint32_t key = 0; key < members.size(); ++key) {
      tally.assign(members[key]);
      const std::size_t for_inputs = budgets_.groups_for_inputs(tally);
      tally.assign({});
      for (const vertex v : members[key]) {
        if (!is_loose_[v]) tally.push(v);
      }
      sum += std::max({std::size_t{needed[key]}, for_inputs, budgets_.groups_for_size_and_outputs(tally)});
    }
    return sum;
  }

  const digraph& graph_;
  cluster_problem& problem_;
  const partition_options<Op>& options_;
  call_limits limits_;
  Checker& checker_;
  budgets<Op> budgets_;
  std::vector<std::uint32_t> candidates_;  // The keys as they were given.
  std::vector<bool> is_loose_;             // A constant that needs no other op: any plan may leave it out.
  cluster_solution left_out_;              // Only what every plan leaves out.

  std::size_t best_count_ = unlimited;
  std::optional<vertex_sets> best_;         // The best plan's proposal; none if it is the greedy plan.
  std::optional<cluster_solution> latest_;  // The best plan, if no other has been made since.
};

}  // namespace regraft::detail
