// What builds a result of a parallel loop, what a wrapper may yield, and rows that need static shapes.
#include <vector>

#include <doctest/doctest.h>

#include <regraft/ir/traits.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::result_part_tests {
namespace {

namespace reference = regraft::reference;

struct folding_adapter : reference::adapter {
  using adapter::adapter;
  static void result_parts(op loop, std::vector<regraft::result_part<op, block, value>>& parts) {
    parts.push_back({.result = loop->results[0],
                     .uses = {regraft::use<op, block>::operand(loop, 0)},
                     .argument = {},
                     .ops = {}});
  }
};

constexpr const char* text = R"(
  %0 = "my.input"() : () -> tensor<?xf32>
  %1 = "my.fold"(%0) ({ "my.end"() : () -> () }) : (tensor<?xf32>) -> tensor<?xf32>)";

TEST_CASE("0.2: an adapter may say what builds a result") {
  auto program = *reference::parse(text).program;
  reference::op* const fold = program.root->regions[0]->blocks[0]->last;
  std::vector<regraft::result_part_t<folding_adapter>> parts;
  reference::adapter plain{program};
  regraft::ir_traits<reference::adapter>::result_parts(plain, fold, parts);
  CHECK(parts.empty());
  folding_adapter ir{program};
  regraft::ir_traits<folding_adapter>::result_parts(ir, fold, parts);
  CHECK(parts.at(0).result == fold->results[0]);
}

TEST_CASE("0.2: a wrapper may yield what no function returns") {
  auto program = *reference::parse(R"(%0 = "my.view"() : () -> memref<4xf32>)").program;
  reference::adapter ir{program};
  reference::value* const view = program.root->regions[0]->blocks[0]->last->results[0];
  CHECK(!ir.can_pass(view, regraft::crossing::out));
  CHECK(regraft::ir_traits<reference::adapter>::can_yield(ir, view));
}

TEST_CASE("0.2: a row may trap on dynamic shapes alone") {
  auto program = *reference::parse(text).program;
  reference::op_table table;
  table.add(
      {.name = "my.fold", .shape = reference::op_shape::plain, .effects = {}, .needs_static_shapes = true});
  CHECK(reference::adapter{program, table}.effects(program.root->regions[0]->blocks[0]->last).may_trap);
}

}  // namespace
}  // namespace api_0_2::result_part_tests
