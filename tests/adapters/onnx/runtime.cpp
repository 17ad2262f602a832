// Hands protobuf tensors to onnxruntime, and reads its results back as bytes.
#include "adapters/onnx/runtime.hpp"

#ifdef REGRAFT_HAS_ONNXRUNTIME

#include <onnxruntime_cxx_api.h>

#include <cstring>
#include <utility>

namespace regraft::test {
namespace {

template <class Field>
void copy_numbers(const Field& numbers, Ort::Value& to) {
  if (numbers.empty()) return;
  // A narrow integer is stored in a wider field, so only its low bytes count.
  const std::size_t width = to.GetTensorSizeInBytes() / static_cast<std::size_t>(numbers.size());
  char* next = to.GetTensorMutableData<char>();
  for (const auto number : numbers) std::memcpy(std::exchange(next, next + width), &number, width);
}

Ort::Value to_value(const onnx::TensorProto& tensor) {
  const auto type = static_cast<ONNXTensorElementDataType>(tensor.data_type());
  const auto rank = static_cast<std::size_t>(tensor.dims_size());
  if (!tensor.raw_data().empty()) {
    const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor(memory, const_cast<char*>(tensor.raw_data().data()),
                                    tensor.raw_data().size(), tensor.dims().data(), rank, type);
  }
  Ort::Value made =
      Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions{}, tensor.dims().data(), rank, type);
  std::size_t index = 0;
  for (const std::string& text : tensor.string_data()) made.FillStringTensorElement(text.c_str(), index++);
  copy_numbers(tensor.float_data(), made);
  copy_numbers(tensor.double_data(), made);
  copy_numbers(tensor.int32_data(), made);
  copy_numbers(tensor.int64_data(), made);
  copy_numbers(tensor.uint64_data(), made);
  return made;
}

Ort::Value to_value(const feed& input) {
  if (!input.is_sequence) return to_value(input.tensors.front());
  std::vector<Ort::Value> elements;
  elements.reserve(input.tensors.size());
  for (const onnx::TensorProto& tensor : input.tensors) elements.push_back(to_value(tensor));
  return Ort::Value::CreateSequence(elements);
}

void flatten(const std::string& output, const Ort::Value& value, std::vector<tensor_bytes>& into) {
  tensor_bytes& entry = into.emplace_back(tensor_bytes{output});
  if (!value.HasValue()) return;
  if (!value.IsTensor()) {
    for (std::size_t i = 0; i < value.GetCount(); ++i) {
      flatten(output, value.GetValue(static_cast<int>(i), Ort::AllocatorWithDefaultOptions{}), into);
    }
    return;
  }
  const auto layout = value.GetTensorTypeAndShapeInfo();
  entry.type = layout.GetElementType();
  entry.shape = layout.GetShape();
  if (entry.type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING) {
    for (std::size_t i = 0; i < layout.GetElementCount(); ++i)
      entry.bytes += value.GetStringTensorElement(i) + '\0';
  } else if (layout.GetElementCount() > 0) {
    entry.bytes.assign(value.GetTensorData<char>(), value.GetTensorSizeInBytes());
  }
}

void run_session(const onnx::ModelProto& model, const feeds& inputs, model_run& run) {
  static const Ort::Env environment = [] {
    Ort::Env made{ORT_LOGGING_LEVEL_FATAL};
    made.DisableTelemetryEvents();
    return made;
  }();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetGraphOptimizationLevel(ORT_DISABLE_ALL).SetLogSeverityLevel(4);
  const std::string bytes = model.SerializeAsString();
  Ort::Session session{environment, bytes.data(), bytes.size(), options};
  run.loaded = true;

  std::vector<const char*> input_names;
  std::vector<Ort::Value> values;
  for (const auto& [name, input] : inputs) {
    input_names.push_back(name.c_str());
    values.push_back(to_value(input));
  }
  std::vector<const char*> output_names;
  for (const auto& output : model.graph().output()) output_names.push_back(output.name().c_str());
  const auto results = session.Run({}, input_names.data(), values.data(), values.size(), output_names.data(),
                                   output_names.size());
  for (std::size_t i = 0; i < results.size(); ++i) flatten(output_names[i], results[i], run.outputs);
}

}  // namespace

bool has_runtime() { return true; }

model_run run_model(const onnx::ModelProto& model, const feeds& inputs) {
  model_run run;
  try {
    run_session(model, inputs, run);
  } catch (const Ort::Exception& failure) {
    run.error = failure.what();
  }
  return run;
}

}  // namespace regraft::test

#else

#include <iostream>
#include <utility>

namespace regraft::test {

bool has_runtime() {
  static bool said = false;
  if (!std::exchange(said, true)) std::cout << "skipped: running models, since onnxruntime was not found\n";
  return false;
}

model_run run_model(const onnx::ModelProto& /*model*/, const feeds& /*inputs*/) {
  return {false, "onnxruntime was not found", {}};
}

}  // namespace regraft::test

#endif
