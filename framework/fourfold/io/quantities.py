"""Numbers that are written with a unit or as a limit: 12 mm, $5, <0.1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from fourfold.arrays import Array, Labels, Mask
from fourfold.errors import counted, listing
from fourfold.io.cells import QUANTITY_PARTS, Notation, bare_numbers, coded

if TYPE_CHECKING:
    import polars as pl


@attrs.frozen(eq=False)
class Quantities:
    """The cells of a column. `values` is NaN where a cell is no number in the column's `unit`, which may be "".

    A cell in `limits`, such as <0.1 or >100, has the limit as its value.
    """

    cells: Labels
    values: Array
    unit: str
    limits: Mask


def read_quantities(cells: pl.Series, column_count: int, notation: Notation) -> list[Quantities]:
    """Each of some columns, whose cells come one column after another."""
    codes, spellings = coded(cells.fill_null(""))
    parts = spellings.str.extract_groups(QUANTITY_PARTS).struct.unnest().fill_null("")
    spelled = spellings.to_numpy()
    values = notation.read(bare_numbers(spellings))
    limits = (parts["limit"] != "").to_numpy()
    units = (parts["currency"] + parts["unit"]).to_numpy()
    return [
        _in_one_unit(spelled[column], values[column], units[column], limits[column])
        for column in codes.reshape(column_count, -1)
    ]


def _in_one_unit(cells: Labels, values: Array, units: Labels, limits: Mask) -> Quantities:
    """The column's unit is the one that most of its numbers have. A limit may leave it out."""
    telling = ~np.isnan(values) & ~(limits & (units == ""))
    counts = Counter(units[telling])
    unit = max(counts, key=counts.__getitem__, default="")
    return Quantities(cells, np.where(telling & (units != unit), np.nan, values), unit, limits)


@attrs.define
class QuantitiesFound:
    """The units and limits that were found in a file's cells, over all the blocks in which it was read.

    `first_limits` holds each column's first cell such as <0.1, and `limit_count` counts all such cells.
    `has_decimal_point` says that some cell, such as 2.5, has shown a point to be no thousands mark.
    """

    units: dict[str, str] = attrs.field(factory=dict)
    first_limits: dict[str, str] = attrs.field(factory=dict)
    limit_count: int = 0
    has_decimal_point: bool = False

    def add_limits(self, name: str, cells: Sequence[str]) -> None:
        self.first_limits.setdefault(name, cells[0])
        self.limit_count += len(cells)

    def notes(self, names: Sequence[str]) -> list[str]:
        """They mention the columns in the order of `names`."""
        notes = []
        if with_units := [f"{name} ({self.units[name]})" for name in names if name in self.units]:
            columns = listing(with_units, most=5)
            notes.append(f"Read the numbers of {counted(len(with_units), 'column')} without their unit: {columns}.")
        if limited := [name for name in names if name in self.first_limits]:
            notes.append(
                f'Found a limit, such as "{self.first_limits[limited[0]]}", in {counted(self.limit_count, "cell")} of '
                f"{listing(limited, most=5)}. Each is read as the limit itself."
            )
        return notes
