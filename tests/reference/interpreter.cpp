// The interpreter: its arithmetic, control flow, effects and traps.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/interpreter.hpp>

#include "support/programs.hpp"
#include "support/snippets.hpp"

namespace interpreter_tests {
namespace {

using regraft::test::parsed;
using regraft::test::parsed_unverified;
using regraft::test::run_of;

/// `@main(%x: i32, %y: i32) -> i32` with this body, beside a declaration `@print`.
std::string main_with(std::string_view body) {
  std::string start = R"(
    ^entry(%x: i32, %y: i32):
      %zero = "arith.constant"() <{value = 0 : i32}> : () -> i32
      %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %i = "arith.index_cast"(%x) : (i32) -> index
      %less = "arith.cmpi"(%x, %y) <{predicate = 2 : i64}> : (i32, i32) -> i1
  )";
  return regraft::test::private_function("print", "(i32) -> ()") +
         regraft::test::function("main", "(i32, i32) -> i32", start.append(body));
}

std::string run(std::string_view body, std::int64_t x, std::int64_t y) {
  return run_of(parsed(main_with(body)), "main", {x, y});
}

std::string on_bytes(const std::string& name, std::int64_t x, std::int64_t y, const std::string& rest = "",
                     const std::string& result = "i8") {
  const std::string text = R"("func.func"() <{function_type = (i8, i8) -> )" + result +
                           R"(, sym_name = "main"}> ({
    ^entry(%x: i8, %y: i8):
      %r = "arith.)" + name +
                           "\"(%x, %y) " + rest + " : (i8, i8) -> " + result + R"(
      "func.return"(%r) : ()" +
                           result + ") -> ()\n}) : () -> ()";
  return run_of(parsed(text), "main", {x, y});
}

std::string returned(std::int64_t value) { return "returned (" + std::to_string(value) + ")"; }

TEST_CASE("integer ops wrap at their width, and read their operands as signed or unsigned") {
  struct row {
    const char* name;
    int x, y, result;
  };
  for (const row& r :
       std::vector<row>{{"addi", 127, 1, -128},    {"subi", -128, 1, 127}, {"muli", 16, 17, 16},
                        {"andi", 12, 10, 8},       {"ori", 12, 10, 14},    {"xori", 12, 10, 6},
                        {"minsi", -1, 1, -1},      {"minui", -1, 1, 1},    {"maxsi", -1, 1, 1},
                        {"maxui", -1, 1, -1},      {"shli", 3, 6, -64},    {"shrsi", -8, 1, -4},
                        {"shrui", -8, 1, 124},     {"divsi", -7, 2, -3},   {"divui", -7, 2, 124},
                        {"remsi", -7, 2, -1},      {"remui", -7, 2, 1},    {"floordivsi", -7, 2, -4},
                        {"floordivsi", 7, 2, 3},   {"ceildivsi", 7, 2, 4}, {"ceildivsi", -7, 2, -3},
                        {"ceildivui", -7, 2, 125}, {"remsi", -128, -1, 0}, {"divsi", 5, -1, -5}}) {
    INFO(std::string{r.name});
    CHECK(on_bytes(r.name, r.x, r.y) == returned(r.result));
  }
}

TEST_CASE("each comparison predicate has its meaning") {
  const auto answers = [](int x, int y) {
    std::string bits;
    for (int predicate = 0; predicate < 10; ++predicate) {
      const std::string property = "<{predicate = " + std::to_string(predicate) + " : i64}>";
      bits += on_bytes("cmpi", x, y, property, "i1") == returned(1) ? '1' : '0';
    }
    return bits;
  };
  // eq ne slt sle sgt sge ult ule ugt uge
  CHECK(answers(-1, 1) == "0111000011");
  CHECK(answers(1, -1) == "0100111100");
  CHECK(answers(5, 5) == "1001010101");
}

TEST_CASE("a division by zero, or one that overflows, traps") {
  for (const char* name : {"divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"}) {
    CHECK(on_bytes(name, 1, 0) == "trapped: division by zero");
  }
  CHECK(on_bytes("divsi", -128, -1) == "trapped: signed division overflows");
}

TEST_CASE("casts extend by sign or by zeros") {
  const char* body = R"(
    %byte = "arith.trunci"(%y) : (i32) -> i8
    %s = "arith.extsi"(%byte) : (i8) -> i32
    %u = "arith.extui"(%byte) : (i8) -> i32
    %t = "arith.extsi"(%less) : (i1) -> i32
    "func.call"(%s) <{callee = @print}> : (i32) -> ()
    "func.call"(%u) <{callee = @print}> : (i32) -> ()
    "func.return"(%t) : (i32) -> ())";
  CHECK(run(body, 0, 511) == "print(-1); print(255); returned (-1)");
}

