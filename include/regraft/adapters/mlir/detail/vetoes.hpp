// The layer of the MLIR adapter that answers for MLIR's own rules: where an op may stand, and what may cross.
#pragma once

#include <cstddef>
#include <string_view>

#include <regraft/adapters/mlir/detail/affine.hpp>
#include <regraft/adapters/mlir/detail/branches.hpp>
#include <regraft/ir/detail/compiler.hpp>

namespace regraft::detail {

class mlir_vetoes : public mlir_affine_rules {
 public:
  using mlir_affine_rules::mlir_affine_rules;

  bool can_place(op o, block to) {
    const mlir_op_kind& kind = kind_of(o);
    const block from = o->getBlock();
    if (from == to) return true;
    if (may_have_sealed_regions_ && from != nullptr && leaves_sealed_region(from, to)) return false;
    if (kind.is_constant && !kind.uses_symbols && !kind.needs_parent) return true;
    if (is_fixed(o) || kind.role == mlir_role::stack_cell || kind.role == mlir_role::tensor_bridge)
      return false;
    if (!kind.is_constant && from != nullptr && is_closed(from)) return false;
    if (from != nullptr && gives_tensor(o) && loses_copy(o, to)) return false;
    if (from != nullptr && takes_tensor(o) && enters_unseen_loop(o, to)) return false;
    if (from != nullptr && kind.names_thread && changes_thread(o, to)) return false;
    if (is_top_level(to) ? from != nullptr && !can_enter_top_level(o) : !can_leave_top_level(o)) return false;
    if (kind_of(to->getParentOp()).role == mlir_role::stack_scope && !lowers_to_one_block(o)) return false;
    return (!kind.uses_symbols && o->getNumRegions() == 0) || !around(to).hides_symbols || !uses_symbols(o);
  }

  /// Two copies of an `llvm.freeze` may pick different values.
  bool can_clone(op o) { return !is_fixed(o) && (!may_have_llvm_ops_ || kind_of(o).name != "llvm.freeze"); }
  bool can_erase(op o) { return !is_fixed(o) || (o->getNumResults() != 0 && !is_symbol(o)); }
  REGRAFT_ALWAYS_INLINE bool can_outline(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return (kind.is_free && kind.role != mlir_role::llvm_address && !may_have_affine_ops_) ||
           can_outline_unusual(o);
  }

  bool can_replace(value old, value now) {
    if (may_have_sealed_regions_ && would_capture(old, now)) return false;
    return !feeds_loose_symbol(old);
  }

  bool is_frame_bound(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return kind.needs_ancestor || (kind.may_hold_frame && holds_frame(o, kind.role));
  }

  bool can_pass(value v, crossing way) { return v.getType() == plain_type_ || can_cross(v, way); }

  /// Bufferization gives one buffer to two operands that the callee overwrites unread.
  bool can_pass_twice(value v) { return !is_tensor(v) || has_value_semantics(v); }

  /// No memory changes its owner at the end of a region, and bufferization sees through it.
  bool can_yield(value v) {
    if (is_tensor(v))
      return storage_in(v.getParentBlock()) == tensor_storage::values && is_passable(v.getType());
    return is_memref(v) && !is_in_stack_cell(v);
  }

