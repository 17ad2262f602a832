"""usage: draw_repeats.py REGRAFT_ONNX

Makes repeats.svg: a small network as it is, and as `outline-repeats` leaves it. Needs onnx and Graphviz.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx.parser

LAYERS = range(1, 5)


def network() -> onnx.ModelProto:
    weights = "".join(
        f", float[8] scale{i}, float[8, 8] up{i}, float[8, 8] down{i}" for i in LAYERS
    )
    layers = "".join(
        f"""n{i} = LayerNormalization(v{i - 1}, scale{i}) u{i} = MatMul(n{i}, up{i}) g{i} = Gelu(u{i})
            d{i} = MatMul(g{i}, down{i}) v{i} = Add(d{i}, v{i - 1}) """
        for i in LAYERS
    )
    return onnx.parser.parse_model(f"""<ir_version: 10, opset_import: ["": 21]>
        net (int64[2] tokens, float[99, 8] table{weights}) => (float[2, 8] y)
        {{ v0 = Gather(table, tokens) {layers} y = Softmax(v{LAYERS[-1]}) }}""")


def cluster(
    title: str, name: str, body: onnx.GraphProto | onnx.FunctionProto
) -> Iterator[str]:
    """Shows the nodes and the values between them, but no weights."""
    colour = "#dbeafe" if isinstance(body, onnx.FunctionProto) else "white"
    yield f'subgraph cluster_{name} {{ label="{title}"; color=gray70'
    makers = {
        value: f"{name}{i}" for i, node in enumerate(body.node) for value in node.output
    }
    if isinstance(body, onnx.FunctionProto):
        makers[body.input[0]] = name
        yield f'{name} [label="input" shape=plain style=""]'
    for i, node in enumerate(body.node):
        label = node.op_type.replace("Normalization", "Norm")
        yield f'{name}{i} [label="{label}" fillcolor="{"#dbeafe" if node.domain else colour}"]'
        for value in filter(makers.__contains__, node.input):
            yield f"{makers[value]} -> {name}{i}"
    yield "}"


def main(tool: str) -> None:
    before = network()
    with tempfile.TemporaryDirectory() as work:
        path = Path(work, "net.onnx")
        onnx.save(before, path)
        subprocess.run(
            [tool, "outline-repeats", "--name", "layer", path, "-o", path], check=True
        )
        after = onnx.load(path)
    [layer] = after.functions
    lines = [
        "digraph { ranksep=0.17; fontname=Helvetica; fontsize=12; edge [arrowsize=0.5 color=gray30]",
        'node [shape=box style="filled,rounded" fontname=Helvetica fontsize=10 height=0.22 margin="0.1,0.02"]',
        *cluster("Before", "before", before.graph),
        *cluster("After: the main graph", "after", after.graph),
        *cluster(f"After: the function {layer.name}", "function", layer),
        "}",
    ]
    picture = Path(__file__).with_name("repeats.svg")
    subprocess.run(
        ["dot", "-Tsvg", "-o", picture], input="\n".join(lines), text=True, check=True
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
