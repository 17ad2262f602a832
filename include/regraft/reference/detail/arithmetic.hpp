// The meaning of the integer ops of `arith`, for the interpreter.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace regraft::reference::detail {

/// An integer of 1 to 64 bits, with no sign of its own.
struct integer {
  std::uint64_t bits = 0;
  unsigned width = 64;

  [[nodiscard]] std::uint64_t as_unsigned() const { return bits << (64 - width) >> (64 - width); }
  [[nodiscard]] std::int64_t as_signed() const {
    return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
  }
  /// The form in which the interpreter keeps it: signed, except that `true` is 1.
  [[nodiscard]] std::int64_t canonical() const { return width == 1 ? -as_signed() : as_signed(); }
};

/// Empty unless the type is `index` or a signless integer of at most 64 bits.
inline std::optional<unsigned> integer_width(std::string_view type) {
  if (type == "index") return 64;
  if (!type.starts_with('i')) return std::nullopt;
  unsigned width = 0;
  const auto [end, error] = std::from_chars(&type.front() + 1, &type.back() + 1, width);
  if (error != std::errc{} || end != &type.back() + 1 || width == 0 || width > 64) return std::nullopt;
  return width;
}

/// `predicate` is the number that `arith.cmpi` stores. Empty if it is none of the ten.
inline std::optional<bool> compare(std::int64_t predicate, integer a, integer b) {
  if (predicate < 0 || predicate > 9) return std::nullopt;
  const auto order = predicate >= 6 ? a.as_unsigned() <=> b.as_unsigned() : a.as_signed() <=> b.as_signed();
  if (predicate < 2) return std::is_eq(order) == (predicate == 0);
  const bool or_equal = predicate % 2 == 1;
  const bool less = (predicate - 2) % 4 < 2;
  return std::is_eq(order) ? or_equal : std::is_lt(order) == less;
}

/// The result of a binary op, or why it has none.
struct computed {
  std::uint64_t bits = 0;
  std::string_view undefined{};
};

inline computed divide_signed(std::string_view name, integer a, integer b) {
  const std::int64_t x = a.as_signed();
  const std::int64_t y = b.as_signed();
  if (y == -1) {
    if (name == "remsi") return {0};
    if (x != 0 && integer{0 - a.bits, a.width}.as_signed() == x) return {0, "signed division overflows"};
  }
  std::int64_t result = name == "remsi" ? x % y : x / y;
  const bool positive = (x < 0) == (y < 0);
  if (x % y != 0 && name == "ceildivsi" && positive) ++result;
  if (x % y != 0 && name == "floordivsi" && !positive) --result;
  return {static_cast<std::uint64_t>(result)};
}

inline std::optional<computed> divide(std::string_view name, integer a, integer b) {
  const bool is_signed = name == "divsi" || name == "remsi" || name == "ceildivsi" || name == "floordivsi";
  if (!is_signed && name != "divui" && name != "remui" && name != "ceildivui") return std::nullopt;
  const std::uint64_t x = a.as_unsigned();
  const std::uint64_t y = b.as_unsigned();
  if (y == 0) return computed{0, "division by zero"};
  if (is_signed) return divide_signed(name, a, b);
  if (name == "remui") return computed{x % y};
  return computed{(x / y) + (name == "ceildivui" && x % y != 0 ? 1 : 0)};
}

/// `name` has no `arith.` prefix. Empty if it is no binary integer op.
///
/// An overlong shift is poison, which may be computed as long as it is not used; here it shifts all bits out.
inline std::optional<computed> compute(std::string_view name, integer a, integer b) {
  const std::uint64_t x = a.as_unsigned();
  const std::uint64_t y = b.as_unsigned();
  if (name == "addi") return computed{x + y};
  if (name == "subi") return computed{x - y};
  if (name == "muli") return computed{x * y};
  if (name == "andi") return computed{x & y};
  if (name == "ori") return computed{x | y};
  if (name == "xori") return computed{x ^ y};
  if (name == "minui") return computed{std::min(x, y)};
  if (name == "maxui") return computed{std::max(x, y)};
  if (name == "minsi") return computed{a.as_signed() < b.as_signed() ? x : y};
  if (name == "maxsi") return computed{a.as_signed() < b.as_signed() ? y : x};
  if (name == "shli") return computed{y < a.width ? x << y : 0};
  if (name == "shrui") return computed{y < a.width ? x >> y : 0};
  if (name == "shrsi") {
    return computed{static_cast<std::uint64_t>(a.as_signed() >> std::min<std::uint64_t>(y, 63))};
  }
  return divide(name, a, b);
}

}  // namespace regraft::reference::detail
