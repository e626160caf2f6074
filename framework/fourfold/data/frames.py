"""Python's arrays, lists and data frames as Tables, and which of their columns is which of the training table's."""

import copy
import datetime
import re
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from fourfold.arrays import Array, Labels, Mask
from fourfold.data.foreign import Foreign, frame_columns, is_frame, is_lazy_frame, with_periods_as_dates
from fourfold.data.names import on_one_line, respelled
from fourfold.data.table import Table, made_up_names
from fourfold.errors import FourfoldError, listing
from fourfold.options import option

if TYPE_CHECKING:
    import narwhals

_COMMA_NUMBER = re.compile(r"\s*[-+]?[\d. ]*,[\d,.]+\s*")


def frame_names(X: object) -> tuple[str, ...] | None:
    """The column names of a data frame or Table; None for anything else, and for a frame with no names of its own."""
    if isinstance(X, Table):
        return X.names
    if is_lazy_frame(X):
        raise FourfoldError("X is a lazy frame. Pass X.collect().")
    columns = frame_columns(X)
    if columns is None or is_numbered(X):
        return None
    names = tuple(on_one_line(str(column)) for column in columns)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FourfoldError(f"More than one column is named {listing(repeated)}. Give each its own name.")
    return names


def is_numbered(X: object) -> bool:
    """Whether X is a frame whose columns are labelled 0, 1, ... in order, or a Table of such a frame."""
    if isinstance(X, Table):
        return X.numbered
    columns = frame_columns(X)
    return columns is not None and columns == list(range(len(columns)))


def column_labels(X: object) -> tuple[str, ...] | None:
    """What the user calls the columns, as text. An array's columns have no labels."""
    if is_numbered(X):
        width = column_count(X)
        return tuple(str(number) for number in range(width))
    if isinstance(X, Table) and not X.named:
        return None
    return frame_names(X)


def column_count(X: Foreign) -> int:
    """The width of a Table, a frame or a matrix."""
    return len(X.names) if isinstance(X, Table) else int(X.shape[1])


def own_names(X: object) -> tuple[str, ...]:
    """The names that the columns of a frame or Table have in `as_table(X)`."""
    return frame_names(X) or made_up_names(column_count(X))


def as_table(
    X: object,
    text: Collection[str] = (),
    only: Sequence[str] | None = None,
    missing: Collection[str] = (),
    words: Mapping[str, Mapping[str, float]] | None = None,
) -> Table:
    """A Table of X. The columns named in `text` are read as categories; `only` picks columns of a frame by name.

    The words in `missing` stand for a missing value, so they do not make a column text. Nor do a column's `words`,
    which stand for numbers.
    """
    if isinstance(X, Table):
        return X
    named = frame_names(X) is not None
    words = words or {}
    if is_frame(X):
        return _of_frame(X, named, text, only, missing, words)
    matrix = as_matrix(X)
    names = made_up_names(matrix.shape[1])
    if matrix.dtype.kind in "fiub" and not text:
        return Table(names, np.ascontiguousarray(matrix, dtype=float), named=False, source=matrix)
    columns = [_Column(name, cells, parse_text=True) for name, cells in zip(names, matrix.T, strict=True)]
    columns = [column.without(missing).with_numbers_for(words.get(column.name)) for column in columns]
    return attrs.evolve(_of_columns(columns, len(matrix), text), named=named, source=matrix)


@attrs.frozen(eq=False)
class _Column:
    """`parse_text` says that "1.5" is a number in this column. `categorical` says that a frame declares it so."""

    name: str
    cells: Labels
    parse_text: bool = False
    categorical: bool = False

    def without(self, words: Collection[str]) -> "_Column":
        """The column with a missing value in place of these words."""
        if not words or self.cells.dtype.kind not in "OU":
            return self
        coded = _are_among(self.cells, words)
        if not coded.any():
            return self
        # Such a word is why a frame holds the column's numbers as text.
        return _Column(self.name, np.where(coded, np.array(None), self.cells), parse_text=not self.categorical)

    def with_numbers_for(self, words: Mapping[str, float] | None) -> "_Column":
        """The column with the number of each of these words in its place."""
        if not words or self.cells.dtype.kind not in "OU":
            return self
        cells = self.cells.astype(object)
        worded = _are_among(cells, words)
        cells[worded] = [words[cell.strip()] for cell in cells[worded]]
        return _Column(self.name, cells, parse_text=True)


