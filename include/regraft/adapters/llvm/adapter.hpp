// The adapter for LLVM IR.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/calls.hpp>
#include <regraft/adapters/llvm/debug_info.hpp>
#include <regraft/adapters/llvm/effects.hpp>
#include <regraft/adapters/llvm/equivalence.hpp>
#include <regraft/adapters/llvm/legality.hpp>
#include <regraft/adapters/llvm/outlining.hpp>
#include <regraft/adapters/llvm/signatures.hpp>
#include <regraft/adapters/llvm/structure.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft {

/// Adapts a valid module. An op is an `Instruction*` other than a phi, a value a `Value*`, a block a
/// `BasicBlock*` and a region a `Function*`.
///
/// It remembers facts about functions, so make a new one after editing the module by other means.
class llvm_adapter : public detail::llvm_ir::structure {
  using slots = detail::llvm_ir::slots;

 public:
  /// Gives a function's alias analysis. Without one, any two addresses may be equal.
  using alias_source = std::function<llvm::AAResults&(llvm::Function&)>;

  explicit llvm_adapter(llvm::Module& module, alias_source aliases = {})
      : structure(module), aliases_(std::move(aliases)) {}

  /// For a function pass: the function is the only root, so none counts as private.
  explicit llvm_adapter(llvm::Function& function, alias_source aliases = {})
      : structure(function), aliases_(std::move(aliases)) {}

  // Effects

  op_effects effects(op o) { return is_rigid(o) ? unknown_effects : detail::llvm_ir::effects_of(*o); }

  bool conflicts(op a, op b) {
    if (!aliases_ || a->getFunction() != b->getFunction() || is_rigid(a)) return true;
    return !detail::llvm_ir::clash_only_in_memory(*a, *b) ||
           detail::llvm_ir::may_overlap(aliases_(*a->getFunction()), *a, *b);
  }

  // Roles and vetoes

  static bool is_terminator(op o) { return o->isTerminator() || detail::llvm_ir::is_tied_to_return(*o); }
  static bool is_prologue(op o) { return o->isEHPad() && !o->isTerminator(); }
  static bool is_yield(op o) { return llvm::isa<llvm::ReturnInst>(o); }
  static bool is_frame_bound(op o) { return detail::llvm_ir::is_frame_bound(*o); }

  static bool can_place(op o, block b) { return detail::llvm_ir::can_place(*o, *b); }
  static bool can_clone(op o) { return detail::llvm_ir::can_clone(*o); }
  static bool can_outline(op o) { return detail::llvm_ir::can_outline(*o); }
  static bool can_pass(value v, crossing way) { return detail::llvm_ir::can_pass(*v, way); }
  static bool can_call_from(block b) { return detail::llvm_ir::can_call_from(*b); }

  // Moving and rewriting

  /// Debug records stay where they are.
  void move(op o, position<op, block> where) {
    const auto before = where.before ? (*where.before)->getIterator() : where.block->end();
    if (o->getParent() == nullptr) {
      o->insertInto(where.block, before);
    } else if (where.before != o) {
      const bool leaves_function = o->getFunction() != where.block->getParent();
      o->moveBefore(*where.block, before);
      if (leaves_function) scopes_.rehome(*o);
    }
  }

  /// Type-based aliasing and the like may rest on the guard that the op has left, and so does its line.
  static void speculate(op o) {
    o->dropUBImplyingAttrsAndMetadata();
    o->dropLocation();
  }

  static void set_operand(op o, std::size_t index, value v) {
    detail::llvm_ir::value_operand(*o, index).set(v);
  }

  static void set_output(block b, std::size_t index, value v) {
    detail::llvm_ir::fed_phis(*b)[index]->setIncomingValueForBlock(b, v);
  }

  static op clone(op o) {
    op copy = o->clone();
    copy->setName(o->getName());
    return copy;
  }

  static void erase(op o) {
    detail::llvm_ir::retire(*o);
    if (o->getParent() != nullptr) o->removeFromParent();
    o->deleteValue();
  }

  // Outlining

  /// An internal function, compiled as the anchor's function is.
  region create_function(const boundary<op, value>& edge) {
    return detail::llvm_ir::create_function(edge, names_.take(module(), edge.name));
  }

