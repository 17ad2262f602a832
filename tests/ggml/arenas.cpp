// Graphs that run in a planned arena, beside the same graphs under ggml's own allocator.
#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <doctest/doctest.h>
#include "ggml/adapter.hpp"
#include "ggml/arena.hpp"
#include "ggml/random_graph.hpp"
#include "ggml/view_graph.hpp"

namespace ggml_example::tests {
namespace {

/// Gives how many arenas are smaller than ggml's.
template <class Graph>
std::size_t compare_with_ggml(std::uint32_t seeds, const auto& run) {
  std::size_t smaller = 0;
  std::size_t at_bound = 0;
  double shares = 0;
  double least = 1;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Graph original{seed};
    const ggml_gallocr_ptr allocator{ggml_gallocr_new(ggml_backend_cpu_buffer_type())};
    REQUIRE(ggml_gallocr_alloc_graph(allocator.get(), original.graph()));
    const std::size_t theirs = ggml_gallocr_get_buffer_size(allocator.get(), 0);

    Graph planned{seed};
    const auto ours = allocate_in_arena(planned.graph(), ggml_backend_cpu_buffer_type());
    REQUIRE(ours);
    CHECK(ours->bytes <= theirs);
    CHECK((run(planned) == run(original)));
    smaller += ours->bytes < theirs ? 1 : 0;
    at_bound += ours->bytes == ours->lower_bound ? 1 : 0;
    const double share = static_cast<double>(ours->bytes) / static_cast<double>(theirs);
    shares += share;
    least = std::min(least, share);
  }
  MESSAGE(smaller, " of ", seeds, " are smaller; mean share ", shares / seeds, ", least ", least, "; ",
          at_bound, " at the lower bound");
  return smaller;
}

TEST_CASE("graphs with views give the same bits in an arena that is never larger than ggml's") {
  CHECK(compare_with_ggml<view_graph>(300, [](view_graph& each) { return each.run(); }) >= 200);
}

TEST_CASE("so do graphs that write and share memory in every way") {
  CHECK(compare_with_ggml<random_graph>(300, [](random_graph& each) { return each.run_allocated(); }) >= 30);
}

TEST_CASE("a graph that is allocated, or in no order that runs, gets no arena") {
  const view_graph twice{1};
  const auto first = allocate_in_arena(twice.graph(), ggml_backend_cpu_buffer_type());
  CHECK(first);
  CHECK(!allocate_in_arena(twice.graph(), ggml_backend_cpu_buffer_type()));

  const view_graph reversed{1};
  std::ranges::reverse(adapter::ops(reversed.graph()));
  CHECK(!allocate_in_arena(reversed.graph(), ggml_backend_cpu_buffer_type()));
  CHECK(adapter::ops(reversed.graph()).front()->data == nullptr);
}

}  // namespace
}  // namespace ggml_example::tests
