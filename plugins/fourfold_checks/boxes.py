"""Rows that lie between two others in each column separately, as when SMOTE draws a gap for every column.

Such a row is in the box that has its parents at opposite corners. By chance many a row is in some box too. But only in
a class that was filled up do the few rows that are in none explain the rest, each with one of its nearest neighbours.
"""

from __future__ import annotations

import numpy as np

import fourfold as ff
from fourfold_checks.neighbourhoods import Neighbourhoods, blocks, is_fine

_FEWEST_COLUMNS = 6
"""With fewer finely measured columns, chance puts most rows in such a box."""
_PARENTS = 6
"""A row was made from another and one of its so many nearest."""
_LEAST_MADE = 0.4
_EXPLAINED = 0.5
_ONE_DIRECTION = 0.45
_FEWEST_ROWS = 40
_SMALL_TABLE = 1000
_TRIED = 200


def in_boxes(sample: Neighbourhoods, y: ff.Indices) -> ff.Mask | None:
    """Which points were made so. None if no class was filled up."""
    if np.count_nonzero(is_fine(sample.points)) < _FEWEST_COLUMNS:
        return None
    counts = np.bincount(y)
    probed = y[sample.centres]
    shares = np.bincount(probed, _boxed(sample), len(counts)) / np.maximum(np.bincount(probed, None, len(counts)), 1)
    large = counts >= max(_FEWEST_ROWS, counts.max() / 4)
    if np.count_nonzero(large) < 2:
        return None
    # In a large table, a class is searched in full only if the sample sets it apart from another.
    least = _LEAST_MADE + (0 if len(y) <= _SMALL_TABLE else shares[large].min())
    suspect = large & (shares >= least)
    made = np.zeros(len(y), dtype=bool)
    for label in np.flatnonzero(suspect).tolist():
        own = np.flatnonzero(y == label)
        made[own] = _made(sample.points[own])
    return made if made.any() else None


def _made(points: ff.Array) -> ff.Mask:
    made = np.zeros(len(points), dtype=bool)
    # The children that crowd round a row hide its far parent, so the search is repeated on what is left.
    while (boxed := _boxed(near := Neighbourhoods.of_all(points[~made]))).any():
        made[~made] = boxed
    if made.mean() < _LEAST_MADE or len(near.points) <= 2 * _PARENTS:
        return np.zeros_like(made)
    parents = near.points[near.neighbours[:, :_PARENTS]]
    low = np.minimum(near.points[:, None], parents)
    high = np.maximum(near.points[:, None], parents)
    children = points[made][:: -(-np.count_nonzero(made) // _TRIED)]
    inside = np.array([((low <= child) & (child <= high)).all(axis=2).ravel() for child in children])
    explained = inside.any(axis=1)
    # Rows along one rising curve lie in one another's boxes, and those all point one way.
    diagonals = np.sign(parents - near.points[:, None]).reshape(-1, points.shape[1])[inside[explained].argmax(axis=1)]
    if explained.mean() < _EXPLAINED or np.linalg.norm(diagonals, 2) ** 2 > _ONE_DIRECTION * (diagonals**2).sum():
        return np.zeros_like(made)
    return made


def _boxed(near: Neighbourhoods) -> ff.Mask:
    """The centres that have two neighbours which are never on the same side of them."""
    found = []
    for block in blocks(len(near.centres), near.points.shape[1]):
        offsets = near.points[near.neighbours[block]] - near.points[near.centres[block], None]
        sides = np.concatenate([offsets > 0, offsets < 0], axis=2).astype(np.float32)
        differs = np.asarray(sides.any(axis=2))
        apart = (sides @ sides.transpose(0, 2, 1) == 0) & differs[:, :, None] & differs[:, None]
        found.append(apart.any(axis=(1, 2)))
    return np.concatenate(found)
