// What the traits and interfaces of MLIR's own dialects leave unsaid.
#pragma once

#include <cstdint>
#include <initializer_list>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <regraft/adapters/mlir/op_facts.hpp>

namespace regraft::detail {

/// The kinds of op for which an answer depends on the op at hand.
enum class mlir_role : std::uint8_t {
  ordinary,
  division,        ///< Traps unless operand 1 is a safe constant.
  element_read,    ///< A shaped value, then indices: traps unless they are in bounds.
  element_write,   ///< The same, after the element.
  slice_write,     ///< Traps if the slice is not static.
  stack_cell,      ///< Its result dies with the function.
  heap_cell,       ///< Its result is fresh memory.
  tensor_bridge,   ///< Ties a tensor to memory.
  pending_cast,    ///< Lowering cancels it against its neighbour.
  affine_access,   ///< Its index operands must be affine symbols or dimensions.
  counted_loop,    ///< Argument 0 counts; the others are carried.
  general_loop,    ///< A condition region, then a body.
  parallel_loop,   ///< Its terminator combines values, and passes none on.
  directive_loop,  ///< Its clauses may give a value another meaning inside.
  landing_pad,
  llvm_call,
};

/// The facts that users see, and those that only the adapter needs.
struct mlir_op_kind : mlir_op_facts {
  llvm::StringRef name;
  mlir_role role = mlir_role::ordinary;
  bool is_registered = false;
  /// It is registered, and needs no particular op around it.
  bool is_free = false;
  bool is_symbol = false;
  bool is_symbol_table = false;
  bool uses_symbols = false;
  bool is_affine_scope = false;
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
  /// None of its declared attributes can hold a symbol.
  bool has_plain_attributes = false;

