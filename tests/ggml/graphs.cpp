// The ggml example, on real graphs that are run before and after.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <random>
#include <vector>

#include <doctest/doctest.h>
#include "ggml/adapter.hpp"
#include "ggml/random_graph.hpp"
#include "ggml/transformer.hpp"

#include <regraft/testing/conformance.hpp>
#include <regraft/transform/schedule.hpp>

namespace ggml_example::tests {
namespace {

bool multiplies(const ggml_tensor* node) { return node->op == GGML_OP_MUL_MAT; }

/// Takes the kinds of op whose bit is set.
op_support kinds_in(std::uint64_t mask) {
  return [mask](const ggml_tensor* node) { return (mask >> (node->op % 64U) & 1U) != 0; };
}

bool same_bits(const run_result& a, const run_result& b) {
  return a.outputs == b.outputs && a.caches == b.caches;
}

/// No order can do better: each node's earliest turn, with either back end going first.
std::size_t fewest_hand_overs(ggml_cgraph* graph, const op_support& is_supported) {
  adapter ir{graph};
  const auto needs = regraft::dependences(ir, graph);
  std::size_t fewest = needs.size();
  for (const bool first : {false, true}) {
    std::vector<std::size_t> turns(needs.size());
    for (regraft::digraph::vertex v = 0; v < needs.size(); ++v) {
      for (const auto from : needs.predecessors(v)) turns[v] = std::max(turns[v], turns[from]);
      if (!is_view(needs.op(v)) && (is_supported(needs.op(v)) == first) != (turns[v] % 2 == 0)) ++turns[v];
    }
    fewest = std::min(fewest, std::ranges::max(turns));
  }
  return fewest;
}

TEST_CASE("the adapter keeps the laws") {
  const transformer model{{.layers = 1, .sequences = 2, .chunks = 2}};
  adapter ir{model.graph()};
  const auto report = regraft::testing::check_adapter(ir);
  CHECK(report.message() == "");
  using enum regraft::testing::law;
  for (const auto law : {storage_fits, accesses_fit, conflicts_agree}) CHECK(report.has_checked(law));
}

TEST_CASE(
    "the new order has the fewest hand-overs, which ggml's scheduler confirms, and gives the same bits") {
  std::size_t improved = 0;
  for (std::uint32_t seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    const auto number = static_cast<int>(seed);
    const transformer_shape shape{.layers = 1 + (number % 3),
                                  .sequences = 1 + (number % 4),
                                  .chunks = 1 + (number / 4 % 3),
                                  .shared_cache = seed % 5 != 0,
                                  .seed = seed};
    const op_support is_supported = kinds_in(seed < 2 ? std::uint64_t{0} - seed : std::mt19937_64{seed}());
    transformer original{shape};
    transformer reordered{shape};
    REQUIRE(minimize_hand_overs(reordered.graph(), is_supported));
    const std::size_t ours = count_hand_overs(reordered.graph(), is_supported);
    const std::size_t theirs = count_hand_overs(original.graph(), is_supported);
    CHECK(ours <= theirs);
    CHECK(ours == fewest_hand_overs(original.graph(), is_supported));
    improved += ours < theirs ? 1 : 0;

    const run_result before = original.run(is_supported);
    const run_result after = reordered.run(is_supported);
    CHECK(before.splits == theirs + 1);
    CHECK(after.splits == ours + 1);
    CHECK(same_bits(before, after));
  }
  CHECK(improved >= 36);
}

TEST_CASE("many sequences take no more hand-overs than one, even in one cache") {
  const auto hand_overs = [](const transformer_shape& shape) {
    const transformer model{shape};
    REQUIRE(minimize_hand_overs(model.graph(), multiplies));
    return count_hand_overs(model.graph(), multiplies);
  };
  const std::size_t of_one = hand_overs({.layers = 2, .sequences = 1});
  CHECK(hand_overs({.layers = 2, .sequences = 32, .shared_cache = true}) == of_one);
  CHECK(hand_overs({.layers = 2, .sequences = 40, .shared_cache = false}) == of_one);
}

TEST_CASE("any order that the adapter allows gives the same bits") {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const transformer_shape shape{.layers = 2, .sequences = 3, .chunks = 3, .seed = seed};
    transformer shuffled{shape};
    adapter ir{shuffled.graph()};
    CHECK(regraft::schedule(ir, regraft::whole_program, regraft::random_order{seed}).reordered.size() == 1);
    CHECK(same_bits(transformer{shape}.run(multiplies), shuffled.run(multiplies)));
  }
}

TEST_CASE("the logits are numbers, and an order that follows the values alone changes them") {
  const run_result right = transformer{{}}.run(multiplies);
  std::vector<float> logits(right.outputs.size() / sizeof(float));
  std::memcpy(logits.data(), right.outputs.data(), right.outputs.size());
  CHECK(std::ranges::all_of(logits, [](float x) { return std::isfinite(x); }));

  for (const ggml_op write : {GGML_OP_CPY, GGML_OP_SET_ROWS}) {
    transformer model{{}};
    const auto nodes = adapter::ops(model.graph());
    const auto first = std::ranges::find(nodes, write, &ggml_tensor::op);
    std::rotate(first, std::next(first), nodes.end());  // Nothing uses the write's result.
    CHECK((model.run(multiplies).outputs != right.outputs));
  }
}

TEST_CASE("graphs that write and share memory in every way give the same bits in each new order") {
  std::size_t improved = 0;
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    random_graph original{seed};
    random_graph reordered{seed};
    random_graph shuffled{seed};
    adapter ir{shuffled.graph()};
    if (seed % 20 == 0) CHECK(regraft::testing::check_adapter(ir).message() == "");
    CHECK(regraft::schedule(ir, regraft::whole_program, regraft::random_order{seed}).reordered.size() == 1);

    const op_support is_supported = kinds_in(std::mt19937_64{seed}());
    REQUIRE(minimize_hand_overs(reordered.graph(), is_supported));
    const std::size_t ours = count_hand_overs(reordered.graph(), is_supported);
    CHECK(ours == fewest_hand_overs(original.graph(), is_supported));
    improved += ours < count_hand_overs(original.graph(), is_supported) ? 1 : 0;

    const auto right = original.run();
    CHECK((reordered.run() == right));
    CHECK((shuffled.run() == right));
  }
  CHECK(improved >= 150);
}

