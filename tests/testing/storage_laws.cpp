// The conformance kit's laws on storage, must-follow edges and loop-carried values.
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/testing/conformance.hpp>

#include "support/programs.hpp"

namespace storage_law_tests {
namespace {

namespace reference = regraft::reference;
using namespace regraft::test;
using regraft::storage_kind;
using regraft::testing::law;

constexpr std::string_view sample = R"(
  "func.func"() <{function_type = (i32, i1) -> i32, sym_name = "main"}> ({
  ^entry(%x: i32, %c: i1):
    %zero = "arith.constant"() <{value = 0 : index}> : () -> index
    %two = "arith.constant"() <{value = 2 : index}> {regraft.label = "two"} : () -> index
    %a = "memref.alloc"() : () -> memref<i32>
    %view = "memref.cast"(%a) : (memref<i32>) -> memref<i32>
    %b = "memref.alloca"() : () -> memref<i32>
    "memref.store"(%x, %b) : (i32, memref<i32>) -> ()
    %sum = "regraft.add_in_place"(%view, %x) : (memref<i32>, i32) -> memref<i32>
    %read = "memref.load"(%sum) {regraft.after = ["two"]} : (memref<i32>) -> i32
    %r:2 = "scf.for"(%zero, %two, %two, %x, %read) ({
    ^body(%i: index, %dead: i32, %live: i32):
      %next = "arith.addi"(%live, %x) : (i32, i32) -> i32
      "scf.yield"(%dead, %next) : (i32, i32) -> ()
    }) : (index, index, index, i32, i32) -> (i32, i32)
    "cf.cond_br"(%c)[^arm, ^exit] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^arm:
    %other = "memref.assume_alignment"(%b) : (memref<i32>) -> memref<i32>
    "cf.br"()[^exit] : () -> ()
  ^exit:
    %last = "memref.memory_space_cast"(%b) : (memref<i32>) -> memref<i32>
    "func.return"(%r#1) : (i32) -> ()
  }) : () -> ())";

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): an adapter's members are found by name.
class faulty_adapter : public reference::adapter {
 public:
  faulty_adapter(reference::module& program, std::string_view fault) : adapter(program), fault_(fault) {}

  regraft::value_storage<value> storage_of(value v) {
    const auto result_of = [&](std::string_view name) { return op_named(program(), name)->results[0]; };
    const auto at = [&](std::string_view fault, std::string_view name) {
      return fault_ == fault && v->producer != nullptr && v->producer->name == name;
    };
    if (at("later base", "memref.cast")) return {storage_kind::view, result_of("memref.alloca")};
    if (at("base in an arm", "memref.memory_space_cast"))
      return {storage_kind::view, result_of("memref.assume_alignment")};
    if (at("pure allocation", "memref.cast")) return {storage_kind::allocation};
    if (at("pure in place", "memref.cast")) return {storage_kind::in_place, v->producer->operands[0]};
    if (at("base is no operand", "regraft.add_in_place"))
      return {storage_kind::in_place, result_of("memref.alloc")};
    if (fault_ == "fresh parameter" && v->producer == nullptr) return {storage_kind::allocation};
    if (fault_ == "endless chain" && v->producer == nullptr) return {storage_kind::view, v};
    return adapter::storage_of(v);
  }

  void storage_accesses(op o, std::vector<regraft::storage_access<value>>& accesses) {
    if (fault_ != "no lists, one order") adapter::storage_accesses(o, accesses);
    if (fault_ == "write left out" && o->name == "memref.store") accesses.back().writes = false;
    if (fault_ == "write made up" && o->name == "memref.load") accesses.back().writes = true;
    if (fault_ == "pure access" && o->name == "memref.cast") accesses.push_back({o->operands[0], false});
    if (fault_ == "later buffer" && o->name == "memref.store") accesses.back().buffer = o->next->results[0];
    if (fault_ == "other buffer" && o->name == "regraft.add_in_place")
      accesses.back().buffer = o->previous->operands[1];
  }

  bool conflicts(op a, op b) {
    return adapter::conflicts(a, b) || (fault_.ends_with("one order") && a->name != "memref.load");
  }

  void order_edges(op o, std::vector<regraft::order_edge<op>>& edges) {
    adapter::order_edges(o, edges);
    if (fault_ == "one end" && o->name == "memref.load") edges.clear();
    if (fault_ == "all edges" && o->name == "memref.alloc") adapter::order_edges(o->previous, edges);
    if (fault_ == "two blocks" && o->name == "memref.cast")
      edges.push_back({o, op_named(program(), "arith.addi")});
    if (fault_ == "cycle" && !edges.empty()) edges.push_back({edges[0].then, edges[0].first});
  }

