// Rematerialisation, also known as gradient checkpointing: computes values again instead of keeping them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/transform/detail/rematerialize/block_rewriter.hpp>
#include <regraft/transform/detail/rematerialize/function_planner.hpp>
#include <regraft/transform/rematerialize_report.hpp>

namespace regraft {

namespace detail {

/// The op and everything inside it. A copy of the op lists its ops in the same order.
template <readable_ir Ir>
std::vector<op_t<Ir>> ops_of_nest(Ir& ir, op_t<Ir> top) {
  std::vector<op_t<Ir>> all{top};
  for (const region_t<Ir> region : ir.regions(top))
    regraft::walk(ir, region, [&](op_t<Ir> inner) { all.push_back(inner); });
  return all;
}

template <rewritable_ir Ir, value_measure<Ir> SizeOf, op_measure<Ir> CostOf>
class rematerializer {
  using view = view_t<Ir>;
  using function_result = typename rematerialize_report<Ir>::function_result;

 public:
  rematerializer(program_model<Ir>& model, SizeOf& size_of, CostOf& cost_of,
                 const rematerialize_options& options)
      : model_(model), ir_(model.ir()), size_of_(size_of), cost_of_(cost_of), options_(options) {}

  /// Every function is planned before the first is edited.
  rematerialize_report<Ir> run(scope_t<Ir> scope) {
    for (const region_t<Ir> body : detail::bodies_under(ir_, scope)) plan(body);
    if (report_.fits || options_.accept_best) {
      for (const block_task<view>& task : edits_) apply(task);
      measure_again();
    }
    model_.ops_changed();
    return std::move(report_);
  }

 private:
  void plan(region_t<Ir> body) {
    const storage_lifetimes<view> present = regraft::lifetimes(ir_, body, measure());
    if (present.peak == 0) return;
    function_result& result = report_.functions.emplace_back();
    result.body = body;
    result.peak = result.peak_before = present.peak;
    if (present.peak <= options_.budget) return;

    // A buffer that escapes from a loop is still live in the next iteration, before the op that makes it. So
    // it is charged to the loop instead.
    buffer_reader<view> buffers{ir_, &model_.storage()};
    for (const auto& each : present.buffers) {
      if (!each.escapes || !each.several_alive) continue;
      buffers.add_lasting(each.owner, present.steps[each.first], each.size);
      lasting_.insert(each.owner);
    }
    buffers.keep_to(body);
    walker<view>{ir_}.walk_region(body, buffers);
    function_planner<view> planner{ir_, body, options_};
    auto size_of = measure();
    planner.read(model_.dependences(), buffers, size_of, cost_of_);
    planner.add_carried_bytes(present);
    planner.search();
    result.peak = std::min(planner.peak(), present.peak);
    if (result.peak > options_.budget) explain_peak(planner, result);
    lasting_.clear();
    if (result.peak < present.peak) keep_edits(planner.release_tasks(), result);
  }

  /// A copy has the size of its original.
  std::function<std::size_t(value_t<Ir>)> measure() {
    return [this](value_t<Ir> v) -> std::size_t {
      if (const std::size_t* const copied = copied_sizes_.find(v)) return *copied;
      return lasting_.contains(v) ? 0 : size_of_(v);
    };
  }

  void keep_edits(std::vector<block_task<view>> tasks, function_result& result) {
    for (block_task<view>& task : tasks) {
      if (task.plan.runs == given_order(task.ops.size())) continue;
      std::vector<bool> has_run(task.ops.size());
      for (const digraph::vertex v : task.plan.runs) {
        const std::uint64_t cost = has_run[v] ? task.problem.costs[v] : 0;
        result.extra_cost += std::min(cost, std::numeric_limits<std::uint64_t>::max() - result.extra_cost);
        has_run[v] = true;
      }
      edits_.push_back(std::move(task));
    }
  }

  void explain_peak(const function_planner<view>& planner, function_result& result) {
    report_.fits = false;
    const std::size_t first = report_.refusals.size();
    report_.refusals.push_back({refusal_kind::over_budget});
    std::multimap<std::size_t, value_t<Ir>, std::greater<>> by_size;
    for (const std::size_t number : planner.path_to_peak()) {
      const block_task<view>& task = planner.tasks()[number];
      const op_t<Ir> running = task.ops[task.plan.runs[task.plan.peak_run()]];
      report_.refusals[first].op = running;
      if (task.frozen) report_.refusals.push_back({*task.frozen, running});
      const std::vector<bool> is_alive = task.plan.alive_at_peak(task.problem.memory);
      for (digraph::vertex buffer = 0; buffer < is_alive.size(); ++buffer) {
        if (!is_alive[buffer] || !task.origins[buffer].owner) continue;
        const value_t<Ir> owner = *task.origins[buffer].owner;
        by_size.emplace(size_of_(owner), owner);
        const digraph::vertex maker = task.problem.memory[buffer].producer;
        if (!task.frozen && task.obstacles[maker] &&
            report_.refusals.back() != refusal_t<Ir>{*task.obstacles[maker], task.ops[maker]})
          report_.refusals.push_back({*task.obstacles[maker], task.ops[maker]});
      }
    }
    for (const auto& [size, owner] : by_size) result.at_peak.push_back(owner);
  }

