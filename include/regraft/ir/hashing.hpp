// Hashes of handles, and of sequences of them, for a table that is keyed by more than one handle.
#pragma once

#include <bit>
#include <cstdint>

#include <regraft/ir/handles.hpp>

namespace regraft {

/// The adapter's hash of a handle. It may be an address, so no result may depend on its order.
template <names_handles Ir, handle Handle>
std::uint64_t handle_hash(Handle key) {
  return hash_t<Ir, Handle>{}(key);
}

/// Combines a running hash with one more word. `boost::hash_combine` is not used, because its header in Boost
/// 1.74 draws a deprecation warning from clang.
[[nodiscard]] constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t word) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  return (std::rotl(hash, 23) ^ word) * odd;
}

}  // namespace regraft
