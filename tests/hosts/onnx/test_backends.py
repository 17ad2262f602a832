"""`partition --backends`: which back end gets each node, what marks it, and what a bad file is told."""

import json
from pathlib import Path

import onnx
import pytest
from models import choice, loop, model, ops, save, tool, transformed

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "backends.json"
QUANTIZERS = ["QuantizeLinear", "DequantizeLinear"]
COSTS = """{
  "host": {"cost": 10, "rules": [{"ops": ["Neg"], "cost": 1}]},
  "backends": [
    {"name": "npu", "launch_cost": 5, "byte_cost": 0.25, "cost": 2, "rules": [{"ops": ["Abs", "Neg", "Relu"]}]}
  ]
}"""


def described(**backends: list[dict]) -> str:
    """Writes a file with these rules for each back end, and gives the command that reads it."""
    listed = [{"name": name, "rules": rules} for name, rules in backends.items()]
    return written(json.dumps({"backends": listed}))


def written(text: str) -> str:
    Path("b.json").write_text(text)
    return "partition --backends b.json"


def mark(function: onnx.FunctionProto) -> str | None:
    return {each.key: each.value for each in function.metadata_props}.get("regraft.backend")


def groups(before: onnx.ModelProto, *commands: str) -> list[tuple[str | None, list[str]]]:
    """The back end and the nodes of each function. The model must compute what it did."""
    return [(mark(each), ops(each)) for each in transformed(before, *commands).functions]


def test_the_example_file_gives_each_node_to_the_first_back_end_that_takes_it() -> None:
    before = model("""(float[2] x) => (float[2] y) <float[2, 2] w = {1, 2, 3, 4}> {
        a = MatMul(x, w) b = Softmax(a) c = Sqrt(b) d = MatMul(c, x) e = ReduceProd(x) f = Mul(d, e) y = Add(f, x) }""")
    after = transformed(before, written(EXAMPLE.read_text()))
    assert [(each.name, mark(each), ops(each)) for each in after.functions] == [
        ("npu_0", "npu", ["MatMul", "Softmax"]),
        ("dsp_0", "dsp", ["Sqrt", "MatMul"]),
        ("npu_1", "npu", ["Add"]),
    ]


def test_types_are_inferred_and_a_rule_overrides_those_of_its_back_end() -> None:
    before = model("{ m = Add(n, n) k = Abs(m) f = Cast<to = 1>(k) y = Add(x, f) }")
    rules = [{"ops": ["Add"]}, {"ops": ["Abs"], "types": ["int64"]}]
    command = written(json.dumps({"backends": [{"name": "npu", "types": ["float"], "rules": rules}]}))
    assert groups(before, command) == [("npu", ["Abs"]), ("npu", ["Add"])]


def test_an_unknown_type_meets_no_condition() -> None:
    save(model("{ a = l.Mystery(x) b = Relu(a) y = l.Mystery(b) }"))
    for rule, count in ({}, 1), ({"types": ["float"]}, 0), ({"static_shapes": True}, 0):
        tool(described(npu=[{"ops": ["Relu"], **rule}]) + " in.onnx -o out.onnx")
        assert len(onnx.load("out.onnx").functions) == count


def test_absent_operands_and_results_meet_every_condition() -> None:
    before = model(
        '(float[2] x) => (float[2] y) <float top = {0.5}> { a = Clip(x, "", top) y, "" = Dropout(a) }'
    )
    rule = {"ops": ["*"], "types": ["float"], "constant_inputs": [1, 2.0, 7], "static_shapes": True}
    assert groups(before, described(npu=[rule])) == [("npu", ["Clip", "Dropout"])]


def test_a_needed_constant_goes_into_the_function_and_an_input_is_no_weight() -> None:
    before = model("""(float[2] x, float[2] open) => (float[2] y) <float[2] open = {1, 2}, float[2] w = {3, 4}> {
        c = Constant<value = float[2] {5, 6}>() a = Add(x, c) b = Sub(a, open) y = Mul(b, w) }""")
    command = described(npu=[{"ops": ["Add", "Sub", "Mul"], "constant_inputs": [1]}])
    assert groups(before, command) == [("npu", ["Constant", "Add"]), ("npu", ["Mul"])]


