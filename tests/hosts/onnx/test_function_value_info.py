"""A function's value_info follows its values."""

import onnx
import onnx.inliner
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
    assert (described(made), described(caller)) == ({}, {"t": "outlined"})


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
