// Asks LLVM's alias analysis whether two instructions touch the same memory.
#pragma once

#include <optional>

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

/// Whether addresses alone decide if the two instructions must keep their order.
inline bool clash_only_in_memory(const llvm::Instruction& a, const llvm::Instruction& b) {
  const auto is_plain = [](const llvm::Instruction& op) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
    return !is_ordered(op) &&
           (call != nullptr ? !call->hasByValArgument() : llvm::isa<llvm::LoadInst, llvm::StoreInst>(op));
  };
  if (!is_plain(a) || !is_plain(b)) return false;
  const auto clash = [&](traps how) {
    return footprint{effects_of(a, how)}.clash(footprint{effects_of(b, how)});
  };
  // A trap counts only beside an exit.
  const std::uint64_t at_most = clash(traps::assumed);
  return ((at_most & footprint::running) == 0 ? at_most : clash(traps::checked)) == memory;
}

/// Keeps from one question to the next which local objects escape, which is the dearest part of most answers.
/// That does not depend on the order of instructions, so it survives moves within a function.
class overlap_finder {
 public:
  /// For two instructions that `clash_only_in_memory`. Their order makes no difference.
  ///
  /// Types do not count. In C a store gives allocated memory a new type, and so does placement `new` in C++,
  /// so a store may replace a value of any type that an earlier access reads or writes.
  bool may_overlap(llvm::AAResults& results, const llvm::Instruction& a, const llvm::Instruction& b) {
    return may_meet(results, a, b, access_types::ignored);
  }

  /// The same where `reader` runs later, and so must have the type of what it reads.
  bool may_read_from(llvm::AAResults& results, const llvm::Instruction& reader,
                     const llvm::Instruction& writer) {
    return may_meet(results, reader, writer,
                    reader.mayWriteToMemory() ? access_types::ignored : access_types::trusted);
  }

  /// For any edit that may give a pointer another use, or destroy one.
  void forget() { escapes_.reset(); }

 private:
  enum class access_types : bool { ignored, trusted };

  bool may_meet(llvm::AAResults& results, const llvm::Instruction& a, const llvm::Instruction& b,
                access_types types) {
    if (!escapes_) escapes_.emplace();
    llvm::BatchAAResults aliases{results, &*escapes_};
    const auto* first = llvm::dyn_cast<llvm::CallBase>(&a);
    const auto* second = llvm::dyn_cast<llvm::CallBase>(&b);
    if (first != nullptr && second != nullptr) return calls_may_overlap(aliases, *first, *second, types);
    if (second != nullptr || (first == nullptr && llvm::isa<llvm::LoadInst>(b)))
      return may_touch(aliases, b, a, types);
    return may_touch(aliases, a, b, types) ||
           (llvm::isa<llvm::StoreInst>(a) && may_touch(aliases, b, a, types));
  }

  static bool calls_may_overlap(llvm::BatchAAResults& aliases, const llvm::CallBase& a,
                                const llvm::CallBase& b, access_types types) {
    const bool are_typed =
        a.hasMetadata(llvm::LLVMContext::MD_tbaa) && b.hasMetadata(llvm::LLVMContext::MD_tbaa);
    return may_synchronise(a) || may_synchronise(b) || (are_typed && types == access_types::ignored) ||
           llvm::isModOrRefSet(aliases.getModRefInfo(&a, &b)) ||
           llvm::isModOrRefSet(aliases.getModRefInfo(&b, &a));
  }

  /// Whether `neighbour` and the load or store `access` may meet in a cell that one of them writes.
  bool may_touch(llvm::BatchAAResults& aliases, const llvm::Instruction& neighbour,
                 const llvm::Instruction& access, access_types types) {
    llvm::MemoryLocation cell = llvm::MemoryLocation::get(&access);
    if (may_synchronise(neighbour) && may_be_shared(aliases, cell, neighbour)) return true;
    if (types == access_types::ignored) cell.AATags.TBAA = nullptr;
    const llvm::ModRefInfo other = aliases.getModRefInfo(&neighbour, cell);
    return access.mayWriteToMemory() ? llvm::isModOrRefSet(other) : llvm::isModSet(other);
  }

  /// Whether another thread may use the cell, and either of the two may write it.
  bool may_be_shared(llvm::BatchAAResults& aliases, const llvm::MemoryLocation& cell,
                     const llvm::Instruction& at) {
    if (aliases.pointsToConstantMemory(cell)) return false;
    const llvm::Value* object = llvm::getUnderlyingObject(cell.Ptr);
    return !escapes_ || !llvm::isIdentifiedFunctionLocal(object) || may_have_escaped(*escapes_, *object, at);
  }

  std::optional<llvm::SimpleCaptureAnalysis> escapes_;
};

}  // namespace regraft::detail::llvm_ir
