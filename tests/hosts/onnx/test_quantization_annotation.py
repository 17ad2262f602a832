"""Annotations and training graphs name values from outside the nodes. Each name stays true."""

import onnx
import pytest
from models import bodies, choice, edited, loop, model, ops, transformed
from onnx.parser import parse_graph

SCALE = "float s = {0.5}"


def annotate(graph: onnx.GraphProto, tensor: str) -> None:
    graph.quantization_annotation.add(tensor_name=tensor).quant_parameter_tensor_names.add(
        key="SCALE_TENSOR", value="s"
    )


def annotated(whole: onnx.ModelProto) -> list[str]:
    """The op behind each annotated tensor. It must be in the annotation's graph, with its scale in sight."""
    found = []
    for graph in bodies(whole):
        for annotation in getattr(graph, "quantization_annotation", []):
            (maker,) = [node for node in graph.node if annotation.tensor_name in node.output]
            around = [
                each
                for each in bodies(whole)
                if each == graph or any(a.g == graph for n in each.node for a in n.attribute)
            ]
            in_sight = [tensor.name for each in around for tensor in getattr(each, "initializer", [])]
            in_sight += [
                name for each in around if isinstance(each, onnx.FunctionProto) for name in each.input
            ]
            assert annotation.quant_parameter_tensor_names[0].value in in_sight
            found.append(maker.op_type)
    return found


@pytest.mark.parametrize(
    ("nodes", "command", "maker"),
    [
        ("a = Relu(x) y = Neg(a)", "partition", "outlined"),
        ("a = Relu(x) y = Neg(x)", "prune", "Relu"),
        (f"a = Relu(x) y = {choice('t = Neg(a)')}", "sink", "Relu"),
        (f"a = Constant<value_float = 2.0>() y = {choice('t = Mul(x, a)')}", "sink-constants", "Constant"),
        (f"b = {loop('a = Exp(x) next = Add(v, a)')} a = Relu(b) y = Neg(a)", "hoist", "Relu"),
    ],
)
def test_an_annotated_value_stays_in_the_main_graph(nodes: str, command: str, maker: str) -> None:
    before = model(f"<{SCALE}> {{ {nodes} }}")
    annotate(before.graph, "a")
    assert annotated(transformed(before, command)) == [maker]


@pytest.mark.parametrize(
    ("command", "maker"),
    [
        ("hoist", "Relu"),
        ("partition --ops Relu,Add", "outlined"),
        ("partition --ops Loop", "Relu"),
        ("prune", "Relu"),
    ],
)
@pytest.mark.parametrize("scale_inside", [True, False])
def test_an_annotated_value_stays_in_its_subgraph(command: str, maker: str, scale_inside: bool) -> None:
    body = loop("dead = Abs(v) a = Relu(x) next = Add(v, a)", own=SCALE if scale_inside else "")
    before = model(f"{'' if scale_inside else f'<{SCALE}>'} {{ y = {body} }}")
    annotate(before.graph.node[0].attribute[0].g, "a")
    assert annotated(transformed(before, command)) == [maker]


def test_an_annotated_branch_still_loses_its_dead_results() -> None:
    arms = """then_branch = c () => (float[2] d, float[2] t) { d = Exp(x) a = Relu(x) t = Neg(a) },
              else_branch = f () => (float[2] d, float[2] e) { d = Exp(x) e = Abs(x) }"""
    before = model(f"<{SCALE}> {{ dead, y = If(p) <{arms}> }}")
    annotate(before.graph.node[0].attribute[0].g, "a")
    after = transformed(before, "prune")
    assert (annotated(after), list(after.graph.node[0].output)) == (["Relu"], ["y"])


def test_prune_keeps_a_scale_and_erases_other_unused_initializers() -> None:
    before = model(f"<{SCALE}, float other = {{1}}> {{ y = Relu(x) }}")
    annotate(before.graph, "y")
    assert [tensor.name for tensor in transformed(before, "prune").graph.initializer] == ["s"]


@pytest.mark.parametrize(
    "algorithm",
    ["t () => (float[2] z) { h = Exp(y) z = Neg(h) }", "t () => (float[2] z) <float h = {1}> { z = Neg(y) }"],
)
def test_a_hoisted_value_keeps_clear_of_the_names_of_a_training_graph(algorithm: str) -> None:
    before = model(f"{{ y = {loop('h = Neg(x) next = Add(v, h)')} }}")
    before.training_info.add(algorithm=parse_graph(algorithm))
    after = edited(before, "hoist")
    assert ops(after.graph) == ["Neg", "Loop"]
    assert after.graph.node[0].output != ["h"]
