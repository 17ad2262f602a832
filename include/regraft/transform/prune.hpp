// Dead code elimination (DCE): erases the ops, arguments, results and loop-carried values that a program does
// not need.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/detail/value_flow/flow_reader.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/list_edits.hpp>
#include <regraft/transform/detail/prune/needs.hpp>

namespace regraft {

struct prune_options {
  /// Also erase the private functions that nothing live calls or mentions.
  bool functions = false;
};

struct prune_counts {
  std::size_t ops = 0;  ///< An op counts once with all inside it.
  std::size_t op_results = 0;
  std::size_t block_arguments = 0;
  std::size_t parameters = 0;
  std::size_t function_results = 0;
  /// Uses of a value that a loop carries unchanged, which now use its initial value.
  std::size_t bypassed_uses = 0;
  std::size_t functions = 0;  ///< What was inside them is in no other count.

  friend bool operator==(const prune_counts&, const prune_counts&) = default;
};

template <names_handles Ir>
struct prune_report {
  prune_counts erased;
  /// Dead values that the adapter refused to remove, and dead ops on a cycle. If a dead value is used outside
  /// the region that defines it, the program is invalid: nothing is erased, and the only refusal is
  /// `still_in_use`.
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class pruner {
  using graph = flow_graph<Ir>;

 public:
  pruner(Ir& ir, scope_t<Ir> scope, const prune_options& options)
      : ir_(ir),
        g_(detail::read_flow(ir, scope, link_meaning::erased_together)),
        origins_(ir, g_),
        functions_(read_function_uses(options)),
        needs_(ir, g_, origins_, functions_),
        editor_(ir) {}

  prune_counts counts;
  std::vector<refusal_t<Ir>> refusals;

  void run() {
    // When something dead has to stay, what it uses stays too, which changes other edits. The set of needed
    // things only grows, so the loop ends.
    while (!plan_edits() || !order_dead_ops()) {
    }
    for (id f = 0; f < g_.functions.size(); ++f) {
      if (needs_.is_unused_function(f)) unused_.push_back(g_.calls.functions.keys()[f]);
    }
    if (const auto stranded = use_left_behind()) {
      counts = {};
      refusals = {*stranded};
      return;
    }
    bypass_loops();
    for (auto& edit : use_edits_) editor_.make(edit);
    for (const id s : dead_) ir_.erase(g_.sites[s].op);
    // Their last calls are gone by now, and their own calls must go before any callee's signature changes.
    if constexpr (mergeable_ir<Ir>) {
      if (!unused_.empty()) ir_.erase_functions(std::span<const region_t<Ir>>{unused_});
    }
    for (auto& edit : value_edits_) editor_.make(edit);
    counts.functions = unused_.size();
    counts.ops = dead_.size();
    for (auto& refused : refusals) {
      if (refused.op) refused.op = editor_.current(*refused.op);
    }
  }

 private:
  function_uses read_function_uses(prune_options options) {
    if constexpr (mergeable_ir<Ir>) {
      if (options.functions) return function_uses{ir_, g_};
    }
    return {};
  }

  [[nodiscard]] bool is_in_unused_function(id s) const {
    return needs_.is_unused_function(functions_.home(s));
  }

  /// False if the host refused something, which is then kept.
  bool plan_edits() {
    use_edits_.clear();
    value_edits_.clear();
    counts = {};
    agreed_ = true;
    for (id f = 0; f < g_.functions.size(); ++f) plan_function(f);
    for (id b = 0; b < g_.blocks.size(); ++b) plan_block(b);
    for (id s = 0; s < g_.site_count(); ++s) {
      if (needs_.is_live(s) && g_.sites[s].kind != graph::site_kind::exit) plan_site(s);
    }
    return agreed_;
  }

  [[nodiscard]] bool keeps_all(std::span<const id> values) const {
    return std::ranges::all_of(values, [&](id v) { return needs_.keeps_value(v); });
  }

  [[nodiscard]] slot_list<Ir> slots_of(std::span<const id> values) const {
    return detail::slots_where<Ir>(values.size(),
                                   [&](std::size_t i) { return needs_.keeps_value(values[i]); });
  }

  void plan_function(id f) {
    if (needs_.is_unused_function(f)) return;
    const auto& function = g_.functions[f];
    const auto parameters = g_.arguments_of(function.entry);
    const std::size_t declared = g_.calls.functions.at_index(f).results;
    const id_range results = function.exit != no_index ? g_.sites[function.exit].uses : id_range{};
    const auto keeps_result = [&](std::size_t i) {
      return i >= results.size || needs_.keeps_use(results.first + static_cast<id>(i));
    };
    if (keeps_all(parameters) && std::ranges::all_of(results, [&](id use) { return needs_.keeps_use(use); }))
      return;
    const auto edit = [&] {
      return list_edit<Ir>{.kind = list_kind::signature,
                           .block = g_.blocks.keys()[function.entry],
                           .slots = slots_of(parameters),
                           .result_slots = detail::slots_where<Ir>(declared, keeps_result)};
    };
    auto wanted = edit();
    if (detail::host_allows(ir_, wanted)) {
      counts.parameters += parameters.size() - wanted.slots.size();
      counts.function_results += declared - wanted.result_slots.size();
      value_edits_.push_back(std::move(wanted));
      return;
    }
    // The adapter often objects to only the parameters, or only the results.
    refuse(wanted);
    wanted.slots = detail::slots_where<Ir>(parameters.size(), [](std::size_t /*index*/) { return true; });
    if (wanted.result_slots.size() == declared || detail::host_allows(ir_, wanted)) {
      concede_values(parameters, edit);
    } else {
      concede_uses(results, edit);
    }
  }

  void plan_block(id b) {
    const auto& node = g_.blocks.at_index(b);
    const auto all = g_.arguments_of(b);
    if ((node.entry && node.function != no_index) || keeps_all(all)) return;
    if (needs_.is_unused_function(node.function) || (node.owner != no_index && !needs_.is_live(node.owner)))
      return;
    const block_t<Ir> block = g_.blocks.keys()[b];
    std::vector<id> primary;
    for (const std::size_t index : detail::primary_arguments(ir_, block)) {
      primary.push_back(all[index]);
      const auto other = ir_traits<Ir>::companion(ir_, block, index);
      if (other) tie(all[index], all[*other]);
    }
    plan_values(primary, counts.block_arguments, [&] {
      return list_edit<Ir>{.kind = list_kind::arguments, .block = block, .slots = slots_of(primary)};
    });
  }

  /// A control token is erased only with its argument, and only if nothing uses or feeds it.
  void tie(id argument, id companion) {
    if (!needs_.is_needed(companion) && !g_.value(companion).received) return;
    for (const id v : {argument, companion}) {
      if (needs_.keeps_value(v)) continue;
      needs_.insist_on_value(v);
      agreed_ = false;
    }
  }

  void plan_site(id s) {
    const auto& site = g_.sites[s];
    plan_values(g_.results_of(s), counts.op_results, [&] {
      return list_edit<Ir>{.kind = list_kind::results, .op = site.op, .slots = slots_of(g_.results_of(s))};
    });
    if (std::ranges::all_of(site.uses, [&](id use) { return needs_.keeps_use(use); })) return;
    const auto edit = [&] {
      return list_edit<Ir>::of_uses(use_at(site.uses.first),
                                    detail::slots_where<Ir>(site.uses.size, [&](std::size_t i) {
                                      return needs_.keeps_use(site.uses.first + static_cast<id>(i));
                                    }));
    };
    auto wanted = edit();
    if (detail::host_allows(ir_, wanted)) return use_edits_.push_back(std::move(wanted));
    refuse(wanted);
    concede_uses(site.uses, edit);
  }

  template <std::invocable Edit>
  void plan_values(std::span<const id> values, std::size_t& count, Edit edit) {
    if (keeps_all(values)) return;
    auto wanted = edit();
    if (detail::host_allows(ir_, wanted)) {
      count += values.size() - wanted.slots.size();
      return value_edits_.push_back(std::move(wanted));
    }
    refuse(wanted);
    concede_values(values, edit);
  }

  void refuse(const list_edit<Ir>& edit) {
    agreed_ = false;
    const auto subject = detail::subject_of(ir_, edit);
    if (!subject || refused_.insert(*subject).second)
      refusals.push_back({refusal_kind::cannot_edit, subject});
  }

  template <std::invocable Edit>
  void concede_values(std::span<const id> values, Edit edit) {
    concede(
        values, [&](id v) { return needs_.keeps_value(v); }, [&](id v) { needs_.insist_on_value(v); }, edit);
  }

  template <std::invocable Edit>
  void concede_uses(id_range uses, Edit edit) {
    concede(
        uses, [&](id use) { return needs_.keeps_use(use); }, [&](id use) { needs_.insist_on_use(use); },
        edit);
  }

  /// Keeps the first dead entry, which satisfies a host that wants no empty list; failing that, all of them.
  template <range_of<id> Entries, std::predicate<id> Kept, std::invocable<id> Keep, std::invocable Edit>
  void concede(Entries entries, Kept kept, Keep keep, Edit edit) {
    bool first = true;
    for (const id entry : entries) {
      if (kept(entry)) continue;
      keep(entry);
      if (std::exchange(first, false) && detail::host_allows(ir_, edit())) return;
    }
  }

  /// Users before what they use. False if some dead ops use each other in a cycle, and so must stay.
  bool order_dead_ops() {
    std::vector<id> outermost(g_.site_count(), no_index);  // For a dead site, its place in `found`.
    std::vector<id> found;
    for (id s = 0; s < g_.site_count(); ++s) {
      if (needs_.is_live(s) || is_in_unused_function(s)) continue;
      const id parent = g_.parent(s);
      outermost[s] = parent != no_index ? outermost[parent] : no_index;
      if (outermost[s] != no_index) continue;
      outermost[s] = static_cast<id>(found.size());
      found.push_back(s);
    }
    std::vector<digraph::edge> edges;  // From a user to what it uses.
    for (const auto& use : g_.uses) {
      const id user = outermost[use.site];
      const id maker = user != no_index ? g_.value(use.value).maker : no_index;
      if (maker == no_index || outermost[maker] == no_index) continue;
      if (outermost[maker] != user || maker == use.site) edges.push_back({user, outermost[maker]});
    }
    const vertex_order sorted = stable_order(digraph{found.size(), edges});
    if (!sorted.cycle.empty()) {
      keep_cycles(found, sorted.order, edges);
      return false;
    }
    for (const id at : sorted.order) dead_.push_back(found[at]);
    return true;
  }

  /// Each cycle has an edge that points backwards in the order.
  void keep_cycles(const std::vector<id>& found, const std::vector<id>& order,
                   std::span<const digraph::edge> edges) {
    std::vector<id> rank(order.size());
    for (id i = 0; i < order.size(); ++i) rank[order[i]] = i;
    for (const auto& edge : edges) {
      if (rank[edge.from] < rank[edge.to] || needs_.is_live(found[edge.to])) continue;
      refusals.push_back({refusal_kind::cycle, g_.sites[found[edge.to]].op});
      needs_.insist_on_site(found[edge.to]);
    }
  }

  /// Finds a value that is to be erased but is used outside the region that defines it. Only an invalid
  /// program has one.
  std::optional<refusal_t<Ir>> use_left_behind() {
    if (dead_.empty() && value_edits_.empty() && unused_.empty()) return std::nullopt;
    std::vector<id> going(g_.value_count());
    for (id use = 0; use < g_.uses.size(); ++use) {
      const id held = g_.uses[use].value;
      if (!needs_.keeps_use(use) || !needs_.is_live(g_.uses[use].site) || origins_.origin(held) != held)
        ++going[held];
    }
    // Such a use makes its producer live even inside a dead op.
    std::vector<bool> goes(g_.site_count());
    const auto is_dead = [&](id s) { return s != no_index && goes[s]; };
    for (id s = 0; s < g_.site_count(); ++s)
      goes[s] = !needs_.is_live(s) || is_dead(g_.parent(s)) || is_in_unused_function(s);
    const auto strands = [&](id v) {
      return g_.value(v).defined && detail::count(ir_.uses(g_.handle_of(v))) > going[v];
    };
    for (id v = 0; g_.has_handle(v); ++v) {
      if ((is_dead(g_.value(v).maker) || !needs_.keeps_value(v)) && strands(v))
        return refusal_t<Ir>{refusal_kind::still_in_use, g_.op_at(g_.value(v).maker)};
    }
    for (id b = 0; b < g_.blocks.size(); ++b) {
      const id owner = g_.blocks.at_index(b).owner;
      if (!is_dead(owner) && !needs_.is_unused_function(g_.blocks.at_index(b).function)) continue;
      for (const id v : g_.arguments_of(b)) {
        if (strands(v)) return refusal_t<Ir>{refusal_kind::still_in_use, g_.op_at(owner)};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] use_t<Ir> use_at(id use) const {
    const auto& site = g_.sites[g_.uses[use].site];
    const std::size_t index = use - site.uses.first;
    return site.kind == graph::site_kind::op ? use_t<Ir>::operand(site.op, index)
                                             : use_t<Ir>::output(g_.blocks.keys()[site.block], index);
  }

  void bypass_loops() {
    for (id use = 0; use < g_.uses.size(); ++use) {
      const id held = g_.uses[use].value;
      const id origin = origins_.origin(held);
      if (origin == held || !needs_.keeps_use(use) || !needs_.is_live(g_.uses[use].site)) continue;
      regraft::set_use(ir_, use_at(use), g_.handle_of(origin));
      ++counts.bypassed_uses;
    }
  }

  Ir& ir_;
  graph g_;
  passed_on<Ir> origins_;
  function_uses functions_;
  needs<Ir> needs_;
  list_editor<Ir> editor_;
  std::vector<list_edit<Ir>> use_edits_;
  std::vector<list_edit<Ir>> value_edits_;
  std::vector<id> dead_;
  std::vector<region_t<Ir>> unused_;
  set_of<Ir, op_t<Ir>> refused_;
  bool agreed_ = true;
};

template <rewritable_ir Ir>
prune_report<Ir> run_pruner(Ir& ir, scope_t<Ir> scope, const prune_options& options) {
  scoped_view<Ir> view{ir};
  pruner<view_t<Ir>> steps{*view, scope, options};
  steps.run();
  return {steps.counts, std::move(steps.refusals)};
}

}  // namespace detail

/// Erases unused ops whose effects can be skipped. As far as the adapter describes data flow and can edit
/// lists, it also erases dead block arguments, results and loop-carried values, the dead parameters and
/// results of private functions, and values that a loop carries unchanged. Values that only feed each other,
/// around a loop or through recursion, are dead. It erases no block, and no function: for functions see the
/// overload below.
///
/// Signatures change only if the scope is the whole program. Linear in the ops and uses under `scope`.
/// Invalidates the handles that `edit_report` names, for each op and function that loses a value.
template <rewritable_ir Ir>
prune_report<Ir> prune(Ir& ir, scope_t<Ir> scope = whole_program) {
  return detail::run_pruner(ir, scope, {});
}

/// The same, for an IR that can erase functions. With `options.functions` and the whole program as the scope,
/// it also erases each private function that no live op uses, and whatever only that function used. That
/// includes functions that only call each other, and one whose last call is pruned. Declarations stay.
///
/// Still linear. Also invalidates every handle inside an erased function.
template <rewritable_ir Ir>
  requires mergeable_ir<Ir>
prune_report<Ir> prune(Ir& ir, scope_t<Ir> scope, const prune_options& options) {
  return detail::run_pruner(ir, scope, options);
}

}  // namespace regraft
