// The concepts that say where a value goes: along branches, into and out of regions, and through calls.
//
// Leaving a link out is safe. The library then assumes that the op reads the operand, and computes the result
// or argument itself.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

#include <regraft/ir/readable.hpp>

namespace regraft {

/// The value at the use `from` may become the argument or result `to`, unchanged.
template <handle Op, handle Block, handle Value>
struct value_link {
  use<Op, Block> from;
  Value to{};

  friend bool operator==(const value_link&, const value_link&) = default;
};

/// A direct call. Operands [`first_argument`, `first_argument + argument_count`) become the callee's
/// parameters, unchanged, and the op's results are what the callee returns. Other operands are the op's own.
template <handle Region>
struct call_site {
  Region callee{};
  std::size_t first_argument = 0;
  std::size_t argument_count = 0;

  friend bool operator==(const call_site&, const call_site&) = default;
};

/// The parts of an op that serve only to compute one result, where no value passes unchanged: for example the
/// init and the reduction of a parallel loop. They are erased with that result, unless something else needs
/// the argument.
template <handle Op, handle Block, handle Value>
struct result_part {
  Value result{};
  /// Operands of the op and of its regions' terminators, at least one. None of them has a link.
  std::vector<use<Op, Block>> uses;
  /// An argument of a region's entry block.
  std::optional<Value> argument;
  /// Ops inside the op's terminators. They do nothing else, whatever their effects are said to be. Listing
  /// one allows it to be erased with the result: `can_erase` is asked only of the ops inside it.
  std::vector<Op> ops;
};

template <names_handles Ir>
using result_part_t = result_part<op_t<Ir>, block_t<Ir>, value_t<Ir>>;
template <names_handles Ir>
using link_t = value_link<op_t<Ir>, block_t<Ir>, value_t<Ir>>;
template <names_handles Ir>
using call_site_t = call_site<region_t<Ir>>;

/// An IR that says which uses reach which arguments and results. Both members append to `links`, and append
/// nothing for an op that they do not know. An IR that needs only one may leave the other out.
///
/// 1. A linked use is only passed on. One that the op also reads, slices or converts has no link.
/// 2. Links are complete. A linked use lists everything that it reaches, and a linked value receives nothing
///    else from that op or block. So an induction variable has no link.
/// 3. Links follow the shape of the op, even along a path that a constant bound rules out. What must be
///    erased together is thereby connected: a counted loop links both its init and its yield to both the
///    argument and the result.
/// 4. A use that holds an ambient value is linked like any other. An ambient value is never a `to`.
template <class Ir>
concept flow_ir =
    readable_ir<Ir> &&
    // Asked of an op with regions. From its operands, and from the operands of its regions' terminators or
    // the outputs of their blocks; to the arguments of its regions' entry blocks, and to its results.
    (
        requires(Ir& ir, op_t<Ir> op, std::vector<link_t<Ir>>& links) { ir.region_links(op, links); } ||
        // Asked of a block with successors. From its terminator's operands, or its outputs; to the arguments
        // of its successors.
        requires(Ir& ir, block_t<Ir> block, std::vector<link_t<Ir>>& links) {
          ir.branch_links(block, links);
        });

namespace detail {

/// Without `is_yield` no function would seem to return, so results would be erased and their returns kept.
template <class Ir>
concept has_is_yield_if_it_has_terminators = !requires(Ir& ir, op_t<Ir> op) { ir.is_terminator(op); } ||
                                             requires(Ir& ir, op_t<Ir> op) { ir.is_yield(op); };

}  // namespace detail

/// An IR with functions. A function is a region under the roots, or a root, that has blocks and whose
/// `region_info` says `is_function`. Its parameters are the arguments of its entry block. It returns the
/// operands of each op in its own blocks that `is_return`, or else the outputs of a block with no successors.
///
/// An IR with `is_terminator` also supplies `is_yield`. Optional, in traits.hpp: `references` and
/// `is_return`.
template <class Ir>
concept call_ir = readable_ir<Ir> && detail::has_is_yield_if_it_has_terminators<Ir> &&
                  requires(Ir& ir, op_t<Ir> op, region_t<Ir> function) {
                    // Asked of every op, so it should be quick. Empty unless the op runs exactly that body,
                    // once, with exactly those values: so empty for a declaration, an indirect call, a body
                    // that the linker may replace, and a call that copies an argument. The counts need not
                    // match the callee's; the library checks them.
                    { ir.call_of(op) } -> std::same_as<std::optional<call_site_t<Ir>>>;
                    // True only if every mention of the function is by an op under the roots, and `call_of`
                    // or `references` reports it. False for a public function, and wherever the adapter
                    // cannot be sure.
                    { ir.is_private(function) } -> std::convertible_to<bool>;
                    { ir.result_count(function) } -> std::convertible_to<std::size_t>;
                  };

}  // namespace regraft
