// What may be done to one op: move it, run it early, copy it, erase it.
//
// These rules combine an op's effects, its place in its block, its must-follow edges and what the adapter
// forbids. Each `why_not_` function returns nothing if the edit is allowed. They keep no state. For the ops
// that lie between two points see dependences.hpp, and for what may enter or leave a function see
// boundary_rules.hpp.
#pragma once

#include <iterator>
#include <optional>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

/// Whether a must-follow edge starts or ends at the op. Such an op may be reordered within its block, but it
/// does not leave it, and nothing leaves its regions. It is not copied or erased either.
template <readable_ir Ir>
bool has_order_edges(Ir& ir, op_t<Ir> op) {
  if constexpr (supplies::order_edges<Ir>) {
    std::vector<order_edge_t<Ir>> edges;
    ir_traits<Ir>::order_edges(ir, op, edges);
    return !edges.empty();
  } else {
    return false;
  }
}

/// Why the op must stay in its block regardless of its effects: it is pinned, or has a must-follow edge.
template <readable_ir Ir>
REGRAFT_ALWAYS_INLINE inline std::optional<refusal_kind> why_tied_to_block(Ir& ir, op_t<Ir> op) {
  if (regraft::is_pinned(ir, op)) return refusal_kind::pinned;
  if (regraft::has_order_edges(ir, op)) return refusal_kind::explicit_order;
  return std::nullopt;
}

/// Whether ops may move into or out of a region of `parent`. The region must be known to run while `parent`
/// does, be ordered, and be allowed to use values from above. A wrapper that was given to a back end is
/// closed, since its ops run elsewhere.
template <readable_ir Ir>
bool is_open_region(Ir& ir, op_t<Ir> parent, const region_facts& facts) {
  if constexpr (supplies::backend_of<Ir>) {
    auto&& regions = ir.regions(parent);
    if (detail::has_one_element(regions) && ir_traits<Ir>::backend_of(ir, *std::begin(regions))) return false;
  }
  return (is_loop(facts.runs) || runs_at_most_once(facts.runs)) && facts.ordered && !facts.isolated &&
         !regraft::has_order_edges(ir, parent);
}

/// The op's own effects. A constant has none, even where the adapter describes no effects.
template <readable_ir Ir>
op_effects own_effects(Ir& ir, op_t<Ir> op) {
  return ir_traits<Ir>::is_constant(ir, op) ? op_effects{} : ir_traits<Ir>::effects(ir, op);
}

/// Why the op may not run in another block. `effects` include those of its regions.
///
/// The caller must still check that the op's reads see the same state, that no trap is added, and that the
/// adapter's `can_place` agrees. An allocation never moves, because its block may bound its lifetime.
template <readable_ir Ir>
REGRAFT_ALWAYS_INLINE inline std::optional<refusal_kind> why_not_move(Ir& ir, op_t<Ir> op,
                                                                      const op_effects& effects) {
  if (const auto tied = regraft::why_tied_to_block(ir, op)) return tied;
  if (!is_skippable(effects) || effects.allocates || effects.convergent) return refusal_kind::tied_by_effects;
  return std::nullopt;
}

/// Why the op may not be speculated: moved to a block that may run when its own does not. The caller must
/// still check its reads.
template <readable_ir Ir>
std::optional<refusal_kind> why_not_speculate(Ir& ir, op_t<Ir> op, const op_effects& effects) {
  if (const auto stays = regraft::why_not_move(ir, op, effects)) return stays;
  if (effects.may_trap) return refusal_kind::not_sure_to_run;
  return std::nullopt;
}

/// Why a copy of the op may not be placed in a block that the op dominates. An op with regions is never
/// copied. As for a move, the caller must still check its reads and `can_place`.
template <readable_ir Ir>
std::optional<refusal_kind> why_not_copy(Ir& ir, op_t<Ir> op) {
  if (regraft::has_regions(ir, op) || !ir_traits<Ir>::can_clone(ir, op)) return refusal_kind::cannot_clone;
  return regraft::why_not_move(ir, op, regraft::own_effects(ir, op));
}

/// Why the op may not be rematerialised: run a second time in its block, for some of its users. The op may
/// have regions, and `effects` include theirs. The caller must check that both runs read the same state. A
/// nest of more than 256 ops is refused, so that asking about each level of a deep nest stays linear.
template <readable_ir Ir>
std::optional<refusal_kind> why_not_recompute(Ir& ir, op_t<Ir> op, const op_effects& effects) {
  using traits = ir_traits<Ir>;
  if (const auto stays = regraft::why_not_move(ir, op, effects)) return stays;
  struct {
    Ir& ir;
    int ops_left = 256;
    bool can_repeat = true;

    bool enter_op(op_t<Ir> each) {
      can_repeat = can_repeat && ops_left-- > 0 && !regraft::has_order_edges(ir, each) &&
                   (regraft::is_pinned(ir, each) || traits::can_clone(ir, each)) &&
                   traits::can_recompute(ir, each);
      return can_repeat;
    }
  } nest{ir};
  walker<Ir>{ir}.walk_op(op, nest);
  bool can_repeat = nest.can_repeat;
  for (const value_t<Ir> result : ir.results(op)) {
    if (traits::is_ambient(ir, result)) continue;
    if (traits::storage_of(ir, result).kind == storage_kind::allocation) return refusal_kind::tied_by_effects;
    can_repeat = can_repeat && traits::can_replace(ir, result, result);
  }
  return can_repeat ? std::nullopt : std::optional{refusal_kind::cannot_clone};
}

namespace detail {

/// `why_not_copy` for a constant, which may also have regions or belong in a prologue.
template <readable_ir Ir>
std::optional<refusal_kind> why_not_copy_constant(Ir& ir, op_t<Ir> constant) {
  if (!ir_traits<Ir>::can_clone(ir, constant)) return refusal_kind::cannot_clone;
  if (ir_traits<Ir>::is_terminator(ir, constant)) return refusal_kind::pinned;
  if (regraft::has_order_edges(ir, constant)) return refusal_kind::explicit_order;
  return std::nullopt;
}

}  // namespace detail

/// Why the op may not be erased once its results are unused. `effects` include those of its regions. An op
/// with regions also stays if the adapter forbids erasing an op inside it.
template <readable_ir Ir>
REGRAFT_ALWAYS_INLINE inline std::optional<refusal_kind> why_not_erase(Ir& ir, op_t<Ir> op,
                                                                       const op_effects& effects) {
  if (regraft::is_pinned(ir, op)) return refusal_kind::pinned;
  if (!ir_traits<Ir>::can_erase(ir, op)) return refusal_kind::cannot_erase;
  if (regraft::has_order_edges(ir, op)) return refusal_kind::explicit_order;
  if (!is_skippable(effects)) return refusal_kind::tied_by_effects;
  return std::nullopt;
}

/// Whether the op has no regions, is unused and may be erased. Transforms ask this of an original after they
/// have redirected its uses to copies.
template <navigable_ir Ir>
REGRAFT_ALWAYS_INLINE inline bool is_trivially_dead(Ir& ir, op_t<Ir> op) {
  return regraft::is_unused(ir, op) && !regraft::has_regions(ir, op) &&
         !regraft::why_not_erase(ir, op, regraft::own_effects(ir, op));
}

}  // namespace regraft
