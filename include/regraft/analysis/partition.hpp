// Plans a partition: which ops of each block go together, and why the others do not.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/cluster_policies.hpp>
#include <regraft/analysis/detail/partition/cluster_reader.hpp>
#include <regraft/analysis/detail/partition/clustering.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

namespace regraft {

namespace detail {

/// The graphs are built in one walk, inner blocks first. The blocks are planned in a second, outer ones
/// first, since what is inside a member travels with it.
template <navigable_ir Ir, partition_policy<Ir> Policy>
class partition_planner {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;
  using rider = decltype(detail::rider_for(std::declval<Ir&>(), std::declval<Policy&>()));

 public:
  partition_planner(Ir& ir, Policy& policy, const partition_options_t<Ir>& options)
      : ir_(ir),
        options_(options),
        rules_(ir, options.target),
        rider_(detail::rider_for(ir, policy)),
        reader_(ir, options, rules_) {}

  partition_plan_t<Ir> plan(scope_t<Ir> scope) {
    plan_ = {.scopes = regraft::regions_of(ir_, scope), .target = options_.target};
    for (const region_t<Ir> region : plan_.scopes) plan_nest(region);
    return std::move(plan_);
  }

 private:
  using numbered_refusal = std::pair<vertex, refusal_t<Ir>>;

  void plan_nest(region_t<Ir> scope) {
    graphs_.clear();
    const auto keep = [&](block b, dependence_graph_t<Ir>& graph) { graphs_[b] = std::move(graph); };
    regraft::for_each_dependence_graph(ir_, scope, keep);

    std::vector<block> open;
    push_blocks(scope, open);
    while (!open.empty()) {
      const block b = open.back();
      open.pop_back();
      const std::vector<op> left = plan_block(b);
      for (auto o = left.rbegin(); o != left.rend(); ++o) {
        const auto regions = regraft::to_vector<region_t<Ir>>(ir_.regions(*o));
        for (auto region = regions.rbegin(); region != regions.rend(); ++region) push_blocks(*region, open);
      }
    }
  }

  void push_blocks(region_t<Ir> region, std::vector<block>& open) {
    const auto blocks = regraft::to_vector<block>(ir_traits<Ir>::blocks(ir_, region));
    open.insert(open.end(), blocks.rbegin(), blocks.rend());
  }

  /// Gives the ops with regions that are in no group.
  std::vector<op> plan_block(block b) {
    auto sorted = detail::sort_block(std::move(*graphs_.find(b)));
    left_out_.clear();
    cluster_problem problem = read(b, sorted);
    cluster_solution solution;
    if (left_out_.size() < sorted.ops.size()) {
      rider_.start(sorted.ops, problem.keys);
      solution = clustering{options_, rules_.limits_in(b), rider_}.solve(sorted.graph, problem);
    }
    sorted.graph = {};
    record_refusals(sorted.ops, problem, solution);
    record_groups(sorted.ops, problem, solution);

    std::vector<op> left;
    for (const auto& [v, refused] : left_out_) {
      if (regraft::has_regions(ir_, *refused.op)) left.push_back(*refused.op);
    }
    return left;
  }

  cluster_problem read(block b, const sorted_block<op>& sorted) {
    auto block_veto = rules_.why_not_insert(b);
    // Only code that never runs may use a value before its definition in an ordered region.
    if (!sorted.was_sorted() && ir_traits<Ir>::region_info(ir_, ir_.parent_region(b)).ordered) {
      block_veto = refusal_kind::cycle;
    }
    reader_.start(sorted.ops);
    // Checking a batch first brings its ops into the cache together, and not one by one along use lists.
    std::array<std::optional<refusal_kind>, 64> vetoes;
    for (std::size_t first = 0; first < sorted.ops.size(); first += vetoes.size()) {
      const auto count = std::min(vetoes.size(), sorted.ops.size() - first);
      for (std::size_t i = 0; i < count; ++i) vetoes[i] = check_op(sorted.ops[first + i], block_veto);
      for (std::size_t i = 0; i < count; ++i) read_op(sorted, static_cast<vertex>(first + i), vetoes[i]);
    }
    return reader_.finish();
  }

  [[gnu::always_inline]] void read_op(const sorted_block<op>& sorted, vertex v,
                                      std::optional<refusal_kind> veto) {
    if (!veto && sorted.is_cyclic(v)) veto = refusal_kind::cycle;
    const std::optional<op> bound = veto ? std::nullopt : reader_.add(sorted.graph.predecessors(v));
    if (!veto && !bound) return;
    left_out_.push_back({v, {veto.value_or(refusal_kind::frame_bound), sorted.ops[v], bound}});
    reader_.skip();
  }

