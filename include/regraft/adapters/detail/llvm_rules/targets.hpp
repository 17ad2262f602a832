// What calling conventions and targets allow of a call. A convention is LLVM's number for it, which is also
// the value of MLIR's `CConv`.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/CallingConv.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/TargetParser/Triple.h>

namespace regraft::detail::llvm_rules {

/// Whether a program may rely on a call marked `tail` to reuse its caller's frame, when both have this
/// convention. For `fastcc` it may under `llc -tailcallopt`, which the IR does not show.
inline bool guarantees_tail_calls(llvm::CallingConv::ID convention) {
  using namespace llvm::CallingConv;
  return llvm::is_contained({Tail, SwiftTail, GHC, HiPE, Fast}, convention);
}

/// Whether a function with this convention can call an ordinary one. A graphics shader cannot, and the
/// conventions of some runtimes keep state in registers, or have no C stack.
inline bool can_call_under(llvm::CallingConv::ID convention) {
  using namespace llvm::CallingConv;
  // clang-format off
  return llvm::is_contained({
      C, Fast, Cold, Tail, Swift, SwiftTail, PreserveMost, PreserveAll, PreserveNone, CXX_FAST_TLS,
      X86_StdCall, X86_FastCall, X86_ThisCall, X86_VectorCall, X86_RegCall, X86_64_SysV, Win64, ARM_APCS,
      ARM_AAPCS, ARM_AAPCS_VFP, AArch64_VectorCall, AArch64_SVE_VectorCall, RISCV_VectorCall, M68k_RTD,
      PTX_Kernel, PTX_Device, SPIR_FUNC, SPIR_KERNEL, AMDGPU_KERNEL}, convention);
  // clang-format on
}

/// The convention of a new function that is called under `caller`.
inline llvm::CallingConv::ID callee_convention(llvm::CallingConv::ID caller) {
  using namespace llvm::CallingConv;
  return caller == SPIR_KERNEL || caller == SPIR_FUNC ? SPIR_FUNC : C;
}

/// Whether parameters and results may come and go. Kernels, interrupt handlers and Swift fix theirs.
inline bool has_free_signature(llvm::CallingConv::ID convention) {
  using namespace llvm::CallingConv;
  return llvm::is_contained({C, Fast, Cold, SPIR_FUNC}, convention);
}

/// What a target's code generator can do for a call.
struct target_calls {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  bool has_calls = true;
  std::size_t max_parameters = unlimited;
  /// Before they are packed into a struct.
  std::size_t max_results = unlimited;
};

/// A module that names no target is compiled for the machine at hand.
inline target_calls calls_on(const llvm::Triple& target) {
  using enum llvm::Triple::ArchType;
  if (target.isBPF()) return {.max_parameters = 5, .max_results = 1};
  // clang-format off
  return {.has_calls = target.isRISCV() || llvm::is_contained({
      UnknownArch, aarch64, aarch64_32, aarch64_be, amdgcn, arc, arm, armeb, avr, csky, hexagon, lanai,
      loongarch32, loongarch64, m68k, mips, mips64, mips64el, mipsel, msp430, nvptx, nvptx64, ppc, ppc64,
      ppc64le, ppcle, sparc, sparcel, sparcv9, spir, spir64, spirv32, spirv64, systemz, thumb, thumbeb, ve,
      wasm32, wasm64, x86, x86_64, xcore, xtensa}, target.getArch())};
  // clang-format on
}

/// A GPU has to assume the worst of an unknown callee, and some targets have no such calls.
inline bool has_cheap_indirect_calls(const llvm::Triple& target) {
  return target.getArch() == llvm::Triple::UnknownArch || target.isX86() || target.isAArch64() ||
         target.isARM() || target.isThumb() || target.isRISCV();
}

/// With AVX-512, a wider vector takes one register if `min-legal-vector-width` is above this, and else two.
inline constexpr std::uint64_t widest_unsplit_vector = 256;

/// Whether a constraint of inline assembly wants a constant. GCC reserves `I` to `P` for each target's ranges
/// of constants. The last three are x86's.
inline bool is_immediate_constraint(llvm::StringRef code) {
  return code.size() == 1 && llvm::StringRef{"insEFIJKLMNOPeZC"}.contains(code.front());
}

/// Whether inline assembly wants a constant for an operand that is none. `is_constant` takes its index.
template <std::predicate<unsigned> IsConstant>
bool has_computed_immediate(llvm::StringRef constraints, IsConstant is_constant) {
  const auto wants_constant = [](const auto& choice) {
    return llvm::all_of(choice.Codes, is_immediate_constraint);
  };
  unsigned index = 0;
  for (const auto& constraint : llvm::InlineAsm::ParseConstraints(constraints)) {
    if (!constraint.hasArg() || is_constant(index++) || constraint.isIndirect) continue;
    // The other operands may rule out every alternative but one.
    if (constraint.isMultipleAlternative ? llvm::any_of(constraint.multipleAlternatives, wants_constant)
                                         : wants_constant(constraint))
      return true;
  }
  return false;
}

/// As much of a type as a target cares about.
struct type_shape {
  enum kind_type : std::uint8_t { integer, floating, pointer, vector, aggregate };

  kind_type kind = integer;
  /// Of an integer or a floating-point number, or of a vector's element.
  unsigned bits = 0;
  /// Of a pointer.
  unsigned address_space = 0;
};

/// Whether a list such as `+x87,-sse` switches off the registers that x86-64 passes numbers and vectors in.
inline bool lacks_sse(llvm::StringRef features) {
  for (auto at = features.find("-sse"); at != llvm::StringRef::npos; at = features.find("-sse", at + 1)) {
    const llvm::StringRef feature = features.substr(at).split(',').first;
    if (feature == "-sse" || feature == "-sse2") return true;
  }
  return false;
}

/// Whether a value of this shape can be a parameter, or one result among several. An aggregate can if this
/// holds for it and for all that it contains. `features` is the function's `target-features`.
inline bool can_pass_on(const llvm::Triple& target, const type_shape& type, llvm::StringRef features = {}) {
  // Each value must fit in one register.
  if (target.isBPF())
    return type.kind == type_shape::pointer || (type.kind == type_shape::integer && type.bits <= 64);
  if (type.kind == type_shape::pointer) {
    // The other address spaces hold references, globals and tables, which are no addresses in memory.
    if (target.isWasm()) return type.address_space == 0;
    // Buffer pointers, from 7 on, are split up by a pass that does not follow them into structs.
    return !target.isAMDGCN() || type.address_space < 7;
  }
  // SPIR-V's code generator mistypes a call that passes one, and PTX has no empty ones.
  if (type.kind == type_shape::aggregate) return !target.isSPIRV() && !target.isNVPTX();
  // Vectors of bits stand for matrix accumulators on PowerPC, and for predicates on Hexagon.
  if (type.kind == type_shape::vector && type.bits == 1 &&
      (target.isPPC() || target.getArch() == llvm::Triple::hexagon))
    return false;
  return (type.kind != type_shape::floating && type.kind != type_shape::vector) || !lacks_sse(features);
}

}  // namespace regraft::detail::llvm_rules
