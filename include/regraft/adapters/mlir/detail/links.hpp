// The steps from a value to its op, and from a list node to its op. MLIR's own are calls into its library,
// which cost more than all else that a walk does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iterator>

#include <llvm/ADT/iterator.h>
#include <mlir/IR/Operation.h>

#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

/// Pure, so that two questions about one value share a search for its op.
REGRAFT_PURE REGRAFT_NOINLINE inline mlir::Operation* distant_owner_of(mlir::OpResult result) {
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

inline void prefetch_op_at(std::intptr_t address) {
  // NOLINTBEGIN(performance-no-int-to-ptr): the address may be in no object.
  REGRAFT_PREFETCH(reinterpret_cast<const void*>(address));
  REGRAFT_PREFETCH(reinterpret_cast<const void*>(address + 64));
  REGRAFT_PREFETCH(reinterpret_cast<const void*>(address + 128));
  // NOLINTEND(performance-no-int-to-ptr)
}

/// A walk along a list waits for memory at each step. But ops that were made in order mostly lie in order, so
/// this asks for an op's worth of what lies some twenty ops further on. A wrong guess reads nothing.
inline void prefetch_beyond(mlir::Operation* op, std::intptr_t direction) {
  constexpr std::intptr_t distance = 3072;
  prefetch_op_at(reinterpret_cast<std::intptr_t>(op) + (direction * distance));
}

/// Where the ops lie scattered, that guess fails. A small block is then read from both ends at once, so that
/// two waits overlap, and each op's results and operands are asked for along with it.
inline void prefetch_scattered(mlir::Block& block) {
  constexpr std::intptr_t nearby = 16384;
  constexpr int most_steps = 8;
  if (block.empty()) return;
  auto first = block.begin();
  auto last = std::prev(block.end());
  if (first == last) return;
  const auto address = [](mlir::Block::iterator at) {
    return reinterpret_cast<std::intptr_t>(at.getNodePtr());
  };
  // A nest may lie between the first op and the last, so the second is asked too.
  const auto is_near_first = [&](mlir::Block::iterator at) {
    return std::abs(address(at) - address(first)) < nearby;
  };
  if (is_near_first(last) || is_near_first(std::next(first))) return;
  for (int step = 0; step < most_steps; ++step, ++first, --last) {
    prefetch_op_at(address(first) - 16);
    prefetch_op_at(address(last) - 16);
    if (first == last || std::next(first) == last) return;
  }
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
