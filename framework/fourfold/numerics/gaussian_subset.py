"""The compiled loop that classifies a fold's test rows by the Gaussian rule on any one set of columns."""

import numpy as np

from fourfold.arrays import Array, Indices
from fourfold.numerics.cholesky import DEPENDENT, FLOOR
from fourfold.numerics.compiling import compiled

_TIE = 1e-10
_ROUNDING = 1e-14
"""A log density of size s comes of a pivot near 1/s, so rounding may move it by this much times s²."""


@compiled
def log_densities(matrices: Array, means: Array, log_priors: Array, cases: Array, columns: Indices) -> Array:
    """Classes x rows, up to a constant for each row.

    `matrices` holds the reference and one covariance, or one for each class, on just the `columns`. It is overwritten.
    `means` is classes x all columns, and `cases` is all columns x rows. Both are standardised.
    """
    kept = _factorise(matrices)
    scores = np.empty((len(log_priors), cases.shape[1]))
    for label in range(len(log_priors)):
        scores[label] = log_priors[label]
        if len(matrices) == 2:
            _add_linear(scores[label], matrices[1], kept, columns, means[label], cases)
        else:
            _add_quadratic(scores[label], matrices[label + 1], kept, columns, means[label], cases)
    return scores


@compiled
def decisions(scores: Array) -> tuple[Indices, bool]:
    """Each row's best class, and whether all of them lead by more than rounding could undo."""
    decided = np.zeros(scores.shape[1], np.intp)
    best = scores[0].copy()
    second = np.full(len(best), -np.inf)
    for label in range(1, len(scores)):
        for row in range(len(best)):
            score = scores[label, row]
            decided[row] = label if score > best[row] else decided[row]
            second[row] = max(second[row], min(score, best[row]))
            best[row] = max(best[row], score)
    clear = True
    for row in range(len(best)):
        clear &= best[row] - second[row] > _TIE + _ROUNDING * best[row] ** 2
    return decided, clear


@compiled
def _factorise(matrices: Array) -> Indices:
    """Put U, with U'U = C, on and above the diagonal of each matrix C, and return the independent places."""
    size = matrices.shape[1]
    references = np.empty(size)
    for matrix in range(len(matrices)):
        work = matrices[matrix]
        for place in range(size):
            if matrix == 0:
                references[place] = work[place, place]
            if references[place] <= DEPENDENT:
                continue
            root = np.sqrt(max(work[place, place], FLOOR / 2 * references[place]))
            work[place, place] = root
            for j in range(place + 1, size):
                # No entry can exceed what is left of its column's variance; past a tiny pivot, rounding could.
                limit = np.sqrt(max(work[j, j], 0.0))
                work[place, j] = min(max(work[place, j] / root, -limit), limit)
            for i in range(place + 1, size):
                factor = work[place, i]
                for j in range(np.uint64(i), np.uint64(size)):  # An unsigned index lets the loop be vectorised.
                    work[i, j] -= factor * work[place, j]
    return np.flatnonzero(references > DEPENDENT)


@compiled
def _add_linear(scores: Array, upper: Array, kept: Indices, columns: Indices, mean: Array, cases: Array) -> None:
    """Add w'x − w'm/2, where w = C⁻¹m."""
    weights = np.zeros(len(columns))
    left = mean[columns]
    constant = 0.0
    for place in kept:
        whitened = left[place] / upper[place, place]
        weights[place] = whitened
        constant -= whitened**2 / 2
        for j in range(np.uint64(place + 1), np.uint64(len(columns))):
            left[j] -= whitened * upper[place, j]
    scores += constant
    for place in kept[::-1]:
        weight = weights[place]
        for j in range(np.uint64(place + 1), np.uint64(len(columns))):
            weight -= upper[place, j] * weights[j]
        weight /= upper[place, place]
        weights[place] = weight
        values = cases[columns[place]]
        for row in range(len(scores)):
            scores[row] += weight * values[row]


@compiled
def _add_quadratic(scores: Array, upper: Array, kept: Indices, columns: Indices, mean: Array, cases: Array) -> None:
    """Add −½ ln det C − ½ ‖z‖², where U'z = x − m."""
    depth = len(kept)
    if depth == 0:
        return
    whitener = np.zeros((depth, depth))
    centred = np.empty((depth, len(scores)))
    constant = 0.0
    for i, place in enumerate(kept):
        whitener[i, i] = 1.0
        for earlier in range(i):
            factor = upper[kept[earlier], place]
            for j in range(np.uint64(earlier + 1)):
                whitener[i, j] -= factor * whitener[earlier, j]
        for j in range(i + 1):
            whitener[i, j] /= upper[place, place]
        constant -= np.log(upper[place, place])
        column = columns[place]
        centre = mean[column]
        for row in range(len(scores)):
            centred[i, row] = cases[column, row] - centre
    whitened = np.dot(whitener, centred)
    scores += constant
    for i in range(depth):
        for row in range(len(scores)):
            scores[row] -= whitened[i, row] ** 2 / 2
