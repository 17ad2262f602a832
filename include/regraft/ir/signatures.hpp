// The concepts for changing the lists of values that ops, blocks and functions have.
//
// Each member changes one list and what the host keeps beside it: segment sizes, attribute lists, a function
// type. The library makes the matching changes to the other lists, so the IR is inconsistent in between and
// no member may rely on another list. One order is promised: an operand or output is erased before the
// argument or result that it feeds, so outputs may be derived from phis. Every `can_` member is asked before
// the first edit.
//
// A bare IR edits in place, and returns the handle that it was given; the values that stay keep theirs.
// A navigable IR may make a new op or function instead. It then does the whole swap itself: the new one takes
// the old one's place, attributes, blocks and uses, and the old one is destroyed. Blocks and the ops in them
// keep their handles.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>

#include <regraft/ir/editable.hpp>
#include <regraft/ir/flow.hpp>

namespace regraft {

/// One entry of a list after an edit. An old entry that no slot names is erased; none is named twice. So one
/// span of slots erases, adds and permutes. An erased argument or result has no uses left.
template <handle Value>
struct slot {
  /// Where the entry stood before. Empty for a new one.
  std::optional<std::size_t> old;
  /// For a new operand or output, the value. For a new argument or result, a value of the same type.
  Value value{};

  static slot kept(std::size_t index) { return {index, Value{}}; }
  static slot added(Value value) { return {std::nullopt, value}; }

  friend bool operator==(const slot&, const slot&) = default;
};

template <names_handles Ir>
using slot_t = slot<value_t<Ir>>;
template <names_handles Ir>
using slots_t = std::span<const slot_t<Ir>>;

namespace detail {

/// `edit_outputs` cannot refuse: the `can_` members of the values that receive the outputs decide. An output
/// that feeds a successor's argument is only ever dropped, and may instead be left holding an ambient value
/// until that argument goes.
template <class Ir>
concept has_edit_outputs_if_it_has_outputs =
    !has_outputs<Ir> ||
    requires(Ir& ir, block_t<Ir> block, slots_t<Ir> slots) { ir.edit_outputs(block, slots); };

}  // namespace detail

/// An IR whose operands, results and block arguments can be added and erased. An IR with `outputs` also
/// supplies `edit_outputs(block, slots)`. Optional, in traits.hpp: `companion` and `can_erase`.
///
/// A `can_` member says whether the host can make this change, given that the linked lists change to match.
/// It should refuse the results and entry arguments of an op whose other rules it does not know.
template <class Ir>
concept list_editable_ir = rewritable_ir<Ir> && detail::has_edit_outputs_if_it_has_outputs<Ir> &&
                           requires(Ir& ir, op_t<Ir> op, block_t<Ir> block, slots_t<Ir> slots) {
                             // Each operand segment shrinks by what it loses. A new operand joins those that
                             // the op passes on: a call's arguments, a loop's inits, a yield's values. Only a
                             // call's arguments and a return's values are ever permuted. A call's
                             // per-argument attributes follow.
                             { ir.can_edit_operands(op, slots) } -> std::convertible_to<bool>;
                             { ir.edit_operands(op, slots) } -> std::convertible_to<op_t<Ir>>;
                             // Per-result attributes follow; a new result has none.
                             { ir.can_edit_results(op, slots) } -> std::convertible_to<bool>;
                             { ir.edit_results(op, slots) } -> std::convertible_to<op_t<Ir>>;
                             // Never asked of a function's entry block. The slots leave out companions, and
                             // count as if there were none: the adapter adds and erases those, and makes
                             // per-argument attributes follow.
                             { ir.can_edit_arguments(block, slots) } -> std::convertible_to<bool>;
                             ir.edit_arguments(block, slots);
                           };

/// An IR whose functions can change their parameters and results.
template <class Ir>
concept signature_ir = list_editable_ir<Ir> && call_ir<Ir> &&
                       requires(Ir& ir, region_t<Ir> function, slots_t<Ir> parameters, slots_t<Ir> results) {
                         // Asked only of a private function that is only ever called.
                         {
                           ir.can_edit_signature(function, parameters, results)
                         } -> std::convertible_to<bool>;
                         // Changes the entry block's arguments, the declared type and the attribute lists.
                         // Returns and calls are edited separately; calls must still name the function.
                         {
                           ir.edit_signature(function, parameters, results)
                         } -> std::convertible_to<region_t<Ir>>;
                       };

}  // namespace regraft
