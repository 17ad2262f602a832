// Runs a model with onnxruntime, the oracle for what it computes.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace regraft::test {

/// An input: a tensor, or a sequence of them. An optional that holds nothing is left out.
struct feed {
  std::vector<onnx::TensorProto> tensors;
  bool is_sequence = false;
};

using feeds = std::map<std::string, feed>;

/// One tensor of an output. A sequence or an empty optional gives an entry with no bytes, too.
struct tensor_bytes {
  std::string output;
  int type = 0;
  std::vector<std::int64_t> shape{};
  std::string bytes{};

  friend bool operator==(const tensor_bytes&, const tensor_bytes&) = default;
};

struct model_run {
  bool loaded = false;
  std::optional<std::string> error;
  std::vector<tensor_bytes> outputs;
};

/// False if the tests were built without onnxruntime. The first call then says so.
bool has_runtime();

/// On one thread and with no graph optimisation, so that equal work gives equal bits.
model_run run_model(const onnx::ModelProto& model, const feeds& inputs);

}  // namespace regraft::test
