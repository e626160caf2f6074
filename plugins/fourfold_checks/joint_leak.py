"""A leak that is spread over several text or coarse columns, none of which gives the class alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import combinations, pairwise

import numpy as np

import fourfold as ff
from fourfold.numerics import stratified_sample

_MOST_TOGETHER = 4
_MOST_VALUES = 12
"""A column of numbers is coarse if it has no more values than this."""
_MOST_TRIED = 12
_MOST_SCREENED = 200
_MOST_ROWS = 3000
_FEWEST_ROWS = 40
_FEWEST_SHARED = 100
_CHANCE = 0.01
_STRICTER = 0.4
"""Rows with common values are the easier ones, so a vote among only those must err on this share of the limit."""


def leak_limit(class_counts: ff.Indices) -> float:
    """The error that is too good to be true: at most 2.5%, and at most an eighth of the baseline's."""
    return min(0.025, float(1 - class_counts.max() / class_counts.sum()) / 8)


def telling_flags(data: ff.Dataset, rows: ff.Indices, usage: Mapping[str, float]) -> list[str]:
    """Any number of two-valued features that each mark rows of one class, if together they decide nearly every row.

    Such are the indicators of a diagnosis, or of the kinds of a fault. `usage` is as for `telling_combination`.
    """
    y = data.y[rows]
    shares = np.bincount(y) / len(y)
    columns = _coarse_columns(data, rows, [name for name in data.variables if name in usage][:_MOST_SCREENED])
    flags = {name: codes == np.bincount(codes).argmin() for name, codes in columns.items() if codes.max() == 1}
    marked = {}
    for name, on in flags.items():
        counts = np.bincount(y[on])
        share = shares[counts.argmax()]
        if 1 - counts.max() / counts.sum() <= (1 - share) / 8 and share ** counts.max() < _CHANCE:
            marked[name] = int(counts.argmax())
    if len(marked) < 2 or not any(usage[name] for name in marked):
        return []
    verdicts = np.max([flags[name] * (1 + label) for name, label in marked.items()], axis=0)
    if _vote_error(_class_counts([verdicts], y)) >= leak_limit(np.bincount(y)):
        return []
    # A category's other indicators stand beside these, and are never on with them. They would leak in their place.
    names = list(flags)
    for order in (names, names[::-1]):
        for before, name in pairwise(order):
            if before in marked and not (flags[name] & (verdicts > 0)).any():
                marked.setdefault(name, 0)
    return [name for name in names if name in marked]


def telling_combination(data: ff.Dataset, rows: ff.Indices, usage: Mapping[str, float], error: float) -> list[str]:
    """The fewest coarse features, from two to four, whose values together decide nearly every row rightly.

    `usage` has the features to try, commonest first, with the share of the folds that chose each; one must be in use.
    `error` is the system's. If that is almost nothing, up to half of the rows may have values that no other has.
    """
    rows = rows[stratified_sample(data.y[rows], _MOST_ROWS, seed=0)[0]]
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


def _coarse_columns(data: ff.Dataset, rows: ff.Indices, names: list[str]) -> dict[str, ff.Indices]:
    """The text and coarse ones among these features, with their values numbered. A missing value is one more."""
    table = data.survey.table
    columns: dict[str, ff.Indices] = {}
    for name in names:
        values, codes = np.unique(table.values[data.rows[rows], table.names.index(name)], return_inverse=True)
        if name in table.levels or len(values) <= _MOST_VALUES:
            columns[name] = codes
    return columns


def _class_counts(columns: list[ff.Indices], y: ff.Indices) -> ff.Indices:
    """The rows of each class (across) for each combination of values that occurs (down)."""
    cells = np.zeros(len(y), dtype=np.intp)
    for codes in columns:
        cells = cells * (codes.max() + 1) + codes
    cells = np.unique(cells, return_inverse=True)[1]
    classes = int(y.max()) + 1
    return np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)


def _purity(codes: ff.Indices, y: ff.Indices) -> float:
    """One less Gini's impurity. A row is not paired with itself, so that many values are no advantage."""
    counts = _class_counts([codes], y)
    return float(((counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)).sum() / len(y))


def _telling_error(counts: ff.Indices, excuse_lone_rows: bool) -> float:
    """The error of a vote of the other rows with the same values, if it is too good to be true; else infinity."""
    if (error := _vote_error(counts)) < leak_limit(counts.sum(axis=0)):
        return error
    shared = counts[counts.sum(axis=1) > 1]
    if not excuse_lone_rows or shared.sum() < max(counts.sum() / 2, _FEWEST_SHARED):
        return math.inf
    return error if _vote_error(shared) < _STRICTER * leak_limit(shared.sum(axis=0)) else math.inf


def _vote_error(counts: ff.Indices) -> float:
    """A row is right if its class, less its own vote, still has more than any other."""
    ordered = np.sort(counts, axis=1)
    right = ordered[ordered[:, -1] - 1 > ordered[:, -2], -1].sum()
    return float(1 - right / counts.sum())