TEST_CASE("a conditional runs one arm, and a missing arm does nothing") {
  const char* body = R"(
    "scf.if"(%less) ({
      "func.call"(%x) <{callee = @print}> : (i32) -> ()
      "scf.yield"() : () -> ()
    }, {}) : (i1) -> ()
    %r = "scf.index_switch"(%i) <{cases = array<i64: 4, 1>}> ({
      "scf.yield"(%zero) : (i32) -> ()
    }, {
      "scf.yield"(%one) : (i32) -> ()
    }, {
      "scf.yield"(%y) : (i32) -> ()
    }) : (index) -> i32
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 1, 9) == "print(1); returned (9)");
  CHECK(run(body, 4, 2) == returned(1));
  CHECK(run(body, 7, 2) == returned(0));
}

TEST_CASE("a counted loop carries values, may not run at all, and needs a positive step") {
  const char* body = R"(
    %r = "scf.for"(%zero, %x, %y, %one) ({
    ^body(%n: i32, %sum: i32):
      %next = "arith.addi"(%sum, %n) : (i32, i32) -> i32
      "scf.yield"(%next) : (i32) -> ()
    }) : (i32, i32, i32, i32) -> i32
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 7, 2) == returned(1 + 0 + 2 + 4 + 6));
  CHECK(run(body, -3, 1) == returned(1));
  CHECK(run(body, 2147483647, 2147483640) == returned(2147483641));
  CHECK(run(body, 7, 0) == "trapped: a loop's step is not positive");
}

TEST_CASE("a while loop yields what its condition forwards") {
  const char* body = R"(
    %r:2 = "scf.while"(%x) ({
    ^test(%n: i32):
      %more = "arith.cmpi"(%n, %y) <{predicate = 2 : i64}> : (i32, i32) -> i1
      %twice = "arith.addi"(%n, %n) : (i32, i32) -> i32
      "scf.condition"(%more, %n, %twice) : (i1, i32, i32) -> ()
    }, {
    ^body(%a: i32, %b: i32):
      "func.call"(%a) <{callee = @print}> : (i32) -> ()
      "scf.yield"(%b) : (i32) -> ()
    }) : (i32) -> (i32, i32)
    "func.return"(%r#1) : (i32) -> ())";
  CHECK(run(body, 1, 3) == "print(1); print(2); returned (8)");
  CHECK(run(body, 5, 3) == returned(10));
  CHECK(regraft::reference::interpret(parsed(main_with(body)), "main", std::vector<std::int64_t>{0, 1}, 50)
            .cause == "more than 50 steps");
}

TEST_CASE("branches pass each successor its own arguments, all at once") {
  const char* body = R"(
    "cf.switch"(%x, %x, %y, %y)[^swap, ^done] <{case_operand_segments = array<i32: 1>,
        case_values = dense<-2> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 2, 1>}>
        : (i32, i32, i32, i32) -> ()
  ^swap(%a: i32, %b: i32):
    %unsorted = "arith.cmpi"(%a, %b) <{predicate = 4 : i64}> : (i32, i32) -> i1
    "cf.cond_br"(%unsorted, %b, %a, %a)[^swap, ^done] <{operandSegmentSizes = array<i32: 1, 2, 1>}>
        : (i1, i32, i32, i32) -> ()
  ^done(%r: i32):
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 8, 3) == returned(3));
  CHECK(run(body, 2, 3) == returned(2));
  CHECK(run(body, -2, 6) == returned(6));
}

