// What the tests of sinking, hoisting and scheduling share.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/transform/motion.hpp>

#include "support/both_ways.hpp"
#include "support/refusals.hpp"
#include "support/shorthand.hpp"

namespace regraft::test {

/// Ops with the effects that the standard table has no example of.
inline void describe_test_ops(reference::adapter& ir) {
  using reference::op_shape;
  ir.add_row({.name = "t.pure", .shape = op_shape::plain, .effects = {}});
  // The interpreter would record a read of another dialect as an effect.
  ir.add_row({.name = "memref.peek", .shape = op_shape::plain, .effects = {.reads = 1}});
  ir.add_row({.name = "t.log", .shape = op_shape::plain, .effects = {.writes = 2}});
  ir.add_row({.name = "t.shuffle", .shape = op_shape::plain, .effects = {.convergent = true}});
  ir.add_row({.name = "t.bound", .shape = op_shape::plain, .effects = {}, .bound_in_place = true});
  ir.add_row({.name = "t.sealed",
              .shape = op_shape::plain,
              .effects = {},
              .regions = {.runs = frequency::exactly_once, .ordered = true}});
  ir.add_row({.name = "t.kernel",
              .shape = op_shape::plain,
              .effects = {},
              .regions = {.runs = frequency::unknown, .ordered = true, .takes_ops = true}});
}

/// In each copy of the pattern, `#` stands for its number and `+` for the next.
inline std::string repeated(std::size_t count, std::string_view pattern) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    for (const char c : pattern) {
      if (c == '#' || c == '+') {
        text += std::to_string(c == '#' ? i : i + 1);
      } else {
        text += c;
      }
    }
  }
  return text;
}

/// One type for the reports of the navigable adapter and of the bare one.
template <class Ir>
motion_report<reference::adapter> as_reference(const motion_report<Ir>& report) {
  motion_report<reference::adapter> same{.moved = {}, .copies = {}, .refusals = report.refusals};
  for (const auto& [op, from, to] : report.moved) same.moved.push_back({op, from, to});
  for (const auto& [op, from, to] : report.copies) same.copies.push_back({op, from, to});
  return same;
}

}  // namespace regraft::test