/// A graph of a few nodes.
struct small_graph {
  ggml_context_ptr owner{
      ggml_init({.mem_size = std::size_t{1} << 20U, .mem_buffer = nullptr, .no_alloc = true})};
  ggml_context* c = owner.get();
  ggml_cgraph* graph = ggml_new_graph(c);
  ggml_tensor* x = ggml_new_tensor_1d(c, GGML_TYPE_F32, 8);

  ggml_tensor* add(ggml_tensor* node) const {
    ggml_build_forward_expand(graph, node);
    return node;
  }
  [[nodiscard]] ggml_tensor* part(std::size_t first, std::int64_t count) const {
    return ggml_view_1d(c, x, count, first * sizeof(float));
  }
  [[nodiscard]] bool waits_for(ggml_tensor* later, ggml_tensor* earlier) const {
    adapter ir{graph};
    return regraft::program_model<adapter>{ir}.dependences().must_keep_order(earlier, later);
  }
};

TEST_CASE("a write waits for whatever touched its bytes, and for callbacks") {
  const small_graph g;
  const auto callback = [](ggml_tensor*, const ggml_tensor*, int, int, void*) {};
  ggml_tensor* const whole = g.add(ggml_sqr(g.c, g.x));
  ggml_tensor* const before = g.add(ggml_sqr(g.c, g.part(0, 2)));
  ggml_tensor* const last_byte = g.add(ggml_sqr(g.c, g.part(3, 2)));
  ggml_tensor* const after = g.add(ggml_sqr(g.c, g.part(4, 4)));
  ggml_tensor* const opaque = g.add(ggml_map_custom1(g.c, after, callback, 1, nullptr));
  ggml_tensor* const write = g.add(ggml_scale_inplace(g.c, g.part(2, 2), 2));
  for (ggml_tensor* node : {whole, last_byte, opaque}) CHECK(g.waits_for(write, node));
  for (ggml_tensor* node : {before, after}) CHECK(!g.waits_for(write, node));
}

