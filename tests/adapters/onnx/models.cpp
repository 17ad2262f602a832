// Parses, prints and compares ONNX models for the tests.
#include "adapters/onnx/models.hpp"

#include <doctest/doctest.h>
#include <onnx/checker.h>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <exception>
#include <sstream>

#include "onnx-tool/commands.hpp"

namespace regraft::test {
namespace {

using node_list = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

void blank_absent_names(node_list& nodes) {
  for (onnx::NodeProto& node : nodes) {
    std::replace(node.mutable_input()->begin(), node.mutable_input()->end(), std::string{"_"}, std::string{});
    std::replace(node.mutable_output()->begin(), node.mutable_output()->end(), std::string{"_"},
                 std::string{});
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) blank_absent_names(*attribute.mutable_g()->mutable_node());
    }
  }
}

std::string name_in(const std::string& name) { return name.empty() ? "_" : name; }
std::string name_in(const onnx::ValueInfoProto& info) { return info.name(); }

template <class List>
std::string names(const List& list) {
  std::string text;
  for (const auto& each : list) text += (text.empty() ? "" : ", ") + name_in(each);
  return text;
}

template <class Graph>
std::string sketch_of(const Graph& graph) {
  std::string text = "(" + names(graph.input()) + ") => (" + names(graph.output()) + ") { ";
  for (const onnx::NodeProto& node : graph.node()) {
    text +=
        names(node.output()) + " = " + node.domain() + (node.domain().empty() ? "" : ".") + node.op_type();
    text += "(" + names(node.input()) + ") ";
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g()) text += sketch_of(attribute.g()) + " ";
    }
  }
  return text + "}";
}

/// All that a transform must leave alone.
std::string interface_of(onnx::ModelProto model) {
  model.clear_ir_version();
  model.clear_opset_import();
  model.clear_functions();
  model.mutable_graph()->clear_node();
  model.mutable_graph()->clear_initializer();
  model.mutable_graph()->clear_value_info();
  return model.SerializeAsString();
}

}  // namespace

onnx::ModelProto model_from(std::string text) {
  const std::string opsets = R"(opset_import: ["" : 16, "local" : 1, "custom" : 1]>)";
  const std::string keyword = "function ";
  for (auto at = text.find(keyword); at != std::string::npos; at = text.find(keyword)) {
    text.replace(at, keyword.size(), R"(<domain: "local", )" + opsets);
  }
  if (one_line(text).front() != '<') text = "<ir_version: 8, " + opsets + text;
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, text.c_str());
  REQUIRE_MESSAGE(status.IsOK(), status.ErrorMessage());
  blank_absent_names(*model.mutable_graph()->mutable_node());
  for (onnx::FunctionProto& function : *model.mutable_functions())
    blank_absent_names(*function.mutable_node());
  return model;
}

std::string sketch(const onnx::ModelProto& model) {
  std::string text = sketch_of(model.graph());
  for (const onnx::FunctionProto& function : model.functions())
    text += " " + function.name() + " " + sketch_of(function);
  return text;
}

std::string one_line(const std::string& text) {
  std::istringstream words{text};
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return line;
}

std::vector<std::string> run_commands(const std::string& pipeline, onnx::ModelProto& model) {
  std::vector<std::string> remarks;
  std::istringstream words{pipeline};
  for (std::string word; words >> word;) {
    const auto command = onnx_tool::find_command(word);
    REQUIRE_MESSAGE(command, word);
    passes::settings options{command->options};
    while (words >> word && word != "|") {
      const std::size_t equals = std::min(word.find('='), word.size());
      REQUIRE_FALSE(options.set(word.substr(0, equals), word.substr(std::min(equals + 1, word.size()))));
    }
    driver::tool_files files;
    const onnx_tool::outcome result = onnx_tool::run(*command, options, model, files);
    REQUIRE(result.error.value_or("") == "");
    remarks.insert(remarks.end(), result.remarks.begin(), result.remarks.end());
  }
  return remarks;
}

std::optional<std::string> checker_fault(const onnx::ModelProto& model) {
  try {
    onnx::checker::check_model(model);
  } catch (const std::exception& fault) {
    return fault.what();
  }
  return std::nullopt;
}

feeds sample_inputs(const onnx::ModelProto& model, unsigned choice) {
  feeds inputs;
  unsigned bits = choice;
  float next = 0.25F;
  for (const onnx::ValueInfoProto& input : model.graph().input()) {
    onnx::TensorProto& tensor = inputs[input.name()].tensors.emplace_back();
    tensor.set_data_type(input.type().tensor_type().elem_type());
    std::int64_t count = 1;
    for (const auto& dimension : input.type().tensor_type().shape().dim()) {
      tensor.add_dims(dimension.has_dim_value() ? dimension.dim_value() : 2);
      count *= *tensor.dims().rbegin();
    }
    for (; count > 0; --count) {
      if (tensor.data_type() == onnx::TensorProto::BOOL) {
        tensor.add_int32_data(static_cast<int>(bits & 1U));
        bits >>= 1U;
      } else if (tensor.data_type() == onnx::TensorProto::INT64) {
        tensor.add_int64_data(choice % 4);
      } else {
        tensor.add_float_data(next *= -1.25F);
      }
    }
  }
  for (const onnx::TensorProto& initializer : model.graph().initializer()) inputs.erase(initializer.name());
  return inputs;
}

void check_valid(const onnx::ModelProto& before, const onnx::ModelProto& after) {
  CHECK(checker_fault(after).value_or("") == "");
  CHECK((interface_of(before) == interface_of(after)));
}

void check_equivalent(const onnx::ModelProto& before, const onnx::ModelProto& after) {
  check_valid(before, after);
  for (unsigned choice = 0; choice < 4 && has_runtime(); ++choice) {
    const feeds inputs = sample_inputs(before, choice);
    const model_run expected = run_model(before, inputs);
    const model_run found = run_model(after, inputs);
    REQUIRE(expected.error.value_or("") == "");
    REQUIRE(found.error.value_or("") == "");
    CHECK((found.outputs == expected.outputs));
  }
}

}  // namespace regraft::test
