// What differs between the C++ interfaces of MLIR 20, 21 and 22. No other header of the MLIR adapter looks at
// the version. Ops that were renamed stand in the shared rules under both names.
#pragma once

#include <iterator>

#include <llvm/ADT/SetVector.h>
#include <llvm/Config/llvm-config.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#if LLVM_VERSION_MAJOR < 20
#error "regraft's MLIR adapter needs MLIR 20 or later"
#endif

namespace regraft::detail {

/// LLVM 20 has no `insert_range`.
template <unsigned Size, class Values>
  requires requires(Values& values) { mlir::Value{*std::begin(values)}; }
void insert_all(llvm::SmallSetVector<mlir::Value, Size>& set, Values&& values) {
  set.insert(std::begin(values), std::end(values));
}

#if LLVM_VERSION_MAJOR >= 22

inline mlir::Value view_result(mlir::ViewLikeOpInterface view) { return view.getViewDest(); }

/// The point at which control leaves a region through this terminator.
inline mlir::RegionBranchPoint branch_point_at(mlir::RegionBranchTerminatorOpInterface exit) { return exit; }

#else

inline mlir::Value view_result(mlir::ViewLikeOpInterface view) {
  return view->getNumResults() != 0 ? view->getResult(0) : mlir::Value{};
}

inline mlir::RegionBranchPoint branch_point_at(mlir::RegionBranchTerminatorOpInterface exit) {
  return exit->getParentRegion();
}

#endif

}  // namespace regraft::detail
