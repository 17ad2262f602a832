// Every transform that makes a boundary respects must-follow edges and `can_erase`.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/isolate.hpp>
#include <regraft/transform/partition.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"

namespace regraft::test::boundary_rule_tests {
namespace {

using enum refusal_kind;
using op = reference::op*;

/// Adds must-follow edges to an adapter, and a kind of op that must not be erased.
template <class Base>
struct restricted : Base {
  restricted(const Base& base, std::vector<order_edge<op>> edges, std::string_view kept = {})
      : Base(base), edges_(std::move(edges)), kept_(kept) {}

  void order_edges(op o, std::vector<order_edge<op>>& found) const {
    for (const auto& edge : edges_) {
      if (edge.first == o || edge.then == o) found.push_back(edge);
    }
  }
  bool can_erase(op o) const { return o->name != kept_; }

 private:
  std::vector<order_edge<op>> edges_;
  std::string_view kept_;
};

template <class Base>
restricted<Base> with_edge(const Base& base, const reference::module& program, std::string_view first,
                           std::string_view then) {
  return {base, {{op_named(program, first), op_named(program, then)}}};
}

template <class Base>
restricted<Base> never_erasing(const Base& base, std::string_view name) {
  return {base, {}, name};
}

/// A cluster that captures a constant, with an op before it and two inside that no value links.
std::string cluster() {
  return main_of(R"(
    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %a = "arith.subi"(%x, %y) : (i32, i32) -> i32
    %r = "tf_device.cluster"() ({
      %b = "arith.muli"(%x, %x) : (i32, i32) -> i32
      %c = "arith.addi"(%a, %one) : (i32, i32) -> i32
      "tf_device.return"(%c) : (i32) -> ()
    }) : () -> i32)");
}

op cluster_op(const reference::module& program) { return op_named(program, "tf_device.cluster"); }
reference::region* cluster_body(const reference::module& program) { return cluster_op(program)->regions[0]; }
std::size_t constants_in(const reference::module& program) {
  return ops_named(program, "arith.constant").size();
}

/// Runs each transform that copies the cluster's constant, on the adapter that `make` gives.
template <class Make>
void check_constants_left(const Make& make, std::size_t expected) {
  const auto check = [&](const auto& transform) {
    check_behaviour(cluster(), both_ways([&](auto& plain, reference::module& program) {
                      auto ir = make(plain, program);
                      transform(ir, program);
                      CHECK(constants_in(program) == expected);
                    }));
  };
  SUBCASE("isolate") {
    check([](auto& ir, auto& program) {
      CHECK(isolate(ir, cluster_op(program), named("arith.constant")).isolated.size() == 1);
    });
  }
  SUBCASE("outline_op") {
    check([](auto& ir, auto& program) {
      CHECK(outline_op(ir, cluster_op(program), {.clone_constants = true}).functions.size() == 1);
    });
  }
  SUBCASE("outline_region") {
    check([](auto& ir, auto& program) {
      CHECK(outline_region(ir, cluster_body(program), {.clone_constants = true}).functions.size() == 1);
    });
  }
  SUBCASE("a plan") {
    check([](auto& ir, auto& program) {
      const auto plan = plan_partition(ir, top_of(program), named("tf_device.cluster"),
                                       {.target = {.clone_constants = true}});
      CHECK(regraft::apply(ir, plan).groups.size() == 1);
    });
  }
}

TEST_CASE("a copied constant stays if the adapter will not have it erased") {
  check_constants_left([](auto& plain, auto& /*program*/) { return never_erasing(plain, "arith.constant"); },
                       2);
  SUBCASE("sink_constants") {
    check_behaviour(cluster(), both_ways([](auto& plain, reference::module& program) {
                      auto ir = never_erasing(plain, "arith.constant");
                      CHECK(sink_constants(ir).erased == 0);
                      CHECK(constants_in(program) == 2);
                    }));
  }
}

TEST_CASE("a constant with a must-follow edge is passed, not copied") {
  check_constants_left(
      [](auto& plain, auto& program) { return with_edge(plain, program, "arith.constant", "arith.subi"); },
      1);
  SUBCASE("sink_constants") {
    check_untouched(cluster(), [](auto& plain, reference::module& program) {
      auto ir = with_edge(plain, program, "arith.constant", "arith.subi");
      CHECK(kinds_of(sink_constants(ir).refusals) == std::vector{explicit_order});
    });
  }
}

/// An IR in which every `arith.constant` stands in its block's prologue, and a scope is a constant too.
template <class Base>
struct odd_constants : Base {
  explicit odd_constants(const Base& base) : Base(base) {}
  static bool is_prologue(op o) { return o->name == "arith.constant"; }
  static bool is_constant(op o) { return is_prologue(o) || o->name == "scf.execute_region"; }
};

TEST_CASE(
    "a constant in a prologue is copied into a prologue, and one with a region if it captures nothing") {
  const std::string text = main_of(R"(
    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %closed = "scf.execute_region"() ({
      %two = "arith.constant"() <{value = 2 : i32}> : () -> i32
      "scf.yield"(%two) : (i32) -> ()
    }) : () -> i32
    %open = "scf.execute_region"() ({ "scf.yield"(%x) : (i32) -> () }) : () -> i32
    %r = "tf_device.cluster"() ({
      %b = "arith.muli"(%closed, %open) : (i32, i32) -> i32
      %c = "arith.addi"(%b, %one) : (i32, i32) -> i32
      "tf_device.return"(%c) : (i32) -> ()
    }) : () -> i32)");
  const auto check = [&](std::size_t scope_copies, const auto& transform) {
    check_behaviour(text, both_ways([&](auto& plain, reference::module& program) {
                      odd_constants ir{plain};
                      const reference::region* const body = transform(ir, program);
                      CHECK(body->blocks[0]->first->name == "arith.constant");
                      CHECK(ops_named(program, "scf.execute_region").size() == 2 + scope_copies);
                    }));
  };
  check(2, [](auto& ir, auto& program) {
    CHECK(sink_constants(ir).refusals.empty());
    return cluster_body(program);
  });
  check(1, [](auto& ir, auto& program) {
    return outline_region(ir, cluster_body(program), {.clone_constants = true}).functions.at(0).body;
  });
  check(1, [](auto& ir, auto& program) {
    const auto plan = plan_partition(ir, top_of(program), named("tf_device.cluster"),
                                     {.target = {.clone_constants = true}});
    CHECK(plan.groups.at(0).inputs.size() == 1);
    return regraft::apply(ir, plan).groups.at(0).body;
  });
}

TEST_CASE("an op with a must-follow edge is neither outlined nor wrapped") {
  check_untouched(cluster(), [](auto& plain, reference::module& program) {
    const auto made_without_edges = plan_partition(plain, top_of(program), named("arith.addi"));
    auto ir = with_edge(plain, program, "arith.muli", "arith.addi");
    const std::vector ends{op_named(program, "arith.muli"), op_named(program, "arith.addi")};
    for (const op end : ends) {
      CHECK(kinds_of(outline_op(ir, end).refusals) == std::vector{explicit_order});
      CHECK(kinds_of(wrap_group(ir, {end}, "tf_device.cluster").refusals) == std::vector{explicit_order});
    }
    CHECK(kinds_of(outline_group(ir, ends).refusals) == std::vector{explicit_order, explicit_order});
    CHECK(kinds_of(regraft::apply(ir, made_without_edges).refusals) == std::vector{explicit_order});

    const auto plan = plan_partition(ir, top_of(program), named("arith.muli,arith.addi"));
    CHECK(plan.groups.empty());
    CHECK(std::ranges::count(kinds_of(plan.refusals), explicit_order) == 2);
  });
}

TEST_CASE("a call replaces no op that has a must-follow edge or must not be erased") {
  const auto check = [](const auto& make, refusal_kind expected) {
    check_behaviour(
        cluster(), both_ways([&](auto& plain, reference::module& program) {
          auto ir = make(plain, program);
          CHECK(kinds_of(outline_region(ir, cluster_body(program)).refusals) == std::vector{expected});
          CHECK(text_of(program) == normalized(cluster()));
          CHECK(outline_region(ir, cluster_body(program), {.keep_op = true}).functions.size() == 1);
        }));
  };
  check(
      [](auto& plain, auto& program) { return with_edge(plain, program, "arith.subi", "tf_device.cluster"); },
      explicit_order);
  check([](auto& plain, auto& /*program*/) { return never_erasing(plain, "tf_device.cluster"); },
        cannot_erase);
}

TEST_CASE("a region that holds both ends of an edge moves whole, unless one end is its yield") {
  check_behaviour(cluster(), both_ways([](auto& plain, reference::module& program) {
                    auto ir = with_edge(plain, program, "arith.muli", "arith.addi");
                    CHECK(outline_op(ir, cluster_op(program)).functions.size() == 1);
                    CHECK(outline_region(ir, cluster_body(program)).functions.size() == 1);
                  }));
  check_untouched(cluster(), [](auto& plain, reference::module& program) {
    auto ir = with_edge(plain, program, "arith.muli", "tf_device.return");
    CHECK(kinds_of(outline_region(ir, cluster_body(program)).refusals) == std::vector{explicit_order});
  });
}

TEST_CASE("the same holds of a region whose terminator does more than yield") {
  const std::string loop = main_of(R"(
    %r = "scf.while"(%x) ({
    ^bb0(%i: i32):
      %b = "arith.muli"(%i, %i) : (i32, i32) -> i32
      %p = "arith.cmpi"(%i, %i) <{predicate = 1 : i64}> : (i32, i32) -> i1
      "scf.condition"(%p, %b) : (i1, i32) -> ()
    }, {
    ^bb0(%j: i32):
      "scf.yield"(%j) : (i32) -> ()
    }) : (i32) -> i32)");
  check_behaviour(loop, both_ways([](auto& plain, reference::module& program) {
                    reference::region* const test = op_named(program, "scf.while")->regions[0];
                    auto split = with_edge(plain, program, "arith.muli", "scf.condition");
                    CHECK(kinds_of(outline_region(split, test).refusals) == std::vector{explicit_order});
                    auto whole = with_edge(plain, program, "arith.muli", "arith.cmpi");
                    CHECK(outline_region(whole, test).functions.size() == 1);
                  }));
}

TEST_CASE("deduplicating loses no must-follow edge") {
  const std::string body = R"(^bb0(%x: i32):
    %a = "arith.muli"(%x, %x) : (i32, i32) -> i32
    %b = "arith.addi"(%x, %x) : (i32, i32) -> i32
    "func.return"(%b) : (i32) -> ())";
  const std::string twins =
      private_function("a", "(i32) -> i32", body) + private_function("b", "(i32) -> i32", body);
  check_untouched(twins, [](auto& plain, reference::module& program) {
    restricted inside{plain, {{op_named(program, "arith.muli", 1), op_named(program, "arith.addi", 1)}}};
    CHECK(deduplicate(inside).survivors.empty());
    restricted between{plain, {{op_named(program, "func.func", 0), op_named(program, "func.func", 1)}}};
    CHECK(kinds_of(deduplicate(between).refusals) == std::vector{explicit_order});
  });
  check_behaviour(twins, both_ways([](auto& ir, reference::module& /*program*/) {
                    CHECK(deduplicate(ir).survivors.size() == 1);
                  }));
}

TEST_CASE("prune keeps an unused function whose definition has a must-follow edge") {
  const std::string body = R"("func.return"() : () -> ())";
  auto program = parsed(private_function("a", "() -> ()", body) + private_function("b", "() -> ()", body) +
                        private_function("c", "() -> ()", body));
  restricted ir{reference::adapter{program},
                {{op_named(program, "func.func", 0), op_named(program, "func.func", 1)}}};
  CHECK(prune(ir, whole_program, {.functions = true}).erased.functions == 1);
  CHECK(ops_named(program, "func.func").size() == 2);
}

/// The operand of `my.fold`, and the `my.put` inside it, serve only its result.
struct folding : reference::adapter {
  explicit folding(reference::module& program) : adapter(program), put_(op_named(program, "my.put")) {}

