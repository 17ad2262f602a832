"""Identity takes more types with each opset. No edit may need one that does not exist."""

import onnx
import pytest
from models import edited, model, nodes, ops, save, tool, transformed


def passed_on(kind: str, make: str, *, typed: bool = True) -> str:
    """A branch yields what a loop only passes on, so bypassing the loop takes an Identity."""
    inner = kind if typed else ""
    return f"""(float[2] x, int64 n, bool p) => ({kind} y) {{
      s = {make}
      y = If(p) <
        then_branch = t () => ({kind} a) {{
          a = Loop(n, "", s) <body = b (int64 i, bool c, {inner} k) => (bool c, {inner} k) {{}}> }},
        else_branch = e () => ({kind} d) {{ d = {make} }}> }}"""


@pytest.mark.parametrize(("opset", "loops"), [(13, 1), (14, 0), (21, 0)])
@pytest.mark.parametrize("make", ["SequenceConstruct(x)", "SplitToSequence(x, two)", "l.Pack(x)"])
def test_a_loop_of_sequences_is_bypassed_from_opset_14(make: str, opset: int, loops: int) -> None:
    graph = passed_on("seq(float[2])", make).replace(" {", " <int64 two = {2}> {", 1)
    before = model(graph, "Pack (a) => (b) { b = SequenceConstruct(a) }", opset=opset)
    assert len(nodes(transformed(before, "prune"), "Loop")) == loops


def test_a_sequence_is_known_though_the_loop_declares_no_type() -> None:
    graph = passed_on("seq(float[2])", "l.Pack(x)", typed=False)
    before = model(graph, "Pack (a) => (b) { b = SequenceConstruct(a) }", opset=13)
    tool(f"prune {save(before)} -o out.onnx")  # The full checker wants the types.
    assert nodes(onnx.load("out.onnx"), "Loop")


def test_a_loop_of_tensors_is_bypassed_in_any_opset() -> None:
    assert not nodes(transformed(model(passed_on("float[2]", "Neg(x)"), opset=11), "prune"), "Loop")


def test_an_output_of_the_model_needs_no_identity_either() -> None:
    graph = """(float[2] x, int64 n) => (seq(float[2]) s, seq(float[2]) y) { s = SequenceConstruct(x)
      y = Loop(n, "", s) <body = b (int64 i, bool c, seq(float[2]) k) => (bool c, seq(float[2]) k) {}> }"""
    assert "Loop" in ops(transformed(model(graph, opset=13), "prune").graph)


def yielded(kind: str, make: str) -> str:
    """A loop that is sure to run yields an invariant value, so hoisting that takes an Identity."""
    return f"""(float[2] x) => ({kind} y) <int64 three = {{3}}> {{ s = {make}
      y = Loop(three, "", s) <body = b (int64 i, bool c, {kind} k) => (bool c, {kind} r) {{ r = {make} }}> }}"""


@pytest.mark.parametrize(("opset", "outside"), [(13, 2), (14, 3)])
@pytest.mark.parametrize("make", ["SequenceConstruct(x)", "l.Pack(x)"])
def test_a_yielded_sequence_is_hoisted_from_opset_14(make: str, opset: int, outside: int) -> None:
    before = model(
        yielded("seq(float[2])", make), "Pack (a) => (b) { b = SequenceConstruct(a) }", opset=opset
    )
    assert len(transformed(before, "hoist").graph.node) == outside


def test_no_identity_takes_a_sequence_of_bfloat16() -> None:
    graph = """(seq(bfloat16[2]) s, int64 n) => (seq(bfloat16[2]) y) {
      y = Loop(n, "", s) <body = b (int64 i, bool c, seq(bfloat16[2]) k) => (bool c, seq(bfloat16[2]) k) {}> }"""
    assert ops(edited(model(graph), "prune").graph) == ["Loop"]


def test_a_sequence_that_is_not_yielded_is_hoisted_in_any_opset() -> None:
    graph = """(float[2] x) => (float[2] y) <int64 three = {3}> {
      y = Loop(three, "", x) <body = b (int64 i, bool c, float[2] v) => (bool c, float[2] r) {
        s = SequenceConstruct(x, x, x) h = SequenceAt(s, i) r = Add(v, h) }> }"""
    assert ops(transformed(model(graph, opset=13), "hoist").graph) == ["SequenceConstruct", "Loop"]
