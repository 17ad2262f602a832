"""Device configurations tell twins apart, and their sharding specs go on naming their node's values."""

import onnx
import pytest
from models import choice, loop, model, nodes, place, transformed

CHAIN = "{ a = Relu(x) b = Neg(a) y = Relu(b) }"


def sharded(node: onnx.NodeProto) -> list[int]:
    """The position of each spec's tensor among the node's inputs and outputs. A stale name raises an error."""
    names = [*node.input, *node.output]
    return [
        names.index(spec.tensor_name) for entry in node.device_configurations for spec in entry.sharding_spec
    ]


@pytest.mark.parametrize(
    ("first", "second", "functions"),
    [
        ((0,), (1,), 2),
        ((0,), None, 2),
        ((0, "x"), (0, "y"), 2),
        ((0, "x"), (0,), 2),
        ((1,), (1,), 1),
        ((0, "x", "a"), (0, "b", "y"), 1),
    ],
)
def test_twins_are_placed_alike(first: tuple, second: tuple | None, functions: int) -> None:
    before = model(CHAIN)
    place(before, before.graph.node[0], *first)
    if second:
        place(before, before.graph.node[2], *second)
    after = transformed(before, "partition --ops Relu", "deduplicate")
    assert len(after.functions) == functions
    assert after.configuration == before.configuration


def test_calls_in_different_stages_make_their_callers_differ() -> None:
    callers = [f"{name} (a) => (b) {{ b = l.F(a) }}" for name in "AB"]
    before = model("{ a = l.A(x) y = l.B(a) }", "F (a) => (b) { b = Neg(a) }", *callers)
    for stage, call in enumerate(nodes(before, "F")):
        place(before, call, stage)
    assert len(transformed(before, "deduplicate").functions) == 3


RENAMED = {
    "a hoisted name clashes": (
        f"{{ a = {loop('h = Neg(x) next = Add(v, h)')} h = Exp(a) y = Mul(h, h) }}",
        "hoist",
    ),
    "a constant is copied": (
        f"{{ k = Constant<value_float = 2.0>() a = {choice('t = Mul(x, k)')} y = Add(a, k) }}",
        "sink-constants",
    ),
    "a node is copied": (f"{{ h = Mul(x, x) y = {choice('t = Neg(h)', 'e = Abs(h)')} }}", "sink --clone"),
    "a loop is bypassed": (f"{{ a = {loop('next = Identity(v)')} y = Mul(a, a) }}", "prune"),
    "a group is outlined": ("{ a = Neg(x) b = Mul(a, x) y = Exp(b) }", "partition --ops Mul"),
}


@pytest.mark.parametrize("case", RENAMED)
def test_specs_follow_their_values(case: str) -> None:
    graph, command = RENAMED[case]
    before = model(graph)
    (node,) = nodes(before, "Mul")
    place(before, node, 0, node.input[1], node.output[0])
    after = transformed(before, command)
    assert after != before
    assert {tuple(sharded(each)) for each in nodes(after, "Mul")} == {tuple(sharded(node))}


def test_a_spec_goes_with_a_pruned_operand_or_result() -> None:
    before = model("{ unused, y = l.F(n, x) }", "F (dead, a) => (c, b) { c = Abs(a) b = Neg(a) }")
    place(before, before.graph.node[0], 0, "n", "x", "unused", "y")
    assert sharded(transformed(before, "prune").graph.node[0]) == [0, 1]
