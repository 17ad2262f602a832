// What the traits and interfaces of MLIR's own dialects leave unsaid, and what StableHLO's ops are.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include <llvm/ADT/StringRef.h>

#include <regraft/adapters/detail/llvm_rules.hpp>
#include <regraft/adapters/detail/mlir_rules/commutative.hpp>
#include <regraft/adapters/detail/mlir_rules/forms.hpp>
#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/adapters/detail/mlir_rules/stablehlo.hpp>
#include <regraft/adapters/mlir/op_facts.hpp>

namespace regraft::detail {

/// The kinds of op for which an answer depends on the op at hand.
enum class mlir_role : std::uint8_t {
  ordinary,
  stack_cell,      ///< Its result dies with the function.
  heap_cell,       ///< Its result is fresh memory.
  global_cell,     ///< Its result is the memory of a global.
  function_call,   ///< It owns the memrefs that it gives.
  tensor_bridge,   ///< Ties a tensor to memory.
  raw_address,     ///< Gives a pointer to a memref's memory.
  pending_cast,    ///< Lowering cancels it against its neighbour.
  affine_access,   ///< Its index operands must be affine symbols or dimensions.
  affine_apply,    ///< Its symbol operands must not be dimensions.
  counted_loop,    ///< Argument 0 counts; the others are carried.
  general_loop,    ///< A condition region, then a body.
  parallel_loop,   ///< Its terminator combines values, and passes none on.
  directive_loop,  ///< Its clauses may give a value another meaning inside.
  stack_scope,     ///< Its body must still be one block when control flow has been lowered.
  sealed_regions,  ///< Its regions may capture, but its specification does not allow them to start.
  atomic_access,   ///< It may order other accesses, and those of other threads.
  landing_pad,
  llvm_call,
  llvm_address,  ///< A constant that names a symbol or a block.
};

/// The facts that users see, and those that only the adapter needs.
struct mlir_op_kind : mlir_op_facts {
  llvm::StringRef name;
  mlir_role role = mlir_role::ordinary;
  mlir_rules::trap_rule traps = mlir_rules::trap_rule::declared;
  mlir_rules::op_form form = mlir_rules::op_form::plain;
  /// Set for a listed op of StableHLO or CHLO.
  const mlir_rules::hlo_ops* hlo = nullptr;
  /// Its tensors are values and no more, which its compiler copies wherever it must. MLIR's bufferization
  /// does not.
  bool has_value_semantics = false;
  /// Something says what its effects are, be it only that it may have any.
  bool is_described = false;
  bool is_registered = false;
  bool is_upstream = false;
  /// An upstream op that no allow-list names. It may do more than its interfaces say.
  bool is_unlisted = false;
  /// It is registered, and needs no particular op around it.
  bool is_free = false;
  /// Whether it may leave its function depends on the op at hand.
  bool may_hold_frame = false;
  bool is_symbol = false;
  bool is_symbol_table = false;
  bool uses_symbols = false;
  bool is_affine_scope = false;
  /// Its arguments are affine dimensions.
  bool is_affine_loop = false;
  bool needs_terminator = true;
  bool may_have_graph_regions = false;
  bool convergent = false;
  /// It describes something, such as a rewrite or a clause, and its declared effects leave out that order
  /// matters.
  bool is_declarative = false;
  /// Its regions run as its control-flow interfaces say, and the values that those name pass unchanged.
  bool trusts_control_flow = false;
  /// A tensor that it gives may share the memory of one that it takes, or that its regions yield.
  bool may_view_tensors = false;
  /// It has `DestinationStyleOpInterface`.
  bool has_destinations = false;
  /// It has `CallOpInterface`.
  bool is_call_like = false;
  /// On tensors, its lowering to `linalg` takes an operand for the destination.
  bool is_elementwise = false;
  /// Its regions may repeat without bufferization's knowledge.
  bool may_repeat_unseen = false;
  /// Translation to LLVM IR turns it into a constant if its operands are constants.
  bool folds_to_constant = false;
  /// It is an `llvm.call`, or may stand between a tail call and its return since it emits no code.
  bool may_be_in_tail = false;
  /// If it has two operands, they may swap places.
  bool is_commutative = false;
  /// What it gives depends on the thread that runs it.
  bool names_thread = false;
  /// None of its declared attributes can hold a symbol.
  bool has_plain_attributes = false;

