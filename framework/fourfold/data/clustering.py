"""How strongly the other features cluster by the levels of one column, as they do by a subject or a batch."""

from collections.abc import Sequence

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.data.table import Table

_MOST_FEATURES = 24
_MOST_ROWS = 5000
_SIGNIFICANT = 3.0
"""A measure counts only if it is this many standard errors above what chance gives."""


def clustering(table: Table, rows: Indices, y: Indices, column: int, features: Sequence[int]) -> float:
    """The median, over the other features, of the share of their variation within a class that the levels explain.

    The share is the adjusted R² of the ranks. A smooth trend in a column of numbers, such as an age, is taken out
    first. The result is 0 where chance could explain it.
    """
    others = [feature for feature in features if feature != column]
    others = others[:: max(1, -(-len(others) // _MOST_FEATURES))]
    used = _rows_of_repeated_levels(table.values[rows, column])
    if not others or len(used) < 10:
        return 0.0
    cells = table.values[rows[used], column]
    levels = np.unique(cells, return_inverse=True)[1]
    classes = np.unique(y[used], return_inverse=True)[1]
    terms = np.eye(classes.max() + 1)[classes]
    if table.names[column] not in table.levels and levels.max() >= 6:  # A cubic would fit fewer levels by itself.
        rank = _ranks(cells)
        terms = np.column_stack([terms, rank, rank**2, rank**3])
    measured = np.column_stack([_as_numbers(table, rows[used], feature) for feature in others])
    total, total_freedom = _residual_squares(measured, terms)
    within, within_freedom = _residual_squares(_less_means(measured, levels), _less_means(terms, levels))
    within_freedom -= int(levels.max()) + 1
    between_freedom = total_freedom - within_freedom
    varying = total > 1e-9 * len(used)
    if min(between_freedom, within_freedom) < 1 or not varying.any():
        return 0.0
    share = 1 - float(np.median(within[varying] / total[varying])) * total_freedom / within_freedom
    f_ratio = 1 + total_freedom / between_freedom * share / max(1 - share, 1e-12)
    return share if share > 0 and _normal_score(f_ratio, between_freedom, within_freedom) > _SIGNIFICANT else 0.0


def _normal_score(f_ratio: float, above: int, below: int) -> float:
    """How many standard errors an F ratio with these degrees of freedom lies above chance (Paulson's cube root)."""
    root, first, second = f_ratio ** (1 / 3), 2 / (9 * above), 2 / (9 * below)
    return float((root * (1 - second) - (1 - first)) / np.sqrt(first + root**2 * second))


def class_agreement(cells: Array, y: Indices) -> float:
    """How much more often two rows of one level share their class than any two rows do: 0 by chance, 1 if always."""
    known = cells == cells
    levels = np.unique(cells[known], return_inverse=True)[1]
    y = y[known]
    pairs = _pairs(levels)
    by_chance = _pairs(y) / max(len(y) * (len(y) - 1), 1)
    if not pairs or by_chance == 1:
        return 0.0
    agreement = (_pairs(levels * (y.max() + 1) + y) / pairs - by_chance) / (1 - by_chance)
    return agreement if agreement > _SIGNIFICANT * np.sqrt(2 / pairs) else 0.0


def _pairs(codes: Indices) -> float:
    counts = np.unique(codes, return_counts=True)[1]
    return float(counts @ (counts - 1.0))


def _rows_of_repeated_levels(cells: Array) -> Indices:
    """The rows whose level recurs. In a large table, some rows of each of some levels."""
    order = np.argsort(cells, kind="stable")[: np.count_nonzero(cells == cells)]
    _, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    starts, counts = starts[counts > 1], counts[counts > 1]
    step = max(1, -(-len(starts) // (_MOST_ROWS // 5)))
    starts, counts = starts[::step], counts[::step]
    taken = np.minimum(counts, _MOST_ROWS // max(len(starts), 1))
    level = np.repeat(np.arange(len(starts)), taken)
    place = np.arange(len(level)) - np.repeat(np.cumsum(taken) - taken, taken)
    return np.asarray(order[starts[level] + place * counts[level] // taken[level]])


def _as_numbers(table: Table, rows: Indices, feature: int) -> Array:
    """A number feature's ranks, or whether a text feature has its commonest level."""
    cells = table.values[rows, feature]
    if table.names[feature] not in table.levels:
        return _ranks(cells)
    codes = np.nan_to_num(cells + 1).astype(np.intp)
    return np.asarray(codes == np.bincount(codes).argmax(), dtype=float)


def _ranks(cells: Array) -> Array:
    """Mean ranks from −1 to 1, with a missing value at 0."""
    known = cells == cells
    _, places, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    ranks = np.zeros(len(cells))
    ranks[known] = (2 * np.cumsum(counts) - counts)[places] / max(len(places), 1) - 1
    return ranks


def _less_means(columns: Array, levels: Indices) -> Array:
    sums = np.zeros((levels.max() + 1, columns.shape[1]))
    np.add.at(sums, levels, columns)
    return np.asarray(columns - (sums / np.bincount(levels)[:, None])[levels])


def _residual_squares(columns: Array, terms: Array) -> tuple[Array, int]:
    """Each column's sum of squares about its regression on the terms, and the degrees of freedom that are left."""
    lengths, axes = np.linalg.eigh(terms.T @ terms)
    kept = lengths > 1e-9 * len(terms)
    basis = terms @ axes[:, kept] / np.sqrt(lengths[kept])
    residuals = columns - basis @ (basis.T @ columns)
    return (residuals**2).sum(axis=0), len(terms) - int(kept.sum())
