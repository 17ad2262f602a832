// Short names for the tests of partitioning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/partition_plan.hpp>
#include <regraft/passes/settings.hpp>
#include <regraft/reference/adapter.hpp>

#include "support/refusals.hpp"
#include "support/snippets.hpp"

namespace regraft::test {

using reference_plan = partition_plan_t<reference::adapter>;
using reference_options = partition_options_t<reference::adapter>;

/// `@main(%x: i32, %y: i32) -> i32`, which runs `body` and returns `%r`.
inline std::string main_of(const std::string& body) {
  return function("main", "(i32, i32) -> i32",
                  "^bb0(%x: i32, %y: i32):" + body + "\n\"func.return\"(%r) : (i32) -> ()");
}

/// Accepts the ops in a list such as `scf.for,arith.*`.
inline auto named(std::string_view names) {
  return [list = passes::name_list{names}](reference::op* op) { return list.matches(op->name); };
}

}  // namespace regraft::test