  void result_parts(op o, std::vector<result_part<op, block, value>>& parts) const {
    if (o->name == "my.fold") parts.push_back({o->results[0], {use<op, block>::operand(o, 0)}, {}, {put_}});
  }
  static bool can_edit_operands(op /*o*/, slots_t<adapter> /*slots*/) { return true; }
  static bool can_edit_results(op /*o*/, slots_t<adapter> /*slots*/) { return true; }

 private:
  op put_;
};

TEST_CASE("prune keeps a dead result if an op that builds it must stay") {
  const auto erases_part = [](const auto& make) {
    auto program = parsed(R"(
      %0 = "my.input"() : () -> i32
      %1 = "my.fold"(%0) ({
        "my.end"() ({
          "my.put"() ({
            "my.name"() : () -> ()
            "my.end"() : () -> ()
          }) : () -> ()
          "my.note"() : () -> ()
        }) : () -> ()
      }) : (i32) -> i32)");
    auto ir = make(folding{program}, program);
    const prune_counts erased = prune(ir).erased;
    CHECK(erased.ops == erased.op_results);
    return ops_named(program, "my.put").empty();
  };
  CHECK(erases_part([](const folding& base, auto& /*program*/) { return never_erasing(base, "my.note"); }));
  CHECK_FALSE(erases_part(
      [](const folding& base, auto& program) { return with_edge(base, program, "my.put", "my.note"); }));
  CHECK(erases_part([](const folding& base, auto& /*program*/) { return never_erasing(base, "my.put"); }));
  CHECK_FALSE(
      erases_part([](const folding& base, auto& /*program*/) { return never_erasing(base, "my.name"); }));
}

}  // namespace
}  // namespace regraft::test::boundary_rule_tests
