// Refusals in a form that a test can compare.
#pragma once

#include <vector>

#include <regraft/ir/refusal.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::test {

inline std::vector<refusal_kind> kinds_of(const std::vector<refusal<reference::op*>>& refusals) {
  std::vector<refusal_kind> kinds;
  kinds.reserve(refusals.size());
  for (const auto& refused : refusals) kinds.push_back(refused.kind);
  return kinds;
}

}  // namespace regraft::test
