"""usage: check_repeats.py REGRAFT_ONNX FOLDER

Each network in the folder must shrink under `outline-repeats`, within limits.tsv, and give the same bits.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "hosts/onnx"))
import exported


def outputs(model: Path, feed: Path) -> object:
    return exported.bits(list(exported.run_whole(model, dict(np.load(feed))).values()))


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
