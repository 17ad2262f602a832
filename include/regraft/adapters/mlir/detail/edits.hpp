// The layer of the MLIR adapter that moves, copies and erases ops, through a rewriter if there is one.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

#include <mlir/IR/PatternMatch.h>

#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/adapters/mlir/detail/vetoes.hpp>
#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

class mlir_edits : public mlir_vetoes {
 public:
  mlir_edits(op scope, mlir::RewriterBase* rewriter, mlir_op_hook hook)
      : mlir_vetoes(scope, std::move(hook)), rewriter_(rewriter) {
    read_target();
  }

  void move(op o, position<op, block> where) {
    if (where.before == o) return;
    const auto before = iterator_at(where);
    const block from = o->getBlock();
    if (o->getNumRegions() != 0 && from != where.block) ancestry_.forget(o);
    if (is_new_body(where.block->getParent())) drop_function_scopes(o);
    if (from == nullptr) {
      where.block->getOperations().insert(before, o);
      if (rewriter_ != nullptr) announce(o);
    } else if (rewriter_ != nullptr) {
      step_off(o);
      rewriter_->moveOpBefore(o, where.block, before);
    } else {
      where.block->getOperations().splice(before, from->getOperations(), o->getIterator());
    }
  }

  void move_ops(op first, op last, position<op, block> where) {
    if (rewriter_ != nullptr || is_new_body(where.block->getParent())) {
      for (op o = first; o != last;) move(std::exchange(o, o->getNextNode()), where);
      return move(last, where);
    }
    const block from = first->getBlock();
    ancestry_.forget_below(from->getParent());
    where.block->getOperations().splice(iterator_at(where), from->getOperations(), first->getIterator(),
                                        std::next(last->getIterator()));
  }

  void move_block(block b, region to) {
    ancestry_.forget_below(b->getParent());
    if (is_new_body(to)) {
      for (const op o : ops(b)) drop_function_scopes(o);
    }
    if (rewriter_ != nullptr) {
      rewriter_->moveBlockBefore(b, to, to->end());
    } else {
      to->getBlocks().splice(to->end(), b->getParent()->getBlocks(), b->getIterator());
    }
  }

  void set_operand(op o, std::size_t index, value v) {
    if (rewriter_ != nullptr) return set_heard_operand(o, index, v);
    o->setOperand(static_cast<unsigned>(index), v);
  }

  static op clone(op o) {
    if (o->getNumRegions() != 0) return clone_nest(o);
    // A range of result types costs several calls into MLIR's library.
    if (o->getNumResults() == 1) return recreate(o, llvm::ArrayRef<mlir::Type>{o->getResult(0).getType()});
    return recreate(o, o->getResultTypes());
  }

  void erase(op o) {
    if (o->getNumRegions() != 0) forget_nest(o);
    if (!gives_memref_.empty()) gives_memref_.shrink_and_clear();
    if (rewriter_ != nullptr && o->getBlock() != nullptr) {
      step_off(o);
      rewriter_->eraseOp(o);
    } else {
      o->erase();
    }
  }

  void add_inputs(op o, std::span<const value> values) {
    modify(o, [&] {
      o->insertOperands(o->getNumOperands(), as_range(values));
      for (mlir::Region& r : o->getRegions()) {
        if (r.empty()) continue;
        for (const value v : values) r.addArgument(v.getType(), location_of(v));
      }
    });
  }

 protected:
  static mlir::ValueRange as_range(std::span<const value> values) {
    return llvm::ArrayRef<value>{values.data(), values.size()};
  }

  static mlir::Location location_of(value v) {
    const auto maker = defining_op(v);
    return maker ? (*maker)->getLoc() : llvm::cast<mlir::BlockArgument>(v).getLoc();
  }

  /// The same op with these result types and empty regions. Much cheaper than `clone`, which fills a map.
  static op recreate(op o, mlir::TypeRange types) {
    const op made = mlir::Operation::create(o->getLoc(), o->getName(), types, o->getOperands(),
                                            o->getRawDictionaryAttrs(), o->getPropertiesStorage(),
                                            o->getSuccessors(), o->getNumRegions());
    complete_copy(o, made);
    return made;
  }

  /// A listener first hears of an op when it is placed, so changes before that are not reported.
  template <std::invocable Change>
  void modify(op o, Change change) {
    const bool is_heard = rewriter_ != nullptr && o->getBlock() != nullptr;
    if (is_heard) rewriter_->startOpModification(o);
    change();
    if (is_heard) rewriter_->finalizeOpModification(o);
  }

  void replace_uses(value old, value replacement) {
    if (rewriter_ != nullptr) {
      rewriter_->replaceAllUsesWith(old, replacement);
    } else {
      old.replaceAllUsesWith(replacement);
    }
  }

  /// For an op that has entered another function.
  void drop_scopes(op o) {
    if (o->getName().getDialectNamespace() != "llvm") return;
    for (const mlir::StringAttr name : o->getName().getAttributeNames()) {
      if (mlir_rules::has_word(mlir_rules::function_scoped_attributes, name.getValue()) && o->getAttr(name))
        modify(o, [&] { o->removeAttr(name); });
    }
  }

  mlir::RewriterBase* rewriter_;
  /// The function that is being filled, if ops of the llvm dialect may move into it.
  region new_body_ = nullptr;

 private:
  [[nodiscard]] bool is_new_body(region r) const { return new_body_ != nullptr && r == new_body_; }

  REGRAFT_NOINLINE void drop_function_scopes(op top) {
    if (top->getParentRegion() == new_body_) return;
    any_in_nest(top, [&](op o) {
      drop_scopes(o);
      return false;
    });
  }

  REGRAFT_NOINLINE void set_heard_operand(op o, std::size_t index, value v) {
    modify(o, [&] { o->setOperand(static_cast<unsigned>(index), v); });
  }

  static mlir::Block::iterator iterator_at(const position<op, block>& where) {
    return where.before ? (*where.before)->getIterator() : where.block->end();
  }

  /// Tells the listener of a new op and of all inside it, as `OpBuilder::clone` does.
  void announce(op placed) {
    mlir::OpBuilder::Listener* const listener = rewriter_->getListener();
    if (listener == nullptr) return;
    any_in_nest(placed, [&](op o) {
      listener->notifyOperationInserted(o, {});
      for (mlir::Region& r : o->getRegions()) {
        for (mlir::Block& b : r) listener->notifyBlockInserted(&b, nullptr, {});
      }
      return false;
    });
  }

  /// A pattern's insertion point is the op that it matched. That place must outlast the op's leaving.
  void step_off(op o) {
    if (rewriter_->getInsertionBlock() == o->getBlock() &&
        rewriter_->getInsertionPoint() == o->getIterator()) {
      rewriter_->setInsertionPointAfter(o);
    }
  }

  /// A later op may get the address of any op in the nest.
  void forget_nest(op top) {
    ancestry_.forget(top);
    any_in_nest(top, [&](op o) {
      if (o->getNumRegions() == 0) return false;
      const mlir_op_kind& kind = kind_of(o);
      if (kind.regions.isolated || kind.regions.is_function || is_symbol(o)) {
        symbols_.forget(o);
        notes_.erase(o);
      }
      return false;
    });
  }
};

}  // namespace regraft::detail
