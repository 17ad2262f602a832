"""A function's nodes take the place of its calls, and the model computes what it did."""

from models import choice, function_names, loop, model, nodes, ops, save, tool, transformed

LEAKY = "F <slope: float = 0.25> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"


def test_a_reference_takes_the_value_of_the_call_or_the_default() -> None:
    after = transformed(model("{ v = l.F <slope = 0.5> (x) y = l.F(v) }", LEAKY), "inline")
    assert [node.attribute[0].f for node in after.graph.node] == [0.5, 0.25]
    assert not after.functions


def test_a_reference_without_a_value_leaves_the_default_of_the_operator() -> None:
    function = "F <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"
    [node] = transformed(model("{ y = l.F(x) }", function), "inline").graph.node
    assert (node.op_type, list(node.attribute)) == ("LeakyRelu", [])


def test_a_reference_is_handed_through_two_functions() -> None:
    outer = "G <k> (a) => (b) { b = l.F <slope: float = @k> (a) }"
    after = transformed(model("{ y = l.G <k = 0.75> (x) }", LEAKY, outer), "inline", "inline")
    assert [(node.op_type, node.attribute[0].f) for node in after.graph.node] == [("LeakyRelu", 0.75)]


def test_calls_in_the_subgraphs_of_a_chain_are_inlined_in_one_run() -> None:
    inner = "F <slope> (a) => (b) { b = LeakyRelu <alpha: float = @slope> (a) }"
    middle = f"G <k> (x, p) => (r) {{ r = {choice('t = l.F <slope: float = @k> (x)')} }}"
    outer = "H (a, c) => (b) { v = l.G <k = 0.75> (a, c) b = l.G <k = 0.5> (v, c) }"
    after = transformed(model("{ y = l.H(x, p) }", inner, middle, outer), "inline")
    assert [node.attribute[0].f for node in nodes(after, "LeakyRelu")] == [0.75, 0.5]


def test_the_names_of_the_function_do_not_hide_those_of_the_caller() -> None:
    function = "F (v) => (y) { x = Neg(v) t = Exp(x) y = Add(t, v) }"
    branch = choice("u = l.F(t0) t = Sub(u, x)")
    after = transformed(model(f"{{ t0 = l.F(x) r = {branch} y = Add(r, t0) }}", function), "inline")
    assert len(nodes(after, "Exp")) == 2
    assert after.graph.output[0].name == "y"


def test_subgraphs_of_the_function_are_copied_for_each_call() -> None:
    function = f"F (x, n) => (r) {{ r = {loop('next = Add(v, x)')} }}"
    after = transformed(model("{ a = l.F(x, n) y = l.F(a, n) }", function), "inline")
    assert ops(after.graph) == ["Loop", "Loop"]


def test_only_the_listed_functions_go() -> None:
    before = model("{ v = l.F(x) y = l.G(v) }", LEAKY, "G (a) => (b) { b = Neg(a) }")
    assert function_names(transformed(before, "inline --callees l.G")) == ["F"]


def test_a_misspelt_function_is_named() -> None:
    save(model("{ y = l.F(x) }", LEAKY))
    assert "'Q'" in tool("inline --callees Q in.onnx -o out.onnx")


def test_inlining_undoes_outlining() -> None:
    before = model(
        "{ a = Neg(x) b = Tanh(a) c = Relu(b) d = Exp(c) e = Neg(d) f = Tanh(e) g = Relu(f) y = Exp(g) }"
    )
    after = transformed(before, "partition --max-ops 3", "inline")
    assert (ops(after.graph), list(after.functions)) == (ops(before.graph), [])


def test_functions_that_are_called_with_two_types_merge_only_on_request() -> None:
    before = model(
        "{ a = l.F(x) i = Cast <to = 6> (x) j = l.G(i) b = Cast <to = 1> (j) y = Add(a, b) }",
        "F (a) => (b) { b = Neg(a) }",
        "G (a) => (b) { b = Neg(a) }",
    )
    assert len(transformed(before, "deduplicate").functions) == 2
    assert len(transformed(before, "deduplicate --similar").functions) == 1


def test_near_twins_take_their_constant_as_a_parameter() -> None:
    def scaled(name: str, factor: float) -> str:
        steps = "c = Mul(a, k) d = Tanh(c) e = Neg(d) f = Exp(e) b = Add(f, a)"
        return f"{name} (a) => (b) {{ k = Constant <value_float = {factor}> () {steps} }}"

    before = model("{ v = l.F(x) y = l.G(v) }", scaled("F", 2.0), scaled("G", 3.0))
    [merged] = transformed(before, "deduplicate --similar").functions
    assert len(merged.input) == 2
    assert "Constant" not in ops(merged)
