// Applies the rule of an op whose regions, if it has any, only compute elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include <regraft/analysis/constraint_table.hpp>

namespace regraft::detail {

inline constraint highest(std::span<const constraint> levels) {
  return levels.empty() ? constraint::none : std::ranges::max(levels);
}

constexpr bool is_control_flow(rule_form form) {
  return form == rule_form::choice || form == rule_form::loop || form == rule_form::stacking_loop ||
         form == rule_form::slicing_loop;
}

/// False if no operand helps. `operands` starts as all `none`.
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
  return true;
}

}  // namespace regraft::detail
