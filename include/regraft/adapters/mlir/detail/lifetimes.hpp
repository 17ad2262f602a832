// The layer of the MLIR adapter that says how long memory is needed, and what may be computed again.
#pragma once

#include <optional>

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
    if (!is_reference(operand.get())) {
      const bool exposes_memory = is_tensor(operand.get()) && gives_memref(user);
      return exposes_memory ? storage_use::unknown : storage_use::access;
    }
    const mlir_op_kind& kind = kind_of(user);
    if (kind.name == "memref.dealloc") return storage_use::release;
    // The result of another dialect's op may be the token of a transfer that runs on.
    const bool ends_here = kind.is_upstream || user->getNumResults() == 0;
    return ends_here && only_accesses(operand) ? storage_use::access : storage_use::unknown;
  }

  std::optional<buffer_facts> buffer_info(value v) {
    if (is_tensor(v)) return buffer_facts{};
    if (!is_memref(v)) return std::nullopt;
    const auto reallocates = [&](op o) { return o != nullptr && kind_of(o).name == "memref.realloc"; };
    if (reallocates(v.getDefiningOp())) return buffer_facts{.is_placeable = false};
    if (storage_of(v).kind != storage_kind::allocation)
      return is_owned(v) ? std::optional{buffer_facts{.is_placeable = false}} : std::nullopt;
    if (llvm::any_of(v.getUsers(), reallocates)) return buffer_facts{.is_placeable = false};
    return mlir_rules::facts_of_allocation(sized_type_of(v).text,
                                           attribute_value(v.getDefiningOp(), "alignment"));
  }

  bool is_sequential_loop(op loop) {
    return mlir_rules::has_word(mlir_rules::sequential_loops, kind_of(loop).name);
  }

  bool can_recompute(op o) {
    if (!is_repeatable(o, {o, o})) return false;
    if (is_constant(o)) return true;
    if ((takes_tensor(o) || gives_tensor(o)) && has_fragile_writes()) return false;
    if (kind_of(o).has_value_semantics && gives_plain_values(o) &&
        llvm::none_of(o->getResults(), is_reference))
      return true;
    return llvm::all_of(o->getResults(), [&](value result) {
      // A memref may be new memory, even if its op is claimed to be pure.
      return is_tensor(result) ? can_split_tensor(result)
                               : !is_memref(result) && is_passable(result.getType());
    });
  }

 protected:
  struct tensor_users {
    bool may_write = false;
    bool must_write = false;
  };
  std::optional<tensor_users> tensor_users_;

 private:
  /// Whether a tensor may be written in place whatever reads it later: through an alias that bufferization
  /// does not see, or by an op that demands it. A copy of a reader could come after that. Reads the scope
  /// once.
  bool has_fragile_writes() {
    if (!tensor_users_) {
      tensor_users& found = tensor_users_.emplace();
      found.must_write = any_in_nest(scope_, [&](op o) {
        const mlir_op_kind& kind = kind_of(o);
        found.may_write =
            found.may_write || (kind.is_upstream && !kind.name.starts_with("func.") && takes_tensor(o));
        return kind.name == "bufferization.materialize_in_destination";
      });
    }
    return tensor_users_->must_write || (tensor_users_->may_write && has_unseen_aliases());
  }

  /// A copy takes a later read away from the tensor, and bufferization may have needed that to see a
  /// conflict.
  bool can_split_tensor(value tensor) {
    return !is_sparse(tensor) && storage_in(tensor.getParentBlock()) == tensor_storage::values &&
           !needs_copy_in_each_trip(tensor) && !may_be_written_with_other(tensor);
  }
};

}  // namespace regraft::detail
