// The layer of the MLIR adapter that follows memory through views, and tensors to the memory that they share.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallVector.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Interfaces/ShapedOpInterfaces.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include <regraft/adapters/detail/mlir_rules/folds.hpp>
#include <regraft/adapters/detail/storage_overlap.hpp>
#include <regraft/adapters/mlir/detail/traps.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::detail {

class mlir_storage : public mlir_traps {
 public:
  using mlir_traps::mlir_traps;

  value_storage<value> storage_of(value v) {
    if (!is_reference(v)) return {};
    const op maker = v.getDefiningOp();
    if (maker == nullptr) {
      // A function that captures could be passed an allocation that it also names.
      const bool is_external =
          is_function_parameter(v) && kind_of(v.getParentBlock()->getParentOp()).regions.isolated;
      return {.kind = is_external ? storage_kind::external : storage_kind::unknown};
    }
    const mlir_role role = kind_of(maker).role;
    if (role == mlir_role::stack_cell || role == mlir_role::heap_cell)
      return {.kind = storage_kind::allocation};
    if (role == mlir_role::global_cell) return {.kind = storage_kind::external};
    auto view = llvm::dyn_cast<mlir::ViewLikeOpInterface>(maker);
    if (!view || view_result(view) != v) return {};
    return {.kind = storage_kind::view, .base = view.getViewSource()};
  }

 protected:
  using effect_list = llvm::SmallVector<mlir::MemoryEffects::EffectInstance, 4>;
  using alias_set = llvm::SmallSetVector<value, 8>;

  /// The most uses of a value and its aliases that are followed.
  static constexpr std::size_t use_limit = 256;

  /// Null for an op without destinations. Far cheaper than a `dyn_cast` that fails.
  mlir::DestinationStyleOpInterface as_writer(op o) {
    return kind_of(o).has_destinations ? llvm::cast<mlir::DestinationStyleOpInterface>(o) : nullptr;
  }

  /// This is asked for each of the op's operands, so the answer for a long list is kept.
  bool gives_memref(op o) {
    if (o->getNumResults() <= search_limit) return llvm::any_of(o->getResults(), is_memref);
    const auto [entry, is_new] = gives_memref_.try_emplace(o);
    if (is_new) entry->second = llvm::any_of(o->getResults(), is_memref);
    return entry->second;
  }

  bool is_in_stack_cell(value v) {
    return role_of_maker(underlying_buffer(*this, v)) == mlir_role::stack_cell;
  }

  /// Reads the function once.
  tensor_storage storage_in(block b) {
    const op holder = may_bridge_tensors_ && b != nullptr ? around(b).holder : nullptr;
    if (holder == nullptr) return tensor_storage::values;
    std::optional<tensor_storage>& found = notes_[holder].storage;
    if (!found) {
      found = tensor_storage::values;
      any_in_nest(holder, [&](op o) {
        if (kind_of(o).role != mlir_role::tensor_bridge) return false;
        found = o->hasAttr("writable") ? tensor_storage::written_in_place : tensor_storage::shared;
        return found == tensor_storage::written_in_place;
      });
    }
    return *found;
  }

  /// Whether the memref is heap memory that its op has just handed over. Buffer deallocation expects that of
  /// every memref that a function returns: it returns a copy of any other, and later stores miss the
  /// original.
  bool is_owned(value memref) {
    const op maker = memref.getDefiningOp();
    if (maker == nullptr) return false;
    const mlir_op_kind& kind = kind_of(maker);
    if (kind.role == mlir_role::heap_cell || kind.role == mlir_role::function_call) return true;
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(maker);
    if (!listed || kind.role == mlir_role::stack_cell || kind.name == "memref.realloc") return false;
    const auto effect = listed.getEffectOnValue<mlir::MemoryEffects::Allocate>(memref);
    return effect && !llvm::isa<mlir::SideEffects::AutomaticAllocationScopeResource>(effect->getResource());
  }

