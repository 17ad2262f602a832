#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/constraints.hpp>
#include <regraft/passes/detail/constraints.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::constraints_tests {
namespace {

using reference::op;
using lines = std::vector<std::string>;

struct recording_host {
  using ir_type = indexed<bare_adapter>;

  ir_type& view;
  lines said;

  ir_type& ir() { return view; }
  void remark(std::optional<op*> at, const std::string& text) {
    said.push_back(std::string{(*at)->name} + ": " + text);
  }
  void error(std::optional<op*> at, const std::string& text) { remark(at, "error: " + text); }
};

/// What regraft-constraints says, a line each.
std::string remarks(const std::string& text, std::string_view flag = "") {
  auto program = parsed(text);
  bare_adapter bare{program};
  indexed view{bare};
  recording_host host{view, {}};
  passes::pass_list<recording_host> list;
  passes::detail::add_constraint_passes(list);
  passes::settings options{list[0].options};
  if (!flag.empty()) REQUIRE(!options.set(flag, "true"));
  list[0].run(host, options);
  check_program(program, text);
  std::string all;
  for (const std::string& line : host.said) all.append("\n").append(line);
  return all;
}

/// `@f`, with a constraint on its one result. `!t` is an unranked tensor.
std::string needing(const std::string& level, const std::string& type, const std::string& body) {
  return "!t = tensor<*xf32>\n" +
         function("f", type + R"(, res_attrs = [{tf.constraint = ")" + level + "\"}]", body);
}

std::string through_a_and_b(const std::string& level, const std::string& in = "!t",
                            const std::string& middle = "!t") {
  return needing(level, "(" + in + ") -> !t",
                 "^bb0(%in: " + in + R"():
                 %a = "test.OpA"(%in) : ()" +
                     in + ") -> " + middle + R"(
                 %b = "test.OpB"(%a) : ()" +
                     middle + R"() -> !t
                 "func.return"(%b) : (!t) -> ())");
}

