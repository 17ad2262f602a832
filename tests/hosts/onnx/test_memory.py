"""`rematerialize` and `plan-buffers`: the model gives the same bits, and the peak is what onnxruntime's tensors say."""

import itertools
import json
import os
import pty
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
from models import TOOL, applied, choice, edited, loop, model, nodes, save, tool, transformed

LEVELS = 6
FEED = {"image": np.random.default_rng(0).standard_normal((1, 4, 16, 16)).astype(np.float32)}
TENSOR = 4 * 4 * 16 * 16
QUICK = "--effort 2000000"


def skip_network() -> onnx.ModelProto:
    """Convolutions in a row, whose second half adds the results of the first in reverse."""
    down = [f"c{i} = Conv<pads = [1, 1, 1, 1]>(d{i}, w) d{i + 1} = Tanh(c{i})" for i in range(LEVELS)]
    up = [
        f"t{i} = Conv<pads = [1, 1, 1, 1]>(u{i + 1}, w) u{i} = Add(t{i}, d{i})"
        for i in reversed(range(LEVELS))
    ]
    network = model(
        f"""(float[1, 4, 16, 16] image) => (float[1, 4, 16, 16] u0)
        {{ d0 = Relu(image) {" ".join(down)} u{LEVELS} = Neg(d{LEVELS}) {" ".join(up)} }}"""
    )
    weights = np.random.default_rng(1).standard_normal((4, 4, 3, 3)).astype(np.float32) / 6
    network.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    return network


def tensors(network: onnx.ModelProto) -> dict[str, np.ndarray]:
    """Every result of the main graph."""
    opened = onnx.ModelProto()
    opened.CopyFrom(network)
    names = [name for node in network.graph.node for name in node.output]
    del opened.graph.output[:]
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(opened.SerializeToString(), options)
    return dict(zip(names, session.run(None, FEED), strict=True))


def spans(network: onnx.ModelProto) -> dict[str, range]:
    first = {name: i for i, node in enumerate(network.graph.node) for name in node.output}
    last = {name: i for i, node in enumerate(network.graph.node) for name in node.input}
    return {
        name: range(start, last.get(name, len(network.graph.node) - 1) + 1) for name, start in first.items()
    }


def peak(network: onnx.ModelProto) -> int:
    values, alive = tensors(network), spans(network)
    return max(
        sum(values[name].nbytes for name in values if step in alive[name])
        for step in range(len(network.graph.node))
    )


def test_long_skips_fit_a_budget_that_no_order_meets_with_the_same_bits() -> None:
    before = skip_network()
    assert peak(before) == peak(edited(before, "schedule --order memory")) == (LEVELS + 2) * TENSOR
    after = edited(before, f"rematerialize --budget {4 * TENSOR} --if-over fail {QUICK}")
    assert peak(after) == 4 * TENSOR
    assert tensors(after)["u0"].tobytes() == tensors(before)["u0"].tobytes()


def test_marked_copies_outlast_cse() -> None:
    before = skip_network()
    fit = f"rematerialize --budget {5 * TENSOR} {QUICK}"
    assert len(nodes(edited(before, fit, "cse"))) == len(nodes(before))
    assert peak(edited(before, f"{fit} --mark", "cse")) == 5 * TENSOR


def test_costs_come_from_the_metadata_of_nodes() -> None:
    for dear, cheap in itertools.permutations(["Sin", "Cos"]):
        before = model(
            """{ a = Sin(x) b = Cos(x) s = Add(a, b) c = Concat<axis = 0>(s, s, s) t = ReduceSum(c)
            u = Mul(t, a) y = Mul(u, b) }"""
        )
        for node in nodes(before):
            node.metadata_props.add(key="flops", value="1" if node.op_type == cheap else "90")
        after = transformed(before, f"rematerialize --budget 40 --cost flops --if-over fail {QUICK}")
        assert (len(nodes(after, cheap)), len(nodes(after, dear))) == (2, 1)


