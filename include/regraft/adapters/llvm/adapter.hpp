// The adapter for LLVM IR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/aliasing.hpp>
#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/block_editing.hpp>
#include <regraft/adapters/llvm/detail/boundary.hpp>
#include <regraft/adapters/llvm/detail/calls.hpp>
#include <regraft/adapters/llvm/detail/claims.hpp>
#include <regraft/adapters/llvm/detail/contents.hpp>
#include <regraft/adapters/llvm/detail/debug_info.hpp>
#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/adapters/llvm/detail/equivalence.hpp>
#include <regraft/adapters/llvm/detail/function_facts.hpp>
#include <regraft/adapters/llvm/detail/inlining.hpp>
#include <regraft/adapters/llvm/detail/legality.hpp>
#include <regraft/adapters/llvm/detail/merging.hpp>
#include <regraft/adapters/llvm/detail/metadata.hpp>
#include <regraft/adapters/llvm/detail/outlining.hpp>
#include <regraft/adapters/llvm/detail/signatures.hpp>
#include <regraft/adapters/llvm/detail/storage.hpp>
#include <regraft/adapters/llvm/detail/structure.hpp>
#include <regraft/adapters/llvm/detail/tail_calls.hpp>
#include <regraft/adapters/llvm/detail/variation.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/ir/signatures.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft {

/// Adapts a valid module. An op is an `Instruction*` other than a phi, a value a `Value*`, a block a
/// `BasicBlock*` and a region a `Function*`.
///
/// It remembers facts about functions, so make a new one after editing the module by other means.
class llvm_adapter : public detail::llvm_ir::block_editing {
  using slots = detail::llvm_ir::slots;

 public:
  /// Returns a function's alias analysis. Without one, two accesses are independent only if their underlying
  /// objects are distinct.
  using alias_source = std::function<llvm::AAResults&(llvm::Function&)>;

  explicit llvm_adapter(llvm::Module& module, alias_source aliases = {})
      : block_editing(module), aliases_(std::move(aliases)) {}

  /// For a function pass. The adapter sees only this function, so no function counts as private.
  explicit llvm_adapter(llvm::Function& function, alias_source aliases = {})
      : block_editing(function), aliases_(std::move(aliases)) {}

  // Effects

  op_effects effects(op o) { return effects_of(o, detail::llvm_ir::traps::checked); }
  op_effects effects_but_traps(op o) { return effects_of(o, detail::llvm_ir::traps::assumed); }

  /// The claim is asked about the names of callees, and applies only to direct calls.
  void assume_pure(purity_claim claim) { claims_.set(std::move(claim)); }
  static std::string_view purity_name(op o) { return detail::llvm_ir::purity_name(*o); }
  bool is_described(op o) { return claims_.is_described(*o) || is_rigid(o); }

  bool conflicts(op a, op b) {
    return !can_ask_aliases(a, b) || overlaps_.may_overlap(aliases_(*a->getFunction()), *a, *b);
  }

  bool may_read_from(op reader, op writer) {
    return !can_ask_aliases(reader, writer) ||
           overlaps_.may_read_from(aliases_(*reader->getFunction()), *reader, *writer);
  }

  static value_storage<value> storage_of(value v) { return detail::llvm_ir::storage_of(*v); }

  void storage_accesses(op o, std::vector<storage_access<value>>& accesses) {
    if (!is_rigid(o) && !claims_.effects(*o)) detail::llvm_ir::list_accesses(*o, accesses);
  }

  /// The store size of the value's type, so a pointer counts without its object. A scalable vector needs the
  /// dimension `vscale`.
  [[nodiscard]] std::optional<std::uint64_t> size_in_bytes(value v,
                                                           const dimension_values& dimensions) const {
    llvm::Type* const type = v->getType();
    if (type->isTokenTy()) return 0;
    if (!type->isSized()) return std::nullopt;
    const llvm::TypeSize size = module().getDataLayout().getTypeStoreSize(type);
    if (!size.isScalable()) return size.getFixedValue();
    const std::optional<std::uint64_t> scale = dimensions.find("vscale");
    return scale ? dense_size_in_bytes(size.getKnownMinValue() * 8, {&*scale, 1}) : std::nullopt;
  }

