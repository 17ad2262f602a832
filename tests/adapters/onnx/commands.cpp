// What each command does to an ONNX model, and the traps of the format that it must get past.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "adapters/onnx/models.hpp"

namespace regraft::test {
namespace {

/// For a model that onnxruntime cannot run.
onnx::ModelProto check_text(const std::string& pipeline, const onnx::ModelProto& before,
                            const std::string& after) {
  onnx::ModelProto model = before;
  run_commands(pipeline, model);
  CHECK(sketch(model) == one_line(after));
  check_valid(before, model);
  return model;
}

onnx::ModelProto check(const std::string& pipeline, const onnx::ModelProto& before,
                       const std::string& after) {
  onnx::ModelProto model = check_text(pipeline, before, after);
  check_equivalent(before, model);
  return model;
}

onnx::ModelProto check(const std::string& pipeline, const std::string& before, const std::string& after) {
  return check(pipeline, model_from(before), after);
}

void check_unchanged(const std::string& pipeline, const onnx::ModelProto& before) {
  onnx::ModelProto model = before;
  run_commands(pipeline, model);
  CHECK(sketch(model) == sketch(before));
  CHECK((model.SerializeAsString() == before.SerializeAsString()));
}

void check_unchanged(const std::string& pipeline, const std::string& text) {
  check_unchanged(pipeline, model_from(text));
}

/// A loop with an invariant Add, which can fail, and an invariant Neg, which cannot.
std::string counted_loop(const std::string& signature) {
  return "g " + signature + R"( {
    y = Loop(n, _, x) <body = b (int64 i, bool go, float[2] v) => (bool again, float[2] next) {
      again = Identity(go)  minus = Neg(x)  twice = Add(x, x)  next = Sum(v, minus, twice)
    }>
  })";
}

}  // namespace

TEST_CASE("partition makes a local function of the listed ops, and leaves the rest of the model") {
  onnx::ModelProto before = model_from(R"(
    <ir_version: 7, opset_import: ["" : 13], producer_name: "me", metadata_props: ["key" : "value"]>
    g (float[2] x) => (float[2] y) <float[2] w = {1.0, 2.0}, float[2] a, float[2] b> {
      a = Add(x, w)  b = Relu(a)  y = Neg(b)
    })");
  const auto model = check("partition ops=Add,Relu", before, R"(
    (x) => (y) { b = regraft.outlined(x, w) y = Neg(b) }
    outlined (x, w) => (b) { a = Add(x, w) b = Relu(a) })");
  CHECK(model.ir_version() == 8);
  CHECK(model.opset_import(1).domain() == "regraft");
  CHECK(model.functions(0).opset_import(0).version() == 13);
  REQUIRE(model.graph().value_info_size() == 1);
  CHECK(model.graph().value_info(0).name() == "b");
}

TEST_CASE("partition keeps absent operands and results absent") {
  check("partition", R"(
    g (float[4] x, float top) => (float[N] y, int64[N] counts) {
      clipped = Clip(x, _, top)  y, _, _, counts = Unique(clipped)
    })",
        R"(
    (x, top) => (y, counts) { y, counts = regraft.outlined(x, top) }
    outlined (x, top) => (y, counts) { clipped = Clip(x, _, top) y, _, _, counts = Unique(clipped) })");
}

TEST_CASE("partition works inside If, Loop and Scan") {
  check("partition ops=Neg", R"(
    g (float[2] x, bool p, int64 n, float[3, 2] rows) => (float[2] y) {
      a = If(p) <then_branch = t () => (float[2] r) { r = Neg(x) }, else_branch = e () => (float[2] r) { r = Abs(x) }>
      b = Loop(n, _, a) <body = b (int64 i, bool go, float[2] v) => (bool go, float[2] r) { r = Neg(v) }>
      y = Scan(b, rows) <num_scan_inputs = 1, body = s (float[2] v, float[2] row) => (float[2] r) {
        t = Neg(row)  r = Add(v, t)
      }>
    })",
        R"(
    (x, p, n, rows) => (y) {
      a = If(p) () => (r) { r = regraft.outlined(x) } () => (r) { r = Abs(x) }
      b = Loop(n, _, a) (i, go, v) => (go, r) { r = regraft.outlined_0(v) }
      y = Scan(b, rows) (v, row) => (r) { t = regraft.outlined_1(row) r = Add(v, t) }
    }
    outlined (x) => (r) { r = Neg(x) }
    outlined_0 (v) => (r) { r = Neg(v) }
    outlined_1 (row) => (t) { t = Neg(row) })");
}

