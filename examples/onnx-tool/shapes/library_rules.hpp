// Runs the linked ONNX's shape inference on one node, unless it would crash or the node is newer than it.
#pragma once

#include <onnx/defs/schema.h>
#include <onnx/defs/shape_inference.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

class library_context final : public onnx::InferenceContext {
 public:
  explicit library_context(const node& n) : node_(n), data_(n.inputs.size()), outputs_(n.outputs.size()) {
    for (const facts* input : n.inputs)
      types_.push_back(input != nullptr ? type_proto(*input) : onnx::TypeProto{});
  }

  [[nodiscard]] const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    return node_.attribute(name);
  }
  [[nodiscard]] std::size_t getNumInputs() const override { return types_.size(); }
  [[nodiscard]] const onnx::TypeProto* getInputType(std::size_t index) const override {
    return node_.inputs.at(index) != nullptr ? &types_[index] : nullptr;
  }
  [[nodiscard]] const TensorProto* getInputData(std::size_t index) const override {
    if (node_.inputs.at(index) != nullptr && !data_[index]) data_[index] = tensor_proto(node_.in(index));
    return data_[index] ? &*data_[index] : nullptr;
  }
  [[nodiscard]] std::size_t getNumOutputs() const override { return outputs_.size(); }
  onnx::TypeProto* getOutputType(std::size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override {
    throw not_known{};
  }
  [[nodiscard]] const onnx::SparseTensorProto* getInputSparseData(std::size_t /*index*/) const override {
    return nullptr;
  }
  [[nodiscard]] const onnx::TensorShapeProto* getSymbolicInput(std::size_t /*index*/) const override {
    return nullptr;
  }

 private:
  const node& node_;
  std::vector<onnx::TypeProto> types_;
  mutable std::vector<std::optional<TensorProto>> data_;
  std::vector<onnx::TypeProto> outputs_;
};

/// The library's rules take for granted that the checker has passed the node, and that every input is typed.
inline void require_signature(const node& n, const onnx::OpSchema& schema) {
  require(schema.min_input() <= std::ssize(n.inputs) && std::ssize(n.inputs) <= schema.max_input());
  require(schema.min_output() <= std::ssize(n.outputs) && std::ssize(n.outputs) <= schema.max_output());
  for (std::size_t i = 0; i < n.inputs.size(); ++i) {
    const auto& formal = schema.inputs()[std::min(i, schema.inputs().size() - 1)];
    require(n.has(i) ? n.in(i).type != 0 : formal.GetOption() == onnx::OpSchema::Optional);
  }
  for (const auto& [name, formal] : schema.attributes())
    require(!formal.required || n.attribute(name) != nullptr);
}

/// Several rules index or divide by what the checker does not look at.
inline void require_sound_arguments(const node& n) {
  for (const number stride : n.integers("strides")) require(stride.get() > 0);
  require(n.integer("group", 1) > 0);
  if (const std::int64_t block = n.integer("blocksize", 1); block != 1) require(0 < block && block < 1 << 16);
  if (n.name == "Conv" || n.name == "ConvInteger" || n.name == "ConvTranspose" || n.name == "QLinearConv")
    require(n.rank(0) > 2 && n.rank(0) == n.rank(n.name == "QLinearConv" ? 3 : 1));
  if (n.name == "ConstantOfShape") require(is_small(n.in(0)));  // It makes an axis for each element.
  if (n.name == "GatherND") require(n.integer("batch_dims", 0) >= 0 && n.extent(1, -1).get() >= 0);
}

/// With `ignores_extras`, the node may have attributes that the operator lacks. Otherwise those show that the
/// operator has changed since the library was released.
inline void apply_library_rule(node& n, std::string_view domain = {}, bool ignores_extras = false) {
  const onnx::OpSchema* schema =
      onnx::OpSchemaRegistry::Schema(std::string{n.name}, static_cast<int>(n.opset), std::string{domain});
  require(schema != nullptr);
  while (!n.inputs.empty() && n.inputs.back() == nullptr) n.inputs.pop_back();
  require_signature(n, *schema);
  for (const auto& each : n.attributes)
    require(ignores_extras || schema->attributes().contains(std::string{each.first}));
  require_sound_arguments(n);
  library_context context{n};
  schema->GetTypeAndShapeInferenceFunction()(context);
  for (std::size_t i = 0; i < n.outputs.size(); ++i) n.outputs[i] = facts_of(*context.getOutputType(i));
}

/// The shape that a standard operator would give these inputs, under the node's attributes.
inline std::optional<numbers> shape_as(const node& n, std::string_view name, std::vector<facts> inputs) {
  node twin = n.as(name);
  for (facts& input : inputs) {
    input.type = TensorProto::FLOAT;
    input.elements.reset();
    twin.inputs.push_back(&input);
  }
  apply_library_rule(twin, {}, true);
  return twin.result().shape;
}

}  // namespace regraft::onnx_tool::shapes
