"""The notes that name gross values, and say what is done with them."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold.data.gross import FarValues, Tail, repeated_values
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
        for tail in column.tails
    ]
    if others := [table.names[column.position] for column in ordered[_MOST_COLUMNS:]]:
        notes.append(f"There are far values in {counted(len(others), 'more column')}: {listing(others)}.")
    return notes


def _what_was_found(table: Table, column: FarValues, tail: Tail) -> str:
    rows = np.concatenate([tail.coded, tail.strays])
    values = table.values[rows, column.position]
    repeated = repeated_values(values)
    single = ~np.isin(values, repeated)
    items = [f"{value:.15g} in {counted(int((values == value).sum()), 'row')}" for value in repeated]
    cells = list(zip(rows[single].tolist(), values[single].tolist(), strict=True))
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
    if not tail.codes and math.isinf(tail.bound):
        return "Such values go with the class, so they are taken as they are."
    readings = [f"{_joined([f'{code:.15g}' for code in tail.codes])} as missing"] if tail.codes else []
    if len(tail.strays) and math.isfinite(tail.bound):
        readings.append(f"any {'other ' if tail.codes else ''}value beyond {tail.bound:.15g} as {tail.bound:.15g}")
    treatment = f"reads {', and '.join(readings)}"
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
