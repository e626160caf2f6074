"""The columns of a file, which become numbers or text only when they are asked for."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import attrs
import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.table import Table
from fourfold.data.words import Words
from fourfold.errors import FourfoldError, counted, listing, suggestion
from fourfold.io.cells import (
    MISSING_WORDS,
    Notation,
    are_numbers,
    are_present,
    are_quantities,
    as_levels,
    bare_numbers,
    coded,
)
from fourfold.io.findings import Findings
from fourfold.io.layout import MOST_LINES_OFFERED, Layout
from fourfold.io.quantities import Quantities, read_quantities
from fourfold.io.roles import FileRoles
from fourfold.options import option

if TYPE_CHECKING:
    import polars as pl

# Enough cells that a wide table takes few calls to polars, and few enough that a tall one is never held twice.
_CELLS_AT_ONCE = 2_000_000
_MOST_STEPS_OF_A_SCALE = 8
_FEWEST_ROWS_OF_A_STEP = 5
_MOST_COLUMNS_EXAMINED = 200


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
    """The columns whose type the file itself gives. `numerals` are numbers stored as text, which can be broken.

    In the text columns that are `literal`, a word such as NA is a declared level, and not a missing value.
    """

    text: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    numerals: frozenset[str] = frozenset()
    literal: frozenset[str] = frozenset()


@attrs.define
class _Reading:
    """How some columns are to be read, and what has been found in them."""

    text: set[str]
    numbers: set[str]
    words: Words
    allows_quantities: bool
    levels: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    found: Findings = attrs.field(factory=Findings)


@attrs.frozen(eq=False)
class Sheet:
    """The table found in a file.

    `named` is false when the names x1, x2, ... were made up. `lines` gives each row's line in the file, from 1.
    `notes` say what was skipped or assumed. `empty` holds the columns that were kept although nothing is in them.
    `layout` is how the table lay, in a format that leaves that open. `units` come from lines under the header.
    A sheet that `is_block` has only some of the file's rows.
    """

    names: tuple[str, ...]
    lines: Indices
    _columns: Columns = attrs.field(repr=False)
    _declared: Declared = Declared()
    named: bool = True
    notes: tuple[str, ...] = ()
    empty: frozenset[str] = frozenset()
    layout: Layout | None = None
    notation: Notation = Notation()
    units: Mapping[str, str] = attrs.field(factory=dict)
    roles: FileRoles = attrs.field(factory=FileRoles)
    is_block: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def transposed(self) -> bool:
        """Whether each case was a column of the file. Then `lines` number its columns."""
        return self.layout is not None and self.layout.transpose

    def place(self, row: int) -> str:
        """Where a row is in the file, for a message."""
        return f"{'column' if self.transposed else 'line'} {self.lines[row]}"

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

    def refuse_thousands_points(self, names: Sequence[str]) -> None:
        """For a model whose training table wrote 1234 as 1.234: refuse such cells unless others show their meaning."""
        if self.layout is None or self.layout.decimal or self.notation.decimal == "," or not names:
            return
        cells = bare_numbers(self._columns.spelled(names))
        pointed = cells.filter(cells.str.contains(r"\d\.\d"))
        if len(pointed) and pointed.str.contains(r"^[-+−]?[1-9]\d{0,2}\.\d{3}$").all():
            raise FourfoldError(
                f'"{pointed[0]}" may have a decimal point or, as in the training table, a thousands mark. '
                f"Say which is the decimal mark: {option('decimal', '.')} or {option('decimal', ',')}"
            )

    def knowing(self, levels: Mapping[str, Collection[str]]) -> Sheet:
        """The same columns, in which a word such as NA is no missing value if a column's known `levels` have one."""
        literal = {name for name, known in levels.items() if not set(known).isdisjoint(MISSING_WORDS)}
        return attrs.evolve(self, declared=attrs.evolve(self._declared, literal=self._declared.literal | literal))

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
        """Some columns, of plain numbers or text. Each one's type is worked out, unless it is in `text` or `numbers`.

        Those named in `blank` are not read, and hold only missing values.
        """
        return self._read(names, _Reading(set(text), set(numbers), {}, allows_quantities=False), blank)

    def features(
        self,
        names: Sequence[str],
        *,
        text: Collection[str],
        numbers: Collection[str],
        words: Words,
        blank: Collection[str] = (),
        found: Findings | None = None,
    ) -> tuple[Table, list[str]]:
        """As `table`, with notes. A number may have a unit, be a limit, or be one of its column's `words`.

        The notes also cover what was `found` in earlier blocks of the file.
        """
        reading = _Reading(
            set(text) - set(words), {*numbers, *words}, words, allows_quantities=True, found=found or Findings()
        )
        return self._read(names, reading, blank), reading.found.notes(names)

    def _read(self, names: Sequence[str], reading: _Reading, blank: Collection[str]) -> Table:
        self._require(names)
        reading.numbers |= self._declared.numerals - reading.text
        reading.text |= self._declared.text - reading.numbers
        text = reading.text
        dates = self._declared.dates.intersection(names) - text
        if wrong := dates & reading.numbers:
            raise FourfoldError(f'Column "{min(wrong)}" must hold numbers, but it holds dates.')
        settled = (self._declared.numbers | dates) - text
        values = np.empty((len(self), len(names)))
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
                self._read_words(doubtful, reading)
            values[:, start : start + step] = block.T
        headed = {name: self.units[name] for name in names if name in self.units and name not in reading.levels}
        table = Table(tuple(names), values, reading.levels, dates, self.named, self.lines)
        points = self.notation == Notation(",", thousands=True)
        return attrs.evolve(
            table, units=headed | reading.found.units, transposed=self.transposed, thousands_points=points
        )

    def _numbers(self, names: Sequence[str], blank: Collection[str]) -> Array:
        read = [name not in blank for name in names]
        if all(read):
            return self._columns.numbers(names)
        block = np.full((len(names), len(self)), np.nan)
        if any(read):
            block[read] = self._columns.numbers([name for name in names if name not in blank])
        return block

    def _read_words(self, columns: dict[str, Array], reading: _Reading) -> None:
        """Fill in the cells of these columns that are not plain numbers. A text column gets the codes of its levels."""
        cells = self._columns.spelled(list(columns))
        # The cells that were read as numbers matter only in a column that also holds words.
        unread = np.isnan(np.stack(list(columns.values())))
        words = unread.copy()
        words[unread] = are_present(cells.filter(unread.ravel()))
        amounts = {}
        chosen = {}
        for index, name in enumerate(columns):
            if name in reading.numbers and name not in reading.text:
                if words[index].any():
                    amounts[name] = index
            elif name in reading.text or words[index].any() or unread[index].all():
                chosen[name] = index
        if chosen:
            amounts |= self._code_text(columns, chosen, words, reading)
        if not amounts:
            return
        found = read_quantities(self._columns.spelled(list(amounts)), len(amounts), self.notation)
        for (name, index), quantities in zip(amounts.items(), found, strict=True):
            self._fill_in(name, columns[name], words[index], quantities, reading)

    def _code_text(
        self, columns: dict[str, Array], chosen: dict[str, int], words: Mask, reading: _Reading
    ) -> dict[str, int]:
        """Overwrite the `chosen` columns with their codes, and return those that prove to hold amounts instead."""
        amounts = {}
        codes, spellings = coded(self._levels(list(chosen)))
        quantities = are_quantities(spellings)
        limits = spellings.str.contains("^[<>≤≥]").to_numpy()
        spelled = spellings.to_numpy()
        for (name, index), column in zip(chosen.items(), codes.reshape(len(chosen), -1), strict=True):
            filled = column >= 0
            used, positions, counts = np.unique(column[filled], return_inverse=True, return_counts=True)
            if name not in reading.text and words[index].any() and _are_amounts(quantities[used], limits[used], counts):
                amounts[name] = index
            elif name in reading.text or filled.any():
                columns[name][:] = np.nan
                columns[name][filled] = positions
                reading.levels[name] = tuple(spelled[used])
        return amounts

    def _fill_in(self, name: str, column: Array, unread: Mask, found: Quantities, reading: _Reading) -> None:
        """Fill in the `unread` cells of a column of numbers, or refuse them."""
        if not reading.allows_quantities:
            raise self._not_a_number(name, unread, reading)
        meanings = reading.words.get(name, {})
        worded = unread & np.isin(found.cells, list(meanings))
        # Beside a unit, a plain number is in doubt too.
        wanted = (unread | ~np.isnan(column)) if found.unit else unread
        wanted = wanted & ~worded
        if (wrong := wanted & np.isnan(found.values)).any():
            raise self._not_a_number(name, wrong, reading, found.unit)
        column[wanted] = found.values[wanted]
        column[worded] = [meanings[word] for word in found.cells[worded]]
        if found.unit:
            reading.found.units[name] = found.unit
        if found.limits.any():
            reading.found.add_limits(name, found.cells[found.limits].tolist())

    def _levels(self, names: Sequence[str]) -> pl.Series:
        """The cells of some text features, one column after another, with null for a missing value."""
        import polars as pl

        cells = self._columns.spelled(names)
        literal = pl.Series(np.repeat([name in self._declared.literal for name in names], len(self)))
        levels = as_levels(cells)
        return cells.zip_with(literal & levels.is_null() & cells.ne_missing("?"), levels)

    def _not_a_number(self, name: str, wrong: Mask, reading: _Reading, unit: str = "") -> FourfoldError:
        rows = np.flatnonzero(wrong)
        cell = self._columns.spelled([name]).slice(int(rows[0]), 1)
        kind = f'numbers in "{unit}"' if unit else "numbers"
        extent = "or more" if self.is_block else "in all"
        others = f" ({counted(len(rows), 'cell')} {extent})" if len(rows) > 1 else ""
        found = f'Column "{name}" should hold {kind}, but {self.place(int(rows[0]))} has "{cell.item()}"{others}'
        if self.layout and not self.transposed and (headings := self._lines_without_numbers(rows)):
            return FourfoldError(
                f"{found}. The line holds no number, so it may be units or a second header. "
                f"To leave it out, give {self.layout.skipping(headings)}."
            )
        if meanings := reading.words.get(name):
            found += f", which is neither a number nor one of its words: {listing(meanings)}"
        bare = bare_numbers(cell)
        if are_numbers(bare).all() and np.isnan(self.notation.read(bare)).all():
            marks = f"{option('decimal', '.')} or {option('decimal', ',')}"
            found += f". Write all numbers alike, and give their decimal mark ({marks})"
        if name in reading.numbers:
            return FourfoldError(f"{found}. Correct the cell or empty it.")
        advice = f"Correct it, or give {option('categorical', name)} or {option('ignore', name)}."
        if not are_quantities(cell).all():
            advice += f" If it stands for a missing value, give {option('missing', cell.item())}."
        if self.layout and not self.transposed and len(rows) <= MOST_LINES_OFFERED:
            advice += f" To leave out such lines, give {self.layout.skipping(self.lines[rows])}."
        return FourfoldError(f"{found}. {advice}")

    def _lines_without_numbers(self, rows: Indices) -> list[int]:
        """The lines at the top that hold no number, if the first of these rows is among them."""
        names = self.names[:_MOST_COLUMNS_EXAMINED]
        if rows[0] >= MOST_LINES_OFFERED or len(names) == 1:
            return []
        top = np.arange(min(len(self), MOST_LINES_OFFERED + 1))
        cells = self._columns.spelled(names).gather(np.add.outer(np.arange(len(names)) * len(self), top).ravel())
        count = are_quantities(cells).reshape(len(names), -1).any(axis=0).argmax()
        return self.lines[:count].tolist() if rows[0] < count else []

    def _require(self, names: Sequence[str]) -> None:
        known = set(self.names)
        for name in names:
            if name not in known:
                raise FourfoldError(f'There is no column "{name}". {suggestion(name, self.names)}')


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
