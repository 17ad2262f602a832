// A plan as steps that run one after another, for a back end that has no use for functions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/plan_check.hpp>
#include <regraft/analysis/detail/partition/step_order.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft {

/// One group, or a run of ops that are in none.
template <handle Op>
struct plan_step {
  std::optional<std::size_t> group{};  ///< Its index in the plan. Empty for ops that were left out.
  std::vector<Op> ops{};               ///< In a valid execution order.

  friend bool operator==(const plan_step&, const plan_step&) = default;
};

/// Step `to` must wait for step `from`, which comes before it. Both are indices into the block's steps.
template <handle Op>
struct step_edge {
  std::size_t from = 0;
  std::size_t to = 0;
  /// The values that `from` makes and `to` uses at any depth: once each, in the order in which they are made.
  /// Empty if only effects or must-follow edges link the two steps.
  std::vector<op_result<Op>> values{};

  friend bool operator==(const step_edge&, const step_edge&) = default;
};

template <handle Op, handle Block>
struct block_steps {
  Block block{};
  /// In a valid execution order. Any other order that respects the edges is valid too.
  std::vector<plan_step<Op>> steps{};
  /// At most one for each pair of steps, sorted by `to` and then by `from`.
  std::vector<step_edge<Op>> edges{};
};

template <names_handles Ir>
struct steps_report {
  /// The blocks of the plan's scopes, even with no group. Then every other block that holds a group, in the
  /// order of the plan's groups. Empty if anything is refused.
  std::vector<block_steps<op_t<Ir>, block_t<Ir>>> blocks;
  std::vector<refusal_t<Ir>> refusals;
  /// For the first `path_between` among the refusals, as `blocking_path` would give it.
  std::vector<op_t<Ir>> path;
};

namespace detail {

/// Checks a plan, and cuts its blocks into steps. The edges come without their values.
template <navigable_ir Ir>
class step_finder {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  step_finder(Ir& ir, const partition_plan_t<Ir>& plan)
      : ir_(ir), plan_(plan), check_(ir, plan.groups, plan.target.in_place) {}

  steps_report<Ir> find() {
    for (const region_t<Ir> scope : plan_.scopes) {
      for (const block b : ir_traits<Ir>::blocks(ir_, scope)) outermost_.insert(b);
    }
    std::vector<waiting_block> waiting;
    const auto visit = [&](block b, const dependence_graph_t<Ir>& graph) {
      if (!outermost_.contains(b) && !check_.has_new_member(b, graph)) return;
      if (!seen_.insert(b).second) return;
      auto checked = check_.check_block(b, graph);
      if (!checked) return;
      if (check_.has_copies()) {
        waiting.push_back({b, std::move(*checked), pinned_ops(graph)});
      } else {
        report_.blocks.push_back(cut(b, *checked, pinned_ops(graph)));
      }
    };
    for (const region_t<Ir> scope : plan_.scopes) regraft::for_each_dependence_graph(ir_, scope, visit);
    if (check_.finish(report_.refusals, report_.path)) {
      for (waiting_block& each : waiting) report_.blocks.push_back(cut_without_originals(each));
    } else {
      report_.blocks.clear();
    }
    detail::sort_by_number(report_.blocks, [&](const auto& each) { return rank_of(each); });
    return std::move(report_);
  }

  [[nodiscard]] plan_check<Ir>& checked_plan() { return check_; }

 private:
  /// Which originals are left unused is known only after the last block.
  struct waiting_block {
    block home;
    grouped_block<op> checked;
    set_of<Ir, op> in_no_step;
  };

  block_steps<op, block> cut_without_originals(waiting_block& each) {
    sorted_block<op>& sorted = each.checked.sorted;
    std::vector<bool> is_gone(sorted.ops.size());
    for (vertex v = 0; v < is_gone.size(); ++v) {
      is_gone[v] = check_.is_superseded(sorted.ops[v]);
      if (is_gone[v]) each.in_no_step.insert(sorted.ops[v]);
    }
    sorted.graph = detail::bypass_copies(
        sorted.graph, [&](vertex v) { return is_gone[v] ? no_index : v; },
        [&](vertex /*user*/, vertex from) -> bool { return is_gone[from]; });
    return cut(each.home, each.checked, each.in_no_step);
  }

