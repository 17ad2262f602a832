// LLVM IR as ops, values, blocks and regions: what holds what, and what uses what.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string_view>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <regraft/adapters/llvm/detail/phi_index.hpp>
#include <regraft/adapters/llvm/detail/versions.hpp>
#include <regraft/ir/handles.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft::detail::llvm_ir {

/// LLVM lists successors and a direct callee among the operands. The contract does not.
inline bool is_value_operand(const llvm::Use& operand) {
  if (is_case_value(operand)) return false;
  if (!llvm::isa<llvm::Function>(operand)) return !llvm::isa<llvm::BasicBlock>(operand);
  const auto* call = llvm::dyn_cast<llvm::CallBase>(operand.getUser());
  return call == nullptr || !call->isCallee(&operand);
}

inline auto value_operands(llvm::Instruction& op) {
  return llvm::make_filter_range(op.operands(), [](const llvm::Use& each) { return is_value_operand(each); });
}

inline llvm::Use& value_operand(llvm::Instruction& op, std::size_t index) {
  if (!op.isTerminator()) return op.getOperandUse(index);
  return *std::next(value_operands(op).begin(), static_cast<std::ptrdiff_t>(index));
}

inline std::size_t value_operand_index(const llvm::Use& operand) {
  const auto* user = llvm::cast<llvm::Instruction>(operand.getUser());
  if (!user->isTerminator()) return &operand - user->op_begin();
  return std::count_if(user->op_begin(), &operand, is_value_operand);
}

/// The members of `navigable_ir`. A phi is an argument of its block, and no op.
class structure {
 public:
  using op = llvm::Instruction*;
  using value = llvm::Value*;
  using block = llvm::BasicBlock*;
  using region = llvm::Function*;

  explicit structure(llvm::Module& module) : module_(&module) {}
  explicit structure(llvm::Function& function) : module_(function.getParent()), only_(&function) {}

  [[nodiscard]] llvm::Module& module() const { return *module_; }

  /// The functions that have a body.
  [[nodiscard]] auto roots() const {
    auto functions = sees_module() ? module_->functions()
                                   : llvm::make_range(only_->getIterator(), std::next(only_->getIterator()));
    return llvm::make_filter_range(llvm::make_pointer_range(functions), [](region f) { return !f->empty(); });
  }
  static auto blocks(region function) { return llvm::make_pointer_range(*function); }
  static auto successors(block b) { return llvm::successors(b); }
  static auto ops(block b) {
    auto after_phis = llvm::make_range(b->getFirstNonPHIIt(), b->end());
    return llvm::make_pointer_range(after_phis);
  }

  static llvm::SmallVector<value> arguments(block b) {
    if (b->isEntryBlock())
      return llvm::to_vector_of<value>(llvm::map_range(b->getParent()->args(), &address));
    return llvm::to_vector_of<value>(phis_of(*b));
  }

  llvm::SmallVector<value> outputs(block b) const { return phis_.outputs(*b); }

  /// A call's arguments come first, and an indirect callee last.
  static auto operands(op o) {
    return llvm::map_range(value_operands(*o), [](const llvm::Use& each) { return each.get(); });
  }
  static llvm::SmallVector<value, 1> results(op o) {
    return llvm::SmallVector<value, 1>(o->getType()->isVoidTy() ? 0 : 1, o);
  }
  static std::array<region, 0> regions(op /*o*/) { return {}; }

  /// Constants, globals, inline assembly and metadata.
  static bool is_ambient(value v) { return !llvm::isa<llvm::Instruction, llvm::Argument>(v); }
  static bool same_type(value a, value b) { return a->getType() == b->getType(); }
  static std::string_view op_name(op o) { return o->getOpcodeName(); }

  static region_facts region_info(region /*function*/) {
    return {.runs = frequency::unknown,
            .ordered = true,
            .takes_ops = true,
            .isolated = true,
            .is_function = true};
  }

  static std::optional<op> defining_op(value v) { return unless_phi(llvm::dyn_cast<llvm::Instruction>(v)); }

  static block defining_block(value v) {
    if (auto* parameter = llvm::dyn_cast<llvm::Argument>(v)) return &parameter->getParent()->getEntryBlock();
    return llvm::cast<llvm::Instruction>(v)->getParent();
  }

  /// Debug records are not uses.
  auto uses(value v) const {
    const auto counted =
        llvm::make_filter_range(v->uses(), [this](const llvm::Use& each) { return counts(each); });
    return llvm::map_range(counted, [this](const llvm::Use& each) { return site_of(each); });
  }

  static block parent_block(op o) { return o->getParent(); }
  static region parent_region(block b) { return b->getParent(); }
  static std::optional<op> parent_op(region /*function*/) { return std::nullopt; }

  static std::optional<op> first_op(block b) {
    const auto first = b->getFirstNonPHIIt();
    return unless_phi(first == b->end() ? nullptr : &*first);
  }
  static std::optional<op> last_op(block b) { return unless_phi(b->empty() ? nullptr : &b->back()); }
  static std::optional<op> next_op(op o) { return unless_phi(o->getNextNode()); }
  static std::optional<op> previous_op(op o) { return unless_phi(o->getPrevNode()); }

 protected:
  [[nodiscard]] bool sees_module() const { return only_ == nullptr; }
  [[nodiscard]] phi_index& phis() const { return phis_; }

 private:
  static value address(llvm::Value& v) { return &v; }

  static std::optional<op> unless_phi(op o) {
    return o == nullptr || llvm::isa<llvm::PHINode>(o) ? std::nullopt : std::optional{o};
  }

  /// False for a phi's second entry for one predecessor.
  [[nodiscard]] bool counts(const llvm::Use& each) const {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(each.getUser());
    if (phi == nullptr) return true;
    const llvm::BasicBlock* from = phi->getIncomingBlock(each);
    return llvm::succ_size(from) == 1 || phis_.entry(*phi, *from) == each.getOperandNo();
  }

  [[nodiscard]] use<op, block> site_of(const llvm::Use& each) const {
    auto* user = llvm::cast<llvm::Instruction>(each.getUser());
    auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    if (phi == nullptr) return use<op, block>::operand(user, value_operand_index(each));
    block from = phi->getIncomingBlock(each);
    return use<op, block>::output(from, phis_.position(*phi, *from));
  }

  llvm::Module* module_;
  llvm::Function* only_ = nullptr;
  mutable phi_index phis_;
};

}  // namespace regraft::detail::llvm_ir
