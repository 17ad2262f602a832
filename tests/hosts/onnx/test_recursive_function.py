"""ONNX allows no recursion. Every command says so, and names a function."""

import onnx
import pytest
from models import choice, model, save, tool
from onnx.parser import parse_graph

CASES = {
    "direct": ["F (x, p) => (b) { b = l.F(x, p) }"],
    "mutual": ["F (x, p) => (b) { b = l.G(x, p) }", "G (x, p) => (b) { b = l.F(x, p) }"],
    "in a branch": [f"F (x, p) => (b) {{ b = {choice('t = l.F(x, p)')} }}"],
    "further down": ["F (x, p) => (b) { b = l.G(x) }", "G (x) => (b) { b = l.G(x) }"],
    "never called": ["F (x, p) => (b) { b = Neg(x) }", "G (x) => (b) { b = l.G(x) }"],
    "through overloads": ["F (x, p) => (b) { b = l.F:one(x, p) }", "F:one (x, p) => (b) { b = l.F(x, p) }"],
}


@pytest.mark.parametrize("command", ["schedule --order memory", "partition"])
@pytest.mark.parametrize("case", CASES)
def test_recursion_is_an_error(case: str, command: str) -> None:
    said = tool(f"{command} {save(model('{ y = l.F(x, p) }', *CASES[case], opset=16, ir=8))} -o out.onnx", 1)
    assert "error: invalid model: function 'l." in said
    assert "is recursive" in said


def test_recursion_through_a_default_is_an_error() -> None:
    made = model(
        "{ y = l.F(x, p) }",
        "F (x, p) => (b) { b = If(p) <then_branch: graph = @g, else_branch: graph = @g> }",
    )
    arm = parse_graph("g () => (float[2] r) { r = l.F(x, p) }")
    made.functions[0].attribute_proto.append(onnx.helper.make_attribute("g", arm))
    assert "function 'l.F' is recursive" in tool(f"prune {save(made)} -o out.onnx", 1)


def test_a_call_of_another_overload_is_no_recursion() -> None:
    made = model(
        "{ y = l.F:one(x) }", "F:one (a) => (b) { b = l.F:two(a) }", "F:two (a) => (b) { b = Neg(a) }"
    )
    assert "peak memory" in tool(f"schedule --order memory --dry-run {save(made)}")


@pytest.mark.parametrize(("height", "calls"), [(6000, "c = l.{0}(a)"), (40, "b = l.{0}(a) c = l.{0}(b)")])
def test_a_tower_of_calls_exhausts_neither_stack_nor_time(height: int, calls: str) -> None:
    tower = (f"F{level + 1} (a) => (c) {{ {calls.format(f'F{level}')} }}" for level in range(height))
    made = model(f"{{ t = l.F{height}(x) y = Neg(t) }}", "F0 (a) => (c) { c = Relu(a) }", *tower, opset=16)
    assert "the size of 't' is unknown" in tool(f"schedule --dry-run {save(made)}")
