// The reference IR's rows for the tensor dialects, and how a user's own replace them.
#include <string>
#include <string_view>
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

/// An adapter whose table has a copy of the standard row for the last op of a function, with other effects.
struct changed_row {
  regraft::reference::module program;
  regraft::reference::op* subject;
  regraft::reference::adapter ir;

  changed_row(const std::string& ops, regraft::op_effects effects)
      : program(
            *regraft::reference::parse(R"("func.func"() <{function_type = () -> (), sym_name = "f"}> ({)" +
                                       ops + R"( "func.return"() : () -> () }) : () -> ())")
                 .program),
        subject(program.root->regions[0]->blocks.front()->first->regions[0]->blocks.front()->last->previous),
        ir(program, table_with(subject->name, effects)) {}

  static op_table table_with(std::string_view name, regraft::op_effects effects) {
    op_table table;
    op_row copy = table.find(name);
    const regraft::reference::row_origin origin = copy.origin;
    copy.effects = effects;
    copy.origin = origin;
    table.add(copy);
    return table;
  }
};

TEST_CASE("a copy of a standard row has the effects that it is given, and keeps its vetoes") {
  const regraft::op_effects writes{.writes = regraft::all_resources};
  changed_row index{R"(%i = "linalg.index"() <{dim = 0 : i64}> : () -> index)", writes};
  CHECK(index.ir.effects(index.subject) == writes);
  CHECK_FALSE(index.ir.can_outline(index.subject));
}

TEST_CASE("a copy of a standard row with other effects may touch more than its operands") {
  changed_row call{R"(%cell = "memref.alloc"() : () -> memref<f32>
                      "stablehlo.custom_call"(%cell) : (memref<f32>) -> ())",
                   op_table{}.find("memref.store").effects};
  std::vector<regraft::storage_access<regraft::reference::value*>> accesses;
  call.ir.storage_accesses(call.subject, accesses);
  CHECK(accesses.empty());
}

TEST_CASE("two blocks of a region swap their places") {
  regraft::reference::module program;
  regraft::reference::region* const body = program.add_region(program.create_op("my.holder"));
  regraft::reference::block* const first = program.add_block(body);
  regraft::reference::block* const second = program.add_block(body);
  regraft::reference::module::swap_blocks(first, second);
  CHECK((body->blocks.front() == second && body->blocks.back() == first));
  CHECK(first->list_slot == second->list_slot + 1);
}

}  // namespace
}  // namespace api_0_2::described_rows_tests
