// What only a look at a whole function tells about the instructions in it.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <regraft/adapters/llvm/detail/attributes.hpp>
#include <regraft/adapters/llvm/detail/effects.hpp>
#include <regraft/adapters/llvm/detail/inlining.hpp>
#include <regraft/adapters/llvm/detail/vector_calls.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

inline bool has_unusual_frame(const llvm::Function& function) {
  return function.hasGC() || function.isPresplitCoroutine() ||
         function.hasFnAttribute(llvm::Attribute::Naked);
}

/// Each fact costs one walk of the function, when first asked for. Each rests on instructions that never
/// leave their block, or stays safe to assume once they have.
class function_facts {
 public:
  /// Whether control can reach the function's code, or its values can change, in ways that its graph does not
  /// show: a second return from `setjmp`, a resumption on another thread, a moving collector.
  bool has_hidden_flow(const llvm::Function& function) {
    if (&function == last_plain_) return false;
    std::optional<bool>& known = facts_[&function].hidden_flow;
    if (!known) {
      known = has_unusual_frame(function) || llvm::any_of(function, [](const llvm::BasicBlock& block) {
                return llvm::any_of(block, returns_twice);
              });
    }
    if (!*known) last_plain_ = &function;
    return *known;
  }

  /// Whether an alias scope is declared in a cycle. What it says then holds within each trip, and not between
  /// two.
  bool renews_alias_scopes(const llvm::Function& function) {
    std::optional<bool>& known = facts_[&function].renews_scopes;
    if (!known) {
      known = false;
      for (auto component = llvm::scc_begin(&function); !component.isAtEnd() && !*known; ++component)
        known = component.hasCycle() && llvm::any_of(*component, declares_scope);
    }
    return *known;
  }

  /// Whether the function, with those that are always inlined into it, compiles only once a value that it
  /// computes has been folded to a constant.
  bool needs_folding(const llvm::Function& function) {
    if (const auto known = folding_.find(&function); known != folding_.end()) return known->second;
    llvm::SmallSetVector<const llvm::Function*, 4> parts;
    parts.insert(&function);
    std::size_t length = 0;
    for (std::size_t next = 0; next < parts.size(); ++next) {
      if (const auto known = next == 0 ? folding_.end() : folding_.find(parts[next]);
          known != folding_.end()) {
        if (known->second) return folding_[&function] = true;
        continue;
      }
      for (const llvm::Instruction& op : llvm::instructions(*parts[next])) {
        ++length;
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
        if (call == nullptr) continue;
        if (relies_on_folding(*call)) return folding_[&function] = true;
        const llvm::Function* callee = call->getCalledFunction();
        if (callee != nullptr && !callee->empty() && call->hasFnAttr(llvm::Attribute::AlwaysInline))
          parts.insert(callee);
      }
    }
    for (std::size_t i = 0; length > quicker_to_walk && i < parts.size(); ++i) folding_[parts[i]] = false;
    return false;
  }

