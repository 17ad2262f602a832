// The layer of the MLIR adapter that says what running an op may do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include <regraft/adapters/mlir/detail/structure.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail {

class mlir_effects : public mlir_structure {
 public:
  using mlir_structure::mlir_structure;

  op_effects effects(op o) {
    const mlir_op_kind& kind = kind_of(o);
    op_effects found = kind.effects ? *kind.effects : ask_interfaces(o, kind);
    if (kind.role != mlir_role::ordinary) found.may_trap = may_trap(o, kind.role).value_or(found.may_trap);
    if (may_bridge_tensors_) add_tensor_storage(o, found);
    return found;
  }

  /// False for two ops that touch only cells that are known to differ.
  bool conflicts(op a, op b) {
    const auto first = cells_touched(a);
    const auto second = first ? cells_touched(b) : std::nullopt;
    return !second || llvm::any_of(*first, [&](value x) {
      return llvm::any_of(*second, [&](value y) { return may_overlap(x, y); });
    });
  }

 protected:
  /// The longest chain of views that is followed. Every answer is safe for a longer one.
  static constexpr int view_limit = 32;

  /// How a function's tensors are tied to memory once they are bufferized.
  enum class tensor_storage : std::uint8_t { values, shared, written_in_place };

  /// What `v` is a view of, or `v` itself.
  static value viewed(value v) {
    for (int step = 0; step < view_limit; ++step) {
      auto view = v.getDefiningOp<mlir::ViewLikeOpInterface>();
      if (!view || !is_reference(v)) break;
      v = view.getViewSource();
    }
    return v;
  }

  /// Whether the type may point to memory. Only MLIR's own scalars, vectors and tensors are known not to.
  static bool is_reference(value v) {
    return !v.getType().isIntOrIndexOrFloat() &&
           !llvm::isa<mlir::VectorType, mlir::TensorType, mlir::ComplexType>(v.getType());
  }

  static bool is_tensor(value v) {
    return llvm::isa<mlir::RankedTensorType, mlir::UnrankedTensorType>(v.getType());
  }

  mlir_role role_of_maker(value v) {
    const op maker = v.getDefiningOp();
    return maker != nullptr ? kind_of(maker).role : mlir_role::ordinary;
  }

  /// Reads the function once.
  tensor_storage storage_in(block b) {
    const op holder = may_bridge_tensors_ && b != nullptr ? around(b).holder : nullptr;
    if (holder == nullptr) return tensor_storage::values;
    const auto [entry, is_new] = storage_.try_emplace(holder, tensor_storage::values);
    tensor_storage& found = entry->second;
    if (is_new) {
      any_in_nest(holder, [&](op o) {
        if (kind_of(o).role != mlir_role::tensor_bridge) return false;
        found = o->hasAttr("writable") ? tensor_storage::written_in_place : tensor_storage::shared;
        return found == tensor_storage::written_in_place;
      });
    }
    return found;
  }

  bool has_dialect(llvm::StringRef name) { return scope_->getContext()->getLoadedDialect(name) != nullptr; }

  bool may_bridge_tensors_ = has_dialect("bufferization");
  llvm::DenseMap<op, tensor_storage> storage_;

 private:
  using effect_list = llvm::SmallVector<mlir::MemoryEffects::EffectInstance, 4>;

  op_effects ask_interfaces(op o, const mlir_op_kind& kind) {
    if (kind.is_symbol || kind.regions.is_function) {
      op_effects definition = unknown_effects;
      definition.includes_regions = false;
      return definition;
    }
    if (kind.is_declarative) {
      const bool is_query = o->getNumResults() != 0 && o->getNumRegions() == 0 && mlir::isMemoryEffectFree(o);
      return is_query ? op_effects{.reads = all_resources, .may_trap = true} : unknown_effects;
    }
    op_effects found{.convergent = kind.convergent};
    if (auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(o)) {
      effect_list list;
      listed.getEffects(list);
      for (const auto& effect : list) add(effect, found);
    } else if (!has_trait<mlir::OpTrait::HasRecursiveMemoryEffects>(o->getName())) {
      return unknown_effects;
    }
    auto speculation = llvm::dyn_cast<mlir::ConditionallySpeculatable>(o);
    found.may_trap = !speculation || speculation.getSpeculatability() == mlir::Speculation::NotSpeculatable;
    // Branches may loop for ever.
    for (mlir::Region& r : o->getRegions())
      found.may_exit = found.may_exit || (!r.empty() && !r.hasOneBlock());
    return found;
  }

  void add(const mlir::MemoryEffects::EffectInstance& effect, op_effects& found) {
    const resource_set classes = classes_of(effect.getResource());
    if (llvm::isa<mlir::MemoryEffects::Allocate>(effect.getEffect())) {
      found.allocates = true;
    } else if (llvm::isa<mlir::MemoryEffects::Read>(effect.getEffect())) {
      found.reads |= classes;
    } else {
      found.writes |= classes;
      // A write to nothing in particular is how an op says that it prints, or may abort.
      if (classes == all_resources && !effect.getValue() && !effect.getSymbolRef()) found.may_exit = true;
    }
  }

