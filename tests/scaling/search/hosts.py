"""The passes to try, and how each host's tool runs one, by the clock or under valgrind."""

import dataclasses
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from random import Random

from llvm_writer import LlvmWriter
from mlir_writer import MlirWriter
from onnx_writer import OnnxWriter
from writer import Writer

BIN = Path(subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip())

# A pass with its options, and the hosts that have it: MLIR, LLVM and ONNX. SUMS stands for the host's sums and
# products. The two searches get a fixed effort, since by default they go on for some seconds at any size.
PASSES = {
    "outline": "M",
    "outline ops=scf.for,scf.if clone-constants": "M",
    "outline blocks=loops": "ML",
    "outline blocks=random": "ML",
    "isolate": "M",
    "sink-constants": "MO",
    "defer-asserts": "M",
    "constraints results=shape": "MO",
    "partition": "MLO",
    "partition ops=SUMS explain": "MLO",
    "partition ops=SUMS unrelated": "MLO",
    "partition max-ops=16 max-inputs=4 min-ops=3": "MLO",
    "partition ops=SUMS max-outputs=2 unrelated json=plan.json dot=plan.dot": "MLO",
    "partition ops=SUMS wrap-in=scf.execute_region": "M",
    "partition ops=SUMS copy=arith.constant,arith.subi": "M",
    "sink": "MLO",
    "sink clone explain": "MLO",
    "hoist explain": "MLO",
    "hoist preheaders": "ML",
    "schedule order=random": "MLO",
    "schedule order=memory": "MLO",
    "prune functions": "MLO",
    "deduplicate": "MLO",
    "deduplicate similar": "MLO",
    "cse": "MLO",
    "outline-repeats": "MLO",
    "inline": "MLO",
    "inline wrappers=scf.execute_region": "M",
    "rematerialize budget=64 if-over=best effort=1000000": "MO",
    "plan-buffers effort=1000000 json=plan.json": "MO",
}


class Failed(Exception):
    """The tool gave an error, or did not end."""


@dataclasses.dataclass(frozen=True)
class Host:
    name: str
    letter: str
    suffix: str
    writer: Callable[[int], Writer]
    arguments: Callable[[str, list[str]], list[str]]
    # The function that is a plugin's pass, and its time in the tool's report. The project's own tools count whole.
    function: str = ""
    timing: str = ""

    def only_reports(self, pass_text: str) -> bool:
        return self.letter == "O" and pass_text.split()[0] in ("constraints", "plan-buffers")

    def command(self, pass_text: str, file: Path) -> list[str]:
        name, *options = pass_text.split()
        return [
            *self.arguments(name, options),
            str(file),
            *([] if self.only_reports(pass_text) else ["-o", "out"]),
        ]

    def seconds(self, pass_text: str, file: Path, folder: Path) -> float:
        seconds, said = run(self.command(pass_text, file), folder, 30)
        if not self.timing:
            return seconds
        if timed := re.search(self.timing, said, re.MULTILINE):
            return float(timed[1])
        raise Failed("it gave no time")

    def instructions(self, pass_text: str, file: Path, folder: Path) -> int:
        # Cachegrind is the faster, but cannot count one function alone.
        name = "callgrind" if self.function else "cachegrind"
        tool = [f"--tool={name}", f"--{name}-out-file=count", "--cache-sim=no"]
        tool += [f"--toggle-collect={self.function}"] if self.function else []
        run(["valgrind", "--quiet", *tool, *self.command(pass_text, file)], folder, 300)
        counted = re.search(r"^summary: ([1-9]\d*)", (folder / "count").read_text(), re.MULTILINE)
        if not counted:
            raise Failed("valgrind counted nothing")
        return int(counted[1])


def run(command: list[str], folder: Path, limit: int) -> tuple[float, str]:
    """Gives the processor time, and the end of what went to standard error."""
    with (folder / "said").open("wb") as said:
        child = subprocess.Popen(
            ["timeout", str(limit), *command], cwd=folder, stdout=subprocess.DEVNULL, stderr=said
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    text = (folder / "said").read_bytes()[-4000:].decode(errors="replace")
    if child.returncode == 124:
        raise Failed(f"it did not end in {limit} s")
    if child.returncode != 0:
        raise Failed(
            next((line for line in text.splitlines() if "error" in line), f"status {child.returncode}")[:200]
        )
    return usage.ru_utime + usage.ru_stime, text


def hosts_in(build: Path) -> list[Host]:
    def mlir_writer(seed: int) -> Writer:
        random = Random(f"{seed} mlir")
        return MlirWriter(tensors=random.random() < 0.5, blocks=random.random() < 0.35)

    def pipeline(name: str, options: list[str]) -> str:
        return f"regraft-{name}{{{' '.join(options)}}}".replace("SUMS", "arith.addi,arith.muli")

    def driver(name: str, options: list[str]) -> list[str]:
        return [f"{build}/examples/regraft-opt/regraft-opt", f"--pass-pipeline={pipeline(name, options)}"]

    def mlir_opt(name: str, options: list[str]) -> list[str]:
        return [
            f"{BIN}/mlir-opt",
            f"--load-pass-plugin={build}/examples/mlir-plugin/libregraft-mlir.so",
            f"--pass-pipeline=builtin.module({pipeline(name, options)})",
            *[
                "--allow-unregistered-dialect",
                "--mlir-disable-threading",
                "--verify-each=false",
                "--emit-bytecode",
            ],
            *["--mlir-print-op-on-diagnostic=false", "--mlir-timing"],
        ]

    def opt(name: str, options: list[str]) -> list[str]:
        passes = f"regraft-{name}<{';'.join(options)}>".replace("SUMS", "add+mul")
        plugin = f"{build}/examples/llvm-plugin/libregraft-llvm.so"
        return [
            f"{BIN}/opt",
            f"-load-pass-plugin={plugin}",
            f"-passes={passes}",
            "-disable-verify",
            "-time-passes",
        ]

    def onnx_tool(name: str, options: list[str]) -> list[str]:
        flags = [f"--{option}".replace("SUMS", "Add,Mul") for option in options]
        return [f"{build}/examples/onnx-tool/regraft-onnx", name, *flags]

    llvm_pass = "llvm::detail::PassModel<llvm::Module, regraft::*::run(*"
    return [
        Host("regraft-opt", "M", "mlir", mlir_writer, driver),
        Host(
            "mlir-opt",
            "M",
            "mlir",
            mlir_writer,
            mlir_opt,
            "*shared_pass::runOnOperation()",
            r"^ *([\d.]+) \(.*\) +regraft-",
        ),
        Host("opt", "L", "ll", lambda _: LlvmWriter(), opt, llvm_pass, r"([\d.]+) \([^(]*\) +regraft$"),
        Host("regraft-onnx", "O", "onnx", lambda _: OnnxWriter(), onnx_tool),
    ]
