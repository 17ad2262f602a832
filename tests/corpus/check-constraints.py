"""usage: check-constraints.py REGRAFT_ONNX

Tests by experiment what `regraft-onnx constraints` says of the corpus's networks.
"""

import os
import sys
from pathlib import Path

import numpy as np
import onnx

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "hosts" / "onnx"))

from experiment import Experiment, constraints, weakened


def holds(tool: str, path: Path) -> bool:
    model = onnx.load(path)
    experiment = Experiment(model, dict(np.load(path.with_suffix(".npz"))))
    levels = constraints(tool, str(path), "--results", "shape")
    outcome = experiment.run(levels, rounds=5)
    # The experiment must be able to fail. Where the model allows only one shape, values show that it can.
    is_fixed = all(
        each.HasField("dim_value") for out in model.graph.output for each in out.type.tensor_type.shape.dim
    )
    results = "value" if is_fixed else "shape"
    lower = constraints(tool, str(path), "--results", results)
    for name in lower:
        lower = weakened(lower, name)
    is_sharp = bool(experiment.run(lower, results, rounds=5).fault)
    counts = ", ".join(
        f"{list(levels.values()).count(level)} {level}" for level in sorted(set(levels.values()))
    )
    print(f"{path.name}: {counts}; {outcome.runs} changed feeds; a weaker constraint is caught: {is_sharp}")
    if outcome.fault:
        print(f"FAILED: a shape changes with {outcome.fault[:500]}")
    return not outcome.fault and outcome.runs > 0 and is_sharp and set(levels.values()) != {"value"}


def main(tool: str) -> int:
    folder = Path(os.environ.get("REGRAFT_SHARED", HERE.parents[2] / "shared")) / "corpus" / "models"
    if not folder.exists():
        print(f"skipped: the constraints of real networks, since there is no {folder}")
        return 0
    verdicts = [holds(tool, path) for path in sorted(folder.glob("*.onnx"))]
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
