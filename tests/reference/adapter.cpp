// The reference adapter's answers, which must be safe on any valid MLIR, and its edits.
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/transform/sink.hpp>

#include "support/programs.hpp"
#include "support/snippets.hpp"

namespace adapter_tests {
namespace {

using namespace regraft;
using reference::adapter;
using reference::module;
using test::op_named;
using slot_list = std::vector<slot_t<adapter>>;

constexpr auto kept = slot_t<adapter>::kept;
constexpr auto added = slot_t<adapter>::added;

std::string on_byte(std::string_view body) { return test::procedure(body, "i8"); }

std::string empty_function(std::string_view name) {
  return test::private_function(name, "() -> ()", R"("func.return"() : () -> ())");
}

/// The example of docs/reference-ir.md.
std::string sink_npu_ops(const std::string& text) {
  reference::parse_result parsed = reference::parse(text, "model.mlir");
  if (!parsed.program) return to_string(parsed.error);

  reference::op_table table;
  table.add({.name = "npu.*", .shape = reference::op_shape::plain, .effects = {}});  // pure ops
  if (auto faults = verify(*parsed.program, table); !faults.empty()) return to_string(faults[0]);

  reference::adapter ir{*parsed.program, table};
  regraft::sink(ir, ir.roots()[0]);
  return print(*parsed.program);
}

TEST_CASE("a user's row lets a transform move that user's ops") {
  const std::string square = R"(%s = "npu.square"(%x) : (i8) -> i8)";
  const std::string open = R"("scf.if"(%c) ({)";
  const std::string rest = R"("t.show"(%s) : (i8) -> ()  "scf.yield"() : () -> () }, {}) : (i1) -> ())";
  CHECK(sink_npu_ops(on_byte(square + open + rest)) == test::normalized(on_byte(open + square + rest)));
}

TEST_CASE("a division may trap unless its divisor is a positive constant of its type") {
  const auto may_trap = [](const std::string& divisor) {
    module program =
        test::parsed(on_byte(R"(%d = "arith.constant"() <{value = )" + divisor + R"( : i8}> : () -> i8
                                              %q = "arith.divsi"(%x, %d) : (i8, i8) -> i8)"));
    return adapter{program}.effects(op_named(program, "arith.divsi")).may_trap;
  };
  CHECK_FALSE(may_trap("127"));
  CHECK(may_trap("0"));
  CHECK(may_trap("-1"));
  CHECK(may_trap("255"));
}

TEST_CASE("a counted loop is sure to run only between constants") {
  module program = test::parsed(on_byte(R"(
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 2 : index}> : () -> index
    "scf.for"(%1, %2, %1) ({ ^b(%i: index): "scf.yield"() : () -> () }) : (index, index, index) -> ()
    "scf.for"(%2, %2, %1) ({ ^b(%i: index): "scf.yield"() : () -> () }) : (index, index, index) -> ()
    "scf.for"(%1, %n, %n) ({ ^b(%i: index): "scf.yield"() : () -> () }) : (index, index, index) -> ())"));
  adapter ir{program};
  const auto loops = test::ops_named(program, "scf.for");
  CHECK(ir.region_info(loops[0]->regions[0]).runs == frequency::at_least_once);
  CHECK(ir.region_info(loops[1]->regions[0]).runs == frequency::repeatedly);
  CHECK(ir.region_info(loops[2]->regions[0]).runs == frequency::repeatedly);
  CHECK_FALSE(ir.effects(loops[0]).may_trap);
  CHECK(ir.effects(loops[2]).may_trap);
}

TEST_CASE("an unknown op may do anything, and its last inner op stays a terminator") {
  module program =
      test::parsed(on_byte(R"("t.r"() ({ "t.a"() : () -> ()  "t.end"() : () -> () }) : () -> ())"));
  adapter ir{program};
  auto* const holder = op_named(program, "t.r");
  CHECK(ir.effects(holder) == unknown_effects);
  CHECK(ir.region_info(holder->regions[0]) == region_facts{});
  CHECK_FALSE(ir.can_call_from(holder->regions[0]->blocks[0]));
  CHECK(ir.is_yield(ir.clone(holder)->regions[0]->blocks[0]->last));
  ir.erase(op_named(program, "t.end"));
  CHECK_FALSE(ir.is_terminator(op_named(program, "t.a")));
}

TEST_CASE("no call goes into another dialect's function, or into a module's body") {
  module program = test::parsed(R"("gpu.func"() ({
    "scf.execute_region"() ({ "scf.yield"() : () -> () }) : () -> ()  "gpu.return"() : () -> () }) {sym_name = "k"} : () -> ())" +
                                on_byte(""));
  adapter ir{program};
  CHECK_FALSE(ir.can_call_from(op_named(program, "scf.yield")->parent));
  CHECK_FALSE(ir.can_call_from(op_named(program, "func.func")->parent));
  CHECK(ir.can_call_from(op_named(program, "func.return")->parent));
}

