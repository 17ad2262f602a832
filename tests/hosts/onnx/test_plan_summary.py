"""The summary of a partition, and the plan as JSON, agree with the model and with what the tool then does."""

import json
import random
from pathlib import Path
from typing import Any

import onnx
import pytest
from models import choice, model, save, tool

Plan = dict[str, Any]
KINDS = ["Add", "Mul", "Sub", "Max", "Min"]
ATTENTION = """(float[seq, 4] x) => (float[seq, 4] y) <float[4] w = {1, 2, 3, 4}> {
    a = Mul(x, w)  b = Softmax(a)  c = Add(b, a)  d = Erf(c)  e = Mul(d, d)  f = Softmax(e)  y = Add(f, f) }"""


def network(seed: int) -> onnx.ModelProto:
    chance = random.Random(seed)
    names, lines = ["x"], []
    for name in [*(f"v{i}" for i in range(24)), "y"]:
        lines.append(
            f"{name} = {chance.choice(KINDS)}({chance.choice(names[-2:])}, {chance.choice(names[-5:])})"
        )
        names.append(name)
    return model("{" + "\n".join(lines) + "}")


def plan_of(options: str) -> Plan:
    tool(f"partition {options} --json plan.json in.onnx -o out.onnx")
    return json.loads(Path("plan.json").read_text(encoding="utf-8"))


def groups_made(options: str) -> int:
    tool(f"partition {options} in.onnx -o out.onnx")
    return len(onnx.load("out.onnx").functions)


def names(plan: Plan, values: list[int]) -> list[str]:
    return [plan["values"][number]["name"] for number in values]


@pytest.mark.parametrize("mode", ["", "--unrelated"])
@pytest.mark.parametrize("seed", range(4))
def test_each_saving_is_what_the_tool_then_saves(seed: int, mode: str) -> None:
    save(network(seed))
    summary = plan_of(f"--ops Add,Mul {mode}")["summary"]
    assert summary["groups"] == groups_made(f"--ops Add,Mul {mode}") > 1
    assert summary["lower_bound"] == groups_made("--ops Add,Mul --unrelated")
    assert summary["groups_if_unrelated"] == (None if mode else summary["lower_bound"])

    def saved(kinds: list[str]) -> int:
        return summary["groups"] - groups_made(f"--ops Add,Mul,{','.join(kinds)} {mode}")

    claims = [each["groups_saved"] for each in summary["savings"]]
    assert claims == [saved(each["op_names"]) for each in summary["savings"]]
    singles = sorted((count for kind in KINDS[2:] if (count := saved([kind])) > 0), reverse=True)
    assert claims == singles if singles else len(claims) == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_steps_run_and_their_edges_carry_what_crosses(seed: int) -> None:
    nodes = network(seed).graph.node
    save(network(seed))
    plan = plan_of("--ops Add,Mul")
    assert plan["version"] == 1
    assert plan["ops"] == [{"name": node.op_type, "results": list(node.output)} for node in nodes]
    (block,) = plan["blocks"]
    made_in: dict[str, int] = {}
    crossing = set()
    for number, step in enumerate(block["steps"]):
        for op in step["ops"]:
            crossing |= {(made_in[name], number, name) for name in nodes[op].input if name != "x"}
            made_in[nodes[op].output[0]] = number
        if step["group"] is not None:
            assert sorted(step["ops"]) == sorted(plan["groups"][step["group"]]["ops"])
    assert len(made_in) == len(nodes)
    carried = {
        (edge["from"], edge["to"], name) for edge in block["edges"] for name in names(plan, edge["values"])
    }
    assert carried == {each for each in crossing if each[0] != each[1]}
    assert all(edge["bytes"] == 8 * len(edge["values"]) for edge in block["edges"])
    declined = [(op, "declined") for op, node in enumerate(nodes) if node.op_type in KINDS[2:]]
    assert [(each["op"], each["kind"]) for each in plan["left_out"]] == declined


