// Views, in-place ops and must-follow edges in the reference IR.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/legality.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/transform/schedule.hpp>

#include "support/differential.hpp"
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

/// Stores 7 at these indices of `%v`, a view of the 3 x 4 cell `%m`, and gives the run.
std::string store_through(std::string_view view, std::string_view type, const std::vector<int>& indices) {
  std::string body = R"(
    %m = "memref.alloc"() : () -> memref<3x4xi32>
    %seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 2 : index}> : () -> index
  )";
  body.append(view).append(" -> ").append(type).append("\n\"memref.store\"(%seven, %v");
  for (const int index : indices) body.append(", %").append(std::to_string(index));
  body.append(") : (i32, ").append(type);
  for (std::size_t i = 0; i < indices.size(); ++i) body.append(", index");
  return run_of(parsed(procedure(body.append(") -> ()\n"))), "f", {0, 0, 0});
}

TEST_CASE("the interpreter stores through each kind of view") {
  const auto at = [](int element) { return "store(0, " + std::to_string(element) + ", 7); returned ()"; };
  constexpr std::string_view row = R"(%v = "memref.subview"(%m, %2) <{
      static_offsets = array<i64: -9223372036854775808, 1>, static_sizes = array<i64: 1, 2>,
      static_strides = array<i64: 1, 2>}> : (memref<3x4xi32>, index))";
  CHECK(store_through(row, "memref<1x2xi32>", {0, 1}) == at(11));
  CHECK(store_through(row, "memref<2xi32>", {1}) == at(11));
  CHECK(store_through(row, "memref<2xi32>", {2}) == "trapped: index 2 is out of bounds");
  constexpr std::string_view sparse = R"(%v = "memref.reinterpret_cast"(%m) <{static_offsets = array<i64: 2>,
      static_sizes = array<i64: 3>, static_strides = array<i64: 5>}> : (memref<3x4xi32>))";
  CHECK(store_through(sparse, "memref<3xi32>", {1}) == at(7));
  CHECK(store_through(sparse, "memref<3xi32>", {2}) == "trapped: a view reaches outside its cell");
  CHECK(store_through(R"(%v = "memref.transpose"(%m) <{permutation = affine_map<(d0, d1) -> (d1, d0)>}>
                         : (memref<3x4xi32>))",
                      "memref<4x3xi32>", {1, 2}) == at(9));
  CHECK(store_through(R"(%v = "memref.expand_shape"(%m) <{reassociation = [[0], [1, 2]],
                         static_output_shape = array<i64: 3, 2, 2>}> : (memref<3x4xi32>))",
                      "memref<3x2x2xi32>", {1, 1, 0}) == at(6));
  CHECK(store_through(R"(%v = "memref.collapse_shape"(%m) <{reassociation = [[0, 1]]}> : (memref<3x4xi32>))",
                      "memref<12xi32>", {2}) == at(2));
  CHECK(store_through(R"(%v = "memref.subview"(%m) : (memref<3x4xi32>))", "memref<1xi32>", {0}) ==
        "cannot run: 'memref.subview' is malformed");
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

TEST_CASE("an edge keeps an unused pure op") {
  reference::module program = parsed(procedure(R"(
    %a = "npu.send"(%x) {regraft.label = "sent"} : (i32) -> i32
    %b = "npu.receive"() {regraft.after = ["sent"]} : () -> i32
    %d = "npu.idle"() : () -> i32
  )"));
  reference::op_table table;
  table.add({.name = "npu.*", .shape = reference::op_shape::plain, .effects = {}});
  reference::adapter ir{program, table};
  CHECK_FALSE(is_trivially_dead(ir, op_named(program, "npu.send")));
  CHECK_FALSE(is_trivially_dead(ir, op_named(program, "npu.receive")));
  CHECK(is_trivially_dead(ir, op_named(program, "npu.idle")));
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
  CHECK(fault(label, "") == "'t.a' has a label that no later op in its block names");
  CHECK(fault(label, label) == "'t.b' has the label 'x' of another op in its block");
  CHECK(fault("regraft.label = 1", "") == "'t.a' needs a string in regraft.label");
  CHECK(fault(label, R"(regraft.after = "x")") == "'t.b' needs an array of labels in regraft.after");
}

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): an adapter's members are found by name.
/// Takes the results of one kind of op for new memory, or else reports no edges.
struct careless_adapter : reference::adapter {
  careless_adapter(reference::module& program, std::string_view fault) : adapter(program), fault(fault) {}

  value_storage<value> storage_of(value v) {
    if (v->producer != nullptr && v->producer->name == fault) return {storage_kind::allocation};
    return adapter::storage_of(v);
  }
  void order_edges(op o, edge_list& edges) {
    if (fault != "edges") adapter::order_edges(o, edges);
  }

  std::string_view fault;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

TEST_CASE("generated programs show a view, an in-place result or an edge that an adapter overlooks") {
  const auto is_caught = [](std::string_view fault) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      const std::string text = with_order_edges(
          generate_program(seed, {.statements = 20, .calls = false, .traps = false, .buffers = true}), seed);
      reference::module program = parsed(text);
      careless_adapter ir{program, fault};
      schedule(ir, top_of(program), random_order{seed});
      if (!fault_in_transformed(parsed(text), program).empty()) return true;
    }
    return false;
  };
  CHECK_FALSE(is_caught("nothing"));
  CHECK(is_caught("memref.subview"));
  CHECK(is_caught("regraft.add_in_place"));
  CHECK(is_caught("edges"));
}

}  // namespace
}  // namespace reference_storage_tests
