// Chooses among the back ends that take an op: the first, or by their costs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/placement.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/passes/backends.hpp>
#include <regraft/passes/detail/partition/backend_check.hpp>
#include <regraft/passes/detail/partition/marked_code.hpp>
#include <regraft/passes/detail/partition/plan_context.hpp>
#include <regraft/passes/detail/partition/rule_matcher.hpp>

namespace regraft::passes::detail {

/// Placement counts in whole numbers. What is negative or not a number counts as 0.
inline std::uint64_t in_thousandths(double cost) {
  constexpr double most = 0x1p62;
  return cost > 0 ? static_cast<std::uint64_t>(std::round(std::min(cost * 1000, most))) : 0;
}

/// The back ends of one run. Their numbers are their places in the list, and the host comes last.
template <host Host>
class backend_choice {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;

 public:
  /// `is_offered` picks the ops that may leave the host at all.
  backend_choice(Host& tool, backend_set described, std::function<bool(op)> is_offered)
      : facts_(tool), described_(std::move(described)), is_offered_(std::move(is_offered)) {
    for (const backend& each : described_.backends) {
      names_.push_back(each.name);
      matchers_.emplace_back(tool, each.rules);
    }
    matchers_.emplace_back(tool, described_.host_rules);
  }
  backend_choice(const backend_choice&) = delete;
  backend_choice(backend_choice&&) = delete;
  backend_choice& operator=(const backend_choice&) = delete;
  backend_choice& operator=(backend_choice&&) = delete;
  ~backend_choice() = default;

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] std::size_t number_of(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  }
  [[nodiscard]] bool has_costs() const { return described_.host_cost.has_value(); }

  [[nodiscard]] bool counts_bytes() const {
    return has_costs() &&
           std::ranges::any_of(described_.backends, [](const backend& each) { return each.byte_cost > 0; });
  }

  [[nodiscard]] bool needs_constants() const {
    return std::ranges::any_of(described_.backends, [](const backend& each) {
      return std::ranges::any_of(each.rules,
                                 [](const backend_rule& rule) { return !rule.constant_inputs.empty(); });
    });
  }

  /// Call it before each plan. Weights behind quantizers then count as constants, except for the `doubted`
  /// ops. If that is null, they never do. The set must outlive the plan's making.
  void start(const plan_change& change, const set_of<ir_type, op>* doubted) {
    doubted_ = doubted;
    inner_costs_.assign(names_.size(), {});
    for (std::size_t number = 0; number < names_.size(); ++number) {
      inner_pricer pricer{*this, number, change};
      walker<ir_type>{facts_.ir()}.walk_scope(whole_program, pricer);
    }
  }

  /// Empty if the back end does not take the op, or one inside it. On any back end but the host, the cost
  /// includes the inner ops.
  std::optional<double> cost_on(std::size_t number, op o, const plan_change& change) {
    if (number == names_.size()) {
      const backend_rule* rule = matchers_[number].find(o, [](op /*quantizer*/) { return true; });
      return rule != nullptr ? rule->cost : described_.host_cost;
    }
    const std::optional<double> own = own_cost(number, o, change, is_offered_(o));
    const std::optional<double>* inner = inner_costs_[number].find(o);
    return inner != nullptr ? sum_of(own, *inner) : own;
  }

  /// Adds the ops of the group, at any depth, that the back end accepted only because a weight counted as
  /// constant, though that weight's quantizers did not join the group.
  void find_unmet(const op_group_t<ir_type>& group, std::vector<op>& unmet) {
    struct {
      set_of<ir_type, op> held;
      bool enter_op(op o) {
        held.insert(o);
        return true;
      }
    } lister;
    walker<ir_type> nest{facts_.ir()};
    for (const op o : group.ops) nest.walk_op(o, lister);
    for (const op o : group.copies) lister.held.insert(o);
    rule_matcher<Host>& matcher = matchers_[number_of(group.key)];
    for (const op o : lister.held.keys()) {
      if (matcher.find(o, [&](op quantizer) { return lister.held.contains(quantizer); }) == nullptr &&
          matcher.find(o, [&](op /*quantizer*/) { return trusts_quantizers(o); }) != nullptr) {
        unmet.push_back(o);
      }
    }
  }

  std::optional<std::size_t> first_for(op o, const plan_change& change) {
    for (std::size_t number = 0; number < names_.size(); ++number) {
      if (cost_on(number, o, change)) return number;
    }
    return std::nullopt;
  }

