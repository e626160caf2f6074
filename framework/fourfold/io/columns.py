"""Where a format keeps its cells, and what it declares of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.io.cells import Notation

if TYPE_CHECKING:
    import polars as pl


class Columns(Protocol):
    """Where a format keeps its cells."""

    @property
    def notation(self) -> Notation:
        """How the numbers that are stored as text are written."""

    def spelled(self, names: Sequence[str]) -> pl.Series:
        """The trimmed cells of one column after another. An empty cell is null."""

    def numbers(self, names: Sequence[str]) -> Array:
        """Columns by rows, with NaN where a cell is not a number. A date is in seconds."""

    def renamed(self, names: Mapping[str, str]) -> Columns:
        """The columns that are the values of `names`, under its keys."""


@attrs.frozen
class WithoutWords:
    """Columns in which some words are empty cells."""

    columns: Columns
    words: tuple[str, ...]

    @property
    def notation(self) -> Notation:
        return self.columns.notation

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return self.columns.spelled(names).replace(dict.fromkeys(self.words))

    def numbers(self, names: Sequence[str]) -> Array:
        numbers = self.columns.numbers(names)
        if any(character.isdigit() for word in self.words for character in word):  # 99,9 may be read as a number.
            coded = self.columns.spelled(names).is_in(self.words).fill_null(False).to_numpy()
            return np.where(coded.reshape(numbers.shape), np.nan, numbers)
        return numbers

    def renamed(self, names: Mapping[str, str]) -> Columns:
        return WithoutWords(self.columns.renamed(names), self.words)


@attrs.frozen
class Declared:
    """The columns whose type the file itself gives. `numerals` are numbers stored as text, which can be broken.

    In the text columns that are `literal`, a word such as NA is a declared level, and not a missing value.
    In those with `question_marks`, so is `?`.
    """

    text: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    numerals: frozenset[str] = frozenset()
    literal: frozenset[str] = frozenset()
    question_marks: frozenset[str] = frozenset()
