#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <regraft/transform/prune.hpp>

#include "support/both_ways.hpp"
#include "support/small_stack.hpp"
#include "support/snippets.hpp"

namespace regraft::test::prune_tests {
namespace {

constexpr std::size_t any_number = ~std::size_t{0};

/// Prunes the program, or one function, and checks that a second run finds nothing more.
auto pruned(std::size_t refusals = 0, std::string_view only = "") {
  return [=](auto& ir, reference::module& program) {
    const auto scope = only.empty() ? std::nullopt : std::optional{body_of(program, only)};
    const auto report = prune(ir, scope);
    CHECK((refusals == any_number || report.refusals.size() == refusals));
    CHECK(prune(ir, scope).erased == prune_counts{});
  };
}

std::string print() { return private_function("print", "(i32) -> ()"); }

/// A function of `%x` and `%y`, with a test `%c` and the bounds of a loop.
std::string with_inputs(const std::string& body) {
  return print() + function("f", "(i32, i32, i1, index, index, index) -> i32",
                            "^bb0(%x: i32, %y: i32, %c: i1, %lo: index, %hi: index, %by: index):" + body);
}

TEST_CASE("unused ops go with all that only they use, and effects stay") {
  check_edit(with_inputs(R"(
               %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
               %r = "scf.if"(%c) ({
                 %q = "arith.divsi"(%a, %y) : (i32, i32) -> i32
                 "scf.yield"(%q) : (i32) -> ()
               }, { "scf.yield"(%a) : (i32) -> () }) : (i1) -> i32
               %cell = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
               %v = "memref.load"(%cell) : (memref<i32>) -> i32
               %u = "test.effect"(%y) : (i32) -> i32
               "cf.assert"(%c) <{msg = "c"}> : (i1) -> ()
               "func.return"(%x) : (i32) -> ())"),
             with_inputs(R"(
               %u = "test.effect"(%y) : (i32) -> i32
               "cf.assert"(%c) <{msg = "c"}> : (i1) -> ()
               "func.return"(%x) : (i32) -> ())"),
             pruned());
}

TEST_CASE("an effect two regions down keeps the ops around it and its operand, but not their dead results") {
  check_edit(with_inputs(R"(
               %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
               %r = "scf.execute_region"() ({
                 "scf.if"(%c) ({
                   "func.call"(%a) <{callee = @print}> : (i32) -> ()
                   "scf.yield"() : () -> ()
                 }, {}) : (i1) -> ()
                 %m = "arith.muli"(%x, %y) : (i32, i32) -> i32
                 "scf.yield"(%m) : (i32) -> ()
               }) : () -> i32
               "func.return"(%x) : (i32) -> ())"),
             with_inputs(R"(
               %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
               "scf.execute_region"() ({
                 "scf.if"(%c) ({
                   "func.call"(%a) <{callee = @print}> : (i32) -> ()
                   "scf.yield"() : () -> ()
                 }, {}) : (i1) -> ()
                 "scf.yield"() : () -> ()
               }) : () -> ()
               "func.return"(%x) : (i32) -> ())"),
             pruned());
}

TEST_CASE("a carried value that only feeds itself goes, and one that feeds a live one stays") {
  check_edit(with_inputs(R"(
               %r:3 = "scf.for"(%lo, %hi, %by, %x, %x, %y) ({
               ^bb0(%i: index, %dead: i32, %sum: i32, %step: i32):
                 %d = "arith.muli"(%dead, %sum) : (i32, i32) -> i32
                 %s = "arith.addi"(%sum, %step) : (i32, i32) -> i32
                 "scf.yield"(%d, %s, %sum) : (i32, i32, i32) -> ()
               }) : (index, index, index, i32, i32, i32) -> (i32, i32, i32)
               "func.return"(%r#1) : (i32) -> ())"),
             with_inputs(R"(
               %r:2 = "scf.for"(%lo, %hi, %by, %x, %y) ({
               ^bb0(%i: index, %sum: i32, %step: i32):
                 %s = "arith.addi"(%sum, %step) : (i32, i32) -> i32
                 "scf.yield"(%s, %sum) : (i32, i32) -> ()
               }) : (index, index, index, i32, i32) -> (i32, i32)
               "func.return"(%r#0) : (i32) -> ())"),
             pruned());
}

TEST_CASE("a value that nested loops only pass on is replaced by its init") {
  check_edit(with_inputs(R"(
               %r = "scf.for"(%lo, %hi, %by, %x) ({
               ^bb0(%i: index, %outer: i32):
                 %q = "scf.for"(%lo, %hi, %by, %outer) ({
                 ^bb0(%j: index, %inner: i32):
                   "func.call"(%inner) <{callee = @print}> : (i32) -> ()
                   "scf.yield"(%inner) : (i32) -> ()
                 }) : (index, index, index, i32) -> i32
                 "scf.yield"(%q) : (i32) -> ()
               }) : (index, index, index, i32) -> i32
               "func.return"(%r) : (i32) -> ())"),
             with_inputs(R"(
               "scf.for"(%lo, %hi, %by) ({
               ^bb0(%i: index):
                 "scf.for"(%lo, %hi, %by) ({
                 ^bb0(%j: index):
                   "func.call"(%x) <{callee = @print}> : (i32) -> ()
                   "scf.yield"() : () -> ()
                 }) : (index, index, index) -> ()
                 "scf.yield"() : () -> ()
               }) : (index, index, index) -> ()
               "func.return"(%x) : (i32) -> ())"),
             pruned());
}

TEST_CASE("a while body that yields its arguments does not pass them on if the condition swaps them") {
  check_untouched(with_inputs(R"(
                    %r:2 = "scf.while"(%x, %y) ({
                    ^bb0(%a: i32, %b: i32):
                      %go = "arith.cmpi"(%a, %b) <{predicate = 2 : i64}> : (i32, i32) -> i1
                      "scf.condition"(%go, %b, %a) : (i1, i32, i32) -> ()
                    }, {
                    ^bb0(%p: i32, %q: i32):
                      "scf.yield"(%p, %q) : (i32, i32) -> ()
                    }) : (i32, i32) -> (i32, i32)
                    "func.return"(%r#0) : (i32) -> ())"),
                  pruned());
}

TEST_CASE("a loop body that yields an outer value other than the init is not passing it on") {
  check_untouched(with_inputs(R"(
                    %r = "scf.for"(%lo, %hi, %by, %x) ({
                    ^bb0(%i: index, %a: i32):
                      "scf.yield"(%y) : (i32) -> ()
                    }) : (index, index, index, i32) -> i32
                    "func.return"(%r) : (i32) -> ())"),
                  pruned());
}

TEST_CASE("in a cycle of blocks, dead and passed-on arguments go, and segment sizes follow") {
  check_edit(with_inputs(R"(
               "cf.br"(%x, %y, %y)[^loop] : (i32, i32, i32) -> ()
             ^loop(%n: i32, %same: i32, %dead: i32):
               %next = "arith.shrui"(%n, %same) : (i32, i32) -> i32
               %twice = "arith.addi"(%dead, %dead) : (i32, i32) -> i32
               %go = "arith.cmpi"(%next, %n) <{predicate = 1 : i64}> : (i32, i32) -> i1
               "cf.cond_br"(%go, %next, %same, %twice, %twice, %n)[^loop, ^done]
                 <{operandSegmentSizes = array<i32: 1, 3, 2>}> : (i1, i32, i32, i32, i32, i32) -> ()
             ^done(%unused: i32, %out: i32):
               "func.return"(%out) : (i32) -> ())"),
             with_inputs(R"(
               "cf.br"(%x)[^loop] : (i32) -> ()
             ^loop(%n: i32):
               %next = "arith.shrui"(%n, %y) : (i32, i32) -> i32
               %go = "arith.cmpi"(%next, %n) <{predicate = 1 : i64}> : (i32, i32) -> i1
               "cf.cond_br"(%go, %next, %n)[^loop, ^done]
                 <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, i32, i32) -> ()
             ^done(%out: i32):
               "func.return"(%out) : (i32) -> ())"),
             pruned());
}

TEST_CASE("an argument that an unknown branch feeds stays") {
  check_untouched(function("f", "(i32) -> ()", R"(
                  ^bb0(%x: i32):
                    "test.jump"(%x)[^next] : (i32) -> ()
                  ^next(%unused: i32):
                    "func.return"() : () -> ())"),
                  pruned());
}

TEST_CASE(
    "a carried value goes with its control tokens and list entries, but an argument whose token is used "
    "stays") {
  const auto loop = [](const std::string& tokens, const std::string& type) {
    return function("f", "(i32, i1) -> ()",
                    R"(
      ^bb0(%x: i32, %c: i1):
        %r:2 = "tfg.WhileRegion"(%x, %c) ({
        ^bb0(%a: i32, %go: i1, %ta: !tf_type.control, %tgo: !tf_type.control):
          %next = "test.effect"(%go) : (i1) -> i1
          "tfg.condition"(%go, %a, %next) : (i1, i32, i1) -> ()
        }, {
        ^bb0(%b: i32, %on: i1, %tb: !tf_type.control, %ton: !tf_type.control):
          "tfg.yield"(%b, %on)" +
                        tokens + ") : (i32, i1" + type + R"() -> ()
        }) {body_arg_attrs = [{b.n = 0}, {b.n = 1}], res_attrs = [{r.n = 0}, {r.n = 1}]}
          : (i32, i1) -> (i32, i1)
        "func.return"() : () -> ())");
  };
  check_edit(loop("", ""), function("f", "(i32, i1) -> ()", R"(
      ^bb0(%x: i32, %c: i1):
        %r = "tfg.WhileRegion"(%c) ({
        ^bb0(%go: i1, %tgo: !tf_type.control):
          %next = "test.effect"(%go) : (i1) -> i1
          "tfg.condition"(%go, %next) : (i1, i1) -> ()
        }, {
        ^bb0(%on: i1, %ton: !tf_type.control):
          "tfg.yield"(%on) : (i1) -> ()
        }) {body_arg_attrs = [{b.n = 1}], res_attrs = [{r.n = 1}]} : (i1) -> i1
        "func.return"() : () -> ())"),
             pruned());
  check_edit(loop(", %tb", ", !tf_type.control"), function("f", "(i32, i1) -> ()", R"(
      ^bb0(%x: i32, %c: i1):
        %r:2 = "tfg.WhileRegion"(%c) ({
        ^bb0(%go: i1, %tgo: !tf_type.control):
          %next = "test.effect"(%go) : (i1) -> i1
          "tfg.condition"(%go, %x, %next) : (i1, i32, i1) -> ()
        }, {
        ^bb0(%b: i32, %on: i1, %tb: !tf_type.control, %ton: !tf_type.control):
          "tfg.yield"(%on, %tb) : (i1, !tf_type.control) -> ()
        }) {body_arg_attrs = [{b.n = 0}, {b.n = 1}], res_attrs = [{r.n = 0}, {r.n = 1}]} : (i1) -> (i32, i1)
        "func.return"() : () -> ())"),
             pruned());
}

std::string counting_down(bool is_private) {
  return print() +
         function("down", "(i32, i32) -> (i32, i32)", R"(
         ^bb0(%n: i32, %baggage: i32):
           %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
           %half = "arith.shrui"(%n, %one) : (i32, i32) -> i32
           %more = "arith.cmpi"(%half, %n) <{predicate = 1 : i64}> : (i32, i32) -> i1
           "cf.cond_br"(%more)[^again, ^done] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
         ^again:
           %heavier = "arith.addi"(%baggage, %one) : (i32, i32) -> i32
           %r:2 = "func.call"(%half, %heavier) <{callee = @down}> : (i32, i32) -> (i32, i32)
           "func.return"(%r#0, %r#1) : (i32, i32) -> ()
         ^done:
           "func.return"(%baggage, %n) : (i32, i32) -> ())",
                  is_private) +
         function("f", "(i32) -> i32", R"(
         ^bb0(%x: i32):
           %square = "arith.muli"(%x, %x) : (i32, i32) -> i32
           %r:2 = "func.call"(%x, %square) <{callee = @down}> : (i32, i32) -> (i32, i32)
           "func.return"(%r#1) : (i32) -> ())");
}

TEST_CASE("a parameter and a result that only feed each other through recursion go, with every call") {
  check_edit(counting_down(true),
             print() + private_function("down", "(i32) -> i32", R"(
         ^bb0(%n: i32):
           %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
           %half = "arith.shrui"(%n, %one) : (i32, i32) -> i32
           %more = "arith.cmpi"(%half, %n) <{predicate = 1 : i64}> : (i32, i32) -> i1
           "cf.cond_br"(%more)[^again, ^done] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
         ^again:
           %r = "func.call"(%half) <{callee = @down}> : (i32) -> i32
           "func.return"(%r) : (i32) -> ()
         ^done:
           "func.return"(%n) : (i32) -> ())") +
                 function("f", "(i32) -> i32", R"(
         ^bb0(%x: i32):
           %r = "func.call"(%x) <{callee = @down}> : (i32) -> i32
           "func.return"(%r) : (i32) -> ())"),
             pruned());
}

TEST_CASE("a signature stays if the function is public, is mentioned, or has callers outside the scope") {
  check_untouched(counting_down(false), pruned());
  check_untouched(counting_down(true) + R"("test.table"() {entries = [{hook = @down}]} : () -> ())",
                  pruned());
  check_untouched(counting_down(true), pruned(0, "down"));
  check_untouched(counting_down(true), pruned(0, "f"));
}

TEST_CASE("a function that nothing calls keeps its body and the parameters in use") {
  check_untouched(
      private_function("tick", "() -> ()") + private_function("orphan", "(index, index, index) -> ()", R"(
                  ^bb0(%lo: index, %hi: index, %by: index):
                    "scf.for"(%lo, %hi, %by) ({
                    ^bb0(%i: index):
                      "func.call"() <{callee = @tick}> : () -> ()
                      "scf.yield"() : () -> ()
                    }) : (index, index, index) -> ()
                    "func.return"() : () -> ())"),
      pruned());
}

TEST_CASE("in a graph region a dead op may follow its user, and a dead cycle stays and is reported") {
  const std::string cycle = R"(
    %p = "arith.addi"(%q, %q) : (i32, i32) -> i32
    %q = "arith.addi"(%p, %p) : (i32, i32) -> i32)";
  check_edit(cycle + R"(
             %user = "arith.addi"(%late, %q) : (i32, i32) -> i32
             %late = "arith.constant"() <{value = 1 : i32}> : () -> i32)",
             cycle, pruned(1));
}

/// Like ONNX, it wants no op without a result; and it never changes a function's parameters.
struct choosy_adapter : reference::adapter {
  using adapter::adapter;
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the library calls an adapter by its own type.
  bool can_edit_results(op subject, slots_t<adapter> slots) {
    return !slots.empty() && adapter::can_edit_results(subject, slots);
  }
  static bool can_edit_signature(region function, slots_t<adapter> parameters, slots_t<adapter> /*results*/) {
    return parameters.size() == function->blocks.front()->arguments.size();
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

const auto pruned_choosily = [](reference::module& program) {
  choosy_adapter ir{program};
  prune(ir);
};

TEST_CASE("what the host insists on keeps its producers, and the rest still goes") {
  auto program = parsed(with_inputs(R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "arith.muli"(%x, %y) : (i32, i32) -> i32
    %r:2 = "scf.execute_region"() ({
      "func.call"(%x) <{callee = @print}> : (i32) -> ()
      "scf.yield"(%a, %b) : (i32, i32) -> ()
    }) : () -> (i32, i32)
    "func.return"(%x) : (i32) -> ())"));
  choosy_adapter ir{program};
  const auto report = prune(ir);
  check_program(program, with_inputs(R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %r = "scf.execute_region"() ({
      "func.call"(%x) <{callee = @print}> : (i32) -> ()
      "scf.yield"(%a) : (i32) -> ()
    }) : () -> i32
    "func.return"(%x) : (i32) -> ())"));
  CHECK(report.erased == prune_counts{.ops = 1, .op_results = 1});
  REQUIRE(report.refusals.size() == 1);
  CHECK(report.refusals[0].kind == refusal_kind::cannot_edit);
  CHECK(report.refusals[0].op == op_named(program, "scf.execute_region"));
}

TEST_CASE("a chain of calls that hands a dead value all the way down is pruned in one run") {
  constexpr int depth = 2000;
  std::string text;
  for (int i = 0; i < depth; ++i) {
    const std::string call =
        R"("func.call"(%x) <{callee = @f)" + std::to_string(i + 1) + "}> : (i32) -> ()\n";
    text +=
        function("f" + std::to_string(i), "(i32) -> ()",
                 "^bb0(%x: i32):\n" + (i + 1 < depth ? call : "") + R"("func.return"() : () -> ())", i > 0);
  }
  auto program = parsed(text);
  reference::adapter ir{program};
  CHECK(prune(ir).erased == prune_counts{.parameters = depth - 1});
  CHECK(faults_of(program).empty());
}

TEST_CASE("a value passed on through a deep nest of loops is found without recursion") {
  constexpr std::size_t depth = 10000;
  std::string opening = "%a0 = \"test.effect\"() : () -> i32\n";
  std::string closing;
  for (std::size_t i = 0; i < depth; ++i) {
    const std::string inner = std::to_string(i + 1);
    opening.append("%r").append(inner).append(R"( = "scf.for"(%lo, %hi, %by, %a)").append(std::to_string(i));
    opening.append(") ({ ^bb0(%i").append(inner).append(": index, %a").append(inner).append(": i32):\n");
    closing.append(R"("scf.yield"()")
        .append(i == 0 ? "%a" + std::to_string(depth) : "%r" + std::to_string(depth - i + 1));
    closing.append(") : (i32) -> () }) : (index, index, index, i32) -> i32\n");
  }
  auto program = parsed_unverified(with_inputs(opening + closing + R"("func.return"(%r1) : (i32) -> ())"));
  reference::adapter ir{program};
  on_small_stack([&] { CHECK(prune(ir).erased == prune_counts{.ops = 1, .bypassed_uses = 1}); });
  CHECK(op_named(program, "func.return")->operands == op_named(program, "test.effect")->results);
}

TEST_CASE("functions that die one after another, each with a result of the one before, go in one run") {
  // Once `reader<i>` is gone, nothing reads the result of `maker<i>`, which mentions `reader<i+1>`.
  constexpr int depth = 1000;
  std::string text;
  std::string calls;
  const auto add_pair = [&](int i) {
    const std::string number = std::to_string(i);
    const std::string call =
        "%f" + number + R"( = "func.call"() <{callee = @maker)" + number + "}> : () -> (() -> ())\n";
    calls += call;
    text += private_function("reader" + number, "() -> ()",
                             call + R"("test.effect"(%f)" + number + R"() : (() -> ()) -> ()
                               "func.return"() : () -> ())");
    text += private_function("maker" + number, "() -> (() -> ())",
                             R"(%f = "func.constant"() <{value = @reader)" + std::to_string((i + 1) % depth) +
                                 R"(}> : () -> (() -> ())
                               "func.return"(%f) : (() -> ()) -> ())");
  };
  for (int i = 0; i < depth; ++i) add_pair(i);
  auto program = parsed(text + function("main", "() -> ()", calls + R"("func.return"() : () -> ())"));
  reference::adapter ir{program};
  CHECK(prune(ir, body_of(program, "main"), {.functions = true}).erased == prune_counts{});
  on_small_stack([&] {
    CHECK(prune(ir, whole_program, {.functions = true}).erased ==
          prune_counts{.ops = depth, .op_results = depth, .function_results = depth, .functions = depth});
  });
  CHECK(faults_of(program).empty());
}

TEST_CASE("an unused function stays if a value of its own is used outside it") {
  auto program =
      parsed(private_function("unused", "(i32) -> ()", R"(^bb0(%x: i32): "func.return"() : () -> ())") +
             function("main", "(i32) -> i32", R"(^bb0(%y: i32): "func.return"(%y) : (i32) -> ())"));
  reference::adapter ir{program};
  ir.set_operand(body_of(program, "main")->blocks[0]->last, 0,
                 body_of(program, "unused")->blocks[0]->arguments[0]);
  const auto report = prune(ir, whole_program, {.functions = true});
  CHECK(report.erased == prune_counts{});
  REQUIRE(report.refusals.size() == 1);
  CHECK(report.refusals[0].kind == refusal_kind::still_in_use);
}

TEST_CASE("generated programs behave the same without their unused functions") {
  std::size_t erased = 0;
  CHECK(check_generated({.programs = 100}, [&](auto& ir, reference::module& /*program*/) {
          erased += prune(ir, whole_program, {.functions = true}).erased.functions;
          CHECK(prune(ir, whole_program, {.functions = true}).erased.functions == 0);
        }) > 0.9);
  CHECK(erased > 20);
}

TEST_CASE("generated programs behave the same after pruning") {
  CHECK(check_generated({.programs = 100}, pruned()) > 0.9);
  CHECK(check_generated({.programs = 20, .shape = {.tensorflow = true}}, pruned(any_number)) > 0.9);
  CHECK(check_campaign({.programs = 40}, {pruned_choosily}) > 0.9);
}

}  // namespace
}  // namespace regraft::test::prune_tests
