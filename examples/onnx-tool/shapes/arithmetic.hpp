// ONNX's elementwise operators on single elements. A result that a runtime might not match is unknown.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "onnx-tool/shapes/facts.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

/// Whether a double holds the integer and all smaller ones. onnxruntime works some integers out in doubles.
inline bool fits_double(number value) {
  constexpr std::int64_t limit = std::int64_t{1} << 53;
  return value.is_known() && -limit < value.get() && value.get() < limit;
}

/// To the precision of a real type.
inline number rounded(double value, int type) {
  const double largest =
      type == TensorProto::FLOAT ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  if (std::isnan(value) || std::abs(value) > largest) return {};
  return from_real(type == TensorProto::FLOAT ? static_cast<float>(value) : value);
}

inline number cast(number value, int from, int to) {
  if (from == to || !value.is_known()) return value;
  if (!is_followed(to)) return {};
  if (to == TensorProto::BOOL) return (is_real(from) ? to_real(value) != 0 : value != 0) ? 1 : 0;
  if (is_real(from)) return is_real(to) ? rounded(to_real(value), to) : fitted(truncated(to_real(value)), to);
  if (to == TensorProto::FLOAT) return from_real(static_cast<float>(value.get()));
  return to == TensorProto::DOUBLE ? from_real(static_cast<double>(value.get())) : fitted(value, to);
}

inline number unary(std::string_view name, int type, number value) {
  if (!value.is_known()) return {};
  if (!is_real(type)) {
    const std::int64_t x = value.get();
    if (name == "Not") return x == 0 ? 1 : 0;
    if (name == "Sign") return std::clamp<std::int64_t>(x, -1, 1);
    if (name == "Relu") return std::max<std::int64_t>(x, 0);
    if (name == "Neg" || name == "Abs") return fitted(name == "Neg" || x < 0 ? 0 - value : value, type);
    return {};
  }
  const double x = to_real(value);
  if (name == "Abs") return rounded(std::abs(x), type);
  if (name == "Ceil") return rounded(std::ceil(x), type);
  if (name == "Floor") return rounded(std::floor(x), type);
  if (name == "Neg") return rounded(-x, type);
  if (name == "Reciprocal" && x != 0) return rounded(1 / x, type);
  if (name == "Relu") return rounded(std::max(x, 0.0), type);
  if (name == "Round") return rounded(std::nearbyint(x), type);
  if (name == "Sqrt") return rounded(std::sqrt(x), type);
  return {};
}

/// Empty if the operator is no comparison.
template <std::totally_ordered Number>
std::optional<bool> compare(std::string_view name, Number a, Number b) {
  if (name == "Equal") return a == b;
  if (name == "Greater") return a > b;
  if (name == "GreaterOrEqual") return a >= b;
  if (name == "Less") return a < b;
  if (name == "LessOrEqual") return a <= b;
  return std::nullopt;
}

/// Unknown unless it is whole, since libraries round powers differently.
inline number whole_power(double base, double exponent) {
  const double power = std::pow(base, exponent);
  return power == std::floor(power) && std::abs(power) < 0x1p53 ? truncated(power) : number{};
}

inline number real_binary(std::string_view name, int type, double a, double b) {
  if (const std::optional<bool> holds = compare(name, a, b)) return *holds ? 1 : 0;
  if (std::isnan(a) || std::isnan(b)) return {};
  if (name == "Add" || name == "Sum") return rounded(a + b, type);
  if (name == "Sub") return rounded(a - b, type);
  if (name == "Mul") return rounded(a * b, type);
  if (name == "Div" && b != 0) return rounded(a / b, type);
  if (name == "FMod") return rounded(std::fmod(a, b), type);
  if (name == "Max") return rounded(std::max(a, b), type);
  if (name == "Min") return rounded(std::min(a, b), type);
  return name == "Pow" ? cast(whole_power(a, b), TensorProto::INT64, type) : number{};
}

inline number integer_binary(std::string_view name, number a, number b) {
  if (const std::optional<bool> holds = compare(name, a, b)) return *holds ? 1 : 0;
  if (name == "Add" || name == "Sum") return a + b;
  if (name == "Sub") return a - b;
  if (name == "Mul") return a * b;
  if (name == "Div") return a / b;
  if (name == "Max" || name == "Or") return std::max(a, b);
  if (name == "Min" || name == "And") return std::min(a, b);
  if (name == "Xor") return a != b ? 1 : 0;
  if (name == "Pow") return whole_power(static_cast<double>(a.get()), static_cast<double>(b.get()));
  if (name == "FMod" && !(fits_double(a) && fits_double(b))) return {};
  const number rest = a - (a / b * b);
  if (name == "FMod" || !rest.is_known() || rest == 0) return rest;
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Both operands have the type. `FMod` is Mod with the dividend's sign.
inline number binary(std::string_view name, int type, number a, number b) {
  if (!a.is_known() || !b.is_known()) return {};
  return is_real(type) ? real_binary(name, type, to_real(a), to_real(b))
                       : fitted(integer_binary(name, a, b), type);
}

}  // namespace regraft::onnx_tool::shapes
