#!/usr/bin/env python3
"""Takes generated programs through chains of passes and MLIR's later stages. They must print what they did before."""

import argparse
import functools
import re
import resource
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import programs

CHAINS = (
    "regraft-hoist",
    "regraft-sink{clone},regraft-schedule{order=random seed=1}",
    "regraft-cse,regraft-partition,regraft-hoist,regraft-cse,regraft-prune{functions}",
    "regraft-hoist,regraft-partition{max-ops=3},regraft-sink,regraft-deduplicate",
    "regraft-outline{ops=scf.if,scf.for,affine.if},regraft-prune,regraft-hoist,regraft-schedule{order=memory}",
)
TO_BUFFERS = (
    "func.func(tosa-to-linalg),convert-elementwise-to-linalg,affine-expand-index-ops,lower-affine,"
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
)
TO_LLVM = (
    "convert-bufferization-to-memref,convert-linalg-to-loops,convert-vector-to-scf,expand-strided-metadata,"
    "lower-affine,convert-math-to-funcs,arith-expand,convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm,"
    "reconcile-unrealized-casts"
)


class StageError(Exception):
    """A tool failed, or a program printed something else."""


def run(command: Sequence[str | Path], text: str = "") -> str:
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300, check=False)
    except subprocess.TimeoutExpired:
        raise StageError(f"{name} does not end") from None
    if done.returncode != 0:
        cause = next((line for line in done.stderr.splitlines() if "error:" in line), "")
        raise StageError(f"{name} ends with status {done.returncode} {cause[:200]}")
    return done.stdout


@functools.cache
def major_version(llvm: Path) -> int:
    return int(run([llvm / "bin/llvm-config", "--version"]).split(".")[0])


def module_for(llvm: Path, members: Sequence[programs.Function]) -> str:
    """In MLIR 20 the division of TOSA has another name, and an assumption has no result."""
    text = programs.module(members)
    if major_version(llvm) > 20:
        return text
    assumption = r"%\w+ = (memref\.assume_alignment (%\w+).*\n.*memref\.load )%\w+"
    return re.sub(assumption, r"\1\2", text).replace("tosa.intdiv", "tosa.int_div")


@dataclass(frozen=True)
class Route:
    """One way from a program's text to what it prints."""

    build: Path
    llvm: Path
    tool: str
    deallocates: bool

    def mlir_opt(self, text: str, pipeline: str, *flags: str) -> str:
        return run([self.llvm / "bin/mlir-opt", *flags, f"--pass-pipeline=builtin.module({pipeline})"], text)

    def transform(self, text: str, chain: str) -> str:
        if self.tool == "plugin":
            return self.mlir_opt(
                text, chain, f"--load-pass-plugin={self.build}/examples/mlir-plugin/libregraft-mlir.so"
            )
        driver = self.build / "examples/regraft-opt/regraft-opt"
        return run(
            [driver, f"--pass-pipeline={chain}", "-"], self.mlir_opt(text, "", "--mlir-print-op-generic")
        )

    def execute(self, text: str) -> str:
        """An assumption misleads only an optimiser, but an optimiser may also move a fault back under its guard."""
        stages = (
            [TO_BUFFERS, "buffer-deallocation-pipeline", TO_LLVM]
            if self.deallocates
            else [TO_BUFFERS, TO_LLVM]
        )
        lowered = self.mlir_opt(text, ",".join(stages))
        runner = [self.llvm / "bin/mlir-runner", "--entry-point-result=void"]
        runner.append(f"--shared-libs={self.llvm}/lib/libmlir_c_runner_utils.so")
        plain, optimised = (run([*runner, level], lowered) for level in ("--O0", "--O2"))
        if plain != optimised:
            raise StageError("it prints something else when optimised")
        return plain

    def fault(self, text: str, chain: str, expected: str, untouched: str | None = None) -> str | None:
        """What is wrong with the chain, if anything. It must not give the text `untouched`."""
        try:
            after = self.transform(text, chain)
            if after == untouched:
                return "it changes nothing"
            return None if self.execute(after) == expected else "it prints something else"
        except StageError as error:
            return str(error)


def name_culprits(
    route: Route, members: Sequence[programs.Function], chain: str, lines: Sequence[str]
) -> None:
    """Halves a failing module until the functions that fail alone are found."""
    printed = {each.name: lines[number :: len(members)] for number, each in enumerate(members)}
    suspects = [members]
    while suspects:
        part = suspects.pop()
        expected = "".join(printed[each.name][call] for call in range(2) for each in part)
        fault = route.fault(module_for(route.llvm, part), chain, expected)
        if fault and len(part) == 1:
            print(f"    @{part[0].name}: {part[0].summary}: {fault}", flush=True)
        elif fault:
            suspects += [part[len(part) // 2 :], part[: len(part) // 2]]


def check_seed(seed: int, options: argparse.Namespace, llvm: Path) -> int:
    """Gives the number of chains that fail."""
    branch_loops = seed % 2 == 0
    members = [
        each for each in programs.functions(seed, branch_loops=branch_loops) if options.only in each.summary
    ]
    if major_version(llvm) == 20 and not branch_loops and not options.print:
        print(f"skipped: memref.assume_alignment in seed {seed}, which MLIR 20's deallocation rejects")
        members = [each for each in members if "memref.assume_alignment" not in each.summary]
    if not members:
        sys.exit(f"error: no function's summary holds '{options.only}'")
    text = module_for(llvm, members)
    if options.print:
        print(text)
        return 0
    route = Route(options.build.resolve(), llvm, options.tool, deallocates=not branch_loops)
    expected = route.execute(text)
    lines = expected.splitlines(keepends=True)
    if len(lines) != 2 * len(members):
        sys.exit(f"error: seed {seed} prints {len(lines)} lines for {len(members)} functions")
    untouched = None if options.only else route.transform(text, "")
    failures = 0
    for chain in options.chain or CHAINS:
        fault = route.fault(text, chain, expected, untouched)
        print(
            f"{'FAILED' if fault else 'holds'}: seed {seed}, {chain}{f': {fault}' if fault else ''}",
            flush=True,
        )
        failures += fault is not None
        if fault and options.find:
            name_culprits(route, members, chain, lines)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("tool", choices=["plugin", "regraft-opt"])
    parser.add_argument(
        "seeds", type=int, nargs="+", help="an even one has loops of branches, and no deallocation"
    )
    parser.add_argument("--chain", action="append", help="a pipeline to use instead of the usual ones")
    parser.add_argument("--find", action="store_true", help="name the functions that make a chain fail")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="keep the functions whose summary holds this"
    )
    parser.add_argument("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    llvm = Path((Path(options.build) / "llvm-bindir").read_text().strip()).parent
    failures = sum(check_seed(seed, options, llvm) for seed in options.seeds)
    if failures and not options.find:
        print("Add --find to name the functions at fault.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
