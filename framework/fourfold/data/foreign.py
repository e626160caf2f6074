"""The one place that asks what kind of frame or series a user gave, without importing its library.

pandas offers each column as an attribute, so a method that it lacks is looked for on the type.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeGuard

from fourfold.errors import FourfoldError

Foreign: TypeAlias = Any
"""A frame or series of pandas, polars or pyarrow. They share no type, and none of them need be installed."""


def is_frame(given: object) -> TypeGuard[Foreign]:
    return hasattr(given, "columns") and not is_series(given)


def is_lazy_frame(given: object) -> bool:
    return hasattr(type(given), "collect")


def is_series(given: object) -> TypeGuard[Foreign]:
    return hasattr(type(given), "to_list")


def is_pandas(given: object) -> TypeGuard[Foreign]:
    return hasattr(given, "iloc")


def frame_columns(given: object) -> list[object] | None:
    """The labels of a frame's columns, or None for anything but a frame. In pyarrow, `columns` holds the cells."""
    if not is_frame(given):
        return None
    return list(given.column_names if hasattr(type(given), "column_names") else given.columns)


def with_periods_as_dates(series: Foreign) -> Foreign:
    """A series, with the start of each of pandas' periods in its place."""
    return series.dt.to_timestamp() if is_pandas(series) and str(series.dtype).startswith("period[") else series


def entries_of(given: Foreign) -> Iterable[tuple[object, object]] | None:
    """The keys and values of a mapping or a pandas series, or None for anything else."""
    return given.items() if hasattr(given, "items") else None


def refuse_misaligned(X: object, columns: Mapping[str, object]) -> None:
    """Rows are paired by position, so pandas objects that index the same rows must have them in the same order."""
    if not is_pandas(X):
        return
    for name, column in columns.items():
        if not is_pandas(column) or len(column) != len(X) or column.index.equals(X.index):
            continue
        if column.index.isin(X.index).all() and X.index.isin(column.index).all():
            raise FourfoldError(
                f"{name} has the index of X in another order. Give {name}.loc[X.index], or {name}.to_numpy()."
            )
