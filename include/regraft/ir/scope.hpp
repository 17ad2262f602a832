// What a transform or an analysis covers.
#pragma once

#include <optional>
#include <vector>

#include <regraft/ir/readable.hpp>

namespace regraft {

/// A region and all under it, or `whole_program`: every root that exists when the call starts.
template <names_handles Ir>
using scope_t = std::optional<region_t<Ir>>;

inline constexpr std::nullopt_t whole_program = std::nullopt;

/// The regions that a scope stands for. It is a copy, since a transform may add roots.
template <readable_ir Ir>
std::vector<region_t<Ir>> regions_of(Ir& ir, scope_t<Ir> scope) {
  if (scope) return {*scope};
  std::vector<region_t<Ir>> roots;
  for (const region_t<Ir> root : ir.roots()) roots.push_back(root);
  return roots;
}

}  // namespace regraft
