"""An input that changes only as its constraint allows never changes an output's shape."""

import subprocess

import numpy as np
import onnx
import pytest
from experiment import Experiment, constraints, weakened
from models import TOOL, model, nodes, ops, save, tool, transformed

INPUTS = {
    "x": ("float[A, B]", np.array([[1, 0, 3], [0, 5, 6]], np.float32)),
    "w": ("float[C, D]", np.array([[1, 2], [0, 4], [5, 6]], np.float32)),
    "s": ("int64[S]", np.array([3, 2])),
    "k": ("int64[K]", np.array([2])),
    "f": ("float[F]", np.array([1, 2], np.float32)),
    "n": ("int64", np.array(3)),
    "p": ("bool", np.array(True)),
}
CONSTANTS = (
    "<int64 zero = {0}, int64 one = {1}, float half = {0.5}, int64[1] first = {0}, int64[1] rest = {-1}>"
)
FUNCTIONS = [
    "Size (a) => (b) { b = Shape(a) }",
    "Both (a, b) => (c, d) { c = Neg(a) d = NonZero(b) }",
    "Fill (a) => (b) { c = l.Size(a) b = ConstantOfShape(c) }",
    "Cut (a, b, c) => (d) { d = Clip(a, b, c) }",
]


def loop(trips: str, body: str, stacked: str = "") -> str:
    """The body makes `next` from `v`, and may make `again`."""
    again = "" if "again" in body else "again = Identity(go)"
    return f"""Loop({trips}, x) <body = b (int64 i, bool go, float[?, ?] v) => (bool again, float[?, ?] next {stacked})
        {{ {again} {body} }}>"""


def choice(then: str, otherwise: str) -> str:
    return f"If(p) <then_branch = a () => (float[] t) {{ {then} }}, else_branch = b () => (float[] e) {{ {otherwise} }}>"


def scan(body: str) -> str:
    return f"""Scan(w, x) <num_scan_inputs = 1, body = b (float[?, ?] v, float[?] row) => (float[?, ?] next, float[] out)
        {{ next = Neg(v) {body} }}>"""


GROW = "next = Concat<axis = 0>(v, v)"
SMALL = "m = ReduceMax<keepdims = 0>(next) limit = Constant<value_float = 9.0>() again = Less(m, limit)"
# The nodes that make `y`, and the level of each input. Each level is the least that fixes the shape of `y`.
CASES = {
    "Reshape": ("y = Reshape(x, s)", "x:shape s:value"),
    "Reshape like another": (
        "a = Shape<end = 1>(w) b = Concat<axis = 0>(a, rest) y = Reshape(x, b)",
        "x:shape w:shape",
    ),
    "Range": ("a = Range(zero, n, one) y = Cast<to = 1>(a)", "n:value"),
    "Range over a size": ("a = Size(x) b = Range(zero, a, one) y = Cast<to = 1>(b)", "x:shape"),
    "NonZero": ("a = NonZero(x) y = Cast<to = 1>(a)", "x:value"),
    "the rank of NonZero": ("a = NonZero(x) b = Shape(a) y = Cast<to = 1>(b)", "x:none"),
    "the shape of a shape": ("a = Shape(x) y = Cast<to = 1>(a)", "x:rank"),
    "Squeeze": ("y = Squeeze(x)", "x:shape"),
    "the rank of Squeeze": ("a = Squeeze(x) b = Shape(a) y = Cast<to = 1>(b)", "x:shape"),
    "TopK": ("a, b = TopK(x, k) y = Cast<to = 1>(b)", "x:shape k:value"),
    "Resize with an absent operand": ('y = Resize(x, "", f)', "x:shape f:value"),
    "Slice": ("y = Slice(x, first, k)", "x:shape k:value"),
    "Gather": ("y = Gather(w, k)", "w:shape k:shape"),
    "Tile": ("y = Tile(x, s)", "x:shape s:value"),
    "Unique": ("y, a = Unique(x)", "x:value"),
    "the slope of PRelu": ("y = PRelu(half, f)", "f:shape"),
    "a bound of Clip": ("a = Cast<to = 1>(n) y = Clip(x, a)", "x:shape n:none"),
    "an unused input": ("y = Relu(x)", "x:shape w:none"),
    "a sequence": ("a = SequenceConstruct(x, w) y = SequenceAt(a, n)", "x:shape w:shape n:value"),
    "If with two shapes": (f"y = {choice('t = Neg(x)', 'e = Neg(w)')}", "x:shape w:shape p:value"),
    "If with one shape": (f"y = {choice('t = Mul(x, half)', 'e = Abs(x)')}", "x:shape p:none"),
    "If that picks a size": (
        f"a = {choice('t = Neg(half)', 'e = Abs(half)')} b = Range(a, half, half) y = Neg(b)",
        "p:value",
    ),
    "Loop that keeps a shape": (
        f"y = {loop('n, p', 'a = Add(v, x) next = Mul(a, half)')}",
        "x:shape n:none p:none",
    ),
    "Loop that grows": (f"y = {loop('n, p', GROW)}", "x:shape n:value p:value"),
    "Loop that broadcasts": (
        f"a = ReduceSum(x) y = {loop('n, p', 'next = Add(v, w)').replace('p, x', 'p, a')}",
        "x:shape w:shape n:value p:value",
    ),
    "Loop that stacks": (
        f"a, y = {loop('n, p', 'next = Neg(v) o = Abs(v)', ', float[?, ?] o')}",
        "x:shape n:value p:value",
    ),
    "Loop that ends by its data": (
        f"a, y = {loop('n, p', f'next = Add(v, v) o = Abs(v) {SMALL}', ', float[?, ?] o')}",
        "x:value n:value p:value",
    ),
    "Scan": (f"a, y = {scan('out = Abs(row)')}", "x:shape w:none"),
    "the state of Scan": (f"y, a = {scan('out = Abs(row)')}", "x:none w:shape"),
    "nested calls": ("y = l.Fill(x)", "x:shape"),
    "one result of a call": ("y, a = l.Both(x, w)", "x:shape w:none"),
    "the other result of a call": ("a, b = l.Both(x, w) y = Cast<to = 1>(b)", "x:none w:value"),
    "a call that leaves out operands": ("y = l.Cut(x)", "x:shape"),
}
# Here one input's level is more than this feed can show to be needed.
UNSEEN = {
    "Reshape": "x",
    "a sequence": "x",
    "If with two shapes": "w",
    "Loop that broadcasts": "x",
}
FEEDS = {"a sequence": {"n": np.array(1)}}


