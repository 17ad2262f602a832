// Takes defaults from the linked ONNX's schemas, but for those that it is too old to know or only describes.
#include "onnx-tool/attribute_defaults.hpp"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <regraft/adapters/onnx/protos.hpp>
#include <regraft/passes/name_list.hpp>

namespace regraft::onnx_tool {
namespace {

struct later_default {
  passes::name_list ops;
  std::int64_t since;
  std::string_view name;
  /// Empty if the operator lost the attribute.
  std::optional<attribute_contents::item> value;
};

/// What opsets 18 to 27 added or changed.
const std::vector<later_default>& later_defaults() {
  using list = passes::name_list;
  constexpr std::int64_t zero = 0;
  constexpr std::int64_t one = 1;
  static const std::vector<later_default> rows{
      {list{"AffineGrid"}, 20, "align_corners", zero},
      {list{"Attention"}, 23, "is_causal", zero},
      {list{"Attention"}, 23, "qk_matmul_output_mode", zero},
      {list{"Attention"}, 23, "softcap", 0.0F},
      {list{"Cast,CastLike"}, 24, "round_mode", "up"},
      {list{"Cast,CastLike,QuantizeLinear"}, 19, "saturate", one},
      {list{"CausalConvWithState"}, 27, "activation", "none"},
      {list{"CumProd"}, 26, "exclusive", zero},
      {list{"CumProd"}, 26, "reverse", zero},
      {list{"DFT"}, 20, "axis", std::nullopt},
      {list{"DeformConv"}, 19, "group", one},
      {list{"DeformConv"}, 19, "offset_group", one},
      {list{"DequantizeLinear"}, 23, "output_dtype", zero},
      {list{"DequantizeLinear,QuantizeLinear"}, 21, "block_size", zero},
      {list{"Gelu"}, 20, "approximate", "none"},
      {list{"GridSample"}, 20, "mode", "linear"},
      {list{"GroupNormalization"}, 21, "stash_type", one},
      {list{"GroupNormalization,RMSNormalization"}, 18, "epsilon", 1e-5F},
      {list{"ImageDecoder"}, 20, "pixel_format", "RGB"},
      {list{"LinearAttention"}, 27, "chunk_size", std::int64_t{64}},
      {list{"LinearAttention"}, 27, "scale", 0.0F},
      {list{"LinearAttention"}, 27, "update_rule", "gated_delta"},
      {list{"LpPool"}, 18, "ceil_mode", zero},
      {list{"QuantizeLinear"}, 21, "output_dtype", zero},
      {list{"QuantizeLinear"}, 23, "precision", zero},
      {list{"RMSNormalization"}, 23, "axis", -one},
      {list{"RMSNormalization"}, 23, "stash_type", one},
      {list{"Range"}, 27, "stash_type", one},
      {list{"Reduce*"}, 18, "noop_with_empty_axes", zero},
      {list{"Resize"}, 18, "antialias", zero},
      {list{"Resize"}, 18, "keep_aspect_ratio_policy", "stretch"},
      {list{"RotaryEmbedding"}, 23, "interleaved", zero},
      {list{"RotaryEmbedding"}, 23, "rotary_embedding_dim", zero},
      {list{"Swish"}, 24, "alpha", 1.0F},
      {list{"TensorScatter"}, 24, "axis", std::int64_t{-2}},
      {list{"TensorScatter"}, 24, "mode", "linear"}};
  return rows;
}

attribute_contents repeated(std::size_t count, std::int64_t item) {
  return {std::vector<attribute_contents::item>(count, item), true};
}

/// The schemas give these only in words, since they have an entry for each axis.
std::optional<attribute_contents> default_by_rank(const onnx::NodeProto& node, std::string_view name,
                                                  std::size_t rank) {
  if (node.op_type() == "Transpose" && name == "perm") {
    attribute_contents reversed{.is_list = true};
    while (rank > 0) reversed.items.emplace_back(static_cast<std::int64_t>(--rank));
    return reversed;
  }
  constexpr auto windowed =
      std::to_array<std::string_view>({"AveragePool", "Conv", "ConvInteger", "ConvTranspose", "DeformConv",
                                       "LpPool", "MaxPool", "QLinearConv"});
  if (rank < 3 || std::ranges::count(windowed, node.op_type()) == 0) return std::nullopt;
  if (name == "strides" || name == "dilations") return repeated(rank - 2, 1);
  const auto implies_pads = [](const onnx::AttributeProto& each) {
    return each.name() == "output_shape" || (each.name() == "auto_pad" && each.s().starts_with("SAME"));
  };
  if (name == "pads" && std::ranges::none_of(node.attribute(), implies_pads))
    return repeated(2 * (rank - 2), 0);
  return std::nullopt;
}

}  // namespace

std::optional<attribute_contents> default_attribute(const onnx::NodeProto& node, std::int64_t opset,
                                                    std::string_view name, std::optional<std::size_t> rank) {
  const std::string domain = node.domain() == "ai.onnx" ? "" : node.domain();
  if (domain.empty()) {
    for (const later_default& row : later_defaults()) {
      if (row.name != name || row.since > opset || !row.ops.matches(node.op_type())) continue;
      return row.value ? std::optional{attribute_contents{{*row.value}}} : std::nullopt;
    }
    if (auto list = rank ? default_by_rank(node, name, *rank) : std::nullopt) return list;
  }
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(node.op_type(), static_cast<int>(opset), domain);
  if (schema == nullptr) return std::nullopt;
  const auto declared = schema->attributes().find(std::string{name});
  return declared != schema->attributes().end() ? onnx_attribute_contents(declared->second.default_value)
                                                : std::nullopt;
}

}  // namespace regraft::onnx_tool
