// Small queries on an IR, and the edits of uses, that the algorithms share.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/host_ranges.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft {

/// A copy of a range that an adapter returned, which stays valid across edits.
template <std::copyable Element, range_of<Element> Range>
std::vector<Element> to_vector(Range&& range) {
  std::vector<Element> out;
  detail::assign(out, range);
  return out;
}

/// Empty for a region without blocks, such as the body of a declaration.
template <readable_ir Ir>
std::optional<block_t<Ir>> entry_block(Ir& ir, region_t<Ir> region) {
  auto&& blocks = ir_traits<Ir>::blocks(ir, region);
  if (detail::is_empty(blocks)) return std::nullopt;
  return block_t<Ir>{*std::begin(blocks)};
}

template <readable_ir Ir>
bool has_regions(Ir& ir, op_t<Ir> op) {
  return !detail::is_empty(ir.regions(op));
}

/// Whether the op must stay at the start or the end of its block.
template <readable_ir Ir>
REGRAFT_ALWAYS_INLINE inline bool is_pinned(Ir& ir, op_t<Ir> op) {
  return ir_traits<Ir>::is_terminator(ir, op) || ir_traits<Ir>::is_prologue(ir, op);
}

/// The first place in a block for an ordinary op: after the prologue.
template <navigable_ir Ir>
position_t<Ir> block_start(Ir& ir, block_t<Ir> block) {
  auto op = ir.first_op(block);
  while (op && ir_traits<Ir>::is_prologue(ir, *op)) op = ir.next_op(*op);
  return {block, op};
}

/// The last place in a block for an ordinary op: before the terminators.
template <navigable_ir Ir>
position_t<Ir> block_end(Ir& ir, block_t<Ir> block) {
  position_t<Ir> where{block, std::nullopt};
  for (auto op = ir.last_op(block); op && ir_traits<Ir>::is_terminator(ir, *op); op = ir.previous_op(*op)) {
    where.before = op;
  }
  return where;
}

template <navigable_ir Ir>
block_t<Ir> block_of_use(Ir& ir, const use_t<Ir>& site) {
  return site.op ? block_t<Ir>{ir.parent_block(*site.op)} : site.block;
}

template <navigable_ir Ir>
region_t<Ir> region_of_op(Ir& ir, op_t<Ir> op) {
  return ir.parent_region(ir.parent_block(op));
}

/// Whether none of the op's results has a use.
template <navigable_ir Ir>
bool is_unused(Ir& ir, op_t<Ir> op) {
  for (const value_t<Ir> result : ir.results(op)) {
    if (!detail::is_empty(ir.uses(result))) return false;
  }
  return true;
}

/// Calls `visit(value, use)` for each operand of the op that is not ambient.
template <readable_ir Ir, std::invocable<value_t<Ir>, use_t<Ir>> Visit>
void for_each_operand(Ir& ir, op_t<Ir> op, Visit&& visit) {
  std::size_t index = 0;
  for (const value_t<Ir> value : ir.operands(op)) {
    if (!ir_traits<Ir>::is_ambient(ir, value)) visit(value, use_t<Ir>::operand(op, index));
    ++index;
  }
}

/// Calls `visit(value, use)` for each output of the block that is not ambient.
template <readable_ir Ir, std::invocable<value_t<Ir>, use_t<Ir>> Visit>
void for_each_output(Ir& ir, block_t<Ir> block, Visit&& visit) {
  std::size_t index = 0;
  for (const value_t<Ir> value : ir_traits<Ir>::outputs(ir, block)) {
    if (!ir_traits<Ir>::is_ambient(ir, value)) visit(value, use_t<Ir>::output(block, index));
    ++index;
  }
}

/// Makes an operand, or a block's output, hold another value.
template <rewritable_ir Ir>
void set_use(Ir& ir, const use_t<Ir>& site, value_t<Ir> value) {
  if (site.op) {
    ir.set_operand(*site.op, site.index, value);
  } else if constexpr (detail::has_outputs<Ir>) {
    ir.set_output(site.block, site.index, value);
  }
}

/// Replaces all uses of `old` with `replacement` (RAUW), which must be visible at each. Linear in those uses.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
void replace_uses(Ir& ir, value_t<Ir> old, value_t<Ir> replacement) {
  if (old == replacement) return;
  while (const auto site = detail::first_of<use_t<Ir>>(ir.uses(old)))
    regraft::set_use(ir, *site, replacement);
}

/// The result of `copy` that has the same index as `result` has in `original`.
template <readable_ir Ir>
value_t<Ir> matching_result(Ir& ir, op_t<Ir> original, value_t<Ir> result, op_t<Ir> copy) {
  const std::size_t index =
      detail::has_one_element(ir.results(original)) ? 0 : detail::index_of(ir.results(original), result);
  return detail::element_at<value_t<Ir>>(ir.results(copy), index);
}

}  // namespace regraft
