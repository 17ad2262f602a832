#!/usr/bin/env python3
"""usage: headers_alone.py JOBS CLANG [FLAG...]

Compiles each header of the library with nothing before it but what it includes itself.

Most of that time would go into reading the same includes again and again. So each header is precompiled, on top
of the precompiled form of its largest include. It would have read that one anyway, and so sees no name that it
would not see alone. Some warnings come only at the end of a translation unit, so one more includes them all.
"""

import functools
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
# What a header of another library costs to read, in bytes of ours.
FOREIGN_COSTS = {"boost/": 20_000, "range/": 20_000, "llvm/": 30_000, "mlir/": 60_000, "onnx/": 100_000}


@functools.cache
def includes_of(name: str) -> list[str]:
    """Those that come before any other line of code, and so hold whatever is defined."""
    found = []
    for line in (INCLUDE / name).read_text().splitlines():
        if named := re.match(r"#include <(.*)>", line):
            found.append(named[1])
        elif line and not line.startswith(("//", "#pragma once")):
            break
    return found


def is_ours(name: str) -> bool:
    return name.startswith("regraft/")


@functools.cache
def all_read_for(name: str) -> frozenset[str]:
    return frozenset({name}).union(*map(all_read_for, includes_of(name) if is_ours(name) else []))


@functools.cache
def own_cost(name: str) -> int:
    if is_ours(name):
        return (INCLUDE / name).stat().st_size
    return next((cost for folder, cost in FOREIGN_COSTS.items() if name.startswith(folder)), 3_000)


def build_statement(name: str) -> str:
    ours = filter(is_ours, includes_of(name))
    base = max(ours, key=lambda each: sum(map(own_cost, all_read_for(each))), default=None)
    on_base = f" | {base}.pch\n  base = -include-pch {base}.pch" if base else ""
    return f"build {name}.pch: precompile{on_base}\n  header = {shlex.quote(str(INCLUDE / name))}\n"


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    names = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.hpp"))
    compiler = shlex.join([*sys.argv[2:], f"-I{INCLUDE}", "-fpch-instantiate-templates"])
    rule = f"rule precompile\n  command = {compiler} $base -xc++-header $header -o $out\n  description = $header\n"
    rule += f"rule check\n  command = {compiler} -fsyntax-only $in\nbuild all: check all.cpp\n"
    with tempfile.TemporaryDirectory() as work:
        Path(work, "all.cpp").write_text("".join(f"#include <{name}>\n" for name in names))
        Path(work, "build.ninja").write_text(rule + "".join(map(build_statement, names)))
        status = subprocess.run(
            ["ninja", "-C", work, "-j", sys.argv[1], "-k", "0", "--quiet"], check=False
        ).returncode
        compiled = len(list(Path(work).rglob("*.pch")))
    print(f"{compiled} of {len(names)} headers compile alone.")
    return status or int(compiled == 0)


if __name__ == "__main__":
    sys.exit(main())
