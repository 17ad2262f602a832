// The layer of the MLIR adapter that finds the writes to a tensor's memory for which bufferization makes no
// copy.
//
// It copies before a write only if it sees a read of the old contents. So it misses two operands of one call
// or loop that are both overwritten unread, and the next trip of a loop that it does not recognise as one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <llvm/ADT/SmallPtrSet.h>

#include <regraft/adapters/mlir/detail/storage.hpp>

namespace regraft::detail {

class mlir_overwrites : public mlir_storage {
 public:
  using mlir_storage::mlir_storage;

 protected:
  /// Whether one op may write the memory of both tensors.
  bool may_be_written_together(value a, value b) {
    op_set writers;
    const bool are_too_many = any_use({&a, 1}, path::through_writes, [&](mlir::OpOperand& operand) {
      if (may_write_several(operand)) writers.insert(operand.getOwner());
      return false;
    });
    if (!are_too_many && writers.empty()) return false;
    return any_use({&b, 1}, path::through_writes, [&](mlir::OpOperand& operand) {
      return (are_too_many || writers.contains(operand.getOwner())) && may_write_several(operand);
    });
  }

  /// Whether some op may write both the tensor's memory and that of another operand.
  bool may_be_written_with_other(value tensor) {
    return any_use({&tensor, 1}, path::through_writes,
                   [&](mlir::OpOperand& operand) { return may_write_several(operand); });
  }

  /// If the tensor were made in `home`, whether one trip of a loop might find what the last one wrote to it.
  bool may_be_written_in_unseen_loop(value tensor, block home) {
    const region outer = around(home).unseen_loop;
    return any_use({&tensor, 1}, path::through_writes, [&](mlir::OpOperand& operand) {
      return may_write(operand) && around(operand.getOwner()->getBlock()).unseen_loop != outer;
    });
  }

  /// Whether a loop that bufferization does not see may write the tensor. It copies a constant, or a tensor
  /// that is read later, before each write, but a parameter only before the call.
  bool needs_copy_in_each_trip(value tensor) {
    if (has_write_in_unseen_loop_ == false) return false;
    const op maker = tensor.getDefiningOp();
    const op holder = around(tensor.getParentBlock()).holder;
    const bool is_fixed = maker != nullptr && kind_of(maker).is_constant && holder != nullptr;
    if (!may_be_written_in_unseen_loop(tensor, is_fixed ? holder->getBlock() : tensor.getParentBlock()))
      return false;
    if (!has_write_in_unseen_loop_) {
      has_write_in_unseen_loop_ = any_in_nest(scope_, [&](op o) {
        const auto writes = [&](mlir::OpOperand& each) { return is_tensor(each.get()) && may_write(each); };
        return llvm::any_of(o->getOpOperands(), writes) && around(o->getBlock()).unseen_loop != nullptr;
      });
    }
    return *has_write_in_unseen_loop_;
  }

  /// Whether the tensor, and another that may lie in the same memory, are both overwritten unread. A function
  /// that took the two would take them for distinct.
  bool may_be_overwritten_with_alias(value tensor) {
    if (has_destinations_ == false) return false;
    alias_set sources;
    op_set makers;
    sources.insert(tensor);
    for (std::size_t next = 0; next < sources.size() && next < use_limit; ++next) {
      const value source = sources[next];
      const op maker = source.getDefiningOp();
      if (maker == nullptr || !makers.insert(maker).second) continue;
      const bool has_all =
          add_sources(source, sources) && (!kind_of(maker).is_elementwise || add_senders(maker, sources));
      if (next == 0 && ((has_all && sources.size() == 1) || !is_overwritten_unread(tensor))) return false;
      if (!has_all) return true;
    }
    const auto overwrites = [&](mlir::OpOperand& operand) {
      const value parameter = parameter_for(operand);
      return parameter ? is_overwritten_unread(parameter) : overwrites_unread(operand);
    };
    return sources.size() > use_limit ||
           any_use(sources.getArrayRef().drop_front(), path::through_writes, overwrites, makers);
  }

  // Of the whole scope. Each is worked out once a search has said yes, which it also does when it gives up.
  std::optional<bool> has_write_in_unseen_loop_;
  std::optional<bool> has_destinations_;

 private:
  using op_set = llvm::SmallPtrSet<op, 8>;