  static set_of<Ir, op> pinned_ops(const dependence_graph_t<Ir>& graph) {
    set_of<Ir, op> pinned;
    for (const op o : graph.ops().first(graph.first_movable())) pinned.insert(o);
    for (const op o : graph.ops().subspan(graph.end_movable())) pinned.insert(o);
    return pinned;
  }

  block_steps<op, block> cut(block b, const grouped_block<op>& checked, const set_of<Ir, op>& in_no_step) {
    const std::vector<op>& ops = checked.sorted.ops;
    const digraph graph{ops.size(), detail::edges_between_leaders(checked.sorted.graph, checked.leaders)};
    std::vector<step_role> roles(ops.size(), step_role::group);
    std::vector<vertex> order;
    for (const auto& each : checked.order.steps()) {
      const vertex v = order.emplace_back(each.leader);
      if (checked.groups[v] == no_index)
        roles[v] = in_no_step.contains(ops[v]) ? step_role::none : step_role::left_out;
    }
    step_order{graph, roles}.batch(order);

    block_steps<op, block> result{b};
    auto& steps = result.steps;
    std::vector<std::uint32_t> step_of(ops.size(), no_index);
    for (const vertex v : order) {
      if (roles[v] == step_role::none) continue;
      if (roles[v] == step_role::group) {
        steps.push_back({checked.groups[v], check_.members(checked.groups[v])});
      } else {
        if (steps.empty() || steps.back().group) steps.emplace_back();
        steps.back().ops.push_back(ops[v]);
      }
      step_of[v] = static_cast<std::uint32_t>(steps.size() - 1);
    }
    result.edges = edges_between_steps(graph, step_of);
    return result;
  }

  static std::vector<step_edge<op>> edges_between_steps(const digraph& graph,
                                                        std::span<const std::uint32_t> step_of) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (vertex v = 0; v < graph.size(); ++v) {
      if (step_of[v] == no_index) continue;
      for (const vertex from : graph.predecessors(v)) {
        if (step_of[from] < step_of[v]) pairs.emplace_back(step_of[v], step_of[from]);
      }
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    std::vector<step_edge<op>> edges;
    edges.reserve(pairs.size());
    for (const auto& [to, from] : pairs) edges.push_back({from, to});
    return edges;
  }

  [[nodiscard]] std::uint32_t rank_of(const block_steps<op, block>& each) const {
    if (const auto rank = outermost_.find(each.block); rank != no_index) return rank;
    std::size_t first = plan_.groups.size();
    for (const auto& step : each.steps) first = std::min(first, step.group.value_or(first));
    return static_cast<std::uint32_t>(outermost_.size() + first);
  }

  Ir& ir_;
  const partition_plan_t<Ir>& plan_;
  plan_check<Ir> check_;
  set_of<Ir, block> outermost_;
  set_of<Ir, block> seen_;  // Scopes may overlap.
  steps_report<Ir> report_;
};

/// Puts the values on the edges, for all blocks in one walk. Each block remembers the step that the walk is
/// in, so a use at any depth is charged to that step in constant time.
template <navigable_ir Ir>
class crossing_finder {
  using op = op_t<Ir>;
  using block = block_t<Ir>;

 public:
  crossing_finder(Ir& ir, const plan_check<Ir>& plan, std::span<block_steps<op, block>> blocks)
      : ir_(ir), plan_(plan), blocks_(blocks), open_steps_(blocks.size(), no_index) {
    for (std::uint32_t b = 0; b < blocks.size(); ++b) {
      for (std::uint32_t s = 0; s < blocks[b].steps.size(); ++s) {
        for (const op o : blocks[b].steps[s].ops) add_op(o, {b, s});
      }
    }
  }

  void find(std::span<const region_t<Ir>> scopes) {
    for (const region_t<Ir> scope : scopes) walker<Ir>{ir_}.walk_region(scope, *this);
    std::ranges::sort(crossings_);
    crossings_.erase(std::unique(crossings_.begin(), crossings_.end()), crossings_.end());
    for (const auto& [to, number] : crossings_) {
      const auto& [home, result] = results_.at_index(number);
      edge_between(blocks_[home.block_number].edges, home.step, to).values.push_back(result);
    }
  }