TEST_CASE("stores are recorded with cells numbered by first use, and two names can share a cell") {
  const char* body = R"(
    %a = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<3x2xi32>
    %b = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<3x2xi32>
    %either = "arith.select"(%less, %a, %b) : (i1, memref<3x2xi32>, memref<3x2xi32>) -> memref<3x2xi32>
    "memref.store"(%one, %b, %i, %i) : (i32, memref<3x2xi32>, index, index) -> ()
    "memref.store"(%y, %either, %i, %i) : (i32, memref<3x2xi32>, index, index) -> ()
    %r = "memref.load"(%b, %i, %i) : (memref<3x2xi32>, index, index) -> i32
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 1, 5) == "store(0, 3, 1); store(1, 3, 5); returned (1)");
  CHECK(run(body, 0, -5) == "store(0, 0, 1); store(0, 0, -5); returned (-5)");
  CHECK(run(body, 2, 0) == "trapped: index 2 is out of bounds");
  CHECK(run(body, -1, 0) == "trapped: index -1 is out of bounds");
}

TEST_CASE("a heap cell has the size it was given, until it is freed") {
  const char* body = R"(
    %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %cell = "memref.alloc"(%i) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xi32>
    "scf.if"(%less) ({
      "memref.dealloc"(%cell) : (memref<?xi32>) -> ()
      "scf.yield"() : () -> ()
    }, {}) : (i1) -> ()
    %size = "memref.dim"(%cell, %c0) : (memref<?xi32>, index) -> index
    %r = "arith.index_cast"(%size) : (index) -> i32
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 6, 0) == returned(6));
  CHECK(run(body, 6, 7) == "trapped: use of a freed cell");
  CHECK(run(body, -1, -2) == "trapped: allocation of a negative size");
  CHECK(run(body, 2000000000, 0) == "gave up: more than 16777216 live elements");
}

TEST_CASE("a stack cell dies when its function returns") {
  const auto program = parsed(main_with(R"(
    %cell = "func.call"() <{callee = @leak}> : () -> memref<i32>
    %r = "memref.load"(%cell) : (memref<i32>) -> i32
    "func.return"(%r) : (i32) -> ())") +
                              R"(
    "func.func"() <{function_type = () -> memref<i32>, sym_name = "leak"}> ({
      %cell = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
      "func.return"(%cell) : (memref<i32>) -> ()
    }) : () -> ())");
  CHECK(run_of(program, "main", {0, 0}) == "trapped: use of a stack cell after its scope");
}

TEST_CASE("a failed assert ends the run, and keeps the effects before it") {
  const char* body = R"(
    "test.ping"(%x, %y) : (i32, i32) -> ()
    "cf.assert"(%less) <{msg = "ordered"}> : (i1) -> ()
    "test.pong"() : () -> ()
    "func.return"(%x) : (i32) -> ())";
  CHECK(run(body, 1, 2) == "test.ping(1, 2); test.pong(); returned (1)");
  CHECK(run(body, 2, 1) == "test.ping(2, 1); failed an assert: \"ordered\"");
}

TEST_CASE("TensorFlow's clusters, conditionals and asserts run") {
  const auto program = parsed(main_with(R"(
    %r = "tf_device.cluster"() ({
      %inner = "tf_device.cluster_func"(%y) {func = @nested::@same} : (i32) -> i32
      "tf_device.return"(%inner) : (i32) -> ()
    }) : () -> i32
    "tf.If"(%less, %x) {else_branch = @fail, then_branch = @print} : (i1, i32) -> ()
    "func.return"(%r) : (i32) -> ())") +
                              R"(
    "func.func"() <{function_type = (i32) -> (), sym_name = "fail"}> ({
    ^entry(%x: i32):
      %no = "arith.constant"() <{value = false}> : () -> i1
      "tf.Assert"(%no) : (i1) -> ()
      "func.return"() : () -> ()
    }) : () -> ()
    "builtin.module"() <{sym_name = "nested"}> ({
      "func.func"() <{function_type = (i32) -> i32, sym_name = "same"}> ({
      ^entry(%x: i32):
        "func.return"(%x) : (i32) -> ()
      }) : () -> ()
    }) : () -> ())");
  CHECK(run_of(program, "main", {1, 2}) == "print(1); returned (2)");
  CHECK(run_of(program, "main", {2, 1}) == "failed an assert: tf.Assert");
}