def test_the_summary_is_one_remark() -> None:
    save(model(ATTENTION))
    said = tool("partition --ops Add,Mul --dim seq=64 --summary --dry-run in.onnx")
    assert (
        said
        == """\
in.onnx: remark: summary: 4 groups with 4 of 7 ops
  no plan for these ops has fewer groups
  at their boundaries: 5 KiB in, 4 KiB out, and 16 B of weights and constants
  3 ops left out (the caller's policy declined it): 2 'Softmax' and 1 'Erf'
  support for one more kind of op would save
    2 groups: 'Softmax' (2 ops)
    1 group: 'Erf' (1 op)
"""
    )


def test_a_size_that_is_unknown_is_not_guessed() -> None:
    save(model(ATTENTION))
    assert "bind dimensions with dim=seq=N" in tool("partition --ops Add,Mul --summary --dry-run in.onnx")
    plan = plan_of("--ops Add,Mul")
    assert plan["summary"]["unsized_values"] == 8
    assert [plan["values"][number] for number in plan["groups"][0]["inputs"]] == [
        {"name": "x", "op": None, "bytes": None, "weight": False},
        {"name": "w", "op": None, "bytes": 16, "weight": True},
    ]
    assert plan["groups"][0]["traffic"]["in"] == {"values": 1, "bytes": 0, "unsized": 1}


def test_a_stray_dimension_gets_one_warning() -> None:
    save(model(ATTENTION))
    said = tool(
        "partition --unrelated --dim sq=2 --explain --json p --dot q --picture groups in.onnx -o out.onnx"
    )
    assert said.count("has no dimension 'sq'") == 1


def test_each_back_end_has_its_line_and_its_savings() -> None:
    save(model(ATTENTION))
    takes = {"npu": ["Add", "Mul"], "dsp": ["Softmax"], "gpu": ["Relu"]}
    backends = [{"name": name, "rules": [{"ops": ops}]} for name, ops in takes.items()]
    Path("b.json").write_text(json.dumps({"backends": backends}))
    plan = plan_of("--backends b.json --dim seq=64")
    assert [group["backend"] for group in plan["groups"]] == ["npu", "dsp", "npu", "npu", "dsp", "npu"]
    rows = [
        (row["name"], row["groups"], row["traffic"]["out"]["bytes"]) for row in plan["summary"]["backends"]
    ]
    assert rows == [("npu", 4, 4096), ("dsp", 2, 2048), ("gpu", 0, 0)]
    assert plan["summary"]["savings"] == [
        {"op_names": ["Softmax"], "backend": "npu", "ops": 2, "groups_saved": 4},
        {"op_names": ["Erf"], "backend": "npu", "ops": 1, "groups_saved": 1},
    ]


def test_a_subgraph_has_its_own_steps_and_captures_cross() -> None:
    save(model(f"{{ a = Neg(x)  y = {choice('t = Neg(a)')} }}"))
    plan = plan_of("--ops Neg")
    outer, inner = plan["blocks"]
    assert outer["parent_op"] is None
    assert plan["ops"][inner["parent_op"]]["name"] == "If"
    assert [names(plan, edge["values"]) for edge in outer["edges"]] == [["a"]]
    assert names(plan, plan["groups"][inner["steps"][0]["group"]]["inputs"]) == ["a"]


def test_a_copy_is_listed_with_each_group() -> None:
    save(model("{ a = Neg(x)  b = Add(a, a)  c = Erf(b)  y = Add(c, a) }"))
    plan = plan_of("--ops Add,Neg --copy Neg")
    assert [(group["ops"], group["copies"]) for group in plan["groups"]] == [([1], [0]), ([3], [0])]
    assert names(plan, plan["groups"][1]["inputs"]) in (["x", "c"], ["c", "x"])


def test_a_name_that_is_not_utf_8_is_replaced() -> None:
    Path("in.onnx").write_bytes(
        model("{ odd = Neg(x)  y = Abs(odd) }").SerializeToString().replace(b"odd", b"o\xffd")
    )
    tool("partition --no-check --ops Neg --json plan.json in.onnx -o out.onnx")
    assert json.loads(Path("plan.json").read_text(encoding="utf-8"))["ops"][0]["results"] == ["o\ufffdd"]


def test_a_file_that_cannot_be_written_leaves_no_model() -> None:
    save(model(ATTENTION))
    assert "it is the input" in tool("partition --dot plan.dot --json in.onnx in.onnx -o out.onnx", 1)
    assert not Path("out.onnx").exists()