  /// Whether the function may hand memory to another thread, or take it over.
  bool synchronises(const llvm::Function& function) {
    std::optional<bool>& known = facts_[&function].synchronises;
    if (!known) {
      known = llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& op) {
        return is_synchronising_access(op) || may_synchronise(op);
      });
    }
    return *known;
  }

  /// Whether the function's `min-legal-vector-width` must stay as it is.
  bool has_fixed_vector_width(const llvm::Function& function) {
    std::optional<bool>& known = facts_[&function].fixed_vector_width;
    if (!known) known = exchanges_wide_vectors(function);
    return *known;
  }

  bool is_always_inlined(const llvm::Function& function) {
    std::optional<bool>& known = facts_[&function].always_inlined;
    if (!known) known = has_forced_inlining(function);
    return *known;
  }

  /// Whether the function asks which type a landing pad has caught. Each function numbers its types itself.
  bool compares_type_ids(const llvm::Function& function) {
    std::optional<bool>& known = facts_[&function].compares_type_ids;
    if (!known) {
      known = llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& op) {
        const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
        return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::eh_typeid_for;
      });
    }
    return *known;
  }

  /// Whether some lifetime marker does not name its `alloca` directly. Then nothing lists all the markers of
  /// an `alloca`, and none may be dropped.
  bool has_indirect_markers(const llvm::Function& function) {
    if (!allows_indirect_markers) return false;
    std::optional<bool>& known = facts_[&function].indirect_markers;
    if (!known) {
      known = llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& op) {
        return op.isLifetimeStartOrEnd() &&
               !llvm::isa<llvm::AllocaInst, llvm::UndefValue>(marked_pointer(op));
      });
    }
    return *known;
  }

  bool can_be_inlined(const llvm::Function& function) {
    if (has_hidden_flow(function) || has_funclets(function)) return false;
    // A marker on a parameter would come to name the caller's cell, which would be dead until then.
    if (has_indirect_markers(function)) return false;
    std::optional<bool>& known = facts_[&function].can_be_inlined;
    if (!known) known = llvm_ir::can_be_inlined(function);
    return *known;
  }

  /// The caller has got a copy of the callee's code.
  void note_inlined(const llvm::Function& caller, const llvm::Function& callee) {
    if (compares_type_ids(callee)) facts_[&caller].compares_type_ids = true;
    if (needs_folding(callee)) folding_[&caller] = true;
    if (synchronises(callee)) facts_[&caller].synchronises = true;
    if (has_fixed_vector_width(callee)) facts_[&caller].fixed_vector_width = true;
  }

  /// The declaration of an alias scope has left the function. An access that stays would hold its scope for
  /// longer than was meant.
  void give_up_alias_scopes(llvm::Function& function) {
    if (std::exchange(facts_[&function].has_no_scopes, true)) return;
    for (llvm::Instruction& op : llvm::instructions(function)) drop_alias_scopes(op);
  }

  /// For a function that is about to be destroyed.
  void forget(const llvm::Function& function) {
    facts_.erase(&function);
    folding_.erase(&function);
    last_plain_ = nullptr;
  }

 private:
  /// A function of no more instructions is walked again, which costs less than an entry in a large table.
  static constexpr std::size_t quicker_to_walk = 32;

  struct facts {
    std::optional<bool> hidden_flow;
    std::optional<bool> renews_scopes;
    std::optional<bool> fixed_vector_width;
    std::optional<bool> always_inlined;
    std::optional<bool> compares_type_ids;
    std::optional<bool> indirect_markers;
    std::optional<bool> can_be_inlined;
    std::optional<bool> synchronises;
    bool has_no_scopes = false;
  };

  /// `__builtin_setjmp` is an intrinsic, which lacks the attribute.
  static bool returns_twice(const llvm::Instruction& op) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&op);
    return call != nullptr && (call->hasFnAttr(llvm::Attribute::ReturnsTwice) ||
                               call->getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp);
  }

  static bool relies_on_folding(const llvm::CallBase& call) {
    return call.isInlineAsm() ? has_computed_immediate(call) : must_be_folded_away(call);
  }

  static bool has_computed_immediate(const llvm::CallBase& call) {
    return llvm_rules::has_computed_immediate(
        llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getConstraintString(),
        [&](unsigned index) { return llvm::isa<llvm::Constant>(call.getArgOperand(index)); });
  }

  static bool declares_scope(const llvm::BasicBlock* block) {
    return llvm::any_of(*block, llvm::IsaPred<llvm::NoAliasScopeDeclInst>);
  }

  llvm::DenseMap<const llvm::Function*, facts> facts_;
  llvm::DenseMap<const llvm::Function*, bool> folding_;
  const llvm::Function* last_plain_ = nullptr;  // The question comes once for each instruction.
};

}  // namespace regraft::detail::llvm_ir
