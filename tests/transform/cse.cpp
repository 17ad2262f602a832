#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/transform/cse.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/outline.hpp>

#include "support/snippets.hpp"
#include "transform/motion_fixture.hpp"

namespace regraft::test::cse_tests {
namespace {

using enum refusal_kind;
using kinds = std::vector<refusal_kind>;

/// Also checks that a second run finds nothing more.
auto merging(const kinds& refused = {}) {
  return [refused](auto& ir, reference::module& /*program*/) {
    describe_test_ops(ir);
    // The interpreter would record each run of an op of another dialect.
    constexpr auto plain = reference::op_shape::plain;
    ir.add_row({.name = "memref.shuffle", .shape = plain, .effects = {.convergent = true}});
    ir.add_row({.name = "memref.bound", .shape = plain, .effects = {}, .bound_in_place = true});
    CHECK(kinds_of(cse(ir).refusals) == refused);
    const auto again = cse(ir);
    CHECK(again.merged_ops == 0);
    CHECK(kinds_of(again.refusals) == refused);
  };
}

void check_merged(std::string_view before, std::string_view after, const kinds& refused = {}) {
  check_edit(expand(before), expand(after), merging(refused));
}

void check_kept(std::string_view text, const kinds& refused = {}) { check_merged(text, text, refused); }

TEST_CASE("an op gives way to an equal one before it, and then so do its users") {
  check_merged(
      "%a = subi %x %y; %b = subi %x %y; %c = muli %a %k; %d = muli %b %k; %e = const 1; print %c %d %e",
      "%a = subi %x %y; %c = muli %a %k; print %c %c %one");
}

TEST_CASE("ops that differ in kind, attribute, type or operands stay, and so do dead ones") {
  check_kept("%a = subi %x %y; %b = addi %x %y; %c = subi %x %k; %d = const 7; %e = const 8; %q1 = const 1");
}

TEST_CASE("only commutative operands may come in either order") {
  check_merged("%a = addi %x %y; %b = addi %y %x; %c = subi %x %y; %d = subi %y %x; print %a %b %c %d",
               "%a = addi %x %y; %c = subi %x %y; %d = subi %y %x; print %a %a %c %d");
}

TEST_CASE("an op serves inside later regions, but not after its own or in a sibling") {
  check_merged("%a = subi %x %y; for %i { if %p { %b = subi %x %y; print %b } }",
               "%a = subi %x %y; for %i { if %p { print %a } }");
  check_kept(
      "if %p { %a = subi %x %y; print %a } else { %b = subi %x %y; print %b }; %c = subi %x %y; print %c");
}

TEST_CASE("an op serves in the blocks that it dominates, in whatever order they are listed") {
  check_merged(R"(br ^head
                  ^late: %c = subi %x %y; %d = muli %x %y; print %c %d; return
                  ^head: %a = subi %x %y; cond_br %p ^arm ^late
                  ^arm: %b = muli %x %y; print %b; br ^late)",
               R"(br ^head
                  ^late: %d = muli %x %y; print %a %d; return
                  ^head: %a = subi %x %y; cond_br %p ^arm ^late
                  ^arm: %b = muli %x %y; print %b; br ^late)");
}

TEST_CASE("an unreachable block keeps its ops, and its uses follow a merge") {
  check_merged("%a = subi %x %y; %b = subi %x %y; return; ^dead: %c = subi %x %y; print %b %c",
               "%a = subi %x %y; return; ^dead: %c = subi %x %y; print %a %c");
}

TEST_CASE("a division that has run serves again, even past an assert") {
  check_merged("%a = divsi %x %y; assert %p; %b = divsi %x %y; print %a %b",
               "%a = divsi %x %y; assert %p; print %a %a");
}

TEST_CASE("allocations, writes, exits and unknown ops are never merged") {
  check_kept(R"(%m1 = alloc; %m2 = alloc; store %x %m1; store %x %m1; store %y %m2; assert %p; assert %p
                %a = t.log %x; %b = t.log %x; %c = any.thing %x; %d = any.thing %x)");
}

std::string cells() { return "%m = alloc; %m2 = alloc; store %x %m; %a = load %m; "; }

TEST_CASE("a read is merged across reads, and across writes to other memory") {
  check_merged(
      cells() + "store %y %m2; %c = load %m2; if %p { store %k %m2 }; for %i { %b = load %m; print %b }",
      cells() + "store %y %m2; %c = load %m2; if %p { store %k %m2 }; for %i { %b = load %m; print %b }",
      {effect_dependence});
  check_merged(cells() + "store %y %m2; %c = load %m2; for %i { %b = load %m; store %b %m2 }",
               cells() + "store %y %m2; %c = load %m2; for %i { store %a %m2 }");
}

TEST_CASE("a read stays if a write on any path may come between") {
  for (const char* const rest : {
           "store %y %m; %b = load %m; print %b",
           "if %p { store %y %m }; %b = load %m; print %b",
           "any.thing; %b = load %m; print %b",
           "for %i { %b = load %m; %c = addi %b %one; store %c %m }",
           "cond_br %p ^arm ^join; ^arm: store %y %m; br ^join; ^join: %b = load %m; print %b",
           "br ^head; ^head: %b = load %m; store %y %m; cond_br %pfalse ^head ^out; ^out: print %b",
       }) {
    CAPTURE(rest);
    check_kept(cells() + rest, {effect_dependence});
  }
}

TEST_CASE("a write that lies on no path between two reads does not part them") {
  check_merged(cells() + "if %p { store %y %m } else { %b = load %m; print %b }",
               cells() + "if %p { store %y %m } else { print %a }");
  check_merged(cells() + "cond_br %p ^yes ^no; ^yes: store %y %m; return; ^no: %b = load %m; print %b",
               cells() + "cond_br %p ^yes ^no; ^yes: store %y %m; return; ^no: print %a");
}

TEST_CASE("a read that stays serves for the next") {
  check_merged(cells() + "store %y %m; %b = load %m; %c = load %m; print %a %b %c",
               cells() + "store %y %m; %b = load %m; print %a %b %b", {effect_dependence});
}

TEST_CASE("each of a thousand clobbered reads is refused, with the one before as witness") {
  reference::module program = parsed(expand("%m = alloc;" + repeated(1000, "%a# = load %m; store %x %m;")));
  reference::adapter ir{program};
  const auto report = cse(ir);
  const auto loads = ops_named(program, "memref.load");
  REQUIRE(report.refusals.size() == 999);
  CHECK(report.refusals.back() == refusal<reference::op*>{effect_dependence, loads[999], loads[998]});
}

std::string choice(const std::string& result, const std::string& inner, const std::string& other = "%k") {
  return result + " = if %p { %t = " + inner + "; yield %t } else { yield " + other + " }; ";
}

TEST_CASE("ops with equal regions are merged, once their insides have been") {
  check_merged(choice("%a", "subi %x %y") + "%b = if %p { %u = subi %x %y; %v = subi %x %y; yield %v } " +
                   "else { yield %k }; print %a %b",
               choice("%a", "subi %x %y") + "print %a %a");
}

TEST_CASE("regions that differ in wiring, captures or ops stay, and each finds its own twin") {
  const std::string four = choice("%a", "subi %x %y") + choice("%b", "subi %y %x") +
                           choice("%c", "subi %x %y", "%n") + choice("%d", "muli %x %y");
  check_merged(four + choice("%e", "subi %y %x") + choice("%f", "subi %x %y") + "print %a %b %c %d %e %f",
               four + "print %a %b %c %d %b %a");
}

TEST_CASE("an op with regions has their effects") {
  check_merged(cells() + "store %y %m;" + choice("%b", "load %m") + choice("%c", "load %m") + "store %k %m;" +
                   choice("%d", "load %m") + "print %b %c %d",
               cells() + "store %y %m;" + choice("%b", "load %m") + "store %k %m;" + choice("%d", "load %m") +
                   "print %b %b %d",
               {effect_dependence, effect_dependence, effect_dependence});
  check_kept(choice("%a", "t.log %x") + choice("%b", "t.log %x") + "print %a %b");
}

TEST_CASE("nothing reaches into a region that may run elsewhere, or that nobody described") {
  check_merged(
      "%a = subi %x %y; t.kernel { %b = subi %x %y; %c = subi %x %y; %d = const 1; print %c; t.end }",
      "%a = subi %x %y; t.kernel { %b = subi %x %y; %d = const 1; print %b; t.end }");
  check_kept("%a = subi %x %y; any.region { %b = subi %x %y; %c = const 1; any.end %b %c }");
}

TEST_CASE("an unordered region merges no read, and no op that is used before it stands") {
  check_merged("any.region { %a = subi %x %y; %b = subi %x %y; any.end %a %b }",
               "any.region { %a = subi %x %y; any.end %a %a }");
  check_kept("%m = alloc; any.region { %a = load %m; %b = load %m; any.end %a %b }", {closed_region});
  check_kept("any.region { %c = muli %b %k; %a = subi %x %y; %b = subi %x %y; any.end %a %c }",
             {closed_region});
}

TEST_CASE("a convergent op is merged only under the very same conditions") {
  check_merged("%a = memref.shuffle %x; %b = memref.shuffle %x; print %a %b",
               "%a = memref.shuffle %x; print %a %a");
  for (const char* const rest : {"if %p { %b = memref.shuffle %x }", "assert %p; %b = memref.shuffle %x",
                                 "cond_br %p ^yes ^no; ^yes: %b = memref.shuffle %x; return; ^no: return"}) {
    check_kept(std::string{"%a = memref.shuffle %x; "} + rest, {tied_by_effects});
  }
}

TEST_CASE("an op that is legal only in its block is merged only there") {
  check_merged("%a = memref.bound %x; %b = memref.bound %x; if %p { %c = memref.bound %x; print %b %c }",
               "%a = memref.bound %x; if %p { %c = memref.bound %x; print %a %c }", {cannot_place});
}

TEST_CASE("the scope limits what is merged, and what may serve") {
  check_edit(expand("%a = subi %x %y; %b = subi %x %y; if %p { %c = subi %x %y; %d = subi %x %y; print %d }"),
             expand("%a = subi %x %y; %b = subi %x %y; if %p { %c = subi %x %y; print %c }"),
             [](auto& ir, reference::module& program) {
               CHECK(cse(ir, op_named(program, "scf.if")->regions[0]).merged_ops == 1);
             });
}

/// Refuses what it is told to, and notes each merge.
struct strict_adapter : reference::adapter {
  using adapter::adapter;

