// The layer of the MLIR adapter that says what running an op may do.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <regraft/adapters/mlir/detail/sizes.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail {

class mlir_effects : public mlir_sizes {
 public:
  using mlir_sizes::mlir_sizes;

  op_effects effects(op o) {
    const mlir_op_kind& kind = kind_of(o);
    op_effects found = kind.effects ? *kind.effects : ask_interfaces(o, kind);
    if (kind.traps != mlir_rules::trap_rule::declared)
      found.may_trap = may_trap(o, kind.traps, found.may_trap);
    if (may_have_llvm_ops_ && !kind.is_constant && has_hidden_flow(o)) return unknown_effects;
    if (may_bridge_tensors_) add_tensor_storage(o, found);
    return found;
  }

  bool is_described(op o) { return kind_of(o).is_described; }
  void assume_pure(purity_claim claim) { kinds_.assume_pure(std::move(claim)); }

  /// Lists nothing unless each effect of the op is on a memref that it names, and is over when the op ends.
  /// So atomic ops, barriers and transfers that run on keep their place among all accesses.
  void storage_accesses(op o, std::vector<storage_access<value>>& accesses) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.effects || kind.is_unlisted || kind.is_declarative || kind.is_symbol) return;
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(o);
    if (!listed || takes_tensor(o)) return;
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
  struct hlo_reader {
    mlir_effects* ir;
    op o;

    [[nodiscard]] bool has_static_shapes() const {
      const auto is_static = [](value v) { return !is_tensor(v) || has_static_shape(v); };
      return llvm::all_of(o->getOperands(), is_static) && llvm::all_of(o->getResults(), is_static);
    }

    [[nodiscard]] bool gives_floats() const {
      return llvm::all_of(o->getResults(),
                          [](value v) { return llvm::isa<mlir::FloatType>(mlir::getElementTypeOrSelf(v)); });
    }

    [[nodiscard]] bool maps_tensors_to_tensors() const {
      return o->getNumResults() != 0 && llvm::all_of(o->getOperands(), is_tensor) &&
             llvm::all_of(o->getResults(), is_tensor);
    }

    [[nodiscard]] bool is_set(std::string_view name) const {
      const mlir::Attribute found = o->getAttr(name);
      if (const auto flag = llvm::dyn_cast_if_present<mlir::BoolAttr>(found)) return flag.getValue();
      if (const auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(found)) return !list.empty();
      return found != nullptr;
    }

    [[nodiscard]] op_effects decomposition_effects() const {
      const auto body = ir->function_run_by(o);
      if (!body) return unknown_effects;
      return mlir_rules::effects_of_decomposition(*ir, *body,
                                                  [&](op inner) { return ir->function_run_by(inner); });
    }
  };

  /// For a composite, or a call of a function that nothing can replace.
  std::optional<region> function_run_by(op o) {
    const mlir_op_kind& kind = kind_of(o);
    const bool is_composite = kind.hlo != nullptr && kind.hlo->effects == mlir_rules::hlo_effects::composite;
    if (!is_composite && (kind.callee_attribute.empty() || kind.role == mlir_role::llvm_call))
      return std::nullopt;
    const std::string_view attribute = is_composite ? mlir_rules::decomposition : kind.callee_attribute;
    return body_of(resolve(o, o->getAttrOfType<mlir::SymbolRefAttr>(attribute)));
  }

  REGRAFT_NOINLINE op_effects specified_effects(op o, const mlir_rules::hlo_ops& row) {
    return mlir_rules::effects_of(row.effects, hlo_reader{this, o});
  }

  op_effects ask_interfaces(op o, const mlir_op_kind& kind) {
    if (kind.hlo != nullptr) return specified_effects(o, *kind.hlo);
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
    } else if (!has_recursive_effects(o->getName())) {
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
    if (!takes_tensor(o)) return;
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