  /// Views lead into callees. The result of a write may lie where its operand did, and stays in the function.
  enum class path : std::uint8_t { through_views, through_writes };

  /// Whether `test` holds for a use of the tensors or of what may lie in their memory, or there are too many.
  template <std::predicate<mlir::OpOperand&> Test>
  bool any_use(llvm::ArrayRef<value> tensors, path way, Test test, const op_set& ignored = {}) {
    if (way == path::through_writes && tensors.size() == 1 && ignored.empty() &&
        starts_long_chain(tensors.front()))
      return true;
    alias_set aliases{tensors.begin(), tensors.end()};
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      for (mlir::OpOperand& operand : aliases[next].getUses()) {
        if (++followed > use_limit) return true;
        if (ignored.contains(operand.getOwner())) continue;
        if (test(operand) || !follow(operand, way, aliases)) return true;
      }
    }
    return false;
  }

  /// Whether one chain of writes from the tensor already has too many uses. Every tensor of a long chain is
  /// asked about, and this says so at a small part of the cost of a search.
  bool starts_long_chain(value tensor) {
    for (std::size_t followed = 0; tensor;) {
      for (mlir::OpOperand& operand : std::exchange(tensor, nullptr).getUses()) {
        if (++followed > use_limit) return true;
        const op user = operand.getOwner();
        if (!tensor && user->getNumResults() != 0 && !user->getResult(0).use_empty() &&
            is_tensor(user->getResult(0)) && may_write(operand))
          tensor = user->getResult(0);
      }
    }
    return false;
  }

  /// False if there are too many.
  bool follow(mlir::OpOperand& operand, path way, alias_set& aliases) {
    const op user = operand.getOwner();
    if (way == path::through_views && is_call(user)) {
      if (const value parameter = parameter_for(operand)) aliases.insert(parameter);
      return true;
    }
    const bool is_view =
        !kind_of(user).has_destinations &&
        (kind_of(user).may_view_tensors || user->getNumRegions() != 0 || is_terminator(user));
    const bool hands_on = is_view || (way == path::through_writes && may_write(operand));
    return !hands_on || add_receivers(user, is_tensor, aliases);
  }

  bool is_overwritten_unread(value tensor) {
    if (!any_use({&tensor, 1}, path::through_views,
                 [&](mlir::OpOperand& operand) { return overwrites_unread(operand); }))
      return false;
    if (!has_destinations_) {
      has_destinations_ = any_in_nest(scope_, [&](op o) { return kind_of(o).has_destinations; });
    }
    return *has_destinations_;
  }

  /// Whether the operand is a destination whose old contents may not count as read.
  bool overwrites_unread(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    auto writer = as_writer(user);
    const mlir_op_kind& kind = kind_of(user);
    if (!writer || !writer.isDpsInit(&operand) || kind.is_any({"tensor.insert", "scf.forall"})) return false;
    if (kind.is_any({"tensor.insert_slice", "vector.transfer_write"})) {
      const auto part = llvm::cast<mlir::ShapedType>(user->getOperand(0).getType());
      const auto whole = llvm::cast<mlir::ShapedType>(operand.get().getType());
      return part.hasStaticShape() && whole.hasStaticShape() &&
             part.getNumElements() >= whole.getNumElements();
    }
    const bool has_payload = kind.name.starts_with("linalg.") && user->getNumRegions() == 1 &&
                             user->getRegion(0).getNumArguments() == user->getNumOperands();
    return !has_payload || user->getRegion(0).getArgument(operand.getOperandNumber()).use_empty();
  }

  bool may_write(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    const mlir_op_kind& kind = kind_of(user);
    if (kind.has_destinations) return as_writer(user).isDpsInit(&operand);
    return kind.is_elementwise || kind.is_unlisted || user->getNumRegions() != 0 || is_call(user);
  }

  /// Whether the op may write this operand and another. Arithmetic reads all that it takes.
  bool may_write_several(mlir::OpOperand& operand) {
    const op user = operand.getOwner();
    if (!may_write(operand) || kind_of(user).is_elementwise) return false;
    auto writer = as_writer(user);
    return writer ? writer.getNumDpsInits() > 1
                  : llvm::hasNItemsOrMore(llvm::make_filter_range(user->getOperands(), is_tensor), 2);
  }

  bool is_call(op o) { return kind_of(o).is_call_like || !kind_of(o).callee_attribute.empty(); }
};

}  // namespace regraft::detail
