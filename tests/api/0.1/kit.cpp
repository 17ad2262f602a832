// The conformance kit, which the minimal adapter must go on passing.
#include <set>

#include <doctest/doctest.h>

#include <regraft/testing/conformance.hpp>

#include "minimal_adapter.hpp"

namespace api_0_1::kit_tests {
namespace {

using namespace regraft::testing;
using enum law;

TEST_CASE_FIXTURE(fixture, "0.1: the minimal adapter keeps the laws") {
  const conformance_report<adapter> report =
      check_adapter(ir, conformance_options{.max_trials = 4, .wrapper_kind = "scope"});
  CHECK(report.message() == "");
  CHECK(report.has_checked(function_fits));
  const std::set laws{one_parent,        one_definition,     operands_in_scope, successors_in_region,
                      facts_hold,        stable_handles,     indexed_agrees,    parents_agree,
                      definitions_agree, uses_agree,         cursor_agrees,     move_moves,
                      set_use_sets,      clone_is_deep,      erase_erases,      function_fits,
                      wrapper_fits,      inputs_are_added,   links_fit,         calls_fit,
                      sameness_holds,    lists_follow_slots, functions_merge};
  CHECK(laws.contains(report.checked.at(0)));
}

TEST_CASE_FIXTURE(fixture, "0.1: a broken law is reported") {
  bodies[no].nodes.push_back(two);
  const conformance_report<adapter>::finding found = check_adapter(ir).violation.value();
  CHECK((found.broken == one_parent && found.member == "ops" && found.op == two && !found.message.empty()));
}

}  // namespace
}  // namespace api_0_1::kit_tests
