#include <algorithm>
#include <string>
#include <vector>

#include <regraft/transform/isolate.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::isolate_tests {
namespace {

/// Isolates the ops of one name, and checks that all but `refusals` of them then capture nothing.
auto isolate_named(std::string name, std::string cloned_prefix, std::optional<std::size_t> refusals = 0) {
  return [name = std::move(name), prefix = std::move(cloned_prefix), refusals](auto& ir,
                                                                               reference::module& program) {
    const auto report = isolate_if(
        ir, top_of(program), [&](reference::op* op) { return op->name == name; },
        [&](reference::op* op) { return op->name.starts_with(prefix); });
    CHECK(report.refusals.size() == refusals.value_or(report.refusals.size()));
    for (reference::op* const holder : report.isolated) {
      for (reference::region* const region : holder->regions) CHECK(captures(ir, region).empty());
    }
  };
}

TEST_CASE("captures become operands, and arguments of every region, from the inside out") {
  check_edit(function("f", "(i32, f32) -> ()", R"(
             ^bb0(%a: i32, %b: f32):
               "t.box"() ({
                 "t.box"() ({ "t.use"(%b, %b) : (f32, f32) -> () }, { "t.use"(%a) : (i32) -> () }) : () -> ()
               }) : () -> ()
               "func.return"() : () -> ())"),
             function("f", "(i32, f32) -> ()", R"(
             ^bb0(%a: i32, %b: f32):
               "t.box"(%b, %a) ({
               ^bb0(%b1: f32, %a1: i32):
                 "t.box"(%b1, %a1) ({
                 ^bb0(%b2: f32, %a2: i32):
                   "t.use"(%b2, %b2) : (f32, f32) -> ()
                 }, {
                 ^bb0(%b3: f32, %a3: i32):
                   "t.use"(%a3) : (i32) -> ()
                 }) : (f32, i32) -> ()
               }) : (f32, i32) -> ()
               "func.return"() : () -> ())"),
             isolate_named("t.box", "none"));
}

TEST_CASE("a chain of picked producers is copied and erased, but a read is passed") {
  check_edit(function("f", "(memref<i32>) -> ()", R"(
             ^bb0(%cell: memref<i32>):
               %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
               %old = "memref.load"(%cell) : (memref<i32>) -> i32
               %sum = "arith.addi"(%old, %one) : (i32, i32) -> i32
               "tf_device.cluster"() ({
                 "t.use"(%sum, %one) : (i32, i32) -> ()
                 "tf_device.return"() : () -> ()
               }) : () -> ()
               "func.return"() : () -> ())"),
             function("f", "(memref<i32>) -> ()", R"(
             ^bb0(%cell: memref<i32>):
               %old = "memref.load"(%cell) : (memref<i32>) -> i32
               "tf_device.cluster"(%old) ({
               ^bb0(%passed: i32):
                 %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
                 %sum = "arith.addi"(%passed, %one) : (i32, i32) -> i32
                 "t.use"(%sum, %one) : (i32, i32) -> ()
                 "tf_device.return"() : () -> ()
               }) : (i32) -> ()
               "func.return"() : () -> ())"),
             isolate_named("tf_device.cluster", ""));
}

TEST_CASE("a cycle among the producers is broken by passing one of its values") {
  const std::string ring = R"(
      %a = "arith.addi"(%b, %b) : (i32, i32) -> i32
      %b = "arith.muli"(%a, %a) : (i32, i32) -> i32)";
  const auto graph = [&](const std::string& cluster) {
    return function("f", "() -> ()", R"("t.graph"() ({)" + ring + cluster + R"(
          "t.end"() : () -> ()
        }) : () -> ()
        "func.return"() : () -> ())");
  };
  check_edit(graph(R"(
               "tf_device.cluster"() ({
                 "t.use"(%a) : (i32) -> ()
                 "tf_device.return"() : () -> ()
               }) : () -> ())"),
             graph(R"(
               "tf_device.cluster"(%a) ({
               ^bb0(%passed: i32):
                 %b1 = "arith.muli"(%passed, %passed) : (i32, i32) -> i32
                 %a1 = "arith.addi"(%b1, %b1) : (i32, i32) -> i32
                 "t.use"(%a1) : (i32) -> ()
                 "tf_device.return"() : () -> ()
               }) : (i32) -> ())"),
             isolate_named("tf_device.cluster", "arith."));
}

TEST_CASE("an op that cannot take further operands is refused, with no copy made") {
  check_untouched(function("f", "(i1, i32) -> i32", R"(
                  ^bb0(%c: i1, %a: i32):
                    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
                    %r = "scf.if"(%c) ({ "scf.yield"(%one) : (i32) -> () }, { "scf.yield"(%a) : (i32) -> () }) : (i1) -> i32
                    "func.return"(%r) : (i32) -> ())"),
                  isolate_named("scf.if", "arith.", 1));
}

TEST_CASE("an op around a refused one is isolated from all that the refused one captures") {
  check_edit(function("f", "(i32, f32) -> ()", R"(
             ^bb0(%a: i32, %b: f32):
               "t.box"() ({
                 "t.box"() ({
                   "t.box"() ({ "t.use"(%a, %b) : (i32, f32) -> () }) {operandSegmentSizes = array<i32>} : () -> ()
                 }) {operandSegmentSizes = array<i32>} : () -> ()
               }) : () -> ()
               "func.return"() : () -> ())"),
             function("f", "(i32, f32) -> ()", R"(
             ^bb0(%a: i32, %b: f32):
               "t.box"(%a, %b) ({
               ^bb0(%a1: i32, %b1: f32):
                 "t.box"() ({
                   "t.box"() ({ "t.use"(%a1, %b1) : (i32, f32) -> () }) {operandSegmentSizes = array<i32>} : () -> ()
                 }) {operandSegmentSizes = array<i32>} : () -> ()
               }) : (i32, f32) -> ()
               "func.return"() : () -> ())"),
             isolate_named("t.box", "none", 2));
}

TEST_CASE("generated programs behave the same after isolating") {
  const campaign plan{.programs = 60, .shape = {.tensorflow = true}};
  CHECK(check_generated(plan, isolate_named("tf_device.cluster", "none")) > 0.2);
  CHECK(check_generated(plan, isolate_named("tf_device.cluster", "")) > 0.2);
  CHECK(check_generated(plan, isolate_named("scf.if", "", std::nullopt)) > 0.05);
}

}  // namespace
}  // namespace regraft::test::isolate_tests
