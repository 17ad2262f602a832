// An adapter's limits on what one call may pass.
#include <doctest/doctest.h>

#include <regraft/ir/traits.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::call_limit_tests {
namespace {

struct narrow_adapter : regraft::reference::adapter {
  using adapter::adapter;
  static regraft::call_limits call_limits_in(block /*b*/) { return {.max_inputs = 5, .max_outputs = 1}; }
};

TEST_CASE("0.2: an adapter may limit its calls") {
  auto program = *regraft::reference::parse("").program;
  narrow_adapter ir{program};
  CHECK(regraft::ir_traits<narrow_adapter>::call_limits_in(ir, {}) == regraft::call_limits{5, 1});
  CHECK(regraft::call_limits{}.max_inputs == regraft::unlimited);
}

}  // namespace
}  // namespace api_0_2::call_limit_tests
