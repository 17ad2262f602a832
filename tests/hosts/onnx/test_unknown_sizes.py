"""A peak of memory is right, or is said to rest on sizes that are unknown."""

import pytest
from models import model, save, tool
from onnx import checker

SUM = "y = ReduceSum<keepdims = 0>(b)"
BIG = "(float[1000, 1000] x) => (float y)"
UNKNOWN = {
    "an operator of another domain": f"{BIG} {{ a = l.Gelu(x) b = Relu(a) {SUM} }}",
    "a named dimension": f"(float[N, 1000] x) => (float y) {{ a = Neg(x) b = Relu(a) {SUM} }}",
    "a size that depends on the data": f"{BIG} {{ a = NonZero(x) b = Cast<to = 1>(a) {SUM} }}",
    "a shape that is an input": f"(float[6] x, int64[2] s) => (float y) {{ a = Expand(x, s) b = Relu(a) {SUM} }}",
    "a sequence that is an input": f"(seq(float[2]) x) => (float y) {{ a = SequenceErase(x) b = ConcatFromSequence<axis = 0>(a) {SUM} }}",
    "strings": f"{BIG} {{ a = Cast<to = 8>(x) b = Cast<to = 1>(a) {SUM} }}",
    "too many bytes to count": f"(float[4294967296, 4294967296] x) => (float y) {{ a = Neg(x) b = Relu(a) {SUM} }}",
}


@pytest.mark.parametrize("case", UNKNOWN)
def test_the_peak_and_the_order_say_what_is_unknown(case: str) -> None:
    made = model(UNKNOWN[case], opset=20)
    checker.check_model(made, full_check=True)
    assert "after; these are guesses: the size of 'a'" in tool(f"schedule --dry-run {save(made)}")
    said = tool("schedule --order memory in.onnx -o out.onnx")
    assert "warning: the memory order rests on guesses: the size of 'a'" in said


@pytest.mark.parametrize(
    ("graph", "peak"),
    [
        (f"{BIG} {{ a = Gelu(x) b = Relu(a) {SUM} }}", 8_000_000),
        (f"{BIG} <float[1000, 1000] a> {{ a = l.Gelu(x) b = Relu(a) {SUM} }}", 8_000_000),
        (f"{BIG} <float[7, 7] a> {{ a = Neg(x) b = Relu(a) {SUM} }}", 8_000_000),
        ("(float[1001] x) => (int4[1001] y) { y = Cast<to = 22>(x) }", 501),
        ("(int8[10] x, float16 s) => (float16[N] y) { y = DequantizeLinear(x, s) }", 20),
    ],
)
def test_a_peak_of_known_sizes_is_exact(graph: str, peak: int) -> None:
    said = tool(f"schedule --order memory --dry-run --no-check {save(model(graph))}")
    assert said == f"in.onnx: remark: peak memory of the main graph: {peak} bytes before, {peak} after\n"


@pytest.mark.parametrize("declared", ["float[2, unk__0]", "float[2, ?]", 'float[2, "?"]'])
def test_a_binding_for_all_dimensions_does_not_reach_what_the_data_decides(declared: str) -> None:
    found = declared.replace("float", "int64")
    made = model(f'(float[N, "?"] x) => ({found} a) {{ b = Neg(x) a = NonZero(b) }}')
    assert "the size of 'a' is unknown" in tool(f"schedule --dry-run --dim 5 {save(made)}")


def test_a_dimension_that_the_data_decides_can_be_bound_by_name() -> None:
    made = model("(float[9] x) => (int64[1, found] a) { a = NonZero(x) }")
    assert tool(f"schedule --dry-run --dim found=5 {save(made)}").endswith("40 bytes before, 40 after\n")


