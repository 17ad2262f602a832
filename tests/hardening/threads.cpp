// Separate adapters on separate threads share no state: they give the text that one thread gives.
//
// It needs only support/main.cpp, so that a build with ThreadSanitizer is two files.
#include <cstddef>
#include <deque>
#include <latch>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>
#include <regraft/regraft.hpp>

#include "support/both_ways.hpp"

namespace regraft::test::thread_tests {
namespace {

constexpr std::size_t thread_count = 4;

/// Has work for each transform: a dead op and parameter, an invariant, a value for one arm, an assert.
std::string function(std::size_t number) {
  return R"("func.func"() <{function_type = (i32, i32, i1) -> (), sym_visibility = "private", sym_name = "f)" +
         std::to_string(number) + R"("}> ({
    ^bb0(%x: i32, %unused: i32, %p: i1):
      "cf.assert"(%p) <{msg = "p"}> : (i1) -> ()
      %c = "arith.constant"() <{value = )" +
         std::to_string(number + 1) + R"( : i32}> : () -> i32
      %dead = "arith.subi"(%x, %c) : (i32, i32) -> i32
      %square = "arith.muli"(%x, %x) : (i32, i32) -> i32
      "scf.if"(%p) ({
        "test.print"(%square) : (i32) -> ()
        "scf.yield"() : () -> ()
      }, {}) : (i1) -> ()
      "scf.for"(%c, %x, %c) ({
      ^bb0(%i: i32):
        %invariant = "arith.addi"(%x, %c) : (i32, i32) -> i32
        %sum = "arith.addi"(%invariant, %i) : (i32, i32) -> i32
        "test.print"(%sum) : (i32) -> ()
        "scf.yield"() : () -> ()
      }) : (i32, i32, i32) -> ()
      "func.return"() : () -> ()
    }) : () -> ()
  )";
}

/// Calls `work(0)`, `work(1)`, ... each on a thread of its own and all at once, or else one after another.
template <class Work>
void run_each(bool in_parallel, const Work& work) {
  std::latch start{thread_count};
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < thread_count; ++i) {
    if (!in_parallel) {
      work(i);
      continue;
    }
    threads.emplace_back([&, i] {
      start.arrive_and_wait();
      work(i);
    });
  }
}

bool is_assert(reference::op* op) { return op->name == "cf.assert"; }
bool is_arithmetic(reference::op* op) { return op->name.starts_with("arith."); }
bool is_cluster(reference::op* op) { return op->name == "tf_device.cluster"; }

/// These make no op and no text, so they write only to the function.
template <class Ir>
std::size_t move_ops(Ir& ir, reference::region* body) {
  std::size_t edits = sink(ir, body).moved.size();
  edits += hoist(ir, body).moved.size();
  edits += defer_asserts(ir, body, &is_assert, {.cross_effects = true}).moved.size();
  return edits + schedule(ir, body, random_order{1}).reordered.size();
}

/// Gives the text of the result, or its first fault.
std::string transform_whole(const std::string& text) {
  reference::module program = *reference::parse(text).program;
  bare_adapter ir{program};
  move_ops(ir, ir.roots()[0]);
  prune(ir);
  sink_constants(ir);
  apply(ir, plan_partition(ir, whole_program, &is_arithmetic, {.target = {.wrap_in = "tf_device.cluster"}}));
  isolate_if(ir, whole_program, &is_cluster);
  outline_regions_if(ir, whole_program, &is_cluster);
  deduplicate(ir);
  const auto faults = verify(program);
  return faults.empty() ? print(program) : to_string(faults.front());
}

TEST_CASE("separate modules may be parsed, transformed, verified and printed on separate threads") {
  const auto texts = [](bool in_parallel) {
    std::vector<std::string> results(thread_count);
    run_each(in_parallel, [&](std::size_t i) { results[i] = transform_whole(function(i)); });
    return results;
  };
  const std::vector<std::string> parallel = texts(true);  // First, so that any lazy setup happens on threads.
  CHECK(parallel == texts(false));
  for (const std::string& text : parallel) CHECK(text.find("callee = @outlined") != std::string::npos);
}

TEST_CASE("separate functions of one module may have their ops moved on separate threads") {
  const auto text = [](bool in_parallel) {
    std::string source;
    for (std::size_t i = 0; i < thread_count; ++i) source += function(i);
    reference::module program = *reference::parse(source).program;
    // Making an adapter reads the whole module, so all are made before any thread starts.
    std::deque<reference::adapter> adapters;
    std::vector<reference::region*> bodies;
    for (reference::op* each = program.root->regions[0]->blocks[0]->first; each != nullptr;
         each = each->next) {
      adapters.emplace_back(program);
      bodies.push_back(each->regions[0]);
    }
    std::vector<std::size_t> edits(thread_count);
    run_each(in_parallel, [&](std::size_t i) { edits[i] = move_ops(adapters[i], bodies[i]); });
    for (const std::size_t count : edits) CHECK(count >= 3);
    CHECK(verify(program).empty());
    return print(program);
  };
  CHECK(text(true) == text(false));
}

}  // namespace
}  // namespace regraft::test::thread_tests
