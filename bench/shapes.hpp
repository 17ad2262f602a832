// The programs that the rows run on. All arithmetic is on i32.
#pragma once

#include <cstdint>

#include "mlir_sides.hpp"

namespace regraft::bench {

/// What holds the regions of a shape.
enum class holder : std::uint8_t {
  scope,        ///< `scf.execute_region`
  cluster,      ///< An unregistered op.
  conditional,  ///< `scf.if`, whose other arm only yields.
  loop,         ///< `scf.for`, with a carried value and an unknown bound.
};

/// A chain of regions of 12 ops, in functions of 100 regions. Each region reads the result before it, a
/// constant of its own, and a value computed for it alone; half of its ops depend on those last two only.
shape small_regions(holder kind, int ops);

/// One function of such regions, in which every op reads the same constant.
shape shared_constant(holder kind, int ops);
/// The same, but only two ops of each region use the constant.
shape lightly_shared_constant(holder kind, int ops);

/// One region, each op of which reads another value from above.
shape many_captures(holder kind, int ops);

/// One nest. Each level has the ops of several small regions, and reads a constant and a value from the top.
shape deep_nest(holder kind, int ops, int depth);

/// One nest, in which every op reads a value that the level around it computes and also needs itself.
shape nest_of_captures(holder kind, int ops, int depth);

/// A chain in the module's own block, which is a graph region.
shape flat_chain(int ops, bool reversed);

/// Small regions, with dead ops and, in each conditional and loop, a result that nothing reads.
shape with_dead_values(int ops);

/// Small regions, each of which computes four ops again that stand before it. No op is dead.
shape with_duplicates(int ops);

/// Private functions of 10 ops, each called once. Each has a parameter that it ignores if `dead_parameters`.
/// They have `kinds` different bodies between them.
shape called_functions(int ops, int kinds, bool dead_parameters);

/// One function of equal layers, each with a weight of its own. An op reads the one before it, and one of the
/// eight before that.
shape equal_layers(int layers, int ops_each);

}  // namespace regraft::bench
