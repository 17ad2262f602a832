// What sinking and hoisting share: the profitability policy and the report.
#pragma once

#include <concepts>
#include <vector>

#include <regraft/ir/effects.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// `policy(op, block)` says whether the op is worth moving to that block. It is offered only legal blocks,
/// the farthest first, and must not edit the IR.
template <class Policy, class Ir>
concept motion_policy = std::predicate<Policy&, op_t<Ir>, block_t<Ir>>;

/// The policy that takes every legal move.
struct always_profitable {
  template <std::copyable... Arguments>
  constexpr bool operator()(const Arguments&... /*arguments*/) const {
    return true;
  }
};

/// What `sink` or `hoist` did. No handle is invalidated.
template <names_handles Ir>
struct motion_report {
  struct moved_op {
    op_t<Ir> op{};
    block_t<Ir> from{};
    block_t<Ir> to{};
    friend bool operator==(const moved_op&, const moved_op&) = default;
  };

  std::vector<moved_op> moved;
  std::vector<moved_op> copies;  ///< New ops; `from` is where the original stood.
  /// The ops that went less far than their uses or operands alone would allow.
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

/// How many places the adapter and the policy may turn down before an op stays where it is. Without a bound,
/// a veto on every op of a deep nest would be quadratic.
inline constexpr int places_offered = 32;

}  // namespace detail

}  // namespace regraft
