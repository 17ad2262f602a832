// Plans the blocks of one function, so that each fits the budget together with what is live around it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/lifetimes.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/transform/detail/rematerialize/annealer.hpp>
#include <regraft/transform/detail/rematerialize/block_task.hpp>
#include <regraft/transform/detail/schedule/list_orders.hpp>

namespace regraft::detail {

/// First the function's own blocks are searched, with the regions in them as they are. If that is not enough,
/// every inner block gets its lowest peak, inner ones first. Then, outer ones first, each is searched for the
/// room that the ops around it leave. It edits nothing.
template <navigable_ir Ir>
class function_planner {
  using vertex = digraph::vertex;
  using traits = ir_traits<Ir>;

 public:
  function_planner(Ir& ir, region_t<Ir> body, const rematerialize_options& options)
      : ir_(ir), body_(body), options_(options) {}

  /// `buffers` has walked the function.
  template <value_measure<Ir> SizeOf, op_measure<Ir> CostOf>
  void read(dependence_analysis<Ir>& dependences, buffer_reader<Ir>& buffers, SizeOf& size_of,
            CostOf& cost_of) {
    task_reader<Ir> reader{ir_, dependences, buffers};
    dependences.for_each_graph(body_, [&](block_t<Ir> b, dependence_graph_t<Ir>& graph) {
      if (buffers.op_count(b) == 0) return;
      numbers_[b] = tasks_.size();
      tasks_.push_back(reader.read(b, graph, size_of, cost_of));
      op_count_ += tasks_.back().ops.size();
    });
    places_.resize(tasks_.size());
    for (std::size_t i = 0; i < tasks_.size(); ++i) find_inner_blocks(i);
  }

  /// Call this after `read`. It estimates the bytes that other blocks keep live during a block: the load at
  /// its first op, less that op's results and what is live around the region. A result that leaves a block on
  /// a cycle is live throughout the block, wherever its op goes.
  void add_carried_bytes(const storage_lifetimes<Ir>& all) {
    const op_order<Ir> steps{all.steps};
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const region_t<Ir> region = ir_.parent_region(tasks_[i].self);
      const block_memory& memory = tasks_[i].problem.memory;
      std::size_t& carried = places_[i].carried;
      // In an unordered region all buffers are alive together.
      for (vertex made = 0; made < memory.buffer_count() && !traits::region_info(ir_, region).ordered; ++made)
        carried = saturating_add(carried, memory[made].size);
      if (!regraft::has_several_blocks(ir_, region)) continue;
      std::size_t counted = region == body_ ? 0 : all.live_bytes[steps.find(*ir_.parent_op(region))];
      for (vertex made = memory.first_buffer(0); made < memory.end_buffer(0); ++made) {
        if (!tasks_[i].origins[made].owner || (memory[made].stays && is_on_cycle(tasks_[i].self))) continue;
        counted = saturating_add(counted, memory[made].size);
      }
      const std::size_t load = all.live_bytes[steps.find(tasks_[i].ops.front())];
      carried = saturating_add(carried, load - std::min(load, counted));
    }
    for (std::size_t i = 0; i < tasks_.size(); ++i) refresh(i);
  }

