// The layer of the MLIR adapter that says what running an op may do.
#pragma once

#include <cstddef>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <regraft/adapters/mlir/detail/overwrites.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail {

class mlir_effects : public mlir_overwrites {
 public:
  using mlir_overwrites::mlir_overwrites;

  op_effects effects(op o) {
    const mlir_op_kind& kind = kind_of(o);
    op_effects found = kind.effects ? *kind.effects : ask_interfaces(o, kind);
    if (kind.traps != mlir_rules::trap_rule::declared)
      found.may_trap = may_trap(o, kind.traps, found.may_trap);
    if (may_have_llvm_ops_ && !kind.is_constant && has_hidden_flow(o)) return unknown_effects;
    if (may_bridge_tensors_) add_tensor_storage(o, found);
    return found;
  }

  /// Lists nothing unless each effect of the op is on a memref that it names, and is over when the op ends.
  /// So atomic ops, barriers and transfers that run on keep their place among all accesses.
  void storage_accesses(op o, std::vector<storage_access<value>>& accesses) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.effects || kind.is_unlisted || kind.is_declarative || kind.is_symbol) return;
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(o);
    if (!listed || llvm::any_of(o->getOperands(), is_tensor)) return;
    if (may_have_llvm_ops_ && has_hidden_flow(o)) return;
    effect_list list;
    listed.getEffects(list);
    const auto is_on_memref = [](const auto& effect) {
      return effect.getValue() && is_memref(effect.getValue());
    };
    if (!llvm::all_of(list, is_on_memref)) return;
    for (const auto& effect : list) {
      if (!llvm::isa<mlir::MemoryEffects::Allocate>(effect.getEffect()))
        accesses.push_back({effect.getValue(), !llvm::isa<mlir::MemoryEffects::Read>(effect.getEffect())});
    }
  }

  bool conflicts(op a, op b) {
    return a->getNumRegions() != 0 || b->getNumRegions() != 0 ||
           accesses_may_overlap(*this, a, b, compared_accesses_);
  }

 private:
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
    // Such an op may depend on a mode, a clock or another thread, which MLIR does not call memory.
    op_effects found{.reads = kind.is_unlisted ? all_resources : 0, .convergent = kind.convergent};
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
    for (std::size_t step = 0; step < search_limit; ++step) {
      auto writer = v.getDefiningOp<mlir::DestinationStyleOpInterface>();
      if (!writer) break;
      v = writer.getTiedOpOperand(llvm::cast<mlir::OpResult>(v))->get();
    }
    const op maker = v.getDefiningOp();
    return maker != nullptr && maker->getName().getStringRef() == "tensor.empty";
  }

  std::vector<storage_access<value>> compared_accesses_;
  llvm::DenseMap<mlir::TypeID, unsigned> resources_;
};

}  // namespace regraft::detail
