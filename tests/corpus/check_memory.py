"""usage: check_memory.py REGRAFT_OPT SHARED [--quick]

The corpus's training graphs must meet their budgets and its buffers their limits, by `check-memory`, and the
JAX training step must fit half its peak. That takes an optimised build. With --quick the searches get a small
effort, and the graphs whose limits need more are left out.
"""

import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

QUICK_EFFORT = "effort=30000000"
QUICK_FILES = [
    "training/bert12-ops",
    "training/unet-layers",
    "buffers/hard-C",
    "buffers/hard-F",
    "buffers/resnet50",
]


def judge(shared: Path, check: str, driver: Path, folder: Path) -> str:
    command = [sys.executable, str(shared / "tools/check-memory"), check, str(driver), str(folder)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(done.stdout, done.stderr, sep="", end="")
    if done.returncode != 0:
        sys.exit(f"FAILED: check-memory {check}")
    return done.stdout


def hurried(driver: Path, corpus: Path, work: Path) -> Path:
    """Links the quick files into `work`, and gives a driver that adds the effort to its pipeline."""
    for name in QUICK_FILES:
        (work / name).parent.mkdir(exist_ok=True)
        (work / f"{name}.mlir").symlink_to(corpus / f"{name}.mlir")
    wrapper = work / "driver"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(str(driver))} "${{1%?}} {QUICK_EFFORT}}}" "$2"\n')
    wrapper.chmod(0o755)
    return wrapper


def fit(driver: Path, program: Path, budget: int, work: Path) -> dict[str, int]:
    """The report on `main`."""
    pipeline = f"--pass-pipeline=regraft-rematerialize{{budget={budget} if-over=fail json={work / 'report'}}}"
    subprocess.run([driver, pipeline, program], stdout=subprocess.DEVNULL, check=True)
    return json.loads((work / "report").read_text())["functions"][0]


def main(driver: Path, shared: Path, is_quick: bool) -> None:
    if not (shared / "tools/check-memory").exists():
        print(f"skipped: the budgets and arenas of real graphs, since there is no corpus in {shared}")
        return
    with tempfile.TemporaryDirectory() as folder:
        work, corpus = Path(folder), shared / "corpus"
        graphs = work if is_quick else corpus
        driver = hurried(driver, corpus, work) if is_quick else driver
        rows = re.findall(r"=([\d.]+)\]: ([\d.]+)%", judge(shared, "recompute", driver, graphs / "training"))
        # A row that costs next to nothing would decide a geometric mean alone.
        mean = statistics.geometric_mean(max(float(ours) / float(limit), 0.25) for limit, ours in rows)
        print(f"the geometric mean of the extra costs is at most {mean:.2f} of the limits")
        if mean > 0.9:
            sys.exit("FAILED: it is above 0.9")
        judge(shared, "offsets", driver, graphs / "buffers")

        step = corpus / "models/transformer-step.mlir"
        before = fit(driver, step, 2**40, work)["peak_before"]
        after = fit(driver, step, before // 2, work)
        print(
            f"{step.stem}: {before} to {after['peak']} bytes, {after['extra_cost'] / after['cost_before']:.1%} more cost"
        )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[3:] not in ([], ["--quick"]):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), len(sys.argv) > 3)