TEST_CASE("a group whose results nothing uses still returns a value") {
  check("partition ops=Constant,Abs", R"(
    g (float[2] x) => (float[2] y) { c = Constant <value = float {1.0}> ()  dead = Abs(c)  y = Neg(x) })",
        R"(
    (x) => (y) { unused = regraft.outlined() y = Neg(x) }
    outlined () => (unused_0) { c = Constant() dead = Abs(c) unused_0 = Constant() })");
}

TEST_CASE("a node that takes an attribute from the caller stays in its function") {
  check("partition ops=LeakyRelu,Neg name=f", R"(
    g (float[2] x) => (float[2] y) { y = local.f <slope = 0.5> (x) }
    function f <slope> (x) => (y) { a = LeakyRelu <alpha : float = @slope> (x)  y = Neg(a) })",
        R"(
    (x) => (y) { y = local.f(x) }
    f (a) => (y) { y = Neg(a) }
    f (x) => (y) { a = LeakyRelu(x) y = regraft.f(a) })");
}

TEST_CASE("a second partition keeps clear of the first one's names") {
  check("partition ops=Neg | partition ops=Abs", "g (float[2] x) => (float[2] y) { a = Neg(x)  y = Abs(a) }",
        R"(
    (x) => (y) { a = regraft.outlined(x) y = regraft.outlined_0(a) }
    outlined (x) => (a) { a = Neg(x) }
    outlined_0 (a) => (y) { y = Abs(a) })");
}

TEST_CASE("raising IR version 3 keeps the model's inputs, and takes initializers out of a subgraph's") {
  check("partition ops=Neg", R"(
    <ir_version: 3, opset_import: ["" : 9]>
    g (float[2] x, bool p, float[2] w = {1.0, 2.0}) => (float[2] y) {
      a = Neg(w)
      y = If(p) <
        then_branch = t (float[2] k = {3.0, 4.0}) => (float[2] r) { r = Add(a, k) },
        else_branch = e () => (float[2] r) { r = Abs(x) }>
    })",
        R"(
    (x, p, w) => (y) { a = regraft.outlined(w) y = If(p) () => (r) { r = Add(a, k) } () => (r) { r = Abs(x) } }
    outlined (w) => (a) { a = Neg(w) })");
}

TEST_CASE("a model from before opset lists gets the one that it meant") {
  onnx::ModelProto before = model_from("g (float[2] x) => (float[2] y) { y = Neg(x) }");
  before.set_ir_version(2);
  before.clear_opset_import();
  const auto model = check_text("partition", before,
                                "(x) => (y) { y = regraft.outlined(x) } outlined (x) => (y) { y = Neg(x) }");
  CHECK(model.opset_import(0).version() == 1);
}

TEST_CASE("an integer Constant from before opset 9 stays out of functions") {
  check("partition clone-constants", R"(
    <ir_version: 3, opset_import: ["" : 7]>
    g (float[2] x) => (float[1, 2] y) { s = Constant <value = int64[2] {1, 2}> ()  y = Reshape(x, s) })",
        R"(
    (x) => (y) { s = Constant() y = regraft.outlined(x, s) }
    outlined (x, s) => (y) { y = Reshape(x, s) })");
}

