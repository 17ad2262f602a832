// Keeps the linked ONNX's shape inference from crashing, and from giving shapes that later opsets changed.
#pragma once

#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include <regraft/adapters/onnx/protos.hpp>

namespace regraft::onnx_tool {

/// ONNX's own schemas, and one for each local function. Where a rule cannot be trusted, it infers nothing.
class guarded_schemas final : public onnx::ISchemaRegistry {
 public:
  explicit guarded_schemas(const onnx::ModelProto& model) {
    for (const onnx::FunctionProto& function : model.functions()) {
      const auto [entry, is_first] = functions_.try_emplace({function.domain(), function.name()}, &function);
      // ONNX 1.12 knows neither overloads nor default attributes.
      if (!is_first || !onnx_default_attributes(function).empty()) entry->second = nullptr;
    }
  }

  const onnx::OpSchema* GetSchema(const std::string& name, int opset,
                                  const std::string& domain) const override {
    if (const auto made = schemas_.find({domain, name, opset}); made != schemas_.end()) return &made->second;
    const onnx::OpSchema* standard = onnx::OpSchemaRegistry::Schema(name, opset, domain);
    const auto local = functions_.find({domain, name});
    if (standard == nullptr && local == functions_.end()) return nullptr;
    onnx::OpSchema& schema = schemas_[{domain, name, opset}];
    if (standard != nullptr) {
      schema = *standard;
      schema.TypeAndShapeInferenceFunction(
          [=, this](context& node) { infer_operator(*standard, opset, node); });
    } else {
      schema.TypeAndShapeInferenceFunction([=, this](context& node) { infer_call(local->second, node); });
    }
    return &schema;
  }

 private:
  using context = onnx::InferenceContext;

  /// ONNX expands each call anew and by recursion, so a cycle or a tower of calls would exhaust stack or
  /// time.
  static constexpr std::size_t most_depth = 64;
  static constexpr std::size_t most_nested_calls = 50'000;

  /// Several rules read an input's type without asking whether it has one.
  static bool has_types(const context& node, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (i >= node.getNumInputs() || node.getInputType(i) == nullptr) return false;
    }
    return true;
  }

  void infer_operator(const onnx::OpSchema& schema, int opset, context& node) const {
    const std::string& name = schema.Name();
    if (name != "If" && !has_types(node, required_inputs(schema))) return;
    if (name == "DFT" && opset >= 20 && schema.SinceVersion() < 20) return;  // Its default axis changed.
    if (!schema.has_type_and_shape_inference_function()) return infer_call(schema.GetFunction(), node);
    schema.GetTypeAndShapeInferenceFunction()(node);
    if (name == "DequantizeLinear" && opset >= 19 &&
        schema.SinceVersion() < 19) {  // It is no longer always float.
      node.getOutputType(0)->mutable_tensor_type()->set_elem_type(
          node.getInputType(1)->tensor_type().elem_type());
    }
    if (name == "AveragePool" || name == "MaxPool") drop_windows_in_padding(node);
  }

  static std::size_t required_inputs(const onnx::OpSchema& schema) {
    const auto& inputs = schema.inputs();
    const auto is_optional = [](const auto& input) { return input.GetOption() == onnx::OpSchema::Optional; };
    return static_cast<std::size_t>(std::find_if(inputs.begin(), inputs.end(), is_optional) - inputs.begin());
  }

  /// With `ceil_mode`, a last window that would start past the input does not count.
  static void drop_windows_in_padding(context& node) {
    const auto* ceil_mode = node.getAttribute("ceil_mode");
    if (ceil_mode == nullptr || ceil_mode->i() == 0) return;
    const auto entry = [&](const char* list, int index, std::int64_t fallback) {
      const auto* attribute = node.getAttribute(list);
      return static_cast<double>(
          attribute != nullptr && index < attribute->ints_size() ? attribute->ints(index) : fallback);
    };
    const onnx::TensorShapeProto& input = node.getInputType(0)->tensor_type().shape();
    for (std::size_t i = 0; i < node.getNumOutputs(); ++i) {
      onnx::TypeProto& output = *node.getOutputType(i);
      for (int axis = 2; axis < std::min(input.dim_size(), output.tensor_type().shape().dim_size()); ++axis) {
        auto& windows = *output.mutable_tensor_type()->mutable_shape()->mutable_dim(axis);
        const double last_start =
            (static_cast<double>(windows.dim_value()) - 1) * entry("strides", axis - 2, 1) -
            entry("pads", axis - 2, 0);
        if (windows.dim_value() > 0 && last_start >= static_cast<double>(input.dim(axis).dim_value()))
          windows.set_dim_value(windows.dim_value() - 1);
      }
    }
  }

  void infer_call(const onnx::FunctionProto* function, context& call) const {
    if (function == nullptr || !has_types(call, static_cast<std::size_t>(function->input_size()))) return;
    if (std::cmp_not_equal(call.getNumInputs(), function->input_size()) ||
        std::cmp_not_equal(call.getNumOutputs(), function->output_size()))
      return;
    if (depth_ >= most_depth || (depth_ > 0 && ++nested_calls_ > most_nested_calls)) return;
    ++depth_;
    try {
      onnx::shape_inference::InferShapeForFunctionNode(*function, this, call);
    } catch (...) {
      --depth_;
      throw;
    }
    --depth_;
  }

  std::map<std::pair<std::string, std::string>, const onnx::FunctionProto*> functions_;
  mutable std::map<std::tuple<std::string, std::string, int>, onnx::OpSchema> schemas_;
  mutable std::size_t depth_ = 0;
  mutable std::size_t nested_calls_ = 0;
};

}  // namespace regraft::onnx_tool
