#include <regraft/transform/hoist.hpp>

#include <functional>

#include "motion_fixture.hpp"
#include "support/small_stack.hpp"

namespace regraft::test::hoist_tests {
namespace {

using enum refusal_kind;
using kinds = std::vector<refusal_kind>;
using report = motion_report<reference::adapter>;
using policy = std::function<bool(reference::op*, reference::block*)>;

/// Also checks that a second run finds nothing.
auto hoisting(report& last, const policy& accept = always_profitable{}) {
  return [&last, &accept](auto& ir, reference::module& program) {
    describe_test_ops(ir);
    last = as_reference(hoist(ir, top_of(program), accept));
    CHECK(hoist(ir, top_of(program), accept).moved.empty());
  };
}

kinds hoists(std::string_view before, std::string_view after, const policy& accept = always_profitable{}) {
  report last;
  check_edit(expand(before), expand(after), hoisting(last, accept));
  return kinds_of(last.refusals);
}

kinds stays(std::string_view text) { return hoists(text, text); }

report hoist_large(const std::string& text) {
  reference::module program = parsed_unverified(expand(text));
  reference::adapter ir{program};
  report last;
  on_small_stack([&] { hoisting(last)(ir, program); });
  return last;
}

TEST_CASE("hoist takes each op as far out as its operands allow") {
  CHECK(hoists("for %i { for %j { %a = addi %x %y; %b = muli %a %i; %c = muli %b %j; print %c } }",
               "%a = addi %x %y; for %i { %b = muli %a %i; for %j { %c = muli %b %j; print %c } }")
            .empty());
}

TEST_CASE("hoist leaves conditionals inside a loop, but not those around it") {
  hoists("if %p { for %i { if %q { %a = addi %x %y; print %a %i } } }",
         "if %p { %a = addi %x %y; for %i { if %q { print %a %i } } }");
  stays("if %p { %a = addi %x %y; print %a }");
}

TEST_CASE("hoist leaves a store in a loop that may not run, and in one that does") {
  CHECK(stays("%m = alloc; store %x %m; for %i { store %y %m }; %v = load %m; print %v") ==
        kinds{tied_by_effects});
  stays("%m = alloc; once %i { store %y %m }");
}

TEST_CASE("hoist leaves allocations, asserts, unknown and convergent ops") {
  for (const std::string op : {"%m = alloc", "assert %p", "%a = test.unknown", "%a = t.shuffle %x"}) {
    CHECK(stays("once %i { " + op + " }") == kinds{tied_by_effects});
  }
}

TEST_CASE("hoist moves an op that may trap only if it is sure to run") {
  CHECK(stays("for %i { %a = divsi %x %y; print %a %i }") == kinds{not_sure_to_run});
  stays("once %i { if %q { %a = divsi %x %y; print %a %i } }");
  hoists("once %i { scope { %a = divsi %x %y; print %a %i } }",
         "%a = divsi %x %y; once %i { scope { print %a %i } }");
  hoists("for %i { once %j { %a = divsi %x %y; print %a %j } }",
         "for %i { %a = divsi %x %y; once %j { print %a %j } }");
  hoists("while { %a = divsi %x %y; t.log %a; condition %pfalse } do { %b = divsi %y %x; print %b }",
         "%a = divsi %x %y; while { t.log %a; condition %pfalse } do { %b = divsi %y %x; print %b }");

  SUBCASE("and nothing before it may exit or run for ever") {
    stays("once %i { assert %q; %a = divsi %x %y; print %a %i }");
    stays("once %i { if %p { print %i }; %a = divsi %x %y; print %a %i }");
    stays(
        "once %i { scope { br ^spin; ^spin: cond_br %pfalse ^spin ^end; ^end: }; %a = divsi %x %y; print %a "
        "%i }");
  }
}

TEST_CASE("hoist moves a read out of loops that have no conflicting write") {
  const std::string cells = "%m = alloc; %m2 = alloc; store %x %m;";
  hoists("%w = memref.peek; for %i { %v = memref.peek; t.log %v %w %i }",
         "%w = memref.peek; %v = memref.peek; for %i { t.log %v %w %i }");
  hoists(cells + "once %i { %v = load %m; store %v %m2 }", cells + "%v = load %m; once %i { store %v %m2 }");
  CHECK(stays(cells + "for %i { %v = load %m; store %v %m2 }") == kinds{not_sure_to_run});
  CHECK(stays(cells + "for %i { %v = memref.peek; if %p { store %v %m } }") == kinds{effect_dependence});
  hoists(cells + "for %i { for %j { %v = memref.peek; t.log %v %j }; store %i %m }",
         cells + "for %i { %v = memref.peek; for %j { t.log %v %j }; store %i %m }");

  SUBCASE("the loop's other region counts") {
    stays(cells + "while { %v = load %m; t.log %v; condition %pfalse } do { store %y %m }");
  }
}

TEST_CASE("hoist moves an op with regions if all that it captures is invariant") {
  hoists("for %i { %r = if %p { yield %x } else { yield %y }; print %r }",
         "%r = if %p { yield %x } else { yield %y }; for %i { print %r }");
  hoists("for %i { for %j { %r = t.kernel { %a = addi %i %x; t.pure %a }; print %r } }",
         "for %i { %r = t.kernel { %a = addi %i %x; t.pure %a }; for %j { print %r } }");
  stays("for %i { %r = if %p { yield %x } else { %s = scope { yield %i }; yield %s }; print %r }");
}

TEST_CASE("hoist takes nothing out of a region that it knows too little of") {
  stays("for %i { test.region { %a = addi %x %y; print %a } }");
  hoists("t.kernel { for %i { %a = addi %x %y; print %a } }",
         "t.kernel { %a = addi %x %y; for %i { print %a } }");
}

TEST_CASE("hoist puts nothing into a region that takes no ops") {
  CHECK(stays("t.sealed { for %i { %a = addi %x %y; print %a } }") == kinds{region_takes_no_ops});
  hoists("for %j { t.sealed { for %i { %a = addi %x %y; print %a } } }",
         "%a = addi %x %y; for %j { t.sealed { for %i { print %a } } }");
}

TEST_CASE("hoist obeys the adapter's veto, and takes the farthest place that the policy accepts") {
  CHECK(stays("for %i { %a = t.bound %x; print %a }") == kinds{cannot_place});
  const auto stays_in_a_loop = [](reference::op*, reference::block* to) {
    return to->parent->parent->name == "scf.for";
  };
  CHECK(hoists("for %i { for %j { %a = addi %x %y; print %a %j } }",
               "for %i { %a = addi %x %y; for %j { print %a %j } }", stays_in_a_loop) == kinds{declined});
}

TEST_CASE("hoist moves ops from natural loops to the preheader") {
  hoists(
      "br ^outer; ^outer: %v = test.next; br ^inner;"
      "^inner: %a = addi %x %y; %b = muli %a %v; print %b; cond_br %pfalse ^inner ^latch;"
      "^latch: cond_br %pfalse ^outer ^end; ^end: %c = addi %x %x; print %c",
      "%a = addi %x %y; br ^outer; ^outer: %v = test.next; %b = muli %a %v; br ^inner;"
      "^inner: print %b; cond_br %pfalse ^inner ^latch;"
      "^latch: cond_br %pfalse ^outer ^end; ^end: %c = addi %x %x; print %c");
  hoists("br ^loop; ^loop: for %i { %a = addi %x %y; print %a }; cond_br %pfalse ^loop ^end; ^end:",
         "%a = addi %x %y; br ^loop; ^loop: for %i { print %a }; cond_br %pfalse ^loop ^end; ^end:");
}

TEST_CASE("hoist knows which blocks of a natural loop are sure to run") {
  hoists(
      "br ^head; ^head: cond_br %q ^arm ^latch; ^arm: %a = divsi %x %y; br ^latch;"
      "^latch: %b = divsi %y %x; cond_br %pfalse ^head ^end; ^end:",
      "%b = divsi %y %x; br ^head; ^head: cond_br %q ^arm ^latch; ^arm: %a = divsi %x %y; br ^latch;"
      "^latch: cond_br %pfalse ^head ^end; ^end:");
  stays("br ^head; ^head: cond_br %pfalse ^body ^end; ^body: %a = divsi %x %y; br ^head; ^end:");
  stays(
      "br ^head; ^head: cond_br %pfalse ^head ^latch; ^latch: %a = divsi %x %y; cond_br %pfalse ^head ^end; "
      "^end:");
}

TEST_CASE("hoist sees a write in any block of a natural loop, and none after it") {
  stays(
      "%m = alloc; br ^head; ^head: %v = memref.peek; cond_br %pfalse ^body ^end; ^body: store %v %m; br "
      "^head; ^end:");
  hoists(
      "%m = alloc; br ^head; ^head: %v = memref.peek; cond_br %pfalse ^body ^end; ^end: store %v %m; return; "
      "^body: br "
      "^head",
      "%m = alloc; %v = memref.peek; br ^head; ^head: cond_br %pfalse ^body ^end; ^end: store %v %m; return; "
      "^body: br "
      "^head");
}

TEST_CASE("hoist leaves loops with no preheader, irreducible ones and unreachable ones") {
  CHECK(stays("cond_br %q ^loop ^end; ^loop: %a = addi %x %y; cond_br %pfalse ^loop ^end; ^end:") ==
        kinds{no_preheader});
  CHECK(stays("cond_br %p ^b ^c; ^b: cond_br %pfalse ^c ^end; ^c: %a = addi %x %y; br ^b; ^end:") ==
        kinds{no_preheader});
  stays("return; ^dead: %a = addi %a %x; %b = addi %x %y; br ^dead");
}

TEST_CASE("hoist tells the adapter of each op that now runs where it did not") {
  struct listener : reference::adapter {
    using adapter::adapter;
    std::vector<std::string_view> speculated;
    void speculate(op subject) { speculated.push_back(subject->name); }
  };
  reference::module program =
      parsed(expand("once %i { %a = addi %x %y; if %p { %b = muli %x %y; print %a %b } }"));
  listener ir{program};
  CHECK(hoist(ir, body_of(program, "f")).moved.size() == 2);
  CHECK(ir.speculated == std::vector<std::string_view>{"arith.muli"});
}

TEST_CASE("hoist keeps the behaviour of generated programs") {
  report last;
  CHECK(check_generated({.programs = 100}, hoisting(last)) > 0.5);
}

TEST_CASE("hoist handles any depth and number of blocks") {
  SUBCASE("a read at each of 100,000 levels goes to the top") {
    const report done = hoist_large("%v0 = const 1;" + repeated(100'000, "for %i# { %v+ = memref.peek %v#;") +
                                    std::string(100'000, '}'));
    CHECK(done.moved.size() == 100'000);  // The inner loops may be long, and were not sure to run.
    CHECK(done.moved.back().to == done.moved.front().to);
  }
  SUBCASE("so do 99,999 inner loops that are sure to run") {
    const report done =
        hoist_large("%v0 = const 1;" + repeated(100'000, "once %i# { %v+ = memref.peek %v#;") +
                    std::string(100'000, '}'));
    CHECK(done.moved.size() == 100'000 + 99'999);
    CHECK(done.moved.back().to == done.moved.front().to);
  }
  SUBCASE("5,000 natural loops nest") {
    const report done =
        hoist_large("br ^h0;" + repeated(5'000, "^h#: %v# = addi %x %y; br ^h+; ^l+: cond_br %p ^h# ^l#;") +
                    "^h5000: br ^l5000; ^l0:");
    CHECK(done.moved.size() == 5'000);
    CHECK(done.moved.back().to == done.moved.front().to);
  }
}

}  // namespace
}  // namespace regraft::test::hoist_tests
