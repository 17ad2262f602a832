// Packing plain intervals into arenas.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/arena.hpp>

#include "support/differential.hpp"

namespace regraft::test::arenas {
namespace {

using interval_list = std::vector<buffer_interval>;

bool collide(const buffer_interval& a, std::uint64_t at_a, const buffer_interval& b, std::uint64_t at_b) {
  return a.space == b.space && std::max(a.begin, b.begin) < std::min(a.end, b.end) &&
         std::max(at_a, at_b) < std::min(at_a + a.size, at_b + b.size);
}

bool is_valid(const interval_list& buffers, const arena_plan& plan, std::uint64_t alignment = 1) {
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const buffer_interval& each = buffers[i];
    const std::uint64_t offset = plan.offsets.at(i);
    const std::uint64_t top = std::ranges::find(plan.arenas, each.space, &arena::space)->size;
    if (offset % std::max(each.alignment, alignment) != 0 || offset != each.offset.value_or(offset))
      return false;
    if (each.begin != each.end && each.size != 0 && offset + each.size > top) return false;
    for (std::size_t j = 0; j < i; ++j) {
      if (collide(each, offset, buffers[j], plan.offsets[j])) return false;
    }
  }
  return true;
}

/// Some order gives the best packing if each buffer goes as low as it can. This tries all that could.
void try_every_order(const interval_list& buffers, std::vector<std::optional<std::uint64_t>>& offsets,
                     std::uint64_t height, std::uint64_t& best) {
  if (height >= best) return;
  if (std::ranges::count(offsets, std::optional<std::uint64_t>{}) == 0) best = height;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (offsets[i]) continue;
    std::uint64_t at = 0;
    for (std::size_t j = 0; j < buffers.size(); ++j) {
      if (!offsets[j] || !collide(buffers[i], at, buffers[j], *offsets[j])) continue;
      at = (*offsets[j] + buffers[j].size + buffers[i].alignment - 1) / buffers[i].alignment *
           buffers[i].alignment;
      j = SIZE_MAX;
    }
    offsets[i] = at;
    try_every_order(buffers, offsets, std::max(height, at + buffers[i].size), best);
    offsets[i].reset();
  }
}

std::uint64_t least_height(const interval_list& buffers) {
  std::vector<std::optional<std::uint64_t>> offsets;
  std::uint64_t height = 0;
  for (const buffer_interval& each : buffers) {
    offsets.push_back(each.offset);
    if (each.offset) height = std::max(height, *each.offset + each.size);
  }
  std::uint64_t best = UINT64_MAX;
  try_every_order(buffers, offsets, height, best);
  return best;
}

/// Bricks that fill a rectangle of 24 steps and this height exactly.
interval_list tiling(std::uint32_t seed, std::uint64_t height) {
  std::mt19937 random{seed};
  std::vector<std::uint64_t> skyline(24);
  interval_list bricks;
  for (auto low = skyline.begin(); *low < height; low = std::ranges::min_element(skyline)) {
    const auto level = std::find_if(low, skyline.end(), [&](std::uint64_t top) { return top != *low; });
    const auto end = low + 1 + static_cast<int>(random() % (level - low));
    const std::uint64_t size = std::min<std::uint64_t>(height - *low, 8 * (1 + (random() % 12)));
    bricks.push_back({static_cast<std::uint64_t>(low - skyline.begin()),
                      static_cast<std::uint64_t>(end - skyline.begin()), size});
    std::fill(low, end, *low + size);
  }
  return bricks;
}

TEST_CASE("buffers that are not alive together share memory, and each space has its own arena") {
  const interval_list buffers{
      {0, 2, 10}, {2, 4, 10}, {1, 3, 6}, {.begin = 0, .end = 4, .size = 3, .space = 7}};
  const arena_plan plan = plan_buffers(buffers);
  CHECK(plan.offsets == std::vector<std::uint64_t>{0, 0, 10, 0});
  CHECK(plan.arenas == std::vector<arena>{{0, 16, 16}, {7, 3, 3}});
  CHECK(plan_buffers(buffers, {.alignment = 8}).arenas ==
        std::vector<arena>{{0, 24, 24, true, 8}, {7, 8, 8, true, 8}});
  // All but the highest of these leave a gap, and the bound knows it.
  CHECK(plan_buffers(interval_list(3, {0, 1, 16, 64})).arenas == std::vector<arena>{{0, 144, 144, true, 64}});
  CHECK(plan_buffers(interval_list{}).arenas.empty());
}

