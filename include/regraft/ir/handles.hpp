// Handles, and the small structs of handles that the library and an adapter exchange.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace regraft {

/// Names an op, value, block or region. It is small, and stays valid until that thing is erased.
template <class Handle>
concept handle = std::regular<Handle>;

/// Works in a range-for and yields `Element`s. The library never keeps one across an edit.
template <class Range, class Element>
concept range_of = requires(std::remove_reference_t<Range>& range) {
  { *std::begin(range) } -> std::convertible_to<Element>;
  std::begin(range) != std::end(range);
};

/// A type with the handle types `op`, `value` and `block`: any adapter, or a view of one.
template <class Ir>
concept names_handles = handle<typename Ir::op> && handle<typename Ir::value> && handle<typename Ir::block>;

/// A hash function for that kind of handle.
template <class Hash, class Handle>
concept hash_for = std::default_initializable<Hash> && std::is_invocable_r_v<std::size_t, Hash, Handle>;

namespace detail {

template <names_handles Ir>
constexpr auto pick_region() {
  if constexpr (requires { typename Ir::region; }) {
    return std::type_identity<typename Ir::region>{};
  } else {
    return std::type_identity<typename Ir::block>{};
  }
}

template <names_handles Ir>
constexpr auto pick_hash() {
  if constexpr (requires { typename Ir::hash; }) {
    return std::type_identity<typename Ir::hash>{};
  } else {
    return std::type_identity<void>{};
  }
}

}  // namespace detail

/// The adapter's `hash` where it takes this handle, otherwise `std::hash`.
template <names_handles Ir, handle Handle>
using hash_t = std::conditional_t<hash_for<typename decltype(detail::pick_hash<Ir>())::type, Handle>,
                                  typename decltype(detail::pick_hash<Ir>())::type, std::hash<Handle>>;

template <names_handles Ir>
using op_t = typename Ir::op;
template <names_handles Ir>
using value_t = typename Ir::value;
template <names_handles Ir>
using block_t = typename Ir::block;
/// An IR whose regions are single blocks need not name a `region` type: the block serves as both.
template <names_handles Ir>
using region_t = typename decltype(detail::pick_region<Ir>())::type;

/// One place where a value is used: an operand of an op, or an output of a block.
template <handle Op, handle Block>
struct use {
  std::optional<Op> op;  ///< Empty for a block's output.
  Block block{};         ///< Set only for a block's output.
  std::size_t index = 0;

  static use operand(Op user, std::size_t index) { return {user, Block{}, index}; }
  static use output(Block user, std::size_t index) { return {std::nullopt, user, index}; }

  friend bool operator==(const use&, const use&) = default;
};

/// A place for an op: in `block`, before the op `before`, or last if that is empty.
template <handle Op, handle Block>
struct position {
  Block block{};
  std::optional<Op> before;
};

/// The way a value passes the boundary of a new function.
enum class crossing : std::uint8_t { in, out };

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// How many values a target lets one call pass.
struct call_limits {
  std::size_t max_inputs = unlimited;
  std::size_t max_outputs = unlimited;

  friend constexpr bool operator==(const call_limits&, const call_limits&) = default;
};

/// Describes a new function or wrapper by the values that go in and out, so that the library needs no handle
/// for types.
template <handle Op, handle Value>
struct boundary {
  /// An op that still stands where the call will. It gives the symbol scope and the location.
  Op anchor{};
  std::span<const Value> inputs;   ///< The call's operands; the parameters have their types.
  std::span<const Value> outputs;  ///< The results have their types.
  /// The preferred name of a function, which the adapter makes unique: `f`, `f_0`, `f_1`. For a wrapper, the
  /// kind of op.
  std::string_view name;
  /// The call takes the place of `anchor`, and inherits its attributes.
  bool replaces_anchor = false;
};

/// The result of `create_function`. An adapter whose functions are not ops may return just the body.
template <handle Op, handle Block, handle Region>
struct new_function {
  Region body;
  /// The op that defines the function, as placed by the adapter.
  std::optional<Op> definition;
  position<Op, Block> where;

  new_function(Region body) : body(body) {}
  new_function(Region body, Op definition, position<Op, Block> where)
      : body(body), definition(definition), where(where) {}
};

/// The result of `create_call`.
template <handle Op, handle Value>
struct new_call {
  std::vector<Op> ops;         ///< In no block yet. The call first, then whatever unpacks its results.
  std::vector<Value> results;  ///< One for each output of the boundary.
};

/// A value that the adapter has just created, with the ops that compute it.
template <handle Op, handle Value>
struct new_value {
  std::vector<Op> ops;  ///< In no block yet. None for an ambient value.
  Value result{};
};

/// The argument of `adapt_inlined`: a call whose callee's body has just been copied to the call site.
template <handle Op, handle Value, handle Region>
struct inlined_call {
  Op call{};
  Region callee{};
  /// The ops of the callee's own blocks, without its returns, and in the same order their copies.
  std::span<const Op> originals;
  std::span<const Op> copies;
  /// The arguments and results of those blocks and ops, and in the same order their counterparts in the copy.
  std::span<const Value> old_values;
  std::span<const Value> new_values;
  /// The values that will replace the call's results.
  std::span<const Value> results;
};

template <names_handles Ir>
using use_t = use<op_t<Ir>, block_t<Ir>>;
template <names_handles Ir>
using position_t = position<op_t<Ir>, block_t<Ir>>;
template <names_handles Ir>
using boundary_t = boundary<op_t<Ir>, value_t<Ir>>;
template <names_handles Ir>
using new_function_t = new_function<op_t<Ir>, block_t<Ir>, region_t<Ir>>;
template <names_handles Ir>
using new_call_t = new_call<op_t<Ir>, value_t<Ir>>;

template <names_handles Ir>
using new_value_t = new_value<op_t<Ir>, value_t<Ir>>;

template <names_handles Ir>
using inlined_call_t = inlined_call<op_t<Ir>, value_t<Ir>, region_t<Ir>>;

}  // namespace regraft
