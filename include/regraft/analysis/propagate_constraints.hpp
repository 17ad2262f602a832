// Finds what must be known at compile time for a program to have static shapes, and why, from a table of
// rules.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/constraint_table.hpp>
#include <regraft/analysis/detail/constraints/control_rules.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

template <handle Value>
struct constraint_options {
  /// If no rule covers an op, assume that it needs the values of its operands and of what its regions yield.
  /// Also assume that a branch needs its condition. If this is off, such an op is an error, and a branch
  /// needs nothing.
  bool assume_values = true;
  /// Drop each constraint that the value's type meets already.
  bool resolve = false;
  /// Record the cause of each constraint, for the report's `why`.
  bool keep_causes = false;
  /// True only for values of rank 0. It helps to show that a loop or a conditional keeps a shape.
  std::function<bool(Value)> is_scalar{};
  /// A conditional or loop whose results' types meet their constraints needs no condition or trip count. Turn
  /// it off where declared types may be wrong.
  bool trust_types = true;
};

template <names_handles Ir>
using constraint_options_t = constraint_options<value_t<Ir>>;

/// Why the rules could not say what an op needs.
enum class rule_gap : std::uint8_t {
  no_rule,
  not_from_operands,  ///< What is needed depends on more than the operands: on chance, memory or the device.
};

/// A sentence for a person.
inline std::string describe(rule_gap gap, std::string_view op_name) {
  const std::string quoted = std::string{"'"}.append(op_name).append("'");
  if (gap == rule_gap::no_rule)
    return "no rule covers " + quoted + ", so it is assumed to need the values of its operands";
  return "a result of " + quoted +
         " is needed that does not follow from its operands, so the constraints may not be enough";
}

template <readable_ir Ir>
struct constraint_report : propagation_report<view_t<Ir>, constraint> {
  struct assumption {
    op_t<Ir> op;
    rule_gap gap;
  };
  /// The ops at which `assume_values` took effect, in program order.
  std::vector<assumption> assumptions;
};

namespace detail {

/// Resolves only if it has an IR, so that one solver serves both ways.
template <readable_ir Ir>
struct optionally_resolving_lattice : constraint_lattice {
  Ir* ir = nullptr;

  [[nodiscard]] constraint resolve(value_t<Ir> value, constraint level) const {
    return ir != nullptr && detail::type_meets(*ir, value, level) ? constraint::none : level;
  }
};

/// A backward policy for a graph that `add_exits_as_operands` has extended.
template <navigable_ir Ir>
class table_policy {
  using op = op_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  table_policy(Ir& ir, const constraint_table& rules, const constraint_options_t<Ir>& options,
               map_of<Ir, op, rule_gap>& gaps)
      : ir_(ir),
        rules_(rules),
        shapes_(ir, rules, options.is_scalar),
        assumes_(options.assume_values),
        trusts_types_(options.trust_types),
        gaps_(gaps) {}

  bool operator()(op o, std::span<const constraint> known, std::span<constraint> derived) const {
    std::optional<rule_gap> gap;
    if (highest(known) != constraint::none) {
      if (is_plain_call(o)) return false;  // Links lead through it.
      gap = apply_rule(o, known, derived);
    }
    if (!assumes_) return !gap && rules_.find(traits::op_name(ir_, o)) != nullptr;
    if (gap) gaps_[o] = *gap;
    if (gap || is_branch(o)) std::ranges::fill(derived, constraint::value);
    return true;
  }

 private:
  std::optional<rule_gap> apply_rule(op o, std::span<const constraint> known,
                                     std::span<constraint> derived) const {
    const constraint_rule* rule = rules_.find(traits::op_name(ir_, o));
    if (rule == nullptr) return rule_gap::no_rule;
    if (is_control_flow(rule->form)) {
      const bool fits = regraft::has_regions(ir_, o) &&
                        control_rule<Ir>{ir_, o, shapes_, known, derived, trusts_types_}.apply(rule->form);
      return fits ? std::nullopt : std::optional{rule_gap::no_rule};
    }
    const auto results = known.first(detail::count(ir_.results(o)));
    const std::size_t operands = detail::count(ir_.operands(o));
    if (!detail::apply_plain_rule(ir_, o, *rule, results, derived.first(operands)))
      return rule_gap::not_from_operands;
    if (highest(results) == constraint::value)
      std::ranges::fill(derived.subspan(operands), constraint::value);
    return std::nullopt;
  }

  bool is_plain_call(op o) const {
    if constexpr (call_ir<Ir>) {
      return !regraft::has_regions(ir_, o) && ir_.call_of(o).has_value();
    } else {
      return false;
    }
  }

