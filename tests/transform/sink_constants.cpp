#include <cstddef>
#include <string>

#include <regraft/transform/sink_constants.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::sink_constants_tests {
namespace {

constexpr std::size_t any_number = ~std::size_t{0};

auto sink(std::size_t refusals = 0) {
  return [refusals](auto& ir, reference::module& program) {
    const auto report = sink_constants(ir, top_of(program));
    CHECK((refusals == any_number || report.refusals.size() == refusals));
    CHECK(sink_constants(ir, top_of(program)).copies.empty());
  };
}

TEST_CASE("each region gets one copy, and an original stays only while something outside uses it") {
  check_edit(function("pick", "(i1) -> i32", R"(
             ^bb0(%c: i1):
               %seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
               %eleven = "arith.constant"() <{value = 11 : i32}> : () -> i32
               %r = "scf.if"(%c) ({
                 %s = "arith.addi"(%seven, %seven) : (i32, i32) -> i32
                 "scf.yield"(%s) : (i32) -> ()
               }, {
                 %p = "arith.muli"(%eleven, %seven) : (i32, i32) -> i32
                 "scf.yield"(%p) : (i32) -> ()
               }) : (i1) -> i32
               %t = "arith.addi"(%r, %eleven) : (i32, i32) -> i32
               "func.return"(%t) : (i32) -> ())"),
             function("pick", "(i1) -> i32", R"(
             ^bb0(%c: i1):
               %eleven = "arith.constant"() <{value = 11 : i32}> : () -> i32
               %r = "scf.if"(%c) ({
                 %seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
                 %s = "arith.addi"(%seven, %seven) : (i32, i32) -> i32
                 "scf.yield"(%s) : (i32) -> ()
               }, {
                 %own_eleven = "arith.constant"() <{value = 11 : i32}> : () -> i32
                 %own_seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
                 %p = "arith.muli"(%own_eleven, %own_seven) : (i32, i32) -> i32
                 "scf.yield"(%p) : (i32) -> ()
               }) : (i1) -> i32
               %t = "arith.addi"(%r, %eleven) : (i32, i32) -> i32
               "func.return"(%t) : (i32) -> ())"),
             sink());
}

TEST_CASE("the region that directly holds the use gets the copy, in its entry block") {
  const auto nest = [](const std::string& outside, const std::string& inside) {
    return function("f", "() -> i32",
                    outside + R"(
        %r = "scf.execute_region"() ({
          %s = "scf.execute_region"() ({)" +
                        inside + R"(
            "cf.br"()[^next] : () -> ()
          ^next:
            "scf.yield"(%one) : (i32) -> ()
          }) : () -> i32
          "scf.yield"(%s) : (i32) -> ()
        }) : () -> i32
        "func.return"(%r) : (i32) -> ())");
  };
  const std::string one = R"(%one = "arith.constant"() <{value = 1 : i32}> : () -> i32)";
  check_edit(nest(one, ""), nest("", one), sink());
}

TEST_CASE("a region that takes no ops is reported, and the nearest one that does gets the copy") {
  const auto nest = [](const std::string& outside, const std::string& inside) {
    return function("f", "() -> ()",
                    outside + R"(
        "scf.execute_region"() ({)" +
                        inside + R"(
          "t.wrapper"() ({
            %own = "arith.constant"() <{value = 2 : i32}> : () -> i32
            "t.wrapper"() ({ "t.use"(%one, %own, %one) : (i32, i32, i32) -> () }) : () -> ()
          }) : () -> ()
          "scf.yield"() : () -> ()
        }) : () -> ()
        "func.return"() : () -> ())");
  };
  const std::string one = R"(%one = "arith.constant"() <{value = 1 : i32}> : () -> i32)";
  check_edit(nest(one, ""), nest("", one), sink(2));
}

TEST_CASE("a constant that follows its user in a graph region is sunk, and the walk ends") {
  const auto graph = [](const std::string& inside, const std::string& after) {
    return function("f", "() -> ()",
                    R"(
        "t.graph"() ({
          "tf_device.cluster"() ({)" +
                        inside + R"(
            "t.use"(%c) : (i32) -> ()
            "tf_device.return"() : () -> ()
          }) : () -> ())" +
                        after + R"(
          "t.end"() : () -> ()
        }) : () -> ()
        "func.return"() : () -> ())");
  };
  const std::string constant =
      "\n"
      R"(%c = "arith.constant"() <{value = 1 : i32}> : () -> i32)";
  check_edit(graph("", constant), graph(constant, ""), sink());
}

TEST_CASE("generated programs behave the same after sinking constants") {
  CHECK(check_generated({.programs = 60, .shape = {.tensorflow = true}}, sink(any_number)) > 0.8);
}

}  // namespace
}  // namespace regraft::test::sink_constants_tests
