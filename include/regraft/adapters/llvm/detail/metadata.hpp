// Where each kind of LLVM metadata stays true. An instruction loses a kind that is not listed whenever it
// leaves its function or its guard.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Metadata.h>

namespace regraft::detail::llvm_ir {

enum class metadata_role : std::uint8_t {
  unknown,
  /// Cannot make a program wrong: a note, a profile, a request to the code generator.
  hint,
  /// Makes the result poison where it is false, which does no harm until the result is used.
  result_fact,
  /// Makes the program undefined where it is false, and may rest on a check that comes first.
  promise,
  /// The type of an access. It holds in any function, but may rest on a guard.
  access_type,
  /// Relates the instruction to a declaration, a loop, a variable or a call stack of its own function.
  anchored,
  /// The source-level type of a global, for checks of indirect calls.
  symbol_type,
  /// Anything else about a global that does not depend on a function's signature.
  symbol,
  /// Names a function's parameters by their positions.
  signature,
};

inline metadata_role role_of_metadata(llvm::LLVMContext& context, unsigned kind) {
  using md = llvm::LLVMContext;
  // clang-format off
  switch (kind) {
    case md::MD_dbg: case md::MD_prof: case md::MD_fpmath: case md::MD_nontemporal: case md::MD_unpredictable:
    case md::MD_annotation: case md::MD_nosanitize: case md::MD_pcsections: case md::MD_mmra:
    case md::MD_preserve_access_index:
      return metadata_role::hint;
    case md::MD_range: case md::MD_nonnull: case md::MD_align:
      return metadata_role::result_fact;
    case md::MD_noundef: case md::MD_dereferenceable: case md::MD_dereferenceable_or_null:
    case md::MD_invariant_load: case md::MD_invariant_group: case md::MD_callees:
    case md::MD_noalias_addrspace:
      return metadata_role::promise;
    case md::MD_tbaa: case md::MD_tbaa_struct:
      return metadata_role::access_type;
    case md::MD_alias_scope: case md::MD_noalias: case md::MD_loop: case md::MD_access_group:
    case md::MD_mem_parallel_loop_access: case md::MD_irr_loop: case md::MD_make_implicit: case md::MD_memprof:
    case md::MD_callsite: case md::MD_DIAssignID: case md::MD_coro_outside_frame:
      return metadata_role::anchored;
    case md::MD_type: case md::MD_kcfi_type: case md::MD_func_sanitize:
      return metadata_role::symbol_type;
    case md::MD_section_prefix: case md::MD_absolute_symbol: case md::MD_associated: case md::MD_exclude:
    case md::MD_vcall_visibility:
      return metadata_role::symbol;
    case md::MD_callback:
      return metadata_role::signature;
    default:
      break;
  }
  // clang-format on
  // Clang's kinds have no fixed numbers, and the others have none before LLVM 22.
  const auto is_any = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::any_of(names, [&](llvm::StringRef name) { return context.getMDKindID(name) == kind; });
  };
  if (is_any({"srcloc", "heapallocsite", "PGOFuncName", "alloc_token"})) return metadata_role::hint;
  if (is_any({"callee_type"})) return metadata_role::promise;
  if (is_any({"nofree", "captures"})) return metadata_role::anchored;
  return is_any({"implicit.ref"}) ? metadata_role::symbol : metadata_role::unknown;
}

using attachment = std::pair<unsigned, llvm::MDNode*>;

/// Whether an instruction or a function has metadata in one of these roles.
template <std::derived_from<llvm::Value> Holder>
bool has_metadata(const Holder& holder, std::initializer_list<metadata_role> roles) {
  llvm::SmallVector<attachment> attached;
  holder.getAllMetadata(attached);
  return llvm::any_of(attached, [&](const attachment& each) {
    return llvm::is_contained(roles, role_of_metadata(holder.getContext(), each.first));
  });
}

inline void keep_metadata(llvm::Instruction& op, std::initializer_list<metadata_role> roles) {
  if (!op.hasMetadataOtherThanDebugLoc()) return;
  llvm::SmallVector<attachment> attached;
  op.getAllMetadataOtherThanDebugLoc(attached);
  for (const attachment& each : attached) {
    if (!llvm::is_contained(roles, role_of_metadata(op.getContext(), each.first)))
      op.setMetadata(each.first, nullptr);
  }
}

/// For an instruction that has entered another function, or a call that has other arguments.
inline void drop_anchored_metadata(llvm::Instruction& op) {
  using enum metadata_role;
  keep_metadata(op, {hint, result_fact, promise, access_type});
}

/// For an instruction that may now run where it did not.
inline void drop_guarded_metadata(llvm::Instruction& op) {
  keep_metadata(op, {metadata_role::hint, metadata_role::result_fact});
}

inline bool has_promising_metadata(const llvm::Instruction& op) {
  return op.hasMetadataOtherThanDebugLoc() &&
         has_metadata(op, {metadata_role::promise, metadata_role::unknown});
}

inline bool names_alias_scope(const llvm::Instruction& op) {
  return op.hasMetadata(llvm::LLVMContext::MD_alias_scope) || op.hasMetadata(llvm::LLVMContext::MD_noalias);
}

inline void drop_alias_scopes(llvm::Instruction& op) {
  op.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
  op.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
}

}  // namespace regraft::detail::llvm_ir