  void search() {
    fit_own_blocks();
    const auto is_inner = [](const place& each) { return each.is_inner; };
    if (peak() <= options_.budget || std::ranges::none_of(places_, is_inner)) return;
    bool has_gained = false;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      refresh(i);
      const std::size_t before = tasks_[i].plan.peak;
      if (places_[i].is_inner) fit(i, 0);
      has_gained = has_gained || tasks_[i].plan.peak < before;
    }
    if (!has_gained) return;
    fit_own_blocks();
    hand_out_room(std::max(peak(), options_.budget));
  }

  [[nodiscard]] std::size_t peak() const {
    const std::optional<std::size_t> worst = worst_own_block();
    return worst ? needs(*worst) : 0;
  }

  /// Inner ones first.
  [[nodiscard]] const std::vector<block_task<Ir>>& tasks() const { return tasks_; }
  std::vector<block_task<Ir>> release_tasks() { return std::move(tasks_); }

  /// The blocks that control is in at the peak, outer ones first.
  [[nodiscard]] std::vector<std::size_t> path_to_peak() const {
    std::vector<std::size_t> path;
    for (std::optional<std::size_t> at = worst_own_block(); at;) {
      const recompute_plan& plan = tasks_[path.emplace_back(*at)].plan;
      const vertex running = plan.runs[plan.peak_run()];
      at.reset();
      for (const auto& [op, inner] : places_[path.back()].inner_blocks) {
        if (op == running && (!at || needs(inner) > needs(*at))) at = inner;
      }
    }
    return path;
  }

 private:
  struct place {
    std::vector<std::pair<vertex, std::size_t>> inner_blocks;  // With the op that holds each.
    bool is_inner = false;
    std::size_t carried = 0;  // What other blocks of its region keep alive while it runs.
    std::size_t room = 0;
  };

  void find_inner_blocks(std::size_t outer) {
    for (vertex op = 0; op < tasks_[outer].ops.size(); ++op) {
      for (const region_t<Ir> region : ir_.regions(tasks_[outer].ops[op])) {
        for (const block_t<Ir> b : traits::blocks(ir_, region)) {
          const std::size_t* const inner = numbers_.find(b);
          if (inner == nullptr) continue;
          places_[outer].inner_blocks.emplace_back(op, *inner);
          places_[*inner].is_inner = true;
        }
      }
    }
  }

  bool is_on_cycle(block_t<Ir> b) {
    if (!on_cycle_.contains(b)) {
      const auto flow = regraft::control_flow(ir_, ir_.parent_region(b));
      const std::vector<vertex> components = components_of(flow);
      for (vertex v = 0; v < flow.size(); ++v)
        on_cycle_[flow.block(v)] = lies_on_cycle(flow, components, v) ? 1 : 0;
    }
    return on_cycle_[b] != 0;
  }

  [[nodiscard]] std::size_t needs(std::size_t i) const {
    return saturating_add(tasks_[i].plan.peak, places_[i].carried);
  }

  [[nodiscard]] std::optional<std::size_t> worst_own_block() const {
    std::optional<std::size_t> worst;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      if (!places_[i].is_inner && (!worst || needs(i) > needs(*worst))) worst = i;
    }
    return worst;
  }

  /// After the plans of its inner blocks have changed.
  void refresh(std::size_t i) {
    if (places_[i].inner_blocks.empty()) return;
    block_memory& memory = tasks_[i].problem.memory;
    for (const auto& [op, inner] : places_[i].inner_blocks) memory.set_scratch(op, 0);
    for (const auto& [op, inner] : places_[i].inner_blocks) {
      const std::size_t bytes = needs(inner) - std::min(needs(inner), tasks_[inner].escaping);
      memory.set_scratch(op, std::max(memory.scratch(op), bytes));
    }
    tasks_[i].plan = {memory, std::move(tasks_[i].plan.runs)};
  }

  void fit_own_blocks() {
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      if (!places_[i].is_inner) fit(i, options_.budget);
    }
  }

  /// Gives each block as much memory as this peak allows, so that none recomputes more than it must.
  void hand_out_room(std::size_t peak) {
    for (std::size_t i = tasks_.size(); i-- > 0;) {
      place& outer = places_[i];
      if (!outer.is_inner) outer.room = peak;
      if (outer.is_inner) fit(i, outer.room);
      const block_task<Ir>& task = tasks_[i];
      std::vector<std::size_t> highest(outer.inner_blocks.empty() ? 0 : task.ops.size());
      for (std::size_t run = 0; run < task.plan.runs.size() && !highest.empty(); ++run)
        highest[task.plan.runs[run]] = std::max(highest[task.plan.runs[run]], task.plan.loads[run]);
      for (const auto& [op, inner] : outer.inner_blocks) {
        const std::size_t used = saturating_add(outer.carried, highest[op]);
        places_[inner].room =
            saturating_add(outer.room - std::min(outer.room, used),
                           saturating_add(task.problem.memory.scratch(op), tasks_[inner].escaping));
      }
    }
    for (std::size_t i = 0; i < tasks_.size(); ++i) refresh(i);
  }

  /// Takes the first of these that fits: the present order, the memory order, the search's answer, the plan
  /// so far. If none does, it takes the first with the lowest peak.
  void fit(std::size_t i, std::size_t room) {
    block_task<Ir>& task = tasks_[i];
    const recompute_problem& problem = task.problem;
    if (task.frozen || problem.end_movable - problem.first_movable < 2) return;
    const std::size_t budget = room - std::min(room, places_[i].carried);
    recompute_plan best{problem.memory, given_order(task.ops.size())};
    const auto offer = [&](recompute_plan plan) {
      if (best.peak > budget && plan.peak < best.peak) best = std::move(plan);
    };
    if (best.peak > budget) {
      const auto peak_of = [&](const vertex_list& order) { return problem.memory.peak(order); };
      offer({problem.memory,
             detail::order_for_memory(problem.dependences, problem.first_movable, problem.end_movable,
                                      problem.memory, best.runs, peak_of)});
    }
    if (best.peak > budget) {
      step_counter counter{effort_for(task.ops.size()), options_.progress};
      offer(annealer{problem, budget, counter}.run(best.runs));
    }
    offer(std::move(task.plan));
    task.plan = std::move(best);
  }

  /// A block's share of the effort is proportional to its number of ops.
  [[nodiscard]] std::uint64_t effort_for(std::uint64_t ops) const {
    const std::uint64_t usual =
        std::clamp<std::uint64_t>(std::min(20'000 * op_count_, 400'000'000 / op_count_), 2'000, 1'200'000);
    return ops * (options_.effort ? *options_.effort / op_count_ : usual);
  }

  Ir& ir_;
  region_t<Ir> body_;
  const rematerialize_options& options_;
  std::vector<block_task<Ir>> tasks_;
  std::vector<place> places_;  // By task.
  map_of<Ir, block_t<Ir>, std::size_t> numbers_;
  map_of<Ir, block_t<Ir>, std::uint8_t> on_cycle_;
  std::uint64_t op_count_ = 0;
};

}  // namespace regraft::detail
