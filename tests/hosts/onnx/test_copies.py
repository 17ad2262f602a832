"""`partition --copy` and `--bar-types`: the model computes what it did, and keeps its names."""

import onnx
import pytest
from models import bodies, choice, edited, loop, model, nodes, ops, transformed

COPY = "partition --ops Add,Mul --copy Neg"


def groups(whole: onnx.ModelProto) -> list[list[str]]:
    return [ops(each) for each in whole.functions]


def test_each_group_gets_a_copy_and_the_original_goes() -> None:
    after = transformed(model("{ a = Neg(x) b = Add(a, x) c = Abs(b) y = Mul(c, a) }"), COPY)
    assert groups(after) == [["Neg", "Add"], ["Neg", "Mul"]]
    assert "Neg" not in ops(after.graph)


def test_an_original_that_is_a_graph_output_stays_under_its_name() -> None:
    after = transformed(model("(float[2] x) => (float[2] a, float[2] y) { a = Neg(x) y = Add(a, x) }"), COPY)
    assert groups(after) == [["Neg", "Add"]]
    assert [list(node.output) for node in after.graph.node if node.op_type == "Neg"] == [["a"]]


@pytest.mark.parametrize(
    "user", [choice("t = Add(a, x)", "e = Mul(a, a)"), loop("b = Add(a, v) c = Abs(b) next = Mul(c, a)")]
)
def test_groups_in_subgraphs_get_copies(user: str) -> None:
    after = transformed(model(f"{{ a = Neg(x) y = {user} }}"), COPY)
    assert groups(after) == [["Neg", "Add"], ["Neg", "Mul"]]
    assert len(nodes(after, "Neg")) == 2


def test_a_copy_in_a_function_takes_no_name_that_a_subgraph_there_has() -> None:
    before = model(f"{{ r = {choice('a = Abs(x) t = Add(a, x)')} a = Neg(x) b = Add(a, x) y = Mul(b, r) }}")
    after = transformed(before, "partition --ops If,Add,Mul --copy Neg")
    assert "Neg" not in ops(after.graph)


def test_copies_leave_the_names_of_nodes_distinct() -> None:
    before = model("{ a = Neg(x) b = Add(a, x) c = Abs(b) d = Mul(c, a) y = Sub(d, a) }")
    for number, node in enumerate(before.graph.node):
        node.name = f"n{number}"
    for body in bodies(transformed(before, COPY)):
        names = [node.name for node in body.node if node.name]
        assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    "draw",
    [
        "a = RandomUniformLike(x)",
        "a = Bernoulli(x)",
        "r = Constant<value_float = 0.5>() a = Dropout(x, r, p)",
    ],
)
def test_a_random_node_is_not_copied(draw: str) -> None:
    before = model(f"{{ {draw} b = Add(a, x) c = Abs(b) y = Mul(c, a) }}")
    kind = ops(before.graph)[-4]
    assert len(nodes(edited(before, f"partition --ops Add,Mul --copy {kind}"), kind)) == 1


def test_a_copy_keeps_a_barred_type_off_the_boundary() -> None:
    before = model(
        "{ k = Less(x, x) m = Neg(x) a = Where(k, x, m) b = Abs(a) y = Where(k, m, b) }",
    )
    barred = "partition --ops Where --bar-types bool"
    assert groups(transformed(before, barred)) == []
    assert groups(transformed(before, f"{barred} --copy Less")) == [["Less", "Where"], ["Less", "Where"]]
