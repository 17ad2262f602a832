#include <regraft/analysis/program_model.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/transform/cse.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

#include "support/small_stack.hpp"
#include "transform/motion_fixture.hpp"

namespace regraft::test::program_model_tests {
namespace {

using reference::op;

/// Asks about the multiplication and the subtraction, both ways.
template <class Question>
bool answer(const std::string& text, Question question) {
  reference::module program = parsed_unverified(expand(text));
  op* const first = op_named(program, "arith.muli");
  op* const second = op_named(program, "arith.subi");
  reference::adapter ir{program};
  bare_adapter bare{program};
  describe_test_ops(ir);
  describe_test_ops(bare);
  program_model model{ir};
  program_model through_view{bare};
  const bool found = question(model, program, first, second);
  CHECK(question(model, program, first, second) == found);  // Now from what it has kept.
  CHECK(question(through_view, program, first, second) == found);
  return found;
}

/// `A` and `B` stand for the two ops.
std::string with_ops(std::string text) {
  text.replace(text.find('A'), 1, "%a = muli %x %y;");
  return text.replace(text.find('B'), 1, "%b = subi %x %y;");
}

bool dominates(const std::string& text) {
  return answer(with_ops(text), [](auto& model, auto& /*program*/, op* a, op* b) {
    return model.positions().dominates(a, b);
  });
}

bool is_visible(const std::string& text) {
  return answer(with_ops(text), [](auto& model, auto& /*program*/, op* a, op* b) {
    return model.positions().is_visible(a->results[0], {b->parent, b});
  });
}

/// `W` writes what is read, and `O` another cell.
bool is_clobbered(std::string text) {
  for (std::size_t at = 0; (at = text.find_first_of("WO")) != std::string::npos;)
    text.replace(at, 1, text[at] == 'W' ? "store %x %m;" : "store %x %m2;");
  return answer("%m = alloc; %m2 = alloc; %v = load %m;" + with_ops(text),
                [](auto& model, auto& program, op* a, op* b) {
                  return model.dependences().is_clobbered_between(op_named(program, "memref.load"), a, b);
                });
}

TEST_CASE("dominance and visibility hold through regions and blocks") {
  for (const char* text : {"A B", "A if %p { for %i { B } }", "A br ^b; ^b: scope { br ^c; ^c: B }",
                           "br ^late; ^early: if %p { B }; return; ^late: A br ^early"}) {
    CAPTURE(text);
    CHECK(dominates(text));
    CHECK(is_visible(text));
  }
  for (const char* text :
       {"B A", "if %p { B }; A", "scope { A }; B", "if %p { A } else { B }",
        "scope { A }; scope { scope { B } }", "cond_br %p ^b ^c; ^b: A br ^c; ^c: if %q { B }"}) {
    CAPTURE(text);
    CHECK_FALSE(dominates(text));
    CHECK_FALSE(is_visible(text));
  }
}

TEST_CASE("a value may be visible where its op has not run") {
  for (const char* text :
       {"test.graph { B A test.end }", "cond_br %p ^b ^c; ^b: A return; ^c: return; ^dead: B"}) {
    CAPTURE(text);
    CHECK_FALSE(dominates(text));
    CHECK(is_visible(text));
  }
}

TEST_CASE("nothing is visible across the border of an isolated region, or of the focus") {
  reference::module program = parsed_unverified(expand(with_ops("A t.unit { if %p { B }; t.end }")));
  op* const a = op_named(program, "arith.muli");
  op* const b = op_named(program, "arith.subi");
  for (const bool isolated : {false, true}) {
    reference::adapter ir{program};
    ir.add_row({.name = "t.unit", .regions = {.ordered = true, .isolated = isolated}});
    program_model model{ir};
    for (int i = 0; i < 2; ++i)
      CHECK(model.positions().is_visible(a->results[0], {b->parent, b}) != isolated);
    model.focus(op_named(program, "t.unit")->regions[0]);
    for (int i = 0; i < 2; ++i) CHECK_FALSE(model.positions().dominates(a, b));
  }
}

TEST_CASE("precedes agrees with the order of a block, before and after its ops are numbered") {
  reference::module program = parsed(expand(repeated(40, "%v# = addi %x %y;")));
  reference::adapter ir{program};
  const auto ops = ops_named(program, "arith.addi");
  position_analysis kept{ir};
  for (std::size_t a = 0; a < ops.size(); ++a) {
    for (std::size_t b = 0; b < ops.size(); ++b) {
      REQUIRE(position_analysis{ir}.precedes(ops[a], ops[b]) == (a < b));
      REQUIRE(kept.precedes(ops[a], ops[b]) == (a < b));
    }
  }
}

TEST_CASE("a write on any path between two points clobbers a read") {
  for (const char* text :
       {"A W B", "A if %p { W }; B", "A if %p { W B }", "A for %i { B W }",
        "A for %i { if %p { B } else { W } }", "A while { B condition %p } do { W }",
        "A cond_br %p ^b ^c; ^b: W br ^c; ^c: B",
        "A br ^h; ^h: B cond_br %p ^l ^e; ^l: W br ^h; ^e:", "A br ^h; ^h: B W cond_br %p ^h ^e; ^e:",
        "A cond_br %p ^b ^c; ^b: W cond_br %q ^c ^e; ^c: B br ^b; ^e:", "A print %x; B"}) {
    CAPTURE(text);
    CHECK(is_clobbered(text));
  }
  SUBCASE("and nothing is known across a region that may run at any time, or has no order") {
    CHECK(is_clobbered("A t.kernel { B }"));
    CHECK(is_clobbered("test.graph { A B test.end }"));
  }
}

TEST_CASE("a write elsewhere, or to another cell, does not") {
  for (const char* text :
       {"W A B W", "A O t.log; B", "A if %p { W } else { B }", "W A if %p { B W }", "A for %i { O B O }",
        "for %i { W A if %p { B }; W }", "A cond_br %p ^b ^c; ^b: W return; ^c: B",
        "br ^h; ^h: A cond_br %p ^b ^w; ^b: B br ^h; ^w: W cond_br %q ^h ^e; ^e:",
        "A br ^h; ^h: B O cond_br %p ^h ^e; ^e: W"}) {
    CAPTURE(text);
    CHECK_FALSE(is_clobbered(text));
  }
  CHECK_FALSE(is_clobbered("W" + repeated(50, "t.pure;") + "A" + repeated(50, "t.pure;") + "B W"));
}

TEST_CASE("a write in a prologue clobbers a read from earlier in that prologue") {
  struct with_prologue : reference::adapter {
    using adapter::adapter;
    static bool is_prologue(op o) { return o->name.starts_with("memref."); }
  };
  for (const std::string rest : {"B", "if %p { B }", "br ^b; ^b: B", "memref.nest { B }"}) {
    CAPTURE(rest);
    std::string text = "%m = alloc; scope { %v = load %m; store %x %m;" + rest + "}";
    reference::module program =
        parsed_unverified(expand(text.replace(text.find('B'), 1, "%b = subi %x %y;")));
    with_prologue ir{program};
    ir.add_row({.name = "memref.nest",
                .shape = reference::op_shape::plain,
                .effects = {},
                .regions = {.runs = frequency::exactly_once, .ordered = true}});
    op* const load = op_named(program, "memref.load");
    CHECK(program_model{ir}.dependences().is_clobbered_between(load, load, op_named(program, "arith.subi")));
  }
}

TEST_CASE("a branch that writes clobbers a read") {
  struct writing_branches : reference::adapter {
    using adapter::adapter;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    op_effects effects(op o) { return o->name == "cf.br" ? op_effects{.writes = 1} : adapter::effects(o); }
  };
  for (const char* text : {"A br ^b; ^b: B", "A cond_br %p ^b ^c; ^b: br ^c; ^c: B",
                           "A cond_br %p ^h ^e; ^h: B cond_br %q ^l ^e; ^l: br ^h; ^e:"}) {
    reference::module program = parsed(expand("%m = alloc; %v = load %m;" + with_ops(text)));
    writing_branches ir{program};
    op* const load = op_named(program, "memref.load");
    CHECK(program_model{ir}.dependences().is_clobbered_between(load, load, op_named(program, "arith.subi")));
  }
}

TEST_CASE("a read stays behind the writes of a region whose op does not count them") {
  for (const frequency runs : {frequency::exactly_once, frequency::at_least_once}) {
    reference::module program = parsed_unverified(
        expand("%m = alloc; %u = memref.peek %m;"
               "once %i { t.holder { %b = subi %x %y; %v = memref.peek %m; store %b %m; t.end } }"));
    reference::adapter ir{program};
    describe_test_ops(ir);
    ir.add_row({.name = "t.holder",
                .shape = reference::op_shape::plain,
                .effects = {.includes_regions = false},
                .regions = {.runs = runs, .ordered = true, .takes_ops = true}});
    program_model model{ir};
    op* const outer = op_named(program, "memref.peek");
    CHECK(model.dependences().is_clobbered_between(outer, outer, op_named(program, "memref.peek", 1)));
    hoist(model);
    const reference::block* const held = op_named(program, "memref.store")->parent;
    CHECK(op_named(program, "memref.peek", 1)->parent == held);
    CHECK(op_named(program, "arith.subi")->parent != held);
  }
}

TEST_CASE("questions go on after a nest that was asked about is erased") {
  reference::module program = parsed(expand(
      "%m = alloc; %v = load %m; scope { cond_br %p ^b ^c; ^b: if %q { %a = muli %x %y }; br ^c; ^c: };"
      "if %p { %b = subi %x %y; store %x %m; %c = addi %b %b }"));
  reference::adapter ir{program};
  program_model model{ir};
  op* const load = op_named(program, "memref.load");
  op* const nest = op_named(program, "scf.execute_region");
  model.positions().node_of(op_named(program, "arith.muli")->parent);
  model.forget(nest);
  model.ir().erase(nest);
  CHECK_FALSE(model.dependences().is_clobbered_between(load, load, op_named(program, "arith.subi")));
  CHECK(model.dependences().is_clobbered_between(load, load, op_named(program, "arith.addi")));
}

TEST_CASE("a declaration at each level of a nest does not have the nest read again") {
  struct counter : reference::adapter {
    using adapter::adapter;
    std::size_t asked = 0;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    op_effects effects(op o) {
      ++asked;
      return adapter::effects(o);
    }
  };
  constexpr std::size_t depth = 200;
  std::string text = expand(repeated(depth,
                                     "%m# = alloc; %v# = load %m#; t.arm { t.pure %v#; t.end }; t.declare;"
                                     "t.unit {") +
                            repeated(depth, "t.end }"));
  const std::string bare = "\"t.declare\"()";
  for (auto at = text.find(bare); at != std::string::npos; at = text.find(bare, at + 1))
    text.insert(at + bare.size(), " ({})");
  reference::module program = parsed_unverified(text);
  counter ir{program};
  describe_test_ops(ir);
  for (const char* name : {"t.unit", "t.declare", "t.arm"}) {
    const bool isolated = name != std::string_view{"t.arm"};
    ir.add_row(
        {.name = name,
         .shape = reference::op_shape::plain,
         .effects = {},
         .regions = {
             .runs = frequency::at_most_once, .ordered = true, .takes_ops = true, .isolated = isolated}});
  }
  CHECK(sink(ir).moved.size() == depth);
  CHECK(ir.asked < 50 * depth);
}

TEST_CASE("with a kept model, a move costs its distance and not its block") {
  struct counter : reference::adapter {
    using adapter::adapter;
    int listed = 0;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    auto ops(block b) {
      ++listed;
      return adapter::ops(b);
    }
  };
  reference::module program = parsed(expand(repeated(20, "%v# = addi %x %y;")));
  counter ir{program};
  const auto ops = ops_named(program, "arith.addi");
  program_model model{ir};
  for (std::size_t i = 0; i < ops.size(); i += 2) {
    CHECK(move_before(model, ops[i], ops[i + 1]).moved.empty());
    CHECK(move_before(model, ops[i + 1], ops[i]).moved.size() == 1);
  }
  CHECK(ir.listed == 0);
}

TEST_CASE("questions about a nest of any depth need no stack") {
  reference::module program =
      parsed_unverified(expand("%m = alloc; %v = load %m;" +
                               repeated(50'000, "scope { t.log; %v# = load %m;") + std::string(50'000, '}')));
  reference::adapter ir{program};
  describe_test_ops(ir);
  const auto loads = ops_named(program, "memref.load");
  std::size_t free = 0;
  on_small_stack([&] {
    program_model model{ir};
    for (auto i = loads.size(); --i > 0;) {
      if (model.positions().dominates(loads[0], loads[i]) &&
          !model.dependences().is_clobbered_between(loads[i], loads[0], loads[i]))
        ++free;
    }
  });
  CHECK(free == 50'000);
}

TEST_CASE("a kept model reads each region's branches once") {
  struct counter : reference::adapter {
    using adapter::adapter;
    int asked = 0;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    auto successors(block b) {
      ++asked;
      return adapter::successors(b);
    }
  };
  reference::module program = parsed(
      expand("%a = addi %x %y; br ^h; ^h: %b = muli %x %y; print %b; cond_br %pfalse ^h ^e; ^e: print %a"));
  counter ir{program};
  program_model model{ir};
  CHECK_FALSE(sink(model).moved.empty());
  CHECK(ir.asked == 3);
  CHECK(hoist(model).moved.size() == 1);
  CHECK(ir.asked == 3);
  model.clear();
  hoist(model);
  CHECK(ir.asked == 6);

  SUBCASE("and one question reads none around the two ops") {
    reference::module nest = parsed(expand(with_ops("br ^b; ^b: scope { A if %p { B } }")));
    counter other{nest};
    op* const user = op_named(nest, "arith.subi");
    CHECK(
        position_analysis{other}.is_visible(op_named(nest, "arith.muli")->results[0], {user->parent, user}));
    CHECK(other.asked == 0);
  }
}

TEST_CASE("a model outlives a transform that takes only its view") {
  const auto edit = [](auto& ir, reference::module& /*program*/) {
    regraft::program_model model{ir};
    regraft::sink(model);
    regraft::hoist(model);  // Finds each function's dominators and loops ready.
    regraft::prune(model.ir());
    model.clear();
    regraft::sink(model, whole_program, {.clone = true});
  };
  CHECK(check_generated({.programs = 30}, edit) > 0.9);
}

TEST_CASE("what a kept model was asked before does not change what a transform does") {
  const auto chain = [](auto& subject, auto between) {
    for (std::uint64_t turn = 0; turn < 16; ++turn) {
      for (const std::uint64_t transform : {turn / 4, turn % 4}) {
        between(turn);
        if (transform == 0) sink(subject, whole_program, {.clone = true});
        if (transform == 1) hoist(subject);
        if (transform == 2) cse(subject);
        if (transform == 3) schedule(subject, whole_program, random_order{turn});
      }
    }
  };
  const auto fresh = [&](reference::module& program) {
    reference::adapter ir{program};
    chain(ir, [](std::uint64_t /*turn*/) {});
  };
  const auto kept = [&](reference::module& program) {
    reference::adapter ir{program};
    program_model model{ir};
    chain(model, [&](std::uint64_t turn) {
      if (turn % 3 == 0) model.focus(body_of(program, "main"));
      walk(ir, body_of(program, "main"), [&](op* each) { model.dependences().may_not_return(each); });
    });
  };
  CHECK(check_campaign({.programs = 30}, {fresh, kept}) > 0.9);
}

TEST_CASE("a kept model gives the results of fresh ones") {
  const auto chain = [](auto& subject) {
    sink(subject, whole_program, {.clone = true});
    schedule(subject, whole_program, random_order{3});
    hoist(subject);
    sink(subject);
    schedule(subject, whole_program, random_order{4});
  };
  auto ways = both_ways([&](auto& ir, reference::module& /*program*/) {
    program_model model{ir};
    chain(model);
  });
  ways.emplace_back([&](reference::module& program) {
    reference::adapter ir{program};
    chain(ir);
  });
  CHECK(check_campaign({.programs = 30}, ways) > 0.9);
}

}  // namespace
}  // namespace regraft::test::program_model_tests
