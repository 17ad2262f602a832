// The planner and the outliners keep within an adapter's `call_limits_in`.
#include <string>
#include <vector>

#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"

namespace regraft::test::call_limit_tests {
namespace {

using enum refusal_kind;

template <class Base>
struct limited : Base {
  limited(const Base& base, call_limits limits) : Base(base), limits_(limits) {}
  call_limits call_limits_in(reference::block* /*place*/) { return limits_; }

 private:
  call_limits limits_;
};

/// Together, the two sums have two inputs and two outputs.
std::string two_sums() {
  return main_of(R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.addi"(%a, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%a, %b) : (i32, i32) -> i32)");
}

TEST_CASE("groups grow only as far as a call can pass their values") {
  const auto expect = [](call_limits limits, std::size_t groups) {
    check_behaviour(two_sums(), both_ways([=](auto& plain, reference::module& program) {
                      limited ir{plain, limits};
                      const auto plan = plan_partition(ir, top_of(program), named("arith.addi"));
                      CHECK(regraft::apply(ir, plan).groups.size() == groups);
                    }));
  };
  expect({.max_inputs = 2, .max_outputs = 2}, 1);
  expect({.max_outputs = 1}, 2);
  expect({.max_inputs = 1}, 0);
}

TEST_CASE("a plan that was made without the limits is refused") {
  check_untouched(two_sums(), [](auto& plain, reference::module& program) {
    const auto plan = plan_partition(plain, top_of(program), named("arith.addi"));
    limited ir{plain, {.max_outputs = 1}};
    CHECK(kinds_of(regraft::apply(ir, plan).refusals) == std::vector{too_many_outputs});
  });
}

TEST_CASE("an op or a region with too wide a boundary is not outlined") {
  check_untouched(two_sums(), [](auto& plain, reference::module& program) {
    limited ir{plain, {.max_inputs = 1}};
    CHECK(kinds_of(outline_op(ir, op_named(program, "arith.muli")).refusals) == std::vector{too_many_inputs});
    CHECK(kinds_of(outline_region(ir, body_of(program, "main")).refusals) == std::vector{too_many_inputs});
  });
}

}  // namespace
}  // namespace regraft::test::call_limit_tests
