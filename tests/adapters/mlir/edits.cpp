// Edits of attributes, operands, loops and signatures on MLIR's own ops.

#include <array>
#include <cstddef>
#include <string_view>

#include <regraft/analysis/device_name.hpp>
#include <regraft/transform/edit_attributes.hpp>
#include <regraft/transform/edit_lists.hpp>
#include <regraft/transform/edit_loops.hpp>
#include <regraft/transform/edit_signatures.hpp>

#include "program.hpp"

namespace {

using regraft::mlir_adapter;
using regraft::refusal_kind;
using regraft::test::mlir_program;

template <class Report>
bool is_refused(const Report& report, refusal_kind kind) {
  return report.refusals.size() == 1 && report.refusals[0].kind == kind;
}

TEST_CASE("stripping keeps declared attributes and names that start with an underscore") {
  mlir_program program{R"(
    %a = arith.constant {_keep, drop} 1 : i32
    "t.op"() <{inner = 1}> {_keep, device = "/gpu:0"} : () -> ())"};
  mlir_adapter ir{program.module};
  CHECK(regraft::has_device(ir, program.op("t.op"), "GPU"));
  CHECK_FALSE(regraft::has_device(ir, program.op("t.op"), "CPU"));
  regraft::strip_attributes(ir, program.op("arith.constant"));
  regraft::strip_attributes(ir, program.op("t.op"));
  program.check_is(R"(
    %a = arith.constant {_keep} 1 : i32
    "t.op"() {_keep} : () -> ())");
}

TEST_CASE("forwarding copies what the source does not declare, by a rule for conflicts") {
  constexpr std::string_view before = R"(
    %a = arith.constant {both = 1, extra} 1 : i32
    "t.op"() {both = 2} : () -> ())";
  mlir_program program{before};
  mlir_adapter ir{program.module};
  mlir::Operation* const source = program.op("arith.constant");
  CHECK(
      is_refused(regraft::forward_attributes(ir, source, program.op("t.op")), refusal_kind::attribute_clash));
  program.check_is(before);
  regraft::forward_attributes(ir, source, program.op("t.op"), regraft::on_conflict::overwrite);
  program.check_is(R"(
    %a = arith.constant {both = 1, extra} 1 : i32
    "t.op"() {both = 1, extra} : () -> ())");
}

TEST_CASE("erasing a branch's operands shrinks the segments that held them") {
  constexpr std::string_view before = R"(
    func.func @f(%go: i1, %a: i32, %b: i64) {
      cf.cond_br %go, ^left(%a, %b : i32, i64), ^right(%b : i64)
    ^left(%p: i32, %q: i64):
      "t.use"(%q) : (i64) -> ()
      return
    ^right(%r: i64):
      return
    })";
  mlir_program program{before};
  mlir_adapter ir{program.module};
  mlir::Operation* const branch = program.op("cf.cond_br");
  CHECK(is_refused(regraft::erase_operands(ir, branch, std::array<std::size_t, 1>{4}),
                   refusal_kind::index_out_of_range));
  CHECK(is_refused(regraft::erase_operands_by_mask(ir, branch, {true}), refusal_kind::wrong_length));
  CHECK(regraft::erase_operands(ir, branch, std::array<std::size_t, 1>{0}).refusals.size() == 1);
  CHECK(regraft::erase_argument(ir, branch->getSuccessor(0), 1).refusals.size() == 1);
  program.check_is(before);

  regraft::erase_operands(ir, branch, std::array<std::size_t, 3>{3, 1, 3});
  regraft::erase_argument(ir, branch->getSuccessor(0), 0);
  regraft::erase_argument(ir, branch->getSuccessor(1), 0);
  program.check_is(R"(
    func.func @f(%go: i1, %a: i32, %b: i64) {
      cf.cond_br %go, ^left(%b : i64), ^right
    ^left(%q: i64):
      "t.use"(%q) : (i64) -> ()
      return
    ^right:
      return
    })");
}

TEST_CASE("the segments of an unknown op shrink too, and an op of fixed arity is refused") {
  mlir_program program{R"(
    %a = arith.constant 1 : i32
    %b = arith.addi %a, %a : i32
    "t.op"(%a, %b, %a) <{operandSegmentSizes = array<i32: 2, 0, 1>}> : (i32, i32, i32) -> ())"};
  mlir_adapter ir{program.module};
  CHECK(regraft::erase_operands_by_mask(ir, program.op("arith.addi"), {true, false}).refusals.size() == 1);
  regraft::erase_operands_by_mask(ir, program.op("t.op"), {true, false, true});
  program.check_is(R"(
    %a = arith.constant 1 : i32
    %b = arith.addi %a, %a : i32
    "t.op"(%b) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ())");
}

