// One block as the search for recomputation sees it, and the memory that an answer needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/memory/block_memory.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// An op may run several times, and each use reads the latest *run* before it. The ops' own numbers are in a
/// legal order.
struct recompute_problem {
  block_memory memory;
  /// The first runs of the ops keep these edges.
  digraph dependences;
  /// Anti-dependences, from a read to a write that clobbers it. Every run of an edge's source must come
  /// before the first run of its target.
  digraph fences;
  std::vector<std::uint64_t> costs;
  std::vector<bool> may_copy;
  /// The ops outside [`first_movable`, `end_movable`) stay where they are.
  digraph::vertex first_movable = 0;
  digraph::vertex end_movable = 0;
};

struct recompute_plan {
  using vertex = digraph::vertex;

  std::vector<vertex> runs;        // In order. An op is listed once for each of its runs.
  std::vector<std::size_t> loads;  // By run.
  std::size_t peak = 0;

  recompute_plan() = default;
  recompute_plan(const block_memory& memory, std::vector<vertex> order)
      : runs(std::move(order)), loads(runs.size()) {
    scan_back_to(memory, 0, loads);
    if (!loads.empty()) peak = std::ranges::max(loads);
  }

  /// The first run at the peak.
  [[nodiscard]] std::size_t peak_run() const {
    return static_cast<std::size_t>(std::ranges::max_element(loads) - loads.begin());
  }

  /// By buffer.
  [[nodiscard]] std::vector<bool> alive_at_peak(const block_memory& memory) const {
    std::vector<std::size_t> ignored(runs.size());
    return scan_back_to(memory, peak_run(), ignored);
  }

 private:
  /// Gives the buffers that are alive during the run `first`.
  std::vector<bool> scan_back_to(const block_memory& memory, std::size_t first,
                                 std::span<std::size_t> found) const {
    std::vector<bool> is_alive(memory.buffer_count());
    std::size_t alive = 0;
    const auto revive = [&](vertex number) {
      if (!is_alive[number]) alive = saturating_add(alive, memory[number].size);
      is_alive[number] = true;
    };
    for (vertex number = 0; number < memory.buffer_count(); ++number) {
      if (memory[number].stays) revive(number);
    }
    for (std::size_t i = runs.size(); i-- > first;) {
      const vertex op = runs[i];
      const bool reuses =
          std::ranges::any_of(memory.donors(op), [&](vertex donor) { return !is_alive[donor]; });
      std::ranges::for_each(memory.inputs(op), revive);
      for (vertex made = memory.first_buffer(op); made < memory.end_buffer(op); ++made) revive(made);
      found[i] =
          saturating_add(alive - (reuses ? memory[memory.first_buffer(op)].size : 0), memory.scratch(op));
      for (vertex made = memory.first_buffer(op); made < memory.end_buffer(op) && i > first; ++made) {
        alive -= std::min(alive, memory[made].size);
        is_alive[made] = false;
      }
    }
    return is_alive;
  }
};

}  // namespace regraft::detail