TEST_CASE("a sparse initializer is passed like any value") {
  onnx::ModelProto before = model_from("g (float[2] x) => (float[2] y) { y = Add(x, w) }");
  onnx::SparseTensorProto& sparse = *before.mutable_graph()->add_sparse_initializer();
  sparse.add_dims(2);
  sparse.mutable_values()->set_name("w");
  sparse.mutable_values()->set_data_type(onnx::TensorProto::FLOAT);
  sparse.mutable_values()->add_dims(1);
  sparse.mutable_values()->add_float_data(3);
  sparse.mutable_indices()->set_data_type(onnx::TensorProto::INT64);
  sparse.mutable_indices()->add_dims(1);
  sparse.mutable_indices()->add_int64_data(1);
  check("partition", before,
        "(x) => (y) { y = regraft.outlined(x, w) } outlined (x, w) => (y) { y = Add(x, w) }");
}

TEST_CASE("a value that a training graph names is neither hidden nor pruned") {
  onnx::ModelProto before =
      model_from("g (float[2] x) => (float[2] y) { a = Neg(x)  y = Abs(a)  b = Tanh(a) }");
  *before.add_training_info()->mutable_algorithm() =
      model_from("t () => (float[2] z) { z = Add(a, b) }").graph();
  check_text("prune | partition", before, R"(
    (x) => (y) { a, y, b = regraft.outlined(x) }
    outlined (x) => (a, y, b) { a = Neg(x) y = Abs(a) b = Tanh(a) })");
}

TEST_CASE("sink-constants gives each subgraph a copy under a name that shadows nothing") {
  check("sink-constants", R"(
    g (float[2] x, bool p) => (float[2] y) {
      c = Constant <value = float[2] {1.0, 2.0}> ()
      a = If(p) <then_branch = t () => (float[2] r) { r = Add(x, c) }, else_branch = e () => (float[2] r) { r = Identity(c) }>
      y = Mul(a, c)
    })",
        R"(
    (x, p) => (y) {
      c = Constant()
      a = If(p) () => (r) { c_0 = Constant() r = Add(x, c_0) } () => (c_1) { c_1 = Constant() }
      y = Mul(a, c)
    })");
}

TEST_CASE("sink moves a chain into the branch that needs it, but no random or unknown op") {
  const auto model = [](const std::string& source) {
    return "g (float[2] x, bool p) => (float[2] y) { a = " + source + R"((x)  b = Neg(a)
      y = If(p) <then_branch = t () => (float[2] r) { r = Abs(b) }, else_branch = e () => (float[2] r) { r = Abs(x) }>
    })";
  };
  check("sink", model("Tanh"), R"(
    (x, p) => (y) { y = If(p) () => (r) { a = Tanh(x) b = Neg(a) r = Abs(b) } () => (r) { r = Abs(x) } })");
  for (const std::string source : {"RandomNormalLike", "custom.Log"}) {
    check_text("sink", model_from(model(source)), "(x, p) => (y) { a = " + source + R"((x)
      y = If(p) () => (r) { b = Neg(a) r = Abs(b) } () => (r) { r = Abs(x) } })");
  }
}

TEST_CASE("hoist takes an op that can fail only out of a loop that is sure to run") {
  check("hoist", counted_loop("(float[2] x) => (float[2] y) <int64 n = {3}>"), R"(
    (x) => (y) {
      minus = Neg(x) twice = Add(x, x)
      y = Loop(n, _, x) (i, go, v) => (again, next) { next = Sum(v, minus, twice) again = Identity(go) }
    })");
  SUBCASE("an initializer that is also an input is no constant") {
    check("hoist", counted_loop("(float[2] x, int64 n = {3}) => (float[2] y)"), R"(
      (x, n) => (y) {
        minus = Neg(x)
        y = Loop(n, _, x) (i, go, v) => (again, next) { twice = Add(x, x) next = Sum(v, minus, twice) again = Identity(go) }
      })");
  }
}

