"""Dates that are stored as numbers."""

import attrs
import numpy as np
import polars as pl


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
