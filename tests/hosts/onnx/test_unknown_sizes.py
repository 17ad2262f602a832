"""A peak of memory is right, or is said to rest on sizes that are unknown."""

import pytest
from models import model, save, tool
from onnx import checker

SUM = "y = ReduceSum<keepdims = 0>(b)"
BIG = "(float[1000, 1000] x) => (float y)"
ROUNDED_UP = "kernel_shape = [1], strides = [2], ceil_mode = 1"
UNKNOWN = {
    "an operator newer than shape inference": f"{BIG} {{ a = Gelu(x) b = Relu(a) {SUM} }}",
    "an operand newer than shape inference": f"{BIG} <int64[1] axes = {{0}}> {{ a = ReduceMean(x, axes) b = Relu(a) {SUM} }}",
    "an operator of another domain": f"{BIG} {{ a = com.microsoft.Gelu(x) b = Relu(a) {SUM} }}",
    "an operator whose default changed": f"(float[2, 4, 6, 1] x) => (float y) {{ a = DFT<onesided = 1>(x) b = Relu(a) {SUM} }}",
    "a named dimension": f"(float[N, 1000] x) => (float y) {{ a = Neg(x) b = Relu(a) {SUM} }}",
    "a size that depends on the data": f"{BIG} {{ a = NonZero(x) b = Cast<to = 1>(a) {SUM} }}",
    "a sequence": f"{BIG} {{ a = SequenceConstruct(x) b = ConcatFromSequence<axis = 0>(a) {SUM} }}",
    "strings": f"{BIG} {{ a = Cast<to = 8>(x) b = Cast<to = 1>(a) {SUM} }}",
}


@pytest.mark.parametrize("case", UNKNOWN)
def test_the_peak_and_the_order_say_what_is_unknown(case: str) -> None:
    made = model(UNKNOWN[case], opset=20)
    checker.check_model(made, full_check=True)
    assert "after; these are guesses: the size of 'a'" in tool(f"schedule --dry-run {save(made)}")
    said = tool("schedule --order memory in.onnx -o out.onnx")
    assert "warning: the memory order rests on guesses: the size of 'a'" in said
    assert said.endswith("is unknown\n")


@pytest.mark.parametrize(
    ("graph", "peak"),
    [
        (f"{BIG} {{ a = Neg(x) b = Relu(a) {SUM} }}", 8_000_000),
        (f"{BIG} <float[1000, 1000] a> {{ a = Gelu(x) b = Relu(a) {SUM} }}", 8_000_000),
        ("(float[1001] x) => (int4[1001] y) { y = Cast<to = 22>(x) }", 501),
        ("(int8[10] x, float16 s) => (float16[N] y) { y = DequantizeLinear(x, s) }", 20),
        (f"(float[1, 1, 2] x) => (float[1, 1, N] y) {{ y = MaxPool<{ROUNDED_UP}>(x) }}", 4),
        (f"(float[1, 1, 3] x) => (float[1, 1, N] y) {{ y = AveragePool<{ROUNDED_UP}>(x) }}", 8),
    ],
)
def test_a_peak_of_known_sizes_is_exact(graph: str, peak: int) -> None:
    said = tool(f"schedule --order memory --dry-run {save(model(graph))}")
    assert said == f"in.onnx: remark: peak memory of the main graph: {peak} bytes before, {peak} after\n"


@pytest.mark.parametrize(
    "user",
    [
        "EyeLike(a)",
        "ai.onnx.ml.LabelEncoder<keys_floats = [1.0], values_floats = [2.0]>(a)",
        "l.Eye(a)",
        "l.Both(x)",
    ],
)
def test_a_value_of_unknown_type_may_go_into_any_node(user: str) -> None:
    functions = ["Eye (a) => (b) { b = EyeLike(a) }", "Both (x) => (b) { a = Gelu(x) b = l.Eye(a) }"]
    made = model(f"{BIG} {{ a = Gelu(x) b = {user} {SUM} }}", *functions, opset=20)
    assert "the size of 'a' and of 1 more is unknown" in tool(f"schedule --dry-run {save(made)}")


def test_sizes_are_inferred_through_calls() -> None:
    functions = ["F (a) => (b) { b = Neg(a) }", "G (a) => (b) { b = l.F(a) }"]
    made = model(f"{BIG} {{ a = l.G(x) b = l.G(a) {SUM} }}", *functions)
    assert tool(f"schedule --dry-run {save(made)}").endswith("8000000 bytes before, 8000000 after\n")


def test_a_call_may_leave_out_inputs_and_outputs() -> None:
    made = model(f"{BIG} {{ b = l.F(x) {SUM} }}", "F (a, low) => (b, c) { b = Clip(a, low) c = Neg(a) }")
    assert "the size of 'b' is unknown" in tool(f"schedule --dry-run {save(made)}")
