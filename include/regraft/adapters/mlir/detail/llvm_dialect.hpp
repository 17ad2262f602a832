// The layer of the MLIR adapter that keeps LLVM's own rules in the llvm dialect.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Triple.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>

#include <regraft/adapters/mlir/detail/structure.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft::detail {

class mlir_llvm_rules : public mlir_structure {
 public:
  using mlir_structure::mlir_structure;

  call_limits call_limits_in(block /*b*/) {
    const llvm_rules::target_calls calls = llvm_rules::calls_on(target_);
    return {.max_inputs = calls.max_parameters, .max_outputs = calls.max_results};
  }

 protected:
  /// Whether control can reach the op, or its values can change, in ways that its function's graph does not
  /// show: a second return from `setjmp`, a resumption on another thread, a moving collector.
  REGRAFT_NOINLINE bool has_hidden_flow(op o) {
    const op function = o->getBlock() != nullptr ? llvm_function_around(o->getBlock()) : nullptr;
    if (function == nullptr) return false;
    std::optional<bool>& known = notes_[function].has_hidden_flow;
    if (!known) {
      const auto hides = [](llvm::StringRef name) { return name == "naked" || name == "presplitcoroutine"; };
      known = function->hasAttr("garbageCollector") || any_passthrough(function, hides) ||
              any_in_nest(function, [&](op inner) { return returns_twice(inner); });
    }
    return *known;
  }

  /// Most are a `func.func` with nothing but what it declares.
  bool has_no_settings(op function) {
    return function->getRawDictionaryAttrs().empty() && !may_have_llvm_ops_;
  }

  /// Whether no code may leave this function, or whatever else holds code.
  bool keeps_code(op function) {
    if (has_no_settings(function)) return !has_calls_;
    std::optional<bool>& known = notes_[function].keeps_code;
    const auto binds_code = [&](op o) { return relies_on_folding(o) || is_indirect_marker(o); };
    // The locations in a function with debug information name its subprogram, and are wrong in any other.
    if (!known)
      known = keeps_its_code(function) || has_debug_scope(function) ||
              (may_have_llvm_ops_ && any_in_nest(function, binds_code));
    return *known || !has_calls_;
  }

  /// What a function made from this one's code inherits.
  mlir::DictionaryAttr settings_of(op function) {
    mlir::DictionaryAttr& known = notes_[function].inherited;
    if (!known) known = compilation_settings(function);
    return known;
  }

  bool is_frame_bound_call(op call) {
    const auto bundles = call->getAttrOfType<mlir::DenseI32ArrayAttr>("op_bundle_sizes");
    // Later passes may bring such a call to the end. Optimised code is full of `tail` calls with `fastcc`
    // that nobody relies on, so one of those counts only once it is there.
    const bool needs_frame = is_guaranteed_tail_call(call) &&
                             (calling_convention(call) != llvm::CallingConv::Fast || is_terminator(call));
    if (needs_frame || (bundles && !bundles.empty()) || call->hasAttr("convergent")) return true;
    const op callee = callee_of(call);
    if (callee == nullptr) return false;
    const llvm::StringRef name = symbol_name(callee).getValue();
    const auto binds = [](llvm::StringRef each) {
      return each == "returns_twice" || llvm_rules::makes_call_unique(each);
    };
    return (name.starts_with("llvm.") && !llvm_rules::is_portable_intrinsic(name)) ||
           callee->hasAttr("convergent") || any_passthrough(callee, binds) || is_local_to_comdat(callee);
  }

  /// The linker may keep another file's copy of a function or a comdat, whose blocks and local symbols
  /// differ.
  bool is_frame_bound_address(op address) {
    const auto name = address->getAttrOfType<mlir::SymbolRefAttr>("global_name");
    const auto path = name ? name : address->getAttrOfType<mlir::SymbolRefAttr>("function_name");
    if (!path) return true;  // The address of a block.
    const op symbol = resolve(address, path);
    return symbol != nullptr && is_local_to_comdat(symbol);
  }

  /// An intrinsic that is called by name may have immediate operands.
  static bool calls_intrinsic(op call) {
    const auto callee = call->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
    return callee && callee.getValue().starts_with("llvm.");
  }

  /// Whether the value is a constant, or will be one in LLVM IR. The dialect spells a constant expression as
  /// ops.
  bool is_constant_expression(value top) {
    llvm::SmallSetVector<value, 8> parts;
    parts.insert(top);
    for (std::size_t next = 0; next < parts.size() && next < search_limit; ++next) {
      const op maker = parts[next].getDefiningOp();
      if (maker == nullptr || (!is_constant(maker) && !kind_of(maker).folds_to_constant)) return false;
      insert_all(parts, maker->getOperands());
    }
    return true;
  }

