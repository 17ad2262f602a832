// The ONNX adapter itself: the concepts that it models, how it reads a model, and how it writes single edits.
#include <doctest/doctest.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/attributes.hpp>
#include <regraft/testing/conformance.hpp>
#include <regraft/transform/edit_loops.hpp>
#include <regraft/transform/edit_signatures.hpp>
#include <regraft/transform/inline.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/partition.hpp>

#include "adapters/onnx/model_generator.hpp"
#include "adapters/onnx/models.hpp"
#include "support/function_hashes.hpp"

namespace regraft::test {

static_assert(outlinable_ir<onnx_adapter> && flow_ir<onnx_adapter> && call_ir<onnx_adapter>);
static_assert(signature_ir<onnx_adapter> && mergeable_ir<onnx_adapter>);
static_assert(!navigable_ir<onnx_adapter> && navigable_ir<indexed<onnx_adapter>>);
static_assert(!wrappable_ir<onnx_adapter> && !isolatable_ir<onnx_adapter> && !attribute_ir<onnx_adapter>);

namespace {

using ir_type = onnx_adapter;

ir_type::op op_at(ir_type::block block, std::size_t index) { return ir_type::ops(block)[index]; }
ir_type::value result_at(ir_type::block block, std::size_t index) {
  return ir_type::results(op_at(block, index))[0];
}

std::string reading_error(const std::string& text) {
  onnx::ModelProto model = model_from(text);
  const onnx_adapter ir{model};
  CHECK(ir.roots().empty() == ir.error().has_value());
  return ir.error().value_or("");
}

constexpr const char* branches = R"(
  g (float[2] x, bool p) => (float[2] y) {
    y = If(p) <
      then_branch = t () => (float[2] a) { a = Neg(x) },
      else_branch = e () => (float[2] a) <float[2] w = {1.0, 2.0}> { a = Add(x, w) }>
  })";

}  // namespace

TEST_CASE("the adapter keeps the laws, and leaves valid models behind") {
  for (unsigned seed = 0; seed < 2; ++seed) {
    const onnx::ModelProto before = model_from(seed == 0 ? branches : model_generator{seed}.text());
    onnx::ModelProto model = before;
    {
      onnx_adapter ir{model};
      const auto report = testing::check_adapter(ir, {.max_trials = 8});
      CHECK(report.message() == "");
      CHECK(report.has_checked(testing::law::function_fits));
    }
    check_equivalent(before, model);
  }
}

TEST_CASE("the adapter keeps the laws on a loop, which loses its dead carried value") {
  const onnx::ModelProto before = model_from(R"(
    g (float[2] x, bool p) => (float[2] y) <int64 n = {2}> {
      unused, y = Loop(n, p, x, x) <body = b (int64 i, bool c, float[2] dead, float[2] live)
          => (bool d, float[2] e, float[2] f) { d = Identity(c) e = Abs(x) f = Neg(live) }>
    })");
  onnx::ModelProto model = before;
  {
    onnx_adapter ir{model};
    CHECK(testing::check_adapter(ir, {.max_trials = 1}).message() == "");
  }
  CHECK(model.graph().node(0).output_size() == 1);
  check_equivalent(before, model);
}

TEST_CASE("a model that nothing edits keeps every byte") {
  onnx::ModelProto model = model_from(model_generator{3}.text());
  const std::string before = model.SerializeAsString();
  onnx_adapter{model}.flush();
  CHECK((model.SerializeAsString() == before));
}

TEST_CASE("names that do not resolve are reported") {
  CHECK(reading_error("g (float x) => (float y) { y = Neg(z) }") == "'z' is used but never defined");
  CHECK(reading_error("g (float x) => (float y) { z = Neg(x) }") == "'y' is used but never defined");
  CHECK(reading_error("g (float x) => (float y) { y = Neg(x) y = Abs(x) }") == "'y' is defined twice");
  CHECK(reading_error("g (float x) => (float y) { y = local.f(x) } function f (a) => (b) { b = Neg(x) }") ==
        "in function 'f': 'x' is used but never defined");
  CHECK(
      reading_error("g (float x) => (float y) { y = local.f(x, x) } function f (a) => (b) { b = Neg(a) }") ==
      "a call has more inputs or outputs than function 'f'");
  onnx::ModelProto empty;
  CHECK(onnx_adapter{empty}.error() == "the model has no graph");
}

