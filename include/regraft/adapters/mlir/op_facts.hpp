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

/// Facts that hold for every op of one name. The default value describes an unknown op.
struct mlir_op_facts {
  /// If empty, each op's effects come from MLIR's interfaces, and are unknown if it has none.
  std::optional<op_effects> effects;
  /// Applies to each of the op's regions. If `runs` is `unknown`, MLIR's interfaces are asked for each op.
  region_facts regions;
  /// Set this on a function op to allow outlining from it. It names the ops to create.
  std::optional<mlir_function_ops> outlines_to;
  /// Set this on a direct call whose operands are the callee's arguments. It is the attribute that names the
  /// callee.
  std::string callee_attribute;
  /// Set this on an op that can wrap other ops. It is the name of its region's terminator.
  std::string yield_op;

  /// If empty, an op counts as a terminator if it is the last of a block that needs one.
  std::optional<bool> is_terminator;
  /// If the op is a terminator with no successors, it returns its operands to the enclosing op or to the
  /// caller.
  bool is_yield = true;
  bool is_constant = false;
  /// Its results are the operands of the yields of its regions, and nothing else depends on their number.
  bool yields_results = false;
  /// Operands that are appended to the op become arguments of its regions, so it can be isolated.
  bool forwards_operands = false;

  /// It is legal only in the block where it stands. An op around it may still move.
  bool needs_parent = false;
  /// It depends on an op further out, or on the stack frame, so no op around it can be outlined.
  bool needs_ancestor = false;
  /// It requires its constant operands to stay constants, so outlining copies them and never passes them.
  bool needs_constants = false;
  /// No call to a new function may stand anywhere in its regions.
  bool forbids_calls = false;
};

/// Called once for each op name that an adapter meets. It gets the facts that the adapter worked out, and may
/// change them.
using mlir_op_hook = std::function<void(mlir::OperationName, mlir_op_facts&)>;

}  // namespace regraft