  /// Whether LLVM and the module's target take the value as a parameter or a result.
  bool suits_llvm_call(value v) {
    if (!may_have_llvm_ops_) return true;
    mlir::Type type = v.getType();
    if (!mlir::LLVM::isCompatibleType(type) && llvm_function_around(v.getParentBlock()) != nullptr)
      return false;
    const llvm::StringRef features = target_features_of(around(v.getParentBlock()).holder);
    const auto suits = [&](mlir::Type part) {
      return llvm_rules::can_pass_on(target_, shape_of(part), features);
    };
    if (!llvm::isa<mlir::LLVM::LLVMStructType, mlir::LLVM::LLVMArrayType>(type)) return suits(type);
    const auto check = [&](mlir::Type part) {
      return suits(part) ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
    };
    return !type.walk(check).wasInterrupted();
  }

  void read_target() {
    mlir::StringAttr triple;
    for (op o = scope_; o != nullptr && !triple; o = o->getParentOp())
      triple = llvm::dyn_cast_if_present<mlir::StringAttr>(o->getDiscardableAttr("llvm.target_triple"));
    target_ = triple ? llvm::Triple{triple.getValue()} : llvm::Triple{};
    has_calls_ = llvm_rules::calls_on(target_).has_calls;
    may_have_llvm_ops_ = has_dialect("llvm") || triple;
  }

  bool may_have_llvm_ops_ = false;

 private:
  op llvm_function_around(block b) {
    const op holder = around(b).holder;
    return holder != nullptr && kind_of(holder).name == "llvm.func" ? holder : nullptr;
  }

  bool has_debug_scope(op function) const {
    return may_have_llvm_ops_ &&
           function->getLoc()->findInstanceOf<mlir::FusedLocWith<mlir::LLVM::DISubprogramAttr>>();
  }

  op callee_of(op call) { return resolve(call, call->getAttrOfType<mlir::SymbolRefAttr>("callee")); }

  /// A pass that is nested under a function sees no callee, and goes by the names that C libraries use.
  bool returns_twice(op o) {
    if (!kind_of(o).is_any({"llvm.call", "llvm.invoke", "llvm.call_intrinsic"})) return false;
    if (const auto intrinsic = o->getAttrOfType<mlir::StringAttr>("intrin"))
      return intrinsic == "llvm.eh.sjlj.setjmp";
    const auto name = o->getAttrOfType<mlir::FlatSymbolRefAttr>("callee");
    if (!name) return false;
    const op callee = callee_of(o);
    if (callee == nullptr)
      return name.getValue().contains("setjmp") || name.getValue().contains("vfork") ||
             name.getValue().contains("getcontext");
    return name.getValue() == "llvm.eh.sjlj.setjmp" ||
           any_passthrough(callee, [](llvm::StringRef each) { return each == "returns_twice"; });
  }

  /// Whether the op compiles only once a value that its function computes has been folded to a constant.
  bool relies_on_folding(op o) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.role == mlir_role::llvm_call) {
      const op callee = callee_of(o);
      return callee != nullptr && any_passthrough(callee, llvm_rules::forbids_emitting_call);
    }
    if (kind.name != "llvm.inline_asm") return false;
    // MLIR's verifier does not count the operands.
    return llvm_rules::has_computed_immediate(
        o->getAttrOfType<mlir::StringAttr>("constraints").getValue(), [&](unsigned index) {
          return index >= o->getNumOperands() || is_constant_expression(o->getOperand(index));
        });
  }

  /// Up to LLVM 21 a lifetime marker may take an address that is computed from its `alloca`. The code
  /// generator follows that back, but not through a call, and would then take the cell for dead.
  bool is_indirect_marker(op o) {
    if (!kind_of(o).name.starts_with("llvm.intr.lifetime.")) return false;
    const op maker = o->getOperand(0).getDefiningOp();
    return maker == nullptr || !kind_of(maker).is_any({"llvm.alloca", "llvm.mlir.poison", "llvm.mlir.undef"});
  }

  /// An alias is in the comdat of what it names.
  bool is_local_to_comdat(op symbol) {
    return has_local_linkage(symbol) &&
           (symbol->hasAttr("comdat") || kind_of(symbol).name == "llvm.mlir.alias");
  }

  llvm::StringRef target_features_of(op function) {
    if (function == nullptr) return {};
    std::optional<std::string>& known = notes_[function].target_features;
    if (!known) {
      const auto features = function->getAttrOfType<mlir::LLVM::TargetFeaturesAttr>("target_features");
      known = features ? features.getFeaturesString() : "";
    }
    return *known;
  }

  static llvm_rules::type_shape shape_of(mlir::Type type) {
    using shape = llvm_rules::type_shape;
    if (const auto pointer = llvm::dyn_cast<mlir::LLVM::LLVMPointerType>(type))
      return {.kind = shape::pointer, .address_space = pointer.getAddressSpace()};
    if (type.isIndex()) return {.kind = shape::integer, .bits = 64};
    if (const auto lanes = llvm::dyn_cast<mlir::VectorType>(type))
      return {.kind = shape::vector, .bits = lane_bits(lanes)};
    if (!type.isIntOrFloat()) return {.kind = shape::aggregate};
    return {.kind = type.isInteger() ? shape::integer : shape::floating,
            .bits = type.getIntOrFloatBitWidth()};
  }

  llvm::Triple target_;
  bool has_calls_ = true;
};

}  // namespace regraft::detail
