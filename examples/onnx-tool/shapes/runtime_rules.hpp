// Shapes for the operators that onnxruntime's optimiser and quantiser put into a model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "onnx-tool/shapes/standard_rules.hpp"

namespace regraft::onnx_tool::shapes {

inline facts channels_first(const facts& image) {
  require(image.shape.has_value());
  numbers shape = *image.shape;
  insert_at(shape, 1, at(shape, -1));
  shape.pop_back();
  return tensor(image.type, shape);
}

inline bool has_channels_last(const node& n) {
  return n.name.starts_with("Nhwc") || n.integer("channels_last", 0) != 0;
}

inline facts image_of(const node& n) { return has_channels_last(n) ? channels_first(n.in(0)) : n.in(0); }

/// `shape` has its channels second, and the node's own layout is restored.
inline void set_image(node& n, std::optional<numbers> shape) {
  if (shape && has_channels_last(n)) {
    shape->push_back(at(*shape, 1));
    erase_at(*shape, 1);
  }
  n.result().shape = std::move(shape);
}

inline void fused_conv(node& n) {
  const facts& weights = n.in(1);
  set_image(n, shape_as(n, "Conv", {image_of(n), n.name == "NhwcConv" ? channels_first(weights) : weights}));
}

inline void quantized_conv(node& n) {
  n.result().type = n.in(7).type;
  set_image(n, shape_as(n, "Conv", {image_of(n), n.in(3)}));
}

inline void any_pool(node& n) { set_image(n, pooled(n, image_of(n).shape.value_or(numbers{}))); }
inline void global_pool(node& n) { set_image(n, shape_as(n, "GlobalAveragePool", {image_of(n)})); }
inline void matrix_product(node& n) { n.result().shape = shape_as(n, "MatMul", {n.in(0), n.in(1)}); }

inline void fused_matmul(node& n) {
  const auto arranged = [&](std::size_t input, std::string_view batch_flag, std::string_view flag) {
    numbers shape = n.shape(input);
    if (shape.size() > 2 && n.integer(batch_flag, 0) != 0)
      std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
    if (shape.size() > 1 && n.integer(flag, 0) != 0) std::swap(at(shape, -2), at(shape, -1));
    return tensor(0, shape);
  };
  n.result().shape =
      shape_as(n, "MatMul", {arranged(0, "transBatchA", "transA"), arranged(1, "transBatchB", "transB")});
}

/// The weights are packed, and attributes give their shape.
inline void packed_matmul(node& n) {
  numbers shape = n.shape(0);
  at(shape, -1) = n.integer(n.integer("transB", 1) != 0 ? "N" : "K");
  n.result().shape = shape;
}

inline void quantized_gemm(node& n) {
  n.result().type = n.has(8) ? n.in(8).type : TensorProto::FLOAT;
  n.result().shape = shape_as(n, "Gemm", {n.in(0), n.in(3)});
}

/// After the output's scale and zero point, each input comes with its own.
inline void quantized_concat(node& n) {
  n.result().type = n.in(1).type;
  std::vector<facts> parts;
  for (std::size_t i = 2; i < n.inputs.size(); i += 3) parts.push_back(n.in(i));
  n.result().shape = shape_as(n, "Concat", parts);
}

inline void quantized_gather(node& n) {
  n.result().type = n.in(2).type;
  numbers shape = n.shape(0);
  if (n.in(0).type == TensorProto::UINT8) {  // Each byte holds several elements.
    number& packed = at(shape, n.integer("quantize_axis", 1));
    packed = packed * (number{8} / n.integer("bits", 4));
  }
  const auto axis = static_cast<std::ptrdiff_t>(position(n.integer("gather_axis", 0), shape.size()));
  shape.insert(shape.erase(shape.begin() + axis), n.shape(1).begin(), n.shape(1).end());
  n.result().shape = shape;
}

inline void quantized_lstm(node& n) {
  const number directions = n.text("direction", "") == "bidirectional" ? 2 : 1;
  const numbers state{directions, n.extent(0, 1), n.integer("hidden_size")};
  n.result().shape = {n.extent(0, 0), state[0], state[1], state[2]};
  n.set(1, n.in(0).type, state);
  n.set(2, n.in(0).type, state);
}

/// The last output is the sum before normalising. The CPU does not make the statistics between them.
inline void skip_normalization(node& n) {
  same_shape(n);
  n.set(n.name == "SkipGroupNorm" ? 1 : 3, n.in(0).type, n.in(0).shape);
}

inline void embed_normalization(node& n) {
  const int type = n.name == "EmbedLayerNormalization" ? n.in(2).type : TensorProto::FLOAT;
  n.result().type = type;
  n.result().shape = {n.extent(0, 0), n.extent(0, 1), n.extent(2, 1)};
  n.set(1, TensorProto::INT32, numbers{n.extent(0, 0)});
  n.set(2, type, n.result().shape);
}

/// It projects its input with one matrix for queries, keys and values.
inline void projecting_attention(node& n) {
  const bool is_quantized = n.name == "QAttention";
  const int type = n.result().type = n.in(is_quantized ? 3 : 0).type;
  const number hidden = at(n.integers("qkv_hidden_sizes", numbers(3, n.extent(1, 1) / 3)), 2);
  n.result().shape = {n.extent(0, 0), n.extent(0, 1), hidden};
  const number heads = n.integer("num_heads");
  const std::size_t past = is_quantized ? 8 : 4;
  number length = n.has(past) ? n.extent(past, 3) : 0;
  if (n.integer("past_present_share_buffer", 0) == 0) length = length + n.extent(0, 1);
  n.set(1, type, numbers{2, n.extent(0, 0), heads, length, hidden / heads});
}

inline void multi_head_attention(node& n) {
  // An input of rank 5 packs keys and values, and perhaps queries, for each head.
  const auto unpacked = [&](std::size_t input) {
    if (n.rank(input) != 5) return by_heads(n, input, "num_heads");
    return numbers{n.extent(input, 0), n.extent(input, 2), n.extent(input, 1), n.extent(input, 4)};
  };
  const numbers query = unpacked(0);
  numbers key = n.has(1) ? unpacked(1) : query;
  numbers value = n.has(2) ? unpacked(2) : key;
  n.result().shape = {query[0], query[2], query[1] * value[3]};
  // With the past's length as an input, the cache is a buffer of fixed size.
  if (n.has(6)) key[2] = value[2] = n.extent(6, 2) + (n.has(8) ? 0 : key[2]);
  n.set(1, n.in(0).type, key);
  n.set(2, n.in(0).type, value);
  if (!n.has(8)) n.set(3, n.in(0).type, numbers{query[0], query[1], query[2], key[2]});
}

inline void group_query_attention(node& n) {
  const number heads = n.integer("num_heads");
  const number shared_heads = n.integer("kv_num_heads");
  const number head_size = n.extent(0, 2) / (n.has(1) ? heads : heads + (2 * shared_heads));
  n.result().shape = {n.extent(0, 0), n.extent(0, 1), heads * head_size};
  const number total = scalar_of(n.in(6));
  n.set(3, n.in(0).type, numbers{n.extent(0, 0), heads, n.extent(0, 1), total});
  for (const std::size_t output : {1U, 2U}) {
    const bool has_past = n.has(output + 2);
    numbers cache = has_past ? n.shape(output + 2) : numbers{n.extent(0, 0), shared_heads, 0, head_size};
    at(cache, 2) = std::max(at(cache, 2).get(), total.get());
    n.set(output, n.in(has_past ? output + 2 : 0).type, cache);
  }
}

/// The domain `com.microsoft`.
inline const rule_table& runtime_rules() {
  static const rule_table rules{
      {{"BiasAdd", "BiasGelu", "BiasSoftmax", "FastGelu", "Gelu", "GroupNorm", "Inverse", "MoE",
        "QLinearLeakyRelu", "QLinearSigmoid", "QLinearSoftmax", "QMoE", "QuickGelu", "RotaryEmbedding",
        "Trilu"},
       same_shape},
      {{"BiasSplitGelu"},
       [](node& n) { n.result().shape = {n.extent(0, 0), n.extent(0, 1), n.extent(0, 2) / 2}; }},
      {{"SkipGroupNorm", "SkipLayerNormalization", "SkipSimplifiedLayerNormalization"}, skip_normalization},
      {{"EmbedLayerNormalization", "QEmbedLayerNormalization"}, embed_normalization},
      {{"Attention", "QAttention"}, projecting_attention},
      {{"MultiHeadAttention"}, multi_head_attention},
      {{"GroupQueryAttention"}, group_query_attention},
      {{"LinearAttention"}, linear_attention},
      {{"CausalConvWithState"}, causal_conv},
      {{"FusedConv", "NhwcConv"}, fused_conv},
      {{"QLinearConv"}, quantized_conv},
      {{"MaxpoolWithMask", "NhwcMaxPool", "QLinearAveragePool"}, any_pool},
      {{"QLinearGlobalAveragePool"}, global_pool},
      {{"GridSample"}, grid_sample},
      {{"DynamicQuantizeMatMul", "GemmFastGelu"}, matrix_product},
      {{"MatMulInteger16", "MatMulIntegerToFloat"},
       [](node& n) {
         n.result().type = n.has(2) ? n.in(2).type : TensorProto::INT32;
         matrix_product(n);
       }},
      {{"FusedMatMul", "TransposeMatMul"}, fused_matmul},
      {{"MatMulBnb4", "MatMulNBits"}, packed_matmul},
      {{"FusedGemm"}, [](node& n) { n.result().shape = shape_as(n, "Gemm", {n.in(0), n.in(1)}); }},
      {{"QGemm"}, quantized_gemm},
      {{"QLinearAdd", "QLinearMul"}, [](node& n) { n.result().shape = broadcast(n.shape(0), n.shape(3)); }},
      {{"QLinearWhere"},
       [](node& n) {
         n.result().type = n.in(1).type;
         n.result().shape = broadcast(n.shape(0), broadcast(n.shape(1), n.shape(4)));
       }},
      {{"QLinearConcat"}, quantized_concat},
      {{"GatherBlockQuantized"}, quantized_gather},
      {{"DynamicQuantizeLSTM"}, quantized_lstm},
      {{"QuantizeLinear"}, quantize},
      {{"DequantizeLinear"}, dequantize}};
  return rules;
}

/// Channels are padded to whole blocks, of 4, 8 or 16 as the processor suits.
inline void reorder_input(node& n) {
  numbers shape = image_of(n).shape.value_or(numbers{});
  if (number& channels = at(shape, 1); channels / 16 * 16 != channels) channels = {};
  n.result().shape = shape;
}

inline void reorder_output(node& n) {
  numbers shape = n.shape(0);
  at(shape, 1) = n.integer("channels");
  set_image(n, shape);
}

inline void blocked_upsample(node& n) {
  numbers shape = n.shape(0);
  for (std::int64_t i = 0; i < std::ssize(shape); ++i)
    at(shape, i) = at(shape, i) * at(n.integers("scales"), i);
  n.result().shape = shape;
}

/// The domain `com.microsoft.nchwc`, of images whose channels lie in blocks.
inline const rule_table& blocked_layout_rules() {
  static const rule_table rules{{{"Conv"}, fused_conv},
                                {{"AveragePool", "MaxPool"}, any_pool},
                                {{"GlobalAveragePool", "GlobalMaxPool"}, global_pool},
                                {{"ReorderInput"}, reorder_input},
                                {{"ReorderOutput"}, reorder_output},
                                {{"Upsample"}, blocked_upsample}};
  return rules;
}

}  // namespace regraft::onnx_tool::shapes