  std::optional<refusal_kind> check_op(op o, std::optional<refusal_kind> block_veto) {
    if (regraft::is_pinned(ir_, o)) return refusal_kind::pinned;
    if (!rider_.accepts(o)) return refusal_kind::declined;
    if (block_veto) return block_veto;
    if (const auto refused = rules_.why_not_member(o)) return refused;
    if (ir_traits<Ir>::is_constant(ir_, o) && may_be_copied(o)) return refusal_kind::copied_instead;
    return std::nullopt;
  }

  /// A constant that some group may copy must stay where it is, or it would be a call's result by then.
  bool may_be_copied(op constant) {
    for (const value_t<Ir> result : ir_.results(constant)) {
      if (!rules_.can_copy_constant(result)) return false;
      if (options_.target.clone_constants) return true;
      for (const use_t<Ir> site : ir_.uses(result)) {
        if (!rules_.can_pass(result, site, crossing::in) || !rules_.can_pass(result, site, crossing::out))
          return true;
      }
    }
    return false;
  }

  void record_refusals(std::span<const op> ops, const cluster_problem& problem, cluster_solution& solution) {
    const auto in_order = left_out_.size();
    for (const auto tie : solution.broken_ties) {
      left_out_.emplace_back(problem.ties[tie].victim, reader_.refusal_of_tie(tie));
    }
    for (const auto& [v, kind] : solution.misfits) left_out_.push_back({v, {kind, ops[v]}});
    for (auto i = in_order; i < left_out_.size(); ++i) reader_.note_left_out(ops[left_out_[i].first]);
    if (left_out_.size() > in_order) {
      detail::sort_by_number(left_out_, [](const numbered_refusal& each) { return each.first; });
    }
    for (const auto& [v, refused] : left_out_) {
      if (!defines_function(*refused.op)) plan_.refusals.push_back(refused);
    }
    if (plan_.refused_merges.empty()) plan_.refused_merges.reserve(solution.refused.size());
    for (const auto& pair : std::exchange(solution.refused, {})) {
      plan_.refused_merges.push_back({pair.kind, ops[pair.first], ops[pair.second]});
    }
  }

  bool defines_function(op o) {
    auto&& regions = ir_.regions(o);
    return !detail::is_empty(regions) && ir_traits<Ir>::region_info(ir_, *std::begin(regions)).is_function;
  }

  void record_groups(std::span<const op> ops, const cluster_problem& problem,
                     const cluster_solution& solution) {
    const auto& starts = solution.starts;
    if (plan_.groups.empty()) plan_.groups.reserve(starts.size() - 1);
    for (std::size_t i = 1; i < starts.size(); ++i) {
      const std::span members{solution.members.data() + starts[i - 1], starts[i] - starts[i - 1]};
      auto& group = plan_.groups.emplace_back();
      group.key = problem.key_names[problem.keys[members.front()]];
      group.ops.resize(members.size());
      std::transform(members.begin(), members.end(), group.ops.begin(), [&](vertex v) { return ops[v]; });
      if (problem.values.hidden_inputs.empty()) {
        reader_.read_boundary(problem.values, members, group);
      } else {
        cluster_reader<Ir>{ir_, {}, rules_}.read_boundary(group);
      }
      rider_.annotate(group);
    }
  }

  Ir& ir_;
  const partition_options_t<Ir>& options_;
  boundary_rules<Ir> rules_;
  rider rider_;
  cluster_reader<Ir> reader_;
  map_of<Ir, block, dependence_graph_t<Ir>> graphs_;
  std::vector<numbered_refusal> left_out_;  // Of the block in hand.
  partition_plan_t<Ir> plan_;
};

}  // namespace detail

/// Groups the ops that `policy` accepts, in every block under `scope`. It edits nothing: see `apply`.
///
/// The groups are acyclic together, through values at any depth and through effects, and each is within the
/// budgets. No two groups that a value links could still be merged; merges by shared inputs, and of unrelated
/// groups, are greedy. The ops inside a member travel with it, and those inside any other op are planned too.
/// An op whose value or operand cannot cross the boundary is kept with the other end, or left out.
///
/// Close to linear in the ops and operands under `scope`, at any depth.
template <readable_ir Ir, partition_policy<Ir> Policy>
[[nodiscard]] partition_plan_t<Ir> plan_partition(Ir& ir, scope_t<Ir> scope, Policy policy,
                                                  const partition_options_t<Ir>& options = {}) {
  scoped_view<Ir> view{ir};
  return detail::partition_planner<view_t<Ir>, Policy>{*view, policy, options}.plan(scope);
}

}  // namespace regraft
