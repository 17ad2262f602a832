// Gives each op of a nest a back end.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/analysis/detail/placement/reader.hpp>
#include <regraft/analysis/detail/placement/search.hpp>
#include <regraft/analysis/detail/union_find.hpp>

namespace regraft::detail {

/// All depths are one problem, so an op with regions is weighed against the best placement of its insides.
template <navigable_ir Ir>
class op_placer {
  using op = op_t<Ir>;
  using unit = placement_problem::unit;
  using backend = placement_problem::backend;

 public:
  op_placer(Ir& ir, scope_t<Ir> scope, const placement_options_t<Ir>& options)
      : ir_(ir),
        options_(options),
        host_(static_cast<backend>(options.host)),
        nest_(ir, regraft::regions_of(ir, scope)),
        reader_(ir, nest_, options, options.target),
        vetoes_(nest_.ops.size()) {}

  placement_report_t<Ir> place() {
    find_vetoes();
    form_units();
    read_costs();
    for (const auto& [value, user] : nest_.uses) reader_.add_use(value, reader_.unit_of(user));
    assignment at = detail::cheapest_assignment(reader_.finish());
    bring_constants_to_users(at);
    auto report = reader_.report(at);
    for (const auto& [number, kind] : unable_on_host_) {
      if (at[reader_.unit_of(number)] == host_) report.refusals.push_back({kind, nest_.ops[number]});
    }
    return report;
  }

 private:
  /// Finds the ops that the planner would leave out. They stay on the host, so that no neighbour leaves it
  /// for their sake.
  void find_vetoes() {
    std::vector<bool> is_frame_bound(nest_.ops.size());
    for (std::uint32_t number = nest_.ops.size(); number-- > 0;) {
      const op o = nest_.ops[number];
      vetoes_[number] = why_not_offload(o);
      if (!is_frame_bound[number] && !reader_.rules().is_frame_bound(o)) continue;
      vetoes_[number] = refusal_kind::frame_bound;
      if (nest_.parents[number] != no_index) is_frame_bound[nest_.parents[number]] = true;
    }
  }

  std::optional<refusal_kind> why_not_offload(op o) const {
    if (detail::is_structural(ir_, o)) return refusal_kind::pinned;
    if (const auto closed = reader_.rules().why_not_insert(ir_.parent_block(o))) return closed;
    return options_.target.in_place ? std::nullopt : reader_.rules().why_not_member(o);
  }

  void form_units() {
    union_find sets{nest_.ops.size()};
    if (options_.tied_ops) read_ties(sets);
    std::vector<unit> units(nest_.ops.size(), no_index);
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      unit& u = units[sets.find(number)];
      if (u == no_index) u = reader_.add_unit(reader_.unit_of(nest_.parents[number]));
      reader_.put(number, u);
    }
  }

  /// No group can hold a unit that spans blocks, so both ends of such a tie stay on the host.
  void read_ties(union_find& sets) {
    std::vector<op> tied;
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      tied.clear();
      options_.tied_ops(nest_.ops[number], tied);
      for (const op mate : tied) {
        const std::uint32_t other = nest_.ops.find(mate, number);
        if (other == no_index || ir_.parent_block(mate) != ir_.parent_block(nest_.ops[number])) {
          vetoes_[number] = refusal_kind::unit_incomplete;
          if (other != no_index) vetoes_[other] = refusal_kind::unit_incomplete;
        } else if (sets.find(number) != sets.find(other)) {
          sets.link(sets.find(number), sets.find(other));
        }
      }
    }
  }

  void read_costs() {
    const placement_problem& problem = reader_.problem();
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      const op o = nest_.ops[number];
      const unit u = reader_.unit_of(number);
      bool runs_elsewhere = false;
      for (backend at = 0; at < problem.backends; ++at) {
        if (at == host_) continue;
        const auto cost = vetoes_[number] ? std::nullopt : reader_.op_cost(o, at);
        runs_elsewhere = runs_elsewhere || cost.has_value();
        reader_.add_cost(u, at, cost);
      }
      const auto cost = reader_.op_cost(o, host_);
      reader_.add_cost(u, host_, cost.value_or(0));
      const auto cause = runs_elsewhere ? refusal_kind::unit_incomplete : refusal_kind::declined;
      if (!cost) unable_on_host_.push_back({number, vetoes_[number].value_or(cause)});
    }
    keep_unable_ops_off_host();
  }

  /// An op that the host cannot run must leave it, with its own unit or inside the nearest enclosing unit
  /// that can. If there is none it stays, so that the other ops still get a placement.
  void keep_unable_ops_off_host() {
    if (unable_on_host_.empty()) return;
    const placement_problem& problem = reader_.problem();
    std::vector<unit> carriers(problem.units(), no_index);
    for (unit u = 1; u < problem.units(); ++u) {
      carriers[u] = carriers[problem.parents[u]];
      for (backend at = 0; at < problem.backends; ++at) {
        if (at != host_ && problem.own_cost(u, at) != placement_problem::forbidden) carriers[u] = u;
      }
    }
    for (const auto& each : unable_on_host_) {
      const unit carrier = carriers[reader_.unit_of(each.number)];
      if (carrier != no_index) reader_.add_cost(carrier, host_, std::nullopt);
    }
  }

  /// A constant moves for free, so the costs do not decide its place. It can join a group only on a user's
  /// back end, so that back end wins a tie.
  void bring_constants_to_users(assignment& at) const {
    const placement_problem& problem = reader_.problem();
    std::vector<std::uint32_t> sizes(problem.units());
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) ++sizes[reader_.unit_of(number)];
    std::vector<bool> is_settled(problem.units());
    for (const auto& [value, user] : nest_.uses) {
      const auto producer = ir_.defining_op(value);
      if (!producer || !ir_traits<Ir>::is_constant(ir_, *producer) || regraft::has_regions(ir_, *producer))
        continue;
      const unit u = reader_.unit_of(nest_.ops.find(*producer));
      if (sizes[u] != 1 || is_settled[u]) continue;
      const backend wanted = at[reader_.unit_of(user)];
      const backend parent_at = at[problem.parents[u]];
      if (problem.run_cost(u, wanted, parent_at) != problem.run_cost(u, at[u], parent_at)) continue;
      at[u] = wanted;
      is_settled[u] = true;
    }
  }

  struct unable_op {
    std::uint32_t number;
    refusal_kind kind;  // Why, if it stays there all the same.
  };

  Ir& ir_;
  const placement_options_t<Ir>& options_;
  backend host_;
  flat_nest<Ir> nest_;
  placement_reader<Ir> reader_;
  std::vector<std::optional<refusal_kind>> vetoes_;  // Why an op may not leave the host on its own.
  std::vector<unable_op> unable_on_host_;
};

}  // namespace regraft::detail
