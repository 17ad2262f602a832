// The first layer of the MLIR adapter: handles, navigation, and what ops and regions are.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/iterator.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/Operation.h>
#include <mlir/IR/TypeUtilities.h>

#include <regraft/adapters/mlir/detail/links.hpp>
#include <regraft/adapters/mlir/detail/llvm_attributes.hpp>
#include <regraft/adapters/mlir/detail/op_catalog.hpp>
#include <regraft/adapters/mlir/detail/surroundings.hpp>
#include <regraft/adapters/mlir/detail/symbols.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft::detail {

/// The value of an integer constant, or of each element of a splat.
inline std::optional<llvm::APInt> constant_integer(mlir::OpFoldResult given) {
  mlir::IntegerType element;
  if (const auto value = llvm::dyn_cast<mlir::Value>(given)) {
    mlir::Operation* const maker = value.getDefiningOp();
    llvm::SmallVector<mlir::OpFoldResult, 1> folded;
    if (maker == nullptr || !has_trait<mlir::OpTrait::ConstantLike>(maker->getName()) ||
        !llvm::isa<mlir::IntegerType, mlir::IndexType, mlir::VectorType, mlir::RankedTensorType>(
            value.getType()) ||
        mlir::failed(maker->fold({}, folded)) || folded.size() != 1) {
      return std::nullopt;
    }
    given = folded.front();
    element = llvm::dyn_cast<mlir::IntegerType>(mlir::getElementTypeOrSelf(value));
  }
  llvm::APInt number;
  const auto attribute = llvm::dyn_cast<mlir::Attribute>(given);
  const bool found = attribute && mlir::matchPattern(attribute, mlir::m_ConstantInt(&number));
  if (!found) return std::nullopt;
  // The attribute of an `llvm.mlir.constant` may be wider than its result.
  return element ? number.sextOrTrunc(element.getWidth()) : number;
}

/// Whether `test` holds for the op or for any inside it. MLIR's own walk recurses.
///
/// No answer if it would have to look more than `deepest` levels down. A veto may be asked of every level of
/// a nest, and then no op is read more often than that.
template <std::predicate<mlir::Operation*> Test>
std::optional<bool> any_in_shallow_nest(mlir::Operation* top, Test test, std::size_t deepest = 32) {
  if (test(top)) return true;
  llvm::SmallVector<std::pair<mlir::Operation*, std::size_t>> open{{top, 1}};
  while (!open.empty()) {
    const auto [owner, depth] = open.pop_back_val();
    if (depth > deepest) return std::nullopt;
    for (mlir::Region& region : owner->getRegions()) {
      for (mlir::Block& block : region) {
        for (mlir::Operation& op : block) {
          if (test(&op)) return true;
          if (op.getNumRegions() != 0) open.emplace_back(&op, depth + 1);
        }
      }
    }
  }
  return false;
}

/// The same at any depth.
template <std::predicate<mlir::Operation*> Test>
bool any_in_nest(mlir::Operation* top, Test test) {
  return any_in_shallow_nest(top, test, unlimited).value_or(true);
}

/// How a function's tensors are tied to memory once they are bufferized.
enum class tensor_storage : std::uint8_t { values, shared, written_in_place };

/// What a function's body asks of the place that it is inlined into.
struct mlir_body_needs {
  bool can_be_inlined = false;
  bool has_stack_cells = false;
  bool has_affine_ops = false;
};

/// What only a look at a whole function tells. Each is worked out when it is first needed.
struct mlir_function_notes {
  std::optional<tensor_storage> storage;
  std::optional<bool> has_affine_ops;
  std::optional<bool> has_loose_symbols;
  std::optional<bool> has_hidden_flow;
  std::optional<bool> keeps_code;
  std::optional<bool> has_fixed_vector_width;
  std::optional<std::string> target_features;
  std::optional<mlir_body_needs> needs;
  mlir::DictionaryAttr inherited;
};

class mlir_structure {
 public:
  using op = mlir::Operation*;
  using value = mlir::Value;
  using block = mlir::Block*;
  using region = mlir::Region*;
  struct hash {
    std::size_t operator()(value v) const { return std::hash<void*>{}(v.getAsOpaquePointer()); }
  };

