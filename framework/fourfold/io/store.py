"""How a sheet reaches its cells, wherever they are kept."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.io.cells import Notation

if TYPE_CHECKING:
    import polars as pl


class CellStore(Protocol):
    """The cells of some named columns."""

    @property
    def notation(self) -> Notation:
        """How the numbers that are stored as text are written."""

    def spelled(self, names: Sequence[str]) -> pl.Series:
        """The trimmed cells of one column after another. An empty cell is null."""

    def numbers(self, names: Sequence[str]) -> Array:
        """Columns by rows, with NaN where a cell is not a number. A date is in seconds."""

    def renamed(self, names: Mapping[str, str]) -> CellStore:
        """The columns that are the values of `names`, under its keys."""


@attrs.frozen
class WithoutWords:
    """A store in which some words are empty cells."""

    store: CellStore
    words: tuple[str, ...]

    @property
    def notation(self) -> Notation:
        return self.store.notation

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return self.store.spelled(names).replace(dict.fromkeys(self.words))

    def numbers(self, names: Sequence[str]) -> Array:
        numbers = self.store.numbers(names)
        if any(character.isdigit() for word in self.words for character in word):  # 99,9 may be read as a number.
            coded = self.store.spelled(names).is_in(self.words).fill_null(False).to_numpy()
            return np.where(coded.reshape(numbers.shape), np.nan, numbers)
        return numbers

    def renamed(self, names: Mapping[str, str]) -> CellStore:
        return WithoutWords(self.store.renamed(names), self.words)
