"""Looks for a program on which some pass takes more than linear time. docs/scaling.md has the method."""

import argparse
import concurrent.futures
import dataclasses
import fnmatch
import itertools
import resource
import sys
import tempfile
import time
from pathlib import Path

from motifs import motifs_of, write_shape

from hosts import PASSES, Failed, Host, hosts_in

SIZES = (2_000, 20_000)
MOST_GROWTH = 15
# By the clock, caches alone can make a linear pass seem to grow this much.
SUSPECT_GROWTH = 20
# Anything shorter is noise.
LEAST_SECONDS = 0.002


@dataclasses.dataclass(frozen=True, order=True)
class Finding:
    growth: float
    where: str
    detail: str

    def __str__(self) -> str:
        return f"{self.growth:6.1f}  {self.where}: {self.detail}"


def try_shape(seed: int, host: Host, options: argparse.Namespace) -> tuple[dict[str, bool], list[Finding]]:
    """Times every pass at both sizes, and counts the instructions of the worst. Also gives, for each pass that
    was timed, whether it had work to do."""
    shape = f"seed {seed} ({', '.join(motif.__name__ for motif in motifs_of(seed))}), {host.name}"
    passes = [
        text for text, has in PASSES.items() if host.letter in has and fnmatch.fnmatch(text, options.passes)
    ]
    findings, timed, worked = [], [], {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [(options.keep or folder) / f"{seed}-{size}.{host.suffix}" for size in SIZES]
        for file, size in zip(files, SIZES, strict=True):
            file.write_bytes(write_shape(host.writer(seed), seed, size))
        # The programs are in a valid order, so this pass only writes them back.
        host.seconds("schedule", files[0], folder)
        unchanged = (folder / "out").read_bytes()
        for text in passes:
            try:
                small = host.seconds(text, files[0], folder)
                worked[f"{host.name}, {text}"] = (
                    host.only_reports(text) or (folder / "out").read_bytes() != unchanged
                )
                large = host.seconds(text, files[1], folder)
                timed.append((large / max(small, LEAST_SECONDS), large, text))
            except Failed as cause:
                findings.append(Finding(float("inf"), f"{shape}, {text}", str(cause)))
        for rank, (growth, seconds, text) in enumerate(sorted(timed, reverse=True)):
            if rank >= options.count and growth < SUSPECT_GROWTH:
                break
            detail = f"{seconds:.2f} s, {growth:.0f} times as long"
            try:
                if not options.clock:
                    small, large = (host.instructions(text, file, folder) for file in files)
                    growth, detail = large / small, f"{large / 1e6:.0f} million instructions, {detail}"
            except Failed as cause:
                growth, detail = float("inf"), f"{cause}; {detail}"
            findings.append(Finding(growth, f"{shape}, {text}", detail))
    return worked, findings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/scaling --search", description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with the four tools, optimised")
    parser.add_argument("--minutes", type=float, default=30, help="start no shape after this time")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, nargs="+", help="try just these")
    parser.add_argument("--hosts", default="*", help="a shell pattern for the names of the tools")
    parser.add_argument("--passes", default="*", help="a shell pattern for the passes, with their options")
    parser.add_argument(
        "--count", type=int, default=1, help="count at least so many passes of a shape on a host"
    )
    parser.add_argument("--clock", action="store_true", help="count nothing, and report the times")
    parser.add_argument("--jobs", type=int, default=1, help="how many tools run at once")
    parser.add_argument("--keep", type=lambda name: Path(name).resolve(), help="a folder for the programs")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    # MLIR's reader recurses.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 28 if most == resource.RLIM_INFINITY else most, most))
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    hosts = [host for host in hosts_in(options.build.resolve()) if fnmatch.fnmatch(host.name, options.hosts)]
    deadline = time.monotonic() + 60 * options.minutes
    seeds = itertools.takewhile(
        lambda _: time.monotonic() < deadline, options.seeds or itertools.count(options.first)
    )
    tried: list[tuple[int, dict[str, bool], list[Finding]]] = []

    def work() -> None:
        for seed in seeds:
            for host in hosts:
                tried.append((seed, *(result := try_shape(seed, host, options))))
                for finding in result[1]:
                    print(finding, flush=True)

    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for job in [pool.submit(work) for _ in range(options.jobs)]:
            job.result()
    findings = [finding for _, _, found in tried for finding in found]
    if not findings:
        sys.exit("error: nothing was measured")
    shapes, timed = len({seed for seed, _, _ in tried}), sum(len(worked) for _, worked, _ in tried)
    runs = [run for _, worked, _ in tried for run in worked.items()]
    for idle in sorted({name for name, _ in runs} - {name for name, did_work in runs if did_work}):
        print(f"changed no program: {idle}")
    print(f"{shapes} shapes, {timed} passes timed, {len(findings)} reported. The worst:\n{max(findings)}")
    return int(max(findings).growth >= MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