def test_static_shapes_looks_at_operands_too() -> None:
    before = model("(float[N] x) => (float[1] y) { a = Relu(x) b = ReduceSum(a) y = Neg(b) }")
    assert groups(before, described(npu=[{"ops": ["*"], "static_shapes": True}])) == [("npu", ["Neg"])]


@pytest.mark.parametrize(
    ("node", "opset", "name", "right", "wrong"),
    [
        ("Softmax(x)", 21, "axis", -1, 1),
        ("Softmax(x)", 11, "axis", 1, -1),
        ("Softmax<axis = 2>(x)", 21, "axis", 2.0, "2"),
        ("LeakyRelu(x)", 21, "alpha", 0.01, 0.011),
        ("LeakyRelu<alpha = 2.0>(x)", 21, "alpha", 2, [2]),
        ("Gelu(x)", 21, "approximate", "none", "tanh"),
        ("Transpose(x)", 21, "perm", [2, 1, 0], [2, 1]),
        ("MaxPool<kernel_shape = [1]>(x)", 21, "strides", [1], 1),
        ("MaxPool<kernel_shape = [1]>(x)", 21, "pads", [0, 0], [0]),
        ("MaxPool<kernel_shape = [1]>(x)", 21, "ceil_mode", False, True),
    ],
)
def test_attributes_and_their_defaults(
    node: str, opset: int, name: str, right: object, wrong: object
) -> None:
    save(model(f"(float[2, 2, 2] x) => (float[2, 2, 2] y) {{ y = {node} }}", opset=opset))
    for allowed, count in ([wrong, right], 1), ([wrong], 0):
        tool(described(npu=[{"ops": ["*"], "attributes": {name: allowed}}]) + " in.onnx -o out.onnx")
        assert len(onnx.load("out.onnx").functions) == count


def test_a_node_with_subgraphs_goes_only_where_all_inside_it_can_run() -> None:
    before = model(f"{{ y = {loop('next = ' + choice('t = Sqrt(v)'))} }}")
    assert groups(before, described(npu=[{"ops": ["*", "!Sqrt"]}])) == [("npu", ["Abs"])]
    command = described(npu=[{"ops": ["Loop", "If"]}], dsp=[{"ops": ["*"]}])
    assert groups(before, command) == [("dsp", ["Loop"])]
    assert groups(before, command + " --ops Loop") == [("dsp", ["Loop"])]


def test_a_node_pays_for_the_nodes_inside_it() -> None:
    before = model(f"{{ y = {choice('t = Exp(x)')} }}")
    for cost, expected in (1, ["If"]), (50, ["Abs"]):
        rules = [{"ops": ["Exp"], "cost": cost}, {"ops": ["*"], "cost": 1}]
        command = written(json.dumps({"host": {"cost": 5}, "backends": [{"name": "npu", "rules": rules}]}))
        assert groups(before, command) == [("npu", expected)]


def test_a_bare_star_takes_no_call_of_a_local_function() -> None:
    before = model("{ y = l.F(x) }", "F (a) => (b) { b = Sqrt(a) }")
    assert groups(before, described(npu=[{"ops": ["*", "!Sqrt"]}])) == [(None, ["Sqrt"])]
    assert ("npu", ["F"]) in groups(before, described(npu=[{"ops": ["l*"]}]))


def test_a_later_run_leaves_marked_functions_their_calls_and_what_holds_them() -> None:
    before = model(f"{{ a = Relu(x) b = Neg(a) y = {choice('t = Relu(b)')} }}")
    first = described(npu=[{"ops": ["Relu"]}])
    assert groups(before, first, "partition") == [
        ("npu", ["Relu"]),
        ("npu", ["Relu"]),
        (None, ["Abs"]),
        (None, ["Neg"]),
    ]
    assert transformed(before, first, first) == transformed(before, first)


