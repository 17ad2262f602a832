// The layer of the MLIR adapter that tells, for an op that may fault, whether this one can.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/ScopedPrinter.h>
#include <mlir/IR/AffineMap.h>
#include <mlir/IR/IntegerSet.h>
#include <mlir/Interfaces/ShapedOpInterfaces.h>

#include <regraft/adapters/mlir/detail/llvm_dialect.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

class mlir_traps : public mlir_llvm_rules {
  using trap_rule = mlir_rules::trap_rule;

 public:
  using mlir_llvm_rules::mlir_llvm_rules;

 protected:
  /// `declared` is what the op's interfaces say.
  bool may_trap(op o, trap_rule rule, bool declared) {
    if (rule == trap_rule::elementwise && !is_tensor(o->getResult(0))) return false;
    return may_trap_by_rule(o, rule, declared);
  }

 private:
  REGRAFT_NOINLINE bool may_trap_by_rule(op o, trap_rule rule, bool declared) {
    switch (rule) {
      case trap_rule::never:
      case trap_rule::declared:
        return declared;
      case trap_rule::elementwise:
        return !has_modest_shapes(o);
      case trap_rule::division:
        return !is_safe_divisor(o->getOperand(1)) || !has_modest_shapes(o);
      case trap_rule::static_shapes:
        return declared || !has_modest_shapes(o) || has_dynamic_positions(o);
      case trap_rule::cast:
        return !only_forgets(o->getOperand(0).getType(), o->getResult(0).getType());
      case trap_rule::element_read:
        return !is_in_bounds(o->getOperand(0), o->getOperands().drop_front());
      case trap_rule::element_write:
        return !is_in_bounds(o->getOperand(1), o->getOperands().drop_front(2));
      case trap_rule::transfer:
        return declared || !is_transfer_in_bounds(o);
      case trap_rule::affine_map:
        return divides_by_variable(o);
      case trap_rule::basis:
        return o->getNumOperands() > 1;
      case trap_rule::promise:
        return o->getAttr("dereferenceable") != nullptr;
      case trap_rule::branch:
        return declared || divides_by_variable(o) || !are_well_defined(o->getOperands());
      case trap_rule::counted_loop:
        return declared || !has_modest_trip_count(llvm::cast<mlir::LoopLikeOpInterface>(o)) || holds_loop(o);
      case trap_rule::always:
        break;
    }
    return true;
  }

  static bool is_safe_divisor(value v) {
    const auto divisor = constant_integer(v);
    return divisor && !divisor->isZero() && !divisor->isAllOnes();
  }

  static bool is_modest(mlir::Type type) {
    const auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    if (!shaped) return true;
    if (!shaped.hasStaticShape()) return false;
    if (llvm::isa<mlir::MemRefType>(type)) return true;  // A view of it costs nothing.
    std::uint64_t elements = 1;
    for (const std::int64_t extent : shaped.getShape())
      elements = llvm::SaturatingMultiply(elements, static_cast<std::uint64_t>(extent));
    return elements <= mlir_rules::modest;
  }

  static bool has_modest_shapes(op o) {
    return llvm::all_of(o->getOperandTypes(), is_modest) && llvm::all_of(o->getResultTypes(), is_modest);
  }

  /// An index among the operands of a `linalg` op with a body is an element.
  bool has_dynamic_positions(op o) {
    return llvm::any_of(o->getOperands(), is_index) &&
           (o->getNumRegions() == 0 || kind_of(o).name == "tensor.pad");
  }

  /// An op on tensors is a loop too.
  static bool holds_loop(op o) {
    return llvm::any_of(o->getRegion(0).front(), [](mlir::Operation& inner) {
      return inner.getNumRegions() != 0 || gives_tensor(&inner);
    });
  }

  /// Whether every value of type `from` is one of type `to`.
  static bool only_forgets(mlir::Type from, mlir::Type to) {
    const auto source = llvm::cast<mlir::ShapedType>(from);
    const auto target = llvm::cast<mlir::ShapedType>(to);
    if (!target.hasRank() || !source.hasRank()) return !target.hasRank();
    const auto follows = [](std::int64_t known, std::int64_t claimed) {
      return claimed == known || mlir::ShapedType::isDynamic(claimed);
    };
    if (!llvm::equal(source.getShape(), target.getShape(), follows)) return false;
    auto before = llvm::dyn_cast<mlir::MemRefType>(from);
    auto after = llvm::dyn_cast<mlir::MemRefType>(to);
    if (!before || !after) return true;
    llvm::SmallVector<std::int64_t> known;
    llvm::SmallVector<std::int64_t> claimed;
    std::int64_t known_offset = 0;
    std::int64_t claimed_offset = 0;
    return mlir::succeeded(before.getStridesAndOffset(known, known_offset)) &&
           mlir::succeeded(after.getStridesAndOffset(claimed, claimed_offset)) &&
           llvm::equal(known, claimed, follows) && follows(known_offset, claimed_offset);
  }

