"""Rows that are near copies of one another, such as repeated readings of one sample.

Replicates show as a jump in a row's sorted distances d₁ ≤ d₂ ≤ ... to its neighbours. Where the density is smooth, the
spacings k·ln(dₖ₊₁/dₖ) are exponential with one mean, whatever the dimension. So a spacing that is many times the mean
of the others is no accident.
"""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.neighbourhoods import FINE_ROWS, Neighbourhoods, as_points, distinct_rows, is_fine, number_columns

_LEAST_JUMP = 1.5
"""On a grid the distances come in steps, of which the largest is √2."""
_SPACING = 5
"""An exponential spacing is this many times its mean about once in 150, and is then seldom a large jump too."""
_SHARE_OF_A_CLASS = 0.5
_SHARE_OF_THE_TABLE = 0.3
"""A table has replicates if more than one of these shares of its rows do. Real tables have a few by chance."""
_MOST_MIXED = 0.025
"""Replicates keep their class, where rows that coarse values put close together often do not."""
_FEWEST_SETS = 5
_FAR = 4
"""Values are drawn in to so many mean deviations, or rows that are far out in one column would pass for a set."""


def replicates(survey: ff.Survey) -> ff.Guess | None:
    """Where the subjects are known, their rows are together already."""
    distinct, original = distinct_rows(survey)
    if survey.subjects is not None or not len(columns := number_columns(survey, distinct)):
        return None
    # A step in a coarse column makes a jump too.
    columns = columns[is_fine(survey.table.cells(survey.rows[:: -(-len(survey.rows) // FINE_ROWS)], columns))]
    if len(columns) < 3:
        return None
    points = as_points(survey, distinct, columns)
    y = survey.y[distinct]
    if (sets := _replicate_sets(Neighbourhoods.of_a_sample(points.clip(-_FAR, _FAR, out=points), y), y)) is None:
        return None
    _, firsts, members = np.unique(sets[original], return_index=True, return_inverse=True)
    return ff.Guess(
        "replicates",
        "some rows were taken for replicates",
        f"{len(distinct) - len(firsts):,} rows are near copies of others, so each stays with its original "
        "in every test.",
        originals=firsts[members],
    )


def _replicate_sets(sample: Neighbourhoods, y: ff.Indices) -> ff.Indices | None:
    """For each point, a number that it shares with its replicates. None if the table has no replicates."""
    if not _are_many(_Jumps(sample).clear, y[sample.centres], leniency=0.6):
        return None
    near = Neighbourhoods.of_all(sample.points)
    sets = _clear_sets(near, y)
    linked = np.bincount(sets)[sets] > 1
    if not _are_many(linked, y, leniency=0.6) or not _keep_their_class(sets, y):
        return None
    # A column that varies freely among replicates would split their sets. So each is scaled by its spread within them.
    for _ in range(2):
        near = Neighbourhoods.of_all(sample.points * _precision(sample.points, sets))
        refined = _clear_sets(near, y)
        sets = refined if _keep_their_class(refined, y) else sets
    linked = np.bincount(sets)[sets] > 1
    if not _are_many(linked, y):
        return None
    jumps = _Jumps(near)
    # A few rows that lie far off together have a jump around them too, but are no closer than any others.
    if linked.mean() < _SHARE_OF_THE_TABLE and np.median(jumps.radius[linked]) > np.median(near.distances[~linked, 0]):
        return None
    # Now that the table is known to have replicates, a smaller jump will do, at a distance like theirs.
    reach = 1.5 * np.quantile(jumps.radius[linked], 0.9)
    return _sets(near, np.where(jumps.radius <= reach, jumps.inside, 0), y)


def _clear_sets(near: Neighbourhoods, y: ff.Indices) -> ff.Indices:
    jumps = _Jumps(near)
    return _sets(near, np.where(jumps.clear, jumps.inside, 0), y)


def _keep_their_class(sets: ff.Indices, y: ff.Indices) -> bool:
    """Whether there are sets, and nearly all their rows have their set's class."""
    linked = np.bincount(sets)[sets] > 1
    class_of_set = np.zeros(sets.max() + 1, dtype=y.dtype)
    class_of_set[sets] = y
    return bool(linked.any() and np.mean((class_of_set[sets] != y)[linked]) <= _MOST_MIXED)


def _precision(points: ff.Array, sets: ff.Indices) -> ff.Array:
    """One over each column's spread within the sets, but never more than for the median column."""
    first = np.unique(sets, return_index=True)[1][np.unique(sets, return_inverse=True)[1]]
    spread = np.sqrt(((points - points[first]) ** 2).mean(axis=0))
    floor = np.median(spread[spread > 0]) if spread.any() else 1.0
    return np.asarray(floor / np.maximum(spread, floor))


class _Jumps:
    """The largest jump of each centre: the neighbours `inside` it, their `radius`, and whether it is `clear`."""

    def __init__(self, near: Neighbourhoods) -> None:
        # Rows that are equal in their numbers are for the rule of copies to judge.
        least = np.where(near.distances > 0, near.distances, np.inf).min(axis=1, keepdims=True)
        distances = np.maximum(near.distances, np.where(np.isinf(least), 1, least))
        jumps = np.diff(np.log(distances), axis=1)
        spacings = jumps * np.arange(1, jumps.shape[1] + 1)
        largest = np.arange(len(jumps)), jumps.argmax(axis=1)
        others = (spacings.sum(axis=1) - spacings[largest]) / (jumps.shape[1] - 1)
        self.inside: ff.Indices = largest[1] + 1
        self.radius: ff.Array = distances[largest]
        large = (jumps[largest] > np.log(_LEAST_JUMP)) & (spacings[largest] > _SPACING * others)
        # On a grid, a step in one column makes a jump too. A stranger differs in several columns.
        beyond = near.neighbours[largest[0], self.inside]
        self.clear: ff.Mask = large & (np.count_nonzero(near.points[beyond] != near.points[near.centres], axis=1) >= 3)


def _sets(near: Neighbourhoods, counts: ff.Indices, y: ff.Indices) -> ff.Indices:
    """The sets that form when each point reaches for so many of its nearest neighbours."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    inside = np.arange(near.neighbours.shape[1]) < counts[:, None]
    links = coo_array((np.ones(inside.sum()), (np.nonzero(inside)[0], near.neighbours[inside])), shape=(len(y),) * 2)
    # A row that stands beside a tight set sees a jump too. Only rows that reach for each other are linked.
    sets = connected_components(links.multiply(links.T), directed=False)[1]
    linked = np.bincount(sets)[sets] > 1
    # A few tight sets in a class are its clusters, and a class that is one set could never be tested.
    classes_of_sets = np.unique(np.column_stack([y, sets])[linked], axis=0)[:, 0]
    linked &= np.bincount(classes_of_sets, minlength=y.max() + 1)[y] >= _FEWEST_SETS
    return np.where(linked, sets, len(y) + np.arange(len(y)))


def _are_many(found: ff.Mask, y: ff.Indices, leniency: float = 1.0) -> bool:
    in_each_class = np.bincount(y, found) / np.maximum(np.bincount(y), 1)
    return bool(found.mean() > leniency * _SHARE_OF_THE_TABLE or in_each_class.max() > leniency * _SHARE_OF_A_CLASS)
