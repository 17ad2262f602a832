// Gives ops of one block a new order.
#pragma once

#include <span>

#include <regraft/ir/editable.hpp>

namespace regraft::detail {

/// Makes `ops` adjacent, in this order, just before `end` in their own block. An op that is already directly
/// before the next one is not moved.
template <movable_ir Ir>
  requires navigable_ir<Ir>
void line_up(Ir& ir, std::span<const op_t<Ir>> ops, position_t<Ir> end) {
  for (auto o = ops.rbegin(); o != ops.rend(); end.before = *o++) {
    if (ir.next_op(*o) != end.before) ir.move(*o, end);
  }
}

}  // namespace regraft::detail
