// The input and the result of `plan_buffers` in arena.hpp: buffers as intervals of time, and their offsets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/analysis/effort.hpp>

namespace regraft {

/// A buffer that is alive from `begin` until just before `end`, in any unit of time.
struct buffer_interval {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;                         ///< A power of two.
  std::optional<std::uint64_t> offset = std::nullopt;  ///< Set this to fix the offset.
  std::uint32_t space = 0;                             ///< Each memory space has an arena of its own.

  friend bool operator==(const buffer_interval&, const buffer_interval&) = default;
};

struct arena_options {
  /// A power of two. Every offset is a multiple of it, and every size is rounded up to one.
  std::uint64_t alignment = 1;
  /// The most bytes that each memory space may take. The search stops as soon as the arena fits.
  std::map<std::uint32_t, std::uint64_t> capacities = {};
  /// A limit on the search, in steps of a few nanoseconds each. The first greedy packing is always finished.
  /// The default grows with the number of buffers, up to a few seconds' worth.
  std::optional<std::uint64_t> effort = std::nullopt;
  progress_observer progress = {};
};

struct arena {
  std::uint32_t space = 0;
  std::uint64_t size = 0;
  /// No plan needs less than this. It is the most bytes that are alive at once, with unavoidable padding, or
  /// the end of the highest fixed buffer if that is more.
  std::uint64_t lower_bound = 0;
  bool fits = true;             ///< False if `size` is above the space's capacity.
  std::uint64_t alignment = 1;  ///< Of its start address: the largest of its buffers'.

  friend bool operator==(const arena&, const arena&) = default;
};

enum class arena_fault : std::uint8_t {
  ends_before_it_begins,
  bad_alignment,
  misaligned,
  overlap,
  too_large
};

constexpr std::string_view reason(arena_fault fault) {
  switch (fault) {
    case arena_fault::ends_before_it_begins:
      return "the buffer ends before it begins";
    case arena_fault::bad_alignment:
      return "the alignment is not a power of two";
    case arena_fault::misaligned:
      return "the fixed offset is not a multiple of the alignment";
    case arena_fault::overlap:
      return "the fixed offset overlaps another fixed buffer that is alive at the same time";
    case arena_fault::too_large:
      return "the sizes, offsets and alignments add up to more than 2^62 bytes";
  }
  return "unknown fault";
}

struct arena_error {
  arena_fault fault{};
  std::optional<std::size_t> buffer = std::nullopt;  ///< Empty if the options are at fault.

  friend bool operator==(const arena_error&, const arena_error&) = default;
};

struct arena_plan {
  /// One for each buffer. Two buffers that are alive together in one space never overlap, whether or not the
  /// arena fits.
  std::vector<std::uint64_t> offsets;
  std::vector<arena> arenas;  ///< In the order of their spaces.
  /// Set if the input is invalid. There are then no offsets and no arenas.
  std::optional<arena_error> error;
  std::uint64_t effort_spent = 0;
};

}  // namespace regraft
