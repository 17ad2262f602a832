"""Twins may differ in names, notes and the order of attributes, and in nothing else."""

import onnx
import pytest
from models import model, nodes, transformed

THEN = "then_branch = t () => (float[2] a) { a = Neg(v) }"
ELSE = "else_branch = e () => (float[2] b) { b = Exp(v) }"
SLOPED = "r = HardSigmoid<alpha: float = @a, beta: float = @b>(v)"


def pair(first: str, second: str) -> onnx.ModelProto:
    functions = (
        f"{name} {text if '=>' in text.split('{')[0] else '(v, p) => (r) ' + text}"
        for name, text in zip("AB", (first, second), strict=True)
    )
    return model("{ a = l.A(x, p) y = l.B(a, p) }", *functions)


def test_names_notes_and_the_order_of_attributes_do_not_count() -> None:
    before = pair(
        "<float[2] n> { n = HardSigmoid<alpha = 0.3, beta = 0.1>(v) r = Neg(n) }",
        "<float[2] k> { k = HardSigmoid<beta = 0.1, alpha = 0.3>(v) r = Neg(k) }",
    )
    for function in before.functions:
        function.metadata_props.add(key="origin", value=function.name)
    assert len(transformed(before, "deduplicate").functions) == 1


TWINS = {
    "branches in another order": (f"{{ r = If(p) <{THEN}, {ELSE}> }}", f"{{ r = If(p) <{ELSE}, {THEN}> }}"),
    "defaults in another order": (
        f"<a: float = 0.3, b: float = 0.1> (v, p) => (r) {{ {SLOPED} }}",
        f"<b: float = 0.1, a: float = 0.3> (v, p) => (r) {{ {SLOPED} }}",
    ),
    "parameters in another order": (
        f"<a, b> (v, p) => (r) {{ {SLOPED} }}",
        f"<b, a> (v, p) => (r) {{ {SLOPED} }}",
    ),
    "described parameters": (
        "(float[2] v, bool p) => (r) { r = Neg(v) }",
        "(float[2] w, bool q) => (r) { r = Neg(w) }",
    ),
    "value_info in another order": (
        "<float[2] m, float[2] n> { m = Exp(v) n = Abs(m) r = Neg(n) }",
        "<float[2] n, float[2] m> { m = Exp(v) n = Abs(m) r = Neg(n) }",
    ),
}
OTHERS = {
    "swapped branches": (
        f"{{ r = If(p) <{THEN}, {ELSE}> }}",
        f"{{ r = If(p) <{THEN.replace('then', 'else')}, {ELSE.replace('else', 'then')}> }}",
    ),
    "swapped values": (
        "{ r = HardSigmoid<alpha = 0.3, beta = 0.1>(v) }",
        "{ r = HardSigmoid<beta = 0.3, alpha = 0.1>(v) }",
    ),
    "other defaults": (
        f"<a: float = 0.3, b: float = 0.1> (v, p) => (r) {{ {SLOPED} }}",
        f"<a: float = 0.1, b: float = 0.3> (v, p) => (r) {{ {SLOPED} }}",
    ),
}


@pytest.mark.parametrize("case", TWINS | OTHERS)
def test_only_twins_merge(case: str) -> None:
    assert len(transformed(pair(*(TWINS | OTHERS)[case]), "deduplicate").functions) == (
        1 if case in TWINS else 2
    )


def test_the_metadata_of_tensors_and_of_other_domains_nodes_does_not_count() -> None:
    body = "{ k = Constant<value = float[2] {1, 2}>() r = com.microsoft.BiasGelu(v, k) }"
    before = pair(body, body)
    for number, message in enumerate(
        nodes(before, "BiasGelu") + [node.attribute[0].t for node in nodes(before, "Constant")]
    ):
        message.metadata_props.add(key="origin", value=str(number))
    assert len(transformed(before, "deduplicate").functions) == 1


def test_what_a_branch_says_of_an_outer_value_goes_when_twins_merge() -> None:
    def function(name: str, size: int) -> str:
        branch = f"then_branch = t () => (float[] a) <float[{size}] {name}> {{ a = Neg({name}) }}"
        other = f"else_branch = e () => (float[] b) {{ b = Exp({name}) }}"
        return f"{name.upper()} ({name}, p) => (r) {{ r = If(p) <{branch}, {other}> }}"

    graph = "(float[2] x, bool p) => (float[4] y) { a = l.U(x, p) b = Concat<axis = 0>(a, a) y = l.W(b, p) }"
    assert len(transformed(model(graph, function("u", 2), function("w", 4)), "deduplicate").functions) == 1
