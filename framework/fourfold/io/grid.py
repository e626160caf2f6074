"""Every cell of a text file or a worksheet, before anything is known of its header."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Array, Indices, Mask
from fourfold.errors import FourfoldError
from fourfold.io.cells import MISSING_WORDS, Notation, bare_numbers, decimal_options
from fourfold.options import option

SAMPLE_ROWS = 200
"""How many of a table's first rows the guesses about it look at."""

_SAMPLED_LINES = np.r_[np.arange(SAMPLE_ROWS), SAMPLE_ROWS * 1.02 ** np.arange(1000)].astype(np.int64)


def are_sampled(lines: Indices, first: int) -> Mask:
    """Which lines show how numbers are written, in a table whose data start on the line `first`.

    They are the first lines, and then ever fewer. The choice does not depend on the file's length, so the blocks of a
    long file are judged by the same lines as the whole.
    """
    return np.isin(lines - first, _SAMPLED_LINES)


@attrs.frozen(eq=False)
class Grid:
    """What a reader returns for a format of bare cells, in which Fourfold then finds the table.

    Attributes:
        cells: The text of one column after another, in a single series, so that a wide table costs no more than a tall
            one. `Grid.of` makes it from a frame.
        lines: Each row's line in the file, counting from 1.
        widths: How many cells were written on each line, in a format that lets it vary.
        blank: The lines that had nothing on them, and so are not rows.
        stored: The number that the file stores for each cell, or NaN, columns by rows. A stored date is written as
            2024-01-31 14:30:00.
        durations: With `stored`, the seconds in each date that may be a duration, or NaN.
        notes: Sentences on what the reader skipped or assumed.
        hint: A note that also ends any message about the layout, such as which worksheet was read.
    """

    cells: pl.Series
    lines: Indices
    widths: Indices | None = None
    blank: Indices = attrs.field(factory=lambda: np.empty(0, dtype=np.intp))
    stored: Array | None = None
    durations: Array | None = None
    notes: tuple[str, ...] = ()
    hint: str = ""

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Grid":
        """The cells of a frame of text, trimmed, with a row on each line."""
        return cls(trimmed(pl.concat(frame.get_columns(), rechunk=True)), np.arange(1, frame.height + 1))

    @property
    def width(self) -> int:
        """The number of columns, or 0 if there are no rows."""
        return len(self.cells) // max(len(self.lines), 1)

    def columns(self) -> list[pl.Series]:
        """The cells of each column."""
        return [self.cells.slice(column * len(self.lines), len(self.lines)) for column in range(self.width)]

    def filled(self) -> Mask:
        """Which cells are not empty, columns by rows."""
        return self.cells.is_not_null().to_numpy().reshape(-1, len(self.lines))

    def at(self, columns: Indices, rows: Indices) -> pl.Series:
        return self.cells.gather(np.add.outer(columns * len(self.lines), rows).ravel())

    def are_equal(self, one: int, other: int, rows: Indices) -> bool:
        """Whether two columns hold the same in these rows."""
        if self.stored is not None and (np.abs(self.stored[one, rows] - self.stored[other, rows]) > 0).any():
            return False
        return self.at(np.array([one]), rows).equals(self.at(np.array([other]), rows))

    def row(self, row: int) -> pl.Series:
        return self.cells.gather_every(len(self.lines), offset=row)


