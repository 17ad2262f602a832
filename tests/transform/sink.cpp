#include <regraft/transform/sink.hpp>

#include <functional>

#include "motion_fixture.hpp"
#include "support/small_stack.hpp"

namespace regraft::test::sink_tests {
namespace {

using enum refusal_kind;
using kinds = std::vector<refusal_kind>;
using report = motion_report<reference::adapter>;
using policy = std::function<bool(reference::op*, reference::block*)>;

constexpr sink_options cloning{.clone = true};

/// Also checks that a second run finds nothing.
auto sinking(report& last, const sink_options& options = {}, const policy& accept = always_profitable{}) {
  return [&last, options, &accept](auto& ir, reference::module& program) {
    describe_test_ops(ir);
    last = as_reference(sink(ir, top_of(program), options, accept));
    const auto again = sink(ir, top_of(program), options, accept);
    CHECK(again.moved.size() + again.copies.size() == 0);
  };
}

kinds sinks(std::string_view before, std::string_view after, const sink_options& options = {},
            const policy& accept = always_profitable{}) {
  report last;
  check_edit(expand(before), expand(after), sinking(last, options, accept));
  return kinds_of(last.refusals);
}

kinds stays(std::string_view text, const sink_options& options = {}) { return sinks(text, text, options); }

report sink_large(const std::string& text, const sink_options& options = {}) {
  reference::module program = parsed_unverified(expand(text));
  reference::adapter ir{program};
  report last;
  on_small_stack([&] { sinking(last, options)(ir, program); });
  return last;
}

TEST_CASE("sink takes a chain under every condition that guards its use") {
  CHECK(sinks("%a = addi %x %y; %b = muli %a %a; if %p { if %q { print %b } }",
              "if %p { if %q { %a = addi %x %y; %b = muli %a %a; print %b } }")
            .empty());
}

TEST_CASE("sink stops where the uses part") {
  sinks("%a = addi %x %y; if %p { if %q { print %a } else { print %a %a } }",
        "if %p { %a = addi %x %y; if %q { print %a } else { print %a %a } }");
  stays("%a = addi %x %y; if %p { print %a }; print %a");
}

TEST_CASE("sink counts a yield of an outer value as a use") {
  sinks("%a = addi %x %y; %r = if %p { yield %a } else { yield %x }; print %r",
        "%r = if %p { %a = addi %x %y; yield %a } else { yield %x }; print %r");
}

TEST_CASE("sink looks at the uses of every result") {
  stays("%a %b = t.pure %x; if %p { print %a } else { print %b }");
}

TEST_CASE("sink stops before a loop, even with a condition inside it") {
  CHECK(sinks("%a = addi %x %y; if %p { for %i { if %q { print %a } } }",
              "if %p { %a = addi %x %y; for %i { if %q { print %a } } }") == kinds{enters_loop});
  CHECK(stays("%a = addi %x %y; while { print %a; condition %pfalse } do { }") == kinds{enters_loop});
}

TEST_CASE("sink moves an op with regions, and then what it captures") {
  sinks("%a = addi %x %y; %r = if %q { yield %a } else { yield %a }; if %p { print %r }",
        "if %p { %a = addi %x %y; %r = if %q { yield %a } else { yield %a }; print %r }");
}

TEST_CASE("sink leaves what cannot be skipped, allocations and convergent ops") {
  for (const std::string producer :
       {"%a = test.unknown", "%a = t.log", "%a = t.shuffle %x", "%a = scope { assert %q; yield %x }"}) {
    CHECK(stays(producer + "; if %p { print %a }") == kinds{tied_by_effects});
  }
  CHECK(stays("%m = alloc; if %p { store %x %m }") == kinds{tied_by_effects});
}

TEST_CASE("sink takes a division past an assert, since it then runs in fewer cases") {
  sinks("%a = divsi %x %y; assert %q; if %p { print %a }", "assert %q; if %p { %a = divsi %x %y; print %a }");
}

TEST_CASE("sink keeps out of regions that are undescribed, take no ops, or run nobody knows when") {
  CHECK(stays("%a = addi %x %y; test.region { print %a }") == kinds{closed_region});
  CHECK(stays("%a = addi %x %y; t.kernel { print %a }") == kinds{closed_region});
  CHECK(stays("%a = addi %x %y; t.sealed { print %a }") == kinds{region_takes_no_ops});
  sinks("%a = addi %x %y; t.sealed { if %p { print %a } }",
        "t.sealed { if %p { %a = addi %x %y; print %a } }");
}

TEST_CASE("sink obeys the adapter's veto") {
  CHECK(stays("%a = t.bound %x; if %p { print %a }") == kinds{cannot_place});
}

TEST_CASE("sink takes the deepest place that the policy accepts") {
  const auto holds_no_print = [](reference::op*, reference::block* to) {
    return to->first->name != "test.print";
  };
  CHECK(sinks("%a = addi %x %y; if %p { if %q { print %a } }",
              "if %p { %a = addi %x %y; if %q { print %a } }", {}, holds_no_print) == kinds{declined});
}

TEST_CASE("sink moves a read only as far as the first conflicting write") {
  const std::string cells = "%m = alloc; %m2 = alloc; store %x %m; store %x %m2;";
  CHECK(stays(cells + "%v = load %m; store %y %m; if %p { print %v }") == kinds{effect_dependence});
  stays(cells + "%v = load %m; if %q { store %y %m }; if %p { print %v }");
  sinks(cells + "%v = load %m; if %p { store %y %m; if %q { print %v } }",
        cells + "if %p { %v = load %m; store %y %m; if %q { print %v } }");

  SUBCASE("a write to another cell or class is no conflict") {
    sinks(cells + "%v = load %m; store %y %m2; t.log; if %p { print %v }",
          cells + "store %y %m2; t.log; if %p { %v = load %m; print %v }");
  }
  SUBCASE("nor is one in the other arm") {
    sinks(cells + "%v = load %m; if %p { store %y %m } else { print %v }",
          cells + "if %p { store %y %m } else { %v = load %m; print %v }");
  }
  SUBCASE("a read follows a user that has sunk, but not past a write") {
    stays(cells + "%v = load %m; store %y %m; if %p { %r = if %q { yield %v } else { yield %x }; print %r }");
    sinks(cells + "%v = load %m; %r = if %q { yield %v } else { yield %x }; store %y %m; if %p { print %r }",
          cells + "%v = load %m; store %y %m; if %p { %r = if %q { yield %v } else { yield %x }; print %r }");
  }
  SUBCASE("past many writes the classes decide") {
    stays(cells + "%v = load %m;" + repeated(100, "store %y %m2;") + "if %p { print %v }");
  }
}

TEST_CASE("sink crosses the blocks of a control-flow graph") {
  sinks("%a = addi %x %y; cond_br %p ^b ^end; ^b: cond_br %q ^c ^end; ^c: print %a; br ^end; ^end:",
        "cond_br %p ^b ^end; ^b: cond_br %q ^c ^end; ^c: %a = addi %x %y; print %a; br ^end; ^end:");
  sinks("%a = addi %x %y; cond_br %p ^b ^end; ^b: if %q { print %a }; br ^end; ^end:",
        "cond_br %p ^b ^end; ^b: if %q { %a = addi %x %y; print %a }; br ^end; ^end:");
}

TEST_CASE("sink sees a write on any path through a control-flow graph") {
  const std::string start = "%m = alloc; %m2 = alloc; store %x %m;";
  stays(start + "%v = load %m; cond_br %p ^b ^end; ^b: store %y %m; br ^end; ^end: print %v");
  stays(start +
        "%v = load %m; br ^loop; ^loop: cond_br %pfalse ^body ^end; ^body: store %y %m; br ^loop; ^end: "
        "print %v");
  sinks(start + "%v = load %m; cond_br %p ^b ^end; ^b: store %y %m2; br ^end; ^end: print %v",
        start + "cond_br %p ^b ^end; ^b: store %y %m2; br ^end; ^end: %v = load %m; print %v");
  sinks(start + "%v = load %m; cond_br %p ^b ^c; ^b: store %y %m; return; ^c: print %v",
        start + "cond_br %p ^b ^c; ^b: store %y %m; return; ^c: %v = load %m; print %v");
}

TEST_CASE("sink passes over a cycle and out of one, but never into one") {
  CHECK(stays("%a = addi %x %y; br ^loop; ^loop: print %a; cond_br %pfalse ^loop ^end; ^end:") ==
        kinds{enters_loop});
  CHECK(stays("%a = addi %x %y; cond_br %p ^b ^c; ^b: cond_br %pfalse ^c ^end; ^c: print %a; br ^b; ^end:") ==
        kinds{enters_loop});
  sinks("%a = addi %x %y; br ^loop; ^loop: %b = muli %a %a; cond_br %pfalse ^loop ^end; ^end: print %b",
        "br ^loop; ^loop: cond_br %pfalse ^loop ^end; ^end: %a = addi %x %y; %b = muli %a %a; print %b");
}

TEST_CASE("sink keeps a value in scope for unreachable blocks, and leaves their cycles alone") {
  stays("%a = addi %x %y; if %p { print %a }; return; ^dead: print %a");
  stays("return; ^dead: %a = addi %b %x; %b = addi %c %x; %c = addi %a %a; if %p { print %c }; br ^dead");
}

TEST_CASE("sink works in an unordered region, except across a backward use") {
  sinks("test.graph { %a = addi %x %y; if %p { print %a }; test.end }",
        "test.graph { if %p { %a = addi %x %y; print %a }; test.end }");
  stays("test.graph { if %p { print %a }; %a = const 1; test.end }");
  stays("test.graph { %a = addi %r %y; %r = if %p { yield %a } else { yield %x }; test.end }");
}

TEST_CASE("sink clones a chain into each arm on request") {
  const char* const before =
      "%a = addi %x %y; %b = muli %a %a; if %p { print %b } else { if %q { print %b } }";
  stays(before);
  sinks(before,
        "if %p { %a = addi %x %y; %b = muli %a %a; print %b }"
        "else { if %q { %a2 = addi %x %y; %b2 = muli %a2 %a2; print %b2 } }",
        cloning);
  sinks("%a = addi %x %y; cond_br %p ^b ^c; ^b: print %a; return; ^c: print %a",
        "cond_br %p ^b ^c; ^b: %a = addi %x %y; print %a; return; ^c: %a2 = addi %x %y; print %a2", cloning);
}

TEST_CASE("sink makes no copy unless every one is under a condition") {
  stays("%a = addi %x %y; if %p { print %a }; scope { print %a }", cloning);
  stays("%a = addi %x %y; if %p { print %a }; for %i { print %a }", cloning);
  stays("%a = addi %x %y; cond_br %p ^b ^end; ^b: print %a; br ^end; ^end: print %a", cloning);
}

TEST_CASE("sink clones within its budget, and no op with regions") {
  CHECK(stays("%a = addi %x %y;" + repeated(3, "if %p { print %a };"), {.clone = true, .max_copies = 2}) ==
        kinds{too_many_copies});
  CHECK(stays("%a = scope { yield %x }; if %p { print %a } else { print %a }", cloning) ==
        kinds{cannot_clone});

  // Each diamond feeds both arms of the next, so copying without a bound would double at each.
  const report stacked = sink_large(
      "%r0 = addi %x %y;" +
          repeated(200, "%a# = addi %r# %x; %r+ = if %p { yield %a# } else { yield %a# };") + "print %r200",
      cloning);
  CHECK(stacked.copies.size() >= 200);
  CHECK(stacked.copies.size() <= 7 * 201);
}

TEST_CASE("sink reports where each op went") {
  reference::module program = parsed(expand("%a = addi %x %y; if %p { print %a }"));
  reference::adapter ir{program};
  const report done = sink(ir, body_of(program, "f"));
  REQUIRE(done.moved.size() == 1);
  CHECK(done.moved[0].op == op_named(program, "arith.addi"));
  CHECK(done.moved[0].from == op_named(program, "scf.if")->parent);
  CHECK(done.moved[0].to == op_named(program, "test.print", 1)->parent);
}

TEST_CASE("sink keeps the behaviour of generated programs") {
  report last;
  CHECK(check_generated({.programs = 60}, sinking(last)) > 0.5);
  CHECK(check_generated({.programs = 60, .first_seed = 1000}, sinking(last, cloning)) > 0.5);
}

TEST_CASE("sink handles any depth, length and number of blocks") {
  SUBCASE("a read at each of 100,000 levels goes to the bottom") {
    const report done = sink_large("%v0 = const 1;" + repeated(100'000, "%v+ = memref.peek %v#; if %p {") +
                                   "print %v100000" + std::string(100'000, '}'));
    CHECK(done.moved.size() == 100'001);
    CHECK(done.moved.back().to == done.moved.front().to);
  }
  SUBCASE("a chain crosses 5,000 diamonds") {
    const report done =
        sink_large("%v0 = const 1; br ^a0;" +
                   repeated(5'000, "^a#: %v+ = memref.peek %v#; cond_br %p ^b# ^a+; ^b#: t.log; br ^a+;") +
                   "^a5000: print %v5000");
    CHECK(done.moved.size() == 5'001);
  }
}

}  // namespace
}  // namespace regraft::test::sink_tests
