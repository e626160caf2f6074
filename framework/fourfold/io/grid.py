"""Every cell of a text file or a worksheet, before anything is known of its header."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Array, Indices, Mask
from fourfold.errors import FourfoldError
from fourfold.io.cells import Notation, bare_numbers, decimal_options
from fourfold.options import option

SAMPLE_ROWS = 200
"""How many of a table's first rows the guesses about it look at."""

_SAMPLED_LINES = np.r_[np.arange(SAMPLE_ROWS), SAMPLE_ROWS * 1.02 ** np.arange(1000)].astype(np.int64)


def are_sampled(lines: Indices, first: int) -> Mask:
    """Which lines show how numbers are written, in a table whose data start on the line `first`.

    They are the first lines, and then ever fewer. The choice does not depend on the file's length, so a file that is
    read in pieces gives the same sample as when it is read whole.
    """
    return np.isin(lines - first, _SAMPLED_LINES)


@attrs.frozen(eq=False)
class Grid:
    """Trimmed cells, one column after another in a single series, so that a wide table costs no more than a tall one.

    `widths` counts the cells written on each line of a text file. `stored` holds a worksheet's own numbers,
    columns by rows. `blank` holds the lines of a text file that had nothing on them, and so are not rows.
    """

    cells: pl.Series
    lines: Indices
    widths: Indices | None = None
    stored: Array | None = None
    notes: tuple[str, ...] = ()
    blank: Indices = attrs.field(factory=lambda: np.empty(0, dtype=np.intp))

    @property
    def width(self) -> int:
        """The number of columns, or 0 if there are no rows."""
        return len(self.cells) // max(len(self.lines), 1)

    def taken(self, rows: Indices) -> "Grid":
        """Some rows of a text file."""
        widths = None if self.widths is None else self.widths[rows]
        return Grid(self.block(np.arange(self.width), rows), self.lines[rows], widths)

    def filled(self) -> Mask:
        """Which cells are not empty, columns by rows."""
        return self.cells.is_not_null().to_numpy().reshape(-1, len(self.lines))

    def block(self, columns: Indices, rows: Indices) -> pl.Series:
        return self.cells.gather(np.add.outer(columns * len(self.lines), rows).ravel())

    def are_equal(self, one: int, other: int, rows: Indices) -> bool:
        """Whether two columns hold the same in these rows."""
        if self.stored is not None and (np.abs(self.stored[one, rows] - self.stored[other, rows]) > 0).any():
            return False
        return self.block(np.array([one]), rows).equals(self.block(np.array([other]), rows))

    def row(self, row: int) -> pl.Series:
        return self.cells.gather_every(len(self.lines), offset=row)


@attrs.frozen(eq=False)
class GridColumns:
    """The named columns and the data rows of a grid.

    `namesakes` gives, for a position, the later ones that have its name. They are one column if their cells are equal.
    """

    grid: Grid
    positions: Mapping[str, int]
    rows: Indices
    notation: Notation
    namesakes: Mapping[int, Sequence[int]] = attrs.field(factory=dict)

    @classmethod
    def of(cls, grid: Grid, positions: Mapping[str, int], rows: Indices, decimal: str | None) -> "GridColumns":
        columns = np.array(list(positions.values()))
        sample = rows[are_sampled(grid.lines[rows], grid.lines[rows[0]])]
        cells = grid.block(columns, sample)
        if decimal is None and grid.stored is None:
            _refuse_thousands_points(bare_numbers(cells), list(positions))
        if grid.stored is not None:
            cells = cells.filter(np.isnan(grid.stored[np.ix_(columns, sample)]).ravel())
        return cls(grid, positions, rows, Notation.of(cells, decimal))

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return self.grid.block(self._columns(names), self.rows)

    def numbers(self, names: Sequence[str]) -> Array:
        if self.grid.stored is None:
            return self.notation.read(self.spelled(names)).reshape(len(names), -1)
        numbers: Array = self.grid.stored[np.ix_(self._columns(names), self.rows)]
        typed_as_text = np.isnan(numbers)
        numbers[typed_as_text] = self.notation.read(self.spelled(names).filter(typed_as_text.ravel()))
        return numbers

    def renamed(self, names: Mapping[str, str]) -> "GridColumns":
        return attrs.evolve(self, positions={new: self.positions[old] for new, old in names.items()})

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


def stacked(frame: pl.DataFrame) -> pl.Series:
    """One column after another."""
    return pl.concat(frame.get_columns(), rechunk=True)


def trimmed(cells: pl.Series) -> pl.Series:
    """Cells without the spaces round them, and null where that leaves nothing."""
    # Files that were joined end to end keep their byte-order marks.
    return cells.str.strip_chars(" \t\n\u00a0\u3000\u200b\ufeff").replace("", None)
