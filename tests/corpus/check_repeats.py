"""usage: check_repeats.py REGRAFT_ONNX FOLDER

Each network in the folder must shrink under `outline-repeats`, within limits.tsv, and give the same bits.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime


def outputs(model: Path, feed: Path) -> list[bytes]:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return [each.tobytes() for each in session.run(None, dict(np.load(feed)))]


def node_count(path: Path) -> int:
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    return sum(len(body.node) for body in (model.graph, *model.functions))


def main(tool: str, folder: Path) -> int:
    limits = dict(line.split() for line in (folder / "limits.tsv").read_text().splitlines())
    holds = []
    for original in sorted(folder.glob("*.onnx")):
        with tempfile.TemporaryDirectory() as work:
            folded = Path(work, "folded.onnx")
            subprocess.run([tool, "outline-repeats", original, "-o", folded], check=True)
            before, after = node_count(original), node_count(folded)
            feed = original.with_suffix(".npz")
            is_same = outputs(folded, feed) == outputs(original, feed)
        limit = int(limits.get(original.stem, before // 2))
        print(f"{original.stem}: {before} nodes to {after}, of {limit} allowed; the same bits: {is_same}")
        holds.append(is_same and after <= limit)
    return int(not holds or not all(holds))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
