"""compare_peaks.py REGRAFT_ONNX: each network's stated peak must be that of the tensors in a real run.

The networks are the corpus's, also in the memory order, partitioned, and as onnxruntime optimises them.
Run it with a Python that has onnx and onnxruntime.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

TESTS = Path(__file__).resolve().parents[1]
sys.dont_write_bytecode = True
sys.path.append(str(TESTS / "hosts/onnx"))
import real_sizes


def forms(tool: str, network: Path, dimensions: list[str], scratch: str) -> Iterator[tuple[str, str]]:
    """The name and the file of each form."""
    yield "as exported", str(network)
    for name, command in {
        "memory order": ["schedule", "--order=memory", *dimensions],
        "partitioned": ["partition", "--max-ops=7"],
    }.items():
        subprocess.run([tool, *command, network, "-o", scratch], check=True)
        yield name, scratch
    subprocess.run([tool, "deduplicate", scratch, "-o", scratch], check=True)
    yield "and deduplicated", scratch
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = scratch
    onnxruntime.InferenceSession(network, options)
    yield "optimised", scratch


def main(tool: str) -> None:
    folder = Path(os.environ.get("REGRAFT_SHARED", TESTS.parents[1] / "shared"), "corpus/models")
    if not folder.exists():
        print(f"skipped: the peaks of real networks, since there is no {folder}")
        return
    networks = sorted(folder.glob("*.onnx"))
    assert networks, f"{folder} has no networks"
    with tempfile.TemporaryDirectory() as scratch:
        for network in networks:
            feed = dict(np.load(network.with_suffix(".npz")))
            dimensions = real_sizes.bindings(onnx.load(network), feed)
            for name, path in forms(tool, network, dimensions, f"{scratch}/form.onnx"):
                print(f"{network.stem}, {name}: ", end="", flush=True)
                print(real_sizes.check(tool, onnx.load(path), feed), "bytes, stated and real")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
