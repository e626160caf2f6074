"""Turn the cells of some columns into numbers or the codes of levels, or say why they are neither."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import place_in_file
from fourfold.data.words import Words
from fourfold.errors import FourfoldError, counted, listing
from fourfold.io.cells import (
    are_numbers,
    are_present,
    are_quantities,
    as_levels,
    bare_numbers,
    coded,
    decimal_options,
)
from fourfold.io.declared import Declared
from fourfold.io.layout import MOST_LINES_OFFERED, Layout
from fourfold.io.quantities import Quantities, QuantitiesFound, read_quantities
from fourfold.io.store import CellStore
from fourfold.options import option

if TYPE_CHECKING:
    import polars as pl

# Enough cells that a wide table takes few calls to polars, and few enough that a tall one is never held twice.
_CELLS_AT_ONCE = 2_000_000
_MOST_STEPS_OF_A_SCALE = 8
_FEWEST_ROWS_OF_A_STEP = 5
_MOST_COLUMNS_EXAMINED = 200


@attrs.define
class ColumnReader:
    """One reading of a sheet whose `store` has columns of these `names`, and whose rows are on these `lines`.

    The columns in `text` and `numbers` must be so. Those in `settled` are stored as numbers.
    With `allows_quantities`, a number may have a unit, be a limit, or be one of the `words`.
    `levels` and `found` collect what is found. If it `is_block`, the file has more rows.
    """

    store: CellStore
    names: Sequence[str]
    lines: Indices
    layout: Layout | None
    text: Collection[str]
    numbers: Collection[str]
    settled: Collection[str]
    declared: Declared
    is_block: bool
    words: Words = attrs.field(factory=dict)
    allows_quantities: bool = False
    levels: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    found: QuantitiesFound = attrs.field(factory=QuantitiesFound)

    def read(self, names: Sequence[str], blank: Collection[str]) -> Array:
        """Some columns, rows by columns. Those in `blank` hold only missing values."""
        values = np.empty((len(self.lines), len(names)))
        step = max(1, _CELLS_AT_ONCE // len(self.lines))
        for start in range(0, len(names), step):
            some = names[start : start + step]
            block = self._numbers(some, blank)
            doubtful = {
                name: column
                for name, column in zip(some, block, strict=True)
                if name not in blank and (name in self.text or (name not in self.settled and np.isnan(column).any()))
            }
            if doubtful:
                self._read_words(doubtful)
            values[:, start : start + step] = block.T
        return values

    def _numbers(self, names: Sequence[str], blank: Collection[str]) -> Array:
        read = [name not in blank for name in names]
        if all(read):
            return self.store.numbers(names)
        block = np.full((len(names), len(self.lines)), np.nan)
        if any(read):
            block[read] = self.store.numbers([name for name in names if name not in blank])
        return block

    def _read_words(self, columns: dict[str, Array]) -> None:
        """Fill in the cells of these columns that are not plain numbers. A text column gets the codes of its levels."""
        cells = self.store.spelled(list(columns))
        # The cells that were read as numbers matter only in a column that also holds words.
        unread = np.isnan(np.stack(list(columns.values())))
        words = unread.copy()
        words[unread] = are_present(cells.filter(unread.ravel()))
        amounts = {}
        chosen = {}
        for index, name in enumerate(columns):
            if name in self.numbers and name not in self.text:
                if words[index].any():
                    amounts[name] = index
            elif name in self.text or words[index].any() or unread[index].all():
                chosen[name] = index
        if chosen:
            amounts |= self._code_text(columns, chosen, words)
        if not amounts:
            return
        found = read_quantities(self.store.spelled(list(amounts)), len(amounts), self.store.notation)
        for (name, index), quantities in zip(amounts.items(), found, strict=True):
            self._fill_in(name, columns[name], words[index], quantities)

    def _code_text(self, columns: dict[str, Array], chosen: dict[str, int], words: Mask) -> dict[str, int]:
        """Overwrite the `chosen` columns with their codes, and return those that prove to hold amounts instead."""
        amounts = {}
        codes, spellings = coded(self._levels(list(chosen)))
        quantities = are_quantities(spellings)
        limits = spellings.str.contains("^[<>≤≥]").to_numpy()
        spelled = spellings.to_numpy()
        for (name, index), column in zip(chosen.items(), codes.reshape(len(chosen), -1), strict=True):
            filled = column >= 0
            used, positions, counts = np.unique(column[filled], return_inverse=True, return_counts=True)
            if name not in self.text and words[index].any() and _are_amounts(quantities[used], limits[used], counts):
                amounts[name] = index
            elif name in self.text or filled.any():
                columns[name][:] = np.nan
                columns[name][filled] = positions
                self.levels[name] = tuple(spelled[used])
        return amounts

    def _fill_in(self, name: str, column: Array, unread: Mask, found: Quantities) -> None:
        """Fill in the `unread` cells of a column of numbers, or refuse them."""
        if not self.allows_quantities:
            raise self._not_a_number(name, unread)
        meanings = self.words.get(name, {})
        worded = unread & np.isin(found.cells, list(meanings))
        # Beside a unit, a plain number is in doubt too.
        wanted = (unread | ~np.isnan(column)) if found.unit else unread
        wanted = wanted & ~worded
        if (wrong := wanted & np.isnan(found.values)).any():
            raise self._not_a_number(name, wrong, found.unit)
        column[wanted] = found.values[wanted]
        column[worded] = [meanings[word] for word in found.cells[worded]]
        if found.unit:
            self.found.units[name] = found.unit
        if found.limits.any():
            self.found.add_limits(name, found.cells[found.limits].tolist())

    def _levels(self, names: Sequence[str]) -> pl.Series:
        """The cells of some text features, one column after another, with null for a missing value."""
        import polars as pl

        cells = self.store.spelled(names)
        literal, question_marks = (
            pl.Series(np.repeat([name in kept for name in names], len(self.lines)))
            for kept in (self.declared.literal, self.declared.question_marks)
        )
        levels = as_levels(cells)
        return cells.zip_with(question_marks.zip_with(cells.eq_missing("?"), literal) & levels.is_null(), levels)

    def _not_a_number(self, name: str, wrong: Mask, unit: str = "") -> FourfoldError:
        rows = np.flatnonzero(wrong)
        cell = self.store.spelled([name]).slice(int(rows[0]), 1)
        transposed = self.layout is not None and self.layout.transpose
        place = place_in_file(self.lines[rows[0]], transposed)
        kind = f'numbers in "{unit}"' if unit else "numbers"
        extent = "or more" if self.is_block else "in all"
        others = f" ({counted(len(rows), 'cell')} {extent})" if len(rows) > 1 else ""
        found = f'Column "{name}" should hold {kind}, but {place} has "{cell.item()}"{others}'
        if self.layout and not transposed and (headings := self._lines_without_numbers(rows)):
            return FourfoldError(
                f"{found}. The line holds no number, so it may be units or a second header. "
                f"To leave it out, give {self.layout.skipping(headings)}."
            )
        if meanings := self.words.get(name):
            found += f", which is neither a number nor one of its words: {listing(meanings)}"
        bare = bare_numbers(cell)
        if are_numbers(bare).all() and np.isnan(self.store.notation.read(bare)).all():
            found += f". Write all numbers alike, and give their decimal mark ({decimal_options()})"
        if name in self.numbers:
            return FourfoldError(f"{found}. Correct the cell or empty it.")
        advice = f"Correct it, or give {option('categorical', name)} or {option('ignore', name)}."
        if not are_quantities(cell).all():
            advice += f" If it stands for a missing value, give {option('missing', cell.item())}."
        if self.layout and not transposed and len(rows) <= MOST_LINES_OFFERED:
            advice += f" To leave out such lines, give {self.layout.skipping(self.lines[rows])}."
        return FourfoldError(f"{found}. {advice}")

    def _lines_without_numbers(self, rows: Indices) -> list[int]:
        """The lines at the top that hold no number, if the first of these rows is among them."""
        names = self.names[:_MOST_COLUMNS_EXAMINED]
        if rows[0] >= MOST_LINES_OFFERED or len(names) == 1:
            return []
        top = np.arange(min(len(self.lines), MOST_LINES_OFFERED + 1))
        cells = self.store.spelled(names).gather(np.add.outer(np.arange(len(names)) * len(self.lines), top).ravel())
        count = are_quantities(cells).reshape(len(names), -1).any(axis=0).argmax()
        return self.lines[:count].tolist() if rows[0] < count else []


def _are_amounts(quantities: Mask, limits: Mask, counts: Indices) -> bool:
    """Whether numbers fill half of a column or are most of its spellings, and it is not a scale such as 2, 3, 4, more.

    A scale has a few levels, and those that are words recur as levels do. In one such as 1, 2, >2, all of them recur.
    """
    words = counts[~quantities]
    if len(counts) <= _MOST_STEPS_OF_A_SCALE:
        if len(words) and words.min() >= max(_FEWEST_ROWS_OF_A_STEP, counts.sum() / 20):
            return False
        if limits.any() and len(counts) > 1 and counts.min() >= _FEWEST_ROWS_OF_A_STEP:
            return False
    return bool(2 * counts[quantities].sum() >= counts.sum() or quantities.mean() > 0.5)
