// What the reference IR knows about one kind of op.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <regraft/ir/effects.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft::reference {

namespace detail {
struct op_description;
struct row_origins;
}  // namespace detail

/// Remembers which standard row a row was copied from. Only `op_table` and the adapter look inside.
class row_origin {
  friend struct detail::row_origins;
  const detail::op_description* description_ = nullptr;
};

/// How an op's operands, regions, successors and results are wired. Control operands, such as a condition or
/// a loop's bounds, come first and are not passed on.
enum class op_shape : std::uint8_t {
  unknown,       ///< Nothing is known of its regions, and as the last op of a block it may be a terminator.
  plain,         ///< Nothing is known to flow into or out of its regions.
  constant,      ///< No operands, and one result that is free to copy.
  symbol_table,  ///< One unordered block of symbols.
  function,      ///< Has `sym_name` and `function_type`, and a body unless it is a declaration.
  call,          ///< Passes its operands to the function that `symbol` names, and takes its results.
  yield,         ///< Ends a block, and hands its operands to the parent op.
  condition,     ///< Ends the first region of a `while_loop`.
  exit,          ///< Ends a block in some other way.
  branch,        ///< Ends a block. With several successors, segment sizes share out the operands.
  scope,         ///< Operands become each region's arguments, and what a region yields becomes the results.
  for_loop,      ///< An induction variable, then values carried from operands through yields to results.
  while_loop,    ///< The first region tests, and forwards values to the second or to the results.
};

/// What an op does with the memory that its operands name.
enum class memory_role : std::uint8_t {
  none,
  heap_cell,   ///< Its result is new memory.
  stack_cell,  ///< Its result is new memory that ends with the function.
  view,        ///< Its result is a part of its first operand.
  access,      ///< Touches only what its operands name, and keeps no reference.
  in_place,    ///< Overwrites its first operand, which its first result names, and only reads the others.
};

/// Describes one kind of op. The text that a row refers to must outlive the table.
struct op_row {
  /// An op's name, or a prefix and `*`.
  std::string_view name = {};
  op_shape shape = op_shape::unknown;
  op_effects effects = unknown_effects;
  region_facts regions = {};
  std::uint8_t control_operands = 0;
  memory_role memory = memory_role::none;
  /// Two operands and a result, all of one type.
  bool binary = false;
  /// The only trap is a last operand of 0 or -1.
  bool divides = false;
  /// Its definition fixes its operands and arguments, so captures cannot be added to them.
  bool fixed_operands = true;
  /// Its verifier may look at its ancestors or at the producers of its operands, so neither may change.
  bool bound_in_place = false;
  /// What the name of its parent op starts with.
  std::string_view parent = {};
  /// Attributes that must name a symbol. A call's first one names the callee.
  std::array<std::string_view, 2> symbols = {};
  /// For each region, the attribute that lists a dictionary for each data argument.
  std::array<std::string_view, 2> argument_lists = {};
  /// The attribute that lists a dictionary for each data result.
  std::string_view result_list = {};
  /// Further attributes that its definition names, with spaces between them. They are kept as properties.
  std::string_view declared = {};
  /// If set, values of this type are control tokens. They follow the data, and a region has one for each
  /// data argument.
  std::string_view token_type = {};
  /// If it gives a tensor or a memref, it may trap unless all sizes and positions are static.
  bool needs_static_shapes = false;
  /// In the standard rows of the tensor dialects, `effects` is an upper bound that the adapter narrows for
  /// each op. A copy of such a row keeps that behaviour unless you change its `effects`.
  row_origin origin = {};
};

}  // namespace regraft::reference
