"""Rows that lie on the line between two others of their class, as SMOTE makes them.

Such a row misses the line between two of its neighbours by no more than the rounding of the table. By chance, misses
that are a few times as large would be commoner still, and that is the control.
"""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.neighbourhoods import Neighbourhoods, blocks

_TOLERANCES = 1e-6 * 1.5 ** np.arange(33)
"""Distances from the line in standard deviations, from what floating point leaves to what coarse rounding does."""
_CONTROL = 2.5
_SLENDER = 12
_OPPOSITE = -0.8
"""A row is between two others if the cosine of the angle that they make at it is below this."""
_SHARE = 0.15
"""A class was filled up if at least this share of its rows lie between others."""
_FEWEST_ROWS = 10
_MOST_STEPS = 100
_ONE_DIRECTION = 0.75


def on_lines(sample: Neighbourhoods, y: ff.Indices, whole_numbers: ff.Mask) -> ff.Mask | None:
    """Which points were interpolated. None if no class was filled up so.

    In the columns of `whole_numbers` an interpolated value was rounded off its line, so the others are judged alone.
    """
    exact = ~whole_numbers if np.count_nonzero(~whole_numbers) >= 2 else np.ones_like(whole_numbers)
    if _tolerance(sample.in_columns(exact), fewest=3) is None:
        return None
    made = np.zeros(len(y), dtype=bool)
    for label in np.flatnonzero(np.bincount(y) > _FEWEST_ROWS).tolist():
        own = np.flatnonzero(y == label)
        near = Neighbourhoods.of_all(sample.points[own]).in_columns(exact)
        tolerance = _tolerance(near, fewest=max(_FEWEST_ROWS, int(_SHARE * len(own))))
        # Rows that crowd one line hide its ends, so the search is repeated on what is left.
        while tolerance is not None and (between := _between(near, _CONTROL * tolerance)).any():
            made[own[between]] = True
            own = own[~between]
            near = Neighbourhoods.of_all(sample.points[own]).in_columns(exact)
    return made if made.any() else None


def _tolerance(near: Neighbourhoods, fewest: int) -> float | None:
    """The least distance from a line within which so many centres lie, and chance explains few of them."""
    centres, ends, misses, sides = _lines(near)
    for tolerance in _TOLERANCES.tolist() if len(misses) else ():
        hits = misses < tolerance
        near_misses = np.count_nonzero(misses < _CONTROL * tolerance) - np.count_nonzero(hits)
        if near_misses < np.count_nonzero(hits) / 2 and len(np.unique(centres[hits])) >= fewest:
            # Wide misses are not collected, so the control holds only for lines that are far longer than the tolerance.
            slender = _SLENDER * tolerance < np.median(sides[hits])
            return float(tolerance) if slender and _run_many_ways(near.points, centres[hits], ends[hits]) else None
    return None


def _run_many_ways(points: ff.Array, starts: ff.Indices, ends: ff.Indices) -> bool:
    """Whether no one direction holds most of some lines. Rows along one smooth curve were not interpolated."""
    step = -(-len(starts) // 2000)
    lines = points[ends[::step]] - points[starts[::step]]
    lines /= np.linalg.norm(lines, axis=1, keepdims=True)
    return bool(np.linalg.norm(lines, 2) ** 2 < _ONE_DIRECTION * len(lines))


def _lines(near: Neighbourhoods) -> tuple[ff.Indices, ff.Indices, ff.Array, ff.Array]:
    """For each line that passes a centre: the centre, the nearer end, the miss, and that side."""
    found = []
    for block in blocks(len(near.centres), near.points.shape[1]):
        centre, first, second, miss = _passing(near, block)
        telling = _telling(near, centre, first, second) if len(centre) else np.zeros(0, dtype=bool)
        centre = centre[telling]
        first = first[telling]
        found.append(
            (near.centres[centre], near.neighbours[centre, first], miss[telling], near.distances[centre, first])
        )
    centres, ends, misses, sides = map(np.concatenate, zip(*found, strict=True))
    return centres, ends, misses, sides


def _telling(near: Neighbourhoods, centre: ff.Indices, first: ff.Indices, second: ff.Indices) -> ff.Mask:
    """Which lines are evidence. Coarse values make lines too: along one or two columns, or in steps on a grid."""
    ends = near.points[near.neighbours[centre, first]], near.points[near.neighbours[centre, second]]
    slanting = np.count_nonzero(ends[0] != ends[1], axis=1) >= min(3, near.points.shape[1])
    position = near.distances[centre, first] / (near.distances[centre, first] + near.distances[centre, second])
    steps = position[:, None] * np.arange(_MOST_STEPS // 2, _MOST_STEPS + 1)
    return np.asarray(slanting & (np.abs(steps - steps.round()).min(axis=1) > 1e-6))


def _between(near: Neighbourhoods, tolerance: float) -> ff.Mask:
    """The centres that lie on the line between two neighbours."""
    between = np.zeros(len(near.centres), dtype=bool)
    for block in blocks(len(near.centres), near.points.shape[1]):
        centre, _, _, miss = _passing(near, block)
        between[centre[miss < tolerance]] = True
    return between


def _passing(near: Neighbourhoods, block: slice) -> tuple[ff.Indices, ff.Indices, ff.Indices, ff.Array]:
    """Each two neighbours on opposite sides of one of some centres, and the height of the triangle that they make."""
    offsets = near.points.take(near.neighbours[block], axis=0)
    offsets -= near.points[near.centres[block], None]
    lengths = near.distances[block]
    offsets /= np.where(lengths > 0, lengths, np.inf)[:, :, None]
    cosines = offsets @ np.ascontiguousarray(offsets.transpose(0, 2, 1))  # For a mere view, NumPy is far slower.
    centre, first, second = np.unravel_index(np.flatnonzero(cosines < _OPPOSITE), cosines.shape)
    once = first < second
    centre = centre[once]
    first = first[once]
    second = second[once]
    a = lengths[centre, first]
    b = lengths[centre, second]
    cosine = cosines[centre, first, second]
    height = a * b * np.sqrt(np.maximum(1 - cosine**2, 0) / (a**2 + b**2 - 2 * a * b * cosine))
    return centre + block.start, first, second, height