TEST_CASE("a hoisted value that the body yields leaves an Identity, which a second run leaves alone") {
  const auto once =
      check("hoist", R"(
    g (float[2] x, int64 n) => (float[2] y) {
      y = Loop(n, _, x) <body = b (int64 i, bool go, float[2] v) => (bool go, float[2] r) { r = Neg(x) }>
    })",
            "(x, n) => (y) { r = Neg(x) y = Loop(n, _, x) (i, go, v) => (go, r_0) { r_0 = Identity(r) } }");
  check_unchanged("hoist", once);
}

TEST_CASE("schedule sorts nodes that are out of order") {
  check_text("schedule", model_from("g (float[2] x) => (float[2] y) { y = Abs(a)  a = Neg(x) }"),
             "(x) => (y) { a = Neg(x) y = Abs(a) }");
}

TEST_CASE("schedule sorts ops with effects that are out of order too") {
  check_text("schedule",
             model_from("g (float[2] x) => (float[2] y) { y = custom.Log(a)  a = custom.Log(x) }"),
             "(x) => (y) { a = custom.Log(x) y = custom.Log(a) }");
}

TEST_CASE("the memory order goes by inferred sizes, and saves none of them") {
  const onnx::ModelProto before = model_from(R"(
    g (float[1] x) => (float[1] y) <int64[1] size = {1000}> {
      a = Expand(x, size)  b = Expand(x, size)  c = ReduceSum(a)  d = ReduceMax(b)  y = Add(c, d)
    })");
  onnx::ModelProto model = check("schedule order=memory", before, R"(
    (x) => (y) { a = Expand(x, size) c = ReduceSum(a) b = Expand(x, size) d = ReduceMax(b) y = Add(c, d) })");
  CHECK(model.graph().value_info_size() == before.graph().value_info_size());
  model = before;
  CHECK(run_commands("schedule order=memory explain", model).back() ==
        "peak memory of the main graph: 8004 bytes before, 4008 after");
}

TEST_CASE("no order swaps two random ops, or an unknown op and one of them") {
  const std::string text = R"(
    g (float[2] x) => (float[2] a, float[2] b, float[2] c) {
      a = RandomNormalLike(x)  b = RandomUniformLike(x)  c = custom.Log(x)
    })";
  for (int seed = 0; seed < 8; ++seed)
    check_unchanged("schedule order=random seed=" + std::to_string(seed), text);
}

TEST_CASE("prune drops dead nodes, parameters and results") {
  check("prune", R"(
    g (float[2] x, float[2] w) => (float[2] y) { dead = Tanh(x)  y, z = local.f(dead, x) }
    function f (p, q) => (a, b) { a = Neg(q)  b = Abs(p) })",
        R"(
    (x, w) => (y) { y = local.f(x) }
    f (q) => (a) { a = Neg(q) })");
}

TEST_CASE("prune drops the initializers that lose their users, unless they are inputs") {
  const auto model = check("prune", R"(
    g (float[2] x, float given = {1.0}) => (float[2] y) <float lost = {2.0}, float used = {3.0}> {
      dead = Add(given, lost)  y = Add(x, used)
    })",
                           "(x, given) => (y) { y = Add(x, used) }");
  REQUIRE(model.graph().initializer_size() == 2);
  CHECK(model.graph().initializer(0).name() == "given");
  CHECK(model.graph().initializer(1).name() == "used");
}

TEST_CASE("prune drops a conditional's dead results, and what a loop only passes on") {
  check("prune", R"(
    g (float[2] x, bool p, int64 n) => (float[2] y, float[N, 2] all) {
      a, b = If(p) <
        then_branch = t () => (float[2] r, float[2] s) { r = Neg(x)  s = Abs(x) },
        else_branch = e () => (float[2] r, float[2] s) { r = Tanh(x)  s = Sin(x) }>
      same, dead, y, all = Loop(n, _, b, x, x) <
        body = b (int64 i, bool go, float[2] k, float[2] d, float[2] v)
              => (bool go, float[2] k2, float[2] d2, float[2] v2, float[2] row) {
          k2 = Identity(k)  d2 = Neg(d)  v2 = Add(v, k)  row = Neg(v)
        }>
    })",
        R"(
    (x, p, n) => (y, all) {
      b = If(p) () => (s) { s = Abs(x) } () => (s) { s = Sin(x) }
      y, all = Loop(n, _, x) (i, go, v) => (go, v2, row) { v2 = Add(v, b) row = Neg(v) }
    })");
}

