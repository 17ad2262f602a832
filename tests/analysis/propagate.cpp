#include <regraft/analysis/propagate.hpp>

#include <algorithm>
#include <bit>
#include <boost/graph/graph_concepts.hpp>
#include <boost/graph/strong_components.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/liveness.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::propagate_tests {
namespace {

using reference::adapter;
using reference::op;
using reference::value;

/// An upper bound of an unsigned integer. Bottom, 0, also stands for "not reached".
struct upper_bounds {
  using fact = std::uint64_t;
  static fact join(fact a, fact b) { return std::max(a, b); }
  static fact top() { return std::numeric_limits<std::uint32_t>::max(); }
};

struct widening_upper_bounds : upper_bounds {
  static fact widen(fact /*old*/, fact /*now*/) { return top(); }
};

bool bound_rules(op* each, std::span<const std::uint64_t> in, std::span<std::uint64_t> out) {
  if (each->name == "arith.constant") {
    out[0] = std::stoull(std::string{find_attribute(*each, "value")->value});
  } else if (each->name == "arith.addi") {
    out[0] = std::min(in[0] + in[1], upper_bounds::top());
  } else if (each->name == "arith.andi") {
    out[0] = std::min(in[0], in[1]);
  } else if (each->name == "scf.for") {
    out[each->results.size()] = in[1];  // The induction variable.
  } else {
    return false;
  }
  return true;
}

std::string counting_loop() {
  return function("f", "(i32) -> ()", R"(
    ^bb0(%x: i32):
      %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
      %r:2 = "scf.for"(%one, %seven, %one, %one, %one) ({
      ^bb0(%i: i32, %count: i32, %same: i32):
        %next = "arith.addi"(%count, %one) : (i32, i32) -> i32
        %low = "arith.andi"(%next, %seven) : (i32, i32) -> i32
        %u = "test.effect"(%same) : (i32) -> i32
        "scf.yield"(%next, %same) : (i32, i32) -> ()
      }) : (i32, i32, i32, i32, i32) -> (i32, i32)
      "func.return"() : () -> ())");
}

TEST_CASE("a loop counter is widened, not read as its first value, and what does not grow stays exact") {
  check_untouched(counting_loop(), [](auto& ir, reference::module& program) {
    fact_map_t<adapter, std::uint64_t> bounds;
    REQUIRE(!propagate_forward(ir, whole_program, widening_upper_bounds{}, bound_rules, bounds).error);
    const op* const loop = op_named(program, "scf.for");
    CHECK(bounds.at(loop->results[0]) == upper_bounds::top());
    CHECK(bounds.at(loop->results[1]) == 1);
    CHECK(bounds.at(loop->regions[0]->blocks.front()->arguments[0]) == 7);
    CHECK(bounds.at(op_named(program, "arith.andi")->results[0]) == 7);
    CHECK(bounds.at(op_named(program, "test.effect")->results[0]) == upper_bounds::top());
  });
}

TEST_CASE("a policy that never settles ends in an error that names the op, and publishes nothing") {
  auto program = parsed(counting_loop());
  adapter ir{program};
  fact_map_t<adapter, std::uint64_t> bounds;
  const auto report = propagate_forward(ir, whole_program, upper_bounds{}, bound_rules, bounds);
  REQUIRE(report.error);
  CHECK(report.error->fault == propagation_fault::unsettled);
  CHECK(report.error->op == op_named(program, "arith.addi"));
  CHECK(bounds.values().empty());
}

TEST_CASE("a cycle with no link in it, in a graph region, is widened too") {
  auto program = parsed(R"(%sum = "arith.addi"(%sum, %one) : (i32, i32) -> i32
                           %one = "arith.constant"() <{value = 1 : i32}> : () -> i32)");
  adapter ir{program};
  fact_map_t<adapter, std::uint64_t> bounds;
  CHECK(!propagate_forward(ir, whole_program, widening_upper_bounds{}, bound_rules, bounds).error);
  CHECK(bounds.at(op_named(program, "arith.addi")->results[0]) == upper_bounds::top());
}

std::string calls(bool is_private) {
  return function("f", "() -> ()", R"(
           %three = "arith.constant"() <{value = 3 : i32}> : () -> i32
           %five = "arith.constant"() <{value = 5 : i32}> : () -> i32
           %a = "func.call"(%three) <{callee = @id}> : (i32) -> i32
           %b = "func.call"(%five) <{callee = @id}> : (i32) -> i32
           "func.return"() : () -> ())") +
         function("id", "(i32) -> i32", R"(^bb0(%x: i32): "func.return"(%x) : (i32) -> ())", is_private);
}

TEST_CASE("a parameter joins its callers' facts only if all of them are known") {
  const auto result_bound = [](const std::string& text, const std::string& scope = "") {
    auto program = parsed(text);
    adapter ir{program};
    fact_map_t<adapter, std::uint64_t> bounds;
    const auto where = scope.empty() ? scope_t<adapter>{} : body_of(program, scope);
    CHECK(!propagate_forward(ir, where, upper_bounds{}, bound_rules, bounds).error);
    return bounds.at(op_named(program, "func.call")->results[0]);
  };
  CHECK(result_bound(calls(true)) == 5);
  CHECK(result_bound(calls(false)) == upper_bounds::top());
  CHECK(result_bound(calls(true) + R"("test.table"() {hook = @id} : () -> ())") == upper_bounds::top());
  CHECK(result_bound(calls(true), "f") == upper_bounds::top());
}

TEST_CASE("why gives the chain from a value back to the source of its fact") {
  auto program = parsed(calls(true));
  adapter ir{program};
  fact_map_t<adapter, std::uint64_t> bounds;
  const auto report =
      propagate_forward(ir, whole_program, upper_bounds{}, bound_rules, bounds, {.keep_causes = true});
  const auto chain = report.why(op_named(program, "func.call", 0)->results[0]);
  REQUIRE(chain.size() == 3);
  CHECK(chain[0].through == op_named(program, "func.call", 0));
  CHECK(chain[1].value == body_of(program, "id")->blocks.front()->arguments[0]);
  CHECK(chain[1].through == op_named(program, "func.call", 1));
  CHECK(chain[2].through == op_named(program, "arith.constant", 1));
  CHECK(chain[2].fact == 5);
}

TEST_CASE("why finds each cause through an op with thousands of inputs, in a few questions") {
  constexpr std::size_t width = 2048;
  std::string body;
  std::string values;
  std::string types;
  for (std::size_t i = 0; i < width; ++i) {
    body += "\n%v" + std::to_string(i) + R"( = "t.source"() : () -> i32)";
    values += (i == 0 ? "%v" : ", %v") + std::to_string(i);
    types += i == 0 ? "i32" : ", i32";
  }
  auto program = parsed(
      procedure(body + "\n%r:2048 = \"t.reverse\"(" + values + ") : (" + types + ") -> (" + types + ")\n"));
  adapter ir{program};
  int questions = 0;
  const auto reverse = [&](reference::op* op, std::span<const std::uint64_t> operands,
                           std::span<std::uint64_t> made) {
    if (op->name == "t.source") made[0] = 7;
    if (op->name != "t.reverse") return true;
    std::reverse_copy(operands.begin(), operands.end(), made.begin());
    ++questions;
    return true;
  };
  fact_map_t<adapter, std::uint64_t> bounds;
  const auto report =
      propagate_forward(ir, whole_program, upper_bounds{}, reverse, bounds, {.keep_causes = true});
  const auto* const wide = op_named(program, "t.reverse");
  std::size_t right = 0;
  for (std::size_t i = 0; i < width; ++i)
    right += report.why(wide->results[i]).back().value == wide->operands[width - 1 - i] ? 1 : 0;
  CHECK(right == width);
  CHECK(questions < 60);
}

TEST_CASE("a value is live if an effect or an unknown caller may depend on it") {
  auto loop = parsed(counting_loop());
  adapter loop_ir{loop};
  const auto live = live_values(loop_ir);
  const auto& arguments = op_named(loop, "scf.for")->regions[0]->blocks.front()->arguments;
  CHECK_FALSE(live.at(arguments[1]));
  CHECK(live.at(arguments[2]));
  CHECK(live.at(op_named(loop, "arith.constant", 1)->results[0]));
  for (const bool is_private : {false, true}) {
    auto program = parsed(calls(is_private));
    adapter ir{program};
    CHECK(live_values(ir).at(op_named(program, "arith.constant")->results[0]) == !is_private);
  }
}

BOOST_CONCEPT_ASSERT((boost::BidirectionalGraphConcept<call_graph<adapter>>));
BOOST_CONCEPT_ASSERT((boost::VertexListGraphConcept<call_graph<adapter>>));

TEST_CASE("the call graph lists functions in program order, and Boost.Graph finds its recursions") {
  const auto calling = [](const std::string& name, const std::string& callee, bool is_private) {
    return function(name, "() -> ()", R"("func.call"() <{callee = @)" + callee + R"(}> : () -> ()
                                         "func.return"() : () -> ())",
                    is_private);
  };
  auto program = parsed(calling("top", "odd", false) + calling("even", "odd", true) +
                        calling("odd", "even", true) + private_function("import", "() -> ()") +
                        calling("hooked", "import", true) + R"("test.table"() {hook = @hooked} : () -> ())");
  adapter ir{program};
  const call_graph graph{ir};
  REQUIRE(graph.size() == 4);
  CHECK(graph.function(2) == body_of(program, "odd"));
  CHECK(!graph.vertex_of(body_of(program, "import")));
  CHECK(graph.edge_count() == 3);
  CHECK(graph.calls_to(2).size() == 2);
  for (const unsigned v : {0U, 1U, 2U, 3U}) CHECK(graph.has_unknown_callers(v) == (v == 0 || v == 3));
  std::vector<unsigned> component(graph.size());
  CHECK(boost::strong_components(graph, component.data()) == 3);
  CHECK(component[1] == component[2]);
}

