"""Read a Parquet file, loading each column only when it is asked for."""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from fourfold import FourfoldError
from fourfold.io import Column, Columns, TableFile
from fourfold_formats.calendars import Calendar

_POLARS_SETTINGS = {
    # Without this, polars panics at a time zone that is an offset with minutes, such as +05:30.
    "POLARS_IGNORE_TIMEZONE_PARSE_ERROR": "1",
    # The default from polars 2. Without it, polars 1 warns of pandas' periods.
    "POLARS_UNKNOWN_EXTENSION_TYPE_BEHAVIOR": "load_as_extension",
}

# pandas numbers its periods from 1970. Fiscal years and business days come out shifted, but in their order.
_PERIODS = {
    "Y|A": Calendar("1970", "Y"),
    "Q": Calendar("1970-01", "M", 3),
    "M": Calendar("1970-01", "M"),
    "W": Calendar("1969-12-22", "W"),
    "B": Calendar("1970-01-01", "D", 7 / 5),
    "D": Calendar("1970-01-01", "D"),
    "h|H": Calendar("1970-01-01", "h"),
    "min|T": Calendar("1970-01-01", "m"),
    "s|S": Calendar("1970-01-01", "s"),
    "ms|L": Calendar("1970-01-01", "ms"),
    "us|U": Calendar("1970-01-01", "us"),
    "ns|N": Calendar("1970-01-01", "ns"),
}


def read(file: TableFile) -> Columns:
    return next(read_blocks(file, sys.maxsize))[0]


def read_blocks(file: TableFile, rows: int) -> Iterator[tuple[Columns, float]]:
    source = file.path.resolve() if file.is_plain else file.content()
    with _reading():
        scan = pl.scan_parquet(source, glob=False)
        height = int(scan.select(pl.len()).collect().item())
        schema = scan.collect_schema()
        index, categorical, periods = _pandas_columns(pl.read_parquet_metadata(source))
    types = dict.fromkeys(categorical, pl.Categorical()) | dict.fromkeys(periods, pl.Datetime())
    stored = [Column.stored_as(name, types.get(name, _storage(dtype))) for name, dtype in schema.items()]
    declared = [column._replace(role="index") if column.name in index else column for column in stored]
    for start in range(0, max(height, 1), rows):
        stop = min(start + rows, height)
        load = partial(_load, file.path, scan.slice(start, stop - start), periods)
        yield Columns(declared, load, np.arange(start, stop) + 1), stop / height if height else 1.0


def _pandas_columns(metadata: Mapping[str, str]) -> tuple[list[object], list[str], dict[str, Calendar]]:
    """The columns that were a pandas index, those that were categorical, and the calendar of each column of periods."""
    described = json.loads(metadata.get("pandas", "{}"))
    categorical = []
    periods = {}
    for column in described.get("columns", ()):
        name = column.get("field_name", column["name"])
        if column.get("pandas_type") == "categorical":
            categorical.append(name)
        period = re.fullmatch(r"period\[\d*([A-Za-z]+).*\]", str(column.get("numpy_type")))
        for frequencies, calendar in _PERIODS.items():
            if period and period[1] in frequencies.split("|"):
                periods[name] = calendar
    return described.get("index_columns", []), categorical, periods


def _storage(dtype: pl.DataType) -> pl.DataType:
    return pl.Series(dtype=dtype).ext.storage().dtype if isinstance(dtype, pl.BaseExtension) else dtype


def _load(path: Path, scan: pl.LazyFrame, periods: Mapping[str, Calendar], positions: list[int]) -> list[pl.Series]:
    with _reading(f'Cannot read "{path}". '):
        columns = scan.select(pl.nth(positions)).collect().get_columns()
        return [_plain(column, periods) for column in columns]


def _plain(column: pl.Series, periods: Mapping[str, Calendar]) -> pl.Series:
    """A column in one of polars' own types, with any time zone turned to UTC."""
    if isinstance(column.dtype, pl.BaseExtension):
        column = column.ext.storage()
    if column.name in periods:
        return periods[column.name].dates(column)
    if isinstance(column.dtype, pl.Datetime) and (column.dtype.time_zone or "").startswith(("+", "-")):
        return column.dt.convert_time_zone("UTC")
    return column


@contextmanager
def _reading(opening: str = "") -> Iterator[None]:
    added = {name: value for name, value in _POLARS_SETTINGS.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, json.JSONDecodeError):
        raise FourfoldError(f"{opening}The Parquet file is damaged or cut short.") from None
    finally:
        for name in added:
            os.environ.pop(name, None)
