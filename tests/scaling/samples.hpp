// Programs of the reference IR at any size: ten shapes, each in a setting that gives a transform work.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::scaling {

enum class shape : std::uint8_t {
  small_regions,
  chain,
  fan,
  shared_constant,
  diamonds,
  effects,
  nest,
  blocks,
  functions,
  phases,
};

inline constexpr std::array<std::string_view, 10> shape_names{
    "regions", "chain", "fan", "constant", "diamonds", "effects", "nest", "blocks", "functions", "phases"};

/// A nest has a level for each four ops that are asked for.
inline constexpr std::size_t ops_a_level = 4;

/// What stands around the shape, in each of its functions.
enum class frame : std::uint8_t {
  none,
  cluster,
  loop,      ///< The shape is invariant in it.
  one_arm,   ///< After the shape comes a conditional, with the only use of its result.
  two_arms,  ///< The same, with a use in each arm.
  twice,     ///< Two copies at half the size. The result of the second is unused.
  similar,   ///< The same, but the second has another constant.
  lists,     ///< After the shape come ops whose lists grow with the program: see `long_lists`.
};

/// What the shape's values pass through, about every eighth op.
enum class insert : std::uint8_t {
  none,
  cluster,      ///< It captures a value and a constant.
  tied,         ///< A cluster that captures a value which cannot be passed in.
  conditional,  ///< One arm uses a value from just before it.
  loop,         ///< It holds an invariant op, and carries a value that nothing needs.
  assertion,    ///< Bare and under a conditional, in turns. More stand at the start of the program.
  buffers,      ///< Two large values that need not be alive together.
  call,         ///< Of `sample::leaf`.
  repeats,      ///< Two equal conditionals, each of which repeats an op from before them.
  branches,     ///< An `scf.execute_region` with a loop of one block, which has no preheader.
  scope,        ///< An `scf.execute_region` that is otherwise like the cluster.
};

struct setting {
  frame around = frame::none;
  insert inside = insert::none;

  friend bool operator==(const setting&, const setting&) = default;
};

/// Each has an entry for every eighth op of the program.
struct long_lists {
  reference::op* loop = nullptr;      ///< Each value that it carries is only passed on to the next.
  reference::op* cast = nullptr;      ///< Its operands may be erased, and it takes no new result.
  reference::op* function = nullptr;  ///< Only its first parameter is in use, and none of its results.
};

struct sample {
  reference::module program;
  /// In each function that holds a part of the shape, the region that does so directly.
  std::vector<reference::region*> homes;
  /// `(i32, i32, i32) -> (i32, i32)`. The last of each list is unused.
  reference::op* leaf = nullptr;
  long_lists lists;
};

/// A valid program of about `ops` ops.
sample make_sample(shape kind, setting wanted, std::size_t ops);

}  // namespace regraft::scaling
