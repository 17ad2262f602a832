// Random programs of one block, for the tests of partitioning.
#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

#include <regraft/reference/ir.hpp>

#include "support/snippets.hpp"

namespace regraft::test::graphs {

/// A number that depends only on where the op stands in the text, so that every copy of a program agrees.
inline std::uint32_t lot(const reference::op* subject, std::uint32_t salt) {
  return static_cast<std::uint32_t>((((subject->source.line * 131ULL) + salt) * 0x9E3779B97F4A7C15ULL) >>
                                    40U);
}

/// One block of arithmetic, loads, stores and conditionals, with uses both near and far.
/// With `sparse`, half the operands are parameters, so that many ops are independent.
inline std::string random_graph(std::uint32_t seed, std::uint32_t size, bool sparse = false) {
  std::mt19937 random{seed};
  const auto below = [&](std::uint32_t bound) { return static_cast<std::uint32_t>(random() % bound); };
  const std::uint32_t reach = 2 + below(size);
  const std::uint32_t effect_odds = 6 + below(40);
  std::string text = R"(^bb0(%v0: i32, %v1: i32, %v2: i32):
    %cell = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    "memref.store"(%v0, %cell) : (i32, memref<i32>) -> ()
    %go = "arith.cmpi"(%v1, %v2) <{predicate = 2 : i64}> : (i32, i32) -> i1
  )";
  for (std::uint32_t i = 3; i < size; ++i) {
    const auto earlier = [&] {
      if (sparse && below(2) == 0) return "%v" + std::to_string(below(3));
      return "%v" + std::to_string(i - 1 - below(std::min(i, below(8) == 0 ? i : reach)));
    };
    const std::string a = earlier();
    const std::string b = earlier();
    const std::uint32_t kind = below(effect_odds);
    if (kind == 0) text.append("\"memref.store\"(").append(a).append(", %cell) : (i32, memref<i32>) -> ()\n");
    text.append("%v").append(std::to_string(i));
    if (kind == 1) {
      text.append(" = \"memref.load\"(%cell) : (memref<i32>) -> i32\n");
    } else if (kind == 2) {
      text.append(" = \"scf.if\"(%go) ({\n%n = \"arith.muli\"(").append(a).append(", ").append(a);
      text.append(") : (i32, i32) -> i32\n\"scf.yield\"(%n) : (i32) -> ()\n}, {\n\"scf.yield\"(").append(b);
      text.append(") : (i32) -> ()\n}) : (i1) -> i32\n");
    } else if (kind == 3) {
      text.append(" = \"arith.constant\"() <{value = 7 : i32}> : () -> i32\n");
    } else {
      text.append(" = \"arith.subi\"(").append(a).append(", ").append(b).append(") : (i32, i32) -> i32\n");
    }
  }
  text += "\"func.return\"(%v" + std::to_string(size - 1) + ", %v" + std::to_string(size - 2) +
          ") : (i32, i32) -> ()";
  return function("main", "(i32, i32, i32) -> (i32, i32)", text);
}

}  // namespace regraft::test::graphs
