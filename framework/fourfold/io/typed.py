"""Columns that come with their types, from any format that has them."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import attrs
import numpy as np
import polars as pl

from fourfold.arrays import Array
from fourfold.errors import FourfoldError
from fourfold.io.cells import Notation
from fourfold.io.columns import Declared
from fourfold.io.grid import trimmed
from fourfold.options import option

Loader: TypeAlias = Callable[[list[int]], list[pl.Series]]
"""From some positions to the columns that are there."""


@attrs.frozen
class TypedColumns:
    """Each column is loaded when it is asked for. `value_labels` spell the values of the columns at some positions."""

    load: Loader
    positions: Mapping[str, int]
    notation: Notation = attrs.field(factory=Notation)
    value_labels: Mapping[int, Mapping[str, str]] = attrs.field(factory=dict)

    def spelled(self, names: Sequence[str]) -> pl.Series:
        positions = [self.positions[name] for name in names]
        columns = [spelled(column) for column in self.load(positions)]
        for index, position in enumerate(positions):
            if position in self.value_labels:
                columns[index] = columns[index].replace(self.value_labels[position])
        return trimmed(pl.concat(columns, rechunk=True))

    def numbers(self, names: Sequence[str]) -> Array:
        columns = self.load([self.positions[name] for name in names])
        numbers = np.empty((len(columns), len(columns[0])))
        texts = {}
        for index, column in enumerate(columns):
            if column.dtype in (pl.Date, pl.Datetime):
                numbers[index] = column.dt.epoch("us").to_numpy() / 1e6
            elif column.dtype == pl.Duration:
                numbers[index] = column.dt.total_microseconds().to_numpy() / 1e6
            elif column.dtype.is_numeric():
                numbers[index] = column.cast(pl.Float64).to_numpy()
            else:
                texts[index] = spelled(column)
        if texts:
            cells = trimmed(pl.concat(texts.values(), rechunk=True))
            numbers[list(texts)] = self.notation.read(cells).reshape(len(texts), -1)
        return numbers

    def renamed(self, names: Mapping[str, str]) -> "TypedColumns":
        return attrs.evolve(self, positions={new: self.positions[old] for new, old in names.items()})


def held(columns: Sequence[pl.Series]) -> Loader:
    """The loader of columns that are in memory already."""
    return lambda positions: [columns[position] for position in positions]


def declared_by(types: Mapping[str, pl.DataType]) -> Declared:
    return Declared(
        text=frozenset(name for name, dtype in types.items() if dtype in (pl.Categorical, pl.Enum)),
        numbers=frozenset(name for name, dtype in types.items() if dtype.is_numeric() or dtype == pl.Duration),
        dates=frozenset(name for name, dtype in types.items() if dtype in (pl.Date, pl.Datetime)),
    )


def spelled(column: pl.Series) -> pl.Series:
    """A column as text."""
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


@attrs.frozen
class Calendar:
    """Dates that are stored as a count of steps from an `origin`. A step is `size` times one of NumPy's time units."""

    origin: str
    unit: str
    size: float = 1

    def dates(self, counts: pl.Series) -> pl.Series:
        steps = np.floor(counts.cast(pl.Float64).to_numpy() * self.size)
        moments = np.datetime64(self.origin) + steps.astype(f"timedelta64[{self.unit}]")
        return pl.Series(counts.name, moments.astype("datetime64[us]"))