  mlir_structure(op scope, mlir_op_hook hook) : scope_(scope), kinds_(std::move(hook)), ancestry_(scope) {}

  static auto operands(op o) { return o->getOperands(); }
  static auto results(op o) { return o->getResults(); }
  static auto regions(op o) {
    return llvm::map_range(o->getRegions(), [](mlir::Region& r) { return &r; });
  }
  auto roots() { return regions(scope_); }
  static auto blocks(region r) { return llvm::make_pointer_range(*r); }
  static auto ops(block b) {
    return llvm::make_range(mlir_op_iterator{b->begin()}, mlir_op_iterator{b->end()});
  }
  static auto arguments(block b) { return b->getArguments(); }
  static mlir::SuccessorRange successors(block b) {
    return b->empty() ? mlir::SuccessorRange{} : b->back().getSuccessors();
  }

  static std::optional<op> defining_op(value v) {
    const auto result = llvm::dyn_cast<mlir::OpResult>(v);
    return result ? std::optional{owner_of(result)} : std::nullopt;
  }
  static block defining_block(value v) {
    const auto result = llvm::dyn_cast<mlir::OpResult>(v);
    return result ? owner_of(result)->getBlock() : llvm::cast<mlir::BlockArgument>(v).getOwner();
  }
  static auto uses(value v) { return llvm::map_range(v.getUses(), use_of); }
  static block parent_block(op o) { return o->getBlock(); }
  static region parent_region(block b) { return b->getParent(); }
  std::optional<op> parent_op(region r) {
    return r->getParentOp() == scope_ ? std::nullopt : std::optional{r->getParentOp()};
  }
  static void prefetch_ops(block b) { prefetch_scattered(*b); }
  static std::optional<op> first_op(block b) {
    return b->empty() ? std::nullopt : std::optional{op_at(b->begin())};
  }
  static std::optional<op> last_op(block b) {
    return b->empty() ? std::nullopt : std::optional{op_at(std::prev(b->end()))};
  }
  static std::optional<op> next_op(op o) {
    prefetch_beyond(o, 1);
    const auto next = std::next(o->getIterator());
    return next == o->getBlock()->end() ? std::nullopt : std::optional{op_at(next)};
  }
  static std::optional<op> previous_op(op o) {
    prefetch_beyond(o, -1);
    const auto at = o->getIterator();
    return at == o->getBlock()->begin() ? std::nullopt : std::optional{op_at(std::prev(at))};
  }

  static bool same_type(value a, value b) { return a.getType() == b.getType(); }
  static bool has_rank(value v) {
    const auto shaped = llvm::dyn_cast<mlir::ShapedType>(v.getType());
    return shaped && shaped.hasRank();
  }
  /// MLIR calls a scalable vector static, though its length is known only at run time.
  static bool has_static_shape(value v) {
    if (const auto vector = llvm::dyn_cast<mlir::VectorType>(v.getType())) return !vector.isScalable();
    const auto shaped = llvm::dyn_cast<mlir::ShapedType>(v.getType());
    return shaped && shaped.hasStaticShape();
  }

  std::string_view op_name(op o) { return kind_of(o).name; }
  bool is_constant(op o) { return o->getNumOperands() == 0 && kind_of(o).is_constant; }
  bool is_prologue(op o) { return kind_of(o).role == mlir_role::landing_pad; }

  bool is_terminator(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return kind.is_terminator && !kind.may_be_in_tail ? *kind.is_terminator : ends_block(o, kind);
  }

  bool is_yield(op o) { return kind_of(o).is_yield && o->getNumSuccessors() == 0 && is_terminator(o); }

  region_facts region_info(region r) {
    const op owner = r->getParentOp();
    const mlir_op_kind& kind = kind_of(owner);
    region_facts facts = kind.regions;
    if (kind.may_have_graph_regions && facts.ordered) facts.ordered = mlir::mayHaveSSADominance(*r);
    // Only a region of one block can be a graph.
    if (!facts.ordered && !r->empty() && !r->hasOneBlock()) facts.ordered = true;
    if (facts.runs == frequency::unknown) facts.runs = frequency_of(r, kind);
    if (kind.role == mlir_role::general_loop) facts.runs_first = r == &owner->getRegion(0);
    if (kind.form == mlir_rules::op_form::loop && facts.runs == frequency::repeatedly &&
        r == &owner->getRegion(0)) {
      facts.runs = frequency::at_least_once;
      facts.runs_first = true;
    }
    return facts;
  }

