// Leads some of a block's edges elsewhere.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <regraft/ir/cfg.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// Each edge goes to `replace(target)`, with the values that it has. The adapter has agreed.
template <cfg_ir Ir, std::invocable<block_t<Ir>> Replace>
void redirect(Ir& ir, block_t<Ir> from, Replace replace) {
  auto targets = regraft::to_vector<block_t<Ir>>(ir_traits<Ir>::successors(ir, from));
  for (block_t<Ir>& target : targets) target = replace(target);
  const auto outputs = regraft::to_vector<value_t<Ir>>(ir_traits<Ir>::outputs(ir, from));
  ir.retarget(from, std::span<const block_t<Ir>>{targets}, std::span<const value_t<Ir>>{outputs});
}

/// A block with arguments like those of `target`, which takes the edges that lead there from `sources`. It
/// has no way out yet. No source is listed twice.
template <cfg_ir Ir>
block_t<Ir> intercept(Ir& ir, std::span<const block_t<Ir>> sources, block_t<Ir> target, block_t<Ir> near) {
  const auto like = regraft::to_vector<value_t<Ir>>(ir.arguments(target));
  const block_t<Ir> made = ir.create_block(near, std::span<const value_t<Ir>>{like});
  for (const block_t<Ir> from : sources)
    detail::redirect(ir, from, [&](block_t<Ir> old) { return old == target ? made : old; });
  return made;
}

/// Ends a block with a jump that hands on its own arguments.
template <cfg_ir Ir>
void forward_to(Ir& ir, block_t<Ir> from, block_t<Ir> target) {
  const auto arguments = regraft::to_vector<value_t<Ir>>(ir.arguments(from));
  ir.add_jump(from, target, std::span<const value_t<Ir>>{arguments});
}

}  // namespace regraft::detail
