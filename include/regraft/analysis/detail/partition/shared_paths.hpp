// Finds the blocking paths of many refused merges of one block, at the cost of a few searches of it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/partition/group_order.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/detail/partition/path_finder.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// A path, without the middle of a long one. Whole paths together could be quadratic in the block.
template <handle Op>
struct abridged_path {
  static constexpr std::uint32_t ops_at_each_end = 8;

  std::vector<Op> ops{};     ///< Empty if no path was found.
  std::size_t left_out = 0;  ///< How many ops are missing after the first `ops_at_each_end`.

  /// `: a -> b -> (12 more) -> c`, or nothing.
  template <std::invocable<Op> Name>
  [[nodiscard]] std::string text(Name name) const {
    std::string all;
    for (const auto [i, step] : ranges::views::enumerate(ops)) {
      if (i == ops_at_each_end && left_out != 0)
        all.append(" -> (").append(std::to_string(left_out)).append(" more)");
      all.append(i == 0 ? ": " : " -> ").append(name(step));
    }
    return all;
  }
};

/// All the questions that start from one group share a search. The searches together take a number of steps
/// that is linear in the block, so a long path may go unfound where there are many from different groups.
template <names_handles Ir>
class shared_paths {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;
  using path = abridged_path<op>;

 public:
  /// `least_steps` are allowed however small the block is.
  shared_paths(const dependence_graph_t<Ir>& graph, const group_index<Ir>& groups,
               std::size_t least_steps = std::size_t{1} << 20U)
      : finder_(graph, groups),
        trails_(graph.size()),
        spare_steps_(least_steps + (spare_passes * (graph.size() + graph.edge_count()))) {
    finder_.set_levels(detail::components_of(
        digraph{graph.size(), detail::edges_between_leaders(finder_.graph(), finder_.groups())}));
  }

  /// Gives `paths[i]` the path of `merges[i]`, for each `i` among the `wanted` that is refused for a path.
  void find(std::span<const refused_merge_t<Ir>> merges, std::span<const std::uint32_t> wanted,
            std::span<path> paths) {
    std::vector<question> open;
    for (const std::uint32_t i : wanted) {
      if (merges[i].kind != refusal_kind::path_between) continue;
      const vertex a = finder_.group_of(merges[i].first);
      const vertex b = finder_.group_of(merges[i].second);
      if (a == no_index || b == no_index) continue;
      open.push_back(finder_.level(a) >= finder_.level(b) ? question{a, b, &paths[i]}
                                                          : question{b, a, &paths[i]});
    }
    std::ranges::sort(open, {}, &question::from);
    // The short paths are found first, on an allowance of their own.
    answer_all(open, false);
    std::erase_if(open, [](const question& each) { return !each.answer->ops.empty(); });
    answer_all(open, true);
  }

  /// Whether one of the paths goes from one vertex straight to the other, in a part that is left out too.
  [[nodiscard]] bool has_step(vertex from, vertex to) const { return steps_.contains(from, to); }

 private:
  static constexpr std::size_t steps_for_each_question = 64;
  static constexpr std::size_t spare_passes = 16;

  struct question {
    vertex from;
    vertex to;
    path* answer;
  };

  /// How the last search came to a vertex.
  struct trail {
    std::uint32_t length = 0;  // In ops.
    vertex opening = 0;        // The last of the path's first `ops_at_each_end`.
    bool is_noted = false;     // In `steps_`.
  };

  void answer_all(std::span<const question> open, bool may_go_far) {
    for (auto first = open.begin(); first != open.end();) {
      const auto end = std::ranges::upper_bound(first, open.end(), first->from, {}, &question::from);
      answer({std::exchange(first, end), end}, may_go_far);
    }
  }

  /// They all start from one group.
  void answer(std::span<const question> questions, bool may_go_far) {
    const vertex from = questions.front().from;
    targets_.clear();
    for (const question& each : questions) targets_.push_back(each.to);
    const std::size_t left = finder_.search(
        from, targets_, may_go_far ? spare_steps_ : steps_for_each_question * questions.size());
    if (may_go_far) spare_steps_ = left;
    for (const vertex v : finder_.reached()) {
      const trail before = finder_.groups()[v] == from ? trail{} : trails_[finder_.parent(v)];
      trails_[v] = {before.length + 1, before.length < path::ops_at_each_end ? v : before.opening};
    }
    for (const question& each : questions) {
      if (const auto step = finder_.last_step(each.to)) {
        *each.answer = abridge(*step);
        note_steps(*step);
      }
    }
  }

  path abridge(digraph::edge last_step) const {
    const trail& whole = trails_[last_step.from];
    path found{.ops = {finder_.op_at(last_step.to)}};
    for (vertex v = last_step.from;; v = finder_.parent(v)) {
      if (found.ops.size() == path::ops_at_each_end && trails_[v].length > path::ops_at_each_end) {
        found.left_out = trails_[v].length - path::ops_at_each_end;
        v = whole.opening;
      }
      found.ops.push_back(finder_.op_at(v));
      if (trails_[v].length == 1) break;
    }
    std::ranges::reverse(found.ops);
    return found;
  }

  void note_steps(digraph::edge last_step) {
    steps_.insert(last_step.from, last_step.to);
    for (vertex v = last_step.from; trails_[v].length > 1 && !std::exchange(trails_[v].is_noted, true);
         v = finder_.parent(v))
      steps_.insert(finder_.parent(v), v);
  }

  path_finder<Ir> finder_;
  std::vector<trail> trails_;
  std::size_t spare_steps_;
  std::vector<vertex> targets_;
  pair_set steps_;
};

}  // namespace regraft::detail
