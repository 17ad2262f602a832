// The rows that every op table starts with.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/region_facts.hpp>
#include <regraft/reference/op_row.hpp>

namespace regraft::reference::detail {

namespace rules = regraft::detail::mlir_rules;

inline constexpr resource_set memory_resource = 1;

constexpr region_facts code_region(frequency runs) {
  return {.runs = runs, .ordered = true, .takes_ops = true};
}

class row_list {
 public:
  /// One copy of `model` for each name.
  void add(op_row model, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      model.name = name;
      rows.push_back(model);
    }
  }

  std::vector<op_row> rows;
};

inline void add_structure_rows(row_list& list) {
  using enum op_shape;
  // A definition is needed though nothing uses a result of it.
  op_effects definition = unknown_effects;
  definition.includes_regions = false;
  list.add({.shape = symbol_table,
            .effects = definition,
            .regions = {.runs = frequency::unknown, .isolated = true},
            .declared = "sym_name sym_visibility"},
           {"builtin.module", "gpu.module"});
  list.add({.shape = function,
            .effects = definition,
            .regions = {.runs = frequency::unknown,
                        .ordered = true,
                        .takes_ops = true,
                        .isolated = true,
                        .is_function = true},
            .argument_lists = {"arg_attrs"},
            .result_list = "res_attrs",
            .declared = "sym_name sym_visibility function_type arg_attrs res_attrs no_inline"},
           {"func.func"});
  list.add({.shape = call, .symbols = {"callee"}, .declared = "callee arg_attrs res_attrs no_inline"},
           {"func.call"});
  list.add({.shape = plain}, {"func.call_indirect"});
  list.add({.shape = constant, .effects = {}, .symbols = {"value"}}, {"func.constant"});
  list.add({.shape = yield, .effects = {}, .parent = "func.func"}, {"func.return"});
  list.add({.shape = branch, .effects = {}}, {"cf.br"});
  list.add({.shape = branch, .effects = {}, .control_operands = 1, .declared = "operandSegmentSizes"},
           {"cf.cond_br", "cf.switch"});
  list.add({.shape = plain, .effects = {.may_exit = true}, .control_operands = 1, .declared = "msg"},
           {"cf.assert"});
}

inline void add_scf_rows(row_list& list) {
  using enum op_shape;
  list.add({.shape = scope, .effects = {}, .regions = code_region(frequency::exactly_once)},
           {"scf.execute_region"});
  list.add(
      {.shape = scope, .effects = {}, .regions = code_region(frequency::at_most_once), .control_operands = 1},
      {"scf.if", "scf.index_switch"});
  list.add({.shape = for_loop,
            .effects = {.may_trap = true},
            .regions = code_region(frequency::repeatedly),
            .control_operands = 3},
           {"scf.for"});
  list.add(
      {.shape = while_loop, .effects = {.may_trap = true}, .regions = code_region(frequency::repeatedly)},
      {"scf.while"});
  list.add({.shape = plain, .effects = {.may_trap = true}, .regions = code_region(frequency::repeatedly)},
           {"scf.parallel", "scf.forall"});
  list.add({.shape = yield, .effects = {}, .parent = "scf."}, {"scf.yield"});
  list.add({.shape = condition, .effects = {}, .control_operands = 1, .parent = "scf.while"},
           {"scf.condition"});
  list.add({.shape = exit, .effects = {}, .regions = code_region(frequency::unknown), .parent = "scf."},
           {"scf.reduce", "scf.reduce.return"});
  list.add({.shape = exit, .effects = {}, .regions = {.runs = frequency::unknown}, .parent = "scf.forall"},
           {"scf.forall.in_parallel"});
}

/// The full names of the `arith` and `math` ops that never trap on scalars.
inline const std::vector<std::string>& elementwise_ops() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> found;
    for (const rules::known_ops& known : rules::known_op_rows) {
      if (known.traps != rules::trap_rule::elementwise || !rules::has_word("arith math", known.dialect))
        continue;
      for (const std::string_view word : rules::words_of(known.names))
        found.push_back(std::string(known.dialect).append(".").append(word));
    }
    return found;
  }();
  return names;
}

inline void add_arithmetic_rows(row_list& list) {
  using enum op_shape;
  list.add({.shape = constant, .effects = {}, .declared = "value"}, {"arith.constant"});
  list.add({.shape = plain, .effects = {}}, {"builtin.unrealized_conversion_cast"});
  list.add({.shape = plain, .effects = {.may_trap = true}}, {"arith.*", "math.*"});
  for (const std::string_view name : elementwise_ops()) {
    list.add({.shape = plain, .effects = {}, .needs_static_shapes = true}, {name});
  }
  list.add({.shape = plain, .effects = {}, .binary = true, .needs_static_shapes = true},
           {"arith.andi", "arith.ori", "arith.xori"});
  list.add({.shape = plain,
            .effects = {},
            .binary = true,
            .declared = "overflowFlags",
            .needs_static_shapes = true},
           {"arith.addi", "arith.subi", "arith.muli"});
  list.add(
      {.shape = plain, .effects = {}, .binary = true, .declared = "fastmath", .needs_static_shapes = true},
      {"arith.addf", "arith.subf", "arith.mulf", "arith.divf"});
  list.add({.shape = plain, .effects = {.may_trap = true}, .binary = true, .divides = true},
           {"arith.divsi", "arith.divui", "arith.remsi", "arith.remui", "arith.ceildivsi", "arith.ceildivui",
            "arith.floordivsi"});
}

