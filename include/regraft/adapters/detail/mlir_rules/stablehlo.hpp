// The ops of StableHLO and CHLO, from their specification, for both adapters that read MLIR.
//
// This is an allow-list, and names each op in full. An op that is not listed stays unknown.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>
#include <regraft/adapters/detail/mlir_rules/forms.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::mlir_rules {

/// What running an op may do. The first five only compute, and differ in when they may trap.
enum class hlo_effects : std::uint8_t {
  pure,
  static_shapes,  ///< If a shape is dynamic: shapes that disagree are undefined behaviour.
  division,       ///< The same, and on anything but floats.
  indexing,       ///< The same, and if it promises sorted or unique indices.
  may_trap,
  /// It goes if it is unused, but is not merged or copied, and stays in its block.
  unique,
  /// It keeps its place among all ops with effects.
  ordered,
  custom_call,  ///< Ordered, unless it only computes tensors from tensors.
  composite,    ///< Ordered, unless its decomposition only computes.
};

struct hlo_ops {
  std::string_view dialect;
  hlo_effects effects;
  op_form form;
  /// With single spaces between them.
  std::string_view names;
  /// It takes a shape, which must be a constant by the time that it is compiled.
  bool needs_constants = false;
};

inline constexpr std::array hlo_op_rows = std::to_array<hlo_ops>({
    {"stablehlo", hlo_effects::pure, op_form::constant, "constant"},
    {"stablehlo", hlo_effects::pure, op_form::yield, "return"},
    {"stablehlo", hlo_effects::pure, op_form::plain,
     "get_dimension_size get_tuple_element iota partition_id replica_id tuple"},
    // The start of a dynamic slice is clamped, and the state of `rng_bit_generator` is an operand.
    {"stablehlo", hlo_effects::static_shapes, op_form::plain,
     "abs add and atan2 batch_norm_grad batch_norm_inference batch_norm_training bitcast_convert broadcast "
     "broadcast_in_dim cbrt ceil cholesky clamp compare complex concatenate convert convolution cosine "
     "count_leading_zeros dot dot_general dynamic_slice dynamic_update_slice einsum exponential "
     "exponential_minus_one fft floor imag is_finite log log_plus_one logistic maximum minimum multiply "
     "negate not or pad popcnt power real reduce_precision reshape reverse rng_bit_generator "
     "round_nearest_afz round_nearest_even rsqrt select shift_left shift_right_arithmetic "
     "shift_right_logical sign sine slice sqrt subtract tan tanh transpose triangular_solve unary_einsum "
     "uniform_dequantize uniform_quantize xor"},
    {"stablehlo", hlo_effects::division, op_form::plain, "divide remainder"},
    {"stablehlo", hlo_effects::indexing, op_form::plain, "gather"},
    {"stablehlo", hlo_effects::may_trap, op_form::plain, "set_dimension_size torch_index_select"},
    {"stablehlo", hlo_effects::may_trap, op_form::plain,
     "dynamic_broadcast_in_dim dynamic_conv dynamic_gather dynamic_iota dynamic_pad dynamic_reshape "
     "real_dynamic_slice",
     true},

    {"stablehlo", hlo_effects::static_shapes, op_form::closed_body,
     "map reduce reduce_window select_and_scatter sort"},
    {"stablehlo", hlo_effects::indexing, op_form::closed_body, "scatter"},
    {"stablehlo", hlo_effects::pure, op_form::conditional, "case if"},
    // It may never end. But a program is only the ops that its results need, so an unused loop may go.
    {"stablehlo", hlo_effects::may_trap, op_form::loop, "while"},
    {"stablehlo", hlo_effects::composite, op_form::closed_body, "composite"},

    // Two barriers that became one would let the work behind them become one too.
    {"stablehlo", hlo_effects::unique, op_form::plain, "after_all create_token optimization_barrier"},
    {"stablehlo", hlo_effects::ordered, op_form::plain,
     "all_gather all_to_all async_done collective_broadcast collective_permute cross-replica-sum infeed "
     "outfeed recv send"},
    {"stablehlo", hlo_effects::ordered, op_form::closed_body, "all_reduce async_start reduce_scatter"},
    {"stablehlo", hlo_effects::ordered, op_form::plain, "rng", true},
    {"stablehlo", hlo_effects::custom_call, op_form::plain, "custom_call"},

    {"chlo", hlo_effects::pure, op_form::constant, "constant"},
    {"chlo", hlo_effects::static_shapes, op_form::plain,
     "_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e broadcast_add broadcast_and "
     "broadcast_atan2 broadcast_compare broadcast_complex broadcast_maximum broadcast_minimum "
     "broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma broadcast_power "
     "broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic broadcast_shift_right_logical "
     "broadcast_subtract broadcast_xor broadcast_zeta conj constant_like cosh digamma erf erf_inv erfc "
     "is_inf is_neg_inf is_pos_inf lgamma mulhi next_after polygamma sinh square tan top_k zeta"},
    {"chlo", hlo_effects::division, op_form::plain, "broadcast_divide broadcast_remainder"},
    {"chlo", hlo_effects::may_trap, op_form::plain, "ragged_dot"},
    {"chlo", hlo_effects::static_shapes, op_form::closed_body, "scan"},
});

