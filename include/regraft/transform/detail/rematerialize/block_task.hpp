// Reads one block into a problem for the search: which ops may run again, and until when.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/detail/memory/buffer_reader.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/transform/detail/rematerialize/recompute_problem.hpp>
#include <regraft/transform/rematerialize_report.hpp>

namespace regraft::detail {

template <names_handles Ir>
struct block_task {
  using vertex = digraph::vertex;

  block_t<Ir> self{};
  std::vector<op_t<Ir>> ops;
  std::vector<typename block_buffers<Ir>::origin> origins;  // By buffer.
  std::size_t escaping = 0;
  /// Why the block must stay as it is.
  std::optional<refusal_kind> frozen;
  /// By op: why it may not be copied, or not as far as its last use.
  std::vector<std::optional<refusal_kind>> obstacles;
  /// From an op to the views of its results. The search never sees a view run again: when its base has, the
  /// view is copied just before its next user.
  digraph views;
  recompute_problem problem;
  recompute_plan plan;
};

template <navigable_ir Ir>
class task_reader {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  task_reader(Ir& ir, dependence_analysis<Ir>& dependences, buffer_reader<Ir>& buffers)
      : ir_(ir), dependences_(dependences), buffers_(buffers) {}

  /// The blocks under this one have been read. The plan is the present order.
  template <value_measure<Ir> SizeOf, op_measure<Ir> CostOf>
  block_task<Ir> read(block_t<Ir> b, dependence_graph<op>& graph, SizeOf& size_of, CostOf& cost_of) {
    block_buffers<Ir> found = buffers_.read(b, graph.ops(), size_of);
    task_ = block_task<Ir>();
    task_.self = b;
    task_.ops.assign(graph.ops().begin(), graph.ops().end());
    task_.plan = {found.memory, given_order(graph.size())};
    buffers_.note_peak(b, found, task_.plan.peak);
    task_.escaping = found.escaping;
    task_.origins = std::move(found.origins);
    const region_facts facts = ir_traits<Ir>::region_info(ir_, ir_.parent_region(b));
    if (!facts.takes_ops) task_.frozen = refusal_kind::region_takes_no_ops;
    if (!facts.ordered || !graph.is_sorted()) task_.frozen = refusal_kind::closed_region;

    recompute_problem& problem = task_.problem;
    problem.memory = std::move(found.memory);
    problem.first_movable = graph.first_movable();
    problem.end_movable = graph.end_movable();
    problem.dependences = std::move(static_cast<digraph&>(graph));
    if (task_.frozen) return std::move(task_);
    for (const op o : task_.ops) problem.costs.push_back(cost_of(o));
    find_copyable_ops();
    return std::move(task_);
  }

 private:
  void find_copyable_ops() {
    recompute_problem& problem = task_.problem;
    const auto count = static_cast<vertex>(task_.ops.size());
    const op_order<Ir> numbers{task_.ops};
    effects_.clear();
    for (const op o : task_.ops)
      effects_.push_back(regraft::has_regions(ir_, o) ? dependences_.effects(o)
                                                      : regraft::own_effects(ir_, o));
    fences_.clear();
    views_.clear();
    task_.obstacles.resize(count);
    problem.may_copy.resize(count);
    for (vertex v = 0; v < count; ++v) {
      if (problem.memory.first_buffer(v) == problem.memory.end_buffer(v)) continue;
      task_.obstacles[v] = why_not_copy(v, numbers);
      problem.may_copy[v] = !task_.obstacles[v];
      if (problem.may_copy[v]) add_fences(v);
    }
    problem.fences = digraph{count, fences_};
    task_.views = digraph{count, views_};
  }

  std::optional<refusal_kind> why_not_copy(vertex v, const op_order<Ir>& numbers) {
    const block_memory& memory = task_.problem.memory;
    if (const auto stays = regraft::why_not_recompute(ir_, task_.ops[v], effects_[v])) return stays;
    if (buffers_.makes_lasting(task_.ops[v])) return refusal_kind::leaves_block;
    for (vertex made = memory.first_buffer(v); made < memory.end_buffer(v); ++made) {
      if (memory[made].stays) return refusal_kind::leaves_block;
      if (task_.origins[made].release != block_memory::none) return refusal_kind::tied_by_effects;
      for (const value_t<Ir> alias : buffers_.aliases_of(*task_.origins[made].owner)) {
        if (ir_traits<Ir>::storage_of(ir_, alias).kind == storage_kind::in_place)
          return refusal_kind::tied_by_effects;
        // A view inside a region goes with the op that holds it.
        const vertex view = numbers.find(*ir_.defining_op(alias));
        if (view == no_index) continue;
        if (!can_follow_base(view, made)) return refusal_kind::cannot_clone;
        views_.push_back({v, view});
      }
    }
    return std::nullopt;
  }

  /// Whether a copy of the view could stand before any of its users, and would hold no other memory.
  bool can_follow_base(vertex view, vertex base) {
    const block_memory& memory = task_.problem.memory;
    return memory.inputs(view).size() == 1 && memory.made(view) == 0 && effects_[view].reads == 0 &&
           memory.users(base).back() < task_.problem.end_movable &&
           !regraft::has_regions(ir_, task_.ops[view]) &&
           !regraft::why_not_recompute(ir_, task_.ops[view], effects_[view]);
  }

  /// Adds a fence from the reader to each later write that may clobber it, so that no copy of the reader is
  /// put after that write. The dependence graph has a path to each such write, through ops with effects. The
  /// fences go to the first writes on those paths, or to the ops that the search has reached when it hits its
  /// limit.
  void add_fences(vertex reader) {
    const recompute_problem& problem = task_.problem;
    for (const vertex input : problem.memory.inputs(reader)) {
      const vertex release = task_.origins[input].release;
      if (release != block_memory::none && release > reader) fences_.push_back({reader, release});
    }
    if (effects_[reader].reads == 0) return;
    reached_.clear();
    reached_.insert(reader);
    std::size_t edges_left = conflict_questions;
    for (std::uint32_t next = 0; next < reached_.size(); ++next) {
      const vertex at = reached_[next];
      const auto later = problem.dependences.successors(at);
      const bool clobbers =
          effects_[at].writes != 0 && dependences_.must_keep_order(task_.ops[reader], task_.ops[at]);
      if (clobbers || (at != reader && later.size() > edges_left)) {
        fences_.push_back({reader, at});
        task_.obstacles[reader] = refusal_kind::effect_dependence;
        continue;
      }
      edges_left -= std::min(edges_left, later.size());
      for (const vertex each : later) {
        if (!effect_edges::ignores(effects_[each])) reached_.insert(each);
      }
    }
  }

  Ir& ir_;
  dependence_analysis<Ir>& dependences_;
  buffer_reader<Ir>& buffers_;
  block_task<Ir> task_;
  std::vector<op_effects> effects_;
  std::vector<digraph::edge> fences_;
  std::vector<digraph::edge> views_;
  handle_set<vertex, std::hash<vertex>> reached_;
};

}  // namespace regraft::detail