  // Back ends

  static std::optional<std::string> element_type_of(value v) {
    return detail::llvm_ir::element_type_name(v->getType());
  }
  /// Knows the `predicate` of a comparison, the `callee` of a direct call, and the `align` of an access.
  static std::optional<attribute_contents> attribute_value(op o, std::string_view name) {
    return detail::llvm_ir::named_part(*o, name);
  }
  static bool holds_constant(value v) { return llvm::isa<llvm::Constant>(v); }

  static std::optional<std::string> backend_of(region function) {
    const llvm::Attribute mark = function->getFnAttribute(detail::llvm_rules::backend_attribute);
    return mark.isValid() ? std::optional{mark.getValueAsString().str()} : std::nullopt;
  }
  /// The function also gets `noinline`, unless it must be inlined, so that the optimiser keeps it apart.
  static void set_backend(region function, std::string_view name) {
    function->addFnAttr(detail::llvm_rules::backend_attribute, name);
    if (!function->hasFnAttribute(llvm::Attribute::AlwaysInline))
      function->addFnAttr(llvm::Attribute::NoInline);
  }

  // Kinds of op, and legality

  static bool is_terminator(op o) { return o->isTerminator() || detail::llvm_ir::is_in_tail(*o); }
  static bool is_prologue(op o) { return o->isEHPad() && !o->isTerminator(); }
  static bool is_yield(op o) { return llvm::isa<llvm::ReturnInst>(o); }
  static bool is_frame_bound(op o) { return detail::llvm_ir::is_frame_bound(*o); }

  static bool can_place(op o, block b) { return detail::llvm_ir::can_place(*o, *b); }
  static bool can_clone(op o) { return detail::llvm_ir::can_clone(*o); }
  static bool can_outline(op o) { return detail::llvm_ir::can_outline(*o); }
  static bool can_pass(value v, crossing way) { return detail::llvm_ir::can_pass(*v, way); }
  static bool can_call_from(block b) { return detail::llvm_ir::can_call_from(*b); }

  /// A new function's parameters have no `noalias` or other attributes, so two of them may be equal.
  static bool can_pass_twice(value /*v*/) { return true; }
  std::uint64_t settings_hash(block b) {
    return detail::llvm_ir::hash_of_settings(*b->getParent(), attributes_);
  }

  call_limits call_limits_in(block b) {
    // The function compiles only after constant folding, which does not see through a call.
    // Nor does the code generator, when it looks for the cell behind a lifetime marker.
    if (facts_.needs_folding(*b->getParent()) || facts_.has_indirect_markers(*b->getParent()))
      return {.max_inputs = 0, .max_outputs = 0};
    const auto target = detail::llvm_ir::calls_from(*b->getParent());
    return {.max_inputs = target.max_parameters, .max_outputs = target.max_results};
  }

  // Moving and rewriting

  /// Debug records stay where they are.
  void move(op o, position<op, block> where) {
    note_edges_of(o);
    const auto before = where.before ? (*where.before)->getIterator() : where.block->end();
    if (o->getParent() == nullptr) {
      overlaps_.forget();
      o->insertInto(where.block, before);
    } else if (where.before != o) {
      block from = o->getParent();
      o->moveBefore(*where.block, before);
      if (from != where.block) settle(o, *from->getParent());
    }
  }

  /// The op has been hoisted past its guard. Drops what may have held only there, such as type-based alias
  /// metadata, and the debug location.
  static void speculate(op o) {
    o->dropUBImplyingAttrsAndMetadata();
    detail::llvm_ir::drop_guarded_metadata(*o);
    o->dropLocation();
  }

  void set_operand(op o, std::size_t index, value v) {
    overlaps_.forget();
    detail::llvm_ir::value_operand(*o, index).set(v);
  }