inline void add_memref_rows(row_list& list) {
  using enum op_shape;
  using enum memory_role;
  constexpr resource_set cells = memory_resource;
  list.add({.shape = plain, .effects = {.allocates = true}, .memory = heap_cell}, {"memref.alloc"});
  list.add({.shape = plain, .effects = {.allocates = true}, .memory = stack_cell}, {"memref.alloca"});
  list.add({.shape = plain, .effects = {.reads = cells, .may_trap = true}, .memory = access},
           {"memref.load"});
  list.add({.shape = plain, .effects = {.writes = cells, .may_trap = true}, .memory = access},
           {"memref.store", "memref.dealloc"});
  list.add({.shape = plain, .effects = {.reads = cells, .writes = cells, .may_trap = true}, .memory = access},
           {"memref.copy", "memref.atomic_rmw"});
  list.add(
      {.shape = plain, .effects = {.reads = cells, .writes = cells, .may_trap = true}, .memory = in_place},
      {"regraft.add_in_place"});
  list.add({.shape = plain, .effects = {.may_trap = true}, .memory = access}, {"memref.dim"});
  list.add({.shape = plain, .effects = {}, .memory = view},
           {"memref.view", "memref.reinterpret_cast", "memref.transpose", "memref.memory_space_cast",
            "memref.extract_strided_metadata"});
  list.add({.memory = view}, {"memref.assume_alignment", "memref.reshape", "vector.type_cast"});
  list.add({.shape = plain, .effects = {}, .memory = view, .needs_static_shapes = true},
           {"memref.cast", "memref.subview", "memref.expand_shape", "memref.collapse_shape"});
  list.add({.shape = plain, .effects = {}}, {"memref.rank", "memref.extract_aligned_pointer_as_index"});
  list.add({.shape = plain, .effects = {}, .symbols = {"name"}}, {"memref.get_global"});
  list.add({.shape = scope, .effects = {}, .regions = code_region(frequency::exactly_once)},
           {"memref.alloca_scope"});
  list.add({.shape = yield, .effects = {}, .parent = "memref.alloca_scope"}, {"memref.alloca_scope.return"});
}

inline void add_tensorflow_rows(row_list& list) {
  using enum op_shape;
  constexpr std::string_view token = "!tf_type.control";
  list.add({.shape = constant, .effects = {}}, {"tf.Const"});
  list.add({.shape = plain, .effects = {.may_exit = true}, .control_operands = 1}, {"tf.Assert"});
  list.add({.shape = plain, .control_operands = 1, .symbols = {"then_branch", "else_branch"}}, {"tf.If"});
  list.add({.shape = scope,
            .effects = {},
            .regions = code_region(frequency::exactly_once),
            .fixed_operands = false},
           {"tf_device.cluster", "tf_device.launch"});
  list.add({.shape = yield, .effects = {}}, {"tf_device.return"});
  list.add({.shape = call, .symbols = {"func"}}, {"tf_device.cluster_func", "tf_device.launch_func"});
  list.add({.shape = while_loop,
            .effects = {.may_trap = true},
            .regions = code_region(frequency::repeatedly),
            .argument_lists = {"cond_arg_attrs", "body_arg_attrs"},
            .result_list = "res_attrs",
            .token_type = token},
           {"tfg.WhileRegion"});
  list.add({.shape = yield, .effects = {}, .token_type = token}, {"tfg.yield"});
  list.add({.shape = condition, .effects = {}, .control_operands = 1, .token_type = token},
           {"tfg.condition"});
}

/// Stock MLIR verifies these dialects, so their ops are unknown but not free to change.
inline void add_upstream_rows(row_list& list) {
  list.add({},
           {"affine.*", "amx.*",    "arm_neon.*", "arm_sve.*",    "bufferization.*", "complex.*",  "gpu.*",
            "index.*",  "linalg.*", "memref.*",   "ml_program.*", "mpi.*",           "ptr.*",      "quant.*",
            "scf.*",    "shape.*",  "tensor.*",   "ub.*",         "vector.*",        "x86vector.*"});
  list.add({.bound_in_place = true},
           {"acc.*",       "amdgpu.*",  "arm_sme.*", "async.*",         "emitc.*", "irdl.*",
            "llvm.*",      "nvgpu.*",   "nvvm.*",    "omp.*",           "pdl.*",   "pdl_interp.*",
            "rocdl.*",     "shard.*",   "smt.*",     "sparse_tensor.*", "spirv.*", "tosa.*",
            "transform.*", "wasmssa.*", "xegpu.*",   "xevm.*",          "mesh.*"});
  // A call would hide from LLVM that the set of threads matters.
  list.add({.bound_in_place = true},
           {"gpu.all_reduce", "gpu.barrier", "gpu.rotate", "gpu.shuffle", "gpu.subgroup_broadcast",
            "gpu.subgroup_mma_*", "gpu.subgroup_reduce", "gpu.warp_execute_on_lane_0"});
}

inline std::vector<op_row> standard_rows() {
  row_list list;
  add_structure_rows(list);
  add_scf_rows(list);
  add_arithmetic_rows(list);
  add_memref_rows(list);
  add_tensorflow_rows(list);
  add_upstream_rows(list);
  list.add({.fixed_operands = false}, {"*"});
  return std::move(list.rows);
}

}  // namespace regraft::reference::detail
