// What the reference IR knows about each kind of op: one row a kind, shared by the verifier and the adapter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/ir/effects.hpp>
#include <regraft/ir/region_facts.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference {

/// How an op's operands, regions, successors and results are wired. Control operands come first and go
/// nowhere.
enum class op_shape : std::uint8_t {
  unknown,       ///< Nothing is known of its regions, and as the last op of a block it may be a terminator.
  plain,         ///< Nothing is known to flow into or out of its regions.
  constant,      ///< No operands, and one result that is free to copy.
  symbol_table,  ///< One unordered block of symbols.
  function,      ///< Has `sym_name` and `function_type`, and a body unless it is a declaration.
  call,          ///< Passes its operands to the function that `symbol` names, and takes its results.
  yield,         ///< Ends a block, and hands its operands to the parent op.
  condition,     ///< Ends the first region of a `while_loop`.
  exit,          ///< Ends a block in some other way.
  branch,        ///< Ends a block. With several successors, segment sizes share out the operands.
  scope,         ///< Operands become each region's arguments, and what a region yields becomes the results.
  for_loop,      ///< An induction variable, then values carried from operands through yields to results.
  while_loop,    ///< The first region tests, and forwards values to the second or to the results.
};

/// What an op does with the memory that its operands name.
enum class memory_role : std::uint8_t {
  none,
  heap_cell,   ///< Its result is new memory.
  stack_cell,  ///< Its result is new memory that ends with the function.
  view,        ///< Its result is a part of its first operand.
  access,      ///< Touches only what its operands name, and keeps no reference.
};

/// The text that a row refers to must outlive the table.
struct op_row {
  /// An op's name, or a prefix and `*`.
  std::string_view name = {};
  op_shape shape = op_shape::unknown;
  op_effects effects = unknown_effects;
  region_facts regions = {};
  std::uint8_t control_operands = 0;
  memory_role memory = memory_role::none;
  /// Two operands and a result, all of one type.
  bool binary = false;
  /// The only trap is a last operand of 0 or -1.
  bool divides = false;
  /// Its definition fixes its operands and arguments, so captures cannot be added to them.
  bool fixed_operands = true;
  /// It may check its ancestors or the producers of its operands, so neither may change.
  bool bound_in_place = false;
  /// What the name of its parent op starts with.
  std::string_view parent = {};
  /// Attributes that must name a symbol. A call's first one names the callee.
  std::array<std::string_view, 2> symbols = {};
  /// For each region, the attribute that lists a dictionary for each data argument.
  std::array<std::string_view, 2> argument_lists = {};
  /// The attribute that lists a dictionary for each data result.
  std::string_view result_list = {};
  /// Further attributes that its definition names, with spaces between them. They are kept as properties.
  std::string_view declared = {};
  /// If set, values of this type are control tokens. They follow the data, and a region has one for each
  /// data argument.
  std::string_view token_type = {};
};

