// The whole edits: of a function with its calls, and of a loop with its yields.
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <regraft/transform/edit_loops.hpp>
#include <regraft/transform/edit_signatures.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::edit_signatures_tests {
namespace {

using indices = std::vector<std::size_t>;
using reference::block;
using reference::op;

template <class Report>
void check_refused(const Report& report, refusal_kind kind) {
  REQUIRE(report.refusals.size() == 1);
  CHECK(reason(report.refusals[0].kind) == reason(kind));
  CHECK(report.added.empty());
}

reference::value* parameter(const reference::module& program, const std::string& function,
                            std::size_t index) {
  return body_of(program, function)->blocks.front()->arguments[index];
}

/// `@g` does not use its second parameter, and `@f` does not use the first result.
std::string caller_and_callee(bool is_private = true) {
  return function(
             "g",
             "(i32, i8, i64) -> (i64, i32), arg_attrs = [{t.a}, {t.b}, {t.c}], res_attrs = [{t.r}, {t.s}]",
             R"(
         ^bb0(%a: i32, %b: i8, %c: i64):
           "func.return"(%c, %a) : (i64, i32) -> ())",
             is_private) +
         function("f", "(i32, i8, i64) -> i32", R"(
         ^bb0(%x: i32, %y: i8, %z: i64):
           %p:2 = "func.call"(%x, %y, %z) <{callee = @g}> : (i32, i8, i64) -> (i64, i32)
           %q:2 = "func.call"(%p#1, %y, %z) <{callee = @g}> : (i32, i8, i64) -> (i64, i32)
           "func.return"(%q#1) : (i32) -> ())");
}

TEST_CASE("a parameter and a result are erased with their attributes, at every call and return") {
  check_edit(caller_and_callee(),
             private_function("g", "(i32) -> i32, arg_attrs = [{t.a}], res_attrs = [{t.s}]", R"(
             ^bb0(%a: i32):
               "func.return"(%a) : (i32) -> ())") +
                 function("f", "(i32, i8, i64) -> i32", R"(
             ^bb0(%x: i32, %y: i8, %z: i64):
               %p = "func.call"(%x) <{callee = @g}> : (i32) -> i32
               %q = "func.call"(%p) <{callee = @g}> : (i32) -> i32
               "func.return"(%q) : (i32) -> ())"),
             [](auto& ir, reference::module& program) {
               CHECK(erase_function_results(ir, body_of(program, "g"), indices{0}).function ==
                     body_of(program, "g"));
               CHECK(erase_parameters(ir, body_of(program, "g"), indices{2, 1, 2}).refusals.empty());
             });
}

TEST_CASE("parameters and results are permuted with their attributes") {
  check_edit(
      caller_and_callee(),
      private_function(
          "g", "(i64, i32, i8) -> (i32, i64), arg_attrs = [{t.c}, {t.a}, {t.b}], res_attrs = [{t.s}, {t.r}]",
          R"(
             ^bb0(%c: i64, %a: i32, %b: i8):
               "func.return"(%a, %c) : (i32, i64) -> ())") +
          function("f", "(i32, i8, i64) -> i32", R"(
             ^bb0(%x: i32, %y: i8, %z: i64):
               %p:2 = "func.call"(%z, %x, %y) <{callee = @g}> : (i64, i32, i8) -> (i32, i64)
               %q:2 = "func.call"(%z, %p#0, %y) <{callee = @g}> : (i64, i32, i8) -> (i32, i64)
               "func.return"(%q#0) : (i32) -> ())"),
      [](auto& ir, reference::module& program) {
        CHECK(permute_parameters(ir, body_of(program, "g"), indices{2, 0, 1}).refusals.empty());
        CHECK(permute_function_results(ir, body_of(program, "g"), indices{1, 0}).refusals.empty());
      });
}

TEST_CASE("a new parameter takes a value from each call, and a new result one from each return") {
  check_edit(
      caller_and_callee(),
      private_function("g",
                       "(i32, i8, i64, i32) -> (i64, i32, i32), arg_attrs = [{t.a}, {t.b}, {t.c}, {}], "
                       "res_attrs = [{t.r}, {t.s}, {}]",
                       R"(
             ^bb0(%a: i32, %b: i8, %c: i64, %new: i32):
               "func.return"(%c, %a, %new) : (i64, i32, i32) -> ())") +
          function("f", "(i32, i8, i64) -> i32", R"(
             ^bb0(%x: i32, %y: i8, %z: i64):
               %p:3 = "func.call"(%x, %y, %z, %x) <{callee = @g}> : (i32, i8, i64, i32) -> (i64, i32, i32)
               %q:3 = "func.call"(%p#1, %y, %z, %p#1) <{callee = @g}> : (i32, i8, i64, i32) -> (i64, i32, i32)
               "func.return"(%q#1) : (i32) -> ())"),
      [](auto& ir, reference::module& program) {
        auto* const g = body_of(program, "g");
        const auto added = add_parameter(ir, g, parameter(program, "f", 0), [](op* call) {
                             return call->operands[0];
                           }).added;
        REQUIRE(added == std::vector{parameter(program, "g", 3)});
        const auto report = add_function_result(ir, g, added[0], [&](block* /*exit*/) { return added[0]; });
        CHECK(report.added == std::vector{op_named(program, "func.call", 0)->results[2],
                                          op_named(program, "func.call", 1)->results[2]});
      });
}

TEST_CASE("a bad index, order or value is refused before any call has changed") {
  check_untouched(caller_and_callee(), [](auto& ir, reference::module& program) {
    using enum refusal_kind;
    auto* const g = body_of(program, "g");
    check_refused(erase_parameters(ir, g, indices{1, 3}), index_out_of_range);
    check_refused(erase_parameters(ir, g, indices{1, 2}), still_in_use);
    check_refused(erase_function_results(ir, g, indices{0, 1}), still_in_use);
    check_refused(permute_parameters(ir, g, indices{1, 0}), wrong_length);
    check_refused(permute_parameters(ir, g, indices{1, 0, 1}), repeated_index);
    check_refused(permute_function_results(ir, g, indices{2, 0}), index_out_of_range);

    auto* const x = parameter(program, "f", 0);
    op* const second = op_named(program, "func.call", 1);
    for (auto* const wrong : {parameter(program, "f", 1), second->results[1], parameter(program, "g", 0)}) {
      check_refused(add_parameter(ir, g, x, [&](op* call) { return call == second ? wrong : x; }),
                    wrong->type == x->type ? not_visible : signature_mismatch);
    }
    check_refused(add_function_result(ir, g, x, [&](block* /*exit*/) { return x; }), not_visible);
  });
}

TEST_CASE("a function that is public, external or mentioned keeps its signature") {
  const auto refuses = [](auto& ir, reference::module& program) {
    check_refused(erase_parameters(ir, body_of(program, "g"), indices{1}), refusal_kind::unknown_callers);
  };
  check_untouched(caller_and_callee(false), refuses);
  check_untouched(private_function("g", "(i32, i32) -> ()"), refuses);
  check_untouched(caller_and_callee() + R"("test.table"() {hook = @g} : () -> ())", refuses);
}

TEST_CASE("a value from a block that does not dominate a call cannot be passed to it") {
  check_untouched(
      private_function("g", "() -> ()", R"("func.return"() : () -> ())") + function("f", "(i1) -> ()", R"(
                  ^bb0(%c: i1):
                    "cf.cond_br"(%c)[^side, ^end] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
                  ^side:
                    %v = "arith.constant"() <{value = 1 : i32}> : () -> i32
                    "cf.br"()[^end] : () -> ()
                  ^end:
                    "func.call"() <{callee = @g}> : () -> ()
                    "func.return"() : () -> ())"),
      [](auto& ir, reference::module& program) {
        auto* const v = op_named(program, "arith.constant")->results[0];
        check_refused(add_parameter(ir, body_of(program, "g"), v, [&](op* /*call*/) { return v; }),
                      refusal_kind::not_visible);
      });
}

std::string with_loop(const std::string& body) {
  return function("f", "(i64, i1, index) -> ()",
                  "^bb0(%x: i64, %c: i1, %n: index):" + body + R"( "func.return"() : () -> ())");
}

/// Adding `%x` turns `without` into `with`, and erasing it again, by argument or by result, turns it back.
void check_carrying(const std::string& name, const std::string& without, const std::string& with) {
  for (const int step : {0, 1, 2}) {
    check_edit(
        with_loop(without), with_loop(step == 0 ? with : without), [&](auto& ir, reference::module& program) {
          op* const loop = op_named(program, name);
          const auto report = add_carried(ir, loop, parameter(program, "f", 0));
          REQUIRE(report.added.size() == loop->regions.size() + 1);
          if (step > 0)
            CHECK(erase_carried(ir, loop, step == 1 ? report.added.front() : report.added.back()).op == loop);
        });
  }
}

TEST_CASE("a counted loop gains and loses its init, argument, yield and result together") {
  check_carrying("scf.for", R"("scf.for"(%n, %n, %n) ({
                               ^bb0(%i: index):
                                 "scf.yield"() : () -> ()
                               }) : (index, index, index) -> ())",
                 R"(%r = "scf.for"(%n, %n, %n, %x) ({
                    ^bb0(%i: index, %a: i64):
                      "scf.yield"(%a) : (i64) -> ()
                    }) : (index, index, index, i64) -> i64)");
}

TEST_CASE("a loop with control tokens carries a new value through both regions, before its tokens") {
  check_carrying("tfg.WhileRegion", R"(
                   %t = "test.token"() : () -> !tf_type.control
                   %done = "tfg.WhileRegion"(%t) <{operandSegmentSizes = array<i32: 0, 1>}> ({
                     "tfg.condition"(%c, %t) : (i1, !tf_type.control) -> ()
                   }, {
                     "tfg.yield"(%t) : (!tf_type.control) -> ()
                   }) {body_arg_attrs = [], res_attrs = []} : (!tf_type.control) -> !tf_type.control)",
                 R"(
                   %t = "test.token"() : () -> !tf_type.control
                   %r:2 = "tfg.WhileRegion"(%x, %t) <{operandSegmentSizes = array<i32: 1, 1>}> ({
                   ^bb0(%a: i64, %ta: !tf_type.control):
                     "tfg.condition"(%c, %a, %t) : (i1, i64, !tf_type.control) -> ()
                   }, {
                   ^bb0(%b: i64, %tb: !tf_type.control):
                     "tfg.yield"(%b, %t) : (i64, !tf_type.control) -> ()
                   }) {body_arg_attrs = [{}], res_attrs = [{}]}
                     : (i64, !tf_type.control) -> (i64, !tf_type.control))");
}

TEST_CASE("a value in use, an induction variable, a late init and an op that is no loop are refused") {
  check_untouched(with_loop(R"(
                    %r:2 = "scf.for"(%n, %n, %n, %x, %x) ({
                    ^bb0(%i: index, %a: i64, %b: i64):
                      "test.effect"(%a) : (i64) -> ()
                      "scf.yield"(%b, %x) : (i64, i64) -> ()
                    }) : (index, index, index, i64, i64) -> (i64, i64)
                    %late = "scf.execute_region"() ({ "scf.yield"(%x) : (i64) -> () }) : () -> i64)"),
                  [](auto& ir, reference::module& program) {
                    using enum refusal_kind;
                    op* const loop = op_named(program, "scf.for");
                    op* const scope = op_named(program, "scf.execute_region");
                    const auto arguments = loop->regions[0]->blocks.front()->arguments;
                    check_refused(erase_carried(ir, loop, loop->results[0]), still_in_use);
                    check_refused(erase_carried(ir, loop, loop->results[1]), still_in_use);
                    check_refused(erase_carried(ir, loop, arguments[0]), not_carried);
                    for (auto* const init : {scope->results[0], loop->results[0], arguments[1]}) {
                      check_refused(add_carried(ir, loop, init), not_visible);
                    }
                    check_refused(add_carried(ir, scope, loop->results[0]), not_a_loop);
                  });
}

TEST_CASE("generated programs behave the same after every whole edit that is not refused") {
  const auto reversed = [](std::size_t size) {
    indices order(size);
    std::iota(order.rbegin(), order.rend(), 0);
    return order;
  };
  CHECK(check_generated({.programs = 40}, [&](auto& ir, reference::module& program) {
          for (const char* name : {"scf.for", "scf.while"}) {
            for (op* const loop : ops_named(program, name)) {
              CHECK(add_carried(ir, loop, loop->operands[0]).refusals.empty());
              erase_carried(ir, loop, loop->results[0]);
            }
          }
          for (op* const definition : ops_named(program, "func.func")) {
            auto* const body = definition->regions[0];
            if (body->blocks.empty()) continue;
            permute_parameters(ir, body, reversed(body->blocks.front()->arguments.size()));
            permute_function_results(ir, body, reversed(ir.result_count(body)));
            erase_function_results(ir, body, indices{0});
            erase_parameters(ir, body, indices{0});
          }
        }) > 0.9);
}

}  // namespace
}  // namespace regraft::test::edit_signatures_tests
