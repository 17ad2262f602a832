// The layer of the MLIR adapter that says which calls and wrappers may give way to their bodies, and which
// calls may go through a pointer.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <mlir/IR/Location.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include <regraft/adapters/detail/mlir_rules/inlining.hpp>
#include <regraft/adapters/mlir/detail/control_flow.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>

namespace regraft::detail {

class mlir_inlining : public mlir_control_flow {
 public:
  using mlir_control_flow::mlir_control_flow;

  bool can_inline(op call) {
    const block place = call->getBlock();
    const op caller = around(place).holder;
    const op callee = call_of(call)->callee->getParentOp();
    // Caller and callee must be in one symbol table, so that symbols resolve alike.
    if (caller == nullptr || caller->getName() != callee->getName() ||
        caller->getBlock() != callee->getBlock())
      return false;
    const mlir_body_needs needs = needs_of(callee);
    if (!needs.can_be_inlined || !is_plain_call(call) || !holds_any_code(place, caller)) return false;
    // A cell lasts until its function returns, so it would pile up in a loop.
    if (needs.has_stack_cells && place != &caller->getRegion(0).front()) return false;
    // Only there is every value a valid symbol, as the callee's parameters were.
    if (needs.has_affine_ops && !is_top_level(place)) return false;
    if (may_fold_into_result(call, caller)) return false;
    if (storage_in(place) != tensor_storage::values && (takes_tensor(call) || gives_tensor(call)))
      return false;
    return (has_no_settings(caller) && has_no_settings(callee)) || are_compiled_alike(call, caller, callee);
  }

  /// A location becomes that of a call site.
  void adapt_inlined(const inlined_call<op, value, region>& done) {
    const mlir::Location site = done.call->getLoc();
    std::pair<mlir::LocationAttr, mlir::LocationAttr> latest;
    const auto inlined = [&](mlir::Location old) -> mlir::Location {
      if (llvm::isa<mlir::UnknownLoc>(site)) return old;
      if (latest.first != mlir::LocationAttr{old}) latest = {old, mlir::CallSiteLoc::get(old, site)};
      return latest.second;
    };
    const auto adapt = [&](op o) {
      modify(o, [&] { o->setLoc(inlined(o->getLoc())); });
      if (may_have_llvm_ops_) drop_claims_about_frame(o);
      return false;
    };
    for (const op copy : done.copies) copy->getNumRegions() == 0 ? adapt(copy) : any_in_nest(copy, adapt);
    note_inlined(around(done.call->getBlock()).holder, needs_of(done.callee->getParentOp()));
  }

  bool can_dissolve(op o) {
    if (kind_of(o).yield_op.empty() || !all_attributes(o).empty()) return false;
    return !has_trait<mlir::OpTrait::AutomaticAllocationScope>(o->getName()) ||
           !any_in_nest(o, [&](op inner) { return may_use_stack(inner); });
  }

  static std::string function_name(region body) {
    const mlir::StringAttr name = symbol_name(body->getParentOp());
    return name ? name.str() : std::string{};
  }

  /// Bufferization and buffer deallocation cannot follow a call through a pointer, so it takes only numbers.
  bool can_vary_callee(op o) {
    const auto is_number = [](mlir::Type type) {
      return type.isIntOrIndexOrFloat() || llvm::isa<mlir::VectorType>(type);
    };
    if (kind_of(o).name != "func.call" || !is_plain_call(o) || around(o->getBlock()).forbids_calls)
      return false;
    const op callee = resolve(o, o->getAttrOfType<mlir::SymbolRefAttr>("callee"));
    const auto is_known = [](mlir::NamedAttribute each) {
      return mlir_rules::has_word("function_type no_inline sym_name sym_visibility",
                                  each.getName().getValue());
    };
    return callee != nullptr && llvm::all_of(all_attributes(callee), is_known) &&
           !symbol_name(callee).getValue().starts_with("llvm.") &&
           llvm::all_of(o->getOperandTypes(), is_number) && llvm::all_of(o->getResultTypes(), is_number);
  }

  new_value<op, value> create_callee_address(op call) {
    mlir::OperationState address{call->getLoc(), "func.constant"};
    address.addAttribute("value", call->getAttr("callee"));
    address.addTypes(
        mlir::FunctionType::get(call->getContext(), call->getOperandTypes(), call->getResultTypes()));
    const op made = mlir::Operation::create(address);
    return {{made}, made->getResult(0)};
  }

  op make_indirect(op call, value address) {
    mlir::OperationState indirect{call->getLoc(), "func.call_indirect"};
    indirect.addOperands(address);
    indirect.addOperands(call->getOperands());
    indirect.addTypes(call->getResultTypes());
    const op made = mlir::Operation::create(indirect);
    move(made, {call->getBlock(), call});
    for (const auto [old, now] : llvm::zip(call->getResults(), made->getResults())) replace_uses(old, now);
    erase(call);
    return made;
  }

 private:
  bool is_plain_call(op call) {
    const mlir_op_kind& kind = kind_of(call);
    if (kind.name == "func.call") return llvm::hasSingleElement(all_attributes(call));
    constexpr std::string_view known =
        "CConv TailCallKind always_inline callee fastmathFlags inline_hint memory_effects no_unwind "
        "op_bundle_sizes operandSegmentSizes will_return";
    return kind.role == mlir_role::llvm_call && !is_frame_bound_call(call) &&
           llvm::all_of(all_attributes(call), [&](mlir::NamedAttribute each) {
             return mlir_rules::has_word(known, each.getName().getValue());
           });
  }

