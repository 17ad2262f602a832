"""Equal nodes become one, and every graph still yields what it did under the names that it had."""

import onnx
import pytest
from models import choice, edited, loop, model, nodes, ops, place, save, tool, transformed


def merged(before: onnx.ModelProto) -> onnx.ModelProto:
    """A second run must change nothing."""
    after = transformed(before, "cse")
    assert edited(after, "cse") == after
    return after


def test_chains_constants_and_swapped_operands() -> None:
    one = "Constant <value_float = 1.0> ()"
    graph = f"{{ c = {one} d = {one} a = Add(x, c) b = Add(d, x) e = Sub(a, x) f = Sub(x, b) y = Mul(e, f) }}"
    assert ops(merged(model(graph)).graph) == ["Constant", "Add", "Sub", "Sub", "Mul"]


def test_attributes_count() -> None:
    before = model("{ a = Elu <alpha = 2.0> (x) b = Elu <alpha = 3.0> (x) y = Sub(a, b) }")
    assert merged(before) == before


def test_inferred_sizes_do_not_count() -> None:
    before = model("(float[2] x) => (int64[1, N] y) { a = NonZero(x) b = NonZero(x) y = Add(a, b) }")
    assert ops(merged(onnx.shape_inference.infer_shapes(before)).graph) == ["NonZero", "Add"]


def test_outputs_keep_their_names() -> None:
    signature = "(float[2] x) => (float[2] u, float[2] v, float[2] w)"
    after = merged(model(f"{signature} {{ a = Neg(x) u = Neg(x) v = Neg(x) w = Neg(x) }}"))
    assert ops(after.graph) == ["Neg", "Identity", "Identity"]
    assert [each.name for each in after.graph.output] == ["u", "v", "w"]


def test_a_subgraph_yields_an_outer_value_through_identity() -> None:
    after = merged(
        model(f"{{ a = Neg(x) b = {choice('t = Neg(x)')} c = {loop('next = Neg(x)')} y = Sum(a, b, c) }}")
    )
    assert len(nodes(after, "Neg")) == 1


def test_equal_subgraphs_and_unequal_initializers() -> None:
    first, second = (loop("next = Mul(v, w)", own=f"float w = {{{each}}}") for each in (2, 3))
    assert (
        len(nodes(merged(model(f"{{ a = {first} b = {second} c = {first} y = Sum(a, b, c) }}")), "Loop")) == 2
    )


@pytest.mark.parametrize(
    "node",
    [
        "RandomUniformLike(x)",
        "RandomNormal <shape = [2], seed = 1.0> ()",
        'Dropout(x, "", p)',
        "com.microsoft.EPContext(x)",
        "l.Noise(x)",
        choice("t = RandomUniformLike(x)"),
    ],
)
def test_random_and_unknown_nodes_stay(node: str) -> None:
    before = model(
        f"{{ a = {node} b = {node} y = Sub(a, b) }}", "Noise (a) => (b) { b = RandomUniformLike(a) }"
    )
    assert edited(before, "cse") == before


def test_optional_outputs_count() -> None:
    graph = "{ a = Dropout(x) b, mask = Dropout(x) c = Dropout(x) s = Add(a, c) y = Where(mask, s, b) }"
    assert [len(each.output) for each in nodes(edited(model(graph), "cse"), "Dropout")] == [1, 2]


def test_calls_are_told_apart_by_attribute() -> None:
    calls = "a = l.G <k = 3.0> (x) b = l.G <k = 2.0> (x) c = l.G <k = 3.0> (x)"
    before = model(f"{{ {calls} y = Sum(a, b, c) }}", "G <k> (a) => (b) { b = Elu <alpha: float = @k> (a) }")
    assert ops(merged(before).graph) == ["G", "G", "Sum"]


def test_calls_are_told_apart_by_overload() -> None:
    functions = "F:one (a) => (b) { b = Neg(a) }", "F:two (a) => (b) { b = Exp(a) }"
    before = model("{ a = l.F:one(x) b = l.F:two(x) y = Sub(a, b) }", *functions)
    assert merged(before) == before


def test_the_result_that_stays_takes_a_declared_type() -> None:
    after = merged(model("<float[2] b> { a = Neg(x) b = Neg(x) y = Add(a, b) }"))
    assert [each.name for each in after.graph.value_info] == ["a"]


def test_references_to_attributes_count() -> None:
    elu = "Elu <alpha: float = @{}> (a)".format
    function = f"G <j, k> (a) => (b) {{ c = {elu('j')} d = {elu('k')} e = {elu('j')} b = Sum(c, d, e) }}"
    assert len(nodes(merged(model("{ y = l.G <j = 2.0, k = 3.0> (x) }", function)), "Elu")) == 2


def test_nodes_on_different_devices_stay() -> None:
    before = model("{ a = Neg(x) b = Neg(x) y = Add(a, b) }")
    for stage in (0, 1):
        place(before, before.graph.node[stage], stage)
    assert merged(before) == before


def test_each_quantized_operator_keeps_its_own_dequantize() -> None:
    graph = """{ s = Constant <value_float = 0.5> () q = QuantizeLinear(x, s) r = QuantizeLinear(x, s)
                 a = DequantizeLinear(q, s) b = DequantizeLinear(r, s) y = Add(a, b) }"""
    assert ops(merged(model(graph)).graph).count("DequantizeLinear") == 2
    said = tool(f"cse --dry-run {save(model(graph))}")
    assert "merged ops: 1" in said
    assert "not merged: 'DequantizeLinear'" in said
