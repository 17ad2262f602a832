// What is certain about a value before the model runs: its type, its shape and, if it is small, its elements.
#pragma once

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/dimensions.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft::onnx_tool::shapes {

/// Ends a rule that needs a fact which is missing, or that finds its node malformed. What it has concluded
/// until then holds.
struct not_known : std::exception {};

inline void require(bool holds) {
  if (!holds) throw not_known{};
}

/// An integer that may be unknown. Arithmetic that overflows gives an unknown one.
class number {
 public:
  number() = default;
  number(std::int64_t value) : value_(value) {}

  [[nodiscard]] bool is_known() const { return value_.has_value(); }
  [[nodiscard]] std::int64_t get() const {
    require(is_known());
    return *value_;
  }

  /// These compare what is known, so two unknown numbers are equal.
  auto operator<=>(const number&) const = default;

  friend number operator+(number a, number b) {
    std::int64_t sum = 0;
    return a.value_ && b.value_ && !__builtin_add_overflow(*a.value_, *b.value_, &sum) ? sum : number{};
  }
  friend number operator-(number a, number b) {
    std::int64_t rest = 0;
    return a.value_ && b.value_ && !__builtin_sub_overflow(*a.value_, *b.value_, &rest) ? rest : number{};
  }
  friend number operator*(number a, number b) {
    std::int64_t all = 0;
    return a.value_ && b.value_ && !__builtin_mul_overflow(*a.value_, *b.value_, &all) ? all : number{};
  }
  /// Rounds towards zero.
  friend number operator/(number a, number b) {
    if (!a.value_ || !b.value_ || *b.value_ == 0) return {};
    return *b.value_ == -1 ? 0 - a : *a.value_ / *b.value_;
  }

 private:
  std::optional<std::int64_t> value_;
};

using numbers = std::vector<number>;

inline bool all_known(std::span<const number> list) { return std::ranges::all_of(list, &number::is_known); }

inline number product(std::span<const number> list) {
  if (std::ranges::count(list, number{0}) > 0) return 0;
  number all = 1;
  for (const number each : list) all = all * each;
  return all;
}

inline number divide_up(number a, number b) { return (a + b - 1) / b; }

/// An index into `count` things, which counts from the end if it is negative.
inline std::size_t position(std::int64_t index, std::size_t count) {
  const auto size = static_cast<std::int64_t>(count);
  require(-size <= index && index < size);
  return static_cast<std::size_t>(index < 0 ? index + size : index);
}

inline number& at(numbers& list, std::int64_t index) { return list[position(index, list.size())]; }
inline number at(const numbers& list, std::int64_t index) { return list[position(index, list.size())]; }

inline void insert_at(numbers& list, std::int64_t index, number added) {
  list.insert(list.begin() + static_cast<std::ptrdiff_t>(position(index, list.size() + 1)), added);
}

inline void erase_at(numbers& list, std::int64_t index) {
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(position(index, list.size())));
}

/// The elements of a float or double tensor are kept as the bits of doubles.
inline bool is_real(int type) {
  return type == onnx::TensorProto::FLOAT || type == onnx::TensorProto::DOUBLE;
}
inline number from_real(double value) { return std::bit_cast<std::int64_t>(value); }
inline double to_real(number bits) { return std::bit_cast<double>(bits.get()); }

/// Rounds towards zero.
inline number truncated(double value) {
  return -0x1p63 <= value && value < 0x1p63 ? static_cast<std::int64_t>(value) : number{};
}

/// The limits keep the work for one node small, whatever the model.
inline constexpr std::int64_t most_elements = 1024;
inline constexpr std::size_t most_axes = 64;

struct tensor_facts {
  /// A `TensorProto::DataType`, or 0.
  int type = 0;
  /// Empty if the rank is unknown.
  std::optional<numbers> shape{};
  /// In row-major order. Only with a type and a whole shape.
  std::optional<numbers> elements{};

  auto operator<=>(const tensor_facts&) const = default;
};

/// Of a tensor or a sequence. An optional value that is surely there has the facts of its content.
struct facts : tensor_facts {
  /// For a sequence whose length is known.
  std::optional<std::vector<tensor_facts>> items{};

  auto operator<=>(const facts&) const = default;
};

inline facts tensor(int type, std::optional<numbers> shape, std::optional<numbers> elements = {}) {
  return {{type, std::move(shape), std::move(elements)}};
}

/// The only element.
inline number scalar_of(const facts& value) {
  return value.elements && value.elements->size() == 1 ? value.elements->front() : number{};
}

inline bool has_whole_shape(const tensor_facts& value) { return value.shape && all_known(*value.shape); }

/// Whether it surely has no elements.
inline bool is_empty(const tensor_facts& value) { return value.shape && product(*value.shape) == 0; }

inline bool is_small(const tensor_facts& value) {
  if (!has_whole_shape(value)) return false;
  const number count = product(*value.shape);
  return count.is_known() && count.get() <= most_elements;
}

/// Forgets what a rule made of a malformed node, such as a negative extent.
inline void forget_nonsense(tensor_facts& value) {
  if (value.shape && value.shape->size() > most_axes) value.shape.reset();
  if (value.shape) {
    std::ranges::replace_if(
        *value.shape, [](number each) { return each.is_known() && each.get() < 0; }, number{});
  }
  if (value.elements && (!is_small(value) || product(*value.shape) != std::ssize(*value.elements)))
    value.elements.reset();
}

/// What holds for a value that may be either.
inline tensor_facts join(const tensor_facts& a, const tensor_facts& b) {
  if (a == b) return a;
  tensor_facts both{a.type == b.type ? a.type : 0};
  if (!a.shape || !b.shape || a.shape->size() != b.shape->size()) return both;
  both.shape = a.shape;
  for (std::size_t i = 0; i < a.shape->size(); ++i) {
    if ((*a.shape)[i] != (*b.shape)[i]) (*both.shape)[i] = {};
  }
  return both;
}

inline facts join(const facts& a, const facts& b) {
  facts both{join(static_cast<const tensor_facts&>(a), b)};
  if (!a.items || !b.items || a.items->size() != b.items->size()) return both;
  both.items = a.items;
  for (std::size_t i = 0; i < a.items->size(); ++i) (*both.items)[i] = join((*a.items)[i], (*b.items)[i]);
  return both;
}

/// What holds for a shape that is both. Empty if none is.
inline std::optional<numbers> meet(numbers a, const numbers& b) {
  if (a.size() != b.size()) return std::nullopt;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!a[i].is_known()) a[i] = b[i];
    if (b[i].is_known() && a[i] != b[i]) return std::nullopt;
  }
  return a;
}

inline std::optional<std::uint64_t> bytes_of(const tensor_facts& value) {
  const std::optional<std::uint64_t> bits = onnx_element_bits(value.type);
  if (bits && is_empty(value)) return 0;
  if (!bits || !has_whole_shape(value)) return std::nullopt;
  std::vector<std::uint64_t> extents;
  for (const number each : *value.shape) extents.push_back(static_cast<std::uint64_t>(each.get()));
  return dense_size_in_bytes(*bits, extents);
}

/// A sequence takes what its tensors do.
inline std::optional<std::uint64_t> bytes_of(const facts& value) {
  if (!value.items) return bytes_of(static_cast<const tensor_facts&>(value));
  std::uint64_t sum = 0;
  for (const tensor_facts& item : *value.items) {
    const std::optional<std::uint64_t> bytes = bytes_of(item);
    if (!bytes || __builtin_add_overflow(sum, *bytes, &sum)) return std::nullopt;
  }
  return sum;
}

}  // namespace regraft::onnx_tool::shapes
