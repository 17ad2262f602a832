"""A node that reads only its loop body's own initializers is invariant."""

from pathlib import Path

import pytest
from models import bodies, choice, edited, external, loop, model, nodes, ops, outputs, save, tool, transformed

W = "float[2] w = {1, 2}"
USES_W = "h = Exp(w) next = Add(v, h)"
THREE = "three = Constant<value_int = 3>()"


def inner_loop(body: str, own: str = "") -> str:
    return f"""Loop(n, "", v) <body = inner (int64 j, bool on, float[2] u) => (bool more, float[2] r) {own}
        {{ more = Identity(on) {body} }}>"""


@pytest.mark.parametrize("trips", ["three", "n"])
def test_a_total_node_leaves_with_its_initializer(trips: str) -> None:
    after = transformed(model(f"{{ {THREE} y = {loop(USES_W, own=W, trips=trips)} }}"), "hoist")
    assert ops(after.graph) == ["Constant", "Constant", "Exp", "Loop"]
    assert not any(body.initializer for body in bodies(after))


def test_a_node_that_may_fail_leaves_only_a_loop_that_is_sure_to_run() -> None:
    body = "h = Mul(w, x) next = Add(v, h)"
    assert "Mul" in ops(
        transformed(model(f"{{ {THREE} y = {loop(body, own=W, trips='three')} }}"), "hoist").graph
    )
    guarded = model(f"{{ y = {loop(body, own=W)} }}")
    assert transformed(guarded, "hoist") == guarded


def test_the_body_still_sees_the_initializer() -> None:
    after = transformed(
        model(f"{{ y = {loop('h = Exp(w) g = Neg(w) next = Sum(v, h, g, w)', own=W)} }}"), "hoist"
    )
    assert ops(after.graph) == ["Constant", "Exp", "Neg", "Loop"]


def test_some_of_many_initializers_leave() -> None:
    own = ", ".join(f"float w{i} = {{{i}}}" for i in range(8))
    users = " ".join(f"h{i} = Exp(w{i})" for i in (1, 7, 0, 6, 3))
    before = model(f"{{ y = {loop(f'{users} next = Sum(v, h0, h1, w2, h3, w4, w5, h6, h7)', own=own)} }}")
    body = transformed(before, "hoist").graph.node[-1].attribute[0].g
    assert sorted(each.name for each in body.initializer) == ["w2", "w4", "w5"]


def test_it_leaves_a_loop_in_a_function() -> None:
    after = transformed(
        model("{ y = l.F(x, n) }", f"F (x, n) => (y) {{ y = {loop(USES_W, own=W)} }}"), "hoist"
    )
    assert ops(after.functions[0]) == ["Constant", "Exp", "Loop"]


def test_two_loops_may_each_have_an_initializer_of_one_name() -> None:
    second = loop(USES_W, own="float[2] w = {5, 6}", start="a")
    after = transformed(model(f"{{ a = {loop(USES_W, own=W)} y = {second} }}"), "hoist")
    assert ops(after.graph).count("Exp") == 2


def test_each_user_leaves_as_many_loops_as_it_can() -> None:
    inner = inner_loop("g = Mul(w, v) h = Exp(w) r = Sum(u, g, h)", f"<{W}>").replace("Loop(n", "Loop(three")
    after = transformed(model(f"{{ {THREE} y = {loop('next = ' + inner)} }}"), "hoist")
    assert ops(after.graph) == ["Constant", "Constant", "Exp", "Loop"]
    assert ops(after.graph.node[-1].attribute[0].g) == ["Mul", "Loop", "Identity"]


def test_an_initializer_that_stays_in_sight_stays_an_initializer() -> None:
    inner = inner_loop("g = Mul(w, v) r = Add(u, g)").replace("Loop(n", "Loop(three")
    after = transformed(model(f"{{ {THREE} y = {loop('next = ' + inner, own=W)} }}"), "hoist")
    outer = after.graph.node[-1].attribute[0].g
    assert (ops(outer)[0], len(outer.initializer)) == ("Mul", 1)


@pytest.mark.parametrize("branch", ["t = Mul(w, x)", "t = Identity(w)"])
def test_a_conditional_takes_along_what_its_branches_use(branch: str) -> None:
    body = f"h = {choice(branch)} next = Add(v, h)"
    after = transformed(model(f"{{ {THREE} y = {loop(body, own=W, trips='three')} }}"), "hoist")
    assert "If" in ops(after.graph)


def test_a_conditional_keeps_the_initializer_of_its_own_branch() -> None:
    branch = choice("t = Mul(w, x)").replace("(float[2] t)", f"(float[2] t) <{W}>")
    after = transformed(
        model(f"{{ {THREE} y = {loop(f'h = {branch} next = Add(v, h)', trips='three')} }}"), "hoist"
    )
    assert ops(after.graph) == ["Constant", "Abs", "If", "Loop"]


def test_it_leaves_a_scan() -> None:
    scan = f"Scan(x, x) <num_scan_inputs = 1, body = s (float[2] v, float i) => (float[2] next) <{W}> {{ {USES_W} }}>"
    assert "Exp" in ops(transformed(model(f"{{ y = {scan} }}"), "hoist").graph)


def test_external_data_stays_external() -> None:
    before = model(f"{{ y = {loop(USES_W)} }}")
    before.graph.node[0].attribute[0].g.initializer.append(external("w", "."))
    tool(f"hoist {save(before)} -o out.onnx")
    assert outputs("out.onnx") == outputs("in.onnx")
    assert "Exp" in ops(type(before).FromString(Path("out.onnx").read_bytes()).graph)


def test_an_integer_stays_where_constant_takes_only_floats() -> None:
    body = "h = Neg(w) g = Cast<to = 1>(h) next = Add(v, g)"
    before = model(f"{{ y = {loop(body, own='int64[2] w = {1, 2}')} }}", opset=8, ir=4)
    assert not nodes(edited(before, "hoist"), "Constant")
