"""The table of the cases by class, with which a study's results begin."""

from collections.abc import Sequence

import attrs
import numpy as np

from fourfold.arrays import Array
from fourfold.evaluation.result import Result

MOST_FEATURES = 50


@attrs.frozen
class Described:
    """One `feature`. Each list has an entry for each class: its number `missing`, and its values.

    A number has `quartiles`. A category, or a number with two values, has the count of each of its `levels`.
    """

    feature: str
    missing: list[int]
    quartiles: list[list[float] | None] | None
    levels: dict[str, list[int]] | None


@attrs.frozen
class CasesByClass:
    """The number of tested `cases` in each class, some `features`, and how many more were `left_out`."""

    cases: list[int]
    features: list[Described]
    left_out: int


def cases_by_class(result: Result, first: Sequence[str] = ()) -> CasesByClass:
    """The features in `first` lead. Cases are counted without weights or priors, as they were collected."""
    cases = result.cases
    table = cases.learned_table
    tested = np.unique(np.concatenate(result.tests))
    y = cases.y[tested]
    sizes = np.ones(len(y)) if cases.counts is None else cases.counts[tested]
    positions = {name: position for position, name in enumerate(table.names)}
    usable = [*first, *result.sensors.by_column(dict.fromkeys(result.features, 1.0))]
    names = [name for name in dict.fromkeys(usable) if name in positions and name not in table.dates]

    def count(among: Array | float) -> list[int]:
        return [round(each) for each in np.bincount(y, sizes * among, len(result.classes)).tolist()]

    def describe(name: str) -> Described:
        values = table.values[cases.rows[tested], positions[name]]
        known = ~np.isnan(values)
        seen = np.unique(values[known]).tolist()
        missing = count(1.0 - known)
        if (words := table.levels.get(name)) or len(seen) <= 2:
            levels = {words[int(each)] if words else f"{each:.15g}": count(values == each) for each in seen}
            return Described(name, missing, None, levels)
        sides = (known & (y == label) for label in range(len(result.classes)))
        return Described(name, missing, [_quartiles(values[side], sizes[side]) for side in sides], None)

    return CasesByClass(count(1.0), list(map(describe, names[:MOST_FEATURES])), max(len(names) - MOST_FEATURES, 0))


def _quartiles(values: Array, sizes: Array) -> list[float] | None:
    """Those that NumPy would give if each value were written out as many times as its size."""
    if not len(values):
        return None
    order = np.argsort(values)
    places = (sizes.sum() - 1) * np.array([0.25, 0.5, 0.75])
    below, above = (
        values[order][np.searchsorted(np.cumsum(sizes[order]), end, "right")]
        for end in (np.floor(places), np.ceil(places))
    )
    return list((below + (above - below) * (places % 1)).tolist())
