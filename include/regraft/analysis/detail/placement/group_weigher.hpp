// Decides which groups of a plan are cheaper on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/placement/group_removal.hpp>
#include <regraft/analysis/detail/placement/reader.hpp>
#include <regraft/analysis/detail/placement/search.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// Group `g` is unit `g + 1`, with all that is inside its members. It may stay where it is or go to the host.
template <navigable_ir Ir>
class group_weigher {
  using op = op_t<Ir>;
  using unit = placement_problem::unit;
  using backend = placement_problem::backend;

 public:
  group_weigher(Ir& ir, partition_plan_t<Ir>& plan, const placement_options_t<Ir>& options)
      : ir_(ir),
        plan_(plan),
        options_(options),
        host_(static_cast<backend>(options.host)),
        nest_(ir, plan.scopes),
        reader_(ir, nest_, options, plan.target),
        planned_{host_},
        is_bypassed_(nest_.ops.size()) {}

  placement_report_t<Ir> give_up() {
    if (const auto bad = read_groups()) return detail::refused_placement<Ir>(options_, *bad);
    find_bypassed_originals();
    read_host_costs();
    read_group_costs();
    read_uses();
    descent search{reader_.finish(), planned_};
    search.expand_to({host_});
    const assignment& at = search.result();

    auto report = reader_.report(at);
    report.refusals = std::move(unable_on_host_);
    std::vector<bool> is_removed(plan_.groups.size());
    for (std::size_t g = 0; g < is_removed.size(); ++g) is_removed[g] = at[g + 1] != planned_[g + 1];
    if (at != planned_) group_removal<Ir>{ir_, nest_, plan_, is_removed}.remove();
    return report;
  }

 private:
  /// A plan made with no key is for the only back end besides the host.
  std::optional<backend> backend_named(const std::string& key) const {
    const auto& names = options_.backends;
    const auto found = std::ranges::find(names, key);
    if (found != names.end()) return static_cast<backend>(found - names.begin());
    if (key.empty() && names.size() == 2) return 1 - host_;
    return std::nullopt;
  }

  std::optional<refusal_t<Ir>> read_groups() {
    std::vector<digraph::edge> copies;
    for (const auto& group : plan_.groups) {
      const unit u = reader_.add_unit(0);
      for (const op member : group.ops) {
        const std::uint32_t number = nest_.ops.find(member);
        if (number == no_index) return refusal_t<Ir>{refusal_kind::stale_plan};
        if (reader_.unit_of(number) != 0) return refusal_t<Ir>{refusal_kind::listed_twice, member};
        reader_.put(number, u);
      }
      for (const op copied : group.copies) {
        const std::uint32_t number = nest_.ops.find(copied);
        if (number == no_index) return refusal_t<Ir>{refusal_kind::stale_plan};
        copies.push_back({number, u});
      }
      const auto at = group.ops.empty() ? host_ : backend_named(group.key);
      if (!at) return refusal_t<Ir>{refusal_kind::different_keys, group.ops.front()};
      planned_.push_back(*at);
      reader_.forbid_all_but(u, *at);
    }
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      if (reader_.unit_of(number) == 0) reader_.put(number, reader_.unit_of(nest_.parents[number]));
    }
    copiers_ = digraph{std::max<std::size_t>(nest_.ops.size(), planned_.size()), copies};
    return std::nullopt;
  }

  /// Whether the user's group has its own copy of the producer.
  [[nodiscard]] bool is_copied_for(std::uint32_t producer, unit user) const {
    return producer != no_index && std::ranges::binary_search(copiers_.successors(producer), user);
  }

  /// An original that only groups with copies need does not run, unless one of those is given up.
  void find_bypassed_originals() {
    if (copiers_.edge_count() == 0) return;
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number)
      is_bypassed_[number] = reader_.unit_of(number) == 0 && !copiers_.successors(number).empty();
    const std::uint32_t host_vertex = nest_.ops.size();
    std::vector<digraph::edge> needs;
    for (const auto& [value, user] : nest_.uses) {
      const std::uint32_t producer = nest_.producer_of(ir_, value);
      if (!is_bypassed(producer) || is_copied_for(producer, reader_.unit_of(user))) continue;
      needs.push_back({is_bypassed(user) ? user : host_vertex, producer});
    }
    detail::for_each_tree_edge(digraph{std::size_t{host_vertex} + 1, needs}, {&host_vertex, 1},
                               [&](digraph::edge need) { is_bypassed_[need.to] = false; });
  }

  [[nodiscard]] bool is_bypassed(std::uint32_t number) const {
    return number != no_index && is_bypassed_[number];
  }

  /// A group that the host cannot run is never given up.
  void read_host_costs() {
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      const auto cost = reader_.op_cost(nest_.ops[number], host_);
      const unit u = reader_.unit_of(number);
      if (is_bypassed(number)) {
        reader_.add_shared_host_cost(copiers_.successors(number), cost.value_or(0));
        for (const unit copier : copiers_.successors(number)) {
          if (!cost && planned_[copier] != host_) reader_.add_cost(copier, host_, std::nullopt);
        }
      } else if (cost || planned_[u] != host_) {
        reader_.add_cost(u, host_, cost);
      } else {
        unable_on_host_.push_back({refusal_kind::declined, nest_.ops[number]});
      }
    }
  }

  /// The plan says that a group can run where it is, so a missing cost there counts as 0.
  void read_group_costs() {
    for (unit u = 1; u < planned_.size(); ++u) {
      const backend at = planned_[u];
      if (at == host_) continue;
      if (options_.launch_cost) reader_.add_cost(u, at, options_.launch_cost(at));
      const auto& group = plan_.groups[u - 1];
      for (const op o : group.ops) reader_.add_cost(u, at, reader_.op_cost(o, at).value_or(0));
      for (const op o : group.copies) reader_.add_cost(u, at, reader_.op_cost(o, at).value_or(0));
    }
  }

  /// A group needs the operands of its copies wherever it runs: on the host, the originals need them.
  void read_uses() {
    for (const auto& [value, user] : nest_.uses) {
      const std::uint32_t producer = copiers_.edge_count() == 0 ? no_index : nest_.producer_of(ir_, value);
      if (!is_bypassed(user) && !is_copied_for(producer, reader_.unit_of(user)))
        reader_.add_use(value, reader_.unit_of(user));
      if (user == no_index) continue;
      for (const unit copier : copiers_.successors(user)) {
        if (!is_copied_for(producer, copier)) reader_.add_use(value, copier);
      }
    }
  }

  Ir& ir_;
  partition_plan_t<Ir>& plan_;
  const placement_options_t<Ir>& options_;
  backend host_;
  flat_nest<Ir> nest_;
  placement_reader<Ir> reader_;
  assignment planned_;
  digraph copiers_;  // From an op's number to each unit that copies it, in order.
  std::vector<bool> is_bypassed_;
  std::vector<refusal_t<Ir>> unable_on_host_;
};

}  // namespace regraft::detail
