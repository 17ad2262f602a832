// Applies the plan of one block: makes the copies, points each use at the latest copy before it, and reorders
// the ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/transform/detail/line_up.hpp>
#include <regraft/transform/detail/rematerialize/block_task.hpp>

namespace regraft::detail {

/// An op's first run is the op itself, so nothing is erased.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class block_rewriter {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using vertex = digraph::vertex;

 public:
  block_rewriter(Ir& ir, const block_task<Ir>& task) : ir_(ir), task_(task), states_(task.ops.size()) {}

  /// Gives each copy after its original.
  std::vector<std::pair<op, op>> run() {
    for (const vertex v : task_.plan.runs) {
      renew_views_for(v);
      emit(v);
    }
    detail::line_up<Ir>(ir_, order_, {task_.self, std::nullopt});
    return std::move(copies_);
  }

 private:
  struct op_state {
    bool has_run = false;
    bool is_stale = false;                                 // A view whose base has since been recomputed.
    std::optional<std::size_t> first_slot = std::nullopt;  // Once it has a copy: its results, in `latest_`.
  };

  /// Without recursion, since views may form a chain.
  void renew_views_for(vertex user) {
    const auto push_stale_producers = [&](vertex v) {
      const std::size_t known = open_.size();
      for (const vertex producer : task_.problem.dependences.predecessors(v)) {
        if (states_[producer].is_stale) open_.push_back(producer);
      }
      return open_.size() > known;
    };
    for (push_stale_producers(user); !open_.empty();) {
      const vertex view = open_.back();
      if (states_[view].is_stale && push_stale_producers(view)) continue;
      open_.pop_back();
      if (states_[view].is_stale) emit(view);
    }
  }

  void emit(vertex v) {
    const op made = std::exchange(states_[v].has_run, true) ? copy(v) : task_.ops[v];
    states_[v].is_stale = false;
    order_.push_back(made);
    const auto has_copy = [&](vertex producer) { return states_[producer].first_slot.has_value(); };
    if (std::ranges::any_of(task_.problem.dependences.predecessors(v), has_copy)) give_latest_runs(made);
  }

  op copy(vertex v) {
    const op original = task_.ops[v];
    const op made = ir_.clone(original);
    ir_.move(made, regraft::block_end(ir_, task_.self));
    copies_.emplace_back(original, made);
    if (!states_[v].first_slot) {
      states_[v].first_slot = latest_.size();
      for (const value result : ir_.results(original)) {
        slots_[result] = latest_.size();
        latest_.push_back(result);
      }
    }
    std::size_t slot = *states_[v].first_slot;
    for (const value result : ir_.results(made)) {
      slots_[result] = slot;
      latest_[slot++] = result;
    }
    for (const vertex view : task_.views.successors(v)) states_[view].is_stale = states_[view].has_run;
    return made;
  }

  /// In the op's regions too.
  void give_latest_runs(op user) {
    struct {
      block_rewriter& self;
      std::vector<std::pair<use_t<Ir>, value>> changes;

      void operator()(value used, const use_t<Ir>& site) {
        const std::size_t* const slot = self.slots_.find(used);
        if (slot != nullptr && !(self.latest_[*slot] == used))
          changes.emplace_back(site, self.latest_[*slot]);
      }
      bool enter_op(op inner) {
        regraft::for_each_operand(self.ir_, inner, *this);
        return true;
      }
      void leave_block(block_t<Ir> inner) { regraft::for_each_output(self.ir_, inner, *this); }
    } finder{*this, {}};
    walker<Ir>{ir_}.walk_op(user, finder);
    for (const auto& [site, now] : finder.changes) regraft::set_use(ir_, site, now);
  }

  Ir& ir_;
  const block_task<Ir>& task_;
  std::vector<op_state> states_;
  map_of<Ir, value, std::size_t> slots_;  // A result and its copies share one.
  std::vector<value> latest_;
  std::vector<op> order_;
  std::vector<vertex> open_;
  std::vector<std::pair<op, op>> copies_;
};

}  // namespace regraft::detail
