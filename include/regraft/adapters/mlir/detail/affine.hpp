// The layer of the MLIR adapter that keeps affine symbols and dimensions valid.
//
// A value is a valid symbol if it is defined at the top of its affine scope, or by a pure op of valid
// symbols, or is the size of a memref that is itself made that way. So a value that an affine op uses, at the
// end of any such chain, may neither leave the top level nor become the result of a call below it.
//
// `affine.apply` is the other way round: its symbols may be anything but a dimension. An operand that is
// neither is a *loose symbol*, and an edit that makes its origin plainer may turn it into a dimension.
#pragma once

#include <cstddef>
#include <optional>

#include <llvm/ADT/SetVector.h>
#include <mlir/Interfaces/ShapedOpInterfaces.h>

#include <regraft/adapters/mlir/detail/effects.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>

namespace regraft::detail {

class mlir_affine_rules : public mlir_effects {
 public:
  using mlir_effects::mlir_effects;

 protected:
  bool is_top_level(block b) { return kind_of(b->getParentOp()).is_affine_scope; }

  /// Whether the op may go from the top of its affine scope into a region below.
  bool can_leave_top_level(op o) {
    if (!may_have_affine_ops_ || llvm::none_of(o->getResults(), may_be_symbol)) return true;
    if (o->getBlock() == nullptr || !is_top_level(o->getBlock()) || is_symbol_anywhere(o)) return true;
    chain values;
    for (const value result : o->getResults()) {
      if (may_be_symbol(result)) values.insert(result);
    }
    return !reaches_affine_op(values, values.size());
  }

  /// Whether this operand may be the result of a call that stands where the operand is now defined.
  bool accepts_opaque_value(mlir::OpOperand& operand) {
    const value v = operand.get();
    if (!may_be_symbol(v) || is_top_level(defining_block(v))) return true;
    if (has_many_results(operand.getOwner())) return !has_affine_ops(defining_block(v));
    chain values;
    return !follow(operand, values) && !reaches_affine_op(values);
  }

  /// Whether the value, if it became a valid symbol or dimension, might make a dimension of a loose symbol.
  bool feeds_loose_symbol(value v) {
    if (!may_have_affine_ops_ || !may_be_symbol(v)) return false;
    chain values;
    values.insert(v);
    for (std::size_t next = 0, followed = 0; next < values.size(); ++next) {
      for (mlir::OpOperand& operand : values[next].getUses()) {
        if (++followed > chain_limit || has_many_results(operand.getOwner()))
          return has_loose_symbols(defining_block(v));
        if (is_loose_symbol(operand)) return true;
        follow(operand, values);
      }
    }
    return false;
  }

  /// Whether the value is no symbol where it is defined, and must not become one.
  bool must_stay_below_top_level(value v) {
    return may_have_affine_ops_ && may_be_symbol(v) && !is_top_level(defining_block(v)) &&
           !is_made_by_constant(v) && feeds_loose_symbol(v);
  }

  bool can_enter_top_level(op o) {
    return !may_have_affine_ops_ ||
           llvm::none_of(o->getResults(), [&](value v) { return must_stay_below_top_level(v); });
  }

  /// Whether the block is in a loop whose result is a symbol only because the loop is pure.
  bool must_stay_pure(block b) {
    for (std::size_t depth = 0;
         may_have_affine_ops_ && b != nullptr && depth < search_limit && !is_top_level(b); ++depth) {
      const op owner = b->getParentOp();
      b = owner->getBlock();
      if (kind_of(owner).role != mlir_role::counted_loop || b == nullptr || is_top_level(b)) continue;
      if (has_many_results(owner) ? has_affine_ops(b) : index_result_reaches_affine_op(owner)) return true;
    }
    return false;
  }

  /// Whether an op inside needs symbols, which the arguments of an ordinary region are not.
  bool holds_affine_ops(op o) {
    if (!may_have_affine_ops_) return false;
    const std::optional<bool> found =
        any_in_shallow_nest(o, [&](op inner) { return has_map_operand(inner); });
    return found ? *found : has_affine_ops(o->getBlock());
  }

  bool may_have_affine_ops_ = has_dialect("affine");

 private:
  using chain = llvm::SmallSetVector<value, 8>;