TEST_CASE("a sparse initializer with no values, and a reserved domain for new functions, are errors") {
  onnx::ModelProto model = model_from("g (float x) => (float y) { y = Neg(x) }");
  CHECK(onnx_adapter{model, ""}.error() == "new functions cannot go into the reserved domain ''");
  CHECK(onnx_adapter{model, "com.microsoft"}.roots().empty());
  model.mutable_graph()->add_sparse_initializer();
  CHECK(onnx_adapter{model}.error() == "a sparse initializer has no values, and so no name");
}

TEST_CASE("a new function among the operators on blocked channels takes no operator's name") {
  const onnx::ModelProto before = model_from("g (float[2] x) => (float[2] y) { a = Neg(x)  y = Exp(a) }");
  onnx::ModelProto model = before;
  {
    onnx_adapter ir{model, "com.microsoft.nchwc"};
    REQUIRE_FALSE(ir.error());
    auto plan = plan_partition(ir, whole_program, [](ir_type::op /*op*/) { return true; });
    REQUIRE(plan.groups.size() == 1);
    plan.groups[0].name = "ReorderInput";
    CHECK(regraft::apply(ir, plan).groups.size() == 1);
  }
  REQUIRE(model.functions_size() == 1);
  CHECK(model.functions(0).name() == "ReorderInput_0");
  check_equivalent(before, model);

  const auto is_private = [&] {
    const onnx_adapter ir{model};
    return ir.is_private(ir.roots().back());
  };
  CHECK(is_private());
  model.mutable_functions(0)->set_name("ReorderInput");
  CHECK_FALSE(is_private());
}

TEST_CASE("a dimension of -1 is not static") {
  onnx::ModelProto model = model_from("g (float[2] x, float[2] z) => (float[2] y) { y = Add(x, z) }");
  auto& type = *model.mutable_graph()->mutable_input(1)->mutable_type()->mutable_tensor_type();
  type.mutable_shape()->mutable_dim(0)->set_dim_value(-1);
  const onnx_adapter ir{model};
  CHECK(ir.has_static_shape(ir.arguments(ir.main_graph())[0]));
  CHECK_FALSE(ir.has_static_shape(ir.arguments(ir.main_graph())[1]));
}

TEST_CASE("a name means a different value in each sibling branch") {
  onnx::ModelProto model = model_from(branches);
  const onnx_adapter ir{model};
  const auto arms = ir.regions(op_at(ir.main_graph(), 0));
  CHECK(ir.outputs(arms[0])[0] == result_at(arms[0], 0));
  CHECK(ir.outputs(arms[1])[0] == result_at(arms[1], 0));
  CHECK(ir.operands(op_at(arms[1], 0))[0] == ir.arguments(ir.main_graph())[0]);
  CHECK(ir.operands(op_at(arms[1], 0))[1] == ir.arguments(arms[1])[0]);
  CHECK(ir.region_info(arms[0]).runs == frequency::at_most_once);
}

TEST_CASE("a graph whose nodes are out of order is unordered") {
  onnx::ModelProto model = model_from(R"(
    g (float x, bool p) => (float y) {
      y = If(p) <then_branch = t () => (float a) { a = Neg(late) }, else_branch = e () => (float b) { b = Abs(x) }>
      late = Neg(x)
    })");
  const onnx_adapter ir{model};
  CHECK_FALSE(ir.region_info(ir.main_graph()).ordered);
  CHECK(ir.region_info(ir.regions(op_at(ir.main_graph(), 0))[0]).ordered);
}

TEST_CASE("effects tell pure, partial, random and unknown ops apart, through calls too") {
  onnx::ModelProto model = model_from(R"(
    g (float[2] x, int64[1] s, bool p) => (float[2] a) {
      a = Tanh(x)  b = Reshape(x, s)  c = RandomUniformLike(x)  d = custom.Log(x)
      e = Dropout(x)  f = Dropout(x, _, p)  h = local.calm(x)  i = local.outer(x)
    }
    function calm (x) => (y) { y = Tanh(x) }
    function inner (x) => (y) { y = RandomNormalLike(x) }
    function outer (x) => (y) { y = local.inner(x) })");
  const onnx_adapter ir{model};
  std::string kinds;
  for (const auto op : ir.ops(ir.main_graph())) {
    const op_effects effects = ir.effects(op);
    kinds += effects == unknown_effects ? '?' : !is_skippable(effects) ? 'r' : effects.may_trap ? 't' : '.';
  }
  CHECK(kinds == ".tr?tr.r");
}