  REGRAFT_ALWAYS_INLINE bool accepts_passed(op user, std::size_t index, crossing way) {
    const mlir_op_kind& kind = kind_of(user);
    const auto operand = [&]() -> mlir::OpOperand& {
      return user->getOpOperand(static_cast<unsigned>(index));
    };
    const bool may_return_memory = (kind.is_yield || kind.role == mlir_role::tensor_bridge) &&
                                   way == crossing::in && is_memref(operand().get());
    const bool is_plain = !may_need_maker(kind) && !may_return_memory && !may_have_affine_ops_;
    return is_plain || takes_passed_value(user, operand(), way);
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
    return !keeps_code(here.holder) && !must_stay_pure(b);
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
    if (gives_escaping_memory(o) || must_stay_pure(home)) return false;
    // A SPIR-V function holds no op of another dialect.
    if (const op holder = around(home).holder;
        holder != nullptr && kind_of(holder).name.starts_with("spirv."))
      return false;
    if (kind_of(home->getParentOp()).role == mlir_role::stack_scope) return false;
    if (kinds_[name].role == mlir_role::stack_scope && !lowers_to_one_block(o)) return false;
    if (has_trait<mlir::OpTrait::AutomaticAllocationScope>(name) &&
        any_in_shallow_nest(o, [&](op inner) { return is_frame_bound(inner); }).value_or(true)) {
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

  /// The type, and each type inside it.
  bool is_passable(mlir::Type type) {
    const auto [entry, is_new] = passable_.try_emplace(type);
    if (is_new) {
      const auto check = [](mlir::Type part) {
        const auto text = llvm::dyn_cast<mlir::OpaqueType>(part);
        const bool passes =
            text ? is_passable_text(text) : mlir_rules::is_passable_type(part.getAbstractType().getName());
        return passes ? mlir::WalkResult::advance() : mlir::WalkResult::interrupt();
      };
      entry->second = !type.walk(check).wasInterrupted();
    }
    return entry->second;
  }

  bool may_have_sealed_regions_ = has_dialect("tosa");
  mlir::Type plain_type_;  // The last type found to pass anywhere.

 private:
  static bool is_passable_text(mlir::OpaqueType type) {
    const bool is_token = type.getTypeData().starts_with("token");
    return type.getDialectNamespace() == "stablehlo" ? is_token : !is_token;
  }

  bool is_fixed(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return !kind.is_free && (kind.needs_parent || kind.needs_ancestor || has_symbol_name(o));
  }

  // The questions above are asked of every op and every capture. Their rare cases stay out of line, so that
  // the common ones can be inlined.

  REGRAFT_NOINLINE bool holds_frame(op o, mlir_role role) {
    if (role == mlir_role::stack_cell) return stack_cell_escapes(o->getResult(0));
    if (role == mlir_role::llvm_call) return is_frame_bound_call(o);
    if (role == mlir_role::llvm_address) return is_frame_bound_address(o);
    // LLVM sees that an acquire or a release orders all memory only while it stands in the function.
    if (role == mlir_role::atomic_access) return synchronises(o);
    // Behind a call, nothing would show that the memory can be reached without a memref.
    if (role == mlir_role::raw_address) return true;
    if (role == mlir_role::pending_cast) return llvm::any_of(o->getOperands(), is_memref);
    return gives_escaping_memory(o);
  }

  bool gives_escaping_memory(op o) {
    return llvm::any_of(o->getResults(),
                        [&](value v) { return is_memref(v) && is_owned(v) && heap_cell_escapes(v); });
  }

  REGRAFT_NOINLINE bool takes_passed_value(op user, mlir::OpOperand& operand, crossing way) {
    if (may_need_maker(kind_of(user)) && needs_maker(user, operand.get())) return false;
    // The call may return a copy, so it must also hold every store, as it does with the memref's maker.
    if (kind_of(user).name == "bufferization.to_tensor" && is_handed_back(user->getResult(0))) return false;
    if (way == crossing::in && is_memref(operand.get()) && is_owned(operand.get()) && is_yield(user)) {
      // The region may become a function, which would return its parameter.
      return operand.get().getParentRegion() == user->getParentRegion();
    }
    if (!may_have_affine_ops_) return true;
    return way == crossing::in ? !must_stay_below_top_level(operand.get()) : accepts_opaque_value(operand);
  }

  REGRAFT_NOINLINE bool can_outline_unusual(op o) {
    return !is_fixed(o) && can_enter_top_level(o) &&
           (kind_of(o).role != mlir_role::llvm_address || !is_frame_bound_address(o));
  }

  static bool may_need_maker(const mlir_op_kind& user) {
    return user.needs_constants || user.folds_to_constant || user.hlo != nullptr ||
           user.role == mlir_role::pending_cast || user.role == mlir_role::llvm_call;
  }

  REGRAFT_NOINLINE bool needs_maker(op user, value operand) {
    const mlir_op_kind& kind = kind_of(user);
    if (kind.needs_constants || (kind.role == mlir_role::llvm_call && calls_intrinsic(user)))
      return is_constant_expression(operand);
    if (kind.hlo != nullptr) return is_made_by_constant(operand) && is_captured_by_closed_body(operand, user);
    if (kind.folds_to_constant) return is_constant_expression(user->getResult(0));
    return kind.role == mlir_role::pending_cast && role_of_maker(operand) == kind.role;
  }

  /// XLA takes the body of a reduction or a sort only if all that it captures are constants.
  bool is_captured_by_closed_body(value v, op user) {
    std::size_t depth = 0;
    for (region at = user->getParentRegion(); at != nullptr && at != v.getParentRegion();
         at = at->getParentRegion()) {
      if (++depth > search_limit || kind_of(at->getParentOp()).form == mlir_rules::op_form::closed_body)
        return true;
    }
    return false;
  }

  /// Whether an argument of a sealed region would give way to a value from outside it.
  bool would_capture(value old, value now) {
    const block home = defining_block(old);
    return llvm::isa<mlir::BlockArgument>(old) &&
           kind_of(home->getParentOp()).role == mlir_role::sealed_regions && defining_block(now) != home;
  }

  REGRAFT_NOINLINE bool can_cross(value v, crossing way) {
    const mlir::Type type = v.getType();
    if (!suits_llvm_call(v)) return false;
    if (type.isSignlessInteger()) {
      plain_type_ = type;
      return true;
    }
    if (type.isIntOrIndexOrFloat()) return true;
    if (!is_passable(type)) return false;
    if (const auto lanes = llvm::dyn_cast<mlir::VectorType>(type)) {
      // Results may go through memory, which needs a size. With two scalable axes it is a matrix tile.
      return llvm::count(lanes.getScalableDims(), true) <= (way == crossing::in ? 1 : 0);
    }
    if (is_tensor(v)) {
      const tensor_storage storage = storage_in(v.getParentBlock());
      // A copy at the boundary would cut the tie to the memory.
      if (storage == tensor_storage::written_in_place) return false;
      if (storage == tensor_storage::shared && may_share_memory(v))
        return way == crossing::in ? is_handed_over(v) : is_handed_back(v);
      if (has_value_semantics(v)) return true;
      return way == crossing::in ? !may_be_overwritten_with_alias(v) && !needs_copy_in_each_trip(v)
                                 : !may_be_read_only(v) && !may_alias_other_result(v);
    }
    if (way == crossing::in) return true;
    return is_memref(v) ? is_owned(v) : !is_in_stack_cell(v);
  }

  /// Whether the op gives each trip of a loop a tensor to write, and in `to` would give all trips the same.
  REGRAFT_NOINLINE bool loses_copy(op o, block to) {
    if (is_constant(o) || around(o->getBlock()).unseen_loop == around(to).unseen_loop) return false;
    return llvm::any_of(o->getResults(),
                        [&](value v) { return is_tensor(v) && may_be_written_in_unseen_loop(v, to); });
  }

  /// Bufferization would let a write in one trip reach the op's operand in the next.
  REGRAFT_NOINLINE bool enters_unseen_loop(op o, block to) {
    const region loop = around(to).unseen_loop;
    return loop != nullptr && loop != around(o->getBlock()).unseen_loop &&
           !loop->isAncestor(o->getParentRegion());
  }

  /// Whether `to` lies in a parallel loop that the op is outside of.
  REGRAFT_NOINLINE bool changes_thread(op o, block to) {
    bool is_parallel = false;
    for (region at = to->getParent(); at != o->getParentRegion(); at = at->getParentRegion()) {
      if (at == nullptr) return false;
      is_parallel =
          is_parallel || (is_loop(region_info(at).runs) &&
                          !kind_of(at->getParentOp()).is_any({"scf.for", "scf.while", "affine.for"}));
    }
    return is_parallel;
  }

  REGRAFT_NOINLINE bool leaves_sealed_region(block from, block to) {
    const region sealed = around(from).sealed;
    return sealed != nullptr && !sealed->isAncestor(to->getParent());
  }

  /// Whether the op is known to be lowered without branches, and to leave nothing on the stack.
  bool lowers_to_one_block(op o) {
    const mlir_op_kind& kind = kind_of(o);
    const auto needs_memory = [](value v) {
      return is_tensor(v) || llvm::isa<mlir::UnrankedMemRefType>(v.getType());
    };
    return o->getNumRegions() == 0 && !kind.is_unlisted && llvm::none_of(o->getResults(), needs_memory) &&
           !kind.is_any({"cf.assert", "vector.transfer_*", "vector.print"});
  }

  /// A known op whose region takes no ops has rules for that region, so nothing leaves it either.
  bool is_closed(block b) {
    const mlir_op_kind& owner = kind_of(b->getParentOp());
    return (owner.is_registered || owner.hlo != nullptr) && !owner.regions.takes_ops;
  }

  bool uses_symbols(op o) {
    return any_in_shallow_nest(o, [&](op inner) { return kind_of(inner).uses_symbols; }).value_or(true);
  }

  bool can_create(mlir::OperationName name) {
    const mlir::Dialect* const dialect = name.getDialect();
    if (dialect == nullptr) return scope_->getContext()->allowsUnregisteredDialects();
    return name.isRegistered() || dialect->allowsUnknownOperations();
  }

  llvm::DenseMap<mlir::Type, bool> passable_;
};

}  // namespace regraft::detail
