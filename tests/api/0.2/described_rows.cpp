// The reference IR's rows for the tensor dialects, and how a user's own replace them.
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/op_table.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::described_rows_tests {
namespace {

using regraft::reference::op_row;
using regraft::reference::op_shape;
using regraft::reference::op_table;

TEST_CASE("a table describes the listed ops of the tensor dialects, and no others of them") {
  const op_table table;
  CHECK(table.find("stablehlo.constant").shape == op_shape::constant);
  CHECK(table.find("tosa.add").shape == op_shape::plain);
  CHECK(table.find("stablehlo.outfeed").effects == regraft::unknown_effects);
  CHECK(table.find("stablehlo.future_op").shape == op_shape::unknown);
}

TEST_CASE("an added row replaces a description, by name or by prefix") {
  op_table table;
  table.add(op_row{.name = "stablehlo.add"});
  table.add(op_row{.name = "tosa.*"});
  CHECK(table.find("stablehlo.add").shape == op_shape::unknown);
  CHECK(table.find("stablehlo.subtract").shape == op_shape::plain);
  CHECK(table.find("tosa.add").shape == op_shape::unknown);
}

TEST_CASE("a copy of a standard row has the effects that it is given") {
  namespace reference = regraft::reference;
  reference::module program;
  reference::op* const sum = program.create_op("stablehlo.add");
  op_table table;
  op_row copy = table.find("stablehlo.add");
  const reference::row_origin origin = copy.origin;
  copy.effects = {.writes = regraft::all_resources};
  copy.origin = origin;
  table.add(copy);
  CHECK(reference::adapter{program, table}.effects(sum) == copy.effects);
}

TEST_CASE("a copy of a standard row with other effects keeps its vetoes") {
  namespace reference = regraft::reference;
  reference::module program;
  reference::op* const index = program.create_op("linalg.index");
  op_table table;
  op_row copy = table.find("linalg.index");
  copy.effects = regraft::unknown_effects;
  table.add(copy);
  CHECK_FALSE(reference::adapter{program, table}.can_outline(index));
}

TEST_CASE("a copy of a standard row with other effects may touch more than its operands") {
  namespace reference = regraft::reference;
  reference::module program = *reference::parse(R"(
    %cell = "memref.alloc"() : () -> memref<f32>
    "stablehlo.custom_call"(%cell) : (memref<f32>) -> ())")
                                   .program;
  op_table table;
  op_row copy = table.find("stablehlo.custom_call");
  copy.effects = table.find("memref.store").effects;
  table.add(copy);
  reference::adapter ir{program, table};
  std::vector<regraft::storage_access<reference::value*>> accesses;
  ir.storage_accesses(ir.roots()[0]->blocks.front()->last, accesses);
  CHECK(accesses.empty());
}

TEST_CASE("two blocks of a region swap their places") {
  regraft::reference::module program;
  regraft::reference::region* const body = program.add_region(program.root);
  regraft::reference::block* const first = program.add_block(body);
  regraft::reference::block* const second = program.add_block(body);
  regraft::reference::module::swap_blocks(first, second);
  CHECK((body->blocks.front() == second && body->blocks.back() == first));
  CHECK(first->list_slot == second->list_slot + 1);
}

}  // namespace
}  // namespace api_0_2::described_rows_tests
