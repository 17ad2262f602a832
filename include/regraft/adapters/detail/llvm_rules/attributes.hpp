// What a function attribute means for outlining and for merging. A name is an enum attribute's spelling in
// LLVM IR without its arguments (`uwtable`), or a string attribute's key (`target-cpu`).
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

namespace regraft::detail::llvm_rules {

/// A pattern that ends in `*` matches a prefix.
inline bool is_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> patterns) {
  return llvm::any_of(patterns, [name](llvm::StringRef pattern) {
    return pattern.consume_back("*") ? name.starts_with(pattern) : name == pattern;
  });
}

/// Sorts names into kinds, by patterns like those of `is_any`. A name that matches none has the kind `{}`.
template <std::regular Kind>
class name_table {
 public:
  void add(Kind kind, std::initializer_list<llvm::StringRef> patterns) {
    for (llvm::StringRef pattern : patterns) {
      if (pattern.consume_back("*")) {
        prefixes_.emplace_back(pattern, kind);
      } else {
        names_.try_emplace(pattern, kind);
      }
    }
  }

  [[nodiscard]] Kind find(llvm::StringRef name) const {
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    for (const auto& [prefix, kind] : prefixes_) {
      if (name.starts_with(prefix)) return kind;
    }
    return {};
  }

 private:
  llvm::StringMap<Kind> names_;
  std::vector<std::pair<llvm::StringRef, Kind>> prefixes_;
};

/// A string attribute that names the back end of a function.
inline constexpr llvm::StringLiteral backend_attribute = "regraft.backend";

enum class attribute_role : std::uint8_t {
  unknown,
  /// Says how code is compiled, and so holds for any part of that code.
  code_generation,
  /// Describes the function's behaviour as a whole, its symbol, or how it is called.
  whole_function,
  /// Makes the function's own entry observable: it is traced, patched or named from outside.
  identity,
  /// The function's code must stay in it.
  keeps_code,
};

inline name_table<attribute_role> list_attributes() {
  name_table<attribute_role> table;
  // clang-format off
  table.add(attribute_role::keeps_code, {
      "naked", "nooutline", "presplitcoroutine", "coro_only_destroy_when_complete", "coroutine.presplit",
      // Arm's matrix extension changes modes and saves state around each call.
      "aarch64_*",
      // A hot patch replaces one function's code.
      "marked_for_windows_hot_patching", "allow_direct_access_in_hot_patch_function"});
  table.add(attribute_role::identity, {
      "nomerge", "hybrid_patchable", "jumptable", "sanitize_realtime_blocking", "loader-replaceable",
      "patchable-function*", "instrument-function-*", "function-instrument", "xray-log-args", "fentry-call",
      "mnop-mcount", "mrecord-mcount", "ms-hotpatch", "dontcall-error", "dontcall-warn", "interrupt",
      "signal", "cmse_nonsecure_entry", "wasm-export-name", "kernel", "hlsl.*", "thunk"});
  table.add(attribute_role::code_generation, {
      // The target
      "target-cpu", "target-features", "target-abi", "tune-cpu", "min-legal-vector-width",
      "prefer-vector-width", "vscale_range", "use-soft-float", "noimplicitfloat", "null_pointer_is_valid",
      "mips16", "nomips16", "micromips", "nomicromips", "indirect-tls-seg-refs", "amdgpu-no-*",
      "amdgpu-ieee", "amdgpu-dx10-clamp", "amdgpu-flat-work-group-size", "amdgpu-waves-per-eu",
      "amdgpu-unsafe-fp-atomics", "amdgpu-agpr-alloc", "amdgpu-max-num-workgroups", "amdgpu-cluster-dims",
      "uniform-work-group-size", "nvptx-f32ftz",
      // Floating point
      "strictfp", "denormal-fp-math", "denormal-fp-math-f32", "less-precise-fpmad", "no-infs-fp-math",
      "no-nans-fp-math", "no-signed-zeros-fp-math", "no-trapping-math", "unsafe-fp-math",
      "approx-func-fp-math", "correctly-rounded-divide-sqrt-fp-math", "reciprocal-estimates", "fp-contract",
      // Optimisation
      "cold", "hot", "minsize", "optsize", "optnone", "optdebug", "optforfuzzing", "no-builtins",
      "no-builtin-*", "no-jump-tables", "disable-tail-calls", "no-inline-line-tables", "trap-func-name",
      "noprofile", "skipprofile", "profile-sample-accurate", "use-sample-profile",
      "sample-profile-suffix-elision-policy", "xray-instruction-threshold", "xray-ignore-loops",
      "xray-skip-entry", "xray-skip-exit",
      // The stack, and unwinding. No part of a function that never unwinds does.
      "nounwind", "uwtable", "frame-pointer", "no-frame-pointer-elim*", "noredzone", "stackrealign",
      "no-realign-stack", "split-stack", "probe-stack", "stack-probe-size", "no-stack-arg-probe",
      "backchain", "packed-stack", "warn-stack-size",
      // Hardening
      "ssp", "sspreq", "sspstrong", "stack-protector-buffer-size", "safestack", "shadowcallstack",
      "speculative_load_hardening", "fn_ret_thunk_extern", "zero-call-used-regs", "sign-return-address",
      "sign-return-address-key", "branch-target-enforcement", "branch-protection-pauth-lr",
      "guarded-control-stack", "ptrauth-*", "hw-shadow-stack", "aarch64-jump-table-hardening",
      // Sanitizers
      "sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag",
      "sanitize_numerical_stability", "sanitize_thread", "sanitize_type", "nosanitize_bounds",
      "nosanitize_coverage", "disable_sanitizer_instrumentation", "no_sanitize_thread",
      "sanitize_thread_no_checking_at_run_time",
      // Where the code goes
      "implicit-section-name", backend_attribute});
  table.add(attribute_role::whole_function, {
      // Behaviour
      "memory", "mustprogress", "nocallback", "nocreateundeforpoison", "nodivergencesource", "nofree",
      "norecurse", "noreturn", "nosync", "speculatable", "willreturn", "convergent", "noduplicate",
      "returns_twice", "sanitize_realtime", "llvm.assume",
      // What it stands for
      "allockind", "allocsize", "alloc-family", "alloc-variant-zeroed", "builtin", "nobuiltin",
      "modular-format", "vector-function-abi-variant", "_ZGV*", "fmv-features", "memprof",
      // Inlining
      "alwaysinline", "inlinehint", "noinline", "coro_elide_safe", "function-inline-*", "call-inline-cost",
      "call-threshold-bonus", "inline-remark",
      // Its entry and its calls
      "alignstack", "nocf_check", "nonlazybind", "preallocated", "no_caller_saved_registers",
      "no_callee_saved_registers", "save-fp", "long-call", "short-call", "guard_nocf", "cmse_nonsecure_call",
      "wasm-import-module", "wasm-import-name", "no-prototype", "gc-leaf-function", "statepoint-*",
      "objc_arc_inert", "nvvm.*", "amdgpu-implicitarg-num-bytes", "amdgpu-lds-size", "amdgpu-num-sgpr",
      "amdgpu-num-vgpr", "amdgpu-memory-bound", "amdgpu-wave-limiter", "omp_target_*",
      "cfi-canonical-jump-table"});
  // clang-format on
  return table;
}