  /// Bounds the search, so that asking about every op stays linear. A longer chain is taken to end in an
  /// affine op.
  static constexpr std::size_t chain_limit = 64;

  /// Too many to read for each of the op's operands, or for each op inside it.
  static bool has_many_results(op o) { return o->getNumResults() > use_limit; }

  static bool may_be_symbol(value v) {
    return is_index(v) || is_tensor(v) || llvm::isa<mlir::MemRefType>(v.getType());
  }

  /// The operands of a top-level op are valid symbols if they are indices.
  bool is_symbol_anywhere(op o) {
    return o->getNumRegions() == 0 && llvm::all_of(o->getOperands(), is_index) &&
           llvm::all_of(o->getResults(), is_index) && mlir::isPure(o);
  }

  bool is_map_operand(mlir::OpOperand& operand) {
    if (!is_index(operand.get())) return false;
    const op user = operand.getOwner();
    const mlir_op_kind& kind = kind_of(user);
    if (kind.role == mlir_role::counted_loop) {
      return kind.name == "affine.for" &&
             use_of(operand).index < user->getNumOperands() - user->getNumResults();
    }
    return kind.role == mlir_role::affine_access &&
           (kind.name != "affine.store" || use_of(operand).index > 0);
  }

  bool has_map_operand(op o) {
    return llvm::any_of(o->getOpOperands(), [&](mlir::OpOperand& each) { return is_map_operand(each); });
  }

  bool is_loose_symbol(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    if (kind_of(user).role != mlir_role::affine_apply || !around(user->getBlock()).in_affine_loop)
      return false;
    if (use_of(operand).index < user->getAttrOfType<mlir::AffineMapAttr>("map").getValue().getNumDims())
      return false;
    const value v = operand.get();
    if (!around(defining_block(v)).in_affine_loop) return false;
    const op maker = v.getDefiningOp();
    if (maker == nullptr) return !is_induction_variable(v);
    return maker->getNumRegions() != 0 || maker->getDialect() == user->getDialect();
  }

  /// True if an affine op needs the operand. Otherwise adds the results whose validity may rest on it.
  bool follow(mlir::OpOperand& operand, chain& values) {
    if (is_map_operand(operand)) return true;
    const op user = operand.getOwner();
    const bool from_index = is_index(operand.get());
    for (const value result : user->getResults()) {
      const bool is_link = llvm::isa<mlir::MemRefType>(result.getType()) ||
                           (is_index(result) && (from_index || llvm::isa<mlir::ShapedDimOpInterface>(user)));
      if (is_link) values.insert(result);
    }
    return false;
  }

  /// The uses of the first `exempt` values do not count towards `use_limit`. That suits the results of the op
  /// that is asked about, but no value that many questions lead to.
  bool reaches_affine_op(chain& values, std::size_t exempt = 0) {
    for (std::size_t next = 0, followed = 0; next < values.size(); ++next) {
      if (next == chain_limit) return has_affine_ops(defining_block(values[next]));
      for (mlir::OpOperand& operand : values[next].getUses()) {
        if ((next >= exempt && ++followed > use_limit) || has_many_results(operand.getOwner()))
          return has_affine_ops(defining_block(values[next]));
        if (follow(operand, values)) return true;
      }
    }
    return false;
  }

  bool index_result_reaches_affine_op(op o) {
    chain values;
    insert_all(values, llvm::make_filter_range(o->getResults(), is_index));
    return reaches_affine_op(values);
  }

  /// Reads the function once. Only inlining brings an affine op into a function that was there before.
  bool has_affine_ops(block b) {
    const op holder = around(b).holder;
    if (holder == nullptr) return true;
    std::optional<bool>& known = notes_[holder].has_affine_ops;
    if (!known) known = any_in_nest(holder, [&](op inner) { return has_map_operand(inner); });
    return *known;
  }

  bool has_loose_symbols(block b) {
    const op holder = around(b).holder;
    if (holder == nullptr) return true;
    std::optional<bool>& known = notes_[holder].has_loose_symbols;
    if (!known) {
      known = any_in_nest(holder, [&](op inner) {
        return llvm::any_of(inner->getOpOperands(),
                            [&](mlir::OpOperand& each) { return is_loose_symbol(each); });
      });
    }
    return *known;
  }
};

}  // namespace regraft::detail
