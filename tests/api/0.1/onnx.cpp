// The ONNX adapter: its concepts, and its way from handles to the protobuf.
#include <doctest/doctest.h>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/regraft.hpp>

namespace api_0_1::onnx_tests {
namespace {

using regraft::onnx_adapter;

static_assert(regraft::outlinable_ir<onnx_adapter> && regraft::flow_ir<onnx_adapter> &&
              regraft::signature_ir<onnx_adapter> && regraft::mergeable_ir<onnx_adapter>);

TEST_CASE("0.1: the ONNX adapter") {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(15);
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.add_input()->set_name("x");
  graph.add_initializer()->set_name("unused");
  graph.add_output()->set_name("y");
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type("Relu");
  node.add_input("x");
  node.add_output("y");

  onnx_adapter ir{model, "my.domain"};
  REQUIRE_FALSE(ir.error());
  const onnx_adapter::op relu = ir.ops(ir.main_graph())[0];
  CHECK(ir.name_of(ir.operands(relu)[0]) == "x");
  CHECK(ir.type_of(ir.results(relu)[0]) == nullptr);
  const auto made = regraft::outline_op(ir, relu).functions.at(0);
  CHECK(ir.function_of(made.body)->domain() == ir.node_of(made.call).domain());
  CHECK(ir.erase_initializers(ir.main_graph(), [](onnx_adapter::value) { return true; }) == 1);
  ir.flush();
  CHECK(graph.initializer().empty());
}

}  // namespace
}  // namespace api_0_1::onnx_tests
