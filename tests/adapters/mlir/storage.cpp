// What the two adapters that read MLIR say about memrefs.
#include <string>
#include <string_view>

#include <regraft/reference/adapter.hpp>
#include <regraft/testing/conformance.hpp>

#include "program.hpp"
#include "support/programs.hpp"
#include "support/storage_text.hpp"

namespace mlir_storage_tests {
namespace {

using namespace regraft::test;

static_assert(regraft::supplies::storage_of<regraft::mlir_adapter> &&
              regraft::supplies::storage_accesses<regraft::mlir_adapter>);

/// Each op says what is expected of its first result, or of its accesses.
constexpr std::string_view both_routes = R"(
  !cell = memref<4xi32>
  memref.global "private" @g : !cell
  func.func @f(%p: !cell, %x: i32, %i: index, %c: i1, %cells: memref<!cell>, %shape: memref<1xindex>) {
    %a = memref.alloc() {is = "allocation"} : !cell
    %s = memref.alloca() {is = "allocation"} : memref<16xi8>
    %g = memref.get_global @g : !cell {is = "external"}
    %cast = memref.cast %p {is = "view external"} : !cell to memref<?xi32>
    %part = memref.subview %a[0][2][1] {is = "view allocation"} : !cell to memref<2xi32, strided<[1]>>
    %all = memref.reinterpret_cast %part to offset: [0], sizes: [4], strides: [1] {is = "view view allocation"}
        : memref<2xi32, strided<[1]>> to !cell
    %bytes = memref.view %s[%i][] {is = "view allocation"} : memref<16xi8> to !cell
    %base:4 = memref.extract_strided_metadata %a : !cell -> memref<i32>, index, index, index {is = "view allocation"}
    %shaped = memref.reshape %a(%shape) {is = "view allocation"} : (!cell, memref<1xindex>) -> !cell
    %aligned = memref.assume_alignment %a, 4 {is = "view allocation"} : !cell
    %either = arith.select %c, %a, %p {is = "unknown"} : !cell
    %loaded = memref.load %cells[] {is = "unknown", does = "r0"} : memref<!cell>
    memref.store %a, %cells[] {does = "w1"} : memref<!cell>
    memref.copy %p, %a {does = "r0 w1"} : !cell to !cell
    %size = memref.dim {does = ""} %cast, %i : memref<?xi32>
    %old = memref.atomic_rmw addi %x, %a[%i] {does = ""} : (i32, !cell) -> i32
    "memref.dma_wait"(%a, %i, %i) {does = ""} : (!cell, index, index) -> ()
    func.call @g2(%a) {does = ""} : (!cell) -> ()
    %grown = memref.realloc %a {is = "unknown"} : !cell to memref<8xi32>
    memref.dealloc %grown {does = "w0"} : memref<8xi32>
    return
  }
  func.func private @g2(!cell))";

/// In MLIR 20 an assumption has no result, so another view stands in for it.
std::string readable_text() {
  std::string text{both_routes};
  constexpr std::string_view assumption = R"(assume_alignment %a, 4 {is = "view allocation"} :)";
  if (LLVM_VERSION_MAJOR < 21)
    text.replace(text.find(assumption), assumption.size(), R"(cast %a {is = "view allocation"} : !cell to)");
  return text;
}

/// Gives the number of expectations.
template <regraft::readable_ir Ir>
int check_expectations(Ir& ir, regraft::block_t<Ir> body) {
  int count = 0;
  for (const auto op : ir.ops(body)) {
    INFO(ir.op_name(op));
    if (const auto expected = ir.attribute_text(op, "is")) {
      CHECK(storage_text(ir, *ir.results(op).begin()) == *expected);
      ++count;
    }
    if (const auto expected = ir.attribute_text(op, "does")) {
      CHECK(accesses_text(ir, op) == *expected);
      ++count;
    }
  }
  return count;
}

TEST_CASE("the MLIR and reference adapters agree on the storage of memrefs") {
  const mlir_program program{readable_text()};
  regraft::mlir_adapter ir{program.module};
  CHECK(check_expectations(ir, program.op("memref.alloc")->getBlock()) == 21);

  regraft::reference::module copy = parsed(program.text());
  regraft::reference::adapter reference{copy};
  CHECK(check_expectations(reference, op_named(copy, "memref.alloc")->parent) == 21);
}

TEST_CASE("an op with a body lists its own accesses, and one that takes a tensor lists none") {
  const mlir_program program{R"(
    func.func @f(%a: memref<4xi32>, %b: memref<4xi32>, %t: tensor<4xi32>, %shape: memref<1xindex>) {
      linalg.copy {does = "r0 w1"} ins(%a : memref<4xi32>) outs(%b : memref<4xi32>)
      bufferization.materialize_in_destination %t in writable %b {does = ""} : (tensor<4xi32>, memref<4xi32>) -> ()
      %shaped = memref.reshape %a(%shape) {does = "r1"} : (memref<4xi32>, memref<1xindex>) -> memref<4xi32>
      return
    })"};
  regraft::mlir_adapter ir{program.module};
  CHECK(check_expectations(ir, program.op("linalg.copy")->getBlock()) == 3);
}

TEST_CASE("the MLIR adapter keeps the laws on storage and on each kind of loop") {
  const mlir_program buffers{readable_text()};
  regraft::mlir_adapter reader{buffers.module};
  const auto report = regraft::testing::check_adapter(reader, {.max_trials = 0});
  CHECK(report.message() == "");
  CHECK(report.has_checked(regraft::testing::law::conflicts_agree));

  const mlir_program loops{R"(
    func.func @f(%x: i32, %y: i32, %n: index, %c: i1) -> (i32, i32, i32) {
      %a:2 = scf.for %i = %n to %n step %n iter_args(%dead = %x, %live = %y) -> (i32, i32) {
        scf.yield %dead, %x : i32, i32
      }
      %b:2 = affine.for %i = 0 to %n iter_args(%dead = %x, %live = %y) -> (i32, i32) {
        affine.yield %dead, %x : i32, i32
      }
      %w:2 = scf.while (%dead = %x, %live = %y) : (i32, i32) -> (i32, i32) {
        scf.condition(%c) %live, %dead : i32, i32
      } do {
      ^body(%live: i32, %dead: i32):
        scf.yield %dead, %live : i32, i32
      }
      return %a#1, %b#1, %w#0 : i32, i32, i32
    })"};
  regraft::mlir_adapter ir{loops.module};
  for (const char* const loop : {"scf.for", "affine.for", "scf.while"}) {
    CHECK(regraft::testing::check_adapter(ir, {.max_trials = 1}).message() == "");
    CHECK(loops.op(loop)->getNumResults() == 1);
  }
  CHECK(mlir::succeeded(mlir::verify(loops.module)));
}

}  // namespace
}  // namespace mlir_storage_tests
