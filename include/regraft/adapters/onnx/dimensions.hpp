// Turns the dimensions and element types that an ONNX model declares into numbers.
#pragma once

#include <onnx/onnx_pb.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include <regraft/adapters/onnx/detail/extent_formula.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft {

/// The width in bits of a `TensorProto::DataType`. Empty for strings, and for types that are newer than ONNX
/// 1.22.
constexpr std::optional<std::uint64_t> onnx_element_bits(int type) {
  // clang-format off
  constexpr auto bits = std::to_array<std::uint64_t>({
      0, 32, 8, 8, 16, 16, 32, 64,   // None, float, uint8, int8, uint16, int16, int32, int64.
      0, 8, 16, 64, 32, 64,          // String, bool, float16, double, uint32, uint64.
      64, 128, 16, 8, 8, 8, 8,       // Two complex types, bfloat16, four floats of 8 bits.
      4, 4, 4, 8, 2, 2});            // Uint4, int4, float4e2m1, float8e8m0, uint2, int2.
  // clang-format on
  const auto index = static_cast<std::size_t>(type);
  return index < bits.size() && bits[index] != 0 ? std::optional{bits[index]} : std::nullopt;
}

/// The name of a `TensorProto::DataType`, such as the `float` in `tensor(float)`. Empty for types that are
/// newer than ONNX 1.22.
constexpr std::optional<std::string_view> onnx_element_name(int type) {
  // clang-format off
  constexpr auto names = std::to_array<std::string_view>({
      "float", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool", "float16", "double",
      "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8e4m3fn", "float8e4m3fnuz",
      "float8e5m2", "float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0", "uint2", "int2"});
  // clang-format on
  const std::size_t index = static_cast<std::size_t>(type) - 1;
  return index < names.size() ? std::optional{names[index]} : std::nullopt;
}

/// Gives the extents of a model's declared dimensions.
///
/// A catch-all binding, such as `--dim 64`, applies only to the dimensions of the model's inputs, since a
/// caller chooses those. A name that first appears inside the model, such as `unk__3`, stands for a number
/// that the model computes.
class onnx_dimensions {
 public:
  explicit onnx_dimensions(const ::ONNX_NAMESPACE::ModelProto& model) {
    for (const auto& input : model.graph().input()) {
      for (const auto& each : input.type().tensor_type().shape().dim()) {
        if (is_name(each.dim_param())) input_names_.insert(each.dim_param());
      }
    }
  }

  /// `of_input` says that the dimension is in the type of one of the model's inputs. A name that is a formula
  /// of other names, such as "past + seq", is evaluated unless it is bound itself.
  [[nodiscard]] std::optional<std::uint64_t> extent(
      const ::ONNX_NAMESPACE::TensorShapeProto::Dimension& dimension, bool of_input,
      const dimension_values& bound) const {
    if (dimension.has_dim_value() && dimension.dim_value() >= 0)
      return static_cast<std::uint64_t>(dimension.dim_value());
    const std::string& name = dimension.dim_param();
    if (!is_name(name)) return of_input ? bound.find({}) : std::nullopt;
    const auto lookup = [&](std::string_view each) {
      return bound.bindings().contains(each) || input_names_.contains(each) ? bound.find(each) : std::nullopt;
    };
    if (!bound.bindings().contains(name) && name.find_first_of("+-*/%(") != std::string::npos) {
      if (const auto value = detail::onnx_ir::extent_formula{name, lookup}.evaluate()) return value;
    }
    return lookup(name);
  }

 private:
  /// Some exporters write one of these for every dimension that they do not know.
  static bool is_name(std::string_view text) {
    return !text.empty() && text != "?" && text != "None" && text != "-1";
  }

  std::set<std::string, std::less<>> input_names_;
};

}  // namespace regraft
