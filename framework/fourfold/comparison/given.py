"""Rows of a table in the form that the user gave it: the same columns, places, names and types."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.frames import as_matrix, as_number, as_table, column_labels, own_names, spelled, training_names
from fourfold.data.problem import Problem
from fourfold.data.table import Table, take_rows
from fourfold.errors import FourfoldError, listing


def frame_library() -> Any:
    """pandas where it is installed, and otherwise polars."""
    from importlib.util import find_spec

    return "pandas" if find_spec("pandas") else "polars"


def frame_of(table: Table) -> Any:
    """A table that has no frame of its own, such as a file's, with the types that pandas would read."""
    import narwhals

    columns = {name: _cells(table, position) for position, name in enumerate(table.names)}
    return narwhals.from_dict(columns, backend=frame_library()).to_native()


def held_constant(given: Any, positions: Collection[int], whole: Any, table: Table) -> Any:
    """Some rows, in which each of these columns repeats its first known value in `whole`, and so tells nothing."""
    known = {position: int(np.argmax(~np.isnan(table.values[:, position]))) for position in positions}
    columns = {
        position: take_rows(_column(whole, position), np.full(len(given), row)) for position, row in known.items()
    }
    return _with_columns(given, columns)


def without_codes(given: Any, problem: Problem) -> Any:
    """Some rows, with a missing value for each code that was declared to mean one."""
    if not problem.missing.all:
        return given
    table = problem.table
    words = problem.missing.words
    numbers = problem.missing.stored_numbers
    columns = {}
    for position in problem.candidates:
        column = _column(given, position)
        cells = list(column)
        coded = np.array([spelled(cell) in words or as_number(spelled(cell)) in numbers for cell in cells])
        if table.names[position] in table.levels:
            if coded.any():
                columns[position] = _masked(column, coded)
        elif coded.any() or any(isinstance(cell, str) for cell in cells):
            values = np.array([as_number(str(cell)) for cell in cells], dtype=float)
            columns[position] = _new_column(np.where(coded, np.nan, values), column)
    return _with_columns(given, columns)


def only(given: Any, positions: Sequence[int]) -> Any:
    """Some columns."""
    if hasattr(given, "iloc"):
        return given.iloc[:, list(positions)]
    if isinstance(given, np.ndarray):
        return given[:, list(positions)]
    import narwhals

    return narwhals.from_native(given, eager_only=True)[:, list(positions)].to_native()


def laid_out_like(whole: Any, table: Table, test: Any, read: Sequence[int]) -> Any:
    """A test table with the columns of the training table, of which `whole` is the given form.

    Only the columns at `read` are filled from it. One that it lacks will do if training had a constant or a copy there.
    """
    if not isinstance(test, Table) and not hasattr(test, "columns"):
        test = as_matrix(test)
    places = _places(table, test, read)
    source = test.source if isinstance(test, Table) else test
    same_form = type(source) is type(whole)
    columns = {}
    for position in read:
        if (place := _place(table, position, places)) is not None:
            like = _column(whole, position)
            is_text = table.names[position] in table.levels
            columns[position] = _column(source, place) if same_form else _converted(test, place, like, is_text)
    laid_out = _with_columns(take_rows(whole, np.zeros(len(test), dtype=np.intp)), columns)
    if hasattr(laid_out, "iloc"):
        laid_out.index = source.index if same_form else range(len(test))
    return laid_out


def _places(table: Table, test: Any, read: Sequence[int]) -> dict[str, int]:
    """Where the test table has each column of the training table."""
    needed = [table.names[position] for position in read]
    names = training_names(test, table.names, table.named, table.numbered, needed)
    labels = column_labels(test)
    if names is None and labels is not None and set(labels) <= set(table.names):
        names = labels
    if names is None:
        width = len(test.names) if isinstance(test, Table) else test.shape[1]
        if width not in (len(table.names), len(needed)):
            raise FourfoldError(f"The test table has {width:,} columns, and the training table {len(table.names):,}.")
        names = table.names if width == len(table.names) else tuple(needed)
    return {name: place for place, name in enumerate(names)}


