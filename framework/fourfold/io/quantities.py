"""Numbers that are written with a unit or as a limit: 12 mm, $5, <0.1."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from fourfold.arrays import Array, Mask
from fourfold.io.cells import QUANTITY_PARTS, Notation, bare_numbers

if TYPE_CHECKING:
    import polars as pl


@attrs.frozen(eq=False)
class Quantities:
    """The cells of a column. `values` is NaN where a cell is no number in the column's `unit`, which may be "".

    A cell in `limits`, such as <0.1 or >100, has the limit as its value.
    """

    values: Array
    unit: str
    limits: Mask

    @classmethod
    def of(cls, cells: pl.Series, notation: Notation) -> Quantities:
        """The column's unit is the one that most of its numbers have. A limit may leave it out."""
        parts = cells.str.extract_groups(QUANTITY_PARTS).struct.unnest().fill_null("")
        values = notation.read(bare_numbers(cells))
        limits = (parts["limit"] != "").to_numpy()
        units = (parts["currency"] + parts["unit"]).to_numpy()
        telling = ~np.isnan(values) & ~(limits & (units == ""))
        spellings, counts = np.unique(units[telling], return_counts=True)
        unit = str(spellings[counts.argmax()]) if len(spellings) else ""
        values[telling & (units != unit)] = np.nan
        return cls(values, unit, limits)
