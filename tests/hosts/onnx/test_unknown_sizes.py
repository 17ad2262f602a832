"""A peak of memory is right, or is said to rest on sizes that are unknown."""

import pytest
from models import model, save, tool
from onnx import checker

SUM = "y = ReduceSum<keepdims = 0>(b)"
BIG = "(float[1000, 1000] x) => (float y)"
UNKNOWN = {
    "an operator newer than shape inference": f"{BIG} {{ a = Gelu(x) b = Relu(a) {SUM} }}",
    "an operand newer than shape inference": f"{BIG} <int64[1] axes = {{0}}> {{ a = ReduceMean(x, axes) b = Relu(a) {SUM} }}",
    "an operator of another domain": f"{BIG} {{ a = com.microsoft.Gelu(x) b = Relu(a) {SUM} }}",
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
    ],
)
def test_a_peak_of_known_sizes_is_exact(graph: str, peak: int) -> None:
    said = tool(f"schedule --order memory --dry-run {save(model(graph))}")
    assert said == f"in.onnx: remark: peak memory of the main graph: {peak} bytes before, {peak} after\n"
