"""A name in an option that matches nothing is reported, and options mean what they say."""

import onnx
import pytest
from models import choice, model, ops, save, tool, transformed

BEFORE = model(
    f"{{ a = Relu(x) b = l.Step(a) y = {choice('t = Exp(b)')} }}", "Step (a) => (b) { b = Tanh(a) }"
)


@pytest.mark.parametrize(
    ("listed", "near"),
    [
        ("relu", "Relu"),
        ("Relu,exp", "Exp"),
        ("Tanhh", "Tanh"),
        ("Step", "l.Step"),
        ("!Reluu", "Relu"),
        ("m.*", "m.*"),
    ],
)
def test_a_name_that_matches_nothing_gets_a_warning(listed: str, near: str) -> None:
    said = tool(f"partition --ops {listed} {save(BEFORE)} -o out.onnx")
    assert "in.onnx: warning: " in said
    assert near in said


def test_names_that_match_anywhere_get_none() -> None:
    assert tool(f"partition --ops Relu,Exp,Tanh,l.* {save(BEFORE)} -o out.onnx") == ""


def test_a_repeated_list_adds_up() -> None:
    assert transformed(BEFORE, "partition --ops Relu --ops Exp") == transformed(
        BEFORE, "partition --ops Relu,Exp"
    )


def test_a_list_can_leave_ops_out() -> None:
    assert ops(transformed(BEFORE, "partition --ops !Relu").graph) == ["Relu", "outlined"]


@pytest.mark.parametrize(
    ("key", "first", "second"),
    [
        ("alpha", "Elu<alpha = 1.0>", "Elu<alpha = 1.0000001>"),
        ("axis", "Softmax<axis = 0>", "Softmax<axis = -1>"),
        ("axes", "MeanVarianceNormalization<axes = [0]>", "MeanVarianceNormalization<axes = [-1]>"),
        ("approximate", 'Gelu<approximate = "tanh">', 'Gelu<approximate = "none">'),
    ],
)
def test_a_key_of_any_type_divides_groups(key: str, first: str, second: str) -> None:
    tool(
        f"partition --key {key} {save(model(f'{{ a = {first}(x) b = {first}(a) y = {second}(b) }}'))} -o out.onnx"
    )
    assert [len(function.node) for function in onnx.load("out.onnx").functions] == [2, 1]


def test_a_key_that_no_node_has_gets_a_warning() -> None:
    assert "warning: option 'key'" in tool(f"partition --key device {save(BEFORE)} -o out.onnx")
