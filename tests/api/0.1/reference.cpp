// The reference IR: its text, its parts, its table of ops, its interpreter and its adapter.
#include <array>
#include <cstdint>
#include <set>
#include <string_view>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/interpreter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/regraft.hpp>

namespace api_0_1::reference_tests {
namespace {

using namespace regraft::reference;
using regraft::reference::adapter;

constexpr std::string_view text = R"(
"func.func"() <{sym_name = "f", function_type = (i32) -> i32}> ({
^bb0(%x: i32):
  %y = "arith.muli"(%x, %x) : (i32, i32) -> i32
  "my.show"(%y) : (i32) -> ()
  "func.return"(%y) : (i32) -> ()
}) : () -> ()
)";

TEST_CASE("0.1: parsing, verifying, printing and running") {
  const parse_result bad =
      parse("?", "in.mlir", parse_limits{.max_bytes = 9, .max_depth = 9, .max_bracket_depth = 9});
  const diagnostic& fault = bad.error;
  CHECK((fault.file == "in.mlir" && fault.where.line == 1 && fault.where.column == 1));
  CHECK(to_string(fault, "note").ends_with(fault.message));

  const module program = *parse(text).program;
  CHECK((verify(program).empty() && verify(program, op_table{}).empty()));
  CHECK(print(*parse(print(program)).program) == print(program));

  const execution run = interpret(program, "f", std::array<std::int64_t, 1>{3});
  CHECK((run.end == outcome::returned && run.results.at(0) == 9 && run.steps > 0 && run.cause.empty()));
  CHECK(run.effects.at(0) == event{.kind = event_kind::unknown_op, .name = "my.show", .values = {9}});
  CHECK(to_string(run).starts_with(to_string(run.effects.at(0))));
  CHECK(interpret(program, "f", std::array<std::int64_t, 1>{3}, 1).end == outcome::out_of_steps);
  CHECK(interpret(program, "g").end == outcome::cannot_run);
  CHECK((outcome::failed_assert != outcome::trapped && event_kind::store != event_kind::call));
}

TEST_CASE("0.1: building and reading a module") {
  module m;
  m.root = m.create_op("builtin.module");
  region* const body = m.add_region(m.root);
  block* const entry = m.add_block(body);
  block* const exit = module::append_block(body, m.create_block());
  value* const x = m.add_argument(entry, "i32");
  op* const jump = m.create_op("my.jump");
  value* const y = m.add_result(jump, m.intern("i32"));
  module::move(jump, entry, nullptr);
  module::add_operand(jump, y);
  module::set_operand(jump, 0, x);
  module::add_successor(jump, exit);
  m.set_attribute(jump->attributes, "a", "#one");
  CHECK(m.add_alias("#one", "1"));

  const block_list& blocks = body->blocks;
  CHECK((blocks.size() == 2 && !blocks.empty() && blocks.end() - blocks.begin() == 2));
  CHECK((blocks.front() == blocks[0] && blocks.back()->predecessors.at(0) == use{.user = jump, .index = 0}));
  CHECK((entry->first == entry->last && entry->parent->parent == parent_op(*jump) &&
         jump->previous == jump->next));
  CHECK((x->owner->arguments[x->index] == jump->operands[0] && x->uses.size() == 1 && x->type == "i32"));
  CHECK((y->producer->results[0] == y && jump->successors[0] == exit && jump->regions.empty()));
  CHECK((jump->source.line == position{}.line && jump->location == x->location && jump->properties.empty()));
  CHECK(attribute{.name = "#one", .value = m.resolve(find_attribute(*jump, "a")->value)} == m.aliases()[0]);
  CHECK((jump->id < m.op_id_bound() && y->id < m.value_id_bound()));
  CHECK((exit->id < m.block_id_bound() && body->id < m.region_id_bound() && m.resources.empty()));

  module::set_operands(jump, {});
  module::set_results(jump, {});
  module::set_arguments(entry, {});
  module::detach(jump);
  module::erase(jump);
  module::detach_block(exit);
  CHECK((jump->erased && ops_under(*m.root).size() == 1));
}

TEST_CASE("0.1: describing an op, and transforming through the reference adapter") {
  const op_row row{.name = "my.show",
                   .shape = op_shape::plain,
                   .effects = {},
                   .regions = {},
                   .control_operands = 0,
                   .memory = memory_role::none,
                   .binary = false,
                   .divides = false,
                   .fixed_operands = true,
                   .bound_in_place = false,
                   .parent = {},
                   .symbols = {},
                   .argument_lists = {},
                   .result_list = {},
                   .declared = {},
                   .token_type = {}};
  op_table table;
  table.add(row);
  CHECK(table.find("my.show").shape == op_shape::plain);
  CHECK(std::set{op_shape::unknown, op_shape::constant, op_shape::symbol_table, op_shape::function,
                 op_shape::call, op_shape::yield, op_shape::condition, op_shape::exit, op_shape::branch,
                 op_shape::scope, op_shape::for_loop, op_shape::while_loop}
            .size() == 12);
  CHECK(std::set{memory_role::heap_cell, memory_role::stack_cell, memory_role::view, memory_role::access}
            .size() == 4);

  module program = *parse(text).program;
  adapter ir{program, table};
  ir.add_row(row);
  CHECK(ir.table().find("my.show").effects == regraft::op_effects{});
  CHECK_FALSE(ir.use_call_op("func.call", "callee"));
  CHECK(ir.size_of(ops_under(*ir.program().root)[2]->results[0]) == 4);
  CHECK(regraft::outline_op(ir, ops_under(*program.root)[2]).functions.size() == 1);
}

}  // namespace
}  // namespace api_0_1::reference_tests