  /// It refers to this object and to its arguments.
  placement_options_t<ir_type> costs(const plan_change& change, const marked_code<ir_type>& marked,
                                     const value_sizes<Host>& sizes, const group_target& target) {
    placement_options_t<ir_type> how{.backends = names_, .host = names_.size(), .target = target};
    how.backends.emplace_back(host_name);
    how.op_cost = [this, &change, &marked](op o, std::size_t number) -> std::optional<std::uint64_t> {
      if (number != names_.size() && marked.must_stay(o)) return std::nullopt;
      const std::optional<double> cost = cost_on(number, o, change);
      return cost ? std::optional{detail::in_thousandths(*cost)} : std::nullopt;
    };
    how.move_cost = [this, &sizes](value v, std::size_t from, std::size_t to) -> std::uint64_t {
      if (facts_.is_weight(v)) return 0;
      return detail::in_thousandths(static_cast<double>(sizes(v)) * (byte_cost(from) + byte_cost(to)));
    };
    if constexpr (host_knows_quantizers<Host>) {
      how.tied_ops = [this, &change](op o, std::vector<op>& others) {
        if (const std::optional<op> served = served_by(o); served && follows(o, *served, change))
          others.push_back(*served);
      };
    }
    how.launch_cost = [this](std::size_t number) {
      return detail::in_thousandths(number < names_.size() ? described_.backends[number].launch_cost : 0);
    };
    return how;
  }

 private:
  static std::optional<double> sum_of(std::optional<double> a, std::optional<double> b) {
    return a && b ? std::optional{*a + *b} : std::nullopt;
  }

  [[nodiscard]] bool trusts_quantizers(op user) const {
    return doubted_ != nullptr && !doubted_->contains(user);
  }

  /// The one op of its block that a quantizer serves: the maker of its data, or else its only user.
  std::optional<op> served_by(op o) const {
    if (!facts_.is_quantizer(o) || !facts_.has_constant_parameters(o)) return std::nullopt;
    ir_type& ir = facts_.ir();
    std::optional<op> served;
    if (facts_.quantizes(o) && !facts_.is_constant(*facts_.data_of(o))) {
      served = facts_.producer(*facts_.data_of(o));
    } else {
      for (const value result : ir.results(o)) {
        for (const use_t<ir_type> site : ir.uses(result)) {
          if (!site.op || (served && !(*served == *site.op))) return std::nullopt;
          served = site.op;
        }
      }
    }
    return served && ir.parent_block(*served) == ir.parent_block(o) ? served : std::nullopt;
  }

  /// Whether the quantizer can go wherever the op can. If not, a tie would keep the op on the host.
  bool follows(op quantizer, op served, const plan_change& change) {
    for (std::size_t number = 0; number < names_.size(); ++number) {
      if (cost_on(number, served, change) && !cost_on(number, quantizer, change)) return false;
    }
    return true;
  }

  /// An op that the back end takes only by `change` is free.
  std::optional<double> own_cost(std::size_t number, op o, const plan_change& change, bool is_offered) {
    const auto goes_along = [&](op quantizer) { return trusts_quantizers(o) && is_offered_(quantizer); };
    if (const backend_rule* rule = is_offered ? matchers_[number].find(o, goes_along) : nullptr)
      return rule->cost;
    const bool is_added =
        names_[number] == change.backend &&
        std::ranges::count(change.op_names, ir_traits<ir_type>::op_name(facts_.ir(), o)) > 0;
    return is_added ? std::optional{0.0} : std::nullopt;
  }

  /// Sums, for one back end, the costs of the ops inside each op. A region that takes no ops is not code, but
  /// part of what its op means, as the body of a `linalg.matmul` is.
  struct inner_pricer {
    backend_choice& choice;
    std::size_t number;
    const plan_change& change;
    std::vector<std::optional<double>> sums{};  // For each open op.
    std::vector<bool> counts{};                 // For each open region: whether its ops add to its op's sum.

    bool enter_region(region_t<ir_type> body) {
      const region_facts facts = ir_traits<ir_type>::region_info(choice.facts_.ir(), body);
      counts.push_back(!sums.empty() && facts.takes_ops && !facts.is_function);
      return true;
    }
    void leave_region(region_t<ir_type> /*body*/) { counts.pop_back(); }

    bool enter_op(op /*o*/) {
      sums.emplace_back(0.0);
      return true;
    }
    void leave_op(op o) {
      ir_type& ir = choice.facts_.ir();
      const std::optional<double> inner = sums.back();
      sums.pop_back();
      if (inner != 0.0) choice.inner_costs_[number][o] = inner;
      if (!counts.back() || !sums.back()) return;
      const bool is_free = ir_traits<ir_type>::is_terminator(ir, o) || ir_traits<ir_type>::is_constant(ir, o);
      const std::optional<double> own =
          is_free ? 0.0 : choice.own_cost(number, o, change, /*is_offered=*/true);
      sums.back() = sum_of(sums.back(), sum_of(own, inner));
    }
  };

  [[nodiscard]] double byte_cost(std::size_t number) const {
    return number < names_.size() ? described_.backends[number].byte_cost : 0;
  }

  op_facts<Host> facts_;
  backend_set described_;
  std::function<bool(op)> is_offered_;
  std::vector<std::string> names_;
  std::vector<rule_matcher<Host>> matchers_;  // They refer to `described_`.
  std::vector<map_of<ir_type, op, std::optional<double>>>
      inner_costs_;  // By back end. Nothing is kept for 0.
  const set_of<ir_type, op>* doubted_ = nullptr;
};

}  // namespace regraft::passes::detail
