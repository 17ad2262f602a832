// The laws on storage, order and loops, and the row of an in-place op.
#include <doctest/doctest.h>

#include <regraft/reference/op_table.hpp>
#include <regraft/testing/conformance.hpp>

#include "../0.1/minimal_adapter.hpp"

namespace api_0_2::storage_law_tests {
namespace {

TEST_CASE_FIXTURE(api_0_1::fixture,
                  "0.2: an adapter that says nothing of storage is held to none of its laws") {
  using enum regraft::testing::law;
  const auto report = regraft::testing::check_adapter(ir, {.max_trials = 0});
  CHECK(report.message() == "");
  CHECK(report.has_checked(loops_carry));
  for (const auto unused : {storage_fits, accesses_fit, conflicts_agree, order_holds})
    CHECK_FALSE(report.has_checked(unused));
}

TEST_CASE("0.2: a row says that an op works in place") {
  CHECK(regraft::reference::op_table{}.find("regraft.add_in_place").memory ==
        regraft::reference::memory_role::in_place);
}

}  // namespace
}  // namespace api_0_2::storage_law_tests