namespace detail {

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

inline void add_arithmetic_rows(row_list& list) {
  using enum op_shape;
  list.add({.shape = constant, .effects = {}, .declared = "value"}, {"arith.constant"});
  list.add({.shape = plain, .effects = {}}, {"arith.*", "math.*", "builtin.unrealized_conversion_cast"});
  list.add({.shape = plain, .effects = {}, .binary = true}, {"arith.andi", "arith.ori", "arith.xori"});
  list.add({.shape = plain, .effects = {}, .binary = true, .declared = "overflowFlags"},
           {"arith.addi", "arith.subi", "arith.muli"});
  list.add({.shape = plain, .effects = {}, .binary = true, .declared = "fastmath"},
           {"arith.addf", "arith.subf", "arith.mulf", "arith.divf"});
  list.add({.shape = plain, .effects = {.may_trap = true}, .binary = true, .divides = true},
           {"arith.divsi", "arith.divui", "arith.remsi", "arith.remui", "arith.ceildivsi", "arith.ceildivui",
            "arith.floordivsi"});
  list.add({.shape = plain, .effects = {.may_trap = true}}, {"math.ipowi"});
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
  list.add({.shape = plain, .effects = {.may_trap = true}, .memory = access}, {"memref.dim"});
  list.add({.shape = plain, .effects = {}, .memory = view},
           {"memref.cast", "memref.subview", "memref.view", "memref.reinterpret_cast", "memref.expand_shape",
            "memref.collapse_shape", "memref.transpose", "memref.memory_space_cast"});
  list.add({.shape = plain, .effects = {}},
           {"memref.rank", "memref.extract_strided_metadata", "memref.extract_aligned_pointer_as_index"});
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
  list.add({}, {"affine.*",  "amdgpu.*", "amx.*",       "arm_neon.*", "arm_sve.*", "bufferization.*",
                "complex.*", "gpu.*",    "index.*",     "linalg.*",   "memref.*",  "ml_program.*",
                "mpi.*",     "ptr.*",    "quant.*",     "scf.*",      "shape.*",   "tensor.*",
                "ub.*",      "vector.*", "x86vector.*", "xegpu.*"});
  list.add({.bound_in_place = true},
           {"acc.*",           "arm_sme.*", "async.*", "emitc.*",      "irdl.*",    "llvm.*",  "nvgpu.*",
            "nvvm.*",          "omp.*",     "pdl.*",   "pdl_interp.*", "rocdl.*",   "shard.*", "smt.*",
            "sparse_tensor.*", "spirv.*",   "tosa.*",  "transform.*",  "wasmssa.*", "xevm.*"});
}

}  // namespace detail

/// Starts with `builtin`, `func`, `arith`, `math`, `cf`, `scf`, `memref` and a few TensorFlow ops.
class op_table {
 public:
  op_table() {
    detail::row_list list;
    detail::add_structure_rows(list);
    detail::add_scf_rows(list);
    detail::add_arithmetic_rows(list);
    detail::add_memref_rows(list);
    detail::add_tensorflow_rows(list);
    detail::add_upstream_rows(list);
    list.add({.fixed_operands = false}, {"*"});
    rows_ = std::move(list.rows);
  }

  /// Takes the place of an earlier row of the same name.
  void add(const op_row& row) { rows_.push_back(row); }

  /// The row of this name, or else the one with the longest prefix of it. Valid until the next `add`.
  const op_row& find(std::string_view name) const {
    const op_row* best = nullptr;
    for (std::size_t i = rows_.size(); i-- > 0;) {
      const op_row& row = rows_[i];
      if (row.name == name) return row;
      const bool covers =
          row.name.ends_with('*') && name.starts_with(row.name.substr(0, row.name.size() - 1));
      if (covers && (best == nullptr || row.name.size() > best->name.size())) best = &row;
    }
    return best != nullptr ? *best : rows_.front();
  }

 private:
  std::vector<op_row> rows_;
};

namespace detail {

constexpr bool ends_block(op_shape shape) {
  return shape == op_shape::yield || shape == op_shape::condition || shape == op_shape::exit ||
         shape == op_shape::branch;
}

/// Searches the table once for each kind of op. Names are interned, so an address stands for one.
class row_cache {
 public:
  explicit row_cache(op_table table) : table_(std::move(table)) {}
  row_cache(row_cache&&) = default;
  row_cache& operator=(row_cache&&) = default;
  row_cache(const row_cache& other) : table_(other.table_) {}
  row_cache& operator=(const row_cache& other) { return *this = row_cache(other); }
  ~row_cache() = default;

  const op_table& table() const { return table_; }

  void add(const op_row& row) {
    table_.add(row);
    found_.clear();
  }

  const op_row& operator()(const op& subject) {
    const op_row*& row = found_[subject.name.data()];
    if (row == nullptr) row = &table_.find(subject.name);
    return *row;
  }

 private:
  op_table table_;
  std::unordered_map<const void*, const op_row*> found_;
};

}  // namespace detail

}  // namespace regraft::reference
