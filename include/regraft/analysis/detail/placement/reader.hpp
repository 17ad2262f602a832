// What `place_ops` and `give_up_unprofitable` share: a nest as flat tables, and the caller's costs as
// numbers.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/detail/placement/problem.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/placement_report.hpp>
#include <regraft/ir/detail/defines_function.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// The ops under some regions, each before those inside it. `no_index` stands for all that is outside.
template <navigable_ir Ir>
struct flat_nest {
  using op = op_t<Ir>;

  /// A block's outputs are used by the op around it.
  struct value_use {
    value_t<Ir> value;
    std::uint32_t user;
  };

  op_order<Ir> ops;
  std::vector<std::uint32_t> parents;
  std::vector<value_use> uses;

  flat_nest(Ir& ir, std::span<const region_t<Ir>> scopes) {
    struct {
      Ir& ir;
      flat_nest& nest;
      std::vector<std::uint32_t> open{no_index};

      bool enter_op(op o) {
        nest.parents.push_back(open.back());
        open.push_back(nest.ops.add(o));
        regraft::for_each_operand(ir, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note(v); });
        return true;
      }
      void leave_op(op /*op*/) { open.pop_back(); }
      void leave_block(block_t<Ir> b) {
        regraft::for_each_output(ir, b, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { note(v); });
      }
      void note(value_t<Ir> v) { nest.uses.push_back({v, open.back()}); }
    } visitor{ir, *this};
    walker<Ir> nests{ir};
    for (const region_t<Ir> scope : scopes) nests.walk_region(scope, visitor);
  }

  /// A block's arguments are made by the op around it.
  [[nodiscard]] std::uint32_t producer_of(Ir& ir, value_t<Ir> v) const {
    auto producer = ir.defining_op(v);
    if (!producer) producer = ir.parent_op(ir.parent_region(ir.defining_block(v)));
    return producer ? ops.find(*producer) : no_index;
  }
};

/// Such an op is no work to be placed, so the caller is not asked about it.
template <navigable_ir Ir>
bool is_structural(Ir& ir, op_t<Ir> op) {
  return regraft::is_pinned(ir, op) || detail::defines_function(ir, op);
}

template <names_handles Ir>
std::optional<refusal_t<Ir>> find_bad_backend(const placement_options_t<Ir>& options) {
  const auto& names = options.backends;
  if (options.host >= names.size())
    return refusal_t<Ir>{.kind = refusal_kind::index_out_of_range, .index = options.host};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(std::span{names}.first(i), names[i]) > 0)
      return refusal_t<Ir>{.kind = refusal_kind::listed_twice, .index = i};
  }
  return std::nullopt;
}

template <names_handles Ir>
placement_report_t<Ir> refused_placement(const placement_options_t<Ir>& options, const refusal_t<Ir>& cause) {
  placement_report_t<Ir> report = offloaded_ops_t<Ir>{options.backends, options.host}.to_report();
  report.refusals.push_back(cause);
  return report;
}

