"""Rows that were made from other rows: copies, replicates and interpolations."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Indices, Mask
from fourfold.data.copies import find_copies
from fourfold.data.interpolation import find_interpolated
from fourfold.data.neighbourhoods import Neighbourhoods, affordable_columns, as_points
from fourfold.data.replicates import find_replicates
from fourfold.data.table import Table

_FEWEST_POINTS = 20


@attrs.frozen(eq=False)
class Relatives:
    """Each array has an entry for each row that was examined.

    `originals` gives the first of the rows that are copies or replicates of one another; it is None if there are none.
    `exact` says that all of those are copies. `interpolated` is None if no row is.
    """

    originals: Indices | None = None
    exact: bool = True
    interpolated: Mask | None = None


def find_relatives(table: Table, rows: Indices, y: Indices, features: Sequence[int], near: bool = True) -> Relatives:
    """Replicates are looked for only if `near`. Where the subjects are known, their rows are together already."""
    columns = np.array(features, dtype=np.intp)
    copies = find_copies(table.values, rows, columns, y)
    numbers: Indices = columns
    if table.levels:
        numbers = columns[[table.names[column] not in table.levels for column in features]]
    distinct = np.arange(len(rows))
    original = np.arange(len(rows))
    if copies is not None:
        distinct, original = np.unique(copies, return_inverse=True)
    if len(numbers) < 2 or len(distinct) < _FEWEST_POINTS:
        return Relatives(copies)
    numbers = affordable_columns(numbers, len(distinct))
    some = table.values[rows[:: -(-len(rows) // 200), None], numbers]
    whole_numbers = np.count_nonzero(np.floor(some) < some, axis=0) == 0
    sample = Neighbourhoods.of_a_sample(as_points(table.values, rows[distinct], numbers), y[distinct])
    if (interpolated := find_interpolated(sample, y[distinct], whole_numbers)) is not None:
        return Relatives(copies, interpolated=interpolated[original])
    if near and (sets := find_replicates(sample, y[distinct])) is not None:
        _, first, members = np.unique(sets[original], return_index=True, return_inverse=True)
        return Relatives(first[members], exact=False)
    return Relatives(copies)
