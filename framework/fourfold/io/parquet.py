"""Read a Parquet file, loading each column only when it is asked for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Array
from fourfold.errors import FourfoldError
from fourfold.io.cells import Notation
from fourfold.io.grid import trimmed
from fourfold.io.layout import Layout
from fourfold.io.names import name_columns
from fourfold.io.sheet import Declared, Sheet
from fourfold.options import option


def read(path: Path, layout: Layout) -> Sheet:
    with _reporting_damage():
        scan = pl.scan_parquet(path, glob=False)
        schema = scan.collect_schema()
        height = scan.select(pl.len()).collect().item()
    positions = name_columns(dict(enumerate(schema.names())))
    types = dict(zip(positions, schema.dtypes(), strict=True))
    declared = Declared(
        text=frozenset(name for name, dtype in types.items() if dtype in (pl.Categorical, pl.Enum)),
        numbers=frozenset(name for name, dtype in types.items() if dtype.is_numeric() or dtype == pl.Duration),
        dates=frozenset(name for name, dtype in types.items() if dtype in (pl.Date, pl.Datetime)),
    )
    notation = Notation(layout.decimal, thousands=True) if layout.decimal else Notation()
    columns = ParquetColumns(path.resolve(), positions, notation)
    return Sheet(tuple(positions), np.arange(1, height + 1), columns, declared)


@attrs.frozen
class ParquetColumns:
    path: Path
    positions: Mapping[str, int]
    notation: Notation

    def spelled(self, names: Sequence[str]) -> pl.Series:
        return trimmed(pl.concat([_spelled(column) for column in self._load(names)], rechunk=True))

    def numbers(self, names: Sequence[str]) -> Array:
        return np.stack([self._numbers(column) for column in self._load(names)])

    def renamed(self, names: Mapping[str, str]) -> "ParquetColumns":
        return attrs.evolve(self, positions={new: self.positions[old] for new, old in names.items()})

    def _numbers(self, column: pl.Series) -> Array:
        if column.dtype in (pl.Date, pl.Datetime):
            column = column.dt.epoch("us") / 1e6
        elif column.dtype == pl.Duration:
            column = column.dt.total_microseconds() / 1e6
        elif not column.dtype.is_numeric():
            return self.notation.read(trimmed(_spelled(column)))
        return (column if column.dtype == pl.Float64 else column.cast(pl.Float64)).to_numpy()

    def _load(self, names: Sequence[str]) -> list[pl.Series]:
        with _reporting_damage(f'Cannot read "{self.path}". '):
            wanted = pl.nth([self.positions[name] for name in names])
            return pl.scan_parquet(self.path, glob=False).select(wanted).collect().get_columns()


def _spelled(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        raise FourfoldError(
            f'Column "{column.name}" holds {column.dtype}, not one number or word to a cell. '
            f"Give {option('ignore', column.name)}."
        )
    if column.dtype == pl.Boolean:
        return column.cast(pl.String).str.to_titlecase()
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    return column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)


@contextmanager
def _reporting_damage(opening: str = "") -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise FourfoldError(f"{opening}The Parquet file is damaged or cut short.") from None
