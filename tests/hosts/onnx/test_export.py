"""`partition --export`: what the steps hold. Each export is checked and run, step by step."""

import json
import random
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
from exported import check, run_steps
from models import X, choice, external, feeds, function_names, loop, model, ops, place, save, tool

NPU = "--ops Add,Mul,Relu --name npu"
OUT = Path("out")


def export(before: onnx.ModelProto, options: str = NPU, more_feeds: tuple[dict, ...] = ()) -> dict[str, Any]:
    onnx.checker.check_model(save(before), full_check=True)
    tool(f"partition {options} --export out in.onnx")
    return check(OUT, Path("in.onnx"), [*feeds(before), *more_feeds])


def steps(plan: dict[str, Any]) -> list[onnx.ModelProto]:
    return [onnx.load(OUT / step["model"], load_external_data=False) for step in plan["steps"]]


def layout(plan: dict[str, Any]) -> list[str]:
    parts = zip(plan["steps"], steps(plan), strict=True)
    return [f"{step['backend']}: {' '.join(ops(part.graph))}" for step, part in parts]


def marked(whole: onnx.ModelProto, **backends: str) -> onnx.ModelProto:
    """As an earlier run would leave it."""
    for function in whole.functions:
        if function.name in backends:
            function.metadata_props.add(key="regraft.backend", value=backends[function.name])
    return whole


def refusal(before: onnx.ModelProto, options: str = NPU) -> str:
    said = tool(f"partition {options} --export out {save(before)}", 1)
    assert not OUT.exists()
    assert not list(Path().glob(".regraft-*"))
    return said


def test_the_plan_lists_the_steps_in_order() -> None:
    plan = export(model("(float[2] x) => (float[2] y) { a = Relu(x) b = Sin(a) y = Add(a, b) }"))
    assert plan == json.loads("""
{
  "version": 1,
  "inputs": ["x"],
  "outputs": ["y"],
  "steps": [
    {"backend": "npu", "model": "000-npu.onnx", "inputs": ["x"], "outputs": ["a"]},
    {"backend": "host", "model": "001-host.onnx", "inputs": ["a"], "outputs": ["b"]},
    {"backend": "npu", "model": "002-npu.onnx", "inputs": ["a", "b"], "outputs": ["y"]}
  ]
}""")
    assert layout(plan) == ["npu: Relu", "host: Sin", "npu: Add"]
    assert len(list(OUT.iterdir())) == 4
    for part in steps(plan):
        assert [(each.domain, each.version) for each in part.opset_import] == [("", 21)]
        assert not part.functions


def test_a_file_of_back_ends_names_the_steps_in_this_run_and_in_a_later_one() -> None:
    rules = [{"name": "npu", "rules": [{"ops": ["Relu"]}]}, {"name": "dsp", "rules": [{"ops": ["Sin"]}]}]
    Path("b.json").write_text(json.dumps({"backends": rules}))
    before = model("{ a = Relu(x) b = Sin(a) c = Cos(b) y = Abs(c) }")
    plan = export(before, "--backends b.json -o whole.onnx")
    assert layout(plan) == ["npu: Relu", "dsp: Sin", "host: Cos Abs"]
    plan = export(onnx.load("whole.onnx"), "--ops Cos --name gpu")
    assert layout(plan) == ["npu: Relu", "dsp: Sin", "gpu: Cos", "host: Abs"]
    assert "it is the back ends file" in tool("partition --backends b.json in.onnx -o ./b.json", 1)


def test_the_groups_of_an_earlier_run_without_back_ends_go_to_the_host_with_a_warning() -> None:
    tool(f"partition {NPU} {save(model('{ a = Relu(x) y = Sin(a) }'))} -o whole.onnx")
    said = tool("partition --ops Sin --name dsp --export out whole.onnx")
    assert "'000-host.onnx' runs on the host, but keeps 1 function of an earlier run" in said
    assert layout(check(OUT, Path("in.onnx"), feeds(onnx.load("in.onnx")))) == ["host: npu", "dsp: Sin"]


def test_the_host_takes_as_few_steps_as_it_can() -> None:
    plan = export(
        model("{ k = Constant<value_float = 2.0>() s = Sin(x) a = Mul(x, k) c = Cos(a) y = Sub(s, c) }")
    )
    assert layout(plan) == ["npu: Constant Mul", "host: Sin Cos Sub"]


