"""Only what is known to be safe leaves a guard, is erased, or parts from its constants."""

import onnx
import pytest
from models import choice, edited, loop, model, ops, save, tool, transformed

# Each fails when it runs, on an operand whose shape is hidden from the checker.
FAILING = ["Add(odd, x)", "Reshape(odd, two)", "Gather(x, far)", "MatMul(odd, x)", "l.Sum(odd, x)"]


@pytest.mark.parametrize("node", FAILING)
@pytest.mark.parametrize("guard", ["loop", "branch"])
def test_a_node_that_may_fail_keeps_its_guard(node: str, guard: str) -> None:
    work = f"h = {node} t = Add(v, h)"
    body = (
        loop(f"{work} next = Neg(t)", trips="zero")
        if guard == "loop"
        else loop(f"next = {choice(work)}".replace("If(p)", "If(no)"), trips="three")
    )
    setup = """zero = Sub(n, n) no = Less(n, zero) far = Add(n, three) size = Add(zero, wide)
        odd = ConstantOfShape(size) two = Shape(x)"""
    before = model(
        f"<int64 three = {{3}}, int64[1] wide = {{3}}> {{ {setup} y = {body} }}",
        "Sum (a, b) => (c) { c = Add(a, b) }",
    )
    assert node.split("(")[0].removeprefix("l.") not in ops(transformed(before, "hoist").graph)[6:]


@pytest.mark.parametrize(
    "op", ["ATen", "ai.onnx.ml.Future", "com.microsoft.Future", "com.microsoft.EPContext"]
)
def test_an_operator_that_no_list_names_is_not_erased_or_moved(op: str) -> None:
    before = model(
        f"<int64 three = {{3}}> {{ dead = {op}(x) y = {loop(f'h = {op}(x) next = Add(v, h)', trips='three')} }}"
    )
    for command in ("prune", "hoist"):
        tool(f"{command} --no-check {save(before)} -o out.onnx")
        assert onnx.load("out.onnx") == before


def test_nothing_is_total_in_an_opset_from_the_future() -> None:
    before = model(f"{{ y = {loop('h = Neg(x) next = Add(v, h)')} }}", opset=1000)
    tool(f"hoist {save(before)} -o out.onnx")
    assert onnx.load("out.onnx") == before


def test_an_operator_of_another_domain_keeps_its_constant_in_sight() -> None:
    before = model("{ k = Constant<value = float[2] {1, 2}>() y = com.microsoft.BiasGelu(x, k) }")
    inside = transformed(before, "partition --ops com.microsoft.*")
    assert ops(inside.functions[0]) == ["Constant", "BiasGelu"]
    assert "Constant" in ops(transformed(before, "partition --ops Constant").graph)


@pytest.mark.parametrize(
    ("make", "use"),
    [
        ("a = SequenceConstruct(x)", "ConcatFromSequence<axis = 0>(a)"),
        ("a = Optional(x)", "OptionalGetElement(a)"),
        ("k = Constant<value_ints = [2]>() a = Abs(k)", "Reshape(x, a)"),
        ("k = Constant<value_floats = [1.0]>() a = Abs(k)", 'Resize(x, "", a)'),
    ],
)
def test_values_of_each_kind_cross_a_boundary(make: str, use: str) -> None:
    assert len(transformed(model(f"{{ {make} y = {use} }}"), "partition --max-ops 1").functions) == 2


def test_a_function_with_a_gradient_keeps_the_values_that_it_names() -> None:
    gradient = 'b = ai.onnx.preview.training.Gradient<xs = ["a"], y = "t">(a)'
    before = model("{ y = l.F(x) }", f"F (a) => (b) {{ t = Exp(a) {gradient} }}")
    for holder in (before, before.functions[0]):
        holder.opset_import.add(domain="ai.onnx.preview.training", version=1)
    assert edited(before, "prune") == before
