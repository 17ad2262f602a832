"""ONNX 1.22 forbids recursion, but older checkers pass it. Unchecked, every command still gives a result."""

import onnx
import pytest
from models import choice, model, ops, save, tool
from onnx.parser import parse_graph

CASES = {
    "direct": ["F (x, p) => (b) { b = l.F(x, p) }"],
    "mutual": ["F (x, p) => (b) { b = l.G(x, p) }", "G (x, p) => (b) { b = l.F(x, p) }"],
    "in a branch": [f"F (x, p) => (b) {{ b = {choice('t = l.F(x, p)')} }}"],
    "further down": ["F (x, p) => (b) { b = l.G(x) }", "G (x) => (b) { b = l.G(x) }"],
    "never called": ["F (x, p) => (b) { b = Neg(x) }", "G (x) => (b) { b = l.G(x) }"],
    "through overloads": ["F (x, p) => (b) { b = l.F:one(x, p) }", "F:one (x, p) => (b) { b = l.F(x, p) }"],
}


@pytest.mark.parametrize(
    "command", ["schedule --order memory", "partition", "prune --functions", "deduplicate"]
)
@pytest.mark.parametrize("case", CASES)
def test_the_rest_of_the_model_is_transformed(case: str, command: str) -> None:
    made = model("{ dead = Abs(x) t = l.F(x, p) y = Neg(t) }", *CASES[case], opset=16, ir=8)
    tool(f"{command} --no-check {save(made)} -o out.onnx")
    expected = {"partition": ["outlined"], "prune --functions": ["F", "Neg"]}.get(
        command, ["Abs", "F", "Neg"]
    )
    if (case, command) == ("through overloads", "partition"):
        expected = ["F", "outlined", "outlined"]
    assert sorted(op.split("_")[0] for op in ops(onnx.load("out.onnx").graph)) == expected


@pytest.mark.parametrize("domain", ["l", "com.microsoft"])
def test_the_size_of_a_recursive_result_is_unknown(domain: str) -> None:
    made = model(
        f"{{ t = {domain}.F(x) y = Neg(t) }}", f"F (x) => (b) {{ b = {domain}.F(x) }}", opset=16, ir=8
    )
    made.functions[0].domain = domain
    assert "the size of 't' is unknown" in tool(f"schedule --no-check --dry-run {save(made)}")


def test_recursion_through_a_default_is_left_alone() -> None:
    made = model(
        "{ y = l.F(x, p) }",
        "F (x, p) => (b) { b = If(p) <then_branch: graph = @g, else_branch: graph = @g> }",
    )
    arm = parse_graph("g () => (float[2] r) { r = l.F(x, p) }")
    made.functions[0].attribute_proto.append(onnx.helper.make_attribute("g", arm))
    for command in ("prune --functions", "schedule --order memory"):
        tool(f"{command} --no-check {save(made)} -o out.onnx")
        assert onnx.load("out.onnx") == made


def test_a_call_of_another_overload_is_no_recursion() -> None:
    made = model(
        "{ y = l.F:one(x) }", "F:one (a) => (b) { b = l.F:two(a) }", "F:two (a) => (b) { b = Neg(a) }"
    )
    assert "peak memory" in tool(f"schedule --order memory --dry-run {save(made)}")


@pytest.mark.parametrize(("height", "calls"), [(6000, "c = l.{0}(a)"), (40, "b = l.{0}(a) c = l.{0}(b)")])
def test_a_tower_of_calls_exhausts_neither_stack_nor_time(height: int, calls: str) -> None:
    tower = (f"F{level + 1} (a) => (c) {{ {calls.format(f'F{level}')} }}" for level in range(height))
    made = model(f"{{ t = l.F{height}(x) y = Neg(t) }}", "F0 (a) => (c) { c = Relu(a) }", *tower, opset=16)
    assert tool(f"schedule --no-check --dry-run {save(made)}").endswith("16 bytes before, 16 after\n")
