// The operators that onnxruntime 1.26 adds to ONNX's, by what they do.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <regraft/adapters/onnx/detail/operator_names.hpp>

namespace regraft::detail::onnx_ir {

inline constexpr std::string_view microsoft_domain = "com.microsoft";
/// Of the operators on blocked channels, which onnxruntime's optimiser leaves in the models that it saves.
inline constexpr std::string_view blocked_domain = "com.microsoft.nchwc";

/// Those that compute their results from their operands and do nothing else, whatever their attributes.
///
/// EPContext and Snpe are in no list: each runs a compiled program, which may do anything.
inline bool is_plain_runtime_operator(std::string_view domain, std::string_view name) {
  // clang-format off
  static constexpr auto microsoft = std::to_array<std::string_view>({
      "AttnLSTM", "BiasAdd", "BiasGelu", "BiasSoftmax", "BiasSplitGelu", "BifurcationDetector", "CDist",
      "CausalConvWithState", "ComplexMul", "ComplexMulConj", "ConvTransposeWithDynamicPads", "CropAndResize",
      "DecoderAttention", "DequantizeBFP", "DequantizeLinear", "DequantizeWithOrder", "DynamicQuantizeLSTM",
      "DynamicQuantizeMatMul", "DynamicTimeWarping", "EmbedLayerNormalization", "ExpandDims", "FastGelu",
      "FusedConv", "FusedGemm", "FusedMatMul", "FusedMatMulActivation", "GatedRelativePositionBias",
      "GatherBlockQuantized", "GatherND", "Gelu", "GemmFastGelu", "GemmFloat8", "GemmaRotaryEmbedding",
      "GridSample", "GroupNorm", "Inverse", "Irfft", "IsAllFinite", "LinearAttention", "LongformerAttention",
      "MatMulBnb4", "MatMulFpQ4", "MatMulInteger16", "MatMulIntegerToFloat", "MatMulNBits", "MaxpoolWithMask",
      "MoE", "MulInteger", "MurmurHash3", "NGramRepeatBlock", "NhwcConv", "NhwcFusedConv", "NhwcMaxPool",
      "PackedAttention", "PackedMultiHeadAttention", "Pad", "QEmbedLayerNormalization", "QGemm", "QLinearAdd",
      "QLinearAveragePool", "QLinearConcat", "QLinearConv", "QLinearGlobalAveragePool", "QLinearLeakyRelu",
      "QLinearMul", "QLinearReduceMean", "QLinearSigmoid", "QLinearSoftmax", "QLinearWhere", "QMoE",
      "QOrderedAttention", "QOrderedGelu", "QOrderedLayerNormalization", "QOrderedLongformerAttention",
      "QOrderedMatMul", "QuantizeBFP", "QuantizeLinear", "QuantizeWithOrder", "QuickGelu", "Range",
      "ReduceSumInteger", "RelativePositionBias", "RemovePadding", "RestorePadding", "Rfft",
      "RotaryEmbedding", "SampleOp", "SkipGroupNorm", "SkipLayerNormalization",
      "SkipSimplifiedLayerNormalization", "SparseToDenseMatMul", "Tokenizer", "TorchEmbedding",
      "TransposeMatMul", "Trilu", "UnfoldTensor", "Unique", "WordConvEmbedding"});
  static constexpr auto blocked = std::to_array<std::string_view>({
      "AveragePool", "Conv", "GlobalAveragePool", "GlobalMaxPool", "MaxPool", "ReorderInput", "ReorderOutput",
      "Upsample"});
  static constexpr auto in_default_domain = std::to_array<std::string_view>({
      "Affine", "Crop", "DynamicSlice", "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh",
      "SimplifiedLayerNormalization"});
  // clang-format on
  static_assert(std::ranges::is_sorted(microsoft) && std::ranges::is_sorted(blocked) &&
                std::ranges::is_sorted(in_default_domain));
  if (domain == microsoft_domain) return std::ranges::binary_search(microsoft, name);
  if (domain == blocked_domain) return std::ranges::binary_search(blocked, name);
  return is_default_domain(domain) && std::ranges::binary_search(in_default_domain, name);
}

/// Operators of `com.microsoft` that exchange data with other processes, which must all run them in one
/// order.
inline bool is_collective_operator(std::string_view name) {
  // clang-format off
  static constexpr auto names = std::to_array<std::string_view>({
      "AllGather", "AllReduce", "AllToAll", "DistributedExpand", "DistributedMatMul", "DistributedReduceMax",
      "DistributedReduceMean", "DistributedReduceSum", "DistributedReshape", "DistributedSlice",
      "DistributedSqueeze", "DistributedUnsqueeze", "ShardedMoE"});
  // clang-format on
  static_assert(std::ranges::is_sorted(names));
  return std::ranges::binary_search(names, name);
}

/// Operators of `com.microsoft` that generate a sequence by running their subgraphs, token by token.
inline bool is_generating_operator(std::string_view name) {
  return name == "BeamSearch" || name == "GreedySearch" || name == "Sampling" || name == "WhisperBeamSearch";
}

}  // namespace regraft::detail::onnx_ir
