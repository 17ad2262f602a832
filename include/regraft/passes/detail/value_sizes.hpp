// The sizes of values as a pass sees them, and the option `dim`.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <regraft/ir/sizes.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

inline constexpr option dim_option{.name = "dim",
                                   .kind = option_kind::list,
                                   .fallback = "",
                                   .help = "Extents of dynamic dimensions: NAME=N for one, N for all others",
                                   .binds_dimensions = true};

template <class Host>
concept host_knows_sizes = requires(Host& tool, value_t<ir_t<Host>> value, const dimension_values& bound) {
  { tool.size_in_bytes(value, bound) } -> std::convertible_to<std::optional<std::uint64_t>>;
};

template <class Host>
concept host_guesses_sizes = requires(Host& tool, value_t<ir_t<Host>> value) { tool.size_of(value); };

template <class Host>
concept has_sizes = host_knows_sizes<Host> || supplies::size_in_bytes<ir_t<Host>> || host_guesses_sizes<Host>;

/// The host's answer, or else the adapter's.
template <host Host>
std::optional<std::uint64_t> known_size(Host& tool, value_t<ir_t<Host>> value,
                                        const dimension_values& bound) {
  if constexpr (host_knows_sizes<Host>) {
    if (const std::optional<std::uint64_t> size = tool.size_in_bytes(value, bound)) return size;
  }
  return ir_traits<ir_t<Host>>::size_in_bytes(tool.ir(), value, bound);
}

}  // namespace regraft::passes::detail
