#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/ir/indexed.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/edit_lists.hpp>
#include <regraft/transform/prune.hpp>

#include "support/both_ways.hpp"
#include "support/heap_meter.hpp"
#include "tutorial/adapter.hpp"

namespace regraft::test::indexed_tests {
namespace {

/// Builds a program of the tutorial's IR, and counts its uses.
struct toy_builder {
  toy::program code;
  int at = 0;
  int latest = 0;
  std::size_t uses = 0;

  int new_body(toy::role kind, std::size_t parameters) {
    return code.add(toy::body{kind, code.new_values(parameters)});
  }
  void open_function() {
    at = code.functions.emplace_back(new_body(toy::role::function, 1));
    latest = code.bodies[at].parameters[0];
  }
  void emit(toy::opcode kind, const toy::ids& inputs, const toy::ids& bodies = {}) {
    const toy::ids outputs = code.new_values(1);
    code.bodies[at].instructions.push_back(code.add(toy::instruction{kind, inputs, outputs, bodies}));
    latest = outputs[0];
    uses += inputs.size();
  }
  void yield(int body) {
    code.bodies[body].results = {latest};
    ++uses;
  }
};

TEST_CASE("the view of the tutorial's IR takes at most 64 bytes an op and 24 a use, even while it is built") {
  using toy::opcode;
  toy_builder made;
  made.open_function();
  const auto repeat = [&](auto step) {
    // Just past a power of two, where a table that doubles is at its worst.
    while (made.code.instructions.size() < 16'400) step();
  };
  SUBCASE("constants, which have no uses to pay for them") {
    repeat([&] { made.emit(opcode::constant, {}); });
  }
  SUBCASE("a chain") {
    repeat([&] { made.emit(opcode::add, {made.latest, 0}); });
  }
  SUBCASE("a nest") {
    repeat([&] {
      const int body = made.new_body(toy::role::loop, 1);
      made.emit(opcode::repeat, {0, 0}, {body});
      made.yield(std::exchange(made.at, body));
    });
  }
  SUBCASE("conditionals with empty arms") {
    repeat([&] {
      const toy::ids arms{made.new_body(toy::role::branch, 0), made.new_body(toy::role::branch, 0)};
      for (const int arm : arms) made.yield(arm);
      made.emit(opcode::choose, {0}, arms);
    });
  }
  SUBCASE("functions of one op") {
    repeat([&] {
      made.open_function();
      made.emit(opcode::add, {made.latest, made.latest});
      made.yield(made.at);
    });
  }
  toy::adapter ir{{{{made.code}}}};
  const heap_meter heap;
  const indexed view{ir};
  CHECK(heap.peak() <= (64 * made.code.instructions.size()) + (24 * made.uses));
  CHECK(heap.peak() >= 16 * made.code.instructions.size());
  CHECK(view.last_op(made.at).has_value() == !made.code.bodies[made.at].instructions.empty());
}

TEST_CASE("a node table takes handles that are dense, scattered, negative, or far beyond the others") {
  const std::vector<std::vector<int>> starts{{}, {0, 1, 3}, {1 << 30, 5}, {-1, 0, 1}};
  for (std::vector<int> handles : starts) {
    detail::handle_census census;
    for (const int each : handles) census.add(each);
    detail::node_table<int, std::hash<int>, int> table;
    table.reserve(census);
    handles.insert(handles.end(), {4, 40, 1 << 20, 41, -7, 2});
    for (const int each : handles) table[table.intern(each)] = each + 100;
    for (const int each : handles) {
      CHECK(table.key(table.find(each)) == each);
      CHECK(table.of(each) == each + 100);
    }
    CHECK(table.find(1 << 21) == no_index);
    CHECK(table.size() < 50);
  }
}

/// Two blocks and no ops. Block 0 has the arguments 0 and 1, and its outputs feed the phis of block 1.
struct phi_ir {
  using op = int;
  using value = int;
  using block = int;
  using region = int;
  using slots = std::span<const slot<int>>;
  using none = std::array<int, 0>;

  std::array<std::vector<int>, 2> defined{{{0, 1}, {2, 3}}};
  std::array<std::vector<int>, 2> passed{{{0, 1}, {3}}};

  static std::array<int, 1> roots() { return {0}; }
  static std::array<int, 2> blocks(region) { return {0, 1}; }
  static std::vector<int> successors(block b) { return b == 0 ? std::vector{1} : std::vector<int>{}; }
  const std::vector<int>& arguments(block b) const { return defined.at(b); }
  const std::vector<int>& outputs(block b) const { return passed.at(b); }
  void set_output(block b, std::size_t index, value v) { passed.at(b)[index] = v; }

  static bool can_edit_arguments(block, slots) { return true; }
  void edit_arguments(block, slots kept) {
    for (std::vector<int>* list : {&defined[1], &passed[0]}) {
      const std::vector<int> old = std::exchange(*list, {});
      for (const auto& each : kept) list->push_back(old[*each.old]);
    }
  }

  static none ops(block) { return {}; }
  static none operands(op) { return {}; }
  static none results(op) { return {}; }
  static none regions(op) { return {}; }
  static bool can_place(op, block) { return false; }
  static bool can_edit_operands(op, slots) { return false; }
  static bool can_edit_results(op, slots) { return false; }
  static void set_ops(block, std::span<const op>) {}
  static void set_operand(op, std::size_t, value) {}
  static void erase(op) {}
  static void edit_outputs(block, slots) {}
  static op clone(op o) { return o; }
  static op edit_operands(op o, slots) { return o; }
  static op edit_results(op o, slots) { return o; }
};

TEST_CASE("a kept view follows the outputs that go with an erased phi") {
  phi_ir ir;
  indexed view{ir};
  REQUIRE(erase_argument(view, 1, 0).refusals.empty());
  CHECK(detail::is_empty(view.uses(0)));
  CHECK(regraft::to_vector<use_t<phi_ir>>(view.uses(1)) == std::vector{use_t<phi_ir>::output(0, 0)});
}

TEST_CASE("the view takes a value that nothing defines for ambient") {
  phi_ir ir;
  ir.passed[1] = {3, 4, 1000};
  indexed view{ir};
  CHECK_FALSE(view.is_ambient(3));
  CHECK(view.is_ambient(4));
  CHECK(view.is_ambient(1000));
}

/// Counts the walks from the roots.
template <class Adapter>
struct counting : Adapter {
  using Adapter::Adapter;
  int walks = 0;

  auto roots() {
    ++walks;
    return Adapter::roots();
  }
};

/// Replaces an op to change its results, and a function to change its signature, as MLIR and LLVM do.
struct replacing_adapter : reference::adapter {
  using adapter::adapter;
  using module = reference::module;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the library calls an adapter by its own type.
  op edit_results(op subject, slots_t<adapter> wanted) {
    return replace(adapter::edit_results(subject, wanted));
  }

  region edit_signature(region function, slots_t<adapter> parameters, slots_t<adapter> results) {
    adapter::edit_signature(function, parameters, results);
    block entry = function->blocks.front();
    for (value old : std::exchange(entry->arguments, {}))
      redirect(old, program().add_argument(entry, old->type));
    return replace(function->parent)->regions.front();
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  static void redirect(value old, value now) {
    while (!old->uses.empty()) module::set_operand(old->uses.back().user, old->uses.back().index, now);
  }

  op replace(op old) {
    op now = program().create_op(old->name);
    now->properties = old->properties;
    now->attributes = old->attributes;
    module::set_operands(now, old->operands);
    for (value result : old->results) redirect(result, program().add_result(now, result->type));
    for (region body : old->regions) {
      region copy = program().add_region(now);
      while (!body->blocks.empty()) move_block(body->blocks.front(), copy);
    }
    module::move(now, old->parent, old);
    module::erase(old);
    scopes_.add_symbol(program(), now);
    return now;
  }
};

/// Whether the view navigates as the program's own links do.
template <class View>
bool is_current(View& view, reference::module& program) {
  using site = use_t<View>;
  bool agrees = true;
  const auto check_values = [&](const std::vector<reference::value*>& values) {
    for (reference::value* each : values) {
      agrees = agrees && view.defining_block(each) == reference::adapter::defining_block(each) &&
               std::ranges::is_permutation(regraft::to_vector<site>(view.uses(each)),
                                           regraft::to_vector<site>(reference::adapter::uses(each)));
    }
  };
  for (reference::op* each : reference::ops_under(*program.root)) {
    if (each == program.root) continue;
    agrees = agrees && view.parent_block(each) == each->parent &&
             view.next_op(each).value_or(nullptr) == each->next &&
             view.previous_op(each).value_or(nullptr) == each->previous;
    check_values(each->results);
    for (reference::region* body : each->regions) {
      agrees = agrees && view.parent_op(body) == each;
      for (reference::block* inner : body->blocks) {
        agrees = agrees && view.parent_region(inner) == body;
        check_values(inner->arguments);
      }
    }
  }
  return agrees;
}

template <class Adapter>
void shrink_through_a_view(reference::module& program) {
  counting<Adapter> ir{program};
  indexed view{ir};
  ir.walks = 0;
  deduplicate(view);
  CHECK(is_current(view, program));
  prune(view);
  CHECK(is_current(view, program));
  // Those are the transforms' own. A view that read the program again would add two for each edit.
  CHECK(ir.walks <= 4);
}

TEST_CASE("a kept view follows list edits and erased functions, without reading the program again") {
  CHECK(check_campaign({.programs = 20}, {shrink_through_a_view<bare_adapter>,
                                          shrink_through_a_view<replacing_adapter>}) > 0.9);
}

}  // namespace
}  // namespace regraft::test::indexed_tests
