// The layer of the MLIR adapter that makes blocks and changes branches: those of `cf`, or of the llvm
// dialect.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>

#include <mlir/IR/Builders.h>

#include <regraft/adapters/mlir/detail/signatures.hpp>

namespace regraft::detail {

class mlir_control_flow : public mlir_signatures {
  using values = std::span<const value>;

 public:
  using mlir_signatures::mlir_signatures;

  /// Outside an `llvm.func`, the dialects `cf` and `arith` must have been loaded.
  bool can_add_blocks(region r) {
    const mlir_op_kind& owner = kind_of(r->getParentOp());
    if (owner.name == "llvm.func")
      return r->empty() || r->front().empty() || !has_hidden_flow(&r->front().front());
    return owner.is_any({"func.func", "scf.execute_region"}) && has_dialect("cf") && has_dialect("arith");
  }

  bool can_retarget(block from, block /*to*/) {
    return !from->empty() &&
           kind_of(&from->back())
               .is_any({"cf.br", "cf.cond_br", "cf.switch", "llvm.br", "llvm.cond_br", "llvm.switch"});
  }

  block create_block(block near, values like) {
    auto* const made = new mlir::Block;
    for (const value each : like) made->addArgument(each.getType(), location_of(each));
    near->getParent()->getBlocks().insert(std::next(near->getIterator()), made);
    if (rewriter_ != nullptr && rewriter_->getListener() != nullptr)
      rewriter_->getListener()->notifyBlockInserted(made, nullptr, {});
    return made;
  }

  block split_block(position<op, block> where, values like) {
    const block tail = create_block(where.block, like);
    if (where.before) move_ops(*where.before, &where.block->back(), {tail, std::nullopt});
    return tail;
  }

  void add_jump(block from, block to, values passed) {
    mlir::OperationState jump{place_of(from), is_in_llvm_function(from) ? "llvm.br" : "cf.br"};
    jump.addOperands(as_range(passed));
    jump.addSuccessors(to);
    append(from, jump);
  }

  void retarget(block from, std::span<const block> targets, values /*outputs*/) {
    const op branch = &from->back();
    modify(branch, [&] {
      for (unsigned index = 0; index < targets.size(); ++index) branch->setSuccessor(targets[index], index);
    });
  }

  /// Reads the shorter of two lists: the branch's edges, or those that lead to `old`.
  void redirect_edges(block from, block old, block now) {
    const op branch = &from->back();
    const auto redirect = [&](mlir::BlockOperand& edge) {
      if (edge.getOwner() == branch && edge.get() == old) edge.set(now);
    };
    modify(branch, [&] {
      if (llvm::hasNItemsOrMore(old->getUses(), branch->getNumSuccessors())) {
        llvm::for_each(branch->getBlockOperands(), redirect);
      } else {
        llvm::for_each(llvm::make_early_inc_range(old->getUses()), redirect);
      }
    });
  }

  value add_selector(block b, std::size_t number) {
    return add_constant(
        b, mlir::Builder{scope_->getContext()}.getI32IntegerAttr(static_cast<std::int32_t>(number)));
  }

  /// The last target is the default.
  void add_dispatch(block from, value selector, std::span<const block> targets) {
    mlir::Builder builder{scope_->getContext()};
    llvm::SmallVector<std::int32_t> cases(targets.size() - 1);
    mlir::OperationState dispatch{place_of(from), is_in_llvm_function(from) ? "llvm.switch" : "cf.switch"};
    dispatch.addOperands(selector);
    dispatch.addAttribute(operand_segments, builder.getDenseI32ArrayAttr({1, 0, 0}));
    dispatch.addAttribute(case_segments, builder.getDenseI32ArrayAttr(cases));
    std::iota(cases.begin(), cases.end(), 0);
    dispatch.addAttribute("case_values", builder.getI32VectorAttr(cases));
    dispatch.addSuccessors(targets.back());
    for (const block target : targets.first(cases.size())) dispatch.addSuccessors(target);
    append(from, dispatch);
  }

  /// A zero, since not every pipeline lowers `ub.poison`.
  bool can_add_placeholder(value like) {
    const op holder = around(defining_block(like)).holder;
    if (holder != nullptr && kind_of(holder).name == "llvm.func") return true;
    const auto lanes = llvm::dyn_cast<mlir::VectorType>(like.getType());
    return (lanes ? lanes.getElementType() : like.getType()).isSignlessIntOrIndexOrFloat();
  }

  value add_placeholder(block b, value like) {
    if (!is_in_llvm_function(b))
      return add_constant(b, mlir::Builder{scope_->getContext()}.getZeroAttr(like.getType()));
    mlir::OperationState poison{place_of(b), "llvm.mlir.poison"};
    poison.addTypes(like.getType());
    return append(b, poison)->getResult(0);
  }

  bool is_cold(op o) {
    if (kind_of(o).role != mlir_role::llvm_call)
      return kind_of(o).is_any({"llvm.unreachable", "ub.unreachable"});
    const op callee = resolve(o, o->getAttrOfType<mlir::SymbolRefAttr>("callee"));
    return callee != nullptr && any_passthrough(callee, [](llvm::StringRef name) { return name == "cold"; });
  }

  void mark_cold(region function) {
    const op definition = function->getParentOp();
    if (definition->getAttr("always_inline") || !definition->isRegistered()) return;
    modify(definition, [&] { definition->setAttr("no_inline", mlir::UnitAttr::get(scope_->getContext())); });
  }

 private:
  bool is_in_llvm_function(block b) { return kind_of(b->getParentOp()).name == "llvm.func"; }

  static mlir::Location place_of(block b) {
    return b->empty() ? b->getParentOp()->getLoc() : b->back().getLoc();
  }

  op append(block b, const mlir::OperationState& state) {
    const op made = mlir::Operation::create(state);
    move(made, {b, std::nullopt});
    return made;
  }

  value add_constant(block b, mlir::TypedAttr number) {
    mlir::OperationState constant{place_of(b),
                                  is_in_llvm_function(b) ? "llvm.mlir.constant" : "arith.constant"};
    constant.addAttribute("value", number);
    constant.addTypes(number.getType());
    return append(b, constant)->getResult(0);
  }
};

}  // namespace regraft::detail
