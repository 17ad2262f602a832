// The constraint rules of StableHLO and CHLO.
#pragma once

#include <string_view>

#include <regraft/analysis/constraint_table.hpp>

namespace regraft {
namespace detail {

inline void add_chlo_rules(constraint_table& table) {
  using namespace common_rules;
  table.add("chlo.",
            "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e broadcast_add broadcast_and "
            "broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide broadcast_maximum "
            "broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma "
            "broadcast_power broadcast_remainder broadcast_select broadcast_shift_left "
            "broadcast_shift_right_arithmetic broadcast_shift_right_logical broadcast_subtract broadcast_xor "
            "broadcast_zeta conj cosh digamma erf erf_inv erfc is_inf is_neg_inf is_pos_inf lgamma mulhi "
            "next_after polygamma sinh square tan zeta",
            // Not `elementwise`, since an attribute may align dimensions otherwise than from the right.
            rearranging);
  table.add("chlo.", "constant", fixed_shape);
  table.add("chlo.", "constant_like",
            {.rank = "r", .shape = "s", .value = "s", .form = rule_form::broadcast, .folds = true});
  table.add("chlo.", "ragged_dot top_k", from_shapes);
  // Its body works on whole slices, and may compute their shapes.
  table.add("chlo.", "scan", {.form = rule_form::slicing_loop});
}

}  // namespace detail

/// `custom_call` and `composite` have no rule, since their names say nothing of what they do.
inline void add_stablehlo_rules(constraint_table& table) {
  using namespace common_rules;
  constexpr std::string_view dialect = "stablehlo.";
  table.add(
      dialect,
      "abs add and atan2 cbrt ceil clamp compare complex convert cosine count_leading_zeros divide "
      "exponential exponential_minus_one floor imag is_finite log log_plus_one logistic maximum minimum "
      "multiply negate not or popcnt power real reduce_precision remainder round_nearest_afz "
      "round_nearest_even rsqrt select shift_left shift_right_arithmetic shift_right_logical sign sine "
      "sqrt subtract tan tanh uniform_dequantize uniform_quantize xor",
      elementwise);
  table.add(dialect,
            "batch_norm_grad batch_norm_inference batch_norm_training cholesky dynamic_update_slice "
            "select_and_scatter",
            like_first);
  // Even where attributes give the shape, a bounded dimension takes its size from the operand.
  table.add(dialect,
            "bitcast_convert broadcast broadcast_in_dim concatenate gather get_tuple_element reshape reverse "
            "slice torch_index_select transpose tuple",
            rearranging);
  table.add(dialect, "dynamic_slice pad", {.rank = "r-", .shape = "s-", .folds = true});
  table.add(dialect,
            "convolution dot dot_general einsum fft map reduce reduce_window rng_bit_generator scatter sort "
            "triangular_solve unary_einsum",
            from_shapes);
  table.add(dialect, "constant iota", fixed_shape);
  table.add(dialect, "optimization_barrier", {.form = rule_form::pairwise, .folds = true});

  table.add(dialect, "get_dimension_size", size_query);
  table.add(dialect, "real_dynamic_slice set_dimension_size", resizing);
  table.add(dialect, "dynamic_broadcast_in_dim dynamic_reshape",
            {.rank = "-s", .shape = "-v", .folds = true});
  table.add(dialect, "dynamic_iota", {.rank = "s", .folds = true});
  table.add(dialect, "dynamic_pad", {.rank = "r-", .shape = "s-v", .folds = true});
  table.add(dialect, "dynamic_gather", {.rank = "rrs", .shape = "ssv", .folds = true});
  table.add(dialect, "dynamic_conv", {.rank = "r-", .shape = "ssv"});

  // The results of these depend on random numbers, on the host or on other devices.
  table.add(dialect, "rng", {.rank = "--s", .shape = "--v", .value = ""});
  table.add(dialect, "infeed partition_id recv replica_id", {.rank = "-", .shape = "-", .value = ""});
  table.add(dialect,
            "all_gather all_reduce all_to_all collective_broadcast collective_permute cross-replica-sum "
            "reduce_scatter",
            {.rank = "r", .shape = "s", .value = ""});
  // A token holds nothing.
  table.add(dialect, "after_all create_token outfeed send", {.rank = "-", .shape = "-", .value = "-"});

  table.add(dialect, "case if", {.form = rule_form::choice});
  table.add(dialect, "while", {.form = rule_form::loop});
  table.add("sdy.", "propagation_barrier reshard sharding_constraint", elementwise);
  detail::add_chlo_rules(table);
}

}  // namespace regraft
