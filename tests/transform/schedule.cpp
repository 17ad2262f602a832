#include <regraft/analysis/lifetimes.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

#include <functional>
#include <set>

#include "motion_fixture.hpp"
#include "support/small_stack.hpp"

namespace regraft::test::schedule_tests {
namespace {

using enum refusal_kind;
using reference::op;
using kinds = std::vector<refusal_kind>;
using report = schedule_report<reference::adapter>;
using names = std::vector<std::string_view>;

// Stores to different cells may swap.

std::size_t size_of(reference::value* v) { return v->producer->name == "t.big" ? 1000 : 1; }

int multiplications_first(op* subject) { return subject->name == "arith.muli" ? 1 : 0; }

names names_of(const std::vector<op*>& ops) {
  names found;
  for (const op* each : ops) found.push_back(each->name);
  return found;
}

void describe_ops(reference::adapter& ir) {
  describe_test_ops(ir);
  ir.add_row({.name = "t.big", .shape = reference::op_shape::plain, .effects = {}});
}

/// Also checks that a second run finds nothing, unless the order is random.
template <class Order>
auto scheduling(report& last, Order order) {
  return [&last, order](auto& ir, reference::module& program) {
    describe_ops(ir);
    const auto done = schedule(ir, top_of(program), order);
    last = {done.reordered, done.cycles, done.refusals};
    if constexpr (!std::same_as<Order, random_order>)
      CHECK(schedule(ir, top_of(program), order).reordered.empty());
  };
}

/// The input need not verify. `inspect` sees the report while its handles are valid.
void sorts(std::string_view before, std::string_view after,
           const std::function<void(const report&)>& inspect) {
  report last;
  for (const auto& way : both_ways(scheduling(last, topological_order{}))) {
    reference::module program = parsed_unverified(expand(before));
    way(program);
    CHECK(text_of(program) == text_of(parsed_unverified(expand(after))));
    inspect(last);
  }
}

void is_clean(const report& done) { CHECK(done.refusals.size() + done.cycles.size() == 0); }

/// The peak of `@f` before and after the memory order.
std::pair<std::size_t, std::size_t> peaks(std::string_view text) {
  reference::module program = parsed(expand(text));
  reference::adapter ir{program};
  describe_ops(ir);
  reference::block* const body = body_of(program, "f")->blocks.front();
  const std::size_t before = peak_memory(ir, body, size_of);
  report last;
  scheduling(last, low_memory_order{size_of})(ir, program);
  CHECK(faults_of(program) == "");
  return {before, peak_memory(ir, body, size_of)};
}

TEST_CASE("the topological order leaves a valid order alone") {
  const char* const valid = "%b = muli %x %x; %a = addi %x %y; print %a; print %b";
  sorts(valid, valid, [](const report& done) { CHECK(done.reordered.empty()); });
}

TEST_CASE("the topological order pulls up only what is needed, for uses at any depth") {
  sorts("%u = subi %x %y; if %p { scope { print %b } }; %w = subi %y %x; %b = muli %a %a; %a = addi %x %y",
        "%u = subi %x %y; %a = addi %x %y; %b = muli %a %a; if %p { scope { print %b } }; %w = subi %y %x",
        is_clean);
  sorts("test.graph { test.region { print %c }; %c = const 1; test.end }",
        "test.graph { %c = const 1; test.region { print %c }; test.end }", is_clean);
}

TEST_CASE("the topological order tells far producers from late ones") {
  const std::string filler = repeated(40, "%u# = addi %x %x;");
  const std::string valid = "%a = const 1;" + filler + "print %a";
  sorts(valid, valid, is_clean);
  sorts(filler + "print %u0 %a; %a = const 1", filler + "%a = const 1; print %u0 %a", is_clean);
}

TEST_CASE("a cycle is reported with its members, and is a refusal only in an ordered region") {
  const std::string cycle = "%a = addi %c %x; %u = xori %x %x; %b = muli %a %x; %c = subi %b %x";
  const auto expect = [](const kinds& refusals) {
    return [refusals](const report& done) {
      REQUIRE(done.cycles.size() == 1);
      CHECK(names_of(done.cycles.front()) == names{"arith.addi", "arith.muli", "arith.subi"});
      CHECK(kinds_of(done.refusals) == refusals);
    };
  };
  sorts(cycle, cycle, expect({refusal_kind::cycle}));
  sorts("test.graph {" + cycle + "; test.end }", "test.graph {" + cycle + "; test.end }", expect({}));
}

TEST_CASE("an op that uses its own result inside itself is a cycle") {
  const char* const text = "test.graph { %a = scope { yield %a }; test.end }";
  sorts(text, text, [](const report& done) { CHECK(done.cycles.size() == 1); });
}

TEST_CASE("a terminator stays last even if another op needs it") {
  const char* const text = "test.graph { print %a; %a = test.end }";
  sorts(text, text, [](const report& done) { CHECK(kinds_of(done.refusals) == kinds{pinned}); });
}

TEST_CASE("the priority order takes the best ready op, and keeps ties, effects and guards in order") {
  report last;
  const auto edit = scheduling(last, priority_order{multiplications_first});
  check_edit(expand("scope { %a = addi %x %y; %b = subi %x %y; %c = muli %a %a; %d = muli %x %x }"),
             expand("scope { %d = muli %x %x; %a = addi %x %y; %c = muli %a %a; %b = subi %x %y }"), edit);
  check_untouched(
      expand("scope { %m = alloc; store %x %m; assert %q; %v = load %m; %a = divsi %v %y; %b = muli %a %a }"),
      edit);
}

TEST_CASE("the three transforms follow one another on one adapter") {
  reference::module program = parsed(expand("%a = t.big; %b = t.big; print %a; print %b"));
  reference::adapter ir{program};
  describe_ops(ir);
  reference::region* const body = body_of(program, "f");

  regraft::sink(ir, body, {.clone = true});
  regraft::hoist(ir, body, [&](auto op, auto /*block*/) { return !ir.is_constant(op); });
  regraft::schedule(ir, body, regraft::low_memory_order{size_of});

  CHECK(peak_memory(ir, body->blocks.front(), size_of) == 1000);
}

TEST_CASE("a region that takes no ops keeps its valid order") {
  report last;
  check_untouched(expand("t.sealed { %a = addi %x %y; %b = muli %x %y }"),
                  scheduling(last, priority_order{multiplications_first}));
  CHECK(kinds_of(last.refusals) == kinds{region_takes_no_ops});
}

TEST_CASE("the policy sees the new order, and may decline it") {
  reference::module program = parsed(expand("scope { %a = addi %x %y; %b = muli %x %y }"));
  reference::adapter ir{program};
  const std::string before = text_of(program);
  names seen;
  const report done =
      schedule_block(ir, op_named(program, "arith.addi")->parent, priority_order{multiplications_first},
                     [&](reference::block*, std::span<op* const> order) {
                       seen = names_of({order.begin(), order.end()});
                       return false;
                     });
  CHECK(seen == names{"arith.muli", "arith.addi", "scf.yield"});
  CHECK(kinds_of(done.refusals) == kinds{declined});
  CHECK(text_of(program) == before);
}

TEST_CASE(
    "peak memory counts a value until its last use at any depth, or to the end if it leaves the block") {
  CHECK(peaks("%a = t.big; print %a; %b = t.big; print %b").first == 1000);
  CHECK(peaks("%a = t.big; %b = t.big %a").first == 2000);
  CHECK(peaks("%a = t.big; %b = t.big; if %p { scope { print %a } }").first == 2000);
  CHECK(peaks("%a = t.big; %b = t.big; br ^next; ^next: print %a").first == 2000);
  CHECK(peaks("%a %b = t.big; print %a; %c = t.big; print %b %c").first == 2000);
}

TEST_CASE("the memory order keeps one of 100 large values alive at a time") {
  const auto [before, after] =
      peaks(repeated(100, "%big# = t.big %x;") + repeated(100, "%small# = t.pure %big#;") + "print" +
            repeated(100, " %small#"));
  CHECK(before >= 100'000);
  CHECK(after == 1000 + 100);
}

TEST_CASE("the memory order makes the weights of a chain of layers only when they are needed") {
  const auto [before, after] = peaks(repeated(50, "%w# = t.big;") + "%v0 = t.pure %x;" +
                                     repeated(50, "%v+ = t.pure %v# %w#;") + "print %v50");
  CHECK(before > 50'000);
  CHECK(after == 1002);
}

TEST_CASE("the memory order never makes the peak worse") {
  int improved = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    reference::module program = parsed(generate_program(seed, {.cfgs = false}));
    reference::adapter ir{program};
    const auto size = [](reference::value* v) { return std::size_t{1} << (v->producer->id % 7); };
    reference::region* const body = body_of(program, "main");
    const std::size_t before = lifetimes(ir, body, size).peak;
    const bool changed = !schedule_block(ir, body->blocks.front(), low_memory_order{size}).reordered.empty();
    const std::size_t after = lifetimes(ir, body, size).peak;
    CHECK((changed ? after < before : after == before));
    improved += changed ? 1 : 0;
  }
  CHECK(improved > 25);
}

TEST_CASE("the random order reaches every legal order, and a seed always gives the same one") {
  const auto shuffled = [](std::uint64_t seed) {
    reference::module program =
        parsed(expand("scope { %a = addi %x %y; %b = muli %a %a; %c = subi %x %y; %d = xori %x %y }"));
    reference::adapter ir{program};
    reference::block* const body = op_named(program, "arith.addi")->parent;
    schedule_block(ir, body, random_order{seed});
    std::string initials;
    for (const op* each = body->first; each != body->last; each = each->next) initials += each->name[6];
    return initials;
  };
  std::set<std::string> orders;
  for (std::uint64_t seed = 0; seed < 200; ++seed) orders.insert(shuffled(seed));
  CHECK(orders.size() == 12);
  for (const std::string& order : orders) CHECK(order.find('a') < order.find('m'));
  CHECK(shuffled(1) == "xsam");
}

TEST_CASE("every order keeps the behaviour of generated programs") {
  report last;
  CHECK(check_generated({.programs = 10}, scheduling(last, topological_order{})) == 0);
  CHECK(check_generated({.programs = 60}, scheduling(last, random_order{7})) > 0.9);
  CHECK(check_generated({.programs = 20}, scheduling(last, low_memory_order{size_of})) > 0.5);
  CHECK(check_generated({.programs = 20}, scheduling(last, priority_order{multiplications_first})) > 0.3);
}

TEST_CASE("schedule handles any length and depth") {
  const auto reordered = [](const std::string& text, auto order) {
    reference::module program = parsed_unverified(expand(text));
    reference::adapter ir{program};
    report last;
    on_small_stack([&] { scheduling(last, order)(ir, program); });
    return last.reordered.size();
  };
  CHECK(reordered(repeated(30'000, "%v# = addi %v+ %x;") + "%v30000 = const 1", topological_order{}) == 1);
  CHECK(reordered(repeated(100'000, "scope {") + "print %a" + std::string(100'000, '}') + "%a = const 1",
                  topological_order{}) == 1);
  CHECK(reordered(repeated(5'000, "%a# = t.big %one;") + repeated(5'000, "print %a#;"),
                  low_memory_order{size_of}) == 1);
}

/// Moves the multiplication before the subtraction.
kinds moves(std::string_view before, std::string_view after, const names& path = {}) {
  kinds refusals;
  const auto edit = [&](auto& ir, reference::module& program) {
    const auto done = move_before(ir, op_named(program, "arith.muli"), op_named(program, "arith.subi"));
    refusals = kinds_of(done.refusals);
    CHECK(names_of(done.path) == path);
  };
  check_edit(expand(before), expand(after), edit);
  return refusals;
}

TEST_CASE("move_before takes along what the op needs, and nothing else") {
  CHECK(moves("%s = subi %x %y; %a = addi %x %y; %u = xori %s %a; %r = scope { yield %a }; %b = muli %r %x",
              "%a = addi %x %y; %r = scope { yield %a }; %b = muli %r %x; %s = subi %x %y; %u = xori %s %a")
            .empty());
  const std::string cells = "%m = alloc; %m2 = alloc;";
  moves(cells + "%s = subi %x %y; assert %p; store %x %m; store %s %m2; %v = load %m; %b = muli %v %v",
        cells + "assert %p; store %x %m; %v = load %m; %b = muli %v %v; %s = subi %x %y; store %s %m2");
}

TEST_CASE("move_before tells cells apart for the 64 nearest moving ops, and keeps the order for the others") {
  const std::string start = "%m = alloc; %m2 = alloc;";
  const std::string anchor = "%s = subi %x %y;";
  const std::string other = "store %y %m2;";
  const auto stores = [](int count) {
    return repeated(count, "store %x %m;") + "%v = load %m; %b = muli %v %v;";
  };
  CHECK(moves(start + anchor + other + stores(63), start + stores(63) + anchor + other).empty());
  CHECK(moves(start + anchor + other + stores(64), start + other + stores(64) + anchor).empty());
}

TEST_CASE("move_before changes nothing if the op comes first already") {
  const char* const text = "%b = muli %x %y; print %b; %s = subi %x %y";
  CHECK(moves(text, text).empty());
}

TEST_CASE("move_before gives the path that stops it") {
  const char* const text =
      "%m = alloc; %s = subi %x %y; %a = addi %x %x; store %s %m; %v = load %m; %b = muli %v %a";
  CHECK(moves(text, text, {"arith.subi", "memref.store", "memref.load", "arith.muli"}) ==
        kinds{value_dependence});
  const char* const apart = "%s = subi %x %y; if %p { %b = muli %x %y }";
  CHECK(moves(apart, apart) == kinds{different_blocks});
}

TEST_CASE("move_before refuses whole: for a guard, a terminator, or the policy") {
  reference::module program = parsed(expand("assert %q; %a = addi %x %y; %b = divsi %a %y; %c = muli %a %a"));
  reference::adapter ir{program};
  const std::string before = text_of(program);
  op* const guard = op_named(program, "cf.assert");
  CHECK(kinds_of(move_before(ir, op_named(program, "arith.divsi"), guard).refusals) ==
        kinds{effect_dependence});
  CHECK(kinds_of(move_before(ir, op_named(program, "func.return"), guard).refusals) == kinds{pinned});
  const auto no_additions = [](op* subject) { return subject->name != "arith.addi"; };
  CHECK(kinds_of(move_before(ir, op_named(program, "arith.muli"), guard, no_additions).refusals) ==
        kinds{declined});
  CHECK(text_of(program) == before);
}

TEST_CASE("move_before keeps the behaviour of generated programs") {
  const auto edit = [](auto& ir, reference::module& program) {
    std::vector<op*> ops;
    for (op* each = body_of(program, "main")->blocks.front()->first; each != nullptr; each = each->next)
      ops.push_back(each);
    for (std::size_t i = 0; i < ops.size(); ++i) move_before(ir, ops[i], ops[(i * 7) % (i + 1)]);
  };
  CHECK(check_generated({.programs = 40}, edit) > 0.5);
}

}  // namespace
}  // namespace regraft::test::schedule_tests
