// Static memory planning for a function: an offset for each of its buffers.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <regraft/analysis/arena.hpp>
#include <regraft/analysis/lifetimes.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// Requirements on where one buffer is placed. The fields are as in `buffer_interval`.
struct buffer_requirements {
  std::uint64_t alignment = 1;
  std::optional<std::uint64_t> offset = std::nullopt;
  std::uint32_t space = 0;

  friend bool operator==(const buffer_requirements&, const buffer_requirements&) = default;
};

/// `constraints_of(value)` gives the `buffer_requirements` of the buffer that the value creates.
template <class ConstraintsOf, class Ir>
concept buffer_policy = std::is_invocable_r_v<buffer_requirements, ConstraintsOf&, value_t<Ir>>;

struct no_buffer_requirements {
  template <handle Value>
  constexpr buffer_requirements operator()(Value /*owner*/) const {
    return {};
  }
};

struct buffer_plan_options {
  arena_options arena = {};
  lifetime_options lifetimes = {};
};

template <names_handles Ir>
struct buffer_plan {
  storage_lifetimes<Ir> lifetimes;
  /// One for each of `lifetimes.buffers`; empty for a refused one. A view has no entry, since it lies in its
  /// base.
  std::vector<std::optional<std::uint64_t>> offsets;
  std::vector<arena> arenas;
  /// One of the kind `several_alive` for each buffer of which several instances may be alive at once.
  std::vector<refusal_t<Ir>> refusals;
  /// Set if the constraints are invalid. It names a buffer of `lifetimes`, and no buffer then has an offset.
  std::optional<arena_error> error;
};

/// Plans the buffers that `lifetimes` finds under `body`, as `plan_buffers` plans a list of intervals. It
/// edits nothing. The plan holds for one run of the function, and only while its ops keep their order.
template <readable_ir Ir, value_measure<Ir> SizeOf, buffer_policy<Ir> ConstraintsOf = no_buffer_requirements>
[[nodiscard]] buffer_plan<Ir> plan_buffers(Ir& ir, region_t<Ir> body, SizeOf size_of,
                                           const buffer_plan_options& options = {},
                                           ConstraintsOf constraints_of = {}) {
  scoped_view<Ir> view{ir};
  auto [steps, buffers, live_bytes, peak] =
      regraft::lifetimes(*view, body, std::move(size_of), options.lifetimes);
  buffer_plan<Ir> plan;
  std::vector<buffer_interval> intervals;
  std::vector<std::size_t> first_buffers;  // By interval.
  std::vector<std::optional<std::size_t>> interval_of(buffers.size());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].several_alive) {
      plan.refusals.push_back({refusal_kind::several_alive, (*view).defining_op(buffers[i].owner)});
      continue;
    }
    const buffer_requirements wanted = constraints_of(buffers[i].owner);
    const auto donor = buffers[i].inherits;
    if (donor && interval_of[*donor] && wanted == constraints_of(buffers[*donor].owner)) {
      interval_of[i] = interval_of[*donor];
    } else {
      interval_of[i] = intervals.size();
      first_buffers.push_back(i);
      intervals.push_back(
          {buffers[i].first, 0, buffers[i].size, wanted.alignment, wanted.offset, wanted.space});
    }
    intervals[*interval_of[i]].end = buffers[i].last + std::uint64_t{1};
  }

  arena_plan packed = regraft::plan_buffers(intervals, options.arena);
  plan.error = packed.error;
  if (plan.error && plan.error->buffer) plan.error->buffer = first_buffers[*plan.error->buffer];
  for (const auto interval : interval_of)
    plan.offsets.push_back(interval && !plan.error ? std::optional{packed.offsets[*interval]} : std::nullopt);
  plan.arenas = std::move(packed.arenas);
  plan.lifetimes = {std::move(steps), std::move(buffers), std::move(live_bytes), peak};
  return plan;
}

}  // namespace regraft