  std::vector<order_edge<op>> edges;
  op unerasable = nullptr;
  value irreplaceable = nullptr;
  op unmergeable = nullptr;
  std::vector<op_merge<op>> merges;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the library calls them by name.
  void order_edges(op subject, std::vector<order_edge<op>>& found) const {
    for (const order_edge<op>& edge : edges) {
      if (edge.first == subject || edge.then == subject) found.push_back(edge);
    }
  }
  [[nodiscard]] bool can_erase(op subject) const { return subject != unerasable; }
  [[nodiscard]] bool can_replace(value old, value /*now*/) const { return old != irreplaceable; }
  [[nodiscard]] bool can_merge(op_merge<op> ops) const { return ops.duplicate != unmergeable; }
  void merge(op_merge<op> ops) { merges.push_back(ops); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

TEST_CASE("each veto of the adapter holds, and it hears of each merge") {
  const std::string text = expand("%a = subi %x %y; %b = subi %x %y; %c = muli %x %y; print %a %b");
  reference::module program = parsed(text);
  strict_adapter ir{program};
  const auto ops = ops_named(program, "arith.subi");
  reference::op* const other = op_named(program, "arith.muli");
  const auto check_refused = [&](refusal_kind kind) {
    CHECK(cse(ir).refusals == std::vector{refusal<reference::op*>{kind, ops[1], ops[0]}});
    CHECK(ir.merges.empty());
    check_program(program, text);
  };
  SUBCASE("none") {
    CHECK(cse(ir).merged_ops == 1);
    CHECK(ir.merges == std::vector{op_merge<reference::op*>{ops[0], ops[1]}});
  }
  SUBCASE("an edge at either op") {
    for (reference::op* const tied : ops) {
      ir.edges = {{tied, other}};
      check_refused(explicit_order);
    }
  }
  SUBCASE("can_erase") {
    ir.unerasable = ops[1];
    check_refused(cannot_erase);
  }
  SUBCASE("can_replace") {
    ir.irreplaceable = ops[1]->results[0];
    check_refused(cannot_merge);
  }
  SUBCASE("can_merge") {
    ir.unmergeable = ops[1];
    check_refused(cannot_merge);
  }
}

TEST_CASE("must-follow edges close the regions of their op, and count when regions are compared") {
  const std::string nest = "= scope { %s = subi %x %y; %t = muli %x %y; yield %t };";
  reference::module program = parsed(
      expand("%a " + nest + "%b " + nest + "%c = addi %x %y;" + "if %p { %d = addi %x %y; print %a %b %d }"));
  strict_adapter ir{program};
  const auto inner = [&](std::size_t index) {
    return order_edge<reference::op*>{op_named(program, "arith.subi", index),
                                      op_named(program, "arith.muli", index)};
  };
  ir.edges = {inner(0), {op_named(program, "test.print"), op_named(program, "scf.if")}};
  CHECK(cse(ir).merged_ops == 0);
  ir.edges.push_back(inner(1));
  CHECK(cse(ir).merged_ops == 1);
  CHECK(ops_named(program, "scf.execute_region").size() == 1);
}

/// Tells a store from a load only once both use the same value, as alias analysis may.
struct learning_adapter : reference::adapter {
  using adapter::adapter;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  static bool conflicts(op a, op b) { return a->operands.front() != b->operands.front(); }
};

TEST_CASE("a read is merged in the same run if a later merge shows that nothing clobbers it") {
  reference::module program = parsed(expand(R"(%j = subi %x %y; %a = memref.peek %j
      for %i { %b = memref.peek %j; %l = subi %x %y; memref.poke %l %b })"));
  learning_adapter ir{program};
  describe_test_ops(ir);
  ir.add_row({.name = "memref.poke", .shape = reference::op_shape::plain, .effects = {.writes = 1}});
  const auto report = cse(ir);
  CHECK(report.merged_ops == 2);
  CHECK(report.merged_reads == 1);
  CHECK(report.refusals.empty());
}

/// A generated program in which many operands are computed again, just before their user. A read may then
/// see another value, so this is a new program.
std::string with_repeats(std::uint64_t seed, const program_shape& shape) {
  reference::module program = parsed(generate_program(seed, shape));
  reference::adapter ir{program};
  std::mt19937_64 random{seed};
  for (reference::op* const user : reference::ops_under(*program.root)) {
    for (std::size_t index = 0; index < user->operands.size(); ++index) {
      reference::value* const operand = user->operands[index];
      reference::op* const producer = operand->producer;
      if (producer == nullptr || producer->name == "memref.alloc" || producer->name == "memref.alloca")
        continue;
      const bool is_small = producer->regions.empty() || reference::ops_under(*producer).size() < 20;
      if (!is_small || producer->name == "func.call" || random() % 2 == 0) continue;
      reference::op* const copy = ir.clone(producer);
      ir.move(copy, {user->parent, user});
      ir.set_operand(user, index, matching_result(ir, producer, operand, copy));
    }
  }
  return text_of(program);
}

TEST_CASE("generated programs behave as before, and a second run changes nothing") {
  const program_shape plain{.effects = false, .risky = true};
  const program_shape odd{.tensorflow = true, .opaque_regions = true, .views = true, .risky = true};
  std::size_t reads = 0;
  std::size_t clobbered = 0;
  const auto edit = [&](auto& ir, reference::module& /*program*/) {
    const auto report = cse(ir);
    CHECK(report.merged_ops > 0);
    reads += report.merged_reads;
    clobbered += std::ranges::count(kinds_of(report.refusals), effect_dependence);
    CHECK(cse(ir).merged_ops == 0);
  };
  for (std::uint64_t seed = 0; seed < from_environment("REGRAFT_PROGRAMS", 80); ++seed) {
    CAPTURE(seed);
    REQUIRE(!check_behaviour(with_repeats(seed, seed % 2 == 0 ? plain : odd), both_ways(edit)).empty());
  }
  CHECK(reads > 50);
  CHECK(clobbered > 50);
}

TEST_CASE("the reference adapter sees a new call that takes several tensors") {
  reference::module program = parsed(R"(
    "func.func"() <{sym_name = "f", function_type = (tensor<2xi32>) -> ()}> ({
    ^entry(%t: tensor<2xi32>):
      %a = "arith.muli"(%t, %t) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      %b = "arith.muli"(%t, %t) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      %c = "arith.addi"(%a, %b) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      "func.return"() : () -> ()
    }) : () -> ())");
  reference::adapter ir{program};
  reference::op* const first = op_named(program, "arith.muli");
  CHECK(ir.can_merge({first, first->next}));
  REQUIRE(outline_op(ir, op_named(program, "arith.addi")).refusals.empty());
  CHECK_FALSE(ir.can_merge({first, first->next}));
}

TEST_CASE("a kept model serves from run to run") {
  const auto edit = [&](auto& ir, reference::module& /*program*/) {
    program_model model{ir};
    cse(model);
    hoist(model);
    cse(model);
    CHECK(cse(model.ir()).merged_ops == 0);
  };
  CHECK(check_generated({.programs = 50, .shape = {.statements = 60, .dead_cycles = true}}, edit) > 0.5);
}

}  // namespace
}  // namespace regraft::test::cse_tests