  /// `extents` are those of the part that is accessed, on the last axes. Other memory than a stack cell may
  /// have been freed.
  bool is_in_bounds(value shaped, mlir::ValueRange indices, llvm::ArrayRef<std::int64_t> extents = {}) {
    if (!is_tensor(shaped) && role_of_maker(shaped) != mlir_role::stack_cell) return false;
    if (!is_modest(shaped.getType())) return false;
    const auto shape = llvm::cast<mlir::ShapedType>(shaped.getType()).getShape();
    const std::size_t leading = shape.size() - extents.size();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::int64_t room = shape[axis] - (axis < leading ? 1 : extents[axis - leading]);
      const auto index = constant_integer(indices[axis]);
      if (!index || room < 0 || index->ugt(static_cast<std::uint64_t>(room))) return false;
    }
    return true;
  }

  /// A read starts with its tensor, and a write with its vector and then its tensor.
  bool is_transfer_in_bounds(op o) {
    const bool writes = llvm::isa<mlir::VectorType>(o->getOperand(0).getType());
    const mlir::ValueRange access = o->getOperands().drop_front(writes ? 1 : 0);
    const auto lanes = llvm::cast<mlir::VectorType>((writes ? o->getOperand(0) : o->getResult(0)).getType());
    const auto order = o->getAttrOfType<mlir::AffineMapAttr>("permutation_map");
    return order && order.getValue().isMinorIdentity() && !lanes.isScalable() &&
           order.getValue().getNumResults() == lanes.getShape().size() &&
           is_in_bounds(access.front(), access.drop_front(), lanes.getShape());
  }

  static bool divides_by_variable(op o) {
    llvm::ArrayRef<mlir::AffineExpr> expressions;
    if (const auto map = o->getAttrOfType<mlir::AffineMapAttr>("map")) {
      expressions = map.getValue().getResults();
    } else if (const auto set = o->getAttrOfType<mlir::IntegerSetAttr>("condition")) {
      expressions = set.getValue().getConstraints();
    }
    bool found = false;
    for (const mlir::AffineExpr whole : expressions) {
      whole.walk([&](mlir::AffineExpr part) {
        using enum mlir::AffineExprKind;
        if (!llvm::is_contained({Mod, FloorDiv, CeilDiv}, part.getKind())) return;
        const auto divisor =
            llvm::dyn_cast<mlir::AffineConstantExpr>(llvm::cast<mlir::AffineBinaryOpExpr>(part).getRHS());
        found = found || !divisor || divisor.getValue() <= 0;
      });
    }
    return found;
  }

  static bool has_modest_trip_count(mlir::LoopLikeOpInterface loop) {
    const auto number = [](std::optional<mlir::OpFoldResult> bound) {
      const auto found = bound ? constant_integer(*bound) : std::nullopt;
      return found && found->isNonNegative() ? std::optional{found->getLimitedValue()} : std::nullopt;
    };
    const auto upper = number(loop.getSingleUpperBound());
    return upper && *upper <= mlir_rules::modest && number(loop.getSingleLowerBound());
  }

  /// Whether none of the values is poison or undefined, on which a branch is undefined behaviour. A private
  /// function may have been outlined from the code that computes its parameters.
  bool are_well_defined(mlir::ValueRange values) {
    llvm::SmallSetVector<value, 8> sources{values.begin(), values.end()};
    for (std::size_t next = 0; next < sources.size(); ++next) {
      const value v = sources[next];
      const op maker = v.getDefiningOp();
      if (maker == nullptr) {
        if (!is_induction_variable(v) && !is_public_parameter(v)) return false;
      } else if (!llvm::isa<mlir::ShapedDimOpInterface>(maker)) {
        if (next >= search_limit || !keeps_values_defined(maker)) return false;
        insert_all(sources, maker->getOperands());
      }
    }
    return true;
  }

  bool is_public_parameter(value v) {
    return is_function_parameter(v) &&
           !v.getParentBlock()->getParentOp()->hasAttr(mlir::SymbolTable::getVisibilityAttrName());
  }

  /// The flags are an attribute of the `arith` dialect, whose default prints as `none`.
  bool keeps_values_defined(op o) {
    const auto is_unset = [&](llvm::StringRef name) {
      const mlir::Attribute flags = o->getAttr(name);
      return !flags || llvm::StringRef{llvm::to_string(flags)}.ends_with("<none>");
    };
    return mlir_rules::has_word(mlir_rules::poison_free_ops, kind_of(o).name) && is_unset("overflowFlags") &&
           is_unset("fastmath");
  }
};

}  // namespace regraft::detail
