// The layer of the MLIR adapter that says when one op may serve for an equal one.
#pragma once

#include <cstddef>
#include <optional>

#include <llvm/ADT/SetVector.h>

#include <regraft/adapters/mlir/detail/attributes.hpp>
#include <regraft/adapters/mlir/detail/versions.hpp>
#include <regraft/ir/merging.hpp>

namespace regraft::detail {

class mlir_merging : public mlir_attributes {
 public:
  using mlir_attributes::mlir_attributes;

  std::optional<operand_pair> commutative_operands(op o) {
    return o->getNumOperands() == 2 && kind_of(o).is_commutative ? std::optional{operand_pair{}}
                                                                 : std::nullopt;
  }

  bool can_merge(op_merge<op> ops) {
    if (any_in_nest(ops.duplicate, [&](op inner) { return !is_repeatable(inner, ops); })) return false;
    if (kind_of(ops.duplicate).has_value_semantics && gives_plain_values(ops.duplicate)) return true;
    if (any_in_nest(ops.duplicate, [&](op inner) { return touches_tensors(inner); }) && has_unseen_aliases())
      return false;
    return llvm::all_of(ops.duplicate->getResults(), [&](mlir::OpResult old) {
      return can_share(old, ops.kept->getResult(old.getResultNumber()));
    });
  }

  /// The op that stays keeps its place, and so its location, if it has one.
  void merge(op_merge<op> ops) {
    if (llvm::isa<mlir::UnknownLoc>(ops.kept->getLoc()) && ops.kept->getLoc() != ops.duplicate->getLoc())
      modify(ops.kept, [&] { ops.kept->setLoc(ops.duplicate->getLoc()); });
  }

 protected:
  /// Whether the op, which is the duplicate or inside it, is known to give the same value at both places. An
  /// unlisted one may read a clock, and a declarative one means something by being there.
  bool is_repeatable(op o, const op_merge<op>& ops) {
    const mlir_op_kind& kind = kind_of(o);
    if (kind.is_declarative || (kind.is_unlisted && !kind.effects)) return false;
    return !kind.names_thread || is_on_one_thread(ops);
  }

  /// Whether none of the op's results goes to an op that bufferization may have write it.
  bool gives_plain_values(op o) {
    const auto takes_values = [&](op user) {
      const mlir_op_kind& kind = kind_of(user);
      return !kind.is_upstream || kind.name.starts_with("func.");
    };
    return storage_in(o->getBlock()) == tensor_storage::values && llvm::all_of(o->getUsers(), takes_values) &&
           llvm::all_of(o->getResultTypes(), [&](mlir::Type type) { return is_passable(type); });
  }

  /// Whether the op has a say in where bufferization copies. A constant is copied for every write.
  bool touches_tensors(op o) { return takes_tensor(o) || (gives_tensor(o) && !is_constant(o)); }

  /// Sparse tensors are built and freed in place.
  static bool is_sparse(value tensor) {
    const auto ranked = llvm::dyn_cast<mlir::RankedTensorType>(tensor.getType());
    return ranked && ranked.getEncoding() &&
           ranked.getEncoding().getDialect().getNamespace() == "sparse_tensor";
  }

 private:
  /// The most uses of a tensor and its views that are followed. Every answer is safe for more.
  static constexpr std::size_t most_uses = 256;

  /// No parallel loop lies between the two, and no coroutine may resume elsewhere.
  bool is_on_one_thread(const op_merge<op>& ops) {
    region at = ops.duplicate->getParentRegion();
    for (std::size_t depth = 0; at != ops.kept->getParentRegion(); at = at->getParentRegion()) {
      if (++depth > search_limit ||
          !kind_of(at->getParentOp()).is_any({"scf.for", "scf.if", "scf.while", "affine.for", "affine.if"}))
        return false;
    }
    return !has_dialect("async") || llvm::none_of(ops.duplicate->getResults(), is_reference) ||
           (around(ops.kept->getBlock()).holder != nullptr &&
            kind_of(around(ops.kept->getBlock()).holder).name == "llvm.func");
  }

  /// A token or a tile may be meant for one user. The listed ops that make such a value give a plain
  /// descriptor, unless they only stand for another op.
  bool can_share(value old, value now) {
    if (old.getType().isIntOrIndexOrFloat()) return true;
    if (is_tensor(old)) return can_share_tensor(old, now);
    return is_passable(old.getType()) || kind_of(old.getDefiningOp()).name.starts_with("xegpu.");
  }

  /// Whether bufferization will still give each user the contents that it expects.
  bool can_share_tensor(value old, value now) {
    const op maker = old.getDefiningOp();
    if (is_constant(maker)) return true;
    if (is_sparse(old) || storage_in(maker->getBlock()) != tensor_storage::values ||
        may_be_written_together(old, now))
      return false;
    const block home = defining_block(now);
    if (may_be_written_in_unseen_loop(old, home) || may_be_written_in_unseen_loop(now, home)) return false;
    if (is_empty_tensor(maker))
      return maker->getBlock() == home && only_feeds_linalg(old) && only_feeds_linalg(now);
    // Either may stand for an allocation.
    if (maker->getNumRegions() != 0 ? any_in_nest(maker, [&](op inner) { return is_empty_tensor(inner); })
                                    : maker->getNumOperands() == 0) {
      return false;
    }
    return !may_be_handed_on(old) || !may_be_handed_on(now);
  }

  bool is_empty_tensor(op o) { return kind_of(o).name == "tensor.empty"; }

  /// An empty tensor is an allocation in all but name. These users are known to get a buffer each, where one
  /// would overwrite what is still to be read.
  bool only_feeds_linalg(value tensor) {
    std::size_t followed = 0;
    return llvm::all_of(tensor.getUsers(), [&](op user) {
      const mlir_op_kind& kind = kind_of(user);
      return ++followed <= most_uses && kind.name.starts_with("linalg.") && !kind.is_unlisted &&
             kind.has_destinations;
    });
  }

  /// Whether the tensor, or a view of it, may be yielded, returned or carried by a loop. Bufferization takes
  /// two such values for distinct. It does see a write to a destination, and copies for that.
  bool may_be_handed_on(value tensor) {
    llvm::SmallSetVector<value, 8> views;
    views.insert(tensor);
    for (std::size_t next = 0, followed = 0; next < views.size(); ++next) {
      for (const op user : views[next].getUsers()) {
        if (++followed > most_uses || is_terminator(user)) return true;
        const mlir_op_kind& kind = kind_of(user);
        if (kind.has_destinations && kind.is_upstream && kind.role != mlir_role::parallel_loop) continue;
        if (kind.has_destinations || user->getNumRegions() != 0) return true;
        if (kind.may_view_tensors || !kind.is_upstream)
          insert_all(views, llvm::make_filter_range(user->getResults(), is_tensor));
      }
    }
    return false;
  }
};

}  // namespace regraft::detail
