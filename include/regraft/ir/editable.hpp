// The concepts for editing an IR: moving, rewriting, outlining, wrapping and isolating.
//
// The library checks dominance and effects. The `can_` members answer only for the host's own rules, and
// never edit. Once they have agreed, an edit cannot fail. Whatever creates ops leaves them in no block and
// returns them all; the library places them.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include <regraft/ir/optional_members.hpp>
#include <regraft/ir/readable.hpp>

namespace regraft {

namespace detail {

/// `move` also places an op that is in no block.
template <class Ir>
concept has_move = requires(Ir& ir, op_t<Ir> op, position_t<Ir> where) { ir.move(op, where); };

/// `set_ops` replaces a block's list. An op that it leaves out is about to be erased, or to be listed by
/// another block. Until the call the adapter sees the old lists, and new ops are in none.
template <class Ir>
concept has_set_ops =
    requires(Ir& ir, block_t<Ir> block, std::span<const op_t<Ir>> ops) { ir.set_ops(block, ops); };

template <class Ir>
concept has_move_or_set_ops = (navigable_ir<Ir> && has_move<Ir>) || (!navigable_ir<Ir> && has_set_ops<Ir>);

template <class Ir>
concept has_outputs =
    requires { &Ir::outputs; } || requires(Ir& ir, block_t<Ir> block) { ir.outputs(block); };

template <class Ir>
concept has_set_output_if_it_has_outputs =
    !has_outputs<Ir> || requires(Ir& ir, block_t<Ir> block, std::size_t index, value_t<Ir> value) {
      ir.set_output(block, index, value);
    };

/// `move_block` makes a block the last of a region. Branches to it stay as they are.
template <class Ir>
concept has_move_block =
    requires(Ir& ir, block_t<Ir> block, region_t<Ir> region) { ir.move_block(block, region); };

/// Some block arguments are constants, as the initializers of an ONNX graph are. `can_materialize` says that
/// this one can become the result of a new op, which may stand anywhere in its function. `materialize` takes
/// it out of its block's arguments and gives that op, in no block; the value keeps its handle and its uses.
template <class Ir>
concept has_materialize = supplies::can_materialize<Ir> && supplies::materialize<Ir>;

}  // namespace detail

/// An IR whose ops can be reordered, and moved between blocks. A navigable IR supplies `move(op, position)`;
/// a bare one supplies `set_ops(block, ops)`.
///
/// A navigable IR may also supply `move_ops(first, last, position)`, which outlining then uses. It moves the
/// ops from `first` to `last` of one block, both included, to another block.
///
/// Any IR may supply `can_materialize(value)` and `materialize(value)`, which hoisting then uses.
///
/// Within its block an op may always stand anywhere between the prologue and the terminators.
template <class Ir>
concept movable_ir =
    readable_ir<Ir> && detail::has_move_or_set_ops<Ir> && requires(Ir& ir, op_t<Ir> op, block_t<Ir> block) {
      // Whether the op, or a copy, may stand in another block and still serve its users.
      { ir.can_place(op, block) } -> std::convertible_to<bool>;
    };

/// An IR in which operands can be changed, and ops copied and erased. An IR with `outputs` also supplies
/// `set_output(block, index, value)`.
template <class Ir>
concept rewritable_ir = movable_ir<Ir> && detail::has_set_output_if_it_has_outputs<Ir> &&
                        requires(Ir& ir, op_t<Ir> op, std::size_t index, value_t<Ir> value) {
                          ir.set_operand(op, index, value);
                          // A deep copy with new results, which uses the same values from outside.
                          { ir.clone(op) } -> std::convertible_to<op_t<Ir>>;
                          // Erases the op and all inside it. Nothing outside uses its results. On a bare IR
                          // the op has already left its block's list.
                          ir.erase(op);
                        };

/// An IR in which functions and calls can be created. Regions of several blocks are outlined only if the IR
/// also supplies `move_block(block, region)`.
template <class Ir>
concept outlinable_ir =
    rewritable_ir<Ir> &&
    requires(Ir& ir, op_t<Ir> op, value_t<Ir> value, crossing way, block_t<Ir> block, region_t<Ir> function,
             const boundary_t<Ir>& edge, std::span<const value_t<Ir>> values) {
      // Whether the op may stand directly in a new function. It need not look inside the op's regions.
      { ir.can_outline(op) } -> std::convertible_to<bool>;
      // Whether the value may be a parameter (`in`) or be returned (`out`).
      { ir.can_pass(value, way) } -> std::convertible_to<bool>;
      // A private function in the anchor's scope, after all others: one empty block, an argument per input.
      { ir.create_function(edge) } -> std::convertible_to<new_function_t<Ir>>;
      // Makes a block of that function return the values. Gives the ops to append to it, if any.
      { ir.set_returns(block, values) } -> std::convertible_to<std::vector<op_t<Ir>>>;
      // Called once for a function, while the boundary's values still exist.
      { ir.create_call(function, edge) } -> std::convertible_to<new_call_t<Ir>>;
    };

/// An IR that can put ops into a wrapper: an op that runs its one region once, and whose region may use
/// values from outside.
template <class Ir>
concept wrappable_ir =
    rewritable_ir<Ir> &&
    requires(Ir& ir, op_t<Ir> op, value_t<Ir> value, crossing way, block_t<Ir> block, std::string_view kind,
             const boundary_t<Ir>& edge, std::span<const value_t<Ir>> values) {
      // Whether a wrapper of this kind can be made where the op stands, and the op may stand in it.
      { ir.can_wrap(op, kind) } -> std::convertible_to<bool>;
      { ir.can_pass(value, way) } -> std::convertible_to<bool>;
      // An op of kind `edge.name` with no operands, a result per output, and one empty block.
      { ir.create_wrapper(edge) } -> std::convertible_to<op_t<Ir>>;
      // Makes the wrapper's block yield the values. Gives the ops to append to it, if any.
      { ir.set_yields(block, values) } -> std::convertible_to<std::vector<op_t<Ir>>>;
    };

/// An IR whose region ops can take what they capture as operands.
template <class Ir>
concept isolatable_ir = rewritable_ir<Ir> && requires(Ir& ir, op_t<Ir> op, value_t<Ir> value, crossing way,
                                                      std::span<const value_t<Ir>> values) {
  // Whether the op passes any extra operands on to its regions as extra arguments.
  { ir.can_isolate(op) } -> std::convertible_to<bool>;
  { ir.can_pass(value, way) } -> std::convertible_to<bool>;
  // Appends the values to the op's operands, and an argument for each to every region's entry block.
  ir.add_inputs(op, values);
};

}  // namespace regraft
