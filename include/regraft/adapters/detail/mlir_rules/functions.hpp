// What the attributes of an `llvm.func` mean for outlining and merging. Lowering hands the attributes of a
// `func.func` on to an `llvm.func`, so they mean the same there.
#pragma once

#include <array>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>

namespace regraft::detail::mlir_rules {

/// They say how code is compiled, so a new function takes them from its caller.
inline constexpr std::string_view inherited_attributes =
    "convergent denormal_fp_math denormal_fp_math_f32 fp_contract frame_pointer no_infs_fp_math "
    "no_nans_fp_math no_signed_zeros_fp_math no_unwind optimize_none prefer_vector_width "
    "reciprocal_estimates regraft.backend "
    "section spirv.target_env target_cpu target_features tune_cpu uwtable_kind vscale_range";

/// The function's code must stay in it: a collector needs a safepoint at each call, and Arm's matrix
/// extension changes modes around one.
inline constexpr std::string_view code_keeping_attributes =
    "arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za arm_preserves_za arm_streaming "
    "arm_streaming_compatible garbageCollector";

/// They make the function's own entry observable, so it is not merged with another.
inline constexpr std::string_view identity_attributes = "instrument_function_entry instrument_function_exit";

/// They describe the function as a whole, or its symbol, and nothing inherits them.
inline constexpr std::string_view whole_function_attributes =
    "CConv alignment always_inline arg_attrs comdat dso_local function_entry_count function_type inline_hint "
    "intel_reqd_sub_group_size linkage memory_effects no_inline personality reqd_work_group_size res_attrs "
    "sym_name sym_visibility unnamed_addr vec_type_hint visibility_ will_return work_group_size_hint";

/// Lowering or the linker names such a function from outside, whatever its visibility.
inline constexpr std::array<std::string_view, 3> exporting_attributes{"comdat", "gpu.kernel",
                                                                      "llvm.emit_c_interface"};

/// Attributes of a memory access. An alias scope holds from its declaration on, and an access group within
/// its loop, so an access that leaves its function loses them.
inline constexpr std::string_view function_scoped_attributes = "access_groups alias_scopes noalias_scopes";

/// The list of LLVM's own attributes that MLIR has no name for.
inline constexpr std::string_view passthrough = "passthrough";

}  // namespace regraft::detail::mlir_rules
