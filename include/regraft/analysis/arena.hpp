// Static memory planning for a plain list of intervals. plan_buffers.hpp does the same for a program.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/arena_plan.hpp>
#include <regraft/analysis/detail/arena/packer.hpp>

namespace regraft {

namespace detail {

/// Validates the input. It also bounds the total of all sizes, so that no later sum can overflow.
inline std::optional<arena_error> check_buffers(std::span<const buffer_interval> buffers,
                                                std::uint64_t alignment) {
  if (!std::has_single_bit(alignment)) return arena_error{arena_fault::bad_alignment};
  std::uint64_t room = std::uint64_t{1} << 62U;
  std::uint64_t highest = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const buffer_interval& each = buffers[i];
    const std::uint64_t offset = each.offset.value_or(0);
    if (each.end < each.begin) return arena_error{arena_fault::ends_before_it_begins, i};
    if (!std::has_single_bit(each.alignment)) return arena_error{arena_fault::bad_alignment, i};
    if (offset % std::max(each.alignment, alignment) != 0) return arena_error{arena_fault::misaligned, i};
    for (const std::uint64_t bytes :
         {each.size, each.alignment, alignment, offset - std::min(offset, highest)}) {
      if (bytes > room) return arena_error{arena_fault::too_large, i};
      room -= bytes;
    }
    highest = std::max(highest, offset);
  }
  return std::nullopt;
}

inline std::optional<arena_error> check_fixed_buffers(const packing_problem& problem, step_counter& counter) {
  if (problem.fixed.empty()) return std::nullopt;
  occupancy taken{problem.sections, counter};
  for (const packing_problem::item& each : problem.fixed) {
    if (taken.first_fit(each, each.offset) != each.offset)
      return arena_error{arena_fault::overlap, each.source};
    taken.take(each, each.offset);
  }
  return std::nullopt;
}

/// The search gains most on some hundreds of buffers. On thousands it adds little to greedy packing.
constexpr std::uint64_t default_packing_effort(std::uint64_t buffers) {
  return buffers > 2'000 ? 500'000'000 : std::min<std::uint64_t>(32'000 * buffers * buffers, 2'000'000'000);
}

}  // namespace detail

/// Gives each buffer an offset in the arena of its memory space, and makes each arena as small as it can.
///
/// The best packing is NP-hard to find. This packs greedily, in near-linear time, and then searches until an
/// arena fits its capacity, is within a thousandth of its lower bound, is proved optimal, or has used its
/// share of the effort. A buffer with no size or no duration gets its fixed offset, or else 0.
[[nodiscard]] inline arena_plan plan_buffers(std::span<const buffer_interval> buffers,
                                             const arena_options& options = {}) {
  if (const auto error = detail::check_buffers(buffers, options.alignment)) return {{}, {}, error};
  arena_plan plan;
  std::map<std::uint32_t, std::vector<std::size_t>> spaces;
  for (const buffer_interval& each : buffers) {
    std::vector<std::size_t>& members = spaces[each.space];
    if (each.size != 0 && each.begin != each.end) members.push_back(plan.offsets.size());
    plan.offsets.push_back(each.offset.value_or(0));
  }
  const std::uint64_t effort = options.effort.value_or(detail::default_packing_effort(buffers.size()));
  for (const auto& [space, members] : spaces) {
    const detail::packing_problem problem{buffers, members, options.alignment};
    const std::uint64_t share =
        (effort - std::min(effort, plan.effort_spent)) / (spaces.size() - plan.arenas.size());
    detail::step_counter counter{share, options.progress};
    if (const auto error = detail::check_fixed_buffers(problem, counter)) return {{}, {}, error};
    const auto limit = options.capacities.find(space);
    const auto capacity = limit != options.capacities.end() ? std::optional{limit->second} : std::nullopt;
    const detail::offset_list offsets = detail::packer{problem, capacity, counter}.run();
    for (std::size_t i = 0; i < offsets.size(); ++i) plan.offsets[problem.free[i].source] = offsets[i];
    const std::uint64_t size = problem.height(offsets);
    plan.arenas.push_back(
        {space, size, problem.lower_bound, size <= capacity.value_or(size), problem.alignment});
    plan.effort_spent += counter.steps();
  }
  return plan;
}

}  // namespace regraft