@pytest.mark.parametrize("options", ["", "--clone-constants", "--ops Constant", "--ops Constant --max-ops 1"])
def test_each_step_has_its_own_constants_and_weights(options: str) -> None:
    before = model("""<float[2] w = {3, 4}, float[2] spare = {5, 6}> {
        k = Constant<value_float = 2.0>() a = Mul(x, k) b = Sub(a, k) c = Div(b, w) y = Add(c, w) }""")
    plan = export(before, f"{NPU} {options}")
    assert layout(plan) == ["npu: Constant Mul", "host: Constant Sub Div", "npu: Add"]
    assert [[each.name for each in part.graph.initializer] for part in steps(plan)] == [[], ["w"], ["w"]]


def test_an_identity_of_a_weight_is_that_weight() -> None:
    before = model("""<float[2] w = {3, 4}> {
        k = Constant<value_float = 2.0>() j = Identity(k) u = Identity(w) v = Identity(u)
        a = Mul(x, j) y = Add(a, v) }""")
    plan = export(before)
    assert layout(plan) == ["npu: Constant Mul Add"]
    assert plan["steps"][0]["inputs"] == ["x"]


def test_a_sparse_weight_goes_with_its_user() -> None:
    before = model("{ a = Sin(x) y = Add(a, w) }")
    values, indices = np.array([7], np.float32), np.array([1])
    sparse = before.graph.sparse_initializer.add(dims=[2])
    sparse.values.CopyFrom(onnx.numpy_helper.from_array(values, "w"))
    sparse.indices.CopyFrom(onnx.numpy_helper.from_array(indices))
    # ONNX's full check takes no sparse operand for Add, in the original either.
    tool(f"partition {NPU} --export out {save(before)}")
    plan = json.loads((OUT / "plan.json").read_text())
    assert [len(part.graph.sparse_initializer) for part in steps(plan)] == [0, 1]
    np.testing.assert_allclose(run_steps(OUT, {"x": X})["y"], np.sin(X) + [0, 7], rtol=1e-6)


def test_an_initializer_that_is_an_input_can_still_be_overridden() -> None:
    before = model(
        "(float[2] x, float[2] w) => (float[2] y) <float[2] w = {3, 4}> { a = Add(x, w) y = Div(a, w) }"
    )
    plan = export(before, more_feeds=({"x": X, "w": X},))
    assert [each["optional_inputs"] for each in (plan, *plan["steps"])] == [["w"]] * 3


@pytest.mark.parametrize(("options", "inputs"), [(NPU, ["x"]), ("--ops Cos", ["x", "w"])])
def test_the_weights_of_ir_version_3_are_inputs_only_while_they_must_be(
    options: str, inputs: list[str]
) -> None:
    text = "(float[2] x, float[2] w) => (float[2] y) <float[2] w = {3, 4}> { a = Add(x, w) y = Div(a, w) }"
    before = model(text, opset=8, ir=3)
    del before.opset_import[1:]
    plan = export(before, options)
    assert plan["inputs"] == plan["steps"][0]["inputs"] == inputs


@pytest.mark.parametrize(("opset", "ir", "expected"), [(8, 3, 4), (11, 6, 6), (21, 10, 10)])
def test_only_a_step_with_functions_needs_a_later_ir_version(opset: int, ir: int, expected: int) -> None:
    before = model(f"{{ a = Relu(x) y = {choice('t = Relu(a)')} }}", opset=opset, ir=ir)
    del before.opset_import[1:]
    assert [part.ir_version for part in steps(export(before))] == [expected, max(ir, 8)]


def test_outputs_may_be_inputs_or_constants_or_listed_twice() -> None:
    before = model("""(float[2] x) => (float[2] y, float[2] x, float k, float[2] w, float[2] y, float[2] a)
        <float[2] w = {3, 4}> { k = Constant<value_float = 2.0>() a = Sin(x) y = Mul(a, k) }""")
    plan = export(before)
    assert plan["outputs"] == ["y", "x", "k", "w", "y", "a"]
    assert [step["outputs"] for step in plan["steps"]] == [["a", "k", "w"], ["y"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(float[2] x) => (float[2] x) {}", []),
        ("(float[2] x) => (float k) { k = Constant<value_float = 2.0>() }", ["host: Constant"]),
        (
            "(float[2] x) => (float k, float[2] y) { k = Constant<value_float = 2.0>() y = Relu(x) }",
            ["npu: Relu Constant"],
        ),
    ],
)
def test_a_model_with_next_to_nothing_to_run(text: str, expected: list[str]) -> None:
    assert layout(export(model(text))) == expected


