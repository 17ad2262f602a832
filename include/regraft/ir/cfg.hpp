// The concepts for editing control flow, in an IR with block arguments or with phis.
//
// Each member counts only with the signature that supplies.hpp shows. Unlike the members in editable.hpp,
// these insert what they create. A block may lack its terminator between two calls.
#pragma once

#include <regraft/ir/editable.hpp>
#include <regraft/ir/supplies.hpp>

namespace regraft {

/// An IR that can make blocks and change branches.
///
/// Optional, for speed alone: `redirect_edges(from, old, now)` leads every edge from `from` to `old` to `now`
/// instead, with the same values. `now` is a new block with arguments like those of `old`, and no successor
/// of `from` yet. Without it, each such edit is a `retarget` of all the edges of `from`.
template <class Ir>
concept cfg_ir =
    rewritable_ir<Ir> &&
    // `can_add_blocks(region)`: it may have several blocks, joined by the jumps that `add_jump` makes.
    supplies::can_add_blocks<Ir> &&
    // `can_retarget(from, to)`: every edge from one to the other could lead to a new block instead, which
    // has arguments of the same types and jumps on. False for an edge that an exception takes.
    supplies::can_retarget<Ir> &&
    // `create_block(near, like)`: an empty block with an argument of the type of each value. It belongs to
    // the region of `near`, and is best listed just after it.
    supplies::create_block<Ir> &&
    // `split_block(position, like)`: such a block, which takes the ops from that position on, and the old
    // block's successors and outputs. The old one is left without a terminator.
    supplies::split_block<Ir> &&
    // `add_jump(from, to, values)`: ends a block that has no terminator. The values become the arguments of
    // `to`.
    supplies::add_jump<Ir> &&
    // `retarget(from, targets, outputs)`: the block's successors become `targets`, each with arguments like
    // those of the one that it replaces. Two edges share a target exactly if they did before. `outputs` are
    // what `outputs(from)` is to give. The terminator may be a fresh copy, of which its successors' phis know
    // nothing yet.
    supplies::retarget<Ir>;

/// An IR in which a set of blocks can become a function.
///
/// Optional, in optional_members.hpp: `can_move_block`, `can_move_with_block`, `markers_to_drop`, `is_cold`,
/// `mark_cold`, and `can_add_placeholder(like)` with `add_placeholder(block, like)`. The last gives an
/// arbitrary value of the type of `like`, and appends its ops to the block if it needs some. Without it no
/// value can leave by only some of the exits.
template <class Ir>
concept block_outlinable_ir =
    cfg_ir<Ir> && outlinable_ir<Ir> &&
    // `move_block`, or `move_blocks(blocks, function)` for an adapter that must see all of them at once. They
    // use nothing from their old function by then.
    (detail::has_move_block<Ir> || supplies::move_blocks<Ir>) &&
    // `add_selector(block, number)`: that number, as a value that a function can return. Appends its ops to
    // the block if it needs some.
    supplies::add_selector<Ir> &&
    // `add_dispatch(from, selector, targets)`: ends a block with a branch to `targets[selector]`. There are
    // at least two, all different and without arguments.
    supplies::add_dispatch<Ir>;

}  // namespace regraft
