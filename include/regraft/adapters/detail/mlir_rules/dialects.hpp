// The dialects that MLIR ships, and which of their types may cross a call. Both adapters that read MLIR ask.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <vector>

namespace regraft::detail::mlir_rules {

/// The dialects whose ops compute something. With the next list, every dialect that MLIR ships. Before
/// MLIR 22, `shard` was `mesh`.
inline constexpr std::string_view executable_dialects =
    "affine amdgpu amx arith arm_neon arm_sve async bufferization builtin cf complex dlti func gpu index "
    "linalg llvm math memref mesh ml_program mpi nvgpu nvvm ptr quant rocdl scf shape shard sparse_tensor "
    "spirv tensor tosa ub vector x86vector xegpu xevm";

/// Their verifiers look at parents, producers and users, and no trait says how.
inline constexpr std::string_view declarative_dialects =
    "acc arm_sme emitc irdl omp pdl pdl_interp smt transform wasmssa";

/// A later stage can lower these as a parameter or a result, without looking for the op that made the value.
/// Every builtin type can.
inline constexpr std::string_view passable_types =
    "async.group async.token async.value llvm.array llvm.ppc_fp128 llvm.ptr llvm.struct ml_program.token "
    "mpi.comm ptr.ptr quant.any quant.calibrated quant.uniform quant.uniform_per_axis "
    "quant.uniform_sub_channel shape.shape shape.size sparse_tensor.storage_specifier spirv.array "
    "spirv.matrix "
    "spirv.rtarray spirv.struct";

/// Whether `words`, which has single spaces between its words, has this one.
constexpr bool has_word(std::string_view words, std::string_view word) {
  for (std::size_t at = words.find(word); !word.empty() && at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

inline std::vector<std::string_view> words_of(std::string_view words) {
  std::vector<std::string_view> found;
  while (!words.empty()) {
    found.push_back(words.substr(0, words.find(' ')));
    words.remove_prefix(std::min(found.back().size() + 1, words.size()));
  }
  return found;
}

/// Of an op or a type.
constexpr std::string_view dialect_of(std::string_view name) { return name.substr(0, name.find('.')); }

constexpr bool is_upstream(std::string_view dialect) {
  return has_word(executable_dialects, dialect) || has_word(declarative_dialects, dialect);
}

/// The row whose `dialect` and `names` list the op, or null.
template <std::copyable Row, std::size_t Count>
constexpr const Row* find_row(const std::array<Row, Count>& rows, std::string_view name) {
  const std::string_view dialect = dialect_of(name);
  name.remove_prefix(std::min(dialect.size() + 1, name.size()));
  for (const Row& row : rows) {
    if (row.dialect == dialect && has_word(row.names, name)) return &row;
  }
  return nullptr;
}

/// Takes a type's name, such as `amx.tile`. Another project's types pass, since no interface speaks of this.
/// StableHLO's future does not: the two ends of an asynchronous op belong together.
constexpr bool is_passable_type(std::string_view name) {
  const std::string_view dialect = dialect_of(name);
  if (dialect == "stablehlo") return name == "stablehlo.token";
  return dialect == "builtin" || !is_upstream(dialect) || has_word(passable_types, name);
}

}  // namespace regraft::detail::mlir_rules
