"""External data goes along to another folder, wherever its tensor stands."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from models import external, model, outputs, save, tool
from onnx import helper


def with_default(location: str = "w.bin") -> onnx.ModelProto:
    made = model("{ y = l.F(x) }", "F (a) => (b) { k = Constant<value: tensor = @w>() b = Add(a, k) }")
    made.functions[0].attribute_proto.append(helper.make_attribute("w", external("w", "a", location)))
    return made


@pytest.mark.parametrize("location", ["w.bin", "deep/er/w.bin"])
def test_the_data_of_a_default_attribute_goes_along(location: str) -> None:
    save(with_default(location), "a/m.onnx")
    Path("b").mkdir()
    tool("prune a/m.onnx -o b/m.onnx")
    assert outputs("b/m.onnx") == outputs("a/m.onnx")


def holder(kind: str, tensor: onnx.TensorProto) -> object:
    sparse = helper.make_sparse_tensor(tensor, onnx.numpy_helper.from_array(np.array([0, 1])), [4])
    constant = helper.make_node("Constant", [], ["k"], value=tensor)
    return {
        "tensors": [tensor],
        "sparse": sparse,
        "sparses": [sparse],
        "initializer": helper.make_graph([], "g", [], [], [tensor]),
        "sparse initializer": helper.make_graph([], "g", [], [], sparse_initializer=[sparse]),
        "constant in graphs": [helper.make_graph([constant], "g", [], [])],
    }[kind]


@pytest.mark.parametrize(
    "kind", ["tensors", "sparse", "sparses", "initializer", "sparse initializer", "constant in graphs"]
)
@pytest.mark.parametrize("where", ["default", "call", "training"])
def test_data_goes_along_from_every_kind_of_attribute(where: str, kind: str) -> None:
    made = model("{ y = l.F(x) }", "F (a) => (b) { b = Neg(a) }")
    attribute = helper.make_attribute("extra", holder(kind, external("w", "a")))
    if where == "default":
        made.functions[0].attribute_proto.append(attribute)
    elif where == "call":
        made.functions[0].attribute.append("extra")
        made.graph.node[0].attribute.append(attribute)
    else:
        made.training_info.add().initialization.node.add(op_type="Start", domain="l", attribute=[attribute])
    save(made, "a/m.onnx")
    Path("b").mkdir()
    tool("schedule a/m.onnx -o b/m.onnx")
    assert Path("b/w.bin").read_bytes() == Path("a/w.bin").read_bytes()


def test_missing_data_of_a_default_is_an_error() -> None:
    save(with_default(), "a/m.onnx")
    Path("a/w.bin").unlink()
    assert "external data 'w.bin' is missing" in tool("prune a/m.onnx -o out.onnx", 1)


def test_an_output_that_is_a_link_can_be_loaded_by_both_names() -> None:
    save(with_default(), "a/m.onnx")
    Path("b").mkdir()
    Path("a/link.onnx").symlink_to("../b/m.onnx")
    tool("prune a/m.onnx -o a/link.onnx")
    assert Path("a/link.onnx").is_symlink()
    assert outputs("b/m.onnx") == outputs("a/link.onnx") == outputs("a/m.onnx")
