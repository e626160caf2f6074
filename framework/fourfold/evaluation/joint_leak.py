"""A leak that is spread over a few text or coarse columns, none of which gives the class alone."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from fourfold.arrays import Indices
from fourfold.data.dataset import Dataset
from fourfold.evaluation.traits import independent_rows, leak_limit

_MOST_TOGETHER = 4
_MOST_VALUES = 12
"""A column of numbers is coarse if it has no more values than this."""
_MOST_TRIED = 12
_MOST_SCREENED = 200
_MOST_ROWS = 3000
_FEWEST_ROWS = 40
_FEWEST_SHARED = 100
_STRICTER = 0.4
"""Rows with common values are the easier ones, so a vote among only those must err on this share of the limit."""


def telling_combination(data: Dataset, usage: Mapping[str, float], error: float) -> list[str]:
    """The fewest coarse features, from two to four, whose values together decide nearly every row rightly.

    `usage` has the features to try, commonest first, with the share of the folds that chose each; one must be in use.
    `error` is the system's. If that is almost nothing, up to half of the rows may have values that no other has.
    """
    rows = independent_rows(data)[:_MOST_ROWS]
    y = data.y[rows]
    if len(rows) < _FEWEST_ROWS or not np.ptp(y):
        return []
    columns = _coarse_columns(data, rows, list(usage)[:_MOST_SCREENED])
    tried = sorted(columns, key=lambda name: (-usage[name], -_purity(columns[name], y)))[:_MOST_TRIED]
    excuse_lone_rows = error <= _STRICTER * leak_limit(np.bincount(y))
    for size in range(2, _MOST_TOGETHER + 1):
        errors = {}
        for together in combinations(tried, size):
            if any(usage[name] for name in together):
                counts = _class_counts([columns[name] for name in together], y)
                errors[together] = _telling_error(counts, excuse_lone_rows)
        if errors and min(errors.values()) < math.inf:
            best = min(errors, key=lambda together: errors[together])
            return [name for name in data.variables if name in best]
    return []


def _coarse_columns(data: Dataset, rows: Indices, names: list[str]) -> dict[str, Indices]:
    """The text and coarse ones among these features, with their values numbered. A missing value is one more."""
    table = data.problem.table
    columns: dict[str, Indices] = {}
    for name in names:
        values, codes = np.unique(table.values[data.rows[rows], table.names.index(name)], return_inverse=True)
        if name in table.levels or len(values) <= _MOST_VALUES:
            columns[name] = codes
    return columns


def _class_counts(columns: list[Indices], y: Indices) -> Indices:
    """The rows of each class (across) for each combination of values that occurs (down)."""
    cells = np.zeros(len(y), dtype=np.intp)
    for codes in columns:
        cells = cells * (codes.max() + 1) + codes
    cells = np.unique(cells, return_inverse=True)[1]
    classes = int(y.max()) + 1
    return np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)


def _purity(codes: Indices, y: Indices) -> float:
    """One less Gini's impurity. A row is not paired with itself, so that many values are no advantage."""
    counts = _class_counts([codes], y)
    return float(((counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)).sum() / len(y))


def _telling_error(counts: Indices, excuse_lone_rows: bool) -> float:
    """The error of a vote of the other rows with the same values, if it is too good to be true; else infinity."""
    if (error := _vote_error(counts)) < leak_limit(counts.sum(axis=0)):
        return error
    shared = counts[counts.sum(axis=1) > 1]
    if not excuse_lone_rows or shared.sum() < max(counts.sum() / 2, _FEWEST_SHARED):
        return math.inf
    return error if _vote_error(shared) < _STRICTER * leak_limit(shared.sum(axis=0)) else math.inf


def _vote_error(counts: Indices) -> float:
    """A row is right if its class, less its own vote, still has more than any other."""
    ordered = np.sort(counts, axis=1)
    right = ordered[ordered[:, -1] - 1 > ordered[:, -2], -1].sum()
    return float(1 - right / counts.sum())
