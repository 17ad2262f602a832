// The concepts for editing control flow, in an IR with block arguments or with phis.
//
// Each member counts only with the signature that supplies.hpp shows. Unlike those that create ops, these put
// what they make in its place. A block may lack its terminator between two of them.
#pragma once

#include <regraft/ir/editable.hpp>
#include <regraft/ir/supplies.hpp>

namespace regraft {

/// An IR that can make blocks and change branches.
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
    // block's successors and outputs. The old one is left without a way out.
    supplies::split_block<Ir> &&
    // `add_jump(from, to, values)`: ends a block that has no way out. The values become the arguments.
    supplies::add_jump<Ir> &&
    // `retarget(from, targets, outputs)`: the block's successors become `targets`, each with arguments like
    // those of the one that it replaces. Edges that had one target still do, and no others. `outputs` are
    // what `outputs(from)` is to give. The terminator may be a fresh copy, of which its successors' phis know
    // nothing yet.
    supplies::retarget<Ir>;

/// An IR in which a set of blocks can become a function.
///
/// Optional, in later_members.hpp: `can_move_block`, `can_move_with_block`, `markers_to_drop`, `is_cold`,
/// `mark_cold`, and `can_add_placeholder(like)` with `add_placeholder(block, like)`. That gives any value of
/// the type, and appends its ops to the block if it needs some. Without it no value can leave by only some of
/// the exits.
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
