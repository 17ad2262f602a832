"""Programs in LLVM IR."""

import collections

from writer import Address, BlockWriter, Values


class LlvmWriter(BlockWriter):
    def __init__(self) -> None:
        super().__init__()
        self.block = ""
        self.edges: dict[str, list[tuple[str, Values]]] = collections.defaultdict(list)
        # The line, block and index of each phi of the function. They are finished with it.
        self.phis: list[tuple[int, str, int]] = []

    def instruction(self, text: str) -> str:
        value = self.fresh()
        self.lines.append(f"{value} = {text}")
        return value

    def open_function(self, name: str, parameters: int, width: int = 0, note: int = 0) -> Values:
        outer = self.lines, self.phis, self.block
        values = [self.fresh() for _ in range(parameters)]
        listed = [
            "ptr %m, i1 %c, i32 %k",
            *[f"i32 {value}" for value in values],
            *[f"i{width}"] * (width > 0),
        ]
        linkage = "" if name == "main" else "internal"
        # The adapter leaves a function alone that has an attribute which it does not know.
        attribute = f'"probe-stack"="probe{note}"' if note else ""
        self.lines = [f"define {linkage} i32 @{name}({', '.join(listed)}) {attribute} {{"]
        self.phis = []
        self.start_block("entry")

        def close(results: Values) -> Values:
            for line, block, index in self.phis:
                self.lines[line] += ", ".join(
                    f"[{passed[index]}, %{source}]" for source, passed in self.edges[block]
                )
            self.functions.append("\n".join([*self.lines, f"ret i32 {results[0]}", "}"]))
            self.lines, self.phis, self.block = outer
            return []

        self.closers.append(close)
        return values

    def call(self, name: str, arguments: Values, width: int = 0) -> str:
        listed = [f"i32 {value}" for value in arguments] + [f"i{width} 0"] * (width > 0)
        return self.instruction(f"call i32 @{name}(ptr %m, i1 %c, i32 %k, {', '.join(listed)})")

    def binary(self, kind: str, left: str, right: str) -> str:
        return self.instruction(f"{'sdiv' if kind == 'div' else kind} i32 {left}, {right}")

    def constant(self, number: int) -> str:
        return str(number)

    def element(self, index: int) -> Address:
        return (self.instruction(f"getelementptr i32, ptr %m, i32 {index}"),)

    def allocate(self) -> Address:
        return (self.instruction("alloca i32"),)

    def load(self, address: Address) -> str:
        return self.instruction(f"load i32, ptr {address[0]}")

    def store(self, address: Address, value: str) -> None:
        self.lines.append(f"store i32 {value}, ptr {address[0]}")

    def check(self) -> None:
        self.lines.append("call void @check(i1 %c)")

    def start_block(self, label: str, arguments: int = 0) -> Values:
        self.block = label
        self.lines.append(f"{label}:")
        self.phis += [(len(self.lines) + index, label, index) for index in range(arguments)]
        return [self.instruction("phi i32 ") for _ in range(arguments)]

    def branch(self, *targets: tuple[str, Values]) -> None:
        for label, values in targets:
            self.edges[label].append((self.block, values))
        first, *rest = (f"label %{label}" for label, _ in targets)
        if len(rest) > 1:
            self.lines.append(
                f"switch i32 %k, {first} [{' '.join(f'i32 {i}, {to}' for i, to in enumerate(rest))}]"
            )
        else:
            self.lines.append(f"br i1 %c, {first}, {rest[0]}" if rest else f"br {first}")

    def contents(self) -> bytes:
        return "\n".join(["declare void @check(i1)", *self.functions, ""]).encode()