  bool enter_op(op o) {
    const place* home = places_.find(o);
    if (home == nullptr) return true;
    open_steps_[home->block_number] = home->step;
    if (const group_body<Ir>* body = body_at(*home)) enter_member(*home, o, *body);
    return true;
  }
  void leave_op(op o) {
    if (!plan_.is_superseded(o)) note_operands(o);
    const place* home = places_.find(o);
    if (home == nullptr) return;
    open_steps_[home->block_number] = no_index;
    if (body_at(*home) != nullptr) copying_group_ = no_index;
  }
  void leave_block(block b) {
    regraft::for_each_output(ir_, b, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note_use(v); });
  }

 private:
  struct place {
    std::uint32_t block_number = 0;
    std::uint32_t step = 0;
  };

  struct placed_result {
    place home;
    op_result<op> result;
  };

  [[nodiscard]] const plan_step<op>& step_at(place home) const {
    return blocks_[home.block_number].steps[home.step];
  }

  [[nodiscard]] const group_body<Ir>* body_at(place home) const {
    const auto group = step_at(home).group;
    return group ? plan_.body_of(*group) : nullptr;
  }

  /// The operands of a group's copies count as uses by its first member.
  void enter_member(place home, op member, const group_body<Ir>& body) {
    copying_group_ = static_cast<std::uint32_t>(*step_at(home).group);
    if (member != step_at(home).ops.front()) return;
    for (const op original : body.copies) note_operands(original);
  }

  void note_operands(op o) {
    regraft::for_each_operand(ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note_use(v); });
  }

  /// The edge is there already, unless it leaves a cycle of an unordered region by way of a pinned op, or
  /// leads to a copy in a nested block.
  static step_edge<op>& edge_between(std::vector<step_edge<op>>& edges, std::size_t from, std::size_t to) {
    const auto ends = [](const step_edge<op>& edge) { return std::pair{edge.to, edge.from}; };
    const auto found = std::ranges::lower_bound(edges, std::pair{to, from}, {}, ends);
    return found != edges.end() && ends(*found) == std::pair{to, from} ? *found
                                                                       : *edges.insert(found, {from, to});
  }

  void add_op(op o, place home) {
    places_[o] = home;
    std::size_t index = 0;
    for (const value_t<Ir> result : ir_.results(o)) results_[result] = {home, {o, index++}};
  }

  void note_use(value_t<Ir> v) {
    const std::uint32_t number = results_.keys().find(v);
    if (number == no_index) return;
    const auto& [home, result] = results_.at_index(number);
    if (copying_group_ != no_index && plan_.lists_copy(copying_group_, result.op)) return;
    const std::uint32_t to = open_steps_[home.block_number];
    if (to != no_index && to > home.step) crossings_.emplace_back(to, number);
  }

  Ir& ir_;
  const plan_check<Ir>& plan_;
  std::span<block_steps<op, block>> blocks_;
  std::uint32_t copying_group_ =
      no_index;  // The group with copies that the walk is in. Such groups never nest.
  map_of<Ir, op, place> places_;
  map_of<Ir, value_t<Ir>, placed_result> results_;
  std::vector<std::uint32_t> open_steps_;                           // Of each block, or `no_index`.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> crossings_;  // A step, and a result that it uses.
};

}  // namespace detail

/// Turns a plan into a list of steps for each block, with the dependences between them. A step is one group,
/// or a run of ops that were left out. It edits nothing; `make_contiguous` reorders the IR to match.
///
/// The left-out ops form as few steps as the groups allow. A block that is in such an order already keeps it.
/// A block's prologue and its terminators are in no step: they run before the first and after the last. Like
/// the block's arguments and outputs, they have no edges.
///
/// A group's `copies` are not among its step's ops: the step runs them as it needs them, and its edges bring
/// their operands. An original that only groups need is in no step.
///
/// The plan may have been edited, or the IR changed since. Its members and their order are checked as in
/// `apply`, with the same refusals; boundaries and budgets are not checked. Linear in the ops and operands
/// under the plan's scopes, at any depth, apart from sorting.
template <readable_ir Ir>
[[nodiscard]] steps_report<Ir> plan_steps(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  detail::step_finder<view_t<Ir>> finder{*view, plan};
  auto found = finder.find();
  if (!found.blocks.empty())
    detail::crossing_finder<view_t<Ir>>{*view, finder.checked_plan(), found.blocks}.find(plan.scopes);
  return {std::move(found.blocks), std::move(found.refusals), std::move(found.path)};
}

}  // namespace regraft