/// First add all the units and put the ops in them, then add the costs and the uses, then `finish`.
template <navigable_ir Ir>
class placement_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using unit = placement_problem::unit;
  using backend = placement_problem::backend;

 public:
  placement_reader(Ir& ir, const flat_nest<Ir>& nest, const placement_options_t<Ir>& options,
                   const group_target& target)
      : ir_(ir), nest_(nest), options_(options), rules_(ir, target), units_(nest.ops.size()) {
    problem_.backends = static_cast<backend>(options.backends.size());
    problem_.host = static_cast<backend>(options.host);
    forbid_all_but(add_unit(0), problem_.host);
  }

  [[nodiscard]] const placement_problem& problem() const { return problem_; }
  [[nodiscard]] const boundary_rules<Ir>& rules() const { return rules_; }

  unit add_unit(unit parent) {
    problem_.parents.push_back(parent);
    problem_.run_costs.resize(problem_.run_costs.size() + problem_.backends);
    return problem_.units() - 1;
  }

  /// An op that is put in no unit is the host's.
  void put(std::uint32_t number, unit u) { units_[number] = u; }
  [[nodiscard]] unit unit_of(std::uint32_t number) const { return number == no_index ? 0 : units_[number]; }

  [[nodiscard]] std::optional<std::uint64_t> op_cost(op o, backend at) const {
    if (!options_.op_cost || detail::is_structural(ir_, o)) return 0;
    return options_.op_cost(o, at);
  }

  /// An empty cost forbids the back end.
  void add_cost(unit u, backend at, std::optional<std::uint64_t> cost) {
    wide_cost& sum = problem_.own_cost(u, at);
    sum = cost ? std::min(sum + *cost, placement_problem::forbidden) : placement_problem::forbidden;
  }

  /// Forbids every back end but `kept` and the host.
  void forbid_all_but(unit u, backend kept) {
    for (backend at = 0; at < problem_.backends; ++at) {
      if (at != kept && at != problem_.host) add_cost(u, at, std::nullopt);
    }
  }

  void add_use(value v, unit user) { uses_.push_back({values_.insert(v).first, user}); }

  /// A cost that is paid once if any of these distinct units is on the host.
  void add_shared_host_cost(std::span<const unit> users, std::uint64_t cost) {
    add_transfer(0, users, [&](backend /*from*/, backend to) { return to == problem_.host ? cost : 0; });
  }

  const placement_problem& finish() {
    const digraph users_of{std::max(values_.size(), problem_.units()), std::exchange(uses_, {})};
    std::vector<std::uint32_t> last_used(problem_.units(), no_index);
    std::vector<unit> users;
    for (std::uint32_t number = 0; number < values_.size(); ++number) {
      const value v = values_[number];
      if (const auto made = ir_.defining_op(v); made && ir_traits<Ir>::is_constant(ir_, *made)) continue;
      const unit producer = unit_of(nest_.producer_of(ir_, v));
      users.clear();
      for (const unit user : users_of.successors(number)) {
        if (user != producer && std::exchange(last_used[user], number) != number) users.push_back(user);
      }
      if (!users.empty()) add_value(v, producer, users);
    }
    problem_.flow = digraph{std::size_t{problem_.units()} + transfers_, std::exchange(edges_, {})};
    return problem_;
  }

  [[nodiscard]] placement_report_t<Ir> report(const assignment& at) const {
    offloaded_ops_t<Ir> offloaded{options_.backends, options_.host};
    for (std::uint32_t number = 0; number < nest_.ops.size(); ++number) {
      const backend where = at[unit_of(number)];
      const bool travels = at[unit_of(nest_.parents[number])] != problem_.host;
      if (where != problem_.host) offloaded.places[nest_.ops[number]] = {where, travels};
    }
    placement_report_t<Ir> result = std::move(offloaded).to_report();
    result.cost = problem_.total_cost(at).clamped();
    return result;
  }

 private:
  static constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();

  /// A value that cannot cross a boundary gets the highest cost to move, so that its producer and users stay
  /// together.
  void add_value(value v, unit producer, std::span<const unit> users) {
    const bool enters = rules_.can_pass(v, crossing::in);
    const bool leaves = rules_.can_pass(v, crossing::out);
    add_transfer(producer, users, [&](backend from, backend to) -> std::uint64_t {
      if (from == to || (producer == 0 && from != problem_.host)) return 0;
      if ((from != problem_.host && !leaves) || (to != problem_.host && !enters)) return most;
      return options_.move_cost ? options_.move_cost(v, from, to) : 0;
    });
  }

  template <std::invocable<backend, backend> Cost>
  void add_transfer(unit producer, std::span<const unit> users, Cost cost) {
    auto& costs = problem_.move_costs;
    const std::size_t start = costs.size();
    for (backend from = 0; from < problem_.backends; ++from) {
      for (backend to = 0; to < problem_.backends; ++to) costs.push_back(cost(from, to));
    }
    if (std::ranges::max(std::span{costs}.subspan(start)) == 0) return costs.resize(start);
    const digraph::vertex transfer = problem_.units() + transfers_++;
    edges_.push_back({producer, transfer});
    for (const unit user : users) edges_.push_back({transfer, user});
  }

  Ir& ir_;
  const flat_nest<Ir>& nest_;
  const placement_options_t<Ir>& options_;
  boundary_rules<Ir> rules_;
  placement_problem problem_;
  std::vector<unit> units_;  // By op.
  set_of<Ir, value> values_;
  std::vector<digraph::edge> uses_;  // From a value's number to a unit.
  std::vector<digraph::edge> edges_;
  std::uint32_t transfers_ = 0;
};

}  // namespace regraft::detail
