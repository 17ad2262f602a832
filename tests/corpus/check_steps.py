"""check_steps.py REGRAFT_ONNX FOLDER: each exported step of each network must stand alone, in any size.

The weights are made external first. Run it with a Python that has onnx and onnxruntime.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "hosts/onnx"))
import exported


def check(tool: str, network: Path, scratch: Path) -> str:
    source = scratch / "source/model.onnx"
    source.parent.mkdir()
    onnx.save(onnx.load(network), source, save_as_external_data=True, location="weights")
    backends = network.with_name("backends.json")
    steps = scratch / "steps"
    subprocess.run(
        [tool, "partition", "--backends", backends, "--unrelated", "--export", steps, source], check=True
    )
    shutil.rmtree(source.parent)

    feeds = [dict(np.load(network.with_suffix(".npz")))]
    if all(each.type.tensor_type.shape.dim[0].dim_param for each in onnx.load(network).graph.input):
        feeds.append({name: np.concatenate([value] * 3) for name, value in feeds[0].items()})
    plan = exported.check(steps, network, feeds)
    assert any("data" in step for step in plan["steps"])
    backends = [step["backend"] for step in plan["steps"]]
    return ", ".join(f"{backends.count(name)} {name}" for name in sorted(set(backends)))


def main(tool: str, folder: str) -> None:
    networks = sorted(Path(folder).glob("*.onnx"))
    assert networks, f"{folder} has no networks"
    for network in networks:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{network.stem}: {check(tool, network, Path(scratch))}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