  /// A pattern is a whole name, or a prefix and `*`.
  [[nodiscard]] bool is_any(std::initializer_list<llvm::StringRef> patterns) const {
    return llvm::any_of(patterns, [&](llvm::StringRef pattern) {
      return pattern.consume_back("*") ? name.starts_with(pattern) : name == pattern;
    });
  }
};

inline void assign_upstream_role(mlir_op_kind& kind) {
  const auto give = [&](mlir_role role, std::initializer_list<llvm::StringRef> patterns) {
    if (kind.is_any(patterns)) kind.role = role;
  };
  using enum mlir_role;
  // MLIR calls several of these speculatable, yet their lowered forms fault.
  give(division, {"arith.remsi", "arith.remui", "arith.floordivsi", "index.div*", "index.rem*",
                  "index.ceildiv*", "index.floordivs", "llvm.srem", "llvm.urem"});
  give(element_read, {"tensor.extract", "memref.load"});
  give(element_write, {"tensor.insert"});
  give(slice_write, {"tensor.insert_slice"});
  give(stack_cell, {"memref.alloca", "llvm.alloca"});
  give(heap_cell, {"memref.alloc"});
  give(tensor_bridge, {"bufferization.to_tensor", "bufferization.to_buffer", "bufferization.dealloc_tensor"});
  give(pending_cast, {"builtin.unrealized_conversion_cast"});
  give(affine_access, {"affine.load", "affine.store", "affine.vector_*", "affine.prefetch", "affine.dma_*",
                       "affine.if", "affine.parallel"});
  give(counted_loop, {"scf.for", "affine.for"});
  give(general_loop, {"scf.while"});
  give(parallel_loop, {"scf.parallel", "scf.forall"});
  give(directive_loop, {"acc.loop"});
  give(landing_pad, {"llvm.landingpad"});
  give(llvm_call, {"llvm.call"});
}

inline void describe_upstream_regions(mlir_op_kind& kind) {
  const auto open = [&](frequency runs, std::initializer_list<llvm::StringRef> patterns) {
    if (!kind.is_any(patterns)) return;
    kind.regions.takes_ops = true;
    kind.regions.runs = runs;
  };
  open(frequency::at_most_once, {"scf.if", "scf.index_switch", "affine.if", "tosa.cond_if"});
  kind.regions.runs_first = kind.regions.runs == frequency::at_most_once;
  open(frequency::exactly_once, {"scf.execute_region", "memref.alloca_scope"});
  // The other linalg ops do not print their bodies, so an edit there would be lost.
  open(frequency::repeatedly,
       {"linalg.generic", "linalg.map", "linalg.reduce", "tensor.generate", "tensor.pad"});
  open(frequency::unknown,
       {"builtin.module", "scf.reduce", "gpu.launch", "omp.parallel", "omp.loop_nest", "omp.task",
        "omp.taskgroup", "omp.single", "omp.master", "omp.masked", "omp.critical", "omp.section",
        "omp.ordered.region", "omp.target", "omp.target_data"});
  if (kind.is_any({"acc.kernel_environment", "emitc.*", "pdl_interp.*", "transform.*", "wasmssa.*"})) {
    kind.regions.takes_ops = false;
  }
  if (kind.is_any({"acc.*", "async.execute", "emitc.*", "gpu.*", "transform.*"}))
    kind.trusts_control_flow = false;

  kind.yields_results =
      kind.is_any({"scf.if", "scf.index_switch", "scf.execute_region", "affine.if", "memref.alloca_scope"});
  if (kind.name == "scf.execute_region") kind.yield_op = "scf.yield";
  if (kind.name == "memref.alloca_scope") kind.yield_op = "memref.alloca_scope.return";
  // Device code, coroutines, and bodies that their lowering matches op by op.
  kind.forbids_calls = kind.is_any(
      {"gpu.*", "omp.*", "acc.*", "async.*", "scf.reduce", "tensor.pad", "linalg.map", "linalg.reduce"});
}

inline void describe_upstream_effects(mlir_op_kind& kind) {
  // Only an op that stands alone is known to be pure; `memref.reshape` has the same traits, and reads.
  if (!kind.is_any({"arith.*", "math.*", "complex.*", "index.*", "scf.yield", "func.return"}) &&
      !kind.is_constant) {
    kind.effects.reset();
  }
  if (kind.name == "cf.assert") kind.effects = op_effects{.may_exit = true};
  if (kind.name == "scf.while") kind.effects = op_effects{.may_trap = true, .may_exit = true};
  // Its inserts build the loop's results, and are no effects outside it.
  if (kind.name == "scf.forall.in_parallel") kind.effects = op_effects{.includes_regions = false};
  if (kind.name == "async.create_group") kind.effects = op_effects{.may_trap = true, .allocates = true};
  if (kind.name == "bufferization.to_buffer") {
    kind.effects = op_effects{.reads = all_resources, .may_trap = true, .allocates = true};
  }
  if (kind.is_any({"async.execute", "gpu.launch"})) kind.effects = unknown_effects;
  kind.convergent = kind.is_any({"gpu.shuffle", "gpu.rotate", "gpu.all_reduce", "gpu.subgroup_reduce",
                                 "gpu.subgroup_broadcast", "gpu.subgroup_mma_*", "gpu.warp_execute_on_lane_0",
                                 "spirv.Group*", "spirv.KHR.*", "spirv.INTEL.*", "nvvm.*", "nvgpu.*",
                                 "rocdl.*", "amdgpu.*", "xegpu.*", "xevm.*", "shard.*"}) &&
                    !kind.is_any({"nvvm.read.ptx.*", "rocdl.work*", "xegpu.create_*", "xegpu.update_*"});
}

inline void describe_upstream_places(mlir_op_kind& kind) {
  // The verifiers of these dialects look at parents, producers and users, and no trait says how.
  if (kind.is_any({"omp.*", "acc.*", "emitc.*", "pdl.*", "pdl_interp.*", "irdl.*", "transform.*", "smt.*",
                   "wasmssa.*", "arm_sme.*"})) {
    kind.effects.reset();
    kind.is_declarative = true;
    kind.is_constant = false;
    kind.needs_ancestor = true;
  }
  if (kind.is_any({"llvm.intr.lifetime.*",
                   "llvm.intr.stack*",
                   "llvm.intr.vastart",
                   "llvm.intr.dbg.*",
                   "llvm.intr.coro.*",
                   "llvm.intr.eh.*",
                   "llvm.intr.experimental.noalias.*",
                   "llvm.call_intrinsic",
                   "llvm.landingpad",
                   "llvm.resume",
                   "llvm.invoke",
                   "llvm.blocktag",
                   "llvm.indirectbr",
                   "spirv.Return*",
                   "async.coro.*",
                   "async.runtime.*",
                   "sparse_tensor.extract_*",
                   "sparse_tensor.expand",
                   "sparse_tensor.compress",
                   "bufferization.dealloc_tensor"})) {
    kind.needs_ancestor = true;
  }
  kind.needs_parent = kind.needs_ancestor || kind.is_symbol ||
                      kind.is_any({"linalg.index", "tensor.parallel_insert_slice", "spirv.Variable",
                                   "llvm.module_flags", "llvm.linker_options", "llvm.mlir.global_*"});
  kind.needs_constants = kind.is_any({"tosa.*", "spirv.*", "sparse_tensor.*", "nvvm.*", "nvgpu.*", "rocdl.*",
                                      "amdgpu.*", "xegpu.*", "xevm.*", "amx.*", "arm_*", "shard.*", "omp.*",
                                      "acc.*", "emitc.*", "llvm.call_intrinsic"});
}

inline void describe_upstream_op(mlir_op_kind& kind) {
  assign_upstream_role(kind);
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
  kind.may_view_tensors =
      kind.trusts_control_flow || kind.is_any({"tensor.*", "func.call", "arith.select", "tosa.reshape",
                                               "tosa.slice", "tosa.identity", "tosa.cond_if"});
  kind.has_plain_attributes = kind.is_any({"math.*", "index.*", "scf.*", "cf.*", "affine.*", "arith.*"});
}

/// Whether a value of the type with this name must be traced to the op that made it.
inline bool is_upstream_token(llvm::StringRef type_name) {
  mlir_op_kind named;
  named.name = type_name;
  return named.is_any({"llvm.token", "llvm.metadata", "llvm.label", "gpu.async.token",
                       "nvgpu.device.async.token", "async.coro.*", "tosa.shape", "sparse_tensor.iter*",
                       "emitc.*", "omp.*", "acc.*", "pdl.*", "transform.*", "irdl.*"});
}

}  // namespace regraft::detail
