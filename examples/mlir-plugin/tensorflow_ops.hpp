// A hook that describes TensorFlow's ops, which reach stock mlir-opt unregistered.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <regraft/adapters/mlir/op_facts.hpp>

namespace regraft::mlir_plugin {

inline void describe_tensorflow_op(mlir::OperationName op, mlir_op_facts& facts) {
  const llvm::StringRef name = op.getStringRef();
  const auto terminates = name == "tf_device.return" || name == "tf.Yield";
  if (terminates) {
    facts.effects = op_effects{};
  } else if (name == "tf.Const") {
    facts.effects = op_effects{};
    facts.is_constant = true;
  } else if (name == "tf.Assert") {
    facts.effects = op_effects{.may_exit = true};
  } else if (name == "tf_device.cluster" || name == "tf_device.launch") {
    facts.effects = op_effects{};
    facts.regions = {.runs = frequency::exactly_once, .ordered = true, .takes_ops = true};
    facts.yield_op = "tf_device.return";
    facts.yields_results = true;
    facts.forwards_operands = true;
  } else if (name == "tf.IfRegion") {
    facts.effects = op_effects{};
    facts.regions = {.runs = frequency::at_most_once, .ordered = true, .takes_ops = true, .runs_first = true};
    facts.yields_results = true;
    facts.forwards_operands = false;
  } else if (name == "tf_device.cluster_func" || name == "tf_device.launch_func") {
    facts.callee_attribute = "func";
  } else if (name != "tf.If") {
    return;
  }
  facts.is_terminator = terminates;
}

}  // namespace regraft::mlir_plugin
