// The constraint rules of ONNX's operators, for every opset up to 27, and of common ones of onnxruntime.
#pragma once

#include <string_view>

#include <regraft/analysis/constraint_table.hpp>

namespace regraft {
namespace detail {

inline void add_onnx_arithmetic(constraint_table& table) {
  using namespace common_rules;
  table.add(
      "",
      "Abs Acos Acosh Add And Asin Asinh Atan Atanh BitCast BitShift BitwiseAnd BitwiseNot BitwiseOr "
      "BitwiseXor Cast Ceil Cos Cosh Div Equal Exp Floor Greater GreaterOrEqual Identity IsInf IsNaN Less "
      "LessOrEqual Log Max Mean Min Mod Mul Neg Not Or Pow Reciprocal Relu Round Sign Sin Sinh Sqrt "
      "StringConcat Sub Sum Tan Where Xor",
      elementwise);
  table.add("", "Clip CumProd CumSum ScatterElements ScatterND Scatter",
            {.rank = "r-", .shape = "s-", .form = rule_form::broadcast, .folds = true});
  table.add("", "CastLike",
            {.rank = "r-", .shape = "s-", .value = "v-", .form = rule_form::broadcast, .folds = true});
  table.add("", "EyeLike",
            {.rank = "-", .shape = "s", .value = "s", .form = rule_form::broadcast, .folds = true});
  table.add(
      "",
      "BatchNormalization Celu DequantizeLinear DynamicQuantizeLinear Elu Erf Gelu GroupNormalization "
      "HardSigmoid HardSwish Hardmax InstanceNormalization LRN LayerNormalization LeakyRelu LogSoftmax "
      "LpNormalization MeanVarianceNormalization Mish QuantizeLinear RMSNormalization "
      "RegexFullMatch ReverseSequence RotaryEmbedding Selu Shrink Sigmoid Softmax Softplus Softsign Swish "
      "Tanh TensorScatter ThresholdedRelu Trilu",
      like_first);
  table.add(
      "",
      "ArgMax ArgMin Attention AveragePool CausalConvWithState DeformConv DepthToSpace Det Einsum "
      "GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample LinearAttention LpPool MaxPool MaxRoiPool "
      "NegativeLogLikelihoodLoss RoiAlign SoftmaxCrossEntropyLoss SpaceToDepth TfIdfVectorizer",
      from_shapes);
  // onnxruntime also broadcasts the data to the slope.
  table.add("", "PRelu", {.rank = "r", .shape = "s", .form = rule_form::broadcast});
  table.add("", "Conv ConvInteger ConvTranspose Gemm MatMul MatMulInteger", {.rank = "rr-", .shape = "ss-"});
  table.add("", "QLinearConv QLinearMatMul", {.rank = "r--r-", .shape = "s--s-"});
  table.add("", "GRU LSTM RNN", {.rank = "-", .shape = "sss-"});
  // Axes may repeat, so their number does not fix the rank.
  table.add("", "ReduceMax ReduceMin ReduceProd ReduceSum", {.rank = "rv", .shape = "sv", .folds = true});
  table.add("", "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare",
            {.rank = "rv", .shape = "sv"});

  table.add("", "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike",
            {.rank = "r", .shape = "s", .value = ""});
  table.add("", "Dropout",
            {.rank = "r-", .shape = "s-", .form = rule_form::broadcast, .may_read_state = true});
}

inline void add_onnx_shapes(constraint_table& table) {
  using namespace common_rules;
  table.add("", "Constant", fixed_shape);
  table.add("", "Shape", shape_query);
  table.add("", "Size", size_query);
  table.add("", "Concat Flatten Gather GatherElements Transpose", rearranging);
  table.add("", "GatherND", {.rank = "rs", .shape = "s", .folds = true});
  table.add("", "Slice Split Tile", resizing);
  table.add("", "CenterCropPad DFT Resize TopK Upsample", {.rank = "r-", .shape = "sv"});
  // An extent of 0 or -1 is taken from the data's shape.
  table.add("", "Reshape", {.rank = "-s", .shape = "sv", .folds = true});
  table.add("", "Expand Unsqueeze", {.rank = "rs", .shape = "sv", .folds = true});
  // With no axes it drops every extent of 1.
  table.add("", "Squeeze", {.rank = "sv", .shape = "sv", .folds = true});
  table.add("", "ConstantOfShape", {.rank = "s", .folds = true});
  table.add("", "Range", {.rank = "-", .folds = true});
  table.add("", "Pad", {.rank = "r-", .shape = "sv-v", .folds = true});
  table.add("", "OneHot", {.rank = "r-", .shape = "sv-"});
  table.add("", "AffineGrid Col2Im", {.rank = "-s-", .shape = "sv"});
  table.add("", "MaxUnpool", {.rank = "r-s", .shape = "s-v"});
  table.add("", "BlackmanWindow HammingWindow HannWindow", {.rank = "-"});
  table.add("", "MelWeightMatrix", {.rank = "-", .shape = "vv-"});
  table.add("", "STFT", {.rank = "-", .shape = "svsv"});

  table.add("", "ImageDecoder NonMaxSuppression NonZero", {.rank = "-", .data_dependent = true});
  table.add("", "StringNormalizer StringSplit Unique", {.rank = "r", .data_dependent = true});
  table.add("", "Compress", {.rank = "r-", .shape = "sv", .data_dependent = true});
}

/// The rank of a sequence or an optional is how many tensors it holds, and the rank of each.
inline void add_onnx_containers(constraint_table& table) {
  table.add("", "ConcatFromSequence Optional OptionalGetElement SequenceConstruct SequenceEmpty",
            common_rules::rearranging);
  table.add("", "OptionalHasElement SequenceLength",
            {.rank = "-", .shape = "-", .value = "r", .folds = true});
  table.add("", "SequenceAt SequenceErase", {.rank = "rv", .shape = "sv", .folds = true});
  table.add("", "SequenceInsert", {.rank = "rrv", .shape = "ssv", .folds = true});
  table.add("", "SplitToSequence", {.rank = "sv", .shape = "sv", .folds = true});
}

inline void add_onnx_other_domains(constraint_table& table) {
  using namespace common_rules;
  table.add(
      "ai.onnx.ml.",
      "ArrayFeatureExtractor Binarizer CategoryMapper DictVectorizer FeatureVectorizer Imputer "
      "LabelEncoder LinearClassifier LinearRegressor Normalizer OneHotEncoder SVMClassifier SVMRegressor "
      "Scaler TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor",
      from_shapes);
  table.add("ai.onnx.ml.", "ZipMap", {.rank = "s", .shape = "s"});
  table.add("ai.onnx.ml.", "CastMap", {.rank = "-", .data_dependent = true});
  table.add("ai.onnx.preview.", "FlexAttention training.Adagrad training.Adam training.Momentum",
            from_shapes);

  // onnxruntime puts these into ONNX's own domain.
  table.add("", "MemcpyFromHost MemcpyToHost SimplifiedLayerNormalization", like_first);
  constexpr std::string_view microsoft = "com.microsoft.";
  table.add(microsoft,
            "BiasAdd BiasSoftmax DequantizeLinear FastGelu Gelu GroupNorm Inverse MoE QLinearLeakyRelu "
            "QLinearSigmoid QLinearSoftmax QMoE QuantizeLinear QuickGelu RotaryEmbedding SkipGroupNorm "
            "SkipLayerNormalization SkipSimplifiedLayerNormalization Trilu",
            like_first);
  table.add(
      microsoft,
      "BiasGelu BiasSplitGelu CDist CausalConvWithState DynamicQuantizeLSTM DynamicQuantizeMatMul "
      "EmbedLayerNormalization FusedConv FusedGemm FusedMatMul FusedMatMulActivation GatherBlockQuantized "
      "GemmFastGelu GemmFloat8 GridSample LinearAttention MatMulBnb4 MatMulInteger16 MatMulIntegerToFloat "
      "MatMulNBits MurmurHash3 NhwcConv NhwcFusedConv NhwcMaxPool QAttention QEmbedLayerNormalization "
      "QGemm QLinearAdd QLinearAveragePool QLinearConcat QLinearConv QLinearGlobalAveragePool QLinearMul "
      "QLinearWhere TransposeMatMul",
      from_shapes);
  // The one operand whose value is needed is a sequence length, which may size the caches or the scores.
  table.add(microsoft, "Attention GroupQueryAttention", {.rank = "r", .shape = "ssssssvs"});
  table.add(microsoft, "MultiHeadAttention", {.rank = "r", .shape = "ssssssssvs"});
  table.add(microsoft, "GatherND", {.rank = "rs", .shape = "s", .folds = true});
  table.add(microsoft, "ExpandDims", resizing);
  table.add(microsoft, "Pad", {.rank = "r-", .shape = "sv-", .folds = true});
  table.add(microsoft, "Range", {.rank = "-", .folds = true});
  table.add(microsoft, "RelativePositionBias", {.rank = "-", .shape = "sv"});
  table.add(microsoft, "CropAndResize", {.rank = "-", .shape = "sssv"});
  table.add(microsoft, "Unique", {.rank = "r", .data_dependent = true});
  // An empty input gains no dimension for the tokens.
  table.add(microsoft, "Tokenizer", {.rank = "s", .data_dependent = true});
}

}  // namespace detail

/// Ops are named as in ONNX's text syntax: `Relu`, `com.microsoft.Gelu`. An operand that was an attribute in
/// an older opset is simply not there.
inline void add_onnx_rules(constraint_table& table) {
  detail::add_onnx_arithmetic(table);
  detail::add_onnx_shapes(table);
  detail::add_onnx_containers(table);
  detail::add_onnx_other_domains(table);
  table.add("", "If", {.form = rule_form::choice});
  table.add("", "Loop", {.form = rule_form::stacking_loop});
  table.add("", "Scan SequenceMap", {.form = rule_form::slicing_loop});
}

}  // namespace regraft