TEST_CASE("free buffers fill the gaps around fixed ones, and empty ones take no room") {
  const interval_list buffers{{0, 9, 4, 1, 6}, {0, 5, 6}, {0, 5, 2}, {3, 3, 100}, {0, 9, 0, 1, 64}};
  const arena_plan plan = plan_buffers(buffers);
  CHECK(plan.offsets == std::vector<std::uint64_t>{6, 0, 10, 0, 64});
  CHECK(plan.arenas == std::vector<arena>{{0, 12, 12}});
}

TEST_CASE("faulty intervals get an error that names the buffer, and no plan") {
  const auto error_of = [](const buffer_interval& second, std::uint64_t alignment = 1) {
    const arena_plan plan = plan_buffers(interval_list{{0, 4, 8, 1, 0}, second}, {.alignment = alignment});
    CHECK((plan.offsets.empty() && plan.arenas.empty()) == plan.error.has_value());
    return plan.error;
  };
  using enum arena_fault;
  CHECK(error_of({5, 4, 1}) == arena_error{ends_before_it_begins, 1});
  CHECK(error_of({0, 4, 1, 3}) == arena_error{bad_alignment, 1});
  CHECK(error_of({0, 4, 1}, 0) == arena_error{bad_alignment});
  CHECK(error_of({0, 4, 1, 8, 12}) == arena_error{misaligned, 1});
  CHECK(error_of({0, 4, 1, 1, 12}, 8) == arena_error{misaligned, 1});
  CHECK(error_of({3, 5, 1, 1, 7}) == arena_error{overlap, 1});
  CHECK(error_of({4, 5, 1, 1, 7}) == std::nullopt);
  CHECK(error_of({0, 4, UINT64_MAX}) == arena_error{too_large, 1});
  CHECK(error_of({0, 4, 1, 1, UINT64_MAX}) == arena_error{too_large, 1});
}

TEST_CASE("the search finds tight packings that greedy ones miss, within its effort and the same each time") {
  int missed_by_greed = 0;
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const interval_list bricks = tiling(seed, 400);
    const arena_plan greedy = plan_buffers(bricks, {.effort = 0});
    const arena_plan searched = plan_buffers(bricks, {.effort = 4'000'000});
    CHECK((is_valid(bricks, greedy) && is_valid(bricks, searched)));
    CHECK(searched.arenas.front().lower_bound == 400);
    CHECK(searched.arenas.front().size <= 416);
    CHECK(searched.effort_spent < 4'200'000);
    missed_by_greed += greedy.arenas.front().size > 416 ? 1 : 0;
    if (seed < 2) CHECK(plan_buffers(bricks, {.effort = 4'000'000}).offsets == searched.offsets);
  }
  CHECK(missed_by_greed >= 8);
}

TEST_CASE("a capacity ends the search once it is met, and one that is not still gives a valid plan") {
  const interval_list bricks = tiling(3, 400);
  const arena_plan roomy = plan_buffers(bricks, {.capacities = {{0, 4000}}});
  CHECK(roomy.arenas.front().fits);
  CHECK(roomy.effort_spent == plan_buffers(bricks, {.effort = 0}).effort_spent);
  const arena_plan cramped = plan_buffers(bricks, {.capacities = {{0, 399}}, .effort = 100'000});
  CHECK((!cramped.arenas.front().fits && is_valid(bricks, cramped)));
}

TEST_CASE("on a few buffers the arena is the one that an exhaustive search finds") {
  const std::uint64_t count = from_environment("REGRAFT_PROGRAMS", 150);
  std::uint64_t above_bound = 0;
  std::uint64_t greedy_misses = 0;
  for (std::uint32_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    std::mt19937 random{seed};
    interval_list buffers(7);
    for (buffer_interval& each : buffers) {
      each.begin = random() % 6;
      each.end = each.begin + 1 + (random() % 4);
      each.size = 1 + (random() % 20);
      each.alignment = seed % 2 == 0 ? 1 : std::uint64_t{1} << (random() % 4);
    }
    if (seed % 3 == 0) buffers.front().offset = 8 * (random() % 3);
    const arena_plan plan = plan_buffers(buffers);
    const std::uint64_t least = least_height(buffers);
    CHECK(is_valid(buffers, plan));
    CHECK(plan.arenas.front().size == least);
    CHECK(plan.arenas.front().lower_bound <= least);
    above_bound += least > plan.arenas.front().lower_bound ? 1 : 0;
    greedy_misses += least < plan_buffers(buffers, {.effort = 0}).arenas.front().size ? 1 : 0;
  }
  MESSAGE("of ", count, " optima, ", above_bound, " are above the lower bound, and greedy misses ",
          greedy_misses);
  CHECK(above_bound * 10 >= count);
  CHECK(greedy_misses * 10 >= count);
}

}  // namespace
}  // namespace regraft::test::arenas
