// What inlining knows of MLIR's ops and attributes. Both adapters that read MLIR ask.
#pragma once

#include <cstddef>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>
#include <regraft/adapters/detail/mlir_rules/functions.hpp>

namespace regraft::detail::mlir_rules {

/// Their regions may hold whatever a function may, but for affine ops and stack cells.
inline constexpr std::string_view ops_that_hold_any_code =
    "affine.for affine.if affine.parallel scf.execute_region scf.for scf.forall scf.if scf.index_switch "
    "scf.parallel scf.while stablehlo.case stablehlo.if stablehlo.while";

/// How many of those may stand around a call.
inline constexpr std::size_t deepest_inlining = 64;

constexpr bool is_lowered_with_cell(std::string_view name) {
  return has_word("memref.copy vector.transfer_read vector.transfer_write", name);
}

/// For an attribute of a callee: its body means the same without it, if the caller has the same settings.
constexpr bool may_be_lost_with_function(std::string_view name) {
  return has_word("function_type llvm.emit_c_interface sym_name sym_visibility", name) ||
         (name != "optimize_none" && has_word(inherited_attributes, name));
}

/// For an attribute of a callee's parameter or result: it is a promise or a note, and asks for nothing.
constexpr bool may_be_lost_with_parameter(std::string_view name) {
  return has_word("jax.arg_info jax.result_info llvm.align llvm.noalias llvm.nonnull llvm.noundef", name);
}

}  // namespace regraft::detail::mlir_rules
