"""Columns as they were given: numbers, text and dates, with their missing values."""

from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.foreign import Foreign, is_pandas
from fourfold.data.reception import Received, Reception
from fourfold.errors import FourfoldError, suggestion

ROW_NAMES = "(row names)"
"""The name of a first column whose header cell is empty, as R and pandas write it."""

_CACHED_CELLS = 1 << 15


@attrs.frozen(eq=False)
class Table:
    """Named columns in one float64 matrix, rows by columns. A missing value is NaN.

    A text column holds positions in its `levels`, which are sorted. A column in `dates` holds seconds.
    `named` is false when the names x1, x2, ... were made up. `lines` gives each row's line in its file.
    `numbered` says that they stand for a frame's own labels 0, 1, ...
    `source` is the frame or array that it was made from, if any, for an outside estimator to read.
    `units` holds what the file gave as some columns' units. If the file was `transposed`, `lines` are its columns.
    `thousands_points` says that in the file 1.234 meant 1234. `received` has the raw cases, if its rows are such.
    """

    names: tuple[str, ...]
    values: Array
    levels: Mapping[str, tuple[str, ...]] = attrs.field(factory=dict)
    dates: frozenset[str] = frozenset()
    named: bool = True
    lines: Indices | None = None
    numbered: bool = False
    source: Foreign = None
    units: Mapping[str, str] = attrs.field(factory=dict)
    transposed: bool = False
    thousands_points: bool = False
    received: Received | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def reception(self) -> Reception | None:
        """What made its last columns from raw cases, if anything did."""
        return None if self.received is None else self.received.reception

    def position(self, name: str, purpose: str) -> int:
        """Where a column is. `purpose` completes the message: There is no column "x" <purpose>."""
        if name not in self.names:
            raise FourfoldError(f'There is no column "{name}" {purpose}. {suggestion(name, self.names)}')
        return self.names.index(name)

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        if self.lines is None:
            return f"row {row}, counting from 0"
        return place_in_file(self.lines[row], self.transposed)

    def cells(self, rows: Indices, positions: Sequence[int] | Indices) -> Array:
        """A new array of some rows and columns."""
        return cells_of(self.values, rows, np.asarray(positions, dtype=np.intp))

    def take(self, rows: Indices) -> "Table":
        lines = None if self.lines is None else self.lines[rows]
        source = None if self.source is None else take_rows(self.source, rows)
        received = None if self.received is None else self.received.take(rows)
        return attrs.evolve(self, values=self.values[rows], lines=lines, source=source, received=received)


def cells_of(values: Array, rows: Indices, columns: Indices) -> Array:
    """A new array of some rows and columns of a matrix."""
    width = values.shape[1]
    if 8 * len(columns) < width or not values.flags.c_contiguous:
        return values[rows[:, None], columns]
    if len(columns) == width and (columns == np.arange(width)).all():
        return values.take(rows, axis=0)
    if is_a_run(rows):
        return values[rows[0] : rows[-1] + 1].take(columns, axis=1)
    # Copying whole rows and then choosing among their cells is quicker, if the rows stay in the cache.
    step = max(1, _CACHED_CELLS // width)
    if len(rows) <= step:
        return values.take(rows, axis=0).take(columns, axis=1)
    cells = np.empty((len(rows), len(columns)))
    for start in range(0, len(rows), step):
        cells[start : start + step] = values.take(rows[start : start + step], axis=0).take(columns, axis=1)
    return cells


def is_a_run(rows: Indices) -> bool:
    """Whether several rows follow one another, so that a slice reads them without a copy."""
    return bool(len(rows) > 1 and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all())


def place_in_file(number: int, transposed: bool) -> str:
    """A case's line or, in a file with a column for each case, its column."""
    return f"column {number}" if transposed else f"line {number}"


def take_rows(given: Foreign, rows: Indices) -> Foreign:
    """A copy of some rows of an array, a frame or a series, with their types."""
    if isinstance(given, np.ndarray):
        return given[rows]
    if is_pandas(given):
        return given.take(rows)
    import narwhals

    return narwhals.from_native(given, eager_only=True, allow_series=True)[rows].to_native()


def made_up_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{number}" for number in range(1, count + 1))