TEST_CASE("prune leaves a node with effects its last output") {
  check_unchanged("prune", R"(
    g (float[2] x, bool p) => (float[2] y) {
      y = Neg(x)  a = local.f(x)
      b = If(p) <then_branch = t () => (float[2] r) { r = custom.Log(x) }, else_branch = e () => (float[2] r) { r = Abs(x) }>
    }
    function f (x) => (y) { y = custom.Log(x) })");
}

TEST_CASE("prune follows a call that leaves out inputs and outputs") {
  const auto model = [](const std::string& results) {
    return model_from("g (float[2] x) => (float[2] y) { " + results + R"( = local.f(x, x) }
      function f (dead, v, low) => (a, b) { a = Clip(v, low)  b = Neg(dead) })");
  };
  const std::string after = "(x) => (y) { y = local.f(x) } f (v, low) => (a) { a = Clip(v, low) }";
  check("prune", model("y, _"), after);
  check_text("prune", model("y"), after);
}

TEST_CASE("deduplicate merges functions that differ only in names, and then their callers") {
  check("deduplicate", R"(
    g (float[2] x) => (float[2] y) { a = local.one(x)  y = local.two(a) }
    function first (x) => (y) { y = Elu <alpha = 2.0> (x) }
    function second (a) => (b) { b = Elu <alpha = 2.0> (a) }
    function one (x) => (y) { y = local.first(x) }
    function two (x) => (y) { y = local.second(x) })",
        R"(
    (x) => (y) { a = local.one(x) y = local.one(a) }
    first (x) => (y) { y = Elu(x) }
    one (x) => (y) { y = local.first(x) })");
}

TEST_CASE("deduplicate tells attributes, opsets, subgraph initializers and declared types apart") {
  const auto pair = [](const std::string& first, const std::string& second) {
    return model_from(
        "g (float[2] x, bool p) => (float[2] y) { a = local.f(x, p)  y = local.h(a, p) }"
        "function f (x, p) => (y) { y = " +
        first + " } function h (x, p) => (y) { y = " + second + " }");
  };
  const auto choice = [](const std::string& shape, const std::string& weight) {
    return "If(p) <then_branch = t () => (float[" + shape + "] r) <float w = {" + weight +
           "}> { r = Add(x, w) }, else_branch = e () => (float[N] r) { r = Neg(x) }>";
  };
  check_unchanged("deduplicate", pair("Elu <alpha = 2.0> (x)", "Elu <alpha = 3.0> (x)"));
  check_unchanged("deduplicate", pair(choice("2", "1.0"), choice("2", "2.0")));
  check_unchanged("deduplicate", pair(choice("2", "1.0"), choice("N", "1.0")));
  onnx::ModelProto model = pair(choice("2", "1.0"), choice("2", "1.0"));
  onnx::ModelProto older = model;
  older.mutable_functions(1)->mutable_opset_import(0)->set_version(13);
  check_unchanged("deduplicate", older);
  run_commands("deduplicate", model);
  CHECK(model.functions_size() == 1);
}

TEST_CASE("a function that stands in for a runtime's own kernel keeps its name and signature") {
  onnx::ModelProto model = model_from(R"(
    g (float[2] x) => (float[2] y) { a = com.microsoft.Gelu(x, x)  y = com.microsoft.FastGelu(a, a) }
    function Gelu (x, bias) => (y) { y = Tanh(x) }
    function FastGelu (x, bias) => (y) { y = Tanh(x) })");
  for (onnx::FunctionProto& function : *model.mutable_functions()) function.set_domain("com.microsoft");
  check_unchanged("deduplicate | prune", model);
}

}  // namespace regraft::test
