// Plans a partition: which ops of each block go together, and why the others do not.
//
// docs/partitioner-design.md explains the phases.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/detail/partition/cluster_policies.hpp>
#include <regraft/analysis/detail/partition/cluster_reader.hpp>
#include <regraft/analysis/detail/partition/implied_merges.hpp>
#include <regraft/analysis/detail/partition/solve.hpp>
#include <regraft/analysis/detail/partition/sorted_block.hpp>
#include <regraft/analysis/detail/partition/units.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/defines_function.hpp>

namespace regraft {

namespace detail {

/// Builds the dependence graphs in one walk, inner blocks first. A second walk plans the blocks, outer ones
/// first, since the ops inside a group's member move with it and need no plan.
template <navigable_ir Ir, partition_policy<Ir> Policy>
class partition_planner {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;
  using checker = decltype(detail::checker_for(std::declval<Ir&>(), std::declval<Policy&>()));

 public:
  partition_planner(Ir& ir, Policy& policy, const partition_options_t<Ir>& options,
                    const boundary_options_t<Ir>& values)
      : ir_(ir),
        options_(options),
        values_(values),
        rules_(ir, options.target),
        checker_(detail::checker_for(ir, policy)),
        reader_(ir, options, rules_) {
    if ((options.copy || values.is_barred) && detail::can_plan_copies<Ir>(options.target))
      copies_.emplace(ir, rules_, values.is_barred);
    reader_.honour(values, copies_ ? &*copies_ : nullptr);
  }

  partition_plan_t<Ir> plan(scope_t<Ir> scope) {
    plan_ = {.scopes = regraft::regions_of(ir_, scope), .target = options_.target};
    if (options_.merge_unrelated) plan_.lower_bound = 0;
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
      plan_block(b);
      for (const auto& [v, refused] : std::views::reverse(left_out_)) {
        if (!regraft::has_regions(ir_, *refused.op)) continue;
        const auto regions = regraft::to_vector<region_t<Ir>>(ir_.regions(*refused.op));
        for (const region_t<Ir> region : std::views::reverse(regions)) push_blocks(region, open);
      }
    }
  }

  void push_blocks(region_t<Ir> region, std::vector<block>& open) {
    const auto blocks = regraft::to_vector<block>(ir_traits<Ir>::blocks(ir_, region));
    open.insert(open.end(), blocks.rbegin(), blocks.rend());
  }

  /// Leaves the ops that are in no group in `left_out_`.
  void plan_block(block b) {
    auto sorted = detail::sort_block(std::move(*graphs_.find(b)));
    cluster_problem problem = read_candidates(b, sorted);
    if (copies_) copies_->bypass(sorted.graph);
    if (options_.tied_ops || values_.is_barred) require_implied_merges(sorted.graph, problem);
    cluster_solution solution = grow_groups(b, sorted, problem);
    if (plan_.lower_bound) *plan_.lower_bound += solution.lower_bound;
    sorted.graph = {};  // Makes room for the plan.
    record_refusals(sorted.ops, problem, solution);
    record_refused_merges(sorted.ops, solution.refused);
    record_groups(sorted.ops, problem, solution);
  }

  cluster_problem read_candidates(block b, const sorted_block<op>& sorted) {
    left_out_.clear();
    auto block_veto = rules_.why_not_insert(b);
    // Only code that never runs may use a value before its definition in an ordered region.
    if (!sorted.was_sorted() && ir_traits<Ir>::region_info(ir_, ir_.parent_region(b)).ordered) {
      block_veto = refusal_kind::cycle;
    }
    reader_.start(sorted.ops);
    if (copies_ || options_.tied_ops) {
      read_with_units_and_copies(b, sorted, block_veto);
    } else {
      read_ops(sorted, block_veto);
    }
    cluster_problem problem = reader_.finish();
    std::erase_if(constants_, [&](vertex v) { return problem.keys[v] == no_index; });
    problem.constants = std::exchange(constants_, {});
    if (options_.merge_unrelated)
      problem.bytes_of = [this](std::uint32_t number) { return bytes_of(reader_.value_of(number)); };
    return problem;
  }

