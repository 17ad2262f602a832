// Views, in-place ops and must-follow edges in the reference IR.
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/ir/indexed.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/verifier.hpp>

#include "support/programs.hpp"
#include "support/snippets.hpp"
#include "support/storage_text.hpp"

namespace reference_storage_tests {
namespace {

using namespace regraft;
using namespace regraft::test;
using edge_list = std::vector<order_edge_t<reference::adapter>>;

template <readable_ir Ir>
edge_list edges_of(Ir& ir, reference::op* op) {
  edge_list edges;
  ir.order_edges(op, edges);
  return edges;
}

TEST_CASE("a row describes an op that works in place") {
  reference::module program = parsed(procedure(R"(
    %a = "npu.buffer"() : () -> !npu.buffer
    %b = "npu.relu"(%a, %x, %n) : (!npu.buffer, !npu.buffer, index) -> !npu.buffer)",
                                               "!npu.buffer"));
  reference::op_table table;
  table.add({.name = "npu.buffer",
             .shape = reference::op_shape::plain,
             .effects = {.allocates = true},
             .memory = reference::memory_role::heap_cell});
  table.add({.name = "npu.relu",
             .shape = reference::op_shape::plain,
             .effects = {.reads = 1, .writes = 1},
             .memory = reference::memory_role::in_place});
  reference::adapter ir{program, table};
  reference::op* const relu = op_named(program, "npu.relu");
  CHECK(storage_text(ir, relu->results[0]) == "in_place allocation");
  CHECK(storage_text(ir, relu->operands[1]) == "external");
  CHECK(accesses_text(ir, relu) == "w0 r1");

  reference::module::set_operands(relu, {});
  CHECK(verify(program, table).at(0).message == "'npu.relu' needs an operand and a result");
}

constexpr std::string_view with_edges = R"(
  "t.a"() {regraft.label = "a"} : () -> ()
  "scf.execute_region"() ({
    "t.inner"() {regraft.label = "a"} : () -> ()
    "scf.yield"() {regraft.after = ["a"]} : () -> ()
  }) : () -> ()
  "t.b"() {regraft.label = "b"} : () -> ()
  "t.c"() {regraft.after = ["a", "b"]} : () -> ())";

TEST_CASE("a label names an op within its block, and an edge is reported at both ends") {
  reference::module program = parsed(normalized(procedure(with_edges)));
  reference::adapter ir{program};
  const auto op = [&](std::string_view name) { return op_named(program, name); };
  CHECK(edges_of(ir, op("t.c")) == edge_list{{op("t.a"), op("t.c")}, {op("t.b"), op("t.c")}});
  CHECK(edges_of(ir, op("t.a")) == edge_list{{op("t.a"), op("t.c")}});
  CHECK(edges_of(ir, op("t.inner")) == edge_list{{op("t.inner"), op("scf.yield")}});
  CHECK(edges_of(ir, op("scf.execute_region")).empty());
  CHECK(ir.declares_attribute(op("t.a"), "regraft.label"));
}

TEST_CASE("a copy has the edges inside its original, before a view has placed it") {
  reference::module program = parsed(procedure(with_edges));
  reference::adapter base{program};
  indexed ir{base};
  reference::op* const end = op_named(program, "func.return");
  reference::op* const nest = ir.clone(op_named(program, "scf.execute_region"));
  reference::op* const lone = ir.clone(op_named(program, "t.b"));
  for (reference::op* const copy : {nest, lone}) ir.move(copy, {end->parent, end});
  const reference::block& body = *nest->regions[0]->blocks[0];
  CHECK(edges_of(ir, body.first) == edge_list{{body.first, body.last}});
  CHECK(edges_of(ir, lone).empty());
  ir.flush();
  CHECK(faults_of(program) == "");
}

TEST_CASE("the verifier refuses an edge that is broken or misspelt") {
  const auto fault = [](std::string_view first, std::string_view second) {
    std::string body = "\"t.a\"() {";
    body.append(first).append("} : () -> ()\n\"t.b\"() {").append(second).append("} : () -> ()\n");
    const auto faults = verify(parsed_unverified(procedure(body)));
    return faults.empty() ? "" : faults[0].message;
  };
  constexpr std::string_view label = R"(regraft.label = "x")";
  constexpr std::string_view after = R"(regraft.after = ["x"])";
  CHECK(fault(label, after) == "");
  CHECK(fault(after, label) == "'t.a' must follow 'x', which labels no earlier op in its block");
  CHECK(fault("", R"(regraft.label = "x", regraft.after = ["x"])") ==
        "'t.b' must follow 'x', which labels no earlier op in its block");
  CHECK(fault(label, label) == "'t.b' has the label 'x' of another op in its block");
  CHECK(fault("regraft.label = 1", "") == "'t.a' needs a string in regraft.label");
  CHECK(fault(label, R"(regraft.after = "x")") == "'t.b' needs an array of labels in regraft.after");
}

}  // namespace
}  // namespace reference_storage_tests
