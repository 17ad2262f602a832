"""Writes seeded MLIR programs in which ops that may fault stand in loops, under guards.

`@main` calls each function twice and prints the results: with a true guard and sound operands, and then with a
false guard and operands that would fault. The operands come from a global, so that no optimiser knows them.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hazards import HAZARDS

# Writes a piece of code that takes the running sum, and gives the name of the new sum.
Body = Callable[[str], str]
Wrapper = Callable[[str, Body], str]

FAR = 1 << 45  # In i32s, past the end of any address space.

# What the global holds, as (sound, faulting).
NUMBERS: dict[str, tuple[int, int]] = {
    "trips": (3, 3),
    "go": (1, 0),
    "divisor": (2, 0),
    "place": (1, FAR),
    "size": (4, FAR),
    "length": (3, 1 << 23),
    "skew": (0, 4),
    "wide": (29, -(1 << 31)),
}
PARAMETERS: dict[str, str] = {
    "trips": "index",
    "divisor": "index",
    "place": "index",
    "size": "index",
    "numerator": "i32",
    "int_divisor": "i32",
    "table": "tensor<4xi32>",
    "long": "tensor<?xi32>",
    "cells": "memref<4xi32>",
    "aligned": "memref<4xi32>",
    "go": "index",
}
SIGNATURE = f"({', '.join(PARAMETERS.values())}) -> i32"


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    text: str


class FunctionWriter:
    """Writes one function around one hazard."""

    def __init__(self, seed: str, hazard: str, *, branch_loops: bool) -> None:
        self.random = random.Random(seed)
        self.hazard = hazard
        self.branch_loops = branch_loops
        self.lines: list[str] = []
        self.names = 0

    def fresh(self, sigil: str = "%") -> str:
        self.names += 1
        return f"{sigil}v{self.names}"

    def emit(self, text: str) -> None:
        self.lines.append(text)

    def define(self, op: str) -> str:
        name = self.fresh()
        self.emit(f"{name} = {op}")
        return name

    def mix(self, total: str, term: str) -> str:
        """The order of the terms shows in the sum."""
        return self.define(f"arith.addi {self.define(f'arith.muli {total}, %factor : i32')}, {term} : i32")

    # Loops

    def scf_for(self, total: str, body: Body, bound: str = "%trips") -> str:
        carried = self.fresh()
        result = self.define(
            f"scf.for {self.fresh()} = %c0 to {bound} step %c1 iter_args({carried} = {total}) -> i32 {{"
        )
        self.emit(f"scf.yield {body(carried)} : i32\n}}")
        return result

    def affine_for(self, total: str, body: Body, bound: str = "%trips") -> str:
        carried = self.fresh()
        result = self.define(
            f"affine.for {self.fresh()} = 0 to {bound} iter_args({carried} = {total}) -> i32 {{"
        )
        self.emit(f"affine.yield {body(carried)} : i32\n}}")
        return result

    def scf_while(self, total: str, body: Body, bound: str = "%trips") -> str:
        result, before, tested, carried, count = (self.fresh() for _ in range(5))
        self.emit(
            f"{result}:2 = scf.while ({before} = {total}, {tested} = %c0) : (i32, index) -> (i32, index) {{"
        )
        goes_on = self.define(f"arith.cmpi ult, {tested}, {bound} : index")
        self.emit(f"scf.condition({goes_on}) {before}, {tested} : i32, index\n}} do {{")
        self.emit(f"^body({carried}: i32, {count}: index):")
        self.emit(
            f"scf.yield {body(carried)}, {self.define(f'arith.addi {count}, %c1 : index')} : i32, index\n}}"
        )
        return f"{result}#0"

    def branch_loop(self, total: str, body: Body, *, leaves_early: bool = False) -> str:
        """Runs at least once. It stands directly in the function."""
        head, rest, done = (self.fresh("^") for _ in range(3))
        carried, count, result = (self.fresh() for _ in range(3))
        self.emit(f"cf.br {head}({total}, %c1 : i32, index)\n{head}({carried}: i32, {count}: index):")
        if leaves_early:
            self.emit(f"cf.cond_br %ok, {rest}, {done}({carried} : i32)\n{rest}:")
        new = body(carried)
        goes_on = self.define(f"arith.cmpi ult, {count}, %trips : index")
        following = self.define(f"arith.addi {count}, %c1 : index")
        self.emit(f"cf.cond_br {goes_on}, {head}({new}, {following} : i32, index), {done}({new} : i32)")
        self.emit(f"{done}({result}: i32):")
        return result

    # Guards

    def scf_if(self, total: str, body: Body) -> str:
        result = self.define("scf.if %ok -> i32 {")
        self.emit(f"scf.yield {body(total)} : i32\n}} else {{\nscf.yield {total} : i32\n}}")
        return result

    def scf_else(self, total: str, body: Body) -> str:
        refused = self.define("arith.cmpi eq, %go, %c0 : index")
        result = self.define(f"scf.if {refused} -> i32 {{\nscf.yield {total} : i32\n}} else {{")
        self.emit(f"scf.yield {body(total)} : i32\n}}")
        return result

    def affine_if(self, total: str, body: Body) -> str:
        result = self.define("affine.if affine_set<()[go] : (go - 1 >= 0)>()[%go] -> i32 {")
        self.emit(f"affine.yield {body(total)} : i32\n}} else {{\naffine.yield {total} : i32\n}}")
        return result

    def index_switch(self, total: str, body: Body) -> str:
        result = self.define("scf.index_switch %go -> i32\ncase 1 {")
        self.emit(f"scf.yield {body(total)} : i32\n}}\ndefault {{\nscf.yield {total} : i32\n}}")
        return result

    def branch(self, total: str, body: Body) -> str:
        taken, joined, result = self.fresh("^"), self.fresh("^"), self.fresh()
        self.emit(f"cf.cond_br %ok, {taken}, {joined}({total} : i32)\n{taken}:")
        self.emit(f"cf.br {joined}({body(total)} : i32)\n{joined}({result}: i32):")
        return result

    def early_return(self, total: str, body: Body) -> str:
        rest, leave = self.fresh("^"), self.fresh("^")
        self.emit(f"cf.cond_br %ok, {rest}, {leave}\n{leave}:\nreturn {total} : i32\n{rest}:")
        return body(total)

    # What stands between

    def filler(self, total: str) -> str:
        """Work for the passes: invariant and dead arithmetic, and cells that are written through views."""
        kind = self.random.randrange(7)
        cell = self.random.choice(["%c0", "%c1"])
        if kind == 0:
            return self.mix(total, self.define("arith.xori %numerator, %factor : i32"))
        if kind == 1:
            self.define(f"arith.subi {total}, %early : i32")
        elif kind == 2:
            self.emit(f"memref.store {total}, %window[{cell}] : memref<2xi32, strided<[1], offset: 1>>")
        elif kind == 3:
            return self.mix(total, self.define(f"memref.load %own[{cell}] : memref<4xi32>"))
        elif kind == 4:
            local = self.define("memref.alloc() : memref<2xi32>")
            self.emit(f"memref.store %one, {local}[{cell}] : memref<2xi32>")
            view = self.define(f"memref.cast {local} : memref<2xi32> to memref<?xi32>")
            self.emit(f"memref.store {total}, {view}[{cell}] : memref<?xi32>")
            return self.mix(total, self.define(f"memref.load {local}[{cell}] : memref<2xi32>"))
        return total

    def hazardous(self, total: str) -> str:
        known = {*PARAMETERS, "ok", "c0", "c1", "one"}
        self.emit(
            re.sub(
                r"%(\w+)", lambda name: name[0] if name[1] in known else f"%h_{name[1]}", HAZARDS[self.hazard]
            )
        )
        return self.mix(self.mix(total, "%h_r"), "%early")

    def choose_nest(self) -> list[tuple[str, Wrapper]]:
        """From the outside in. Branches come first, since the regions of loops take only one block."""
        loops: list[tuple[str, Wrapper]] = [
            ("scf.for", self.scf_for),
            ("affine.for", self.affine_for),
            ("scf.while", self.scf_while),
        ]
        guards: list[tuple[str, Wrapper]] = [
            ("scf.if", self.scf_if),
            ("else", self.scf_else),
            ("affine.if", self.affine_if),
            ("scf.index_switch", self.index_switch),
            ("an empty scf.for", lambda total, body: self.scf_for(total, body, "%go")),
            ("an empty affine.for", lambda total, body: self.affine_for(total, body, "%go")),
            ("an empty scf.while", lambda total, body: self.scf_while(total, body, "%go")),
        ]
        exits: list[tuple[str, Wrapper]] = [
            ("cf.cond_br", self.branch),
            ("an early return", self.early_return),
        ]
        pick = self.random.choice
        if self.branch_loops:
            loop = ("a loop of branches", self.branch_loop)
            left = ("a loop left early", lambda total, body: self.branch_loop(total, body, leaves_early=True))
            nest = pick([[left], [loop, pick(exits)], [loop, pick(guards)]])
        elif self.random.random() < 0.1:
            nest = [pick(exits), pick(loops), pick(guards)]
        else:
            nest = [*self.random.choices(loops, k=pick([1, 1, 2])), pick(guards)]
        return nest + self.random.choices(loops, k=pick([0, 0, 1]))

    def write(self, name: str) -> Function:
        nest = self.choose_nest()

        def level(depth: int, total: str) -> str:
            total = self.filler(total)
            if depth == len(nest):
                return self.filler(self.hazardous(total))
            return self.filler(nest[depth][1](total, lambda inner: level(depth + 1, inner)))

        # In a function of several blocks, MLIR 22 may overwrite a tensor parameter that a loop's next trip reads.
        parameters = ", ".join(
            f"%{parameter}: {kind}"
            + (" {bufferization.writable = false}" if kind.startswith("tensor") else "")
            for parameter, kind in PARAMETERS.items()
        )
        self.emit(f"func.func @{name}({parameters}) -> i32 {{{PROLOGUE}")
        if "%aligned" in HAZARDS[self.hazard]:
            self.emit(ALIGNMENT_TEST)
        else:
            self.emit("%ok = arith.cmpi ne, %go, %c0 : index")
        total = self.mix(level(0, "%one"), self.define("memref.load %own[%c1] : memref<4xi32>"))
        self.emit(f"return {self.mix(total, self.define('arith.extui %ok : i1 to i32'))} : i32\n}}")
        summary = f"{self.hazard}, in {' > '.join(title for title, _ in nest)}"
        return Function(name, summary, f"// {summary}\n" + "\n".join(self.lines))


PROLOGUE = """
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%one = arith.constant 1 : i32
%factor = arith.constant 31 : i32
%early = arith.muli %numerator, %factor : i32
%own = memref.alloc() : memref<4xi32>
memref.copy %cells, %own : memref<4xi32> to memref<4xi32>
%window = memref.subview %own[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>"""

ALIGNMENT_TEST = """%address = memref.extract_aligned_pointer_as_index %aligned : memref<4xi32> -> index
%c63 = arith.constant 63 : index
%low = arith.andi %address, %c63 : index
%ok = arith.cmpi eq, %low, %c0 : index"""


def functions(seed: int, *, branch_loops: bool) -> list[Function]:
    """One for each hazard. Buffer deallocation takes no loops made of branches, so those are asked for."""
    return [
        FunctionWriter(f"{seed} {hazard}", hazard, branch_loops=branch_loops).write(f"f{number}")
        for number, hazard in enumerate(HAZARDS)
        if branch_loops
        or hazard != "llvm.intr.assume"  # Nor does it take an op whose effects it does not know.
    ]


def module(members: Sequence[Function]) -> str:
    """The functions, and a `@main` that prints two lines for each."""
    numbers = f"memref<{len(NUMBERS)}x2xindex>"
    arguments = ", ".join(f"%{name}" for name in PARAMETERS)
    loads = "\n".join(
        f"%{name} = affine.load %numbers[{row}, %round] : {numbers}" for row, name in enumerate(NUMBERS)
    )
    calls = "\n".join(
        f"%{each.name} = func.call @{each.name}({arguments}) : {SIGNATURE}\nvector.print %{each.name} : i32"
        for each in members
    )
    bodies = "\n".join(each.text for each in members)
    return f"""memref.global @numbers : {numbers} = dense<{[list(pair) for pair in NUMBERS.values()]}>
memref.global @cells : memref<4xi32> = dense<[11, 12, 13, 14]>
memref.global @spare : memref<32xi8> = dense<1> {{alignment = 64}}
{bodies}
func.func @main() {{
%numbers = memref.get_global @numbers : {numbers}
%cells = memref.get_global @cells : memref<4xi32>
%spare = memref.get_global @spare : memref<32xi8>
%table = arith.constant dense<[21, 22, 23, 24]> : tensor<4xi32>
affine.for %round = 0 to 2 {{
{loads}
%numerator = arith.index_cast %wide : index to i32
%int_divisor = arith.index_cast %divisor : index to i32
%long = tensor.splat %numerator[%length] : tensor<?xi32>
%aligned = memref.view %spare[%skew][] : memref<32xi8> to memref<4xi32>
{calls}
}}
return
}}
"""
