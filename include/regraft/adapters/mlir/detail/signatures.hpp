// The layer of the MLIR adapter that changes the lists of operands, results, arguments and parameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <llvm/ADT/BitVector.h>

#include <regraft/adapters/mlir/detail/reductions.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft::detail {

class mlir_signatures : public mlir_reductions {
  using slot_list = std::span<const slot<value>>;

 public:
  using mlir_reductions::mlir_reductions;

  bool can_edit_operands(op o, slot_list slots) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.role == mlir_role::llvm_call) return false;
    if (mlir_rules::passes_values(kind.form))
      return can_drop_passed(o, slots) && keeps_front(slots, kind.form == mlir_rules::op_form::loop ? 0 : 1);
    if (auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(o)) {
      llvm::BitVector others = dropped(slots, o->getNumOperands());
      for (const passed_run& run : passed_runs(branch)) others.reset(run.first, run.first + run.count);
      return only_drops(slots) && others.none();
    }
    // With fewer operands, all may be symbols, and then so are its results.
    if (kind.role == mlir_role::counted_loop && slots.size() < o->getNumOperands() && !can_enter_top_level(o))
      return false;
    if (is_editable_loop(kind) || kind.name == "scf.condition")
      return keeps_front(slots, own_operand_count(o));
    if (!only_drops(slots))
      return (!kind.callee_attribute.empty() || is_yield(o)) && !o->hasAttr(operand_segments);
    return slots.size() >= fewest_operands(o);
  }

  op edit_operands(op o, slot_list slots) {
    modify(o, [&] {
      if (auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(o))
        return drop_passed_operands(branch, dropped(slots, o->getNumOperands()));
      resize_segments(o, slots);
      if (!kind_of(o).callee_attribute.empty()) rearrange_attributes(o, "arg_attrs", slots);
      llvm::SmallVector<value> values;
      for (const auto& each : slots) values.push_back(each.old ? o->getOperand(*each.old) : each.value);
      o->setOperands(values);
    });
    return o;
  }

  bool can_edit_results(op o, slot_list slots) {
    const mlir_op_kind& kind = kind_of(o);
    if (!kind.callee_attribute.empty()) return kind.role != mlir_role::llvm_call;
    if (is_parallel_loop(kind)) return only_drops(slots);
    if (mlir_rules::passes_values(kind.form)) return can_drop_passed(o, slots);
    // A conditional with no second arm has nothing to give a new result.
    const auto is_empty = [](mlir::Region& r) { return r.empty(); };
    return is_editable_loop(kind) ||
           (kind.yields_results && (slots.empty() || llvm::none_of(o->getRegions(), is_empty)));
  }

  /// The number of an op's results is fixed, so this makes a new op.
  op edit_results(op o, slot_list slots) {
    const op fresh = recreate(o, types_of(slots, o->getResults()));
    if (!kind_of(o).callee_attribute.empty()) rearrange_attributes(fresh, "res_attrs", slots);
    move(fresh, {o->getBlock(), o});
    if (is_parallel_loop(kind_of(o))) drop_reductions(o, fresh, dropped(slots, o->getNumResults()));
    for (unsigned index = 0; index < o->getNumRegions(); ++index) {
      for (mlir::Region& old = o->getRegion(index); !old.empty();)
        move_block(&old.front(), &fresh->getRegion(index));
    }
    for (unsigned index = 0; index < slots.size(); ++index) {
      if (const auto old = slots[index].old) replace_uses(o->getResult(*old), fresh->getResult(index));
    }
    erase(o);
    return fresh;
  }

  bool can_edit_arguments(block b, slot_list slots) {
    if (b->isEntryBlock()) {
      const mlir_op_kind& owner = kind_of(b->getParentOp());
      if (mlir_rules::passes_values(owner.form)) return can_drop_passed(b->getParentOp(), slots);
      if (owner.role == mlir_role::parallel_loop) {
        return only_drops(slots) &&
               keeps_front(slots, llvm::count_if(b->getArguments(), is_induction_variable));
      }
      return is_editable_loop(owner) && keeps_front(slots, owner.role == mlir_role::counted_loop ? 1 : 0);
    }
    return llvm::all_of(b->getUses(), [](mlir::BlockOperand& edge) {
      auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(edge.getOwner());
      return branch && (is_known_switch(branch) ||
                        branch.getSuccessorOperands(edge.getOperandNumber()).getProducedOperandCount() == 0);
    });
  }

  void edit_arguments(block b, slot_list slots) {
    const llvm::SmallVector<value> old{b->args_begin(), b->args_end()};
    const auto types = types_of(slots, old);
    modify(b->getParentOp(), [&] {
      b->eraseArguments(dropped(slots, old.size()));
      unsigned index = 0;
      for (; index < slots.size(); ++index) {
        if (!slots[index].old) {
          b->insertArgument(index, types[index], b->getParent()->getLoc());
        } else if (b->getArgument(index) != old[*slots[index].old]) {
          break;
        }
      }
      // From the first one that is out of place, all are made anew: each single move would shift the rest.
      const unsigned misplaced = b->getNumArguments() - index;
      for (unsigned at = index; at < slots.size(); ++at) {
        const value stays = slots[at].old ? old[*slots[at].old] : nullptr;
        const value fresh = b->addArgument(types[at], stays ? stays.getLoc() : b->getParent()->getLoc());
        if (stays) replace_uses(stays, fresh);
      }
      if (misplaced != 0) b->eraseArguments(index, misplaced);
    });
  }

  /// Only for the kinds of function that the adapter can also make: the others limit their results, or have
  /// arguments that are no parameters.
  bool can_edit_signature(region body, slot_list /*parameters*/, slot_list /*results*/) {
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(body->getParentOp());
    return function && kind_of(function).outlines_to &&
           llvm::isa<mlir::FunctionType>(function.getFunctionType()) &&
           function.getNumArguments() == body->getNumArguments() &&
           !any_passthrough(function, llvm_rules::fixes_signature);
  }

  region edit_signature(region body, slot_list parameters, slot_list results) {
    auto function = llvm::cast<mlir::FunctionOpInterface>(body->getParentOp());
    llvm::SmallVector<mlir::Type> returned;
    for (const auto& each : results) {
      returned.push_back(each.old ? function.getResultTypes()[*each.old] : each.value.getType());
    }
    edit_arguments(&body->front(), parameters);
    modify(function, [&] {
      const auto type = mlir::FunctionType::get(function.getContext(), body->getArgumentTypes(), returned);
      function.setFunctionTypeAttr(mlir::TypeAttr::get(type));
      rearrange_attributes(function, "arg_attrs", parameters);
      rearrange_attributes(function, "res_attrs", results);
    });
    return body;
  }

 private:
  static bool is_editable_loop(const mlir_op_kind& kind) {
    return kind.role == mlir_role::counted_loop || kind.role == mlir_role::general_loop;
  }

  /// For a conditional or a loop of StableHLO or TOSA. An attribute such as a sharding may have an entry for
  /// each result. A loop keeps at least one value.
  bool can_drop_passed(op o, slot_list slots) {
    if (!only_drops(slots) || !all_attributes(o).empty()) return false;
    if (slots.empty() && kind_of(o).form == mlir_rules::op_form::loop) return false;
    std::vector<value_link<op, block, value>> links;
    region_links(o, links);
    return !links.empty();
  }

  static bool only_drops(slot_list slots) {
    return llvm::all_of(slots, [](const auto& each) { return each.old.has_value(); }) &&
           llvm::is_sorted(slots, [](const auto& a, const auto& b) { return a.old < b.old; });
  }

  static bool keeps_front(slot_list slots, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
      if (index >= slots.size() || slots[index].old != index) return false;
    }
    return true;
  }

  static llvm::BitVector dropped(slot_list slots, std::size_t old_count) {
    llvm::BitVector gone(old_count, true);
    for (const auto& each : slots) {
      if (each.old) gone.reset(*each.old);
    }
    return gone;
  }

  static llvm::SmallVector<mlir::Type> types_of(slot_list slots, mlir::ValueRange old) {
    llvm::SmallVector<mlir::Type> types;
    for (const auto& each : slots) types.push_back((each.old ? old[*each.old] : each.value).getType());
    return types;
  }

  /// A loop's bounds, or a condition: they come before the operands that are passed on.
  static std::size_t own_operand_count(op o) {
    auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(o);
    return loop ? o->getNumOperands() - loop.getInitsMutable().size() : 1;
  }

  static std::size_t fewest_operands(op o) {
    namespace trait = mlir::OpTrait;
    if (!o->isRegistered() || has_trait<trait::VariadicOperands>(o->getName())) return 0;
    if (has_trait<trait::AtLeastNOperands<1>::Impl>(o->getName())) return 1;
    if (has_trait<trait::AtLeastNOperands<2>::Impl>(o->getName())) return 2;
    if (has_trait<trait::AtLeastNOperands<3>::Impl>(o->getName())) return 3;
    if (has_trait<trait::AtLeastNOperands<4>::Impl>(o->getName())) return 4;
    return o->getNumOperands();
  }

  /// New operands join the last segment, which is where a loop has its inits.
  static void resize_segments(op o, slot_list slots) {
    const auto old = o->getAttrOfType<mlir::DenseI32ArrayAttr>(operand_segments);
    if (!old || old.empty()) return;
    llvm::SmallVector<std::size_t> segment_of;
    for (const auto [segment, size] : llvm::enumerate(old.asArrayRef()))
      segment_of.append(std::max(size, 0), segment);
    llvm::SmallVector<std::int32_t> sizes(old.size());
    for (const auto& each : slots) {
      ++sizes[each.old && *each.old < segment_of.size() ? segment_of[*each.old] : sizes.size() - 1];
    }
    o->setAttr(operand_segments, mlir::DenseI32ArrayAttr::get(o->getContext(), sizes));
  }

  /// A list with nothing left in it goes, as MLIR's own builders leave it out.
  void rearrange_attributes(op o, llvm::StringRef name, slot_list slots) {
    const auto old = o->getAttrOfType<mlir::ArrayAttr>(name);
    if (!old) return;
    const mlir::Attribute nothing = mlir::DictionaryAttr::get(o->getContext());
    llvm::SmallVector<mlir::Attribute> entries;
    for (const auto& each : slots)
      entries.push_back(each.old && *each.old < old.size() ? old[*each.old] : nothing);
    if (kind_of(o).is_registered &&
        llvm::all_of(entries, [&](mlir::Attribute each) { return each == nothing; })) {
      o->removeAttr(name);
    } else {
      o->setAttr(name, mlir::ArrayAttr::get(o->getContext(), entries));
    }
  }
};

}  // namespace regraft::detail