/// Sets of 63 marks. Each op adds its own and shifts those that it is given, so every path leaves a trace.
struct marks {
  using fact = std::uint64_t;
  static fact join(fact a, fact b) { return a | b; }
  static fact top() { return ~fact{0}; }
};

bool mark_rules(op* each, std::span<const std::uint64_t> known, std::span<std::uint64_t> derived) {
  if (each->name == "test.effect") return false;
  std::uint64_t all = 0;
  for (const std::uint64_t fact : known) all |= fact;
  const std::uint64_t own = each->id % 3 == 0 ? std::uint64_t{1} << (each->id % 64) : 0;
  for (std::size_t i = 0; i < derived.size(); ++i)
    derived[i] = own | (all << (each->id % 5 == 0 ? 16 + i : 0));
  return true;
}

/// The equations, written down from the adapter's answers alone, and applied in turn until nothing changes.
class naive_iteration {
 public:
  naive_iteration(reference::module& program, bool forward)
      : ir_(program), ops_(ops_under(*program.root)), forward_(forward) {
    for (op* const each : ops_) find_links(each);
    for (const auto& link : links_) {
      passed_.emplace(*link.from.op, link.from.index);
      received_.insert(link.to);
    }
    while (std::exchange(changed_, false)) {
      for (op* const each : ops_) apply(each);
      for (const auto& link : links_) {
        value* const from = (*link.from.op)->operands[link.from.index];
        raise(forward_ ? link.to : from, facts[forward_ ? from : link.to]);
      }
    }
  }

