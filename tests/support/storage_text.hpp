// An adapter's answers about storage as text, so that one expectation serves every host.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <regraft/ir/navigation.hpp>

namespace regraft::test {

/// The kinds along the chain from `v`: `view allocation`.
template <readable_ir Ir>
std::string storage_text(Ir& ir, value_t<Ir> v) {
  constexpr std::array names{"unknown", "allocation", "external", "view", "in_place"};
  std::string text;
  for (auto step = ir.storage_of(v);; step = ir.storage_of(step.base)) {
    text.append(names.at(static_cast<std::size_t>(step.kind)));
    if (step.kind != storage_kind::view && step.kind != storage_kind::in_place) return text;
    text.append(" ");
  }
}

/// Each access as `r` or `w` and the first operand that holds its buffer: `r0 w1`.
template <readable_ir Ir>
std::string accesses_text(Ir& ir, op_t<Ir> op) {
  std::vector<storage_access_t<Ir>> accesses;
  ir.storage_accesses(op, accesses);
  const auto operands = to_vector<value_t<Ir>>(ir.operands(op));
  std::string text;
  for (const auto& [buffer, writes] : accesses) {
    text.append(text.empty() ? "" : " ").append(writes ? "w" : "r");
    text.append(std::to_string(std::ranges::find(operands, buffer) - operands.begin()));
  }
  return text;
}

}  // namespace regraft::test