  void read_ops(const sorted_block<op>& sorted, std::optional<refusal_kind> block_veto) {
    // Checking a batch first brings its ops into the cache together, and not one by one along use lists.
    std::array<std::optional<refusal_kind>, 64> vetoes;
    for (std::size_t first = 0; first < sorted.ops.size(); first += vetoes.size()) {
      const auto count = std::min(vetoes.size(), sorted.ops.size() - first);
      for (std::size_t i = 0; i < count; ++i)
        vetoes[i] = check_op(sorted.ops[first + i], static_cast<vertex>(first + i), block_veto);
      for (std::size_t i = 0; i < count; ++i) read_op(sorted, static_cast<vertex>(first + i), vetoes[i]);
    }
  }

  REGRAFT_NOINLINE void read_with_units_and_copies(block b, const sorted_block<op>& sorted,
                                                   std::optional<refusal_kind> block_veto) {
    std::optional<block_units<Ir>> units;
    if (options_.tied_ops) units.emplace(sorted.ops, options_.tied_ops);
    if (copies_) copies_->start(b);
    for (vertex v = 0; v < sorted.ops.size(); ++v) {
      auto veto = check_op(sorted.ops[v], v, block_veto);
      // A constant that functions copy anyway is no reason to give a unit up.
      if (units && veto == refusal_kind::copied_instead) units->excuse(v);
      const bool is_free_to_go = !sorted.is_cyclic(v) && !(units && units->is_tied(v));
      if (is_free_to_go && wants_copies(sorted.ops[v], veto) &&
          reader_.offer_as_copy(sorted.graph.predecessors(v)))
        veto = veto.value_or(refusal_kind::copied_instead);
      read_op(sorted, v, veto);
    }
    if (!units) return;
    units->for_each_requirement(reader_.keys(), [&](vertex v, vertex partner, op witness) {
      reader_.require_merge(v, partner, {refusal_kind::unit_incomplete, sorted.ops[v], witness});
    });
  }

  void require_implied_merges(const digraph& graph, cluster_problem& problem) {
    for (const auto& [requirement, partner] : detail::implied_merges(graph, problem)) {
      problem.required.push_back({problem.required[requirement].op, partner});
      reader_.repeat_refusal(requirement);
    }
  }

  bool wants_copies(op o, std::optional<refusal_kind> veto) {
    if (!copies_) return false;
    if (copies_->is_barred_constant(o)) return true;
    if (!options_.copy || (veto && veto != refusal_kind::copied_instead)) return false;
    // Constraints are pushed back through members alone, so a copy would hide what its operands must meet.
    return (op_predicate<Policy, Ir> || ir_traits<Ir>::is_constant(ir_, o)) && options_.copy(o);
  }

  /// A value of unknown size counts as one byte, so that fewer values cross where no size is known.
  std::uint64_t bytes_of(value_t<Ir> v) {
    return values_.size_of ? values_.size_of(v) : ir_traits<Ir>::size_in_bytes(ir_, v, {}).value_or(1);
  }

  REGRAFT_ALWAYS_INLINE void read_op(const sorted_block<op>& sorted, vertex v,
                                     std::optional<refusal_kind> veto) {
    if (!veto && sorted.is_cyclic(v)) veto = refusal_kind::cycle;
    const std::optional<op> frame_bound = veto ? std::nullopt : reader_.add(sorted.graph.predecessors(v));
    if (!veto && !frame_bound) return;
    left_out_.push_back({v, {veto.value_or(refusal_kind::frame_bound), sorted.ops[v], frame_bound}});
    reader_.skip();
  }

