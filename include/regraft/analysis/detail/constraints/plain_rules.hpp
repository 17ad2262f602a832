// Applies the rule of an op whose regions, if it has any, only compute elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include <regraft/analysis/constraint_table.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

inline constraint highest(std::span<const constraint> levels) {
  return levels.empty() ? constraint::none : std::ranges::max(levels);
}

constexpr bool is_control_flow(rule_form form) {
  return form == rule_form::choice || form == rule_form::loop || form == rule_form::stacking_loop ||
         form == rule_form::slicing_loop;
}

/// Whether the value's shape is fixed. An adapter need not report a scalar's shape as static, but it knows
/// its size.
template <readable_ir Ir>
bool has_one_shape(Ir& ir, value_t<Ir> v) {
  return ir_traits<Ir>::has_static_shape(ir, v) ||
         ir_traits<Ir>::size_in_bytes(ir, v, dimension_values{}).has_value();
}

/// Whether an op inside this one uses or makes a value whose type leaves its shape open.
template <readable_ir Ir>
bool holds_open_shapes(Ir& ir, op_t<Ir> op) {
  bool found = false;
  const auto look_at = [&](value_t<Ir> v) { found = found || !detail::has_one_shape(ir, v); };
  for (const region_t<Ir> region : ir.regions(op)) {
    regraft::walk(ir, region, [&](op_t<Ir> inner) {
      regraft::for_each_operand(ir, inner, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { look_at(v); });
      for (const value_t<Ir> result : ir.results(inner)) look_at(result);
    });
  }
  return found;
}

/// Whether a selection's condition may decide what is wanted.
template <readable_ir Ir>
bool picks_a_shape(Ir& ir, op_t<Ir> op, constraint wanted) {
  const auto condition = detail::element_at<value_t<Ir>>(ir.operands(op), 0);
  const auto result = detail::element_at<value_t<Ir>>(ir.results(op), 0);
  return !ir_traits<Ir>::has_rank(ir, condition) && !detail::type_meets(ir, result, wanted) &&
         !detail::has_one_shape(ir, result);
}

/// Fills in `operands`, which starts as all `none`. Returns false if no knowledge of the operands is enough.
template <readable_ir Ir>
bool apply_plain_rule(Ir& ir, op_t<Ir> op, const constraint_rule& rule, std::span<const constraint> results,
                      std::span<constraint> operands) {
  using enum constraint;
  const constraint wanted = highest(results);
  if (wanted == none) return true;
  const bool pairs = rule.form == rule_form::pairwise && results.size() == operands.size();
  const bool writes_into = rule.form == rule_form::destination && results.size() <= operands.size();
  if (pairs || (writes_into && wanted != value)) {
    std::ranges::copy(results, operands.last(results.size()).begin());
    return true;
  }
  std::string_view pattern = rule.value;
  if (wanted != value) pattern = wanted == shape ? rule.shape : rule.rank;
  if (pattern.empty()) return false;
  if (wanted == value && rule.may_read_state && ir_traits<Ir>::effects(ir, op).reads != 0) return false;
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = need_in(pattern, i);
  if (rule.form == rule_form::selection && !operands.empty() && detail::picks_a_shape(ir, op, wanted))
    operands[0] = value;
  return true;
}

}  // namespace regraft::detail