  void apply(const block_task<view>& task) {
    for (const auto& [original, copy] : block_rewriter<view>{ir_, task}.run()) note_copy(original, copy);
    report_.reordered.push_back(task.self);
  }

  /// An op's regions may hold copies, and so then do those of its own copy.
  void note_copy(op_t<Ir> original, op_t<Ir> copy) {
    const auto sources = detail::ops_of_nest(ir_, original);
    const auto made = detail::ops_of_nest(ir_, copy);
    for (const auto [source, each] : ranges::views::zip(sources, made)) {
      if (const op_t<Ir>* const first = originals_.find(source); first != nullptr || source == original) {
        report_.copies.push_back({first != nullptr ? *first : original, each});
        originals_[each] = report_.copies.back().original;
      }
      const auto results = regraft::to_vector<value_t<Ir>>(ir_.results(source));
      std::size_t index = 0;
      for (const value_t<Ir> result : ir_.results(each)) {
        const std::size_t size = measure()(results[index++]);
        copied_sizes_[result] = size;
      }
    }
  }

  /// With several blocks the planner can overestimate the peak, so its best plan may turn out to fit.
  void measure_again() {
    const auto fits = [&](const function_result& each) { return each.peak <= options_.budget; };
    for (function_result& each : report_.functions) {
      if (each.peak < each.peak_before) each.peak = regraft::lifetimes(ir_, each.body, measure()).peak;
      if (fits(each)) each.at_peak.clear();
    }
    report_.fits = std::ranges::all_of(report_.functions, fits);
    if (report_.fits) report_.refusals.clear();
  }

  program_model<Ir>& model_;
  view& ir_;
  SizeOf& size_of_;
  CostOf& cost_of_;
  const rematerialize_options& options_;
  // Inner blocks first, so that the copy of an op has its regions' edits.
  std::vector<block_task<view>> edits_;
  set_of<view, value_t<Ir>> lasting_;  // Of the function that is being planned.
  map_of<view, value_t<Ir>, std::size_t> copied_sizes_;
  map_of<view, op_t<Ir>, op_t<Ir>> originals_;
  rematerialize_report<Ir> report_;
};

}  // namespace detail

/// Reorders and copies ops until the peak memory of each function under `scope` is within the budget, for as
/// little extra cost as it can find. The peak is measured as in analysis/lifetimes.hpp. `scope` itself counts
/// as a function.
///
/// A function that already fits is unchanged. If some function cannot be made to fit, nothing is edited,
/// unless `accept_best` is set. An op is copied only if `why_not_recompute` allows it, only within its
/// block, and only to where it reads the same state as the original. The result is deterministic. The time is
/// near-linear, plus the `effort` of the search. The model's control-flow analyses stay valid.
template <rewritable_ir Ir, value_measure<Ir> SizeOf, op_measure<Ir> CostOf>
rematerialize_report<Ir> rematerialize(program_model<Ir>& model, scope_t<Ir> scope, SizeOf size_of,
                                       CostOf cost_of, const rematerialize_options& options) {
  return detail::rematerializer<Ir, SizeOf, CostOf>{model, size_of, cost_of, options}.run(scope);
}

template <rewritable_ir Ir, value_measure<Ir> SizeOf, op_measure<Ir> CostOf>
rematerialize_report<Ir> rematerialize(Ir& ir, scope_t<Ir> scope, SizeOf size_of, CostOf cost_of,
                                       const rematerialize_options& options) {
  program_model<Ir> model{ir};
  return regraft::rematerialize(model, scope, std::move(size_of), std::move(cost_of), options);
}

/// Gives each copy an attribute `regraft.copy`, with a number that no other op has. It then equals no other
/// op, so `cse` leaves it alone. False if the adapter does not supply `set_integer_attribute`.
template <readable_ir Ir>
bool mark_copies(Ir& ir, const rematerialize_report<Ir>& report) {
  if (!supplies::set_integer_attribute<Ir>) return false;
  handle_set<std::int64_t, std::hash<std::int64_t>> taken;
  regraft::walk(ir, whole_program, [&](op_t<Ir> op) {
    if (const auto mark = detail::integer_in(ir_traits<Ir>::attribute_value(ir, op, copy_attribute_name)))
      taken.insert(*mark);
  });
  std::int64_t next = 0;
  for (const auto& each : report.copies) {
    do {
      ++next;
    } while (taken.contains(next));
    ir_traits<Ir>::set_integer_attribute(ir, each.copy, copy_attribute_name, next);
  }
  return true;
}

}  // namespace regraft