  std::map<value*, std::uint64_t> facts;

 private:
  void find_links(op* each) {
    if (!each->regions.empty()) ir_.region_links(each, links_);
    if (!each->successors.empty()) ir_.branch_links(each->parent, links_);
    if (each->name == "func.return") {
      for (std::size_t i = 0; i < each->operands.size(); ++i) {
        passed_.emplace(each, i);
        if (!forward_ && !ir_.is_private(each->parent->parent)) raise(each->operands[i], marks::top());
      }
    }
    if (each->name == "func.func" && forward_ && !each->regions[0]->blocks.empty() &&
        !ir_.is_private(each->regions[0])) {
      for (value* const parameter : each->regions[0]->blocks.front()->arguments)
        raise(parameter, marks::top());
    }
    if (const auto call = ir_.call_of(each)) {
      connect(each, call->callee->blocks.front()->arguments);
      received_.insert(each->results.begin(), each->results.end());
      for (auto* const block : call->callee->blocks) {
        if (block->last->name == "func.return") connect(block->last, each->results);
      }
    }
  }

  void connect(op* sender, const std::vector<value*>& receivers) {
    for (std::size_t i = 0; i < receivers.size(); ++i)
      links_.push_back({use_t<adapter>::operand(sender, i), receivers[i]});
  }