def test_functions_are_merged_only_within_a_back_end() -> None:
    before = model("{ a = Relu(x) b = Neg(a) c = Relu(b) d = Neg(c) y = Relu(d) }")
    after = transformed(before, described(npu=[{"ops": ["Relu"]}]))
    after.functions[1].metadata_props[0].value = "dsp"
    assert groups(after, "deduplicate") == [("npu", ["Relu"]), ("dsp", ["Relu"])]


def test_the_options_ops_and_name_apply_too() -> None:
    command = described(**{"my npu/2": [{"ops": ["*"]}]}) + " --ops !Neg --name part"
    after = transformed(model("{ a = Relu(x) y = Neg(a) }"), command)
    assert [(each.name, mark(each), ops(each)) for each in after.functions] == [
        ("part_my_npu_2_0", "my npu/2", ["Relu"])
    ]


def test_costs_keep_a_cheap_node_with_its_neighbours_and_give_up_a_group_that_does_not_pay() -> None:
    # Moving a value costs 2. The first three nodes save 15 and the last 8, and a group costs 9.
    before = model("{ a = Abs(x) b = Neg(a) c = Relu(b) d = Exp(c) y = Abs(d) }")
    assert groups(before, written(COSTS)) == [("npu", ["Abs", "Neg", "Relu"])]
    assert groups(before, written(COSTS.replace('"launch_cost": 5', '"launch_cost": 3')))[1:] == [
        ("npu", ["Abs"])
    ]
    assert groups(before, written(COSTS.replace("0.25", "2"))) == []


def test_costs_outweigh_the_order_of_back_ends() -> None:
    backends = [
        {"name": name, "rules": [{"ops": ["*"], "cost": cost}]} for name, cost in (("npu", 2), ("dsp", 1))
    ]
    command = written(json.dumps({"host": {"cost": 3}, "backends": backends}))
    assert groups(model("{ y = Abs(x) }"), command) == [("dsp", ["Abs"])]


def test_a_cost_of_moving_values_of_unknown_size_gets_a_warning() -> None:
    save(model("(float[N] x) => (float[N] y) { y = Abs(x) }"))
    assert "the costs of moves are guesses" in tool(written(COSTS) + " in.onnx -o out.onnx")
    assert tool(written(COSTS) + " --dim N=2 in.onnx -o out.onnx") == ""


def test_weights_can_be_left_out_of_max_inputs() -> None:
    before = model(
        "(float[2] x) => (float[2] y) <float[2] v = {1, 2}, float[2] w = {3, 4}> { a = Add(x, v) y = Mul(a, w) }"
    )
    assert len(groups(before, "partition --max-inputs 2")) == 2
    assert groups(before, "partition --max-inputs 1 --count-weights=false") == [(None, ["Add", "Mul"])]


def test_a_barred_type_does_not_cross() -> None:
    before = model("{ b = Less(x, x) f = Cast<to = 1>(b) g = Greater(f, x) y = Where(g, x, f) }")
    assert groups(before, "partition --ops Less,Cast,Greater --bar-types bool") == [(None, ["Less", "Cast"])]
    assert "'f32' is not an element type" in tool(
        "partition --bar-types f32,!int*,bool edited.onnx -o out.onnx"
    )


def test_a_cheap_producer_is_copied_only_where_its_back_end_takes_it() -> None:
    before = model("{ a = Neg(x) b = Abs(a) c = Exp(b) y = Add(c, a) }")
    copied = [["Neg", "Abs"], ["Neg", "Add"]]
    assert [each for _, each in groups(before, "partition --ops Abs,Add --copy Neg")] == copied
    command = described(npu=[{"ops": ["Neg", "Abs", "Add"]}]) + " --copy Neg"
    assert [each for _, each in groups(before, command)] == copied
    command = described(npu=[{"ops": ["Neg", "Abs"]}], dsp=[{"ops": ["Add"]}]) + " --copy Neg"
    assert groups(before, command) == [("npu", ["Neg", "Abs"]), ("dsp", ["Add"])]


