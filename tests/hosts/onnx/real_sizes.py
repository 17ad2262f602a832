"""Compares the peaks that regraft-onnx states with those of the tensors in a run by onnxruntime."""

import json
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

onnxruntime.set_default_logger_severity(4)
Feed = Mapping[str, np.ndarray]


def results(whole: onnx.ModelProto) -> list[str]:
    return [name for node in whole.graph.node for name in node.output if name]


def exposed(whole: onnx.ModelProto) -> onnx.ModelProto:
    """A copy that outputs every result of the main graph, and declares none. Its peak is their sum."""
    copy = onnx.ModelProto()
    copy.CopyFrom(whole)
    del copy.graph.value_info[:]
    del copy.graph.output[:]
    copy.graph.output.extend(onnx.ValueInfoProto(name=name) for name in results(whole))
    return copy


def bytes_of(result: np.ndarray | list[np.ndarray]) -> int:
    return sum(each.nbytes for each in result) if isinstance(result, list) else int(result.nbytes)


def real_sizes(whole: onnx.ModelProto, feed: Feed) -> dict[str, int]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(exposed(whole).SerializeToString(), options)
    return dict(zip(results(whole), map(bytes_of, session.run(results(whole), dict(feed))), strict=True))


def reads(node: onnx.NodeProto) -> set[str]:
    inner = [each for attribute in node.attribute for each in attribute.g.node]
    return set(node.input).union(*map(reads, inner))


def peak(whole: onnx.ModelProto, sizes: Mapping[str, int]) -> int:
    """A result lives from its node to its last user, or to the end if it is an output."""
    nodes = whole.graph.node
    last = {name: step for step, node in enumerate(nodes) for name in (*node.output, *reads(node))}
    last |= {each.name: len(nodes) for each in whole.graph.output}
    alive: dict[str, int] = {}
    most = 0
    for step, node in enumerate(nodes):
        alive |= {name: sizes[name] for name in node.output if name}
        most = max(most, sum(alive.values()))
        alive = {name: size for name, size in alive.items() if last[name] > step}
    return most


def bindings(whole: onnx.ModelProto, feed: Feed) -> list[str]:
    """The options that bind each named dimension to its extent in the feed."""
    extents = {
        dimension.dim_param: extent
        for each in whole.graph.input
        if each.name in feed
        for dimension, extent in zip(each.type.tensor_type.shape.dim, feed[each.name].shape, strict=True)
        if dimension.dim_param
    }
    return [f"--dim={name}={extent}" for name, extent in extents.items()]


def stated(tool: str, whole: onnx.ModelProto, options: list[str]) -> int | str:
    """The peak as the model is ordered, or all that the tool says if it is not sure of that."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.onnx")
        path.write_bytes(whole.SerializeToString())
        command = [tool, "schedule", "--dry-run", "--no-check", *options, str(path)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (done.returncode, done.stderr)
    found = re.search(r"peak memory of the main graph: (\d+) bytes before, \d+ after\n", done.stderr)
    return int(found[1]) if found else done.stderr


def stated_sizes(tool: str, whole: onnx.ModelProto, options: list[str]) -> dict[str, int]:
    """Of the main graph's results, but for constants."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.onnx")
        path.write_bytes(whole.SerializeToString())
        command = [tool, "plan-buffers", "--effort=0", "--json=-", "--no-check", *options, str(path)]
        plan = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    names = set(results(whole))
    return {each["name"]: each["size"] for each in plan["functions"][0]["buffers"] if each["name"] in names}


def check(tool: str, whole: onnx.ModelProto, feed: Feed) -> int:
    """The stated peak must be the real one, and so must the sum of all sizes, with none declared.

    A run does not show what subgraphs add to the peak, so a model that has any is compared value by value.
    """
    sizes = real_sizes(whole, feed)
    options = bindings(whole, feed)
    said = stated(tool, whole, options), stated(tool, exposed(whole), options)
    real = peak(whole, sizes), sum(sizes.values())
    if any(each.HasField("g") for node in whole.graph.node for each in node.attribute):
        constants = {node.output[0] for node in whole.graph.node if node.op_type == "Constant"}
        assert stated_sizes(tool, exposed(whole), options) == {
            name: sizes[name] for name in sizes.keys() - constants
        }
        assert all(isinstance(ours, str) or ours >= least for ours, least in zip(said, real, strict=True))
    else:
        assert said == real, f"stated {said}, real {real}"
    return real[0]