@pytest.mark.parametrize(
    ("formula", "extent"),
    [
        ("past + seq", 12),
        ("2*past - seq - 1", 2),
        ("(past - 8)//2 + seq", 5),
        ("floor(seq/3 - 1/3) + ceiling(past/2)", 5),
        ("Max(1, past, seq)*Min(past, 2)**3", 56),
        ("Mod(-past, seq) + past % 3", 4),
        ("seq/2", None),
        ("seq//(past - 5)", None),
        ("past - seq", None),
        ("past + other", None),
        ("sqrt(seq)", None),
        ("(seq", None),
        ("seq**31**31", None),
        ("(" * 100_000, None),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_declared_formula_is_evaluated(formula: str, extent: int | None) -> None:
    made = model(f'(uint8[past, seq] x) => (uint8["{formula}"] a) {{ a = l.Op(x) }}')
    said = tool(f"schedule --dry-run --dim past=5,7 {save(made)}")
    assert said.endswith(f": {extent} bytes before, {extent} after\n" if extent else "'a' is unknown\n")


def test_an_input_name_that_only_looks_like_a_formula_is_a_name() -> None:
    made = model('(uint8["batch-size"] x) => (uint8[N] a) { a = Identity(x) }')
    assert tool(f"schedule --dry-run --dim 3 {save(made)}").endswith(": 3 bytes before, 3 after\n")


def test_nothing_is_inferred_under_an_opset_that_is_newer_than_the_rules() -> None:
    made = model(f"{BIG} {{ b = Gelu(x) {SUM} }}", opset=99)
    assert "the size of 'b' is unknown" in tool(f"schedule --dry-run --no-check {save(made)}")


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
    functions = ["Eye (a) => (b) { b = EyeLike(a) }", "Both (x) => (b) { a = l.Op(x) b = l.Eye(a) }"]
    made = model(f"{BIG} {{ a = l.Op(x) b = {user} {SUM} }}", *functions, opset=20)
    assert "the size of 'a' and of 1 more is unknown" in tool(f"schedule --dry-run {save(made)}")


@pytest.mark.parametrize(
    "node",
    [
        "Conv<strides = [0]>(x, x)",
        "Conv(x, i)",
        "MaxPool<kernel_shape = [1], strides = [0]>(x)",
        "DepthToSpace<blocksize = 4294967296>(x)",
        "GatherND<batch_dims = -9>(x, i)",
        "Slice(x, i, i, i, zero)",
        "Reshape(x, i)",
        "ConstantOfShape(long)",
        "Concat<axis = 7>(x, x)",
        'Einsum<equation = "a...b...->">(x)',
        'MatMul(x, "")',
        "com.microsoft.Attention<num_heads = 0>(i)",
    ],
)
def test_a_malformed_node_has_no_size(node: str) -> None:
    constants = "<int64[1] i = {1}, int64[1] zero = {0}>"
    made = model(
        f"(float[2, 2, 2] x, int64[4294967296] long) => (float y) {constants} {{ b = {node} {SUM} }}"
    )
    assert "the size of 'b' is unknown" in tool(f"schedule --dry-run --no-check {save(made)}")


def test_calls_that_differ_without_end_are_given_up() -> None:
    """Each of the 2**40 calls at the bottom has an argument of its own."""
    tower = (f"F{i + 1} (a) => (c) {{ b = l.F{i}(a) c = l.F{i}(b) }}" for i in range(40))
    bottom = "F0 (a) => (c) { one = Constant<value_int = 1>() c = Add(a, one) }"
    made = model("() => (int64 y) <int64 x = {0}> { b = l.F40(x) y = Neg(b) }", bottom, *tower)
    assert "the size of 'b' is unknown" in tool(f"schedule --dry-run {save(made)}")


def test_a_value_that_has_another_size_in_each_call_has_none() -> None:
    graph = "(float[2] u, float[3] v) => (float[2] y, float[3] z) { y = l.F(u) z = l.F(v) }"
    said = tool(f"schedule --order memory --dry-run {save(model(graph, 'F (a) => (b) { b = Neg(a) }'))}")
    assert "the memory order rests on guesses: the size of 'b' is unknown" in said
    assert said.endswith("20 bytes before, 20 after\n")


def test_a_call_may_leave_out_inputs_and_outputs() -> None:
    made = model(f"{BIG} {{ b = l.F(x) {SUM} }}", "F (a, low) => (b, c) { b = Clip(a, low) c = Neg(a) }")
    assert tool(f"schedule --dry-run {save(made)}").endswith("4000004 bytes before, 4000004 after\n")


def test_a_loop_body_is_not_believed_where_it_declares_the_shapes_of_its_first_trip() -> None:
    body = """body (int64 i, bool go, float[2] v) => (bool again, float[2] next) {
        again = Identity(go) next = Concat<axis = 0>(v, x) }"""
    made = model(f'(float[2] x, int64 n) => (float y) {{ b = Loop(n, "", x) <body = {body}> {SUM} }}')
    assert "the size of 'b' and of 1 more is unknown" in tool(f"schedule --dry-run {save(made)}")


@pytest.mark.parametrize(
    ("graph", "options"),
    [
        ("(float[N, 4] x) => (float y) <float[1, 4] a> { a = Neg(x) b = Relu(a)", ""),
        ("(float[N, 4] x) => (float y) <float[1, 4] a, float[1, 4] c> { a = l.Op(x) c = Neg(x) b = Relu(a)", "--dim 8"),
        ("(float[8, 4] x) => (float y) <float[1, 4] c> { c = Neg(x) b = l.F(x)", ""),
    ],
)  # fmt: skip
def test_numbers_that_may_be_those_of_a_sample_fill_no_gap(graph: str, options: str) -> None:
    made = model(f"{graph} {SUM} }}", "F (p) => (r) <float[1, 4] q> { q = l.Op(p) r = Relu(q) }")
    assert "these are guesses" in tool(f"schedule --dry-run --no-check {options} {save(made)}")


@pytest.mark.parametrize(("ir", "said"), [(3, "48 bytes before, 48 after"), (4, "'b' is unknown")])
def test_an_initializer_that_a_caller_may_replace_decides_no_size(ir: int, said: str) -> None:
    made = model("(float[4] x, int64[2] s = {3, 4}) => (float[M, N] b) { b = Expand(x, s) }", opset=9, ir=ir)
    assert said in tool(f"schedule --dry-run --no-check {save(made)}")


@pytest.mark.parametrize(
    "nodes",
    [
        "b = ReduceSum(empty, last)",
        "b = ReduceSum<noop_with_empty_axes = 1>(empty)",
        "b = ArgMax<axis = -1>(empty)",
        "b = DFT<inverse = 1, onesided = 1>(signal)",
        "end = Div(most, ten) step = Div(end, ten) b = Range(zero, end, step)",
        "m = Mod<fmod = 1>(most, ten) b = ConstantOfShape(m)",
        """a = Loop(zero, "") <body = body (int64 i, bool go) => (bool again, float[N] each) {
            again = Identity(go) each = Neg(x) }> b = ReduceSum(a, zero)""",
    ],
)
def test_no_size_is_stated_where_onnxruntime_departs_from_the_standard(nodes: str) -> None:
    constants = f"<int64[1] last = {{-1}}, int64[1] zero = {{0}}, int64[1] ten = {{10}}, int64[1] most = {{{2**63 - 1}}}>"
    made = model(f"(float[N] x, float[0, 3] empty, float[1, 6, 2] signal) => (b) {constants} {{ {nodes} }}")
    assert "the size of 'b' is unknown" in tool(f"schedule --dry-run --no-check --dim N=2 {save(made)}")


def test_a_declaration_that_the_tool_doubts_is_only_a_guess() -> None:
    made = model("(float[N, 4] x) => (float[1, 4] y) { y = Neg(x) }")
    said = tool(f"schedule --dry-run {save(made)}")
    assert "the size of 'y' is unknown; bind dimensions with dim=N=N" in said
