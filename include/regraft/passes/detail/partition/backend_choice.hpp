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

  /// Empty if the back end does not take the op. One that it takes only by `change` is free.
  std::optional<double> cost_on(std::size_t number, op o, const plan_change& change) {
    if (number == names_.size()) {
      const backend_rule* rule = matchers_[number].find(o);
      return rule != nullptr ? rule->cost : described_.host_cost;
    }
    if (const backend_rule* rule = is_offered_(o) ? matchers_[number].find(o) : nullptr) return rule->cost;
    const bool is_added =
        names_[number] == change.backend &&
        std::ranges::count(change.op_names, ir_traits<ir_type>::op_name(facts_.ir(), o)) > 0;
    return is_added ? std::optional{0.0} : std::nullopt;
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
    how.launch_cost = [this](std::size_t number) {
      return detail::in_thousandths(number < names_.size() ? described_.backends[number].launch_cost : 0);
    };
    return how;
  }

 private:
  [[nodiscard]] double byte_cost(std::size_t number) const {
    return number < names_.size() ? described_.backends[number].byte_cost : 0;
  }

  op_facts<Host> facts_;
  backend_set described_;
  std::function<bool(op)> is_offered_;
  std::vector<std::string> names_;
  std::vector<rule_matcher<Host>> matchers_;  // They refer to `described_`.
};

}  // namespace regraft::passes::detail
