// The rows for rematerialisation and for packing buffers. No peer can be linked, so they give seconds.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <regraft/analysis/arena.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/rematerialize.hpp>

#include "table.hpp"

namespace regraft::bench {
namespace {

/// A forward pass, and a backward pass that reads each of its results.
std::string training_chain(int layers) {
  std::string text = R"("func.func"() <{function_type = (i32) -> i32, sym_name = "f"}> ({ ^entry(%v0: i32):)";
  for (int i = 1; i <= 2 * layers; ++i) {
    text += "\n%v" + std::to_string(i) + " = \"arith.muli\"(%v" + std::to_string(i - 1) + ", %v" +
            std::to_string(i <= layers ? 0 : (2 * layers) + 1 - i) + ") : (i32, i32) -> i32";
  }
  return text + "\n\"func.return\"(%v" + std::to_string(2 * layers) + ") : (i32) -> () }) : () -> ()";
}

sample fit_a_quarter() {
  constexpr int layers = 1000;
  reference::module program = *reference::parse(training_chain(layers)).program;
  reference::adapter ir{program};
  rematerialize_report<reference::adapter> report;
  const double seconds = cpu_seconds([&] {
    report = rematerialize(
        ir, whole_program, [](reference::value*) { return std::size_t{1}; }, [](reference::op*) { return 1; },
        {.budget = layers / 4});
  });
  return {seconds, 0, {}, report.fits ? std::to_string(report.copies.size()) + " copies" : "it does not fit"};
}

/// Bricks that fill a rectangle exactly, so that the lower bound can be met, but only by a rare packing. Each
/// lies at either end of the lowest valley, and often reaches just as high as a neighbour.
std::vector<buffer_interval> tight_buffers(std::size_t count) {
  constexpr std::uint64_t ceiling = 1024;
  std::mt19937 random{static_cast<std::uint32_t>(count)};
  std::vector<std::uint64_t> skyline(count / 4);
  std::vector<buffer_interval> bricks;
  for (auto begin = skyline.begin(); *begin < ceiling; begin = std::ranges::min_element(skyline)) {
    const std::uint64_t floor = *begin;
    auto end = std::find_if(begin, skyline.end(), [&](std::uint64_t top) { return top != floor; });
    std::uint64_t step = end != skyline.end() ? *end - floor : ceiling / 8;
    if (begin != skyline.begin()) step = std::min(step, *(begin - 1) - floor);
    const std::uint64_t size =
        std::min(ceiling - floor, random() % 2 == 0 ? step : 2 + (random() % (4U << (random() % 7))));
    if (end - begin > 2 && random() % 4 != 0) {
      const auto width = static_cast<std::ptrdiff_t>(1 + (random() % static_cast<std::size_t>(end - begin)));
      begin = random() % 2 == 0 ? begin : end - width;
      end = begin + width;
    }
    bricks.push_back({static_cast<std::uint64_t>(begin - skyline.begin()),
                      static_cast<std::uint64_t>(end - skyline.begin()), size});
    std::fill(begin, end, floor + size);
  }
  return bricks;
}

/// Time and again two buffers give way to two others of the same size together. So the load is always at its
/// peak, no packing need meet it, and the search uses all its effort.
std::vector<buffer_interval> crowded_buffers(std::size_t count) {
  std::mt19937 random{static_cast<std::uint32_t>(count)};
  const std::uint64_t end = count;
  std::vector<buffer_interval> alive(20, {0, end, 1000});
  std::vector<buffer_interval> buffers;
  for (std::uint64_t now = 1; buffers.size() + alive.size() < count; ++now) {
    std::shuffle(alive.begin(), alive.end(), random);
    const std::uint64_t both = alive[0].size + alive[1].size;
    const std::uint64_t first = 1 + (random() % (both - 1));
    for (const std::size_t i : {0U, 1U}) {
      buffers.push_back({alive[i].begin, now, alive[i].size});
      alive[i] = {now, end, i == 0 ? first : both - first};
    }
  }
  buffers.insert(buffers.end(), alive.begin(), alive.end());
  return buffers;
}

/// Sizes and lifetimes are each spread over many powers of two.
std::vector<buffer_interval> mixed_buffers(std::size_t count) {
  std::mt19937 random{static_cast<std::uint32_t>(count)};
  const auto up_to_bits = [&](unsigned bits) {
    const unsigned limit = 1U << (random() % bits);
    return std::uint64_t{limit} + (random() % limit);
  };
  std::vector<buffer_interval> buffers;
  buffers.reserve(count);
  for (std::uint64_t begin = 0; begin < count; ++begin)
    buffers.push_back({begin, begin + up_to_bits(14), up_to_bits(22)});
  return buffers;
}

side packing(std::function<std::vector<buffer_interval>(std::size_t)> make, std::size_t count) {
  return [make = std::move(make), count]() -> sample {
    const std::vector<buffer_interval> buffers = make(count);
    arena found;
    const double seconds = cpu_seconds([&] { found = plan_buffers(buffers).arenas.front(); });
    const double share = static_cast<double>(found.size) / static_cast<double>(found.lower_bound);
    return {
        seconds,
        0,
        {},
        std::to_string(buffers.size()) + " buffers, " + std::to_string(share).substr(0, 5) + " of the bound"};
  };
}

}  // namespace

void add_memory_rows(row_list& rows) {
  rows.push_back({"rematerialize", "2,000 ops, a quarter of the peak", "", 10, fit_a_quarter, {}, 1});
  rows.push_back({"plan buffers", "hundreds, tight", "", 0, packing(tight_buffers, 500), {}, 1});
  rows.push_back({"plan buffers", "500, crowded", "", 20, packing(crowded_buffers, 500), {}, 1});
  rows.push_back({"plan buffers", "20,000, mixed", "", 5, packing(mixed_buffers, 20'000), {}, 1});
}

}  // namespace regraft::bench
