// The rules of regraft-constraints and of regraft-partition.
#pragma once

#include <regraft/rules/mlir.hpp>
#include <regraft/rules/onnx.hpp>
#include <regraft/rules/stablehlo.hpp>
#include <regraft/rules/tosa.hpp>

namespace regraft::passes::detail {

inline constraint_table rules_for_dataflow() {
  constraint_table table;
  regraft::add_mlir_rules(table);
  regraft::add_tensorflow_rules(table);
  regraft::add_stablehlo_rules(table);
  regraft::add_tosa_rules(table);
  regraft::add_onnx_rules(table);
  // The example policy of TensorFlow's pass.
  table.add("test.", "OpA", common_rules::shape_query);
  table.add("test.", "OpB", {.rank = "-", .shape = "-", .value = "s-", .folds = true});
  return table;
}

inline const constraint_table& all_constraint_rules() {
  static const constraint_table rules = [] {
    constraint_table table = rules_for_dataflow();
    regraft::add_mlir_control_flow_rules(table);
    return table;
  }();
  return rules;
}

/// For start values from attributes, where the pass does as TensorFlow's: `scf` and `affine` only pass values
/// on, a select is elementwise, and to need the contents of an empty tensor is an error.
inline const constraint_table& rules_for_attributes() {
  static const constraint_table rules = rules_for_dataflow()
                                            .add("arith.", "select", common_rules::rearranging)
                                            .add("tensor.", "empty", {.rank = "-", .value = ""});
  return rules;
}

}  // namespace regraft::passes::detail
