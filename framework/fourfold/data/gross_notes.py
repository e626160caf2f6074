"""The notes that name gross values, and say what is done with them."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.data.gross import FarValues, Tail
from fourfold.data.table import Table
from fourfold.errors import counted, listing
from fourfold.options import option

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
    coded = np.isin(values, tail.codes)
    items = [f"{code:.15g} in {counted(int((values == code).sum()), 'row')}" for code in tail.codes]
    cells = list(zip(tail.rows[~coded].tolist(), values[~coded].tolist(), strict=True))
    items += [f"{value:.15g} ({table.place(row)})" for row, value in cells[:_MOST_CELLS]]
    if len(cells) > _MOST_CELLS:
        items.append(counted(len(cells) - _MOST_CELLS, "more such value"))
    return (
        f'Column "{table.names[column.position]}" has {_joined(items)}, '
        f"far from its other values ({column.least:.6g} to {column.most:.6g})."
    )


def _joined(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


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
    return f"This system takes such values as they are; with {option('robust', True)} it {treatment}."


def _advice(tail: Tail) -> str:
    if not tail.codes:
        return ""
    codes = [int(code) if code.is_integer() and abs(code) < 1e15 else code for code in tail.codes]
    if len(codes) == 1:
        return f" If {codes[0]} stands for a missing value in every column, give {option('missing', codes[0])}."
    return f" If these codes stand for missing values in every column, give {option('missing', codes)}."
