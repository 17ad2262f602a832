// The constraint rules of TOSA 1.0, and of the shape ops that follow it.
#pragma once

#include <string_view>

#include <regraft/analysis/constraint_table.hpp>

namespace regraft {

inline void add_tosa_rules(constraint_table& table) {
  using namespace common_rules;
  constexpr std::string_view dialect = "tosa.";
  table.add(dialect,
            "abs add apply_scale arithmetic_right_shift bitwise_and bitwise_not bitwise_or bitwise_xor cast "
            "ceil clamp clz cos equal erf exp floor greater greater_equal identity intdiv log logical_and "
            "logical_left_shift logical_not logical_or logical_right_shift logical_xor maximum minimum pow "
            "reciprocal rsqrt select sigmoid sin sub tanh",
            elementwise);
  // Shifts, zero points and biases come last, and give no extent.
  table.add(dialect, "mul", {.rank = "rr-", .shape = "ss-", .form = rule_form::broadcast, .folds = true});
  table.add(dialect, "negate", {.rank = "r-", .shape = "s-", .form = rule_form::broadcast, .folds = true});
  table.add(dialect, "cast_from_block_scaled cast_to_block_scaled rescale scatter table", like_first);
  table.add(dialect, "conv2d conv3d depthwise_conv2d matmul transpose_conv2d", {.rank = "-", .shape = "ss-"});
  table.add(dialect, "avg_pool2d max_pool2d", {.rank = "-", .shape = "s-"});
  table.add(dialect, "argmax fft2d matmul_t_block_scaled rfft2d", from_shapes);
  table.add(dialect,
            "concat gather reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum reverse",
            rearranging);
  // In MLIR 20 the permutation is a second operand.
  table.add(dialect, "transpose", resizing);

  // An extent of -1 is taken from the data's shape.
  table.add(dialect, "reshape", {.rank = "-s", .shape = "sv", .folds = true});
  table.add(dialect, "slice tile", resizing);
  table.add(dialect, "pad", {.rank = "r-", .shape = "sv-", .folds = true});
  table.add(dialect, "resize", {.rank = "-", .shape = "sv"});
  table.add(dialect, "dim", size_query);
  table.add(dialect,
            "add_shape concat_shape const const_shape div_ceil_shape div_floor_shape exp2_shape "
            "log2_ceil_shape log2_floor_shape max_shape min_shape mod_shape mul_shape slice_shape sub_shape",
            fixed_shape);

  table.add(dialect, "cond_if", {.form = rule_form::choice});
  table.add(dialect, "while_loop", {.form = rule_form::loop});

  // The ops that MLIR 20 has and MLIR 21 has renamed or dropped.
  table.add(dialect, "int_div", elementwise);
  table.add(dialect, "reduce_prod", rearranging);
  table.add(dialect, "fully_connected", {.rank = "-", .shape = "ss-"});
}

}  // namespace regraft
