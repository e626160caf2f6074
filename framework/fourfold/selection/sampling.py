"""The rows on which candidates are proposed and judged. For costly searches on a large table, they are a sample."""

from functools import cached_property

import attrs
import numpy as np

from fourfold.arrays import Indices
from fourfold.data.splits import Resampling, Split, inner_splits
from fourfold.data.view import DataView

MOST_ROWS = 20_000
_ROWS_OF_RAREST = 500


@attrs.frozen(eq=False, slots=False)
class Sample:
    """Some `rows` of `data`, or all of them."""

    data: DataView
    cv: Resampling
    rows: Indices | None = None

    @classmethod
    def enough_of(cls, data: DataView, cv: Resampling) -> "Sample":
        """Enough random rows to tell candidates apart, on the rarest class too. Splits that are given need all."""
        share = max(MOST_ROWS / len(data), _ROWS_OF_RAREST / np.bincount(data.y).min())
        if share >= 1 or not isinstance(cv, int):
            return cls(data, cv)
        drawn = np.random.default_rng(data.seed).choice(len(data), round(share * len(data)), replace=False)
        return cls(data, cv, np.sort(drawn))

    @cached_property
    def view(self) -> DataView:
        return self.data if self.rows is None else self.data.training(self.rows)

    @cached_property
    def splits(self) -> list[Split]:
        """The inner folds, as positions in `data`."""
        splits = inner_splits(self.view, self.cv)
        rows = self.rows
        return splits if rows is None else [(rows[train], rows[test]) for train, test in splits]

    @property
    def tests_on_itself(self) -> bool:
        """Whether the only split judges the rows that it trains on."""
        return len(self.splits) == 1 and np.array_equal(*self.splits[0])