def made(body: str, names: str, opset: int = 21) -> onnx.ModelProto:
    """The output's declared rank is a formality, which no test resolves."""
    inputs = ", ".join(f"{INPUTS[name][0]} {name}" for name in names)
    return model(f"({inputs}) => (float[?] y) {CONSTANTS} {{ {body} }}", *FUNCTIONS, opset=opset)


def printed(*arguments: str) -> str:
    return subprocess.run(
        [TOOL, "constraints", *arguments], capture_output=True, text=True, check=True
    ).stdout


def set_up(case: str) -> tuple[Experiment, dict[str, str]]:
    body, text = CASES[case]
    levels = dict(each.split(":") for each in text.split())
    whole = made(body, "".join(levels))
    whole.graph.output[0].type.tensor_type.ClearField("shape")
    save(whole)
    return Experiment(whole, {name: INPUTS[name][1] for name in levels} | FEEDS.get(case, {})), levels


@pytest.mark.parametrize("case", CASES)
def test_the_levels_are_enough_and_no_lower_one_is(case: str) -> None:
    experiment, expected = set_up(case)
    levels = constraints(TOOL, "in.onnx", "--no-check")
    assert levels == expected
    outcome = experiment.run(levels)
    assert not outcome.fault
    assert outcome.runs > 0 or set(levels.values()) == {"value"}
    for name, level in levels.items():
        if level != "none" and name != UNSEEN.get(case):
            assert experiment.run(weakened(levels, name), rounds=100).fault, name


@pytest.mark.parametrize("results", ["rank", "value"])
@pytest.mark.parametrize("case", CASES)
def test_the_levels_fix_ranks_and_values_too(case: str, results: str) -> None:
    experiment, _ = set_up(case)
    assert not experiment.run(constraints(TOOL, "in.onnx", "--no-check", "--results", results), results).fault


def test_every_input_is_listed_with_a_short_reason() -> None:
    save(made("a = Neg(n) b = Abs(a) c = Range(zero, b, one) d = Cast<to = 1>(c) y = Add(d, f)", "nfx"))
    assert printed("in.onnx") == (
        "To fix the shape of every output, this must be known of each input:\n"
        "n: value\n"
        "  for the value of 'a' (Neg), then the shape of 'c' (Range), then the shape of output 'y' (Add)\n"
        "f: shape\n"
        "  for the shape of output 'y' (Add)\n"
        "x: none\n"
    )
    assert "'a' (Neg), then the value of 'b' (Abs), then the shape of 'c'" in printed("in.onnx", "--explain")


def test_only_an_initializer_that_can_be_overridden_is_listed() -> None:
    graph = "(float[N] x, int64[1] s) => (float[?] y) <int64[1] s = {-1}, int64[1] t = {-1}> { a = Reshape(x, s) y = Reshape(a, t) }"
    save(model(graph))
    assert constraints(TOOL, "in.onnx") == {"x": "shape", "s": "value"}
    assert "s: value (if its initializer is overridden)\n" in printed("in.onnx")
    save(model(graph, ir=3, opset=8))
    assert constraints(TOOL, "in.onnx", "--no-check") == {"x": "shape"}


def test_resolve_drops_what_is_declared() -> None:
    save(model("(float[2] x, float[N] z) => (float[?] y) { y = Concat<axis = 0>(x, z) }"))
    assert constraints(TOOL, "in.onnx", "--resolve") == {"x": "none", "z": "shape"}


