"""The columns of a file, which become numbers or text only when they are asked for."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import Table
from fourfold.errors import FourfoldError, counted, suggestion
from fourfold.io.cells import are_numbers, are_present, are_quantities, as_levels, coded
from fourfold.options import option

if TYPE_CHECKING:
    import polars as pl

# Enough cells that a wide table takes few calls to polars, and few enough that a tall one is never held twice.
_CELLS_AT_ONCE = 2_000_000
_MOST_STEPS_OF_A_SCALE = 8


class Columns(Protocol):
    """Where a format keeps its cells."""

    def spelled(self, names: Sequence[str]) -> pl.Series:
        """The trimmed cells of one column after another. An empty cell is null."""

    def numbers(self, names: Sequence[str]) -> Array:
        """Columns by rows, with NaN where a cell is not a number. A date is in seconds."""

    def renamed(self, names: Mapping[str, str]) -> Columns:
        """The columns that are the values of `names`, under its keys."""


@attrs.frozen
class _WithoutWords:
    """Columns in which some words are empty cells."""

    columns: Columns
    words: tuple[str, ...]

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return self.columns.spelled(names).replace(dict.fromkeys(self.words))

    def numbers(self, names: Sequence[str]) -> Array:
        numbers = self.columns.numbers(names)
        if any(character.isdigit() for word in self.words for character in word):  # 99,9 may be read as a number.
            coded = self.columns.spelled(names).is_in(self.words).fill_null(False).to_numpy()
            return np.where(coded.reshape(numbers.shape), np.nan, numbers)
        return numbers

    def renamed(self, names: Mapping[str, str]) -> Columns:
        return _WithoutWords(self.columns.renamed(names), self.words)


@attrs.frozen
class Declared:
    """The columns whose type the file itself gives. `numerals` are numbers stored as text, which can be broken."""

    text: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    numerals: frozenset[str] = frozenset()


@attrs.frozen(eq=False)
class Sheet:
    """The table found in a file.

    `named` is false when the names x1, x2, ... were made up. `lines` gives each row's line in the file, from 1.
    `notes` say what was skipped or assumed. `empty` holds the columns that were kept although nothing is in them.
    """

    names: tuple[str, ...]
    lines: Indices
    _columns: Columns = attrs.field(repr=False)
    _declared: Declared = Declared()
    named: bool = True
    notes: tuple[str, ...] = ()
    empty: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.lines)

    def text(self, name: str) -> tuple[Indices, tuple[str, ...]]:
        """A column as it is spelled: codes and sorted levels. Only an empty cell is missing, with the code -1."""
        self._require([name])
        codes, levels = coded(self._columns.spelled([name]))
        return codes, tuple(levels)

    def spelled(self, name: str) -> list[str]:
        """Each cell of a column as it is spelled."""
        self._require([name])
        return self._columns.spelled([name]).fill_null("").to_list()

    def renamed(self, names: Mapping[str, str]) -> Sheet:
        """The columns that are the values of `names`, under its keys."""

        def among(old: frozenset[str]) -> frozenset[str]:
            return frozenset(new for new, name in names.items() if name in old)

        declared = Declared(*map(among, attrs.astuple(self._declared, recurse=False)))
        columns = self._columns.renamed(names)
        return attrs.evolve(self, names=tuple(names), columns=columns, declared=declared, empty=among(self.empty))

    def without(self, words: tuple[str, ...]) -> Sheet:
        """The same columns, in which these words are empty cells."""
        return attrs.evolve(self, columns=_WithoutWords(self._columns, words)) if words else self

    def unreadable(self, names: Collection[str], *, text: Collection[str] = ()) -> set[str]:
        """Which of these columns `table` would refuse."""
        names = list(names)
        try:
            self.table(names, text=text)
        except FourfoldError:
            if len(names) == 1:
                return set(names)
            half = len(names) // 2
            return self.unreadable(names[:half], text=text) | self.unreadable(names[half:], text=text)
        return set()

    def table(
        self,
        names: Sequence[str],
        *,
        text: Collection[str] = (),
        numbers: Collection[str] = (),
        blank: Collection[str] = (),
    ) -> Table:
        """Some columns as features. Each one's type is worked out, unless it is named in `text` or `numbers`.

        Those named in `blank` are not read, and hold only missing values.
        """
        self._require(names)
        numbers = set(numbers) | self._declared.numerals.difference(text)
        text = set(text) | (self._declared.text - numbers)
        dates = self._declared.dates.intersection(names) - text
        if wrong := dates & numbers:
            raise FourfoldError(f'Column "{min(wrong)}" must hold numbers, but it holds dates.')
        settled = (self._declared.numbers | dates) - text
        values = np.empty((len(self), len(names)))
        levels: dict[str, tuple[str, ...]] = {}
        step = max(1, _CELLS_AT_ONCE // len(self))
        for start in range(0, len(names), step):
            some = names[start : start + step]
            block = self._numbers(some, blank)
            doubtful = {
                name: column
                for name, column in zip(some, block, strict=True)
                if name not in blank and (name in text or (name not in settled and np.isnan(column).any()))
            }
            if doubtful:
                levels |= self._code_text(doubtful, text, numbers)
            values[:, start : start + step] = block.T
        return Table(tuple(names), values, levels, dates, self.named, self.lines)

    def _numbers(self, names: Sequence[str], blank: Collection[str]) -> Array:
        read = [name not in blank for name in names]
        if all(read):
            return self._columns.numbers(names)
        block = np.full((len(names), len(self)), np.nan)
        if any(read):
            block[read] = self._columns.numbers([name for name in names if name not in blank])
        return block

    def _code_text(self, columns: dict[str, Array], text: set[str], numbers: set[str]) -> dict[str, tuple[str, ...]]:
        """Find which of these columns are text, overwrite them with their codes, and return their levels."""
        cells = self._columns.spelled(list(columns))
        # The cells that were read as numbers matter only in a column that also holds words.
        unread = np.isnan(np.stack(list(columns.values())))
        words = unread.copy()
        words[unread] = are_present(cells.filter(unread.ravel()))
        chosen = {}
        for index, name in enumerate(columns):
            if name not in text and words[index].any() and name in numbers:
                raise self._not_a_number(name, words[index], "Correct the cell or empty it.")
            if name in text or words[index].any() or (unread[index].all() and name not in numbers):
                chosen[name] = index
        if not chosen:
            return {}
        codes, spellings = coded(as_levels(self._columns.spelled(list(chosen))))
        quantities = are_quantities(spellings)
        spelled = spellings.to_numpy()
        levels = {}
        for (name, index), column in zip(chosen.items(), codes.reshape(len(chosen), -1), strict=True):
            filled = column >= 0
            used, positions, counts = np.unique(column[filled], return_inverse=True, return_counts=True)
            if name not in text and words[index].any() and _are_broken_numbers(quantities[used], counts):
                advice = (
                    f"Correct it, or give {option('categorical', name)} or {option('ignore', name)}. "
                    f"If it stands for a missing value, declare it with {option('missing')}."
                )
                raise self._not_a_number(name, words[index], advice)
            if name in text or filled.any():
                columns[name][:] = np.nan
                columns[name][filled] = positions
                levels[name] = tuple(spelled[used])
        return levels

    def _not_a_number(self, name: str, words: Mask, advice: str) -> FourfoldError:
        row = int(words.argmax())
        cell = self._columns.spelled([name]).slice(row, 1)
        if are_numbers(cell).all():
            marks = f"{option('decimal', '.')} or {option('decimal', ',')}"
            advice = f"If it is a number, give its decimal mark ({marks}). If not, {advice[0].lower()}{advice[1:]}"
        others = f" ({counted(int(words.sum()), 'cell')} in all)" if words.sum() > 1 else ""
        return FourfoldError(
            f'Column "{name}" should hold numbers, but line {self.lines[row]} has "{cell.item()}"{others}. {advice}'
        )

    def _require(self, names: Sequence[str]) -> None:
        known = set(self.names)
        for name in names:
            if name not in known:
                raise FourfoldError(f'There is no column "{name}". {suggestion(name, self.names)}')


def _are_broken_numbers(quantities: Mask, counts: Indices) -> bool:
    """Whether numbers fill half of a column or are most of its spellings, and it is not a scale such as 2, 3, 4, more.

    A scale has a few levels, and those that are words recur as levels do.
    """
    words = counts[~quantities]
    if len(counts) <= _MOST_STEPS_OF_A_SCALE and len(words) and words.min() >= max(5, counts.sum() / 20):
        return False
    return bool(2 * counts[quantities].sum() >= counts.sum() or quantities.mean() > 0.5)
