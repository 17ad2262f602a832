// Translates between the inputs of phis and the outputs of their predecessors, in constant time.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace regraft::detail::llvm_ir {

/// A block's outputs are its inputs to these phis, in order. Several edges to one successor must carry the
/// same values, so they count once.
inline void for_each_fed_phi(llvm::BasicBlock& from, llvm::function_ref<void(llvm::PHINode&)> visit) {
  llvm::SmallPtrSet<llvm::BasicBlock*, 4> seen;
  for (llvm::BasicBlock* next : llvm::successors(&from)) {
    if (next->empty() || !llvm::isa<llvm::PHINode>(next->front()) || !seen.insert(next).second) continue;
    for (llvm::PHINode& phi : next->phis()) visit(phi);
  }
}

/// LLVM finds a phi's input for a block by a scan. So does this while the lists are short, as most are; a
/// long one is indexed when first met.
class phi_index {
 public:
  /// The phis that the block feeds. Valid until `forget_phis_of` or `clear`.
  std::span<llvm::PHINode* const> fed_by(llvm::BasicBlock& from) {
    const auto [known, added] = fed_.try_emplace(&from);
    std::vector<llvm::PHINode*>& phis = known->second;
    if (added) {
      for_each_fed_phi(from, [&](llvm::PHINode& phi) {
        positions_[{&phi, &from}] = phis.size();
        phis.push_back(&phi);
      });
    }
    return phis;
  }

  llvm::SmallVector<llvm::Value*> outputs(llvm::BasicBlock& from) {
    llvm::SmallVector<llvm::Value*> values;
    for_each_fed_phi(from,
                     [&](llvm::PHINode& phi) { values.push_back(phi.getIncomingValue(entry(phi, from))); });
    return values;
  }

  /// Which output of `from` feeds the phi.
  std::size_t position(const llvm::PHINode& phi, llvm::BasicBlock& from) {
    // With two edges to one block, the phi is met along the first.
    if (llvm::succ_size(&from) <= 2) {
      std::size_t index = 0;
      for (llvm::BasicBlock* next : llvm::successors(&from)) {
        for (const llvm::Instruction& each : *next) {
          if (index == few || !llvm::isa<llvm::PHINode>(each)) break;
          if (&each == &phi) return index;
          ++index;
        }
      }
    }
    fed_by(from);
    return positions_.lookup({&phi, &from});
  }

  /// The first of the phi's entries for that predecessor.
  unsigned entry(const llvm::PHINode& phi, const llvm::BasicBlock& from) {
    return phi.getNumIncomingValues() <= few ? phi.getBasicBlockIndex(&from) : entries(phi, from).front();
  }

  void set_output(llvm::BasicBlock& from, std::size_t index, llvm::Value& value) {
    llvm::PHINode& phi = *fed_by(from)[index];
    if (phi.getNumIncomingValues() <= few) return phi.setIncomingValueForBlock(&from, &value);
    for (const unsigned each : entries(phi, from)) phi.setIncomingValue(each, &value);
  }

  /// For a block that loses phis. The adapter makes none, so what is noted of a dead one is never asked for.
  void forget_phis_of(llvm::BasicBlock& block) {
    for (llvm::BasicBlock* from : llvm::predecessors(&block)) fed_.erase(from);
  }

  /// For when edges or blocks go.
  void clear() { *this = {}; }

 private:
  using input = std::pair<const llvm::PHINode*, const llvm::BasicBlock*>;
  static constexpr unsigned few = 16;

  const llvm::SmallVector<unsigned, 2>& entries(const llvm::PHINode& phi, const llvm::BasicBlock& from) {
    if (!entries_.contains({&phi, &from})) {
      for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i)
        entries_[{&phi, phi.getIncomingBlock(i)}].push_back(i);
    }
    return entries_[{&phi, &from}];
  }

  llvm::DenseMap<const llvm::BasicBlock*, std::vector<llvm::PHINode*>> fed_;
  llvm::DenseMap<input, std::size_t> positions_;  // Current for the blocks in `fed_`.
  llvm::DenseMap<input, llvm::SmallVector<unsigned, 2>> entries_;
};

}  // namespace regraft::detail::llvm_ir
