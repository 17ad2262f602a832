// The facts of each op name, worked out once: from traits, the shipped tables, the user's hook and claim.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/RegionKindInterface.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/FunctionInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <regraft/adapters/mlir/detail/traits.hpp>
#include <regraft/adapters/mlir/detail/upstream_ops.hpp>
#include <regraft/adapters/mlir/op_facts.hpp>
#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

class mlir_op_catalog {
 public:
  explicit mlir_op_catalog(mlir_op_hook hook) : hook_(std::move(hook)) {}

  /// The reference lives as long as the catalog.
  const mlir_op_kind& operator[](mlir::OperationName name) {
    const void* const key = name.getAsOpaquePointer();
    const std::size_t slot = llvm::DenseMapInfo<const void*>::getHashValue(key) % slots;
    if (recent_[slot].key != key) [[unlikely]]
      return find_displaced(name, slot);
    return *recent_[slot].kind;
  }

  /// Changes the kinds in place, so references to them stay valid.
  void assume_pure(purity_claim claim) {
    claim_ = std::move(claim);
    for (auto& [kind, original] : unclaimed_) *kind = std::move(original);
    unclaimed_.clear();
    for (const auto& entry : kinds_) apply_claim(*entry.second);
  }

 private:
  struct recent {
    const void* key = nullptr;
    const mlir_op_kind* kind = nullptr;
  };

  static constexpr std::size_t slots = 128;

  /// Two common names may share a slot, and then neither must keep pushing the other out. Out of line, so
  /// that the few instructions of a hit are inlined into every question about an op.
  REGRAFT_NOINLINE const mlir_op_kind& find_displaced(mlir::OperationName name, std::size_t slot) {
    if (displaced_[slot].key == name.getAsOpaquePointer()) return *displaced_[slot].kind;
    displaced_[slot] = std::exchange(recent_[slot], {name.getAsOpaquePointer(), &find(name)});
    return *recent_[slot].kind;
  }

  REGRAFT_NOINLINE REGRAFT_COLD const mlir_op_kind& find(mlir::OperationName name) {
    if (const auto found = kinds_.find(name.getAsOpaquePointer()); found != kinds_.end())
      return *found->second;
    auto kind = std::make_unique<mlir_op_kind>();
    kind->name = name.getStringRef();
    kind->has_destinations = has_interface<mlir::DestinationStyleOpInterface>(name);
    kind->is_call_like = has_interface<mlir::CallOpInterface>(name);
    kind->is_elementwise = kind->is_any({"arith.*", "math.*"});
    if (name.isRegistered()) {
      read_traits(name, *kind);
      if (mlir_rules::is_upstream(name.getDialectNamespace())) describe_upstream_op(*kind);
    } else {
      // Whoever names an unknown op to a transform is taken at their word.
      kind->forwards_operands = true;
      kind->yield_op = (name.getDialectNamespace() + ".yield").str();
    }
    if (const auto* const row = mlir_rules::find_hlo_op(kind->name)) describe_hlo_op(*row, *kind);
    const std::optional<op_effects> own_effects = kind->effects;
    if (hook_) hook_(name, *kind);
    if (kind->effects && kind->effects != own_effects) kind->traps = mlir_rules::trap_rule::declared;
    kind->may_hold_frame =
        llvm::is_contained({mlir_role::llvm_address, mlir_role::raw_address, mlir_role::pending_cast},
                           kind->role) ||
        (kind->is_registered && !kind->effects);
    kind->is_free = kind->is_registered && !kind->needs_parent && !kind->needs_ancestor;
    kind->is_described =
        kind->is_described || kind->effects || kind->regions.is_function || !kind->callee_attribute.empty();
    apply_claim(*kind);
    return *(kinds_[name.getAsOpaquePointer()] = std::move(kind));
  }

  void apply_claim(mlir_op_kind& kind) {
    if (!claim_ || !claim_(kind.name, kind.is_described)) return;
    unclaimed_.emplace_back(&kind, kind);
    kind.effects = op_effects{};
    kind.traps = mlir_rules::trap_rule::declared;
    kind.is_described = true;
    kind.has_value_semantics = !kind.is_upstream;
  }

  static void read_traits(mlir::OperationName name, mlir_op_kind& kind) {
    namespace trait = mlir::OpTrait;
    kind.is_registered = true;
    kind.is_terminator = has_trait<trait::IsTerminator>(name);
    kind.is_yield = has_trait<trait::ReturnLike>(name);
    kind.is_commutative = has_trait<trait::IsCommutative>(name);
    kind.is_symbol = name.hasInterface<mlir::SymbolOpInterface>();
    kind.is_symbol_table = has_trait<trait::SymbolTable>(name);
    kind.uses_symbols = name.hasInterface<mlir::SymbolUserOpInterface>();
    kind.is_affine_scope = has_trait<trait::AffineScope>(name);
    kind.needs_terminator = !has_trait<trait::NoTerminator>(name);
    kind.may_have_graph_regions = name.hasInterface<mlir::RegionKindInterface>();
    kind.trusts_control_flow =
        name.hasInterface<mlir::RegionBranchOpInterface>() || name.hasInterface<mlir::LoopLikeOpInterface>();

    kind.is_described = kind.is_symbol || name.hasInterface<mlir::MemoryEffectOpInterface>() ||
                        name.hasInterface<mlir::CallOpInterface>() ||
                        has_trait<trait::HasRecursiveMemoryEffects>(name);

    kind.may_view_tensors = kind.trusts_control_flow;
    kind.is_constant =
        name.hasInterface<mlir::MemoryEffectOpInterface>() && has_trait<trait::ConstantLike>(name);

    // No trait says what a region may hold. Control flow and functions are the ops made to hold any code.
    const bool is_function = name.hasInterface<mlir::FunctionOpInterface>();
    kind.regions = {.runs = frequency::unknown,
                    .ordered = true,
                    .takes_ops = is_function || kind.trusts_control_flow,
                    .isolated = has_trait<trait::IsIsolatedFromAbove>(name),
                    .is_function = is_function};
  }

  mlir_op_hook hook_;
  purity_claim claim_;
  std::vector<std::pair<mlir_op_kind*, mlir_op_kind>> unclaimed_;  // What each claimed kind was before.
  std::array<recent, slots> recent_{};
  std::array<recent, slots> displaced_{};
  llvm::DenseMap<const void*, std::unique_ptr<mlir_op_kind>> kinds_;
};

}  // namespace regraft::detail
