// Which intrinsics mean the same in any function.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

namespace regraft::detail::llvm_rules {

/// Whether a call of the intrinsic may move to another function, if its immediate operands stay constants.
/// Many read or mark their frame, or are answered from what their function shows, and no attribute says
/// which.
///
/// The name is LLVM IR's, with or without its types: `llvm.smax` or `llvm.smax.i32`.
inline bool is_portable_intrinsic(llvm::StringRef name) {
  // clang-format off
  static const llvm::StringSet<> families{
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
      "strip.invariant.group",
      // Hints
      "expect",
      // The vector instructions of targets, whose features a new function inherits
      "aarch64.neon", "arm.neon", "x86.sse", "x86.sse2", "x86.sse3", "x86.ssse3", "x86.sse41", "x86.sse42",
      "x86.sse4a", "x86.avx", "x86.avx2", "x86.avx10", "x86.avx512", "x86.avx512bf16", "x86.avx512fp16"};
  // clang-format on
  // These two work on registers that a call does not keep.
  if (!name.consume_front("llvm.") || name.starts_with("x86.avx.vzero")) return false;
  for (auto end = name.find('.'); end != llvm::StringRef::npos; end = name.find('.', end + 1)) {
    if (families.contains(name.take_front(end))) return true;
  }
  return families.contains(name);
}

}  // namespace regraft::detail::llvm_rules
