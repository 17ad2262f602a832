// What running an op may do, and when two ops must keep their order because of it.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace regraft {

/// Up to 32 classes of state, a bit each. The adapter chooses their meaning; two classes never overlap.
using resource_set = std::uint32_t;

inline constexpr resource_set all_resources = ~resource_set{0};

/// The effects of one op. The default value describes a pure op.
struct op_effects {
  resource_set reads = 0;
  /// Freeing and input/output count as writes.
  resource_set writes = 0;
  /// Undefined for some inputs, as a division is. The op may be skipped, but never run where it did not.
  bool may_trap = false;
  /// May end the program or unwind, or never return, in a way that the program relies on: an assert does.
  bool may_exit = false;
  /// Each run yields something with its own identity, so runs cannot be merged or repeated.
  bool allocates = false;
  /// Must stay under exactly the conditions that guard it, as a subgroup shuffle must.
  bool convergent = false;
  /// The effects of the ops in its regions count too. False for an op that holds code without running it,
  /// such as a function.
  bool includes_regions = true;

  friend constexpr bool operator==(const op_effects&, const op_effects&) = default;

  /// Adds what `other` may do.
  constexpr op_effects& operator|=(const op_effects& other) {
    reads |= other.reads;
    writes |= other.writes;
    may_trap = may_trap || other.may_trap;
    may_exit = may_exit || other.may_exit;
    allocates = allocates || other.allocates;
    convergent = convergent || other.convergent;
    return *this;
  }
};

/// The effects of an op that nobody described.
inline constexpr op_effects unknown_effects{.reads = all_resources,
                                            .writes = all_resources,
                                            .may_trap = true,
                                            .may_exit = true,
                                            .allocates = true,
                                            .convergent = true};

/// A predicate for the ops that a user declares to have no effects of their own. It receives an op's
/// `purity_name`, and what `is_described` says of that op when no claim is in force.
using purity_claim = std::function<bool(std::string_view op_name, bool is_described)>;

/// Nothing can tell whether the op ran, except by using its results.
constexpr bool is_skippable(const op_effects& effects) { return effects.writes == 0 && !effects.may_exit; }

/// The op's results depend on its operands alone, and it changes nothing. It may still trap.
constexpr bool is_effect_free(const op_effects& effects) {
  return is_skippable(effects) && effects.reads == 0 && !effects.allocates;
}

/// The op may also run where it did not before.
constexpr bool is_speculatable(const op_effects& effects) {
  return is_effect_free(effects) && !effects.may_trap && !effects.convergent;
}

namespace detail {

/// Effects as plain reads and writes. One extra class stands for "the program is still running": an exit
/// writes it, and whatever an exit guards reads it. So asserts need no rule of their own.
struct footprint {
  static constexpr std::uint64_t running = std::uint64_t{1} << 32U;

  std::uint64_t reads;
  std::uint64_t writes;

  constexpr explicit footprint(const op_effects& effects)
      : reads(effects.reads | (effects.may_trap || effects.convergent || effects.writes != 0 ? running : 0)),
        writes(effects.writes | (effects.may_exit ? running : 0)) {}

  /// The classes on which the two ops conflict.
  [[nodiscard]] constexpr std::uint64_t clash(const footprint& other) const {
    return (writes & (other.reads | other.writes)) | (reads & other.writes);
  }
};

}  // namespace detail

/// Whether two ops with these effects must keep their order.
constexpr bool interfere(const op_effects& a, const op_effects& b) {
  return detail::footprint{a}.clash(detail::footprint{b}) != 0;
}

}  // namespace regraft