  void set_output(block b, std::size_t index, value v) {
    overlaps_.forget();
    phis().set_output(*b, index, *v);
  }

  static op clone(op o) {
    op copy = o->clone();
    copy->setName(o->getName());
    return copy;
  }

  void erase(op o) {
    overlaps_.forget();
    note_edges_of(o);
    detail::llvm_ir::retire(*o);
    if (o->getParent() != nullptr) o->removeFromParent();
    o->deleteValue();
  }

  // Outlining

  /// Creates an internal function with the compilation settings of the function that holds `edge.anchor`.
  region create_function(const boundary<op, value>& edge) {
    return detail::llvm_ir::create_function(edge, names_.take(module(), edge.name), attributes_, facts_);
  }

  static std::vector<op> set_returns(block b, std::span<const value> values) {
    return detail::llvm_ir::create_return(*b->getParent(), values);
  }

  new_call<op, value> create_call(region function, const boundary<op, value>& edge) {
    new_call<op, value> made = detail::llvm_ir::create_call(*function, edge);
    if (function->getSubprogram() != nullptr)
      scopes_.note_boundary(*function, edge.inputs, made.results, edge.outputs);
    return made;
  }

  // Sets of blocks

  /// The values that a block passes to its successors' phis move with it, so they are checked too.
  bool can_move_block(block b) {
    return !b->hasAddressTaken() && llvm::all_of(outputs(b), detail::llvm_ir::is_portable_operand);
  }

  /// A cleanup pad must stay, since the code generator erases a `resume` that no cleanup pad of its own
  /// function leads to.
  bool can_move_with_block(op o) {
    const auto* pad = llvm::dyn_cast<llvm::LandingPadInst>(o);
    if (o->isLifetimeStartOrEnd() && facts_.has_indirect_markers(*o->getFunction())) return false;
    return detail::llvm_ir::can_move_with_block(*o) &&
           (pad == nullptr || (!pad->isCleanup() && !facts_.compares_type_ids(*o->getFunction())));
  }
  static void markers_to_drop(op o, std::vector<op>& markers) {
    detail::llvm_ir::list_markers_to_drop(*o, markers);
  }
  static bool is_cold(op o) { return detail::llvm_ir::is_cold(*o); }

  static void mark_cold(region function) {
    function->removeFnAttr(llvm::Attribute::Hot);
    function->addFnAttr(llvm::Attribute::Cold);
    if (!function->hasFnAttribute(llvm::Attribute::AlwaysInline))
      function->addFnAttr(llvm::Attribute::NoInline);
  }

  void move_blocks(std::span<const block> moved, region function) {
    overlaps_.forget();
    llvm::Function& old = *moved.front()->getParent();
    if (detail::llvm_ir::move_blocks(moved, *function)) facts_.give_up_alias_scopes(old);
    if (function->getSubprogram() != nullptr) scopes_.rehome(*function);
  }

  // Inlining

  bool can_inline(op call) {
    const llvm::Function& caller = *call->getFunction();
    const llvm::Function& callee = *detail::llvm_ir::plain_callee(*call);
    const auto width = [](const llvm::Function& each) {
      return each.getFnAttribute("min-legal-vector-width");
    };
    return detail::llvm_ir::can_give_way(*call) && can_add_blocks(call->getFunction()) &&
           facts_.can_be_inlined(callee) && detail::llvm_ir::are_compiled_alike(caller, callee) &&
           (width(caller) == width(callee) ||
            (!facts_.has_fixed_vector_width(caller) && !facts_.has_fixed_vector_width(callee)));
  }
  static bool belongs_at_entry(op o) { return detail::llvm_ir::is_fixed_cell(*o); }
  static std::string function_name(region function) { return function->getName().str(); }

  void adapt_inlined(const inlined_call<op, value, region>& done) {
    detail::llvm_ir::adapt_inlined(done);
    facts_.note_inlined(*done.call->getFunction(), *done.callee);
  }

  // Value flow and calls

