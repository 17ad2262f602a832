// Which ops, uses and values a program must keep.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/transform/detail/prune/function_uses.hpp>
#include <regraft/transform/detail/prune/passed_on.hpp>

namespace regraft::detail {

/// The least fixed point of these rules, each applied once, so it is linear:
///
/// - A site is *live* if the op around it is and it cannot be left out, or if something it makes is needed.
/// - A value is *needed* if a kept use in a live site holds it. Such a site keeps each use that it reads.
/// - A discardable function is *used* if a live site calls or mentions it. Only then is anything in it live.
/// - An op of a `result_part` is live if its result is kept. If it must stay anyway, so must that result.
/// - Linked uses and values are *kept* or erased together, and a needed value is kept.
///
/// Unlike `live_values`, it respects that last rule, and it can be resumed when the adapter refuses an edit
/// and more must be kept.
template <readable_ir Ir>
class needs {
  using traits = ir_traits<Ir>;

 public:
  needs(Ir& ir, const flow_graph<Ir>& graph, passed_on<Ir>& origins, const function_uses& functions)
      : g_(graph),
        origins_(origins),
        function_uses_(functions),
        functions_(graph.functions.size()),
        sites_(graph.site_count()),
        values_(graph.value_count()),
        kept_uses_(graph.uses.size()) {
    for (const auto& [s, result] : g_.builders) {
      sites_[s].is_builder = true;
      built_results_[s] = result;
    }
    for (id s = g_.site_count(); s-- > 0;) {
      if (sites_[s].is_builder && goes_with_result(ir, s)) continue;
      if (!stays_with_parent(ir, s)) continue;
      const id parent = g_.parent(s);
      if (const id f = functions.home(s); functions.is_discardable(f) && functions.home(parent) != f) {
        sites_[s].next_dependent = std::exchange(functions_[f].first_dependent, s);
        continue;
      }
      if (parent == no_index) {
        work_.emplace_back(task::site, s);
        continue;
      }
      sites_[s].next_dependent = std::exchange(sites_[parent].first_dependent, s);
      sites_[parent].acts = sites_[parent].acts || sites_[s].acts;
      sites_[parent].is_named = sites_[parent].is_named || sites_[s].is_named;
    }
    for (id v = 0; v < g_.value_count(); ++v) {
      if (g_.value(v).open) work_.emplace_back(task::value, v);
    }
    settle();
  }

  [[nodiscard]] bool is_live(id s) const { return sites_[s].live; }
  [[nodiscard]] bool is_unused_function(id f) const {
    return function_uses_.is_discardable(f) && !functions_[f].used;
  }
  [[nodiscard]] bool is_needed(id v) const { return values_[v].needed; }
  [[nodiscard]] bool keeps_use(id use) const { return kept_uses_[use]; }
  [[nodiscard]] bool keeps_value(id v) const { return values_[v].kept || !g_.value(v).received; }

  void insist_on_site(id s) { insist(task::site, s); }
  void insist_on_use(id use) { insist(task::use, use); }
  void insist_on_value(id v) { insist(task::value, v); }

 private:
  enum class task : std::uint8_t { site, use, value, function };

  /// A site's *dependents* are the sites inside it that are live whenever it is. They form a linked list.
  struct site_state {
    id first_dependent = no_index;
    id next_dependent = no_index;
    bool live = false;
    bool is_builder = false;  // It is an op of a `result_part`.
    bool acts = false;        // It, or an op inside it, has effects that cannot be skipped.
    bool is_named = false;  // It is, or holds, a function or something else that is reached without a value.
  };
  struct function_state {
    id first_dependent = no_index;
    bool used = false;
  };
  struct value_state {
    id first_builder = no_index;
    bool needed = false;
    bool kept = false;
  };

  /// Makes an op of a `result_part` depend on that result, instead of on the enclosing op. False if it may
  /// not be erased.
  REGRAFT_NOINLINE bool goes_with_result(Ir& ir, id s) {
    if (sites_[s].is_named || regraft::has_order_edges(ir, g_.sites[s].op)) return false;
    sites_[s].next_dependent = std::exchange(values_[*built_results_.find(s)].first_builder, s);
    return true;
  }