  void region_links(op o, std::vector<regraft::value_link<op, block, value>>& links) {
    adapter::region_links(o, links);
    std::erase_if(links, [&](const auto& link) {
      const bool is_init = link.from.op == o;
      return link.to->producer == nullptr ? fault_ == (is_init ? "no init" : "no back edge")
                                          : fault_ == "no exit" && !is_init;
    });
  }

  /// Drops the last carried operand, whichever it was asked to.
  op edit_operands(op o, std::span<const regraft::slot<value>> slots) {
    std::vector<regraft::slot<value>> wanted{slots.begin(), slots.end()};
    if (fault_ == "wrong init" && o->name == "scf.for") wanted.back().old = wanted.size() - 1;
    return adapter::edit_operands(o, wanted);
  }

  op edit_results(op o, std::span<const regraft::slot<value>> slots) {
    return fault_ == "result stays" && o->name == "scf.for" ? o : adapter::edit_results(o, slots);
  }

 private:
  std::string_view fault_;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

TEST_CASE("a sound adapter keeps the laws on storage, order and loops, and loses a dead carried value") {
  reference::module program = parsed(sample);
  faulty_adapter ir{program, "nothing"};
  const auto report = regraft::testing::check_adapter(ir);
  CHECK(report.message() == "");
  for (const law kept :
       {law::storage_fits, law::accesses_fit, law::conflicts_agree, law::order_holds, law::loops_carry})
    CHECK(report.has_checked(kept));
  CHECK(op_named(program, "scf.for")->results.size() == 1);
  CHECK(faults_of(program) == "");
  CHECK(run_of(program, "main", {5, 1}) == "store(0, 0, 5); store(1, 0, 5); returned (10)");
}

TEST_CASE("an adapter that lists no accesses may deny a conflict in one order only") {
  reference::module program = parsed(sample);
  faulty_adapter ir{program, "no lists, one order"};
  CHECK(regraft::testing::check_adapter(ir, {.max_trials = 0}).message() == "");
}

TEST_CASE("each fault in storage, order or a loop is told its law and its op") {
  struct row {
    std::string_view fault;
    law broken;
    std::string_view op;
    std::string_view seen;
  };
  using enum law;
  for (const row& expected :
       std::vector<row>{{"later base", storage_fits, "memref.cast", "not visible"},
                        {"base in an arm", storage_fits, "memref.memory_space_cast", "not visible"},
                        {"pure allocation", storage_fits, "memref.cast", "`allocates`"},
                        {"pure in place", storage_fits, "memref.cast", "writes nothing"},
                        {"base is no operand", storage_fits, "regraft.add_in_place", "no operand"},
                        {"fresh parameter", storage_fits, "func.func", "argument is an allocation"},
                        {"endless chain", storage_fits, "func.func", "no end"},
                        {"write left out", accesses_fit, "memref.store", "disagree"},
                        {"write made up", accesses_fit, "memref.load", "disagree"},
                        {"pure access", accesses_fit, "memref.cast", "neither reads nor writes"},
                        {"later buffer", accesses_fit, "memref.store", "not visible"},
                        {"other buffer", accesses_fit, "regraft.add_in_place", "not listed"},
                        {"one order", conflicts_agree, "memref.load", "one order only"},
                        {"one end", order_holds, "arith.constant", "other end"},
                        {"all edges", order_holds, "memref.alloc", "neither end"},
                        {"two blocks", order_holds, "memref.cast", "not in one block"},
                        {"cycle", order_holds, "arith.constant", "not lead forward"},
                        {"no init", loops_carry, "scf.for", "no link from outside"},
                        {"no back edge", loops_carry, "scf.for", "only one of them"},
                        {"no exit", loops_carry, "scf.for", "only one of them"},
                        {"wrong init", loops_carry, "scf.for", "no longer get"},
                        {"result stays", loops_carry, "scf.for", "other results"}}) {
    reference::module program = parsed(sample);
    faulty_adapter ir{program, expected.fault};
    const auto report = regraft::testing::check_adapter(ir, {.max_trials = 1});
    INFO(expected.fault, ": ", report.message());
    REQUIRE((report.violation && report.violation->op));
    CHECK(report.violation->broken == expected.broken);
    CHECK((*report.violation->op)->name == expected.op);
    CHECK(report.message().find(expected.seen) != std::string::npos);
  }
}

}  // namespace
}  // namespace storage_law_tests
