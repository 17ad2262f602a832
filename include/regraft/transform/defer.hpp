// Moves chosen ops as late in their block as they can go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

struct defer_options {
  /// Move past other ops regardless of their effects. This changes what the program does when, say, an assert
  /// fails: the stores and divisions that it guarded have then run already.
  bool cross_effects = false;
};

template <names_handles Ir>
struct defer_report {
  std::vector<op_t<Ir>> moved;
  /// The ops that stopped short of the end, each with the op that it could not pass.
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

/// Holds the picked ops in a queue, and lets them out only before an op that depends on one.
template <movable_ir Ir>
class deferrer {
  using view = view_t<Ir>;
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  deferrer(program_model<Ir>& model, const defer_options& options)
      : ir_(model.ir()), options_(options), dependences_(model.dependences()) {}

  template <op_predicate<Ir> Pick>
  void run(block_t<Ir> block, Pick& pick) {
    picked_.clear();
    for (const op o : ir_.ops(block)) picked_.push_back(pick(o));
    if (std::ranges::find(picked_, true) == picked_.end()) return;

    graph_ = dependences_.graph(block);
    held_.clear();
    released_ = 0;
    first_of_run_ = graph_.first_movable();
    for (vertex v = 0; v < graph_.size(); ++v) {
      const bool is_movable = v >= graph_.first_movable() && v < graph_.end_movable();
      if (is_movable && picked_[v]) {
        held_.push_back(v);
      } else if (is_movable) {
        release_for(v, block);
        first_of_run_ = v + 1;
      } else if (picked_[v]) {
        report.refusals.push_back({refusal_kind::pinned, graph_.op(v)});
      }
    }
    release(graph_.end_movable(), graph_.end_movable(), block, std::nullopt);
  }

  defer_report<Ir> report;

 private:
  void release_for(vertex user, block_t<Ir> block) {
    const auto producers = graph_.producers(user);
    const auto ordered = graph_.explicit_predecessors(user);
    const auto needs = options_.cross_effects ? ordered : graph_.predecessors(user);
    vertex limit = 0;
    auto kind = refusal_kind::value_dependence;
    for (std::size_t i = 0; i < needs.size(); ++i) {
      if (!picked_[needs[i]] || needs[i] >= user || needs[i] < limit) continue;
      limit = needs[i] + 1;
      kind = i < ordered.size() ? refusal_kind::explicit_order : refusal_kind::effect_dependence;
      if (i < producers.size()) kind = refusal_kind::value_dependence;
    }
    release(limit, user, block, kind);
  }

  /// Puts the held ops that came before `limit` in front of vertex `target`.
  void release(vertex limit, vertex target, block_t<Ir> block, std::optional<refusal_kind> why) {
    const auto op_at = [&](vertex v) {
      return v < graph_.size() ? std::optional{graph_.op(v)} : std::nullopt;
    };
    // Held ops that directly precede the target have nothing to pass, and the others go in front of them.
    const vertex run = first_of_run_;
    for (; released_ < held_.size() && held_[released_] < limit; ++released_) {
      const vertex v = held_[released_];
      if (why) report.refusals.push_back({*why, graph_.op(v), op_at(target)});
      if (v >= run) continue;
      ir_.move(graph_.op(v), position_t<Ir>{block, op_at(run)});
      report.moved.push_back(graph_.op(v));
    }
  }

  view& ir_;
  defer_options options_;
  dependence_analysis<view>& dependences_;
  dependence_graph<op> graph_;
  std::vector<bool> picked_;
  std::vector<vertex> held_;
  std::size_t released_ = 0;
  vertex first_of_run_ = 0;  // Just after the last op that stays.
};

}  // namespace detail

/// Moves the ops of `block` that `pick` accepts to just before its terminator, keeping their order.
///
/// An op stops before the first op that uses its results or must follow it. Unless `cross_effects` is set, it
/// also stops where effects or a possible trap order the two. No handle is invalidated, and the model's
/// control-flow analyses stay valid. Linear in the ops and operands under `block`.
template <movable_ir Ir, op_predicate<Ir> Pick>
defer_report<Ir> defer(program_model<Ir>& model, block_t<Ir> block, Pick pick,
                       const defer_options& options = {}) {
  detail::deferrer<Ir> deferrer{model, options};
  deferrer.run(block, pick);
  model.ops_changed();
  return std::move(deferrer.report);
}

/// The same, for a caller that has no `program_model`.
template <movable_ir Ir, op_predicate<Ir> Pick>
defer_report<Ir> defer(Ir& ir, block_t<Ir> block, Pick pick, const defer_options& options = {}) {
  program_model<Ir> model{ir};
  return regraft::defer(model, block, std::move(pick), options);
}

}  // namespace regraft