  bool is_branch(op o) const {
    return !ir_.next_op(o) && !detail::is_empty(traits::successors(ir_, ir_.parent_block(o))) &&
           traits::is_terminator(ir_, o);
  }

  Ir& ir_;
  const constraint_table& rules_;
  shape_sources<Ir> shapes_;
  bool assumes_;
  bool trusts_types_;
  map_of<Ir, op, rule_gap>& gaps_;
};

}  // namespace detail

/// Constrains every result of each entry point, which is a function that is not private, and returns the
/// number of entry points. A private function's results are constrained only by its callers.
template <readable_ir Ir>
std::size_t constrain_entry_points(Ir& ir, constraint level, constraint_map_t<Ir>& known) {
  using traits = ir_traits<view_t<Ir>>;
  scoped_view<Ir> scoped{ir};
  view_t<Ir>& view = *scoped;
  std::size_t count = 0;
  regraft::walk_regions(view, whole_program, [&](region_t<Ir> region) {
    if (!traits::region_info(view, region).is_function || !regraft::entry_block(view, region)) return;
    if constexpr (call_ir<Ir>) {
      if (view.is_private(region)) return;
    }
    ++count;
    for (const use_t<Ir>& exit : detail::region_exits(view, region)) {
      for (const value_t<Ir> result : detail::values_at(view, exit)) {
        if (!traits::is_ambient(view, result)) known.set(result, std::max(known.at(result), level));
      }
    }
  });
  return count;
}

/// Carries the constraints in `known` backwards over the whole program: through ops by their rules, through
/// regions and calls, and to the conditions and trip counts that decide a constrained result.
///
/// All calls of a function share its constraints. After an error `known` is unchanged. Linear in the program,
/// times the sweeps that its loops and calls need.
template <readable_ir Ir>
[[nodiscard]] constraint_report<Ir> propagate_constraints(Ir& ir, const constraint_table& rules,
                                                          constraint_map_t<Ir>& known,
                                                          const constraint_options_t<Ir>& options = {}) {
  using view_type = view_t<Ir>;
  using lattice_type = detail::optionally_resolving_lattice<view_type>;
  using policy_type = detail::table_policy<view_type>;
  scoped_view<Ir> view{ir};
  auto graph = detail::read_flow(*view, whole_program);
  detail::add_exits_as_operands(*view, graph);

  map_of<Ir, op_t<Ir>, rule_gap> gaps;
  const lattice_type order{{}, options.resolve ? &*view : nullptr};
  const policy_type policy{*view, rules, options, gaps};
  const propagation_options how{.keep_causes = options.keep_causes};
  detail::solver<detail::direction::backward, view_type, lattice_type, policy_type> solver{graph, order,
                                                                                           policy, how};
  constraint_report<Ir> report{solver.run(known, graph.site_count()), {}};

  for (detail::id s = 0; s < graph.site_count() && !gaps.empty(); ++s) {
    const auto op = graph.op_at(s);
    if (const rule_gap* gap = op ? gaps.find(*op) : nullptr) report.assumptions.push_back({*op, *gap});
  }
  return report;
}

/// A policy for `plan_partition`, by which each group can be compiled with static shapes once the constraints
/// on its inputs are met. `ir` and `rules` must outlive it.
///
/// It requires the shape of every value. It declines control flow, ops with no rule, ops whose shapes depend
/// on their data, and ops with dynamic shapes in their regions. A value that is needed at compile time may be
/// computed inside a group only by ops that can be constant-folded.
template <readable_ir Ir>
auto static_shape_policy(Ir& ir, const constraint_table& rules) {
  return [&ir, &rules](op_t<Ir> op, std::span<const constraint> known, std::span<constraint> operands) {
    const constraint_rule* rule = rules.find(ir_traits<Ir>::op_name(ir, op));
    if (rule == nullptr || rule->data_dependent || detail::is_control_flow(rule->form)) return false;
    // A policy constrains only operands, so it could not ask for the shape of what a region captures.
    if (detail::holds_open_shapes(ir, op)) return false;
    const auto beyond_type = [&](value_t<Ir> v, constraint level) {
      level = std::max(level, constraint::shape);
      return detail::type_meets(ir, v, level) ? constraint::none : level;
    };
    std::vector<constraint> results;
    for (const value_t<Ir> result : ir.results(op))
      results.push_back(beyond_type(result, known[results.size()]));
    const bool folds = rule->folds && !regraft::has_regions(ir, op);
    if (!folds && detail::highest(results) == constraint::value) return false;
    if (!detail::apply_plain_rule(ir, op, *rule, results, operands)) return false;
    regraft::for_each_operand(ir, op, [&](value_t<Ir> operand, const use_t<Ir>& site) {
      operands[site.index] = beyond_type(operand, operands[site.index]);
    });
    return true;
  };
}

}  // namespace regraft
