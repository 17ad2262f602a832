#include <algorithm>
#include <cstddef>
#include <string>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/transform/inline.hpp>

#include "support/programs.hpp"
#include "support/small_stack.hpp"
#include "support/snippets.hpp"

namespace regraft::test::inline_tests {
namespace {

/// Adds its parameter to itself, and then passes the sum through `calls` calls of `callee`.
std::string step(const std::string& callee, int calls) {
  std::string body = R"(^entry(%x: i32): %v0 = "arith.addi"(%x, %x) : (i32, i32) -> i32 )";
  for (int i = 0; i < calls; ++i) {
    body.append("%v").append(std::to_string(i + 1)).append(R"( = "func.call"(%v)").append(std::to_string(i));
    body.append(") <{callee = @").append(callee).append("}> : (i32) -> i32 ");
  }
  return body.append(R"("func.return"(%v)").append(std::to_string(calls)).append(") : (i32) -> ()");
}

/// `main` calls `f0`, each `fN` calls the next, and the last calls `last_callee` if that has a name.
reference::module chain(int length, int calls, const std::string& last_callee = {}) {
  std::string text = function("main", "(i32) -> i32", step("f0", 1));
  for (int i = 0; i < length; ++i) {
    const std::string callee = i + 1 < length ? "f" + std::to_string(i + 1) : last_callee;
    text +=
        private_function("f" + std::to_string(i), "(i32) -> i32", step(callee, callee.empty() ? 0 : calls));
  }
  return parsed(text);
}

std::size_t size_of(const reference::module& program) { return reference::ops_under(*program.root).size(); }

bool has_refusal(const inline_report<reference::adapter>& report, refusal_kind kind) {
  return std::ranges::any_of(report.refusals, [&](const auto& each) { return each.kind == kind; });
}

TEST_CASE("calls that double at every level are inlined only as far as the budget allows") {
  reference::module program = chain(80, 2);
  const std::size_t before = size_of(program);
  reference::adapter ir{program};
  const auto report = inline_calls(ir, {.max_growth = 2000});
  CHECK(has_refusal(report, refusal_kind::too_much_growth));
  CHECK(size_of(program) > before + 500);
  CHECK(size_of(program) <= before + 2000);
  CHECK(faults_of(program).empty());
}

TEST_CASE("a small tree of calls is inlined whole, and computes the same") {
  reference::module program = chain(4, 2);
  const std::string expected = run_of(program, "main", {3});
  reference::adapter ir{program};
  CHECK(inline_calls(ir).erased_functions == 4);
  CHECK(ops_named(program, "arith.addi").size() == 16);
  CHECK(run_of(program, "main", {3}) == expected);
}

TEST_CASE("a long chain of calls needs neither a deep stack nor a copy at each level") {
  on_small_stack([] {
    constexpr int length = 5000;
    reference::module program = chain(length, 1);
    const std::size_t ids = program.op_id_bound();
    reference::adapter ir{program};
    CHECK(inline_calls(ir).erased_functions == length);
    CHECK(ops_named(program, "arith.addi").size() == length + 1);
    CHECK(program.op_id_bound() < 2 * ids);
  });
}

TEST_CASE("a function that calls itself through others stays, and what leads to it is inlined") {
  reference::module program = chain(4, 1, "f2");
  reference::adapter ir{program};
  const auto report = inline_calls(ir);
  CHECK(report.erased_functions == 2);
  CHECK(has_refusal(report, refusal_kind::recursive));
  CHECK(ops_named(program, "func.call").size() == 3);
  CHECK(faults_of(program).empty());
}

}  // namespace
}  // namespace regraft::test::inline_tests
