"""The notes that name gross values, and say what is done with them."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.data.gross import FarValues, Tail
from fourfold.data.table import Table
from fourfold.errors import counted, listing

_MOST_COLUMNS = 5
_MOST_CELLS = 3


def gross_notes(table: Table, found: Sequence[FarValues], robust: bool | None) -> list[str]:
    """A note on each end of a column that has far values. `robust` is the system's, or None for several systems."""
    ordered = sorted(found, key=lambda column: column.limits is None)
    notes = [
        f"{_what_was_found(table, column, tail)} {_what_is_done(tail, robust)}{_advice(tail)}"
        for column in ordered[:_MOST_COLUMNS]
        for tail in (column.below, column.above)
        if len(tail.rows)
    ]
    if others := [table.names[column.position] for column in ordered[_MOST_COLUMNS:]]:
        notes.append(f"There are far values in {counted(len(others), 'more column')}: {listing(others)}.")
    return notes


def _what_was_found(table: Table, column: FarValues, tail: Tail) -> str:
    values = table.values[tail.rows, column.position]
    coded = np.zeros(len(values), dtype=bool) if tail.code is None else values == tail.code
    items = [f"{tail.code:.15g} in {counted(int(coded.sum()), 'row')}"] if coded.any() else []
    cells = list(zip(tail.rows[~coded].tolist(), values[~coded].tolist(), strict=True))
    items += [f"{value:.15g} ({table.place(row)})" for row, value in cells[:_MOST_CELLS]]
    if len(cells) > _MOST_CELLS:
        items.append(counted(len(cells) - _MOST_CELLS, "more such value"))
    return (
        f'Column "{table.names[column.position]}" has {" and ".join(items)}, '
        f"far from its other values ({column.least:.6g} to {column.most:.6g})."
    )


def _what_is_done(tail: Tail, robust: bool | None) -> str:
    if tail.signal:
        return "They go with the class, so they are taken as they are."
    treatment = "reads such values as missing"
    if not math.isnan(tail.stand_in):
        treatment = f"reads such values as {tail.stand_in:.15g}, and not as missing, because they go with the class"
    if robust is None:
        return f"A robust system, such as the default, {treatment}. The others take them as they are."
    if robust:
        return f"This system {treatment}."
    return f"This system takes such values as they are; with --robust (robust=True) it {treatment}."


def _advice(tail: Tail) -> str:
    if tail.code is None:
        return ""
    return f" If {tail.code:.15g} stands for a missing value, give --missing {tail.code:.15g} (missing=)."