@pytest.mark.parametrize(
    "graph",
    [
        f"(float[2] y) {{ y = {choice('t = Neg(f)', 'e = Neg(z)')} }}",
        f"(float[?] y) <float a> {{ a = Neg(z) y = {choice('t = Add(f, a)', 'e = Neg(f)')} }}",
    ],
    ids=["an output", "a scalar"],
)
def test_a_stale_type_frees_a_condition_only_with_resolve(graph: str) -> None:
    whole = model(f"(bool p, float[F] f, float[Z] z) => {graph}")
    save(whole)
    experiment = Experiment(whole, {"p": np.array(True), "f": np.ones(1, "f"), "z": np.ones(2, "f")})
    levels = constraints(TOOL, "in.onnx", "--no-check")
    assert levels == {"p": "value", "f": "shape", "z": "shape"}
    assert experiment.run(weakened(levels, "p")).fault
    assert constraints(TOOL, "in.onnx", "--no-check", "--resolve")["p"] == "none"


def test_the_rank_of_tokens_depends_on_whether_there_is_text() -> None:
    node = 'com.microsoft.Tokenizer<mark = 0, mincharnum = 1, pad_value = "#", separators = [" "]>(x)'
    whole = model(f"(string[N] x) => (string[?, ?] y) {{ y = {node} }}")
    assert constraints(TOOL, save(whole), "--results", "rank") == {"x": "shape"}
    ranks = [Experiment(whole, {"x": np.array(text, object)}).outputs[0].ndim for text in ([], ["a b"])]
    assert ranks == [1, 2]


def test_a_reason_marks_the_inputs_of_functions() -> None:
    save(made("y = l.Cut(x)", "x"))
    assert "for the shape of 'a' (an input of a function or subgraph), then" in printed(
        "in.onnx", "--no-check"
    )


def test_an_op_with_no_rule_needs_values_and_gets_one_warning() -> None:
    save(
        made("a = com.microsoft.New(x) b = com.microsoft.New(a) c = com.microsoft.Unused(w) y = Neg(b)", "xw")
    )
    assert constraints(TOOL, "in.onnx") == {"x": "value", "w": "none"}
    assert tool("constraints in.onnx") == (
        "in.onnx: warning: a = com.microsoft.New: no rule covers 'com.microsoft.New', "
        "so it is assumed to need the values of its operands\n"
    )


@pytest.mark.parametrize(
    ("node", "warns"), [("RandomUniformLike(x)", True), ("Dropout(x, half, p)", True), ("Dropout(x)", False)]
)
def test_a_shape_that_depends_on_chance_gets_a_warning(node: str, warns: bool) -> None:
    save(made(f"a = {node} y = Unique(a)", "xp"))
    assert ("the constraints may not be enough" in tool("constraints in.onnx")) == warns


def test_a_bad_level_is_an_error() -> None:
    save(made("y = Neg(f)", "f"))
    assert "option 'results' takes rank, shape or value, not 'size'" in tool(
        "constraints --results size in.onnx", 1
    )


def test_every_operator_of_onnx_has_a_rule() -> None:
    schemas = [each for each in onnx.defs.get_all_schemas() if each.domain in ("", "ai.onnx.ml")]
    graph = onnx.GraphProto(name="g", input=[onnx.helper.make_tensor_value_info("x", 1, [2])])
    for each in schemas:
        graph.node.add(op_type=each.name, domain=each.domain, input=["x"], output=[each.name])
        graph.output.add(name=each.name)
    whole = made("y = Neg(x)", "x")
    whole.graph.CopyFrom(graph)
    said = tool(f"constraints --no-check {save(whole)}").splitlines()
    # These four lack their subgraphs here.
    assert {line.split()[2] for line in said} == {"If", "Loop", "Scan", "SequenceMap"}


@pytest.mark.parametrize(
    ("body", "groups", "left"),
    [
        # Sizes are computed inside the group.
        ("a = Shape(x) b = Mul(a, a) c = Expand(half, b) d = ReduceSum(c) y = Add(d, x)", [5], []),
        # A shape that depends on the data parts two groups.
        (
            "a = Relu(x) b = NonZero(a) c = Cast<to = 1>(b) d = ReduceSum<keepdims = 0>(c) y = Add(d, x)",
            [1, 3],
            ["NonZero"],
        ),
        # So does a size that takes real work to compute.
        ("a = Neg(x) b = ArgMax(a) c = Expand(half, b) d = ReduceSum(c) y = Add(d, x)", [2, 3], []),
    ],
)
def test_partition_makes_groups_that_compile_with_static_shapes(
    body: str, groups: list[int], left: list[str]
) -> None:
    before = model(f"(float[N] x) => (float[N] y) {CONSTANTS} {{ {body} }}")
    after = transformed(before, "partition --constraints")
    assert [len(each.node) for each in after.functions] == groups
    assert [name for name in ops(after.graph) if not name.startswith("outlined")] == left
    assert len(nodes(after)) == len(before.graph.node) + len(groups)


def test_partition_says_what_each_group_needs() -> None:
    save(made("a = Reshape(x, s) y = Relu(a)", "xs"))
    said = tool("partition --constraints --dry-run in.onnx")
    assert "input #0 constrained to: shape; input #1 constrained to: value" in said