/// The attribute by which a composite names its function. It is no call, so the signature stays as it is.
inline constexpr std::string_view decomposition = "decomposition";

/// Null for an op that is not listed.
constexpr const hlo_ops* find_hlo_op(std::string_view name) { return find_row(hlo_op_rows, name); }

/// What the rules ask of one op. `is_set` is false for an attribute that is absent, `false` or `[]`.
template <class Reader>
concept hlo_op_reader = requires(Reader& op, std::string_view attribute) {
  { op.has_static_shapes() } -> std::same_as<bool>;
  { op.gives_floats() } -> std::same_as<bool>;
  { op.maps_tensors_to_tensors() } -> std::same_as<bool>;
  { op.is_set(attribute) } -> std::same_as<bool>;
  { op.decomposition_effects() } -> std::same_as<op_effects>;
};

template <hlo_op_reader Reader>
op_effects effects_of(hlo_effects rule, Reader op) {
  switch (rule) {
    case hlo_effects::pure:
      return {};
    case hlo_effects::static_shapes:
      return {.may_trap = !op.has_static_shapes()};
    case hlo_effects::division:
      return {.may_trap = !op.has_static_shapes() || !op.gives_floats()};
    case hlo_effects::indexing:
      return {.may_trap =
                  !op.has_static_shapes() || op.is_set("indices_are_sorted") || op.is_set("unique_indices")};
    case hlo_effects::may_trap:
      return {.may_trap = true};
    case hlo_effects::unique:
      return {.allocates = true};
    case hlo_effects::custom_call: {
      const bool only_computes = op.maps_tensors_to_tensors() && !op.is_set("has_side_effect") &&
                                 !op.is_set("output_operand_aliases") && !op.is_set("called_computations");
      return only_computes ? op_effects{.may_trap = true} : unknown_effects;
    }
    case hlo_effects::composite:
      return op.decomposition_effects();
    case hlo_effects::ordered:
      break;
  }
  return unknown_effects;
}

/// The effects of a composite whose function has this body. `callee_of(op)` gives the body that a call or a
/// composite runs, if it can be read. A function that is recursive, or too long to read each time, is
/// unknown.
template <class Ir, std::invocable<typename Ir::op> CalleeOf>
op_effects effects_of_decomposition(Ir& ir, typename Ir::region body, CalleeOf callee_of) {
  constexpr std::size_t most_ops = 1024;
  op_effects sum;
  std::vector<typename Ir::region> open{body};
  for (std::size_t read = 0; !open.empty();) {
    const auto next = open.back();
    open.pop_back();
    for (const auto block : ir.blocks(next)) {
      for (const auto op : ir.ops(block)) {
        if (const auto callee = callee_of(op)) {
          open.push_back(*callee);
        } else {
          sum |= ir.effects(op);
        }
        if (++read > most_ops || !is_effect_free(sum) || sum.convergent) return unknown_effects;
        for (const auto inner : ir.regions(op)) open.push_back(inner);
      }
      // Branches may loop for ever.
      sum.may_trap = sum.may_trap || !ir.successors(block).empty();
    }
  }
  return sum;
}

}  // namespace regraft::detail::mlir_rules
