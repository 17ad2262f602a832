// Shows that two values have one shape, whatever that shape is.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include <regraft/analysis/constraint_table.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// Broadcasting is associative, commutative and idempotent, and a scalar is its unit. So a set of values
/// stands for a shape, and equal sets for equal shapes.
template <navigable_ir Ir>
class shape_sources {
  using value = value_t<Ir>;

 public:
  shape_sources(Ir& ir, const constraint_table& rules, const std::function<bool(value)>& is_scalar)
      : ir_(ir), rules_(rules), is_scalar_(is_scalar) {}

  /// Values whose broadcast has the shape of `start`, each once.
  [[nodiscard]] std::vector<value> of(value start) const {
    std::vector<value> sources;
    set_of<Ir, value> seen;
    for (std::vector<value> open{start}; !open.empty();) {
      const value next = open.back();
      open.pop_back();
      if (!seen.insert(next).second || (is_scalar_ && is_scalar_(next))) continue;
      if (seen.size() > most_steps || !look_through(next, open)) sources.push_back(next);
    }
    return sources;
  }

 private:
  /// Keeps the search constant in time. To stop early loses only precision.
  static constexpr std::size_t most_steps = 256;

  bool look_through(value result, std::vector<value>& open) const {
    if (ir_traits<Ir>::is_ambient(ir_, result)) return false;
    const auto op = ir_.defining_op(result);
    const constraint_rule* rule = op ? rules_.find(ir_traits<Ir>::op_name(ir_, *op)) : nullptr;
    if (rule == nullptr) return false;
    const std::size_t index = detail::index_of(ir_.results(*op), result);
    if (rule->form == rule_form::destination) {
      const std::size_t from_end = detail::count(ir_.results(*op)) - index;
      const std::size_t operands = detail::count(ir_.operands(*op));
      if (from_end > operands) return false;
      open.push_back(detail::element_at<value>(ir_.operands(*op), operands - from_end));
      return true;
    }
    if (rule->form != rule_form::broadcast || rule->shape.empty() || index != 0) return false;
    const std::size_t before = open.size();
    regraft::for_each_operand(ir_, *op, [&](value operand, const use_t<Ir>& site) {
      if (need_in(rule->shape, site.index) != constraint::none) open.push_back(operand);
    });
    return open.size() > before;
  }

  Ir& ir_;
  const constraint_table& rules_;
  const std::function<bool(value)>& is_scalar_;
};

}  // namespace regraft::detail