TEST_CASE("each call has its own values, at any depth") {
  const char* body = R"(
    %r = "scf.if"(%less) ({
      %next = "arith.addi"(%x, %one) : (i32, i32) -> i32
      %rest = "func.call"(%next, %y) <{callee = @main}> : (i32, i32) -> i32
      %sum = "arith.addi"(%rest, %x) : (i32, i32) -> i32
      "scf.yield"(%sum) : (i32) -> ()
    }, {
      "scf.yield"(%zero) : (i32) -> ()
    }) : (i1) -> i32
    "func.return"(%r) : (i32) -> ())";
  CHECK(run(body, 0, 50000) == returned(1249975000));
}

TEST_CASE("an endless recursion ends at the limit on depth, however many steps it has") {
  const auto program = parsed(R"(
    "func.func"() <{function_type = () -> (), sym_name = "main"}> ({
      "func.call"() <{callee = @main}> : () -> ()
      "func.return"() : () -> ()
    }) : () -> ())");
  CHECK(to_string(regraft::reference::interpret(program, "main", {}, SIZE_MAX)) ==
        "gave up: more than 1000000 open calls and regions");
}

TEST_CASE("large allocations and copies use up steps, so that the steps bound time and memory") {
  const char* body = R"(
    %cell = "memref.alloc"(%i) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xi32>
    "scf.if"(%less) ({
      "memref.copy"(%cell, %cell) : (memref<?xi32>, memref<?xi32>) -> ()
      "scf.yield"() : () -> ()
    }, {}) : (i1) -> ()
    "func.return"(%x) : (i32) -> ())";
  const auto run_briefly = [&](std::int64_t x, std::int64_t y) {
    return to_string(regraft::reference::interpret(parsed(main_with(body)), "main", std::vector{x, y}, 100));
  };
  CHECK(run_briefly(1000, 0) == returned(1000));
  CHECK(run_briefly(1'000'000, 0) == "gave up: more than 100 steps");
  CHECK(run_briefly(1, 2) == "store(0, 0, 0); returned (1)");
  CHECK(run_briefly(1000, 2000) == "gave up: more than 100 steps");
}

TEST_CASE("what cannot run is an outcome that names the cause") {
  const auto outcome_of = [](std::string_view body) {
    return run_of(parsed_unverified(main_with(body)), "main", {1, 2});
  };
  CHECK(outcome_of(R"(%f = "arith.sitofp"(%x) : (i32) -> f32)") ==
        "cannot run: 'arith.sitofp' is not supported by the interpreter");
  CHECK(outcome_of(R"(%f = "arith.constant"() <{value = 1.5 : f32}> : () -> f32)") ==
        "cannot run: 'arith.constant' holds something other than one integer");
  CHECK(outcome_of(R"("test.twice"() ({ "test.end"() : () -> () }) : () -> ())") ==
        "cannot run: 'test.twice' is not supported by the interpreter");
  CHECK(outcome_of(R"(%a = "arith.addi"(%a, %x) : (i32, i32) -> i32)") ==
        "cannot run: 'arith.addi' uses a value that has not been computed");
  CHECK(outcome_of(R"("func.call"() <{callee = @gone}> : () -> ())") ==
        "cannot run: 'func.call' names no function: @gone");
  CHECK(outcome_of(R"("func.call"(%x) <{callee = @main}> : (i32) -> ())") ==
        "cannot run: 'func.call' passes a wrong number of values");
  CHECK(outcome_of(R"("memref.load"() : () -> ())") == "cannot run: 'memref.load' is malformed");
  CHECK(outcome_of(R"("scf.yield"() : () -> ())") == "cannot run: 'scf.yield' cannot end a function");
  CHECK(outcome_of("") == "cannot run: 'arith.cmpi' ends its block, and is no terminator");
  CHECK(run_of(parsed_unverified(main_with("")), "print", {1}) ==
        "cannot run: no function with a body is named @print");
}

}  // namespace

}  // namespace interpreter_tests
