// The layer of the MLIR adapter that answers for MLIR's own rules: where an op may stand, and what may cross.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include <mlir/Dialect/LLVMIR/LLVMTypes.h>

#include <regraft/adapters/mlir/detail/affine.hpp>

namespace regraft::detail {

inline constexpr llvm::StringLiteral operand_segments{"operandSegmentSizes"};

class mlir_vetoes : public mlir_affine_rules {
 public:
  using mlir_affine_rules::mlir_affine_rules;

  bool can_place(op o, block to) {
    const mlir_op_kind& kind = kind_of(o);
    const block from = o->getBlock();
    if (kind.is_constant && !kind.uses_symbols && !kind.needs_parent) return true;
    if (from == to) return true;
    if (is_fixed(o) || kind.role == mlir_role::stack_cell || kind.role == mlir_role::tensor_bridge)
      return false;
    if (!kind.is_constant && from != nullptr && is_closed(from)) return false;
    if (!is_top_level(to) && !can_leave_top_level(o)) return false;
    return (!kind.uses_symbols && o->getNumRegions() == 0) || !around(to).hides_symbols || !uses_symbols(o);
  }

  bool can_clone(op o) { return !is_fixed(o); }
  bool can_erase(op o) { return !is_fixed(o) || (o->getNumResults() != 0 && !is_symbol(o)); }
  bool can_outline(op o) { return !is_fixed(o); }

  bool is_frame_bound(op o) {
    const mlir_op_kind& kind = kind_of(o);
    const bool depends_on_op = kind.role == mlir_role::stack_cell || kind.role == mlir_role::llvm_call;
    return depends_on_op ? holds_frame(o, kind.role) : kind.needs_ancestor;
  }

  bool can_pass(value v, crossing way) { return v.getType() == plain_type_ || can_cross(v, way); }

  bool accepts_passed(op user, std::size_t index, crossing way) {
    const mlir_op_kind& kind = kind_of(user);
    mlir::OpOperand& operand = user->getOpOperand(static_cast<unsigned>(index));
    if ((kind.needs_constants || kind.role == mlir_role::pending_cast) && needs_maker(kind, operand.get()))
      return false;
    return way == crossing::in || !may_have_affine_ops_ || accepts_opaque_value(operand);
  }

  bool can_call_from(block b) {
    const mlir_surroundings here = around(b);
    if (here.table == nullptr || here.holder == nullptr || here.forbids_calls || is_closed(b)) return false;
    const auto& target = kind_of(here.holder).outlines_to;
    // A table's own block holds definitions. A function in any other op may be in a table that is unknown.
    const bool beside_functions =
        here.holder == here.table ? b->getParentOp() != here.table : here.holder->getParentOp() == here.table;
    if (!target || !beside_functions) return false;
    if (here.hides_symbols && mlir::OperationName{target->call, scope_->getContext()}.isRegistered())
      return false;
    return !has_debug_scope(here.holder);
  }

  bool can_become_call(op o) {
    const op holder = around(o->getBlock()).holder;
    if (holder == nullptr || !kind_of(holder).outlines_to) return false;
    const mlir::DictionaryAttr inherited = inherited_attributes(o);
    if (inherited.empty()) return true;
    const mlir_function_ops& target = *kind_of(holder).outlines_to;
    const mlir::OperationName call{target.call, scope_->getContext()};
    return !inherited.contains(target.callee_attribute) &&
           llvm::none_of(call.getAttributeNames(),
                         [&](mlir::StringAttr name) { return inherited.contains(name); });
  }

  /// Whether ops of this name can be made, and are known to hold any code.
  bool is_wrapper(std::string_view wrapper) {
    const mlir::OperationName name{wrapper, scope_->getContext()};
    return can_create(name) && !kinds_[name].yield_op.empty();
  }