inline attribute_role role_of(llvm::StringRef name) {
  static const name_table<attribute_role> table = list_attributes();
  return table.find(name);
}

/// Whether a new function gets the attribute from its caller. One that gets `optnone` needs `noinline` too,
/// and a call of one that gets `strictfp` needs `strictfp`.
inline bool is_inherited(llvm::StringRef name) { return role_of(name) == attribute_role::code_generation; }

/// An unknown attribute may be wrong to inherit and wrong to lose, so the code stays under it.
inline bool forbids_outlining(llvm::StringRef name) {
  const attribute_role role = role_of(name);
  return role == attribute_role::keeps_code || role == attribute_role::unknown;
}

/// For an attribute of a call or of its callee: the number of such calls matters, or the set of threads that
/// run one. It stays in its block, since a wrapper around it would hide that.
inline bool makes_call_unique(llvm::StringRef name) {
  return is_any(name, {"convergent", "noduplicate", "nomerge"});
}

/// For an attribute of a call or of its callee: the code generator reports the call, so the program relies on
/// the optimiser to find it dead.
inline bool forbids_emitting_call(llvm::StringRef name) {
  return is_any(name, {"dontcall-error", "dontcall-warn"});
}

/// For a function attribute that is written on a call: the call must stay in its function.
inline bool binds_call_to_frame(llvm::StringRef name) {
  return forbids_outlining(name) || is_any(name, {"returns_twice", "preallocated", "coro_elide_safe"});
}

/// Whether two functions stay apart though both have the attribute, and all else is equal too.
inline bool forbids_merging(llvm::StringRef name) {
  const attribute_role role = role_of(name);
  return role != attribute_role::code_generation && role != attribute_role::whole_function;
}

/// For an attribute of a callee: its code stays in it, or the attribute would be lost with its entry.
inline bool forbids_inlining(llvm::StringRef name) {
  return forbids_merging(name) || is_any(name, {"noinline", "optnone", "returns_twice", "noduplicate",
                                                "alignstack", "sanitize_realtime"});
}

/// Whether a callee is inlined only into a caller that has the same. The rest are wishes, or are merged.
inline bool must_agree_for_inlining(llvm::StringRef name) {
  return is_inherited(name) && !is_any(name, {"nounwind", "uwtable", "cold", "hot", "minsize", "optsize",
                                              "min-legal-vector-width", backend_attribute});
}

/// For an attribute of a callee: a call through a pointer might not do the same.
inline bool needs_direct_calls(llvm::StringRef name) {
  return forbids_merging(name) || is_any(name, {"alwaysinline", "nocf_check", "no_caller_saved_registers",
                                                "no_callee_saved_registers", "no-prototype"});
}

/// The function that stands for several must lose it, and so must its calls: one of them may have run inside
/// another.
inline bool is_lost_in_merging(llvm::StringRef name) { return name == "norecurse"; }

/// Whether parameters and results must stay as they are, for an attribute of the function or of a call.
inline bool fixes_signature(llvm::StringRef name) {
  // These name parameters by position, or need the result.
  return forbids_merging(name) || is_any(name, {"allockind", "allocsize", "alloc-*", "modular-format",
                                                "preallocated", "vector-function-abi-variant", "_ZGV*"});
}

}  // namespace regraft::detail::llvm_rules
