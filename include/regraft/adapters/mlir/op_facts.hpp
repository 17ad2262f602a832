// What the MLIR adapter knows about a kind of op, and the hook that lets a compiler add to it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <mlir/IR/OperationSupport.h>

#include <regraft/ir/effects.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft {

/// The ops that make up a new function and its call. They need not be registered. The function is given
/// `sym_name`, `sym_visibility` and `function_type`.
struct mlir_function_ops {
  std::string function = "func.func";
  std::string return_op = "func.return";
  std::string call = "func.call";
  std::string callee_attribute = "callee";
};

/// Holds for every op of one name. The default value describes an op that nobody knows.
struct mlir_op_facts {
  /// Empty: each op is asked through MLIR's interfaces, and has unknown effects if it has none.
  std::optional<op_effects> effects;
  /// For each of its regions. Where `runs` is `unknown`, each op is asked through MLIR's interfaces.
  region_facts regions;
  /// Set on a function: code in it may be outlined, into these ops.
  std::optional<mlir_function_ops> outlines_to;
  /// Set on a direct call whose operands are the callee's parameters: the attribute that names the callee.
  std::string callee_attribute;
  /// Set on an op that can wrap others: the terminator of its region.
  std::string yield_op;

  /// Empty: an op counts as a terminator if it is the last of a block that needs one.
  std::optional<bool> is_terminator;
  /// As a terminator with no successors, it hands its operands to the op or the caller around it.
  bool is_yield = true;
  bool is_constant = false;
  /// Its results are the operands of the yields of its regions, and nothing else depends on their number.
  bool yields_results = false;
  /// Further operands become further arguments of its regions.
  bool forwards_operands = false;

  /// It is legal only in the block where it stands. An op around it may still move.
  bool needs_parent = false;
  /// It depends on an op further out, or on the stack frame, so no op around it can be outlined.
  bool needs_ancestor = false;
  /// It looks at the constants among its operands, so those cannot be passed to it.
  bool needs_constants = false;
  /// No call to a new function may stand anywhere in its regions.
  bool forbids_calls = false;
};

/// Called once for each op name that an adapter meets, with the facts that it would otherwise use.
using mlir_op_hook = std::function<void(mlir::OperationName, mlir_op_facts&)>;

}  // namespace regraft