TEST_CASE("a value needs a shape through OpB, and so a rank through OpA; remarks come in program order") {
  CHECK(remarks(through_a_and_b("value")) == R"(
func.func: input #0 constrained to: rank
test.OpA: operand #0 constrained to: rank
test.OpB: operand #0 constrained to: shape
func.return: operand #0 constrained to: value)");
  CHECK(remarks(through_a_and_b("shape")) == "\nfunc.return: operand #0 constrained to: shape");
}

TEST_CASE("resolving drops a rank that a ranked type meets and a shape that a static one meets") {
  const std::string returned = "\nfunc.return: operand #0 constrained to: value";
  CHECK(remarks(through_a_and_b("value", "tensor<?xf32>", "tensor<?xf32>"), "resolve") ==
        "\ntest.OpB: operand #0 constrained to: shape" + returned);
  CHECK(remarks(through_a_and_b("value", "!t", "tensor<4xf32>"), "resolve") == returned);
  CHECK(remarks(through_a_and_b("value", "tensor<4xf32>", "tensor<4xf32>")) ==
        remarks(through_a_and_b("value")));
}

TEST_CASE(
    "an op that no policy accepts is an error that names its constrained results, and nothing else is said") {
  CHECK(remarks(needing("value", "(!t) -> !t", R"(
                ^bb0(%in: !t):
                  %ignored = "test.Other"(%in) : (!t) -> !t
                  %c:3 = "test.OpC"(%in) : (!t) -> (!t, !t, !t)
                  %b = "test.OpB"(%c#0) : (!t) -> !t
                  %sum = "tf.Add"(%b, %c#2) : (!t, !t) -> !t
                  "func.return"(%sum) : (!t) -> ())")) ==
        "\ntest.OpC: error: no policy accepts 'test.OpC': result #0 is constrained to shape; "
        "result #2 is constrained to value");
}

TEST_CASE("an unknown level is an error that quotes it") {
  CHECK(remarks(through_a_and_b("Value")) ==
        "\nfunc.func: error: result #0 has tf.constraint = \"Value\", which is not rank, shape or value");
}

TEST_CASE("every return gives a start value, and constraints follow branches") {
  CHECK(remarks(needing("shape", "(i1, !t, !t) -> !t", R"(
                ^bb0(%c: i1, %x: !t, %y: !t):
                  "cf.cond_br"(%c, %y)[^left, ^right] <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (i1, !t) -> ()
                ^left:
                  "func.return"(%x) : (!t) -> ()
                ^right(%z: !t):
                  "func.return"(%z) : (!t) -> ())")) == R"(
func.func: input #1 constrained to: shape
func.func: input #2 constrained to: shape
cf.cond_br: operand #1 constrained to: shape
func.return: operand #0 constrained to: shape
func.return: operand #0 constrained to: shape)");
}

TEST_CASE("a constraint that reaches an unknown branch is an error there") {
  CHECK(remarks(needing("rank", "(!t) -> !t", R"(
                ^bb0(%x: !t):
                  "test.jump"(%x)[^next] : (!t) -> ()
                ^next(%y: !t):
                  "func.return"(%y) : (!t) -> ())")) ==
        "\ntest.jump: error: no policy accepts 'test.jump': block argument #0 is constrained to rank");
}

TEST_CASE("constraints go round a loop and through a call, and explain gives the way back") {
  const std::string text = needing("value", "(index, !t, !t) -> !t", R"(
    ^bb0(%n: index, %x: !t, %y: !t):
      %r:2 = "scf.for"(%n, %n, %n, %x, %y) ({
      ^bb0(%i: index, %p: !t, %q: !t):
        %next = "func.call"(%q) <{callee = @g}> : (!t) -> !t
        "scf.yield"(%next, %q) : (!t, !t) -> ()
      }) : (index, index, index, !t, !t) -> (!t, !t)
      "func.return"(%r#0) : (!t) -> ())") +
                           private_function("g", "(!t) -> !t", R"(
    ^bb0(%in: !t):
      %b = "test.OpB"(%in) : (!t) -> !t
      "func.return"(%b) : (!t) -> ())");
  CHECK(remarks(text, "explain").starts_with(R"(
func.func: input #1 constrained to: value, for 'scf.for'
func.func: input #2 constrained to: shape, for 'scf.for', then 'func.call', then 'test.OpB', then 'func.return', then 'scf.yield'
scf.for: operand #3 constrained to: value
scf.for: operand #4 constrained to: shape
)"));
}

TEST_CASE(
    "the shape of a new tensor needs the values of its sizes, and those only the shape of their source") {
  CHECK(remarks(needing("shape", "(!t, index, f32) -> tensor<?xf32>", R"(
                ^bb0(%x: !t, %axis: index, %fill: f32):
                  %abs = "math.absf"(%x) : (!t) -> !t
                  %size = "tensor.dim"(%abs, %axis) : (!t, index) -> index
                  %new = "tensor.splat"(%fill, %size) : (f32, index) -> tensor<?xf32>
                  "func.return"(%new) : (tensor<?xf32>) -> ())")) == R"(
func.func: input #0 constrained to: shape
func.func: input #1 constrained to: value
math.absf: operand #0 constrained to: shape
tensor.dim: operand #0 constrained to: shape
tensor.dim: operand #1 constrained to: value
tensor.splat: operand #1 constrained to: value
func.return: operand #0 constrained to: shape)");
}

auto demanding(constraint level, bool accepted = true) {
  return [=](op* /*op*/, std::span<const constraint> /*results*/, std::span<constraint> operands) {
    if (!operands.empty()) operands[0] = level;
    return accepted;
  };
}

TEST_CASE("the first policy that accepts wins, and one that declines leaves no trace") {
  auto program = parsed(through_a_and_b("value"));
  reference::adapter ir{program};
  const auto is_a = [](op* each) { return each->name == "test.OpA"; };
  const auto silent = [](op* /*op*/, std::span<const constraint> /*results*/,
                         std::span<constraint> /*operands*/) { return true; };
  const auto check = [&](const auto& policy) {
    constraint_map_t<reference::adapter> known;
    CHECK(!propagate_backward(ir, body_of(program, "f"), constraint_lattice{}, policy, known).error);
    CHECK(known.at(op_named(program, "test.OpA")->operands[0]) == constraint::rank);
    CHECK(known.values().size() == 1);
  };
  const auto declines = demanding(constraint::value, false);
  check(
      first_of(declines, only_for(is_a, demanding(constraint::rank)), silent, demanding(constraint::shape)));
  policy_set<op*, constraint> set;
  check(set.add(declines)
            .add(only_for(is_a, demanding(constraint::rank)))
            .add(silent)
            .add(demanding(constraint::shape)));
}

TEST_CASE("from roots, propagation enters only the ops that the filter lets in") {
  check_untouched(through_a_and_b("value"), [](auto& ir, reference::module& program) {
    op* const a = op_named(program, "test.OpA");
    op* const b = op_named(program, "test.OpB");
    const auto reached = [&](const std::vector<op*>& roots, bool open) {
      constraint_map_t<reference::adapter> known;
      known.set(b->results[0], constraint::value);
      const auto filter = [open](op* /*op*/) { return open; };
      const auto one_lower = [](op* /*op*/, std::span<const constraint> results,
                                std::span<constraint> operands) {
        if (results[0] == constraint::value) operands[0] = constraint::shape;
        if (results[0] == constraint::shape) operands[0] = constraint::rank;
        return true;
      };
      CHECK(!propagate_from(ir, roots, filter, constraint_lattice{}, one_lower, known).error);
      return std::string{to_string(known.at(a->operands[0]))} + " " +
             std::string{to_string(known.at(b->operands[0]))};
    };
    CHECK(reached({b}, true) == "rank shape");
    CHECK(reached({b}, false) == "none shape");
    CHECK(reached({b, a}, false) == "rank shape");
    CHECK(reached({a}, true) == "none none");
  });
}

TEST_CASE("a caller's own rule and start value constrain an input, and why leads back to the start") {
  auto program = parsed(through_a_and_b("value"));
  reference::adapter ir{program};
  auto* const body = body_of(program, "f");
  auto* const input = op_named(program, "test.OpA")->operands[0];
  auto* const size = op_named(program, "test.OpA")->results[0];
  const auto is_shape_of = [](op* each) { return each->name == "test.OpA"; };

  policy_set<op*, constraint> rules;
  rules.add(only_for(is_shape_of, [](op* /*op*/, auto results, auto operands) {
    if (results[0] == constraint::value) operands[0] = constraint::shape;
    return true;
  }));

  constraint_map_t<reference::adapter> known;
  known.set(size, constraint::value);
  const auto report = propagate_backward(ir, body, constraint_lattice{}, rules, known, {.keep_causes = true});
  const auto chain = report.why(input);  // The input's shape, then the size's value.

  REQUIRE(chain.size() == 2);
  CHECK(chain[0].fact == constraint::shape);
  CHECK(chain[0].through == op_named(program, "test.OpA"));
  CHECK(chain[1].value == size);
  CHECK(!chain[1].through);
}

TEST_CASE("a failed propagation leaves the caller's constraints as they were") {
  auto program = parsed(through_a_and_b("value"));
  reference::adapter ir{program};
  constraint_map_t<reference::adapter> known;
  REQUIRE(!constrain_returns(ir, body_of(program, "f"), "tf.constraint", known));
  const auto only_b =
      only_for([](op* each) { return each->name == "test.OpB"; }, demanding(constraint::shape));
  CHECK(accepts(ir, op_named(program, "test.OpB"), only_b, known));
  CHECK_FALSE(accepts(ir, op_named(program, "test.OpA"), only_b, known));
  const auto report = propagate_backward(ir, whole_program, constraint_lattice{}, only_b, known);
  REQUIRE(report.error);
  CHECK(report.error->op == op_named(program, "test.OpA"));
  CHECK(known.values().size() == 1);
}

}  // namespace
}  // namespace regraft::test::constraints_tests