  /// The default resource may be any. The others have a class each, and share them once there are too many.
  resource_set classes_of(mlir::SideEffects::Resource* resource) {
    if (llvm::isa<mlir::SideEffects::DefaultResource, mlir::SideEffects::AutomaticAllocationScopeResource>(
            resource)) {
      return all_resources;
    }
    const unsigned number =
        resources_.try_emplace(resource->getResourceID(), resources_.size()).first->second;
    return resource_set{1} << (number % 32U);
  }

  /// Empty where the role has no say.
  std::optional<bool> may_trap(op o, mlir_role role) {
    switch (role) {
      case mlir_role::division: {
        const auto divisor = constant_integer(o->getOperand(1));
        return !divisor || divisor->isZero() || divisor->isAllOnes();
      }
      case mlir_role::element_read:
        return !is_in_bounds(o->getOperands());
      case mlir_role::element_write:
        return !is_in_bounds(o->getOperands().drop_front());
      case mlir_role::slice_write:
        return o->getNumOperands() > 2 || !has_static_shape(o->getResult(0));
      default:
        return std::nullopt;
    }
  }

  /// Takes a shaped value and its indices. Other memory than a stack cell may have been freed.
  bool is_in_bounds(mlir::OperandRange access) {
    const value shaped = access.front();
    if (!is_tensor(shaped) && role_of_maker(shaped) != mlir_role::stack_cell) return false;
    if (!has_static_shape(shaped)) return false;
    const auto shape = llvm::cast<mlir::ShapedType>(shaped.getType()).getShape();
    return llvm::all_of(llvm::zip(access.drop_front(), shape), [](const auto& axis) {
      const auto index = constant_integer(std::get<0>(axis));
      return index && index->ult(static_cast<std::uint64_t>(std::get<1>(axis)));
    });
  }

  /// A tensor that shares memory is read where it is used, not where it is made. So its users must not pass a
  /// write to that memory, or the op that frees it.
  void add_tensor_storage(op o, op_effects& found) {
    if (llvm::none_of(o->getOperands(), is_tensor)) return;
    const tensor_storage storage = storage_in(o->getBlock());
    if (storage == tensor_storage::values) return;
    found.reads = all_resources;
    found.may_trap = true;
    auto writer = llvm::dyn_cast<mlir::DestinationStyleOpInterface>(o);
    if (storage == tensor_storage::written_in_place && writer &&
        !llvm::all_of(writer.getDpsInits(), is_own_tensor)) {
      found.writes = all_resources;
    }
  }

  /// Whether the tensor was built, through any number of destinations, on an empty one.
  static bool is_own_tensor(value v) {
    for (int step = 0; step < view_limit; ++step) {
      auto writer = v.getDefiningOp<mlir::DestinationStyleOpInterface>();
      if (!writer) break;
      v = writer.getTiedOpOperand(llvm::cast<mlir::OpResult>(v))->get();
    }
    const op maker = v.getDefiningOp();
    return maker != nullptr && maker->getName().getStringRef() == "tensor.empty";
  }

  /// Empty unless every effect of the op is on a memref that it names.
  std::optional<llvm::SmallVector<value, 4>> cells_touched(op o) {
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(o);
    const mlir_op_kind& kind = kind_of(o);
    if (!listed || kind.effects || kind.convergent || o->getNumRegions() != 0) return std::nullopt;
    if (llvm::any_of(o->getOperands(), is_tensor)) return std::nullopt;
    effect_list list;
    listed.getEffects(list);
    llvm::SmallVector<value, 4> cells;
    for (const auto& effect : list) {
      const value cell = effect.getValue();
      if (!cell || !llvm::isa<mlir::BaseMemRefType>(cell.getType())) return std::nullopt;
      cells.push_back(viewed(cell));
    }
    return cells;
  }

  /// A fresh cell differs from every other fresh cell, and from the parameters of its function.
  bool may_overlap(value a, value b) {
    const auto is_fresh = [&](value v) {
      const mlir_role role = role_of_maker(v);
      return role == mlir_role::stack_cell || role == mlir_role::heap_cell;
    };
    const auto is_parameter = [&](value v) {
      const block home = v.getParentBlock();
      return llvm::isa<mlir::BlockArgument>(v) && home->isEntryBlock() &&
             kind_of(home->getParentOp()).regions.is_function;
    };
    if (a == b) return true;
    return is_fresh(a) ? !is_fresh(b) && !is_parameter(b) : !is_parameter(a) || !is_fresh(b);
  }

  llvm::DenseMap<mlir::TypeID, unsigned> resources_;
};

}  // namespace regraft::detail
