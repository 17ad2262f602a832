// ONNX models as text, and the checks that every transformed model must pass.
#pragma once

#include <onnx/onnx_pb.h>

#include <optional>
#include <string>
#include <vector>

#include "adapters/onnx/runtime.hpp"

namespace regraft::test {

/// In ONNX's text syntax, with `_` for an absent operand or result. The model, and each function that starts
/// with `function`, get a header for opset 16 and the domains `local` and `custom`.
onnx::ModelProto model_from(std::string text);

/// Graphs, functions and nodes, on one line, with no types and no attributes but subgraphs.
std::string sketch(const onnx::ModelProto& model);

/// With every run of white space as one blank.
std::string one_line(const std::string& text);

/// Runs commands such as `partition max-ops=4 | prune`, each on a new adapter. Gives their remarks.
std::vector<std::string> run_commands(const std::string& pipeline, onnx::ModelProto& model);

/// What ONNX's checker says, if anything.
std::optional<std::string> checker_fault(const onnx::ModelProto& model);

/// Inputs for the required inputs of a model: booleans from the bits of `choice`, and `choice % 4` for
/// integers.
feeds sample_inputs(const onnx::ModelProto& model, unsigned choice);

/// `after` passes the checker, and has the interface of `before`.
void check_valid(const onnx::ModelProto& before, const onnx::ModelProto& after);

/// Also, both give the same outputs on four sets of inputs.
void check_equivalent(const onnx::ModelProto& before, const onnx::ModelProto& after);

}  // namespace regraft::test
