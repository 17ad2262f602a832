// Which intrinsics mean the same in any function.
#pragma once

#include <initializer_list>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace regraft::detail::llvm_rules {

/// Whether a call of the intrinsic may move to another function, if its immediate operands stay constants.
/// Many read or mark their frame, or are answered from what their function shows, and no attribute says
/// which.
///
/// The name is LLVM IR's, with or without its types: `llvm.smax` or `llvm.smax.i32`. Searches a list.
inline bool is_portable_intrinsic(llvm::StringRef name) {
  if (!name.consume_front("llvm.")) return false;
  const auto is_in = [name](std::initializer_list<llvm::StringRef> families) {
    return llvm::any_of(families, [name](llvm::StringRef family) {
      return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
    });
  };
  // These work on registers that a call does not keep.
  if (is_in({"x86.avx.vzeroall", "x86.avx.vzeroupper"})) return false;
  // clang-format off
  return is_in({
      // Integers
      "abs", "smax", "smin", "umax", "umin", "scmp", "ucmp", "bitreverse", "bswap", "ctlz", "cttz", "ctpop",
      "fshl", "fshr", "clmul", "sadd", "uadd", "ssub", "usub", "smul", "umul", "sdiv", "udiv", "sshl", "ushl",
      // Floating point
      "fabs", "copysign", "sqrt", "fma", "fmuladd", "pow", "powi", "exp", "exp2", "exp10", "log", "log2",
      "log10", "ldexp", "frexp", "modf", "sin", "cos", "tan", "sincos", "sincospi", "asin", "acos", "atan",
      "atan2", "sinh", "cosh", "tanh", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum",
      "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "lround", "llround", "lrint",
      "llrint", "canonicalize", "is.fpclass", "fptosi.sat", "fptoui.sat", "fptrunc.round", "convert",
      "arithmetic.fence", "experimental.constrained",
      // Vectors
      "vector", "vp", "masked", "matrix", "vscale", "stepvector", "get.active.lane.mask",
      "experimental.vector", "experimental.vp", "experimental.cttz.elts", "experimental.get.vector.length",
      // Memory and addresses
      "memcpy", "memmove", "memset", "prefetch", "ptrmask", "threadlocal.address", "load.relative",
      // Hints
      "expect",
      // The vector instructions of targets, whose features a new function inherits
      "aarch64.neon", "arm.neon", "x86.sse", "x86.sse2", "x86.sse3", "x86.ssse3", "x86.sse41", "x86.sse42",
      "x86.sse4a", "x86.avx", "x86.avx2", "x86.avx10", "x86.avx512", "x86.avx512bf16", "x86.avx512fp16"});
  // clang-format on
}

}  // namespace regraft::detail::llvm_rules
