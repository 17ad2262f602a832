"""onnxruntime's own operators: which are pure, which keep their order, and which need their subgraphs' names."""

import numpy as np
import onnx
import onnxruntime
import pytest
from models import applied, choice, loop, model, nodes, ops, runs_the_same
from onnxruntime.capi import _pybind_state

SCHEMAS = {
    f"{each.domain}.{each.name}": each
    for each in _pybind_state.get_all_operator_schema()
    if each.domain in ("com.microsoft", "com.microsoft.nchwc")
}


def named(*names: str) -> set[str]:
    return {f"com.microsoft.{name}" for name in names}


def taking(word: str) -> set[str]:
    return {
        name for name, each in SCHEMAS.items() if word in {*each.attributes, *(i.name for i in each.inputs)}
    }


def test_each_operator_is_pruned_unless_it_has_state_or_is_opaque() -> None:
    before = model("{ y = Neg(x) }")
    before.opset_import.add(domain="com.microsoft.nchwc", version=1)
    for name, each in SCHEMAS.items():
        node = before.graph.node.add(op_type=each.name, domain=each.domain, output=[name], name=name)
        node.input.extend(["x"] * len(each.inputs))
        if "past_present_share_buffer" in each.attributes:
            node.attribute.append(onnx.helper.make_attribute("past_present_share_buffer", 1))
    kept = {node.name for node in applied(before, "prune").graph.node if node.name}
    random = taking("seed") - named("MurmurHash3")
    in_place = taking("past_present_share_buffer") | taking("past_key") | named("PagedAttention")
    assert kept == random | in_place | named("EPContext", "Snpe")


@pytest.mark.parametrize(
    ("node", "is_kept"),
    [
        ("com.microsoft.Attention(x, x, x, x, x)", False),
        ("com.microsoft.Attention<past_present_share_buffer = 1>(x, x, x, x, x)", True),
        ("com.microsoft.MultiHeadAttention(x, x, x, x, x, x, x, x)", False),
        ('com.microsoft.GroupQueryAttention(x, x, x, "", "", x, x)', False),
        ("com.microsoft.BiasDropout(x, x)", False),
        ("com.microsoft.BiasDropout(x, x, x, x, no)", False),
        ("com.microsoft.BiasDropout(x, x, x, x, yes)", True),
        ("com.microsoft.BitmaskDropout(x, x, p)", True),
        ("com.microsoft.AllReduce(x)", True),
        ("Dropout(x, x, no)", False),
        ("Dropout(x, x, yes)", True),
        ("Dropout(x, x, p)", True),
    ],
)
def test_state_depends_on_operands_and_attributes(node: str, is_kept: bool) -> None:
    before = model(f"<bool yes = {{1}}, bool no = {{0}}> {{ a = {node} b = {node} y = Neg(x) }}")
    assert len(applied(before, "cse").graph.node) == (3 if is_kept else 2)
    assert len(applied(before, "prune").graph.node) == (3 if is_kept else 1)


@pytest.mark.parametrize("op", ["AllReduce", "PagedAttention"])
def test_nodes_with_the_same_state_keep_their_order(op: str) -> None:
    chain = " ".join(f"v{i} = com.microsoft.{op}(x) w{i} = com.microsoft.Gelu(x)" for i in range(6))
    after = applied(model(f"{{ {chain} y = Neg(x) }}"), "schedule --order random --seed 1")
    assert [node.output[0] for node in nodes(after, op)] == [f"v{i}" for i in range(6)]
    assert [node.output[0] for node in nodes(after, "Gelu")] != [f"w{i}" for i in range(6)]


def test_a_later_version_of_the_domain_is_not_described() -> None:
    before = model("{ dead = com.microsoft.Gelu(x) y = Neg(x) }")
    before.opset_import[-1].version = 2
    assert applied(before, "prune") == before


@pytest.mark.parametrize("op", ["com.microsoft.QuickGelu({0})", "SimplifiedLayerNormalization({0}, {0})"])
def test_a_pure_one_is_merged_pruned_sunk_and_hoisted(op: str) -> None:
    def run(graph: str, command: str) -> list[str]:
        return ops(runs_the_same(model(graph), f"{command} --no-check").graph)

    node, name = op.format("x"), op.split("(")[0].split(".")[-1]
    assert run(f"{{ a = {node} b = {node} y = Add(a, b) }}", "cse") == [name, "Add"]
    assert run(f"{{ a = {node} y = Neg(x) }}", "prune") == ["Neg"]
    assert run(f"{{ a = {node} y = {choice('t = Neg(a)')} }}", "sink") == ["If"]
    sure = f"<int64 k = {{3}}> {{ y = {loop(f'h = {node} next = Add(v, h)', trips='k')} }}"
    assert run(sure, "hoist") == [name, "Loop"]


