// The members of the LLVM adapter that make blocks and change branches.
#pragma once

#include <cstddef>
#include <span>

#include <llvm/IR/Constants.h>

#include <regraft/adapters/llvm/detail/aliasing.hpp>
#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/control_flow.hpp>
#include <regraft/adapters/llvm/detail/function_facts.hpp>
#include <regraft/adapters/llvm/detail/structure.hpp>

namespace regraft::detail::llvm_ir {

/// An alias analysis that the adapter was given knows nothing of new blocks, so make a new one afterwards.
class block_editing : public structure {
  using values = std::span<const value>;

 public:
  using structure::structure;

  /// A call of `setjmp` is no obstacle: it stays in its function, and no op changes its order.
  static bool can_add_blocks(region function) {
    return !has_unusual_frame(*function) && !has_funclets(*function);
  }
  static bool can_retarget(block from, block to) { return llvm_ir::can_retarget(*from, *to); }
  static block create_block(block near, values like) { return llvm_ir::create_block(*near, like); }

  block split_block(position<op, block> where, values like) {
    overlaps_.forget();
    if (!llvm::succ_empty(where.block)) phis().clear();
    return llvm_ir::split_block(*where.block,
                                where.before ? (*where.before)->getIterator() : where.block->end(), like);
  }

  void add_jump(block from, block to, values passed) {
    overlaps_.forget();
    llvm_ir::add_jump(*from, *to, passed, phis());
  }

  void retarget(block from, std::span<const block> targets, values outputs) {
    phis().clear();
    overlaps_.forget();
    llvm_ir::retarget(*from, targets, outputs);
  }

  void redirect_edges(block from, block old, block now) {
    overlaps_.forget();
    llvm_ir::redirect_edges(*from, *old, *now, phis());
  }

  static value add_selector(block b, std::size_t number) { return selector(b->getContext(), number); }

  void add_dispatch(block from, value chosen, std::span<const block> targets) {
    overlaps_.forget();
    phis().forget_outputs_of(*from);
    llvm_ir::add_dispatch(*from, *chosen, targets);
  }

  static bool can_add_placeholder(value like) { return shape_of(*like->getType()).has_value(); }
  static value add_placeholder(block /*b*/, value like) { return llvm::PoisonValue::get(like->getType()); }

 protected:
  function_facts facts_;
  overlap_finder overlaps_;
};

}  // namespace regraft::detail::llvm_ir
