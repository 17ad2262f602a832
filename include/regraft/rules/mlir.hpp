// The constraint rules of the upstream MLIR ops that tensor programs use, and of some of
// TensorFlow's.
#pragma once

#include <regraft/analysis/constraint_table.hpp>

namespace regraft {

/// `arith`, `math`, `index`, `complex`, `tensor` and `linalg`, and common ops of `shape`, `bufferization`,
/// `memref`, `vector` and `affine`.
inline void add_mlir_rules(constraint_table& table) {
  using namespace common_rules;
  for (const char* dialect : {"arith.", "math.", "index.", "complex."}) table.add(dialect, "*", elementwise);
  table.add("arith.", "select", {.rank = "r", .shape = "s", .form = rule_form::selection, .folds = true});

  table.add("tensor.", "bitcast cast", elementwise);
  table.add("tensor.", "collapse_shape concat gather", rearranging);
  table.add("tensor.", "extract from_elements", fixed_shape);
  table.add("tensor.", "rank", {.rank = "-", .shape = "-", .value = "r-", .folds = true});
  table.add("tensor.", "dim", size_query);
  table.add("tensor.", "empty generate", {.rank = "-"});
  table.add("tensor.", "expand_shape extract_slice splat", {.rank = "-", .shape = "-v", .folds = true});
  table.add("tensor.", "reshape", {.rank = "-s", .shape = "-v", .folds = true});
  table.add("tensor.", "pad", resizing);
  constexpr constraint_rule into_second{
      .rank = "-r-", .shape = "-s-", .form = rule_form::broadcast, .folds = true};
  table.add("tensor.", "insert insert_slice scatter", into_second);

  table.add("linalg.", "*", {.form = rule_form::destination});
  table.add("linalg.", "pack unpack", into_second);
  table.add("linalg.", "index", fixed_shape);

  table.add("shape.", "shape_of", shape_query);
  table.add("shape.", "dim", size_query);
  table.add("shape.", "broadcast to_extent_tensor", rearranging);
  table.add("shape.", "const_shape const_size get_extent index_to_size num_elements size_to_index",
            fixed_shape);
  table.add("affine.", "apply max min", fixed_shape);
  table.add("vector.", "broadcast extract fma insert reduction", fixed_shape);

  // Stores change a buffer's contents, and constraints do not follow them.
  constexpr constraint_rule bridge{.rank = "r", .shape = "s", .value = ""};
  table.add("bufferization.", "to_buffer to_tensor", bridge);
  table.add("memref.", "alloc alloca", {.rank = "-", .value = ""});
  table.add("memref.", "dim", size_query);
  table.add("", "affine.load memref.load vector.load", {.rank = "-", .shape = "-", .value = ""});

  // The ops that MLIR 20 or 21 has and MLIR 22 has renamed or dropped.
  table.add("bufferization.", "to_memref", bridge);
  table.add("tensor.", "pack unpack", into_second);
  table.add("vector.", "extractelement insertelement splat", fixed_shape);
}

/// The conditionals and sequential loops of `scf` and `affine`.
inline void add_mlir_control_flow_rules(constraint_table& table) {
  table.add("", "affine.if scf.execute_region scf.if scf.index_switch", {.form = rule_form::choice});
  table.add("", "affine.for scf.for scf.while", {.form = rule_form::loop});
}

inline void add_tensorflow_rules(constraint_table& table) {
  table.add(
      "tf.",
      "Abs Add AddV2 Cast Const Div Exp Identity Log Maximum Minimum Mul Neg Relu Sigmoid Sqrt Sub Tanh",
      common_rules::elementwise);
  table.add("tf.", "Rank", {.rank = "-", .shape = "-", .value = "r-", .folds = true});
  table.add("tf.", "Shape", common_rules::shape_query);
}

}  // namespace regraft