  static void branch_links(block b, std::vector<value_link<op, block, value>>& links) {
    std::size_t index = 0;
    detail::llvm_ir::for_each_fed_phi(
        *b, [&](llvm::PHINode& phi) { links.push_back({use<op, block>::output(b, index++), &phi}); });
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
  op edit_operands(op o, slots list) {
    overlaps_.forget();
    return detail::llvm_ir::edit_operands(*o, list);
  }
  static bool can_edit_results(op o, slots list) { return detail::llvm_ir::can_edit_results(*o, list); }
  op edit_results(op o, slots list) {
    overlaps_.forget();
    return detail::llvm_ir::edit_results(*o, list);
  }
  static bool can_edit_arguments(block /*b*/, slots list) { return detail::llvm_ir::only_drops(list); }

  void edit_arguments(block b, slots list) {
    phis().forget_phis_of(*b);
    detail::llvm_ir::drop_phis(*b, list);
  }

  /// A dropped input is poison until its phi goes.
  void edit_outputs(block b, slots list) {
    const auto fed = phis().fed_by(*b);
    const auto gone = detail::llvm_ir::dropped(list, fed.size());
    for (const unsigned index : gone.set_bits())
      set_output(b, index, llvm::PoisonValue::get(fed[index]->getType()));
  }

  static bool can_edit_signature(region function, slots parameters, slots results) {
    return detail::llvm_ir::can_edit_signature(*function, parameters, results);
  }

  /// Destroys `function`, and gives the one that has taken its place.
  region edit_signature(region function, slots parameters, slots results) {
    overlaps_.forget();
    facts_.forget(*function);
    merged_.erase(function);
    return detail::llvm_ir::edit_signature(*function, parameters, results);
  }

  // Equivalence

  static bool same_operation(op a, op b) { return detail::llvm_ir::same_operation(*a, *b); }
  static bool same_call(op a, op b) { return detail::llvm_ir::same_but_for_callee(*a, *b); }
  static bool same_argument(value a, value b) { return same_type(a, b) && a->hasSameSubclassOptionalData(b); }
  static bool same_header(region a, region b) { return detail::llvm_ir::same_header(*a, *b); }
  static std::size_t operation_hash(op o) { return detail::llvm_ir::operation_hash(*o); }
  // Not static, so that they are ignored if a derived adapter replaces the matching comparison.
  [[nodiscard]] std::size_t exact_hash(op o) const { return detail::llvm_ir::exact_hash(*o); }
  [[nodiscard]] std::size_t argument_hash(value v) const {
    return llvm::hash_combine(v->getType(), v->getRawSubclassOptionalData());
  }
  [[nodiscard]] std::size_t header_hash(region r) const { return detail::llvm_ir::header_hash(*r); }

  static std::optional<operand_pair> commutative_operands(op o) {
    return detail::llvm_ir::is_commutative(*o) ? std::optional{operand_pair{}} : std::nullopt;
  }
  static bool same_when_merged(op_merge<op> ops) {
    return detail::llvm_ir::same_when_merged(*ops.kept, *ops.duplicate);
  }
  /// False for a token, and for a call whose position may matter.
  static bool can_merge(op_merge<op> ops) { return detail::llvm_ir::can_leave_block(*ops.duplicate); }
  static void merge(op_merge<op> ops) { detail::llvm_ir::merge(*ops.kept, *ops.duplicate); }

  /// In a function that synchronises, no pointer becomes a parameter: the optimiser would then assume that
  /// the function touches only the memory behind that pointer.
  bool can_vary(const use<op, block>& site) {
    const llvm::PHINode* phi = site.op ? nullptr : phis().fed_by(*site.block)[site.index];
    const llvm::Use& operand = site.op ? detail::llvm_ir::value_operand(**site.op, site.index)
                                       : phi->getOperandUse(phis().entry(*phi, *site.block));
    const llvm::Function& function = *llvm::cast<llvm::Instruction>(operand.getUser())->getFunction();
    if (operand->getType()->isPtrOrPtrVectorTy() && facts_.synchronises(function)) return false;
    return site.op ? detail::llvm_ir::can_vary(operand)
                   : detail::llvm_ir::can_be_argument(*operand, function);
  }
  static bool can_vary_callee(op o) { return detail::llvm_ir::can_vary_callee(*o); }
  static new_value<op, value> create_callee_address(op call) {
    return {.ops = {}, .result = llvm::cast<llvm::CallBase>(call)->getCalledOperand()};
  }
  op make_indirect(op call, value address) {
    overlaps_.forget();
    llvm::cast<llvm::CallBase>(call)->setCalledOperand(address);
    return call;
  }

  /// `function` may now be entered while it runs, so it no longer says `norecurse`.
  void set_callee(op call, region function) {
    overlaps_.forget();
    auto& site = llvm::cast<llvm::CallBase>(*call);
    if (site.getCalledFunction() == function) return;
    site.setCalledFunction(function);
    detail::llvm_ir::drop_attributes_lost_in_merging(site);
    if (!merged_.insert(function).second) return;
    detail::llvm_ir::drop_attributes_lost_in_merging(*function);
    for (llvm::User* user : function->users()) {
      if (auto* other = llvm::dyn_cast<llvm::CallBase>(user))
        detail::llvm_ir::drop_attributes_lost_in_merging(*other);
    }
  }

  void erase_functions(std::span<const region> functions) {
    overlaps_.forget();
    phis().clear();
    merged_.clear();
    // They may call each other.
    for (region function : functions) function->dropAllReferences();
    for (region function : functions) {
      facts_.forget(*function);
      function->eraseFromParent();
    }
  }

 private:
  op_effects effects_of(op o, detail::llvm_ir::traps how) {
    if (is_rigid(o)) return unknown_effects;
    if (const auto claimed = claims_.effects(*o)) return *claimed;
    return detail::llvm_ir::effects_of(*o, how);
  }

  /// Whether the op is in a function where even pure ops must keep their places.
  bool is_rigid(op o) {
    return o->getParent() != nullptr && facts_.has_hidden_flow(*o->getParent()->getParent());
  }

  bool can_ask_aliases(op a, op b) {
    // When edits go through an `indexed` view, a new op may not be in a function yet.
    return aliases_ && a->getParent() != nullptr && b->getParent() != nullptr &&
           a->getFunction() == b->getFunction() && !is_rigid(a) && !may_be_in_other_scopes(a, b) &&
           detail::llvm_ir::clash_only_in_memory(*a, *b);
  }

  /// Whether the two may run in different iterations of a loop that declares their alias scope anew each
  /// time. Alias analysis answers as if both ran under the same declaration.
  bool may_be_in_other_scopes(op a, op b) {
    return a->getParent() != b->getParent() && detail::llvm_ir::names_alias_scope(*a) &&
           detail::llvm_ir::names_alias_scope(*b) && facts_.renews_alias_scopes(*a->getFunction());
  }

  /// Drops what held only in the block that the op has just left.
  void settle(op o, const llvm::Function& old_function) {
    if (o->getFunction() != &old_function) {
      overlaps_.forget();
      detail::llvm_ir::drop_anchored_metadata(*o);
      scopes_.rehome(*o);
    } else if (detail::llvm_ir::names_alias_scope(*o) && facts_.renews_alias_scopes(old_function)) {
      detail::llvm_ir::drop_alias_scopes(*o);
    }
  }

  /// Call this before an op is moved or erased: a branch takes its edges along.
  void note_edges_of(op o) {
    if (o->isTerminator() && o->getNumSuccessors() != 0) phis().clear();
  }

  alias_source aliases_;
  detail::llvm_ir::call_claims claims_;
  detail::llvm_ir::function_names names_;
  detail::llvm_ir::inherited_attributes attributes_;
  detail::llvm_ir::scope_copies scopes_;
  llvm::DenseSet<region> merged_;  // The functions whose attributes `set_callee` has already dropped.
};

}  // namespace regraft
