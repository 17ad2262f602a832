// Many questions about paths across one long stretch of a block: the answers, and the steps that they take.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/detail/partition/contraction.hpp>
#include <regraft/analysis/partition.hpp>
#include <regraft/analysis/plan_printing.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

#include "support/snippets.hpp"

namespace regraft::test::long_search_tests {
namespace {

using vertex = digraph::vertex;

/// Whether a path leads from group `a` to group `b` through a third.
bool has_detour(const digraph& graph, const std::vector<vertex>& groups, vertex a, vertex b) {
  std::vector<bool> reached(graph.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (vertex v = 0; v < graph.size(); ++v) {
      if (groups[v] != a && !reached[groups[v]]) continue;
      for (const vertex next : graph.successors(v)) {
        if (groups[next] == b && groups[v] != a) return true;
        if (groups[next] == a || groups[next] == b || reached[groups[next]]) continue;
        reached[groups[next]] = grew = true;
      }
    }
  }
  return false;
}

TEST_CASE("long searches agree with a plain one, on lanes that seldom touch") {
  std::size_t long_merges = 0;
  std::size_t long_refusals = 0;
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random{seed};
    constexpr vertex size = 600;
    const vertex lanes = 2 + (seed % 3);
    std::vector<digraph::edge> edges;
    for (vertex v = lanes; v < size; ++v) {
      edges.push_back({v - lanes, v});
      if (random() % 200 == 0) edges.push_back({static_cast<vertex>(random() % v), v});
    }
    const digraph graph{size, edges};
    detail::contraction merged;
    merged.reset(graph);
    std::vector<vertex> groups(size);
    for (int question = 0; question < 60; ++question) {
      for (vertex v = 0; v < size; ++v) groups[v] = merged.find(v);
      const vertex a = groups[random() % size];
      const vertex b = groups[random() % size];
      if (a == b) continue;
      const std::size_t before = merged.steps();
      const bool can_merge = merged.can_merge(a, b);
      REQUIRE(can_merge == (!has_detour(graph, groups, a, b) && !has_detour(graph, groups, b, a)));
      if (merged.steps() - before >= 64) ++(can_merge ? long_merges : long_refusals);
      if (can_merge) merged.merge();
    }
  }
  CHECK(long_merges > 10);
  CHECK(long_refusals > 10);
}

TEST_CASE("uses that each span half of a lane are refused without following it") {
  constexpr vertex size = 12'000;
  constexpr vertex lanes = 3;
  std::vector<digraph::edge> edges;
  for (vertex v = lanes; v < size; ++v) edges.push_back({v - lanes, v});
  for (vertex v = size / 2; v < size; ++v) edges.push_back({v - (size / 2), v});
  const digraph graph{size, edges};
  detail::contraction groups;
  groups.reset(graph);
  std::size_t refused = 0;
  for (vertex v = size / 2; v < size; ++v) refused += groups.can_merge(v - (size / 2), v) ? 0 : 1;
  CHECK(refused == size / 2);
  CHECK(groups.steps() <= std::size_t{64} * size);
}

/// Sums and differences in turn. The sum of layer `i` also uses that of layer `source(i)`.
template <class Source>
reference::module layers(int count, Source source) {
  const auto sum = [](int layer) { return "%a" + std::to_string(layer); };
  std::string body = "\n%a0 = \"arith.addi\"(%x, %x) : (i32, i32) -> i32";
  for (int i = 1; i <= count; ++i) {
    const std::string difference = "%s" + std::to_string(i);
    body += "\n" + difference + " = \"arith.subi\"(" + sum(i - 1) + ", %x) : (i32, i32) -> i32";
    body +=
        "\n" + sum(i) + " = \"arith.addi\"(" + difference + ", " + sum(source(i)) + ") : (i32, i32) -> i32";
  }
  return *reference::parse(procedure(body)).program;
}

auto plan_sums(reference::adapter& ir) {
  return plan_partition(ir, whole_program, [](reference::op* each) { return each->name == "arith.addi"; },
                        {.merge_shared_inputs = false});
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST_CASE("one search gives each user of a shared value its shortest path") {
  reference::module program = layers(20, [](int /*layer*/) { return 0; });
  reference::adapter ir{program};
  const auto plan = plan_sums(ir);
  const std::string text = to_text(ir, plan);
  CHECK(occurrences(text, "comes back: #1 -> ") == 20);
  CHECK(occurrences(text, ": #1 -> #39 -> #40 -> #41\n") == 1);
}

TEST_CASE("a long blocking path is printed without its middle, and drawn whole") {
  reference::module skip = layers(20, [](int layer) { return layer == 20 ? 0 : layer - 1; });
  reference::adapter skipping{skip};
  const auto one_long_path = plan_sums(skipping);
  CHECK(occurrences(to_text(skipping, one_long_path),
                    ": #1 -> #3 -> #5 -> #7 -> #9 -> #11 -> #13 -> #15 -> (6 more) -> #29 -> #31 -> #33 -> "
                    "#35 -> #37 -> #39 -> #40 -> #41\n") == 1);
  // Each difference lies on a short path, and all but the last step from sum to sum on the long one.
  CHECK(occurrences(to_dot(skipping, one_long_path), "penwidth=2") == 40 + 19);
}

TEST_CASE("a search goes no further down the block than its targets") {
  constexpr int count = 2000;
  reference::module program = layers(count, [](int layer) { return std::max(0, layer - 50); });
  reference::adapter ir{program};
  CHECK(occurrences(to_text(ir, plan_sums(ir)), "comes back: #") == count);
}

TEST_CASE("two ops that pass hundreds of values between them are merged under a budget") {
  std::string values = "%v#0";
  std::string types = "i32";
  for (int i = 1; i < 300; ++i) {
    values += ", %v#" + std::to_string(i);
    types += ", i32";
  }
  const std::string body = "\n%v:300 = \"t.split\"(%x) : (i32) -> (" + types + ")\n%r = \"t.join\"(" +
                           values + ") : (" + types + ") -> i32\n";
  reference::module program = *reference::parse(procedure(body)).program;
  reference::adapter ir{program};
  const auto plan = plan_partition(
      ir, whole_program, [](reference::op* each) { return each->name.starts_with("t."); }, {.max_inputs = 8});
  REQUIRE(plan.groups.size() == 1);
  CHECK(plan.groups.front().ops.size() == 2);
}

TEST_CASE("merges that enable each other in a zigzag along the block all happen") {
  constexpr int lanes = 5;
  constexpr int count = 300;
  std::string body = R"(
    %cell = "memref.alloc"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
    %shared = "arith.addi"(%x, %x) : (i32, i32) -> i32)";
  for (int i = 0; i < count; ++i) {
    std::string layer = R"(
      %aN = "arith.addi"(BEFORE, %shared) : (i32, i32) -> i32
      %lN = "memref.load"(%cell) : (memref<i32>) -> i32
      "memref.store"(%aN, %cell) : (i32, memref<i32>) -> ()
      %bN = "arith.addi"(%aN, %lN) : (i32, i32) -> i32
    )";
    layer.replace(layer.find("BEFORE"), 6, i < lanes ? "%x" : "%b" + std::to_string(i - lanes));
    for (auto at = layer.find('N'); at != std::string::npos; at = layer.find('N'))
      layer.replace(at, 1, std::to_string(i));
    body += layer;
  }
  reference::module program = *reference::parse(procedure(body)).program;
  reference::adapter ir{program};
  const auto plan = plan_partition(ir, whole_program, [](reference::op* each) {
    return each->regions.empty() && each->name != "memref.alloc";
  });
  REQUIRE(plan.groups.size() == 1);
  CHECK(plan.groups.front().ops.size() == (4 * count) + 1);
}

TEST_CASE("when long paths from many groups use up the steps, the short ones are still found") {
  constexpr int count = 3000;
  reference::module program = layers(
      count, [](int layer) { return layer % 2 == 0 && layer > count / 2 ? layer - (count / 2) : layer - 1; });
  reference::adapter ir{program};
  const auto plan = plan_sums(ir);
  const std::string text = to_text(ir, plan);
  const std::size_t long_ones = occurrences(text, " more)");
  CHECK(plan.refused_merges.size() == count);
  CHECK(long_ones > 50);
  CHECK(long_ones < count / 4);
  CHECK(occurrences(text, "comes back: #") == long_ones + (count * 3 / 4));
}

}  // namespace
}  // namespace regraft::test::long_search_tests