TEST_CASE("the user of a view that is a leaf waits for the node behind it") {
  const small_graph g;
  ggml_tensor* const square = g.add(ggml_sqr(g.c, g.x));
  ggml_tensor* const user = g.add(ggml_sin(g.c, ggml_view_tensor(g.c, square)));
  ggml_tensor* const write = g.add(ggml_scale_inplace(g.c, square, 2));
  CHECK(std::ranges::count(adapter{g.graph}.operands(user), square) == 1);
  CHECK(g.waits_for(write, user));
}

TEST_CASE("an output that is made in place is not overwritten by a node that now comes after it") {
  const small_graph g;
  ggml_set_input(g.x);
  ggml_set_output(g.x);
  g.add(ggml_cos(g.c, g.x));
  ggml_tensor* const other = g.add(ggml_repeat(g.c, g.x, g.x));
  ggml_tensor* const output = ggml_scale_inplace(g.c, ggml_sqr(g.c, g.x), 2);
  ggml_set_output(output);
  ggml_tensor* const last = g.add(ggml_sum(g.c, output));
  REQUIRE(minimize_hand_overs(g.graph, [](const ggml_tensor* node) { return node->op == GGML_OP_REPEAT; }));
  const auto nodes = adapter::ops(g.graph);
  if (nodes.front() == other) std::ranges::rotate(nodes, std::next(nodes.begin()));  // Either may go first.
  REQUIRE(std::ranges::find(nodes, last) < std::ranges::find(nodes, other));

  const ggml_gallocr_ptr allocator{ggml_gallocr_new(ggml_backend_cpu_buffer_type())};
  REQUIRE(ggml_gallocr_alloc_graph(allocator.get(), g.graph));
  ggml_set_f32(g.x, 3);
  REQUIRE(ggml_graph_compute_with_ctx(g.c, g.graph, 1) == GGML_STATUS_SUCCESS);
  CHECK(ggml_get_f32_1d(output, 0) == 18);
}

TEST_CASE("a graph that is allocated, or repeats a node, is refused and stays as it is") {
  const transformer model{{}};
  const auto nodes = adapter::ops(model.graph());
  const std::vector<ggml_tensor*> before{nodes.begin(), nodes.end()};
  const ggml_gallocr_ptr allocator{ggml_gallocr_new(ggml_backend_cpu_buffer_type())};
  REQUIRE(ggml_gallocr_alloc_graph(allocator.get(), model.graph()));
  CHECK(!minimize_hand_overs(model.graph(), multiplies));
  CHECK(std::ranges::equal(nodes, before));

  const small_graph g;
  ggml_graph_add_node(g.graph, g.add(ggml_scale_inplace(g.c, g.x, 2)));
  CHECK(!minimize_hand_overs(g.graph, multiplies));
}

TEST_CASE("leaves may lie in one buffer, but may overlap only if neither is written") {
  std::array<float, 16> memory{};
  const auto is_taken = [&](std::size_t offset, bool writes) {
    const small_graph g;
    ggml_tensor* const y = ggml_dup_tensor(g.c, g.x);
    g.x->data = memory.data();
    y->data = &memory.at(offset);
    g.add(ggml_add(g.c, g.x, y));
    if (writes) g.add(ggml_scale_inplace(g.c, g.part(0, 8), 2));
    return minimize_hand_overs(g.graph, multiplies);
  };
  CHECK(is_taken(0, false));
  CHECK(is_taken(8, true));
  CHECK(!is_taken(7, true));
  CHECK(!is_taken(0, true));
}

TEST_CASE("an empty graph and a cast are taken, and a list in no order that runs is refused") {
  const small_graph g;
  CHECK(minimize_hand_overs(g.graph, multiplies));
  g.add(ggml_sqr(g.c, ggml_cast(g.c, g.x, GGML_TYPE_F16)));
  CHECK(minimize_hand_overs(g.graph, multiplies));
  const auto nodes = adapter::ops(g.graph);
  std::ranges::reverse(nodes);
  CHECK(!minimize_hand_overs(g.graph, multiplies));
  CHECK(nodes.front()->op == GGML_OP_SQR);
}

}  // namespace
}  // namespace ggml_example::tests
