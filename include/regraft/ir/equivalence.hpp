// The concept for finding functions that are the same, and keeping one of them.
#pragma once

#include <concepts>
#include <span>

#include <regraft/ir/flow.hpp>
#include <regraft/ir/supplies.hpp>

namespace regraft {

/// The library compares how ops are connected, and compares ambient values by `==`. For the rest it asks
/// `same_operation`, `same_call` and `same_argument`, each of which must be an equivalence relation. To avoid
/// most comparisons it uses `operation_hash`, `exact_hash`, `argument_hash` and `header_hash`. All are
/// members of `ir_traits`.
///
/// Regions are compared by position. If equal ops may list theirs in different orders, supply
/// `regions_to_compare(op)`, which gives a vector of all the op's regions in an order that equal ops share.
template <class Ir>
concept mergeable_ir = call_ir<Ir> && requires(Ir& ir, op_t<Ir> call, region_t<Ir> function,
                                               region_t<Ir> other, std::span<const region_t<Ir>> functions) {
  // The same in all but name, location and body: kind, type, attributes, and scope. So any call of one could
  // name the other.
  { ir.same_header(function, other) } -> std::convertible_to<bool>;
  // In place. `call_of` knows the op, and the function has the same header as its callee.
  ir.set_callee(call, function);
  // Removes the functions, and the ops that define them, from wherever they stand. Nothing outside them
  // mentions them, and none is inside another. A bare IR's lists of ops are current when this is called.
  ir.erase_functions(functions);
};

namespace detail {

/// Functions that differ only in whom they call can be merged if the IR also supplies these three:
///
/// - `can_vary_callee(op)`: it is a direct call that would do the same through a pointer. The callee may be
///   a declaration. `same_call` is then asked of it, and `same_operation` tells whether the callees differ.
/// - `create_callee_address(call)`: a pointer to its callee, which may be made before any call of the
///   function that holds `call`.
/// - `make_indirect(call, address)`: the call goes through the pointer from now on. Gives the call, which a
///   navigable IR may have replaced, as in `edit_operands`.
template <class Ir>
concept has_indirect_calls =
    supplies::can_vary_callee<Ir> && supplies::create_callee_address<Ir> && supplies::make_indirect<Ir>;

}  // namespace detail

}  // namespace regraft
