"""The adapter hides an Identity that only yields a value. An edit elsewhere must leave that node whole."""

import onnx.inliner
import pytest
from models import choice, loop, model, nodes, outputs, place, transformed

BRANCH = f"{{ dead = Neg(x) y = {choice('t = Identity(x)')} }}"
CASES = {
    "prune, in a branch": ([BRANCH], "prune"),
    "partition, in a branch": ([BRANCH], "partition --ops Neg"),
    "partition of the conditional": ([BRANCH], "partition --ops If"),
    "hoist, in a loop": ([f"{{ y = {loop('h = Neg(x) next = Add(v, h)')} }}"], "hoist"),
    "prune, in a function": (["{ y = l.F(x) }", "F (a) => (b) { dead = Neg(a) b = Identity(a) }"], "prune"),
    "sink": ([f"{{ h = Neg(x) y = {choice('t = Identity(x)', 'e = Abs(h)')} }}"], "sink"),
}


@pytest.mark.parametrize("placed", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_the_identity_keeps_its_name_notes_and_devices(case: str, placed: bool) -> None:
    parts, command = CASES[case]
    before = model(*parts)
    (identity,) = nodes(before, "Identity")
    identity.name, identity.doc_string = "mine", "keep"
    identity.metadata_props.add(key="origin", value="model.py:12")
    if placed:
        place(before, identity, 1, identity.input[0])
    after = transformed(before, command)
    assert after != before
    assert nodes(after, "Identity") == [identity]


def test_the_identity_keeps_its_value_info() -> None:
    before = model("{ y = l.F(x) }", "F (a) => (float[2] b) { dead = Neg(a) b = Identity(a) }")
    assert [info.name for info in transformed(before, "prune").functions[0].value_info] == ["b"]


@pytest.mark.parametrize(("condition", "own"), [("go", ""), ("yes", "<bool yes = {1}>")])
def test_a_body_that_yields_its_argument_can_be_outlined_and_inlined(condition: str, own: str) -> None:
    body = f"b (int64 i, bool go, float[2] v) => (bool {condition}, float[2] r) {own} {{ r = Exp(v) }}"
    before = model(f'{{ y = Loop(n, "", x) <body = {body}> }}')
    assert outputs(onnx.inliner.inline_local_functions(transformed(before, "partition"))) == outputs(before)
