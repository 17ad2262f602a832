// Which operands an MLIR branch passes to each of its successors.
//
// `BranchOpInterface` adds up the sizes of a switch's earlier cases for each question, and interns a new list
// of sizes for each edit. So the two known switches are read and edited through their attributes, once.
#pragma once

#include <cstdint>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>

namespace regraft::detail {

inline constexpr llvm::StringLiteral operand_segments{"operandSegmentSizes"};
inline constexpr llvm::StringLiteral case_segments{"case_operand_segments"};

/// The operands are the flag, then what the default takes, then what each case does.
inline bool is_known_switch(mlir::Operation* branch) {
  const llvm::StringRef name = branch->getName().getStringRef();
  return name == "cf.switch" || name == "llvm.switch";
}

/// A run of a branch's operands, for the arguments of one successor.
struct passed_run {
  unsigned first = 0;
  unsigned count = 0;
  unsigned produced = 0;  ///< How many arguments come before these, which the branch itself makes.
};

/// One for each successor.
inline llvm::SmallVector<passed_run> passed_runs(mlir::BranchOpInterface branch) {
  const auto ask = [&](unsigned index) {
    const mlir::SuccessorOperands passed = branch.getSuccessorOperands(index);
    const mlir::OperandRange run = passed.getForwardedOperands();
    return passed_run{run.empty() ? 0 : run.getBeginOperandIndex(), static_cast<unsigned>(run.size()),
                      passed.getProducedOperandCount()};
  };
  llvm::SmallVector<passed_run> runs;
  if (!is_known_switch(branch)) {
    for (unsigned index = 0; index < branch->getNumSuccessors(); ++index) runs.push_back(ask(index));
    return runs;
  }
  runs.push_back({1, ask(0).count});
  for (const std::int32_t count : branch->getAttrOfType<mlir::DenseI32ArrayAttr>(case_segments).asArrayRef())
    runs.push_back({runs.back().first + runs.back().count, static_cast<unsigned>(count)});
  return runs;
}

/// Each operand that is `gone` must be one that is passed on.
inline void drop_passed_operands(mlir::BranchOpInterface branch, const llvm::BitVector& gone) {
  const llvm::SmallVector<passed_run> runs = passed_runs(branch);
  if (!is_known_switch(branch)) {
    const llvm::SmallVector<mlir::Value> old{branch->getOperands()};
    for (const auto [index, run] : llvm::enumerate(runs)) {
      llvm::SmallVector<mlir::Value> kept;
      for (const unsigned at : llvm::seq(run.first, run.first + run.count)) {
        if (!gone[at]) kept.push_back(old[at]);
      }
      if (kept.size() != run.count)
        branch.getSuccessorOperands(index).getMutableForwardedOperands().assign(kept);
    }
    return;
  }
  llvm::SmallVector<std::int32_t> sizes;
  for (const passed_run& run : runs) {
    const auto stays = [&](unsigned at) { return !gone[run.first + at]; };
    sizes.push_back(static_cast<std::int32_t>(llvm::count_if(llvm::seq(run.count), stays)));
  }
  branch->eraseOperands(gone);
  const auto for_cases = static_cast<std::int32_t>(branch->getNumOperands()) - 1 - sizes.front();
  mlir::MLIRContext* const context = branch->getContext();
  branch->setAttr(operand_segments, mlir::DenseI32ArrayAttr::get(context, {1, sizes.front(), for_cases}));
  branch->setAttr(case_segments,
                  mlir::DenseI32ArrayAttr::get(context, llvm::ArrayRef<std::int32_t>(sizes).drop_front()));
}

}  // namespace regraft::detail
