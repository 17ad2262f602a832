// Inlining: puts a copy of a function's body in the place of a call.
#pragma once

#include <optional>

#include <regraft/ir/inlining.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/inline/inliner.hpp>
#include <regraft/transform/inline_options.hpp>

namespace regraft {

/// Inlines one call, and leaves its callee as it is. A function is not inlined into itself.
///
/// Invalidates the call and its results. Linear in the callee, in the uses of the results and in the depth of
/// the call, and for a callee of several blocks in the ops that follow the call in its block.
template <inlinable_ir Ir>
inline_report<Ir> inline_call(Ir& ir, op_t<Ir> call) {
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  const auto site = view.call_of(call);
  if (!site) return {.refusals = {{refusal_kind::not_a_call, call}}};
  std::optional<region_t<Ir>> caller;
  for (std::optional<op_t<Ir>> at = call; at;) {
    const region_t<Ir> around = regraft::region_of_op(view, *at);
    if (around == site->callee) return {.refusals = {{refusal_kind::recursive, call}}};
    if (!caller && ir_traits<view_t<Ir>>::region_info(view, around).is_function) caller = around;
    at = view.parent_op(around);
  }
  detail::call_expander<view_t<Ir>> expander{view};
  if (const auto refused = expander.check(call, *site, caller)) return {.refusals = {{*refused, call}}};
  expander.expand();
  return {.inlined = 1};
}

/// Inlines each call of the program that `options.pick` accepts and the budget allows, and erases the private
/// functions that this leaves unused. A function that can reach itself by direct calls is never inlined.
///
/// Invalidates those calls, their results, and everything in the erased functions. Linear in the size of the
/// program before and after. But if the adapter is not navigable and lacks `knows_place_of`, the edits are
/// written back to it once for each level of calls, which is quadratic for a long chain.
template <inlinable_ir Ir>
inline_report<Ir> inline_calls(Ir& ir, const inline_options_t<Ir>& options = {}) {
  scoped_view<Ir> view{ir};
  return detail::inliner<Ir>{*view, options}.run();
}

}  // namespace regraft
