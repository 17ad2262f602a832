"""With --functions, prune erases the functions that nothing live calls."""

import pytest
from models import choice, edited, function_names, model, transformed
from onnx.parser import parse_graph

F = "F (v) => (r) { r = Abs(v) }"
G = "G (v) => (r) { r = l.F(v) }"
CASES = {
    "its last call is pruned": (["{ y = Neg(x) dead = l.F(x) }", F], []),
    "it was never called": (["{ y = Neg(x) }", F], []),
    "only a dead function calls it": (["{ y = Neg(x) dead = l.G(x) }", F, G], []),
    "its caller dies and it does not": (["{ y = l.F(x) dead = l.G(x) }", F, G], ["F"]),
    "a branch calls it": ([f"{{ y = {choice('t = l.G(x)')} }}", F, G], ["F", "G"]),
    "only a dead result needs it": (
        ["{ y, dead = l.H(x) }", F, "H (v) => (a, b) { a = Neg(v) b = l.F(v) }"],
        ["H"],
    ),
    "it is an overload": (["{ y = Neg(x) dead = l.F:one(x) }", F.replace("F", "F:one")], []),
    "no overload is called": (["{ y = Neg(x) }", F, F.replace("F", "F:one")], []),
    "a later overload is called": (["{ y = l.F:one(x) }", F, F.replace("F", "F:one")], ["F:one"]),
}


@pytest.mark.parametrize("case", CASES)
def test_what_stays(case: str) -> None:
    parts, kept = CASES[case]
    assert function_names(transformed(model(*parts), "prune --functions")) == kept


def test_without_the_option_it_stays() -> None:
    assert function_names(transformed(model("{ y = Neg(x) dead = l.F(x) }", F), "prune")) == ["F"]


def test_a_function_that_a_training_graph_calls_stays() -> None:
    before = model("{ y = Neg(x) }", F)
    before.training_info.add(algorithm=parse_graph("t () => (float[2] z) { z = l.F(y) }"))
    assert function_names(edited(before, "prune --functions")) == ["F"]
