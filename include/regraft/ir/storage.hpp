// What an adapter says about the memory behind its values, and about order that no value shows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <regraft/ir/handles.hpp>

namespace regraft {

/// Where the memory behind a value comes from.
enum class storage_kind : std::uint8_t {
  /// It may be any memory, or none: a loaded pointer, a loop-carried buffer, a number.
  unknown,
  /// A new object. While it lives it overlaps no other allocation, and nothing external.
  allocation,
  /// Memory that this run of the function did not allocate: a parameter, a global. Two may overlap.
  external,
  /// All or part of the memory behind `base`, unchanged.
  view,
  /// The memory behind the operand `base`, which the value's op overwrites. The op's effects say so too.
  in_place,
};

/// The answer of `storage_of(value)`. It names only the direct base; the library follows chains of views.
template <handle Value>
struct value_storage {
  storage_kind kind = storage_kind::unknown;
  Value base{};  ///< For `view` and `in_place`.

  friend bool operator==(const value_storage&, const value_storage&) = default;
};

/// An op reads or writes the memory behind `buffer`. Freeing is a write.
template <handle Value>
struct storage_access {
  Value buffer{};
  bool writes = false;

  friend bool operator==(const storage_access&, const storage_access&) = default;
};

/// What an op does with the memory behind one of its operands, as far as its lifetime goes.
enum class storage_use : std::uint8_t {
  /// It may keep a reference, or hand one on.
  unknown,
  /// It is done with the memory when it ends. No result refers to that, unless `storage_of` says so.
  access,
  /// An access, and the op works just as well if its first result lies at the start of that same memory.
  reusable,
  /// It frees the memory.
  release,
};

/// The constraints on a value's place in an arena.
struct buffer_facts {
  std::uint64_t alignment = 1;
  /// As the IR spells it. Empty for the default one.
  std::string memory_space = {};
  /// False if it may need more than `size_in_bytes` says, as when the target pads its elements, or if it is
  /// memory that something else has allocated, such as a callee.
  bool is_placeable = true;

  friend bool operator==(const buffer_facts&, const buffer_facts&) = default;
};

/// A must-follow edge, or control dependence: `then` must follow `first`, though no value or effect links
/// them. The two are in one block.
template <handle Op>
struct order_edge {
  Op first{};
  Op then{};

  friend bool operator==(const order_edge&, const order_edge&) = default;
};

template <names_handles Ir>
using value_storage_t = value_storage<value_t<Ir>>;
template <names_handles Ir>
using storage_access_t = storage_access<value_t<Ir>>;
template <names_handles Ir>
using order_edge_t = order_edge<op_t<Ir>>;

}  // namespace regraft
