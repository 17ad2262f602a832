#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

#include <regraft/reference/parser.hpp>
#include <regraft/transform/deduplicate.hpp>

#include "support/both_ways.hpp"
#include "support/function_hashes.hpp"
#include "support/snippets.hpp"

namespace regraft::test::deduplicate_tests {
namespace {

/// Also checks that a second run finds nothing more.
auto merged(std::size_t refusals = 0) {
  return [refusals](auto& ir, reference::module& /*program*/) {
    CHECK(deduplicate(ir).refusals.size() == refusals);
    CHECK(deduplicate(ir).survivors.empty());
  };
}

/// A function of `%x` and `%y` whose body ends by defining `%r`.
std::string binary(const std::string& name, const std::string& body, bool is_private = true) {
  return function(name, "(i32, i32) -> i32", "^bb0(%x: i32, %y: i32):\n" + body + R"(
                  "func.return"(%r) : (i32) -> ())",
                  is_private);
}

std::string call(const std::string& callee, const std::string& result = "%r") {
  return result + R"( = "func.call"(%x, %y) <{callee = @)" + callee + "}> : (i32, i32) -> i32\n";
}

std::string difference() { return R"(%r = "arith.subi"(%x, %y) : (i32, i32) -> i32)"; }

std::string user(const std::string& first, const std::string& second) {
  return binary("user",
                call(first, "%a") + call(second, "%b") + R"(%r = "arith.muli"(%a, %b) : (i32, i32) -> i32)",
                false);
}

/// Halves `%x` by way of `callee` until it is zero.
std::string recursion(const std::string& callee, const std::string& last = "%y") {
  return R"(%one = "arith.constant"() <{value = 1 : i32}> : () -> i32
            %half = "arith.shrui"(%x, %one) : (i32, i32) -> i32
            %more = "arith.cmpi"(%half, %x) <{predicate = 1 : i64}> : (i32, i32) -> i1
            %r = "scf.if"(%more) ({
              %deeper = "func.call"(%half, %y) <{callee = @)" +
         callee + R"(}> : (i32, i32) -> i32
              "scf.yield"(%deeper) : (i32) -> ()
            }, { "scf.yield"()" +
         last + R"() : (i32) -> () }) : (i1) -> i32)";
}

TEST_CASE("the first twin stays, and calls of the others name it") {
  check_edit(binary("a", difference()) + binary("b", difference()) + user("b", "a"),
             binary("a", difference()) + user("a", "a"), merged());
}

TEST_CASE("callers of twins are merged in the same run, wherever they stand") {
  check_edit(binary("via_b", call("b")) + binary("a", difference()) + binary("via_a", call("a")) +
                 binary("b", difference()) + user("via_a", "via_b"),
             binary("via_b", call("a")) + binary("a", difference()) + user("via_b", "via_b"), merged());
}

TEST_CASE("functions that call themselves, or each other, are twins") {
  const std::string one = binary("a", recursion("a")) + user("a", "a");
  check_edit(binary("a", recursion("a")) + binary("b", recursion("b")) + user("a", "b"), one, merged());
  check_edit(binary("a", recursion("b")) + binary("b", recursion("a")) + user("a", "b"), one, merged());
  check_edit(binary("a", recursion("a")) + binary("b", recursion("a")) + user("a", "b"), one, merged());

  const std::string pair = binary("a", recursion("b")) + binary("b", recursion("a", "%one"));
  check_edit(pair + binary("c", recursion("d")) + binary("d", recursion("c", "%one")) + user("c", "d"),
             pair + user("a", "b"), merged());
}

TEST_CASE("recursions that differ only further round are not twins") {
  check_untouched(binary("a", recursion("b")) + binary("b", recursion("a", "%one")) +
                      binary("c", recursion("d")) + binary("d", recursion("c", "%x")) + user("a", "c"),
                  merged());
}

TEST_CASE("the same ops with other wiring, attributes, callees or regions are not twins") {
  const auto constant = [](const std::string& number) {
    return R"(%r = "arith.constant"() <{value = )" + number + " : i32}> : () -> i32";
  };
  const auto choice = [](const std::string& first, const std::string& second) {
    return R"(%c = "arith.trunci"(%x) : (i32) -> i1
              "cf.cond_br"(%c)[)" +
           first + ", " + second + R"(] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
            ^left: "cf.br"(%x)[^end] : (i32) -> ()
            ^right: "cf.br"(%y)[^end] : (i32) -> ()
            ^end(%r: i32):)";
  };
  check_untouched(
      binary("a", difference()) + binary("b", R"(%r = "arith.subi"(%y, %x) : (i32, i32) -> i32)") +
          binary("c", constant("1")) + binary("d", constant("2")) + binary("e", call("a")) +
          binary("f", call("b")) + binary("g", recursion("a")) + binary("h", recursion("a", "%x")) +
          binary("i", choice("^left", "^right")) + binary("j", choice("^right", "^left")),
      merged());
}

TEST_CASE("equal bodies with other parameter types or function attributes are not twins") {
  const std::string end = R"("func.return"() : () -> ())";
  check_untouched(private_function("a", "(i32) -> ()", "^bb0(%x: i32):" + end) +
                      private_function("b", "(i64) -> ()", "^bb0(%x: i64):" + end) +
                      private_function("c", "(i32) -> (), arg_attrs = [{test.mark}]", "^bb0(%x: i32):" + end),
                  merged());
}

TEST_CASE("declarations are never twins, and a public name never disappears") {
  const std::string type = "(i32, i32) -> i32";
  check_untouched(private_function("open", type) + private_function("close", type) +
                      binary("v1", call("open"), false) + binary("v2", call("open"), false) +
                      binary("opens", call("open")) + binary("closes", call("close")),
                  merged());
}

TEST_CASE("a twin that is mentioned other than by a call stays, and takes the calls of the rest") {
  const auto mention = [](const std::string& name) {
    return R"("test.table"() {hook = @)" + name + "} : () -> ()\n";
  };
  const std::string twins =
      binary("b", difference()) + binary("c", difference()) + mention("b") + mention("c");
  check_edit(binary("a", difference()) + twins + user("a", "c"), twins + user("b", "c"), merged(1));
}

TEST_CASE("equal functions in different symbol tables are not twins") {
  const std::string one = binary("a", difference()) + user("a", "a");
  check_untouched(one + R"("builtin.module"() ({)" + one + "}) : () -> ()", merged());
}

TEST_CASE("two long chains of calls merge link by link") {
  constexpr std::size_t length = 1000;
  std::string text;
  for (const std::string chain : {"a", "b"}) {
    for (std::size_t i = 0; i < length; ++i) {
      text += binary(chain + std::to_string(i),
                     i + 1 < length ? call(chain + std::to_string(i + 1)) : difference());
    }
  }
  auto program = parsed(text + user("a0", "b0"));
  reference::adapter ir{program};
  CHECK(deduplicate(ir).survivors.size() == length);
  CHECK(ops_named(program, "func.func").size() == length + 1);
  CHECK(faults_of(program).empty());
}

/// Its edges are in no attribute, so only `order_edges` shows them.
struct ordering_adapter : reference::adapter {
  using adapter::adapter;

  std::vector<order_edge<op>> edges;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  void order_edges(op subject, std::vector<order_edge<op>>& found) const {
    for (const order_edge<op>& edge : edges) {
      if (edge.first == subject || edge.then == subject) found.push_back(edge);
    }
  }
};

TEST_CASE("twins have the same must-follow edges, and the one that goes has none of its own") {
  const std::string body = R"(%s = "arith.addi"(%x, %y) : (i32, i32) -> i32 )" + difference();
  auto program = parsed(binary("a", body) + binary("b", body) + user("a", "b"));
  ordering_adapter ir{program};
  const auto edge_in = [&](std::size_t function) {
    return order_edge<reference::op*>{op_named(program, "arith.addi", function),
                                      op_named(program, "arith.subi", function)};
  };
  ir.edges = {edge_in(1)};
  CHECK(deduplicate(ir).survivors.empty());
  ir.edges = {edge_in(1), edge_in(0), {op_named(program, "func.func", 1), op_named(program, "func.func", 2)}};
  CHECK(deduplicate(ir).refusals.at(0).kind == refusal_kind::explicit_order);
  ir.edges.pop_back();
  CHECK(deduplicate(ir).survivors.size() == 1);
}

TEST_CASE("generated programs behave the same after deduplication") {
  CHECK(check_generated({.programs = 80}, merged()) > 0.2);
}

/// Two functions, `first` and `second`, for each of five variations.
std::string pairs_that_vary() {
  const auto variant = [](const std::string& name, const std::string& unused, const std::string& inner,
                          const std::string& on_call, const std::string& on_function) {
    std::string text = private_function(name, "(i32, i32, " + unused + ") -> i32",
                                        "^bb0(%x: i32, %y: i32, %u: " + unused + R"():
           %r = "func.call"(%x, %y) <{callee = @leaf}> {)" +
                                            on_call + R"(} : (i32, i32) -> i32
           "func.return"(%r) : (i32) -> ()
         ^bb1(%dead: )" + inner + R"():
           "func.return"(%x) : (i32) -> ())");
    return text.insert(text.rfind(" : () -> ()"), " {" + on_function + "}");
  };
  std::string text;
  for (const std::string name : {"first", "second"}) {
    text += variant(name + "0", "i8", "i8", "", "") + variant(name + "1", "i9", "i8", "", "") +
            variant(name + "2", "i8", "i9", "", "") + variant(name + "3", "i8", "i8", "t.note = 1", "") +
            variant(name + "4", "i8", "i8", "", "t.note = 1");
  }
  return text + binary("leaf", difference(), false);
}

TEST_CASE("functions that differ in a type, a call or a header have different hashes, and twins have one") {
  reference::module program = *reference::parse(pairs_that_vary()).program;
  reference::adapter ir{program};
  CHECK(hash_classes(ir) == "abcdeabcde");
}

TEST_CASE("an adapter with looser comparisons of its own does not inherit the hashes") {
  struct lenient : reference::adapter {
    using reference::adapter::adapter;
    static bool same_header(region /*a*/, region /*b*/) { return true; }
    static bool same_call(op /*a*/, op /*b*/) { return true; }
  };
  reference::module program = *reference::parse(pairs_that_vary()).program;
  lenient ir{program};
  CHECK(hash_classes(ir) == "abcaaabcaa");
  CHECK(deduplicate(ir).survivors.front().twins == 5);
}

}  // namespace
}  // namespace regraft::test::deduplicate_tests