TEST_CASE("an op that yields a stack cell is not wrapped in a scope that would free it") {
  module program = test::parsed(on_byte(R"(
    %cell = "scf.execute_region"() ({
      %made = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i8>
      "scf.yield"(%made) : (memref<i8>) -> ()
    }) : () -> memref<i8>
    "memref.store"(%x, %cell) : (i8, memref<i8>) -> ())"));
  adapter ir{program};
  CHECK_FALSE(ir.can_wrap(op_named(program, "scf.execute_region"), "memref.alloca_scope"));
  CHECK(ir.can_wrap(op_named(program, "scf.execute_region"), "tf_device.cluster"));
  CHECK(ir.can_wrap(op_named(program, "memref.store"), "memref.alloca_scope"));
}

TEST_CASE("an index that reaches an affine op stays where it is a valid symbol") {
  module program = test::parsed(on_byte(R"(
    %a = "arith.addi"(%n, %n) : (index, index) -> index
    %b = "arith.muli"(%a, %a) : (index, index) -> index
    %free = "arith.subi"(%n, %n) : (index, index) -> index
    "scf.if"(%c) ({
      %inner = "arith.andi"(%b, %b) : (index, index) -> index
      %s = "affine.apply"(%inner) <{map = affine_map<()[s] -> (s)>}> : (index) -> index
      "scf.yield"() : () -> () }, {}) : (i1) -> ())"));
  adapter ir{program};
  auto* const arm = op_named(program, "scf.yield")->parent;
  CHECK_FALSE(ir.can_place(op_named(program, "arith.addi"), arm));
  CHECK(ir.can_place(op_named(program, "arith.subi"), arm));
  CHECK(ir.can_pass(op_named(program, "arith.muli")->results[0], crossing::out));
  CHECK_FALSE(ir.can_pass(op_named(program, "arith.andi")->results[0], crossing::out));
  CHECK_FALSE(ir.can_wrap(op_named(program, "arith.muli"), "scf.execute_region"));
  CHECK(ir.can_wrap(op_named(program, "arith.subi"), "scf.execute_region"));
}

TEST_CASE("a stack cell never leaves its frame, and is apart from other allocations") {
  module program = test::parsed(on_byte(R"(
    %own = "memref.alloca"() : () -> memref<i8>
    %seen = "memref.alloca"() : () -> memref<i8>
    %view = "memref.cast"(%seen) : (memref<i8>) -> memref<i8>
    %other = "t.cell"() : () -> memref<i8>
    "memref.store"(%x, %own) : (i8, memref<i8>) -> ()
    "memref.store"(%x, %seen) : (i8, memref<i8>) -> ()
    "memref.store"(%x, %view) : (i8, memref<i8>) -> ()
    "memref.store"(%x, %other) : (i8, memref<i8>) -> ())"));
  adapter ir{program};
  const auto cells = test::ops_named(program, "memref.alloca");
  const auto stores = test::ops_named(program, "memref.store");
  CHECK_FALSE(ir.is_frame_bound(cells[0]));
  CHECK_FALSE(ir.can_pass(cells[0]->results[0], crossing::out));
  CHECK(ir.is_frame_bound(cells[1]));
  CHECK_FALSE(ir.conflicts(stores[0], stores[2]));
  CHECK(ir.conflicts(stores[1], stores[2]));
  CHECK(ir.conflicts(stores[0], stores[3]));
}

TEST_CASE("a constant tensor, a view of one, or what may fold to one is never returned") {
  module program = test::parsed(on_byte(R"(
    %k = "arith.constant"() <{value = dense<0> : tensor<4xi8>}> : () -> tensor<4xi8>
    %view = "tensor.cast"(%k) : (tensor<4xi8>) -> tensor<?xi8>
    %arm = "scf.execute_region"() ({ "scf.yield"(%view) : (tensor<?xi8>) -> () }) : () -> tensor<?xi8>
    %folds = "arith.muli"(%k, %k) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
    %any = "test.input"() : () -> tensor<4xi8>
    %fresh = "arith.addi"(%k, %any) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>)"));
  adapter ir{program};
  for (const char* const name : {"arith.constant", "tensor.cast", "scf.execute_region", "arith.muli"}) {
    CHECK_FALSE(ir.can_pass(op_named(program, name)->results[0], crossing::out));
    CHECK(ir.can_pass(op_named(program, name)->results[0], crossing::in));
  }
  CHECK(ir.can_pass(op_named(program, "arith.addi")->results[0], crossing::out));
}

TEST_CASE("a tensor that writes to a memref crosses no call") {
  module program = test::parsed(on_byte(R"(
    %m = "memref.alloc"() : () -> memref<4xi8>
    %t = "bufferization.to_tensor"(%m) <{restrict, writable}> : (memref<4xi8>) -> tensor<4xi8>)"));
  CHECK_FALSE(
      adapter{program}.can_pass(op_named(program, "bufferization.to_tensor")->results[0], crossing::in));
}

TEST_CASE("an op that may check its ancestors or producers keeps them") {
  module program = test::parsed(on_byte(R"("omp.flush"(%x) : (i8) -> ()  "t.flush"(%x) : (i8) -> ())"));
  adapter ir{program};
  CHECK_FALSE(ir.can_outline(op_named(program, "omp.flush")));
  CHECK_FALSE(ir.accepts_passed(op_named(program, "omp.flush"), 0, crossing::in));
  CHECK(ir.can_outline(op_named(program, "t.flush")));
  CHECK(ir.accepts_passed(op_named(program, "t.flush"), 0, crossing::in));
}

TEST_CASE("a new function gets a free name in the anchor's own table") {
  module program = test::parsed(empty_function("f_1") + R"("builtin.module"() ({)" +
                                on_byte(R"("t.a"() : () -> ())") + empty_function("f_0") + "}) : () -> ()");
  adapter ir{program};
  auto* const anchor = op_named(program, "t.a");
  const auto made = ir.create_function({.anchor = anchor, .inputs = {}, .outputs = {}, .name = "f"});
  CHECK(ir.attribute_text(*made.definition, "sym_name") == "f_1");
  CHECK(made.where.block == reference::parent_op(*anchor)->parent);
}

TEST_CASE("a call is not wrapped in an op that would hide its callee from MLIR") {
  module program = test::parsed(R"(
    "func.func"() <{function_type = () -> (), sym_name = "g"}> ({
      "scf.execute_region"() ({
        "func.call"() <{callee = @g}> : () -> ()
        "scf.yield"() : () -> ()
      }) : () -> ()
      "func.return"() : () -> ()
    }) : () -> ())");
  adapter ir{program};
  CHECK_FALSE(ir.can_wrap(op_named(program, "func.call"), "tf_device.cluster"));
  CHECK_FALSE(ir.can_wrap(op_named(program, "scf.execute_region"), "t.wrapper"));
  CHECK(ir.can_wrap(op_named(program, "func.call"), "scf.execute_region"));
}

TEST_CASE("a call op that contradicts the table is refused") {
  module program = test::parsed("");
  adapter ir{program};
  CHECK(ir.use_call_op("arith.addi", "") == "'arith.addi' cannot call a 'func.func'");
  CHECK(ir.use_call_op("", "target") == "'func.call' names its callee in 'callee'");
  CHECK_FALSE(ir.use_call_op("my.launch", "target"));
}

TEST_CASE("a copy has its own values and blocks, whatever their order") {
  const std::string original = R"("t.r"() ({
      "t.br"(%c, %late)[^next] : (i1, i1) -> ()
    ^next(%a: i8):
      %late = "t.def"(%a) {k = 1} : (i8) -> i1 }) : () -> () loc("a":1:1))";
  module program = test::parsed_unverified(on_byte(original));
  adapter ir{program};
  auto* const holder = op_named(program, "t.r");
  ir.move(ir.clone(holder), {holder->parent, holder});
  ir.erase(holder);
  CHECK(test::text_of(program) == test::text_of(test::parsed_unverified(on_byte(original))));
}

TEST_CASE("a function is mentioned through aliases, nested attributes and the root's attributes") {
  module program = test::parsed(R"(#list = [{to = @g}]
    "builtin.module"() ({)" + on_byte(R"("t.a"() {x = #t.wrap<#list>, text = "@h"} : () -> ())") +
                                empty_function("g") + empty_function("h") + empty_function("i") +
                                "}) {entry = @i} : () -> ()");
  adapter ir{program};
  std::vector<reference::region*> mentioned;
  ir.references(op_named(program, "t.a"), mentioned);
  CHECK(mentioned == std::vector{test::body_of(program, "g")});
  CHECK(ir.is_private(test::body_of(program, "h")));
  CHECK_FALSE(ir.is_private(test::body_of(program, "i")));
  CHECK_FALSE(ir.is_private(test::body_of(program, "f")));
}

TEST_CASE("ops are the same whatever the order or the aliases of their attributes") {
  module program = test::parsed(R"(#one = 1 : i8
    "t.a"() {p = [#one], q = "a b"} : () -> ()
    "t.a"() {q = "a b", p = [1:i8]} : () -> ()
    "t.a"() {p = [#one], q = "ab"} : () -> ())");
  const adapter ir{program};
  const auto ops = test::ops_named(program, "t.a");
  CHECK(ir.same_operation(ops[0], ops[1]));
  CHECK(ir.operation_hash(ops[0]) == ir.operation_hash(ops[1]));
  CHECK_FALSE(ir.same_operation(ops[0], ops[2]));
}

TEST_CASE("a switch links each case's operands, and both its segment lists follow an erasure") {
  module program = test::parsed(on_byte(R"(
    "cf.switch"(%x, %c, %n, %c)[^a, ^b, ^a] <{case_operand_segments = array<i32: 1, 1>,
        operandSegmentSizes = array<i32: 1, 1, 2>}> : (i8, i1, index, i1) -> ()
    ^a(%p: i1): "func.return"() : () -> ()
    ^b(%q: index):)"));
  adapter ir{program};
  auto* const branch = op_named(program, "cf.switch");
  std::vector<link_t<adapter>> links;
  ir.branch_links(branch->parent, links);
  REQUIRE(links.size() == 3);
  CHECK(links[1] == link_t<adapter>{use_t<adapter>::operand(branch, 2), branch->successors[1]->arguments[0]});

  CHECK_FALSE(ir.can_edit_operands(branch, slot_list{kept(1), kept(2)}));
  ir.edit_operands(branch, slot_list{kept(0), kept(2)});
  ir.edit_arguments(branch->successors[0], {});
  test::check_program(program, on_byte(R"(
    "cf.switch"(%x, %n)[^a, ^b, ^a] <{case_operand_segments = array<i32: 1, 0>,
        operandSegmentSizes = array<i32: 1, 0, 1>}> : (i8, index) -> ()
    ^a: "func.return"() : () -> ()
    ^b(%q: index):)"));
}

TEST_CASE("a region that may end in an unknown way has no links") {
  module program = test::parsed(on_byte(
      R"(%r = "scf.if"(%c) ({ "scf.yield"(%x) : (i8) -> () }, { "t.exit"(%x) : (i8) -> () }) : (i1) -> i8)"));
  adapter ir{program};
  std::vector<link_t<adapter>> links;
  ir.region_links(op_named(program, "scf.if"), links);
  CHECK(links.empty());
  CHECK_FALSE(ir.can_edit_results(op_named(program, "scf.if"), {}));
}

TEST_CASE("tokens, segments and attribute lists follow a token loop's values") {
  module program = test::parsed("!k = !tf_type.control" + on_byte(R"(
    %r, %done = "tfg.WhileRegion"(%x) <{operandSegmentSizes = array<i32: 1, 0>}> ({
      ^test(%a: i8, %t: !k): "tfg.condition"(%c, %a, %t) : (i1, i8, !k) -> () }, {
      ^body(%b: i8, %u: !k): "tfg.yield"(%b) : (i8) -> ()
    }) {body_arg_attrs = [{p}], res_attrs = [{q}]} : (i8) -> (i8, !k))"));
  adapter ir{program};
  auto* const loop = op_named(program, "tfg.WhileRegion");
  auto* const flag = loop->parent->arguments[0];
  CHECK(ir.companion(loop->regions[0]->blocks[0], 0) == 1);
  CHECK_FALSE(ir.companion(loop->regions[0]->blocks[0], 1));
  CHECK_FALSE(ir.can_edit_results(loop, slot_list{kept(0), kept(1), added(flag)}));

  const slot_list grown{kept(0), added(flag)};
  ir.edit_operands(loop, grown);
  ir.edit_results(loop, slot_list{kept(0), added(flag), kept(1)});
  for (auto* const body : loop->regions) ir.edit_arguments(body->blocks[0], grown);
  ir.edit_operands(op_named(program, "tfg.condition"), slot_list{kept(0), kept(1), added(flag), kept(2)});
  ir.edit_operands(op_named(program, "tfg.yield"), grown);
  test::check_program(program, "!k = !tf_type.control" + on_byte(R"(
    %r:3 = "tfg.WhileRegion"(%x, %c) <{operandSegmentSizes = array<i32: 2, 0>}> ({
      ^test(%a: i8, %a2: i1, %t: !k, %t2: !tf_type.control): "tfg.condition"(%c, %a, %c, %t) : (i1, i8, i1, !k) -> () }, {
      ^body(%b: i8, %b2: i1, %u: !k, %u2: !tf_type.control): "tfg.yield"(%b, %c) : (i8, i1) -> ()
    }) {body_arg_attrs = [{p}, {}], res_attrs = [{q}, {}]} : (i8, i1) -> (i8, i1, !k))"));
}

TEST_CASE("a signature's type and attribute lists follow its parameters") {
  module program = test::parsed(R"(!f = (i1, i8, i16) -> ()
    "func.func"() <{arg_attrs = [{t.a}, {t.b}, {t.c = [1, 2]}], function_type = !f, sym_name = "g"}> ({
    ^b(%a: i1, %b: i8, %c: i16): "func.return"() : () -> () }) : () -> ())");
  adapter{program}.edit_signature(test::body_of(program, "g"), slot_list{kept(2), kept(0)}, {});
  test::check_program(program, R"(!f = (i1, i8, i16) -> ()
    "func.func"() <{arg_attrs = [{t.c = [1, 2]}, {t.a}], function_type = (i16, i1) -> (), sym_name = "g"}> ({
    ^b(%c: i16, %a: i1): "func.return"() : () -> () }) : () -> ())");
}

TEST_CASE("a stock op declares its properties, and an unregistered one nothing") {
  module program = test::parsed(on_byte(R"(%e = "math.exp"(%x) <{fastmath = 1}> {note = "a\22\n"} : (i8) -> i8
                                            "t.a"() <{kind = 1}> : () -> ())"));
  adapter ir{program};
  auto* const stock = op_named(program, "math.exp");
  CHECK(ir.attribute_names(stock) == std::vector<std::string>{"fastmath", "note"});
  CHECK(ir.attribute_text(stock, "note") == "a\"\n");
  CHECK(ir.declares_attribute(stock, "fastmath"));
  CHECK_FALSE(ir.declares_attribute(stock, "note"));
  CHECK(ir.declares_attribute(op_named(program, "func.func"), "res_attrs"));
  CHECK_FALSE(ir.declares_attribute(op_named(program, "t.a"), "kind"));
}

TEST_CASE("a call at any depth keeps a nest out of an unknown wrapper, until the call leaves it") {
  module program = *reference::parse(R"(
    "func.func"() <{function_type = () -> (), sym_name = "f"}> ({
      "scf.execute_region"() ({
        "scf.execute_region"() ({
          "func.call"() <{callee = @f}> : () -> ()
          "scf.yield"() : () -> ()
        }) : () -> ()
        "scf.yield"() : () -> ()
      }) : () -> ()
      "func.return"() : () -> ()
    }) : () -> ())")
                        .program;
  const std::vector<reference::op*> all = ops_under(*program.root);
  reference::op* const outer = all[2];
  reference::op* const inner = all[3];
  adapter ir{program};
  CHECK_FALSE(ir.can_wrap(inner, "tf_device.cluster"));
  CHECK_FALSE(ir.can_wrap(outer, "tf_device.cluster"));
  ir.move(all[4], {outer->parent, outer});
  CHECK(ir.can_wrap(outer, "tf_device.cluster"));
  CHECK(ir.can_wrap(inner, "tf_device.cluster"));
}

}  // namespace

}  // namespace adapter_tests
