// Uses the shared analyses, and the tools that a transform is written with.
#include <array>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include "../0.1/minimal_adapter.hpp"

namespace api_0_2::program_model_tests {
namespace {

using namespace regraft;
using api_0_1::adapter;
using api_0_1::fixture;
using view = view_t<adapter>;

TEST_CASE_FIXTURE(fixture, "0.2: the tools for writing a transform") {
  scoped_view<adapter> scoped{ir};
  view& here = *scoped;
  struct counter {
    int ops = 0;
    void leave_op(int /*op*/) { ++ops; }
  } visitor;
  static_assert(nest_visitor<counter>);
  walker<view> steps{here};
  steps.walk_op(loop, visitor);
  const int in_loop = visitor.ops;
  steps.walk_region(main, visitor);
  const int in_main = visitor.ops - in_loop;
  steps.walk_block(*entry_block(here, main), visitor);
  steps.walk_scope(main, visitor);
  CHECK(visitor.ops == in_loop + (3 * in_main));
  CHECK(regions_of(here, main) == std::vector{main});

  CHECK((has_regions(here, loop) && !has_several_blocks(here, main) && !is_pinned(here, loop)));
  CHECK(region_of_op(here, loop) == main);
  CHECK(block_start(here, main).before == here.first_op(main));
  CHECK(block_end(here, main).block == main);

  std::vector<use_t<view>> sites;
  const auto note = [&](int /*value*/, const use_t<view>& site) { sites.push_back(site); };
  for_each_operand(here, call, note);
  REQUIRE_FALSE(sites.empty());
  for_each_output(here, main, note);
  CHECK(block_of_use(here, sites.front()) == main);
  const int operand = to_vector<int>(here.operands(call)).front();
  const int result = to_vector<int>(here.results(call)).front();
  set_use(here, sites.front(), operand);
  replace_uses(here, operand, operand);
  CHECK(matching_result(here, call, result, call) == result);
  CHECK(is_unused(here, dead));
  scoped.flush();
  CHECK(is_faithful());
}

TEST_CASE("0.2: sets, maps and numbers for handles") {
  set_of<adapter, int> set;
  static_assert(std::same_as<decltype(set), handle_set<int, std::hash<int>>>);
  set.reserve(2);
  CHECK(set.insert(7).second);
  CHECK((set.contains(7) && set.find(8) == no_index && set.keys().size() == set.size() && !set.empty()));
  map_of<adapter, int, bool> map;
  static_assert(std::same_as<decltype(map), handle_map<int, std::hash<int>, bool>>);
  map.at_index(map.intern(7)) = true;
  CHECK(map[7]);

  op_order<adapter> order;
  CHECK(order.add(5) == 0);
  CHECK((order.find(5) == 0 && order[0] == order.ops().front()));
  CHECK(order.release() == std::vector{5});
}

TEST_CASE_FIXTURE(fixture, "0.2: legality") {
  program_model<adapter> model{ir};
  view& here = model.ir();
  CHECK_FALSE((has_order_edges(here, dead) || why_tied_to_block(here, dead) || why_not_copy(here, dead)));
  CHECK_FALSE(why_not_speculate(here, dead, own_effects(here, dead)));
  CHECK(why_not_move(here, check, own_effects(here, check)) == refusal_kind::tied_by_effects);
  CHECK(why_not_erase(here, check, own_effects(here, check)) == refusal_kind::tied_by_effects);
  CHECK(is_trivially_dead(here, dead));
  CHECK(is_open_region(here, loop, {.runs = frequency::repeatedly, .ordered = true}));
  CHECK(reason(refusal_kind::explicit_order) != reason(refusal_kind::cannot_erase));
}

TEST_CASE_FIXTURE(fixture, "0.2: positions") {
  program_model<adapter> model{ir};
  position_analysis<view>& positions = model.positions();
  CHECK((positions.precedes(check, call) && positions.dominates(check, call)));
  CHECK_FALSE(positions.is_visible(to_vector<int>(ir.results(call)).front(), {main, check}));
  const region_flow<view>& flow = positions.flow(main);
  CHECK((flow.graph.size() == 1 && flow.dominators.is_reachable(0) && !flow.loops.is_header(0)));

  model.focus(main);
  const block_tree<view>& tree = positions.blocks();
  const block_tree<view>::node top = positions.node_of(main);
  CHECK(tree.parent(top) == block_tree<view>::none);
  const auto body = positions.node_of(to_vector<int>(ir.regions(loop)).front());
  CHECK((tree.last() == body && tree.find(tree.block(body)) == body && tree.parent(body) == top &&
         tree.depth(body) == 2));
  CHECK((tree.is_below(top, body) && tree.common_ancestor(top, body) == top &&
         tree.child_towards(top, body) == body));
  CHECK_FALSE(tree.is_sure_to_follow(body, top));
  const block_tree<view>::block_facts& facts = tree[body];
  CHECK((facts.parent_op == loop && facts.flow == nullptr && facts.in_flow == 0 && facts.entry == body));
  CHECK((facts.loop == body && facts.outermost_loop == body && facts.isolated_entry != body &&
         facts.conditions == 0));
  CHECK((is_loop(facts.region.runs) && facts.reachable && facts.is_open && facts.runs_first));
}

TEST_CASE_FIXTURE(fixture, "0.2: dependences and storage") {
  program_model<adapter> model{ir};
  dependence_analysis<view>& found = model.dependences();
  CHECK((found.effects(check).may_exit && found.may_not_return(check) && found.must_keep_order(check, call)));
  const std::vector<prerequisite<int>> needed = found.prerequisites(call, check);
  CHECK((needed.back().op == check && needed.back().needed_by == 0 &&
         needed.back().cause == refusal_kind::effect_dependence));
  CHECK(found.graph(main).explicit_predecessors(0).empty());
  int graphs = 0;
  found.for_each_graph(main, [&](int /*block*/, dependence_graph<int>& /*graph*/) { ++graphs; });
  CHECK(graphs > 1);

  const int block = to_vector<int>(ir.regions(loop)).front();
  const auto body = model.positions().node_of(block);
  CHECK_FALSE((found.is_clobbered_between(dead, check, call) || found.clobber_in_loop(dead, body)));
  CHECK_FALSE(found.may_exit_before(*model.ir().first_op(block), body));

  storage_analysis<view>& storage = model.storage();
  const int result = to_vector<int>(ir.results(call)).front();
  CHECK(storage.origin_of(result) == value_storage_t<adapter>{.kind = storage_kind::unknown, .base = result});
  CHECK(storage.may_alias(result, result));
}

TEST_CASE_FIXTURE(fixture, "0.2: an adapter may describe storage and explicit order") {
  struct described : adapter {
    static value_storage<int> storage_of(int v) {
      constexpr std::array kinds{storage_kind::allocation, storage_kind::external, storage_kind::view,
                                 storage_kind::in_place};
      return {kinds.at(static_cast<std::size_t>(v)), 0};
    }
    static void storage_accesses(int /*op*/, std::vector<storage_access<int>>& accesses) {
      accesses.push_back({.buffer = 2, .writes = true});
    }
    static void order_edges(int op, std::vector<order_edge<int>>& edges) {
      edges.push_back({.first = op, .then = op + 1});
    }
  } mine{ir};
  CHECK(storage_analysis{mine}.origin_of(3) == value_storage<int>{storage_kind::allocation, 0});
  std::vector<storage_access_t<described>> accesses;
  std::vector<order_edge_t<described>> edges;
  ir_traits<described>::storage_accesses(mine, dead, accesses);
  ir_traits<described>::order_edges(mine, dead, edges);
  CHECK(accesses.size() + edges.size() == 2);
  CHECK(ir_traits<described>::may_read_from(mine, dead, dead));
}

TEST_CASE_FIXTURE(fixture, "0.2: a model is kept from one transform to the next") {
  program_model<adapter> model{ir};
  CHECK_FALSE(hoist(model).moved.empty());
  sink(model, main, {.clone = true});
  schedule(model, whole_program, random_order{1});
  schedule_block(model, main);
  move_before(model, dead, check);
  defer(model, main, [&](int op) { return op == dead; });
  model.forget(dead);
  model.ir().erase(dead);
  model.ops_changed();
  prune(model.ir());
  model.clear();
  model.drop_flows_on_focus();
  model.flush();
  CHECK(is_faithful());
}

}  // namespace
}  // namespace api_0_2::program_model_tests