  /// Whether the cell may be reached by other means than its views, which `can_pass` keeps in the function.
  bool stack_cell_escapes(value cell) {
    llvm::SmallVector<std::pair<value, std::size_t>> open{{cell, 0}};
    while (!open.empty()) {
      const auto [reference, depth] = open.pop_back_val();
      for (mlir::OpOperand& operand : reference.getUses()) {
        if (!runs_in_place(operand.getOwner(), defining_block(reference)->getParent())) return true;
        if (only_accesses(operand)) continue;
        const std::size_t known = open.size();
        for (const value result : llvm::make_filter_range(operand.getOwner()->getResults(), is_reference)) {
          if (depth == search_limit || storage_of(result).base != reference) return true;
          open.emplace_back(result, depth + 1);
        }
        if (open.size() == known) return true;
      }
    }
    return false;
  }

  /// Buffer deallocation frees a memref with the function that owns it, unless that returns it. It follows
  /// memrefs alone, so any other way to reach the memory would dangle.
  bool heap_cell_escapes(value cell) {
    alias_set aliases;
    aliases.insert(cell);
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      const value alias = aliases[next];
      for (mlir::OpOperand& operand : alias.getUses()) {
        // Only the allocation's direct uses are exempt from the limit, since its aliases may be shared.
        if (next > 0 && ++followed > use_limit) return true;
        const op user = operand.getOwner();
        if (!runs_in_place(user, defining_block(alias)->getParent())) return true;
        if (only_accesses(operand)) continue;
        if (!hands_memrefs_on(user) || !add_receivers(user, is_memref, aliases)) return true;
        if (const value parameter = parameter_for(operand)) aliases.insert(parameter);
      }
    }
    return false;
  }

  /// Whether the tensor is computed from constants alone, so that folding may leave a constant.
  bool may_fold(value tensor, bool once_inlined = false) {
    alias_set sources;
    sources.insert(tensor);
    for (std::size_t next = 0; next < sources.size(); ++next) {
      const op maker = sources[next].getDefiningOp();
      if (maker == nullptr) return false;
      const mlir_op_kind& kind = kind_of(maker);
      if (kind.role == mlir_role::function_call
              ? !once_inlined
              : !kind.is_upstream || (maker->getNumOperands() == 0 && !kind.is_constant)) {
        return false;
      }
      for (const value operand : maker->getOperands()) {
        if (sources.insert(operand) && sources.size() > 2 * search_limit) return false;
      }
    }
    return true;
  }

  /// Whether the tensor may be bufferized to a constant's memory. Bufferization takes any result of a call
  /// for writable, so returning such a tensor makes a program that faults.
  bool may_be_read_only(value tensor) {
    if (may_fold(tensor)) return true;
    alias_set sources;
    sources.insert(tensor);
    for (std::size_t next = 0; next < sources.size(); ++next) {
      // What a branch hands over is not followed, so it may be anything.
      if (next == search_limit || is_branch_argument(sources[next])) return true;
      const op maker = sources[next].getDefiningOp();
      if (maker == nullptr || kind_of(maker).has_destinations) continue;
      const mlir_op_kind& kind = kind_of(maker);
      if ((kind.is_constant && kind.is_registered) || kind.role == mlir_role::tensor_bridge) return true;
      // It may have loaded the tensor from a global.
      if (kind.is_unlisted && maker->getNumOperands() == 0) return true;
      if (kind.may_view_tensors && !add_senders(maker, sources, search_limit)) return true;
      const auto folded = fold_of(maker);
      if (folded.gives_constant || (folded.source && may_fold(*folded.source))) return true;
      if (folded.source) sources.insert(*folded.source);
    }
    return false;
  }

  /// Whether a function that returned the tensor might return its memory a second time. Bufferization takes
  /// the results of a call for distinct, so a write to one would change the other.
  bool may_alias_other_result(value tensor) {
    const region home = tensor.getParentRegion();
    alias_set sources;
    sources.insert(tensor);
    for (std::size_t next = 0; next < sources.size(); ++next) {
      value source = sources[next];
      const op maker = source.getDefiningOp();
      // What comes from outside is a parameter, whose aliases bufferization does know.
      if (maker == nullptr || (next > 0 && is_near_ancestor(source.getParentRegion(), home))) continue;
      if (kind_of(maker).has_value_semantics) continue;
      if (next == search_limit || (next > 0 && !source.hasOneUse())) return true;
      if (mlir_rules::may_give_undefined_tensor(kind_of(maker).name) &&
          llvm::hasNItemsOrMore(tensor.getUses(), 2))
        return true;
      if (is_tensor_view(maker) && !add_senders(maker, sources)) return true;
      if (const auto earlier = fold_of(maker).source) sources.insert(*earlier);
    }
    return is_yielded_twice(tensor);
  }

  /// Whether the tensor may lie in memory that a memref of its function also names. Beyond a call nothing
  /// would show that.
  bool may_share_memory(value tensor) {
    alias_set aliases;
    aliases.insert(tensor);
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      const value alias = aliases[next];
      if (next == use_limit || role_of_maker(alias) == mlir_role::tensor_bridge) return true;
      if (!is_fresh_result(alias) && !add_sources(alias, aliases)) return true;
      for (mlir::OpOperand& operand : alias.getUses()) {
        const op user = operand.getOwner();
        const mlir_op_kind& kind = kind_of(user);
        if (++followed > use_limit) return true;
        if (kind.role == mlir_role::tensor_bridge && !user->hasAttr("read_only")) return true;
        if (kind.name == "func.call" &&
            llvm::all_of(user->getResults(), [&](value v) { return !is_tensor(v) || is_fresh_result(v); }))
          continue;
        auto writer = as_writer(user);
        const bool hands_on = writer ? writer.isDpsInit(&operand) : kind.may_view_tensors;
        if (hands_on && !add_receivers(user, is_tensor, aliases)) return true;
      }
    }
    return false;
  }

  /// Whether the tensor is a parameter that its function at once turns into a memref, and reads in no other
  /// way. That is how a model takes a cache that it updates.
  bool is_handed_over(value tensor) {
    if (!is_function_parameter(tensor) || !tensor.hasOneUse()) return false;
    const op user = *tensor.user_begin();
    return mlir_rules::is_to_buffer(kind_of(user).name) && !user->hasAttr("read_only") &&
           user->getBlock() == tensor.getParentBlock();
  }

  /// Whether the tensor is the memory of one that `is_handed_over`, and is only returned.
  bool is_handed_back(value tensor) {
    const op maker = tensor.getDefiningOp();
    if (maker == nullptr || kind_of(maker).name != "bufferization.to_tensor" || !tensor.hasOneUse() ||
        kind_of(*tensor.user_begin()).name != "func.return")
      return false;
    const op source = maker->getOperand(0).getDefiningOp();
    return source != nullptr && mlir_rules::is_to_buffer(kind_of(source).name) &&
           is_handed_over(source->getOperand(0)) &&
           llvm::all_of(source->getUses(), [&](mlir::OpOperand& each) {
             return each.getOwner() == maker || only_accesses(each);
           });
  }

  /// Whether a call gives the tensor, in memory that no operand of that call can be read from afterwards.
  bool is_fresh_result(value tensor) {
    const op call = tensor.getDefiningOp();
    if (call == nullptr || kind_of(call).name != "func.call") return false;
    const auto body = body_of(resolve(call, call->getAttrOfType<mlir::SymbolRefAttr>("callee")));
    if (!body || !(*body)->hasOneBlock() || (*body)->front().empty()) return false;
    mlir::Operation& last = (*body)->front().back();
    const unsigned index = llvm::cast<mlir::OpResult>(tensor).getResultNumber();
    if (index >= last.getNumOperands()) return false;
    const value returned = last.getOperand(index);
    if (role_of_maker(returned) == mlir_role::tensor_bridge) return is_handed_back(returned);
    alias_set sources;
    return returned.getDefiningOp() != nullptr && add_sources(returned, sources) && sources.empty();
  }

  /// Whether a loop or a call anywhere in the scope may give one tensor's memory twice. Bufferization takes
  /// the two for distinct, so the program is right only while some later read makes it copy. Calls may carry
  /// them to any function. Reads the scope once.
  bool has_unseen_aliases() {
    if (has_unseen_aliases_) return *has_unseen_aliases_;
    bool calls_for_several = false;
    bool returns_twice = !kind_of(scope_).is_symbol_table;  // Callees are out of sight.
    const bool yields_twice = any_in_nest(scope_, [&](op o) {
      if (kind_of(o).is_call_like && llvm::count_if(o->getResults(), is_tensor) > 1) calls_for_several = true;
      if (o == scope_ || !is_terminator(o) || !may_take_tensor_twice(o)) return false;
      if (!kind_of(o->getParentOp()).regions.is_function) return true;
      returns_twice = true;
      return false;
    });
    return has_unseen_aliases_.emplace(yields_twice || (returns_twice && calls_for_several));
  }

  /// Whether the op is done with the memory when it ends, and keeps no reference to it.
  bool only_accesses(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    if (llvm::isa<mlir::ShapedDimOpInterface>(user)) return true;
    const mlir_op_kind& kind = kind_of(user);
    auto listed = llvm::dyn_cast<mlir::MemoryEffectOpInterface>(user);
    if (!listed || kind.role == mlir_role::tensor_bridge) return false;
    if (kind.is_unlisted && !kind.is_any({"memref.atomic_rmw", "memref.generic_atomic_rmw"})) return false;
    // A load may give a pointer, but not this one unless a store let it escape.
    if (llvm::any_of(user->getResults(), is_reference) && kind.name != "llvm.load") return false;
    effect_list list;
    listed.getEffects(list);
    return llvm::any_of(list, [&](const auto& effect) {
      return effect.template getEffectValue<mlir::OpOperand*>() == &operand;
    });
  }

  /// Null unless the user is a direct call of a function with a body.
  value parameter_for(mlir::OpOperand& operand) {
    const op call = operand.getOwner();
    const std::string& attribute = kind_of(call).callee_attribute;
    const auto body = attribute.empty()
                          ? std::nullopt
                          : body_of(resolve(call, call->getAttrOfType<mlir::SymbolRefAttr>(attribute)));
    const std::size_t index = use_of(operand).index;
    return body && index < (*body)->getNumArguments() ? (*body)->getArgument(index) : nullptr;
  }

  // These three are false if the op's lists are too long to read for each of its values. The set then lacks
  // some, so the search must give up.

  /// Adds the wanted values that the op's operands may become.
  [[nodiscard]] bool add_receivers(op o, bool (*wanted)(value), alias_set& found) {
    list_reader lists{wanted, found};
    for (const block next : o->getSuccessors()) {
      if (!lists.add(next->getArguments())) return false;
    }
    if (o->getNumSuccessors() == 0 && is_terminator(o)) o = o->getParentOp();
    return kind_of(o).regions.is_function ||
           (o->getNumRegions() < lists.room && lists.add(o->getResults()) &&
            llvm::all_of(o->getRegions(), [&](mlir::Region& r) { return lists.add(r.getArguments()); }));
  }

  /// Adds the tensors that the op takes, and that its regions yield. It also stops once the set has more than
  /// `most`.
  [[nodiscard]] static bool add_senders(op o, alias_set& found, std::size_t most = unlimited) {
    list_reader lists{is_tensor, found, most};
    const auto add_yielded = [&](mlir::Block& b) { return b.empty() || lists.add(b.back().getOperands()); };
    return lists.add(o->getOperands()) &&
           llvm::all_of(o->getRegions(), [&](mlir::Region& r) { return llvm::all_of(r, add_yielded); });
  }

  /// Adds the tensors in whose memory this one may lie.
  [[nodiscard]] bool add_sources(value tensor, alias_set& found) {
    const op maker = tensor.getDefiningOp();
    if (maker == nullptr)
      return is_function_parameter(tensor) || add_senders(tensor.getParentBlock()->getParentOp(), found);
    if (auto writer = as_writer(maker)) return list_reader{is_tensor, found}.add(writer.getDpsInits());
    return !kind_of(maker).may_view_tensors || add_senders(maker, found);
  }

  bool has_dialect_of_bridges() {
    return has_dialect("bufferization") || has_dialect("ml_program") || has_dialect("tosa");
  }

  bool may_bridge_tensors_ = has_dialect_of_bridges();
  std::optional<bool> has_unseen_aliases_;
  llvm::DenseMap<op, bool> gives_memref_;  // Cleared when any op is erased.

 private:
  /// Adds the wanted values of one op's lists, as long as there is room.
  struct list_reader {
    bool (*wanted)(value);
    alias_set& found;
    std::size_t most = unlimited;
    std::size_t room = 4 * use_limit;

    bool add(mlir::ValueRange values) {
      if (values.size() >= room) return false;
      room -= values.size() + 1;
      return llvm::none_of(values,
                           [&](value v) { return wanted(v) && found.insert(v) && found.size() > most; });
    }
  };

  bool is_tensor_view(op o) { return kind_of(o).may_view_tensors && !kind_of(o).has_destinations; }

  static mlir_rules::splat splat_of(op constant) {
    using enum mlir_rules::splat;
    const auto elements =
        constant->getAttrOfType<mlir::SplatElementsAttr>(constant->hasAttr("values") ? "values" : "value");
    if (!elements) return other;
    const auto element = elements.getSplatValue<mlir::Attribute>();
    if (const auto integer = llvm::dyn_cast<mlir::IntegerAttr>(element)) {
      const llvm::APInt number = integer.getValue();
      if (number.isZero()) return zero;
      if (number.isOne()) return one;
      return number.isAllOnes() ? minus_one : other;
    }
    const auto real = llvm::dyn_cast<mlir::FloatAttr>(element);
    if (real && real.getValue().isZero()) return zero;
    return real && real.getValue().isExactlyValue(1.0) ? one : other;
  }

  mlir_rules::fold<value> fold_of(op o) { return mlir_rules::fold_reader{*this, &splat_of}.read(o); }

  /// Whether two of the op's operands may be views of one tensor.
  bool may_take_tensor_twice(op o) {
    if (llvm::count_if(o->getOperands(), is_tensor) < 2) return false;
    llvm::SmallDenseSet<value> seen;
    return llvm::any_of(llvm::make_filter_range(o->getOperands(), is_tensor), [&](value tensor) {
      alias_set sources;
      sources.insert(tensor);
      for (std::size_t next = 0; next < sources.size(); ++next) {
        if (next == use_limit || !seen.insert(sources[next]).second) return true;
        const op maker = sources[next].getDefiningOp();
        if (maker != nullptr && is_tensor_view(maker) && !add_senders(maker, sources)) return true;
      }
      return false;
    });
  }

  /// Whether a terminator other than a function's return names the value twice, or may.
  bool is_yielded_twice(value v) {
    llvm::SmallPtrSet<op, 4> users;
    std::size_t followed = 0;
    for (const op user : v.getUsers()) {
      if (++followed > use_limit) return true;
      if (!users.insert(user).second && is_yield(user) && !kind_of(user->getParentOp()).regions.is_function)
        return true;
    }
    return false;
  }

  static bool is_near_ancestor(region outer, region inner) {
    for (std::size_t depth = 0; inner != nullptr && depth < search_limit; ++depth) {
      inner = inner->getParentRegion();
      if (inner == outer) return true;
    }
    return false;
  }

  /// Whether the op runs before the ops around it, up to `top`, have ended: it is not in a task or a kernel.
  bool runs_in_place(op o, region top) {
    region at = o->getParentRegion();
    for (std::size_t depth = 0; at != top; at = at->getParentRegion()) {
      const mlir_op_kind& owner = kind_of(at->getParentOp());
      const bool is_known = owner.regions.runs > frequency::unknown || owner.trusts_control_flow ||
                            (owner.is_upstream && !owner.is_unlisted);
      if (!is_known || ++depth > search_limit) return false;
    }
    return true;
  }

  /// Whether all that the op does with a memref is to read its type, or to give it or a view of it to others.
  bool hands_memrefs_on(op o) {
    const mlir_op_kind& kind = kind_of(o);
    if (!kind.is_upstream)
      return kind.trusts_control_flow || !kind.callee_attribute.empty() || is_terminator(o) ||
             llvm::isa<mlir::ViewLikeOpInterface>(o);
    return !kind.is_unlisted && kind.role != mlir_role::tensor_bridge &&
           kind.role != mlir_role::pending_cast && kind.role != mlir_role::raw_address &&
           !kind.is_any({"memref.store", "affine.store"});
  }

  static bool is_branch_argument(value v) {
    const auto argument = llvm::dyn_cast<mlir::BlockArgument>(v);
    return argument && !argument.getOwner()->isEntryBlock();
  }
};

}  // namespace regraft::detail
