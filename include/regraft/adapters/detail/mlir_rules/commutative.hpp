// The ops whose two operands may swap places, for both adapters that read MLIR.
#pragma once

#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>

namespace regraft::detail::mlir_rules {

/// Which payload the sum of two NaNs has is left open, as in LLVM. `maxnumf` and its like are not listed:
/// given two zeros, a target returns the first or the second.
inline constexpr std::string_view commutative_ops =
    "arith.addf arith.addi arith.addui_extended arith.andi arith.maximumf arith.maxsi arith.maxui "
    "arith.minimumf arith.minsi arith.minui arith.mulf arith.muli arith.mulsi_extended arith.mului_extended "
    "arith.ori arith.xori index.add index.and index.maxs index.maxu index.mins index.minu index.mul index.or "
    "index.xor llvm.add llvm.and llvm.fadd llvm.fmul llvm.intr.smax llvm.intr.smin llvm.intr.umax "
    "llvm.intr.umin llvm.mul llvm.or llvm.xor spirv.BitwiseAnd spirv.BitwiseOr spirv.BitwiseXor spirv.FAdd "
    "spirv.FMul spirv.IAdd spirv.IEqual spirv.IMul spirv.INotEqual spirv.LogicalAnd spirv.LogicalOr "
    "stablehlo.add stablehlo.and stablehlo.multiply stablehlo.or stablehlo.xor";

}  // namespace regraft::detail::mlir_rules