def quantized() -> onnx.ModelProto:
    """Mul by a weight, and then Exp and Add, which share their dequantized input."""
    return model("""(float[2] x) => (float[2] y) <float s = {0.1}, int8 z = {0}, int8[2] w = {3, -4}> {
        xq = QuantizeLinear(x, s, z) xd = DequantizeLinear(xq, s, z) wd = DequantizeLinear(w, s, z)
        a = Mul(xd, wd) aq = QuantizeLinear(a, s, z) ad = DequantizeLinear(aq, s, z)
        b = Exp(ad) bq = QuantizeLinear(b, s, z) bd = DequantizeLinear(bq, s, z)
        c = Add(ad, bd) cq = QuantizeLinear(c, s, z) y = DequantizeLinear(cq, s, z) }""")


def unit(op: str, inputs: int) -> list[str]:
    return ["DequantizeLinear"] * inputs + [op, "QuantizeLinear"]


@pytest.mark.parametrize("more", ["", " --unrelated"])
def test_quantizers_go_with_the_node_between_them(more: str) -> None:
    def grouped(*listed: str) -> list[list[str]]:
        return [each for _, each in groups(quantized(), f"partition --ops {','.join(listed)}{more}")]

    assert grouped("Mul", "Add", *QUANTIZERS) == [unit("Mul", 2), unit("Add", 2)]
    assert grouped("Exp", "QuantizeLinear") == [["Exp", "QuantizeLinear"]]
    assert grouped("Exp") == [["Exp"]]
    assert grouped(*QUANTIZERS) == []


def test_a_back_end_that_takes_no_quantizers_gets_none() -> None:
    command = described(npu=[{"ops": ["Add", *QUANTIZERS]}], dsp=[{"ops": ["Exp"]}])
    assert groups(quantized(), command) == [("dsp", ["Exp"]), ("npu", unit("Add", 2))]


def test_a_dequantized_weight_is_constant_only_where_it_is_dequantized() -> None:
    rule = {"ops": ["Mul"], "constant_inputs": [1]}
    assert groups(quantized(), described(npu=[rule])) == []
    assert groups(quantized(), described(npu=[rule, {"ops": QUANTIZERS}])) == [("npu", unit("Mul", 2))]


@pytest.mark.parametrize("more", ["--max-inputs 9", "--bar-types int8", "--constraints"])
def test_a_weight_whose_dequantizer_stays_on_the_host_is_no_constant(more: str) -> None:
    before = model("""(float[2] x) => (float[2] y) <float s = {0.1}, int8[2] w = {3, -4}> {
        d = DequantizeLinear(w, s) a = Mul(x, d) y = Add(a, d) }""")
    npu = [{"ops": ["Mul"], "constant_inputs": [1]}, {"ops": QUANTIZERS}]
    command = described(npu=npu, dsp=[{"ops": ["Add", "Mul"]}])
    assert groups(before, command) == [("npu", ["DequantizeLinear", "Mul"]), ("dsp", ["Add"])]
    assert groups(before, f"{command} {more}") == [("dsp", ["Mul", "Add"])]


def test_costs_weigh_a_quantized_unit_as_a_whole() -> None:
    # Mul alone is cheaper on the host, but its three quantizers save more than it loses.
    for cost, expected in (20, [("npu", unit("Mul", 2))]), (50, []):
        rules = [{"ops": ["Mul"], "cost": cost}, {"ops": QUANTIZERS}]
        command = written(json.dumps({"host": {"cost": 10}, "backends": [{"name": "npu", "rules": rules}]}))
        assert groups(quantized(), command) == expected


def test_a_weight_that_is_quantized_in_the_model_goes_along() -> None:
    before = model("""(float[2] x) => (float[2] y) <float s = {0.1}, float[2] w = {3, 4}> {
        q = QuantizeLinear(w, s) d = DequantizeLinear(q, s) y = Mul(x, d) }""")
    command = described(npu=[{"ops": ["Mul"], "constant_inputs": [1]}, {"ops": QUANTIZERS}])
    assert groups(before, command) == [("npu", [*QUANTIZERS, "Mul"])]


def with_rule(rule: str) -> str:
    return f'{{"backends": [{{"name": "npu", "rules": [{{"ops": ["Abs"]}}, {rule}]}}]}}'


