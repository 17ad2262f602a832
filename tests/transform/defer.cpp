#include <array>
#include <span>
#include <string>
#include <string_view>

#include <regraft/transform/defer_asserts.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::defer_tests {
namespace {

auto defer_the_asserts(bool cross_effects) {
  return [cross_effects](auto& ir, reference::module& program) {
    static constexpr std::array<std::string_view, 2> names{"then_branch", "else_branch"};
    const auto run = [&] {
      return defer_asserts(
          ir, top_of(program),
          [](reference::op* op) { return op->name == "tf.Assert" || op->name == "cf.assert"; },
          {.cross_effects = cross_effects},
          [](reference::op* op) { return std::span{names}.first(op->name == "tf.If" ? 2 : 0); });
    };
    run();
    CHECK(run().moved.empty());
  };
}

constexpr tolerance later{.later_asserts = true};

/// `@f(%ok, %a, %cell)`, made of these lines.
std::string body(std::initializer_list<std::string_view> lines) {
  std::string text = "^bb0(%ok: i1, %a: i32, %cell: memref<i32>):\n";
  for (const auto line : lines) text.append(line).append("\n");
  return function("f", "(i1, i32, memref<i32>) -> ()", text + R"("func.return"() : () -> ())");
}

constexpr std::string_view tf_assert = R"("tf.Assert"(%ok) : (i1) -> ())";
constexpr std::string_view cf_assert = R"("cf.assert"(%ok) <{msg = "no"}> : (i1) -> ())";
constexpr std::string_view add = R"(%sum = "arith.addi"(%a, %a) : (i32, i32) -> i32)";
constexpr std::string_view divide = R"(%ratio = "arith.divsi"(%a, %a) : (i32, i32) -> i32)";
constexpr std::string_view store = R"("memref.store"(%a, %cell) : (i32, memref<i32>) -> ())";

TEST_CASE("asserts go to the end in their order, across effects when asked") {
  check_edit(body({tf_assert, add, cf_assert, divide, store}),
             body({add, divide, store, tf_assert, cf_assert}), defer_the_asserts(true));
}

TEST_CASE("otherwise an assert stops at an effect or a possible trap") {
  check_edit(body({cf_assert, add, divide, store}), body({add, cf_assert, divide, store}),
             defer_the_asserts(false));
  check_edit(body({tf_assert, add, cf_assert, store}), body({add, tf_assert, cf_assert, store}),
             defer_the_asserts(false));
}

TEST_CASE("a conditional goes too if its branch functions only assert, in any block") {
  const auto conditional = [](const std::string& branch) {
    return R"("tf.If"(%ok) {else_branch = @idle, then_branch = @)" + branch + "} : (i1) -> ()";
  };
  const std::string branches = private_function("idle", "() -> ()", R"("func.return"() : () -> ())") +
                               private_function("guards", "() -> ()", R"(
                                 %no = "arith.constant"() <{value = false}> : () -> i1
                                 "tf.Assert"(%no) : (i1) -> ()
                                 "func.return"() : () -> ())") +
                               private_function("logs", "() -> ()", R"(
                                 "cf.br"()[^late] : () -> ()
                               ^late:
                                 "tf.Print"() : () -> ()
                                 "func.return"() : () -> ())") +
                               private_function("again", "() -> ()", R"(
                                 "func.call"() <{callee = @again}> : () -> ()
                                 "func.return"() : () -> ())") +
                               private_function("elsewhere", "() -> ()");
  check_edit(body({conditional("guards"), conditional("logs"), conditional("again"), conditional("elsewhere"),
                   store}) +
                 branches,
             body({conditional("logs"), conditional("again"), conditional("elsewhere"), store,
                   conditional("guards")}) +
                 branches,
             defer_the_asserts(true));
}

TEST_CASE("a conditional with regions goes too, unless it stores or its result is used") {
  const auto conditional = [](std::string_view line) {
    return R"("scf.if"(%ok) ({)" + std::string{line} +
           "\n"
           R"("scf.yield"() : () -> () }, {}) : (i1) -> ())";
  };
  const std::string_view used = R"(
      %r = "scf.if"(%ok) ({
        "tf.Assert"(%ok) : (i1) -> ()
        "scf.yield"(%a) : (i32) -> ()
      }, { "scf.yield"(%a) : (i32) -> () }) : (i1) -> i32
      "t.unrelated"() : () -> ()
      "t.use"(%r) : (i32) -> ())";
  check_edit(body({conditional(cf_assert), conditional(store), used}),
             body({conditional(store), used, conditional(cf_assert)}), defer_the_asserts(true));
}

TEST_CASE("any op can be deferred, as far as its first user at any depth, which the report names") {
  const std::string_view user = R"(
      "scf.execute_region"() ({
        "t.use"(%sum) : (i32) -> ()
        "scf.yield"() : () -> ()
      }) : () -> ())";
  check_edit(body({add, store, user, divide}), body({store, add, user, divide}),
             [](auto& ir, reference::module& program) {
               auto* const sum = op_named(program, "arith.addi");
               const auto report = defer(ir, sum->parent, [&](reference::op* op) { return op == sum; },
                                         {.cross_effects = true});
               CHECK(report.moved == std::vector{sum});
               REQUIRE(report.refusals.size() == 1);
               CHECK(describe(ir, report.refusals[0]) ==
                     "'arith.addi': a value links it to an op in the way ('scf.execute_region')");
             });
}

TEST_CASE("generated programs behave the same after deferring") {
  CHECK(check_generated({.programs = 100, .shape = {.tensorflow = true}}, defer_the_asserts(false)) > 0.1);
  CHECK(check_generated({.programs = 100, .shape = {.tensorflow = true}, .allowed = later},
                        defer_the_asserts(true)) > 0.1);
  CHECK(check_generated({.programs = 60}, [](auto& ir, reference::module& program) {
          int count = 0;
          defer(ir, *regraft::entry_block(ir, body_of(program, "main")),
                [&](reference::op* /*op*/) { return ++count % 3 == 0; });
        }) > 0.5);
}

}  // namespace
}  // namespace regraft::test::defer_tests
