// Redirects some of a block's edges.
#pragma once

#include <concepts>
#include <span>
#include <vector>

#include <regraft/ir/cfg.hpp>
#include <regraft/ir/detail/inherited_members.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// Redirects each edge to `replace(target)`, keeping the values that it passes. The caller has checked that
/// the adapter allows it.
template <cfg_ir Ir, std::invocable<block_t<Ir>> Replace>
void redirect(Ir& ir, block_t<Ir> from, Replace replace) {
  auto targets = regraft::to_vector<block_t<Ir>>(ir_traits<Ir>::successors(ir, from));
  if constexpr (redirects_edges<Ir>) {
    set_of<Ir, block_t<Ir>> done;
    for (const block_t<Ir> old : targets) {
      const block_t<Ir> now = replace(old);
      if (!(now == old) && done.insert(old).second) ir.redirect_edges(from, old, now);
    }
  } else {
    for (block_t<Ir>& target : targets) target = replace(target);
    const auto outputs = regraft::to_vector<value_t<Ir>>(ir_traits<Ir>::outputs(ir, from));
    ir.retarget(from, std::span<const block_t<Ir>>{targets}, std::span<const value_t<Ir>>{outputs});
  }
}

/// Makes a block with arguments like those of `target`, and redirects the edges from `sources` to it. It has
/// no terminator yet. No source may be listed twice.
template <cfg_ir Ir>
block_t<Ir> intercept(Ir& ir, std::span<const block_t<Ir>> sources, block_t<Ir> target, block_t<Ir> near) {
  const auto like = regraft::to_vector<value_t<Ir>>(ir.arguments(target));
  const block_t<Ir> made = ir.create_block(near, std::span<const value_t<Ir>>{like});
  for (const block_t<Ir> from : sources) {
    if constexpr (redirects_edges<Ir>) {
      ir.redirect_edges(from, target, made);
    } else {
      detail::redirect(ir, from, [&](block_t<Ir> old) { return old == target ? made : old; });
    }
  }
  return made;
}

/// Ends a block with a jump that hands on its own arguments.
template <cfg_ir Ir>
void forward_to(Ir& ir, block_t<Ir> from, block_t<Ir> target) {
  const auto arguments = regraft::to_vector<value_t<Ir>>(ir.arguments(from));
  ir.add_jump(from, target, std::span<const value_t<Ir>>{arguments});
}

}  // namespace regraft::detail
