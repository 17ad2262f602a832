// The layer of the MLIR adapter that knows how a parallel loop computes each of its results.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <llvm/ADT/BitVector.h>

#include <regraft/adapters/mlir/detail/flow.hpp>

namespace regraft::detail {

class mlir_reductions : public mlir_flow {
  using part = result_part<op, block, value>;

 public:
  using mlir_flow::mlir_flow;

  /// A loop's inits are its last operands, and its shared outputs its last arguments.
  void result_parts(op loop, std::vector<part>& parts) {
    if (loop->getNumResults() == 0 || !is_parallel_loop(kind_of(loop))) return;
    const llvm::StringRef name = kind_of(loop).name;
    mlir::Block& body = loop->getRegion(0).front();
    const op end = &body.back();
    for (const mlir::OpResult result : loop->getResults()) {
      const unsigned index = result.getResultNumber();
      const unsigned from_end = loop->getNumResults() - index;
      part found{.result = result, .uses = {}, .argument = {}, .ops = {}};
      if (name != "affine.parallel")
        found.uses.push_back(op_use::operand(loop, loop->getNumOperands() - from_end));
      if (name == "scf.forall") {
        found.argument = body.getArgument(body.getNumArguments() - from_end);
        found.ops = inserts_into(*found.argument, end);
      } else {
        found.uses.push_back(op_use::operand(end, index));
      }
      if (name == "scf.parallel") {
        mlir::Block& reduction = end->getRegion(index).front();
        if (!only_computes(reduction)) continue;
        found.ops = {&reduction.back()};
      }
      parts.push_back(std::move(found));
    }
  }

 protected:
  static bool is_parallel_loop(const mlir_op_kind& kind) {
    return kind.role == mlir_role::parallel_loop || kind.name == "affine.parallel";
  }

  /// `fresh` is about to replace the loop, less the results that are `gone`. An `affine.parallel` lists a
  /// kind of reduction for each result, and the terminator of an `scf.parallel` has a region for each.
  void drop_reductions(op loop, op fresh, const llvm::BitVector& gone) {
    if (kind_of(loop).name == "affine.parallel") {
      const auto kinds = loop->getAttrOfType<mlir::ArrayAttr>("reductions");
      llvm::SmallVector<mlir::Attribute> kept;
      for (const auto [index, kind] : llvm::enumerate(kinds)) {
        if (!gone[index]) kept.push_back(kind);
      }
      modify(fresh, [&] { fresh->setAttr("reductions", mlir::ArrayAttr::get(loop->getContext(), kept)); });
    }
    if (kind_of(loop).name != "scf.parallel") return;
    const op old = &loop->getRegion(0).front().back();
    const op end = mlir::Operation::create(old->getLoc(), old->getName(), {}, old->getOperands(),
                                           old->getRawDictionaryAttrs(), old->getPropertiesStorage(), {},
                                           gone.size() - gone.count());
    move(end, {old->getBlock(), old});
    for (unsigned index = 0, next = 0; index < gone.size(); ++index) {
      if (!gone[index]) move_block(&old->getRegion(index).front(), &end->getRegion(next++));
    }
    erase(old);
  }

 private:
  /// The destination of an insert is its operand 1.
  std::vector<op> inserts_into(value output, op terminator) {
    std::vector<op> found;
    for (mlir::OpOperand& operand : output.getUses()) {
      const op user = operand.getOwner();
      if (user->getParentOp() == terminator && use_of(operand).index == 1 &&
          kind_of(user).name == "tensor.parallel_insert_slice") {
        found.push_back(user);
      }
    }
    return found;
  }

  /// Whether nothing is left of the block once its terminator goes.
  bool only_computes(mlir::Block& reduction) {
    return llvm::all_of(reduction.without_terminator(), [&](mlir::Operation& each) {
      return each.getNumResults() != 0 && each.getNumRegions() == 0 && is_skippable(effects(&each)) &&
             can_erase(&each);
    });
  }
};

}  // namespace regraft::detail
