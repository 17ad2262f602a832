// What passes between the library and an adapter when two equal ops become one.
#pragma once

#include <cstddef>
#include <string_view>

#include <regraft/ir/handles.hpp>

namespace regraft {

/// The integer attribute by which `mark_copies` keeps an op apart from its equals.
inline constexpr std::string_view copy_attribute_name = "regraft.copy";

/// The indices of two operands of one op.
struct operand_pair {
  std::size_t first = 0;
  std::size_t second = 1;

  friend constexpr bool operator==(const operand_pair&, const operand_pair&) = default;
};

/// The uses of `duplicate` are to take the results of `kept`, which dominates it, and `duplicate` is to go.
template <handle Op>
struct op_merge {
  Op kept{};
  Op duplicate{};

  friend bool operator==(const op_merge&, const op_merge&) = default;
};

template <detail::names_handles Ir>
using op_merge_t = op_merge<op_t<Ir>>;

}  // namespace regraft
