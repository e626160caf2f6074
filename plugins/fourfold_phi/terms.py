"""Φ-terms: products of one-column functions, and the extractor that makes them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from fourfold import Array, Extractor, Pen, record

Term: TypeAlias = tuple[tuple[int, int], ...]
"""The (column, number) of each factor. Number k is xᵏ or Pₖ(x); for Fourier terms, 2k − 1 is a sine and 2k a cosine."""

_BLOCK_CELLS = 1 << 14


@record("fourfold_phi.Terms")
class Terms:
    """Each column is first mapped to (x − centre)/spread."""

    columns: tuple[int, ...]
    centre: Array
    spread: Array
    basis: str
    terms: tuple[Term, ...]

    @property
    def width(self) -> int:
        return len(self.terms)

    def transform(self, X: Array) -> Array:
        # The table holds function k of every column in its block k. Block 0 is all ones, and pads the short terms.
        width = len(self.columns)
        places = {column: place for place, column in enumerate(self.columns)}
        slots = [[places[column] + number * width for column, number in term] for term in self.terms]
        first, *others = np.array(list(itertools.zip_longest(*slots, fillvalue=0)) or [()], dtype=np.intp)
        highest = max(map(max, slots), default=0) // max(width, 1)
        values = np.empty((len(X), self.width))
        step = max(1, _BLOCK_CELLS // max(self.width, 1))
        for start in range(0, len(X), step):
            x = (X[start : start + step] - self.centre) / self.spread
            table = np.concatenate([np.ones_like(x), *_functions(x, self.basis, highest)], axis=1)
            block = table.take(first, axis=1, out=values[start : start + step], mode="clip")
            for factors in others:
                block *= table.take(factors, axis=1, mode="clip")
        return values

    def only(self, positions: Sequence[int]) -> "Terms":
        """Some of the terms, which may need fewer columns."""
        terms = tuple(self.terms[position] for position in positions)
        columns = sorted({column for term in terms for column, _ in term})
        places = np.searchsorted(self.columns, columns).astype(np.intp)
        return Terms(tuple(columns), self.centre[places], self.spread[places], self.basis, terms)

    def leads(self, other: Extractor) -> bool:
        if not isinstance(other, Terms) or (other.basis, other.terms[: self.width]) != (self.basis, self.terms):
            return False
        head = other.only(range(self.width))
        return np.array_equal(head.centre, self.centre) and np.array_equal(head.spread, self.spread)

    def names(self, inputs: Sequence[str]) -> list[str]:
        named = dict(zip(self.columns, inputs, strict=True))
        return ["*".join(self._factor_name(named[column], number) for column, number in term) for term in self.terms]

    def formula(self, pen: Pen, inputs: Sequence[str]) -> list[str]:
        mapped = {}
        for column, name, centre, spread in zip(self.columns, inputs, self.centre, self.spread, strict=True):
            moved = f"({pen.linear([1], [name], -centre)}) / {pen.number(spread)}"
            mapped[column] = name if (centre, spread) == (0, 1) else pen.define(f"z_{name}", moved)
        factors = dict.fromkeys(factor for term in self.terms for factor in term)
        texts = {(column, number): self._factor_formula(pen, mapped[column], number) for column, number in factors}
        return [" * ".join(texts[factor] for factor in term) for term in self.terms]

    def _factor_name(self, name: str, number: int) -> str:
        if self.basis == "fourier":
            return f"{'sin' if number % 2 else 'cos'}{(number + 1) // 2}({name})"
        if number == 1:
            return name
        return f"P{number}({name})" if self.basis == "legendre" else f"{name}^{number}"

    def _factor_formula(self, pen: Pen, name: str, number: int) -> str:
        if self.basis == "fourier":
            return f"{'sin' if number % 2 else 'cos'}({pen.number((number + 1) // 2 * math.pi / 2)} * {name})"
        powers = [name, *(f"{name}**{power}" for power in range(2, number + 1))]
        if self.basis == "polynomial" or number == 1:
            return powers[-1]
        constant, *coefficients = np.polynomial.legendre.leg2poly([0] * number + [1])
        return pen.define(f"P{number}_{name}", pen.linear(coefficients, powers, constant))


def count_terms(columns: int, degree: int, basis: str) -> int:
    """Choose the k columns of a term, their orders, and for Fourier terms a sine or a cosine of each."""
    kinds = 2 if basis == "fourier" else 1
    return sum(math.comb(columns, k) * math.comb(degree, k) * kinds**k for k in range(1, min(columns, degree) + 1))


def every_term(columns: int, degree: int, basis: str) -> list[Term]:
    """In the order x₁, x₁², x₂, x₁x₂, x₂², x₃, ...: by last column, then by degree."""
    terms: list[Term] = []
    of_degree: list[list[Term]] = [[()], *([] for _ in range(degree))]
    for last in range(columns):
        factors = [
            [((last, n),) for n in ((2 * k - 1, 2 * k) if basis == "fourier" else (k,))] for k in range(degree + 1)
        ]
        new = [
            [head + factor for k in range(1, total + 1) for head in of_degree[total - k] for factor in factors[k]]
            for total in range(1, degree + 1)
        ]
        for total, some in enumerate(new, start=1):
            of_degree[total] += some
            terms += some
    return terms


def _functions(x: Array, basis: str, highest: int) -> Iterator[Array]:
    """Functions 1 to `highest` of every column."""
    before = np.ones_like(x)
    now = x
    for k in range(1, highest + 1):
        if basis == "fourier":  # Half a period spans the range, so that its two ends differ.
            yield (np.sin if k % 2 else np.cos)((k + 1) // 2 * math.pi / 2 * x)
        else:
            yield now
            following = now * x if basis == "polynomial" else ((2 * k + 1) * x * now - k * before) / (k + 1)
            before = now
            now = following
