// Finds the rule by which a back end takes an op.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/ir/flow.hpp>
#include <regraft/passes/backends.hpp>
#include <regraft/passes/detail/partition/op_facts.hpp>
#include <regraft/passes/name_list.hpp>

namespace regraft::passes::detail {

/// Ignores spaces, since printers differ in them.
inline bool same_type_name(std::string a, std::string b) {
  std::erase(a, ' ');
  std::erase(b, ' ');
  return a == b;
}

/// Numbers of different kinds compare by value, at the precision of a `float` if either is one.
inline bool same_item(const attribute_contents::item& a, const attribute_contents::item& b) {
  if (a.index() == b.index()) return a == b;
  const bool is_single = std::holds_alternative<float>(a) || std::holds_alternative<float>(b);
  const auto number_in = [&](const attribute_contents::item& item) -> std::optional<double> {
    if (const auto* whole = std::get_if<std::int64_t>(&item)) return static_cast<double>(*whole);
    if (const auto* single = std::get_if<float>(&item)) return *single;
    if (const auto* real = std::get_if<double>(&item)) return is_single ? static_cast<float>(*real) : *real;
    return std::nullopt;
  };
  return number_in(a) == number_in(b);
}

inline bool same_contents(const attribute_contents& a, const attribute_contents& b) {
  return a.is_list == b.is_list && std::ranges::equal(a.items, b.items, same_item);
}

inline name_list names_of(const backend_rule& rule) {
  std::string text;
  for (const std::string& item : rule.ops) text.append(item).append(",");
  return name_list{text};
}

/// The rule's list of ops, without a bare `*` and without exclusions.
inline name_list spelt_names_of(const backend_rule& rule) {
  std::string text;
  for (const std::string& item : rule.ops) {
    const std::string_view name = detail::trimmed(item);
    if (name != "*" && !name.starts_with('!')) text.append(name).append(",");
  }
  return name_list{text};
}

/// For the rules of one back end, which must outlive it.
template <host Host>
class rule_matcher {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using value = value_t<ir_type>;

 public:
  rule_matcher(Host& tool, std::span<const backend_rule> rules) : facts_(tool), rules_(rules) {
    for (const backend_rule& rule : rules) {
      lists_.push_back(detail::names_of(rule));
      spelt_lists_.push_back(detail::spelt_names_of(rule));
    }
  }

  /// The first that takes the op, or null. `goes_along` picks the quantizers that will be in the op's group.
  template <std::predicate<op> GoesAlong>
  const backend_rule* find(op o, GoesAlong goes_along) {
    return find_if(o, [&](value v) { return facts_.is_constant(v) || is_quantized_constant(v, goes_along); });
  }

  /// Those that name the op, whatever their conditions.
  const std::vector<const backend_rule*>& rules_for(std::string_view name) {
    if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
    auto& found = by_name_[std::string{name}];
    for (const auto [i, list] : ranges::views::enumerate(lists_)) {
      if (list.matches(name)) found.push_back(&rules_[i]);
    }
    return found;
  }

 private:
  template <std::predicate<value> IsConstant>
  const backend_rule* find_if(op o, IsConstant is_constant) {
    const std::string_view name = ir_traits<ir_type>::op_name(facts_.ir(), o);
    for (const backend_rule* rule : rules_for(name)) {
      // The callee may hold any op, so "every op" does not cover it.
      if (calls_function(o) && !spelt_lists_[static_cast<std::size_t>(rule - rules_.data())].matches(name))
        continue;
      if (meets_operand_conditions(o, *rule, is_constant) && meets_result_conditions(o, *rule) &&
          has_allowed_attributes(o, *rule)) {
        return rule;
      }
    }
    return nullptr;
  }

  bool calls_function(op o) const {
    if constexpr (call_ir<ir_type>) {
      return facts_.ir().call_of(o).has_value();
    } else {
      return false;
    }
  }

  /// A weight is still one behind quantizers that this back end takes, and that go into the group.
  template <std::predicate<op> GoesAlong>
  bool is_quantized_constant(value v, GoesAlong& goes_along) {
    const auto is_plain_constant = [&](value each) { return facts_.is_constant(each); };
    for (const auto kind : {&op_facts<Host>::dequantizes, &op_facts<Host>::quantizes}) {
      const std::optional<op> maker = facts_.producer(v);
      if (!maker || !std::invoke(kind, facts_, *maker) || !facts_.has_constant_parameters(*maker) ||
          !goes_along(*maker) || find_if(*maker, is_plain_constant) == nullptr) {
        return false;
      }
      v = *facts_.data_of(*maker);
      if (facts_.is_constant(v)) return true;
    }
    return false;
  }

  template <std::predicate<value> IsConstant>
  bool meets_operand_conditions(op o, const backend_rule& rule, IsConstant is_constant) const {
    if (rule.constant_inputs.empty() && !rule.static_shapes) return true;
    std::size_t index = 0;
    for (const value operand : facts_.ir().operands(o)) {
      if (std::ranges::count(rule.constant_inputs, index++) > 0 && !is_constant(operand)) return false;
      if (rule.static_shapes && !facts_.has_static_shape(operand)) return false;
    }
    return true;
  }

  bool meets_result_conditions(op o, const backend_rule& rule) const {
    for (const value result : facts_.ir().results(o)) {
      if (rule.static_shapes && !facts_.has_static_shape(result)) return false;
      if (rule.types.empty()) continue;
      const std::optional<std::string> type = facts_.element_type(result);
      const auto is_it = [&](const std::string& allowed) { return detail::same_type_name(allowed, *type); };
      if (!type || (!type->empty() && std::ranges::none_of(rule.types, is_it))) return false;
    }
    return true;
  }

  bool has_allowed_attributes(op o, const backend_rule& rule) const {
    return std::ranges::all_of(rule.attributes, [&](const auto& condition) {
      const std::optional<attribute_contents> actual = facts_.attribute(o, condition.first);
      return actual && std::ranges::any_of(condition.second, [&](const attribute_contents& allowed) {
               return detail::same_contents(allowed, *actual);
             });
    });
  }

  op_facts<Host> facts_;
  std::span<const backend_rule> rules_;
  std::vector<name_list> lists_;
  std::vector<name_list> spelt_lists_;
  std::map<std::string, std::vector<const backend_rule*>, std::less<>> by_name_;
};

}  // namespace regraft::passes::detail
