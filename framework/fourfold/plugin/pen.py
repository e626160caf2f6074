"""What extractors and rules write their formulas with: lines of Python arithmetic, at a set number of digits."""

import contextlib
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np

from fourfold.arrays import Array
from fourfold.errors import FourfoldError

Number: TypeAlias = float | np.floating

FUNCTIONS = ("exp", "sin", "cos", "tanh", "sqrt", "asinh", "log")
"""A formula may call these, and abs, min, max and where."""
EXACT = 17
"""So many digits give back any float."""
MOST_NUMBERS = 100_000

_RESERVED = {
    *FUNCTIONS,
    *("abs", "min", "max", "where", "filled", "highest", "nan", "inf"),
    *("number", "float", "repr", "str", "type", "ValueError"),
    *("row", "score", "chance", "predicted"),
}
_LONGEST_CHAIN = 100


class Pen:
    """What an extractor or a rule writes its formula with.

    Its method `formula(pen, inputs)` gets an expression for each input, and returns one for each output or class. An
    input is a name or a product, so it needs brackets only under a power. If a rule has probabilities, its expressions
    are their logarithms, up to a constant.

    Args:
        digits: The significant digits of each number.
        classes: The labels, for naming values after them.

    Attributes:
        lines: The assignments that `define` has written.

    Example:
        >>> import fourfold as ff
        >>> pen = ff.Pen(digits=3, classes=["ill", "well"])
        >>> pen.define("risk", pen.linear([0.12345, -1], ["age", "dose"], 2))
        'risk'
        >>> pen.lines
        ['risk = 0.123 * age - dose + 2']
    """

    def __init__(self, digits: int, classes: Sequence[object]) -> None:
        self.digits = digits
        self.classes = classes
        self.lines: list[str] = []
        self._names = set(_RESERVED)
        self._room = MOST_NUMBERS

    @property
    def is_exact(self) -> bool:
        """Whether it keeps every digit, as for an export. A formula should then leave out nothing, however rare."""
        return self.digits >= EXACT

    @contextlib.contextmanager
    def exactly(self) -> Iterator[None]:
        """Keep every digit of the numbers that are written within this context."""
        digits = self.digits
        self.digits = EXACT
        try:
            yield
        finally:
            self.digits = digits

    def reserve(self, numbers: int) -> None:
        """Refuse now, before they are worked out, if this many more numbers would make the formula too long.

        Args:
            numbers: How many are about to be written.
        """
        if numbers > self._room:
            raise FourfoldError(
                f"The formula would hold more than {MOST_NUMBERS:,} numbers, which is too long to print."
            )

    def number(self, value: Number) -> str:
        """A number as text, rounded to `digits`.

        Args:
            value: The number.
        """
        self.reserve(1)
        self._room -= 1
        return repr(float(f"{value:.{self.digits}g}")).removesuffix(".0")

    def name(self, wish: str) -> str:
        """A new identifier that is as like the wish as it can be.

        Args:
            wish: Any text.
        """
        stem = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", wish)).strip("_")
        stem = stem if f"x{stem}".isidentifier() else re.sub(r"\W", "_", stem, flags=re.ASCII)
        stem = stem if stem.isidentifier() else f"x_{stem}"
        name = stem
        count = 1
        while name in self._names or keyword.iskeyword(name):
            count += 1
            name = f"{stem}_{count}"
        self._names.add(name)
        return name

    def define(self, wish: str, expression: str) -> str:
        """Write a line that names a value, and return the name.

        Args:
            wish: What to call it, if that is a free identifier.
            expression: The value, as Python.
        """
        name = self.name(wish)
        self.lines.append(f"{name} = {wrapped(expression, len(name) + 3, '')}")
        return name

    def linear(self, weights: Iterable[Number], inputs: Sequence[str], constant: Number = 0) -> str:
        """constant + Σ weight·input, without the terms that are zero.

        Args:
            weights: One for each input.
            inputs: The expressions to weigh.
            constant: What is added.
        """
        signed = [
            (w, each if abs(w) == 1 else f"{self.number(abs(float(w)))} * {each}")
            for w, each in zip(weights, inputs, strict=True)
            if w
        ]
        terms = [f"{'-' if weight < 0 else '+'} {text}" for weight, text in signed]
        if constant:
            terms.append(f"{'-' if constant < 0 else '+'} {self.number(abs(float(constant)))}")
        while len(terms) > _LONGEST_CHAIN:  # Python cannot read a sum of thousands of terms in one chain.
            terms = [f"+ ({_joined(terms[at : at + _LONGEST_CHAIN])})" for at in range(0, len(terms), _LONGEST_CHAIN)]
        return _joined(terms) or "0"

    def linears(self, weights: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        """One linear function for each row of the weights.

        Args:
            weights: Functions x inputs.
            inputs: The expressions to weigh.
            constants: One for each function.
        """
        self.reserve(weights.size)
        return [self.linear(row, inputs, constant) for row, constant in zip(weights.tolist(), constants, strict=True)]

    def squared_distances(self, centres: Array, inputs: Sequence[str]) -> list[str]:
        """Σ (input − centre)² for each row of the centres. An export keeps many of them as a table.

        Args:
            centres: Distances x inputs.
            inputs: The expressions for the coordinates of a case.
        """
        self.reserve(centres.size)
        distances = []
        for centre in centres.tolist():
            squares = [f"({self.linear([1], [each], -at)})**2" for each, at in zip(inputs, centre, strict=True)]
            distances.append(self.linear([1] * len(squares), squares))
        return distances

    def spectrum(self, samples: Sequence[str], frequencies: range) -> list[str]:
        """Names for the magnitude of a signal's Fourier transform, over its length. An export needs no table for it.

        Args:
            samples: An expression for each sample.
            frequencies: In cycles for the whole signal.
        """
        parts = [self.linears(each, samples, np.zeros(len(each))) for each in waves(len(samples), frequencies)]
        return self.loop("magnitude", lambda _, real, imaginary: f"sqrt({real}**2 + {imaginary}**2)", *parts)

    def where(self, value: str, relation: Literal["<=", ">"], threshold: float, then: str, otherwise: str) -> str:
        """One of two expressions, by a comparison. It is false for a missing value. The threshold keeps all its digits.

        Args:
            value: The expression to compare.
            relation: How to compare it.
            threshold: What to compare it with.
            then: The result if the comparison holds.
            otherwise: The result if not.
        """
        self.reserve(1)
        self._room -= 1
        limit = repr(max(min(float(threshold), 1e308), -1e308)).removesuffix(".0")
        return f"where({value} {relation} {limit}, {then}, {otherwise})"

    def if_missing(self, value: str, then: str, otherwise: str) -> str:
        """One of two expressions, by whether a value is missing. Only a rule that offers "missing_values" meets one.

        Args:
            value: The expression to test.
            then: The result if it is missing.
            otherwise: The result if not.
        """
        if otherwise == value:
            return f"filled({value}, {then})"
        return f"where({value} != {value}, {then}, {otherwise})"

    def loop(self, wish: str, body: Callable[..., str], *arrays: Sequence[str], start: str = "0") -> list[str]:
        """Go through some arrays in step, and return a name for each round's result. An export keeps it as a loop.

        Args:
            wish: What to call the results.
            body: From the result of the round before and an entry of each array, to the expression for this round.
                It may not define anything.
            *arrays: Expressions, as many in each.
            start: What the first round gets as the result before it.
        """
        results = [start]
        for number, entries in enumerate(zip(*arrays, strict=True), start=1):
            operands = (each if each.isidentifier() else f"({each})" for each in (results[-1], *entries))
            results.append(self.define(f"{wish} {number}", body(*operands)))
        return results[1:]

    def curve(self, wish: str, value: str, knots: Array, heights: Array) -> str:
        """A name for a lookup in a table of points, with straight lines between them. It is level beyond both ends.

        Args:
            wish: What to call it.
            value: The expression to look up. If it is missing, the result is the first height.
            knots: Where the points are, strictly ascending.
            heights: The result at each knot.
        """

        def piece(before: str, knot: str, height: str, slope: str) -> str:
            return f"where({value} > {knot}, {height} + {slope} * ({value} - {knot}), {before})"

        slopes = np.append(np.diff(heights) / np.diff(knots), 0)
        table = [list(map(self.number, column)) for column in (knots, heights, slopes)]
        return self.loop(wish, piece, *table, start=table[1][0])[-1]

    def centred(self, inputs: Sequence[str], centre: Array) -> list[str]:
        """Names for the inputs less their centre, about which a quadratic keeps its digits.

        Args:
            inputs: The expressions.
            centre: What to subtract from each.
        """
        return [
            self.define(f"d_{each}", self.linear([1], [each], -mean)) for each, mean in zip(inputs, centre, strict=True)
        ]

    def quadratic(self, matrix: Array, weights: Array, inputs: Sequence[str], constant: float) -> str:
        """x'·matrix·x + weights·x + constant, gathered under each input.

        Args:
            matrix: Inputs x inputs.
            weights: One for each input.
            inputs: The expressions for x.
            constant: What is added.
        """
        upper = np.triu(matrix + matrix.T) - np.diag(np.diagonal(matrix))
        rows = zip(inputs, self._triangle(upper, inputs, weights), strict=True)
        products = [f"{name} * ({inner})" for name, inner in rows if inner != "0"]
        return self.linear([1] * len(products), products, constant)

    def _triangle(self, upper: Array, inputs: Sequence[str], constants: Array) -> list[str]:
        """As `linears`, but half the weights are zero and take no room."""
        return [self.linear(row, inputs, constant) for row, constant in zip(upper, constants, strict=True)]


def waves(length: int, frequencies: range) -> tuple[Array, Array]:
    """The cosines and the sines of a Fourier transform, over the length. Each is frequencies x samples."""
    angles = np.outer(frequencies, np.arange(length)) % length * (2 * np.pi / length)
    return np.cos(angles) / length, np.sin(angles) / length


def wrapped(expression: str, used: int, indent: str) -> str:
    """An expression as it is if it fits its line, or else in brackets and broken before its signs."""
    if used + len(expression) <= 110:
        return expression
    lines = [""]
    depth = 0
    for piece in re.split(r"(?= [+-] )|(?<=,)(?= where\()", expression):
        if len(lines[-1]) + len(piece) > 100 or (depth == 0 and "(" in piece + lines[-1] and lines[-1]):
            lines.append("    " * depth + piece.lstrip())
        else:
            lines[-1] += piece
        depth += piece.count("(") - piece.count(")")
    return "(\n" + "".join(f"{indent}    {line}\n" for line in lines) + f"{indent})"


def _joined(terms: Sequence[str]) -> str:
    text = " ".join(terms)
    return text[2:] if text.startswith("+") else text.replace("- ", "-", 1)
