// What passes between the library and an adapter when two equal ops become one.
#pragma once

#include <cstddef>
#include <string_view>

#include <regraft/ir/handles.hpp>

namespace regraft {

/// The integer attribute that `mark_copies` sets, so that CSE does not merge a copy with its original.
inline constexpr std::string_view copy_attribute_name = "regraft.copy";

/// The indices of two operands of one op.
struct operand_pair {
  std::size_t first = 0;
  std::size_t second = 1;

  friend constexpr bool operator==(const operand_pair&, const operand_pair&) = default;
};

/// A proposed merge: `duplicate` would be erased, and its uses would take the results of `kept`, which
/// dominates it.
template <handle Op>
struct op_merge {
  Op kept{};
  Op duplicate{};

  friend bool operator==(const op_merge&, const op_merge&) = default;
};

template <names_handles Ir>
using op_merge_t = op_merge<op_t<Ir>>;

}  // namespace regraft
