"""A function is listed before its callers, as ONNX's reference evaluator needs."""

import numpy as np
import pytest
from models import choice, feeds, function_names, model, transformed
from onnx.reference import ReferenceEvaluator

F = "F (a) => (b) { t = Relu(a) b = Neg(t) }"
CALLS_F = "G (a) => (b) { t = l.F(a) b = Exp(t) }"

CASES = {
    "a group in a function": (["{ y = l.F(x) }", F], ["partition --ops Relu"]),
    "two groups": (["{ y = l.F(x) }", F], ["partition --max-ops 1"]),
    "a chain of calls": (["{ y = l.G(x) }", F, CALLS_F], ["partition --ops Relu,Exp"]),
    "a group that holds a call": (["{ y = l.G(x) }", F, CALLS_F], ["partition --ops l.F"]),
    "a second partition": (["{ t = Relu(x) y = Neg(t) }"], ["partition", "partition --ops Relu"]),
    "a group in a branch": (
        ["{ y = l.H(x, p) }", f"H (x, p) => (b) {{ b = {choice('t = Relu(x)')} }}"],
        ["partition --ops Relu"],
    ),
    "merged groups": (
        ["{ t = Relu(x) y = l.G(t) }", F, CALLS_F],
        ["partition --ops Relu", "deduplicate", "prune"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_reference_evaluator_runs_the_result(case: str) -> None:
    parts, commands = CASES[case]
    before = model(*parts)
    after = transformed(before, *commands)
    assert len(after.functions) > len(before.functions)
    for feed in feeds(before):
        np.testing.assert_equal(
            ReferenceEvaluator(after).run(None, feed), ReferenceEvaluator(before).run(None, feed)
        )


def test_functions_that_are_in_order_keep_it() -> None:
    before = model(
        "{ t = l.Z(x) y = l.G(t) }", "Z (a) => (b) { b = Abs(a) }", F, CALLS_F.replace("{", "{ d = Abs(a)")
    )
    assert function_names(transformed(before, "prune")) == ["Z", "F", "G"]
