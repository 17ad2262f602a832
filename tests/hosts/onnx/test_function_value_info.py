"""A function's value_info follows its values, and holds for every call."""

import onnx
import onnx.inliner
import pytest
from models import loop, model, ops, outputs, transformed


def described(function: onnx.FunctionProto) -> dict[str, str]:
    """The op behind each entry. A name that the function lacks raises an error."""
    makers = dict.fromkeys(function.input, "input") | {
        name: node.op_type for node in function.node for name in node.output
    }
    return {info.name: makers[info.name] for info in function.value_info}


def test_an_entry_follows_a_renamed_value() -> None:
    before = model(
        "(float[2] x, int64 n) => (float[2] y, int64[N, 1] z) { y, z = l.F(x, n) }",
        """F (a, n) => (b, s) <float[2] t> {
          s = Loop(n, "") <body = b (int64 i, bool c) => (bool d, int64[1] r) { d = Identity(c) t = Shape(a) r = Add(t, i) }>
          t = Relu(a)
          b = Neg(t) }""",
    )
    after = transformed(before, "hoist")
    assert list(described(after.functions[0]).values()) == ["Relu"]
    assert outputs(onnx.inliner.inline_local_functions(after)) == outputs(before)


def test_an_entry_goes_with_a_pruned_value() -> None:
    before = model(
        "{ y = l.F(x) }", "F (a) => (b) <float[2] dead, float[2] t> { dead = Exp(a) t = Relu(a) b = Neg(t) }"
    )
    assert described(transformed(before, "prune").functions[0]) == {"t": "Relu"}


def test_an_entry_goes_with_a_pruned_parameter() -> None:
    before = model("{ y = l.F(n, x) }", "F (int64 dead, float[2] a) => (b) { b = Neg(a) }")
    assert described(transformed(before, "prune").functions[0]) == {"a": "input"}


def test_an_entry_stays_with_the_result_of_a_new_call() -> None:
    before = model(
        "{ y = l.F(x) }", "F (a) => (b) <float[2] s, float[2] t> { s = Exp(a) t = Relu(s) b = Neg(t) }"
    )
    made, caller = transformed(before, "partition --ops Exp,Relu").functions
    assert (described(made), described(caller)) == ({"s": "Exp", "t": "Relu"}, {"t": "outlined"})


def test_an_entry_follows_a_value_into_a_branch() -> None:
    arms = (
        "then_branch = c () => (float[2] t) { t = Neg(s) }, else_branch = d () => (float[2] e) { e = Abs(a) }"
    )
    before = model("{ y = l.F(x, p) }", f"F (a, p) => (b) <float[2] s> {{ s = Exp(a) b = If(p) <{arms}> }}")
    function = transformed(before, "sink").functions[0]
    assert described(function) == {}
    assert [info.name for info in function.node[0].attribute[0].g.value_info] == ["s"]


def test_functions_that_declare_other_shapes_are_no_twins() -> None:
    before = model(
        "(float[2] x) => (float[4] y) { a = l.A(x) b = Concat<axis = 0>(a, a) y = l.B(b) }",
        "A (a) => (b) <float[2] t, float[2] u> { t = Relu(a) u = Exp(t) b = Neg(u) }",
        "B (a) => (b) <float[4] t, float[4] u> { t = Relu(a) u = Exp(t) b = Neg(u) }",
    )
    assert len(transformed(before, "deduplicate").functions) == 2


def test_a_call_whose_function_declares_shapes_keeps_its_guard() -> None:
    function = "F (a) => (b) <float[2] t> { t = Relu(a) b = Neg(t) }"
    body = "h = l.F(x) next = Add(v, h)"
    assert ops(transformed(model(f"{{ y = {loop(body)} }}", function), "hoist").graph) == ["Loop"]
    sure = model(f"<int64 three = {{3}}> {{ y = {loop(body, trips='three')} }}", function)
    assert ops(transformed(sure, "hoist").graph) == ["F", "Loop"]