def test_a_step_whose_results_are_unused_returns_a_placeholder() -> None:
    plan = export(
        model("{ unused = Relu(x) y = Add(unused, x) noise = RandomUniformLike(y) more = Relu(noise) }")
    )
    assert layout(plan) == ["npu: Relu Add", "host: RandomUniformLike", "npu: Relu Constant"]
    assert plan["steps"][2]["outputs"][0].startswith("unused_")


@pytest.mark.parametrize("options", ["--ops Relu", "--ops If,Loop"])
def test_what_a_subgraph_captures_is_an_input_or_a_copy(options: str) -> None:
    inner = choice("t = Sub(v, a)", "e = Div(w, k)")
    before = model(f"""<float[2] w = {{3, 4}}> {{
        k = Constant<value_float = 2.0>() a = Relu(x) y = {loop(f"next = {inner}")} }}""")
    plan = export(before, options)
    assert sorted(plan["steps"][1]["inputs"]) == ["a", "n", "p", "x"]
    assert ops(steps(plan)[1].graph) == ["Constant", "Loop"]


def test_a_group_inside_control_flow_stays_on_the_host_with_a_warning() -> None:
    plan = export(model(f"{{ y = {choice('t = Relu(x)')} }}"))
    assert layout(plan) == ["host: If"]
    assert "'000-host.onnx' runs on the host, but keeps 1 function" in tool(
        f"partition {NPU} --export out in.onnx"
    )


def test_absent_operands_and_results() -> None:
    before = model(
        '<float top = {0.5}> { a = Clip(x, "", top) b, "" = l.F(a) y, "" = Dropout(b) }',
        "F (u, low) => (r, s) { r = Clip(u, low) s = Neg(r) }",
    )
    plan = export(marked(before, F="dsp"), "--ops Clip --name npu")
    assert [step["outputs"] for step in plan["steps"]] == [["a"], ["b"], ["y"]]


def test_sequences_and_optionals_cross() -> None:
    before = model("""{ s = SequenceConstruct(x, x) o = Optional(x) g = OptionalGetElement(o)
        t = SequenceInsert(s, g) y = SequenceAt(t, n) }""")
    plan = export(before, "--ops OptionalGetElement,SequenceInsert")
    kinds = {each.name: each.type.WhichOneof("value") for each in steps(plan)[1].graph.input}
    assert kinds == {"s": "sequence_type", "o": "optional_type"}


def test_a_sequence_of_unknown_length_leaves_a_group() -> None:
    before = model("{ s = SequenceConstruct(x, x, x, x) t = SequenceErase(s, n) y = SequenceAt(t, n) }")
    assert layout(export(before, "--ops SequenceErase"))[1] == "outlined: SequenceErase"


@pytest.mark.parametrize(
    ("dtype", "item", "expected"),
    [("", "x", onnx.TensorProto.FLOAT), ("<dtype = 7>", "n", onnx.TensorProto.INT64)],
)
def test_an_empty_sequence_crosses(dtype: str, item: str, expected: int) -> None:
    before = model(f"""(float[2] x, int64 n) => (int64 y) {{
        s = SequenceEmpty{dtype}() t = SequenceInsert(s, {item}) y = SequenceLength(t) }}""")
    graph = steps(export(before, "--ops SequenceInsert"))[1].graph
    for crossing in (graph.input[0], graph.output[0]):
        assert crossing.type.sequence_type.elem_type.tensor_type.elem_type == expected


def test_dimensions_keep_their_names() -> None:
    before = model("(float[batch] x) => (float[batch] y) { a = Relu(x) b = Sin(a) y = Add(b, b) }")
    plan = export(before, more_feeds=({"x": np.ones(5, np.float32)},))
    assert steps(plan)[1].graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"


def test_a_step_has_the_functions_that_it_reaches_and_no_others() -> None:
    before = model(
        "{ a = l.Outer(x) b = Relu(a) y = l.Other(b) }",
        "Inner (u) => (r) { r = Sin(u) }",
        "Outer (u) => (r) { r = l.Inner(u) }",
        "Other (u) => (r) { r = com.microsoft.Gelu(u) }",
    )
    parts = steps(export(before))
    assert [function_names(part) for part in parts] == [["Inner", "Outer"], [], ["Other"]]
    domains = [[each.domain for each in part.opset_import] for part in parts]
    assert domains == [["", "l"], [""], ["", "l", "com.microsoft"]]


