"""Equal layers become one local function, and the model computes what it did."""

import onnx
from models import choice, loop, model, nodes, ops, runs_the_same, save, tool, transformed


def layers(count: int, start: str = "x", name: str = "v") -> str:
    """Each has a weight of its own and an equal constant. The last makes `NAME{count}`."""
    text = f"{name}0 = Identity({start})"
    for i in range(1, count + 1):
        before, own = f"{name}{i - 1}", f"{name}{i}"
        text += f""" {own}w = Constant <value_float = {i}.5> () {own}c = Constant <value_float = 0.25> ()
            {own}a = Mul({before}, {own}w) {own}b = Tanh({own}a) {own}d = Sub({own}b, {own}c)
            {own}e = Relu({own}d) {own} = Add({own}e, {before})"""
    return text


def test_weights_are_passed_and_equal_constants_go_inside() -> None:
    after = transformed(model(f"{{ {layers(3)} y = Neg(v3) }}"), "outline-repeats --name layer")
    [function] = after.functions
    assert ops(function) == ["Constant", "Mul", "Tanh", "Sub", "Relu", "Add"]
    assert (function.name, len(function.input), len(function.output)) == ("layer", 2, 1)
    assert len(nodes(after, "layer")) == 3
    assert len(nodes(after, "Constant")) == 4


def test_a_copy_may_make_an_output_of_the_graph() -> None:
    signature = "(float[2] x) => (float[2] v3, float[2] v2b)"
    after = transformed(model(f"{signature} {{ {layers(3)} }}"), "outline-repeats")
    assert [len(each.output) for each in after.functions] == [2]
    assert [each.name for each in after.graph.output] == ["v3", "v2b"]


def test_copies_in_subgraphs_share_the_function() -> None:
    body = loop(f"{layers(1, 'v', 'l')} next = Neg(l1)")
    branch = choice(f"{layers(1, 'x', 'b')} t = Abs(b1)")
    after = transformed(
        model(f"{{ {layers(1, 'x', 'm')} r = {body} s = {branch} y = Sum(m1, r, s) }}"), "outline-repeats"
    )
    assert len(after.functions) == 1
    assert len(nodes(after, "Tanh")) == 1


def test_nodes_with_subgraphs_are_members() -> None:
    def layer(i: int) -> str:
        branch = choice(f"t = Sub(a{i}, v{i - 1})", f"e = Abs(a{i})")
        return f"a{i} = Tanh(v{i - 1}) b{i} = {branch} v{i} = Add(b{i}, a{i})"

    after = transformed(
        model(f"{{ v0 = Neg(x) {layer(1)} {layer(2)} {layer(3)} y = Neg(v3) }}"), "outline-repeats"
    )
    assert len(nodes(after, "If")) == 1


def test_branches_in_another_order_leave_no_function_with_one_call() -> None:
    def layer(i: int, order: int) -> str:
        branches = [
            f"then_branch = a () => (float[2] t) {{ t = Neg(v{i - 1}) }}",
            "else_branch = b () => (float[2] e) { e = Abs(x) }",
        ]
        return f"a{i} = If(p) <{', '.join(branches[::order])}> b{i} = Tanh(a{i}) c{i} = Relu(b{i}) v{i} = Exp(c{i})"

    before = model(f"{{ v0 = Neg(x) {layer(1, 1)} {layer(2, -1)} y = Neg(v2) }}")
    assert not transformed(before, "outline-repeats").functions


def test_layers_of_two_declared_shapes_are_two_families() -> None:
    graph = f"{{ {layers(3)} w = Concat <axis = 0> (v3, v3) {layers(3, 'w', 'u')} y = Neg(u3) }}"
    before = onnx.shape_inference.infer_shapes(model(f"(float[2] x) => (float[4] y) {graph}"))
    after = runs_the_same(before, "outline-repeats")
    calls = [each.op_type for each in after.graph.node if each.domain == "regraft"]
    assert calls == [calls[0]] * 3 + [calls[3]] * 3
    assert calls[0] != calls[3]


def test_a_dry_run_says_what_was_passed_over() -> None:
    path = save(model(f"{{ {layers(2)} y = Neg(v2) }}"))
    assert "copies replaced by one function: 2" in tool(f"outline-repeats --dry-run {path}")
    small = "{ a = Neg(x) b = Tanh(a) c = Abs(x) d = Neg(c) e = Tanh(d) y = Add(b, e) }"
    said = tool(f"outline-repeats --dry-run --min-ops 2 {save(model(small))}")
    assert "2 copies of 2 ops, from 'Neg': one function for the copies would save nothing" in said
