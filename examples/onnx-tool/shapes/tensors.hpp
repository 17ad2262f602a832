// Facts from ONNX's tensors and types, and back.
#pragma once

#include <onnx/onnx_pb.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "onnx-tool/shapes/facts.hpp"

namespace regraft::onnx_tool::shapes {

using onnx::TensorProto;

inline bool is_signed(int type) {
  return type == TensorProto::INT8 || type == TensorProto::INT16 || type == TensorProto::INT32 ||
         type == TensorProto::INT64;
}

/// The types whose elements are followed.
inline bool is_followed(int type) {
  return is_real(type) || is_signed(type) || type == TensorProto::BOOL || type == TensorProto::UINT8 ||
         type == TensorProto::UINT16 || type == TensorProto::UINT32 || type == TensorProto::UINT64;
}

/// Unknown if an integer of the type cannot hold it.
inline number fitted(number value, int type) {
  if (!value.is_known() || type == TensorProto::INT64) return value;
  const std::uint64_t bits = onnx_element_bits(type).value_or(1) - (is_signed(type) ? 1 : 0);
  if (value.get() < 0 && !is_signed(type)) return {};
  const auto magnitude = static_cast<std::uint64_t>(value.get() < 0 ? ~value.get() : value.get());
  return bits == 64 || magnitude >> bits == 0 ? value : number{};
}

inline numbers raw_elements(const std::string& bytes, int type) {
  const std::size_t width = onnx_element_bits(type).value_or(8) / 8;
  numbers elements;
  for (std::size_t start = 0; start + width <= bytes.size(); start += width) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < width; ++i)
      word |= std::uint64_t{static_cast<unsigned char>(bytes[start + i])} << (8 * i);
    const std::size_t spare = is_signed(type) ? 64 - (8 * width) : 0;
    const std::int64_t whole = static_cast<std::int64_t>(word << spare) >> spare;
    if (type == TensorProto::FLOAT) {
      elements.push_back(from_real(std::bit_cast<float>(static_cast<std::uint32_t>(word))));
    } else {
      elements.push_back(type == TensorProto::DOUBLE ? whole : fitted(whole, type));
    }
  }
  return elements;
}

/// Elements in an external file stay unknown.
inline facts facts_of(const TensorProto& stored) {
  facts known = tensor(stored.data_type(), numbers(stored.dims().begin(), stored.dims().end()));
  forget_nonsense(known);
  if (!is_small(known) || !is_followed(known.type) || stored.data_location() == TensorProto::EXTERNAL)
    return known;
  // A real that decides a shape is one of a few scales. Longer lists are weights.
  if (is_real(known.type) && product(*known.shape).get() > 16) return known;
  numbers& elements = known.elements.emplace(raw_elements(stored.raw_data(), known.type));
  for (const float each : stored.float_data()) elements.push_back(from_real(each));
  for (const double each : stored.double_data()) elements.push_back(from_real(each));
  elements.insert(elements.end(), stored.int32_data().begin(), stored.int32_data().end());
  elements.insert(elements.end(), stored.int64_data().begin(), stored.int64_data().end());
  for (const std::uint64_t each : stored.uint64_data())
    elements.push_back(fitted(static_cast<std::int64_t>(each), known.type));
  forget_nonsense(known);
  return known;
}

inline facts facts_of(const onnx::TypeProto& type) {
  facts known = tensor(type.tensor_type().elem_type(), std::nullopt);
  if (!type.tensor_type().has_shape()) return known;
  numbers& shape = known.shape.emplace();
  for (const auto& each : type.tensor_type().shape().dim())
    shape.push_back(each.has_dim_value() ? each.dim_value() : number{});
  forget_nonsense(known);
  return known;
}

inline onnx::TypeProto type_proto(const facts& known) {
  onnx::TypeProto type;
  type.mutable_tensor_type()->set_elem_type(known.type);
  if (!known.shape) return type;
  onnx::TensorShapeProto& shape = *type.mutable_tensor_type()->mutable_shape();
  for (const number extent : *known.shape) {
    auto& added = *shape.add_dim();
    if (extent.is_known()) added.set_dim_value(extent.get());
  }
  return type;
}

/// Empty unless every element is known, and of a type that ONNX's shape inference reads.
inline std::optional<TensorProto> tensor_proto(const facts& known) {
  if (!known.elements || !all_known(*known.elements)) return std::nullopt;
  if (!is_real(known.type) && known.type != TensorProto::INT32 && known.type != TensorProto::INT64)
    return std::nullopt;
  TensorProto stored;
  stored.set_data_type(known.type);
  for (const number extent : *known.shape) stored.add_dims(extent.get());
  for (const number each : *known.elements) {
    if (known.type == TensorProto::FLOAT) stored.add_float_data(static_cast<float>(to_real(each)));
    if (known.type == TensorProto::DOUBLE) stored.add_double_data(to_real(each));
    if (known.type == TensorProto::INT32) stored.add_int32_data(static_cast<std::int32_t>(each.get()));
    if (known.type == TensorProto::INT64) stored.add_int64_data(each.get());
  }
  return stored;
}

}  // namespace regraft::onnx_tool::shapes
