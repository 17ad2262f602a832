// The layer of the MLIR adapter that says how long memory is needed, and what may be computed again.
#pragma once

#include <regraft/adapters/detail/mlir_rules/forms.hpp>
#include <regraft/adapters/mlir/detail/merging.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::detail {

class mlir_lifetimes : public mlir_merging {
 public:
  using mlir_merging::mlir_merging;

  storage_use storage_use_of(const op_use& site) {
    const op user = *site.op;
    mlir::OpOperand& operand = user->getOpOperand(static_cast<unsigned>(site.index));
    if (!is_reference(operand.get())) return storage_use::access;
    const mlir_op_kind& kind = kind_of(user);
    if (kind.name == "memref.dealloc") return storage_use::release;
    // The result of another dialect's op may be the token of a transfer that runs on.
    const bool ends_here = kind.is_upstream || user->getNumResults() == 0;
    return ends_here && only_accesses(operand) ? storage_use::access : storage_use::unknown;
  }

  allocation_facts allocation_info(value v) {
    return mlir_rules::facts_of_allocation(sized_type_of(v).text,
                                           attribute_value(v.getDefiningOp(), "alignment"));
  }

  bool is_sequential_loop(op loop) {
    return mlir_rules::has_word(mlir_rules::sequential_loops, kind_of(loop).name);
  }

  bool can_recompute(op o) {
    if (!is_repeatable(o, {o, o})) return false;
    if (is_constant(o) || (kind_of(o).has_value_semantics && gives_plain_values(o))) return true;
    return llvm::all_of(o->getResults(), [&](value result) {
      return is_tensor(result) ? can_split_tensor(result) : is_passable(result.getType());
    });
  }

 private:
  /// A copy takes a later read away from the tensor, and bufferization may have needed that to see a
  /// conflict.
  bool can_split_tensor(value tensor) {
    const block home = tensor.getParentBlock();
    return !is_sparse(tensor) && storage_in(home) == tensor_storage::values && !has_unseen_aliases() &&
           !needs_copy_in_each_trip(tensor) && !may_be_written_together(tensor, tensor);
  }
};

}  // namespace regraft::detail