def test_one_body_serves_calls_whose_names_clash_with_its_own() -> None:
    body = f"""F (x, v, p) => (y, k) {{ k = Constant<value = float[2] {{1, 2}}>() a = Add(x, k)
        y = {choice("b = Sub(a, v) t = Mul(b, x)", "e = Neg(v)")} }}"""
    before = model(
        "{ a, k = l.F(x, x, p) b = Sin(a) t, e = l.F(b, a, p) c = Div(t, e) y = Sub(c, k) }",
        body,
    )
    plan = export(marked(before, F="dsp"), "--ops Cos")
    assert [step["backend"] for step in plan["steps"]] == ["dsp", "host", "dsp", "host"]
    assert [step["inputs"] for step in plan["steps"]] == [["x", "p"], ["a"], ["b", "p", "a"], ["t"]]


def test_a_function_that_takes_attributes_stays_a_call() -> None:
    before = model(
        "{ y = l.F<slope = 0.5>(x) }", "F <slope> (u) => (r) { r = LeakyRelu<alpha: float = @slope>(u) }"
    )
    assert layout(export(marked(before, F="dsp"))) == ["dsp: F"]


def test_annotations_and_sharding_follow_their_values() -> None:
    before = model("<float scale = {0.5}> { a = l.F(x) y = Sin(a) }", "F (u) => (r) { r = Neg(u) }")
    note = before.graph.quantization_annotation.add(tensor_name="a")
    note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    place(before, before.functions[0].node[0], 0, "u", "r")
    before.metadata_props.add(key="licence", value="MIT")
    parts = steps(export(marked(before, F="dsp")))
    for part in parts:
        assert list(part.graph.quantization_annotation) == [note]
        assert [each.name for each in part.graph.initializer] == ["scale"]
        assert (part.configuration, part.metadata_props) == (before.configuration, before.metadata_props)
    specs = parts[0].graph.node[0].device_configurations[0].sharding_spec
    assert [each.tensor_name for each in specs] == ["x", "a"]


@pytest.mark.parametrize(("name", "stem"), [("../a b", "___a_b"), ('"é"', "____"), ("n" * 300, "n" * 64)])
def test_any_name_of_a_back_end_makes_a_plain_file_name(name: str, stem: str) -> None:
    plan = export(marked(model("{ y = l.F(x) }", "F (u) => (r) { r = Neg(u) }"), F=name))
    assert [(step["backend"], step["model"]) for step in plan["steps"]] == [(name, f"000-{stem}.onnx")]


@pytest.mark.parametrize("seed", range(12))
def test_generated_graphs(seed: int) -> None:
    draw = random.Random(seed)
    values, lines = ["x", "w"], []
    for index in range(25):
        a, b = draw.choice(values), draw.choice(values[-4:])
        forms = [f"{op}({a}, {b})" for op in ("Add", "Mul", "Sub", "Max")] + [f"Sin({b})", f"Identity({a})"]
        forms += [
            f"Constant<value = float[2] {{{index}, 1}}>()",
            choice(f"t = Add({a}, {b})", f"e = Neg({b})"),
        ]
        lines.append(f"v{index} = {draw.choice(forms)}")
        values.append(f"v{index}")
    results = ", ".join(f"float[2] {name}" for name in draw.sample(values[2:], 5))
    before = model(f"(float[2] x, bool p) => ({results}) <float[2] w = {{3, 4}}> {{ {' '.join(lines)} }}")
    taken = ",".join(draw.sample(["Add", "Mul", "Sub", "Identity", "Constant", "If"], 4))
    export(before, f"--ops {taken} {draw.choice(['', '--unrelated', '--max-ops 2', '--clone-constants'])}")


# External data


