"""The sizes that the tool states are those of the tensors in a real run."""

import numpy as np
import onnx
import pytest
import real_sizes
from models import TOOL, model

EXTENTS = {"B": 2, "S": 5, "P": 3, "H": 9, "W": 14}
IMAGE = "float[B, 4, H, W] x"
TEXT = "float[B, S, 16] x"
HEADS = "float[B, 4, S, 8] q, float[B, 2, S, 8] k, float[B, 2, P, 8] past"
BYTES = "uint8[B, 4, H, W] x, uint8[4, 4, 3, 3] w"
CONSTANTS = """<int64 i0 = {0}, int64 i1 = {1}, int64 i2 = {2}, int64 i3 = {3}, int64[1] l0 = {0}, int64[1] l1 = {1},
    int64[1] l2 = {2}, int64[1] last = {-1}, int64[1] front = {-9223372036854775807}, bool yes = {1},
    float half = {0.5}, uint8 z = {3}, int8 signed = {3}>"""


def built(
    inputs: str, nodes: str, *functions: str, opset: int = 21
) -> tuple[onnx.ModelProto, real_sizes.Feed]:
    """The model, whose only output is the last result, and ones for its inputs."""
    made = model(f"({inputs}) => () {CONSTANTS} {{ {nodes} }}", *functions, opset=opset)
    made.graph.output.add(name=real_sizes.results(made)[-1])
    feed = {}
    for each in made.graph.input:
        tensor = each.type.tensor_type
        shape = [EXTENTS.get(dimension.dim_param, dimension.dim_value) for dimension in tensor.shape.dim]
        feed[each.name] = np.ones(shape, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    return made, feed


ARITHMETIC = {
    "heads": "b = Gather(s, l0) t = Slice(s, l1, l2) u = Concat<axis = 0>(b, t, l2, last) y = Reshape(x, u)",
    "expand": """u = Concat<axis = 0>(l2, last, last, last) n = Shape(u) m = Mul(u, last) e = Equal(u, last)
        o = ConstantOfShape<value = int64[1] {1}>(n) t = Where(e, o, u) y = Expand(x, t)""",
    "range": "n = Gather(s, i1) m = Mul(n, n) k = Neg(i3) y = Range(m, i1, k)",
    "range of reals": "n = Gather(s, i1) f = Cast<to = 1>(n) y = Range(half, f, half)",
    "reals": "f = Cast<to = 1>(s) h = Mul(f, half) r = Sqrt(h) c = Ceil(r) t = Cast<to = 7>(c) y = ConstantOfShape(t)",
    "remainders": "n = Neg(s) m = Mod(n, i3) d = Div(n, i3) t = Sub(m, d) p = Pow(t, i2) y = ConstantOfShape(p)",
    "padding": """u = Concat<axis = 0>(s, l0, l1, l2) k = Concat<axis = 0>(last, l2) r = Reshape(u, k)
        f = Slice(r, last, front, l0, last) t = Transpose(f) p = Reshape(t, last) y = Pad(x, p)""",
    "product": "n = ReduceProd(s) m = Size(x) k = Add(n, m) y = ConstantOfShape(k)",
    "split": "a, b, c = Split<num_outputs = 3>(s) m = Max(a, b) k = Clip(c, i1, i3) t = Concat<axis = 0>(m, k, a) y = Tile(x, t)",
    "scatter": "i = Unsqueeze(l1, l0) t = ScatterND(s, i, l2) c = CumSum(t, i0) y = ConstantOfShape(c)",
    "top": "n = Gather(s, l0) v, y = TopK(x, n)",
    "sequence": "a = Gather(s, i1) q = SequenceConstruct(a, i3) t = ConcatFromSequence<axis = 0, new_axis = 1>(q) y = ConstantOfShape(t)",
}


@pytest.mark.parametrize("case", ARITHMETIC)
def test_shapes_flow_through_arithmetic(case: str) -> None:
    real_sizes.check(TOOL, *built(TEXT, "s = Shape(x) " + ARITHMETIC[case]))


POOL = "kernel_shape = [2, 3], strides = [3, 2]"
STANDARD = [
    (TEXT, "a = Gelu(x) b = Mish(a) y = ReduceMean<keepdims = 0>(b, l1)"),
    (TEXT, "a, b, y = Split<axis = 2, num_outputs = 3>(x)"),
    (TEXT, "a = Unsqueeze(x, l1) y = Squeeze(a)"),
    (TEXT, "a = ArgMax<axis = -1>(x) b = ArgMin<keepdims = 0>(x) y = PRelu(half, x)"),
    ("float[B, 0, S] x", "a = ReduceSum(x, l1) y = ArgMax<axis = 2>(x)"),
    (TEXT, "p = Concat<axis = 0>(l1, l2) y = Pad(x, p, half, last)"),
    (TEXT, 'a = Einsum<equation = "...ik, ...jk -> ...ij">(x, x) y = Einsum<equation = "bij,bjk">(a, x)'),
    (TEXT, "q = SplitToSequence<axis = 1>(x, i2) a = SequenceAt(q, i2) r = SequenceErase(q, i0) y = SequenceInsert(r, a)"),
    (TEXT, "a = Unsqueeze(x, last) y = DFT<onesided = 1>(a)"),
    (TEXT, "a = QuantizeLinear(x, half, signed) h = Cast<to = 10>(half) y = DequantizeLinear(a, h, signed)"),
    (f"{TEXT}, float[16] g", "a = RMSNormalization(x, g) b, m, y = LayerNormalization(a, g)"),
    (f"{TEXT}, float[16] g", "a, y = SimplifiedLayerNormalization(x, g)"),
    (HEADS, 'a, pk, pv, y = Attention(q, k, k, "", past, past)'),
    (TEXT, "y = Attention<q_num_heads = 2, kv_num_heads = 2>(x, x, x)"),
    (IMAGE, f"a, y = MaxPool<{POOL}, ceil_mode = 1, pads = [0, 1, 1, 1]>(x)"),
    (IMAGE, f"y = AveragePool<{POOL}, dilations = [2, 2], ceil_mode = 1>(x)"),
    (IMAGE, f'y = MaxPool<{POOL}, auto_pad = "VALID", pads = [1, 1, 1, 1]>(x)'),
    (IMAGE, f'y = LpPool<{POOL}, auto_pad = "SAME_UPPER">(x)'),
    (f"{IMAGE}, float[4, 3, 2, 3] w", f"y = ConvTranspose<{POOL}, group = 2, pads = [0, 1, 0, 2]>(x, w)"),
    (f"{IMAGE}, float[4, 3, 2, 3] w", f'y = ConvTranspose<{POOL}, auto_pad = "SAME_UPPER">(x, w)'),
    (IMAGE, 's = Constant<value_floats = [1.7, 0.5]>() y = Resize<axes = [2, 3]>(x, "", s)'),
    (IMAGE, 's = Constant<value_ints = [5, 5]>() y = Resize<axes = [2, 3], keep_aspect_ratio_policy = "not_smaller">(x, "", "", s)'),
]  # fmt: skip


@pytest.mark.parametrize(("inputs", "nodes"), STANDARD)
def test_standard_operators(inputs: str, nodes: str) -> None:
    real_sizes.check(TOOL, *built(inputs, nodes, opset=23))


Q = "half, z"
LENGTHS = "n = Shape<start = 2, end = 3>(past) m = Shape<start = 1, end = 2>(x) t = Add(n, m) total = Cast<to = 6>(t)"
RUNTIME = [
    (f"{TEXT}, float[16] g", "a = ms.BiasGelu(x, g) b = ms.FastGelu(a) c = ms.Gelu(b) y = ms.QuickGelu(c)"),
    (f"{TEXT}, float[16] g", 'a, "", "", y = ms.SkipLayerNormalization(x, x, g, g)'),
    (f"{TEXT}, float[16] g", 'a, "", "", y = ms.SkipSimplifiedLayerNormalization(x, x, g)'),
    ("int32[B, S] i, float[9, 16] e, float[16] g", 'a, b, y = ms.EmbedLayerNormalization(i, "", e, e, "", g, g)'),
    (f"{TEXT}, float[16, 24] w, float[24] b, float[2, B, 2, P, 4] p", 'a, y = ms.Attention<num_heads = 2>(x, w, b, "", p)'),
    (f"{TEXT}, float[16, 20] w, float[20] b", "y = ms.Attention<num_heads = 2, qkv_hidden_sizes = [4, 4, 12]>(x, w, b)"),
    ("uint8[B, S, 16] x, uint8[16, 24] w, float[24] b", "y = ms.QAttention<num_heads = 2>(x, w, b, half, half)"),
    (f"{TEXT}, float[B, 2, P, 8] p", 'a, k, y = ms.MultiHeadAttention<num_heads = 2>(x, x, x, "", "", "", p, p)'),
    (f"{TEXT}, float[B, P, 16] k, float[B, P, 6] v", "y = ms.MultiHeadAttention<num_heads = 2>(x, k, v)"),
    ("float[1, 1, 32] x, float[1, 1, P, 8] past, int32[1] used",
     f'{LENGTHS} a, k, y = ms.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(x, "", "", past, past, used, total)'),
    (f"{TEXT}, int64[B, S] i, float[9, 4] c", "y = ms.RotaryEmbedding(x, i, c, c)"),
    (f"{TEXT}, float[3, 16] w", "y = ms.FusedMatMul<transB = 1>(x, w)"),
    ("float[3, B, S] x, float[3, B, 7] w", "y = ms.FusedMatMul<transA = 1, transBatchA = 1, transBatchB = 1>(x, w)"),
    ("float[S, 3] x, float[S, 7] w", 'y = ms.FusedGemm<transA = 1, activation = "Relu">(x, w)'),
    (f"{IMAGE}, float[6, 4, 3, 3] w", 'y = ms.FusedConv<strides = [2, 2], activation = "Relu">(x, w)'),
    (f"{TEXT}, uint8[3, 1, 8] w, float[3] s", "y = ms.MatMulNBits<K = 16, N = 3, bits = 4, block_size = 16>(x, w, s)"),
    ("uint8[9, 16] w, int64[B, S] i, float[9, 2] s", "y = ms.GatherBlockQuantized<block_size = 16>(w, i, s)"),
    (f"{TEXT}, uint8[16, 3] w", f"y = ms.DynamicQuantizeMatMul(x, w, {Q})"),
    ("uint8[B, S, 16] x, uint8[16, 3] w", "y = ms.MatMulIntegerToFloat(x, w, half, half)"),
    ("uint8[S, 16] x, uint8[3, 16] w", f'a = ms.QGemm<transB = 1>(x, {Q}, w, {Q}) y = ms.QGemm<transB = 1>(x, {Q}, w, {Q}, "", {Q})'),
    (BYTES, f"a = ms.QLinearAdd(z, {Q}, x, {Q}, {Q}) y = ms.QLinearConcat<axis = 2>({Q}, a, {Q}, x, {Q})"),
    (BYTES, f"a = ms.QLinearAveragePool<{POOL}>(x, {Q}, {Q}) y = ms.QLinearGlobalAveragePool<channels_last = 1>(a, {Q}, {Q})"),
    (BYTES, f"t = Transpose<perm = [0, 2, 3, 1]>(x) a = ms.QLinearConv<channels_last = 1>(t, {Q}, w, {Q}, {Q}) y = ms.NhwcMaxPool<{POOL}>(a)"),
    (TEXT, f"a = ms.QuantizeLinear(x, {Q}) b = ms.QLinearSigmoid(a, {Q}, {Q}) y = ms.DequantizeLinear(b, {Q})"),
    (f"{TEXT}, uint8[1, 16, 12] w, uint8[1, 3, 12] r, float[1] s, uint8[1] o",
     'a, h, y = ms.DynamicQuantizeLSTM<hidden_size = 3>(x, w, r, "", "", "", "", "", s, o, s, o)'),
]  # fmt: skip


@pytest.mark.parametrize(("inputs", "nodes"), RUNTIME)
def test_operators_of_onnxruntime(inputs: str, nodes: str) -> None:
    real_sizes.check(TOOL, *built(inputs, nodes.replace("ms.", "com.microsoft.")))


def choice(condition: str, otherwise: str) -> str:
    return f"y = If({condition}) <then_branch = a () => (t) {{ t = Neg(x) }}, else_branch = b () => (e) {{ e = {otherwise} }}>"


def loop(limit: str, step: str, again: str = "Identity(go)") -> str:
    return f"""y, all = Loop({limit}, yes, x) <body = body (int64 i, bool go, float[?, ?, ?] v) => (again, next, each) {{
        next = {step} again = {again} each = Neg(x) }}>"""


GROW = "Concat<axis = 1>(v, x)"
LENGTH = "s = Shape(x) n = Gather(s, i1)"
CONTROL = {
    "branches that agree": choice("p", "Abs(x)"),
    "a branch that the shape chooses": f"{LENGTH} c = Equal(n, i1) {choice('c', 'Concat<axis = 0>(x, x)')}",
    "a counted loop": f"{LENGTH} {loop('n', 'Neg(v)')}",
    "a loop that grows": f"{LENGTH} {loop('n', GROW)}",
    "a loop that counts by itself": f"{LENGTH} " + loop('""', GROW, "Less(i, n)"),
    "a loop that stops early": f"{LENGTH} {loop('n', GROW, 'Less(i, i2)')}",
    "a loop that never runs": loop("i0", GROW),
    "a loop that never runs, with slices of a fixed shape": """a = Loop(i0, yes) <body = body (int64 i, bool go) => (again, int64[1] each) {
        again = Identity(go) each = Neg(l1) }> y = ReduceSum(a, l0)""",
    "a condition that is a list": """c = Unsqueeze(yes, l0) a = Loop(i3, c) <body = body (int64 i, go) => (again, each) {
        again = Identity(go) each = Identity(go) }> y = Shape(a)""",
    "a loop that declares the shapes of its first trip": """y = Loop(i3, yes, l1) <body = body (int64 i, bool go, int64[?] v) => (again, int64[2] next) {
        again = Identity(go) next = Concat<axis = 0>(v, l1) }>""",
    "a loop that fills a sequence": """q = SequenceEmpty() r = Loop(i3, yes, q) <body = body (int64 i, bool go, v) => (again, next) {
        again = Identity(go) next = SequenceInsert(v, x) }> y = ConcatFromSequence<axis = 0>(r)""",
    "a scan": """s, y = Scan(half, x) <num_scan_inputs = 1, scan_input_axes = [1], scan_output_axes = [-1],
        body = body (v, row) => (next, each) { next = Neg(v) each = Concat<axis = 0>(row, row) }>""",
}


@pytest.mark.parametrize("case", CONTROL)
def test_control_flow(case: str) -> None:
    real_sizes.check(TOOL, *built(f"{TEXT}, bool p", CONTROL[case]))


@pytest.mark.parametrize(
    ("nodes", "unknown"),
    [
        (choice("p", "Concat<axis = 0>(x, x)"), "'y'"),
        (loop("n", "Neg(v)"), "'all'"),
        (loop("n", GROW), "'y' and of 2 more"),
        (loop("i3", GROW, "Identity(p)"), "'y' and of 2 more"),
        (loop('""', GROW), "'y' and of 2 more"),
    ],
)
def test_control_flow_that_the_data_decides(nodes: str, unknown: str) -> None:
    made, feed = built(f"{TEXT}, bool p, int64 n", nodes)
    said = str(real_sizes.stated(TOOL, made, real_sizes.bindings(made, feed)))
    assert f"the size of {unknown} is unknown" in said


FUNCTIONS = [
    "Twice <axis: int = 2> (a) => (b) { b = Concat<axis: int = @axis>(a, a) }",
    "Outer <along> (a) => (b) { b = l.Twice<axis: int = @along>(a) }",
    "Sum (a, axes) => (b, c) { b = ReduceSum(a, axes) c = Neg(a) }",
    "Extents (a) => (s) { s = Shape(a) }",
]


@pytest.mark.parametrize(
    "nodes",
    [
        "a = l.Twice(x) b = l.Twice<axis = 0>(a) c = l.Outer<along = 1>(b) y = ReduceSum(c, last)",
        'a, e = l.Sum(x, "") b, c = l.Sum(x, l1) d, y = l.Sum(x, l2)',
        "s = l.Extents(x) y = ConstantOfShape(s)",
    ],
)
def test_calls(nodes: str) -> None:
    real_sizes.check(TOOL, *built(TEXT, nodes, *FUNCTIONS))
