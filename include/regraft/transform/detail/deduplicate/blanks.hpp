// Finds the *blanks* of a function: the constants and callees that a parameter could replace.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/structure.hpp>
#include <regraft/ir/equivalence.hpp>

namespace regraft::detail {

/// A constant op, the callee of a call, or a use of an ambient value.
template <names_handles Ir>
struct blank {
  std::optional<op_t<Ir>> whole{};
  bool is_callee = false;
  use_t<Ir> site{};
  value_t<Ir> constant{};
};

template <readable_ir Ir>
struct blanked_body {
  code_structure<Ir> rest{};
  std::vector<blank<Ir>> blanks{};
  std::size_t ops = 0;
};

template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class blank_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  explicit blank_reader(Ir& ir) : ir_(ir), reader_(ir), rules_(ir) {}

  blanked_body<Ir> read(region_t<Ir> function) {
    blanked_body<Ir> body;
    const auto entry = regraft::entry_block(ir_, function);
    bool sees_parameters = entry.has_value();
    regraft::walk_regions(ir_, function, [&](region_t<Ir> inner) {
      if (!(inner == function) && traits::region_info(ir_, inner).isolated) sees_parameters = false;
    });
    const auto take_op = [&](op o) {
      ++body.ops;
      if (!sees_parameters) return false;
      if (is_variable_constant(o) && ir_.can_place(o, *entry)) {
        body.blanks.push_back({.whole = o, .constant = *detail::first_of<value>(ir_.results(o))});
        return true;
      }
      if constexpr (has_indirect_calls<Ir>) {
        if (!ir_.can_vary_callee(o)) return false;
        body.blanks.push_back({.whole = o, .is_callee = true});
        return true;
      }
      return false;
    };
    const auto take_use = [&](const use_t<Ir>& site, value constant) {
      if (!sees_parameters || !traits::can_vary(ir_, site)) return false;
      body.blanks.push_back({.site = site, .constant = constant});
      return true;
    };
    reader_.read_region(function, body.rest, {take_op, take_use});
    return body;
  }

  /// Whether one body could do the work of both, given what the blanks hold.
  bool matches(const blanked_body<Ir>& a, const blanked_body<Ir>& b) {
    return a.rest.matches(ir_, b.rest) && std::ranges::equal(a.rest.callees(), b.rest.callees()) &&
           std::ranges::equal(a.blanks, b.blanks, [&](const blank<Ir>& x, const blank<Ir>& y) {
             if (x.is_callee != y.is_callee || x.whole.has_value() != y.whole.has_value()) return false;
             return x.is_callee ? traits::same_call(ir_, *x.whole, *y.whole)
                                : traits::same_type(ir_, x.constant, y.constant);
           });
  }

  bool holds_same(const blank<Ir>& a, const blank<Ir>& b) {
    if (a.whole && b.whole) return traits::same_operation(ir_, *a.whole, *b.whole);
    return !a.whole && !b.whole && a.constant == b.constant;
  }

  /// Whether the ops that `make_value` gives may stand before this call.
  bool can_make_before(const blank<Ir>& source, op call) {
    if (!source.whole) return true;
    const block_t<Ir> place = ir_.parent_block(call);
    const auto earlier = ir_.previous_op(call);
    return traits::region_info(ir_, ir_.parent_region(place)).takes_ops && !traits::is_prologue(ir_, call) &&
           !(earlier && traits::is_terminator(ir_, *earlier)) &&
           (source.is_callee || ir_.can_place(*source.whole, place));
  }

  /// What the blank holds, as a value for a caller. Appends the ops that make it, which are in no block.
  value make_value(const blank<Ir>& source, std::vector<op>& made) {
    if constexpr (has_indirect_calls<Ir>) {
      if (source.is_callee) {
        const new_value_t<Ir> address = ir_.create_callee_address(*source.whole);
        made.insert(made.end(), address.ops.begin(), address.ops.end());
        return address.result;
      }
    }
    if (!source.whole) return source.constant;
    return *detail::first_of<value>(ir_.results(made.emplace_back(ir_.clone(*source.whole))));
  }

  /// The blanks of one body are filled last first, since the adapter may replace a call that holds others.
  void fill(const blank<Ir>& place, value parameter) {
    if (!place.whole) {
      regraft::set_use(ir_, place.site, parameter);
    } else if (!place.is_callee) {
      regraft::replace_uses(ir_, place.constant, parameter);
      ir_.erase(*place.whole);
    } else if constexpr (has_indirect_calls<Ir>) {
      ir_.make_indirect(*place.whole, parameter);
    }
  }

 private:
  bool is_variable_constant(op o) {
    if (!traits::is_constant(ir_, o) || regraft::has_regions(ir_, o) || detail::count(ir_.results(o)) != 1 ||
        regraft::why_not_erase(ir_, o, op_effects{}))
      return false;
    const value constant = *detail::first_of<value>(ir_.results(o));
    if (!rules_.can_copy_constant(constant) || !rules_.can_pass(constant, crossing::in)) return false;
    for (const use_t<Ir> site : ir_.uses(constant)) {
      if (!rules_.accepts_passed(site, crossing::in) ||
          (supplies::can_vary<Ir> && !traits::can_vary(ir_, site)))
        return false;
    }
    return true;
  }

  Ir& ir_;
  structure_reader<Ir> reader_;
  boundary_rules<Ir> rules_;
};

}  // namespace regraft::detail
