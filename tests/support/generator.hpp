// Seeded random programs that always terminate, as text in MLIR's generic syntax.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace regraft::test {

/// What a generated program may contain.
struct program_shape {
  int statements = 30;           ///< In `@main`, at all depths together. A statement is one to ten ops.
  int depth = 3;                 ///< Of nested regions.
  bool regions = true;           ///< `scf.if`, `scf.execute_region`, `scf.index_switch`.
  bool loops = true;             ///< `scf.for` with zero to three trips and loop-carried values.
  bool whiles = true;            ///< `scf.while`, whose condition may permute what it forwards.
  bool cfgs = true;              ///< Regions of several blocks, with cycles and several exits.
  bool irreducible = true;       ///< Cycles with more than one entry.
  bool unreachable = true;       ///< Blocks that nothing branches to.
  bool calls = true;             ///< Private functions.
  bool twins = true;             ///< Equal private functions, and ones that differ only in their wiring.
  bool dead_values = true;       ///< Unused results and parameters, and values that a loop only passes on.
  bool recursion = true;         ///< A function that calls itself.
  bool effects = true;           ///< Calls to the declaration `@print`, and the unknown op `test.effect`.
  bool cells = true;             ///< Allocations, loads, stores and deallocations.
  bool aliasing = true;          ///< Several values that may name one cell.
  bool traps = true;             ///< Divisions and loads that can trap, mostly behind a guard.
  bool asserts = true;           ///< `cf.assert`, failing on some inputs.
  bool shared_constants = true;  ///< One constant serves many uses, at any depth.
  bool tensorflow = false;       ///< `tf_device.cluster`, `tf.Assert` and `tf.If`.
  bool opaque_regions = false;   ///< `tf.IfRegion`, which the interpreter runs and the adapter does not know.
  bool views = false;            ///< Casts and copies of cells, and cells that a region yields.
  bool attributes = false;       ///< Attributes that mean nothing.
  bool dead_cycles = false;      ///< Uses before their definitions, in unreachable blocks.
  bool mentions = false;         ///< Functions, twins among them, that are named other than by a call.
  bool risky = false;            ///< More asserts and traps, and loads that go stale before their use.
  bool buffers = false;  ///< Runs of accesses to several allocations, through views and in-place results.
};

/// A module whose entry point is `@main(i32, i32, i32) -> (i32, i32)`. Stock MLIR accepts it too, unless
/// `tensorflow` or `opaque_regions` is set: it finds no callee from inside an op that it does not know.
/// The same seed and shape give the same text with every compiler.
std::string generate_program(std::uint64_t seed, const program_shape& shape = {});

/// The program with must-follow edges between some ops of each block, constants and terminators included.
std::string with_order_edges(std::string_view text, std::uint64_t seed);

}  // namespace regraft::test
