// Runs the transform that docs/writing-a-transform.md builds.
#include <string>
#include <vector>

#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/pipeline.hpp>
#include <regraft/transform/cse.hpp>
#include <regraft/transform/hoist.hpp>

#include "../../examples/own-transform/forward_stores.hpp"
#include "support/both_ways.hpp"
#include "support/refusals.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::own_transform_tests {
namespace {

TEST_CASE("the manual's transform shares a model with the library's") {
  check_edit(expand("%m = alloc; store %x %m; %a = muli %x %y; for %i { %b = load %m; %c = muli %b %y; %d = "
                    "subi %c %k; store %d %m }"
                    "%m2 = alloc; store %x %m2; for %j { %e = load %m2; %f = muli %e %y; %g = subi %f %k; "
                    "assert %p; %h = addi %g %j }"),
             expand("%m = alloc; store %x %m; %a = muli %x %y; for %i { %b = load %m; %c = muli %b %y; %d = "
                    "subi %c %k; store %d %m }"
                    "%m2 = alloc; store %x %m2; %g = subi %a %k; for %j { assert %p; %h = addi %g %j }"),
             [](auto& ir, reference::module& /*program*/) {
               regraft::program_model model{ir};
               const auto report = my::forward_stores(model);
               regraft::cse(model);
               regraft::hoist(model);
               CHECK(report.forwarded == 1);
               CHECK(kinds_of(report.refusals) == std::vector{refusal_kind::effect_dependence});
             });
}

TEST_CASE("the manual's pass runs in a pipeline") {
  reference::module program = parsed(
      expand("%m = alloc; store %x %m; %a = load %m; if %p { store %y %m }; %b = load %m; print %a %b"));
  reference::adapter ir{program};
  regraft::passes::basic_host host{ir};
  const bool succeeded =
      run_pipeline(host, "my-forward-stores{explain},regraft-cse", my::my_passes<decltype(host)>());
  CHECK(succeeded);
  check_program(program, expand("%m = alloc; store %x %m; if %p { store %y %m }; %b = load %m; print %x %b"));
  REQUIRE(host.messages().size() == 2);
  CHECK(host.messages()[0].text == "forwarded stores: 1");
  CHECK(host.messages()[1].text.starts_with("'memref.load': the value is not visible"));
}

TEST_CASE("the manual's transform keeps what generated programs do") {
  const campaign plan{.programs = 60, .shape = {.effects = false, .views = true, .risky = true}};
  CHECK(check_generated(plan, [](auto& ir, reference::module& /*program*/) {
          program_model model{ir};
          my::forward_stores(model);
        }) > 0.2);
}

}  // namespace
}  // namespace regraft::test::own_transform_tests
