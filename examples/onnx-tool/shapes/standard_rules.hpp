// Which rule gives the outputs of each standard operator. One that is not listed takes the linked ONNX's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "onnx-tool/shapes/folding.hpp"
#include "onnx-tool/shapes/layout_rules.hpp"
#include "onnx-tool/shapes/library_rules.hpp"
#include "onnx-tool/shapes/network_rules.hpp"
#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/sequence_rules.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

inline void same_shape(node& n) { n.result().shape = n.in(0).shape; }
inline void broadcast_pair(node& n) { n.result().shape = broadcast(n.shape(0), n.shape(1)); }

inline void constant(node& n) {
  require(n.attributes.size() == 1);
  const auto& [key, value] = *n.attributes.begin();
  numbers elements = n.integers("value_ints");
  for (const float each : value->floats()) elements.push_back(from_real(each));
  if (key == "value") n.result() = facts_of(value->t());
  if (key == "value_int") n.result() = tensor(TensorProto::INT64, numbers{}, numbers{value->i()});
  if (key == "value_float")
    n.result() = tensor(TensorProto::FLOAT, numbers{}, numbers{from_real(value->f())});
  if (key == "value_ints" || key == "value_floats") {
    const int type = key == "value_ints" ? TensorProto::INT64 : TensorProto::FLOAT;
    n.result() = tensor(type, numbers{std::ssize(elements)}, elements);
  }
  if (key == "value_string") n.set(0, TensorProto::STRING, numbers{});
  if (key == "value_strings") n.set(0, TensorProto::STRING, numbers{value->strings_size()});
  if (const auto& sparse = value->sparse_tensor(); key == "sparse_value")
    n.set(0, sparse.values().data_type(), numbers(sparse.dims().begin(), sparse.dims().end()));
}

inline void shape_of(node& n) {
  n.set(0, TensorProto::INT64, numbers(1));
  const numbers& shape = n.shape(0);
  const stride part = cut(std::ssize(shape), n.integer("start", 0), n.integer("end", std::ssize(shape)), 1);
  const auto first = shape.begin() + part.first.get();
  n.result() = tensor(TensorProto::INT64, numbers{part.count}, numbers(first, first + part.count.get()));
}

inline void size_of(node& n) {
  n.set(0, TensorProto::INT64, numbers{});
  n.result().elements = {product(n.shape(0))};
}

/// Its size depends on the data, which is known for a small constant.
inline void non_zero(node& n) {
  n.set(0, TensorProto::INT64, numbers(2));
  require(n.rank(0) > 0);
  n.result().shape = {std::ssize(n.shape(0)), number{}};
  require(n.in(0).elements.has_value());
  number count = 0;
  for (const number each : n.elements(0)) count = count + cast(each, n.in(0).type, TensorProto::BOOL);
  at(*n.result().shape, 1) = count;
}

inline void dropout(node& n) {
  same_shape(n);
  n.set(1, n.opset < 10 ? n.in(0).type : TensorProto::BOOL, n.in(0).shape);
}

inline void identity(node& n) { n.result() = n.in(0); }

inline const rule_table& standard_rules() {
  static const rule_table rules{
      {{"BitwiseNot", "CumProd", "Gelu", "GroupNormalization", "HardSwish", "MeanVarianceNormalization",
        "Mish", "RotaryEmbedding", "Swish", "TensorScatter"},
       same_shape},
      {{"BitwiseAnd", "BitwiseOr", "BitwiseXor", "StringConcat"}, broadcast_pair},
      {{"GreaterOrEqual", "LessOrEqual"},
       [](node& n) {
         n.result().type = TensorProto::BOOL;
         broadcast_pair(n);
       }},
      // onnxruntime also stretches the input to fit the slope.
      {{"PRelu"}, [](node& n) { n.opset < 7 ? same_shape(n) : broadcast_pair(n); }},
      {{"RegexFullMatch"}, [](node& n) { n.set(0, TensorProto::BOOL, n.in(0).shape); }},
      {{"BitCast", "Cast"}, [](node& n) { n.set(0, static_cast<int>(n.integer("to", 0)), n.in(0).shape); }},
      {{"CastLike"}, [](node& n) { n.set(0, n.in(1).type, n.in(0).shape); }},
      {{"Expand"}, [](node& n) { n.result().shape = broadcast(n.shape(0), n.elements(1)); }},
      {{"Identity", "Optional", "OptionalGetElement"}, identity},
      {{"OptionalHasElement"}, [](node& n) { n.set(0, TensorProto::BOOL, numbers{}); }},
      {{"Constant"}, constant},
      {{"Shape"}, shape_of},
      {{"Size"}, size_of},
      {{"NonZero"}, non_zero},
      {{"Dropout"}, dropout},
      {{"Reshape"}, reshape},
      {{"Squeeze"}, squeeze},
      {{"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin",
        "ReduceProd", "ReduceSum", "ReduceSumSquare"},
       reduce},
      {{"ArgMax", "ArgMin"}, reduce_to_index},
      {{"Slice"}, slice},
      {{"Split"}, split},
      {{"Pad"}, pad},
      {{"CenterCropPad"}, center_crop_pad},
      {{"OneHot"}, one_hot},
      {{"Range"}, range},
      {{"Einsum"}, einsum},
      {{"AveragePool", "LpPool", "MaxPool"}, pool},
      {{"MaxUnpool"}, max_unpool},
      {{"ConvTranspose"}, conv_transpose},
      {{"Resize", "Upsample"}, resize},
      {{"GridSample"}, grid_sample},
      {{"AffineGrid"}, affine_grid},
      {{"Col2Im"}, col2im},
      {{"DeformConv"}, deform_conv},
      {{"DFT"}, dft},
      {{"STFT"}, stft},
      {{"Attention"}, attention},
      {{"LinearAttention"}, linear_attention},
      {{"CausalConvWithState"}, causal_conv},
      // onnxruntime puts the last of these in the default domain.
      {{"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"}, layer_normalization},
      {{"QuantizeLinear"}, quantize},
      {{"DequantizeLinear"}, dequantize},
      {{"SequenceConstruct", "SequenceEmpty"}, construct_sequence},
      {{"SequenceInsert"}, insert_item},
      {{"SequenceErase"}, erase_item},
      {{"SequenceAt"}, item_at},
      {{"SequenceLength"}, sequence_length},
      {{"SplitToSequence"}, split_to_sequence},
      {{"ConcatFromSequence"}, concat_from_sequence}};
  return rules;
}

/// The first output has the type of the first input, unless the rule says otherwise.
inline void apply_own_rule(rule apply, node& n) {
  if (n.has(0)) n.result().type = n.in(0).type;
  apply(n);
}

inline void apply_standard_rule(node& n) {
  // The last one that these rules were compared with.
  constexpr std::int64_t newest_opset = 27;
  require(n.opset <= newest_opset);
  const rule own = standard_rules().find(n.name);
  own != nullptr ? apply_own_rule(own, n) : apply_library_rule(n);
  fold(n);
}

}  // namespace regraft::onnx_tool::shapes
