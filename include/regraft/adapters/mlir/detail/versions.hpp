// What differs between the C++ interfaces of MLIR 20, 21 and 22. No other header of the MLIR adapter looks at
// the version. Ops that were renamed stand in the shared rules under both names.
#pragma once

#include <cstdint>
#include <iterator>

#include <llvm/ADT/SetVector.h>
#include <llvm/Config/llvm-config.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include <regraft/adapters/mlir/detail/traits.hpp>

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

/// The floating-point settings that an `llvm.func` declares only before MLIR 22.
inline bool is_former_setting(llvm::StringRef name) {
  return LLVM_VERSION_MAJOR < 22 && (name == "approx_func_fp_math" || name == "unsafe_fp_math");
}

/// Whether the op does what its regions do. Before MLIR 22, `scf.execute_region` does not say so.
inline bool has_recursive_effects(mlir::OperationName name) {
  return has_trait<mlir::OpTrait::HasRecursiveMemoryEffects>(name) ||
         (LLVM_VERSION_MAJOR < 22 && name.getStringRef() == "scf.execute_region");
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

#if LLVM_VERSION_MAJOR >= 21

inline void complete_copy(mlir::Operation* /*original*/, mlir::Operation* /*copy*/) {}

inline mlir::Operation* clone_nest(mlir::Operation* top) { return top->clone(); }

inline std::uint64_t lanes_of_llvm_vector(mlir::Type /*type*/) { return 0; }

#else

/// In MLIR 20 a copy of an unregistered op starts with no properties.
inline void complete_copy(mlir::Operation* original, mlir::Operation* copy) {
  if (!original->isRegistered()) copy->copyProperties(original->getPropertiesStorage());
}

inline mlir::Operation* clone_nest(mlir::Operation* top) {
  mlir::IRMapping copies;
  mlir::Operation* const made = top->clone(copies);
  for (const auto& [original, copy] : copies.getOperationMap()) complete_copy(original, copy);
  return made;
}

/// In MLIR 20 a vector of pointers is a type of the llvm dialect, and no `VectorType`. Zero for other types.
inline std::uint64_t lanes_of_llvm_vector(mlir::Type type) {
  return llvm::isa<mlir::LLVM::LLVMFixedVectorType, mlir::LLVM::LLVMScalableVectorType>(type)
             ? mlir::LLVM::getVectorNumElements(type).getKnownMinValue()
             : 0;
}

#endif

}  // namespace regraft::detail