def test_subgraphs_take_copies_and_random_numbers_and_outputs_are_made_once() -> None:
    spike = (
        "c = Concat<axis = 0>(a, a, a, a, a, a, a, a) s = ReduceSum(c) k = Expand(s, big) m = ReduceSum(k)"
    )
    big = "big = Constant<value_ints = [16]>()"
    best = f"rematerialize --budget 1 --if-over best {QUICK}"
    for user in (choice("t = Add(a, m)", "e = Mul(a, m)"), loop("b = Add(a, v) next = Mul(b, m)")):
        assert len(nodes(transformed(model(f"{{ {big} a = Neg(x) {spike} y = {user} }}"), best), "Neg")) == 2
    drawn = model(f"{{ {big} a = RandomUniformLike(x) {spike} y = Add(a, m) }}")
    assert len(nodes(edited(drawn, best), "RandomUniformLike")) == 1
    given = model(f"(float[2] x) => (float[2] a, float[2] y) {{ {big} a = Neg(x) {spike} y = Add(a, m) }}")
    assert len(nodes(transformed(given, best), "Neg")) == 1


def test_a_budget_out_of_reach_names_the_values_and_changes_nothing() -> None:
    before = skip_network()
    said = tool(f"rematerialize --budget {2 * TENSOR} {QUICK} {save(before)} -o out.onnx")
    assert f"the best peak found is {3 * TENSOR}, made by 'd" in said
    assert onnx.load("out.onnx") == applied(before, "schedule")


def test_the_plan_keeps_tensors_apart_that_are_alive_together() -> None:
    network = skip_network()
    assert f"takes {peak(network)} bytes" in tool(f"plan-buffers --json plan.json {save(network)}")
    plan = json.loads(Path("plan.json").read_text())
    buffers, alive = plan["functions"][0]["buffers"], spans(network)
    assert plan["version"] == 1
    assert {each["name"]: each["size"] for each in buffers} == dict.fromkeys(alive, TENSOR)
    for a, b in itertools.combinations(buffers, 2):
        assert abs(a["offset"] - b["offset"]) >= TENSOR or not set(alive[a["name"]]) & set(alive[b["name"]])


def test_the_state_of_a_loop_has_a_place_of_its_own() -> None:
    looping = model(f"{{ y = {loop('t = Neg(v) u = Add(t, v) next = Add(u, v)')} }}")
    tool(f"plan-buffers --json plan.json {save(looping)}")
    buffers = json.loads(Path("plan.json").read_text())["functions"][0]["buffers"]
    offsets = {each["name"]: each["offset"] for each in buffers}
    assert list(offsets.values()).count(offsets["v"]) == 1
    assert None not in offsets.values()


def test_names_stay_text_in_the_picture() -> None:
    saved = model("{ AAAAAAAAAAAA = Neg(x) y = Abs(AAAAAAAAAAAA) }").SerializeToString()
    Path("in.onnx").write_bytes(saved.replace(b"A" * 12, b"<a>&\x01\xff\xc3\xa9]]>."))
    tool("plan-buffers --svg plan.svg in.onnx")
    titles = [each.text or "" for each in ElementTree.parse("plan.svg").findall(".//{*}title")]
    assert any(title.startswith("<a>&\ufffd\ufffd\u00e9]]>.: 8 bytes") for title in titles)


def test_progress_shows_only_on_a_terminal() -> None:
    arguments = f"rematerialize --budget {4 * TENSOR} --effort 60000000000 {save(skip_network())} -o out.onnx"
    reader, writer = pty.openpty()
    with subprocess.Popen([TOOL, *arguments.split()], stderr=writer) as process:
        os.close(writer)
        shown = os.read(reader, 100)
        process.kill()
    os.close(reader)
    assert shown.startswith(b"\rrematerialising: ")
    assert tool(arguments.replace("60000000000", "9000000")) == ""
