"""How strongly the other features cluster by the levels of one column, as they do by a subject or a batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import fourfold as ff
from fourfold_checks.levels import is_a_label

_MOST_FEATURES = 24
_MOST_ROWS = 5000
_FINE = 10
_SIGNIFICANT = 3.0
"""A measure counts only if it is this many standard errors above what chance gives."""


class Clustering(NamedTuple):
    """How much of the other features' variation within a class the levels of a column explain: 0 to 1.

    `typical` is the median over the features. `partial` is what a fifth of the finely measured features reach, since a
    subject may show in only some. Each is 0 where chance could explain it.
    """

    typical: float = 0.0
    partial: float = 0.0

    @property
    def is_weak(self) -> bool:
        """Whether there is at least weak clustering: a little in most features, or much in some."""
        return self.typical >= 0.15 or self.partial >= 0.5

    @property
    def is_strong(self) -> bool:
        """Features cluster somewhat by any related measurement. On real tables that is never so strong."""
        return self.typical >= 0.35


def clustering(survey: ff.Survey, column: int, features: Sequence[int], among: ff.Indices | None = None) -> Clustering:
    """On the survey's rows, or `among` some. The shares are the adjusted R² of the ranks.

    A smooth trend in a column of numbers is taken out first.
    """
    table = survey.table
    rows, y = (survey.rows, survey.y) if among is None else (survey.rows[among], survey.y[among])
    others = [feature for feature in features if feature != column]
    others = others[:: max(1, -(-len(others) // _MOST_FEATURES))]
    used = _rows_of_repeated_levels(table.values[rows, column])
    if not others or len(used) < 10:
        return Clustering()
    cells = table.values[rows[used], column]
    levels = np.unique(cells, return_inverse=True)[1]
    classes = np.unique(y[used], return_inverse=True)[1]
    terms = np.eye(classes.max() + 1)[classes]
    if not is_a_label(survey, column):  # A trend of higher degree would fit a few levels by itself.
        degree = min(3, int(levels.max()) // 2)
        terms = np.column_stack([terms, _ranks(cells)[:, None] ** np.arange(1, degree + 1)])
    measured = np.column_stack([_as_numbers(survey, rows[used], feature) for feature in others])
    total, total_freedom = _residual_squares(measured, terms)
    within, within_freedom = _residual_squares(_less_means(measured, levels), _less_means(terms, levels))
    within_freedom -= int(levels.max()) + 1
    between_freedom = total_freedom - within_freedom
    varying = total > 1e-9 * len(used)
    if min(between_freedom, within_freedom) < 1 or not varying.any():
        return Clustering()
    shares = 1 - within / np.where(varying, total, 1) * total_freedom / within_freedom

    def beyond_chance(share: float, standard_errors: float) -> float:
        f_ratio = 1 + total_freedom / between_freedom * max(share, 0) / max(1 - share, 1e-12)
        return share if _normal_score(f_ratio, between_freedom, within_freedom) > standard_errors else 0.0

    typical = beyond_chance(float(np.median(shares[varying])), _SIGNIFICANT)
    # A feature that is the same throughout a level describes the level, as an area does a country.
    fine = np.count_nonzero(np.diff(np.sort(measured, axis=0), axis=0), axis=0) >= _FINE
    telling = np.sort(shares[varying & fine & (within > 1e-9 * total)])[::-1]
    if len(telling) < 3:
        return Clustering(typical)
    return Clustering(typical, beyond_chance(float(telling[max(1, (len(telling) - 1) // 5)]), _SIGNIFICANT + 1))


def _normal_score(f_ratio: float, above: int, below: int) -> float:
    """How many standard errors an F ratio with these degrees of freedom lies above chance (Paulson's cube root)."""
    root = f_ratio ** (1 / 3)
    first = 2 / (9 * above)
    second = 2 / (9 * below)
    return float((root * (1 - second) - (1 - first)) / np.sqrt(first + root**2 * second))


def class_agreement(cells: ff.Array, y: ff.Indices) -> float:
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


def _pairs(codes: ff.Indices) -> float:
    counts = np.unique(codes, return_counts=True)[1]
    return float(counts @ (counts - 1.0))


def _rows_of_repeated_levels(cells: ff.Array) -> ff.Indices:
    """The rows whose level recurs. In a large table, some rows of each of some levels."""
    order = np.argsort(cells, kind="stable")[: np.count_nonzero(cells == cells)]
    _, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    starts = starts[counts > 1]
    counts = counts[counts > 1]
    step = max(1, -(-len(starts) // (_MOST_ROWS // 5)))
    starts = starts[::step]
    counts = counts[::step]
    taken = np.minimum(counts, _MOST_ROWS // max(len(starts), 1))
    level = np.repeat(np.arange(len(starts)), taken)
    place = np.arange(len(level)) - np.repeat(np.cumsum(taken) - taken, taken)
    return np.asarray(order[starts[level] + place * counts[level] // taken[level]])


def _as_numbers(survey: ff.Survey, rows: ff.Indices, feature: int) -> ff.Array:
    """A number feature's ranks, or whether a text feature has its commonest level."""
    cells = survey.table.values[rows, feature]
    if not survey.is_text(feature):
        return _ranks(cells)
    codes = np.nan_to_num(cells + 1).astype(np.intp)
    return np.asarray(codes == np.bincount(codes).argmax(), dtype=float)


def _ranks(cells: ff.Array) -> ff.Array:
    """Mean ranks from −1 to 1, with a missing value at 0."""
    known = cells == cells
    _, places, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    ranks = np.zeros(len(cells))
    ranks[known] = (2 * np.cumsum(counts) - counts)[places] / max(len(places), 1) - 1
    return ranks


def _less_means(columns: ff.Array, levels: ff.Indices) -> ff.Array:
    sums = np.zeros((levels.max() + 1, columns.shape[1]))
    np.add.at(sums, levels, columns)
    return np.asarray(columns - (sums / np.bincount(levels)[:, None])[levels])


def _residual_squares(columns: ff.Array, terms: ff.Array) -> tuple[ff.Array, int]:
    """Each column's sum of squares about its regression on the terms, and the degrees of freedom that are left."""
    lengths, axes = np.linalg.eigh(terms.T @ terms)
    kept = lengths > 1e-9 * len(terms)
    basis = terms @ axes[:, kept] / np.sqrt(lengths[kept])
    residuals = columns - basis @ (basis.T @ columns)
    return (residuals**2).sum(axis=0), len(terms) - int(kept.sum())