  bool can_wrap(op o, std::string_view wrapper) {
    const mlir::OperationName name{wrapper, scope_->getContext()};
    const block home = o->getBlock();
    if (!is_wrapper(wrapper) || is_fixed(o) || is_closed(home)) return false;
    if (kind_of(home->getParentOp()).is_symbol_table || !can_leave_top_level(o)) return false;
    // A SPIR-V function holds no op of another dialect.
    if (const op holder = around(home).holder;
        holder != nullptr && kind_of(holder).name.starts_with("spirv."))
      return false;
    if (has_trait<mlir::OpTrait::AutomaticAllocationScope>(name) &&
        any_in_nest(o, [&](op inner) { return is_frame_bound(inner); })) {
      return false;
    }
    return name.getDialect() != nullptr || !uses_symbols(o);
  }

  bool can_isolate(op o) {
    return kind_of(o).forwards_operands && !o->hasAttr(operand_segments) && !holds_affine_ops(o);
  }

 protected:
  /// What a call takes over: all that the op's definition does not declare.
  mlir::DictionaryAttr inherited_attributes(op o) {
    if (kind_of(o).is_registered) return o->getDiscardableAttrDictionary();
    const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(o->getPropertiesAsAttribute());
    if (!properties) return o->getRawDictionaryAttrs();
    mlir::NamedAttrList all{o->getRawDictionaryAttrs()};
    for (const mlir::NamedAttribute each : properties) all.set(each.getName(), each.getValue());
    return all.getDictionary(o->getContext());
  }

  bool may_have_llvm_ops_ = has_dialect("llvm");

 private:
  bool is_fixed(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return !kind.is_free && (kind.needs_parent || kind.needs_ancestor || has_symbol_name(o));
  }

  // The questions above are asked of every op and every capture. Their rare cases stay out of line, so that
  // the common ones can be inlined.

  [[gnu::noinline]] bool holds_frame(op o, mlir_role role) {
    if (role == mlir_role::stack_cell) return may_escape(o->getResult(0));
    return is_forced_tail_call(o) || may_return_twice(o);
  }

  [[gnu::noinline]] bool needs_maker(const mlir_op_kind& user, value operand) {
    return (user.needs_constants && is_made_by_constant(operand)) ||
           (user.role == mlir_role::pending_cast && role_of_maker(operand) == user.role);
  }

  [[gnu::noinline]] bool can_cross(value v, crossing way) {
    const mlir::Type type = v.getType();
    if (type.isSignlessInteger()) {
      plain_type_ = type;
      return true;
    }
    if (may_have_llvm_ops_ && !mlir::LLVM::isCompatibleType(type) && is_in_llvm_function(v)) return false;
    if (is_tensor(v)) {
      // A copy at the boundary would cut the tie to the memory.
      if (storage_in(v.getParentBlock()) == tensor_storage::written_in_place) return false;
      return way == crossing::in || !may_be_read_only(v);
    }
    if (!is_reference(v)) return true;
    return !is_token(type) && (way == crossing::in || role_of_maker(viewed(v)) != mlir_role::stack_cell);
  }

  /// A registered op whose region takes no ops has rules for that region, so nothing leaves it either.
  bool is_closed(block b) {
    const mlir_op_kind& owner = kind_of(b->getParentOp());
    return owner.is_registered && !owner.regions.takes_ops;
  }

  bool uses_symbols(op o) {
    return any_in_nest(o, [&](op inner) { return kind_of(inner).uses_symbols; });
  }

  bool can_create(mlir::OperationName name) {
    const mlir::Dialect* const dialect = name.getDialect();
    if (dialect == nullptr) return scope_->getContext()->allowsUnregisteredDialects();
    return name.isRegistered() || dialect->allowsUnknownOperations();
  }

  bool is_in_llvm_function(value v) {
    const op holder = around(v.getParentBlock()).holder;
    return holder != nullptr && kind_of(holder).name == "llvm.func";
  }