  /// Asked of inner sites first.
  bool stays_with_parent(Ir& ir, id s) {
    const auto op = g_.op_at(s);
    if (!op) return true;
    site_state& state = sites_[s];
    // An inner op whose effects cannot be skipped counts as `may_exit`. `nest_effects` is not used, since it
    // would also count the ops of a `result_part`.
    op_effects effects = traits::effects(ir, *op);
    effects.may_exit = effects.may_exit || (effects.includes_regions && state.acts);
    state.acts = !is_skippable(effects);
    const auto stays = regraft::why_not_erase(ir, *op, effects);
    state.is_named = state.is_named || stays == refusal_kind::cannot_erase;
    // With no results, only an op that just runs its regions is known to mean nothing more than its effects.
    bool only_runs_regions = regraft::has_regions(ir, *op);
    for (const region_t<Ir> region : ir.regions(*op)) {
      const region_facts facts = traits::region_info(ir, region);
      state.is_named = state.is_named || facts.is_function;
      only_runs_regions = only_runs_regions && facts.runs > frequency::unknown;
    }
    return stays || state.is_named || (g_.sites[s].results == 0 && !only_runs_regions);
  }

  void insist(task kind, id subject) {
    work_.emplace_back(kind, subject);
    settle();
  }

  void settle() {
    while (!work_.empty()) {
      const auto [kind, subject] = work_.back();
      work_.pop_back();
      if (kind == task::site) mark_live(subject);
      if (kind == task::use) keep_use(subject);
      if (kind == task::value) keep_value(subject);
      if (kind == task::function) use_function(subject);
    }
  }

  void mark_live(id s) {
    if (std::exchange(sites_[s].live, true)) return;
    for (const id use : g_.sites[s].uses) {
      if (kept_uses_[use]) {
        need(use);
      } else if (!g_.uses[use].passed) {
        keep_use(use);
      }
    }
    mark_dependents_live(sites_[s].first_dependent);
    if (sites_[s].is_builder) keep_built_result(s);
    for (const id f : function_uses_.used_by_site(s)) work_.emplace_back(task::function, f);
  }

  REGRAFT_NOINLINE void keep_built_result(id s) { work_.emplace_back(task::value, *built_results_.find(s)); }

  void mark_dependents_live(id first) {
    for (id s = first; s != no_index; s = sites_[s].next_dependent) work_.emplace_back(task::site, s);
  }

  void use_function(id f) {
    if (std::exchange(functions_[f].used, true)) return;
    mark_dependents_live(functions_[f].first_dependent);
    for (const id other : function_uses_.used_by_header(f)) work_.emplace_back(task::function, other);
  }

  void keep_use(id use) {
    if (kept_uses_[use]) return;
    kept_uses_[use] = true;
    for (const id v : g_.receivers(use)) work_.emplace_back(task::value, v);
    if (sites_[g_.uses[use].site].live) need(use);
  }

  void keep_value(id v) {
    if (std::exchange(values_[v].kept, true)) return;
    for (const id use : g_.senders(v)) work_.emplace_back(task::use, use);
    mark_dependents_live(values_[v].first_builder);
  }

  void need(id use) {
    const id v = origins_.origin(g_.uses[use].value);
    if (std::exchange(values_[v].needed, true)) return;
    const auto& node = g_.value(v);
    if (node.received) work_.emplace_back(task::value, v);
    if (node.maker != no_index) work_.emplace_back(task::site, node.maker);
  }

  const flow_graph<Ir>& g_;
  passed_on<Ir>& origins_;
  const function_uses& function_uses_;
  std::vector<function_state> functions_;
  std::vector<site_state> sites_;
  std::vector<value_state> values_;
  std::vector<bool> kept_uses_;
  handle_map<id, std::hash<id>, id> built_results_;  // By builder.
  roomy_vector<std::pair<task, id>> work_;
};

}  // namespace regraft::detail
