// An order for a block's groups and left-out ops in which the latter form as few runs as they can.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/reverse.hpp>

#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

enum class step_role : std::uint8_t {
  group,
  left_out,
  none,  ///< It is in no step. It passes dependences on, and neither starts nor ends a run.
};

/// Time is cut into phases: groups run in the even ones, and left-out ops in the odd ones. With each vertex
/// in its earliest phase, the number of odd phases is the most runs on any one path, which no order can beat.
///
/// An order that has no more runs than that stays. Otherwise each vertex goes to the last phase of its kind
/// that those before it have reached, as far as its slack allows. So work that needs nothing stays near its
/// users, and its results are not alive from the start.
class step_order {
  using vertex = digraph::vertex;
  using phase = std::uint32_t;

 public:
  step_order(const digraph& graph, std::span<const step_role> roles) : graph_(graph), roles_(roles) {}

  /// `order` is topological, and lists every vertex that has an edge.
  void batch(std::vector<vertex>& order) {
    phases_.assign(graph_.size(), 0);
    phase fewest_runs = 0;
    for (const vertex v : order) {
      phases_[v] = earliest(v);
      fewest_runs = std::max(fewest_runs, (phases_[v] + 1) / 2);
    }
    if (runs_in(order) == fewest_runs) return;

    // Each vertex holds its latest phase until the last loop comes to it.
    for (const vertex v : order | ranges::views::reverse) phases_[v] = latest(v, 2 * fewest_runs);
    phase reached = 1;
    for (const vertex v : order) {
      const phase wish = roles_[v] == step_role::none ? 0 : round_down(v, reached);
      phases_[v] = std::clamp(wish, earliest(v), phases_[v]);
      reached = std::max(reached, phases_[v]);
    }
    detail::sort_by_number(order, [&](vertex v) { return phases_[v]; });
  }

 private:
  [[nodiscard]] bool fits(vertex v, phase when) const {
    return roles_[v] != (when % 2 == 0 ? step_role::left_out : step_role::group);
  }
  [[nodiscard]] phase round_down(vertex v, phase when) const { return fits(v, when) ? when : when - 1; }

  [[nodiscard]] phase earliest(vertex v) const {
    phase when = 0;
    for (const vertex from : graph_.predecessors(v)) when = std::max(when, phases_[from]);
    return fits(v, when) ? when : when + 1;
  }

  [[nodiscard]] phase latest(vertex v, phase when) const {
    for (const vertex to : graph_.successors(v)) when = std::min(when, phases_[to]);
    return round_down(v, when);
  }

  [[nodiscard]] phase runs_in(std::span<const vertex> order) const {
    phase runs = 0;
    step_role last = step_role::group;
    for (const vertex v : order) {
      if (roles_[v] == step_role::none) continue;
      if (std::exchange(last, roles_[v]) == step_role::group && last == step_role::left_out) ++runs;
    }
    return runs;
  }

  const digraph& graph_;
  std::span<const step_role> roles_;
  std::vector<phase> phases_;
};

}  // namespace regraft::detail
