"""Writes small models, runs regraft-onnx on them, and compares what they compute before and after."""

import itertools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime

onnxruntime.set_default_logger_severity(4)
TOOL = os.environ["REGRAFT_ONNX"]
X = np.array([1, -2], np.float32)
# A model takes some of these inputs, and is run on every combination of their values.
INPUTS = {"x": [X], "n": [np.array(0), np.array(2)], "p": [np.array(True), np.array(False)]}
SIGNATURE = "(float[2] x, int64 n, bool p) => (float[2] y)"

Body = onnx.GraphProto | onnx.FunctionProto


def model(graph: str, *functions: str, opset: int = 21, ir: int = 11) -> onnx.ModelProto:
    """Functions are in the domain `l`, and `F:one` is an overload. A graph with no signature gets SIGNATURE."""
    opsets = f'opset_import: ["": {opset}, "l": 1, "ai.onnx.ml": 3, "com.microsoft": 1]'
    text = f"<ir_version: {ir}, {opsets}> g {'' if graph.startswith('(') else SIGNATURE} {graph}"
    for function in functions:
        head, rest = function.split(" ", 1)
        name, _, overload = head.partition(":")
        marks = f'overload: "{overload}", ' if overload else ""
        text += f'\n<domain: "l", {marks}{opsets}> {name} {rest}'
    return onnx.parser.parse_model(text)


def loop(nodes: str, *, own: str = "", trips: str = "n", start: str = "x") -> str:
    """A Loop whose nodes make `next` from `v`. `own` lists its initializers and value_info."""
    return f"""Loop({trips}, "", {start}) <body = body (int64 i, bool go, float[2] v) => (bool again, float[2] next)
        {f"<{own}>" if own else ""} {{ again = Identity(go) {nodes} }}>"""


def choice(then: str, otherwise: str = "e = Abs(x)") -> str:
    """An If on `p` whose branches make `t` and `e`."""
    return f"If(p) <then_branch = a () => (float[2] t) {{ {then} }}, else_branch = b () => (float[2] e) {{ {otherwise} }}>"


def save(saved: onnx.ModelProto, path: str = "in.onnx") -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(saved.SerializeToString())
    return path


def tool(arguments: str, status: int = 0) -> str:
    """Gives the messages."""
    done = subprocess.run([TOOL, *arguments.split()], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr


def feeds(taker: onnx.ModelProto) -> list[dict[str, np.ndarray]]:
    names = [each.name for each in taker.graph.input if each.name in INPUTS]
    return [
        dict(zip(names, values, strict=True))
        for values in itertools.product(*(INPUTS[name] for name in names))
    ]


def outputs(source: onnx.ModelProto | str, *, optimise: bool = True) -> str:
    """What onnxruntime computes from every feed."""
    is_path = isinstance(source, str)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(source if is_path else source.SerializeToString(), options)
    return repr(
        [
            session.run(None, feed)
            for feed in feeds(onnx.load(source, load_external_data=False) if is_path else source)
        ]
    )


def edited(before: onnx.ModelProto, *commands: str) -> onnx.ModelProto:
    """The model after the commands. It must pass the full checker before and after."""
    onnx.checker.check_model(before, full_check=True)
    save(before, "edited.onnx")
    for command in commands:
        tool(f"{command} edited.onnx -o edited.onnx")
    after = onnx.load("edited.onnx")
    onnx.checker.check_model(after, full_check=True)
    return after


def transformed(before: onnx.ModelProto, *commands: str) -> onnx.ModelProto:
    """The same, and it must compute what it did."""
    expected = outputs(before)
    after = edited(before, *commands)
    assert outputs(after) == expected
    return after


def applied(before: onnx.ModelProto, *commands: str) -> onnx.ModelProto:
    """The model after the commands, with no judge but the tool itself."""
    save(before, "applied.onnx")
    for command in commands:
        tool(f"{command} applied.onnx -o applied.onnx")
    return onnx.load("applied.onnx")


def runs_the_same(before: onnx.ModelProto, *commands: str) -> onnx.ModelProto:
    """The same, and it must compute what it did, whether or not onnxruntime optimises it."""
    after = applied(before, *commands)
    for optimise in (True, False):
        assert outputs(after, optimise=optimise) == outputs(before, optimise=optimise)
    return after


def bodies(whole: onnx.ModelProto) -> Iterator[Body]:
    """The main graph, the functions, and all their subgraphs."""
    pending: list[Body] = [whole.graph, *whole.functions]
    while pending:
        body = pending.pop(0)
        yield body
        pending += [each.g for node in body.node for each in node.attribute if each.HasField("g")]


def nodes(whole: onnx.ModelProto, op: str | None = None) -> list[onnx.NodeProto]:
    return [node for body in bodies(whole) for node in body.node if op in (None, node.op_type)]


def ops(body: Body) -> list[str]:
    return [node.op_type for node in body.node]


def function_names(whole: onnx.ModelProto) -> list[str]:
    return [each.name + (f":{each.overload}" if each.overload else "") for each in whole.functions]


def place(whole: onnx.ModelProto, node: onnx.NodeProto, stage: int = 0, *sharded: str) -> None:
    if not whole.configuration:
        whole.configuration.add(name="pair", num_devices=2)
    entry = node.device_configurations.add(configuration_id="pair", pipeline_stage=stage)
    for name in sharded:
        spec = entry.sharding_spec.add(tensor_name=name, device=[0, 1])
        spec.sharded_dim.add(axis=0).simple_sharding.add(num_shards=2)


def external(name: str, folder: str, location: str = "w.bin") -> onnx.TensorProto:
    """Two floats, which it writes to a file."""
    tensor = onnx.numpy_helper.from_array(np.array([3, 4], np.float32), name)
    Path(folder, location).parent.mkdir(parents=True, exist_ok=True)
    Path(folder, location).write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, location)
    tensor.ClearField("raw_data")
    return tensor