TEST_CASE("each kind of loop gains a carried value, and loses it again") {
  constexpr std::string_view before = R"(
    func.func @f(%n: index, %go: i1, %x: i32, %y: f32) {
      scf.for %i = %n to %n step %n {}
      %a = affine.for %i = 0 to %n iter_args(%v = %x) -> i32 { affine.yield %v : i32 }
      %w = scf.while (%v = %x) : (i32) -> i32 {
        scf.condition(%go) %v : i32
      } do {
      ^body(%v: i32):
        scf.yield %v : i32
      }
      "t.use"(%a, %w) : (i32, i32) -> ()
      return
    })";
  constexpr std::array<std::string_view, 3> loops{"scf.for", "affine.for", "scf.while"};
  mlir_program program{before};
  mlir_adapter ir{program.module};
  const mlir::Value init = program.op("func.func")->getRegion(0).getArgument(3);
  for (const auto name : loops) CHECK(regraft::add_carried(ir, program.op(name), init).refusals.empty());
  program.check_is(R"(
    func.func @f(%n: index, %go: i1, %x: i32, %y: f32) {
      %f = scf.for %i = %n to %n step %n iter_args(%u = %y) -> f32 { scf.yield %u : f32 }
      %a:2 = affine.for %i = 0 to %n iter_args(%v = %x, %u = %y) -> (i32, f32) { affine.yield %v, %u : i32, f32 }
      %w:2 = scf.while (%v = %x, %u = %y) : (i32, f32) -> (i32, f32) {
        scf.condition(%go) %v, %u : i32, f32
      } do {
      ^body(%v: i32, %u: f32):
        scf.yield %v, %u : i32, f32
      }
      "t.use"(%a#0, %w#0) : (i32, i32) -> ()
      return
    })");

  CHECK(regraft::erase_carried(ir, program.op("scf.while"), program.op("scf.while")->getResult(0))
            .refusals.size() == 1);
  for (const auto name : loops) {
    CHECK(
        regraft::erase_carried(ir, program.op(name), program.op(name)->getResults().back()).refusals.empty());
  }
  program.check_is(before);
}

constexpr std::string_view with_attributes = R"(
  func.func private @callee(%a: i32 {t.a}, %b: i64, %c: f32 {t.c}) -> (i32 {t.r}, f32) {
    return %a, %c : i32, f32
  }
  func.func @caller(%a: i32, %b: i64, %c: f32) -> f32 {
    %r:2 = call @callee(%a, %b, %c) : (i32, i64, f32) -> (i32, f32)
    return %r#1 : f32
  })";

TEST_CASE("parameters and results are permuted with their attributes and callers") {
  mlir_program program{with_attributes};
  mlir_adapter ir{program.module};
  mlir::Region* const callee = &program.op("func.func")->getRegion(0);
  regraft::permute_parameters(ir, callee, std::array<std::size_t, 3>{2, 0, 1});
  regraft::permute_function_results(ir, callee, std::array<std::size_t, 2>{1, 0});
  program.check_is(R"(
    func.func private @callee(%c: f32 {t.c}, %a: i32 {t.a}, %b: i64) -> (f32, i32 {t.r}) {
      return %c, %a : f32, i32
    }
    func.func @caller(%a: i32, %b: i64, %c: f32) -> f32 {
      %r:2 = call @callee(%c, %a, %b) : (f32, i32, i64) -> (f32, i32)
      return %r#0 : f32
    })");
}

TEST_CASE("parameters and results are added and erased, unless in use or public") {
  mlir_program program{with_attributes};
  mlir_adapter ir{program.module};
  mlir::Region* const callee = &program.op("func.func")->getRegion(0);
  mlir::Region* const caller = &program.op("func.func", 1)->getRegion(0);
  constexpr std::array<std::size_t, 1> first{0};
  CHECK(regraft::erase_parameters(ir, callee, first).refusals.size() == 1);
  CHECK(regraft::permute_parameters(ir, caller, std::array<std::size_t, 3>{2, 0, 1}).refusals.size() == 1);
  program.check_is(with_attributes);

  const mlir::Value passed = caller->getArgument(1);
  regraft::erase_function_results(ir, callee, first);
  regraft::erase_parameters(ir, callee, std::array<std::size_t, 2>{1, 0});
  const mlir::Value added =
      regraft::add_parameter(ir, callee, passed, [&](mlir::Operation*) { return passed; }).added.at(0);
  regraft::add_function_result(ir, callee, added, [&](mlir::Block*) { return added; });
  program.check_is(R"(
    func.func private @callee(%c: f32 {t.c}, %b: i64) -> (f32, i64) {
      return %c, %b : f32, i64
    }
    func.func @caller(%a: i32, %b: i64, %c: f32) -> f32 {
      %r:2 = call @callee(%c, %b) : (f32, i64) -> (f32, i64)
      return %r#0 : f32
    })");
}

}  // namespace
