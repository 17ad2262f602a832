// The standard operators that are known to compute their results from their operands, and do nothing else.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace regraft::detail::onnx_ir {

/// The last opset of the default domain that the adapter's lists were checked against.
inline constexpr std::int64_t newest_opset = 27;

inline bool is_default_domain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

/// A standard domain is not enough: exporters and runtimes put operators of their own there, such as ATen.
inline bool is_plain_operator(std::string_view domain, std::string_view name) {
  // clang-format off
  static constexpr auto standard = std::to_array<std::string_view>({
      "Abs", "Acos", "Acosh", "Add", "AffineGrid", "And", "ArgMax", "ArgMin", "Asin", "Asinh", "Atan",
      "Atanh", "Attention", "AveragePool", "BatchNormalization", "BitCast", "BitShift", "BitwiseAnd",
      "BitwiseNot", "BitwiseOr", "BitwiseXor", "BlackmanWindow", "Cast", "CastLike", "CausalConvWithState",
      "Ceil", "Celu", "CenterCropPad", "Clip", "Col2Im", "Compress", "Concat", "ConcatFromSequence",
      "Constant", "ConstantOfShape", "Conv", "ConvInteger", "ConvTranspose", "Cos", "Cosh", "CumProd",
      "CumSum", "DFT", "DeformConv", "DepthToSpace", "DequantizeLinear", "Det", "Div",
      "DynamicQuantizeLinear", "Einsum", "Elu", "Equal", "Erf", "Exp", "Expand", "EyeLike", "Flatten",
      "Floor", "GRU", "Gather", "GatherElements", "GatherND", "Gelu", "Gemm", "GlobalAveragePool",
      "GlobalLpPool", "GlobalMaxPool", "Greater", "GreaterOrEqual", "GridSample", "GroupNormalization",
      "HammingWindow", "HannWindow", "HardSigmoid", "HardSwish", "Hardmax", "Identity", "ImageDecoder",
      "InstanceNormalization", "IsInf", "IsNaN", "LRN", "LSTM", "LayerNormalization", "LeakyRelu", "Less",
      "LessOrEqual", "LinearAttention", "Log", "LogSoftmax", "LpNormalization", "LpPool", "MatMul",
      "MatMulInteger", "Max", "MaxPool", "MaxRoiPool", "MaxUnpool", "Mean", "MeanVarianceNormalization",
      "MelWeightMatrix", "Min", "Mish", "Mod", "Mul", "Neg", "NegativeLogLikelihoodLoss",
      "NonMaxSuppression", "NonZero", "Not", "OneHot", "Optional", "OptionalGetElement",
      "OptionalHasElement", "Or", "PRelu", "Pad", "Pow", "QLinearConv", "QLinearMatMul", "QuantizeLinear",
      "RMSNormalization", "RNN", "Range", "Reciprocal", "ReduceL1", "ReduceL2", "ReduceLogSum",
      "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum",
      "ReduceSumSquare", "RegexFullMatch", "Relu", "Reshape", "Resize", "ReverseSequence", "RoiAlign",
      "RotaryEmbedding", "Round", "STFT", "Scatter", "ScatterElements", "ScatterND", "Selu", "SequenceAt",
      "SequenceConstruct", "SequenceEmpty", "SequenceErase", "SequenceInsert", "SequenceLength", "Shape",
      "Shrink", "Sigmoid", "Sign", "Sin", "Sinh", "Size", "Slice", "Softmax", "SoftmaxCrossEntropyLoss",
      "Softplus", "Softsign", "SpaceToDepth", "Split", "SplitToSequence", "Sqrt", "Squeeze", "StringConcat",
      "StringNormalizer", "StringSplit", "Sub", "Sum", "Swish", "Tan", "Tanh", "TensorScatter",
      "TfIdfVectorizer", "ThresholdedRelu", "Tile", "TopK", "Transpose", "Trilu", "Unique", "Unsqueeze",
      "Upsample", "Where", "Xor"});
  static constexpr auto classical = std::to_array<std::string_view>({
      "ArrayFeatureExtractor", "Binarizer", "CastMap", "CategoryMapper", "DictVectorizer",
      "FeatureVectorizer", "Imputer", "LabelEncoder", "LinearClassifier", "LinearRegressor", "Normalizer",
      "OneHotEncoder", "SVMClassifier", "SVMRegressor", "Scaler", "TreeEnsemble", "TreeEnsembleClassifier",
      "TreeEnsembleRegressor", "ZipMap"});
  // clang-format on
  static_assert(std::ranges::is_sorted(standard) && std::ranges::is_sorted(classical));
  if (is_default_domain(domain)) return std::ranges::binary_search(standard, name);
  if (domain == "ai.onnx.ml") return std::ranges::binary_search(classical, name);
  return domain == "ai.onnx.preview.training" && (name == "Adagrad" || name == "Adam" || name == "Momentum");
}

inline bool is_random_operator(std::string_view name) {
  return name == "Bernoulli" || name == "Multinomial" || name == "RandomNormal" ||
         name == "RandomNormalLike" || name == "RandomUniform" || name == "RandomUniformLike";
}

}  // namespace regraft::detail::onnx_ir
