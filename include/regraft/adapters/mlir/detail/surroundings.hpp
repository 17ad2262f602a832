// What the ops around a region mean for the code in it, in amortised constant time at any depth.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/Operation.h>

#include <regraft/adapters/mlir/detail/op_catalog.hpp>

namespace regraft::detail {

struct mlir_surroundings {
  mlir::Region* region = nullptr;
  /// The nearest function, or other op that is isolated from above.
  mlir::Operation* holder = nullptr;
  /// The nearest symbol table; null if that lies outside the adapter's scope.
  mlir::Operation* table = nullptr;
  /// The nearest region that must not gain captures, though it is not isolated.
  mlir::Region* sealed = nullptr;
  /// The nearest region within `holder` that may repeat without bufferization's knowledge.
  mlir::Region* unseen_loop = nullptr;
  bool in_scope = false;
  bool in_affine_loop = false;
  bool forbids_calls = false;
  /// MLIR takes an op of an unknown dialect with one region for a symbol table that it cannot read. Below one
  /// it rejects every registered op that names a symbol.
  bool hides_symbols = false;
};

/// Keeps the chain of regions from the top down to the one last asked about. Transforms work in program
/// order, so the next question is nearly always on that chain or just off it.
class mlir_ancestry {
 public:
  explicit mlir_ancestry(mlir::Operation* scope) : scope_(scope) {}

  mlir_surroundings of(mlir::Region* region, mlir_op_catalog& kinds) {
    return !chain_.empty() && chain_.back().region == region ? chain_.back() : go_to(region, kinds);
  }

  /// The op is about to move or to go. Its regions are on the chain if anything inside it is.
  void forget(mlir::Operation* op) {
    for (mlir::Region& region : op->getRegions()) {
      if (const auto depth = depth_of(&region)) cut(*depth);
    }
  }

  /// The region's blocks, or some of its ops, are about to move.
  void forget_below(mlir::Region* region) {
    if (const auto depth = depth_of(region)) cut(*depth + 1);
  }

  void clear() {
    chain_.clear();
    depths_.clear();
  }

 private:
  /// Most nests are shallow, so this much of the chain is searched in line and never hashed.
  static constexpr std::size_t unhashed_depth = 8;

  std::optional<std::size_t> depth_of(mlir::Region* region) const {
    for (std::size_t depth = 0; depth < std::min(chain_.size(), unhashed_depth); ++depth) {
      if (chain_[depth].region == region) return depth;
    }
    if (chain_.size() <= unhashed_depth) return std::nullopt;
    const auto found = depths_.find(region);
    return found != depths_.end() ? std::optional{found->second} : std::nullopt;
  }

  mlir_surroundings go_to(mlir::Region* region, mlir_op_catalog& kinds) {
    llvm::SmallVector<mlir::Region*> missing;
    std::size_t shared = 0;
    for (mlir::Region* at = region; at != nullptr; at = at->getParentOp()->getParentRegion()) {
      if (const auto depth = depth_of(at)) {
        shared = *depth + 1;
        break;
      }
      missing.push_back(at);
    }
    if (missing.empty()) return shared == 0 ? mlir_surroundings{} : chain_[shared - 1];
    cut(shared);
    for (mlir::Region* at : llvm::reverse(missing)) descend(at, kinds[at->getParentOp()->getName()]);
    return chain_.back();
  }

  void cut(std::size_t length) {
    for (; chain_.size() > length; chain_.pop_back()) {
      if (chain_.size() > unhashed_depth) depths_.erase(chain_.back().region);
    }
  }

  void descend(mlir::Region* region, const mlir_op_kind& kind) {
    mlir::Operation* const op = region->getParentOp();
    if (chain_.size() >= unhashed_depth) depths_[region] = chain_.size();
    chain_.push_back(chain_.empty() ? mlir_surroundings{} : chain_.back());
    mlir_surroundings& here = chain_.back();
    here.region = region;
    here.in_scope = here.in_scope || op == scope_;
    if (kind.may_repeat_unseen) here.unseen_loop = region;
    if (kind.regions.isolated || kind.regions.is_function) {
      here.holder = op;
      here.unseen_loop = nullptr;
      here.forbids_calls = false;
      here.in_affine_loop = false;
    }
    if (kind.role == mlir_role::sealed_regions) here.sealed = region;
    here.in_affine_loop = here.in_affine_loop || kind.is_affine_loop;
    here.forbids_calls = here.forbids_calls || kind.forbids_calls;
    if (kind.is_symbol_table) {
      here.table = here.in_scope ? op : nullptr;
      here.hides_symbols = false;
    } else if (!kind.is_registered && op->getNumRegions() == 1 && op->getDialect() == nullptr) {
      here.hides_symbols = true;
    }
  }

  mlir::Operation* scope_;
  std::vector<mlir_surroundings> chain_;
  llvm::DenseMap<mlir::Region*, std::size_t> depths_;
};

}  // namespace regraft::detail
