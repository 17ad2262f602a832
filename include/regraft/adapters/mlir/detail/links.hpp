// The steps from a value to its op, and from a list node to its op. MLIR's own are calls into its library,
// which cost more than all else that a walk does.
#pragma once

#include <cstddef>
#include <cstdint>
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

/// A walk along a list waits for memory at each step. But ops that were made in order mostly lie in order, so
/// this asks for an op's worth of what lies some twenty ops further on. A wrong guess reads nothing.
inline void prefetch_beyond(mlir::Operation* op, std::intptr_t direction) {
  constexpr std::intptr_t distance = 3072;
  const std::intptr_t ahead = reinterpret_cast<std::intptr_t>(op) + (direction * distance);
  // NOLINTBEGIN(performance-no-int-to-ptr): the address may be in no object.
  __builtin_prefetch(reinterpret_cast<const void*>(ahead));
  __builtin_prefetch(reinterpret_cast<const void*>(ahead + 64));
  __builtin_prefetch(reinterpret_cast<const void*>(ahead + 128));
  // NOLINTEND(performance-no-int-to-ptr)
}

struct mlir_op_iterator
    : llvm::iterator_adaptor_base<mlir_op_iterator, mlir::Block::iterator, std::bidirectional_iterator_tag,
                                  mlir::Operation*, std::ptrdiff_t, void, mlir::Operation*> {
  mlir_op_iterator() = default;
  explicit mlir_op_iterator(mlir::Block::iterator at) : iterator_adaptor_base(at) {}
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): that is how the base is meant to be used.
  mlir::Operation* operator*() const { return op_at(I); }
};

}  // namespace regraft::detail
