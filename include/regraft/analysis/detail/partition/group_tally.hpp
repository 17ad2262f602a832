// The size and boundary of one would-be group, to which ops can be added and from which they can be taken
// back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/analysis/detail/partition/boundary_counts.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>

namespace regraft::detail {

/// Saturates, since the weights are the caller's.
constexpr std::uint64_t joint_weight(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, std::numeric_limits<std::uint64_t>::max() - a);
}

/// A group's touches of one value, summed so that one can be taken back. Several members may define a value:
/// each that brings its own copy.
struct touch_sum {
  std::uint32_t uses = 0;
  std::uint32_t definers = 0;

  void add(std::uint32_t touch) {
    uses += touch & ~value_table::defines;
    definers += touch / value_table::defines;
  }
  void remove(std::uint32_t touch) {
    uses -= touch & ~value_table::defines;
    definers -= touch / value_table::defines;
  }
  /// In the form that `value_table` judges.
  [[nodiscard]] std::uint32_t packed() const { return uses | (definers > 0 ? value_table::defines : 0); }
};

/// `boundary_counts` follows every group through merges, which are final. This tries out one group at a time.
class group_tally {
  using vertex = digraph::vertex;

 public:
  explicit group_tally(const cluster_problem& problem)
      : problem_(&problem), sums_(problem.values.values.size()) {}

  void push(vertex v) {
    if (!problem_->weights.empty()) weights_.push_back(detail::joint_weight(weight(), problem_->weights[v]));
    members_.push_back(v);
    account(v, &touch_sum::add);
    boundary_.inputs += hidden_inputs(v);
  }

  /// Takes back the last op.
  void pop() {
    account(members_.back(), &touch_sum::remove);
    boundary_.inputs -= hidden_inputs(members_.back());
    members_.pop_back();
    if (!weights_.empty()) weights_.pop_back();
  }

  void assign(std::span<const vertex> members) {
    while (!members_.empty()) pop();
    for (const vertex v : members) push(v);
  }

  [[nodiscard]] std::size_t ops() const { return members_.size(); }
  [[nodiscard]] std::uint64_t weight() const { return weights_.empty() ? ops() : weights_.back(); }
  [[nodiscard]] boundary_counts::totals boundary() const { return boundary_; }
  /// Needs a member.
  [[nodiscard]] std::string_view key() const { return problem_->key_names[problem_->keys[members_.front()]]; }

 private:
  [[nodiscard]] std::uint32_t hidden_inputs(vertex v) const {
    return problem_->values.hidden_inputs.empty() ? 0 : problem_->values.hidden_inputs[v];
  }

  void account(vertex v, void (touch_sum::*change)(std::uint32_t)) {
    const value_table& table = problem_->values;
    table.for_each_touch(v, [&](std::uint32_t value, std::uint32_t touch) {
      const auto before = sums_[value].packed();
      (sums_[value].*change)(touch);
      const auto after = sums_[value].packed();
      const auto change_in = [](bool was, bool is) { return (is ? 1U : 0U) - (was ? 1U : 0U); };
      const auto inputs = change_in(value_table::is_input(before), value_table::is_input(after));
      boundary_.inputs += inputs;
      if (!table.is_free.empty() && table.is_free[value]) boundary_.free_inputs += inputs;
      boundary_.outputs += change_in(table.is_output(value, before), table.is_output(value, after));
    });
  }

  const cluster_problem* problem_;
  std::vector<touch_sum> sums_;  // By value.
  std::vector<vertex> members_;
  std::vector<std::uint64_t> weights_;  // Of each prefix of the members. Empty if each op weighs 1.
  boundary_counts::totals boundary_;
};

}  // namespace regraft::detail