def _place(table: Table, position: int, places: dict[str, int]) -> int | None:
    """Where the test table has a column or a copy of it; None for a constant that it lacks."""
    name = table.names[position]
    values = table.values[:, position]
    if name in places:
        return places[name]
    if len(np.unique(values)) == 1:
        return None
    for other, candidate in zip(table.names, table.values.T, strict=True):
        same_kind = other in places and table.levels.get(other) == table.levels.get(name)
        if same_kind and np.array_equal(candidate, values, equal_nan=True):
            return places[other]
    raise FourfoldError(f"The estimator gets {listing([name])}, which the test table does not have.")


def _cells(table: Table, position: int) -> Any:
    name = table.names[position]
    values = table.values[:, position]
    missing = np.isnan(values)
    if name in table.dates:
        return (values * 1e6).astype("datetime64[us]")
    if name not in table.levels:
        are_whole = bool((np.abs(values) < 2**53).all() and (values == values.round()).all())
        return values.astype(np.int64) if are_whole else values
    levels = table.levels[name]
    if {level.lower() for level in levels} <= {"true", "false"} and not missing.any():
        return np.array([level.lower() == "true" for level in levels])[values.astype(np.intp)]
    codes: Indices = np.where(missing, len(levels), values).astype(np.intp)
    return np.array([*levels, None], dtype=object)[codes].tolist()


def _converted(test: Any, place: int, like: Any, is_text: bool) -> Any:
    """A column of a test table that came in another form, spelled and typed as the training column `like`."""
    import narwhals

    if isinstance(test, np.ndarray):
        column = as_table(test[:, [place]], text=["x1"] if is_text else [])
        cells = _cells(column, 0)
    elif isinstance(test, Table):
        cells = _cells(test, place)
    else:
        name = own_names(test)[place]
        cells = _cells(as_table(test, text=[name] if is_text else [], only=[name]), 0)
    series = None if isinstance(like, np.ndarray) else narwhals.from_native(like, series_only=True)
    if is_text:
        originals = {spelled(cell): cell for cell in (like.tolist() if series is None else series.to_list())}
        cells = [originals.get(spelled(cell), cell) for cell in cells]
    if series is None:
        return np.array(cells, dtype=object if is_text else None)
    made = narwhals.new_series("", cells, backend=series.implementation)
    is_category = series.dtype in (narwhals.Categorical, narwhals.Enum)
    return (made.cast(narwhals.Categorical) if is_category else made).to_native()


def _masked(column: Any, missing: Mask) -> Any:
    if hasattr(column, "iloc"):
        return column.mask(missing)
    if isinstance(column, np.ndarray):
        return np.where(missing, np.nan, column)
    import narwhals

    return narwhals.from_native(column, series_only=True).scatter(np.flatnonzero(missing).tolist(), None).to_native()


def _new_column(values: Array, like: Any) -> Any:
    """Some numbers as a column of the same library as `like`."""
    if isinstance(like, np.ndarray):
        return values
    import narwhals

    library = narwhals.from_native(like, series_only=True).implementation
    return narwhals.new_series("", values, backend=library).to_native()


def _column(given: Any, position: int) -> Any:
    if hasattr(given, "iloc"):
        return given.iloc[:, position]
    if isinstance(given, np.ndarray):
        return given[:, position]
    import narwhals

    return narwhals.from_native(given, eager_only=True)[:, position].to_native()


def _with_columns(given: Any, columns: dict[int, Any]) -> Any:
    """A copy with some columns replaced."""
    if not columns:
        return given
    if hasattr(given, "iloc"):
        import pandas  # type: ignore[import-untyped]

        every = [columns[at] if at in columns else _column(given, at) for at in range(given.shape[1])]
        frame = pandas.concat([column.reset_index(drop=True) for column in every], axis=1)
        return frame.set_axis(given.columns, axis=1).set_axis(given.index)
    if isinstance(given, np.ndarray):
        matrix = given.astype(np.result_type(given, *{column.dtype for column in columns.values()}))
        for position, column in columns.items():
            matrix[:, position] = column
        return matrix
    import narwhals

    other = narwhals.from_native(given, eager_only=True)
    series = {other.columns[at]: narwhals.from_native(column, series_only=True) for at, column in columns.items()}
    return other.with_columns(**series).to_native()
