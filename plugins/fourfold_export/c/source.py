"""The pieces of one C file as they are written: its numbers, tables and functions, and a count of what they hold."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fourfold.export import Choice, Expression, Operation, Variable
from fourfold_export.c.functions import FUNCTIONS

_WHOLE = (("unsigned char", 1), ("unsigned short", 2), ("unsigned long", 4))


class Source:
    """Every symbol starts with the `prefix`. The first so many variables are `inputs`, and the others have `places`.

    `counts` has how many there are of each thing that takes code, and `table_bytes` what the constants take.
    """

    def __init__(self, prefix: str, is_single: bool, inputs: int, places: Mapping[int, int]) -> None:
        self.prefix = prefix
        self.is_single = is_single
        self.real = "float" if is_single else "double"
        self.in_flash = f"{prefix.upper()}IN_FLASH"
        self.counts: Counter[str] = Counter()
        self.table_bytes = 0
        self.spare_bytes = 0
        """The most that any block keeps on the stack for itself."""
        self._inputs = inputs
        self._places = places
        self._tables: dict[tuple[str, tuple[str, ...]], str] = {}
        self._functions: set[str] = set()
        self._seen: set[str] = set()

    def number(self, number: float) -> str:
        if math.isnan(number):
            return "NAN" if self.is_single else "((double) NAN)"
        return f"{np.float32(number)!s}f" if self.is_single else repr(number)

    def reals(self, numbers: Iterable[float]) -> str:
        """The name of a table of numbers."""
        return self._table(self.real, 4 if self.is_single else 8, list(map(self.number, numbers)))

    def wholes(self, numbers: Sequence[int]) -> tuple[str, str]:
        """The name of a table of whole numbers from 0 up, and its type."""
        kind, size = whole_type(max(numbers, default=0))
        return self._table(kind, size, list(map(str, numbers))), kind

    def entry(self, array: Sequence[Expression], index: str = "i") -> str:
        """One of an array that holds only numbers, or only inputs, or only other variables."""
        first = array[0]
        if not isinstance(first, Variable):
            numbers = [each for each in array if isinstance(each, float)]
            if len(set(map(repr, numbers))) == 1:
                return self._counted("number", self.number(numbers[0]))
            return self._counted("table", f"{self.reals(numbers)}[{index}]")
        name = self._place(first.index)[0]
        places = [self._place(each.index)[1] for each in array if isinstance(each, Variable)]
        strides = set(np.diff(places).tolist())
        if len(strides) > 1:
            return self._counted("scattered", f"{name}[{self.wholes(places)[0]}[{index}]]")
        if not (stride := max(strides, default=0)):
            return self.variable(first.index)
        moved = index if stride == 1 else f"{stride} * {index}"
        return self._counted("stretch", f"{name}[{places[0]} + {moved}]".replace("[0 + ", "["))

    def variable(self, index: int) -> str:
        name, place = self._place(index)
        return self._counted("variable" if place < 256 else "far variable", f"{name}[{place}]")

    def output(self, index: int, offset: str = "") -> str:
        return f"v[{self._places[index]}{offset and f' + {offset}'}]"

    def uncopied(self, target: str) -> str:
        """The target of a loop that only copies. A compiler would otherwise link memcpy, which is far larger."""
        return f"*(volatile {self.real} *) &{target}"

    def whole_expression(self, expression: Expression, operands: Sequence[str] = ()) -> str:
        """One that is part of no other, and so needs no brackets."""
        text = self.expression(expression, operands)
        return text[1:-1] if text.startswith("(") else text

    def expression(self, expression: Expression, operands: Sequence[str] = ()) -> str:
        """In the body of a loop, the `operands` are the result of the round before and an entry of each array."""
        match expression:
            case Variable(index):
                return operands[-index - 1] if index < 0 else self.variable(index)
            case Choice(left, relation, right, then, otherwise):
                a, b, c, d = (self.expression(each, operands) for each in (left, right, then, otherwise))
                kind = "flag" if isinstance(then, float) and isinstance(otherwise, float) else "choice"
                return self._counted(kind, f"({a} {relation} {b} ? {c} : {d})")
            case Operation(operator, own):
                return self.operation(operator, *(self.expression(each, operands) for each in own))
        return self._counted("number", self.number(expression))

    def operation(self, operator: str, *operands: str) -> str:
        if operator in ("+", "*", "/"):
            text = f" {operator} ".join(operands).replace("+ -", "- ")
            return self._counted("arithmetic", f"({text})", len(operands) - 1)
        if operator == "neg":
            return operands[0][1:] if operands[0].startswith("-") else f"-{operands[0]}"
        if operator == "pow" and operands[1] in (self.number(2.0), self.number(0.5)):
            return self.operation("square" if operands[1] == self.number(2.0) else "sqrt", operands[0])
        kind = "arithmetic" if operator in ("abs", "square", "sqrt") else "call"
        bare = (each[1:-1] if each.startswith("(") else each for each in operands)
        return self._counted(kind, f"{self._function(operator)}({', '.join(bare)})")

    def start_block(self, kind: str) -> None:
        self.counts[kind] += 1
        self._seen.clear()

    def definitions(self) -> str:
        """The functions and tables that the blocks have asked for."""
        names = {"p": self.prefix, "real": self.real}
        parts = [each.code.format(**names) for name, each in FUNCTIONS.items() if name in self._functions]
        for (kind, entries), name in self._tables.items():
            lines = textwrap.fill(", ".join(entries), 116, break_on_hyphens=False)
            parts.append(f"static const {self.in_flash} {kind} {name}[] = {{\n{textwrap.indent(lines, '    ')}\n}};")
        return "\n\n".join(parts)

    def _function(self, name: str) -> str:
        if name not in FUNCTIONS or not (self.is_single or name == "square"):
            self.counts[name] = 1
            return f"{'fabs' if name == 'abs' else name}{'f' * self.is_single}"
        self._functions.add(name)
        self.counts[name] = 1
        for other in FUNCTIONS[name].calls:
            self._function(other)
        return self.prefix + name

    def _table(self, kind: str, size: int, entries: Sequence[str]) -> str:
        key = kind, tuple(entries) or ("0",)
        if key not in self._tables:
            self._tables[key] = f"{self.prefix}table{len(self._tables) + 1}"
            self.table_bytes += math.ceil(size * len(key[1]) / 4) * 4
        return self._tables[key]

    def _place(self, index: int) -> tuple[str, int]:
        return ("x", index) if index < self._inputs else ("v", self._places[index])

    def _counted(self, kind: str, text: str, times: int = 1) -> str:
        """A compiler works out only once what a block repeats."""
        if text not in self._seen:
            self._seen.add(text)
            self.counts[kind] += times
        return text


def whole_type(greatest: int) -> tuple[str, int]:
    """The smallest type that holds a number, and its bytes."""
    return next((kind, size) for kind, size in _WHOLE if greatest < 256**size)
