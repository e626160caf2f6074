"""Rows that were made by interpolation (as SMOTE does): each lies on the line between two others of its class.

Seen from such a row, two of its neighbours lie in opposite directions, to within the rounding of the table. By chance,
pairs that miss by a few times as much would be commoner still, and that is the control.
"""

import numpy as np

from fourfold.arrays import Array, Indices, Mask
from fourfold.data.neighbourhoods import Neighbourhoods, blocks

_TOLERANCES = (1e-6, 1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 1e-1)
"""Angles in radians, from that which floating point leaves to that which two decimals do."""
_SHARE = 0.15
"""A class was filled up if at least this share of its rows lie between others."""
_FEWEST_ROWS = 10
_MOST_STEPS = 100
_ONE_DIRECTION = 0.75


def find_interpolated(sample: Neighbourhoods, y: Indices) -> Mask | None:
    """Which points were interpolated. None if no class was filled up so."""
    if _tolerance(sample, fewest=3) is None:
        return None
    made = np.zeros(len(y), dtype=bool)
    for label in np.flatnonzero(np.bincount(y) > _FEWEST_ROWS).tolist():
        own = np.flatnonzero(y == label)
        near = Neighbourhoods.of_all(sample.points[own])
        tolerance = _tolerance(near, fewest=max(_FEWEST_ROWS, int(_SHARE * len(own))))
        # Rows that crowd one line hide its ends, so the search is repeated on what is left.
        while tolerance is not None and (between := _between(near, tolerance)).any():
            made[own[between]] = True
            own = own[~between]
            near = Neighbourhoods.of_all(sample.points[own])
    return made if made.any() else None


def _tolerance(near: Neighbourhoods, fewest: int) -> float | None:
    """The widest angle within which so many centres lie between two neighbours, and chance explains few of them."""
    centres, ends, angles = _opposite_pairs(near, 4 * _TOLERANCES[-1])
    for tolerance in reversed(_TOLERANCES):
        hits = angles < tolerance
        near_misses = np.count_nonzero(angles < 4 * tolerance) - np.count_nonzero(hits)
        many = len(np.unique(centres[hits])) >= fewest and near_misses < np.count_nonzero(hits) / 2
        if many and _run_many_ways(near.points, centres[hits], ends[hits]):
            return tolerance
    return None


def _run_many_ways(points: Array, starts: Indices, ends: Indices) -> bool:
    """Whether no one direction holds most of some lines. Rows along one smooth curve were not interpolated."""
    step = -(-len(starts) // 2000)
    lines = points[ends[::step]] - points[starts[::step]]
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    return bool(np.linalg.norm(lines, 2) ** 2 < _ONE_DIRECTION * len(lines))


def _opposite_pairs(near: Neighbourhoods, widest: float) -> tuple[Indices, Indices, Array]:
    """For each two neighbours that are opposite to within an angle: the centre, one of the two, and the angle."""
    centres, ends, angles = [], [], []
    for block in blocks(len(near.centres), near.points.shape[1]):
        cosines = _cosines(near, block)
        centre, first, second = np.nonzero(cosines < -np.cos(widest))
        misses = np.arccos(np.minimum(-cosines[centre, first, second], 1))
        centre += block.start
        telling = _telling(near, centre, first, second)
        centres.append(near.centres[centre[telling]])
        ends.append(near.neighbours[centre, first][telling])
        angles.append(misses[telling])
    return np.concatenate(centres), np.concatenate(ends), np.concatenate(angles)


def _telling(near: Neighbourhoods, centre: Indices, first: Indices, second: Indices) -> Mask:
    """Which lines are evidence. Coarse values make lines too: along one or two columns, or in steps on a grid."""
    ends = near.points[near.neighbours[centre, first]], near.points[near.neighbours[centre, second]]
    slanting = np.count_nonzero(ends[0] != ends[1], axis=1) >= min(3, near.points.shape[1])
    position = near.distances[centre, first] / (near.distances[centre, first] + near.distances[centre, second])
    steps = position[:, None] * np.arange(_MOST_STEPS // 2, _MOST_STEPS + 1)
    return np.asarray(slanting & (np.abs(steps - steps.round()).min(axis=1) > 1e-6))


def _between(near: Neighbourhoods, tolerance: float) -> Mask:
    """The centres that lie on the line between two neighbours.

    Rounding turns a short side through a wide angle, so the miss is taken as a share of the whole line.
    """
    between = np.empty(len(near.centres), dtype=bool)
    for block in blocks(len(near.centres), near.points.shape[1]):
        cosines = _cosines(near, block)
        first, second = near.distances[block, :, None], near.distances[block, None, :]
        heights = first * second * np.sqrt(np.maximum(1 - cosines**2, 0))
        between[block] = ((cosines < -0.7) & (heights < tolerance / 4 * (first + second) ** 2)).any(axis=(1, 2))
    return between


def _cosines(near: Neighbourhoods, block: slice) -> Array:
    """For some centres, the cosine of the angle between every two neighbours; 0 for one that equals the centre."""
    offsets = near.points[near.neighbours[block]] - near.points[near.centres[block], None]
    lengths = near.distances[block]
    directions = offsets / np.where(lengths > 0, lengths, np.inf)[:, :, None]
    return np.asarray(directions @ directions.transpose(0, 2, 1))
