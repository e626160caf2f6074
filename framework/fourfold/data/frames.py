"""Python's arrays, lists and data frames as Tables."""

import copy
import datetime
import re
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from numbers import Real
from typing import Any

import numpy as np

from fourfold.arrays import Array, Labels, Mask
from fourfold.data.table import Table, made_up_names
from fourfold.errors import FourfoldError, listing

_COMMA_NUMBER = re.compile(r"\s*[-+]?[\d. ]*,[\d,.]+\s*")


def frame_names(X: Any) -> tuple[str, ...] | None:
    """The column names of a data frame or Table; None for anything else, and for a frame with no names of its own."""
    if isinstance(X, Table):
        return X.names
    if hasattr(X, "collect"):
        raise FourfoldError("X is a lazy frame. Pass X.collect().")
    columns = _columns(X)
    if columns is None or is_numbered(X):
        return None
    names = tuple(str(column) for column in columns)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FourfoldError(f"More than one column is named {listing(repeated)}. Give each its own name.")
    return names


def is_numbered(X: Any) -> bool:
    """Whether X is a frame whose columns are labelled 0, 1, ... in order, or a Table of such a frame."""
    if isinstance(X, Table):
        return X.numbered
    columns = _columns(X)
    return columns is not None and columns == list(range(len(columns)))


def column_labels(X: Any) -> tuple[str, ...] | None:
    """What the user calls the columns, as text. An array's columns have no labels."""
    if is_numbered(X):
        width = len(X.names) if isinstance(X, Table) else X.shape[1]
        return tuple(str(number) for number in range(width))
    if isinstance(X, Table) and not X.named:
        return None
    return frame_names(X)


def own_names(X: Any) -> tuple[str, ...]:
    """The names that the columns of a frame or Table have in `as_table(X)`."""
    return frame_names(X) or made_up_names(X.shape[1])


def _columns(X: Any) -> list[Any] | None:
    columns = getattr(X, "column_names", getattr(X, "columns", None))
    return None if columns is None else list(columns)


def as_table(
    X: Any, text: Collection[str] = (), only: Sequence[str] | None = None, missing: Collection[str] = ()
) -> Table:
    """A Table of X. The columns named in `text` are read as categories; `only` picks columns of a frame by name.

    The words in `missing` stand for a missing value, so they do not make a column text.
    """
    if isinstance(X, Table):
        return X
    given = frame_names(X)
    categorical = set()
    if hasattr(X, "columns"):
        import narwhals

        frame = narwhals.from_native(X, eager_only=True)
        labels = dict(zip(given or made_up_names(len(frame.columns)), frame.columns, strict=True))
        names, rows = tuple(labels if only is None else only), len(frame)
        series = {name: frame.get_column(labels[name]) for name in names}
        columns = [_cells(series[name]) for name in names]
        if missing:
            categorical = {name for name in names if series[name].dtype in (narwhals.Categorical, narwhals.Enum)}
        source = copy.copy(X) if only is None else None  # The user may go on to change the frame.
    else:
        matrix = as_matrix(X)
        names, rows = made_up_names(matrix.shape[1]), len(matrix)
        if matrix.dtype.kind in "fiub" and not text:
            return Table(names, np.ascontiguousarray(matrix, dtype=float), named=False, source=matrix)
        columns = list(matrix.T)
        source = matrix
    values, levels, dates = np.empty((rows, len(names))), {}, set()
    for position, (name, cells) in enumerate(zip(names, columns, strict=True)):
        from_text = not hasattr(X, "columns")
        if missing and cells.dtype.kind in "OU" and (coded := _are_among(cells, missing)).any():
            cells = np.where(coded, np.array(None), cells)
            from_text = name not in categorical  # The word is why a frame holds the column's numbers as text.
        if _holds_dates(cells):
            values[:, position] = seconds(cells)
            dates.add(name)
        elif name not in text and (numbers := _numbers(cells, name, from_text)) is not None:
            values[:, position] = numbers
        else:
            values[:, position], levels[name] = categories(cells)
    numbered = only is None and is_numbered(X)
    return Table(names, values, levels, frozenset(dates), named=given is not None, numbered=numbered, source=source)