  std::optional<refusal_kind> check_op(op o, vertex v, std::optional<refusal_kind> block_veto) {
    // The two halves of `why_not_member`: the policy is not asked about an op that must stay anyway.
    // A group that stays in its block keeps its must-follow edges.
    const auto tied = regraft::why_tied_to_block(ir_, o);
    if (tied && !(options_.target.in_place && tied == refusal_kind::explicit_order)) return tied;
    if (!checker_.accepts(o)) return refusal_kind::declined;
    if (block_veto) return block_veto;
    if (!rules_.can_hold(o)) return refusal_kind::cannot_outline;
    if (!ir_traits<Ir>::is_constant(ir_, o)) return std::nullopt;
    if (may_be_copied(o)) return refusal_kind::copied_instead;
    constants_.push_back(v);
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

  cluster_solution grow_groups(block b, const sorted_block<op>& sorted, cluster_problem& problem) {
    if (left_out_.size() == sorted.ops.size()) return {};
    checker_.start(sorted.ops, problem.keys);
    return detail::solve_block(sorted.graph, problem, options_, rules_.limits_in(b), checker_);
  }

  void record_refusals(std::span<const op> ops, const cluster_problem& problem,
                       const cluster_solution& solution) {
    const auto in_order = left_out_.size();
    for (const auto index : solution.unmet) {
      left_out_.emplace_back(problem.required[index].op, reader_.refusal_if_unmet(index));
    }
    for (const auto& [v, kind] : solution.dropped) left_out_.push_back({v, {kind, ops[v]}});
    for (const auto& [v, refused] : std::span{left_out_}.subspan(in_order)) reader_.note_left_out(ops[v]);
    if (left_out_.size() > in_order) {
      detail::sort_by_number(left_out_, [](const numbered_refusal& each) { return each.first; });
    }
    for (const auto& [v, refused] : left_out_) {
      if (!detail::defines_function(ir_, *refused.op)) plan_.refusals.push_back(refused);
    }
  }

  /// Empties the list, so that its memory is free before the groups are made.
  void record_refused_merges(std::span<const op> ops, std::vector<cluster_solution::refused_pair>& refused) {
    if (plan_.refused_merges.empty()) plan_.refused_merges.reserve(refused.size());
    for (const auto& pair : std::exchange(refused, {})) {
      plan_.refused_merges.push_back({pair.kind, ops[pair.first], ops[pair.second]});
    }
  }

  void record_groups(std::span<const op> ops, const cluster_problem& problem,
                     const cluster_solution& solution) {
    const auto& starts = solution.starts;
    if (plan_.groups.empty()) plan_.groups.reserve(starts.size() - 1);
    for (const auto [start, end] : ranges::views::zip(starts, std::span{starts}.subspan(1))) {
      const auto members = std::span{solution.members}.subspan(start, end - start);
      auto& group = plan_.groups.emplace_back();
      group.key = problem.key_names[problem.keys[members.front()]];
      group.ops.resize(members.size());
      std::ranges::transform(members, group.ops.begin(), [&](vertex v) { return ops[v]; });
      reader_.read_boundary(problem.values, members, group);
      const bool has_copies = copies_ && copies_->complete(group);
      if (!has_copies && !problem.values.hidden_inputs.empty())
        cluster_reader<Ir>{ir_, {}, rules_}.read_boundary(group);
      checker_.annotate(group);
    }
  }

  Ir& ir_;
  const partition_options_t<Ir>& options_;
  const boundary_options_t<Ir>& values_;
  boundary_rules<Ir> rules_;
  checker checker_;
  std::optional<copy_planner<Ir>> copies_;
  cluster_reader<Ir> reader_;
  map_of<Ir, block, dependence_graph_t<Ir>> graphs_;
  std::vector<numbered_refusal> left_out_;  // Of the current block.
  std::vector<vertex> constants_;           // Likewise.
  partition_plan_t<Ir> plan_;
};

}  // namespace detail

/// Groups the ops that `policy` accepts, in every block under `scope`. It edits nothing: see `apply`.
///
/// With each group contracted to one node, the dependence graph has no cycle; that covers effects, and values
/// used in nested regions. Each group is within the budgets. If one group uses a result of another, the two
/// could not have been merged. Merging by shared inputs is greedy, and `merge_unrelated` searches for the
/// fewest groups.
///
/// A member takes the ops in its regions along, and the regions of any other op are planned too. If a value
/// cannot cross a boundary, its producer and users share a group or are left out. docs/units.md explains
/// units, copies and `values`.
///
/// Close to linear in the ops and operands under `scope`, at any depth.
template <readable_ir Ir, partition_policy<Ir> Policy>
[[nodiscard]] partition_plan_t<Ir> plan_partition(Ir& ir, scope_t<Ir> scope, Policy policy,
                                                  const partition_options_t<Ir>& options = {},
                                                  const boundary_options_t<Ir>& values = {}) {
  scoped_view<Ir> view{ir};
  return detail::partition_planner<view_t<Ir>, Policy>{*view, policy, options, values}.plan(scope);
}

}  // namespace regraft
