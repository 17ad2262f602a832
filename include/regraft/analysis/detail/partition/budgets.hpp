// Whether a group is within the caller's budgets, and within what one call may pass.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/analysis/detail/partition/boundary_counts.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/group_tally.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// Keeps the weight and the boundary of each group, as far as some budget needs them.
template <handle Op>
class budgets {
  using vertex = digraph::vertex;

 public:
  budgets(const partition_options<Op>& options, const call_limits& limits)
      : options_(options),
        limits_{limits.max_inputs, std::min(options.max_outputs, limits.max_outputs)},
        counts_matter_(limits_ != call_limits{} || options.max_inputs != unlimited || options.admit),
        limit_merges_(counts_matter_ || options.max_ops != unlimited || options.max_weight != unlimited) {}

  /// Every vertex becomes a group of its own.
  void reset(const cluster_problem& problem) {
    problem_ = &problem;
    weights_ = problem.weights;
    if (counts_matter_) counts_.reset(problem.values);
  }

  /// Whether any budget can stop a merge. If not, the three functions for a merge need not be called.
  [[nodiscard]] bool limit_merges() const { return limit_merges_; }

  /// Whether inputs or outputs may stop a merge.
  [[nodiscard]] bool limit_boundaries() const { return counts_matter_; }

  /// Why these ops together cannot be a group, if they are enough for one. It needs no `reset`.
  std::optional<refusal_kind> check_whole(const group_tally& group) {
    summary_ = {.ops = group.ops(), .weight = group.weight(), .key = group.key()};
    if (const auto kind = check_size()) return kind;
    if (const auto kind = check_boundary(group.boundary())) return kind;
    if (!is_admitted()) return refusal_kind::declined;
    return std::nullopt;
  }

  /// These two give lower bounds on the number of groups that the ops need. An input or output of the whole
  /// set is an input or output of some group.
  [[nodiscard]] std::size_t groups_for_inputs(const group_tally& all) const {
    const auto boundary = all.boundary();
    return std::max(parts(boundary.inputs - boundary.free_inputs, options_.max_inputs),
                    parts(boundary.inputs, limits_.max_inputs));
  }
  [[nodiscard]] std::size_t groups_for_size_and_outputs(const group_tally& all) const {
    return std::max({parts(all.ops(), options_.max_ops), parts(all.weight(), options_.max_weight),
                     parts(all.boundary().outputs, limits_.max_outputs)});
  }

  /// Why an op that has merged with nothing cannot be a group.
  std::optional<refusal_kind> check_alone(vertex v) {
    summary_ = {.ops = 1, .weight = weights_.empty() ? 1 : weights_[v], .key = key_of(v)};
    if (const auto kind = check_size()) return kind;
    if (const auto kind = counts_matter_ ? check_boundary(counts_.of(v)) : std::nullopt) return kind;
    if (options_.min_ops > 1) return refusal_kind::too_few_ops;
    if (!is_admitted()) return refusal_kind::declined;
    return std::nullopt;
  }

  /// Which budget the union of two groups, with so many ops in all, would exceed.
  std::optional<refusal_kind> check_merge(vertex a, vertex b, std::size_t ops) {
    const std::uint64_t weight = weights_.empty() ? ops : detail::joint_weight(weights_[a], weights_[b]);
    summary_ = {.ops = ops, .weight = weight, .key = key_of(a)};
    if (const auto kind = check_size()) return kind;
    return counts_matter_ ? check_boundary(counts_.of_union(a, b)) : std::nullopt;
  }

  /// How many values `check_merge` reads, if this is the smaller group.
  [[nodiscard]] std::size_t values_to_check(vertex group) const {
    return counts_matter_ ? counts_.value_count(group) : 0;
  }

  /// A group only gains ops and weight, but its boundary may shrink as it grows.
  static bool is_final(refusal_kind kind) {
    return kind == refusal_kind::too_many_ops || kind == refusal_kind::too_heavy;
  }

  /// Calls the caller's `admit` on the group that was checked last.
  [[nodiscard]] bool is_admitted() const { return !options_.admit || options_.admit(summary_); }

  /// For the two groups that were checked last.
  void merge(vertex group, vertex absorbed) {
    if (!weights_.empty()) weights_[group] = summary_.weight;
    if (counts_matter_) counts_.merge(group, absorbed);
  }

 private:
  static std::size_t parts(std::uint64_t total, std::uint64_t most) {
    return static_cast<std::size_t>(total == 0 || most == 0 ? 0 : ((total - 1) / most) + 1);
  }

  [[nodiscard]] std::string_view key_of(vertex v) const { return problem_->key_names[problem_->keys[v]]; }

  [[nodiscard]] std::optional<refusal_kind> check_size() const {
    if (summary_.ops > options_.max_ops) return refusal_kind::too_many_ops;
    if (summary_.weight > options_.max_weight) return refusal_kind::too_heavy;
    return std::nullopt;
  }

  /// Also completes the summary.
  std::optional<refusal_kind> check_boundary(boundary_counts::totals totals) {
    summary_.inputs = totals.inputs - totals.free_inputs;
    summary_.outputs = totals.outputs;
    if (summary_.inputs > options_.max_inputs || totals.inputs > limits_.max_inputs)
      return refusal_kind::too_many_inputs;
    if (summary_.outputs > limits_.max_outputs) return refusal_kind::too_many_outputs;
    return std::nullopt;
  }

  const partition_options<Op>& options_;
  call_limits limits_;  // The IR's, which count free inputs too; of outputs, the caller's if that is tighter.
  bool counts_matter_;
  bool limit_merges_;
  const cluster_problem* problem_ = nullptr;
  boundary_counts counts_;
  std::vector<std::uint64_t> weights_;  // Empty if each op weighs 1.
  group_summary summary_;
};

}  // namespace regraft::detail
