// A program that links regraft::onnx and nothing else. It outlines one node.
#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/transform/outline.hpp>

int main() {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(15);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.add_input()->set_name("x");
  graph.add_output()->set_name("y");
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type("Relu");
  node.add_input("x");
  node.add_output("y");

  regraft::onnx_adapter ir{model, "my.domain"};
  regraft::outline_op(ir, ir.ops(ir.main_graph())[0]);
  ir.flush();
  return model.functions_size() == 1 ? 0 : 1;
}