 protected:
  using op_use = use<op, block>;

  const mlir_op_kind& kind_of(op o) { return kinds_[o->getName()]; }
  mlir_surroundings around(block b) { return ancestry_.of(b->getParent(), kinds_); }

  static op_use use_of(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    return op_use::operand(user, static_cast<std::size_t>(&operand - user->getOpOperands().data()));
  }

  bool is_made_by_constant(value v) {
    const op maker = v.getDefiningOp();
    return maker != nullptr && is_constant(maker);
  }

  REGRAFT_NOINLINE static bool has_symbol_name(op o) {
    return o->hasAttr(mlir::SymbolTable::getSymbolAttrName());
  }

  bool is_symbol(op o) {
    const mlir_op_kind& kind = kind_of(o);
    return kind.is_registered ? kind.is_symbol : has_symbol_name(o);
  }

  /// The op that `path` names from where `user` stands. Null if there is none in the adapter's scope.
  op resolve(op user, mlir::SymbolRefAttr path) {
    const op table = user->getBlock() != nullptr ? around(user->getBlock()).table : nullptr;
    return table != nullptr && path ? symbols_.find(table, path) : nullptr;
  }

  /// Empty for a declaration, and for what is no function.
  std::optional<region> body_of(op symbol) {
    if (symbol == nullptr || !kind_of(symbol).regions.is_function || symbol->getNumRegions() == 0) return {};
    return symbol->getRegion(0).empty() ? std::nullopt : std::optional{&symbol->getRegion(0)};
  }

  /// The longest chain of views, or of other producers, that is followed. Every answer is safe for a longer
  /// one.
  static constexpr std::size_t search_limit = 32;

  /// Whether the type may point to memory. Only MLIR's own scalars, vectors and tensors are known not to.
  static bool is_reference(value v) {
    return !v.getType().isIntOrIndexOrFloat() &&
           !llvm::isa<mlir::VectorType, mlir::TensorType, mlir::ComplexType>(v.getType());
  }
  static bool is_tensor(value v) {
    return llvm::isa<mlir::RankedTensorType, mlir::UnrankedTensorType>(v.getType());
  }
  // Plain loops, since these two are asked of every op that moves.
  REGRAFT_ALWAYS_INLINE static bool gives_tensor(op o) {
    for (unsigned i = 0; i < o->getNumResults(); ++i) {
      if (is_tensor(o->getResult(i))) return true;
    }
    return false;
  }
  REGRAFT_ALWAYS_INLINE static bool takes_tensor(op o) {
    for (const mlir::OpOperand& operand : o->getOpOperands()) {
      if (is_tensor(operand.get())) return true;
    }
    return false;
  }
  static bool is_memref(value v) {
    return llvm::isa<mlir::MemRefType, mlir::UnrankedMemRefType>(v.getType());
  }
  static bool is_index(value v) { return llvm::isa<mlir::IndexType>(v.getType()); }

  mlir_role role_of_maker(value v) {
    const op maker = v.getDefiningOp();
    return maker != nullptr ? kind_of(maker).role : mlir_role::ordinary;
  }

  bool has_value_semantics(value v) {
    const op maker = v.getDefiningOp();
    return maker != nullptr && kind_of(maker).has_value_semantics;
  }

  bool is_function_parameter(value v) {
    const auto argument = llvm::dyn_cast<mlir::BlockArgument>(v);
    const op owner = argument ? argument.getOwner()->getParentOp() : nullptr;
    return owner != nullptr && argument.getOwner()->isEntryBlock() && kind_of(owner).regions.is_function;
  }

  static bool is_induction_variable(value v) {
    const auto argument = llvm::dyn_cast<mlir::BlockArgument>(v);
    auto loop =
        argument ? llvm::dyn_cast<mlir::LoopLikeOpInterface>(argument.getOwner()->getParentOp()) : nullptr;
    const auto counters = loop ? loop.getLoopInductionVars() : std::nullopt;
    return counters && llvm::is_contained(*counters, v);
  }

