"""Rows that are near copies of one another, such as repeated readings of one sample.

Replicates show as a jump in a row's sorted distances d₁ ≤ d₂ ≤ ... to its neighbours. Where the density is smooth, the
spacings k·ln(dₖ₊₁/dₖ) are exponential with one mean, whatever the dimension. So a spacing that is many times the mean
of the others is no accident.
"""

import numpy as np

from fourfold.arrays import Indices, Mask
from fourfold.data.neighbourhoods import Neighbourhoods

_LEAST_JUMP = 1.5
"""On a grid the distances come in steps, of which the largest is √2."""
_SPACING = 12
"""The largest of 30 exponential spacings is this many times the mean of the others about once in a thousand."""
_SHARE_OF_A_CLASS = 0.5
_SHARE_OF_THE_TABLE = 0.2
"""A table has replicates if more than one of these shares of its rows do. Real tables have a few by chance."""
_FEWEST_SETS = 5


def find_replicates(sample: Neighbourhoods, y: Indices) -> Indices | None:
    """For each point, a number that it shares with its replicates. None if the table has no replicates."""
    if not _are_many(_set_sizes(sample) > 0, y[sample.centres], leniency=0.6):
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    near = Neighbourhoods.of_all(sample.points)
    inside = np.arange(near.neighbours.shape[1]) < _set_sizes(near)[:, None]
    # A row that stands beside a tight set sees a jump too. Only rows that count each other in are linked.
    links = coo_array((np.ones(inside.sum()), (np.nonzero(inside)[0], near.neighbours[inside])), shape=(len(y),) * 2)
    sets: Indices = connected_components(links.multiply(links.T), directed=False)[1]
    linked = np.bincount(sets)[sets] > 1
    # A few tight sets in a class are its clusters, and a class that is one set could never be tested.
    pairs = np.unique(np.column_stack([y, sets])[linked], axis=0)
    linked &= np.bincount(pairs[:, 0], minlength=y.max() + 1)[y] >= _FEWEST_SETS
    return np.where(linked, sets, len(y) + np.arange(len(y))) if _are_many(linked, y) else None


def _are_many(found: Mask, y: Indices, leniency: float = 1.0) -> bool:
    in_each_class = np.bincount(y, found) / np.maximum(np.bincount(y), 1)
    return bool(found.mean() > leniency * _SHARE_OF_THE_TABLE or in_each_class.max() > leniency * _SHARE_OF_A_CLASS)


def _set_sizes(near: Neighbourhoods) -> Indices:
    """For each centre, how many neighbours lie before the jump; 0 if there is none."""
    distances = near.distances
    # Rows that are equal in their numbers are for the rule of copies to judge.
    distances = np.maximum(distances, np.where(distances > 0, distances, np.inf).min(axis=1, keepdims=True))
    jumps = np.diff(np.log(np.where(np.isinf(distances), 1, distances)), axis=1)
    spacings = jumps * np.arange(1, jumps.shape[1] + 1)
    centres = np.arange(len(jumps))
    widest = jumps.argmax(axis=1)
    others = (spacings.sum(axis=1) - spacings[centres, widest]) / (jumps.shape[1] - 1)
    found = (jumps[centres, widest] > np.log(_LEAST_JUMP)) & (spacings[centres, widest] > _SPACING * others)
    return np.where(found, widest + 1, 0)
