"""`--pure` describes what no list does, and `--no-check` takes what only a runtime does."""

import subprocess
from pathlib import Path

import pytest
from models import TOOL, applied, choice, loop, model, ops, outputs, runs_the_same, save, tool

# The graph, and its ops once the command knows that `l.Op` is pure.
WORK = {
    "prune": ("{ dead = l.Op(x) y = Neg(x) }", ["Neg"]),
    "cse": ("{ a = l.Op(x) b = l.Op(x) y = Add(a, b) }", ["Op", "Add"]),
    "sink": (f"{{ a = l.Op(x) y = {choice('t = Neg(a)')} }}", ["If"]),
    "hoist": (f"{{ y = {loop('h = l.Op(x) next = Add(v, h)')} }}", ["Op", "Loop"]),
}


@pytest.mark.parametrize("claim", ["l.Op", "l.*", "*"])
@pytest.mark.parametrize("command", WORK)
def test_a_claimed_operator_is_treated_as_pure(command: str, claim: str) -> None:
    graph, expected = WORK[command]
    assert applied(model(graph), command) == model(graph)
    assert ops(applied(model(graph), f"{command} --pure {claim}").graph) == expected


def test_a_claim_reaches_the_callers_of_a_function() -> None:
    before = model("{ dead = l.F(x) y = Neg(x) }", "F (a) => (b) { b = l.Op(a) }")
    assert ops(applied(before, "prune").graph) == ["F", "Neg"]
    assert ops(applied(before, "prune --pure l.Op").graph) == ["Neg"]


@pytest.mark.parametrize("op", ["RandomNormalLike", "com.microsoft.AllReduce", "l.Draw"])
def test_only_its_exact_name_claims_a_described_operator(op: str) -> None:
    before = model(f"{{ dead = {op}(x) y = Neg(x) }}", "Draw (a) => (b) { b = RandomUniformLike(a) }")
    assert len(applied(before, "prune --pure *").graph.node) == 2
    assert ops(applied(before, f"prune --pure {op}").graph) == ["Neg"]


def test_no_claim_frees_a_model_with_an_unknown_field() -> None:
    before = model(WORK["prune"][0])
    before.MergeFromString(b"\xc0\x3e\x01")
    assert applied(before, "prune --pure l.Op") == before


@pytest.mark.parametrize(
    "command", ["partition", "sink-constants", "sink", "hoist", "schedule", "prune", "deduplicate", "cse"]
)
def test_each_command_offers_both_options(command: str) -> None:
    text = subprocess.run([TOOL, command, "--help"], capture_output=True, text=True, check=True).stdout
    assert "--pure A,B" in text
    assert "--no-check" in text


# onnxruntime runs each of these, and ONNX's checker refuses it.
REFUSED = {
    "foreign operator": "{ dead = Abs(x) y = SimplifiedLayerNormalization(x, x) }",
    "output of no shape": "(float[2] x) => (float[] y) { dead = Abs(x) y = Neg(x) }",
    "unsorted nodes": "{ y = Neg(a) dead = Abs(x) a = Exp(x) }",
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_model_that_the_checker_refuses_is_taken_on_request(case: str) -> None:
    before = model(REFUSED[case], opset=16, ir=8)
    assert outputs(before)
    assert "pass --no-check" in tool(f"prune {save(before)} -o out.onnx", status=1)
    assert not Path("out.onnx").exists()
    assert "Abs" not in ops(runs_the_same(before, "prune --no-check").graph)
    assert runs_the_same(before, "partition --no-check").functions


def test_a_model_that_nothing_could_run_is_refused_all_the_same() -> None:
    said = tool(f"prune --no-check {save(model('{ y = Neg(z) }'))} -o out.onnx", status=1)
    assert "'z' is used but never defined" in said
    assert "--no-check" not in said
