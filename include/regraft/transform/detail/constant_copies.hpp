// Puts copies of constants at the start of a block.
#pragma once

#include <optional>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft::detail {

/// The copies stand in the order in which they are made, but those that belong in a prologue come first.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class constant_copies {
 public:
  /// `start` is just after the block's prologue.
  explicit constant_copies(const position_t<Ir>& start) : start_(start) {}

  [[nodiscard]] block_t<Ir> block() const { return start_.block; }

  REGRAFT_ALWAYS_INLINE op_t<Ir> add(Ir& ir, op_t<Ir> constant) {
    const bool is_prologue = ir_traits<Ir>::is_prologue(ir, constant);
    const op_t<Ir> copy = ir.clone(constant);
    ir.move(copy, is_prologue && first_ordinary_ ? position_t<Ir>{start_.block, first_ordinary_} : start_);
    if (!is_prologue && !first_ordinary_) first_ordinary_ = copy;
    return copy;
  }

 private:
  position_t<Ir> start_;
  std::optional<op_t<Ir>> first_ordinary_;
};

}  // namespace regraft::detail
