#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::test::ir_tests {
namespace {

/// Every handle is an `int`. Op `n` defines value `n`, and block 0 is the root.
struct plain_ir {
  using op = int;
  using value = int;
  using block = int;

  struct node {
    std::vector<int> operands;
    std::vector<int> blocks;
  };
  std::vector<node> nodes;
  std::vector<std::vector<int>> lists;
  std::vector<int> erased{};
  int writes = 0;

  static std::array<int, 1> roots() { return {0}; }
  const std::vector<int>& ops(int b) const { return lists[b]; }
  static std::array<int, 0> arguments(int /*block*/) { return {}; }
  const std::vector<int>& operands(int o) const { return nodes[o].operands; }
  static std::array<int, 1> results(int o) { return {o}; }
  const std::vector<int>& regions(int o) const { return nodes[o].blocks; }
  static bool is_ambient(int v) { return v < 0; }

  static bool can_place(int /*op*/, int /*block*/) { return true; }
  void set_ops(int b, std::span<const int> order) {
    lists[b].assign(order.begin(), order.end());
    ++writes;
  }
  void set_operand(int o, std::size_t index, int v) { nodes[o].operands[index] = v; }
  int clone(int o) {
    nodes.push_back(nodes[o]);
    return static_cast<int>(nodes.size()) - 1;
  }
  void erase(int o) { erased.push_back(o); }
};

static_assert(rewritable_ir<plain_ir> && !navigable_ir<plain_ir> && !outlinable_ir<plain_ir>);
static_assert(rewritable_ir<indexed<plain_ir>> && navigable_ir<indexed<plain_ir>> &&
              !outlinable_ir<indexed<plain_ir>>);

/// 0; 1(0) { 2(0, ambient); 3(2) }; 4(1)
plain_ir sample() { return {{{}, {{0}, {1}}, {{0, -1}, {}}, {{2}, {}}, {{1}, {}}}, {{0, 1, 4}, {2, 3}}}; }

std::size_t use_count(indexed<plain_ir>& view, int value) { return detail::count(view.uses(value)); }

TEST_CASE("walks go in program order, with a cursor or without") {
  plain_ir ir = sample();
  indexed view{ir};
  std::string seen;
  const auto note = [&](int op) { seen += std::to_string(op); };
  walk(ir, 0, note);
  walk(view, 0, note);
  walk_post_order(ir, 0, note);
  walk_post_order(view, 0, note);
  walk_regions(ir, 0, note);
  CHECK(seen ==
        "01234"
        "01234"
        "02314"
        "02314"
        "01");
}

TEST_CASE("a nest of depth 200,000 is walked, indexed and erased without recursion") {
  constexpr int depth = 200'000;
  plain_ir ir;
  for (int level = 0; level < depth; ++level) {
    ir.nodes.push_back({{}, {level + 1}});
    ir.lists.push_back({level});
  }
  ir.lists.emplace_back();
  indexed view{ir};
  int count = 0;
  walk(view, 0, [&](int /*op*/) { ++count; });
  CHECK(count == depth);
  view.erase(0);
  CHECK_FALSE(view.first_op(0));
}

TEST_CASE("the view writes each changed block once, and erases only after that") {
  plain_ir ir = sample();
  indexed view{ir};
  view.move(2, {0, 1});
  view.move(0, {0, 2});
  view.erase(4);
  CHECK(view.parent_block(2) == 0);
  CHECK(view.previous_op(1) == 2);
  CHECK(view.defining_block(2) == 0);
  CHECK(ir.writes == 0);
  CHECK(ir.erased.empty());
  view.flush();
  view.flush();
  CHECK(ir.writes == 2);
  CHECK(ir.lists == std::vector<std::vector<int>>{{0, 2, 1}, {3}});
  CHECK(ir.erased == std::vector{4});
}

TEST_CASE("the view's use lists follow its edits") {
  plain_ir ir = sample();
  indexed view{ir};
  CHECK(use_count(view, 0) == 2);
  const int copy = view.clone(3);
  view.move(copy, {1, std::nullopt});
  CHECK(use_count(view, 2) == 2);
  view.set_operand(2, 1, 0);
  view.set_operand(2, 0, -1);
  view.set_operand(1, 0, -1);
  REQUIRE(use_count(view, 0) == 1);
  CHECK(*view.uses(0).begin() == use<int, int>::operand(2, 1));
  view.erase(4);
  view.erase(1);
  CHECK(use_count(view, 0) == 0);
}

TEST_CASE("what an adapter leaves unsaid gets the safe answer") {
  plain_ir ir = sample();
  using traits = ir_traits<plain_ir>;
  CHECK(traits::effects(ir, 0) == unknown_effects);
  CHECK(traits::conflicts(ir, 0, 4));
  CHECK_FALSE(traits::is_constant(ir, 0));
  CHECK_FALSE(traits::region_info(ir, 1).takes_ops);
  CHECK_FALSE(traits::region_info(ir, 1).ordered);
  CHECK(describe(ir, {refusal_kind::cannot_pass_in, 1, 2, 0}) ==
        "an op: an operand cannot be passed in (an op #0)");
}

TEST_CASE("an exit is ordered with writes and traps, and reads only with writes of their class") {
  const op_effects read{.reads = 1};
  const op_effects trap{.may_trap = true};
  const op_effects exit{.may_exit = true};
  CHECK(interfere(read, {.writes = 3}));
  CHECK_FALSE(interfere(read, {.writes = 2}));
  CHECK_FALSE(interfere(read, read));
  CHECK_FALSE(interfere({.writes = 1}, {.writes = 2}));
  CHECK(interfere(exit, {.writes = 2}));
  CHECK(interfere(trap, exit));
  CHECK_FALSE(interfere(trap, trap));
  CHECK_FALSE(interfere(read, exit));
  CHECK_FALSE(interfere({}, unknown_effects));
}

TEST_CASE("a handle set numbers its handles in insertion order, before and after it starts to hash") {
  set_of<plain_ir, int> set;
  for (int round = 0; round < 2; ++round) {
    for (std::uint32_t i = 0; i < 1000; ++i) {
      REQUIRE(set.insert(static_cast<int>(i * 4096)) == std::pair{i, true});
      REQUIRE(set.insert(static_cast<int>(i / 2 * 4096)) == std::pair{i / 2, false});
    }
    CHECK_FALSE(set.contains(1));
    set.clear();
    CHECK_FALSE(set.contains(0));
  }
}

}  // namespace
}  // namespace regraft::test::ir_tests
