"""Runs the steps of an export as a user would, and holds them to what every export promises."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

Values = dict[str, Any]
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.intra_op_num_threads = 1
OPTIONS.log_severity_level = 4
OPTIONS.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL


def run_steps(folder: Path, inputs: Values) -> Values:
    plan = json.loads((folder / "plan.json").read_text())
    values = dict(inputs)
    for step in plan["steps"]:
        session = onnxruntime.InferenceSession(folder / step["model"], OPTIONS)
        feed = {name: values[name] for name in step["inputs"] if name in values}
        values.update(zip(step["outputs"], session.run(step["outputs"], feed), strict=True))
    return {name: values[name] for name in plan["outputs"]}


def run_whole(path: Path, inputs: Values) -> Values:
    session = onnxruntime.InferenceSession(path, OPTIONS)
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, inputs), strict=True))


def bits(value: object) -> object:
    if isinstance(value, list):
        return [bits(each) for each in value]
    return (value.dtype, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def constants(graph: onnx.GraphProto) -> set[str]:
    names = {each.name for each in graph.initializer} | {
        each.values.name for each in graph.sparse_initializer
    }
    return names | {node.output[0] for node in graph.node if node.op_type == "Constant"}


def check(folder: Path, original: Path, feeds: list[Values]) -> dict[str, Any]:
    """Gives the plan."""
    plan = json.loads((folder / "plan.json").read_text())
    assert plan["version"] == 1
    known, fixed = set(plan["inputs"]), constants(onnx.load(original, load_external_data=False).graph)
    for step in plan["steps"]:
        onnx.checker.check_model(folder / step["model"], full_check=True)
        graph = onnx.load(folder / step["model"], load_external_data=False).graph
        assert step["inputs"] == [each.name for each in graph.input]
        assert step["outputs"] == [each.name for each in graph.output]
        assert known.issuperset(step["inputs"])
        assert fixed.intersection(step["inputs"]) == set(step.get("optional_inputs", []))
        assert len(plan["steps"]) == 1 or any(node.op_type != "Constant" for node in graph.node)
        known.update(step["outputs"])
        fixed |= constants(graph)
    assert ("host", "host") not in pairwise(step["backend"] for step in plan["steps"])
    assert feeds
    for feed in feeds:
        got, expected = run_steps(folder, feed), run_whole(original, feed)
        assert list(got) == list(expected)
        assert bits(list(got.values())) == bits(list(expected.values()))
    return plan
