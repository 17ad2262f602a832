"""Tests what `regraft-onnx constraints` says: varies a model's inputs as far as it allows, and runs the model."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, RuntimeException

Feed = dict[str, np.ndarray]
LEVELS = ["none", "rank", "shape", "value"]


def constraints(tool: str, path: str, *options: str) -> dict[str, str]:
    """The level of each input."""
    done = subprocess.run([tool, "constraints", path, *options], capture_output=True, text=True, check=True)
    return dict(re.findall(r"^(\S+): (none|rank|shape|value)\b", done.stdout, re.MULTILINE))


def weakened(levels: dict[str, str], name: str) -> dict[str, str]:
    return {**levels, name: LEVELS[max(LEVELS.index(levels[name]) - 1, 0)]}


def known_of(output: np.ndarray | list | None, level: str) -> object:
    if isinstance(output, list):
        return [known_of(each, level) for each in output]
    if not isinstance(output, np.ndarray):
        return None
    return {"rank": output.ndim, "shape": output.shape, "value": (output.shape, output.tobytes())}[level]


def contents(like: np.ndarray, shape: list[int], random: np.random.Generator) -> np.ndarray:
    """Near the old contents, so that indices stay in range, and often zero."""
    if like.dtype == bool:
        return np.asarray(random.random(shape) < random.random())
    if like.dtype.kind not in "iuf" or like.size == 0:
        return np.asarray(random.choice(like.ravel(), shape)) if like.size else np.zeros(shape, like.dtype)
    low, high = min(0, like.min()), max(1, like.max())  # In this order a NaN loses.
    if like.dtype.kind == "f":
        drawn = random.uniform(max(low, -100), min(high, 100), shape) * (random.random(shape) < 0.7)
    else:
        drawn = random.integers(max(int(low), -200), min(int(high), 200), shape, endpoint=True)
    return np.asarray(drawn).astype(like.dtype)


def varied(value: np.ndarray, level: str, random: np.random.Generator) -> np.ndarray:
    if level == "value":
        return value
    shape = list(value.shape)
    if level != "shape" and shape and random.random() < 0.7:
        axis = random.integers(len(shape))
        shape[axis] = int(random.choice([1, shape[axis] + 1, 2 * shape[axis], max(shape[axis] - 1, 1)]))
    if level == "none" and random.random() < 0.3:
        shape = [int(random.integers(1, 3)), *shape]
    return contents(value, shape, random)


@dataclass
class Outcome:
    runs: int = 0
    """How many changed feeds the model took."""
    fault: str = ""
    """A feed that changed what was to be fixed."""


class Experiment:
    def __init__(self, model: onnx.ModelProto, feed: Feed) -> None:
        """It drops the declared shapes of the inputs, which would have onnxruntime refuse most changes."""
        loose = onnx.ModelProto()
        loose.CopyFrom(model)
        del loose.graph.value_info[:]
        for each in [*loose.graph.input, *loose.graph.output]:
            if each.type.HasField("tensor_type"):
                each.type.tensor_type.ClearField("shape")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self.session = onnxruntime.InferenceSession(loose.SerializeToString(), options)
        self.feed = feed
        # onnxruntime aborts if a Scan meets another rank than its body declares.
        self.least = "rank" if any(node.op_type == "Scan" for node in model.graph.node) else "none"
        self.outputs = self.session.run(None, feed)

    def feeds(self, levels: dict[str, str], rounds: int) -> Iterator[Feed]:
        """In each round, one for each input that may change, one for all, and one with another batch size."""
        random = np.random.default_rng(0)
        levels = {name: max(level, self.least, key=LEVELS.index) for name, level in levels.items()}
        free = [
            name for name, value in self.feed.items() if levels[name] != "value" and hasattr(value, "shape")
        ]
        for _ in range(rounds if free else 0):
            for names in [*([name] for name in free), free]:
                yield {**self.feed, **{name: varied(self.feed[name], levels[name], random) for name in names}}
            batch = int(random.integers(1, 5))
            if batched := {
                name: self.feed[name] for name in free if levels[name] != "shape" and self.feed[name].ndim
            }:
                yield self.feed | {
                    name: contents(old, [batch, *old.shape[1:]], random) for name, old in batched.items()
                }

    def run(self, levels: dict[str, str], results: str = "shape", rounds: int = 30) -> Outcome:
        expected = known_of(self.outputs, results)
        outcome = Outcome()
        for feed in self.feeds(levels, rounds):
            try:
                outputs = self.session.run(None, feed)
            except (Fail, InvalidArgument, RuntimeException):
                continue  # The inputs do not fit each other.
            outcome.runs += 1
            if known_of(outputs, results) != expected:
                outcome.fault = repr(
                    {name: value for name, value in feed.items() if value is not self.feed[name]}
                )
                break
        return outcome
