// What the verifier accepts, and each fault that it finds.
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <regraft/reference/verifier.hpp>

#include "support/programs.hpp"
#include "support/snippets.hpp"

namespace verifier_tests {
namespace {

using namespace regraft;
using reference::module;
using test::procedure;

/// The faults without their places.
std::string causes_in(const module& program, const reference::op_table& table = {}) {
  std::string causes;
  for (const auto& fault : verify(program, table))
    causes.append(causes.empty() ? "" : "; ").append(fault.message);
  return causes;
}

std::string causes(const std::string& text) { return causes_in(test::parsed_unverified(text)); }

TEST_CASE("a fault has the place of its op") {
  const module program = test::parsed_unverified("\n  \"func.return\"() : () -> ()");
  const auto faults = verify(program);
  REQUIRE(faults.size() == 1);
  CHECK(to_string(faults[0]).ends_with(":2:3: error: 'func.return' must stand directly in 'func.func'"));
}

TEST_CASE("a use may precede its definition only where ops may be unordered") {
  const std::string late = R"("t.use"(%v) : (i1) -> ()  %v = "t.def"() : () -> i1 )";
  CHECK(causes(late).empty());
  CHECK(causes(procedure(R"("t.graph"() ({)" + late + "}) : () -> ()")).empty());
  CHECK(causes(procedure(late)) == "'t.use' has an operand #0 that is used before its definition");
  CHECK(causes(procedure(R"(%v = "t.r"() ({ "t.use"(%v) : (i1) -> () }) : () -> i1)")) ==
        "'t.use' has an operand #0 that is used before its definition");
}

TEST_CASE("a value is visible only in its region, and not in an isolated one below") {
  CHECK(causes(R"("t.use"(%v) : (i1) -> ()  "t.r"() ({ %v = "t.def"() : () -> i1 }) : () -> ())") ==
        "'t.use' has an operand #0 that is defined in a region that it is not in");
  CHECK(causes(R"(%v = "t.def"() : () -> i1)" +
               procedure(R"("t.r"() ({ "t.use"(%v) : (i1) -> () }) : () -> ())")) ==
        "'t.use' has an operand #0 from outside its isolated region");
}

TEST_CASE("a definition must dominate its uses in reachable blocks") {
  const auto diamond = [](const std::string& from_entry) {
    return procedure(from_entry + R"(
      ^left:  %v = "t.def"() : () -> i1  "t.br"()[^right] : () -> ()
      ^right: "t.use"(%v) : (i1) -> ()   "t.br"()[^left, ^end] : () -> ()
      ^end:)");
  };
  CHECK(causes(diamond(R"("t.br"()[^left] : () -> ())")).empty());
  CHECK(causes(diamond(R"("t.br"()[^end] : () -> ())")).empty());
  CHECK(causes(diamond(R"("t.br"()[^left, ^right] : () -> ())")) ==
        "'t.use' has an operand #0 whose definition does not dominate it");
}

TEST_CASE("terminators end blocks, and only they do") {
  CHECK(causes(procedure(R"("func.return"() : () -> ())")) ==
        "'func.return' must be the last op of its block");
  CHECK(causes(procedure(R"(%v = "arith.addi"(%x, %x) : (i32, i32) -> i32 ^next:)")) ==
        "'func.func' has a block with no terminator");
  CHECK(causes(procedure(R"("cf.br"(%c, %x, %n)[^entry] : (i1, i32, index) -> () ^next:)")) ==
        "'cf.br' branches to the entry block of its region");
}

TEST_CASE("a branch passes what each successor takes") {
  const auto branch = [](const std::string& sizes) {
    return procedure(R"("cf.cond_br"(%c, %x)[^a, ^b] <{operandSegmentSizes = array<i32: )" + sizes +
                     R"(>}> : (i1, i32) -> ()  ^a(%y: i32): "cf.br"()[^b] : () -> ()  ^b:)");
  };
  CHECK(causes(branch("1, 1, 0")).empty());
  CHECK(causes(branch("1, 0, 1")) ==
        "'cf.cond_br' passes () where (i32) is expected; 'cf.cond_br' passes (i32) where () is expected");
  CHECK(causes(branch("1, 1")) ==
        "'cf.cond_br' has segment sizes that do not fit its operands and successors");
}

TEST_CASE("segment sizes add up, unless they are a stale attribute of a stock op") {
  CHECK(causes(procedure(R"("t.a"(%c) {operandSegmentSizes = array<i32: 1, 1>} : (i1) -> ())")) ==
        "'t.a' has operandSegmentSizes that add up to 2, not 1");
  CHECK(causes(procedure(R"("cf.assert"(%c) {operandSegmentSizes = array<i32: 0>} : (i1) -> ())")).empty());
}

TEST_CASE("loops and conditionals agree with their regions") {
  CHECK(causes(procedure(
            R"(%r = "scf.for"(%n, %n, %n, %x) ({ ^b(%i: index, %y: i32): "scf.yield"(%c) : (i1) -> () })
                           : (index, index, index, i32) -> i32)")) ==
        "'scf.yield' passes (i1) where (i32) is expected");
  CHECK(causes(procedure(R"("scf.for"(%n, %n, %n) ({ ^b(%i: index, %y: i32): "scf.yield"() : () -> () })
                           : (index, index, index) -> ())")) ==
        "'scf.for' has region arguments (i32) where () is expected");
  CHECK(causes(procedure(R"(%r = "scf.if"(%c) ({ "scf.yield"(%x) : (i32) -> () }, {}) : (i1) -> i32)")) ==
        "'scf.if' has results, so none of its regions may be empty");
  CHECK(causes(procedure(
            R"("scf.while"() ({ "scf.yield"() : () -> () }, { "scf.yield"() : () -> () }) : () -> ())")) ==
        "'scf.yield' cannot end this region of 'scf.while'");
  CHECK(causes(procedure(R"("scf.for"(%n) : (index) -> ())")) ==
        "'scf.for' has too few operands; 'scf.for' needs one region");
}

TEST_CASE("a token loop has a token and a list entry for each data argument") {
  const auto loop = [](const std::string& token, const std::string& list) {
    return procedure(R"(%r = "tfg.WhileRegion"(%x) ({
      ^test(%a: i32, %t: !tf_type.control): "tfg.condition"(%c, %a, %t) : (i1, i32, !tf_type.control) -> () }, {
      ^body(%b: i32)" +
                     token + R"(): "tfg.yield"(%b) : (i32) -> () }) {body_arg_attrs = )" + list +
                     "} : (i32) -> i32");
  };
  CHECK(causes(loop(", %u: !tf_type.control", "[{}]")).empty());
  CHECK(causes(loop(", %u: !tf_type.control", "[{}, {}]")) ==
        "'tfg.WhileRegion' needs 1 entries in body_arg_attrs");
  CHECK(causes(loop("", "[{}]")) == "'tfg.WhileRegion' needs one control token for each data argument");
}

TEST_CASE("a function agrees with its type") {
  CHECK(causes(R"("func.func"() <{arg_attrs = [], function_type = (i1) -> i1, sym_name = "f"}> ({
                  "func.return"() : () -> () }) : () -> ())") ==
        "'func.func' needs 1 entries in arg_attrs; 'func.func' has arguments () where (i1) is expected; "
        "'func.return' returns () where (i1) is expected");
  CHECK(causes(R"("func.func"() <{function_type = () -> (), sym_name = "f"}> ({}) : () -> ())") ==
        "'func.func' has no body, so it cannot be public");
}

TEST_CASE("symbols resolve in the nearest table alone") {
  const auto calling = [](const std::string& callee) {
    return procedure(R"("func.call"(%c, %x, %n) <{callee = )" + callee + "}> : (i1, i32, index) -> ()");
  };
  const auto nested = [](const std::string& body) {
    return R"("builtin.module"() <{sym_name = "m"}> ({)" + body + "}) : () -> ()";
  };
  CHECK(causes(calling("@m::@f") + nested(calling("@f"))).empty());
  CHECK(causes(procedure("") + nested(calling("@m::@f"))) ==
        "'func.call' names '@m::@f', which is not defined in its scope");
  CHECK(causes(calling("@m") + nested(procedure(""))) ==
        "'func.call' calls something that is not a function");
  CHECK(causes(procedure("") + procedure("")) == "'func.func' defines '@f' a second time");
  CHECK(causes(procedure(R"("func.call"(%c) <{callee = @f}> : (i1) -> ())")) ==
        "'func.call' passes (i1) where (i1, i32, index) is expected");
}

TEST_CASE("edits that leave links or keys wrong are found") {
  module program = test::parsed(procedure(R"(%v = "t.def"() {k} : () -> i1  "t.use"(%v) : (i1) -> ())"));
  reference::op* const definition = test::op_named(program, "t.def");
  reference::op* const user = test::op_named(program, "t.use");
  SUBCASE("an erased definition") {
    module::erase(definition);
    CHECK(causes_in(program) == "'t.use' has an operand #0 that is no longer defined");
  }
  SUBCASE("a user left in no block") {
    module::detach(user);
    CHECK(causes_in(program) == "'t.def' has a value that is used by an op outside the program");
  }
  SUBCASE("an operand set behind the module's back") {
    user->operands[0] = user->parent->arguments[0];
    CHECK(causes_in(program) ==
          "'t.def' has a value whose list of uses is out of date; 't.use' is missing from the uses of its "
          "operand #0");
  }
  SUBCASE("a key twice") {
    definition->attributes.push_back({"k", ""});
    CHECK(causes_in(program) == "'t.def' has the key 'k' twice");
  }
}

TEST_CASE("a user's row is checked like a standard one") {
  const module program = test::parsed(procedure(R"("my.call"() {target = @gone} : () -> ())"));
  reference::op_table table;
  table.add({.name = "my.*", .shape = reference::op_shape::call, .symbols = {"target"}});
  CHECK(causes_in(program, table) == "'my.call' names '@gone', which is not defined in its scope");
}

}  // namespace

}  // namespace verifier_tests