TEST_CASE("each function of a chain keeps its own effects, whichever call is asked about first") {
  onnx::ModelProto model = model_from(R"(
    g (float[2] x) => (float[2] a) { a = local.top(x)  b = local.calm(x)  c = local.left(x)  d = local.right(x) }
    function calm (x) => (y) { y = Tanh(x) }
    function wild (x) => (y) { y = RandomNormalLike(x) }
    function left (x) => (y) { y = local.calm(x) }
    function right (x) => (y) { v = local.calm(x)  y = local.wild(v) }
    function top (x) => (y) { v = local.left(x)  y = local.right(v) })");
  const onnx_adapter ir{model};
  std::string kinds;
  for (const auto op : ir.ops(ir.main_graph())) kinds += is_skippable(ir.effects(op)) ? '.' : 'r';
  CHECK(kinds == "r..r");
}

TEST_CASE("functions that differ in a call's attribute or a subgraph's initializer have different hashes") {
  std::string text =
      "g (float[2] x) => (float[2] a) { a = Neg(x) }\nfunction leaf (x) => (y) { y = Tanh(x) }\n";
  for (int i = 0; i < 6; ++i) {
    text += "function f" + std::to_string(i) +
            " (x, p) => (y) { v = local.leaf <k = " + (i % 3 == 1 ? "2" : "1") + R"(> (x)
      y = If(p) <then_branch = t () => (float[2] a) { a = Neg(v) },
                 else_branch = e () => (float[2] a) <float[2] w = {1.0, )" +
            (i % 3 == 2 ? "3.0" : "2.0") + "}> { a = Add(v, w) }> }\n";
  }
  onnx::ModelProto model = model_from(text);
  onnx_adapter ir{model};
  CHECK(hash_classes(ir) == "abcdbcd");
}

TEST_CASE("a chain of calls is inlined with one flush, however deep it is") {
  struct counting : onnx_adapter {
    using onnx_adapter::onnx_adapter;
    int flushes = 0;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    void flush() {
      ++flushes;
      onnx_adapter::flush();
    }
  };
  std::string text =
      "g (float[2] x) => (float[2] a) { a = local.f20(x) }\nfunction f0 (x) => (y) { y = Tanh(x) }\n";
  for (int i = 1; i <= 20; ++i)
    text += "function f" + std::to_string(i) + " (x) => (y) { v = local.f" + std::to_string(i - 1) +
            "(x)  y = Neg(v) }\n";
  onnx::ModelProto model = model_from(text);
  counting ir{model};
  CHECK(inline_calls(ir).inlined == 21);
  CHECK(ir.flushes < 5);
  CHECK(model.graph().node_size() == 21);
}

TEST_CASE("the model's output names outlive the values that had them") {
  const onnx::ModelProto before = model_from(R"(
    g (float[2] x) => (float[2] y, float[2] z, float[2] w) {
      a = Neg(x)  y = Identity(a)  z = Identity(a)  w = Identity(x)
    })");
  onnx::ModelProto model = before;
  onnx_adapter ir{model};
  const auto main = ir.main_graph();
  indexed<onnx_adapter> view{ir};
  for (std::size_t i = 0; i < 3; ++i) {
    view.set_output(main, i, ir.operands(op_at(main, i + 1))[0]);
    view.erase(op_at(main, i + 1));
  }
  view.flush();
  CHECK(sketch(model) == "(x) => (y, z, w) { y = Neg(x) z = Identity(y) w = Identity(x) }");
  check_equivalent(before, model);
}

TEST_CASE("a copy of a node with subgraphs gets its own names and initializers") {
  onnx::ModelProto before = model_from(branches);
  before.mutable_graph()->mutable_node(0)->set_name("choice");
  onnx::ModelProto model = before;
  onnx_adapter ir{model};
  const auto main = ir.main_graph();
  indexed<onnx_adapter> view{ir};
  const auto copy = view.clone(op_at(main, 0));
  view.move(copy, {main, std::nullopt});
  view.set_output(main, 0, ir.results(copy)[0]);
  view.flush();
  CHECK(model.graph().node(1).output(0) == "y");
  CHECK(model.graph().node(1).name() == "choice_0");
  check_equivalent(before, model);
}

