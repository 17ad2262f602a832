// The laws that an adapter must keep and that no concept can check, and the report on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/readable.hpp>

namespace regraft::testing {

/// A violation's message states its law in words, and docs/adapters.md lists them all.
enum class law : std::uint8_t {
  // Reading
  one_parent,
  one_definition,
  operands_in_scope,
  successors_in_region,
  facts_hold,
  stable_handles,
  indexed_agrees,
  // Navigation
  parents_agree,
  definitions_agree,
  uses_agree,
  cursor_agrees,
  // Editing
  move_moves,
  set_use_sets,
  clone_is_deep,
  erase_erases,
  function_fits,
  wrapper_fits,
  inputs_are_added,
  // Value flow, calls and lists
  links_fit,
  calls_fit,
  sameness_holds,
  lists_follow_slots,
  functions_merge,
  loops_carry,
  // Storage and explicit order
  storage_fits,
  accesses_fit,
  conflicts_agree,
  order_holds,
  // Sizes, and claims of purity
  sizes_are_known,
  claims_hold,
};

template <readable_ir Ir>
struct conformance_report {
  struct finding {
    law broken{};
    std::string_view member;     ///< The adapter's member that gave the wrong answer, or made the wrong edit.
    std::optional<op_t<Ir>> op;  ///< The op at fault, or the nearest one. Empty if there is none.
    std::string message;         ///< All of that in one line, with what was seen.
  };

  /// The first that was found. Checking stops there, since later answers would build on it.
  std::optional<finding> violation;
  /// The laws that were checked. Which those are depends on the adapter's concepts and on the sample.
  std::vector<law> checked;

  [[nodiscard]] bool has_checked(law wanted) const { return std::ranges::count(checked, wanted) != 0; }

  /// The violation's message. Empty if the adapter passed.
  [[nodiscard]] std::string message() const { return violation ? violation->message : std::string{}; }
};

}  // namespace regraft::testing