  void apply(op* each) {
    std::vector<value*> made = each->results;
    for (auto* const region : each->regions) {
      if (each->name == "func.func" || region->blocks.empty()) continue;
      for (value* const argument : region->blocks.front()->arguments) made.push_back(argument);
    }
    const auto& outputs = forward_ ? made : each->operands;
    std::vector<std::uint64_t> known;
    for (value* const input : forward_ ? each->operands : made) known.push_back(facts[input]);
    std::vector<std::uint64_t> derived(outputs.size());
    if (!mark_rules(each, known, derived)) derived.assign(outputs.size(), marks::top());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!(forward_ ? received_.contains(outputs[i]) : passed_.contains({each, i})))
        raise(outputs[i], derived[i]);
    }
  }

  void raise(value* target, std::uint64_t fact) {
    changed_ = changed_ || (fact & ~facts[target]) != 0;
    facts[target] |= fact;
  }

  adapter ir_;
  std::vector<op*> ops_;
  bool forward_;
  bool changed_ = true;
  std::vector<link_t<adapter>> links_;
  std::set<std::pair<op*, std::size_t>> passed_;
  std::set<value*> received_;
};

TEST_CASE("on generated programs the solver agrees with a naive iteration, both ways") {
  std::size_t informative = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    auto program = parsed(generate_program(seed));
    bare_adapter bare{program};
    indexed view{bare};
    for (const bool forward : {false, true}) {
      fact_map_t<adapter, std::uint64_t> facts;
      const propagation_options options{.keep_causes = true};
      const auto report = forward
                              ? propagate_forward(view, whole_program, marks{}, mark_rules, facts, options)
                              : propagate_backward(view, whole_program, marks{}, mark_rules, facts, options);
      REQUIRE(!report.error);
      std::size_t differences = 0;
      for (const auto& [each, fact] : naive_iteration{program, forward}.facts) {
        differences += facts.at(each) != fact || report.why(each).empty() != (fact == 0) ? 1 : 0;
        informative += std::popcount(fact) > 1 && fact != marks::top() ? 1 : 0;
      }
      CHECK(differences == 0);
    }
  }
  CHECK(informative > 2000);
}

/// Bottom, then the one constant op that a value is a copy of, then anything.
struct copies {
  struct fact {
    op* source = nullptr;
    bool many = false;
    friend bool operator==(const fact&, const fact&) = default;
  };
  static fact top() { return {nullptr, true}; }
  static fact join(fact a, fact b) {
    if (a == fact{} || a == b) return b;
    return b == fact{} ? a : top();
  }
};

TEST_CASE("generated programs behave the same when each value found to be a constant is replaced by it") {
  const auto constants = [](op* each, std::span<const copies::fact> /*operands*/,
                            std::span<copies::fact> results) {
    if (each->name == "arith.constant") results[0].source = each;
    return each->name == "arith.constant";
  };
  const auto replace = [&](reference::module& program) {
    adapter ir{program};
    fact_map_t<adapter, copies::fact> facts;
    REQUIRE(!propagate_forward(ir, whole_program, copies{}, constants, facts).error);
    for (value* const each : facts.values()) {
      op* const source = facts.at(each).source;
      if (source == nullptr || source == each->producer) continue;
      for (const reference::use use : std::vector{each->uses}) {
        op* const copy = ir.clone(source);
        ir.move(copy, {use.user->parent, use.user});
        adapter::set_operand(use.user, use.index, copy->results[0]);
      }
    }
  };
  CHECK(check_campaign({.programs = 40}, {replace}) > 0.5);
}

}  // namespace
}  // namespace regraft::test::propagate_tests
