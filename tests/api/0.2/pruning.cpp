// Uses prune's options, and the printed form of an attribute.
#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/prune.hpp>

namespace api_0_2::pruning_tests {
namespace {

using namespace regraft;

constexpr const char* uncalled = R"(
  "func.func"() <{function_type = () -> (), sym_name = "f", sym_visibility = "private"}> ({
    "func.return"() : () -> ()
  }) {stage = 1} : () -> ())";

TEST_CASE("0.2: pruning functions") {
  reference::module program = reference::parse(uncalled).program.value();
  reference::adapter ir{program};
  CHECK(prune(ir, whole_program, prune_options{}).erased.functions == 0);
  CHECK(prune(ir, whole_program, {.functions = true}).erased.functions == 1);
}

TEST_CASE("0.2: an attribute that is no string") {
  using traits = ir_traits<reference::adapter>;
  reference::module program = reference::parse(uncalled).program.value();
  reference::adapter ir{program};
  reference::op* const function = reference::ops_under(*program.root).at(1);
  CHECK(traits::printed_attribute(ir, function, "stage") == "1");
  CHECK_FALSE(traits::attribute_text(ir, function, "stage"));
}

}  // namespace
}  // namespace api_0_2::pruning_tests