  static std::vector<op> set_returns(block b, std::span<const value> values) {
    return detail::llvm_ir::create_return(*b->getParent(), values);
  }

  static new_call<op, value> create_call(region function, const boundary<op, value>& edge) {
    return detail::llvm_ir::create_call(*function, edge);
  }

  // Value flow and calls

  static void branch_links(block b, std::vector<value_link<op, block, value>>& links) {
    std::size_t index = 0;
    for (llvm::PHINode* phi : detail::llvm_ir::fed_phis(*b))
      links.push_back({use<op, block>::output(b, index++), phi});
  }

  static std::optional<call_site<region>> call_of(op o) {
    region callee = detail::llvm_ir::plain_callee(*o);
    if (callee == nullptr) return std::nullopt;
    return call_site<region>{.callee = callee, .first_argument = 0, .argument_count = callee->arg_size()};
  }

  [[nodiscard]] bool is_private(region function) const {
    return sees_module() && detail::llvm_ir::is_private(*function);
  }
  static std::size_t result_count(region function) {
    return detail::llvm_ir::result_count(*function->getFunctionType());
  }

  // Lists

  static bool can_edit_operands(op o, slots list) { return detail::llvm_ir::can_edit_operands(*o, list); }
  static op edit_operands(op o, slots list) { return detail::llvm_ir::edit_operands(*o, list); }
  static bool can_edit_results(op o, slots list) { return detail::llvm_ir::can_edit_results(*o, list); }
  static op edit_results(op o, slots list) { return detail::llvm_ir::edit_results(*o, list); }
  static bool can_edit_arguments(block /*b*/, slots list) { return detail::llvm_ir::only_drops(list); }
  static void edit_arguments(block b, slots list) { detail::llvm_ir::drop_phis(*b, list); }

  /// A dropped input is poison until its phi goes.
  static void edit_outputs(block b, slots list) {
    const auto phis = detail::llvm_ir::fed_phis(*b);
    const auto gone = detail::llvm_ir::dropped(list, phis.size());
    for (const unsigned index : gone.set_bits()) {
      phis[index]->setIncomingValueForBlock(b, llvm::PoisonValue::get(phis[index]->getType()));
    }
  }

  static bool can_edit_signature(region function, slots parameters, slots results) {
    return detail::llvm_ir::can_edit_signature(*function, parameters, results);
  }

  /// Destroys `function`, and gives the one that has taken its place.
  region edit_signature(region function, slots parameters, slots results) {
    hidden_flow_.erase(function);
    return detail::llvm_ir::edit_signature(*function, parameters, results);
  }

  // Equivalence

  static bool same_operation(op a, op b) { return detail::llvm_ir::same_operation(*a, *b); }
  static bool same_call(op a, op b) { return detail::llvm_ir::same_but_for_callee(*a, *b); }
  static bool same_argument(value a, value b) { return same_type(a, b) && a->hasSameSubclassOptionalData(b); }
  static bool same_header(region a, region b) { return detail::llvm_ir::same_header(*a, *b); }
  static std::size_t operation_hash(op o) { return detail::llvm_ir::operation_hash(*o); }

  static void set_callee(op call, region function) {
    llvm::cast<llvm::CallBase>(call)->setCalledFunction(function);
  }

  void erase_functions(std::span<const region> functions) {
    // They may call each other.
    for (region function : functions) function->dropAllReferences();
    for (region function : functions) {
      hidden_flow_.erase(function);
      function->eraseFromParent();
    }
  }

 private:
  /// Whether the op is in a function where even pure ops must keep their places.
  bool is_rigid(op o) {
    if (o->getParent() == nullptr) return false;
    const auto [entry, added] = hidden_flow_.try_emplace(o->getFunction());
    if (added) entry->second = detail::llvm_ir::has_hidden_flow(*o->getFunction());
    return entry->second;
  }

  alias_source aliases_;
  llvm::DenseMap<region, bool> hidden_flow_;
  detail::llvm_ir::function_names names_;
  detail::llvm_ir::scope_copies scopes_;
};

}  // namespace regraft