  bool holds_any_code(block place, op function) {
    for (std::size_t depth = 0; place->getParentOp() != function; place = place->getParentOp()->getBlock()) {
      if (++depth > mlir_rules::deepest_inlining ||
          !mlir_rules::has_word(mlir_rules::ops_that_hold_any_code, kind_of(place->getParentOp()).name))
        return false;
    }
    return true;
  }

  /// Under `mustprogress`, a loop that never ends would become undefined.
  bool are_compiled_alike(op call, op caller, op callee) {
    const auto must_progress = [](op function) {
      return any_passthrough(function, [](llvm::StringRef name) { return name == "mustprogress"; });
    };
    return !keeps_code(caller) && !keeps_code(callee) && settings_of(caller) == settings_of(callee) &&
           !(may_have_llvm_ops_ &&
             (has_hidden_flow(call) || has_hidden_flow(&callee->getRegion(0).front().front()))) &&
           (callee->getRegion(0).hasOneBlock() || !must_progress(caller) || must_progress(callee));
  }

  /// With a constant in sight, the caller might come to return a constant, or one tensor twice.
  bool may_fold_into_result(op call, op caller) {
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(caller);
    return gives_tensor(call) && function &&
           llvm::any_of(function.getResultTypes(), llvm::IsaPred<mlir::TensorType>) &&
           llvm::any_of(call->getOperands(), [&](value v) { return may_fold(v, true); });
  }

  /// Lowering puts an unranked memref's descriptor on the stack.
  bool may_use_stack(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return kind.role == mlir_role::stack_cell || mlir_rules::is_lowered_with_cell(kind.name) ||
           llvm::any_of(o->getResultTypes(),
                        llvm::IsaPred<mlir::UnrankedMemRefType, mlir::UnrankedTensorType>);
  }

  /// Reads the function once.
  mlir_body_needs needs_of(op function) {
    if (const auto& known = notes_[function].needs) return *known;
    mlir_body_needs needs;
    const auto stands_in_the_way = [&](op o) {
      if (o == function) return !has_plain_header(function);
      const mlir_op_kind& kind = kind_of(o);
      needs.has_stack_cells = needs.has_stack_cells || may_use_stack(o);
      needs.has_affine_ops = needs.has_affine_ops || kind.name.starts_with("affine.");
      if (kind.role == mlir_role::llvm_call) return is_frame_bound_call(o);
      if (kind.role == mlir_role::llvm_address) return is_frame_bound_address(o);
      return kind.needs_ancestor || kind.role == mlir_role::tensor_bridge || is_symbol(o) ||
             (kind.needs_parent && o->getParentOp() == function);
    };
    needs.can_be_inlined = !any_in_nest(function, stands_in_the_way);
    notes_[function].needs = needs;
    return needs;
  }

  bool has_plain_header(op function) {
    const bool is_llvm = kind_of(function).name == "llvm.func";
    if (!is_llvm && kind_of(function).name != "func.func") return false;
    const auto has_only_notes = [](mlir::Attribute entry) {
      return llvm::all_of(llvm::cast<mlir::DictionaryAttr>(entry), [](mlir::NamedAttribute each) {
        return mlir_rules::may_be_lost_with_parameter(each.getName().getValue());
      });
    };
    constexpr std::string_view of_llvm_symbols =
        "CConv alignment always_inline dso_local inline_hint linkage memory_effects passthrough unnamed_addr "
        "visibility_ will_return";
    return !any_passthrough(function, llvm_rules::forbids_inlining) &&
           llvm::all_of(all_attributes(function), [&](mlir::NamedAttribute each) {
             const llvm::StringRef name = each.getName().getValue();
             if (name == "arg_attrs" || name == "res_attrs")
               return llvm::all_of(llvm::cast<mlir::ArrayAttr>(each.getValue()), has_only_notes);
             return mlir_rules::may_be_lost_with_function(name) || is_former_setting(name) ||
                    (is_llvm && mlir_rules::has_word(of_llvm_symbols, name));
           });
  }

  /// `tail` promises that no argument points into the frame, which is now the caller's too.
  void drop_claims_about_frame(op copy) {
    using enum mlir::LLVM::tailcallkind::TailCallKind;
    drop_scopes(copy);
    if (kind_of(copy).role != mlir_role::llvm_call) return;
    const auto marker = copy->getAttrOfType<mlir::LLVM::TailCallKindAttr>("TailCallKind");
    if (marker && marker.getTailCallKind() == Tail)
      modify(copy, [&] {
        copy->setAttr("TailCallKind", mlir::LLVM::TailCallKindAttr::get(copy->getContext(), None));
      });
  }

  void note_inlined(op caller, const mlir_body_needs& added) {
    has_unseen_aliases_.reset();
    has_write_in_unseen_loop_.reset();
    mlir_function_notes& notes = notes_[caller];
    notes.has_fixed_vector_width.reset();
    if (notes.needs) {
      notes.needs->has_stack_cells = notes.needs->has_stack_cells || added.has_stack_cells;
      notes.needs->has_affine_ops = notes.needs->has_affine_ops || added.has_affine_ops;
    }
    // Each is safe to assume, and to read the caller again after every call would be quadratic.
    if (added.has_affine_ops) notes.has_affine_ops = notes.has_loose_symbols = true;
  }
};

}  // namespace regraft::detail
