// What one run of the interpreter did: how it ended, its results, and its effects in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::reference {

enum class outcome : std::uint8_t {
  returned,
  failed_assert,  ///< Defined behaviour, which a transform must keep.
  trapped,        ///< Undefined behaviour: a division by zero, an access out of bounds or to a dead cell.
  out_of_steps,   ///< The limit on steps, depth or memory was reached.
  cannot_run,     ///< The program is malformed, or uses something that the interpreter does not know.
};

enum class event_kind : std::uint8_t {
  store,       ///< The values are the cell, the element's offset in it, and what was stored.
  call,        ///< Of a declaration. The values are the arguments.
  unknown_op,  ///< The values are the operands.
};

/// One effect. Cells (allocations) are numbered from 0 as they first appear in an event, so moving an
/// allocation changes no event.
struct event {
  event_kind kind{};
  std::string name;  ///< Of the callee or the op.
  std::vector<std::int64_t> values;

  friend bool operator==(const event&, const event&) = default;
};

/// Integers are given as signed, except that `true` is 1.
struct execution {
  outcome end = outcome::returned;
  std::vector<std::int64_t> results;
  std::vector<event> effects;
  std::string cause;  ///< Why it did not return. For an assert, its message.
  position where;     ///< The op at which it ended, if it did not return.
  std::size_t steps = 0;
};

namespace detail {

inline std::string list_text(std::span<const std::int64_t> values) {
  std::string text = "(";
  for (const std::int64_t number : values)
    text.append(text.size() > 1 ? ", " : "").append(std::to_string(number));
  return text.append(")");
}

}  // namespace detail

/// `print(7)`.
inline std::string to_string(const event& effect) { return effect.name + detail::list_text(effect.values); }

/// One line: `print(7); returned (1, 2)`, or `trapped: division by zero`.
inline std::string to_string(const execution& run) {
  std::string text;
  for (const event& effect : run.effects) text.append(to_string(effect)).append("; ");
  switch (run.end) {
    case outcome::returned:
      return text.append("returned ").append(detail::list_text(run.results));
    case outcome::failed_assert:
      return text.append("failed an assert: ").append(run.cause);
    case outcome::trapped:
      return text.append("trapped: ").append(run.cause);
    case outcome::out_of_steps:
      return text.append("gave up: ").append(run.cause);
    case outcome::cannot_run:
      break;
  }
  return text.append("cannot run: ").append(run.cause);
}

}  // namespace regraft::reference