def as_matrix(X: Any) -> Labels:
    """X as a two-dimensional array, with a list's cells keeping their own types."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(X):
        raise FourfoldError("A sparse matrix is not supported. Pass X.toarray().")
    if hasattr(X, "mask") and isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    try:
        matrix = np.asarray(X)
    except ValueError:
        raise FourfoldError("The rows of X are not all the same length.") from None
    if matrix.ndim != 2:
        raise FourfoldError(f"X must have rows and columns, but its shape is {matrix.shape}. Reshape your data.")
    if matrix.dtype.kind == "c":
        raise FourfoldError("Complex data not supported. Give the real and imaginary parts as two columns.")
    return np.asarray(X, dtype=object) if matrix.dtype.kind in "US" else matrix


def is_gap(cell: Any) -> bool:
    """Whether a cell is None, or a NaN, NaT or NA of NumPy or pandas."""
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def spelled(cell: Any) -> str:
    """A cell as the name of a category. 2 and 2.0 are the same one."""
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell).strip()


def as_number(level: str) -> float | None:
    """The number that a level spells, with True as 1; None if it is a word."""
    return {"true": 1.0, "false": 0.0}.get(level.lower(), _number(level))


def categories(cells: Labels) -> tuple[Array, tuple[str, ...]]:
    """Each cell's position among the sorted levels (NaN for a gap), and the levels."""
    listed = cells.tolist()
    words = {cell: "" if is_gap(cell) else spelled(cell) for cell in set(listed)}
    levels = tuple(sorted(set(words.values()) - {""}))
    codes = {level: float(code) for code, level in enumerate(levels)}
    return np.array([codes.get(words[cell], np.nan) for cell in listed]), levels


def seconds(cells: Labels) -> Array:
    """Dates and times as seconds since 1970."""
    if cells.dtype.kind != "M":
        cells = np.array([None if is_gap(cell) else _in_utc(cell) for cell in cells], dtype="datetime64[us]")
    return np.asarray((cells - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def _are_among(cells: Labels, words: Collection[str]) -> Mask:
    return np.array([isinstance(cell, str) and cell.strip() in words for cell in cells.tolist()], dtype=bool)


def _in_utc(moment: Any) -> Any:
    return moment.astimezone(datetime.UTC).replace(tzinfo=None) if getattr(moment, "tzinfo", None) else moment


def _holds_dates(cells: Labels) -> bool:
    if cells.dtype != object:
        return cells.dtype.kind == "M"
    return isinstance(next((cell for cell in cells if not is_gap(cell)), None), datetime.date | np.datetime64)


class _Code(str):
    """Digits that are a name, not an amount."""


def _cells(series: Any) -> Labels:
    """A frame's column as an array. Categories and booleans come as text."""
    import narwhals

    if series.dtype.is_numeric():
        numbers = np.asarray(series.cast(narwhals.Float64).to_numpy())
        long = series.dtype.is_integer() and (np.abs(numbers) >= 2**53).any()
        if long and len(np.unique(numbers[numbers == numbers])) < series.drop_nulls().n_unique():
            # Such codes would be rounded into one another.
            return np.array([None if is_gap(cell) else _Code(cell) for cell in series.to_list()], dtype=object)
        return numbers
    if series.dtype.is_nested():
        raise FourfoldError(f'Column "{series.name}" holds lists or records. Give each value its own column.')
    if series.dtype in (narwhals.Categorical, narwhals.Enum, narwhals.Boolean):
        return np.array([None if is_gap(cell) else spelled(cell) for cell in series.to_list()], dtype=object)
    return np.asarray(series.to_numpy())


def _numbers(cells: Labels, name: str, from_text: bool) -> Array | None:
    """The cells as numbers, or None if they are categories. In an array or list, "1.5" is a number too."""
    if cells.dtype.kind in "fiub":
        return cells.astype(float)
    if cells.dtype.kind == "m":
        return np.asarray(cells / np.timedelta64(1, "s"))
    listed = cells.tolist()
    try:
        distinct = [cell for cell in set(listed) if not is_gap(cell)]
    except TypeError:
        raise FourfoldError(f'Column "{name}" holds cells that are neither numbers nor text.') from None
    if any(isinstance(cell, bool | np.bool_ | _Code) for cell in distinct):
        return None
    parsed = {cell: number for cell in distinct if (number := _number(cell)) is not None}
    if len(parsed) == len(distinct):
        # Text that spells a few codes stays text in a frame; text that spells many values is a measurement.
        if from_text or len(parsed) > 20 or not any(isinstance(cell, str) for cell in distinct):
            return np.array([parsed.get(cell, np.nan) for cell in listed])
    elif len(distinct) > 20 and sum(bool(_COMMA_NUMBER.fullmatch(str(cell))) for cell in distinct) > len(distinct) / 2:
        raise FourfoldError(
            f'Column "{name}" holds numbers as text with commas, such as "{max(map(str, distinct), key=len)}". '
            "Convert it, read the file with read_table, or name the column in categorical=."
        )
    elif len(parsed) > max(3 * (len(distinct) - len(parsed)), 4):
        row = next(row for row, cell in enumerate(listed) if cell not in parsed and not is_gap(cell))
        raise FourfoldError(
            f'Column "{name}" holds numbers, but row {row}, counting from 0, has "{listed[row]}". '
            "Correct it, use NaN for a gap, or name the column in categorical=."
        )
    return None


def _number(cell: Any) -> float | None:
    try:
        return float(cell) if isinstance(cell, Real) or "_" not in str(cell) else None
    except (TypeError, ValueError):
        return None
