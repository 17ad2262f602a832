"""A graph that is a function's default attribute can call functions, and name the function's values."""

import onnx
import pytest
from models import function_names, model, ops, transformed
from onnx.parser import parse_graph

PICK = "Pick (a, p) => (b) { b = If(p) <then_branch: graph = @arm, else_branch: graph = @arm> }"
CONSTANT = "k = Constant<value_floats = [3.0, 4.0]>()"


def with_arm(made: onnx.ModelProto, nodes: str) -> onnx.ModelProto:
    arm = parse_graph(f"arm () => (float[2] r) {{ {nodes} }}")
    made.functions[-1].attribute_proto.append(onnx.helper.make_attribute("arm", arm))
    return made


def twins(arm: str) -> onnx.ModelProto:
    made = model(
        "{ u = l.A(x) y = l.Pick(u, p) }", "A (a) => (b) { b = Neg(a) }", "B (a) => (b) { b = Neg(a) }", PICK
    )
    return with_arm(made, arm)


@pytest.mark.parametrize("command", ["deduplicate", "prune --functions"])
def test_a_function_that_only_a_default_calls_stays(command: str) -> None:
    assert "B" in function_names(transformed(twins(f"{CONSTANT} r = l.B(k)"), command))


def test_a_call_deep_in_a_default_counts() -> None:
    arms = (
        "then_branch = c () => (float[2] t) { t = l.B(k) }, else_branch = d () => (float[2] e) { e = Abs(k) }"
    )
    made = twins(f"{CONSTANT} q = Constant<value = bool {{1}}>() r = If(q) <{arms}>")
    assert "B" in function_names(transformed(made, "deduplicate"))


def test_a_function_that_a_default_calls_keeps_its_unused_parameter() -> None:
    made = model("{ u = l.B(x, x) y = l.Pick(u, p) }", "B (dead, a) => (b) { b = Neg(a) }", PICK)
    after = transformed(with_arm(made, f"{CONSTANT} h = Exp(k) r = l.B(h, k)"), "prune")
    assert len(after.functions[0].input) == 2


@pytest.mark.parametrize("command", ["prune", "partition --ops Neg,Exp", "schedule --order random --seed 1"])
def test_a_value_that_only_a_default_uses_stays_in_sight(command: str) -> None:
    pick = PICK.replace("{ b", "{ m = Neg(a) h = Exp(m) b")
    after = transformed(with_arm(model("{ y = l.Pick(x, p) }", pick), "r = Abs(m)"), command)
    assert ops(after.functions[-1]) == ["Neg", "Exp", "If"]


def test_the_rest_of_the_model_is_still_transformed() -> None:
    after = transformed(twins(f"{CONSTANT} r = l.B(k)"), "partition --ops Neg")
    assert len(after.functions) == 5