# Inputs, a node that makes `y`, and whether onnxruntime can load it in a function.
INFERRED_BADLY = {
    "simplified": ("float[2, 4] x, float[4] g", "y = SimplifiedLayerNormalization(x, g)", True),
    "before opset 17": ("float[2, 4] x, float[4] g", "y = LayerNormalization(x, g, g)", True),
    "attention": (
        "uint8[1, 2, 4] a, int8[4, 12] w, float[12] b, float s",
        "y = com.microsoft.QAttention<num_heads = 2>(a, w, b, s, s)",
        True,
    ),
    "attention with a present": (
        "uint8[1, 2, 4] a, int8[4, 12] w, float[12] b, float s",
        "y, present = com.microsoft.QAttention<num_heads = 2>(a, w, b, s, s)",
        False,
    ),
    "attention with a bias of unknown rank": (
        "uint8[1, 2, 4] a, int8[4, 12] w, float[12] c, float s, int64[1] k",
        "axes = Slice(k, k, k) b = Unsqueeze(c, axes) y = com.microsoft.QAttention<num_heads = 2>(a, w, b, s, s)",
        False,
    ),
    "concatenation": (
        "uint8[2] a, float s, uint8 z",
        "q = com.microsoft.QLinearConcat<axis = 0>(s, z, a, s, z, a, s, z) y = Cast<to = 1>(q)",
        False,
    ),
    "embedding": (
        "int32[1, 2] i, uint8[5, 4] w, uint8[4] g, float s, uint8 z",
        "y, m = com.microsoft.QEmbedLayerNormalization(i, i, w, w, w, g, g, i, s, s, s, s, s, z, z, z, z, z)",
        False,
    ),
    "unfold": ("float[4, 4] x", "y = com.microsoft.UnfoldTensor<size = 2>(x)", False),
}


def on_ones(source: onnx.ModelProto) -> str:
    session = onnxruntime.InferenceSession(source.SerializeToString())
    types = {each.name: each.type.tensor_type.elem_type for each in source.graph.input}
    feed = {
        each.name: np.ones(each.shape, onnx.helper.tensor_dtype_to_np_dtype(types[each.name]))
        for each in session.get_inputs()
    }
    return repr(session.run(None, feed))


@pytest.mark.parametrize("case", INFERRED_BADLY)
def test_an_operator_enters_a_function_only_in_a_form_that_loads(case: str) -> None:
    inputs, node, enters = INFERRED_BADLY[case]
    before = model(f"({inputs}) => (float[] y) {{ {node} }}", opset=16)
    after = applied(before, "partition --no-check")
    standard = {each.name for each in onnx.defs.get_all_schemas()} - {"LayerNormalization"}
    assert any(op not in standard for each in after.functions for op in ops(each)) == enters
    assert on_ones(after) == on_ones(before)


def test_a_declaration_gives_a_computed_bias_no_rank_in_a_function() -> None:
    inputs, node, _ = INFERRED_BADLY["attention with a bias of unknown rank"]
    before = model(f"({inputs}) => (float[] y) <float[12] b> {{ {node} }}", opset=16)
    assert on_ones(applied(before, "partition --no-check")) == on_ones(before)


def test_flex_attention_has_the_effects_of_its_subgraphs() -> None:
    def flex(node: str) -> str:
        return f"ai.onnx.preview.FlexAttention<score_mod = m (float s) => (float r) {{ r = {node}(s) }}>(x, x, x)"

    before = model(f"{{ a = {flex('Neg')} b = {flex('RandomNormalLike')} y = Neg(x) }}")
    before.opset_import.add(domain="ai.onnx.preview", version=1)
    assert [node.output[0] for node in applied(before, "prune").graph.node] == ["b", "y"]


def searching() -> onnx.ModelProto:
    """A tiny decoder. As in real ones, its input `input_ids` hides the model's."""
    table = ", ".join(str((i * 7 + 3) % 11) for i in range(16))
    return model(
        f"""(int32[B, S] input_ids) => (int32[B, L] y) <int32[1] most = {{6}}> {{
          dead = Neg(input_ids)
          y = com.microsoft.GreedySearch(input_ids, most) <eos_token_id = 9, pad_token_id = 9, decoder = decoder (
              int32[B, T] input_ids, int32[B, T] position_ids, int32[B, U] attention_mask, float[2, B, 1, P, 4] past_0)
              => (float[B, T, 4] logits, float[2, B, 1, U, 4] present_0)
              <float[4, 4] table = {{{table}}}, int64[2] axes = {{0, 2}}> {{
            idle = Abs(position_ids)
            first = Gather(table, input_ids)
            logits = Gather(table, input_ids)
            one = Unsqueeze(first, axes)
            both = Concat<axis = 0>(one, one)
            present_0 = Concat<axis = 3>(past_0, both) }}> }}"""
    )


def generated(source: onnx.ModelProto) -> list[list[int]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(source.SerializeToString(), options)
    return session.run(None, {"input_ids": np.array([[0, 1]], np.int32)})[0].tolist()


@pytest.mark.parametrize(
    "command", ["prune", "cse", "partition", "partition --max-ops 1", "schedule --order random"]
)
def test_a_search_still_finds_the_inputs_and_outputs_of_its_decoder(command: str) -> None:
    before = searching()
    after = applied(before, command)
    assert nodes(after, "GreedySearch")[0] != nodes(before, "GreedySearch")[0]
    assert len(generated(before)[0]) == 6
    assert generated(after) == generated(before)