TEST_CASE("a value that moves out takes its name from a subgraph's initializer") {
  const onnx::ModelProto before = model_from(R"(
    g (float[2] x, bool p) => (float[2] y) {
      y = If(p) <
        then_branch = t () => (float[2] w) { w = Neg(x) },
        else_branch = e () => (float[2] a) <float[2] w = {1.0, 2.0}> { a = Add(x, w) }>
    })");
  onnx::ModelProto model = before;
  onnx_adapter ir{model};
  const auto choice = op_at(ir.main_graph(), 0);
  indexed<onnx_adapter> view{ir};
  view.move(op_at(ir.regions(choice)[0], 0), {ir.main_graph(), choice});
  view.flush();
  CHECK(sketch(model) == one_line(R"(
    (x, p) => (y) {
      w = Neg(x)
      y = If(p) () => (w_0) { w_0 = Identity(w) } () => (a) { a = Add(x, w_1) }
    })"));
  check_equivalent(before, model);
}

TEST_CASE("a new carried value goes before the scanned ones") {
  const onnx::ModelProto before = model_from(R"(
    g (float[2] x, int64 n, float[3, 2] rows) => (float[N, 2] all, float[3, 2] more) {
      y, all = Loop(n, _, x) <body = b (int64 i, bool go, float[2] v) => (bool go, float[2] w, float[2] row)
                                     <float k = {2.0}> { w = Mul(v, k)  row = Neg(v) }>
      z, more = Scan(y, rows) <num_scan_inputs = 1, body = s (float[2] u, float[2] row) => (float[2] t, float[2] r) {
        t = Add(u, row)  r = Neg(u)
      }>
    })");
  onnx::ModelProto model = before;
  onnx_adapter ir{model};
  const auto main = ir.main_graph();
  CHECK(add_carried(ir, op_at(main, 0), ir.arguments(main)[0]).refusals.empty());
  CHECK(add_carried(ir, op_at(main, 1), ir.arguments(main)[0]).refusals.empty());
  CHECK(sketch(model) == one_line(R"(
    (x, n, rows) => (all, more) {
      y, x_1, all = Loop(n, _, x, x) (i, go, v, x_0) => (go, w, x_0_0, row) {
        w = Mul(v, k) row = Neg(v) x_0_0 = Identity(x_0)
      }
      z, x_3, more = Scan(y, x, rows) (u, x_2, row) => (t, x_2_0, r) {
        t = Add(u, row) r = Neg(u) x_2_0 = Identity(x_2)
      }
    })"));
  check_equivalent(before, model);
}

TEST_CASE("permuting parameters spells out an operand that a call had left out") {
  const onnx::ModelProto before = model_from(R"(
    g (float[2] x) => (float[2] y) { y = local.f(x) }
    function f (v, low) => (r) { r = Clip(v, low) })");
  onnx::ModelProto model = before;
  onnx_adapter ir{model};
  CHECK(permute_parameters(ir, ir.roots()[1], std::vector<std::size_t>{1, 0}).refusals.empty());
  CHECK(sketch(model) == "(x) => (y) { y = local.f(_, x) } f (low, v) => (r) { r = Clip(v, low) }");
  check_equivalent(before, model);
}

TEST_CASE("the manual's example partitions a model") {
  onnx::ModelProto model = model_from("g (float[2] x) => (float[2] y) { a = Relu(x)  y = Neg(a) }");
  const auto partition = [&]() -> std::optional<std::string> {
    regraft::onnx_adapter ir{model, "my.npu"};
    if (ir.error()) return ir.error();
    const auto supported = [&](auto op) { return ir.op_name(op) == "Conv" || ir.op_name(op) == "Relu"; };
    regraft::apply(ir, regraft::plan_partition(ir, ir.main_graph(), supported));
    return std::nullopt;
  };
  CHECK_FALSE(partition());
  CHECK(sketch(model) ==
        "(x) => (y) { a = my.npu.outlined(x) y = Neg(a) } outlined (x) => (a) { a = Relu(x) }");
}

TEST_CASE("a model on an arena is edited in place, into the domain that the caller names") {
  const onnx::ModelProto before = model_from(branches);
  google::protobuf::Arena arena;
  onnx::ModelProto& model = *onnx::ModelProto::default_instance().New(&arena);
  model = before;
  onnx_adapter ir{model, "my.npu"};
  const auto choice = op_at(ir.main_graph(), 0);
  ir.clone(choice);  // Never placed, so the adapter must free it.
  CHECK(outline_region(ir, ir.regions(choice)[0], {.name = "arm"}).refusals.empty());
  CHECK(sketch(model) == one_line(R"(
    (x, p) => (y) { y = If(p) () => (a) { a = my.npu.arm(x) } () => (a) { a = Add(x, w) } }
    arm (x) => (a) { a = Neg(x) })"));
  check_equivalent(before, model);
}

}  // namespace regraft::test