def _of_frame(
    X: Foreign,
    named: bool,
    text: Collection[str],
    only: Sequence[str] | None,
    missing: Collection[str],
    words: Mapping[str, Mapping[str, float]],
) -> Table:
    import narwhals

    frame = narwhals.from_native(X, eager_only=True)
    labels = dict(zip(own_names(X), frame.columns, strict=True))
    columns = []
    for name in labels if only is None else only:
        series = frame.get_column(labels[name])
        categorical = bool(missing) and series.dtype in (narwhals.Categorical, narwhals.Enum)
        column = _Column(name, _cells(series), categorical=categorical)
        columns.append(column.without(missing).with_numbers_for(words.get(name)))
    table = attrs.evolve(_of_columns(columns, len(frame), text), named=named)
    if only is not None:
        return table
    # A copy, because the user may go on to change the frame.
    return attrs.evolve(table, numbered=is_numbered(X), source=copy.copy(X))


def _of_columns(columns: Sequence[_Column], rows: int, text: Collection[str]) -> Table:
    values = np.empty((rows, len(columns)))
    levels = {}
    dates = set()
    for position, column in enumerate(columns):
        name = column.name
        if _holds_dates(column.cells):
            values[:, position] = seconds(column.cells)
            dates.add(name)
        elif name not in text and (numbers := _numbers(column.cells, name, column.parse_text)) is not None:
            values[:, position] = numbers
        else:
            values[:, position], levels[name] = categories(column.cells)
    return Table(tuple(column.name for column in columns), values, levels, frozenset(dates))


def as_matrix(X: object) -> Labels:
    """X as a two-dimensional array, with a list's cells keeping their own types."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        raise FourfoldError("A sparse matrix is not supported. Pass X.toarray().")
    if "numpy.ma" in sys.modules and isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    try:
        matrix = np.asarray(X)
    except ValueError:
        raise FourfoldError("The rows of X are not all the same length.") from None
    if matrix.ndim != 2:
        raise FourfoldError(f"X must have rows and columns, but its shape is {matrix.shape}. Reshape your data.")
    if matrix.dtype.kind == "c":
        raise FourfoldError("Complex data not supported. Give the real and imaginary parts as two columns.")
    return np.asarray(X, dtype=object) if matrix.dtype.kind in "UST" else matrix


def is_missing(cell: object) -> bool:
    """Whether a cell is None, or a NaN, NaT or NA of NumPy or pandas."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def spelled(cell: object) -> str:
    """A cell as the name of a category. 2 and 2.0 are the same one."""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell).strip()


def as_number(level: str) -> float | None:
    """The number that a level spells, with True as 1; None if it is a word."""
    return {"true": 1.0, "false": 0.0}.get(level.lower(), _number(level))


def categories(cells: Labels) -> tuple[Array, tuple[str, ...]]:
    """Each cell's position among the sorted levels (NaN for a missing value), and the levels."""
    listed = cells.tolist()
    words = {cell: "" if is_missing(cell) else spelled(cell) for cell in set(listed)}
    levels = tuple(sorted(set(words.values()) - {""}))
    codes = {level: float(code) for code, level in enumerate(levels)}
    return np.array([codes.get(words[cell], np.nan) for cell in listed]), levels


def by_level(codes: Array, numbers: ArrayLike) -> Array:
    """A text column with a number in place of each level. Missing values stay NaN."""
    lookup = np.append(np.asarray(numbers, dtype=float), np.nan)
    return np.asarray(lookup[np.nan_to_num(codes, nan=-1).astype(np.intp)])


