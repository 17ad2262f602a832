"""Programs in MLIR's generic syntax, for `mlir-opt` and `regraft-opt`."""

from collections.abc import Callable, Sequence

from writer import Address, BlockWriter, Values

MEMORY = "memref<?xi32>"
CELL = "memref<4xi32>"
OPS = {"add": "arith.addi", "mul": "arith.muli", "sub": "arith.subi", "div": "arith.divsi"}


def integers(numbers: Sequence[int], kind: str = "i32") -> str:
    return f"array<{kind}: {', '.join(map(str, numbers))}>" if numbers else f"array<{kind}>"


class MlirWriter(BlockWriter):
    def __init__(self, *, tensors: bool, blocks: bool) -> None:
        super().__init__()
        self.type = "tensor<8xi32>" if tensors else "i32"
        self.blocks = blocks

    def types(self, values: Values) -> list[str]:
        return [self.type] * len(values)

    def op(self, name: str, operands: Values, types: list[str], result: str = "", extra: str = "") -> str:
        value = self.fresh()
        start = f"{value} = " if result else ""
        self.lines.append(
            f'{start}"{name}"({", ".join(operands)}) {extra} : ({", ".join(types)}) -> ({result})'
        )
        return value

    def label(self, label: str, values: Values, types: list[str]) -> None:
        arguments = ", ".join(f"{value}: {kind}" for value, kind in zip(values, types, strict=True))
        self.lines.append(f"^{label}({arguments}):")

    def open_function(self, name: str, parameters: int, width: int = 0, note: int = 0) -> Values:
        outer, self.lines = self.lines, []
        values = [self.fresh() for _ in range(parameters)]
        types = [MEMORY, "i1", "index", *self.types(values), *[f"i{width}"] * (width > 0)]
        private = "" if name == "main" else ', sym_visibility = "private"'
        self.lines.append(
            f'"func.func"() <{{function_type = ({", ".join(types)}) -> {self.type}, sym_name = "{name}"{private}}}> ({{'
        )
        self.label("entry", ["%m", "%c", "%k", *values, *["%unused"] * (width > 0)], types)

        def close(results: Values) -> Values:
            self.op("func.return", results, [self.type])
            self.lines.append(f"}}) {{my.note = {note}}} : () -> ()" if note else "}) : () -> ()")
            self.functions.append("\n".join(self.lines))
            self.lines = outer
            return []

        self.closers.append(close)
        return values

    def literal(self, text: str, kind: str) -> str:
        return self.op("arith.constant", [], [], kind, f"<{{value = {text} : {kind}}}>")

    def call(self, name: str, arguments: Values, width: int = 0) -> str:
        unused = [self.literal("0", f"i{width}")] if width else []
        types = [MEMORY, "i1", "index", *self.types(arguments), *[f"i{width}"] * len(unused)]
        return self.op(
            "func.call", ["%m", "%c", "%k", *arguments, *unused], types, self.type, f"<{{callee = @{name}}}>"
        )

    def binary(self, kind: str, left: str, right: str) -> str:
        return self.op(OPS[kind], [left, right], [self.type] * 2, self.type)

    def constant(self, number: int) -> str:
        return self.literal(str(number) if self.type == "i32" else f"dense<{number}>", self.type)

    def element(self, index: int) -> Address:
        return "%m", MEMORY, self.literal(str(index), "index")

    def allocate(self) -> Address:
        return (
            self.op("memref.alloc", [], [], CELL, f"<{{operandSegmentSizes = {integers([0, 0])}}}>"),
            CELL,
            "%k",
        )

    def load(self, address: Address) -> str:
        memory, kind, index = address
        value = self.op("memref.load", [memory, index], [kind, "index"], "i32")
        return value if self.type == "i32" else self.op("tensor.splat", [value], ["i32"], self.type)

    def store(self, address: Address, value: str) -> None:
        memory, kind, index = address
        if self.type != "i32":
            value = self.op("tensor.extract", [value, "%k"], [self.type, "index"], "i32")
        self.op("memref.store", [value, memory, index], ["i32", kind, "index"])

    def check(self) -> None:
        self.op("cf.assert", ["%c"], ["i1"], extra='<{msg = "no"}>')

    def start_block(self, label: str, arguments: int = 0) -> Values:
        values = [self.fresh() for _ in range(arguments)]
        self.label(label, values, self.types(values))
        return values

    def branch(self, *targets: tuple[str, Values]) -> None:
        passed = [value for _, values in targets for value in values]
        sizes = [len(values) for _, values in targets]
        labels = f"[{', '.join('^' + label for label, _ in targets)}]"
        if len(targets) == 1:
            self.op("cf.br", passed, self.types(passed), extra=labels)
            return
        settings = f"operandSegmentSizes = {integers([1, sizes[0], sum(sizes[1:])])}"
        if len(targets) == 2:
            self.op(
                "cf.cond_br", ["%c", *passed], ["i1", *self.types(passed)], extra=f"{labels} <{{{settings}}}>"
            )
            return
        flag = self.op("arith.index_cast", ["%k"], ["index"], "i32")
        cases = len(targets) - 1
        settings += f", case_operand_segments = {integers(sizes[1:])}, case_values = dense<{list(range(cases))}> : vector<{cases}xi32>"
        self.op(
            "cf.switch", [flag, *passed], ["i32", *self.types(passed)], extra=f"{labels} <{{{settings}}}>"
        )

    def open_region(self, kind: str, values: Values) -> Values:
        if self.blocks:
            return super().open_region(kind, values)
        types = self.types(values)
        name, operands, operand_types = {
            "loop": ("scf.for", ["%k", "%k", "%k", *values], ["index"] * 3 + types),
            "if": ("scf.if", ["%c"], ["i1"]),
            "scope": ("scf.execute_region", [], []),
            "cluster": ("tf_device.cluster", [], []),
        }[kind]
        owner = self.fresh()
        self.lines.append(f'{owner}:{len(values)} = "{name}"({", ".join(operands)}) ({{')

        def close(results: Values) -> Values:
            self.op("tf_device.return" if kind == "cluster" else "scf.yield", results, types)
            if kind == "if":
                self.lines.append("}, {")
                self.op("scf.yield", values, types)
            self.lines.append(f"}}) : ({', '.join(operand_types)}) -> ({', '.join(types)})")
            return [f"{owner}#{i}" for i in range(len(values))]

        self.closers.append(close)
        if kind != "loop":
            return values
        carried = [self.fresh() for _ in values]
        self.label("body", [self.fresh(), *carried], ["index", *types])
        return carried

    def switch(self, value: str, cases: Sequence[Callable[[str], str]]) -> str:
        if self.blocks:
            return super().switch(value, cases)
        owner = self.fresh()
        self.lines.append(
            f'{owner} = "scf.index_switch"(%k) <{{cases = {integers(range(len(cases)), "i64")}}}> ({{'
        )
        self.op("scf.yield", [value], [self.type])
        for case in cases:
            self.lines.append("}, {")
            self.op("scf.yield", [case(value)], [self.type])
        self.lines.append(f"}}) : (index) -> {self.type}")
        return owner

    def contents(self) -> bytes:
        text = "\n".join(['"builtin.module"() ({', *self.functions, "}) : () -> ()\n"])
        # MLIR prints the whole line with each remark, so a long list gets many.
        return "\n".join(
            line.replace(", ", ",\n") if len(line) > 500 else line for line in text.split("\n")
        ).encode()
