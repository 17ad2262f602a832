#include <string>
#include <vector>

#include <regraft/transform/outline.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::outline_tests {
namespace {

struct request {
  std::vector<std::string> names;
  bool whole_ops = false;
  outline_options options{};
  std::vector<refusal_kind> refusals{};
  bool any_refusals = false;
};

auto outline(request wanted) {
  return [wanted = std::move(wanted)](auto& ir, reference::module& program) {
    const auto pick = [&](reference::op* op) {
      return std::find(wanted.names.begin(), wanted.names.end(), op->name) != wanted.names.end();
    };
    const auto report = wanted.whole_ops ? outline_ops_if(ir, top_of(program), pick, wanted.options)
                                         : outline_regions_if(ir, top_of(program), pick, wanted.options);
    std::vector<refusal_kind> kinds;
    kinds.reserve(report.refusals.size());
    for (const auto& refused : report.refusals) kinds.push_back(refused.kind);
    CHECK((wanted.any_refusals || kinds == wanted.refusals));
  };
}

TEST_CASE("captures become parameters once each, in order of first use, and attributes move to the call") {
  check_edit(function("chain", "(i32, f32) -> i32", R"(
             ^bb0(%a: i32, %b: f32):
               %x = "tf_device.cluster"() ({
                 %m = "tf.Mix"(%b, %a, %b) : (f32, i32, f32) -> i32
                 "tf_device.return"(%m) : (i32) -> ()
               }) {device = "/gpu:0"} : () -> i32
               %y = "tf_device.cluster"() ({ "tf_device.return"(%x) : (i32) -> () }) : () -> i32
               "func.return"(%y) : (i32) -> ())"),
             function("chain", "(i32, f32) -> i32", R"(
             ^bb0(%a: i32, %b: f32):
               %x = "func.call"(%b, %a) <{callee = @_func}> {device = "/gpu:0"} : (f32, i32) -> i32
               %y = "func.call"(%x) <{callee = @_func_0}> : (i32) -> i32
               "func.return"(%y) : (i32) -> ())") +
                 private_function("_func", "(f32, i32) -> i32", R"(
             ^bb0(%p: f32, %q: i32):
               %m = "tf.Mix"(%p, %q, %p) : (f32, i32, f32) -> i32
               "func.return"(%m) : (i32) -> ())") +
                 private_function("_func_0", "(i32) -> i32", R"(
             ^bb0(%r: i32):
               "func.return"(%r) : (i32) -> ())"),
             outline({.names = {"tf_device.cluster"}, .options = {.name = "_func"}}));
}

TEST_CASE("inner regions go first, and a function joins the nearest symbol table") {
  const auto in_module = [](const std::string& text) {
    return R"("builtin.module"() ({ "builtin.module"() <{sym_name = "inner"}> ({)" + text +
           "}) : () -> () }) : () -> ()";
  };
  check_edit(in_module(function("f", "(i32) -> ()", R"(
             ^bb0(%a: i32):
               "tf_device.cluster"() ({
                 "tf_device.cluster"() ({
                   "t.use"(%a) : (i32) -> ()
                   "tf_device.return"() : () -> ()
                 }) : () -> ()
                 "tf_device.return"() : () -> ()
               }) : () -> ()
               "func.return"() : () -> ())")),
             in_module(function("f", "(i32) -> ()", R"(
             ^bb0(%a: i32):
               "func.call"(%a) <{callee = @outlined_0}> : (i32) -> ()
               "func.return"() : () -> ())") +
                       private_function("outlined", "(i32) -> ()", R"(
             ^bb0(%a: i32):
               "t.use"(%a) : (i32) -> ()
               "func.return"() : () -> ())") +
                       private_function("outlined_0", "(i32) -> ()", R"(
             ^bb0(%a: i32):
               "func.call"(%a) <{callee = @outlined}> : (i32) -> ()
               "func.return"() : () -> ())")),
             outline({.names = {"tf_device.cluster"}}));
}

const char* const two_exits = R"(
    ^bb0(%c: i1, %a: i32, %b: i32):
      %r = "scf.execute_region"() ({
        "cf.cond_br"(%c)[^yes, ^no] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
      ^yes:
        "scf.yield"(%a) : (i32) -> ()
      ^no:
        %s = "arith.addi"(%b, %a) : (i32, i32) -> i32
        "scf.yield"(%s) : (i32) -> ()
      }) : () -> i32
      "func.return"(%r) : (i32) -> ())";

const char* const two_returns = R"(
    ^bb0(%c: i1, %a: i32, %b: i32):
      "cf.cond_br"(%c)[^yes, ^no] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
    ^yes:
      "func.return"(%a) : (i32) -> ()
    ^no:
      %s = "arith.addi"(%b, %a) : (i32, i32) -> i32
      "func.return"(%s) : (i32) -> ())";

TEST_CASE("each exit of a region of several blocks becomes a return") {
  const char* const type = "(i1, i32, i32) -> i32";
  check_edit(function("f", type, two_exits),
             function("f", type, R"(
             ^bb0(%c: i1, %a: i32, %b: i32):
               %r = "func.call"(%c, %a, %b) <{callee = @outlined}> : (i1, i32, i32) -> i32
               "func.return"(%r) : (i32) -> ())") +
                 private_function("outlined", type, two_returns),
             outline({.names = {"scf.execute_region"}}));
  check_edit(function("f", type, two_exits),
             function("f", type, R"(
             ^bb0(%c: i1, %a: i32, %b: i32):
               %r = "scf.execute_region"() ({
                 %v = "func.call"(%c, %a, %b) <{callee = @outlined}> : (i1, i32, i32) -> i32
                 "scf.yield"(%v) : (i32) -> ()
               }) : () -> i32
               "func.return"(%r) : (i32) -> ())") +
                 private_function("outlined", type, two_returns),
             outline({.names = {"scf.execute_region"}, .options = {.keep_op = true}}));
}

TEST_CASE("a loop is never replaced by a call: its body calls, and passes its arguments") {
  check_edit(function("f", "(i32, i32) -> i32", R"(
             ^bb0(%n: i32, %k: i32):
               %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
               %four = "arith.constant"() <{value = 4 : i32}> : () -> i32
               %r = "scf.for"(%one, %four, %one, %n) ({
               ^bb0(%i: i32, %sum: i32):
                 %next = "arith.addi"(%sum, %k) : (i32, i32) -> i32
                 "scf.yield"(%next) : (i32) -> ()
               }) : (i32, i32, i32, i32) -> i32
               "func.return"(%r) : (i32) -> ())"),
             function("f", "(i32, i32) -> i32", R"(
             ^bb0(%n: i32, %k: i32):
               %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
               %four = "arith.constant"() <{value = 4 : i32}> : () -> i32
               %r = "scf.for"(%one, %four, %one, %n) ({
               ^bb0(%i: i32, %sum: i32):
                 %next = "func.call"(%sum, %k) <{callee = @outlined}> : (i32, i32) -> i32
                 "scf.yield"(%next) : (i32) -> ()
               }) : (i32, i32, i32, i32) -> i32
               "func.return"(%r) : (i32) -> ())") +
                 private_function("outlined", "(i32, i32) -> i32", R"(
             ^bb0(%sum: i32, %k: i32):
               %next = "arith.addi"(%sum, %k) : (i32, i32) -> i32
               "func.return"(%next) : (i32) -> ())"),
             outline({.names = {"scf.for"}}));
}

TEST_CASE("a named op's operands feed its entry arguments, and its unordered body is sorted") {
  check_edit(function("f", "(i32, f32) -> i32", R"(
             ^bb0(%a: i32, %b: f32):
               %r = "t.launch"(%a) ({
               ^bb0(%x: i32):
                 %late = "t.second"(%early, %b) : (i32, f32) -> i32
                 %early = "t.first"(%x) : (i32) -> i32
                 "t.yield"(%late) : (i32) -> ()
               }) : (i32) -> i32
               "func.return"(%r) : (i32) -> ())"),
             function("f", "(i32, f32) -> i32", R"(
             ^bb0(%a: i32, %b: f32):
               %r = "func.call"(%a, %b) <{callee = @outlined}> : (i32, f32) -> i32
               "func.return"(%r) : (i32) -> ())") +
                 private_function("outlined", "(i32, f32) -> i32", R"(
             ^bb0(%x: i32, %b: f32):
               %early = "t.first"(%x) : (i32) -> i32
               %late = "t.second"(%early, %b) : (i32, f32) -> i32
               "func.return"(%late) : (i32) -> ())"),
             outline({.names = {"t.launch"}}));
}

TEST_CASE("an unordered body with a cycle is refused") {
  check_untouched(function("f", "() -> ()", R"(
                    "t.graph"() ({
                      %a = "t.a"(%b) : (i32) -> i32
                      %b = "t.b"(%a) : (i32) -> i32
                      "t.yield"() : () -> ()
                    }) : () -> ()
                    "func.return"() : () -> ())"),
                  outline({.names = {"t.graph"}, .refusals = {refusal_kind::cycle}}));
}

TEST_CASE("a whole op takes nested uses before its own operands, and can copy constants") {
  const std::string before = function("f", "(i1, i32) -> i32", R"(
      ^bb0(%c: i1, %a: i32):
        %two = "arith.constant"() <{value = 2 : i32}> : () -> i32
        %r:2 = "scf.if"(%c) ({
          "scf.yield"(%two, %two) : (i32, i32) -> ()
        }, {
          "scf.yield"(%two, %a) : (i32, i32) -> ()
        }) : (i1) -> (i32, i32)
        "func.return"(%r#1) : (i32) -> ())");
  check_edit(before,
             function("f", "(i1, i32) -> i32", R"(
             ^bb0(%c: i1, %a: i32):
               %r = "func.call"(%a, %c) <{callee = @outlined}> : (i32, i1) -> i32
               "func.return"(%r) : (i32) -> ())") +
                 private_function("outlined", "(i32, i1) -> i32", R"(
             ^bb0(%a: i32, %c: i1):
               %two = "arith.constant"() <{value = 2 : i32}> : () -> i32
               %r:2 = "scf.if"(%c) ({
                 "scf.yield"(%two, %two) : (i32, i32) -> ()
               }, {
                 "scf.yield"(%two, %a) : (i32, i32) -> ()
               }) : (i1) -> (i32, i32)
               "func.return"(%r#1) : (i32) -> ())"),
             outline({.names = {"scf.if"}, .whole_ops = true, .options = {.clone_constants = true}}));
}

TEST_CASE("a stack cell that leaves its region keeps every op around it in place") {
  const std::string text = function("f", "(i32) -> i32", R"(
      ^bb0(%a: i32):
        %cell = "scf.execute_region"() ({
          %inner = "scf.execute_region"() ({
            %new = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
            "scf.yield"(%new) : (memref<i32>) -> ()
          }) : () -> memref<i32>
          "scf.yield"(%inner) : (memref<i32>) -> ()
        }) : () -> memref<i32>
        "memref.store"(%a, %cell) : (i32, memref<i32>) -> ()
        %r = "memref.load"(%cell) : (memref<i32>) -> i32
        "func.return"(%r) : (i32) -> ())");
  check_untouched(text, outline({.names = {"scf.execute_region"}, .any_refusals = true}));
  check_untouched(text, outline({.names = {"scf.execute_region"},
                                 .whole_ops = true,
                                 .refusals = {refusal_kind::frame_bound, refusal_kind::frame_bound}}));
}

TEST_CASE("no call goes into a region that nobody described, and a terminator stays") {
  check_untouched(function("f", "(i32) -> ()", R"(
                  ^bb0(%a: i32):
                    "t.wrapper"() ({
                      %s = "arith.addi"(%a, %a) : (i32, i32) -> i32
                      "t.yield"(%s) : (i32) -> ()
                    }) : () -> ()
                    "func.return"() : () -> ())"),
                  outline({.names = {"arith.addi", "func.return"},
                           .whole_ops = true,
                           .refusals = {refusal_kind::region_takes_no_ops, refusal_kind::pinned}}));
}

TEST_CASE("an attribute with the name of the call's own is refused, not overwritten") {
  check_untouched(function("f", "() -> ()", R"(
                    "tf_device.cluster"() ({ "tf_device.return"() : () -> () }) {callee = @f} : () -> ()
                    "func.return"() : () -> ())"),
                  outline({.names = {"tf_device.cluster"}, .refusals = {refusal_kind::attribute_clash}}));
}

TEST_CASE("one unit at a time, under names that the caller chooses") {
  auto program = parsed(function("f", "(i1, i32, i32) -> i32", two_exits));
  const auto original = parsed(text_of(program));
  reference::adapter ir{program};
  const auto sum = outline_op(ir, op_named(program, "arith.addi"), {.name = "sum"});
  REQUIRE(sum.functions.size() == 1);
  CHECK(sum.functions[0].body == body_of(program, "sum"));
  CHECK(sum.functions[0].call == op_named(program, "func.call"));

  const auto named = outline_ops_if(
      ir, body_of(program, "sum"), [](reference::op* op) { return op->name == "arith.addi"; }, {},
      [](reference::op* op) { return std::string{op->name.substr(6)}; });
  REQUIRE(named.functions.size() == 1);
  CHECK(named.functions[0].body == body_of(program, "addi"));

  const auto whole = outline_region(ir, body_of(program, "f"), {.name = "all"});
  REQUIRE(whole.functions.size() == 1);
  CHECK(whole.functions[0].body == body_of(program, "all"));
  CHECK(fault_in_transformed(original, program).empty());
}

TEST_CASE("generated programs behave the same after outlining") {
  const std::vector<std::string> holders{"scf.execute_region", "scf.if",           "scf.for",
                                         "scf.while",          "scf.index_switch", "tf_device.cluster"};
  const campaign plan{.programs = 40, .shape = {.tensorflow = true}};
  CHECK(check_generated(plan, outline({.names = holders, .any_refusals = true})) > 0.8);
  CHECK(check_generated(plan, outline({.names = {"scf.execute_region", "func.func"},
                                       .options = {.clone_constants = true, .keep_op = true},
                                       .any_refusals = true})) > 0.5);
  CHECK(check_generated(plan, outline({.names = holders, .whole_ops = true, .any_refusals = true})) > 0.8);
  CHECK(check_generated(plan, outline({.names = {"arith.constant", "arith.addi", "memref.alloca",
                                                 "memref.store", "scf.if"},
                                       .whole_ops = true,
                                       .options = {.clone_constants = true},
                                       .any_refusals = true})) > 0.8);
}

}  // namespace
}  // namespace regraft::test::outline_tests
