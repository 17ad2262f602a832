// The concepts for reading an IR. docs/adapter-members.md lists every member of an adapter.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <type_traits>

#include <regraft/ir/handles.hpp>

namespace regraft {

namespace detail {

template <class Ir, class Handle>
concept has_hash = hash_for<hash_t<Ir, Handle>, Handle>;

/// No fallback for `successors` would be safe: every block would seem to leave its region.
template <class Ir>
concept has_blocks_and_successors_or_one_block_regions =
    std::same_as<region_t<Ir>, block_t<Ir>> || requires(Ir& ir, region_t<Ir> region, block_t<Ir> block) {
      { ir.blocks(region) } -> range_of<block_t<Ir>>;
      { ir.successors(block) } -> range_of<block_t<Ir>>;
    };

}  // namespace detail

/// Names the handle types `op`, `value` and `block`, and `region` if a region may have several blocks;
/// then `blocks` and `successors` are required.
/// Handles that `std::hash` does not take need a function object type, `hash`, that does.
template <class Ir>
concept value_adapter = names_handles<Ir> && detail::has_hash<Ir, value_t<Ir>>;

template <class Ir>
concept op_adapter = value_adapter<Ir> && detail::has_hash<Ir, op_t<Ir>> && requires(Ir& ir, op_t<Ir> op) {
  // Every value that the op itself uses, the ones that it passes to successors too.
  { ir.operands(op) } -> range_of<value_t<Ir>>;
  { ir.results(op) } -> range_of<value_t<Ir>>;
  { ir.regions(op) } -> range_of<region_t<Ir>>;
};

template <class Ir>
concept region_adapter =
    value_adapter<Ir> && detail::has_hash<Ir, block_t<Ir>> && detail::has_hash<Ir, region_t<Ir>> &&
    detail::has_blocks_and_successors_or_one_block_regions<Ir> && requires(Ir& ir, block_t<Ir> block) {
      // The outermost regions. Every op is under exactly one of them.
      { ir.roots() } -> range_of<region_t<Ir>>;
      // In program order.
      { ir.ops(block) } -> range_of<op_t<Ir>>;
      // All that is defined on entry: block arguments, phis, a graph's inputs and initializers.
      { ir.arguments(block) } -> range_of<value_t<Ir>>;
    };

namespace detail {

/// The members of `navigable_ir`. None is asked about an ambient value.
template <class Ir>
concept has_navigation =
    requires(Ir& ir, op_t<Ir> op, value_t<Ir> value, block_t<Ir> block, region_t<Ir> region) {
      // Empty for a block's argument.
      { ir.defining_op(value) } -> std::same_as<std::optional<op_t<Ir>>>;
      // The block that has the value as an argument, or holds its op.
      { ir.defining_block(value) } -> std::convertible_to<block_t<Ir>>;
      // In any order. Starting the range must not cost its length.
      { ir.uses(value) } -> range_of<use_t<Ir>>;
      { ir.parent_block(op) } -> std::convertible_to<block_t<Ir>>;
      { ir.parent_region(block) } -> std::convertible_to<region_t<Ir>>;
      // Empty for a root.
      { ir.parent_op(region) } -> std::same_as<std::optional<op_t<Ir>>>;
      // A cursor over `ops(block)` that survives edits to other ops.
      { ir.first_op(block) } -> std::same_as<std::optional<op_t<Ir>>>;
      { ir.last_op(block) } -> std::same_as<std::optional<op_t<Ir>>>;
      { ir.next_op(op) } -> std::same_as<std::optional<op_t<Ir>>>;
      { ir.previous_op(op) } -> std::same_as<std::optional<op_t<Ir>>>;
    };

/// Six or more of those members exist, whatever they return. A bare adapter may have a few for its own use.
template <class Ir>
concept means_to_navigate = (int{requires(Ir& ir, value_t<Ir> value) { ir.defining_op(value); }} +
                                 int{requires(Ir& ir, value_t<Ir> value) { ir.defining_block(value); }} +
                                 int{requires(Ir& ir, value_t<Ir> value) { ir.uses(value); }} +
                                 int{requires(Ir& ir, op_t<Ir> op) { ir.parent_block(op); }} +
                                 int{requires(Ir& ir, block_t<Ir> block) { ir.parent_region(block); }} +
                                 int{requires(Ir& ir, region_t<Ir> region) { ir.parent_op(region); }} +
                                 int{requires(Ir& ir, block_t<Ir> block) { ir.first_op(block); }} +
                                 int{requires(Ir& ir, block_t<Ir> block) { ir.last_op(block); }} +
                                 int{requires(Ir& ir, op_t<Ir> op) { ir.next_op(op); }} +
                                 int{requires(Ir& ir, op_t<Ir> op) { ir.previous_op(op); }} >
                             5);

/// A dummy that passes `has_navigation`, and is checked in place of a bare adapter. A disjunction would be
/// simpler, but then g++ would not name the missing member.
struct whole_navigation {
  using op = int;
  using value = int;
  using block = int;
  std::optional<int> defining_op(int), parent_op(int), first_op(int), last_op(int), next_op(int),
      previous_op(int);
  int defining_block(int), parent_block(int), parent_region(int);
  std::span<const use<int, int>> uses(int);
};

/// An adapter that almost models `navigable_ir` gets an error, rather than silently getting the slower view.
template <class Ir>
concept has_all_navigation_if_it_has_most =
    has_navigation<std::conditional_t<means_to_navigate<Ir>, Ir, whole_navigation>>;

}  // namespace detail

/// An IR whose ops, values, blocks and regions can be listed. That is enough for every analysis.
template <class Ir>
concept readable_ir = op_adapter<Ir> && region_adapter<Ir> && detail::has_all_navigation_if_it_has_most<Ir>;

/// An IR that knows its parents and uses, each in constant time. An adapter without these members is called
/// *bare*, and `indexed` adds them to it.
template <class Ir>
concept navigable_ir = readable_ir<Ir> && detail::has_navigation<Ir>;

/// A predicate by which a caller selects ops.
template <class Predicate, class Ir>
concept op_predicate = std::predicate<Predicate&, op_t<Ir>>;

}  // namespace regraft
