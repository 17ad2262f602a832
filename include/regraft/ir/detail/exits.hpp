// Where a block hands values out of its region.
#pragma once

#include <optional>
#include <vector>

#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// The first use of the list by which the block leaves its region: a yield's operands, or the outputs of a
/// block that has no terminator. The list may be empty.
template <readable_ir Ir>
std::optional<use_t<Ir>> exit_of(Ir& ir, block_t<Ir> block) {
  using traits = ir_traits<Ir>;
  if (!detail::is_empty(traits::successors(ir, block))) return std::nullopt;
  std::optional<op_t<Ir>> last;
  if constexpr (navigable_ir<Ir>) {
    last = ir.last_op(block);
  } else {
    for (const op_t<Ir> op : ir.ops(block)) last = op;
  }
  if (last && traits::is_yield(ir, *last)) return use_t<Ir>::operand(*last, 0);
  if (last && traits::is_terminator(ir, *last)) return std::nullopt;
  return use_t<Ir>::output(block, 0);
}

/// The whole list that the use is part of.
template <readable_ir Ir>
std::vector<value_t<Ir>> values_at(Ir& ir, const use_t<Ir>& list) {
  return list.op ? regraft::to_vector<value_t<Ir>>(ir.operands(*list.op))
                 : regraft::to_vector<value_t<Ir>>(ir_traits<Ir>::outputs(ir, list.block));
}

}  // namespace regraft::detail