RULE = "backends[0].rules[1]"
BAD_FILES = {
    "": "line 1, column 1: syntax error",
    '{\n  "backends": [,]\n}': "line 2, column 16: syntax error",
    "[]": "expected an object, not a list",
    "[" * 100: "it is nested too deeply",
    "{}": "the key 'backends' is missing",
    '{"backends": []}': "backends: the list is empty",
    '{"version": 2, "new": 1}': "version: this program reads version 1, not 2",
    '{"version": "1"}': 'version: expected a whole number, not "1"',
    '{"backends": [{"name": "host", "rules": []}]}': "backends[0].name: 'host' stands for",
    '{"backends": [{"name": "", "rules": []}]}': "backends[0].name: the name is empty",
    '{"backends": [{"name": "a\\u0000", "rules": []}]}': "backends[0].name: the name holds a control character",
    '{"backends": [{"name": "a", "rules": []}, {"name": "a"}]}': "backends[1].name: another back end is named 'a'",
    with_rule('{"op": ["Abs"]}'): f"{RULE}: unknown key 'op'; the keys are ops, types,",
    with_rule('{"ops": ["Abs"], "ops": ["Neg"]}'): f"{RULE}: the key 'ops' is repeated",
    with_rule('{"ops": "Abs"}'): f'{RULE}.ops: expected a list, not "Abs"',
    with_rule('{"ops": ["Abs,Neg"]}'): f"{RULE}.ops[0]: give each op a string of its own",
    with_rule('{"ops": ["*Pool"]}'): f"{RULE}.ops[0]: a '*' may only end a name",
    with_rule('{"ops": ["*"], "types": []}'): f"{RULE}.types: the list is empty",
    with_rule(
        '{"ops": ["*"], "constant_inputs": [-1]}'
    ): f"{RULE}.constant_inputs[0]: expected a whole number",
    with_rule('{"ops": ["*"], "attributes": {"axis": 1}}'): f"{RULE}.attributes.axis: expected a list, not 1",
    with_rule(
        '{"ops": ["*"], "attributes": {"axis": [null]}}'
    ): f"{RULE}.attributes.axis[0]: expected a number",
    with_rule('{"ops": ["*"], "static_shapes": 1}'): f"{RULE}.static_shapes: expected true or false",
    with_rule('{"ops": ["*"], "cost": 1}'): f"{RULE}.cost: costs need the host's",
    '{"host": {"cost": -1}}': "host.cost: expected a number that is not negative",
    '{"host": {"cost": 1e999}}': "line 1, column 23: number overflow",
}


@pytest.mark.parametrize("text", BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_gets_its_place_and_the_cause(text: str) -> None:
    save(model("{ y = Abs(x) }"))
    said = tool(written(text) + " in.onnx -o out.onnx", 1)
    assert "option 'backends': b.json: " in said
    assert BAD_FILES[text] in said
    assert not Path("out.onnx").exists()


def test_slips_in_names_get_warnings_and_ops_that_the_model_lacks_do_not() -> None:
    save(model("{ y = Abs(x) }"))
    said = tool(
        described(npu=[{"ops": ["abs", "Conv"], "types": ["float32", "int4"]}]) + " in.onnx -o out.onnx"
    )
    assert said.splitlines() == [
        "in.onnx: warning: option 'backends': 'npu' lists 'float32', which is not an element type of this IR",
        "in.onnx: warning: option 'backends': 'npu' lists 'abs', which matches no op of the input; did you mean 'Abs'?",
    ]


def test_no_output_replaces_the_file() -> None:
    save(model("{ y = Abs(x) }"))
    command = written(COSTS)
    Path("link.json").symlink_to("b.json")
    assert "it is the back ends file" in tool(f"{command} in.onnx -o link.json", 1)
    assert "it is the file of back ends" in tool(f"{command} --dot link.json in.onnx -o out.onnx", 1)
    assert Path("b.json").read_text() == COSTS
    assert "cannot read 'none.json'" in tool("partition --backends none.json in.onnx -o out.onnx", 1)
    assert "excludes 'key'" in tool(f"{command} --key axis in.onnx -o out.onnx", 1)
