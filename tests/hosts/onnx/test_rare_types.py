"""onnxruntime lets float8, int4, optionals and maps through a function's signature only by way of an operator."""

import onnx
import pytest
from models import choice, model, nodes, ops, runs_the_same

# How each is made from `x`, and turned back into floats.
KINDS = {
    "float8": ("Cast<to = 17>({})", "Cast<to = 1>({})"),
    "quantized float8": ("QuantizeLinear<output_dtype = 19>({}, one)", "DequantizeLinear({}, one)"),
    "int4": ("Cast<to = 22>({})", "Cast<to = 1>({})"),
    "optional": ("Optional({})", "OptionalGetElement({})"),
}
ONE = "one = Constant<value_float = 1.0>()"
PIPELINES = [
    ["partition"],
    ["partition --ops l.*"],
    ["partition --ops !l.*"],
    ["partition --max-ops 1"] * 3,
    ["partition --max-ops 1", "partition"],
    ["partition --max-ops 1", "deduplicate", "partition --max-ops 2", "schedule --order random", "prune"],
]


def layouts(kind: str) -> dict[str, onnx.ModelProto]:
    make, use = KINDS[kind]
    maker = f"Make (a, one) => (b) {{ c = Abs(a) b = {make.format('c')} }}"
    user = f"Use (a, one) => (b) {{ c = {use.format('a')} b = Neg(c) }}"
    branch = f"Use (a, one, x, p) => (b) {{ b = {choice('t = ' + use.format('a'))} }}"
    return {
        "flat": model(f"{{ {ONE} a = {make.format('x')} y = {use.format('a')} }}"),
        "calls": model(f"{{ {ONE} a = l.Make(x, one) y = l.Use(a, one) }}", maker, user),
        "branch": model(f"{{ {ONE} a = l.Make(x, one) y = l.Use(a, one, x, p) }}", maker, branch),
    }


@pytest.mark.parametrize("pipeline", PIPELINES, ids=" | ".join)
@pytest.mark.parametrize("layout", ["flat", "calls", "branch"])
@pytest.mark.parametrize("kind", KINDS)
def test_nested_calls_still_load(kind: str, layout: str, pipeline: list[str]) -> None:
    runs_the_same(layouts(kind)[layout], *pipeline)


@pytest.mark.parametrize("kind", ["float8", "optional"])
def test_an_identity_lets_the_value_through(kind: str) -> None:
    after = runs_the_same(layouts(kind)["calls"], "partition --max-ops 1 --ops l.*")
    made = [ops(each) for each in after.functions if each.domain == "regraft"]
    assert sorted(made) == [["Identity", "Use"], ["Make", "Identity"]]


def test_a_type_that_onnxruntime_has_no_identity_for_stays_inside_one_group() -> None:
    before = layouts("int4")["calls"]
    assert runs_the_same(before, "partition --max-ops 1 --ops l.*") == before
    assert ops(runs_the_same(before, "partition --ops l.*").graph) == ["Constant", "outlined"]


def test_common_types_get_no_identity() -> None:
    before = model("{ a = Cast<to = 17>(x) b = Cast<to = 16>(a) y = Cast<to = 1>(b) }")
    after = runs_the_same(before, *["partition --max-ops 1 --ops Cast"] * 2)
    assert len(nodes(after, "Identity")) == 2  # One where `a` leaves a function, and one where it enters.


@pytest.mark.parametrize("pipeline", PIPELINES, ids=" | ".join)
def test_a_map_still_loads(pipeline: list[str]) -> None:
    before = model(
        """(float[2] x) => (seq(map(int64, float)) y) {
          a = Neg(x) y = ai.onnx.ml.ZipMap<classlabels_int64s = [3, 4]>(a) }"""
    )
    assert runs_the_same(before, *pipeline).functions or "--ops l.*" in pipeline[0]


@pytest.mark.parametrize("pipeline", PIPELINES, ids=" | ".join)
def test_the_type_may_come_from_a_caller_or_from_a_weight(pipeline: list[str]) -> None:
    before = model(
        "<float8e4m3fn[2] w = {56, 64}> { a = l.To<kind = 17>(x) b = l.To<kind = 1>(a) c = l.To<kind = 1>(w) y = Add(b, c) }",
        "To <kind> (a) => (b) { b = Cast<to: int = @kind>(a) }",
    )
    runs_the_same(before, *pipeline)


@pytest.mark.parametrize("pipeline", PIPELINES, ids=" | ".join)
def test_a_parameter_that_a_call_leaves_out_gets_no_identity(pipeline: list[str]) -> None:
    before = model(
        f"""<float8e4m3fn zero = {{0}}> {{ {ONE} a = Cast<to = 17>(x)
          b = l.F(a, one, zero) c = l.F(a, one) y = Add(b, c) }}""",
        "F (a, scale, zero) => (b) { b = DequantizeLinear(a, scale, zero) }",
    )
    runs_the_same(before, *pipeline)


def test_a_twin_for_floats_does_not_take_the_calls_with_float8() -> None:
    before = model(
        "{ a = l.A(x) b = Cast<to = 17>(a) y = l.B(b) }",
        *(f"{name} (a) => (b) {{ b = Cast<to = 1>(a) }}" for name in "AB"),
    )
    runs_the_same(before, "deduplicate", "partition --ops Cast")


def test_a_parameter_that_must_stay_keeps_a_user() -> None:
    body = "(a, x) => (b) { dead = Cast<to = 1>(a) b = Neg(x) }"
    before = model("{ a = Cast<to = 17>(x) y = l.F(a, x) }", f"F:other {body}", f"F {body}")
    assert ops(runs_the_same(before, "prune").functions[1]) == ["Identity", "Neg"]