  /// The locations in such a function name its subprogram, and are wrong in any other.
  bool has_debug_scope(op function) {
    return may_have_llvm_ops_ &&
           function->getLoc()->findInstanceOf<mlir::FusedLocWith<mlir::LLVM::DISubprogramAttr>>();
  }

  /// The dialect keeps `returns_twice` among the callee's pass-through attributes.
  bool may_return_twice(op call) {
    const op callee = resolve(call, call->getAttrOfType<mlir::SymbolRefAttr>("callee"));
    const auto extras = callee != nullptr ? callee->getAttrOfType<mlir::ArrayAttr>("passthrough") : nullptr;
    return extras && llvm::any_of(extras, [](mlir::Attribute each) {
             const auto word = llvm::dyn_cast<mlir::StringAttr>(each);
             return word && word == "returns_twice";
           });
  }

  bool is_token(mlir::Type type) {
    if (const auto text = llvm::dyn_cast<mlir::OpaqueType>(type))
      return text.getTypeData().starts_with("token");
    const auto [entry, is_new] = tokens_.try_emplace(type.getTypeID());
    if (is_new) entry->second = is_upstream_token(type.getAbstractType().getName());
    return entry->second;
  }

  /// Whether the tensor may be bufferized to a constant's memory. Bufferization takes any result of a call
  /// for writable, so returning such a tensor makes a program that faults.
  bool may_be_read_only(value tensor) {
    llvm::SmallSetVector<value, 8> sources;
    sources.insert(tensor);
    const auto add_operands = [&](op o) {
      sources.insert_range(llvm::make_filter_range(o->getOperands(), is_tensor));
    };
    for (std::size_t next = 0; next < sources.size(); ++next) {
      if (next == view_limit) return true;
      const op maker = sources[next].getDefiningOp();
      if (maker == nullptr || llvm::isa<mlir::DestinationStyleOpInterface>(maker)) continue;
      const mlir_op_kind& kind = kind_of(maker);
      if ((kind.is_constant && kind.is_registered) || kind.role == mlir_role::tensor_bridge) return true;
      if (!kind.may_view_tensors) continue;
      add_operands(maker);
      for (mlir::Region& r : maker->getRegions()) {
        for (mlir::Block& b : r) {
          if (!b.empty()) add_operands(&b.back());
        }
      }
    }
    return false;
  }

  /// Whether the cell may be reached by other means than its views, which `can_pass` keeps in the function.
  bool may_escape(value cell) {
    llvm::SmallVector<std::pair<value, int>> open{{cell, 0}};
    while (!open.empty()) {
      const auto [reference, depth] = open.pop_back_val();
      for (mlir::OpOperand& operand : reference.getUses()) {
        auto view = llvm::dyn_cast<mlir::ViewLikeOpInterface>(operand.getOwner());
        if (!view || view.getViewSource() != reference) {
          if (!only_accesses(operand)) return true;
          continue;
        }
        if (depth == view_limit) return true;
        for (const value result : view->getResults()) {
          if (is_reference(result)) open.emplace_back(result, depth + 1);
        }
      }
    }
    return false;
  }

  bool only_accesses(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    if (llvm::isa<mlir::ShapedDimOpInterface>(user)) return true;
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(user);
    if (!listed || kind_of(user).role == mlir_role::tensor_bridge) return false;
    // A load may give a pointer, but not this one unless a store let it escape.
    if (llvm::any_of(user->getResults(), is_reference) && kind_of(user).name != "llvm.load") return false;
    llvm::SmallVector<mlir::MemoryEffects::EffectInstance, 4> list;
    listed.getEffects(list);
    return llvm::any_of(list, [&](const auto& effect) {
      return effect.template getEffectValue<mlir::OpOperand*>() == &operand;
    });
  }

  llvm::DenseMap<mlir::TypeID, bool> tokens_;
  mlir::Type plain_type_;  // The last type found to pass anywhere.
};

}  // namespace regraft::detail