  /// A pattern is a whole name, or a prefix and `*`.
  [[nodiscard]] bool is_any(std::initializer_list<llvm::StringRef> patterns) const {
    return llvm_rules::is_any(name, patterns);
  }
};

inline void assign_upstream_role(mlir_op_kind& kind) {
  const auto give = [&](mlir_role role, std::initializer_list<llvm::StringRef> patterns) {
    if (kind.is_any(patterns)) kind.role = role;
  };
  using enum mlir_role;
  give(stack_cell, {"memref.alloca", "llvm.alloca"});
  give(heap_cell, {"memref.alloc"});
  give(global_cell, {"memref.get_global"});
  give(function_call, {"func.call", "func.call_indirect"});
  if (mlir_rules::has_word(mlir_rules::tensor_bridges, kind.name)) kind.role = tensor_bridge;
  give(raw_address, {"memref.extract_aligned_pointer_as_index", "ptr.to_ptr"});
  give(pending_cast, {"builtin.unrealized_conversion_cast"});
  give(affine_access, {"affine.load", "affine.store", "affine.vector_*", "affine.prefetch", "affine.dma_*",
                       "affine.if", "affine.parallel"});
  give(affine_apply, {"affine.apply"});
  give(counted_loop, {"scf.for", "affine.for"});
  give(general_loop, {"scf.while"});
  give(parallel_loop, {"scf.parallel", "scf.forall"});
  give(directive_loop, {"acc.loop"});
  give(stack_scope, {"memref.alloca_scope"});
  give(sealed_regions, {"tosa.cond_if", "tosa.while_loop"});
  give(atomic_access, {"llvm.load", "llvm.store", "llvm.atomicrmw", "llvm.cmpxchg", "llvm.fence", "ptr.load",
                       "ptr.store", "memref.atomic_rmw", "memref.generic_atomic_rmw"});
  give(landing_pad, {"llvm.landingpad"});
  give(llvm_call, {"llvm.call"});
  give(llvm_address, {"llvm.mlir.addressof", "llvm.dso_local_equivalent", "llvm.blockaddress"});
  kind.is_affine_loop = kind.is_any({"affine.for", "affine.parallel"});
}

/// Takes the answers that rest on the allow-list of ops. An op that it lacks gets the cautious ones.
inline void apply_allow_list(mlir_op_kind& kind) {
  using enum mlir_rules::trap_rule;
  const mlir_rules::known_ops* const row = mlir_rules::find_known_op(kind.name);
  // These do nothing of their own, whatever their dialect.
  const bool is_inert = kind.is_constant || kind.is_terminator.value_or(false);
  kind.is_unlisted = row == nullptr && !is_inert;
  kind.needs_constants = mlir_rules::needs_constants(kind.name);
  kind.traps = row != nullptr ? row->traps : is_inert ? declared : always;
  if (llvm::is_contained({never, elementwise, division}, kind.traps)) kind.effects = op_effects{};
  if (kind.traps == never) kind.traps = declared;
}

inline void describe_upstream_regions(mlir_op_kind& kind) {
  const auto open = [&](frequency runs, std::initializer_list<llvm::StringRef> patterns) {
    if (!kind.is_any(patterns)) return;
    kind.regions.takes_ops = true;
    kind.regions.runs = runs;
  };
  open(frequency::at_most_once, {"scf.if", "scf.index_switch", "affine.if"});
  kind.regions.runs_first = kind.regions.runs == frequency::at_most_once;
  open(frequency::exactly_once, {"scf.execute_region", "memref.alloca_scope"});
  open(frequency::unknown,
       {"builtin.module", "scf.reduce", "gpu.launch", "omp.parallel", "omp.loop_nest", "omp.task",
        "omp.taskgroup", "omp.single", "omp.master", "omp.masked", "omp.critical", "omp.section",
        "omp.ordered.region", "omp.target", "omp.target_data"});
  if (kind.is_any({"acc.kernel_environment", "emitc.*", "pdl_interp.*", "transform.*", "wasmssa.*"})) {
    kind.regions.takes_ops = false;
  }
  if (!kind.is_unlisted && kind.is_any({"linalg.*", "tensor.*", "tosa.*"})) {
    kind.form = mlir_rules::upstream_form(kind.name);
    if (const region_facts facts = mlir_rules::region_facts_of(kind.form); facts.takes_ops)
      kind.regions = facts;
  }
  // Others run their regions later, elsewhere, or under conditions of their own.
  kind.trusts_control_flow = kind.trusts_control_flow &&
                             (!kind.is_unlisted || kind.is_any({"shape.assuming", "sparse_tensor.iterate"}));

  kind.yields_results =
      kind.is_any({"scf.if", "scf.index_switch", "scf.execute_region", "affine.if", "memref.alloca_scope"});
  if (kind.name == "scf.execute_region") kind.yield_op = "scf.yield";
  if (kind.name == "memref.alloca_scope") kind.yield_op = "memref.alloca_scope.return";
  // The rest is device code, coroutines, and bodies that their lowering matches op by op.
  kind.forbids_calls =
      !mlir_rules::has_word(mlir_rules::tensor_ops_that_hold_calls, kind.name) &&
      !kind.is_any({"builtin.module", "func.func", "llvm.func", "scf.execute_region", "scf.for", "scf.forall",
                    "scf.if", "scf.index_switch", "scf.parallel", "scf.while", "affine.for", "affine.if",
                    "affine.parallel", "memref.alloca_scope", "shape.assuming", "sparse_tensor.iterate"});
}

inline void describe_upstream_effects(mlir_op_kind& kind) {
  const auto give = [&](const op_effects& effects, std::initializer_list<llvm::StringRef> patterns) {
    if (!kind.is_any(patterns)) return;
    kind.effects = effects;
    kind.traps = mlir_rules::trap_rule::declared;
  };
  give({.may_exit = true}, {"cf.assert"});
  give({.may_trap = true, .may_exit = true}, {"scf.while"});
  // Its inserts build the loop's results, and are no effects outside it.
  give({.includes_regions = false}, {"scf.forall.in_parallel"});
  give({.may_trap = true, .allocates = true}, {"async.create_group"});
  give({.reads = all_resources, .may_trap = true, .allocates = true},
       {"bufferization.to_buffer", "bufferization.to_memref"});
  // MLIR declares fewer effects than these have.
  give(unknown_effects, {"async.execute", "gpu.launch", "llvm.inline_asm",
                         "llvm.intr.experimental.constrained.*", "mpi.comm_split"});
  kind.convergent =
      kind.is_any({"gpu.barrier", "gpu.shuffle", "gpu.rotate", "gpu.all_reduce", "gpu.subgroup_reduce",
                   "gpu.subgroup_broadcast", "gpu.subgroup_mma_*", "gpu.warp_execute_on_lane_0",
                   "spirv.Group*", "spirv.KHR.*", "spirv.INTEL.*", "nvvm.*", "nvgpu.*", "rocdl.*", "amdgpu.*",
                   "xegpu.*", "xevm.*", "shard.*", "mesh.*"}) &&
      !kind.is_any({"nvvm.read.ptx.*", "rocdl.work*", "xegpu.create_*", "xegpu.update_*"});
}

/// An op of the llvm dialect may leave its function if it is listed, or is an intrinsic that LLVM IR's may.
inline bool is_portable_llvm_op(const mlir_op_kind& kind) {
  llvm::StringRef intrinsic = kind.name;
  return mlir_rules::find_known_op(kind.name) != nullptr ||
         (intrinsic.consume_front("llvm.intr.") &&
          llvm_rules::is_portable_intrinsic(("llvm." + intrinsic).str()));
}

inline void describe_upstream_places(mlir_op_kind& kind) {
  const std::string_view dialect = mlir_rules::dialect_of(kind.name);
  if (mlir_rules::has_word(mlir_rules::declarative_dialects, dialect)) {
    kind.is_declarative = true;
    kind.is_constant = false;
  }
  // A call would hide from LLVM that the set of threads matters.
  const bool is_gpu_collective = kind.convergent && dialect != "shard" && dialect != "mesh";
  kind.needs_ancestor =
      kind.is_declarative || (dialect == "llvm" && !is_portable_llvm_op(kind)) || is_gpu_collective ||
      kind.is_any({"spirv.Return*", "async.coro.*", "async.runtime.*", "sparse_tensor.extract_*",
                   "sparse_tensor.expand", "sparse_tensor.compress", "bufferization.dealloc_tensor"});
  kind.needs_parent = kind.needs_ancestor || kind.is_symbol ||
                      kind.is_any({"linalg.index", "tensor.parallel_insert_slice", "spirv.Variable"});
}

inline void describe_upstream_op(mlir_op_kind& kind) {
  kind.is_upstream = true;
  kind.is_described = kind.name != "tosa.custom";
  assign_upstream_role(kind);
  apply_allow_list(kind);
  describe_upstream_regions(kind);
  describe_upstream_effects(kind);
  describe_upstream_places(kind);
  if (kind.is_any({"func.func", "builtin.module"})) kind.outlines_to = mlir_function_ops{};
  if (kind.name == "llvm.func") kind.outlines_to = {"llvm.func", "llvm.return", "llvm.call", "callee"};
  if (kind.is_any({"func.call", "llvm.call"})) kind.callee_attribute = "callee";
  if (kind.is_any({"gpu.return", "gpu.terminator", "omp.terminator", "acc.terminator", "tosa.yield"})) {
    kind.is_yield = true;
  }
  // These declare the trait, yet hand over something else than what their parent gives.
  if (kind.is_any({"spirv.mlir.merge", "async.return", "async.yield"})) kind.is_yield = false;
  const bool computes_new_tensor =
      !kind.is_unlisted && kind.is_any({"arith.*", "math.*", "tosa.*", "bufferization.alloc_tensor"}) &&
      kind.name != "arith.select" && !mlir_rules::has_word(mlir_rules::tosa_views, kind.name);
  kind.may_view_tensors = !computes_new_tensor;
  kind.may_repeat_unseen = mlir_rules::may_repeat_unseen(kind.name);
  kind.folds_to_constant =
      kind.is_any({"llvm.getelementptr", "llvm.insertvalue", "llvm.insertelement", "llvm.shufflevector",
                   "llvm.bitcast", "llvm.addrspacecast", "llvm.ptrtoint", "llvm.inttoptr", "llvm.trunc",
                   "llvm.zext", "llvm.sext", "llvm.add", "llvm.sub", "llvm.xor"});
  kind.may_be_in_tail =
      kind.is_any({"llvm.call", "llvm.bitcast", "llvm.trunc", "llvm.ptrtoint", "llvm.inttoptr",
                   "llvm.extractvalue", "llvm.insertvalue", "llvm.mlir.poison", "llvm.mlir.undef",
                   "llvm.intr.lifetime.end", "llvm.intr.assume"});
  kind.is_commutative = mlir_rules::has_word(mlir_rules::commutative_ops, kind.name);
  kind.names_thread = kind.is_any({"gpu.*", "llvm.intr.threadlocal.address"});
  kind.has_plain_attributes = kind.is_any({"math.*", "index.*", "scf.*", "cf.*", "affine.*", "arith.*"});
}

/// The op need not be registered.
inline void describe_hlo_op(const mlir_rules::hlo_ops& row, mlir_op_kind& kind) {
  using enum mlir_rules::op_form;
  kind.hlo = &row;
  kind.form = row.form;
  kind.has_value_semantics = true;
  kind.is_described = true;
  kind.is_constant = row.form == constant;
  kind.is_terminator = row.form == yield;
  kind.is_yield = row.form == yield;
  kind.is_commutative = mlir_rules::has_word(mlir_rules::commutative_ops, kind.name);
  kind.needs_constants = row.needs_constants;
  const bool is_isolated = kind.regions.isolated;
  kind.regions = mlir_rules::region_facts_of(row.form);
  kind.regions.isolated = is_isolated;
  kind.forbids_calls = row.form == closed_body;
  kind.forwards_operands = false;
  kind.yield_op.clear();
}

}  // namespace regraft::detail
