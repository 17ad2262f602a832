// The bytes that a value takes, by the type that the model declares for it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/adapters/onnx/dimensions.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft::detail::onnx_ir {

class declared_sizes {
 public:
  /// The model has been read. No transform changes its inputs.
  explicit declared_sizes(const tables& in) : dimensions_(*in.model) {
    if (in.roots.empty()) return;
    const graph& main = *in.roots.front();
    for (const value* input : std::span{main.arguments}.first(main.input_count)) inputs_.insert(input);
  }

  [[nodiscard]] std::optional<std::uint64_t> of(const value* v, const dimension_values& bound) const {
    if (v == nullptr || v->name.empty()) return 0;
    const pb::TypeProto* type = declared_type(*v);
    if (type == nullptr || !type->tensor_type().has_shape()) return std::nullopt;
    const std::optional<std::uint64_t> bits = onnx_element_bits(type->tensor_type().elem_type());
    std::vector<std::uint64_t> extents;
    // All are asked for, so that an observer of the bindings learns every name.
    for (const auto& each : type->tensor_type().shape().dim()) {
      if (const auto extent = dimensions_.extent(each, inputs_.contains(v), bound))
        extents.push_back(*extent);
    }
    if (!bits || std::ssize(extents) != type->tensor_type().shape().dim_size()) return std::nullopt;
    return dense_size_in_bytes(*bits, extents);
  }

 private:
  onnx_dimensions dimensions_;
  std::unordered_set<const value*> inputs_;
};

}  // namespace regraft::detail::onnx_ir
