"""What a motif writes a program with, whatever the host."""

import abc
import itertools
from collections.abc import Callable, Sequence

Values = list[str]
# Whatever a host needs to name one element of memory.
Address = tuple[str, ...]


class Writer(abc.ABC):
    """Every value has one type. Each function also has memory and a condition, which its calls hand on."""

    deepest = 1_000_000

    def __init__(self) -> None:
        self.numbers = itertools.count()
        self.guards_loop = itertools.cycle([False, True])
        self.lines: list[str] = []
        self.functions: list[str] = []
        # One for each open function or region, innermost last.
        self.closers: list[Callable[[Values], Values]] = []

    def fresh(self, prefix: str = "%v") -> str:
        return f"{prefix}{next(self.numbers)}"

    def close(self, results: Values) -> Values:
        """Ends the innermost function or region. A region gives as many values as it took."""
        return self.closers.pop()(results)

    @abc.abstractmethod
    def open_function(self, name: str, parameters: int, width: int = 0, note: int = 0) -> Values:
        """It has one result, and is private unless it is `main`. A `width` is that of one more parameter, which
        is unused, and a `note` is an attribute."""

    @abc.abstractmethod
    def call(self, name: str, arguments: Values, width: int = 0) -> str: ...

    @abc.abstractmethod
    def binary(self, kind: str, left: str, right: str) -> str:
        """`add`, `mul`, `sub`, or `div`, which may trap."""

    @abc.abstractmethod
    def constant(self, number: int) -> str: ...

    @abc.abstractmethod
    def element(self, index: int) -> Address:
        """Of the function's memory."""

    @abc.abstractmethod
    def allocate(self) -> Address: ...

    @abc.abstractmethod
    def load(self, address: Address) -> str: ...

    @abc.abstractmethod
    def store(self, address: Address, value: str) -> None: ...

    @abc.abstractmethod
    def check(self) -> None:
        """An assert, or some other op with effects of its own."""

    @abc.abstractmethod
    def open_region(self, kind: str, values: Values) -> Values:
        """A `loop` carries the values, and an `if` gives them where it is not taken. A `scope` or a `cluster`
        runs once."""

    @abc.abstractmethod
    def switch(self, value: str, cases: Sequence[Callable[[str], str]]) -> str:
        """Each case is given the value, and writes its own code."""

    @abc.abstractmethod
    def contents(self) -> bytes: ...


class BlockWriter(Writer):
    """Writes regions as blocks and branches."""

    @abc.abstractmethod
    def start_block(self, label: str, arguments: int = 0) -> Values: ...

    @abc.abstractmethod
    def branch(self, *targets: tuple[str, Values]) -> None:
        """A jump, a conditional branch, or a switch whose first target is the default."""

    def open_region(self, kind: str, values: Values) -> Values:
        body, after = self.fresh("b"), self.fresh("b")
        # A loop that is entered under a condition has no preheader.
        if kind == "if" or (kind == "loop" and next(self.guards_loop)):
            self.branch((body, values), (after, values))
        else:
            self.branch((body, values))

        def close(results: Values) -> Values:
            self.branch(*[(body, results)] * (kind == "loop"), (after, results))
            return self.start_block(after, len(results))

        self.closers.append(close)
        return self.start_block(body, len(values))

    def switch(self, value: str, cases: Sequence[Callable[[str], str]]) -> str:
        after = self.fresh("b")
        labels = [self.fresh("b") for _ in cases]
        self.branch((after, [value]), *[(label, [value]) for label in labels])
        for label, case in zip(labels, cases, strict=True):
            self.branch((after, [case(self.start_block(label, 1)[0])]))
        return self.start_block(after, 1)[0]
