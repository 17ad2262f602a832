// The ONNX adapter: fields that it has no rule for, and the optional members that it was the first to need.
#include <doctest/doctest.h>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/adapters/onnx/dimensions.hpp>
#include <regraft/adapters/onnx/proto_edits.hpp>
#include <regraft/adapters/onnx/protos.hpp>
#include <regraft/regraft.hpp>

namespace api_0_2::onnx_tests {
namespace {

using regraft::onnx_adapter;

/// A branch that yields its own initializer.
onnx::ModelProto model_with_branch() {
  onnx::ModelProto model;
  model.set_ir_version(8);
  model.add_opset_import()->set_version(15);
  onnx::NodeProto& node = *model.mutable_graph()->add_node();
  node.set_op_type("If");
  onnx::GraphProto& branch = *node.add_attribute()->mutable_g();
  branch.add_initializer()->set_name("w");
  branch.mutable_initializer(0)->set_data_type(onnx::TensorProto::FLOAT);
  branch.add_output()->set_name("w");
  return model;
}

TEST_CASE("0.2: the ONNX adapter names a field that it has no rule for") {
  onnx::ModelProto model = model_with_branch();
  CHECK_FALSE(onnx_adapter{model}.unknown_field());
  model.mutable_unknown_fields()->AddVarint(1000, 1);
  CHECK(onnx_adapter{model}.unknown_field() == "field 1000 of ModelProto");
}

TEST_CASE("0.2: ONNX's element types have names, and its attributes contents") {
  CHECK(regraft::onnx_element_name(onnx::TensorProto::BFLOAT16) == "bfloat16");
  CHECK_FALSE(regraft::onnx_element_name(onnx::TensorProto::UNDEFINED));
  onnx::AttributeProto attribute;
  CHECK_FALSE(regraft::onnx_attribute_contents(attribute));
  attribute.set_type(onnx::AttributeProto::INTS);
  CHECK(regraft::onnx_attribute_contents(attribute).value_or(regraft::attribute_contents{}).is_list);
}

TEST_CASE("0.2: a tool finds the places where ONNX's names stand, and makes new names") {
  onnx::ModelProto model = model_with_branch();
  const auto branches = regraft::onnx_subgraphs(*model.mutable_graph()->mutable_node(0));
  REQUIRE(branches.size() == 1);
  branches[0]->add_quantization_annotation()->set_tensor_name("w");
  const auto annotated = regraft::onnx_annotated_names(*branches[0]);
  REQUIRE(annotated.size() == 1);
  regraft::onnx_name_pool names;
  names.keep(*annotated[0]);
  CHECK(names.fresh("w") == "w_0");
}

TEST_CASE("0.2: a tool edits the fields that its ONNX library may not know") {
  using namespace std::string_literals;
  onnx::FunctionProto function;
  REQUIRE(function.ParseFromString("\x62\x03\x0a\x01v"s));  // value_info {name: "v"}
  CHECK(regraft::onnx_value_info(function).at(0).name() == "v");
  std::vector<onnx::AttributeProto> defaults(1);
  defaults[0].set_name("axis");
  regraft::onnx_set_default_attributes(function, defaults);
  CHECK(regraft::onnx_default_attributes(function).at(0).name() == "axis");

  onnx::NodeProto node;
  CHECK_FALSE(regraft::onnx_has_devices(node));
  // device_configurations {sharding_spec {tensor_name: "x"}}
  REQUIRE(node.ParseFromString("\x52\x05\x12\x03\x0a\x01x"s));
  CHECK(regraft::onnx_has_devices(node));
  regraft::onnx_rename_sharded(node, [](const std::string& name) { return name == "x" ? "y"s : name; });
  CHECK(node.SerializeAsString() == "\x52\x05\x12\x03\x0a\x01y"s);

  onnx::ModelProto model;
  REQUIRE(model.ParseFromString("\xd2\x01\x03\x0a\x01m"s));  // configuration {name: "m"}
  onnx::ModelProto part;
  regraft::onnx_copy_devices(model, part);
  CHECK(part.SerializeAsString() == model.SerializeAsString());
}

TEST_CASE("0.2: a claim of purity reaches a call through its function, until it ends") {
  onnx::ModelProto model = model_with_branch();
  onnx::FunctionProto& function = *model.add_functions();
  onnx::NodeProto& caller = *model.mutable_graph()->add_node();
  function.set_domain(*caller.mutable_domain() = "local");
  function.set_name(*caller.mutable_op_type() = "F");
  function.add_node()->set_op_type("Mystery");
  onnx_adapter ir{model};
  const onnx_adapter::op call = ir.ops(ir.main_graph())[1];
  CHECK(ir.is_described(call));
  CHECK_FALSE(ir.is_described(ir.ops(ir.roots()[1])[0]));
  CHECK(ir.effects(call) == regraft::unknown_effects);
  ir.assume_pure([](std::string_view name, bool is_described) { return name == "Mystery" && !is_described; });
  CHECK(ir.effects(call) == regraft::op_effects{});
  ir.assume_pure({});
  CHECK(ir.effects(call) == regraft::unknown_effects);
}

TEST_CASE("0.2: a tool reads a model's opsets, nodes and default attributes") {
  onnx::ModelProto model = model_with_branch();
  CHECK(regraft::onnx_opset_version(model, "ai.onnx") == 15);
  CHECK_FALSE(regraft::onnx_opset_version(model, "com.example"));

  onnx::NodeProto* const choice = model.mutable_graph()->mutable_node(0);
  onnx::NodeProto* const nested = choice->mutable_attribute(0)->mutable_g()->add_node();
  onnx::FunctionProto& function = *model.add_functions();
  onnx::NodeProto* const local = function.add_node();
  CHECK(regraft::onnx_nodes(model) == std::vector{choice, local, nested});

  CHECK(regraft::onnx_default_attributes(function).empty());
  onnx::AttributeProto alpha;
  alpha.set_name("alpha");
  const std::string bytes = alpha.SerializeAsString();
  function.mutable_unknown_fields()->AddLengthDelimited(11, bytes);
  REQUIRE(function.ParseFromString(function.SerializeAsString()));  // A newer library knows the field.
  CHECK(regraft::onnx_default_attributes(function).at(0).name() == "alpha");
}

TEST_CASE("0.2: an ONNX value has the size of its declared type, with the inputs' dimensions bound") {
  onnx::ModelProto model;
  const auto declare = [](onnx::ValueInfoProto& info, const char* name, const char* extent) {
    info.set_name(name);
    info.mutable_type()->mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
    info.mutable_type()->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_param(extent);
  };
  onnx::GraphProto& graph = *model.mutable_graph();
  declare(*graph.add_input(), "x", "n");
  declare(*graph.add_output(), "longer", "n + 1");
  declare(*graph.add_output(), "found", "unk__0");
  graph.add_node()->add_output("longer");
  graph.mutable_node(0)->add_output("found");
  const onnx_adapter ir{model};
  const auto results = ir.results(ir.ops(ir.main_graph())[0]);
  regraft::dimension_values bound;
  CHECK_FALSE(ir.size_in_bytes(results[0], bound));
  bound.bind("", 3);
  CHECK(ir.size_in_bytes(results[0], bound) == 16);
  CHECK_FALSE(ir.size_in_bytes(results[1], bound));
  CHECK(regraft::onnx_dimensions{model}.extent({}, true, bound) == 3);
  CHECK_FALSE(regraft::onnx_dimensions{model}.extent({}, false, bound));
  CHECK(regraft::onnx_element_bits(onnx::TensorProto::BFLOAT16) == 16);
}

TEST_CASE("0.2: regions keep the order of their attributes, and are compared by name") {
  for (const bool then_is_first : {true, false}) {
    onnx::ModelProto model = model_with_branch();
    auto& attributes = *model.mutable_graph()->mutable_node(0)->mutable_attribute();
    attributes[0].set_name(then_is_first ? "then_branch" : "else_branch");
    attributes.Add()->set_name(then_is_first ? "else_branch" : "then_branch");
    attributes[1].mutable_g()->set_name("empty");
    onnx_adapter ir{model};
    const onnx_adapter::op choice = ir.ops(ir.main_graph())[0];
    CHECK(ir.arguments(ir.regions(choice)[0]).size() == 1);
    CHECK(regraft::indexed<onnx_adapter>{ir}.regions_to_compare(choice)[0] ==
          ir.regions(choice)[then_is_first ? 1 : 0]);
  }
}

TEST_CASE("0.2: a subgraph's initializer becomes a node, and keeps its handle") {
  onnx::ModelProto model = model_with_branch();
  onnx_adapter ir{model};
  regraft::indexed<onnx_adapter> view{ir};
  const onnx_adapter::block branch = ir.regions(ir.ops(ir.main_graph())[0])[0];
  const onnx_adapter::value weight = ir.arguments(branch)[0];
  CHECK(view.can_replace(weight, weight));
  REQUIRE(view.can_materialize(weight));
  const onnx_adapter::op constant = view.materialize(weight);
  view.move(constant, {branch, std::nullopt});
  view.flush();
  CHECK(view.defining_op(weight) == constant);
  CHECK(ir.can_clone(constant));
  CHECK(ir.arguments(branch).empty());
  CHECK(model.graph().node(0).attribute(0).g().node(0).op_type() == "Constant");
}

}  // namespace
}  // namespace api_0_2::onnx_tests