def stored(name: str, offset: int, count: int, **entries: object) -> onnx.TensorProto:
    tensor = onnx.TensorProto(name=name, dims=[count], data_type=onnx.TensorProto.FLOAT)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": "w.bin", "offset": offset, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def test_each_step_gets_only_its_own_external_bytes() -> None:
    large = 300_000  # More than one piece.
    numbers = np.arange(large + 6, dtype=np.float32)
    numbers.tofile("w.bin")
    before = model("{ a = Add(x, u) b = Mul(a, twin) c = Div(b, v) m = ReduceMax(big) y = Sub(c, m) }")
    weights = [stored("u", 0, 2, checksum="stale"), stored("twin", 0, 2), stored("v", 8, 2, length=8)]
    before.graph.initializer.extend([*weights, stored("big", 16, large, length=4 * large)])
    tool(f"partition {NPU} --export out {save(before)}")
    plan = check(OUT, Path("in.onnx"), feeds(before))
    assert [step["data"] for step in plan["steps"]] == ["000-npu.data", "001-host.data"]
    assert (OUT / "000-npu.data").read_bytes() == numbers[:2].tobytes()
    assert (OUT / "001-host.data").read_bytes() == numbers[2:4].tobytes().ljust(4096, b"\0") + numbers[
        4:-2
    ].tobytes()
    assert b"stale" not in (OUT / "000-npu.onnx").read_bytes()


def test_external_data_of_constants_subgraphs_and_defaults_goes_along() -> None:
    before = model(
        f"""{{ k = Constant<value = float[2] {{0, 0}}>() a = Add(x, k) b = {choice("t = Sub(a, own)")}
            y = l.F(b) }}""",
        "F <d = float[2] {0, 0}> (u) => (r) { c = Constant<value: tensor = @d>() r = Div(u, c) }",
    )
    before.graph.node[0].attribute[0].t.CopyFrom(external("", "source", "k.bin"))
    before.graph.node[2].attribute[0].g.initializer.append(external("own", "source", "deep/own.bin"))
    before.functions[0].attribute_proto[0].t.CopyFrom(external("", "source", "d.bin"))
    tool(f"partition {NPU} --export out {save(before, 'source/in.onnx')}")
    plan = check(OUT, Path("source/in.onnx"), feeds(before))
    assert [(OUT / step["data"]).stat().st_size for step in plan["steps"]] == [8, 72]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"length": 64}, "the external data of 'w' goes past the end of 'w.bin'"),
        ({"length": "-8"}, "has the length '-8', which is no whole number"),
        ({"location": "../w.bin"}, "lies outside the model's folder"),
    ],
)
def test_bad_external_data_is_an_error(entries: dict[str, object], cause: str) -> None:
    for folder in (".", "source"):
        external("w", folder)
    before = model("{ a = Sin(x) y = Add(a, w) }")
    before.graph.initializer.append(stored("w", 0, 2, **entries))
    assert cause in tool(f"partition {NPU} --no-check --export out {save(before, 'source/in.onnx')}", 1)
    assert sorted(each.name for each in Path().iterdir()) == ["source", "w.bin"]


# What cannot be exported


def test_a_value_of_unknown_type_is_named_until_it_is_declared() -> None:
    before = model("{ a = l.Custom(x) y = Relu(a) }")
    assert "the type of 'a' is not known" in refusal(before)
    before.graph.value_info.append(onnx.helper.make_tensor_value_info("a", onnx.TensorProto.FLOAT, [2]))
    tool(f"partition {NPU} --export out {save(before)}")
    assert onnx.load(OUT / "001-npu.onnx").graph.input[0] == before.graph.value_info[0]


def test_a_value_of_unknown_rank_crosses_only_without_the_checker() -> None:
    before = model(
        "(float[2] x, int64[?] to) => (float y) { a = Reshape(x, to) b = Relu(a) y = ReduceSum<keepdims = 0>(b) }"
    )
    assert "the rank of 'a' is not known" in refusal(before)
    tool(f"partition {NPU} --no-check --export out in.onnx")
    assert run_steps(OUT, {"x": X, "to": np.array([1, 2, 1])})["y"] == 1


def test_models_that_a_cut_could_break_are_refused() -> None:
    before = model("{ y = Relu(x) }")
    assert "'host' stands for" in refusal(before, "--name host")
    newer = onnx.ModelProto.FromString(before.SerializeToString() + b"\xda\x06\x01a")
    assert "field 107 of ModelProto is unknown" in refusal(newer)
    before.training_info.add()
    assert "training graphs" in refusal(before)


def test_a_name_that_json_cannot_hold_is_an_error() -> None:
    text = model("{ oddname = Sin(x) y = Relu(oddname) }").SerializeToString()
    Path("in.onnx").write_bytes(text.replace(b"oddname", b"odd\xffame"))
    assert "is not UTF-8" in tool(f"partition {NPU} --export out in.onnx", 1)
    assert not OUT.exists()
