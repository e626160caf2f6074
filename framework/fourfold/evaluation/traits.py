"""Traits of a table that make one cross-validated figure misleading. Each test is cheap, and finds nothing on most."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.dataset import Dataset
from fourfold.data.splits import Split
from fourfold.evaluation.likeness import copies_in
from fourfold.numerics.probabilities import chi_square_limit

_MOST_ROWS = 20_000
_MOST_FEATURES = 200
_TELLING_BLANKS = 1 / 3
_FEWEST_ROWS = 20


def missed_rare_classes(data: Dataset, recall: Mapping[Any, float]) -> list[Any]:
    """The classes that are mostly missed, and are less than half as common as if all were equal."""
    rare = data.priors < 0.5 / len(data.classes)
    return [label for (label, share), is_rare in zip(recall.items(), rare, strict=True) if is_rare and share < 0.5]


def resemblance(data: Dataset, usage: Mapping[str, float]) -> float | None:
    """The correlation of each row with the next of its class, if that is large, on the features that are used."""
    first, second = _neighbours(data)
    used = [name for name, share in usage.items() if share and name not in data.problem.table.levels][:_MOST_FEATURES]
    if len(first) < _FEWEST_ROWS or not used:
        return None
    table = data.problem.table
    y = data.y[first]
    columns = [table.names.index(name) for name in used]
    pairs = [_within_classes(table.values[data.rows[rows, None], columns], y) for rows in (first, second)]
    sizes = np.sqrt((pairs[0] ** 2).sum(axis=0) * (pairs[1] ** 2).sum(axis=0))
    correlations = (pairs[0] * pairs[1]).sum(axis=0) / np.where(sizes > 0, sizes, np.inf)
    mean = float(np.average(correlations, weights=[usage[name] for name in used]))
    return mean if mean > max(0.4, 4 / len(first) ** 0.5) else None


def blocks(data: Dataset, count: int = 5) -> list[Split]:
    """Splits that test on unbroken blocks of rows; or, if those would starve a class, on a block of each class."""
    folds = np.arange(len(data)) * count // len(data)
    shares = np.array([np.bincount(data.y[folds == fold], minlength=len(data.classes)) for fold in range(count)])
    if (shares > 0.8 * shares.sum(axis=0)).any() or np.count_nonzero(np.diff(data.y)) < len(data.classes):
        for label, size in enumerate(np.bincount(data.y).tolist()):
            folds[data.y == label] = np.arange(size) * count // size
    if data.groups is not None:
        _, first, kinds = np.unique(data.groups, return_index=True, return_inverse=True)
        folds = folds[first][kinds]
    return [(data.rows[folds != fold], data.rows[folds == fold]) for fold in np.unique(folds).tolist()]


def telling_columns(data: Dataset, usage: Mapping[str, float]) -> list[str]:
    """The features in use that alone decide nearly every row rightly."""
    rows = independent_rows(data)
    table = data.problem.table
    y = data.y[rows]
    used = [name for name, share in usage.items() if share]
    if len(rows) < _FEWEST_ROWS:
        return []
    limit = leak_limit(np.bincount(y))
    if len(used) > _MOST_FEATURES:  # Only those whose class means lie farthest apart are tried.
        apart = np.abs(data.moments.deviations * data.moments.scale).max(axis=0)
        variables = data.space.by_variable.features_of(np.argsort(-apart)[:_MOST_FEATURES].tolist())
        best = {data.variables[variable] for variable in variables}
        used = [name for name in used if name in best]
    cells = ((name, table.values[data.rows[rows], table.names.index(name)]) for name in used)
    return [name for name, values in cells if _error_alone(values, y, name in table.levels) <= limit]


def telling_missing_values(data: Dataset) -> list[str]:
    """The features whose missing values go closely with the class: Cramér's V is over ⅓, and far beyond chance."""
    positions = sorted(data.problem.incomplete.intersection(data.problem.positions))
    if not positions:
        return []
    table = data.problem.table
    rows = independent_rows(data)
    y = np.unique(data.y[rows], return_inverse=True)[1]
    totals = np.bincount(y)
    missing = np.array([np.bincount(y, np.isnan(table.values[data.rows[rows], position])) for position in positions])
    shares = missing.sum(axis=1) / len(y)
    # V is at most half the range of the classes' shares over √(share·(1 − share)), so most tables need no test.
    suspect = np.ptp(missing / totals, axis=1) ** 2 > 4 * _TELLING_BLANKS**2 * shares * (1 - shares)
    if not suspect.any():
        return []

    observed = np.hstack([missing, totals - missing])[suspect]
    expected = np.hstack([np.outer(shares, totals), np.outer(1 - shares, totals)])[suspect]
    statistics = ((observed - expected) ** 2 / expected).sum(axis=1)
    limit = max(len(y) * _TELLING_BLANKS**2, 3 * chi_square_limit(len(data.classes) - 1))
    return [table.names[position] for position in np.array(positions)[suspect][statistics > limit]]