  bool has_dialect(llvm::StringRef name) { return scope_->getContext()->getLoadedDialect(name) != nullptr; }

  op scope_;
  mlir_op_catalog kinds_;
  mlir_ancestry ancestry_;
  mlir_symbols symbols_;
  llvm::DenseMap<op, mlir_function_notes> notes_;

 private:
  /// For an op whose kind does not settle it.
  REGRAFT_NOINLINE bool ends_block(op o, const mlir_op_kind& kind) {
    if (kind.may_be_in_tail) return is_in_tail(o);
    const block home = o->getBlock();
    if (home == nullptr || o != last_op(home)) return o->getNumSuccessors() != 0;
    return kind_of(home->getParentOp()).needs_terminator || !home->getParent()->hasOneBlock();
  }

  /// Whether the op is a call that must come last in its block, or follows one there.
  bool is_in_tail(op o) {
    if (o->getBlock() == nullptr) return false;
    const auto emits_no_code = [&](op each) {
      return each != nullptr && kind_of(each).may_be_in_tail && kind_of(each).role != mlir_role::llvm_call;
    };
    op last = o->getNextNode();
    std::size_t steps = 0;
    while (emits_no_code(last) && ++steps < search_limit) last = last->getNextNode();
    if (last == nullptr || last->getNextNode() != nullptr || last->getNumSuccessors() > 1) return false;
    while (emits_no_code(o) && ++steps < search_limit) o = o->getPrevNode();
    return o != nullptr && kind_of(o).role == mlir_role::llvm_call && is_guaranteed_tail_call(o);
  }

  frequency frequency_of(region r, const mlir_op_kind& kind) {
    const op owner = r->getParentOp();
    if (kind.role == mlir_role::general_loop) {
      return r == &owner->getRegion(0) ? frequency::at_least_once : frequency::repeatedly;
    }
    if (kind.role == mlir_role::directive_loop)
      return has_clauses(owner) ? frequency::unknown : frequency::repeatedly;
    if (!kind.trusts_control_flow) return frequency::unknown;
    if (auto loop = llvm::dyn_cast<mlir::LoopLikeOpInterface>(owner)) {
      if (kind.role != mlir_role::counted_loop && !llvm::is_contained(loop.getLoopRegions(), r)) {
        return frequency::unknown;
      }
      return is_sure_to_run(loop) ? frequency::at_least_once : frequency::repeatedly;
    }
    // With no constants given, the bounds hold however the operands change.
    const llvm::SmallVector<mlir::Attribute> no_constants(owner->getNumOperands());
    llvm::SmallVector<mlir::InvocationBounds> bounds;
    llvm::cast<mlir::RegionBranchOpInterface>(owner).getRegionInvocationBounds(no_constants, bounds);
    const unsigned index = r->getRegionNumber();
    if (index >= bounds.size() || bounds[index].getUpperBound().value_or(2) > 1) return frequency::unknown;
    return bounds[index].getLowerBound() == 1 ? frequency::exactly_once : frequency::at_most_once;
  }

  /// A clause is an op of the loop's own dialect, such as `acc.private`.
  static bool has_clauses(op loop) {
    return llvm::any_of(loop->getOperands(), [&](value v) {
      return v.getDefiningOp() != nullptr && v.getDefiningOp()->getDialect() == loop->getDialect();
    });
  }

  /// Bounds that are not negative compare the same way whether the loop takes them as signed or not.
  static bool is_sure_to_run(mlir::LoopLikeOpInterface loop) {
    const auto uppers = loop.getLoopUpperBounds();
    if (!uppers || uppers->empty()) return false;
    const auto lowers = loop.getLoopLowerBounds();
    if (!lowers || lowers->size() != uppers->size()) return false;
    return llvm::all_of(llvm::zip(*lowers, *uppers), [](const auto& bounds) {
      const auto upper = constant_integer(std::get<1>(bounds));
      const auto lower = upper ? constant_integer(std::get<0>(bounds)) : std::nullopt;
      return lower && lower->isNonNegative() && upper->isNonNegative() &&
             lower->getLimitedValue() < upper->getLimitedValue();
    });
  }
};

}  // namespace regraft::detail
