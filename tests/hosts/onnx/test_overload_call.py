"""A call names a function by domain, name and overload. onnxruntime forgets the overload inside a function."""

import pytest
from models import choice, function_names, loop, model, nodes, ops, runs_the_same, transformed

ONE = "F:one (a) => (b) { b = Neg(a) }"
TWO = "F:two (a) => (b) { b = Exp(a) }"


@pytest.mark.parametrize("command", ["partition --ops l.F", "partition"])
@pytest.mark.parametrize("others", [[], [TWO], ["F (a) => (b) { b = Exp(a) }"]])
def test_the_call_stays_out_of_new_functions(command: str, others: list[str]) -> None:
    after = transformed(model("{ a = l.F:one(x) y = Add(a, x) }", ONE, *others), command)
    assert ops(after.graph)[0] == "F"


@pytest.mark.parametrize("command", ["prune", "partition"])
@pytest.mark.parametrize("caller", ["G", "F:zero"])
def test_functions_of_one_name_keep_their_order(caller: str, command: str) -> None:
    calls = f"{caller} (a) => (b) {{ dead = Abs(a) b = l.F(a) }}"
    before = model(f"{{ a = l.{caller}(x) y = l.F:one(a) }}", calls, ONE, "F (a) => (b) { b = Exp(a) }")
    names = function_names(transformed(before, command))
    assert names.index("F:one") < names.index("F")


def test_so_does_a_node_around_it() -> None:
    assert ops(transformed(model(f"{{ y = {choice('t = l.F:one(x)')} }}", ONE), "partition").graph) == ["If"]


def test_a_plain_twin_does_not_give_way_to_an_overload() -> None:
    plain, caller = "G (a) => (b) { b = Neg(a) }", "H (a) => (b) { b = l.G(a) }"
    after = transformed(model("{ a = l.F:one(x) y = l.H(a) }", ONE, plain, caller), "deduplicate")
    assert not nodes(after, "G")[0].overload


def test_a_call_takes_the_overload_of_the_twin_that_stays() -> None:
    before = model("{ a = l.F:one(x) y = l.G:two(a) }", ONE, ONE.replace("F:one", "G:two"))
    assert function_names(transformed(before, "deduplicate")) == ["F:one"]


def test_no_call_is_turned_to_a_name_that_functions_share() -> None:
    before = model("{ y = l.G:one(x) }", ONE, TWO, ONE.replace("F", "G"))
    assert transformed(before, "deduplicate") == before


def test_an_overloaded_function_loses_its_unused_parameter() -> None:
    after = transformed(model("{ y = l.F:one(n, x) }", "F:one (dead, a) => (b) { b = Neg(a) }"), "prune")
    assert list(after.graph.node[0].input) == ["x"]


@pytest.mark.parametrize("command", ["deduplicate", "prune --functions"])
def test_functions_of_one_name_stay_as_they_are(command: str) -> None:
    """onnxruntime runs the last of them for each call, so erasing that one would change its answer."""
    before = model("{ a = l.F:one(x) y = l.F:two(a) }", ONE, TWO, ONE.replace("one", "three"))
    assert transformed(before, command) == before


# onnxruntime infers no types through such a function, and takes them from the graph that calls it.
CALLER = "G (a) => (b) { c = l.F:one(a) b = Neg(c) }"
NESTED = {
    "declared by value_info": ["<float[2] a> { a = l.G(x) y = Neg(a) }", CALLER],
    "two deep": ["<float[2] a> { a = l.H(x) y = Neg(a) }", CALLER, "H (a) => (b) { b = l.G(a) }"],
    "in a loop": [f"{{ y = {loop('u = l.G(x) next = Add(u, v)', own='float[2] u')} }}", CALLER],
    "yielded by a loop": [f"{{ y = {loop('next = l.G(x)')} }}", CALLER],
    "yielded by a loop that runs": [
        f"<int64 k = {{3}}> {{ y = {loop('next = l.G(x)', trips='k')} }}",
        CALLER,
    ],
    "in a branch": [f"<float[2] a> {{ a = l.G(x) y = {choice('t = Neg(a)')} }}", CALLER],
    "beside an inferred result": [
        "<float[2] a> { a, b = l.G(x) y = Add(a, b) }",
        "G (a) => (b, d) { c = l.F:one(a) d = Abs(a) b = Add(c, d) }",
    ],
}


@pytest.mark.parametrize(
    "command", ["partition", "partition --ops !l.*", "partition --max-ops 1", "hoist", "sink", "prune"]
)
@pytest.mark.parametrize("case", NESTED)
def test_a_model_with_an_overload_inside_a_function_still_loads(case: str, command: str) -> None:
    graph, *functions = NESTED[case]
    runs_the_same(model(graph, ONE, *functions), command, command)


def test_the_nodes_beside_such_a_call_are_still_grouped_and_it_is_still_hoisted() -> None:
    assert ops(runs_the_same(model(NESTED["declared by value_info"][0], ONE, CALLER), "partition").graph) == [
        "G",
        "outlined",
    ]
    assert ops(runs_the_same(model(NESTED["in a loop"][0], ONE, CALLER), "hoist").graph) == ["G", "Loop"]
