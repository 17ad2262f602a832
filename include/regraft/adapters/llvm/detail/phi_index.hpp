// Translates between the inputs of phis and the outputs of their predecessors, in constant time.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace regraft::detail::llvm_ir {

/// Unlike `phis`, this takes a block that has nothing else yet.
inline llvm::SmallVector<llvm::PHINode*> phis_of(llvm::BasicBlock& block) {
  llvm::SmallVector<llvm::PHINode*> phis;
  for (auto at = block.begin(); at != block.end() && llvm::isa<llvm::PHINode>(at); ++at)
    phis.push_back(llvm::cast<llvm::PHINode>(at));
  return phis;
}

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

  /// One of the phi's entries, and always the same, for that predecessor.
  unsigned entry(const llvm::PHINode& phi, const llvm::BasicBlock& from) {
    return phi.getNumIncomingValues() <= few ? phi.getBasicBlockIndex(&from) : entries(phi)[&from].front();
  }

  void set_output(llvm::BasicBlock& from, std::size_t index, llvm::Value& value) {
    llvm::PHINode& phi = *fed_by(from)[index];
    if (phi.getNumIncomingValues() <= few) return phi.setIncomingValueForBlock(&from, &value);
    for (const unsigned each : entries(phi)[&from]) phi.setIncomingValue(each, &value);
  }

  void add_entry(llvm::PHINode& phi, llvm::Value& value, llvm::BasicBlock& from) {
    if (const auto known = entries_.find(&phi); known != entries_.end())
      known->second[&from].push_back(phi.getNumIncomingValues());
    phi.addIncoming(&value, &from);
  }

  /// For when the edges of `from` have gone from the block of one phi to that of the other.
  void move_entries(llvm::BasicBlock& from, llvm::PHINode& old, llvm::PHINode& now) {
    llvm::Value& value = *old.getIncomingValue(entry(old, from));
    const unsigned before = old.getNumIncomingValues();
    remove_entries(old, from);
    for (unsigned edge = old.getNumIncomingValues(); edge < before; ++edge) add_entry(now, value, from);
    if (const auto fed = fed_.find(&from); fed != fed_.end()) {
      const std::size_t index = positions_.lookup({&old, &from});
      fed->second[index] = &now;
      positions_[{&now, &from}] = index;
    }
  }

  /// For a block that gets a new terminator.
  void forget_outputs_of(const llvm::BasicBlock& from) { fed_.erase(&from); }

  /// For a block that is about to lose phis.
  void forget_phis_of(llvm::BasicBlock& block) {
    for (llvm::BasicBlock* from : llvm::predecessors(&block)) fed_.erase(from);
    for (const llvm::PHINode& phi : block.phis()) entries_.erase(&phi);
  }

  /// For when edges or blocks go.
  void clear() { *this = {}; }

 private:
  using input = std::pair<const llvm::PHINode*, const llvm::BasicBlock*>;
  using entries_by_block = llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<unsigned, 2>>;
  static constexpr unsigned few = 16;

  entries_by_block& entries(const llvm::PHINode& phi) {
    const auto [known, added] = entries_.try_emplace(&phi);
    for (unsigned i = 0; added && i < phi.getNumIncomingValues(); ++i)
      known->second[phi.getIncomingBlock(i)].push_back(i);
    return known->second;
  }

  /// A short list keeps its order. In a long one the last entry fills each gap.
  void remove_entries(llvm::PHINode& phi, const llvm::BasicBlock& from) {
    if (phi.getNumIncomingValues() <= few) {
      entries_.erase(&phi);
      return phi.removeIncomingValueIf([&](unsigned i) { return phi.getIncomingBlock(i) == &from; }, false);
    }
    entries_by_block& all = entries(phi);
    auto gaps = std::exchange(all[&from], {});
    llvm::sort(gaps, std::greater{});
    for (const unsigned gap : gaps) {
      const unsigned last = phi.getNumIncomingValues() - 1;
      if (gap != last) {
        phi.setIncomingValue(gap, phi.getIncomingValue(last));
        phi.setIncomingBlock(gap, phi.getIncomingBlock(last));
        *llvm::find(all[phi.getIncomingBlock(gap)], last) = gap;
      }
      phi.removeIncomingValue(last, false);
    }
  }

  llvm::DenseMap<const llvm::BasicBlock*, std::vector<llvm::PHINode*>> fed_;
  llvm::DenseMap<input, std::size_t> positions_;  // Current for the blocks in `fed_`.
  llvm::DenseMap<const llvm::PHINode*, entries_by_block> entries_;
};

}  // namespace regraft::detail::llvm_ir