def seconds(cells: Labels) -> Array:
    """Dates and times as seconds since 1970."""
    if cells.dtype.kind != "M":
        cells = np.array([None if is_missing(cell) else _in_utc(cell) for cell in cells], dtype="datetime64[us]")
    return np.asarray((cells - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _are_among(cells: Labels, words: Collection[str]) -> Mask:
    return np.array([isinstance(cell, str) and cell.strip() in words for cell in cells.tolist()], dtype=bool)


def _in_utc(moment: object) -> object:
    if isinstance(moment, datetime.datetime) and moment.tzinfo:
        return moment.astimezone(datetime.UTC).replace(tzinfo=None)
    return moment


def _holds_dates(cells: Labels) -> bool:
    if cells.dtype != object:
        return cells.dtype.kind == "M"
    return isinstance(next((cell for cell in cells if not is_missing(cell)), None), datetime.date | np.datetime64)


class _Code(str):
    """Digits that are a name, not an amount."""


def _cells(series: "narwhals.Series[Foreign]") -> Labels:
    """A frame's column as an array. Categories and booleans come as text."""
    import narwhals

    if series.dtype.is_numeric():
        numbers = np.asarray(series.cast(narwhals.Float64).to_numpy())
        long = series.dtype.is_integer() and (np.abs(numbers) >= 2**53).any()
        if long and len(np.unique(numbers[numbers == numbers])) < series.drop_nulls().n_unique():
            # Such codes would be rounded into one another.
            return np.array([None if is_missing(cell) else _Code(cell) for cell in series.to_list()], dtype=object)
        return numbers
    if series.dtype.is_nested():
        raise FourfoldError(f'Column "{series.name}" holds lists or records. Give each value its own column.')
    if series.dtype in (narwhals.Categorical, narwhals.Enum, narwhals.Boolean):
        return np.array([None if is_missing(cell) else spelled(cell) for cell in series.to_list()], dtype=object)
    dated = narwhals.from_native(with_periods_as_dates(series.to_native()), series_only=True)
    return np.asarray(dated.to_numpy())


def _numbers(cells: Labels, name: str, parse_text: bool) -> Array | None:
    """The cells as numbers, or None if they are categories. In an array or list, "1.5" is a number too."""
    if cells.dtype.kind in "fiub":
        return cells.astype(float)
    if cells.dtype.kind == "m":
        return np.asarray(cells / np.timedelta64(1, "s"))
    listed = cells.tolist()
    try:
        distinct = [cell for cell in set(listed) if not is_missing(cell)]
    except TypeError:
        raise FourfoldError(f'Column "{name}" holds cells that are neither numbers nor text.') from None
    if any(isinstance(cell, bool | np.bool_ | _Code) for cell in distinct):
        return None
    parsed = {cell: number for cell in distinct if (number := _number(cell)) is not None}
    if len(parsed) == len(distinct):
        # Text that spells a few codes stays text in a frame; text that spells many values is a measurement.
        if parse_text or len(parsed) > 20 or not any(isinstance(cell, str) for cell in distinct):
            return np.array([parsed.get(cell, np.nan) for cell in listed])
    elif len(distinct) > 20 and sum(bool(_COMMA_NUMBER.fullmatch(str(cell))) for cell in distinct) > len(distinct) / 2:
        raise FourfoldError(
            f'Column "{name}" holds numbers as text with commas, such as "{max(map(str, distinct), key=len)}". '
            f"Convert it to numbers, read the file with read_table, or give {option('categorical', name)}."
        )
    elif len(parsed) > max(3 * (len(distinct) - len(parsed)), 4):
        row = next(row for row, cell in enumerate(listed) if cell not in parsed and not is_missing(cell))
        raise FourfoldError(
            f'Column "{name}" holds numbers, but row {row}, counting from 0, has "{listed[row]}". '
            f"Correct it, or give {option('categorical', name)}. "
            f"If it stands for a missing value, give {option('missing', spelled(listed[row]))}."
        )
    return None


def _number(cell: object) -> float | None:
    try:
        return float(cast(float, cell)) if isinstance(cell, Real) or "_" not in str(cell) else None
    except (TypeError, ValueError):
        return None


def training_names(
    X: object, names: Sequence[str], named: bool, numbered: bool, needed: Collection[str]
) -> tuple[str, ...] | None:
    """What the training table calls each column of X; or None if X's columns can only be matched by position.

    `names`, `named` and `numbered` are those of the training Table. Integer labels are names like any others.
    """
    labels = column_labels(X)
    if labels is None:
        return None
    if named:
        # pandas numbers the columns of a wrapped array, and those numbers name nothing in a table of other names.
        is_wrapped_array = is_numbered(X) and set(labels).isdisjoint(names)
        return None if is_wrapped_array else respelled(labels, names)
    if set(needed) <= set(labels):
        return labels
    by_number = {str(number): name for number, name in enumerate(names)}
    if numbered:
        has_numbers = any(label.removeprefix("-").isdecimal() for label in labels)
    elif is_numbered(X) and len(labels) == len(needed):
        has_numbers = False
    else:
        # The training table was an array, so labels count only if they are plainly its positions.
        has_numbers = set(labels) <= by_number.keys() or set(labels) >= by_number.keys()
    return tuple(by_number.get(label, label) for label in labels) if has_numbers else None
