"""ONNX models. They have no memory, so an address is a tensor, and a store draws random numbers."""

from collections.abc import Callable, Sequence

from onnx.parser import parse_model
from writer import Address, Values, Writer

OPSETS = 'opset_import: ["": 18, "my": 1]'


def typed(values: Values) -> str:
    return ", ".join(f"float[8] {value}" for value in values)


class OnnxWriter(Writer):
    deepest = 20  # Protobuf reads no message that is nested much deeper.

    def __init__(self) -> None:
        super().__init__()
        self.main = ""

    def node(self, text: str) -> str:
        value = self.fresh("v")
        self.lines.append(f"{value} = {text}")
        return value

    def copies(self, values: Values) -> Values:
        """A graph can give only what its own nodes make."""
        return [self.node(f"Identity({value})") for value in values]

    def open_function(self, name: str, parameters: int, width: int = 0, note: int = 0) -> Values:
        outer, self.lines = self.lines, []
        values = [self.fresh("v") for _ in range(parameters)]

        def close(results: Values) -> Values:
            result = self.copies(results)
            body = "{\n" + "\n".join(self.lines) + "\n}"
            if name == "main":
                self.main = f"main (float[8] m, bool c, int64 k, {typed(values)}) => ({typed(result)}) {body}"
            else:
                attribute = f"<note{width + note}>" if width or note else ""
                self.functions.append(
                    f'<domain: "my", {OPSETS}> {name} {attribute} (m, c, k, {", ".join(values)}) => ({result[0]}) {body}'
                )
            self.lines = outer
            return []

        self.closers.append(close)
        return values

    def call(self, name: str, arguments: Values, width: int = 0) -> str:
        return self.node(f"my.{name}(m, c, k, {', '.join(arguments)})")

    def binary(self, kind: str, left: str, right: str) -> str:
        return self.node(f"{kind.capitalize()}({left}, {right})")

    def constant(self, number: int) -> str:
        return self.node(f"Constant<value = float[8] {{{', '.join([str(number)] * 8)}}}>()")

    def element(self, index: int) -> Address:
        return (self.node(f"LeakyRelu<alpha = {index}.0>(m)"),)

    def allocate(self) -> Address:
        return (self.node("Abs(m)"),)

    def load(self, address: Address) -> str:
        return self.node(f"Relu({address[0]})")

    def store(self, address: Address, value: str) -> None:
        self.node(f"RandomUniformLike({self.binary('add', address[0], value)})")

    def check(self) -> None:
        self.node("RandomNormalLike(m)")

    def open_region(self, kind: str, values: Values) -> Values:
        outer, self.lines = self.lines, []
        trip, going = self.fresh("v"), self.fresh("v")
        carried = [self.fresh("v") for _ in values] if kind == "loop" else values

        def graph(inputs: str, outputs: str) -> str:
            lines, self.lines = self.lines, []
            return f"{self.fresh('g')} ({inputs}) => ({outputs}) {{\n" + "\n".join(lines) + "\n}"

        def close(results: Values) -> Values:
            outputs = typed(self.copies(results))
            if kind == "loop":
                body = graph(
                    f"int64 {trip}, bool {going}, {typed(carried)}",
                    f"bool {self.copies([going])[0]}, {outputs}",
                )
                text = f"Loop<body = {body}>(k, c, {', '.join(values)})"
            else:
                taken = graph("", outputs)
                text = f"If<then_branch = {taken}, else_branch = {graph('', typed(self.copies(values)))}>(c)"
            given = [self.fresh("v") for _ in values]
            self.lines = outer
            self.lines.append(f"{', '.join(given)} = {text}")
            return given

        self.closers.append(close)
        return carried

    def switch(self, value: str, cases: Sequence[Callable[[str], str]]) -> str:
        for case in cases:
            value = self.close([case(self.open_region("if", [value])[0])])[0]
        return value

    def contents(self) -> bytes:
        return parse_model(
            "\n".join([f"<ir_version: 10, {OPSETS}>", self.main, *self.functions])
        ).SerializeToString()
