#include <set>
#include <string>
#include <vector>

#include <regraft/transform/defer.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>

#include "motion_fixture.hpp"

namespace regraft::test::must_follow_tests {
namespace {

using enum refusal_kind;
using kinds = std::vector<refusal_kind>;

/// One op must follow another, and nothing in the text shows it.
struct with_edge : reference::adapter {
  order_edge<op> edge;

  with_edge(reference::module& program, std::string_view first, std::string_view then)
      : adapter(program), edge{op_named(program, first), op_named(program, then)} {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  void order_edges(op subject, std::vector<order_edge<op>>& edges) const {
    if (subject == edge.first || subject == edge.then) edges.push_back(edge);
  }
};

/// The subtraction must follow `first`. Gives the kinds of the refusals.
template <class Edit>
kinds edits(const std::string& before, const std::string& after, Edit edit,
            std::string_view first = "arith.muli") {
  reference::module program = parsed(expand(before));
  with_edge ir{program, first, "arith.subi"};
  const kinds refusals = kinds_of(edit(ir, program).refusals);
  check_program(program, expand(after));
  return refusals;
}

std::string pair() { return "%a = muli %x %y; %b = subi %x %y;"; }

TEST_CASE("every order keeps a must-follow edge, and is free otherwise") {
  std::set<std::string> orders;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    reference::module program = parsed(expand("scope {" + pair() + "%c = xori %x %y }"));
    with_edge ir{program, "arith.muli", "arith.subi"};
    reference::block* const body = ir.edge.first->parent;
    schedule_block(ir, body, random_order{seed});
    std::string initials;
    for (const reference::op* each = body->first; each != body->last; each = each->next)
      initials += each->name[6];
    orders.insert(initials);
  }
  CHECK(orders == std::set<std::string>{"msx", "mxs", "xms"});
}

TEST_CASE("the topological order mends a must-follow edge that points backwards, and reports a cycle") {
  const auto sorting = [](with_edge& ir, reference::module& /*program*/) { return schedule(ir); };
  CHECK(edits("%b = subi %x %y; %a = muli %x %y", pair(), sorting).empty());
  const std::string cyclic = "%b = subi %x %y; %a = muli %b %y";
  CHECK(edits(cyclic, cyclic, sorting) == kinds{cycle});
}

TEST_CASE("an edge beside a value is no second edge") {
  reference::module program = parsed(expand("scope { %a = muli %x %y; %b = subi %a %y }"));
  with_edge ir{program, "arith.muli", "arith.subi"};
  const auto graph = dependences(ir, ir.edge.first->parent);
  CHECK(graph.edge_count() == 1);
  CHECK(graph.explicit_predecessors(1).size() == 1);
}

TEST_CASE("move_before takes along what the op must follow, or stops at it") {
  const auto moving_before = [](std::string_view anchor) {
    return [anchor](with_edge& ir, reference::module& program) {
      return move_before(ir, ir.edge.then, op_named(program, anchor));
    };
  };
  CHECK(edits("%c = xori %x %y;" + pair(), pair() + "%c = xori %x %y", moving_before("arith.xori")).empty());
  CHECK(edits(pair(), pair(), moving_before("arith.muli")) == kinds{explicit_order});
}

TEST_CASE("defer stops at an op that must follow, even across effects") {
  const auto deferring = [](with_edge& ir, reference::module& /*program*/) {
    return defer(ir, ir.edge.first->parent, [&](reference::op* op) { return op == ir.edge.first; },
                 {.cross_effects = true});
  };
  CHECK(edits("%a = muli %x %y; print %x; %b = subi %x %y", "print %x;" + pair(), deferring) ==
        kinds{explicit_order});
}

TEST_CASE("neither end of an edge leaves its block, and nothing leaves their regions") {
  const auto sinking = [](with_edge& ir, reference::module& program) {
    return sink(ir, op_named(program, "arith.subi")->parent->parent);
  };
  const auto hoisting = [](with_edge& ir, reference::module& /*program*/) { return hoist(ir); };
  const std::string guarded = pair() + "if %p { print %a %b }";
  CHECK(edits(guarded, guarded, sinking) == kinds{explicit_order, explicit_order});
  const std::string looped = "for %i {" + pair() + "print %a %b }";
  CHECK(edits(looped, looped, hoisting) == kinds{explicit_order, explicit_order});
  const std::string nested = "for %i { %a = muli %x %y; print %a }; %b = subi %x %y";
  CHECK(edits(nested, nested, hoisting, "scf.for").empty());
}

TEST_CASE("prune keeps the ends of an edge, unless the op around both goes") {
  for (const bool nested : {false, true}) {
    reference::module program =
        parsed(expand(nested ? "scope {" + pair() + "}" : pair() + "%c = xori %x %y"));
    with_edge ir{program, "arith.muli", "arith.subi"};
    prune(ir);
    CHECK(ops_named(program, "arith.muli").size() + ops_named(program, "arith.subi").size() ==
          (nested ? 0 : 2));
    CHECK(ops_named(program, "arith.xori").empty());
  }
}

}  // namespace
}  // namespace regraft::test::must_follow_tests
