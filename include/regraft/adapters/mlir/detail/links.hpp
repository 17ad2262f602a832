// The steps from a value to its op, and from a list node to its op. MLIR's own are calls into its library,
// which cost more than all else that a walk does.
#pragma once

#include <cstddef>
#include <iterator>

#include <llvm/ADT/iterator.h>
#include <mlir/IR/Operation.h>

namespace regraft::detail {

/// Pure, so that two questions about one value share a search for its op.
[[gnu::pure, gnu::noinline]] inline mlir::Operation* distant_owner_of(mlir::OpResult result) {
  return result.getOwner();
}

/// An op's first results lie just before it in memory, last first, as `Operation` documents.
inline mlir::Operation* owner_of(mlir::OpResult result) {
  auto* const stored = static_cast<mlir::detail::OpResultImpl*>(mlir::Value{result}.getImpl());
  auto* const adjacent = llvm::dyn_cast<mlir::detail::InlineOpResult>(stored);
  if (adjacent == nullptr) [[unlikely]]
    return distant_owner_of(result);
  return reinterpret_cast<mlir::Operation*>(adjacent + adjacent->getResultNumber() + 1);
}

inline mlir::Operation* op_at(mlir::Block::iterator at) {
  return &static_cast<mlir::Operation&>(*at.getNodePtr());
}

struct mlir_op_iterator
    : llvm::iterator_adaptor_base<mlir_op_iterator, mlir::Block::iterator, std::bidirectional_iterator_tag,
                                  mlir::Operation*, std::ptrdiff_t, void, mlir::Operation*> {
  mlir_op_iterator() = default;
  explicit mlir_op_iterator(mlir::Block::iterator at) : iterator_adaptor_base(at) {}
  mlir::Operation* operator*() const { return op_at(I); }
};

}  // namespace regraft::detail