def types(function: onnx.FunctionProto) -> dict[str, str]:
    return {info.name: onnx.helper.printable_type(info.type) for info in function.value_info}


def assert_true_once_inlined(before: onnx.ModelProto, after: onnx.ModelProto) -> None:
    """The inliner copies a function's entries to each call, where the full checker compares them with its own."""
    inlined = onnx.inliner.inline_local_functions(after)
    onnx.checker.check_model(inlined, full_check=True)
    assert outputs(inlined) == outputs(before)


def test_a_new_function_declares_what_the_model_did() -> None:
    before = model(
        "(float[N] x) => (float[N] y) <float[1] w = {2}, float[N] a> { a = Mul(x, w) b = Exp(a) y = Neg(b) }"
    )
    after = transformed(before, "partition")
    assert types(after.functions[0]) == {"x": "FLOAT, N", "w": "FLOAT, 1", "a": "FLOAT, N", "y": "FLOAT, N"}
    assert_true_once_inlined(before, after)


@pytest.mark.parametrize("version", [7, 8, 9])
def test_no_model_is_raised_to_the_version_that_allows_it(version: int) -> None:
    after = transformed(model("{ y = Neg(x) }", opset=13, ir=version), "partition")
    assert (after.ir_version, types(after.functions[0])) == (max(version, 8), {})


def two_layers(change: str, other: str) -> onnx.ModelProto:
    """Neg and Abs run on a float[1, 2], and again on what `change` makes of it."""
    return model(
        f"""(float[2] x) => (float y) <int64[1] zero = {{0}}, float[1, 2] a, float[1, 2] b, float[1, 2] c,
            {other} d, {other} e, {other} f> {{
          a = Unsqueeze(x, zero) b = Neg(a) c = Abs(b) d = {change} e = Neg(d) f = Abs(e)
          g = Cast<to = 1>(f) y = ReduceSum<keepdims = 0>(g) }}"""
    )


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize(
    ("change", "other", "shared"),
    [
        ("Exp(c)", "float[1, 2]", ["FLOAT, 1x2"] * 3),
        ("Concat<axis = 1>(c, c)", "float[1, 4]", ["FLOAT, 1x?"] * 3),
        ("Squeeze(c, zero)", "float[2]", ["FLOAT"] * 3),
        ("Cast<to = 11>(c)", "double[1, 2]", []),
    ],
)
def test_new_twins_merge_and_declare_what_they_share(
    change: str, other: str, shared: list[str], depth: int
) -> None:
    before = two_layers(change, other)
    merge = "deduplicate" if other.startswith("float") else "deduplicate --similar"
    after = transformed(before, *["partition --ops Neg,Abs"] * depth, merge)
    assert len(after.functions) == depth
    assert list(types(after.functions[0]).values()) == shared
    assert_true_once_inlined(before, after)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_new_function_gives_up_its_shapes_to_leave_a_guard(depth: int) -> None:
    before = model(f"{{ y = {loop('h = Neg(x) next = Add(v, h)', own='float[2] h')} }}")
    outlined = transformed(before, *["partition --ops Neg"] * depth)
    assert all(types(each) for each in outlined.functions)
    after = transformed(outlined, "hoist")
    assert ops(after.graph) == ["outlined", "Loop"]
    assert not any(types(each) for each in after.functions)


def test_a_function_of_release_0_1_declares_nothing_and_so_does_its_twin() -> None:
    before = model(
        "<float[2] a> { a = regraft.outlined(x) y = Neg(a) }", "outlined (a) => (b) { b = Neg(a) }"
    )
    before.functions[0].domain = "regraft"
    before.opset_import.add(domain="regraft", version=1)
    inner = transformed(before, "partition --ops Neg")
    after = transformed(inner, "deduplicate")
    assert len(after.functions) < len(inner.functions)
    assert not types(after.functions[0])