@attrs.frozen(eq=False)
class GridStore:
    """The named columns and the data rows of a grid.

    `namesakes` gives, for a position, the later ones that have its name. They are one column if their cells are equal.
    """

    grid: Grid
    positions: Mapping[str, int]
    rows: Indices
    notation: Notation
    namesakes: Mapping[int, Sequence[int]] = attrs.field(factory=dict)

    @classmethod
    def of(cls, grid: Grid, positions: Mapping[str, int], rows: Indices, decimal: str | None) -> "GridStore":
        columns = np.array(list(positions.values()))
        sample = rows[are_sampled(grid.lines[rows], grid.lines[rows[0]])]
        cells = grid.at(columns, sample)
        if decimal is None and grid.stored is None:
            _refuse_thousands_points(bare_numbers(cells), list(positions))
        if grid.stored is not None:
            cells = cells.filter(np.isnan(grid.stored[np.ix_(columns, sample)]).ravel())
        return cls(grid, positions, rows, Notation.of(cells, decimal))

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return self.grid.at(self._columns(names), self.rows)

    def numbers(self, names: Sequence[str]) -> Array:
        if self.grid.stored is None:
            return self.notation.read(self.spelled(names)).reshape(len(names), -1)
        numbers: Array = self.grid.stored[np.ix_(self._columns(names), self.rows)]
        typed_as_text = np.isnan(numbers)
        numbers[typed_as_text] = self.notation.read(self.spelled(names).filter(typed_as_text.ravel()))
        return numbers

    def renamed(self, names: Mapping[str, str]) -> "GridStore":
        return attrs.evolve(self, positions={new: self.positions[old] for new, old in names.items()})

    def store_times(self) -> frozenset[str]:
        """Store the seconds of the columns that hold only dates or only durations, and return those of dates."""
        stored, durations = self.grid.stored, self.grid.durations
        if stored is None or durations is None:
            return frozenset()
        names = list(self.positions)
        cells = attrs.evolve(self, namesakes={}).spelled(names).replace(dict.fromkeys(MISSING_WORDS))
        moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
        seconds = moments.dt.epoch("ms").to_numpy().reshape(len(names), -1) / 1000
        dated = ~np.isnan(seconds)
        filled = cells.is_not_null().to_numpy().reshape(seconds.shape)
        found = np.flatnonzero(dated.any(axis=1) & (dated == filled).all(axis=1))
        dates = set()
        for index in found:
            place = self.positions[names[index]], self.rows
            if np.isnan(durations[place][dated[index]]).any():
                dates.add(names[index])
            stored[place] = seconds[index] if names[index] in dates else durations[place]
        return frozenset(dates)

    def _columns(self, names: Sequence[str]) -> Indices:
        for name in names if self.namesakes else ():
            for other in self.namesakes.get(first := self.positions[name], ()):
                if not self.grid.are_equal(first, other, self.rows):
                    raise FourfoldError(
                        f'Columns {first + 1} and {other + 1} are both named "{name}", but they differ. Rename one, '
                        f"give {option('ignore', name)}, or give {option('header', False)} if these are not names."
                    )
        return np.array([self.positions[name] for name in names])


def _refuse_thousands_points(cells: pl.Series, names: Sequence[str]) -> None:
    """No program writes both 950 and 1.200 with a decimal point: it would write 950.000, or 1.2."""

    def matching(pattern: str, if_empty: bool) -> Mask:
        return cells.str.contains(pattern).fill_null(if_empty).to_numpy().reshape(len(names), -1)

    plain = matching(r"^-?[1-9]\d{1,2}$", if_empty=False)
    padded = matching(r"^-?[1-9]\d{0,2}\.\d\d0$", if_empty=False)
    either = matching(r"^-?([1-9]\d{0,2}\.\d{3}|\d{1,3})$", if_empty=True)
    ambiguous = plain.any(axis=1) & padded.any(axis=1) & either.all(axis=1)
    if ambiguous.any():
        column = int(ambiguous.argmax())
        example = cells[column * plain.shape[1] + int(padded[column].argmax())]
        raise FourfoldError(
            f'In column "{names[column]}", "{example}" may have a decimal point or a thousands mark. '
            f"Say which is the decimal mark: {decimal_options()}"
        )


def trimmed(cells: pl.Series) -> pl.Series:
    """Cells without the spaces round them, and null where that leaves nothing."""
    # Files that were joined end to end keep their byte-order marks.
    return cells.str.strip_chars(" \t\n\u00a0\u3000\u200b\ufeff").replace("", None)
