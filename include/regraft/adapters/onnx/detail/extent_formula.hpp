// Evaluates the formulas that exporters write as the names of dimensions, such as "past + seq".
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

namespace regraft::detail::onnx_ir {

/// Reads SymPy's notation: + - * / // % **, brackets, and floor, ceiling, Mod, Min and Max. `/` is exact.
template <std::invocable<std::string_view> Lookup>
class extent_formula {
 public:
  /// `lookup(name)` gives an optional extent.
  extent_formula(std::string_view text, Lookup lookup) : rest_(text), lookup_(std::move(lookup)) {}

  /// Empty unless the whole text is a formula whose names all have extents, and its value is an extent.
  std::optional<std::uint64_t> evaluate() {
    if (rest_.size() > longest) return std::nullopt;
    const fraction value = sum();
    skip_spaces();
    if (failed_ || !rest_.empty() || value.bottom != 1 || value.top < 0) return std::nullopt;
    return static_cast<std::uint64_t>(value.top);
  }

 private:
  /// Bounds the recursion.
  static constexpr std::size_t longest = 400;
  /// Below this, a sum of two products fits in 64 bits.
  static constexpr std::int64_t limit = std::int64_t{1} << 31;

  struct fraction {
    std::int64_t top = 0;
    std::int64_t bottom = 1;
  };

  fraction fail() {
    failed_ = true;
    return {};
  }

  fraction reduced(std::int64_t top, std::int64_t bottom) {
    if (bottom == 0) return fail();
    const std::int64_t common = std::gcd(top, bottom) * (bottom < 0 ? -1 : 1);
    const fraction value{top / common, bottom / common};
    return -limit < value.top && value.top < limit && value.bottom < limit ? value : fail();
  }

  static fraction negated(fraction a) { return {-a.top, a.bottom}; }
  static fraction floor(fraction a) { return {(a.top / a.bottom) - (a.top % a.bottom < 0 ? 1 : 0)}; }
  static bool less(fraction a, fraction b) { return a.top * b.bottom < b.top * a.bottom; }
  fraction plus(fraction a, fraction b) {
    return reduced((a.top * b.bottom) + (b.top * a.bottom), a.bottom * b.bottom);
  }
  fraction times(fraction a, fraction b) { return reduced(a.top * b.top, a.bottom * b.bottom); }
  fraction over(fraction a, fraction b) { return reduced(a.top * b.bottom, a.bottom * b.top); }
  fraction modulo(fraction a, fraction b) { return plus(a, negated(times(b, floor(over(a, b))))); }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    if (failed_ || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  fraction sum() {
    for (fraction value = product();;) {
      if (take("+")) {
        value = plus(value, product());
      } else if (take("-")) {
        value = plus(value, negated(product()));
      } else {
        return value;
      }
    }
  }

  fraction product() {
    for (fraction value = factor();;) {
      if (take("*")) {
        value = times(value, factor());
      } else if (take("//")) {
        value = floor(over(value, factor()));
      } else if (take("/")) {
        value = over(value, factor());
      } else if (take("%")) {
        value = modulo(value, factor());
      } else {
        return value;
      }
    }
  }

  fraction factor() {
    if (take("-")) return negated(factor());
    const fraction base = term();
    if (!take("**")) return base;
    const fraction exponent = factor();
    if (exponent.bottom != 1 || exponent.top < 0 || exponent.top > 31) return fail();
    fraction power{1};
    for (std::int64_t i = 0; i < exponent.top; ++i) power = times(power, base);
    return power;
  }

  fraction term() {
    if (take("(")) return closed(sum());
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" +-*/%(),"));
    if (failed_ || word.empty()) return fail();
    rest_.remove_prefix(word.size());
    if (word.find_first_not_of("0123456789") == std::string_view::npos) {
      fraction number;
      for (const char digit : word) number = reduced((number.top * 10) + (digit - '0'), 1);
      return number;
    }
    if (take("(")) return closed(call(word));
    const std::optional<std::uint64_t> extent = lookup_(word);
    return extent && std::cmp_less(*extent, limit) ? fraction{static_cast<std::int64_t>(*extent)} : fail();
  }

  fraction closed(fraction value) { return take(")") ? value : fail(); }

  fraction call(std::string_view function) {
    fraction value = sum();
    if (function == "floor") return floor(value);
    if (function == "ceiling" || function == "ceil") return negated(floor(negated(value)));
    if (function == "Mod") return take(",") ? modulo(value, sum()) : fail();
    const bool is_max = function == "Max" || function == "max";
    if (!is_max && function != "Min" && function != "min") return fail();
    while (take(",")) {
      if (const fraction other = sum(); less(value, other) == is_max) value = other;
    }
    return value;
  }

  std::string_view rest_;
  Lookup lookup_;
  bool failed_ = false;
};

}  // namespace regraft::detail::onnx_ir
