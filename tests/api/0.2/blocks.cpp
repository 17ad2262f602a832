// Editing control flow, outlining sets of blocks, and post-dominators.
#include <cstdint>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/post_dominance.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/interpreter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/transform/edit_blocks.hpp>
#include <regraft/transform/outline_blocks.hpp>

namespace api_0_2::blocks_tests {
namespace {

namespace reference = regraft::reference;
namespace supplies = regraft::supplies;
using ir_type = reference::adapter;
using regraft::refusal_kind;

static_assert(regraft::cfg_ir<ir_type> && regraft::block_outlinable_ir<ir_type>);
static_assert(supplies::can_add_blocks<ir_type> && supplies::can_retarget<ir_type> &&
              supplies::create_block<ir_type> && supplies::split_block<ir_type> &&
              supplies::add_jump<ir_type> && supplies::retarget<ir_type>);
static_assert(supplies::add_selector<ir_type> && supplies::add_dispatch<ir_type> &&
              supplies::can_add_placeholder<ir_type> && supplies::add_placeholder<ir_type> &&
              supplies::is_cold<ir_type> && supplies::mark_cold<ir_type>);
static_assert(!supplies::move_blocks<ir_type> && !supplies::can_move_block<ir_type> &&
              !supplies::can_move_with_block<ir_type> && !supplies::markers_to_drop<ir_type>);

/// Doubles `%x` until it is at least 20, unless it is negative.
struct doubling {
  reference::module program = *reference::parse(R"(
    "func.func"() <{function_type = (i32) -> i32, sym_name = "main"}> ({
    ^entry(%x: i32):
      %zero = "arith.constant"() <{value = 0 : i32}> : () -> i32
      %limit = "arith.constant"() <{value = 20 : i32}> : () -> i32
      %positive = "arith.cmpi"(%x, %zero) <{predicate = 4 : i64}> : (i32, i32) -> i1
      "cf.cond_br"(%positive, %x)[^loop, ^fail] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()
    ^loop(%v: i32):
      %next = "arith.addi"(%v, %v) : (i32, i32) -> i32
      %more = "arith.cmpi"(%next, %limit) <{predicate = 2 : i64}> : (i32, i32) -> i1
      "cf.cond_br"(%more, %next)[^loop, ^done] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1, i32) -> ()
    ^done:
      "func.return"(%next) : (i32) -> ()
    ^fail:
      %square = "arith.muli"(%x, %x) : (i32, i32) -> i32
      "test.report"(%square) : (i32) -> ()
      "ub.unreachable"() : () -> ()
    }) : () -> ())")
                                   .program;
  ir_type ir{program};
  reference::region* body = program.root->regions[0]->blocks[0]->first->regions[0];
  reference::block* entry = body->blocks[0];
  reference::block* loop = body->blocks[1];
  reference::block* done = body->blocks[2];

  void check_meaning() const {
    CHECK(reference::verify(program).empty());
    CHECK(reference::interpret(program, "main", std::vector<std::int64_t>{3}).results ==
          std::vector<std::int64_t>{24});
  }
};

TEST_CASE_FIXTURE(doubling, "0.2: a block and an edge are split") {
  const regraft::block_edit_report<ir_type> split = regraft::split_block(ir, {loop, loop->last});
  CHECK(loop->last->successors == split.blocks);
  const auto edge = regraft::split_edges(ir, {&split.blocks.at(0), 1}, loop);
  CHECK(edge.blocks.at(0)->arguments.size() == 1);
  CHECK(regraft::split_edges(ir, {&done, 1}, loop).refusals.at(0).kind == refusal_kind::cannot_branch);
  check_meaning();
  reference::module::set_successor(split.blocks[0]->last, 0, loop);
  CHECK(edge.blocks[0]->predecessors.empty());
  check_meaning();
}

TEST_CASE_FIXTURE(doubling, "0.2: a loop gets one preheader") {
  const auto made = regraft::make_preheaders(ir);
  CHECK(entry->last->successors.at(0) == made.blocks.at(0));
  CHECK(regraft::make_preheaders(ir, body).blocks.empty());
  check_meaning();
}

TEST_CASE_FIXTURE(doubling, "0.2: blocks are copied with a map") {
  regraft::clone_map<ir_type> map;
  reference::block* copy = regraft::clone_blocks(ir, {&loop, 1}, map).blocks.at(0);
  CHECK(map.blocks[loop] == copy);
  CHECK(copy->last->successors == std::vector{copy, done});
  CHECK(copy->last->operands.at(1) == map.values[loop->first->results[0]]);
  check_meaning();
}

TEST_CASE_FIXTURE(doubling, "0.2: a set of blocks is outlined if it has one entry") {
  CHECK(regraft::outline_blocks(ir, std::vector{done, loop}).refusals.at(0).kind == refusal_kind::side_entry);
  CHECK(regraft::outline_blocks(ir, std::vector{entry}).refusals.at(0).kind ==
        refusal_kind::unsupported_region);
  const auto report = regraft::outline_blocks(ir, std::vector{loop, done}, {.name = "rest"});
  CHECK(loop->parent == report.functions.at(0).body);
  check_meaning();
}

TEST_CASE_FIXTURE(doubling, "0.2: loops, cold paths and random sets are outlined") {
  CHECK(regraft::outline_loops(ir).functions.size() == 1);
  CHECK(regraft::outline_cold_paths(ir, body).functions.size() == 1);
  CHECK_FALSE(regraft::outline_random_blocks(ir, regraft::whole_program, 2).functions.empty());
  check_meaning();
}

TEST_CASE("0.2: post-dominators") {
  const std::vector<regraft::digraph::edge> edges{{0, 1}, {0, 2}, {1, 3}, {2, 3}, {2, 4}, {4, 4}};
  const regraft::post_dominator_tree tree{regraft::digraph{5, edges}};
  CHECK(tree.immediate_post_dominator(0) == 3);
  CHECK(tree.nearest_common_post_dominator(1, 2) == 3);
  CHECK_FALSE(tree.post_dominates(1, 0));
  CHECK_FALSE(tree.reaches_exit(4));
}

TEST_CASE_FIXTURE(doubling, "0.2: a view redirects the edges to one block") {
  regraft::indexed<ir_type> view{ir};
  reference::block* const middle = view.create_block(loop, {});
  view.redirect_edges(loop, done, middle);
  view.add_jump(middle, done, {});
  view.flush();
  CHECK(loop->last->successors.back() == middle);
  check_meaning();
}

}  // namespace
}  // namespace api_0_2::blocks_tests