def leak_limit(class_counts: Indices) -> float:
    """The error that is too good to be true: at most 2.5%, and at most an eighth of the baseline's."""
    return min(0.025, float(1 - class_counts.max() / class_counts.sum()) / 8)


def independent_rows(data: Dataset) -> Indices:
    """Shuffled rows that are each new evidence on the class: one of each set of copies, and one of each subject.

    Where subjects hold several classes, as sites do, a row's subject does not give its class, so all their rows count.
    """
    rows = np.random.default_rng(0).permutation(len(data))
    units = data.groups
    if units is not None and data.problem.has_subjects:
        classes_in_each = np.bincount(np.unique(units * len(data.classes) + data.y) // len(data.classes))
        if (classes_in_each[units] > 1).mean() > 0.5:
            units = copies_in(data)
    if units is not None:
        rows = rows[np.unique(units[rows], return_index=True)[1]]
        rows = np.random.default_rng(0).permutation(rows)
    return rows[:_MOST_ROWS]


def _neighbours(data: Dataset) -> tuple[Indices, Indices]:
    """Pairs of rows that follow one another within a class, and that a split could part."""
    order = np.argsort(data.y, kind="stable")
    first = order[:-1]
    second = order[1:]
    apart = (data.y[first] == data.y[second]) & (
        True if data.groups is None else data.groups[first] != data.groups[second]
    )
    step = max(1, len(order) // _MOST_ROWS)
    return first[apart][::step], second[apart][::step]


def _within_classes(cells: Array, y: Indices) -> Array:
    """Each cell's rank in its class less the mean rank, so that outliers count for little. A missing value is 0."""
    for rows in (np.flatnonzero(y == label) for label in np.unique(y).tolist()):
        for column, values in enumerate(cells[rows].T):
            ordered = np.sort(values[values == values])
            ranks = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right") - len(ordered)
            cells[rows, column] = np.where(values == values, ranks / len(rows), 0)
    return cells


def _error_alone(values: Array, y: Indices, text: bool) -> float:
    """The error of a vote of the other rows with the same value or, where there are few, of the four nearest."""
    levels, kinds = np.unique(np.nan_to_num(values, nan=np.inf), return_inverse=True)
    own = np.eye(y.max() + 1, dtype=np.int32)[y]
    votes = np.zeros((len(levels), own.shape[1]), dtype=np.int32)
    np.add.at(votes, kinds, own)
    votes = votes[kinds] - own
    if not text:
        order = np.argsort(kinds, kind="stable")
        padded = np.pad(own[order], ((2, 2), (0, 0)))
        near = np.empty_like(own)
        near[order] = padded[:-4] + padded[1:-3] + padded[3:-1] + padded[4:]
        votes = np.where(votes.sum(axis=1, keepdims=True) < 4, near, votes)
    return float((votes[np.arange(len(y)), y] < np.maximum(votes.max(axis=1), 1)).mean())
